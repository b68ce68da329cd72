"""The options of the command `scan`. The work is in `run.py`, which imports OpenCV."""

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
@click.option(
    "--pieces",
    type=click.IntRange(1, 100_000),
    metavar="N",
    help="The number on the box. It gives the lid's scale.",
)
@click.option("--rows", type=click.IntRange(1), metavar="R", help="The puzzle's size, if known.")
@click.option("--columns", type=click.IntRange(1), metavar="C", help="Likewise.")
@click.option(
    "-o", "--output", type=click.Path(), help="A guide (.html), or the picture (.png, .jpg)."
)
@click.option("--save", type=click.Path(), help="Write the likely mates as puzzle JSON.")
@click.option("--serve", is_flag=True, help="Take the pictures and follow the guide on a phone.")
@click.option("--host", metavar="ADDRESS", help="Where to serve.  [default: the local network]")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8642]")
@kit.timeout_option
@kit.json_option
@kit.verbose_option
def scan(sources: tuple[str, ...], **given: Any) -> None:
    """Solve a cardboard jigsaw from pictures of its pieces. IMAGE may be a folder.

    Lay the pieces apart on any table, and take them from above. To do it all on a phone,
    give a new folder and --serve.

    \b
    Example:
      jigsaw-sat scan fixtures/scans -o guide.html
    """
    if not all(map(find_spec, ("numpy", "PIL", "cv2", "flask" if given["serve"] else "cv2"))):
        how = 'in the clone, pip install ".[scan]", or start with uv run --extra scan'
        raise js.InvalidPuzzle(f"scans need an extra: {how}")
    if (given["rows"] is None) != (given["columns"] is None):
        raise click.UsageError("give both --rows and --columns, or neither")
    if given["serve"]:
        if len(sources) > 1:
            raise click.UsageError("--serve takes one folder")
        if any(given[it] for it in ("backs", "output", "save", "timeout")) or kit.wants_json():
            taken = "--lid, --pieces, --rows, --columns, --host and --port"
            raise click.UsageError(f"--serve takes only {taken}")
        from jigsaw_sat_plugins.vision.scan.serving.server import serve

        serve(sources[0], given)
    elif given["host"] or given["port"] is not None:
        raise click.UsageError("--host and --port are for --serve")
    else:
        from jigsaw_sat_plugins.vision.scan.run import run

        run(sources, given)
