"""How clearly the seams of a cut beat their best alternative, by the measured costs alone.

A cut is a set of seams that separates some pieces from others. An alternative is one of these:

- a rival: any other piece or block, laid against the same edges. It is charged for the better
  seams that it would have to leave;
- no mates at all, since the true ones are absent. That is likelier when few edges have found one;
- on a full board with no frame, the outline: the board's opposite ends may fit each other as well.
"""

import math

import numpy as np

from jigsaw_sat.assembling.evidence import (
    Evidence,
    Floats,
    Indices,
    Mask,
    around,
    mates_in,
    ring_lines,
)
from jigsaw_sat.assembling.layout import Layout, span
from jigsaw_sat.support import tuning
from jigsaw_sat.support.geometry import FLIPPED, SOURCE_SIDES


class Cuts:
    """The seams of some layouts, with their rivals."""

    def __init__(self, evidence: Evidence, layouts: list[Layout], is_lenient: bool) -> None:
        self._evidence, self._is_lenient, edges = evidence, is_lenient, evidence.edges
        self.mate = mates_in(evidence, layouts)
        self._weights = evidence.weights(edges, self.mate)
        # Beside a fixed group, a doubted piece is still the best suggestion that there is.
        for one, other in () if is_lenient and evidence.fixed else evidence.extra.doubted:
            if self.mate[one] == other:
                self._weights[[one, other]] = tuning.WORST_SEAM
        is_full = len(layouts[0]) == evidence.pieces == math.prod(span(layouts[0]))
        self._is_outer = self.mate == edges if is_full else evidence.is_flat
        if is_full and not (evidence.flats or evidence.fixed):
            self._weights[_possible_outlines(evidence, layouts[0])] = -np.inf

        poses = np.zeros((evidence.pieces, 4), int)
        for number, layout in enumerate(layouts):
            rows = [(number, *cell, move) for cell, (_, move) in layout.items()]
            poses[[piece for piece, _ in layout.values()]] = rows
        self._group, row, column, move = poses[edges // 4].T
        # Each edge's outward direction, and its middle in half cells, as x + y * 1j.
        self._normal = np.array([-1j, 1, 1j, -1])[np.argsort(SOURCE_SIDES)[move, edges % 4]]
        self._middle = 2 * (column + 1j * row) + self._normal

        following = around(self.mate, np.where(move[self.mate] >= FLIPPED, 1, -1))
        following = np.where(self.mate == edges, edges, following)
        ring = np.stack([edges, following, following[following], following[following[following]]])
        # The 2x2 blocks, as [4, block]: the edge by which each piece meets the next.
        self.blocks = ring[:, (following[ring[3]] == edges) & (edges < ring[1:].min(0))]

    def list_rivals(self, is_free: Mask) -> None:
        """Find the alternatives to the seams of the free edges. All other seams are settled."""
        evidence, ones = self._evidence, self._evidence.edges[is_free, None]
        self._absent, self._row = self._weight_of_absence(is_free), np.cumsum(is_free) - 1
        mates = evidence.mates(ones.ravel())
        rivals = np.tile(mates, 1 + (FLIPPED in evidence.moves))
        is_mirrored = np.arange(rivals.shape[1]) >= mates.shape[1]
        weights = evidence.weights(ones, rivals)
        weights -= np.maximum(self._weights[rivals] - weights.clip(tuning.WORST_SEAM), 0)
        weights[(rivals == self.mate[ones]) & ~is_mirrored] = -np.inf
        # Beside a rigid rival, each other seam could have one of its own.
        self._floors = (weights.max(1) - evidence.bonus - tuning.RIVAL_DISCOUNT).clip(
            tuning.WORST_SEAM
        )
        self._floors[evidence.is_hidden[is_free]] = 0
        self._gains = (weights - self._floors[:, None]).clip(0)

        # A number for the rigid transform that lays the rival's group against the edge.
        normal, middle = self._normal[rivals], self._middle[rivals]
        normal, middle = (np.where(is_mirrored, it.conj(), it) for it in (normal, middle))
        turn = -self._normal[ones] * normal.conj()
        shift, reach = self._middle[ones] - turn * middle, 8 * int(abs(self._middle).max())
        move = np.rint(np.angle(turn) / (np.pi / 2)).astype(int) % 4 + FLIPPED * is_mirrored
        place = (shift.real * reach + shift.imag).astype(int) + reach**2 // 2
        self._transforms = (self._group[rivals] * 8 + move) * reach**2 + place

    def hold(self, edges: Indices, cuts: Indices, margin: float) -> Mask:
        """Return whether each cut beats absent mates, and every rival by this margin.

        `edges` has one free edge of each seam, from the same side of its cut. `cuts` has the
        number of each one's cut.
        """
        slack = tuning.SURE_MARGIN * self._is_lenient
        lengths = np.bincount(cuts)
        best = self._evidence.bonus + tuning.ABSENT_MARGIN + np.bincount(cuts, self._absent[edges])
        for rows in self._row[edges], self._row[self.mate[edges]]:
            seam, rank = np.nonzero(self._gains[rows])
            keys = self._transforms[rows[seam], rank] * len(lengths) + cuts[seam]
            keys, rivals = np.unique(keys, return_inverse=True)
            gains = np.zeros(len(lengths))
            totals = np.bincount(rivals, self._gains[rows[seam], rank])
            np.maximum.at(gains, keys % len(lengths), totals)
            best = np.maximum(best, gains + np.bincount(cuts, self._floors[rows]) + margin)
        return np.asarray(np.bincount(cuts, self._weights[edges]) + slack > best)

    def _weight_of_absence(self, is_free: Mask) -> Floats:
        """Return what it weighs against each edge's seam that the true mates may be absent.

        It grows with the share of edges that seem to have no mate. One has a mate if its seam is
        settled, or leads clearly, or is enclosed by blocks that mostly beat chance. Beside a gap,
        a mate may well be absent anyway, above all if the seam costs more than most.
        """
        evidence, weights = self._evidence, self._weights
        is_mated = self._is_enclosed(self.blocks[:, (weights[self.blocks] > 0).sum(0) >= 3])
        is_mated |= ~is_free | (weights > evidence.bonus + tuning.SURE_MARGIN)
        is_measured = ~(evidence.is_fixed | evidence.is_hidden | evidence.is_hidden[self.mate])
        is_mated &= is_measured
        odds = math.log(
            ((is_measured & ~is_mated & ~self._is_outer).sum() + 1) / (is_mated.sum() + 1)
        )
        most = tuning.LIKELY_ABSENT if self._is_lenient else tuning.MOST_ABSENT
        usual = min(max(tuning.WORST_SEAM, tuning.ABSENT_SLOPE * (odds + 1)), most)
        by_gap = np.full(len(weights), max(usual, tuning.LEAST_ABSENT))
        if is_mated.any() and not self._is_lenient:
            costs = evidence.costs[evidence.edges, self.mate]
            excess = (costs - np.percentile(costs[is_mated], 75)).clip(0) / evidence.temperature
            by_gap += tuning.UNUSUAL_COST * excess
        return np.where(is_measured, np.where(self._is_enclosed(self.blocks), usual, by_gap), 0)

    def _is_enclosed(self, blocks: Indices) -> Mask:
        """Return whether each edge's seam has one of these blocks, or the outline, at both ends."""
        edges, is_outer = self._evidence.edges, self._is_outer
        on_rim = np.repeat(is_outer.reshape(-1, 4).any(1), 4)
        ends = np.bincount(np.r_[blocks, self.mate[blocks]].ravel(), minlength=len(edges))
        return np.asarray(ends + (on_rim & on_rim[self.mate]) > 1)


def _possible_outlines(evidence: Evidence, board: Layout) -> list[int]:
    """Return the edges along each line of a full board that fits hardly better than its ends do.

    If the ends meet in several seams, and each leads its rivals, that is all the lines.
    """
    found = []
    for pairs in ring_lines(board):
        odds = evidence.weights(*pairs) - evidence.bonus
        is_ring = odds.shape[1] > 2 and odds[-1].min() > tuning.LOCAL_MARGIN
        is_weak = is_ring | (odds[:-1].sum(1) < odds[-1].sum() + tuning.SURE_MARGIN)
        found += pairs[:, :-1][:, is_weak].ravel().tolist()
    return found
