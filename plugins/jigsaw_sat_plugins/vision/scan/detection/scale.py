"""Finding how wide a picture's pieces are, from one piece a picture to many hundreds."""

from typing import NamedTuple

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Pixels, Points
from jigsaw_sat_plugins.vision.scan.detection import blobs, corners, grids, network
from jigsaw_sat_plugins.vision.scan.pixels import resized

MOST_ZOOM = 2.5  # no picture is enlarged more for the network

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

# Sizes of the whole picture in pixels, as the root of its area. The cheap and likely come first.
_SIZES = (350, 140, 750, 1500)
_SAMPLE = 12  # blobs at each size
_LEAST_WIDTH = 16  # pixels: a narrower blob is not counted
_CONVINCING, _ENOUGH = 0.6, 5  # the search ends at such a share of clear blobs, and so many
_LEAST_BULGE = 0.06  # of a side's length
_CLEAR_CENTRE, _FEWEST_LAID = 0, 2  # the logit of a laid piece's centre, and how many make a part
_PLAIN = 0.85  # with such a share of clear blobs, nothing in the picture is laid
_LAID_SIZES = (350, 620, 1100, 1950, 3450, 6100, 200)  # closer, as centres show at fewer sizes
_WINDOW = 704  # pixels along the square that is searched for laid pieces at each size
_HOLE = 0.004  # of a blob's area: a piece has no larger hole, but a laid puzzle may
_ISLANDS = (3, 9)  # pieces that a blob is taken to hold, to find the size at which they show
_MARGIN = 0.3  # of the blob's width, that is shown round it
_FILLED = (0.55, 1.5)  # of the blob's area, that its pieces must take up
_NEAREST = 1.08  # a width over the gap to the nearest laid neighbour, since pieces are oblong
_TOO_WIDE = 1.5  # times the network's best width: no larger size is tried for such pieces


class _Estimate(NamedTuple):
    """What a picture seems to show, at one size."""

    pieces: float = 0
    share: float = 0  # of the things there that are pieces, weighted by their clarity
    width: float = 0

    @property
    def merit(self) -> float:
        return float(self.share * self.pieces**0.5)

    @property
    def is_convincing(self) -> bool:
        return self.share > _CONVINCING and self.pieces >= _ENOUGH


def piece_width(pixels: Pixels) -> float:
    """Estimate a piece's width in the picture's pixels, by running the networks at several sizes.

    It is 0 if no size shows anything like a piece.
    """
    best = _loose_estimate(pixels)
    if best.is_convincing:
        return best.width
    blob = _largest_blob(pixels)
    if best.share > _PLAIN and (best.pieces > 1 or not _has_hole(blob)):
        return _width_in_island(pixels, blob) or best.width  # from afar, one may look like a piece
    return max(best, _laid_estimate(pixels, blob), key=lambda it: it.merit).width


def _zoom(pixels: Pixels, size: int) -> float:
    """Return the factor that gives a picture this size, or the largest that is allowed."""
    return float(min(size / (pixels.shape[0] * pixels.shape[1]) ** 0.5, MOST_ZOOM))


def _loose_estimate(pixels: Pixels) -> _Estimate:
    """Return the best estimate from the picture's loose pieces, with the width in its pixels."""
    best = _Estimate()
    for size in _SIZES:
        small, stretch = resized(pixels, zoom := _zoom(pixels, size))
        found = _pieces_in(network.logits_of(small))
        best = max(best, found._replace(width=found.width / stretch.down), key=lambda it: it.merit)
        if found.is_convincing or zoom == MOST_ZOOM:
            break
        is_too_wide = best.width * zoom > _TOO_WIDE * network.WIDTH
        if size > _SIZES[0] and best.merit > _CONVINCING and is_too_wide:
            break  # the pieces so far are already too large for the network
    return best


def _laid_estimate(pixels: Pixels, blob: Pixels) -> _Estimate:
    """Return the best estimate from laid pieces, with the width in the picture's pixels.

    `blob` is a small mask of where they may be. They show best where it has the most edge.
    """
    best, ratio = _Estimate(), len(blob) / len(pixels)
    edges = cv2.morphologyEx(blob, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).astype(np.float32)
    for zoom in dict.fromkeys(_zoom(pixels, it) for it in _LAID_SIZES):
        side = round(_WINDOW / zoom)
        density = cv2.GaussianBlur(edges, (0, 0), min(side * ratio / 4, 30))
        middle = np.array(np.unravel_index(density.argmax(), blob.shape)) / ratio
        top, left = np.minimum(middle - side / 2, np.array(pixels.shape[:2]) - side).clip(0)
        window = pixels[int(top) :, int(left) :][:side, :side]
        found = _laid_in(network.laid_logits_of(resized(np.ascontiguousarray(window), zoom)[0]))
        best = max(best, found._replace(width=found.width / zoom), key=lambda it: it.merit)
        if found.is_convincing:
            break
    return best


def _width_in_island(pixels: Pixels, blob: Pixels) -> float:
    """Return the width of a few laid pieces that fill `blob`, a small mask, or 0 if none do."""
    if not blob.any():
        return 0
    ratio = len(pixels) / len(blob)
    area, box = float(blob.sum()) * ratio**2, np.array(cv2.boundingRect(blob)) * ratio
    margin = _MARGIN * area**0.5
    start, end = (box[:2] - margin).clip(0).astype(int), (box[:2] + box[2:] + margin).astype(int)
    crop = np.ascontiguousarray(pixels[start[1] : end[1], start[0] : end[0]])
    for count in _ISLANDS:
        zoom = min(network.WIDTH / (area / count) ** 0.5, MOST_ZOOM)
        found = _laid_in(network.laid_logits_of(resized(crop, zoom)[0]))
        if _FILLED[0] < found.pieces * (found.width / zoom) ** 2 / area < _FILLED[1]:
            return found.width / zoom
    return 0


def _largest_blob(pixels: Pixels) -> Pixels:
    """Return the mask of the largest stretch of cardboard, in a small copy of the picture."""
    logits = network.laid_logits_of(resized(pixels, _zoom(pixels, _LAID_SIZES[0]))[0])
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((logits[network.MASK] > 0).view("u1"))
    return np.asarray(labels == np.append(boxes[1:, cv2.CC_STAT_AREA], 0).argmax() + 1, np.uint8)


def _has_hole(blob: Pixels) -> bool:
    found, _ = cv2.findContours(blob, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return sum(cv2.contourArea(it) > _HOLE * blob.sum() for it in found) > 1


def _pieces_in(logits: Floats) -> _Estimate:
    """Estimate how many blobs in the logits are shaped like pieces, their share, and their width.

    The share is of all the blobs, and is weighted by clarity.
    """
    binary = (logits[network.MASK] > 0).view(np.uint8)
    found, _ = cv2.findContours(binary, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = np.sort([it for it in map(cv2.contourArea, found) if it > _LEAST_WIDTH**2])
    if not len(areas):
        return _Estimate()
    # Dust is common but small, and a heap of pieces is large but rare.
    width = float(areas[np.searchsorted(np.cumsum(areas**0.5), (areas**0.5).sum() / 2)]) ** 0.5
    every = blobs.blobs_in(logits, width)
    every = [it for it in every if not it.is_cut] or every
    some = every[:: len(every) // _SAMPLE + 1]
    clear = [it for it in some if _is_piece(it.outline)]
    if not clear:
        return _Estimate()
    width = float(np.median([curves.area(it.outline) for it in clear])) ** 0.5
    share = sum(it.clarity for it in clear) / len(some)
    return _Estimate(len(every) * len(clear) / len(some), share, width)


def _is_piece(outline: Points) -> bool:
    """Return whether an outline has clear corners and, unlike a laid puzzle, tabs or blanks."""
    found = corners.corners_of(outline)
    return corners.is_clear(found) and corners.second_bulge(outline, found[0]) > _LEAST_BULGE


def _laid_in(logits: Floats) -> _Estimate:
    """Estimate how many laid pieces the logits show, how clearly from 0 to 1, and their width."""
    centres = grids.peaks_of(logits[network.CENTRE], _LEAST_WIDTH / 2, _CLEAR_CENTRE)
    if len(centres) < _FEWEST_LAID:
        return _Estimate()
    gaps = np.partition(abs(centres[:: len(centres) // 100 + 1, None] - centres), 1)[:, 1]
    pairs = grids.joined_pairs(logits, centres, _NEAREST * float(np.percentile(gaps, 35)))
    if len(laid := np.unique(pairs)) < _FEWEST_LAID:
        return _Estimate()
    heights = 1 / (1 + np.exp(-curves.sampled(logits[network.CENTRE], centres[None, laid])))
    width = float(np.median(abs(np.diff(centres[pairs], axis=0))))
    return _Estimate(len(laid), heights.sum() / len(centres), width)
