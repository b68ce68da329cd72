"""`photo cut` and `photo solve`."""

import random
import re
from importlib.util import find_spec
from typing import Any, Literal

import click

import jigsaw_sat as js
from jigsaw_sat import kit
from jigsaw_sat.plugin import protect


def _tile_size(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    """Return the width and height that --tile gives, as in 28 or 32x24."""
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
    from jigsaw_sat_plugins.vision.photo import tiles

    if tile is None:
        raise click.UsageError("give the size of a tile with --tile")
    protect([image], output)
    tiled = tiles.cut(image, tile)
    tiles.require_turnable(tiled, moves)
    shuffled = tiles.Output(output, tiled, image)
    rng, order = random.Random(seed), [*range(tiled.cells)]
    rng.shuffle(order)
    if shuffled.writer.is_lossy:
        kit.note("warning: this format blurs the tiles' edges, so .png solves better")
    shuffled.write([(n, rng.randrange(4) if moves == "turn" else 0) for n in order])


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
def solve(source: str, moves: Literal["fixed", "turn"], output: str | None, **given: Any) -> None:
    """Put back the tiles of a shuffled IMAGE, or of a folder with one file for each tile."""
    _require_extra()
    from jigsaw_sat_plugins.vision.photo.restore import run

    if not (output or kit.wants_json()):
        raise click.UsageError("name the restored image with -o, or ask for --json")
    run(source, moves, output, given)


def _require_extra() -> None:
    """Raise InvalidPuzzle, saying what to install, if the extra `photo` is absent."""
    if not all(map(find_spec, ("PIL", "cv2"))):
        how = 'in the clone, pip install ".[photo]", or start with uv run --extra photo'
        raise js.InvalidPuzzle(f"photographs need an extra: {how}")
