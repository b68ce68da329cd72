"""Joining pieces into groups, always by the move that has the best odds.

A move lays one group against another. Its odds come from all the seams that it makes, so a piece
that fits two neighbours goes before one that fits a single neighbour somewhat better. The groups
need no frame and no size, so this serves for any part of a box.
"""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.layout import STEPS, Layout, beside, edge_of, span, turned
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import Cell


class _Move(NamedTuple):
    """Turn one group about (0, 0) and then shift it, to lie against another."""

    staying: int
    moving: int
    turns: int
    down: int
    across: int


def joined(
    evidence: Evidence, groups: Iterable[Layout] = (), size: tuple[int, int] | None = None
) -> list[Layout]:
    """All the pieces in groups, the largest first. It goes on from any `groups` that are given.

    With a `size`, no group grows beyond a board of so many rows and columns.
    """
    return _Joiner(evidence, groups, size).groups()


class _Joiner:
    def __init__(
        self, evidence: Evidence, groups: Iterable[Layout], size: tuple[int, int] | None
    ) -> None:
        self._evidence, self._size = evidence, size
        # A group goes by the number of one of its pieces.
        self._groups = {next(iter(group.values()))[0]: dict(group) for group in groups}
        # For each piece: its group, its cell there, and its turns.
        self._lies = [(piece, (0, 0), 0) for piece in range(evidence.pieces)]
        for name, group in self._groups.items():
            for cell, (piece, turns) in group.items():
                self._lies[piece] = (name, cell, turns)
        for piece, (name, cell, turns) in enumerate(self._lies):
            self._groups.setdefault(name, {cell: (piece, turns)})
        # Each is a seam that a move would make, under the move's odds when they were last known.
        # Of two with the same odds, the cheaper comes first.
        self._offers: list[tuple[float, float, int, int]] = []

    def groups(self) -> list[Layout]:
        self._offer(range(self._evidence.pieces))
        while self._offers:
            check_time()
            promised, cost, one, other = heapq.heappop(self._offers)
            if (move := self._move(one, other)) is None or (odds := self._odds(move)) <= 0:
                continue
            if odds < -promised:
                heapq.heappush(self._offers, (-odds, cost, one, other))
            elif self._is_within_size(move):
                self._offer(self._make(move))
        return sorted(self._groups.values(), key=len, reverse=True)

    def _offer(self, pieces: Iterable[int]) -> None:
        """Queue the moves that would give an open edge of these pieces one of its likely mates."""
        tried: set[_Move] = set()
        for edge in (4 * piece + side for piece in pieces for side in range(4)):
            for cost, mate in self._evidence.mates[edge] if self._is_open(edge) else ():
                if self._evidence.weight(edge, mate) <= 0:
                    continue
                if (move := self._move(edge, mate)) and move not in tried:
                    tried.add(move)
                    if (odds := self._odds(move)) > 0:
                        heapq.heappush(self._offers, (-odds, cost, edge, mate))

    def _is_open(self, edge: int) -> bool:
        name, cell, turns = self._lies[edge // 4]
        return beside(cell, (edge + turns) % 4) not in self._groups[name]

    def _move(self, one: int, other: int) -> _Move | None:
        """The move that makes this seam, if both its edges are open. The smaller group moves."""
        names = [self._lies[edge // 4][0] for edge in (one, other)]
        if names[0] == names[1] or not (self._is_open(one) and self._is_open(other)):
            return None
        if (len(self._groups[names[0]]), names[0]) < (len(self._groups[names[1]]), names[1]):
            one, other = other, one
        staying, cell, turns = self._lies[one // 4]
        moving, its_cell, its_turns = self._lies[other // 4]
        side = (one + turns) % 4
        turn = (side + 2 - other - its_turns) % 4
        (row, column), (its_row, its_column) = beside(cell, side), turned(its_cell, turn)
        return _Move(staying, moving, turn, row - its_row, column - its_column)

    def _odds(self, move: _Move) -> float:
        """They are 0 if two pieces would lie in one cell."""
        staying, weight = self._groups[move.staying], self._evidence.weight
        total = -self._evidence.bonus
        for cell, (piece, turns) in self._groups[move.moving].items():
            row, column = _moved(cell, move)
            if (row, column) in staying:
                return 0
            for side, (down, across) in enumerate(STEPS):
                if other := staying.get((row + down, column + across)):
                    edge = edge_of((piece, turns + move.turns), side)
                    total += weight(edge, edge_of(other, side ^ 2))
        return total

    def _is_within_size(self, move: _Move) -> bool:
        staying, moving = self._groups[move.staying], self._groups[move.moving]
        if self._size is None or len(staying) + len(moving) <= min(self._size):
            return True
        high, wide = span(staying | {_moved(cell, move): lie for cell, lie in moving.items()})
        sizes = [self._size, self._size[::-1]] if self._evidence.can_turn else [self._size]
        return any(high <= rows and wide <= columns for rows, columns in sizes)

    def _make(self, move: _Move) -> list[int]:
        """Gives the pieces that were moved."""
        staying, moving = self._groups[move.staying], self._groups.pop(move.moving)
        for cell, (piece, turns) in moving.items():
            cell, turns = _moved(cell, move), (turns + move.turns) % 4
            staying[cell], self._lies[piece] = (piece, turns), (move.staying, cell, turns)
        return [piece for piece, _ in moving.values()]


def _moved(cell: Cell, move: _Move) -> Cell:
    row, column = turned(cell, move.turns)
    return row + move.down, column + move.across
