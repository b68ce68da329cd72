"""Tracing the outline of each thing that may be a piece, from the network's logits."""

from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Mask, Points
from jigsaw_sat_plugins.vision.scan.detection.network import CORE, MASK

POINTS = 384  # on an outline

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_DUST = 0.12  # of a piece's area: a smaller blob is dropped
_PAIR = 1.45  # times that area: a larger blob may be pieces that touch
_LEAST_CORE = 0.25  # of that area, for a core to be a piece of its own
_CORE_LEVELS = (0, 1, 2, 3)  # logits: cores that touch along a side part only at a higher one
_GRAZE = 0.35  # of a piece's width: a piece with less on a picture's edge lacks only a tab's tip
_MARGIN, _SPILL = 5, 3  # pixels around a blob: that are cropped with it, and that its cores flood
_NOTCH, _ROUGH_BLUR = 45, 80  # a width over these: the closing's radius, and the first blur's sigma
_FINE_BLUR = (0.7, 60)  # the last blur's sigma, in points: at least, and for a width of one pixel
# Pixels outwards from a rough outline, at which the mask is read: the middles of half-pixel steps
# from -2 to 3. The first four lie inside.
_OFFSETS = np.linspace(-1.75, 2.75, 10)
_MOST_LOGIT = 20  # the sigmoid is flat beyond this, and the exponential could overflow

_Box = tuple[slice, slice]  # rows and columns


class Blob(NamedTuple):
    """A connected region that the network takes for a piece."""

    outline: Points
    is_cut: bool  # by the edge of the picture
    clarity: float  # near 1 if the network is sure of every pixel along the outline
    is_alone: bool  # no other piece seems to touch it


def mask_of(logits: Floats) -> Floats:
    """Return the soft mask of the logits: the share of each pixel that a piece covers."""
    return np.asarray(1 / (1 + cv2.exp(-logits[MASK].clip(-_MOST_LOGIT, _MOST_LOGIT))))


def blobs_in(logits: Floats, width: float) -> list[Blob]:
    """Return the blobs in the network's logits, where pieces are about `width` pixels wide.

    Pieces that touch are split apart, and dust is dropped.
    """
    mask, binary = mask_of(logits), (logits[MASK] > 0).astype(np.uint8)
    blobs = []
    large, labels, boxes = _components(binary, _DUST * width**2)
    for label in large:
        box, is_alone = _around(boxes[label], _MARGIN), bool(boxes[label, 4] <= _PAIR * width**2)
        own = labels[box] == label
        regions = [] if is_alone else _watershed(own, logits[CORE][box], width)
        for part, region in regions or [(np.s_[0:, 0:], np.ones_like(own))]:
            left, top = box[1].start + part[1].start, box[0].start + part[0].start
            contour = _largest_contour(_without_notches(own[part] & region, width))
            x, y = (contour[:, 0] + [left, top]).T
            at_edges = np.sum([x == 0, y == 0, x == binary.shape[1] - 1, y == len(binary) - 1], 1)
            rough = _rough_outline(contour, width)
            outline, clarity = _subpixel_outline(rough, mask[box][part] * region, width)
            is_cut = at_edges.max() > _GRAZE * width
            blobs.append(Blob(outline + complex(left, top), is_cut, clarity, is_alone))
    return blobs


def edges_of(region: Mask, mask: Floats, width: float) -> list[Points]:
    """Return the outline of a region and those of its holes, with about a point to a pixel.

    Each has the region on its right, and follows the soft `mask` to a fraction of a pixel.
    """
    found, _ = cv2.findContours(
        _without_notches(region, width), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )
    long = (it for it in found if len(it) > 2 * width)
    rough = (_rough_outline(it, width, round(cv2.arcLength(it, True))) for it in long)
    return [_subpixel_outline(it, mask, width)[0] for it in rough]


def _components(mask: MatLike, least: float) -> tuple[Indices, MatLike, MatLike]:
    """Label the connected components of a binary mask.

    Return the labels of those with an area above `least`, each pixel's label, and each label's
    left, top, width, height and area.
    """
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    return np.flatnonzero(boxes[1:, 4] > least) + 1, labels, boxes


def _around(component: Indices, margin: int) -> _Box:
    """Return the rows and columns within a margin round a row of `_components`' boxes."""
    left, top, wide, high = component[:4].tolist()
    rows = slice(max(0, top - margin), top + high + margin)
    return rows, slice(max(0, left - margin), left + wide + margin)


def _watershed(own: Mask, logits: Floats, width: float) -> list[tuple[_Box, Mask]]:
    """Split a blob of touching pieces into a box and a mask for each, by flooding from their cores.

    This is a marker-based watershed on a flat relief. `own` is the blob's mask, and `logits` are
    those of its cores. With fewer than two cores, the list is empty.
    """
    masks = ((own & (logits > it)).view(np.uint8) for it in _CORE_LEVELS)
    found = (_components(it, _LEAST_CORE * width**2) for it in masks)
    cores, labels, boxes = max(found, key=lambda it: len(it[0]))
    if len(cores) < 2:
        return []
    # The cores flood the blob, so a tab stays with its own piece, however near another is.
    owners = np.where(np.isin(labels, cores), labels, 0).astype(np.uint16)
    for step in range(round(width / 2)):
        is_free = (owners == 0) & (own | (step >= round(width / 2) - _SPILL))
        owners[is_free] = cv2.dilate(owners, np.ones((3, 3), np.uint8))[is_free]
    reached = [_around(boxes[it], round(width / 2) + _MARGIN) for it in cores]
    return [(box, owners[box] == core) for box, core in zip(reached, cores, strict=True)]


def _without_notches(mask: Mask, width: float) -> MatLike:
    """Return the mask's morphological closing, which fills notches that would lengthen a side."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(width / _NOTCH) + 1,) * 2)
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, disc)


def _largest_contour(mask: Mask | MatLike) -> MatLike:
    """Return the longest outer contour in a binary mask, in OpenCV's form."""
    found, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(found, key=len)


def _rough_outline(contour: MatLike, width: float, count: int = POINTS) -> Points:
    """Return an OpenCV contour as a smoothed clockwise outline of `count` even steps."""
    points = curves.smoothed(curves.as_points(contour[::-1]), max(1, width / _ROUGH_BLUR))
    return curves.resampled_outline(points, count)


def _subpixel_outline(rough: Points, mask: Floats, width: float) -> tuple[Points, float]:
    """Return the outline moved to the soft mask's edge, to a fraction of a pixel, and its clarity.

    The clarity is the mean fall of the mask across the outline, up to 1.
    """
    normals = -1j * curves.unit(np.roll(rough, -2) - np.roll(rough, 2))
    points = rough[:, None] + normals[:, None] * _OFFSETS
    across = np.vstack(
        [curves.sampled(mask, it) for it in np.array_split(points, 1 + len(points) // 30_000)]
    )
    inside = (_OFFSETS < -1) * across[:, :4].max(1)[:, None]
    across = np.minimum.accumulate(np.maximum(across, inside), 1)
    moves = across.sum(1) / 2 - 2
    outline = curves.smoothed(rough + normals * moves, max(_FINE_BLUR[0], _FINE_BLUR[1] / width))
    clarity = float((across[:, 0] - across[:, -1]).mean())
    return curves.resampled_outline(outline, len(rough)), clarity
