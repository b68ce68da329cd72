"""The array types, and the geometry of curves.

A curve is an array of complex numbers: x + y * 1j, in pixels, with y pointing down. An outline is a
closed curve, and runs clockwise as it is seen.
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
_CONVEX = 0.95  # of its convex hull's area


def area(outline: Points) -> float:
    """Return the area inside an outline, by the shoelace formula. Anticlockwise, it is negative."""
    return float((np.vdot(outline[:-1], outline[1:]) + outline[-1].conj() * outline[0]).imag / 2)


def centre(outline: Points) -> complex:
    """Return the centroid of the area inside an outline."""
    following = np.roll(outline, -1)
    weights = (outline.conj() * following).imag
    return complex(((outline + following) * weights).sum() / (3 * weights.sum()))


def resampled(curve: Points, count: int) -> Points:
    """Return `count` points at equal steps along a curve, from its first point to its last."""
    along = np.concatenate([[0], np.cumsum(abs(np.diff(curve)))])
    return np.interp(np.linspace(0, along[-1], count), along, curve)


def resampled_outline(outline: Points, count: int) -> Points:
    """Return `count` points at equal steps round a closed outline, from its first point."""
    return resampled(np.append(outline, outline[0]), count + 1)[:-1]


def sides_of(outline: Points, corners: Indices, count: int) -> tuple[Points, Floats]:
    """Cut an outline at its corners, and return `count` evenly spaced points on each side.

    `corners` are four ascending indices into the outline. The second result has each point's
    fractional index, which may run past the outline's end. Both are [side, point].
    """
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
    """Return a circular Gaussian blur of real or complex values, along their first axis."""
    damping = np.exp(-2 * (np.pi * sigma * np.fft.fftfreq(len(around))) ** 2)
    blurred = np.fft.ifft((np.fft.fft(around, axis=0).T * damping).T, axis=0)
    return blurred if np.iscomplexobj(around) else blurred.real


def unit(vectors: Points) -> Points:
    """Return the vectors scaled to length 1. A zero vector stays zero."""
    directions: Points = vectors / np.maximum(abs(vectors), 1e-12)
    return directions


def outward(curves: Points) -> Points:
    """Return the unit normal out of the piece at each point, for curves along the last axis."""
    return -1j * unit(np.gradient(curves, axis=-1))


def sampled(pixels: NDArray[Real], points: Points) -> NDArray[Real]:
    """Return a picture's values at a two-dimensional array of points, by bilinear interpolation."""
    x, y = points.real.astype(np.float32), points.imag.astype(np.float32)
    values = cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(values, pixels.dtype)


def projected(points: Points, homography: Floats) -> Points:
    """Return the points mapped through a 3x3 homography."""
    x, y, depth = (a * points.real + b * points.imag + c for a, b, c in homography)
    return np.asarray((x + 1j * y) / depth)


def unsigned(point: complex) -> complex:
    """Return the point with both of its coordinates made positive."""
    return complex(abs(point.real), abs(point.imag))


def is_inside(point: complex, outline: Points) -> bool:
    return cv2.pointPolygonTest(as_pairs(outline), (point.real, point.imag), False) > 0


def is_convex(outline: Points) -> bool:
    """Return whether an outline nearly fills its convex hull, and so has no tab and no blank."""
    polygon = as_pairs(outline)
    return cv2.contourArea(polygon) > _CONVEX * cv2.contourArea(cv2.convexHull(polygon))


def as_points(contour: NDArray[Any]) -> Points:
    """Return an OpenCV contour, or other pairs of x and y, as points."""
    return np.asarray(contour.reshape(-1, 2) @ np.array([1, 1j]))


def as_pairs(points: Points) -> NDArray[np.float32]:
    """Return complex points as an array [point, (x, y)], as OpenCV takes them."""
    return np.column_stack([points.real, points.imag]).astype(np.float32)


def as_polygon(outline: Points) -> NDArray[np.int32]:
    """Return the outline as (x, y) pairs rounded to whole pixels, as OpenCV draws it."""
    return as_pairs(outline).round().astype(np.int32)


def affine(points: Points, to: Points) -> Floats:
    """Return the 3x3 affine transform that best maps `points` onto `to`, by least squares."""
    known = np.column_stack([as_pairs(points), np.ones(len(points))])
    return np.vstack([np.linalg.lstsq(known, as_pairs(to), rcond=None)[0].T, [0, 0, 1]])


def fitted(points: Points, to: Points, least_spread: float) -> Floats:
    """Return the homography that best maps `points` onto `to`, or else the affine transform.

    That is used if the points' deviation in some direction is too small to show a perspective.
    """
    if np.linalg.eigvalsh(np.cov(points.real, points.imag))[0] > least_spread**2:
        homography: Any = cv2.findHomography(as_pairs(points), as_pairs(to))[0]
        if homography is not None:
            return np.asarray(homography, np.float64)
    return affine(points, to)
