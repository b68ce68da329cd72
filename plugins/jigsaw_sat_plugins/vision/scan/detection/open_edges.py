"""The open edges of a laid part, and the side of a piece that lies between two corners on them."""

import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Points

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_POINTS = 96  # along a side
_STRAY = 0.25  # of the way from one corner to the next: how far each may lie from the edge
_LENGTHS = (0.7, 3)  # times that way: the length of a side along the edge
_FLAT, _MOST_BULGE = 0.1, 0.55  # of a side's length: a flat side strays less, and so does any tab
_SHOULDER, _LEVEL = 7, 0.17  # the points at each end of a side, and how far they may stray
_BEYOND, _MOST_BEYOND = 2.5, 0.35  # pixels outside a side, and the most cardboard that lies there
_MARGIN = 1.5  # pixels: a point so near the picture's edge may lie beyond it


class OpenEdges:
    """Closed curves with about a point to a pixel, each of which has the cardboard on its right."""

    def __init__(self, edges: list[Points], mask: Floats) -> None:
        """Keep the edges that were traced in a picture's soft `mask`."""
        self._points, self._mask = np.concatenate([np.zeros(0), *edges]), mask
        self._middle = complex(mask.shape[1] - 1, len(mask) - 1) / 2
        lengths = np.array([*map(len, edges)], int)
        # For each point, the index of its edge's first point, and that edge's length.
        self._spans = np.repeat([lengths.cumsum() - lengths, lengths], lengths, 1)

    def are_in_view(self, points: Points) -> bool:
        """Return whether all the points lie inside the picture."""
        half = curves.as_pairs(np.array([self._middle]))
        room = half - abs(curves.as_pairs(points) - half)
        return bool(room.min() > _MARGIN)

    def cover(self, points: Points) -> Floats:
        """Return the mask at some points: 1 on cardboard, and 0 on the ground."""
        return np.asarray(curves.sampled(self._mask, points[None])[0])

    def side(self, start: complex, end: complex) -> Points | None:
        """Return the length of edge between two corners, if it is flat or has a tab or a blank."""
        points, (stray, least, most) = (
            self._points,
            abs(end - start) * np.array([_STRAY, *_LENGTHS]),
        )
        near = np.flatnonzero(abs(points.real - start.real) < most)
        firsts, lasts = (near[abs(points[near] - it) < stray] for it in (start, end))
        origin, length = self._spans[:, firsts, None]
        steps = (lasts - firsts[:, None]) % length
        gaps = abs(points[firsts, None] - start) + abs(points[lasts] - end)
        is_way = (self._spans[0, lasts] == origin) & (least < steps) & (steps < most)
        if not is_way.any():
            return None
        one, other = np.unravel_index(np.where(is_way, gaps, np.inf).argmin(), gaps.shape)
        along = firsts[one] - origin[one] + np.arange(steps[one, other] + 1)
        side = curves.resampled(points[origin[one] + along % length[one]], _POINTS)
        heights = _heights(side)
        is_level = max(heights[:_SHOULDER].max(), heights[-_SHOULDER:].max()) < _LEVEL
        beyond = self.cover(side + _BEYOND * curves.outward(side))
        is_side = is_level and heights.max() < _MOST_BULGE and beyond.mean() < _MOST_BEYOND
        return side if is_side and self.are_in_view(side) else None


def is_flat(side: Points | None) -> bool:
    """Return whether a side was read, and has no tab and no blank."""
    return side is not None and bool(_heights(side).max() < _FLAT)


def _heights(side: Points) -> Floats:
    """Return how far each point lies from the chord between the side's ends, as a share of it."""
    return np.asarray(abs(((side - side[0]) / (side[-1] - side[0])).imag))
