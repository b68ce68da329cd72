"""Which finds are whole pieces, what is wrong with the others, and which are no pieces at all."""

from dataclasses import replace

import cv2
import numpy as np

from jigsaw_sat_plugins.scan import curves
from jigsaw_sat_plugins.scan.finding.sheets import CUT, FRAME, Find, Sheet

LEAST_WIDTH = 24  # pixels of a piece: below this its tabs are a blur

TOUCHING = "pieces touch or overlap here"
SMALL = "it is too small: part of a piece may be the colour of the ground"
SHAPELESS = "it has no four clear corners"
FAR = f"it is under {LEAST_WIDTH} pixels wide: take the picture from nearer"

_WORST_FLAW = 6.0  # of a piece's corners
# The least and the most of one piece, as shares of the usual area.
_AREAS_IF_CLEAR, _AREAS_IF_NOT = (0.45, 1.72), (0.6, 1.45)
_TABS = 1.15  # a piece with four tabs is so much larger than the area between its corners
_CRUMB = 0.3  # of the usual area: less is not worth listing
# Of the usual clarity, without clear corners and with them: less is a pattern of the ground.
_FAINT = (0.7, 0.55)
_NEIGHBOURS = 15  # pieces that show the usual area, since a tilt makes the far ones smaller


def judged(sheets: list[Sheet]) -> list[Sheet]:
    """The sheets, with a fault on each find that is not one whole piece, and without other things.

    A sheet with many finds is its own yardstick, since it may be taken from another distance.
    """
    everywhere = _yardsticks([find for sheet in sheets for find in sheet.finds])
    done = []
    for sheet in sheets:
        own = _yardsticks(sheet.finds)
        is_own = len(own) >= 5
        areas = np.array([it.area for it in (own if is_own else everywhere)] or [1])
        clarity = float(np.median([it.clarity for it in (own if is_own else everywhere)] or [1]))
        centres, finds = np.array([it.centre for it in own]), []
        for find in sheet.finds:
            near = np.argsort(abs(centres - find.centre))[:_NEIGHBOURS] if is_own else slice(None)
            usual = float(np.median(areas[near]))
            if find.fault == FRAME or _is_cardboard(find, usual, clarity):
                finds.append(replace(find, fault=find.fault or _fault(find, usual)))
        done.append(sheet._replace(finds=finds))
    return done


def _yardsticks(finds: list[Find]) -> list[Find]:
    whole = [find for find in finds if not find.fault]
    return [find for find in whole if find.is_clear] or whole


def _is_cardboard(find: Find, usual_area: float, usual_clarity: float) -> bool:
    """A pen, a coin or a label has no tab and no blank."""
    polygon = curves.as_polygon(16 * find.outline)
    is_convex = cv2.contourArea(polygon) > 0.95 * cv2.contourArea(cv2.convexHull(polygon))
    is_crumb = curves.area(find.outline) < _CRUMB * usual_area and find.fault != CUT
    is_faint = find.clarity < _FAINT[find.is_clear] * usual_clarity
    return not (is_convex or is_crumb or is_faint)


def _fault(find: Find, usual_area: float) -> str | None:
    least, most = _AREAS_IF_CLEAR if find.is_clear else _AREAS_IF_NOT
    without_tabs = curves.area(find.outline) / (_TABS if find.is_clear else 1)
    if max(find.area, without_tabs) > most * usual_area:
        return TOUCHING
    if find.area < least * usual_area:
        return SMALL
    if usual_area < LEAST_WIDTH**2:
        return FAR
    return SHAPELESS if not find.corners or find.corners[0].flaw > _WORST_FLAW else None
