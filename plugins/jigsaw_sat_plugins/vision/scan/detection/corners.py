"""Finding a piece's four corners on its outline.

A corner is a sharp outward bend, but so are the shoulders of a tab and of a blank. The corners are
the four bends that make the best rectangle: of about the piece's own area, and with the outline
leaving each of them along that rectangle's sides.
"""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Indices, Points

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_BENDS = 14  # the sharpest so many are tried
_BEND_REACH = 5  # points of the outline on each side of a bend: about a fifteenth of a side
_CLEAR_FLAW = 2.6  # corners with a smaller flaw are clear
_CHOICES = 4  # of corners, that are kept for one outline at most
_NEARLY = (1.5, 1.0)  # a choice is kept up to so many times the least flaw, plus so much
_ARM = (3, 12)  # the points past a corner that show its side's direction
_BEND_BLUR = 1.0  # points: the sigma with which the bends are smoothed
_LEAST_BEND, _SHARP_BEND = 0.3, 1.3  # radians: to be tried as a corner, and to add no flaw
_SIDE_POINTS = 48  # along a side, to measure its tab or blank
# Weights in the flaw, of the squared errors of the angles and of the logarithms of area and aspect.
_ANGLE_WEIGHT, _AREA_WEIGHT, _ASPECT_WEIGHT = 3, 4, 0.25


class Corners(NamedTuple):
    """One choice of an outline's four corners, and how far they are from a rectangle's."""

    places: Indices  # four indices into the outline, ascending
    flaw: float  # 0 for a perfect rectangle with sharp corners


def is_clear(choices: tuple[Corners, ...]) -> bool:
    """Return whether the best of these choices of corners is good enough to be a piece's."""
    return bool(choices) and choices[0].flaw < _CLEAR_FLAW


def corners_of(outline: Points) -> tuple[Corners, ...]:
    """Return the best choice of an outline's four corners, and then any that are nearly as good.

    An outline with fewer than four sharp bends has none.
    """
    before = outline - np.roll(outline, _BEND_REACH)
    bends = curves.smoothed(np.angle(np.roll(before, -_BEND_REACH) / before), _BEND_BLUR)
    peaks = np.flatnonzero(
        (bends > np.roll(bends, 1)) & (bends >= np.roll(bends, -1)) & (bends > _LEAST_BEND)
    )
    peaks = np.sort(peaks[np.argsort(-bends[peaks])[:_BENDS]])
    if len(peaks) < 4:
        return ()
    near, far = _ARM
    leaving = outline.take(peaks + far, mode="wrap") - outline.take(peaks + near, mode="wrap")
    arriving = outline.take(peaks - near, mode="wrap") - outline.take(peaks - far, mode="wrap")
    chords = outline[peaks] - outline[peaks, None] + 1e-9  # [from, to]
    askew = np.minimum(np.angle(leaving[:, None] / chords) ** 2, 1)
    askew += np.minimum(np.angle(arriving / chords) ** 2, 1)
    blunt = np.maximum(_SHARP_BEND - bends[peaks], 0) ** 2

    starts = _quadruples(len(peaks))
    ends = np.roll(starts, -1, axis=1)
    sides = chords[starts, ends]
    turns = np.angle(np.roll(sides, -1, axis=1) / sides)
    size = abs(((sides[:, 0] + sides[:, 1]).conj() * (sides[:, 1] + sides[:, 2])).imag) / 2
    flaws = (
        (askew[starts, ends] + blunt[starts] + _ANGLE_WEIGHT * (turns - np.pi / 2) ** 2).sum(1)
        + _AREA_WEIGHT * np.log((size + 1e-9) / curves.area(outline)) ** 2
        + _ASPECT_WEIGHT * np.log(abs(sides[:, 0] * sides[:, 2] / (sides[:, 1] * sides[:, 3]))) ** 2
    )
    best = np.argsort(flaws)[:_CHOICES]
    best = best[flaws[best] < _NEARLY[0] * flaws.min() + _NEARLY[1]]
    return tuple(Corners(peaks[starts[it]], float(flaws[it])) for it in best)


def second_bulge(outline: Points, corners: Corners) -> float:
    """Return the depth of an outline's second deepest tab or blank, over its side's length."""
    sides = curves.sides_of(outline, corners.places, _SIDE_POINTS)[0]
    return float(np.sort(abs(curves.bulges(sides)))[-2])


@cache
def _quadruples(count: int) -> Indices:
    """Return every choice of four indices below `count`, as ascending rows."""
    return np.array(list(combinations(range(count), 4)))
