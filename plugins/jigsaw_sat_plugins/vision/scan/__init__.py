"""Cardboard jigsaws, from photographs or scans. Nothing heavy is imported until the command runs.

    finding/    pictures -> the outlines of pieces
    measuring/  outlines -> how badly each side fits each other side
    locating/   pieces -> their places on the lid
    names.py    what people call a sheet, and what a piece is stored under
    laying.py   the pieces as `jigsaw_sat.assemble` joins them -> their places in one picture
    solving.py  the sheets, through all of those
    showing/    the result -> words, JSON, a picture, a guide

`scanning.py` is one run of the command, and `serving/` runs it as pictures arrive from a phone.
"""

from typing import TYPE_CHECKING

from jigsaw_sat.plugin import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def jigsaw_sat_commands() -> "list[click.Command]":
    from jigsaw_sat_plugins.vision.scan.command import scan

    return [scan]
