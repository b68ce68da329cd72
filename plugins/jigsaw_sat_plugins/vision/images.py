"""Reading image files, for `photo` and `scan`. It needs Pillow."""

import glob
import os
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, ImageSequence, UnidentifiedImageError

from jigsaw_sat import InvalidPuzzle

MAX_PIXELS = 120_000_000  # a phone's "108 MP" picture is within it
_MAX_HALVED_PIXELS = 250_000_000  # of a JPEG that is read at half size, such as one of "200 MP"
_SMALL_PIXELS = 20_000_000
_STRIP = 256  # rows that are converted at a time
_decoding = threading.Lock()  # one large picture at a time bounds the memory

HEIF = (".heic", ".heif", ".hif")
_HEIF_BRANDS = re.compile(rb"....ftyp(?:hei[cxms]|hev[cx]|mif1|msf1)", re.S)
DEEP = ("I", "F")  # how the modes begin that have one channel of more than eight bits
# The turn that undoes each orientation of EXIF.
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_RAW = (".dng", ".cr2", ".cr3", ".nef", ".nrw", ".arw", ".orf", ".rw2", ".raf", ".pef", ".srw")
_UNREADABLE = (".pdf", ".jxl", *_RAW)  # pictures all the same
_ADVICE = "save it as JPEG, PNG, TIFF or HEIC"
_IS_RAW = f"this is a camera's raw file, or holds only a thumbnail: {_ADVICE}"
_TOO_LARGE = (
    f"the limit is {MAX_PIXELS:,} pixels. Save it smaller: 150 pixels across a piece or a tile are "
    f"enough. In `scan`, a JPEG may have {_MAX_HALVED_PIXELS:,}"
)
_NO_PAGE = 0b101  # bits of a TIFF's NewSubfileType: a thumbnail, or a mask

Image.MAX_IMAGE_PIXELS = _MAX_HALVED_PIXELS // 2  # Pillow refuses twice this
# Pillow warns of sizes within our limit, and of damaged tags that we don't use.
warnings.filterwarnings("ignore", module=r"PIL\.")

Size = tuple[int, int]  # width and height


class Page(NamedTuple):
    """One picture in an image file. Only a TIFF can have several."""

    path: str
    number: int | None = None  # from 1, in a TIFF of several pages

    def __str__(self) -> str:
        return f"{self.path}, page {self.number}" if self.number else self.path


def files_in(place: str) -> list[str]:
    """Return the image files that a path names: itself, a folder's, or a glob pattern's.

    They are in natural order, 2 before 10. A folder's hidden files are left out, such as those that
    macOS adds.
    """
    if os.path.isfile(place):
        return [place]
    if os.path.isdir(place):
        known = (e for e, kind in Image.registered_extensions().items() if kind in Image.OPEN)
        endings = (*known, *HEIF, *_UNREADABLE)  # reading those says why they are no use
        names = (n for n in os.listdir(place) if n[0] != "." and n.lower().endswith(endings))
        files = [os.path.join(place, name) for name in names]
    else:
        files = glob.glob(place)
    if not files:
        cause = "this folder has no images" if os.path.isdir(place) else "there is no such file"
        raise InvalidPuzzle(cause, source=place)
    return sorted(files, key=natural)


def natural(name: str) -> list[str | int]:
    """Return a sort key under which the numbers in file names compare by their value."""
    parts = re.split("([0-9]+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def pages_of(path: str) -> list[Page]:
    """Return the pictures that a file holds."""
    with _opened(path) as image:
        count = len(_frames(image, path))
    return [Page(path, n + 1) for n in range(count)] if count > 1 else [Page(path)]


def checked_format(path: str) -> str:
    """Return Pillow's name for the file's format, once it is known that the file can be read."""
    with _opened(path) as image, _decoding:
        image.seek(_frames(image, path)[0])
        _reduce(image, path, 8)
        image.load()
        return image.format or ""


def _frames(image: Image.Image, path: str) -> list[int]:
    """Return the numbers of the frames that are pages.

    The further frames of a phone's JPEG or HEIC are previews and depth maps, and a TIFF may have
    thumbnails. Pillow takes a raw file for a TIFF, and sees only its thumbnail.
    """
    if image.format != "TIFF":
        return [image.tell()]
    if path.lower().endswith(_RAW) or ExifTags.Base.DNGVersion in image.getexif():
        raise InvalidPuzzle(_IS_RAW, source=path)
    kinds = [
        it.getexif().get(ExifTags.Base.NewSubfileType, 0) for it in ImageSequence.Iterator(image)
    ]
    if not (frames := [number for number, kind in enumerate(kinds) if not kind & _NO_PAGE]):
        raise InvalidPuzzle(_IS_RAW, source=path)
    return frames


def read(path: str, page: int | None = None) -> Image.Image:
    """Return the image, turned upright as its EXIF data says."""
    with _opened(path) as image:
        _seek(image, path, page)
        _reduce(image, path, 1)
        image.load()
        return _upright(image, image)


def read_reduced(
    path: str, page: int | None = None, most: int | None = None
) -> tuple[NDArray[np.uint8], Size]:
    """Return the upright image's `levels`, and its size in the file.

    A JPEG is read at half size if it has more than `most` pixels, or is past the limit.
    """
    with _opened(path) as image, _turn_to_decode(image):
        _seek(image, path, page)
        wide, high = image.size
        _reduce(image, path, 2 if wide * high > min(most or MAX_PIXELS, MAX_PIXELS) else 1)
        is_halved = image.size != (wide, high)
        image.load()
        upright = _upright(image, image)
        full = (wide, high) if upright.size == image.size else (high, wide)
        if upright is not image:
            image.close()  # which frees its pixels
        return levels(upright), full if is_halved else upright.size


def _turn_to_decode(image: Image.Image) -> AbstractContextManager[object]:
    """Return the lock that a large image waits for. Small ones are decoded side by side."""
    return _decoding if image.width * image.height > _SMALL_PIXELS else nullcontext()


def _seek(image: Image.Image, path: str, page: int | None) -> None:
    """Make a page, counted from 1, the current frame. With no page, the file must have one."""
    frames = _frames(image, path)
    if page is None and len(frames) > 1:
        raise InvalidPuzzle(f"it has {len(frames)} pages: save the one that you mean", source=path)
    image.seek(frames[(page or 1) - 1])


def _reduce(image: Image.Image, path: str, factor: int) -> None:
    """Have a JPEG decoded so many times smaller, and refuse any image that is then too large."""
    wide, high = image.size
    image.draft(None, (wide // factor or 1, high // factor or 1))
    if image.width * image.height > MAX_PIXELS:
        raise InvalidPuzzle(f"it is {wide}x{high}, and {_TOO_LARGE}", source=path)


def _upright(image: Image.Image, tagged: Image.Image) -> Image.Image:
    """Return the image, turned as the EXIF data of `tagged` says."""
    # Pillow's own `exif_transpose` writes all the tags again, and fails on some phones' values.
    turn = _UPRIGHT.get(tagged.getexif().get(ExifTags.Base.Orientation, 1))
    return image if turn is None else image.transpose(turn)


def has_deep_colour(path: str) -> bool:
    """Return whether the file has 16 bits of each colour, of which `read` gives the high 8."""
    with _opened(path) as image:
        is_colour = image.format in ("PNG", "TIFF") and image.mode in ("RGB", "RGBA")
        return is_colour and any(";16" in str(tile.args) for tile in image.tile)


def read_low_bytes(path: str) -> Image.Image:
    """Return the bits that `read` drops from 16-bit colour, as an image like the one it gives."""
    high = read(path)
    if not has_deep_colour(path):
        return high  # in 16 bits, a level of 8 has both bytes the same
    import cv2

    pixels: Any = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is not None:
        pixels = pixels[..., [2, 1, 0, 3][: len(high.mode)]]  # OpenCV has blue first
        with _opened(path) as tagged:
            tagged.load()  # both libraries turn a TIFF themselves
            own, low = (
                _upright(Image.fromarray(it.astype(np.uint8)), tagged)
                for it in (pixels >> 8, pixels)
            )
        if own.tobytes() == high.tobytes():
            return low
    raise InvalidPuzzle("its 16 bits of colour can't be read: save it as PNG", source=path)


@contextmanager
def _opened(path: str) -> Iterator[ImageFile.ImageFile]:
    """Open an image file without decoding it, and turn any failure into InvalidPuzzle."""
    try:
        # Pillow scrambles a rotated, uncompressed TIFF if it is given a path and not an open file.
        with open(path, "rb") as file:
            if _HEIF_BRANDS.match(file.peek(12)):
                add_heif()
            yield Image.open(file)
    except Image.DecompressionBombError:
        raise InvalidPuzzle(f"it is too large: {_TOO_LARGE}", source=path) from None
    except InvalidPuzzle:
        raise
    except UnidentifiedImageError:
        raise InvalidPuzzle(f"can't be read as an image: {_ADVICE}", source=path) from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InvalidPuzzle(f"can't be read as an image: {reason}", source=path) from None


def add_heif() -> None:
    """Let Pillow read and write HEIC files."""
    from pillow_heif import register_heif_opener

    register_heif_opener()


def levels(image: Image.Image) -> NDArray[np.uint8]:
    """Return an image as 8-bit RGB, indexed [row, column, channel].

    Grey of more than 8 bits is stretched to fill the range from 0 to 255.
    """
    if image.mode.startswith(DEEP):
        deep = np.asarray(image, np.float32)
        grey = (deep - deep.min()) * (255 / (np.ptp(deep) or 1))
        image = Image.fromarray(grey.round().astype(np.uint8))
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    for top in range(0, image.height, _STRIP):  # all at once would need three more copies
        strip = image.crop((0, top, image.width, min(top + _STRIP, image.height)))
        pixels[top : top + _STRIP] = np.asarray(strip.convert("RGB"))
    return pixels
