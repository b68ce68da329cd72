"""Cardboard jigsaws, from photographs or scans. Nothing heavy is imported until the command runs.

    curves.py    the array types, and the geometry of outlines
    pixels.py    resizing pictures, and converting their colours
    detection/   pictures -> the outlines of pieces
    comparison/  outlines -> how badly each side fits each other side
    locating/    pieces -> their places on the lid
    names.py     what people call a sheet, and what a piece is stored under
    rotation.py  an assembly -> the same, with a group or the board turned
    stale.py     loose pieces -> those that a later picture shows as laid
    layout.py    the pieces as `jigsaw_sat.assemble` joins them -> their places in one picture
    pipeline.py  the sheets, through comparison, locating and layout
    output/      the result -> words, JSON, a picture, a guide

`command.py` has the options, `run.py` is one run of the command, and `serving/` runs the pipeline
as pictures arrive from a phone.
"""

from typing import TYPE_CHECKING

from jigsaw_sat.plugin import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def jigsaw_sat_commands() -> "list[click.Command]":
    from jigsaw_sat_plugins.vision.scan.command import scan

    return [scan]
