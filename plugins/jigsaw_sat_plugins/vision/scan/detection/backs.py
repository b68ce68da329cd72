"""Pairing each sheet of backs with its sheet of fronts, by the outlines and in any turn."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Points, Values
from jigsaw_sat_plugins.vision.scan.detection import corners, descriptors, fronts
from jigsaw_sat_plugins.vision.scan.detection.sheets import (
    FRAME,
    Find,
    Sheet,
    in_reading_order,
    usual_width,
)

NO_FRONT = "its back was found, but no front lies here"

_SAMPLE = 6  # pieces of a sheet that are tried on its possible fronts
_MOST_TRIED = 8  # sheets of fronts, where the shapes alone don't show the right one
# How well the backs' outlines fit the fronts, up to 1.
_GOOD_FIT, _LEAST_SHEET_FIT, _LEAST_FIT = 0.72, 0.55, 0.1


class _Pairing(NamedTuple):
    fit: float
    front: int
    way: Values  # a homography, from the picture of backs to that of fronts


def with_backs(sheets: list[Sheet], backs: list[Sheet]) -> tuple[list[Sheet], list[Sheet]]:
    """The sheets, with the outlines of their backs; and the backs that match no sheet."""
    looks = [descriptors.shapes_of(it.pieces) for it in sheets]
    found = [(it, n) for n, back in enumerate(backs) for it in _pairings(back, n, sheets, looks)]
    done, left = list(sheets), dict(enumerate(backs))
    for pairing, number in sorted(found, key=lambda it: -round(it[0].fit, 2)):
        if number in left and done[pairing.front] is sheets[pairing.front]:
            done[pairing.front] = _turned_over(sheets[pairing.front], left.pop(number), pairing.way)
    return done, list(left.values())


def _pairings(
    back: Sheet, place: int, sheets: list[Sheet], looks: list[descriptors.Looks]
) -> Iterator[_Pairing]:
    """The sheets that fit, until one fits well. `place` is the back's, in the order of names."""
    some = back.pieces[:: len(back.pieces) // _SAMPLE or 1][:_SAMPLE]
    for number, way in _possible_ways(back, place, sheets, looks) if some else ():
        fit = float(np.median(_laid(sheets[number], back, some, way)[1]))
        if fit > _LEAST_SHEET_FIT:
            yield _Pairing(fit, number, way)
        if fit > _GOOD_FIT:
            return


def _possible_ways(
    back: Sheet, place: int, sheets: list[Sheet], looks: list[descriptors.Looks]
) -> Iterator[tuple[int, Values]]:
    own = descriptors.shapes_of(back.pieces).mirrored()
    likest = descriptors.likest_sheets(own, looks)[:_MOST_TRIED]
    for number, apart in likest[:2]:
        ones, others = descriptors.in_their_places(own, looks[number], apart)
        if len(ones):
            here, there = own.centres[ones], looks[number].centres[others]
            homography = cv2.findHomography(curves.as_pairs(here), curves.as_pairs(there))[0]
            yield number, homography if len(ones) > 15 else curves.affine(here, there)
    # With few pieces, or fronts that hardly show, both pictures must have the same view.
    numbers = [number for number, _ in likest]
    by_name = sorted(range(len(sheets)), key=lambda n: abs(n - place))[:_MOST_TRIED]
    for number in dict.fromkeys([*numbers[:1], *by_name, *numbers]):
        own_size, its_size = complex(*back.size), complex(*sheets[number].size)
        for turn in (1, -1, 1j, -1j):
            if abs(np.angle(curves.unsigned(own_size * turn) / its_size)) < 0.1:
                factor = turn * abs(its_size) / abs(own_size)
                shift = (its_size - factor * own_size) / 2
                ends = np.array([0, 1, 1j])
                yield number, curves.affine(ends, factor * ends + shift)


def _laid(sheet: Sheet, back: Sheet, finds: list[Find], way: Values) -> tuple[Points, Values]:
    """The outlines of some backs as they lie on the sheet of fronts, and how well each fits."""
    centres = np.array([find.centre for find in finds])
    near = curves.projected(centres, way)
    zoom = float(np.median(abs(curves.projected(centres + 1, way) - near)))
    if min(len(sheet.pieces), len(back.pieces)) > _SAMPLE:  # the pieces show that better
        areas = [np.median([find.area for find in it.pieces]) for it in (sheet, back)]
        zoom = (areas[0] / areas[1]) ** 0.5
    shapes = -zoom * (np.array([find.outline for find in finds]) - centres[:, None]).conj()[:, ::-1]
    cover, stretch = sheet.cover()
    seen = stretch(np.array([find.centre for find in sheet.finds], complex))
    covered = cover / np.float32(255)
    placed, fits = fronts.on_fronts(shapes * stretch.across, stretch(near), covered, seen)
    return stretch.back(placed), fits


def _turned_over(sheet: Sheet, back: Sheet, way: Values) -> Sheet:
    """The sheet with each back's outline on it. A piece without a back keeps its own."""
    outlines, fits = _laid(sheet, back, back.pieces, way)
    width, finds = float(np.median([*map(curves.area, outlines)])) ** 0.5, list[Find]()

    def is_new(find: Find) -> bool:
        return all(abs(find.centre - it.centre) > 0.7 * width for it in finds)

    for number in np.argsort(-fits):
        mirrored = -back.pieces[number].outline[::-1].conj()
        fault = NO_FRONT if fits[number] < _LEAST_FIT else None
        find = Find(outlines[number], corners.corners_of(mirrored), fits[number], fault, mirrored)
        finds += [find] * is_new(find)
    zoom = (usual_width(back.finds) or width) / width
    for find in sheet.finds:
        if find.fault == FRAME or (is_new(find) and not _is_covered(find, finds)):
            centre = curves.projected(np.array([[find.centre]]), np.linalg.inv(way))[0, 0]
            finds.append(replace(find, back=zoom * (find.outline - find.centre) - centre.conj()))
    return sheet._replace(finds=in_reading_order(finds), back_page=back.page, back_size=back.size)


def _is_covered(find: Find, others: list[Find]) -> bool:
    """Whether the find is part of another, or is several others that touch."""
    near = sorted(others, key=lambda it: abs(it.centre - find.centre))[:4]
    pairs = [(find, it) for it in near] + [(it, find) for it in near]
    return any(curves.is_inside(one.centre, other.outline) for one, other in pairs)
