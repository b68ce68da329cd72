"""From image files to tiles, and back. Tiles keep their own pixels; only `levels` converts them."""

import warnings
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

from jigsaw_sat import InvalidPuzzle, JigsawWarning
from jigsaw_sat.plugin import MAX_COST_PIECES
from jigsaw_sat_plugins.vision import images
from jigsaw_sat_plugins.vision.image_writer import Writer
from jigsaw_sat_plugins.vision.images import Size
from jigsaw_sat_plugins.vision.photo import cuts
from jigsaw_sat_plugins.vision.photo.grid import Axis, Numbers, Unclear, find_grid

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

    @property
    def is_inset(self) -> bool:
        """Whether the tiles' outermost pixels are a line or a blur, and are left out."""
        return bool(self.across.inset or self.down.inset)

    @property
    def is_seamless(self) -> bool:
        """Whether the tiles lie edge to edge, with all their own pixels."""
        return all(not it.inset and it.size == it.period == round(it.size) for it in self[1:])

    def levels(self) -> Numbers:
        """Return the tiles' pixels, without any lines between them.

        The result is indexed [tile, row, column, channel], from 0 to 255.
        """
        pixels, insets = _levels(self.image), [self.down.inset, self.across.inset]
        if self.is_seamless:
            (left, top), (wide, high) = (round(it.start) for it in self[1:]), self.tile
            pixels = pixels[top:, left:][: self.down.cells * high, : self.across.cells * wide]
            pixels = pixels.reshape(self.down.cells, high, self.across.cells, wide, -1)
            return pixels.swapaxes(1, 2).reshape(self.cells, high, wide, -1)
        if self.tile[0] == self.tile[1]:  # they may be turned
            insets = [max(insets)] * 2
        for place, axis in enumerate((self.down, self.across)):
            inset, size = min(insets[place], (round(axis.size) - 2) // 2), round(axis.size)
            steps = np.linspace(inset, axis.size - 1 - inset, size - 2 * inset)
            pixels = _taken(pixels, np.array(axis.spans())[:, :1] + steps, 2 * place)
        return pixels.swapaxes(1, 2).reshape(self.cells, pixels.shape[1], *pixels.shape[3:])

    def rearranged(self, poses: Sequence[tuple[int, int]]) -> Image.Image:
        """Return the picture with its tiles moved and turned.

        `poses` gives each cell a tile, by its number from 0, and its quarter turns clockwise.
        Margins, gutters and whatever else fills no tile stay as they are.
        """
        boxes = [
            (round(left), round(top), round(right), round(bottom))
            for top, bottom in self.down.spans()
            for left, right in self.across.spans()
        ]
        whole = self.image.copy()
        for box, (number, turns) in zip(boxes, poses, strict=True):
            tile = self.image.crop(boxes[number]).rotate(-90 * turns, expand=True)
            # On a zoomed picture, two cells may differ by a pixel.
            size = box[2] - box[0], box[3] - box[1]
            whole.paste(tile.resize(size, Image.Resampling.NEAREST), box)
        return whole


def _levels(image: Image.Image) -> Numbers:
    """Return the pixels to compare: one channel if grey, four if any is transparent, else RGB."""
    if image.mode in ("1", "L") or image.mode.startswith(("I", "F")):
        return images.levels(image)[..., :1]
    pixels = np.asarray(image.convert("RGBA")) if image.has_transparency_data else None
    return pixels if pixels is not None and pixels[..., 3].min() < 255 else images.levels(image)


def _taken(pixels: Numbers, places: Numbers, axis: int) -> Numbers:
    """Return the pixels at these positions along an axis, interpolated between two if need be."""
    whole = np.floor(places + 1e-6).astype(int)
    first: Numbers = pixels.take(whole, axis, mode="clip")
    if (shares := (places - whole).astype(np.float32)).max() < 1e-3:
        return first
    shares = shares.reshape(*shares.shape, *[1] * (pixels.ndim - axis - 1))
    return np.asarray(first * (1 - shares) + pixels.take(whole + 1, axis, mode="clip") * shares)


def _plain(image: Image.Image, tile: Size) -> Tiled:
    """Return the picture divided into tiles of this size, edge to edge from its top left."""
    return Tiled(
        image, *(Axis(0, n, n, length // n) for n, length in zip(tile, image.size, strict=True))
    )


def cut(path: str, tile: Size) -> Tiled:
    """Read an unshuffled picture and divide it into tiles. What fills no tile is cropped."""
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
    """Read a shuffled picture, and find its grid of tiles.

    What the user has said of the tile's size, the rows and the columns holds.
    """
    image = images.read(path)
    counts = columns, rows

    def is_as_told(tiled: Tiled) -> bool:
        return all(n in (None, axis.cells) for n, axis in zip(counts, tiled[1:], strict=True))

    told = tile or (rows and columns and (image.width // columns or 1, image.height // rows or 1))
    pixels = _levels(image)
    even = _plain(image, told) if told else _evenly_cut(image, pixels)
    if even and told and any(length % n for length, n in zip(image.size, even.tile, strict=True)):
        even = None
    try:
        axes = find_grid(pixels, tile)
        views = pixels, pixels.swapaxes(0, 1)
        tiled = Tiled(image, *(axes if told else map(cuts.undivided, axes, views)))
        cause = f"its grid has {tiled.down.cells} rows and {tiled.across.cells} columns"
    except Unclear as unclear:
        tiled, cause = None, _no_grid(image, tile, unclear.args[0])
    if tiled and is_as_told(tiled):
        is_finer = bool(even and not told and _is_finer(tiled, even, pixels))
        if not (even and is_as_told(even)) or is_finer or _has_room(tiled, pixels):
            even = tiled
    if not (even and is_as_told(even)):
        raise InvalidPuzzle(cause, source=path)
    _require_few(even.cells, path)
    return even


def _evenly_cut(image: Image.Image, pixels: Numbers) -> Tiled | None:
    """Return the picture divided into a few equal tiles along the cuts that show, or None.

    If only one axis shows cuts, the other is taken to be much like it.
    """
    counts = [cuts.even_cells(pixels), cuts.even_cells(pixels.swapaxes(0, 1))]
    if (most := max(counts)) == 1:
        return None
    side = image.size[counts.index(most)] // most
    wide, high = (
        length // n if n > 1 else length // most if length % side else side
        for n, length in zip(counts, image.size, strict=True)
    )
    return _plain(image, (wide, high)) if min(wide, high) > 1 else None


def _is_finer(tiled: Tiled, even: Tiled, pixels: Numbers) -> bool:
    """Return whether the `tiled` grid has many more cuts than the `even` one, and as clear ones.

    The cuts between JPEG's own blocks are not as clear.
    """

    def clearness(axis: Axis, shares: Numbers) -> float:
        starts = [round(start) for start, _ in axis.spans()[1:]]
        return float(np.median(shares.take(starts, mode="clip"))) if starts else 0

    finer, views = [], (pixels, pixels.swapaxes(0, 1))
    for fine, coarse, lines in zip(tiled[1:], even[1:], views, strict=True):
        if fine.cells > cuts.MOST_CELLS:
            shares = cuts.cut_shares(lines)
            finer.append(clearness(fine, shares) >= 0.4 * clearness(coarse, shares))
    return bool(finer) and all(finer)


def _has_room(tiled: Tiled, pixels: Numbers) -> bool:
    """Return whether a plain margin lies round the tiles, or plain lines between them."""
    margins, seams = [], []
    for axis, other, lines in ((*tiled[1:], pixels.swapaxes(0, 1)), (*tiled[:0:-1], pixels)):
        first, last = round(other.start), round(other.spans()[-1][1])
        lines, spans = lines[:, max(first, 0) : last], axis.spans()
        ends = round(spans[0][0]) - 2, round(spans[-1][1]) + 1
        margins.append(min(ends) >= 0 and max(ends) < len(lines) and _is_plain(lines[[*ends]]))
        middles = [int((a[1] + b[0]) / 2) for a, b in pairwise(spans)]
        is_apart = axis.inset or axis.period > axis.size
        seams.append(bool(is_apart and middles and _is_plain(lines[middles], 24)))
    return all(margins) or all(seams)


def _is_plain(lines: Numbers, levels: int = 6) -> bool:
    """Return whether these pixels are about one colour, to within so many levels on average."""
    return bool(abs(lines - np.median(lines, (0, 1))).mean() < levels)


def _no_grid(image: Image.Image, tile: Size | None, likely: list[Size]) -> str:
    """Return the message for a picture whose grid is not clear, with tile sizes to try."""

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
    """Raise InvalidPuzzle if there are more tiles than the limit."""
    if count > MAX_COST_PIECES:
        cause = f"that makes {count:,} tiles, and the limit is {MAX_COST_PIECES:,}"
        raise InvalidPuzzle(cause, source=path)


def gathered(
    folder: str,
    files: Sequence[str],
    rows: int | None,
    columns: int | None,
    read: Callable[[str], Image.Image] = images.read,
) -> Tiled:
    """Read a folder that has a file for each tile, and lay them row by row into one picture."""
    count = len(files)
    _require_few(count, folder)
    rows, columns = rows or count // (columns or count + 1), columns or count // (rows or count + 1)
    if rows * columns != count:
        cause = f"it has {count} images: give --rows and --columns that multiply to that"
        raise InvalidPuzzle(cause, source=folder)
    tiles = [first := read(files[0])]
    if min(first.size) < 2 or count * first.width * first.height > images.MAX_PIXELS:
        cause = f"tiles need 2 pixels a side or more, and at most {images.MAX_PIXELS:,} in all"
        raise InvalidPuzzle(cause, source=folder)
    for file in files[1:]:
        tiles.append(tile := read(file))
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


class Output:
    """The file for a picture's tiles in another order. It keeps all the bits of their colours."""

    def __init__(self, path: str, tiled: Tiled, source: str, files: Sequence[str] = ()) -> None:
        """`source` is the picture's file, or else the folder of these `files`."""
        self._layers = [tiled]
        if is_deep := any(map(images.has_deep_colour, files or [source])):
            size = tiled.down.cells, tiled.across.cells
            low = (
                gathered(source, files, *size, images.read_low_bytes).image
                if files
                else images.read_low_bytes(source)
            )
            self._layers.append(tiled._replace(image=low.crop((0, 0, *tiled.image.size))))
        self.writer = Writer(path, tiled.image, is_deep)

    def write(self, poses: Sequence[tuple[int, int]]) -> None:
        """Write the picture as `Tiled.rearranged` gives it."""
        self.writer.write(*(layer.rearranged(poses) for layer in self._layers))


def require_turnable(tiled: Tiled, moves: str) -> None:
    """Raise InvalidPuzzle if the tiles are to be turned, but are not square."""
    if moves == "turn" and tiled.tile[0] != tiled.tile[1]:
        raise InvalidPuzzle("oblong tiles can't be turned: leave out --moves turn")
