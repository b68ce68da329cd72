"""Pieces as they lie on a board, and the labels that they then show."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import Any, NamedTuple

from jigsaw_sat.model.fits import EqualFit
from jigsaw_sat.model.pieces import Label, Piece
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.support.deadline import batches
from jigsaw_sat.support.geometry import FLIPPED, SIDES
from jigsaw_sat.support.tuning import LONG_VECTOR
from jigsaw_sat.support.vectors import Vector, computed, nonzero, taken, vector


class Placement(NamedTuple):
    """A piece and its pose: mirrored left to right if `flipped`, and then turned clockwise."""

    piece: Piece
    number: int  # the piece's place in the puzzle, from 1
    turns: int
    flipped: bool

    @property
    def move(self) -> int:
        return self.turns + FLIPPED * self.flipped


# Row by row. None is a hole, which only a puzzle with missing pieces has.
Grid = tuple[tuple[Placement | None, ...], ...]


def shown_by_rows(
    puzzle: Puzzle, grid: Iterable[Sequence[Placement | None]]
) -> Iterator[Sequence[Sequence[Label]]]:
    """Yield, for each row of the board, the labels that its cells show, as `shown[side][column]`.

    The sides are top, right, bottom and left. A hole shows None.
    """
    table = puzzle._edge_table
    # sources[side][move]: which of a piece's edges the move brings to that side. It is worked out
    # here anew, so that the verifier can't share a mistake with the solvers' own table.
    sources = list(zip(*(EqualFit().shown(Piece(SIDES), move) for move in range(8)), strict=True))
    hole = Placement(puzzle.pieces[0], 1, 0, False)  # a stand-in
    for rows in batches(grid, 1 + LONG_VECTOR // puzzle.columns):
        columns = len(rows[0])
        cells = [*chain.from_iterable(rows)]
        holes = [n for n, it in enumerate(cells) if it is None] if not all(cells) else []
        placed: list[Any] = [it or hole for it in cells] if holes else cells
        numbers = vector([number for _, number, _, _ in placed])
        moves = vector([turns % 4 + (FLIPPED if flip else 0) for _, _, turns, flip in placed])
        shown = []
        for source in sources:
            found = computed(_label_at, numbers, moves, tables=[table.numbers, source])
            shown.append(list(taken(table.labels, found)))
        for cell, side in product(nonzero(computed(lambda it: it >= FLIPPED, moves)), shown):
            side[cell] = puzzle.fit.mirrored(side[cell])
        for cell, side in product(holes, shown):
            side[cell] = None
        yield from ([it[n : n + columns] for it in shown] for n in range(0, len(cells), columns))


def _label_at(labels: Vector, source: Vector, number: int, move: int) -> int:
    """Return the number of the label that a piece shows, on the side whose `source` is given."""
    return labels[4 * (number - 1) + source[move]]
