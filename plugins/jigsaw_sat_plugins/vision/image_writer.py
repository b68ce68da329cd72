"""Writing an image file, in the nearest mode that its format can hold."""

import io
import os
from typing import Any

import numpy as np
from PIL import Image

from jigsaw_sat import InvalidPuzzle
from jigsaw_sat.plugin import whole_file
from jigsaw_sat_plugins.vision.images import DEEP, HEIF, add_heif

_DEEP_FORMATS = ("PNG", "TIFF", "JPEG2000", "PPM")
_SETTINGS: dict[str, dict[str, Any]] = {
    "PNG": {"compress_level": 1},
    "TIFF": {"compression": "tiff_adobe_deflate"},
    "WEBP": {"lossless": True, "exact": True, "quality": 20},
    "JPEG": {"quality": 95, "subsampling": 0},
    "AVIF": {"quality": 95},
    "HEIF": {"quality": 95},
}
_DEEP_COLOUR_FORMATS = ("PNG", "TIFF")


class Writer:
    """An image file that is to be written.

    Making the Writer checks, before any work is done, that the format can hold the image.
    """

    def __init__(self, path: str, like: Image.Image, is_deep_colour: bool = False) -> None:
        """Prepare to write to `path` an image with the size, mode and profile of `like`."""
        self._path, self.format = path, _format_of(path)
        self._profile = like.info.get("icc_profile")
        self._mode = self._settled_mode(like)
        if is_deep_colour and self.format == "TIFF" and self._profile:
            cause = "16-bit colour can't be written as TIFF with its profile; .png can hold it"
            raise InvalidPuzzle(cause, source=path)

    @property
    def is_lossy(self) -> bool:
        return self.format in ("JPEG", "AVIF", "HEIF", "GIF")

    def write(self, image: Image.Image, low_bytes: Image.Image | None = None) -> None:
        """Write the image. With `low_bytes`, it has 16 bits of colour if the format holds those."""
        try:
            if low_bytes and self.format in _DEEP_COLOUR_FORMATS:
                content = self._encoded_deep(image, low_bytes)
            else:
                content = self._encoded(image, self._mode)
        except (OSError, ValueError) as error:
            raise InvalidPuzzle(f"{error}; .png can hold it", source=self._path) from None
        with whole_file(self._path, binary=True) as file:
            file.write(content)

    def _settled_mode(self, like: Image.Image) -> str:
        """Return the image's own mode if the format holds it, or else the nearest that it does."""
        modes = [like.mode, "RGBA" if like.has_transparency_data else "RGB", "RGB"]
        if like.mode.startswith(DEEP):  # some formats would clip it to white, without a word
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
        """Return the bytes of the file for an image in this mode."""
        profile = self._profile
        if image.mode.startswith(DEEP) and mode != image.mode:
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

    def _encoded_deep(self, high: Image.Image, low: Image.Image) -> bytes:
        """Return the bytes of a 16-bit colour file, from images of its high and low bytes."""
        import cv2

        pixels = np.asarray(high, np.uint16) << 8 | np.asarray(low)
        pixels = pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]  # OpenCV has blue first
        profiles = [np.frombuffer(self._profile, np.uint8)] if self._profile else []
        kinds = [cv2.IMAGE_METADATA_ICCP] * len(profiles)
        return cv2.imencodeWithMetadata(f".{self.format}", pixels, kinds, profiles)[1].tobytes()


def _in_eight_bits(image: Image.Image) -> Image.Image:
    deep = np.asarray(image, np.float32)
    white = 65535 if image.mode.startswith("I;16") else max(float(deep.max()), 1)
    return Image.fromarray((deep.clip(0) * (255 / white)).round().astype(np.uint8))


def _in_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """Return a CMYK image converted to sRGB, or unchanged if its profile is damaged."""
    from PIL import ImageCms

    try:
        srgb = ImageCms.createProfile("sRGB")
        return (
            ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        )
    except ImageCms.PyCMSError:  # a damaged profile
        return image


def _format_of(path: str) -> str:
    """Return Pillow's name for the format that a file's ending asks for."""
    Image.preinit()  # the common formats: loading all of them takes a fifth of a small solve
    ending = os.path.splitext(path)[1].lower()
    if ending in HEIF:
        add_heif()
    found = Image.EXTENSION.get(ending) or Image.registered_extensions().get(ending)
    if found not in Image.SAVE:
        raise InvalidPuzzle("this ending names no image format; .png loses nothing", source=path)
    return str(found)
