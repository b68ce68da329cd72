"""How strongly the cost of two edges says that they belong together.

Costs may be in any unit, so each is judged against its rivals. An edge's runners-up are nearly all
wrong, so they show the cost at which chance gives it one mate. The gaps between them show the
temperature: the step in cost over which chance mates grow e-fold.

Odds are natural logarithms: 0 is even, and 3 is twenty to one.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from jigsaw_sat.assembling.layout import Layout, edge_of, layouts_of, pieces_in, seams, span
from jigsaw_sat.model.costs import NO_EXTRA_EVIDENCE, ExtraEvidence
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import SIDES

Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

_BAND = 256  # rows of the table at a time, which bounds the memory


class Evidence:
    """The costs of a box's seams, as log odds. Edge `4 * piece + side` is a row of the table."""

    def __init__(
        self,
        table: Sequence[float],
        pieces: int,
        moves: range,
        flats: frozenset[int],
        extra: ExtraEvidence = NO_EXTRA_EVIDENCE,
    ) -> None:
        """Judge a square `table` of costs, which is given row by row.

        `flats` are the edges that seem to face the outline.
        """
        self.pieces, self.moves, self.flats = pieces, moves, flats
        self.extra = extra
        self.can_turn, self.edges = len(moves) > 1, np.arange(4 * pieces)
        self.costs = np.asarray(table).reshape(math.isqrt(len(table)), -1)
        self.is_flat = np.isin(self.edges, [*flats])
        self.fixed = layouts_of(extra.fixed)
        self.is_hidden = np.isin(self.edges, [*extra.hidden])
        self._fixed_mates = mates_in(self, self.fixed)
        self.is_fixed = self._fixed_mates != self.edges
        self._is_closed = self.is_flat | self.is_hidden | self.is_fixed  # it seeks no mate
        self._owners = self.edges // 4  # two edges with one owner can't meet
        self._mates, costs = self._cheapest(self.edges)
        if self.fixed:  # its own other edges show what chance gives an edge, but are no mates
            for group in map(pieces_in, self.fixed):
                self._owners.reshape(-1, 4)[[*group]] = min(group)
            self._mates = self._cheapest(self.edges)[0]
        # The usual temperature; and for each edge its chance level, and its own temperature.
        self.temperature, self._levels, self._temperatures = _chance(costs[:, : tuning.RIVALS])
        if extra.scale:
            self.temperature = extra.scale[1]
            self._levels[:], self._temperatures[:] = extra.scale
        # One seam is a choice among many edges. Each further seam that the same join makes is no
        # choice at all, so it would be as unlikely as this to fit by chance.
        choices = max(1, (~(self.is_hidden | self.is_fixed)).sum()) / (1 if self.can_turn else 4)
        self.bonus = max(tuning.LEAST_BONUS, math.log(choices) - tuning.BONUS_DISCOUNT)

    def weights(self, ones: Indices, others: Indices) -> Floats:
        """Return the log likelihood ratio of each seam: of its being true, against being random.

        The odds of a join are the sum of its seams' weights, less one `bonus`. A forbidden seam,
        whose cost is infinite or whose edges are of one piece, weighs minus infinity. One with a
        hidden edge weighs nothing, unless it is fixed.
        """
        costs, levels, temperatures = self.costs[ones, others], self._levels, self._temperatures
        leads = (levels[ones] + levels[others]) / 2 - costs
        odds = (2 * leads / (temperatures[ones] + temperatures[others])).clip(
            None, tuning.BEST_ODDS
        )
        is_flat = self.is_flat[ones] | self.is_flat[others]
        weights = np.where(is_flat, -np.inf, odds + self.bonus).clip(tuning.WORST_SEAM)
        if self.fixed:
            weights = np.where(
                (self.is_hidden[ones] | self.is_hidden[others]) & ~is_flat, 0, weights
            )
            weights = np.where(self._fixed_mates[ones] == others, tuning.BEST_ODDS, weights)
        return np.where((costs < np.inf) & (ones // 4 != others // 4), weights, -np.inf)

    def mates(self, edges: Indices) -> Indices:
        """Return the cheapest mates that some edges have among one another, as [edge, rank].

        An edge that has too few is padded with itself.
        """
        return self._mates if len(edges) == len(self.edges) else self._cheapest(edges)[0]

    def _cheapest(self, edges: Indices) -> tuple[Indices, Floats]:
        """Return what `mates` does, and the costs of those seams. The padding's are infinite."""
        most = min(tuning.MATES, len(edges))
        mates, costs = np.empty((len(edges), most), int), np.empty((len(edges), most))
        is_barred = self._is_closed[edges] | (np.c_[:4] != edges % 4 ^ 2) & (not self.can_turn)
        bars = np.where(is_barred, np.inf, 0).astype(np.float32)  # [own side, edge]
        for start in range(0, len(edges), _BAND):
            check_time()
            own = edges[band := slice(start, start + _BAND), None]
            rows = self.costs[edges[band]].take(edges, 1) + bars[edges[band] % 4]
            rows[(self._owners[own] == self._owners[edges]) | self._is_closed[own]] = np.inf
            some = rows.argpartition(most - 1)[:, :most]
            some = np.take_along_axis(some, np.take_along_axis(rows, some, 1).argsort(), 1)
            costs[band] = np.take_along_axis(rows, some, 1)
            mates[band] = np.where(costs[band] < np.inf, edges[some], own)
        return mates, costs


def mates_in(evidence: Evidence, layouts: list[Layout]) -> Indices:
    """Return the edge that each edge meets in these layouts, or itself if it is open."""
    laid = np.array([it[2:] for layout in layouts for it in seams(layout)], int).reshape(-1, 2)
    mates = evidence.edges.copy()
    mates[laid] = laid[:, ::-1]
    return mates


def ring_lines(board: Layout) -> list[Indices]:
    """Return the seams below each row of a full board, and those to the right of each column.

    Each is [2, line, seam]. Its last line joins the board's end to its beginning, as in a ring.
    """
    shown = np.array([[edge_of(board[cell], side) for side in SIDES] for cell in sorted(board)])
    north, east, south, west = shown.T.reshape(4, *span(board))
    return [np.stack([a, np.roll(b, -1, 0)]) for a, b in ((south, north), (east.T, west.T))]


def around(edges: Indices, steps: int | Indices | Mask) -> Indices:
    """Return the edges that lie so many steps clockwise from these, on the same pieces."""
    return np.asarray(edges // 4 * 4 + (edges + steps) % 4)


def _chance(costs: Floats) -> tuple[float, Floats, Floats]:
    """Return the usual temperature, and each edge's chance level and temperature.

    `costs` has each edge's least costs, ascending. Those after the first are taken for a Poisson
    process whose rate grows exponentially, so that the gap after the nth is 1/n of a temperature.
    An edge's own figures are noisy, so they are drawn towards the usual ones.
    """
    is_known = costs < np.inf
    costs, counts = np.where(is_known, costs, 0), is_known.sum(1)
    ranks = np.arange(1, costs.shape[1])  # of the runners-up
    gaps = (costs.max(1) - costs[:, 1]) / np.cumsum(1 / ranks)[(counts - 3).clip(0)]
    leads = (costs[:, 1] - costs[:, 0])[counts > 1]
    # If all wrong mates cost the same, any lead is decisive.
    usual = np.median(gaps[gaps > 0]) if (gaps > 0).any() else leads.max(initial=0) / 100 or 1
    shares = np.exp((costs[:, 1:2] - costs[:, 1:]).clip(None, 0) / usual) * is_known[:, 1:]
    levels = costs[:, 1] - usual * np.log(shares.sum(1).clip(1) / (1 / ranks).sum())
    levels = np.where(counts > 1, levels, costs[:, 0] + usual * tuning.BEST_ODDS)
    excess = (levels - np.median(levels[counts >= counts.max().clip(None, 1)])).clip(0)
    temperatures = usual * (gaps / usual).clip(1 - tuning.SHRINKAGE) ** (1 - tuning.SHRINKAGE)
    return float(usual), levels - tuning.SHRINKAGE * excess, temperatures
