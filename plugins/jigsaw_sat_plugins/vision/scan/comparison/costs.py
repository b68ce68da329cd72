"""How badly each side fits each other side, by shape and by colour.

Nothing is tuned to a box. Seams that are known show how true mates differ in these pictures, and
such differences then count for little. They also give the weights of the five measures.
"""

import numpy as np

from jigsaw_sat_plugins.vision.scan.comparison.contacts import contacts
from jigsaw_sat_plugins.vision.scan.comparison.distances import (
    NOISE_SHARE,
    Mahalanobis,
    Seams,
    whitening,
)
from jigsaw_sat_plugins.vision.scan.comparison.sides import Sides
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_BAND = 512  # sides that are compared with all others at a time, which bounds the memory
_QUICK_SHORTLIST = 4  # mates of each side, among which the mutual best matches are sought
_CONFIDENT_SHARE = 75  # per cent of the sides that choose each other: the rest are too doubtful
# The usual weights of the measures: points, colours, a frame at one end on only one of the pieces,
# and after alignment the gap and the colours that face each other. The first three are quick.
_USUAL_WEIGHTS = np.array([2.5, 2.5, 4.5, 3.5, 2])
_QUICK_WEIGHTS = np.array([3, 2, 5], np.float32)
_LEAST_WEIGHT = 0.1  # no measure counts in reverse
_NEWTON_STEPS = 8  # that fit the weights to a box
# Squared noise: of points and gaps, in hundredths of a width; and of Lab.
_POINT_NOISE, _GAP_NOISE, _COLOUR_NOISE = 0.01, 0.2, 2.0
_CROSSING_WEIGHT = 1 / 4  # of `Sides.crossings`, beside the points
_TOP_PERCENTILE = 25  # of all pairs' costs: that of a random tab and blank, and the table's highest
_GLARE = 0.3  # of the mean step of colour across a seam is forgiven: glare may lie on one piece
_LAB_WEIGHTS = np.array([0.6, 1, 1], np.float32)  # of the squared steps of colour
_RIVALS, _RIVAL_WEIGHT = 3, 0.3  # a side's runners-up, and the share of their mean cost taken off


class Comparison:
    """Distances between all the sides, by shape and colour, from which the seams' costs come."""

    def __init__(self, sides: Sides, known: Seams | None = None) -> None:
        """Set up the distances, and fit them to the `known` seams, if there are any."""
        self._sides, self._count = sides, len(sides.shapes)
        tints = sides.colours.reshape(self._count, -1, 3, 3).mean(2)
        points = sides.shapes.reshape(self._count, -1, 2).mean(2)
        crossings = _CROSSING_WEIGHT * (sides.crossings - sides.crossings.mean(0))
        crossed = crossings[:, [1, 0, 3, 2]]
        if known is not None:  # by the die, a long cut is continued by a long one or by a short one
            crossed *= np.sign((crossings[known] * crossed[known[::-1]]).sum((0, 1)))
        own = np.c_[points.view(float), crossings]
        mirrored = np.c_[(-points[:, ::-1]).view(float), crossed]
        width = own.shape[1] - 4 * (known is None)
        self._points = Mahalanobis(own[:, :width], mirrored[:, :width], _POINT_NOISE)
        self._colour = Mahalanobis(tints, tints[:, ::-1], _COLOUR_NOISE)
        self._framing = sides.framing
        if known is not None:
            self._points.learn(known, ~sides.is_hidden)
            self._colour.learn(known, ~sides.is_hidden)

    def mutual_matches(self) -> Seams:
        """Return the cheaper of the seams whose two sides are each other's best match."""
        table = self._quick_table(_QUICK_WEIGHTS, self._sides.owners)
        seams = _shortlist(table, _QUICK_SHORTLIST)
        ranking = _Ranking(seams, self._count)
        costs = table[*seams] - _RIVAL_WEIGHT * ranking.runners_up(table[*seams])[seams].sum(0)
        is_mutual = (ranking.by_side(costs).min(1)[seams] == costs).all(0)
        return seams[:, is_mutual & (costs <= np.percentile(costs[is_mutual], _CONFIDENT_SHARE))]

    def least_costs(self, first: int) -> Floats:
        """Return each side's least log shape distance to those before `first`, from `first` on."""
        bands = (slice(at, at + _BAND) for at in range(first, self._count, _BAND))
        return np.concatenate([self._points.band(it, slice(first)).min(1) for it in bands])

    def table(self, known: Seams, mates: int, weights: Floats | None) -> tuple[Floats, Floats]:
        """Return the cost of every pair of sides, and the measures' weights in this box.

        So many `mates` of each side are measured closely. For all others, the cost is predicted
        from the quick measures, which stand in for all five with the `weights` so far. If there
        are none, the usual ones stay: the first seams were chosen by the measures themselves.
        """
        is_first, weights = weights is None, _USUAL_WEIGHTS if weights is None else weights
        table = self._quick_table(weights[:3] + np.r_[weights[3:], 0], np.arange(self._count) // 4)
        ranking = _Ranking(seams := _shortlist(table, mates), self._count)
        measures = np.c_[self._quick_measures(seams), self._close_measures(seams, known)]
        weights = weights if is_first else ranking.fitted_weights(measures, known)
        costs = measures @ weights
        quick, usual = table[*seams], _RIVAL_WEIGHT * ranking.runners_up(costs).astype(np.float32)
        table *= (slope := np.float32(costs.std() / (quick.std() or 1) or 1))
        table += np.float32((costs - slope * quick).mean())
        table[*seams] = table[*seams[::-1]] = costs
        for start in range(0, self._count, _BAND):
            table[start : start + _BAND] -= usual[start : start + _BAND, None] + usual
        rows = np.flatnonzero(self._sides.is_open)
        listed, sample = table[*seams], table[rows[:: 1 + len(rows) // _BAND]]
        highest = max(listed.max(), np.percentile(sample[sample < np.inf], _TOP_PERCENTILE))
        table.clip(listed.min(), highest, out=table)
        table -= listed.min()
        return table, weights

    def _quick_measures(self, seams: Seams) -> Floats:
        """Return the first three measures of each seam, as [seam, measure]."""
        misframed = (self._framing[seams[0]] != self._framing[seams[1], ::-1]).sum(1)
        return np.stack([self._points.pairs(seams), self._colour.pairs(seams), misframed], 1)

    def _close_measures(self, seams: Seams, known: Seams) -> Floats:
        """Return the logs of each seam's distances after alignment: of its gap, and of colour."""
        usual_gaps, usual_steps = self._closely(known)
        mean = np.median(usual_gaps, 0)
        matrix = whitening(usual_gaps - mean, _GAP_NOISE).astype(np.float32)
        found = []
        for at in range(0, seams.shape[1], _BAND):
            gaps, steps = self._closely(seams[:, at : at + _BAND])
            found.append([np.square((gaps - mean) @ matrix).sum(1), steps])
        usual = np.median(np.square((usual_gaps - mean) @ matrix).sum(1)), np.median(usual_steps)
        return np.asarray(np.log(np.hstack(found).T + NOISE_SHARE * np.array(usual) + _GAP_NOISE))

    def _closely(self, seams: Seams) -> tuple[Floats, Floats]:
        """Align each seam's sides, and return its gap at each point and its colour distance."""
        shapes, colours, bulges = self._sides.shapes, self._sides.colours, self._sides.bulges
        tabs, blanks = np.where(bulges[seams[0]] > bulges[seams[1]], seams, seams[::-1])
        met = contacts(shapes[tabs], shapes[blanks])
        steps = colours[tabs, 1:-1] - colours[blanks[:, None], met.facing]
        steps -= _GLARE * steps.mean(1, keepdims=True)
        squares = np.square(steps) @ _LAB_WEIGHTS
        return met.widths, np.sqrt(squares + 1).mean(1) ** 2

    def _quick_table(self, weights: Floats, owners: Indices) -> Floats:
        """Return the weighted sum of the quick measures for every pair of sides.

        It is infinite for a side that is not open, and for two sides with the same one of `owners`.
        """
        count, weights = self._count, weights.astype(np.float32)
        ends = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
        penalties = weights[2] * (ends[:, None] != self._framing[:, ::-1]).sum(2, np.float32)
        table = np.empty((count, count), np.float32)
        for start in range(0, count, _BAND):
            rows, columns = slice(start, start + _BAND), slice(start, None)
            band = penalties[self._framing[rows] @ [1, 2], columns]
            band += weights[0] * self._points.band(rows, columns)
            band += weights[1] * self._colour.band(rows, columns)
            band[owners[rows, None] == owners[columns]] = np.inf
            square = band[:, : len(band)]
            square[:] = np.minimum(square, square.T)  # rounding made them differ
            table[rows, columns], table[columns, rows] = band, band.T
        is_closed = ~self._sides.is_open
        table[is_closed] = table[:, is_closed] = np.inf
        return table


def _shortlist(table: Floats, most: int) -> Seams:
    """Return the seams of each side with its `most` likeliest mates, the lower side first.

    They are chosen from twice as many, against the mates' own rivals, since a plain side is near
    to all.
    """
    count, wide = len(table), min(2 * most, len(table) - 1)
    bands = (table[at : at + _BAND].argpartition(wide) for at in range(0, count, _BAND))
    ones, mates = np.c_[:count], np.concatenate([it[:, :wide].copy() for it in bands])
    costs = table[ones, mates]
    usual = np.sort(costs)[:, 1 : 1 + _RIVALS].clip(None, 1e3).mean(1)
    others = mates[ones, np.argsort(costs - _RIVAL_WEIGHT * usual[mates])[:, :most]]
    keys = np.minimum(ones, others) * count + np.maximum(ones, others)
    return np.stack(np.divmod(np.unique(keys[table[ones, others] < np.inf]), count))


class _Ranking:
    """An index of candidate seams by their sides, for comparing each with its rivals."""

    def __init__(self, seams: Seams, count: int) -> None:
        self._seams, sides = seams, seams.ravel()
        order = np.argsort(sides, kind="stable")
        ranks = np.arange(len(order)) - np.searchsorted(sides[order], sides[order])
        # [side, place]: a seam's index, or one past the last where the side has no more.
        self._filed = np.full((count, max(1 + _RIVALS, ranks.max() + 1)), seams.shape[1])
        self._filed[sides[order], ranks] = order % seams.shape[1]

    def by_side(self, costs: Floats) -> Floats:
        """Return the seams' costs as a row for each side, padded with a cost above them all."""
        return np.append(costs, costs.max() + 1e-6)[self._filed]

    def runners_up(self, costs: Floats) -> Floats:
        """Return the mean cost of each side's runners-up.

        Taking a share of that off is fair to a side that is worn, and so is far from all its mates.
        """
        return np.asarray(np.sort(self.by_side(costs))[:, 1 : 1 + _RIVALS].mean(1))

    def fitted_weights(self, measures: Floats, known: Seams) -> Floats:
        """Return the weights of the measures under which the known seams best beat their rivals.

        This is a conditional logit, with a Gaussian prior round the usual weights.
        """
        count = len(self._filed)
        keys = known.min(0) * count + known.max(0)
        true = np.flatnonzero(np.isin(self._seams[0] * count + self._seams[1], keys))
        rivals = self._filed[self._seams[:, true].ravel()]
        row, place = np.nonzero(rivals < len(measures))
        leads = measures[rivals[row, place]] - measures[np.tile(true, 2)[row]]
        weights = _USUAL_WEIGHTS.copy()
        for _ in range(_NEWTON_STEPS):
            odds = np.exp(np.minimum(-leads @ weights, 50))
            weighted = leads.T * (odds / np.bincount(row, odds)[row])
            means = np.array([np.bincount(row, it) for it in weighted])
            hessian = weighted @ leads - means @ means.T + np.eye(len(weights))
            step = np.linalg.solve(hessian, means.sum(1) + _USUAL_WEIGHTS - weights)
            weights += step / max(1, abs(step).max())
        return weights.clip(_LEAST_WEIGHT)
