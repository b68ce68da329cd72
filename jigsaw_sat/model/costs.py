"""Edges that fit by degree: the cost of each pair of edges."""

import math
from array import array
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.fits import Fit
from jigsaw_sat.model.pieces import MATING_SHAPE, Edge, Label, Piece, Shape
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import SIDE_NAMES
from jigsaw_sat.support.limits import MAX_COST_PIECES, require_at_most

Cost = Callable[[Edge, Edge], float] | Iterable[Iterable[float]]


class CostFit(Fit):
    """Edges are numbered in the order of the pieces: 4 * index + side.

    The cost of two edges is `table[size * one + other]`. Infinity says that they must not touch.
    Two edges fit, for a count of matched seams, if they cost nothing.
    """

    name = "costs"

    def __init__(self, pieces: Sequence[Piece], cost: Cost, moves: str, has_frame: bool) -> None:
        require_at_most(len(pieces), MAX_COST_PIECES, "the number of pieces with costs")
        self.edges: list[Edge] = [edge for piece in pieces for edge in piece.edges]
        self.size = len(self.edges)
        self.number = {edge: number for number, edge in enumerate(self.edges)}
        inner = [edge for edge in self.edges if not (has_frame and edge.shape is Shape.FLAT)]
        if len(set(inner)) < len(inner):
            raise InvalidPuzzle("an Edge object is on two sides: give each side one of its own")
        self._is_fixed, self._has_frame = moves == "fixed", has_frame
        self._ask = cost if callable(cost) else None
        self._asked = 0
        self._table: Sequence[float] = array("d") if callable(cost) else self._checked(cost)

    def table(self) -> Sequence[float]:
        """A function is asked now, once for each pair that could touch. It goes on if stopped."""
        size, edges, table = self.size, self.edges, self._table
        if self._ask is None or not isinstance(table, array):
            return table
        if not table:
            table += array("d", [math.inf]) * size**2
        for one in range(self._asked, size):
            check_time()
            for other in range(one - one % 4 + 4, size):
                if self._can_touch(one, other):
                    cost = self._valid(self._ask(edges[one], edges[other]), one, other)
                    table[size * one + other] = table[size * other + one] = cost
            self._asked = one + 1
        return table

    def cost(self, one: Edge, other: Edge) -> float:
        return float(self.table()[self.size * self.number[one] + self.number[other]])

    def fits(self, one: Edge, other: Edge) -> bool:
        return self.cost(one, other) == 0

    def mates(self, label: Edge) -> Collection[Label]:
        """No edge is singled out: any may meet any other, at a price."""
        return ()

    def _can_touch(self, one: int, other: int) -> bool:
        shapes = self.edges[one].shape, self.edges[other].shape
        if self._has_frame and Shape.FLAT in shapes:
            return False
        if self._is_fixed and (one ^ other) % 4 != 2:
            return False
        return MATING_SHAPE.get(shapes[0], Shape.FLAT) is shapes[1]

    def _valid(self, cost: Any, one: int, other: int) -> float:
        try:
            if not isinstance(cost, str | bytes) and float(cost) >= 0:
                return float(cost)
        except (TypeError, ValueError, OverflowError):
            pass
        pair = (f"the {SIDE_NAMES[n % 4]} edge of piece {n // 4 + 1}" for n in (one, other))
        raise InvalidPuzzle(
            f"the cost of {' and '.join(pair)} is {cost!r}: a cost is a number from 0 up, "
            "or infinity for edges that must not touch"
        )

    def _checked(self, rows: Any) -> Sequence[float]:
        """A sound NumPy array is not copied, as it may take a gigabyte."""
        size = self.size
        if len(rows) != size or any(len(row) != size for row in rows):
            cause = f"a table of costs needs {size} rows of {size}: one for each edge of each piece"
            raise InvalidPuzzle(cause)
        if getattr(rows, "dtype", None) in ("float32", "float64") and rows.min() >= 0:
            bands = (slice(start, start + 64) for start in range(0, size, 64))
            if all((rows[b, b.start :] == rows[b.start :, b].T).all() for b in bands):
                flat: Sequence[float] = rows.reshape(-1)
                return flat
        table = array("d")
        for one, row in enumerate(rows):
            table.extend(self._valid(cost, one, other) for other, cost in enumerate(row))
        for one in range(size):
            if table[size * one : size * (one + 1)] != table[one::size]:
                cause = f"a table of costs must be symmetric, but row {one} is not as column {one}"
                raise InvalidPuzzle(cause)
        return table


def refuse_costs(fit: Fit) -> None:
    if isinstance(fit, CostFit):
        raise InvalidPuzzle("this puzzle's edges fit by degree, so the question for it is `best`")
