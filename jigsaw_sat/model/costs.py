"""Edges that fit by degree: the cost of each pair of edges."""

import math
from array import array
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.fits import Fit
from jigsaw_sat.model.pieces import MATING_SHAPE, Edge, Label, Piece, Shape
from jigsaw_sat.model.rules import Rules
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import SIDE_NAMES
from jigsaw_sat.support.limits import MAX_COST_PIECES, require_at_most

Cost = Callable[[Edge, Edge], float] | Iterable[Iterable[float]]


class ExtraEvidence(NamedTuple):
    """What the assembler may know of a puzzle besides its costs. Edges are rows of the table."""

    # For each edge, the angle of the corner at which it begins, less a right angle, in radians.
    angles: Sequence[float] = ()
    # The two edges of seams that may be laid, but that make no piece sure.
    doubted: Collection[tuple[int, int]] = ()
    # The cost at which a seam is as likely true as false, and the cost of one unit of log odds.
    # They are otherwise estimated from the costs, which needs some dozens of pieces.
    scale: tuple[float, float] | None = None
    # The two edges of seams that are laid already, with no piece flipped. Their pieces stay
    # together, whatever they cost. One that contradicts those before it is left out.
    fixed: Sequence[tuple[int, int]] = ()
    # Edges of such pieces that could not be measured: their costs say nothing, for or against.
    hidden: Collection[int] = ()


NO_EXTRA_EVIDENCE = ExtraEvidence()


class CostFit(Fit):
    """A fit in which each pair of edges has a cost, from the caller's function or table.

    Edges are numbered in the order of the pieces: 4 * index + side.

    The cost of two edges is `table[size * one + other]`. Infinity says that they must not touch.
    Two edges fit, for a count of matched seams, if they cost nothing.
    """

    name = "costs"
    extra = NO_EXTRA_EVIDENCE

    def __init__(self, pieces: Sequence[Piece], cost: Cost, moves: str, stated: Rules) -> None:
        """Number the pieces' edges, and check `cost` if it is a table.

        A cost function is not called until `table` is. `moves` says whether pieces can turn, and
        `stated` whether the caller gave the board's size.
        """
        require_at_most(len(pieces), MAX_COST_PIECES, "the number of pieces with costs")
        self.edges: list[Edge] = [edge for piece in pieces for edge in piece.edges]
        self.size, self.can_turn = len(self.edges), moves != "fixed"
        self.number = {edge: number for number, edge in enumerate(self.edges)}
        flats = frozenset(n for n, edge in enumerate(self.edges) if edge.shape is Shape.FLAT)
        # The edges that belong on the outline. If all are flat, these are cards, with no frame.
        self.flats = frozenset() if len(flats) == self.size > 4 else flats
        # If the caller gave no size, the puzzle's rows and columns are only a first guess.
        self.is_size_given = bool(stated.rows or stated.columns)
        inner = [edge for number, edge in enumerate(self.edges) if number not in self.flats]
        if len(set(inner)) < len(inner):
            raise InvalidPuzzle("an Edge object is on two sides: give each side one of its own")
        self._ask = cost if callable(cost) else None
        self._asked = 0
        self._table: Sequence[float] = array("d") if callable(cost) else self._checked(cost)

    def table(self) -> Sequence[float]:
        """Return the costs of all pairs of edges, as a flat array indexed by `size * one + other`.

        The first call asks a cost function once about each pair that could touch. If the deadline
        interrupts that, the next call resumes it. The function is not asked about a flat edge. That
        may have been misjudged, and so may lie inside, but at the highest cost of any seam.
        """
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
        if self.flats:
            highest = max(filter(math.isfinite, table), default=0) or 1
            flat_costs = array("d", [highest]) * size
            for flat in self.flats:
                table[size * flat : size * (flat + 1)] = table[flat::size] = flat_costs
        self._ask = None
        return table

    def cost(self, one: Edge, other: Edge) -> float:
        return float(self.table()[self.size * self.number[one] + self.number[other]])

    def fits(self, one: Edge, other: Edge) -> bool:
        return self.cost(one, other) == 0

    def mates(self, label: Edge) -> Collection[Label]:
        """Return no labels: there are no fixed mates, as any edge may meet any other at a cost."""
        return ()

    def _can_touch(self, one: int, other: int) -> bool:
        """Return whether the shapes and the allowed moves let these two numbered edges meet."""
        if one in self.flats or other in self.flats:
            return False
        if not self.can_turn and (one ^ other) % 4 != 2:
            return False
        return MATING_SHAPE.get(self.edges[one].shape, Shape.FLAT) is self.edges[other].shape

    def _valid(self, cost: Any, one: int, other: int) -> float:
        """Return the cost of two edges as a float. Raise InvalidPuzzle unless it is at least 0."""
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
        """Return the caller's table of costs as a flat array, after checking it.

        Raise InvalidPuzzle unless it has the right size, is symmetric, and holds numbers from 0 up.
        A valid NumPy array is not copied, as it may take a gigabyte.
        """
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
    """Raise InvalidPuzzle if the fit is by costs, for work that needs edges to fit exactly."""
    if isinstance(fit, CostFit):
        raise InvalidPuzzle("this puzzle's edges fit by degree, so ask for `best` or `assemble`")
