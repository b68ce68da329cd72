"""Backing out of a dead end: getting rid of the seams that have infinite cost.

Growth never takes a tile back, so its last cells may find only tabs left where they need blanks.
The repair takes a cell with a forbidden seam, and exchanges its piece with the one elsewhere that
leaves the fewest such seams, at the least cost. That may only move the fault to another cell, from
where the next exchange may mend it. A cell that has just changed rests for some steps, so that an
exchange is not simply undone.
"""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator

from jigsaw_sat.plugin import Board
from jigsaw_sat_plugins.assembly.growing import Costs

_LEAST_STEPS, _STEPS_PER_FAULT = 60, 10
_REST = (2, 7)  # steps, at random: a fixed number lets the search go round in a circle
_RANDOM_SHARE = 0.1  # of the steps, which move a neighbour of the fault to make it another

# The number of forbidden seams, and the cost of the others.
Score = tuple[int, float]


def repaired(costs: Costs, board: Board, rng: random.Random, poll: Callable[[], None]) -> Board:
    """The board with the fewest forbidden seams that a short search finds."""
    repair = _Repair(costs, board)
    faults = fewest = repair.faulty_cells()
    rests_until: dict[int, int] = defaultdict(int)
    for step in range(_LEAST_STEPS + _STEPS_PER_FAULT * min(len(faults), _LEAST_STEPS)):
        if not faults:
            break
        poll()
        cell = rng.choice(faults)
        if rng.random() < _RANDOM_SHARE:
            cell = rng.choice(costs.instance.neighbours(cell))[1]
        others = (other for other in range(len(board)) if rests_until[other] <= step)
        if moves := [move for other in others for move in repair.exchanges(cell, other)]:
            _, other, here, there = min(moves)
            repair.board[other], repair.board[cell] = there, here
            rests_until[cell] = rests_until[other] = step + rng.randint(*_REST)
        if len(faults := repair.faulty_cells()) < len(fewest):
            board, fewest = tuple(repair.board), faults
    return board


class _Repair:
    def __init__(self, costs: Costs, board: Board) -> None:
        self._costs, self._instance = costs, costs.instance
        self.board = list(board)
        self._around = [self._instance.neighbours(cell) for cell in range(len(board))]
        self._tiles_of: dict[int, list[int]] = defaultdict(list)
        for tile, kind in enumerate(self._instance.kind_of):
            self._tiles_of[kind].append(tile)

    def faulty_cells(self) -> list[int]:
        return [cell for cell, tile in enumerate(self.board) if self._score(cell, tile)[0]]

    def exchanges(self, cell: int, other: int) -> Iterator[tuple[Score, int, int, int]]:
        """(the change of score, the other cell, the tile for this cell, the tile for that one)."""
        board = self.board
        mine, theirs = board[cell], board[other]
        here, there = self._turns(theirs, cell), self._turns(mine, other)
        if not (here and there):
            return
        before = _sum(self._score(cell, mine), self._score(other, theirs, cell))
        if cell == other:
            options = [(self._score(cell, tile), tile, tile) for tile in here if tile != mine]
            before = self._score(cell, mine)
        elif any(other == beside for _, beside in self._around[cell]):
            options = []
            for board[other] in there:  # the two share a seam, so each turn of both is tried
                rest = self._score(other, board[other], cell)
                options += [(_sum(self._score(cell, t), rest), t, board[other]) for t in here]
            board[other] = theirs
        else:
            one, tile = min((self._score(cell, t), t) for t in here)
            two, other_tile = min((self._score(other, t), t) for t in there)
            options = [(_sum(one, two), tile, other_tile)]
        for after, tile, other_tile in options:
            yield (after[0] - before[0], after[1] - before[1]), other, tile, other_tile

    def _turns(self, tile: int, cell: int) -> list[int]:
        """The ways in which this tile's piece may lie in the cell."""
        allowed = self._costs.allowed[self._instance.domain_of[cell]]
        return [turn for turn in self._tiles_of[self._instance.kind_of[tile]] if turn in allowed]

    def _score(self, cell: int, tile: int, without: int | None = None) -> Score:
        """Of the seams that the tile would have in the cell, but for the one with `without`."""
        colours, rows, board = self._instance.colours, self._costs.rows, self.board
        forbidden, total = 0, 0.0
        for side, beside in self._around[cell]:
            if beside != without:
                cost = rows[colours[side][tile]][colours[side ^ 2][board[beside]]]
                if cost == math.inf:
                    forbidden += 1
                else:
                    total += cost
        return forbidden, total


def _sum(one: Score, other: Score) -> Score:
    return one[0] + other[0], one[1] + other[1]
