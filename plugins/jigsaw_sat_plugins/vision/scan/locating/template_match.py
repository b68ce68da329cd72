"""Finding the likeliest places of each piece on a rectified lid, by template matching.

A small square from the middle of the piece is compared with every place at once. The best few
places are then compared with all of the piece, in finer detail.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Points
from jigsaw_sat_plugins.vision.scan.locating.patches import FINE, GRID, Lid, Patches

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_COARSE, _SQUARE = 7, 7  # pixels to a piece's width, and to the side of its small square
_CHOICES = (6, 200)  # places of one piece, at least and at most
_BAND = 8_000_000  # distances that are held at a time
_PLAIN = 3.0  # Lab units: a contrast below this is noise, and is not stretched to match a pattern
_MEAN_SPREADS = (110, 40)  # Lab units between mean colours: before the lid is tinted, and after
_NOISE = 0.06  # a smaller distance is no better
_APART = 0.55  # of a width: nearer places are the same
_STEPS = np.array([0, 1, -1, 1j, -1j])
_STEP_SIZES = (0.08, 0.05, 0.025)  # widths by which a place may move, in each round of refining
_MOST_LEAD = 1.5  # a larger lead proves no more
_BLUR, _FILL_BLUR, _FILL_WEIGHT = 0.9, 4, 0.01  # sigmas in pixels; the faint wide one fills blanks


class Places(NamedTuple):
    """Each piece's candidate places on the lid, as [piece, choice] with the best first."""

    where: Points
    turns: Indices  # quarter turns clockwise, from having its first side on top
    costs: Floats  # logarithms of distances. A repeat of a better choice costs infinity

    @property
    def leads(self) -> Floats:
        """How much less each piece's best place costs than its second best, up to a limit."""
        return np.minimum(self.costs[:, 1] - self.costs[:, 0], _MOST_LEAD)


def places_of(patches: Patches, lid: Lid, tries: int) -> Places:
    """Return the likeliest places and turns of each piece on the lid, with their costs.

    About `tries` places are compared closely in all, so a few pieces each get more.
    """
    choices = int(np.clip(tries // len(patches.masks), *_CHOICES))
    where, turns = _coarse_places(patches, lid, choices)
    colours, least = lid.colours(FINE), lid.corners()[0]
    costs = np.zeros(where.shape)
    for piece, (own, mask) in enumerate(zip(*patches, strict=True)):
        is_on = mask > 0.5
        arms = GRID[is_on] * 1j ** turns[piece, :, None, None]
        for step in _STEP_SIZES:
            tried = where[piece, :, None] + step * _STEPS
            points = FINE * (tried[..., None] + arms - least)
            seen = curves.sampled(colours, points.reshape(tried.size, -1))
            near = costs_of(own[is_on], seen, lid).reshape(tried.shape)
            where[piece], costs[piece] = tried[range(len(tried)), near.argmin(1)], near.min(1)
    found = _ranked(Places(where, turns, costs))
    is_same = abs(found.where[:, :, None] - found.where[:, None]) < _APART
    is_same &= found.turns[:, :, None] == found.turns[:, None]
    found.costs[np.tril(is_same, -1).any(2)] = np.inf
    return _ranked(found)


def costs_of(own: Floats, seen: Floats, lid: Lid) -> Floats:
    """Return the log distance from a piece's colours to those at each of some places on the lid.

    The distance comes from their normalised cross-correlation, and the difference of their means.
    `own` is [point, 3], and `seen` is [..., point, 3].
    """
    weights = np.full(len(own), 1 / len(own), np.float32)
    own_mean, means = weights @ own, weights @ seen
    flat, pattern = seen.reshape(*seen.shape[:-2], -1), (own - own_mean).ravel()
    own_square = pattern @ pattern / len(own)
    squares = np.einsum("...i,...i", flat, flat) / len(own) - np.square(means).sum(-1)
    own_scale, scales = own_square + _PLAIN**2, squares + _PLAIN**2
    correlation = flat @ pattern / len(own) / np.sqrt(own_scale * scales)
    apart = np.square((means - own_mean) / _MEAN_SPREADS[lid.tint is not None]).sum(-1)
    distances = own_square / own_scale + squares / scales - 2 * correlation + apart
    return np.asarray(np.log(distances + _NOISE))


def _ranked(places: Places) -> Places:
    """Return the places with each piece's choices sorted by cost, the cheapest first."""
    order = places.costs.argsort(1)
    return Places._make(np.take_along_axis(it, order, 1) for it in places)


def _coarse_places(patches: Patches, lid: Lid, choices: int) -> tuple[Points, Indices]:
    """Return each piece's best few places and turns, from matching a small square of it everywhere.

    For one turn, no two places lie in the same block of the lid, which is one piece wide.
    """
    spread, colours = _MEAN_SPREADS[lid.tint is not None], lid.colours(_COARSE)
    # A piece at the picture's edge has its whole square, and the last block is full.
    before, after = _SQUARE // 2, _SQUARE // 2 + _COARSE - 1
    padded = cv2.copyMakeBorder(colours, before, after, before, after, cv2.BORDER_REPLICATE)
    windows = sliding_window_view(np.asarray(padded, np.float32), (_SQUARE, _SQUARE, 3))[:, :, 0]
    high, wide = (it // _COARSE for it in windows.shape[:2])
    blocks = windows[: high * _COARSE, : wide * _COARSE].reshape(high, _COARSE, wide, _COARSE, -1)
    # [block, place in it, feature]
    seen = _features(blocks.swapaxes(1, 2).reshape(-1, _SQUARE**2, 3), spread)
    seen[:, -1] = -0.5 * np.einsum("ij,ij->i", seen, seen)
    own = _features(_squares(patches).reshape(-1, _SQUARE**2, 3), spread)
    own[:, -1] = 1
    where, turns, step = [], [], 4 * max(4, _BAND // len(seen) // 4)
    for first in range(0, len(own), step):
        merits = (own[first : first + step] @ seen.T).reshape(-1, 4 * high * wide, _COARSE**2)
        inner = merits.argmax(2)
        best = np.take_along_axis(merits, inner[..., None], 2)[..., 0]
        kept = np.argsort(-best, 1)[:, :choices]
        turn, row, column = np.unravel_index(kept, (4, high, wide))
        down, across = np.divmod(np.take_along_axis(inner, kept, 1), _COARSE)
        where.append(column + 1j * row + (across + 1j * down) / _COARSE)
        turns.append(turn)
    return lid.corners()[0] + np.concatenate(where), np.concatenate(turns)


def _squares(patches: Patches) -> Floats:
    """Return a small square from the middle of each piece, in all four turns.

    The shape is [piece, turn, row, column, 3]. A blank is filled with the colours around it.
    """
    axis = (np.arange(_SQUARE) - _SQUARE // 2) / _COARSE
    points, found = FINE * (axis + 1j * axis[:, None] - GRID[0, 0]), []
    for colours, mask in zip(*patches, strict=True):
        weighed = np.dstack([colours * mask[..., None], mask])
        fill = _FILL_WEIGHT * cv2.GaussianBlur(weighed, (0, 0), _FILL_BLUR)
        square = curves.sampled(cv2.GaussianBlur(weighed, (0, 0), _BLUR) + fill, points)
        found.append([np.rot90(square[..., :3] / square[..., 3:], -turn) for turn in range(4)])
    return np.array(found)


def _features(squares: Floats, spread: float) -> Floats:
    """Return a vector for each square, such that squared distances are those behind `costs_of`.

    Each ends with a spare column of zeros.
    """
    points = squares.shape[1]
    means = np.full(points, 1 / points, np.float32) @ squares
    found = np.zeros((len(squares), 3 * points + 4), np.float32)
    pattern = np.subtract(squares.reshape(len(squares), -1), np.tile(means, points), found[:, :-4])
    pattern /= np.sqrt(np.einsum("ij,ij->i", pattern, pattern) + points * _PLAIN**2)[:, None]
    found[:, -4:-1] = means / spread
    return found
