"""How strongly the cost of two edges says that they belong together.

Costs may be in any unit, so each is judged against its rivals: the other cheapest mates of the two
edges. An edge's runners-up are nearly all wrong, so the gaps between them show how much cheaper a
wrong mate can be by luck. That is the unit in which a lead counts.

Odds are natural logarithms: 0 is even, and 3 is twenty to one.
"""

import heapq
import math
from statistics import median
from typing import Any
from weakref import WeakKeyDictionary

from jigsaw_sat.assembling.layout import Lie, edge_of
from jigsaw_sat.model.costs import CostFit
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time

_known: "WeakKeyDictionary[CostFit, Evidence]" = WeakKeyDictionary()


def evidence_of(fit: CostFit) -> "Evidence":
    """It is worked out once for each puzzle."""
    if fit not in _known:
        _known[fit] = Evidence(fit)
    return _known[fit]


class Evidence:
    def __init__(self, fit: CostFit) -> None:
        self.pieces, self.can_turn, self.flats = fit.size // 4, fit.can_turn, fit.flats
        self._size, table = fit.size, fit.table()
        self._costs = memoryview(table)  # type: ignore[arg-type]
        # For each edge, its cheapest mates as (cost, edge), the cheapest first.
        self.mates = [self._cheapest(table, edge) for edge in range(fit.size)]
        self._luck = self._usual_luck()
        self._shares = [
            {mate: math.exp((mates[0][0] - cost) / self._luck) for cost, mate in mates}
            for mates in self.mates
        ]
        self._totals = [sum(shares.values()) for shares in self._shares]
        # One seam is a choice among many edges. Each further seam that the same move makes is no
        # choice at all, so it would be as unlikely as this to fit by chance.
        rivals = fit.size if fit.can_turn else self.pieces
        self.bonus = max(tuning.LEAST_BONUS, math.log(rivals) - tuning.BONUS_DISCOUNT)
        self._weights: dict[int, float] = {}

    def weight(self, one: int, other: int) -> float:
        """What a seam adds to the odds of a move. Those odds are the sum, less one `bonus`."""
        key = self._size * one + other
        if (known := self._weights.get(key)) is not None:
            return known
        cost = self._costs[key]
        if cost == math.inf:
            weight = -math.inf
        elif one in self.flats or other in self.flats:
            weight = tuning.WORST_SEAM
        else:
            odds = (self._odds(one, other, cost) + self._odds(other, one, cost)) / 2
            weight = max(tuning.WORST_SEAM, odds + self.bonus)
        self._weights[key] = weight
        return weight

    def weights(self, lie: Lie, facing: dict[int, int]) -> list[float]:
        """Of the seams that a piece would make with the edges that face its cell."""
        return [self.weight(edge_of(lie, side), edge) for side, edge in facing.items()]

    def likely_lies(self, facing: dict[int, int]) -> set[Lie]:
        """The pieces, each in its turn, that would give one of these edges a likely mate."""
        return {
            (mate // 4, (side - mate) % 4)
            for side, edge in facing.items()
            for _, mate in self.mates[edge]
        }

    def _odds(self, edge: int, mate: int, cost: float) -> float:
        """That this is the edge's true mate, and none of its rivals."""
        shares = self._shares[edge]
        rivals = self._totals[edge] - shares.get(mate, 0)
        if rivals < 1e-9:
            return tuning.BEST_ODDS
        lead = (self.mates[edge][0][0] - cost) / self._luck
        return min(tuning.BEST_ODDS, lead - math.log(rivals))

    def _cheapest(self, table: Any, edge: int) -> list[tuple[float, int]]:
        check_time()
        if edge in self.flats:
            return []
        size, most = self._size, tuning.RIVALS + 4  # the piece's own edges may be among them
        start, step = (0, 1) if self.can_turn else (edge % 4 ^ 2, 4)
        row, others = (
            table[size * edge + start : size * (edge + 1) : step],
            range(start, size, step),
        )
        if hasattr(row, "argpartition") and len(row) > most:  # NumPy's is much faster
            some = row.argpartition(most)[:most]
            found = sorted(zip(row[some].tolist(), (start + step * some).tolist(), strict=True))
        else:
            found = heapq.nsmallest(most, zip(map(float, row), others, strict=True))
        usable = (it for it in found if it[1] // 4 != edge // 4 and it[1] not in self.flats)
        return [it for it in usable if it[0] < math.inf][: tuning.RIVALS]

    def _usual_luck(self) -> float:
        """By how much cost the number of wrong mates that are as cheap grows e-fold."""
        gaps = [
            (mates[-1][0] - mates[1][0]) / sum(1 / n for n in range(1, len(mates) - 1))
            for mates in self.mates
            if len(mates) > 2 and mates[-1][0] > mates[1][0]
        ]
        leads = [mates[1][0] - mates[0][0] for mates in self.mates if len(mates) > 1]
        # If all wrong mates cost the same, any lead is decisive.
        return median(gaps) if gaps else max(leads, default=0) / 100 or 1.0
