"""The Instance: a puzzle in small integers, which is all that a backend sees."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import call, contains, gt, mul
from typing import NamedTuple

from jigsaw_sat.support.deadline import no_limit
from jigsaw_sat.support.geometry import EAST, NORTH, SOUTH, WEST, facing
from jigsaw_sat.support.tuning import LONG_VECTOR
from jigsaw_sat.support.vectors import low_bytes, taken, tally, vector

# One tile for each cell, row by row.
Board = tuple[int, ...]

# The features that an Instance may use.
STOCK_BOUNDS = "stock bounds"
SEAM_COSTS = "seam costs"
CLAUSES = "clauses"


class Condition(NamedTuple):
    """The statement that a cell holds one of some tiles."""

    cell: int
    tiles: frozenset[int]


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """A puzzle as a constraint problem over small integers.

    The problem is to put a candidate tile in every cell, so that all seams fit and no kind is used
    more often than it has copies.

    Identical pieces are one *kind*, and each distinct orientation of a kind is a *tile*.
    Sides are 0 to 3, clockwise from the top. Cells are numbered row by row from 0.
    """

    rows: int
    columns: int
    # colours[side][tile]
    colours: tuple[Sequence[int], ...]
    # mates[colour]: the colours that may face it, ascending. The relation is symmetric.
    mates: Sequence[tuple[int, ...]]
    kind_of: Sequence[int]
    # stock[kind]: how many copies there are of that kind.
    stock: Sequence[int]
    # Cells share candidate lists, so that a large board needs no cells x tiles memory.
    domains: tuple[Sequence[int], ...]
    domain_of: Sequence[int]
    # If not empty, tiles of one kind. If that kind is used up, a copy must lie as one of these.
    required: frozenset[int] = frozenset()
    # The outline's colour, if there is one. The candidates already enforce it.
    frame: int | None = None
    # If seams fit by degree: costs[len(mates) * colour + other]. No colour then has mates.
    costs: Sequence[float] | None = None
    # With costs and lost pieces: the tile that stands for a hole. Its seams cost nothing.
    hole: int | None = None
    # With costs: the colours that look flat, and so belong on the outline.
    flats: frozenset[int] = frozenset()
    # The user's own rules. A board makes one literal of each true: n for conditions[n - 1], and -n
    # for its negation.
    clauses: Sequence[tuple[int, ...]] = ()
    conditions: Sequence[Condition] = ()

    @property
    def features(self) -> frozenset[str]:
        """The names of the optional features that the instance uses, such as seam costs.

        A backend gets the instance only if it supports them all.
        """
        used = {STOCK_BOUNDS: self.spare > 0, SEAM_COSTS: self.costs is not None}
        used[CLAUSES] = bool(self.clauses)
        return frozenset(feature for feature in used if used[feature])

    @cached_property
    def spare(self) -> int:
        """The number of pieces left over once the board is full.

        If any are, each kind's stock is only an upper bound.
        """
        return max(0, sum(self.stock) - self.cells)

    def least(self, kind: int) -> int:
        """Return the least number of cells that must hold this kind on any board.

        It is the kind's stock, unless pieces are spare.
        """
        return max(0, self.stock[kind] - self.spare)

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def tiles(self) -> int:
        return len(self.kind_of)

    def candidates(self, cell: int) -> Sequence[int]:
        """Return the tiles that may lie in the cell, in ascending order."""
        return self.domains[self.domain_of[cell]]

    @cached_property
    def placements(self) -> int:
        """The number of (cell, candidate) pairs."""
        return sum(map(mul, map(len, self.domains), tally(self.domain_of, len(self.domains))))

    def neighbours(self, cell: int) -> list[tuple[int, int]]:
        """Return (side, neighbouring cell) for each side of the cell that is not on the outline."""
        columns = self.columns
        row, column = divmod(cell, columns)
        found = []
        if row:
            found.append((NORTH, cell - columns))
        if column < columns - 1:
            found.append((EAST, cell + 1))
        if row < self.rows - 1:
            found.append((SOUTH, cell + columns))
        if column:
            found.append((WEST, cell - 1))
        return found

    def seams(self) -> Iterator[tuple[int, int, int]]:
        """Yield (cell, side, neighbour) once for each inner seam, from its left or upper cell."""
        for cell in range(self.cells):
            if (cell + 1) % self.columns:
                yield cell, EAST, cell + 1
            if cell + self.columns < self.cells:
                yield cell, SOUTH, cell + self.columns

    def fits(self, tile: int, side: int, other: int) -> bool:
        """Return whether the tile `other` fits next to `tile`, on that `side` of `tile`."""
        return self.colours[facing(side)][other] in self.mates[self.colours[side][tile]]

    def accepts(self, board: Sequence[int], poll: Callable[[], None] = no_limit) -> bool:
        """Return whether the board solves the instance: it keeps every rule, and all seams fit.

        With costs, every seam must cost nothing. `poll` is called now and then, and may raise.
        """
        if self.costs is not None:
            return self.admits(board) and not any(self.seam_costs(board, poll))
        return self.admits(board) and all(
            all(map(contains, taken(self.mates, ones), others))
            for ones, others in self._facing_colours(board, poll)
        )

    def cost(self, board: Sequence[int]) -> float:
        """Return the total cost of a board's seams: without `costs`, the number of mismatches."""
        costs = self.seam_costs(board)
        return sum(costs if self.costs is None else sorted(costs))  # floats add up by their order

    def seam_costs(
        self, board: Sequence[int], poll: Callable[[], None] = no_limit
    ) -> Iterator[float]:
        """Yield the cost of each of the board's inner seams, in no particular order."""
        for ones, others in self._facing_colours(board, poll):
            yield from map(self.pair_cost, ones, others)

    def _facing_colours(
        self, board: Sequence[int], poll: Callable[[], None]
    ) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
        """Yield the board's seams in batches, each as two parallel lists of the facing colours."""
        columns = self.columns
        block = columns * (2 + LONG_VECTOR // columns)
        for start in range(0, self.cells, block):
            poll()
            tiles = vector(board[start : start + block])
            below = vector(board[start + columns : start + columns + block])
            yield (
                taken(self.colours[SOUTH], tiles[: len(below)]),
                taken(self.colours[NORTH], below),
            )
            east, west = (vector(taken(self.colours[side], tiles)) for side in (EAST, WEST))
            del east[columns - 1 :: columns], west[::columns]
            yield east, west

    def pair_cost(self, colour: int, other: int) -> float:
        """Return the cost of a seam at which these two colours face each other.

        Without `costs`, it is 0 if they fit, and else 1.
        """
        if self.costs is not None:
            return float(self.costs[len(self.mates) * colour + other])
        return 0 if other in self.mates[colour] else 1

    def admits(self, board: Sequence[int]) -> bool:
        """Return whether the board keeps every rule, except that its seams need not fit.

        The rules are the cells' candidates, the stock, the required tiles and the clauses.
        """
        if len(board) != self.cells or min(board) < 0 or max(board) >= self.tiles:
            return False
        if not all(map(call, taken(self._domain_tests, self.domain_of), board)):
            return False
        used = tally(taken(self.kind_of, board), len(self.stock))
        if any(map(gt, used, self.stock)):
            return False
        if self.clauses:
            numbered = enumerate(self.conditions, 1)
            true = {n if board[cell] in tiles else -n for n, (cell, tiles) in numbered}
            if any(map(true.isdisjoint, self.clauses)):
                return False
        if self.required and self.required.isdisjoint(board):
            kind = self.kind_of[min(self.required)]
            return used[kind] < self.stock[kind]
        return True

    def narrowed(self, choices: Mapping[int, Iterable[int]]) -> "Instance":
        """Return a copy in which each cell in `choices` keeps only the candidates listed for it."""
        domains = list(self.domains)
        domain_of = vector(self.domain_of)
        for cell, tiles in choices.items():
            domain_of[cell] = len(domains)
            domains.append(tuple(sorted(set(tiles).intersection(self.candidates(cell)))))
        return replace(self, domains=tuple(domains), domain_of=domain_of)

    @cached_property
    def _domain_tests(self) -> list[Callable[[int], object]]:
        """For each domain, a function that tests whether a tile is in it.

        A wide domain is cheaper as an array of flags than as a set.
        """

        def test(domain: Sequence[int]) -> Callable[[int], object]:
            if 32 * len(domain) < self.tiles:
                return frozenset(domain).__contains__
            return low_bytes(tally(domain, self.tiles)).__getitem__

        return list(map(test, self.domains))


def differences(one: Board, other: Board) -> list[int]:
    """Return the cells in which two boards have different tiles."""
    return [cell for cell, tile in enumerate(one) if tile != other[cell]]
