"""How strongly the cost of two edges says that they belong together.

Costs may be in any unit, so each is judged against its rivals: the other cheapest mates of the two
edges. An edge's runners-up are nearly all wrong, so the gaps between them show how much cheaper a
wrong mate can be by chance. That is the temperature: the unit in which a lead counts.

Odds are natural logarithms: 0 is even, and 3 is twenty to one.
"""

import heapq
import math
from collections.abc import Sequence
from operator import itemgetter
from statistics import median
from typing import Any

from jigsaw_sat.assembling.layout import Pose, edge_of
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import SIDES, SOURCE_SIDES


class Evidence:
    def __init__(
        self, table: Sequence[float], pieces: int, moves: range, flats: frozenset[int]
    ) -> None:
        """The costs are a square `table`, with a row for each edge. `flats` face the outline."""
        self.pieces, self.moves, self.flats = pieces, moves, flats
        self.can_turn = len(moves) > 1
        self._stride, self._costs = math.isqrt(len(table)), memoryview(table)  # type: ignore[arg-type]
        # For each edge, its cheapest mates as (cost, edge), the cheapest first.
        self.mates = [self._cheapest(table, edge) for edge in range(4 * pieces)]
        self.temperature = self._usual_temperature()
        self._shares = [
            {mate: math.exp((mates[0][0] - cost) / self.temperature) for cost, mate in mates}
            for mates in self.mates
        ]
        self._totals = [sum(shares.values()) for shares in self._shares]
        # One seam is a choice among many edges. Each further seam that the same join makes is no
        # choice at all, so it would be as unlikely as this to fit by chance.
        rivals = 4 * pieces if self.can_turn else pieces
        self.bonus = max(tuning.LEAST_BONUS, math.log(rivals) - tuning.BONUS_DISCOUNT)
        self._weights: dict[int, float] = {}
        self._ranked: dict[int, list[tuple[float, int]]] = {}
        # [piece][move]: the sides that then show a flat edge, as bits.
        self.flat_sides = [
            [sum((edge_of((piece, move), s) in flats) << s for s in SIDES) for move in moves]
            if not flats.isdisjoint(range(4 * piece, 4 * piece + 4))
            else [0] * len(moves)
            for piece in range(pieces)
        ]
        # [own side][side]: the moves that bring a piece's own side to that side.
        self._bringing = [
            [[move for move in moves if SOURCE_SIDES[move][side] == own] for side in SIDES]
            for own in SIDES
        ]

    def cost(self, one: int, other: int) -> float:
        return self._costs[self._stride * one + other]

    def row(self, edge: int) -> Sequence[float]:
        """The edge's cost against each edge."""
        return self._costs[self._stride * edge : self._stride * (edge + 1)]

    def weight(self, one: int, other: int) -> float:
        """What a seam adds to the odds of a join. Those odds are the sum, less one `bonus`."""
        key = self._stride * one + other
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
        self._weights[key] = self._weights[self._stride * other + one] = weight
        return weight

    def weights(self, pose: Pose, facing: dict[int, int]) -> list[float]:
        """The weights of the seams that a piece would make with the edges that face its cell."""
        first, sources, weight = 4 * pose[0], SOURCE_SIDES[pose[1]], self.weight
        return [weight(first + sources[side], edge) for side, edge in facing.items()]

    def ranked(self, edge: int) -> list[tuple[float, int]]:
        """The edge's likely mates as (weight, mate), the weightiest first."""
        if edge not in self._ranked:
            found = ((self.weight(edge, mate), mate) for _, mate in self.mates[edge])
            self._ranked[edge] = sorted(found, key=itemgetter(0), reverse=True)
        return self._ranked[edge]

    def moves_showing(self, edge: int, side: int) -> list[int]:
        """The moves after which this edge is on that side of its piece."""
        return self._bringing[edge % 4][side]

    def likely_poses(self, facing: dict[int, int]) -> set[Pose]:
        """The pieces, each with its move, that would give one of these edges a likely mate."""
        return {
            (mate // 4, move)
            for side, edge in facing.items()
            for _, mate in self.mates[edge]
            for move in self.moves_showing(mate, side)
        }

    def _odds(self, edge: int, mate: int, cost: float) -> float:
        """The odds that this is the edge's true mate, and none of its rivals."""
        shares = self._shares[edge]
        rivals = self._totals[edge] - shares.get(mate, 0)
        if rivals < 1e-9:
            return tuning.BEST_ODDS
        lead = (self.mates[edge][0][0] - cost) / self.temperature
        return min(tuning.BEST_ODDS, lead - math.log(rivals))

    def _cheapest(self, table: Any, edge: int) -> list[tuple[float, int]]:
        check_time()
        if edge in self.flats:
            return []
        most = tuning.RIVALS + 4  # the piece's own edges may be among them
        start, step = (0, 1) if self.can_turn else (edge % 4 ^ 2, 4)
        others, first = range(start, 4 * self.pieces, step), self._stride * edge
        row = table[first + start : first + others.stop : step]
        if hasattr(row, "argpartition") and len(row) > most:  # NumPy's is much faster
            some = row.argpartition(most)[:most]
            found = sorted(zip(row[some].tolist(), (start + step * some).tolist(), strict=True))
        else:
            found = heapq.nsmallest(most, zip(map(float, row), others, strict=True))
        usable = (it for it in found if it[1] // 4 != edge // 4 and it[1] not in self.flats)
        return [it for it in usable if it[0] < math.inf][: tuning.RIVALS]

    def _usual_temperature(self) -> float:
        """The step in cost over which the number of wrong mates grows e-fold."""
        gaps = [
            (mates[-1][0] - mates[1][0]) / sum(1 / n for n in range(1, len(mates) - 1))
            for mates in self.mates
            if len(mates) > 2 and mates[-1][0] > mates[1][0]
        ]
        leads = [mates[1][0] - mates[0][0] for mates in self.mates if len(mates) > 1]
        # If all wrong mates cost the same, any lead is decisive.
        return median(gaps) if gaps else max(leads, default=0) / 100 or 1.0
