"""Resizing pictures, which are arrays of [row, column, channel], and converting their colours."""

from typing import Any, NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from jigsaw_sat_plugins.vision.scan.curves import Floats, Pixels, Points, Real

_LARGE = 1e6  # values: a larger picture is first halved, which OpenCV does far faster


class Stretch(NamedTuple):
    """The transform from a picture's pixel coordinates to those of a resized copy."""

    across: float
    down: float

    @classmethod
    def to(cls, copy: NDArray[Any], size: tuple[int, int]) -> Self:
        """Return the stretch from a picture of `size`, its width and height, to this copy."""
        return cls(copy.shape[1] / size[0], copy.shape[0] / size[1])

    def __call__(self, points: Points) -> Points:
        x, y = (points.real + 0.5) * self.across, (points.imag + 0.5) * self.down
        return x - 0.5 + 1j * (y - 0.5)

    @property
    def matrix(self) -> Floats:
        """The same transform as a 3x3 matrix."""
        x, y = 0.5 * self.across - 0.5, 0.5 * self.down - 0.5
        return np.array([[self.across, 0, x], [0, self.down, y], [0, 0, 1]])

    @property
    def back(self) -> "Stretch":
        """The inverse transform, from the copy to the picture."""
        return Stretch(1 / self.across, 1 / self.down)


def resized(pixels: NDArray[Real], scale: float) -> tuple[NDArray[Real], Stretch]:
    """Return a copy of the picture scaled by `scale`, and the transform of coordinates to it."""
    high, wide = pixels.shape[:2]
    size = max(1, round(wide * scale)), max(1, round(high * scale))
    while min(pixels.shape[1] / size[0], pixels.shape[0] / size[1]) >= 2 and pixels.size > _LARGE:
        half = pixels.shape[1] // 2, pixels.shape[0] // 2
        pixels = np.asarray(cv2.resize(pixels, half, interpolation=cv2.INTER_LINEAR), pixels.dtype)
    copy = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    return np.asarray(copy, pixels.dtype), Stretch.to(copy, (wide, high))


def in_lab(colours: Pixels | Floats) -> Floats:
    """Convert RGB colours from 0 to 255, in an array of any shape, to CIELAB."""
    row = (colours / np.float32(255)).clip(0, 1).astype(np.float32).reshape(1, -1, 3)
    return np.asarray(cv2.cvtColor(row, cv2.COLOR_RGB2Lab), np.float32).reshape(colours.shape)
