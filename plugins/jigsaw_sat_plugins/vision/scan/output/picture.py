"""Drawing the finished picture from the pixels of the sheets."""

from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from jigsaw_sat_plugins.vision import images
from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Pixels, Points
from jigsaw_sat_plugins.vision.scan.detection.sheets import LONGEST, Sheet
from jigsaw_sat_plugins.vision.scan.layout import GAP, Laid
from jigsaw_sat_plugins.vision.scan.pipeline import Result
from jigsaw_sat_plugins.vision.scan.pixels import Stretch, resized

_TABLE = (52, 56, 62)
_PLACED, _DOUBT, _SKIPPED = (255, 255, 255), (255, 170, 0), (255, 60, 60)
# If no more pieces than these lack a sure place on the lid, each has its likeliest drawn in one.
_NUMBERED = (_DOUBT, (0, 230, 255), (255, 110, 255), (130, 255, 90), (255, 255, 120))
_MOST_ZOOM = 2.0  # so a piece is at most 200 pixels wide
_STRIP = 200  # pixels: the height of the squares that show what was skipped
_LID_GAIN, _LID_OFFSET = 0.5, 25  # on the lid's RGB levels: they dim it, so the pieces stand out
_SQUARE_SPAN = 2.2  # a square's side over the radius of what was skipped, to leave a margin


class _Layer(NamedTuple):
    """An area of the finished picture that is filled from a sheet."""

    sheet: Sheet
    outline: Points
    transform: Floats  # from the sheet's pixels


def finished(result: Result, zoom: float) -> Pixels:
    """Draw every piece where it is laid, with `zoom` pixels to a layout unit.

    Under the pieces lie any lid, and the photographs of the laid parts.
    """
    wide, high = result.extent
    canvas = np.full((round(high * zoom), round(wide * zoom), 3), _TABLE, np.uint8)
    if result.lid:
        lid = result.lid.rectified(100 * zoom)[: canvas.shape[0], : canvas.shape[1]]
        dimmed = cv2.convertScaleAbs(lid, alpha=_LID_GAIN, beta=_LID_OFFSET)
        canvas[: lid.shape[0], : lid.shape[1]] = dimmed
    photos, shown = _photos(result)
    rest = (it for n, it in enumerate(result.pieces) if n not in shown)
    layers = [*photos, *(_Layer(it.piece.sheet, it.outline, it.transform) for it in rest)]
    for _, some in groupby(layers, lambda it: it.sheet.page):
        own = list(some)
        pixels, stretch = _pixels(own[0].sheet, zoom)
        for _, outline, transform in own:
            to_sheet = np.linalg.inv(transform) @ np.diag([1 / zoom, 1 / zoom, 1])
            _paste(canvas, zoom * outline, pixels, stretch.matrix @ to_sheet)
    return canvas


def _photos(result: Result) -> tuple[list[_Layer], set[int]]:
    """Return the photographs on which groups are drawn, and the indices of the pieces they show."""
    photos, shown = [], set[int]()
    for group in result.assembly.groups:
        anchors = [it.number - 1 for it in result.box.anchors(group)]
        if anchors and (first := result.pieces[anchors[0]]).is_on_photo and first.target:
            points = curves.as_pairs(
                np.hstack([result.pieces[it.number - 1].outline for it in group])
            )
            (left, top), (right, bottom) = points.min(0) - GAP / 3, points.max(0) + GAP / 3
            frame = np.array([left, right, right, left]) + 1j * np.array([top, top, bottom, bottom])
            transform = curves.affine(first.target.sides.ravel(), first.outline)
            photos.append(_Layer(first.piece.sheet, frame, transform))
            shown.update(anchors)
    return photos, shown


def _pixels(sheet: Sheet, zoom: float) -> tuple[Pixels, Stretch]:
    """Return a sheet's picture, sharp enough to draw at `zoom`, and the transform to it.

    The file is read again if the sheet's own copy is too coarse.
    """
    if zoom <= 1:
        return sheet.pixels()
    scale = min(1, 100 * zoom / (sheet.width or 100), LONGEST / max(sheet.size))
    pixels = images.read_reduced(*sheet.page)[0]
    copy = resized(pixels, min(1, scale * sheet.size[0] / pixels.shape[1]))[0]
    return copy, Stretch.to(copy, sheet.size)


def _paste(canvas: Pixels, outline: Points, pixels: Pixels, to_pixels: Floats) -> None:
    """Fill an outline on the canvas from `pixels`, to which `to_pixels` maps its points."""
    left, top, wide, high = cv2.boundingRect(curves.as_polygon(outline).clip(0))
    part = canvas[top : top + high, left : left + wide]
    if not part.size:
        return
    high, wide = part.shape[:2]
    grid = left + np.arange(wide) + 1j * (top + np.arange(high)[:, None])
    mask = np.zeros((high, wide, 1), np.uint8)
    cv2.fillPoly(mask, [curves.as_polygon(16 * (outline - grid[0, 0]))], 255, cv2.LINE_AA, 4)
    share = mask / np.float32(255)
    part[:] = part * (1 - share) + curves.sampled(pixels, curves.projected(grid, to_pixels)) * share


def marked(result: Result, longest: int) -> Image.Image:
    """Draw the finished picture with its doubtful pieces outlined, and below it what was skipped.

    Doubtful pieces are amber, those that the lid or a laid part places white, and skipped ones red.
    The picture proper has at most `longest` pixels along a side.
    """
    sharpest = max(sheet.width for sheet in result.sheets) / 100
    if result.lid and len(result.pieces) <= len(_NUMBERED):  # it is mostly the lid
        longest = min(longest, max(result.lid.pixels.shape))
    zoom = min(longest / max(result.extent), _MOST_ZOOM, max(1, round(sharpest, 1)))
    canvas = finished(result, zoom)
    for laid in result.loose:
        if laid.is_sure and not laid.is_on_photo:
            continue
        colour = _PLACED if laid.is_sure or laid.is_on_lid else _DOUBT
        outline = curves.as_polygon(zoom * laid.outline)
        cv2.polylines(canvas, [outline], True, colour, max(2, round(4 * zoom)), cv2.LINE_AA)
    if len(unsure := [it for it in result.loose if it.likely(result.lid)]) <= len(_NUMBERED):
        for laid, colour in zip(unsure, _NUMBERED, strict=False):
            _draw_places(canvas, zoom, laid, laid.likely(result.lid), colour)
    side = min(_STRIP, canvas.shape[1])
    squares = [square for sheet in result.sheets for square in _skipped_on(sheet, side)]
    across = canvas.shape[1] // side
    rows = [np.hstack(squares[at : at + across]) for at in range(0, len(squares), across)]
    return Image.fromarray(_stacked([canvas, *rows]))


def _draw_places(
    canvas: Pixels, zoom: float, laid: Laid, places: list[Points], colour: tuple[int, int, int]
) -> None:
    """Outline a piece in a colour, and in the same its likely places, numbered from 1."""
    outlines = [curves.as_polygon(zoom * it.ravel()) for it in (laid.sides, *places)]
    cv2.polylines(canvas, outlines, True, colour, max(2, round(6 * zoom)), cv2.LINE_AA)
    size = max(2 * zoom, max(canvas.shape) / 1200)  # so that it can be read in the whole picture
    for number, sides in enumerate(places, 1):
        [at] = curves.as_polygon(zoom * sides.mean(keepdims=True)[0] + size * (-10 + 10j)).tolist()
        for ink, weight in ((0, 0, 0), 7), (colour, 3):
            cv2.putText(canvas, str(number), at, 0, size, ink, round(weight * size), cv2.LINE_AA)


def _stacked(pictures: list[Pixels]) -> Pixels:
    """Return the pictures one below another, padded on the right to the same width."""
    wide = max(it.shape[1] for it in pictures)
    padded = (
        cv2.copyMakeBorder(it, 0, 0, 0, wide - it.shape[1], cv2.BORDER_CONSTANT, value=_TABLE)
        for it in pictures
    )
    return np.vstack(list(padded))


def _skipped_on(sheet: Sheet, side: int) -> list[Pixels]:
    """Return a square picture of each skipped detection on a sheet, outlined in red."""
    if not sheet.skipped:
        return []
    (pixels, stretch), axis = sheet.pixels(), np.arange(side) - side / 2
    squares = []
    for it in sheet.skipped:
        step = _SQUARE_SPAN * abs(it.outline - it.centre).max() / side
        square = curves.sampled(pixels, stretch(it.centre + step * (axis + 1j * axis[:, None])))
        outline = curves.as_polygon((it.outline - it.centre) / step + side * (0.5 + 0.5j))
        cv2.polylines(square, [outline], True, _SKIPPED, 3, cv2.LINE_AA)
        squares.append(square)
    return squares
