"""Tracing the outline of each thing that may be a piece, from the network's logits."""

from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Mask, Pixels, Points

POINTS = 384  # on an outline

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_DUST = 0.12  # of a piece's area: a smaller blob is dropped
_PAIR = 1.45  # times that area: a larger blob may be pieces that touch
_LEAST_CORE = 0.25  # of that area, for a core to be a piece of its own
_GAP = 0.06  # of a piece's width: a seam, or a line of the ground's colour, is narrower
_STRAIGHT = 4.5  # pieces: only a frame that is laid has a straight edge so long
_GRAZE = 0.35  # of a piece's width: a piece with less on a picture's edge lacks only a tab's tip
_LUMP = 6  # pieces' areas: only a larger blob may be a frame
_MARGIN, _SPILL = 5, 3  # pixels around a blob: that are cropped with it, and that its cores flood
_FRAME_TOLERANCE = 0.12  # widths by which a frame may stray from the polygon that stands for it
_NOTCH, _ROUGH_BLUR = 45, 80  # a width over these: the closing's radius, and the first blur's sigma
_FINE_BLUR = (0.7, 60)  # the last blur's sigma, in points: at least, and for a width of one pixel
# Pixels outwards from a rough outline, at which the mask is read: the middles of half-pixel steps
# from -2 to 3. The first four lie inside.
_OFFSETS = np.linspace(-1.75, 2.75, 10)
_MOST_LOGIT = 20  # the sigmoid is flat beyond this, and the exponential could overflow


class Blob(NamedTuple):
    """A connected region that the network takes for a piece, or for a joined frame."""

    outline: Points
    is_cut: bool  # by the edge of the picture
    clarity: float  # near 1 if the network is sure of every pixel along the outline
    is_frame: bool = False  # it is the puzzle's frame, or a length of it, already joined


def mask_of(logits: Floats) -> Floats:
    """Return the soft mask of the logits: the share of each pixel that a piece covers."""
    return np.asarray(1 / (1 + cv2.exp(-logits[0].clip(-_MOST_LOGIT, _MOST_LOGIT))))


def blobs_in(logits: Floats, width: float) -> list[Blob]:
    """Return the blobs in the network's logits, where pieces are about `width` pixels wide.

    Pieces that touch are split apart, and dust is dropped.
    """
    mask, binary = mask_of(logits), (logits[0] > 0).astype(np.uint8)
    blobs = [Blob(_rough_outline(frame, width), False, 1, True) for frame in _frames(binary, width)]
    large, labels, boxes = _components(binary, _DUST * width**2)
    for label in large:
        left, top, wide, high, size = boxes[label].tolist()
        rows = slice(max(0, top - _MARGIN), top + high + _MARGIN)
        box = rows, slice(max(0, left - _MARGIN), left + wide + _MARGIN)
        own, corner = labels[box] == label, complex(box[1].start, box[0].start)
        regions = _watershed(own, logits[1][box] > 0, width) if size > _PAIR * width**2 else []
        for region in regions or [np.ones_like(own)]:
            contour = _largest_contour(_without_notches(own & region, width))
            x, y = (contour[:, 0] + [box[1].start, box[0].start]).T
            at_edges = np.sum([x == 0, y == 0, x == binary.shape[1] - 1, y == len(binary) - 1], 1)
            rough = _rough_outline(contour, width)
            outline, clarity = _subpixel_outline(rough, mask[box] * region, width)
            blobs.append(Blob(outline + corner, at_edges.max() > _GRAZE * width, clarity))
    return blobs


def _components(
    mask: MatLike, least: float, connectivity: int = 4
) -> tuple[Indices, MatLike, MatLike]:
    """Label the connected components of a binary mask.

    Return the labels of those with an area above `least`, each pixel's label, and each label's
    left, top, width, height and area.
    """
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask, connectivity=connectivity)
    return np.flatnonzero(boxes[1:, 4] > least) + 1, labels, boxes


def _frames(mask: Pixels, width: float) -> list[MatLike]:
    """Return the contour of each length of joined frame in a binary mask, and erase it there."""
    side = 2 * round(_GAP * width / 2) + 1
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    large, labels, boxes = _components(closed, _LUMP * width**2, 8)
    found = []
    for label in large:
        contour = _largest_contour(own := labels == label)
        corners = cv2.approxPolyDP(contour, _FRAME_TOLERANCE * width, True)[:, 0] @ [1, 1j]
        is_straight = abs(corners - np.roll(corners, 1)).max() > _STRAIGHT * width
        # The edge of a table or of a box is straight too, but has no tabs.
        if is_straight and len(corners) > boxes[label, 4] / width**2:
            found.append(contour)
            mask[own] = 0
    return found


def _watershed(own: Mask, is_core: Mask, width: float) -> list[Mask]:
    """Split a blob of touching pieces into a mask for each, by flooding it from their cores.

    This is a marker-based watershed on a flat relief. `own` is the blob's mask. With fewer than two
    cores, the list is empty.
    """
    cores, labels, _ = _components((own & is_core).view(np.uint8), _LEAST_CORE * width**2)
    if len(cores) < 2:
        return []
    # The cores flood the blob, so a tab stays with its own piece, however near another is.
    owners = np.where(np.isin(labels, cores), labels, 0).astype(np.uint16)
    for step in range(round(width / 2)):
        is_free = (owners == 0) & (own | (step >= round(width / 2) - _SPILL))
        owners[is_free] = cv2.dilate(owners, np.ones((3, 3), np.uint8))[is_free]
    return [owners == core for core in cores]


def _without_notches(mask: Mask, width: float) -> MatLike:
    """Return the mask's morphological closing, which fills notches that would lengthen a side."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(width / _NOTCH) + 1,) * 2)
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, disc)


def _largest_contour(mask: Mask | MatLike) -> MatLike:
    """Return the longest outer contour in a binary mask, in OpenCV's form."""
    found, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(found, key=len)


def _rough_outline(contour: MatLike, width: float) -> Points:
    """Return an OpenCV contour as a smoothed clockwise outline of evenly spaced points."""
    points = curves.smoothed(contour[::-1, 0] @ [1, 1j], max(1, width / _ROUGH_BLUR))
    return curves.resampled_outline(points, POINTS)


def _subpixel_outline(rough: Points, mask: Floats, width: float) -> tuple[Points, float]:
    """Return the outline moved to the soft mask's edge, to a fraction of a pixel, and its clarity.

    The clarity is the mean fall of the mask across the outline, up to 1.
    """
    normals = -1j * curves.unit(np.roll(rough, -2) - np.roll(rough, 2))
    across = curves.sampled(mask, rough[:, None] + normals[:, None] * _OFFSETS)
    inside = (_OFFSETS < -1) * across[:, :4].max(1)[:, None]
    across = np.minimum.accumulate(np.maximum(across, inside), 1)
    moves = across.sum(1) / 2 - 2
    outline = curves.smoothed(rough + normals * moves, max(_FINE_BLUR[0], _FINE_BLUR[1] / width))
    return curves.resampled_outline(outline, POINTS), float((across[:, 0] - across[:, -1]).mean())
