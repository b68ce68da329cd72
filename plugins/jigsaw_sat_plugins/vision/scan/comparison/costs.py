"""How badly each side fits each other side, by shape and by colour.

Nothing is tuned to a box. The sides that plainly fit show how true mates differ in these pictures,
and such differences then count for little. Four measures are taken, and the weights that make the
most squares of four pieces close are the ones that are used.
"""

from itertools import product
from typing import Any

import numpy as np

from jigsaw_sat_plugins.vision.scan.comparison.contacts import contacts
from jigsaw_sat_plugins.vision.scan.comparison.sides import Sides
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Mask

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_SHORTLIST = 20  # mates of each side that are measured closely. All others get the highest cost
_BAND = 512  # sides that are compared with all others at a time, which bounds the memory
_CONFIDENT_SHARE = 75  # per cent of the sides that choose each other: the rest are too doubtful
_NOISE_SHARE = 0.3  # of a true seam's usual distance: a smaller one is no better
_MISFRAMED = 0.6  # the cost of a seam that has the frame at one end on only one of its pieces
# For points at equal steps, the gap, the colours that face each other, and the crossing cuts.
_WEIGHTS = np.array([0.25, 0.35, 0.3, 0.1])
_REWEIGHTINGS, _FACTORS = 2, (2.0, 0.4)  # rounds in which each weight is tried times each factor
_QUICK_SHORTLIST = 4  # mates of each side, among which the confident seams are sought
_QUICK_WEIGHTS = (0.4, 0.2, 2)  # there, beside the points: of colour, crossings and _MISFRAMED
_MISFRAMED_FACTOR = np.float32(5)  # on a distance in the shortlist, in place of _MISFRAMED
# Squared noise: of points and gaps, in hundredths of a width; of Lab; and of `Sides.crossings`.
_POINT_NOISE, _GAP_NOISE, _COLOUR_NOISE, _CROSSING_NOISE = 0.01, 0.2, 2.0, 1.0
_OUTLIER = 2  # times the median squared difference of mates: a larger one is scaled down to it
_SHRINKAGE = (0.2, 100)  # of a covariance's trace: always so much, and so much over the samples
_TOP_PERCENTILE = 99  # of the shortlist's costs: the highest cost in the table
_GLARE = 0.3  # of the mean step of colour across a seam is forgiven: glare may lie on one piece
_LAB_WEIGHTS = np.array([0.6, 1, 1], np.float32)  # of the squared steps of colour
_RIVALS, _RIVAL_WEIGHT = 3, 0.3  # a side's runners-up, and the share of their mean cost taken off

# Pairs of sides, as two arrays.
Seams = tuple[Indices, Indices]


class _Mahalanobis:
    """A squared distance between the features of one side and the mirrored features of another.

    It is Euclidean at first, and a Mahalanobis distance after `learn`.
    """

    def __init__(self, own: Floats, mirrored: Floats, least: float) -> None:
        """Keep each side's features, and the same as its mate would have them.

        `least` is the squared noise of one feature, which sets a floor under the distances.
        """
        self._plain = own.reshape(len(own), -1), mirrored.reshape(len(own), -1)
        self._own, self._mirrored = (it.astype(np.float32) for it in self._plain)
        self._least = least * self._own.shape[1]
        self._noise: float | np.floating[Any] = self._least

    def learn(self, seams: Seams) -> None:
        """Fit the distance to these true seams, so that their usual differences count less."""
        (own, mirrored), ones, others = self._plain, np.hstack(seams), np.hstack(seams[::-1])
        matrix = _whitening(own[ones] - mirrored[others], self._least)
        self._own, self._mirrored = ((it @ matrix).astype(np.float32) for it in self._plain)
        self._noise = self._least + _NOISE_SHARE * np.median(self._squares(seams))

    def band(self, rows: slice) -> Floats:
        """Return the squared distances, plus noise, from a slice of the sides to every side."""
        own, mirrored = self._own[rows], self._mirrored
        squares = np.square(own).sum(1)[:, None] + np.square(mirrored).sum(1) - 2 * own @ mirrored.T
        return np.asarray(np.maximum(squares, 0, out=squares) + np.float32(self._noise))

    def pairs(self, seams: Seams) -> Floats:
        """Return the logarithm of each seam's squared distance plus noise."""
        return np.asarray(np.log(self._squares(seams) + self._noise))

    def _squares(self, seams: Seams) -> Floats:
        return np.asarray(np.square(self._own[seams[0]] - self._mirrored[seams[1]]).sum(1))


def _whitening(gaps: Floats, least: float) -> Floats:
    """Return the whitening matrix of a Mahalanobis distance, from the differences of true mates.

    `gaps` has a row for each pair. Outliers are scaled down, and the covariance is shrunk towards
    the identity, by at least the noise `least`.
    """
    squares = np.square(gaps).sum(1) + least
    gaps = gaps * np.minimum(1, _OUTLIER * np.median(squares) / squares)[:, None] ** 0.5
    covariance = gaps.T @ gaps / len(gaps)
    shrinkage = np.trace(covariance) * (_SHRINKAGE[0] + _SHRINKAGE[1] / len(gaps)) + least
    sizes, axes = np.linalg.eigh(covariance / shrinkage * len(covariance) + np.eye(len(covariance)))
    return np.asarray(axes / sizes**0.5)


class Comparison:
    """Distances between all the sides, by shape and colour, from which the seams' costs come."""

    def __init__(self, sides: Sides, known: Seams | None = None) -> None:
        """Set up the distances, and fit them to the `known` seams, or else to confident ones."""
        self._sides, self._count = sides, len(sides.shapes)
        tints = sides.colours.reshape(self._count, -1, 4, 3).mean(2)
        points = sides.shapes.reshape(self._count, -1, 2).mean(2)
        mirrored, crossings = -points[:, ::-1], sides.crossings
        self._points = _Mahalanobis(points.view(float), mirrored.view(float), _POINT_NOISE)
        self._colour = _Mahalanobis(tints, tints[:, ::-1], _COLOUR_NOISE)
        self._crossing = _Mahalanobis(crossings, crossings[:, [1, 0, 3, 2]], _CROSSING_NOISE)
        self._known = known or self.confident_seams()
        for measure in (self._points, self._colour, self._crossing):
            measure.learn(self._known)

    def confident_seams(self) -> Seams:
        """Return the seams that are most surely true: the cheaper of the mutual best matches."""
        seams, (colour, crossing, frame) = self._shortlist(_QUICK_SHORTLIST), _QUICK_WEIGHTS
        costs = self._points.pairs(seams) + colour * self._colour.pairs(seams)
        for_frame = frame * _MISFRAMED * self._misframed(seams)
        costs += crossing * self._crossing.pairs(seams) + for_frame
        is_confident = _Ranking(seams, self._count).are_confident(costs)
        return seams[0][is_confident], seams[1][is_confident]

    def least_costs(self, first: int) -> Floats:
        """Return each side's least log shape distance to those before `first`, from `first` on."""
        bands = (slice(at, at + _BAND) for at in range(first, self._count, _BAND))
        least = np.concatenate([self._points.band(it)[:, :first].min(1) for it in bands])
        return np.asarray(np.log(least))

    def table(self) -> Floats:
        """Return the cost of every pair of sides, as the square table for `Puzzle.from_costs`."""
        seams = self._shortlist(_SHORTLIST)
        ranking, misframed = _Ranking(seams, self._count), _MISFRAMED * self._misframed(seams)
        measures = self._measures(seams)

        def costs(weights: Floats) -> Floats:
            return ranking.against_rivals(measures @ (weights / weights.sum()) + misframed)

        weights, most = _WEIGHTS, ranking.agreement(costs(_WEIGHTS))
        changes = [change for factor in _FACTORS for change in factor ** np.eye(4)]
        for _, change in product(range(_REWEIGHTINGS), changes):
            if (agreement := ranking.agreement(costs(weights * change))) > most + 1:
                weights, most = weights * change, agreement
        found = costs(weights) - costs(weights).min()
        table = np.full((self._count,) * 2, np.percentile(found, _TOP_PERCENTILE) or 1, np.float32)
        table[seams] = table[seams[::-1]] = np.minimum(found, table[0, 0])
        return table

    def _measures(self, seams: Seams) -> Floats:
        """Return the logs of each seam's four distances: points, gap, colour and crossings."""
        usual_gaps, usual_steps = self._closely(self._known)
        mean = np.median(usual_gaps, 0)
        matrix = _whitening(usual_gaps - mean, _GAP_NOISE).astype(np.float32)
        found = []
        for at in range(0, len(seams[0]), _BAND):
            gaps, steps = self._closely((seams[0][at : at + _BAND], seams[1][at : at + _BAND]))
            found.append([np.square((gaps - mean) @ matrix).sum(1), steps])
        usual = np.median(np.square((usual_gaps - mean) @ matrix).sum(1)), np.median(usual_steps)
        noise = _NOISE_SHARE * np.array(usual)[:, None]
        gaps, steps = np.log(np.hstack(found) + noise + _GAP_NOISE)
        return np.stack([self._points.pairs(seams), gaps, steps, self._crossing.pairs(seams)], 1)

    def _closely(self, seams: Seams) -> tuple[Floats, Floats]:
        """Align each seam's sides, and return its gap at each point and its colour distance."""
        shapes, colours, _, bulges = self._sides
        tabs, blanks = np.where(bulges[seams[0]] > bulges[seams[1]], seams, seams[::-1])
        met = contacts(shapes[tabs], shapes[blanks])
        steps = colours[tabs, 1:-1] - colours[blanks[:, None], met.facing]
        steps -= _GLARE * steps.mean(1, keepdims=True)
        squares = np.square(steps) @ _LAB_WEIGHTS
        return met.widths, np.sqrt(squares + 1).mean(1) ** 2

    def _misframed(self, seams: Seams) -> Indices:
        """Return at how many of its ends each seam has a flat side on only one of its pieces."""
        framing = self._sides.framing
        return np.asarray((framing[seams[0]] != framing[seams[1], ::-1]).sum(1))

    def _shortlist(self, most: int) -> Seams:
        """Return the seams of each side with its `most` likeliest mates, the lower side first."""
        count, is_flat, most = self._count, self._sides.is_flat, min(most, self._count - 1)
        framings = self._sides.framing @ [1, 2]
        penalties = np.where(np.c_[[0, 2, 1, 3]] == framings, 1, _MISFRAMED_FACTOR)
        penalties[:, is_flat] = np.inf
        found = []
        for start in range(0, count, _BAND):
            band, rows = slice(start, start + _BAND), np.arange(count)[start : start + _BAND, None]
            costs = self._points.band(band) * np.sqrt(self._colour.band(band))
            costs = costs * penalties[framings[band]]
            np.put_along_axis(costs, rows // 4 * 4 + np.arange(4), np.inf, 1)
            mates = np.argpartition(costs, most, axis=1)[:, :most]
            is_kept = np.isfinite(np.take_along_axis(costs, mates, 1)) & ~is_flat[rows]
            found.append((np.minimum(rows, mates) * count + np.maximum(rows, mates))[is_kept])
        ones, others = np.divmod(np.unique(np.concatenate(found)), count)
        return ones, others


class _Ranking:
    """An index of candidate seams by their sides, for finding each side's cheapest mates."""

    def __init__(self, seams: Seams, count: int) -> None:
        self._seams, sides = seams, np.hstack(seams)
        order = np.argsort(sides, kind="stable")
        ranks = np.arange(len(order)) - np.searchsorted(sides[order], sides[order])
        # [side, place]: a seam's index, or one past the last where the side has no more.
        self._filed = np.full((count, max(1 + _RIVALS, ranks.max() + 1)), len(seams[0]))
        self._filed[sides[order], ranks] = order % len(seams[0])

    def _by_side(self, costs: Floats) -> Floats:
        """Return the seams' costs as a row for each side, padded with a cost above them all."""
        return np.append(costs, costs.max() + 1e-6).astype(np.float32)[self._filed]

    def against_rivals(self, costs: Floats) -> Floats:
        """Return each seam's cost, less a share of what the runners-up of its two sides cost.

        That is fair to a side that is worn, and so is far from all its mates.
        """
        usual = np.sort(self._by_side(costs))[:, 1 : 1 + _RIVALS].mean(1)
        return np.asarray(costs - _RIVAL_WEIGHT * (usual[self._seams[0]] + usual[self._seams[1]]))

    def _best_mates(self, costs: Floats) -> Indices:
        """Return each side's cheapest mate, or the side itself if it has none."""
        sides = np.arange(len(self._filed))
        best = self._filed[sides, self._by_side(costs).argmin(1)]
        mates = np.add(*self._seams).take(best, mode="clip") - sides
        return np.where(best < len(costs), mates, sides)

    def are_confident(self, costs: Floats) -> Mask:
        """Return a mask of the cheaper seams among the mutual best matches."""
        best, (ones, others) = self._best_mates(costs), self._seams
        is_mutual = (best[ones] == others) & (best[others] == ones) | (costs == costs.min())
        return np.asarray(is_mutual & (costs <= np.percentile(costs[is_mutual], _CONFIDENT_SHARE)))

    def agreement(self, costs: Floats) -> int:
        """Score how consistent the costs are, by following each side to its cheapest mate.

        The score is the number of sides with a mutual best match, plus the number that lead round a
        square of four pieces and back.
        """
        best = self._best_mates(costs)
        sides = here = np.arange(len(best))
        is_mutual, has_mate = (best[best] == sides) & (best != sides), best != sides
        for _ in range(4):
            has_mate &= best[here] != here
            here = best[here] // 4 * 4 + (best[here] - 1) % 4
        return int((has_mate & (here == sides)).sum() + is_mutual.sum())
