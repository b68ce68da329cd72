"""The command `scan`: its options. The work is in `scanning.py`, which imports OpenCV."""

from importlib.util import find_spec
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat import kit


@click.command()
@click.argument("sources", metavar="IMAGE...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--backs",
    metavar="FOLDER",
    help="The same sheets with each piece turned over where it lay. It may be a quoted pattern.",
)
@click.option(
    "--lid",
    metavar="PICTURE",
    help="The box's lid, or the finished puzzle: it shows where pieces go.",
)
@click.option("--rows", type=click.IntRange(1), metavar="R", help="The puzzle's size, if known.")
@click.option("--columns", type=click.IntRange(1), metavar="C", help="Likewise.")
@click.option(
    "-o", "--output", type=click.Path(), help="A guide (.html), or the picture (.png, .jpg)."
)
@click.option("--save", type=click.Path(), help="Write the likely mates as puzzle JSON.")
@kit.timeout_option
@kit.json_option
@kit.verbose_option
def scan(sources: tuple[str, ...], **given: Any) -> None:
    """Solve a cardboard jigsaw from pictures of its pieces. IMAGE may be a folder.

    Lay the pieces apart on any table, and take them from above.

    \b
    Example:
      jigsaw-sat scan fixtures/scans -o guide.html
    """
    if not all(map(find_spec, ("numpy", "PIL", "cv2"))):
        how = 'in the clone, pip install ".[scan]", or start with uv run --extra scan'
        raise js.InvalidPuzzle(f"scans need OpenCV: {how}")
    if (given["rows"] is None) != (given["columns"] is None):
        raise click.UsageError("give both --rows and --columns, or neither")
    from jigsaw_sat_plugins.scan.scanning import run

    run(sources, given)
