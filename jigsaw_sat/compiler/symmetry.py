"""Symmetry breaking: searching for only one of the boards that are turns of one another.

A finished square board can be turned as a whole, so each solution would be found four times. To
avoid that, we choose one kind, the anchor, and forbid all but one of its four turns. Every solution
can be turned so that the anchor lies that way, so none is lost. Oblong boards and flipped pieces
work alike, with two or eight moves of the board in place of four.

If the anchor is a single piece that every move changes, each solution keeps exactly one board, and
a count need not look at the boards at all. The symmetry is then called free. Otherwise a solution
may keep several boards, and the least of them stands for it. A count then rather breaks nothing,
and uses `burnside.py`.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import chain, filterfalse, islice, product

from jigsaw_sat.compiler.catalogue import Catalogue
from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.support import tuning
from jigsaw_sat.support.geometry import FLIPPED, MOVES, compose, in_rows, moved_grid
from jigsaw_sat.support.tuning import ANCHOR_BLOCK


class Symmetry:
    """The group of turns and flips of a whole board, and the constraint that breaks it.

    It holds only numbers, so that it can be sent to a worker.
    """

    def __init__(self, catalogue: Catalogue, instance: Instance, keep: Sequence[int] = ()) -> None:
        """Find the board's moves, and choose the anchor kind and which of its tiles to keep.

        If `keep` is given, its tiles are not forbidden, and their kind is the anchor.
        """
        puzzle = catalogue.puzzle
        oriented = puzzle.upright or puzzle.pins or puzzle.clauses
        square = puzzle.rows == puzzle.columns
        moves = MOVES["fixed" if oriented else puzzle.moves]
        self.moves = [move for move in moves if square or move % 2 == 0]
        self._rows, self._columns = puzzle.rows, puzzle.columns
        self._kind_of, self._move_of = catalogue.kind_of, catalogue.move_of
        self._first_tile, self._offsets = catalogue.first_tile, catalogue.offsets
        self._stock = catalogue.stock
        # The anchor must be on every board. With spare pieces, no kind is sure to be.
        self._has_anchor = not instance.spare
        self.anchor = self._kind_of[keep[0]] if keep else self._best_anchor(instance)

        # Prefer tiles for the two corners of one short side: a search meets both early.
        other_corner = (puzzle.rows - 1) * puzzle.columns
        if puzzle.rows > puzzle.columns:
            other_corner = puzzle.columns - 1
        tiles = catalogue.tiles_of(self.anchor)
        early = (t for cell in (0, other_corner) for t in tiles if t in instance.candidates(cell))
        kept: set[int] = set()
        for tile in chain(keep, early, tiles):
            if kept.isdisjoint(self.moved_tile(tile, move) for move in self.moves):
                kept.add(tile)
        self.kept = frozenset(kept)
        self._dropped = frozenset(tiles) - kept if self._has_anchor else frozenset()
        self.is_free = len(self.moves) == 1 or self.breaks_fully(self.anchor)

    def ignored(self) -> "Symmetry":
        """Return a copy that knows no move, so that each board counts as a solution of its own."""
        other = copy(self)
        other.moves, other.cell_sources, other.is_free = self.moves[:1], [], True
        other.kept = other._dropped = frozenset()
        return other

    def breaks_fully(self, kind: int) -> bool:
        """Return whether this kind, as the anchor, would leave each solution exactly one board.

        It must be a single piece that is on every board, and that every move of the board changes.
        """
        tiles = range(self._first_tile[kind], self._first_tile[kind + 1])
        return (
            self._has_anchor
            and self._stock[kind] == 1
            and all(
                self.moved_tile(tile, move) != tile for tile in tiles for move in self.moves[1:]
            )
        )

    def _best_anchor(self, instance: Instance) -> int:
        """Return the kind whose orientation is best fixed to break the board's symmetry.

        It prefers a kind that breaks the symmetry fully, and lies at a corner, where searches
        begin.
        """
        if len(self.moves) == 1 or not self._has_anchor:
            return 0
        at_corner = dict.fromkeys(self._kind_of[tile] for tile in instance.candidates(0))
        if (
            instance.frame is not None
            and instance.cells in tuning.ANCHOR_CHOICE_CELLS
            and self._rows == self._columns
        ):
            fully = [kind for kind in at_corner if self.breaks_fully(kind)]
            if len(fully) > 1:
                return min(fully, key=_corner_fillings(instance).__getitem__)
        kinds = range(len(self._stock))
        for kind in chain(at_corner, kinds):
            if self.breaks_fully(kind):
                return kind
        return min(
            at_corner or kinds, key=lambda k: (len(set(self._offsets[k])) == 1, self._stock[k])
        )

    def broken(self, instance: Instance) -> Instance:
        """Return the instance with the symmetry-breaking constraint on the anchor added."""
        if not self._dropped:
            return instance
        if self._stock[self.anchor] > 1:
            return replace(instance, required=self.kept)
        return replace(instance, domains=tuple(map(self._without_dropped, instance.domains)))

    def _without_dropped(self, tiles: Sequence[int]) -> Sequence[int]:
        """Return the domain less the anchor's tiles that symmetry breaking forbids.

        A domain that loses nothing is not copied, since it may have millions of tiles.
        """
        first = bisect_left(tiles, min(self._dropped))
        if self._dropped.isdisjoint(tiles[first : first + 2 * FLIPPED]):
            return tiles
        return tuple(filterfalse(self._dropped.__contains__, tiles))

    def images(self, board: Board) -> Iterator[Board]:
        """Yield the board after each turn or flip of the whole board, the unmoved one first."""
        yield board
        for move, cells in self.cell_sources:
            yield tuple([self.moved_tile(board[cell], move) for cell in cells])

    def boards_of_solution(self, board: Board) -> int:
        """Return how many distinct boards the turns and flips of this one give (its orbit)."""
        return len(self.moves) if self.is_free else len(set(self.images(board)))

    def is_searched(self, board: Board) -> bool:
        """Return whether the board satisfies the symmetry-breaking constraint."""
        return not self._dropped or not self.kept.isdisjoint(board)

    def representative(self, board: Board) -> Board:
        """Return the canonical board among the turns and flips of a board that a search found.

        It is the least of those that satisfy the symmetry-breaking constraint.
        """
        if self.is_free:
            return board
        return min(image for image in self.images(board) if self.is_searched(image))

    def aligned(self, board: Board, to: Board) -> Board:
        """Return the turn or flip of `board` that agrees with the board `to` in the most cells."""
        return max(self.images(board), key=lambda image: sum(map(int.__eq__, image, to)))

    def moved_tile(self, tile: int, move: int) -> int:
        """Return the tile that `tile` becomes when it is turned or flipped by `move`."""
        kind = self._kind_of[tile]
        return self._first_tile[kind] + self._offsets[kind][compose(self._move_of[tile], move)]

    @cached_property
    def cell_sources(self) -> list[tuple[int, Sequence[int]]]:
        """For each move but the identity: the move, and the cell that it brings to each cell."""
        grid = in_rows(range(self._rows * self._columns), self._columns)
        return [(move, list(chain(*moved_grid(grid, move)))) for move in self.moves[1:]]


class SeenSolutions:
    """A filter that passes one board of each solution, dropping its turns and flips.

    It remembers up to `room` solutions, and takes the first board of each to come. After that it
    waits for the solution's canonical board, which a search may reach very late.
    """

    def __init__(self, symmetry: Symmetry, room: float) -> None:
        self._symmetry, self.room = symmetry, room
        self._seen: set[Board] = set()

    def is_news(self, board: Board) -> bool:
        """Record the board, and return whether to report it as a new solution."""
        chosen = self._symmetry.representative(board)
        if chosen in self._seen:
            return False
        if len(self._seen) < self.room:
            self._seen.add(chosen)
            return True
        return chosen == board


def _corner_fillings(instance: Instance) -> Counter[int]:
    """Count, for each kind in the top left cell, the ways to fill a small square at that corner.

    The count is by dynamic programming over a broken profile. It ignores the stock, and stops early
    if there are too many states. Starting from the piece with the fewest fillings makes the search
    about a quarter smaller.
    """
    north, east, south, west = instance.colours
    mates, kind_of = instance.mates, instance.kind_of
    # The count of fillings, by (corner's kind, colours shown downwards, colour shown to the right).
    states: Counter[tuple[int, tuple[int, ...], int]]
    states = Counter((kind_of[t], (south[t],), east[t]) for t in instance.candidates(0))
    for row, column in list(product(range(ANCHOR_BLOCK), repeat=2))[1:]:
        if len(states) > tuning.ANCHOR_STATES:
            break
        showing = defaultdict(list)
        for tile in instance.candidates(row * instance.columns + column):
            showing[north[tile] if row else None, west[tile] if column else None].append(tile)
        earlier, states = states, Counter()
        for (kind, below, right), ways in earlier.items():
            above = mates[below[column]] if row else [None]
            for wanted in islice(product(above, mates[right] if column else [None]), 16):
                for tile in showing.get(wanted, ()):
                    shown = (*below[:column], south[tile], *below[column + 1 :])
                    states[kind, shown, east[tile] if column + 1 < ANCHOR_BLOCK else 0] += ways
    totals: Counter[int] = Counter()
    for (kind, _, _), ways in states.items():
        totals[kind] += ways
    return totals
