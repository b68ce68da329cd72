"""How badly the edges of a photograph's tiles fit one another.

Two edges that belong together say much the same about their seam. The cost is a weighted geometric
mean of their distances in light and in colour. The weight is chosen for the picture in hand: it is
the one under which the best mates lead their rivals most clearly.
"""

import numpy as np

from jigsaw_sat_plugins.vision.photo.edges import Edges, edges_of
from jigsaw_sat_plugins.vision.photo.grid import Numbers

# For few tiles, which can't show them: the cost of a seam that is as likely true as false, and the
# cost of one unit of log odds.
USUAL_SCALE = 1.85, 0.1

_COLOUR_SHARES = (0.65, 0.45, 0.25, 0.1)
_SAMPLE = 128  # edges on which the shares are tried
_RIVALS = 8
_BLANK_SKY = 4  # levels: if a second tile is so even too, the first is only sky
_LEAST_ERROR = 0.5  # is added to each, so that blank tiles are alike and not infinitely sure
_LEAST_RATIO = 0.1  # of a seam's distance to those of its runners-up: a smaller one is no better
_USUAL_RIVALS = 10  # the sum of two runners-up's distances, where there are none
_BAND = 256  # rows of the table at a time, which keeps the working memory small


def seam_costs(tiles: Numbers, can_turn: bool, is_inset: bool = False) -> Numbers:
    """Return the cost of each pair of tile edges, as the table for `Puzzle.from_costs`.

    `tiles` is indexed [tile, row, column, channel], from 0 to 255. `is_inset` says that they lack
    their outermost pixels, which lay under a line.
    """
    count, sides = len(tiles), edges_of(tiles, is_inset)
    if can_turn:
        parts = (np.stack(part, 1) for part in zip(*sides, strict=True))
        edges = Edges(*(part.reshape(4 * count, *part.shape[2:]) for part in parts))
        table = _distances(edges, edges, _colour_share(edges, edges))
        _make_symmetric(table)
        table.reshape(count, 4, count, 4)[range(count), :, range(count), :] = np.inf
        return _with_gap(_against_rivals(table), tiles)
    table = np.full((count, 4, count, 4), np.inf, np.float32)
    share = _colour_share(sides[1], sides[3])
    for side in (0, 1):
        block = _distances(sides[side], sides[side + 2], share)
        np.fill_diagonal(block, np.inf)
        table[:, side, :, side + 2] = _against_rivals(block)
        table[:, side + 2, :, side] = block.T
    return _with_gap(table.reshape(4 * count, -1), tiles)


def log_distances(ones: Edges, others: Edges, rows: slice) -> list[Numbers]:
    """Return the log distances in light and in colour, from some edges to all the others."""
    errors = (own[rows, 0] @ other[:, 1].T for own, other in zip(ones, others, strict=True))
    return [np.log(it.astype(np.float32) + _LEAST_ERROR) / 2 for it in errors]


def _colour_share(ones: Edges, others: Edges) -> float:
    """Return the weight of colour against light under which the best mates lead most clearly."""
    light, colour = log_distances(ones, others, slice(None, None, len(ones.light) // _SAMPLE | 1))
    if (is_grey := np.ptp(colour) < 1e-3) or len(others.light) <= _RIVALS:
        return 0 if is_grey else 0.5

    def lead(share: float) -> float:
        best = np.sort(np.partition(light + share * (colour - light), _RIVALS)[:, :_RIVALS])
        temperature = (best[:, -1] - best[:, 1]).mean() + 1e-9
        return float(np.log1p((best[:, 1] - best[:, 0]) / temperature).mean())

    return max(_COLOUR_SHARES, key=lead)


def _distances(ones: Edges, others: Edges, colour_share: float) -> Numbers:
    """Return each pair of edges' weighted geometric mean of distance in light and in colour."""
    table = np.empty((len(ones.light), len(others.light)), np.float32)
    for band in _bands(table):
        light, colour = log_distances(ones, others, band)
        table[band] = np.exp(light + colour_share * (colour - light))
    return table


def _bands(table: Numbers) -> list[slice]:
    """Return slices that take the table's rows a few at a time."""
    return [slice(start, start + _BAND) for start in range(0, len(table), _BAND)]


def _make_symmetric(table: Numbers) -> None:
    """Give each pair of edges the lesser of its two costs, which rounding made differ."""
    for band in _bands(table):
        least = np.minimum(table[band, band.start :], table[band.start :, band].T)
        table[band, band.start :], table[band.start :, band] = least, least.T


def _against_rivals(table: Numbers) -> Numbers:
    """Replace each distance by the log of its ratio to its two edges' second best, and return them.

    Otherwise a smooth edge would fit anything.
    """
    if len(table) < 3:
        table[:] = np.log1p(table / (_USUAL_RIVALS * _LEAST_RATIO))
        return table
    by_row, by_column = (
        np.concatenate([np.partition(view[band], 1)[:, 1] for band in _bands(table)])
        for view in (table, table.T)
    )
    for band in _bands(table):
        ratio = table[band] / (by_row[band, None] + by_column)
        table[band] = np.log1p(ratio / _LEAST_RATIO)
    return table


def gap_tile(tiles: Numbers) -> int | None:
    """Return the index of the one blank tile, which is a sliding puzzle's gap, or None."""
    high, wide = tiles.shape[1:3]
    inner = tiles[:, high // 8 : high - high // 8 : 3, wide // 8 : wide - wide // 8 : 3]
    ranges = np.ptp(inner.reshape(len(tiles), -1, tiles.shape[3]), axis=1).max(1)
    order = np.argsort(ranges)
    is_alone = len(order) > 3 and ranges[order[0]] <= 1 and ranges[order[1]] > _BLANK_SKY
    return int(order[0]) if is_alone else None


def _with_gap(table: Numbers, tiles: Numbers) -> Numbers:
    """Return the costs, with a sliding puzzle's gap fitting any edge as well as a runner-up."""
    if (gap := gap_tile(tiles)) is not None:
        edges = slice(4 * gap, 4 * gap + 4)
        table[edges][np.isfinite(table[edges])] = np.log1p(0.5 / _LEAST_RATIO)
        table[:, edges] = table[edges].T
    return table
