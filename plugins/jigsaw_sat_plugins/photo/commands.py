"""`photo cut` and `photo solve`."""

import json
import os
import random
import re
import sys
from importlib.util import find_spec
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.plugin import protect

_SECONDS = 120.0
_FEW_TILES = 64


def _tile_size(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,6})(?:[x×](\d{1,6}))?", text.strip().lower())
    if not found or min(size := (int(found[1]), int(found[2] or found[1]))) < 2:
        raise click.BadParameter("give 2 or more pixels, as 28, or width by height, as 32x24")
    return size


_tile_option = click.option(
    "--tile",
    callback=_tile_size,
    metavar="N",
    help="A tile's side in pixels, or its width and height, as 32x24.",
)
_moves_option = click.option(
    "--moves",
    type=click.Choice(["fixed", "turn"]),
    default="fixed",
    help="Whether tiles are upright (fixed, the default) or turned.",
)
_seed_option = click.option("--seed", default=0, metavar="N", help="For the random choices.")


@click.group()
def photo() -> None:
    """Shuffle a photograph's square tiles, or put them back.

    \b
    Example:
      jigsaw-sat photo solve fixtures/shuffled.png --tile 28 -o restored.png
    """


@photo.command()
@click.argument("image", type=click.Path())
@_tile_option
@_moves_option
@_seed_option
@click.option("-o", "--output", type=click.Path(), required=True, help="The shuffled image.")
def cut(image: str, tile: tuple[int, int] | None, moves: str, seed: int, output: str) -> None:
    """Cut IMAGE into tiles, and shuffle them. What does not fill a tile is cropped."""
    _require_extra()
    from jigsaw_sat_plugins.photo import images

    if tile is None:
        raise click.UsageError("give the size of a tile with --tile")
    protect([image], output)
    tiles, rows, columns = images.cut(image, tile, crop=True)
    images.require_turnable(tiles, moves)
    rng = random.Random(seed)
    rng.shuffle(tiles)
    turned = [(tile, rng.randrange(4) if moves == "turn" else 0) for tile in tiles]
    if images.format_of(output) in images.LOSSY:
        click.echo("warning: this format blurs the tiles' edges, so .png solves better", err=True)
    images.save(images.joined(turned, rows, columns), output)


@photo.command()
@click.argument("source", metavar="IMAGE", type=click.Path())
@_tile_option
@click.option("--rows", type=click.IntRange(1), metavar="R", help="For a folder of tiles.")
@click.option("--columns", type=click.IntRange(1), metavar="C", help="Likewise.")
@_moves_option
@_seed_option
@click.option("-o", "--output", type=click.Path(), help="The restored image.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=_SECONDS,
    metavar="S",
    help=f"Search no longer than this (default {_SECONDS:g}). It stops sooner if it gains no more.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the board as one JSON object.")
def solve(source: str, moves: str, output: str | None, as_json: bool, **given: Any) -> None:
    """Put back the tiles of a shuffled IMAGE, or of a folder with one file for each tile."""
    _require_extra()
    from jigsaw_sat_plugins.photo import images, seams

    if not (output or as_json):
        raise click.UsageError("name the restored image with -o, or ask for --json")
    files = images.files_in(source) if os.path.isdir(source) else []
    protect([source, *files], output)
    if output:
        images.format_of(output)
    if files:
        tiles, rows, columns = images.gathered(source, files, given["rows"], given["columns"])
    else:
        tile = given["tile"] or images.tile_for(source, given["rows"], given["columns"])
        tiles, rows, columns = images.cut(source, tile, crop=False)
    images.require_turnable(tiles, moves)
    names = [os.path.basename(files[n]) if files else None for n in range(len(tiles))]
    pieces = [js.Piece([js.Edge() for _ in range(4)], name=name) for name in names]
    _show_progress(f"comparing the edges of {len(tiles):,} tiles")
    costs = seams.seam_costs(images.levels(tiles), moves == "turn")
    puzzle = js.Puzzle.from_costs(pieces, costs, rows=rows, columns=columns, moves=moves)
    boards: list[js.Solution] = []

    def keep(board: js.Solution) -> None:
        boards[:] = [board]
        _show_progress(f"the best board so far costs {board.cost:,.1f}")

    # A named backend gets a process of its own, and so a copy of the table. `auto` needs none,
    # but on a few tiles it would spend the whole time limit on a proof.
    backend = "assembly" if len(tiles) <= _FEW_TILES else "auto"
    try:
        js.best(
            puzzle, backend=backend, improved=keep, timeout=given["timeout"], seed=given["seed"]
        )
    finally:  # Ctrl-C still gives the best board so far
        _show_progress("")
        if boards and output:
            laid = [(tiles[p.number - 1], p.turns) for row in boards[0].grid for p in row if p]
            images.save(images.joined(laid, rows, columns), output)
    if as_json:
        click.echo(json.dumps(_as_data(boards[0])))
    else:
        turned = "; it may be turned as a whole" if moves == "turn" else ""
        click.echo(f"put back {rows} rows of {columns} tiles{turned}", err=True)


def _as_data(board: js.Solution) -> dict[str, Any]:
    cells = [
        [
            p and {"piece": p.number, "name": p.piece.name, "turns": p.turns, "flipped": False}
            for p in row
        ]
        for row in board.grid
    ]
    head = {"version": 1, "status": board.status, "assumptions": [], "backend": board.backend}
    score = {"cost": board.cost, "seams": board.seams, "matched": board.matched}
    shape = {"rows": board.rows, "columns": board.columns, "picture": None, "board": cells}
    return head | score | {"optimal": board.cost == 0} | shape


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r{text:60}\r", nl=False, err=True)


def _require_extra() -> None:
    if not (find_spec("numpy") and find_spec("PIL")):
        raise js.InvalidPuzzle('photographs need NumPy and Pillow: pip install "jigsaw-sat[photo]"')
