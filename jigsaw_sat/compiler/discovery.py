"""Discovery of which edges fit, with as few calls of the user's `match` function as will do."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterator

from jigsaw_sat.model.fits import MatchFit
from jigsaw_sat.model.pieces import Edge, Shape
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.support.deadline import check_time, timed
from jigsaw_sat.support.geometry import EAST, NORTH, SOUTH, WEST

Edges = tuple[Edge, ...]


def discover(puzzle: Puzzle, *, one_board: bool = False) -> None:
    """Call the puzzle's `match` function to learn which edges fit, and cache the answers.

    The answers are kept in `puzzle.fit`. With `one_board`, it stops as soon as a greedy search has
    found a board. A puzzle without a `match` function is left alone.
    """
    fit = puzzle.fit
    if not isinstance(fit, MatchFit):
        return
    has_more_rules = puzzle.pins or puzzle.supply or puzzle.clauses
    is_plain_jigsaw = puzzle.frame and puzzle.moves != "fixed" and not has_more_rules
    if one_board and is_plain_jigsaw and _GreedyBoard(puzzle, fit).grow():
        return
    buckets: dict[Hashable, list[Edge]] = defaultdict(list)
    edges = dict.fromkeys(edge for piece in puzzle.pieces for edge in piece.edges)
    for edge in edges:
        check_time()
        buckets[fit.bucket(edge)].append(edge)

    for edge in edges:
        if fit.bucket(edge)[0] in (Shape.OUTWARD, Shape.PLAIN):
            others = buckets[fit.mate_bucket(edge)]
            fit.settle(edge, timed((other for other in others if fit.leads(edge, other)), 8))


class _GreedyBoard:
    """A greedy search, which fills the board row by row with the first piece that fits.

    It never backtracks. Only pieces whose shapes and keys suit both neighbours are asked about.
    With random shapes that is one turn of each unused piece, and the mate comes half way: N^2/4
    calls in all.
    """

    def __init__(self, puzzle: Puzzle, fit: MatchFit) -> None:
        self._puzzle = puzzle
        self._fit = fit
        self._unused: dict[Hashable, dict[tuple[int, int], Edges]] = defaultdict(dict)
        # Shuffled, so that no order of the caller's list is the worst case.
        indices = list(range(len(puzzle.pieces)))
        random.Random(0).shuffle(indices)
        for index in indices:
            check_time()
            for start, edges in self._turns(index):
                self._unused[self._index_key(edges)][index, start] = edges

    def grow(self) -> bool:
        """Fill the board greedily, and return whether it was completed.

        The board may lie on its side, with its rows and columns exchanged.
        """
        rows, columns = self._puzzle.rows, self._puzzle.columns
        above: list[Edges] = []
        while not above or above[-1][EAST].shape is not Shape.FLAT:
            ends = [end for end in (True, False) if not end or len(above) + 1 in (rows, columns)]
            left = above[-1][EAST] if above else None
            placed = self._place(None, left, ends, rows == 1)
            if placed is None:
                return False
            above.append(placed)
        width = len(above)
        height = rows * columns // width
        for row in range(1, height):
            for column in range(width):
                left = above[column - 1][EAST] if column else None
                placed = self._place(
                    above[column][SOUTH], left, [column == width - 1], row == height - 1
                )
                if placed is None:
                    return False
                above[column] = placed
        return above[0][SOUTH].shape is Shape.FLAT

    def _place(
        self, top: Edge | None, left: Edge | None, ends_row: list[bool], last_row: bool
    ) -> Edges | None:
        """Use up the first unused piece that fits `top` and `left`, and return its turned edges.

        Return None if no piece fits. A neighbouring edge of None means the outline. `ends_row`
        lists the cases to try, of whether the piece is the last of its row.
        """
        fit = self._fit
        needs = [(Shape.FLAT, None) if e is None else fit.mate_bucket(e) for e in (top, left)]
        for last_column in ends_row:
            for (index, _), edges in self._unused[*needs, last_column, last_row].items():
                check_time()
                if (left is None or fit.fits(left, edges[WEST])) and (
                    top is None or fit.fits(top, edges[NORTH])
                ):
                    for start, turned in self._turns(index):
                        del self._unused[self._index_key(turned)][index, start]
                    return edges
        return None

    def _turns(self, index: int) -> Iterator[tuple[int, Edges]]:
        """Yield (side brought to the top, edges clockwise from it) for a piece's four turns."""
        edges = self._puzzle.pieces[index].edges
        return ((start, edges[start:] + edges[:start]) for start in range(4))

    def _index_key(self, edges: Edges) -> Hashable:
        """Return the key under which a turned piece is looked up among the unused ones.

        It holds the buckets of the top and left edges, and whether the other two are flat.
        """
        return (
            self._fit.bucket(edges[NORTH]),
            self._fit.bucket(edges[WEST]),
            edges[EAST].shape is Shape.FLAT,
            edges[SOUTH].shape is Shape.FLAT,
        )
