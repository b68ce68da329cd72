"""How badly the edges of a photograph's tiles fit one another.

Across a true seam, colours go on changing much as they do just inside the edge. So each edge
predicts the pixels beyond it, and another edge is scored by its Mahalanobis distance from that
prediction (Gallagher, 2012). The same is done for the changes along the edge (Son et al., 2016).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float64]

_NOISE = 0.25  # in squared levels of 255: no prediction is taken to be surer than this
_SLOPE = 0.2  # how much of a pixel's own slope is carried on; the rest is the edge's mean slope
_ALONG = 0.4  # the weight of the changes along an edge
_FLOOR = 0.5  # is added to each distance, so that blank tiles are alike and not infinitely sure
_BAND = 256  # rows of the table at a time, which keeps the working memory small


def seam_costs(tiles: NDArray[Any], can_turn: bool) -> NDArray[np.float32]:
    """The table for `Puzzle.from_costs`. Tiles are [tile, row, column, channel], from 0 to 255."""
    count = len(tiles)
    # For each side: [tile, depth, pixel, channel], with the pixels read clockwise.
    sides = [np.rot90(tiles, side, (1, 2))[:, :2].astype(float) for side in range(4)]
    if can_turn:
        strips = np.stack(sides, 1).reshape(4 * count, *sides[0].shape[1:])
        table = _distances(strips, strips)
        _add_transpose(table)
        table.reshape(count, 4, count, 4)[range(count), :, range(count), :] = np.inf
        return _against_rivals(table)
    table = np.full((count, 4, count, 4), np.inf, np.float32)
    for side in (0, 1):
        one, other = sides[side], sides[side + 2]
        block = _distances(one, other) + _distances(other, one).T
        np.fill_diagonal(block, np.inf)
        table[:, side, :, side + 2] = _against_rivals(block)
        table[:, side + 2, :, side] = block.T
    return table.reshape(4 * count, -1)


def _distances(strips: Pixels, others: Pixels) -> NDArray[np.float32]:
    """How far each of the others lies from what each strip predicts."""
    beyond = others[:, 0, ::-1]
    across = _terms(strips, beyond)
    along = _terms(np.diff(strips, axis=2), np.diff(beyond, axis=1))
    left, right = np.hstack([across[0], _ALONG * along[0]]), np.hstack([across[1], along[1]])
    table = np.empty((len(left), len(right)), np.float32)
    for start in range(0, len(left), _BAND):
        band = table[start : start + _BAND]
        band[:] = left[start : start + _BAND] @ right.T
        np.sqrt(np.maximum(band, 0, out=band), out=band)
    return table


def _terms(strips: Pixels, beyond: Pixels) -> tuple[Pixels, Pixels]:
    """The squared distance, multiplied out so that one matrix product gives it for all pairs."""
    slopes = strips[:, 0] - strips[:, 1]
    mean = slopes.mean(1, keepdims=True)
    spread = (slopes - mean).swapaxes(1, 2) @ (slopes - mean) / slopes.shape[1]
    weights = np.linalg.inv(spread + _NOISE * np.eye(slopes.shape[2]))
    predicted = strips[:, 0] + mean + _SLOPE * (slopes - mean)
    weighted = predicted @ weights
    left = weights, -2 * weighted, (weighted * predicted).sum((1, 2))
    right = beyond.swapaxes(1, 2) @ beyond, beyond, np.ones(len(beyond))
    return _side_by_side(*left), _side_by_side(*right)


def _side_by_side(*parts: Pixels) -> Pixels:
    return np.hstack([part.reshape(len(part), -1) for part in parts])


def _add_transpose(table: NDArray[np.float32]) -> None:
    for start in range(0, len(table), _BAND):
        band = slice(start, start + _BAND)
        total = table[band, start:] + table[start:, band].T
        table[band, start:], table[start:, band] = total, total.T


def _against_rivals(table: NDArray[np.float32]) -> NDArray[np.float32]:
    """Divide each cost, in place, by its two edges' second best: a smooth edge fits anything."""
    if len(table) < 3:
        return table
    bands = [slice(start, start + _BAND) for start in range(0, len(table), _BAND)]
    by_row, by_column = (
        np.concatenate([np.partition(view[band], 1)[:, 1] for band in bands]) + _FLOOR
        for view in (table, table.T)
    )
    for band in bands:
        ratio = (table[band] + _FLOOR) / (by_row[band, None] + by_column)
        table[band] = np.log1p(ratio)  # so that a few bad seams don't outweigh all the others
    return table
