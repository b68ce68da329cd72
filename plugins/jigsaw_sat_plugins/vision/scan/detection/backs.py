"""Pairing each sheet of backs with its sheet of fronts, by the outlines and in any turn."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Points
from jigsaw_sat_plugins.vision.scan.detection import corners, descriptors, fronts
from jigsaw_sat_plugins.vision.scan.detection.sheets import (
    UNREAD,
    Detection,
    Sheet,
    in_reading_order,
    usual_width,
)

NO_FRONT = "its back was found, but no front lies here"

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_SAMPLE = 6  # pieces of a sheet that are tried on its possible fronts
_MOST_TRIED = 8  # sheets of fronts, where the shapes alone don't show the right one
# How well the backs' outlines fit the fronts, up to 1.
_GOOD_FIT, _LEAST_SHEET_FIT, _LEAST_FIT = 0.72, 0.55, 0.1
_RANSAC_SHEETS = 2  # the sheets of fronts with the nearest shapes are matched piece by piece
_HOMOGRAPHY_MATCHES = 15  # pieces: with no more, only an affine transform is fitted
_SAME_ASPECT = 0.1  # radians between the diagonals of two pictures that may have the same view
_APART = 0.7  # widths: two detections with nearer centres are one piece
_NEIGHBOURS = 4  # the nearest detections, which may overlap one


class _Pairing(NamedTuple):
    """A sheet of fronts that a sheet of backs may belong to, and how well their pieces fit."""

    fit: float
    front: int
    homography: Floats  # from the picture of backs to that of fronts


def with_backs(sheets: list[Sheet], backs: list[Sheet]) -> tuple[list[Sheet], list[Sheet]]:
    """Pair sheets of backs with sheets of fronts, and give the fronts their backs' outlines.

    Return all the sheets of fronts, and the sheets of backs that match none.
    """
    shapes = [descriptors.shapes_of(it.pieces) for it in sheets]
    found = [(it, n) for n, back in enumerate(backs) for it in _pairings(back, n, sheets, shapes)]
    done, left = list(sheets), dict(enumerate(backs))
    for (_, front, homography), number in sorted(found, key=lambda it: -round(it[0].fit, 2)):
        if number in left and done[front] is sheets[front]:
            done[front] = _turned_over(sheets[front], left.pop(number), homography)
    return done, list(left.values())


def _pairings(
    back: Sheet, place: int, sheets: list[Sheet], shapes: list[descriptors.Descriptors]
) -> Iterator[_Pairing]:
    """Yield each sheet of fronts that a sample of these backs fits, until one fits well.

    `place` is the index of `back` in the order of names, and `shapes` describes each of `sheets`.
    """
    some = back.pieces[:: len(back.pieces) // _SAMPLE or 1][:_SAMPLE]
    for number, homography in _candidates(back, place, sheets, shapes) if some else ():
        fit = float(np.median(_placed(sheets[number], back, some, homography)[1]))
        if fit > _LEAST_SHEET_FIT:
            yield _Pairing(fit, number, homography)
        if fit > _GOOD_FIT:
            return


def _candidates(
    back: Sheet, place: int, sheets: list[Sheet], shapes: list[descriptors.Descriptors]
) -> Iterator[tuple[int, Floats]]:
    """Yield guesses at the backs' sheet of fronts: its index, and the homography to it.

    The first come from pieces whose shapes match. The others take both pictures to have the same
    view, but for quarter turns.
    """
    own = descriptors.shapes_of(back.pieces).mirrored()
    nearest = descriptors.nearest_sheets(own, shapes)[:_MOST_TRIED]
    for number, apart in nearest[:_RANSAC_SHEETS]:
        ones, others = descriptors.ransac_matches(own, shapes[number], apart)
        if len(ones):
            here, there = own.centres[ones], shapes[number].centres[others]
            homography: Any = cv2.findHomography(curves.as_pairs(here), curves.as_pairs(there))[0]
            is_many = len(ones) > _HOMOGRAPHY_MATCHES
            yield number, homography if is_many else curves.affine(here, there)
    # With few pieces, or fronts that hardly show, both pictures must have the same view.
    numbers = [number for number, _ in nearest]
    by_name = sorted(range(len(sheets)), key=lambda n: abs(n - place))[:_MOST_TRIED]
    for number in dict.fromkeys([*numbers[:1], *by_name, *numbers]):
        own_size, its_size = complex(*back.size), complex(*sheets[number].size)
        for turn in (1, -1, 1j, -1j):
            if abs(np.angle(curves.unsigned(own_size * turn) / its_size)) < _SAME_ASPECT:
                factor = turn * abs(its_size) / abs(own_size)
                shift = (its_size - factor * own_size) / 2
                ends = np.array([0, 1, 1j])
                yield number, curves.affine(ends, factor * ends + shift)


def _placed(
    sheet: Sheet, back: Sheet, detections: list[Detection], homography: Floats
) -> tuple[Points, Floats]:
    """Return the outlines of some backs as they lie on the sheet of fronts, and each one's fit."""
    centres = np.array([it.centre for it in detections])
    near = curves.projected(centres, homography)
    zoom = float(np.median(abs(curves.projected(centres + 1, homography) - near)))
    if min(len(sheet.pieces), len(back.pieces)) > _SAMPLE:  # the pieces show that better
        areas = [np.median([detection.area for detection in it.pieces]) for it in (sheet, back)]
        zoom = (areas[0] / areas[1]) ** 0.5
    own = np.array([it.outline for it in detections]) - centres[:, None]
    shapes = -zoom * own.conj()[:, ::-1]
    levels, stretch = sheet.mask()
    seen = stretch(np.array([it.centre for it in sheet.detections], complex))
    mask = levels / np.float32(255)
    placed, fits = fronts.on_fronts(shapes * stretch.across, stretch(near), mask, seen)
    return stretch.back(placed), fits


def _turned_over(sheet: Sheet, back: Sheet, homography: Floats) -> Sheet:
    """Return the sheet of fronts with its detections replaced by the outlines of its backs.

    A piece without a back keeps its own outline.
    """
    outlines, fits = _placed(sheet, back, back.pieces, homography)
    width, detections = float(np.median([*map(curves.area, outlines)])) ** 0.5, list[Detection]()

    def is_new(detection: Detection) -> bool:
        return all(abs(detection.centre - it.centre) > _APART * width for it in detections)

    for n in np.argsort(-fits):
        mirrored = -back.pieces[n].outline[::-1].conj()
        fault = NO_FRONT if fits[n] < _LEAST_FIT else None
        new = Detection(outlines[n], corners.corners_of(mirrored), fits[n], fault, mirrored)
        detections += [new] * is_new(new)
    zoom = (usual_width(back.detections) or width) / width
    for it in sheet.detections:
        if it.fault == UNREAD or (is_new(it) and not _is_covered(it, detections)):
            centre = curves.projected(np.array([[it.centre]]), np.linalg.inv(homography))[0, 0]
            detections.append(replace(it, back=zoom * (it.outline - it.centre) - centre.conj()))
    ordered = in_reading_order(detections)
    return sheet._replace(detections=ordered, back_page=back.page, back_size=back.size)


def _is_covered(detection: Detection, others: list[Detection]) -> bool:
    """Return whether the detection holds the centre of a near one of `others`, or the reverse.

    It is then a part of that other, or is several others that touch.
    """
    near = sorted(others, key=lambda it: abs(it.centre - detection.centre))[:_NEIGHBOURS]
    pairs = [(detection, it) for it in near] + [(it, detection) for it in near]
    return any(curves.is_inside(one.centre, other.outline) for one, other in pairs)
