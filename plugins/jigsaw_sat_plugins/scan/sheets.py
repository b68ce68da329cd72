"""From a picture of pieces, and perhaps one of their backs, to their outlines and colours."""

import os
from typing import NamedTuple

import cv2
import numpy as np

from jigsaw_sat import InvalidPuzzle
from jigsaw_sat_plugins import images
from jigsaw_sat_plugins.scan import corners, curves, fronts, ground, outlines, sides
from jigsaw_sat_plugins.scan.curves import Points, Values

LEAST_WIDTH = 24  # pixels of a piece: below this its tabs are a blur

_WORKING_WIDTH = 240  # pixels of a piece: more take longer, and show only the cardboard's fibres
_FRONT_WIDTH = 110  # is enough where the outline is known from the back
_WORKING_PIXELS = 16_000_000  # of a sheet, which bounds the memory
_LEAST_FIT = 0.12  # of a back's outline on the fronts: a piece as dark as the ground has little
_CLEAR_FLAW, _WORST_FLAW = 2.6, 6.0  # of a piece's corners
# The least and the most of one piece, as shares of the usual area.
_AREAS_IF_CLEAR, _AREAS_IF_NOT = (0.45, 1.7), (0.7, 1.3)

CUT = "it is cut by the edge of the picture"
TOUCHING = "pieces touch or overlap here"
SMALL = "it is too small: part of a piece may be the colour of the ground"
SHAPELESS = "it has no four clear corners"
NO_FRONT = "its back was found, but no front lies here"


class Find(NamedTuple):
    """What looks like a piece, in the pixels of the picture of fronts."""

    outline: Points
    corners: corners.Corners | None
    colours: Values
    fault: str | None  # why it is left out

    @property
    def centre(self) -> complex:
        return curves.centre(self.outline)

    @property
    def is_clear(self) -> bool:
        return self.corners is not None and self.corners.flaw < _CLEAR_FLAW

    @property
    def area(self) -> float:
        """Between its corners, if they are clear: tabs and blanks would change it by half."""
        if self.corners and self.is_clear:
            return curves.area(self.outline[self.corners.places])
        return curves.area(self.outline)


class Sheet(NamedTuple):
    image: str
    size: tuple[int, int]
    finds: list[Find]  # in reading order


def short_names(sheets: list[Sheet]) -> dict[str, str]:
    """Each image's name without the folders that all share. Those are nobody else's business."""
    folder = os.path.commonpath([os.path.dirname(os.path.abspath(it.image)) for it in sheets])
    return {sheet.image: os.path.relpath(sheet.image, folder) for sheet in sheets}


def read_sheet(image: str, back: str | None = None) -> Sheet:
    pixels = images.levels(images.read(image))
    if back is None:
        blots, faults = _blots(pixels)
    else:
        blots, faults = _turned_over(images.levels(images.read(back)), pixels, back)
    size = pixels.shape[1], pixels.shape[0]
    if not blots:
        return Sheet(image, size, [])
    colours = sides.colours_inside(pixels, np.array(blots))
    finds = [
        Find(outline, corners.corners_of(outline), tints, fault)
        for outline, tints, fault in zip(blots, colours, faults, strict=True)
    ]
    return Sheet(image, size, _in_reading_order(finds))


def _blots(pixels: Values) -> tuple[list[Points], list[str | None]]:
    small, field = ground.ground_of(pixels)
    rough = ground.contrast(small, field)
    width = outlines.rough_width(rough, ground.threshold_of(rough)) * len(pixels) / len(small)
    contrast = _contrast(pixels, field, _WORKING_WIDTH / max(width, 1))
    found = outlines.blots_in(contrast, ground.threshold_of(contrast))
    blots = [_rescaled(blot.outline, contrast, pixels) for blot in found]
    return blots, [CUT if blot.is_cut else None for blot in found]


def _contrast(pixels: Values, field: Values, scale: float) -> Values:
    scale = min(scale, (3 * _WORKING_PIXELS / pixels.size) ** 0.5)
    return ground.contrast(ground.reduced(pixels, scale) if scale < 0.8 else pixels, field)


def _rescaled(points: Points, old: Values, new: Values) -> Points:
    """Points of one picture, in another picture of the same sheet."""
    across, down = new.shape[1] / old.shape[1], new.shape[0] / old.shape[0]
    return np.asarray((points.real + 0.5) * across - 0.5 + 1j * ((points.imag + 0.5) * down - 0.5))


def _turned_over(backs: Values, pixels: Values, name: str) -> tuple[list[Points], list[str | None]]:
    """The outlines of the backs, as they lie on the picture of fronts."""
    if abs(np.log(backs.shape[0] * pixels.shape[1] / (backs.shape[1] * pixels.shape[0]))) > 0.15:
        sizes = [f"{it.shape[1]}x{it.shape[0]}" for it in (backs, pixels)]
        cause = f"it is {sizes[0]}, and its fronts are {sizes[1]}: take both from the same place"
        raise InvalidPuzzle(cause, source=name)
    blots, faults = _blots(backs)
    if not blots:
        return [], []
    # Two scans of one sheet may be cropped a little differently. That is no change of scale.
    zoom = pixels.shape[1] / backs.shape[1]
    zoom = zoom if abs(np.log(zoom)) > 0.1 else 1
    width = zoom * outlines.typical([curves.area(blot) for blot in blots]) ** 0.5
    contrast = _contrast(pixels, ground.ground_of(pixels)[1], _FRONT_WIDTH / width)
    covered = np.clip(contrast / ground.threshold_of(contrast) - 0.5, 0, 1)
    blots = [_rescaled(zoom * blot, pixels, covered) for blot in blots]
    placed, fits = fronts.on_fronts(blots, covered, fronts.sheet_shift(blots, covered))
    lost = (NO_FRONT if fit < _LEAST_FIT else None for fit in fits)
    faults = [fault or other for fault, other in zip(faults, lost, strict=True)]
    return list(_rescaled(placed, covered, pixels)), faults


def _in_reading_order(finds: list[Find]) -> list[Find]:
    width = outlines.typical([curves.area(find.outline) for find in finds]) ** 0.5
    rows: list[list[Find]] = []
    for find in sorted(finds, key=lambda find: find.centre.imag):
        if not rows or find.centre.imag - rows[-1][0].centre.imag > 0.8 * width:
            rows.append([])
        rows[-1].append(find)
    return [find for row in rows for find in sorted(row, key=lambda find: find.centre.real)]


def judged(sheets: list[Sheet]) -> list[Sheet]:
    """The sheets, with a fault on each find that is not one whole piece.

    A sheet with many finds is its own yardstick, since it may be taken from another distance.
    """

    def areas(*some: Sheet) -> list[float]:
        finds = [find for sheet in some for find in sheet.finds if not find.fault]
        return [find.area for find in [find for find in finds if find.is_clear] or finds]

    overall = float(np.median(areas(*sheets) or [1]))
    done = []
    for sheet in sheets:
        usual = float(np.median(own)) if len(own := areas(sheet)) >= 5 else overall
        finds = [find._replace(fault=find.fault or _fault(find, usual)) for find in sheet.finds]
        done.append(sheet._replace(finds=finds))
    return done


def _fault(find: Find, usual_area: float) -> str | None:
    least, most = _AREAS_IF_CLEAR if find.is_clear else _AREAS_IF_NOT
    if not least < find.area / usual_area < most:
        return TOUCHING if find.area > usual_area else SMALL
    if usual_area < LEAST_WIDTH**2:
        return f"it is under {LEAST_WIDTH} pixels wide: take the picture from nearer"
    polygon = curves.as_polygon(find.outline)
    # A coin, a label or a die has no tab and no blank.
    is_convex = cv2.contourArea(polygon) > 0.985 * cv2.contourArea(cv2.convexHull(polygon))
    return SHAPELESS if is_convex or not find.corners or find.corners.flaw > _WORST_FLAW else None
