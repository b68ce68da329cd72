"""From image files to tiles, and back. Tiles keep their own pixels; only `levels` converts them."""

import io
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from jigsaw_sat import InvalidPuzzle, JigsawWarning
from jigsaw_sat.plugin import MAX_COST_PIECES, whole_file

MAX_PIXELS = 50_000_000
LOSSY = ("JPEG", "WEBP", "AVIF", "GIF")

# The tiles, and the board's rows and columns.
Tiles = tuple[list[Image.Image], int, int]


@contextmanager
def _opened(path: str) -> Iterator[Image.Image]:
    """Only the header is read before the limit is checked."""
    limit = f"the limit is {MAX_PIXELS:,} pixels"
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise InvalidPuzzle(f"it is {image.width}x{image.height}, and {limit}", source=path)
            yield image
    except Image.DecompressionBombError:
        raise InvalidPuzzle(f"it is too large: {limit}", source=path) from None
    except InvalidPuzzle:
        raise
    except (OSError, SyntaxError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InvalidPuzzle(f"can't be read as an image: {cause}", source=path) from None


def _upright(path: str) -> Image.Image:
    with _opened(path) as image:
        return ImageOps.exif_transpose(image) or image


def cut(path: str, tile: tuple[int, int], crop: bool) -> Tiles:
    wide, high = tile
    with _opened(path) as header:
        _require_few(header.width * header.height // (wide * high) * (not crop), path)
    image = _upright(path)
    (columns, more_wide), (rows, more_high) = divmod(image.width, wide), divmod(image.height, high)
    size = f"{image.width}x{image.height}"
    if (more_wide or more_high) and not crop:
        cause = f"tiles of {wide}x{high} don't divide this image of {size}; {_dividing(image)}"
        raise InvalidPuzzle(cause, source=path)
    if not rows * columns:
        raise InvalidPuzzle(f"this image of {size} is smaller than a tile", source=path)
    _require_few(rows * columns, path)
    if more_wide or more_high:
        kept = f"{columns * wide}x{rows * high}"
        warnings.warn(f"cropped from {size} to {kept}, for whole tiles", JigsawWarning, 2)
    corners = ((column * wide, row * high) for row in range(rows) for column in range(columns))
    return [image.crop((x, y, x + wide, y + high)) for x, y in corners], rows, columns


def tile_for(path: str, rows: int | None, columns: int | None) -> tuple[int, int]:
    image = _upright(path)
    if not (rows and columns):
        raise InvalidPuzzle(f"give the size of a tile with --tile; {_dividing(image)}", source=path)
    if image.width % columns or image.height % rows:
        cause = f"{rows} rows and {columns} columns don't divide {image.width}x{image.height}"
        raise InvalidPuzzle(f"{cause}; {_dividing(image)}", source=path)
    return image.width // columns, image.height // rows


def _dividing(image: Image.Image) -> str:
    def sizes(*lengths: int) -> str:
        divisors = (n for n in range(2, min(lengths) + 1) if not any(k % n for k in lengths))
        return ", ".join(map(str, divisors)) or "none"

    oblong = f"widths: {sizes(image.width)}; heights: {sizes(image.height)}"
    return f"square sizes that divide it: {sizes(*image.size)} ({oblong})"


def _require_few(count: int, path: str) -> None:
    if count > MAX_COST_PIECES:
        cause = f"that makes {count:,} tiles, and the limit is {MAX_COST_PIECES:,}"
        raise InvalidPuzzle(cause, source=path)


def files_in(folder: str) -> list[str]:
    """Its images, by name. Hidden files are left out, such as those that macOS adds."""
    endings = tuple(e for e, kind in Image.registered_extensions().items() if kind in Image.OPEN)
    names = [n for n in sorted(os.listdir(folder)) if n[0] != "." and n.lower().endswith(endings)]
    if not names:
        raise InvalidPuzzle("this folder has no images", source=folder)
    return [os.path.join(folder, name) for name in names]


def gathered(folder: str, files: Sequence[str], rows: int | None, columns: int | None) -> Tiles:
    count = len(files)
    _require_few(count, folder)
    rows, columns = rows or count // (columns or count + 1), columns or count // (rows or count + 1)
    if rows * columns != count:
        cause = f"it has {count} images: give --rows and --columns that multiply to that"
        raise InvalidPuzzle(cause, source=folder)
    tiles = [first := _upright(files[0])]
    if min(first.size) < 2 or count * first.width * first.height > MAX_PIXELS:
        cause = f"tiles need 2 pixels a side or more, and at most {MAX_PIXELS:,} pixels in all"
        raise InvalidPuzzle(cause, source=folder)
    for file in files[1:]:
        tiles.append(tile := _upright(file))
        if tile.size != first.size:
            cause = f"it is {tile.width}x{tile.height}, but {files[0]} is"
            raise InvalidPuzzle(f"{cause} {first.width}x{first.height}", source=file)
    if any(tile.mode != first.mode or tile.mode == "P" for tile in tiles):
        mode = "RGBA" if any(tile.has_transparency_data for tile in tiles) else "RGB"
        tiles = [tile.convert(mode) for tile in tiles]
    return tiles, rows, columns


def require_turnable(tiles: Sequence[Image.Image], moves: str) -> None:
    if moves == "turn" and tiles[0].width != tiles[0].height:
        raise InvalidPuzzle("oblong tiles can't be turned: leave out --moves turn")


def levels(tiles: Sequence[Image.Image]) -> NDArray[Any]:
    """[tile, row, column, channel], from 0 to 255."""
    first = tiles[0]
    if first.mode.startswith(("I", "F")):  # one channel of more than eight bits
        deep = np.stack([np.asarray(tile, np.float32) for tile in tiles])[..., None]
        return np.asarray((deep - deep.min()) * (255 / (np.ptp(deep) or 1)))
    mode = "RGBA" if first.has_transparency_data else "L" if first.mode in ("1", "L") else "RGB"
    return np.stack([np.atleast_3d(np.asarray(tile.convert(mode))) for tile in tiles])


def joined(tiles: Sequence[tuple[Image.Image, int]], rows: int, columns: int) -> Image.Image:
    """Each tile, row by row, after so many quarter turns clockwise."""
    wide, high = tiles[0][0].size
    whole = tiles[0][0].crop((0, 0, columns * wide, rows * high))  # it keeps palette and profile
    for cell, (tile, turns) in enumerate(tiles):
        whole.paste(tile.rotate(-90 * turns), (cell % columns * wide, cell // columns * high))
    return whole


def format_of(path: str) -> str:
    Image.preinit()  # the common formats: loading all of them takes a fifth of a small solve
    ending = os.path.splitext(path)[1].lower()
    found = Image.EXTENSION.get(ending) or Image.registered_extensions().get(ending)
    if found not in Image.SAVE:
        raise InvalidPuzzle("this ending names no image format; .png loses nothing", source=path)
    return str(found)


def save(image: Image.Image, path: str) -> None:
    content, kind = io.BytesIO(), format_of(path)
    try:
        image.save(content, kind, quality=95, compress_level=1)
    except (OSError, ValueError) as error:
        raise InvalidPuzzle(f"{error}; .png or .tiff can hold it", source=path) from None
    with whole_file(path, binary=True) as file:
        file.write(content.getvalue())
