"""Curves as arrays of complex numbers: x + y * 1j, in pixels, with y pointing down.

An outline is closed, and runs clockwise as it is seen.
"""

from typing import Any, TypeAlias, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

# NumPy's stubs lose the type of some arithmetic, and OpenCV's name no element. `np.asarray` around
# a result gives it back its type, and copies nothing.
Points: TypeAlias = NDArray[np.complexfloating[Any, Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]
Real = TypeVar("Real", bound="np.integer[Any] | np.floating[Any]")  # an element type that is kept

_CORNER = 3  # points at each end of a side that are left out, since a corner may be rounded


def area(outline: Points) -> float:
    return float((np.vdot(outline[:-1], outline[1:]) + outline[-1].conj() * outline[0]).imag / 2)


def centre(outline: Points) -> complex:
    """The centre of the area inside."""
    following = np.roll(outline, -1)
    weights = (outline.conj() * following).imag
    return complex(((outline + following) * weights).sum() / (3 * weights.sum()))


def resampled(curve: Points, count: int) -> Points:
    """So many points at equal steps along a curve, from its first point to its last."""
    along = np.concatenate([[0], np.cumsum(abs(np.diff(curve)))])
    return np.interp(np.linspace(0, along[-1], count), along, curve)


def resampled_outline(outline: Points, count: int) -> Points:
    return resampled(np.append(outline, outline[0]), count + 1)[:-1]


def sides_of(outline: Points, corners: Indices, count: int) -> tuple[Points, Floats]:
    """[side, point]: points at equal steps along each side, and their places on the outline."""
    closed = np.concatenate([outline, outline, outline[:1]])
    along = np.concatenate([[0], np.cumsum(abs(np.diff(closed)))])
    ends = along[[*corners, corners[0] + len(outline)]]
    steps = np.linspace(ends[:-1], ends[1:], count, axis=1)
    return np.interp(steps, along, closed), np.interp(steps, along, np.arange(len(along)))


def bulges(sides: Points) -> Floats:
    """Return how far each side strays from the chord between its corners, as a share of it.

    It is positive for a tab, and negative for a blank.
    """
    inner = sides[..., _CORNER:-_CORNER]
    heights = -((inner - inner[..., :1]) / (inner[..., -1:] - inner[..., :1])).imag
    return np.take_along_axis(heights, abs(heights).argmax(-1)[..., None], -1)[..., 0]


def smoothed(around: Floats | Points, sigma: float) -> NDArray[Any]:
    """A Gaussian blur of values that go round an outline, along their first axis."""
    damping = np.exp(-2 * (np.pi * sigma * np.fft.fftfreq(len(around))) ** 2)
    blurred = np.fft.ifft((np.fft.fft(around, axis=0).T * damping).T, axis=0)
    return blurred if np.iscomplexobj(around) else blurred.real


def unit(vectors: Points) -> Points:
    directions: Points = vectors / np.maximum(abs(vectors), 1e-12)
    return directions


def outward(curves: Points) -> Points:
    """The direction out of the piece at each point, for curves along the last axis."""
    return -1j * unit(np.gradient(curves, axis=-1))


def sampled(pixels: NDArray[Real], points: Points) -> NDArray[Real]:
    """The picture's values at a two-dimensional array of points, between pixels too."""
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    values = cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(values, pixels.dtype)


def projected(points: Points, homography: Floats) -> Points:
    x, y, depth = (a * points.real + b * points.imag + c for a, b, c in homography)
    return np.asarray((x + 1j * y) / depth)


def unsigned(point: complex) -> complex:
    return complex(abs(point.real), abs(point.imag))


def is_inside(point: complex, outline: Points) -> bool:
    return cv2.pointPolygonTest(as_pairs(outline), (point.real, point.imag), False) > 0


def as_pairs(points: Points) -> NDArray[np.float32]:
    """[point, (x, y)], as OpenCV takes them."""
    return np.column_stack([points.real, points.imag]).astype(np.float32)


def as_polygon(outline: Points) -> NDArray[np.int32]:
    """The outline in whole pixels, as OpenCV draws it."""
    return as_pairs(outline).round().astype(np.int32)


def affine(points: Points, to: Points) -> Floats:
    """The 3x3 matrix, with no perspective, that brings the points nearest to the others."""
    known = np.column_stack([as_pairs(points), np.ones(len(points))])
    return np.vstack([np.linalg.lstsq(known, as_pairs(to), rcond=None)[0].T, [0, 0, 1]])
