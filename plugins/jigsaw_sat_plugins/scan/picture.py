"""Drawing the finished picture from the pixels of the sheets."""

from itertools import groupby

import cv2
import numpy as np
from PIL import Image

from jigsaw_sat_plugins import images
from jigsaw_sat_plugins.scan import curves, ground
from jigsaw_sat_plugins.scan.curves import Points, Values
from jigsaw_sat_plugins.scan.laying import Laid, extent
from jigsaw_sat_plugins.scan.sheets import Sheet

_TABLE = (52, 56, 62)
_DOUBT, _SKIPPED = (255, 170, 0), (255, 60, 60)
_MOST_ZOOM = 2.0  # so a piece is at most 200 pixels wide
_STRIP = 200  # the height of the squares that show what was skipped


def finished(pieces: list[Laid], longest: int) -> tuple[Values, float]:
    """The picture, at most so many pixels long, and its pixels to each unit of the layout."""
    size = extent(pieces)
    zoom = min(longest / max(size), _MOST_ZOOM, max(1, 1 / pieces[0].piece.zoom))
    canvas = np.full((round(size[1] * zoom), round(size[0] * zoom), 3), _TABLE, np.uint8)
    for image, some in groupby(pieces, lambda laid: laid.piece.sheet.image):
        own = list(some)
        whole = images.levels(images.read(image))
        pixels = ground.reduced(whole, zoom * own[0].piece.zoom)
        for laid in own:
            factor = zoom * laid.factor * len(whole) / len(pixels)
            _paste(canvas, pixels, zoom * laid.outline, factor, zoom * laid.shift)
    return canvas, zoom


def _paste(
    canvas: Values, pixels: Values, outline: Points, factor: complex, shift: complex
) -> None:
    left, top, wide, high = cv2.boundingRect(curves.as_polygon(outline))
    view = canvas[top : top + high, left : left + wide]
    high, wide = view.shape[:2]
    grid = left + np.arange(wide) + 1j * (top + np.arange(high)[:, None])
    mask = np.zeros((high, wide, 1), np.uint8)
    cv2.fillPoly(mask, [curves.as_polygon(16 * (outline - grid[0, 0]))], 255, cv2.LINE_AA, 4)
    share = mask / np.float32(255)
    view[:] = view * (1 - share) + curves.sampled(pixels, (grid - shift) / factor) * share


def marked(pieces: list[Laid], sheets: list[Sheet], longest: int) -> Image.Image:
    """The finished picture, with doubtful pieces in amber, and below it what was skipped in red."""
    canvas, zoom = finished(pieces, longest)
    doubtful = [curves.as_polygon(zoom * laid.outline) for laid in pieces if not laid.is_sure]
    cv2.polylines(canvas, doubtful, True, _DOUBT, max(2, round(4 * zoom)), cv2.LINE_AA)
    side = min(_STRIP, canvas.shape[1])
    squares = [square for sheet in sheets for square in _skipped_on(sheet, side)]
    across = canvas.shape[1] // side
    rows = [np.hstack(squares[at : at + across]) for at in range(0, len(squares), across)]
    rows = [
        cv2.copyMakeBorder(
            row, 0, 0, 0, canvas.shape[1] - row.shape[1], cv2.BORDER_CONSTANT, value=_TABLE
        )
        for row in rows
    ]
    return Image.fromarray(np.vstack([canvas, *rows]))


def _skipped_on(sheet: Sheet, side: int) -> list[Values]:
    finds, squares = [find for find in sheet.finds if find.fault], []
    pixels = images.levels(images.read(sheet.image)) if finds else np.empty(0)
    axis = np.arange(side) - side / 2
    for find in finds:
        step = 2.2 * abs(find.outline - find.centre).max() / side
        square = curves.sampled(pixels, find.centre + step * (axis + 1j * axis[:, None]))
        outline = (find.outline - find.centre) / step + side * (0.5 + 0.5j)
        squares.append(
            cv2.polylines(square, [curves.as_polygon(outline)], True, _SKIPPED, 3, cv2.LINE_AA)
        )
    return squares
