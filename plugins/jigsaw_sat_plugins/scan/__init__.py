"""Cardboard jigsaws, from photographs or scans. Nothing heavy is imported until the command runs.

    finding/    pictures -> the outlines of pieces
    measuring/  outlines -> how badly each side fits each other side
    showing/    the pieces as `jigsaw_sat.assemble` joins them -> words, JSON, a picture, a guide

`solving.py` takes the sheets through those, and `scanning.py` is one run of the command.
"""

from typing import TYPE_CHECKING

from jigsaw_sat.plugin import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def jigsaw_sat_commands() -> "list[click.Command]":
    from jigsaw_sat_plugins.scan.command import scan

    return [scan]
