"""`photo cut` and `photo solve`."""

import json
import os
import random
import re
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat import kit
from jigsaw_sat.plugin import protect

_SECONDS = 120.0
_FEW_TILES = 64
_PUT_BACK = 0.75  # of the seams must be sure, for the result to be called put back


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


@click.group()
def photo() -> None:
    """Shuffle a photograph's tiles, or put them back.

    \b
    Example:
      jigsaw-sat photo solve fixtures/shuffled.png -o restored.png
    """


@photo.command()
@click.argument("image", type=click.Path())
@_tile_option
@_moves_option
@kit.seed_option
@click.option("-o", "--output", type=click.Path(), required=True, help="The shuffled image.")
def cut(image: str, tile: tuple[int, int] | None, moves: str, seed: int, output: str) -> None:
    """Cut IMAGE into tiles, and shuffle them. What does not fill a tile is cropped."""
    _require_extra()
    from jigsaw_sat_plugins import images
    from jigsaw_sat_plugins.photo import tiles

    if tile is None:
        raise click.UsageError("give the size of a tile with --tile")
    protect([image], output)
    tiled = tiles.cut(image, tile)
    tiles.require_turnable(tiled, moves)
    writer = images.Writer(output, tiled.image)
    rng, order = random.Random(seed), [*range(tiled.cells)]
    rng.shuffle(order)
    if writer.is_lossy:
        kit.note("warning: this format blurs the tiles' edges, so .png solves better")
    writer.write(tiled.rearranged([(n, rng.randrange(4) if moves == "turn" else 0) for n in order]))


@photo.command()
@click.argument("source", metavar="IMAGE", type=click.Path())
@_tile_option
@click.option("--rows", type=click.IntRange(1), metavar="R", help="Needed for a folder of tiles.")
@click.option("--columns", type=click.IntRange(1), metavar="C", help="Likewise.")
@_moves_option
@click.option("-o", "--output", type=click.Path(), help="The restored image.")
@kit.seed_option
@kit.timeout_option
@kit.json_option
@kit.verbose_option
def solve(source: str, moves: str, output: str | None, **given: Any) -> None:
    """Put back the tiles of a shuffled IMAGE, or of a folder with one file for each tile."""
    _require_extra()
    from jigsaw_sat_plugins import images
    from jigsaw_sat_plugins.photo import seams, tiles

    if not (output or kit.wants_json()):
        raise click.UsageError("name the restored image with -o, or ask for --json")
    files = sorted(images.files_in(source)) if os.path.isdir(source) else []
    protect([source, *files], output)
    if files:
        tiled = tiles.gathered(source, files, given["rows"], given["columns"])
    else:
        tiled = tiles.found(source, given["tile"], given["rows"], given["columns"])
    tiles.require_turnable(tiled, moves)
    writer = images.Writer(output, tiled.image) if output else None
    rows, columns = tiled.down.cells, tiled.across.cells
    names = [os.path.basename(files[n]) if files else None for n in range(tiled.cells)]
    pieces = [js.Piece([js.Edge() for _ in range(4)], name=name) for name in names]

    def deliver(board: js.Solution) -> None:
        if writer:
            lies = [(it.number - 1, it.turns) for row in board.grid for it in row if it]
            writer.write(tiled.rearranged(lies))
        share = _sure_share(board)
        if kit.wants_json():
            more = {"tile": tiled.tile, "sure_share": round(share, 4)}
            kit.show(json.dumps(json.loads(board.to_json()) | more))
            return
        what = f"{rows} rows of {columns} tiles"
        if share >= _PUT_BACK:
            kit.note(f"put back {what}" + "; it may be turned as a whole" * (moves == "turn"))
        else:
            kit.note(f"doubtful: {what} were laid, but only {share:.0%} of the seams are sure")

    given["timeout"] = _SECONDS if given["timeout"] is None else given["timeout"]
    with kit.keeping_best(deliver) as keep, kit.searching(given) as options:
        kit.show_stage(f"comparing the edges of {tiled.cells:,} tiles")
        costs = seams.seam_costs(tiled.levels(), moves == "turn")
        puzzle = js.Puzzle.from_costs(pieces, costs, rows=rows, columns=columns, moves=moves)
        # A named backend gets a process of its own, and so a copy of the table. `auto` needs none,
        # but on a few tiles it would spend the whole time limit on a proof.
        options["backend"] = "assembly" if tiled.cells <= _FEW_TILES else "auto"
        keep(js.best(puzzle, improved=keep, **options))


def _sure_share(board: js.Solution) -> float:
    sure = js.sure_pieces(board)
    grid = [[it is not None and it.number in sure for it in row] for row in board.grid]
    lines = [*grid, *zip(*grid, strict=True)]
    seams = [one and other for line in lines for one, other in pairwise(line)]
    return sum(seams) / len(seams) if seams else 1.0


def _require_extra() -> None:
    if not (find_spec("numpy") and find_spec("PIL")):
        how = 'pip install "jigsaw-sat[photo]", or uv run --extra photo'
        raise js.InvalidPuzzle(f"photographs need NumPy and Pillow: {how}")
