"""Joining pieces into groups, always by the join that has the best odds.

A join lays one group against another. Its odds come from all the seams that it makes, so a piece
that fits two neighbours goes before one that fits a single neighbour somewhat better. The groups
need no frame and no size, so this serves for any part of a box.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.layout import (
    STEPS,
    Layout,
    Size,
    beside,
    edge_of,
    extents,
    moved,
    moved_cell,
    pieces_in,
    reach,
)
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import SIDES, SOURCE_SIDES, compose


def joined(
    evidence: Evidence,
    layouts: Iterable[Layout] = (),
    size: Size | None = None,
    board: Layout | None = None,
) -> list[Layout]:
    """All the pieces in groups, the largest first. It goes on from any `layouts` that are given.

    With a `size`, no group grows beyond it. A `board` keeps its cells, and comes first.
    """
    return _Joiner(evidence, layouts, size, board).layouts()


class _Group:
    def __init__(self, layout: Layout, flats: frozenset[int]) -> None:
        self.layout, self.extents = dict(layout), extents(layout)
        self.rank: tuple[float, int] = len(layout), next(iter(layout.values()))[0]
        # For each side: how many flat edges face it, by how far they reach.
        self.flats = [
            Counter(reach(cell, s) for cell, pose in layout.items() if edge_of(pose, s) in flats)
            for s in SIDES
        ]

    def take(self, other: "_Group") -> None:
        self.layout |= other.layout
        self.extents = [*map(max, self.extents, other.extents)]
        self.rank = self.rank[0] + other.rank[0], self.rank[1]
        for own, added in zip(self.flats, other.flats, strict=True):
            own.update(added)


class _Join(NamedTuple):
    """One group makes a move about (0, 0), and is then shifted to lie against another."""

    staying: _Group
    moving: _Group
    move: int
    down: int
    across: int


class _Joiner:
    def __init__(
        self, evidence: Evidence, layouts: Iterable[Layout], size: Size | None, board: Layout | None
    ) -> None:
        self._evidence = evidence
        self._sizes = [] if size is None else [size, size[::-1]][: 1 + evidence.can_turn]
        given = [*([board] if board else []), *layouts]
        loose = set(range(evidence.pieces)) - pieces_in(*given)
        groups = [_Group(it, evidence.flats) for it in (*given, *({(0, 0): (n, 0)} for n in loose))]
        if board and size:  # the board reaches to the outline, and so nothing goes past that
            groups[0].extents, groups[0].rank = [0, size[1] - 1, size[0] - 1, 0], (math.inf, 0)
        # For each piece: its group, its cell there, and its move.
        self._poses = {p: (it, c, move) for it in groups for c, (p, move) in it.layout.items()}
        # Each offer is a seam, under the odds of its join when they were last known. Of two with
        # the same odds, the cheaper comes first.
        self._offers: list[tuple[float, float, int, int]] = []

    def layouts(self) -> list[Layout]:
        self._offer(range(self._evidence.pieces))
        while self._offers:
            check_time()
            promised, cost, one, other = heapq.heappop(self._offers)
            weighed = ((self._odds(join), join) for join in self._joins(one, other))
            odds, join = max(weighed, key=lambda it: it[0], default=(0, None))
            if join and odds >= -promised:
                self._offer(self._make(join))
            elif odds > 0:
                heapq.heappush(self._offers, (-odds, cost, one, other))
        groups = {group for group, _, _ in self._poses.values()}
        return [it.layout for it in sorted(groups, key=lambda it: it.rank, reverse=True)]

    def _offer(self, pieces: Iterable[int]) -> None:
        """Queue the joins that would give an open edge of these pieces one of its likely mates."""
        evidence, tried = self._evidence, set[_Join]()
        for edge in filter(self._is_open, (4 * piece + side for piece in pieces for side in SIDES)):
            for weight, mate in evidence.ranked(edge):
                if weight <= 0:
                    break
                offers = [weight - evidence.bonus]  # as between two single pieces
                if self._poses[edge // 4][0].rank[0] + self._poses[mate // 4][0].rank[0] > 2:
                    joins = {*self._joins(edge, mate)} - tried
                    tried |= joins
                    offers = [*map(self._odds, joins)]
                if (odds := max(offers, default=0)) > 0:
                    heapq.heappush(self._offers, (-odds, evidence.cost(edge, mate), edge, mate))

    def _is_open(self, edge: int) -> bool:
        group, cell, move = self._poses[edge // 4]
        return beside(cell, SOURCE_SIDES[move].index(edge % 4)) not in group.layout

    def _joins(self, one: int, other: int) -> Iterator[_Join]:
        """The joins that make this seam: one, or two with flips. The smaller group moves."""
        if self._poses[one // 4][0].rank < self._poses[other // 4][0].rank:
            one, other = other, one
        staying, cell, own_move = self._poses[one // 4]
        moving, its_cell, its_move = self._poses[other // 4]
        if staying is moving or not (self._is_open(one) and self._is_open(other)):
            return
        side = SOURCE_SIDES[own_move].index(one % 4)
        row, column = beside(cell, side)
        for move in self._evidence.moves_showing(SOURCE_SIDES[its_move].index(other % 4), side ^ 2):
            its_row, its_column = moved_cell(its_cell, move)
            yield _Join(staying, moving, move, row - its_row, column - its_column)

    def _odds(self, join: _Join) -> float:
        """The odds of a join, or 0 if two pieces would lie in one cell."""
        staying, weight = join.staying.layout, self._evidence.weight
        total = -self._evidence.bonus
        for cell, (piece, move) in join.moving.layout.items():
            row, column = moved_cell(cell, join.move)
            row, column = row + join.down, column + join.across
            if (row, column) in staying:
                return 0
            for side, (down, across) in enumerate(STEPS):
                if other := staying.get((row + down, column + across)):
                    edge = edge_of((piece, compose(move, join.move)), side)
                    total += weight(edge, edge_of(other, side ^ 2))
        return total + self._outline_odds(join) if total > 0 else 0

    def _outline_odds(self, join: _Join) -> float:
        """What the size and the flat edges say against a join: nothing lies beyond a flat edge."""
        odds, united = 0.0, []
        for side, source in enumerate(SOURCE_SIDES[join.move]):
            shift = reach((join.down, join.across), side)
            own, its = join.staying.extents[side], join.moving.extents[source]
            united.append(max(own, its + shift))
            odds += _burying(join.staying.flats[side], own, its + shift)
            odds += _burying(join.moving.flats[source], its, own - shift)
        high, wide = united[0] + united[2] + 1, united[1] + united[3] + 1
        is_within = any(high <= rows and wide <= columns for rows, columns in self._sizes)
        return odds if is_within or not self._sizes else -math.inf

    def _make(self, join: _Join) -> set[int]:
        """Make the join. Gives the pieces that were moved."""
        layout = moved(join.moving.layout, join.move, join.down, join.across)
        join.staying.take(_Group(layout, self._evidence.flats))
        self._poses |= {piece: (join.staying, cell, move) for cell, (piece, move) in layout.items()}
        return pieces_in(layout)


def _burying(flats: Counter[int], extent: int, other_extent: int) -> float:
    """The odds against another group's reaching past this one's flat edges, on one side."""
    if not flats:
        return 0
    line = max(flats, key=flats.__getitem__)
    if flats[line] >= tuning.WALL:
        return -math.inf if other_extent > line else 0
    return tuning.WORST_SEAM * flats[line] if other_extent > line == extent else 0
