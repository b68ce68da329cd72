"""Recognising the pieces of a laid part in earlier pictures: of its progress, or of loose pieces.

A whole part is laid over a whole group, so that a plain piece is known by its neighbours. A cell is
column + row * 1j. A bearing is a direction in a picture, in degrees clockwise from its top.
"""

from collections.abc import Collection, Iterable, Mapping
from itertools import combinations, groupby
from typing import NamedTuple

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.images import Page
from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Points
from jigsaw_sat_plugins.vision.scan.detection.grids import STEPS
from jigsaw_sat_plugins.vision.scan.detection.open_edges import is_flat
from jigsaw_sat_plugins.vision.scan.detection.sheets import Detection, Part, Sheet
from jigsaw_sat_plugins.vision.scan.pixels import in_lab

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_AXIS = np.linspace(0.1, 0.9, 10)  # where a piece is sampled, between its corners
_BLUR, _RIM = 0.035, 0.07  # widths: the sigma of the samples, and the edge that is left out
_NOISE = 0.7  # Lab units: a pattern with less contrast correlates with nothing
_CHANCE = 0.25  # a correlation that says nothing, for or against
_LEAST_SUPPORT, _LEAD = 1.0, 2  # of a part's place: in all, and over that of the next best
_ALIKE, _APART = 0.75, 0.12  # a correlation that shows one piece by itself, and its lead
_CONTAINED = 0.7  # of the smaller of two parts: with less in common, both are kept


class Sighting(NamedTuple):
    """A piece as one picture shows it, with the bearing of the side that is taken for its top."""

    sheet: Sheet
    detection: Detection
    bearing: float

    def turned(self, turns: int) -> "Sighting":
        """Return the sighting as the piece lies after so many quarter turns clockwise."""
        return self._replace(bearing=(self.bearing - 90 * turns) % 360)


Group = Mapping[complex, Sighting]
# One piece in an earlier picture and in a laid part. Both bearings are those of the same side.
Pair = tuple[Sighting, Sighting]


def sighting_of(sheet: Sheet, detection: Detection) -> Sighting:
    """Return a detection's sighting, with its first side on top."""
    corners = detection.outline[detection.corners[0].places]
    return Sighting(sheet, detection, float(np.angle(corners @ [-1, 1, 1, -1], deg=True)) % 360)


def group_of(sheet: Sheet, part: Part) -> Group:
    """Return the sightings of a laid part's pieces."""
    return {complex(column, row): sighting_of(sheet, it) for (row, column), it in part.items()}


def recognised(part: Group, groups: Iterable[Group], loose: Collection[Sighting]) -> list[Pair]:
    """Return the pairs for those of a part's pieces that lay in earlier `groups`, or lay `loose`.

    A loose one must be known by its own looks, and counts only if some group is recognised.
    """
    patterns, found = _patterns(part.values()), dict[complex, Pair]()
    for group in groups:
        if pose := _registered(part, patterns, group):
            turns, shift = pose
            for cell, it in group.items():
                if (at := cell * 1j**turns + shift) in part:
                    found.setdefault(at, (it.turned(turns), part[at]))
    taken = {old.detection for old, _ in found.values()}
    rest = [it for cell, it in part.items() if cell not in found]
    alike = look_alikes([it for it in loose if it.detection not in taken], rest) if found else []
    return [*found.values(), *alike]


def look_alikes(ones: list[Sighting], others: list[Sighting]) -> list[Pair]:
    """Return the pairs that look the same in some turn, and clearly unlike all the others."""
    if not (ones and others):
        return []
    turned = _correlations(_patterns(ones), _patterns(others))
    alike, found = turned.max(0), []
    for one in np.flatnonzero(alike.max(1) > _ALIKE):
        other = alike[one].argmax()
        rivals = np.r_[
            np.delete(turned[:, one].ravel(), turned[:, one].argmax()),
            np.delete(alike[:, other], one),
        ]
        if alike[one, other] > rivals.max() + _APART:
            found.append((ones[one].turned(int(turned[:, one, other].argmax())), others[other]))
    return found


def without_outdated(sheets: list[Sheet]) -> tuple[list[Sheet], list[tuple[Sheet, Page]]]:
    """Keep only the latest picture of each laid part: the one that fills gaps of the others.

    Return the sheets with the parts that are kept. And for each other part, return its sheet with
    that part alone, and the picture that is used instead.
    """
    parts = [(sheet, part) for sheet in sheets for part in sheet.parts]
    if len({sheet.page for sheet, _ in parts}) < 2:
        return sheets, []
    groups = [group_of(*it) for it in parts]
    patterns, newer = [_patterns(it.values()) for it in groups], dict[int, int]()
    for one, other in combinations(range(len(parts)), 2):
        if parts[one][0].page == parts[other][0].page or one in newer or other in newer:
            continue
        if not (pose := _registered(groups[one], patterns[one], groups[other], patterns[other])):
            continue
        own, its = {*groups[one]}, {it * 1j ** pose[0] + pose[1] for it in groups[other]}
        if len(own & its) > _CONTAINED * min(len(own), len(its)):
            gaps = _gaps(groups[one]), {it * 1j ** pose[0] + pose[1] for it in _gaps(groups[other])}
            own_merit = len(own & gaps[1]), len(gaps[0]), parts[one][0].width
            its_merit = len(its & gaps[0]), len(gaps[1]), parts[other][0].width
            newer |= {other: one} if own_merit > its_merit else {one: other}
    kept = [it for n, it in enumerate(parts) if n not in newer]
    outdated = []
    for number, latest in newer.items():
        while latest in newer:
            latest = newer[latest]
        sheet, part = parts[number]
        outdated.append((sheet._replace(detections=[], parts=(part,)), parts[latest][0].page))
    own_parts = (tuple(part for own, part in kept if own is it) for it in sheets)
    return [it._replace(parts=own) for it, own in zip(sheets, own_parts, strict=True)], outdated


def _gaps(part: Group) -> set[complex]:
    """Return the cells that a laid part shows to be empty: those beyond its tabs and blanks."""
    return {
        cell + STEPS[side]
        for cell, it in part.items()
        for side, points in enumerate(it.detection.outline.reshape(4, -1))
        if not (it.detection.hidden[side] or is_flat(points))
    }


def _registered(
    part: Group, patterns: Floats, group: Group, known: Floats | None = None
) -> tuple[int, complex] | None:
    """Return the quarter turns and then the shift that lay a group on a part, if they are clear.

    Each pair of pieces votes with its correlation, as in a Hough transform. `patterns` are those
    of the part, and `known` those of the group, if they are at hand.
    """
    votes = _correlations(_patterns(group.values()) if known is None else known, patterns) - _CHANCE
    shifts = np.array([*part]) - np.array([*group])[:, None] * 1j ** np.arange(4)[:, None, None]
    shifts, least = shifts.round(), complex(shifts.real.min(), shifts.imag.min())
    columns, rows = curves.as_polygon((shifts - least).ravel()).T
    support = np.zeros((4, rows.max() + 1, columns.max() + 1))
    np.add.at(support, (np.arange(4).repeat(votes[0].size), rows, columns), votes.ravel())
    second, best = np.sort(support, None)[-2:]
    if best < _LEAST_SUPPORT + _LEAD * max(second, 0):
        return None
    turns, row, column = np.unravel_index(support.argmax(), support.shape)
    return int(turns), complex(np.round(least) + complex(column, row))


def _correlations(ones: Floats, others: Floats) -> Floats:
    """Return the correlation of each pair of patterns, as [clockwise turns of one, one, other]."""
    turned = np.stack([np.rot90(ones, -it, (1, 2)).reshape(len(ones), -1) for it in range(4)])
    return np.asarray(turned @ others.reshape(len(others), -1).T)


def _patterns(sightings: Iterable[Sighting]) -> Floats:
    """Return each piece's colours less their mean, of length near 1: [piece, row, column, 3]."""
    found = []
    for _, some in groupby(sightings, lambda it: it.sheet.page):
        own = list(some)
        pixels, stretch = own[0].sheet.pixels()
        width = own[0].detection.area ** 0.5 * stretch.across
        blurred = cv2.GaussianBlur(pixels, (0, 0), _BLUR * width)
        for it in own:
            outline, points = stretch(it.detection.outline), stretch(_samples(it))
            is_inside = np.ones(points.shape, bool)
            if not it.detection.hidden or not all(it.detection.hidden):
                polygon = curves.as_pairs(outline[::4])
                depths = [
                    cv2.pointPolygonTest(polygon, at, True)
                    for at in curves.as_pairs(points.ravel()).tolist()
                ]
                is_inside = np.reshape(depths, points.shape) > _RIM * width
            colours = in_lab(curves.sampled(np.asarray(blurred, np.uint8), points))
            colours = (colours - colours[is_inside].sum(0) / max(1, is_inside.sum())) * is_inside[
                ..., None
            ]
            found.append(colours / np.sqrt(np.square(colours).sum() + _NOISE**2 * points.size))
    return np.array(found, np.float32)


def _samples(sighting: Sighting) -> Points:
    """Return a grid of points between a piece's corners, with its top side first."""
    detection = sighting.detection
    turns = round((sighting.bearing - sighting_of(sighting.sheet, detection).bearing) / 90)
    a, b, c, d = np.roll(detection.outline[detection.corners[0].places], -turns)
    top, bottom = a + (b - a) * _AXIS, d + (c - d) * _AXIS
    return np.asarray(top + (bottom - top) * _AXIS[:, None])
