"""From a picture's contrast with its ground to the outline of each blot on it."""

from typing import NamedTuple

import cv2
import numpy as np

from jigsaw_sat_plugins.scan import curves
from jigsaw_sat_plugins.scan.curves import Points, Values

POINTS = 384  # on an outline

_LEAST_AREA = 200  # pixels: less is dust, whatever the pieces' size
_DUST_SHARE = 0.1  # of a typical blot's area
_PAIR = 1.5  # times that area: a larger blot may be two pieces
_THREAD = 0.025  # of a piece's width: hairs, scratches and creases are thinner
_FRINGE = 0.08  # of a piece's width: a shadow, or its own side, may show so far around it
_SNAP = 0.04  # of a piece's width: how far the true edge may be from the threshold's
_GROUND_SHARE = 0.1  # of the largest stretch of ground: a smaller one is not part of the sheet


class Blot(NamedTuple):
    """Something that is not ground. It may be a piece."""

    outline: Points
    is_cut: bool  # by the edge of the picture, or of the sheet


def rough_width(contrast: Values, threshold: float) -> float:
    """About how wide a piece is. It is 0 if they are too small to tell in this picture."""
    mask = (contrast > threshold).astype(np.uint8)
    return float(typical([cv2.contourArea(it) for it in _contours(mask & sheet_of(mask))]) ** 0.5)


def blots_in(contrast: Values, threshold: float) -> list[Blot]:
    mask: Values = (cv2.GaussianBlur(contrast, (0, 0), 0.7) > threshold).astype(np.uint8)
    sheet = sheet_of(mask)
    mask &= sheet
    if not (width := typical([cv2.contourArea(it) for it in _contours(mask)]) ** 0.5):
        return []
    thread = 2 * round(_THREAD * width / 2) + 1
    mask = cv2.morphologyEx(
        mask, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (thread,) * 2)
    )
    inside = cv2.erode(sheet, np.ones((3, 3), np.uint8), borderValue=0)
    blots = []
    for contour in (it for blot in _contours(mask) for it in _parted(blot, contrast, width)):
        x, y = contour[::-1, 0].T
        is_cut = not inside[y, x].all()
        size = cv2.contourArea(contour)
        # A strip along the edge is the scanner's lid, or the table.
        is_strip = is_cut and (size < 0.05 * width * len(x) or size > 6 * width**2)
        if size > _DUST_SHARE * width**2 and not is_strip:
            rough = without_fringe(x + 1j * y, contrast, threshold, width)
            blots.append(Blot(snapped(rough, contrast, width), is_cut))
    return blots


def _parted(contour: Values, contrast: Values, width: float) -> list[Values]:
    """Pieces that only their shadows join come apart at a higher threshold."""
    if not _PAIR * width**2 < (whole := cv2.contourArea(contour)) < 6 * width**2:
        return [contour]
    levels, corner, half = _inside(contour, contrast)
    for share in (0.35, 0.55, 0.8):
        found = _contours((levels > share * half).view(np.uint8))
        areas = [cv2.contourArea(it) for it in found]
        if len(found) > 1 and min(areas) > width**2 / 2 and sum(areas) > 0.8 * whole:
            return [it + corner for it in found]
    return [contour]


def _inside(polygon: Values, contrast: Values) -> tuple[Values, Values, float]:
    """The contrast within a polygon, the top left of that cutting, and half of its median."""
    left, top, wide, high = cv2.boundingRect(polygon)
    corner = np.array([left, top], np.int32)
    mask = cv2.fillPoly(np.zeros((high, wide), np.uint8), [polygon - corner], 1)
    levels = contrast[top : top + high, left : left + wide] * mask
    return levels, corner, float(np.median(levels[::2, ::2][mask[::2, ::2] > 0])) / 2


def _contours(mask: Values) -> list[Values]:
    found, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return [contour for contour in found if cv2.contourArea(contour) >= _LEAST_AREA]


def typical(areas: list[float]) -> float:
    """The median area, without those that are far smaller than the few largest. 0 if none."""
    large = sorted(areas, reverse=True)
    if not large:
        return 0
    # The largest of all may be a heap of pieces.
    yardstick = large[min(2, len(large) // 3)]
    return float(np.median([area for area in large if area > 0.15 * yardstick]))


def sheet_of(mask: Values) -> Values:
    """A mask of the paper or cloth, without the table around it: the convex hull of the ground."""
    found, _ = cv2.findContours(1 - mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    sheet, areas = np.zeros_like(mask), [cv2.contourArea(contour) for contour in found]
    least = _GROUND_SHARE * max(areas, default=0)
    if large := [contour for contour, area in zip(found, areas, strict=True) if area >= least]:
        cv2.fillConvexPoly(sheet, cv2.convexHull(np.concatenate(large)), 1)
    return sheet


def without_fringe(rough: Points, contrast: Values, threshold: float, width: float) -> Points:
    """The outline at the highest threshold that takes only a fringe off it, and no bite.

    The picture's threshold has to be low for its palest piece. On the others it takes in shadow.
    """
    levels, corner, half = _inside(curves.as_polygon(rough), contrast)
    old = curves.resampled_outline(rough, 128)[:, None]
    for share in (0.8, 0.55, 0.35):
        found = (
            _contours((levels > share * half).view(np.uint8)) if share * half > threshold else []
        )
        if len(found) == 1:
            x, y = (found[0][::-1, 0] + corner).T
            gaps = abs(curves.resampled_outline(x + 1j * y, 192) - old)
            if max(gaps.min(0).max(), gaps.min(1).max()) < _FRINGE * width:
                return x + 1j * y
    return rough


def snapped(rough: Points, contrast: Values, width: float) -> Points:
    """The outline, moved to where the contrast falls fastest, to a fraction of a pixel.

    A threshold alone would make a bright piece larger than a dark one.
    """
    outline = curves.resampled_outline(curves.smoothed(rough, max(1, 0.008 * width)), POINTS)
    normals = -1j * curves.unit(np.roll(outline, -2) - np.roll(outline, 2))
    reach = max(2.0, _SNAP * width)
    offsets = np.linspace(-1.5 * reach, reach, 21)
    across = curves.sampled(contrast, outline[:, None] + normals[:, None] * offsets)
    middles = (offsets[1:] + offsets[:-1]) / 2
    falls = np.maximum(-np.diff(across**1.5, axis=1), 0) ** 2 * np.exp(
        -0.5 * (middles / reach) ** 2
    )
    moves = (falls @ middles) / np.maximum(falls.sum(1), 1e-9)
    moved = outline + normals * curves.smoothed(moves, 1.0)
    return curves.resampled_outline(curves.smoothed(moved, max(0.7, 100 / width)), POINTS)
