"""Guessing how the lid was seen, before any piece has been found on it.

A view is a homography from places on the rectified lid to the picture's pixels.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Pixels
from jigsaw_sat_plugins.vision.scan.locating.patches import Lid
from jigsaw_sat_plugins.vision.scan.pixels import resized

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_ACROSS = (2.5, 75)  # pieces along the picture's longer side, at least and at most
_STEP = 1.23  # the ratio between two widths that are tried
_NARROWEST, _WIDEST = 0.35, 1.25  # times the width at which the puzzle would just fill the picture
_ANGLES, _TURNED = (
    (0.15, -0.15, 0.33, -0.33, 0.5),
    6,
)  # quarter turns: tried last, at so many widths
_SIDE, _EDGES = 400, (30, 90)  # pixels of the copy in which rectangles are sought; Canny's limits
_AREAS, _FILLED = (0.12, 0.93), 0.93  # a rectangle's share of the picture; and its hull's of it
_ASKEW = 0.45  # radians by which its corners may differ from right angles
_REACH = 28  # widths from a rectangle's middle: a puzzle that lies in it ends nearer
_ALIKE = 1.12  # a ratio of areas: nearer rectangles are the same


def views_of(pixels: Pixels, shown: int, count: int | None) -> Iterator[list[Lid]]:
    """Yield lists of guesses at the lid, to try for so many `shown` pieces, the likeliest first.

    `count` is the number of pieces in the puzzle, if it is known. The puzzle probably fills the
    picture, or a rectangle in it. If not, it is sought at each scale, and then at each angle.
    """
    (high, wide), rectangles = pixels.shape[:2], _rectangles(pixels)
    side = (high * wide) ** 0.5
    whole = np.array([[side, 0, wide / 2], [0, side, high / 2], [0, 0, 1]])
    most, least = (max(high, wide) / it for it in _ACROSS)
    most = min(most, _WIDEST * side / (count or shown) ** 0.5)
    least = min(most, max(least, _NARROWEST * side / count**0.5) if count else least)

    def guess(view: Floats, zoom: complex) -> Lid:
        reach = np.inf if view is whole else max(_REACH, (count or shown) ** 0.5)
        turn = [[zoom.real, -zoom.imag, 0], [zoom.imag, zoom.real, 0], [0, 0, 1]]
        return Lid(pixels, view @ np.array(turn), reach=reach)

    if count or most < max(high, wide) / _ACROSS[0] / 2:
        yield [guess(it, (count or shown) ** -0.5) for it in (*rectangles, whole)]
    widths = np.exp(np.arange(np.log(most), np.log(least / _STEP**0.5), -np.log(_STEP)))

    def ladder(view: Floats, angle: float = 0) -> list[Lid]:
        unit = abs(np.diff(curves.projected(np.array([0, 0.01j]), view))[0]) * 100
        return [guess(view, it) for it in widths[: _TURNED if angle else None] / unit * 1j**angle]

    yield from map(ladder, [*rectangles[:1], whole])
    if shown > 2:
        yield from (ladder(whole, angle) for angle in _ANGLES)


def _rectangles(pixels: Pixels) -> list[Floats]:
    """Return a view for each large quadrilateral in the picture, in which it is of area 1.

    They are its three smallest, the largest first. A rectangle's true shape follows from its
    perspective, for a focal length like a phone's.
    """
    small, stretch = resized(pixels, min(1, _SIDE / max(pixels.shape)))
    edges = cv2.dilate(cv2.Canny(cv2.GaussianBlur(small, (0, 0), 1), *_EDGES), np.ones((2, 2)))
    hulls = map(cv2.convexHull, cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0])
    (high, wide), square = pixels.shape[:2], (-0.5 - 0.5j) * 1j ** np.arange(4)
    found, least = [], _AREAS[0] * edges.size
    for hull in sorted(hulls, key=cv2.contourArea):
        if not least < (area := cv2.contourArea(hull)) < _AREAS[1] * edges.size or len(hull) < 4:
            continue
        polygon = cv2.approxPolyN(hull.astype(np.float32), 4)
        corners = stretch.back(np.asarray(polygon).view(np.complex64).ravel())
        sides = corners - np.roll(corners, 1)
        is_square = abs(np.angle((sides / np.roll(sides, 1)) ** 2 * -1)).max() < 2 * _ASKEW
        if is_square and area > _FILLED * cv2.contourArea(polygon):
            corners = corners[np.angle(corners - corners.mean()).argsort()]
            view = cv2.getPerspectiveTransform(curves.as_pairs(square), curves.as_pairs(corners))
            camera = [[max(high, wide), 0, wide / 2], [0, max(high, wide), high / 2], [0, 0, 1]]
            across, down = np.linalg.norm(np.linalg.solve(camera, view), axis=0)[:2] ** 0.5
            found.append(view @ np.diag([down / across, across / down, 1]))
            least = _ALIKE * area
    return found[2::-1]
