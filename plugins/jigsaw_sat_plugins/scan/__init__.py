"""Cardboard jigsaws, from scans or photographs. Nothing heavy is imported until the command runs.

Each stage is a few functions from arrays to arrays:

    ground.py    a picture -> how unlike the ground each pixel is
    outlines.py  that contrast -> the outline of each blot
    corners.py   an outline -> its four corners
    fronts.py    the outlines of backs -> the same outlines on the sheet of fronts
    sides.py     an outline and its corners -> points and colours along each side
    costs.py     all the sides -> how badly each fits each other

`sheets.py` takes one picture through them, and `box.py` all the pieces. `jigsaw_sat.assemble` joins
the pieces, and `laying.py`, `picture.py` and `guide.py` show the result.
"""

from typing import TYPE_CHECKING

from jigsaw_sat.plugin import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def jigsaw_sat_commands() -> "list[click.Command]":
    from jigsaw_sat_plugins.scan.command import scan

    return [scan]
