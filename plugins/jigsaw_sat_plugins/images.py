"""Reading and writing image files, for `photo` and `scan`. It needs Pillow."""

import glob
import io
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from jigsaw_sat import InvalidPuzzle
from jigsaw_sat.plugin import whole_file

MAX_PIXELS = 120_000_000  # a phone's "108 MP" picture is within it

_HEIF = (".heic", ".heif", ".hif")
_HEIF_BRANDS = re.compile(rb"....ftyp(?:hei[cxms]|hev[cx]|mif1|msf1)", re.S)
_DEEP = ("I", "F")  # how the modes begin that have one channel of more than eight bits
_DEEP_FORMATS = ("PNG", "TIFF", "JPEG2000", "PPM")
_SETTINGS: dict[str, dict[str, Any]] = {
    "PNG": {"compress_level": 1},
    "TIFF": {"compression": "tiff_adobe_deflate"},
    "WEBP": {"lossless": True, "exact": True, "quality": 20},
    "JPEG": {"quality": 95, "subsampling": 0},
    "AVIF": {"quality": 95},
    "HEIF": {"quality": 95},
}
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
_UNREADABLE = (".pdf", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".jxl")  # pictures all the same
_ADVICE = "save it as JPEG, PNG, TIFF or HEIC"
_TOO_LARGE = (
    f"the limit is {MAX_PIXELS:,} pixels. Save it smaller: 150 pixels across a piece or a tile are "
    "enough, which a scanner gives at 200 dpi"
)

# Pillow warns of sizes within our limit, and of damaged tags that we don't use.
warnings.filterwarnings("ignore", module=r"PIL\.")


class Page(NamedTuple):
    """One picture of a file."""

    path: str
    number: int | None = None  # from 1, in a TIFF of several pages

    def __str__(self) -> str:
        return f"{self.path}, page {self.number}" if self.number else self.path


def files_in(place: str) -> list[str]:
    """The images in a folder, or those that a pattern matches, in natural order: 2 before 10.

    A folder's hidden files are left out, such as those that macOS adds.
    """
    if os.path.isfile(place):
        return [place]
    if os.path.isdir(place):
        known = (e for e, kind in Image.registered_extensions().items() if kind in Image.OPEN)
        endings = (*known, *_HEIF, *_UNREADABLE)  # reading those says why they are no use
        names = (n for n in os.listdir(place) if n[0] != "." and n.lower().endswith(endings))
        files = [os.path.join(place, name) for name in names]
    else:
        files = glob.glob(place)
    if not files:
        cause = "this folder has no images" if os.path.isdir(place) else "there is no such file"
        raise InvalidPuzzle(cause, source=place)
    return sorted(files, key=natural)


def natural(name: str) -> list[str | int]:
    """A key that sorts the numbers in names by their value."""
    parts = re.split("([0-9]+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def pages_of(path: str) -> list[Page]:
    with _opened(path) as image:
        count = _count_pages(image)
    return [Page(path, n + 1) for n in range(count)] if count > 1 else [Page(path)]


def checked_format(path: str) -> str:
    """Pillow's name for the file's format, once it is known that the file can be read."""
    read(*pages_of(path)[0])
    with _opened(path) as image:
        return image.format or ""


def _count_pages(image: Image.Image) -> int:
    """The further frames of a phone's JPEG or HEIC are previews and depth maps, not pages."""
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def read(path: str, page: int | None = None) -> Image.Image:
    """The image, turned upright as its EXIF data says. Only the header is read past the limit."""
    with _opened(path) as image:
        if page is None and (count := _count_pages(image)) > 1:
            raise InvalidPuzzle(f"it has {count} pages: save the one that you mean", source=path)
        image.seek((page or 1) - 1 if image.format == "TIFF" else image.tell())
        if image.width * image.height > MAX_PIXELS:
            raise InvalidPuzzle(
                f"it is {image.width}x{image.height}, and {_TOO_LARGE}", source=path
            )
        image.load()
        # Pillow's own `exif_transpose` writes all the tags again, and fails on some phones' values.
        turn = _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
        return image if turn is None else image.transpose(turn)


@contextmanager
def _opened(path: str) -> Iterator[Image.Image]:
    try:
        # Pillow scrambles a rotated, uncompressed TIFF if it is given a path and not an open file.
        with open(path, "rb") as file:
            if _HEIF_BRANDS.match(file.peek(12)):
                _add_heif()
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


def _add_heif() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener()


def levels(image: Image.Image) -> NDArray[np.uint8]:
    """[row, column, channel] in RGB. Deep grey is stretched to fill the range from 0 to 255."""
    if image.mode.startswith(_DEEP):
        deep = np.asarray(image, np.float32)
        grey = (deep - deep.min()) * (255 / (np.ptp(deep) or 1))
        image = Image.fromarray(grey.round().astype(np.uint8))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


class Writer:
    """An image file to write. Making it settles, before any work, that it can be written."""

    def __init__(self, path: str, like: Image.Image) -> None:
        """`like` has the size, the mode and the colour profile of the image to come."""
        self._path, self.format = path, _format_of(path)
        self._profile = like.info.get("icc_profile")
        self._mode = self._settled_mode(like)

    @property
    def is_lossy(self) -> bool:
        return self.format in ("JPEG", "AVIF", "HEIF", "GIF")

    def write(self, image: Image.Image) -> None:
        try:
            content = self._encoded(image, self._mode)
        except (OSError, ValueError) as error:
            raise InvalidPuzzle(f"{error}; .png can hold it", source=self._path) from None
        with whole_file(self._path, binary=True) as file:
            file.write(content)

    def _settled_mode(self, like: Image.Image) -> str:
        """The image's own mode if the format holds it, and else the nearest that it does."""
        modes = [like.mode, "RGBA" if like.has_transparency_data else "RGB", "RGB"]
        if like.mode.startswith(_DEEP):  # some formats would clip it to white, without a word
            modes = [like.mode, "L"] if self.format in _DEEP_FORMATS else ["L", "RGB"]
        longest = max(like.size)
        for mode in modes:
            try:
                for size in ((longest, 1), (1, longest)):
                    self._encoded(like.crop((0, 0, *size)), mode)
            except (OSError, ValueError, KeyError, RuntimeError) as error:
                refusal = error
            else:
                return mode
        raise InvalidPuzzle(f"{refusal}; .png can hold it", source=self._path)

    def _encoded(self, image: Image.Image, mode: str) -> bytes:
        profile = self._profile
        if image.mode.startswith(_DEEP) and mode != image.mode:
            image = _in_eight_bits(image)
        if image.mode == "CMYK" and mode != "CMYK" and profile:
            image, profile = _in_srgb(image, profile), None
        image = image.convert(mode) if image.mode != mode else image.copy()
        # Nothing else carries over from the source: not its compression, nor its orientation.
        image.info = {key: image.info[key] for key in ("transparency", "dpi") if key in image.info}
        settings = _SETTINGS.get(self.format, {}) | ({"icc_profile": profile} if profile else {})
        content = io.BytesIO()
        image.save(content, self.format, **settings)
        return content.getvalue()


def _in_eight_bits(image: Image.Image) -> Image.Image:
    deep = np.asarray(image, np.float32)
    white = 65535 if image.mode.startswith("I;16") else max(float(deep.max()), 1)
    return Image.fromarray((deep.clip(0) * (255 / white)).round().astype(np.uint8))


def _in_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    from PIL import ImageCms

    try:
        srgb = ImageCms.createProfile("sRGB")
        return (
            ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        )
    except ImageCms.PyCMSError:  # a damaged profile
        return image


def _format_of(path: str) -> str:
    Image.preinit()  # the common formats: loading all of them takes a fifth of a small solve
    ending = os.path.splitext(path)[1].lower()
    if ending in _HEIF:
        _add_heif()
    found = Image.EXTENSION.get(ending) or Image.registered_extensions().get(ending)
    if found not in Image.SAVE:
        raise InvalidPuzzle("this ending names no image format; .png loses nothing", source=path)
    return str(found)
