"""Finding the rows and columns of pieces that are already laid, from the heat map of their centres.

A cell is column + row * 1j. A grid gives the position of each of its cells' centres, in pixels.
"""

from typing import NamedTuple

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Mask, Points
from jigsaw_sat_plugins.vision.scan.detection.network import CENTRE, CORE, MASK

STEPS = np.array([-1j, 1, 1j, -1])  # to the cell beyond each side, clockwise from the top
CORNERS = (-0.5 - 0.5j) * 1j ** np.arange(4)  # of a cell, where each of its sides begins
SPREAD = 1.5  # cells: with a smaller deviation in some direction, they show no perspective

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_LEAST_PEAK = -0.9  # the logit of a centre
_SHARPNESS = 3  # the power of a peak's height that is its weight, since a picture makes low ones
_APART = 0.3  # widths: a lower peak that is so near is the same centre
_NEIGHBOURS = (0.68, 1.38)  # widths between the centres of two joined pieces
# Points between two centres, which lie at 0 and 1: along the way, and across the seam.
_SEAM = np.r_[
    np.linspace(0.32, 0.68, 15), (np.c_[0.44:0.56:3j] + np.linspace(-0.28j, 0.28j, 8)).ravel()
]
_SOLID = 0.85  # of those show no ground, if the pieces are joined
_GROUND = -1.5  # the logit below which the ground shows, and not just a dark tab or a seam
_MIDDLE = 0.14 * np.r_[0, STEPS]  # steps from a centre: a hole shows the ground there
# Steps: a peak so near to where a cell is expected is its centre. So is a clear one within the
# second distance, if no other cell is found, since a deep blank pushes the peak aside.
_STRAY, _FAR_STRAY = 0.3, 0.45
_OVERLAP = 0.6  # steps: two cells can't lie so near
_LEAST_STEP = 0.4  # widths, however far away a cell lies
_STIFFNESS = (0.001, 0.1, 0.1)  # of the plane's place and steps, against the nearest cells'
_FADED = 1e-3  # a weight at which the nearest cell, some four cells away, counts no more
STRONG = 0.25  # the weight of a centre that is marked clearly


class Grid(NamedTuple):
    """The cells of one laid part."""

    cells: Points
    centres: Points
    weights: Floats  # how surely the network marked each centre. Those with 0 are interpolated
    steps: Points  # the usual way to the next column, and to the next row

    def at(self, cells: Points) -> Points:
        """Return the pixels of any points of the grid.

        The whole grid is a plane in perspective. A locally weighted linear regression adds how the
        nearest cells stray from that, since a strip may bend.
        """
        is_marked = self.weights > 0
        known, centres = self.cells[is_marked], self.centres[is_marked]
        weights = self.weights[is_marked]
        plane = np.vstack([curves.as_pairs(np.r_[self.steps, 0]).T, [0, 0, 1]])
        if np.linalg.eigvalsh(np.cov(known.real, known.imag, aweights=weights))[0] > SPREAD**2:
            is_strong = weights >= min(float(np.median(weights)), STRONG)
            plane = curves.fitted(known[is_strong], centres[is_strong], 0)
        errors = centres - curves.projected(known, plane)
        errors -= (shift := np.average(errors, weights=weights))
        offsets = known - cells[:, None]
        terms = np.stack([np.ones(offsets.shape), offsets.real, offsets.imag], 1)
        weighted = terms * weights / (1 + np.square(terms[:, 1:]).sum(1, keepdims=True) / 2) ** 3
        weighted /= weighted[:, :1].max(2, keepdims=True).clip(_FADED)
        normal = weighted @ terms.swapaxes(1, 2) + np.diag(_STIFFNESS)
        strays = np.linalg.solve(normal, (weighted @ errors)[..., None])[:, 0, 0]
        return np.asarray(curves.projected(cells, plane) + shift + strays)


def peaks_of(logits: Floats, reach: float, least: float = _LEAST_PEAK) -> Points:
    """Return the peaks of a heat map that are the highest within `reach` pixels."""
    heat = cv2.blur(logits, (3, 3))
    around = cv2.dilate(heat, np.ones((2 * max(1, round(reach)) + 1,) * 2, np.uint8))
    found = cv2.findNonZero(((heat >= around) & (heat > least)).view(np.uint8))
    return np.zeros(0, complex) if found is None else curves.as_points(found)


def weights_of(logits: Floats, centres: Points) -> Floats:
    """Return how far each peak of the centres' heat map can be trusted, from 0 to 1."""
    heat = logits[CENTRE][centres.imag.astype(int), centres.real.astype(int)]
    return np.asarray((1 + np.exp(-heat)) ** -_SHARPNESS)


def centres_in(logits: Floats, width: float) -> Points:
    """Return the centres of all the pieces that the network marks, loose or laid."""
    return peaks_of(logits[CENTRE], _APART * width)


def joined_pairs(logits: Floats, centres: Points, width: float) -> Indices:
    """Return the pairs of these centres whose pieces are joined, as [2, pair].

    Joined pieces lie about a width apart, share a core, and leave no ground between them.
    """
    pairs = np.zeros((2, 0), int)
    if len(centres) > 1:
        matches = cv2.BFMatcher().knnMatch(points := curves.as_pairs(centres), points, 7)
        near = [it for own in matches for it in own if it.queryIdx < it.trainIdx]
        least, most = width * np.array(_NEIGHBOURS)
        found = [(it.queryIdx, it.trainIdx) for it in near if least < it.distance < most]
        pairs = np.array(found, int).reshape(-1, 2).T
    pairs = pairs[:, _is_solid(logits, *centres[pairs])]
    if pairs.size:
        labels = cv2.connectedComponents((logits[CORE] > 0).view(np.uint8), connectivity=4)[1]
        one, other = np.asarray(labels)[centres.imag.astype(int), centres.real.astype(int)][pairs]
        pairs = pairs[:, (one == other) & (one > 0)]
    return pairs


def grids_in(logits: Floats, width: float) -> list[Grid]:
    """Return a grid for each laid part in the logits, whose pieces are `width` pixels wide."""
    pairs = joined_pairs(logits, centres := centres_in(logits, width), width)
    weights, grids = weights_of(logits, centres), list[Grid]()
    while (pairs := pairs[:, (weights[pairs] > 0).all(0)]).size:
        # The seed is a clear pair whose pieces have many neighbours, in two directions only.
        steps = centres[pairs[1]] - centres[pairs[0]]
        votes = np.zeros(len(centres), complex)
        np.add.at(votes, pairs, np.tile(curves.unit(steps) ** 4, (2, 1)))
        merits = (votes[pairs].sum(0) * curves.unit(steps).conj() ** 4).real
        seed = pairs[:, (merits * weights[pairs].min(0)).argmax()]
        weights[seed] = 0
        step = centres[seed[1]] - centres[seed[0]]
        across = np.array([step, 1j * step * np.clip(width / abs(step), 0.9, 1.1) ** 2])
        grid = Grid(np.array([0j, 1]), centres[seed], np.ones(2), across)
        taken = np.concatenate([centres[:0], *(it.centres for it in grids)])
        if not (abs(taken[:, None] - grid.centres) < _OVERLAP * width).any():
            grids.append(_upright(_grown(grid, centres, weights, logits, width, taken)))
    return grids


def _grown(
    grid: Grid, centres: Points, weights: Floats, logits: Floats, width: float, taken: Points
) -> Grid:
    """Return the grid with every cell that can be reached from it. Their `weights` are set to 0.

    It grows through the clear centres first, as along an open edge. Only then does it take faint
    ones, and cross cardboard that shows none. It keeps off the centres that are `taken`.
    """
    tried = np.zeros(0, complex)  # cells that have no clear centre, by the grid so far
    while len(cells := np.setdiff1d(grid.cells[:, None] + STEPS, grid.cells)):
        is_guessing = not len(fresh := np.setdiff1d(cells, tried))
        cells = cells if is_guessing else fresh
        expected = grid.at(cells)
        index, beside = np.nonzero(abs(cells[:, None] - grid.cells) == 1)
        steps = np.bincount(index, abs(expected[index] - grid.centres[beside])) / np.bincount(index)
        nearest = abs(expected[:, None] - centres).argmin(1)
        stray = np.where(is_guessing & (weights[nearest] > STRONG), _FAR_STRAY, _STRAY)
        own = weights[nearest] * (abs(centres[nearest] - expected) < stray * steps)
        found = np.where(own > 0, centres[nearest], expected)
        is_laid = np.bincount(index, _is_solid(logits, found[index], grid.centres[beside])) > 0
        middles = curves.sampled(logits[MASK], found[:, None] + steps[:, None] * _MIDDLE)
        is_laid &= ((own > STRONG) | ((middles > 0).sum(1) > 3)) & _is_inside(found, logits)
        is_laid &= steps > _LEAST_STEP * width
        gaps = abs(found[:, None] - np.r_[found, grid.centres, taken]) < _OVERLAP * steps[:, None]
        is_laid &= ~np.tril(gaps[:, : len(found)] & is_laid, -1).any(1)
        is_laid &= ~gaps[:, len(found) :].any(1)
        if (is_laid & (own > STRONG)).any() or not is_guessing:
            is_laid &= own > STRONG
        elif not is_laid.any():
            break
        weights[nearest[is_laid & (own > 0)]] = 0
        tried = np.r_[tried, cells]
        added = (it[is_laid] for it in (cells, found, own))
        grid = _with_steps(Grid._make([*map(np.append, grid, added), grid.steps]))
    return grid


def _with_steps(grid: Grid) -> Grid:
    """Return the grid with the mean steps between its cells, for those that it shows."""
    cells, centres = grid.cells[grid.weights > 0], grid.centres[grid.weights > 0]
    steps = grid.steps.copy()
    for axis, step in enumerate((1, 1j)):
        _, starts, ends = np.intersect1d(cells + step, cells, return_indices=True)
        if len(starts):
            steps[axis] = (centres[ends] - centres[starts]).mean()
        elif axis:
            steps[1] = 1j * curves.unit(steps[:1])[0] * abs(steps[1])
    return grid._replace(steps=steps)


def _upright(grid: Grid) -> Grid:
    """Return the grid with its rows running as nearly as can be across the picture."""
    cells, (across, down) = grid.cells, grid.steps
    for _ in range(round(np.angle(across) / (np.pi / 2)) % 4):
        cells, across, down = 1j * cells, -down, across
    return grid._replace(cells=cells, steps=np.array([across, down]))


def _is_solid(logits: Floats, ones: Points, others: Points) -> Mask:
    """Return whether cardboard fills the space between each pair of centres."""
    if not len(ones):
        return np.zeros(0, bool)
    points = ones[:, None] + (others - ones)[:, None] * _SEAM
    return np.asarray((curves.sampled(logits[MASK], points) > _GROUND).mean(1) >= _SOLID)


def _is_inside(points: Points, logits: Floats) -> Mask:
    high, wide = logits.shape[1:]
    offsets = points - complex(wide, high) / 2
    return np.asarray((abs(offsets.real) < wide / 2) & (abs(offsets.imag) < high / 2))
