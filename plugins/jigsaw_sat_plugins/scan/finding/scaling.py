"""Finding how wide a picture's pieces are, from one piece a picture to many hundreds."""

import cv2
import numpy as np

from jigsaw_sat_plugins.scan import curves
from jigsaw_sat_plugins.scan.curves import Values
from jigsaw_sat_plugins.scan.finding import blots, corners, network

# Sizes of the whole picture, as the root of its area. The cheap and likely ones come first.
_SIZES = (350, 140, 750, 1500)
_LOOKED_AT = 12  # blots at each size
_LEAST_WIDTH = 16  # pixels


def piece_width(pixels: Values) -> float | None:
    """In the picture's own pixels. It is None if no size shows anything like a piece."""
    whole = (pixels.shape[0] * pixels.shape[1]) ** 0.5
    best: tuple[float, float | None] = 0, None
    for size in _SIZES:
        small = resized(pixels, min(size / whole, 2.5))
        count, share, width = _pieces_in(network.odds_of(small))
        if count:
            best = max(best, (share * count**0.5, width * len(pixels) / len(small)))
        if (share > 0.6 and count >= 5) or size > 2.5 * whole:
            break
        if (
            size > _SIZES[0]
            and best[0] > 0.6
            and best[1]
            and best[1] * size / whole > 1.5 * network.WIDTH
        ):
            break  # the pieces so far are already too large for the network
    return best[1]


def _pieces_in(odds: Values) -> tuple[float, float, float]:
    """About how many blots are shaped like pieces, their share of all blots, and their width."""
    found, _ = cv2.findContours(
        (odds[0] > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    areas = np.sort([it for it in map(cv2.contourArea, found) if it > _LEAST_WIDTH**2])
    if not len(areas):
        return 0, 0, 0
    # Dust is common but small, and a heap of pieces is large but rare.
    width = float(areas[np.searchsorted(np.cumsum(areas**0.5), (areas**0.5).sum() / 2)]) ** 0.5
    every = [it for it in blots.blots_in(odds, width) if not it.is_cut] or blots.blots_in(
        odds, width
    )
    some = every[:: len(every) // _LOOKED_AT + 1]
    clear = [it for it in some if corners.is_clear(corners.corners_of(it.outline))]
    if not clear:
        return 0, 0, 0
    width = float(np.median([curves.area(it.outline) for it in clear])) ** 0.5
    share = sum(it.clarity for it in clear) / len(some)
    return len(every) * len(clear) / len(some), share, width


def resized(pixels: Values, scale: float) -> Values:
    high, wide = pixels.shape[:2]
    size = max(1, round(wide * scale)), max(1, round(high * scale))
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1] and pixels.size > 1e6:
        half = pixels.shape[1] // 2, pixels.shape[0] // 2  # OpenCV halves far faster
        pixels = cv2.resize(pixels, half, interpolation=cv2.INTER_LINEAR)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
