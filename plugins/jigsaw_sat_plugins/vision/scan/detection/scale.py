"""Finding how wide a picture's pieces are, from one piece a picture to many hundreds."""

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Pixels
from jigsaw_sat_plugins.vision.scan.detection import blobs, corners, network
from jigsaw_sat_plugins.vision.scan.pixels import resized

MOST_ZOOM = 2.5  # no picture is enlarged more for the network

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

# Sizes of the whole picture in pixels, as the root of its area. The cheap and likely come first.
_SIZES = (350, 140, 750, 1500)
_SAMPLE = 12  # blobs at each size
_LEAST_WIDTH = 16  # pixels: a narrower blob is not counted
_CONVINCING, _ENOUGH = 0.6, 5  # the search ends at such a share of clear blobs, and so many
_TOO_WIDE = 1.5  # times the network's best width: no larger size is tried for such pieces


def piece_width(pixels: Pixels) -> float:
    """Estimate a piece's width in the picture's pixels, by running the network at several sizes.

    It is 0 if no size shows anything like a piece.
    """
    whole = (pixels.shape[0] * pixels.shape[1]) ** 0.5
    merit, best = 0.0, 0.0
    for size in _SIZES:
        small, stretch = resized(pixels, min(size / whole, MOST_ZOOM))
        count, share, width = _pieces_in(network.logits_of(small))
        merit, best = max((merit, best), (share * count**0.5, width / stretch.down))
        if (share > _CONVINCING and count >= _ENOUGH) or size > MOST_ZOOM * whole:
            break
        is_too_wide = best * size / whole > _TOO_WIDE * network.WIDTH
        if size > _SIZES[0] and merit > _CONVINCING and is_too_wide:
            break  # the pieces so far are already too large for the network
    return best


def _pieces_in(logits: Floats) -> tuple[float, float, float]:
    """Estimate how many blobs in the logits are shaped like pieces, their share, and their width.

    The share is of all the blobs, and is weighted by clarity.
    """
    binary = (logits[0] > 0).view(np.uint8)
    found, _ = cv2.findContours(binary, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = np.sort([it for it in map(cv2.contourArea, found) if it > _LEAST_WIDTH**2])
    if not len(areas):
        return 0, 0, 0
    # Dust is common but small, and a heap of pieces is large but rare.
    width = float(areas[np.searchsorted(np.cumsum(areas**0.5), (areas**0.5).sum() / 2)]) ** 0.5
    every = blobs.blobs_in(logits, width)
    every = [it for it in every if not it.is_cut] or every
    some = every[:: len(every) // _SAMPLE + 1]
    clear = [it for it in some if corners.is_clear(corners.corners_of(it.outline))]
    if not clear:
        return 0, 0, 0
    width = float(np.median([curves.area(it.outline) for it in clear])) ** 0.5
    share = sum(it.clarity for it in clear) / len(some)
    return len(every) * len(clear) / len(some), share, width
