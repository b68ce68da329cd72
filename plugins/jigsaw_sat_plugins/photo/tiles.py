"""From image files to tiles, and back. Tiles keep their own pixels; only `levels` converts them."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from jigsaw_sat import InvalidPuzzle, JigsawWarning
from jigsaw_sat.plugin import MAX_COST_PIECES
from jigsaw_sat_plugins import images
from jigsaw_sat_plugins.photo.grid import Axis, Unclear, Values, find_grid

Size = tuple[int, int]
_LISTED = 3  # likely sizes, in a message


class Tiled(NamedTuple):
    """A picture, and the grid on it."""

    image: Image.Image
    across: Axis
    down: Axis

    @property
    def cells(self) -> int:
        return self.across.cells * self.down.cells

    @property
    def tile(self) -> Size:
        return round(self.across.size), round(self.down.size)

    def levels(self) -> Values:
        """[tile, row, column, channel] from 0 to 255, without the lines between the tiles."""
        pixels, insets = _levels(self.image), [self.down.inset, self.across.inset]
        if self.tile[0] == self.tile[1]:  # they may be turned
            insets = [max(insets)] * 2
        for place, axis in enumerate((self.down, self.across)):
            inset, size = min(insets[place], (round(axis.size) - 2) // 2), round(axis.size)
            steps = np.linspace(inset, axis.size - 1 - inset, size - 2 * inset)
            pixels = _taken(pixels, np.array(axis.spans())[:, :1] + steps, 2 * place)
        return pixels.swapaxes(1, 2).reshape(self.cells, pixels.shape[1], *pixels.shape[3:])

    def rearranged(self, lies: Sequence[tuple[int, int]]) -> Image.Image:
        """Each cell gets a tile, by its number from 0, after so many quarter turns clockwise.

        Margins, gutters and whatever else fills no tile stay as they are.
        """
        boxes = [
            (round(left), round(top), round(right), round(bottom))
            for top, bottom in self.down.spans()
            for left, right in self.across.spans()
        ]
        whole = self.image.copy()
        for box, (number, turns) in zip(boxes, lies, strict=True):
            tile = self.image.crop(boxes[number]).rotate(-90 * turns, expand=True)
            # On a zoomed picture, two cells may differ by a pixel.
            size = box[2] - box[0], box[3] - box[1]
            whole.paste(tile.resize(size, Image.Resampling.NEAREST), box)
        return whole


def _levels(image: Image.Image) -> Values:
    if image.mode in ("1", "L") or image.mode.startswith(("I", "F")):
        return images.levels(image)[..., :1]
    if (
        image.has_transparency_data
        and (pixels := np.asarray(image.convert("RGBA")))[..., 3].min() < 255
    ):
        return pixels
    return images.levels(image)


def _taken(pixels: Values, places: Values, axis: int) -> Values:
    """The pixels at these places along an axis. A place may lie between two."""
    whole = np.floor(places + 1e-6).astype(int)
    first = pixels.take(whole, axis, mode="clip")
    if (shares := (places - whole).astype(np.float32)).max() < 1e-3:
        return first
    shares = shares.reshape(*shares.shape, *[1] * (pixels.ndim - axis - 1))
    return np.asarray(first * (1 - shares) + pixels.take(whole + 1, axis, mode="clip") * shares)


def _plain(image: Image.Image, tile: Size) -> Tiled:
    return Tiled(
        image, *(Axis(0, n, n, length // n) for n, length in zip(tile, image.size, strict=True))
    )


def cut(path: str, tile: Size) -> Tiled:
    """A whole picture. What does not fill a tile is cropped."""
    image = images.read(path)
    tiled, size = _plain(image, tile), f"{image.width}x{image.height}"
    if not tiled.cells:
        raise InvalidPuzzle(f"this image of {size} is smaller than a tile", source=path)
    _require_few(tiled.cells, path)
    if (kept := (tiled.across.cells * tile[0], tiled.down.cells * tile[1])) != image.size:
        warnings.warn(
            f"cropped from {size} to {kept[0]}x{kept[1]}, for whole tiles", JigsawWarning, 2
        )
    return tiled._replace(image=image.crop((0, 0, *kept)))


def found(path: str, tile: Size | None, rows: int | None, columns: int | None) -> Tiled:
    """A shuffled picture. What the user says of its grid holds, and the rest is found."""
    image = images.read(path)
    counts = columns, rows

    def is_as_told(tiled: Tiled) -> bool:
        return all(n in (None, axis.cells) for n, axis in zip(counts, tiled[1:], strict=True))

    told = tile or (rows and columns and (image.width // columns or 1, image.height // rows or 1))
    plain = _plain(image, told) if told else None
    if plain and any(length % n for length, n in zip(image.size, plain.tile, strict=True)):
        plain = None
    try:
        tiled = Tiled(image, *find_grid(_levels(image), tile))
        cause = f"its grid has {tiled.down.cells} rows and {tiled.across.cells} columns"
    except Unclear as unclear:
        tiled, cause = None, _no_grid(image, tile, unclear.args[0])
    if plain and not (tiled and is_as_told(tiled) and _has_room(tiled)):
        tiled = plain  # every tile is kept, even a row of them that looks like a margin
    if not (tiled and is_as_told(tiled)):
        raise InvalidPuzzle(cause, source=path)
    _require_few(tiled.cells, path)
    return tiled


def _has_room(tiled: Tiled) -> bool:
    """Whether it has lines, gutters, or margins on both sides."""
    for axis, length in zip(tiled[1:], tiled.image.size, strict=True):
        margins = axis.start, length - axis.spans()[-1][1]
        if axis.inset or axis.period > axis.size or min(margins) > 1:
            return True
    return False


def _no_grid(image: Image.Image, tile: Size | None, likely: list[Size]) -> str:
    def divisors(*lengths: int) -> str:
        sizes = (n for n in range(2, min(lengths) + 1) if not any(k % n for k in lengths))
        return ", ".join(map(str, sizes)) or "none"

    size = f"{image.width}x{image.height}"
    oblong = f"widths: {divisors(image.width)}; heights: {divisors(image.height)}"
    dividing = f"square sizes that divide it: {divisors(*image.size)} ({oblong})"
    if tile:
        return (
            f"tiles of {tile[0]}x{tile[1]} neither show nor divide this image of {size}; {dividing}"
        )
    guesses = ", ".join(f"{wide}x{high}" for wide, high in likely[:_LISTED]) or "unknown"
    return f"no grid is clear, so give --tile. The likeliest sizes are {guesses}; {dividing}"


def _require_few(count: int, path: str) -> None:
    if count > MAX_COST_PIECES:
        cause = f"that makes {count:,} tiles, and the limit is {MAX_COST_PIECES:,}"
        raise InvalidPuzzle(cause, source=path)


def gathered(folder: str, files: Sequence[str], rows: int | None, columns: int | None) -> Tiled:
    """One file for each tile, laid row by row."""
    count = len(files)
    _require_few(count, folder)
    rows, columns = rows or count // (columns or count + 1), columns or count // (rows or count + 1)
    if rows * columns != count:
        cause = f"it has {count} images: give --rows and --columns that multiply to that"
        raise InvalidPuzzle(cause, source=folder)
    tiles = [first := images.read(files[0])]
    if min(first.size) < 2 or count * first.width * first.height > images.MAX_PIXELS:
        cause = f"tiles need 2 pixels a side or more, and at most {images.MAX_PIXELS:,} in all"
        raise InvalidPuzzle(cause, source=folder)
    for file in files[1:]:
        tiles.append(tile := images.read(file))
        if tile.size != first.size:
            cause = f"it is {tile.width}x{tile.height}, but {files[0]} is"
            raise InvalidPuzzle(f"{cause} {first.width}x{first.height}", source=file)
    if any(tile.mode != first.mode or tile.mode == "P" for tile in tiles):
        mode = "RGBA" if any(tile.has_transparency_data for tile in tiles) else "RGB"
        tiles = [tile.convert(mode) for tile in tiles]
    wide, high = first.size
    whole = Image.new(tiles[0].mode, (columns * wide, rows * high))
    whole.info = tiles[0].info
    for cell, tile in enumerate(tiles):
        whole.paste(tile, (cell % columns * wide, cell // columns * high))
    return _plain(whole, first.size)


def require_turnable(tiled: Tiled, moves: str) -> None:
    if moves == "turn" and tiled.tile[0] != tiled.tile[1]:
        raise InvalidPuzzle("oblong tiles can't be turned: leave out --moves turn")
