"""`photo cut` and `photo solve`."""

import os
import random
import re
from importlib.util import find_spec
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat import kit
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
@click.option("-o", "--output", type=click.Path(), help="The restored image.")
@kit.seed_option
@kit.timeout_option
@kit.json_option
@kit.verbose_option
def solve(source: str, moves: str, output: str | None, **given: Any) -> None:
    """Put back the tiles of a shuffled IMAGE, or of a folder with one file for each tile."""
    _require_extra()
    from jigsaw_sat_plugins.photo import images, seams

    if not (output or kit.wants_json()):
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

    def deliver(board: js.Solution) -> None:
        if output:
            laid = [(tiles[p.number - 1], p.turns) for row in board.grid for p in row if p]
            images.save(images.joined(laid, rows, columns), output)
        if kit.wants_json():
            kit.show(board.to_json())
        else:
            turned = "; it may be turned as a whole" if moves == "turn" else ""
            kit.note(f"put back {rows} rows of {columns} tiles{turned}")

    given["timeout"] = _SECONDS if given["timeout"] is None else given["timeout"]
    with kit.keeping_best(deliver) as keep, kit.searching(given) as options:
        kit.show_stage(f"comparing the edges of {len(tiles):,} tiles")
        costs = seams.seam_costs(images.levels(tiles), moves == "turn")
        puzzle = js.Puzzle.from_costs(pieces, costs, rows=rows, columns=columns, moves=moves)
        # A named backend gets a process of its own, and so a copy of the table. `auto` needs none,
        # but on a few tiles it would spend the whole time limit on a proof.
        options["backend"] = "assembly" if len(tiles) <= _FEW_TILES else "auto"
        keep(js.best(puzzle, improved=keep, **options))


def _require_extra() -> None:
    if not (find_spec("numpy") and find_spec("PIL")):
        raise js.InvalidPuzzle('photographs need NumPy and Pillow: pip install "jigsaw-sat[photo]"')
