"""Pieces as they lie on a board, and the labels that they then show."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product, repeat
from operator import add, le, not_
from typing import NamedTuple

from jigsaw_sat.model.fits import EqualFit
from jigsaw_sat.model.pieces import Label, Piece
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.support.bulk import picked, places
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import FLIPPED, SIDES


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
    for row in timed(grid, 8):
        starts = [4 * placed.number - 4 if placed else 0 for placed in row]
        moves = [placed.turns % 4 + FLIPPED * placed.flipped if placed else 0 for placed in row]
        edges = ([*map(add, starts, picked(source, moves))] for source in sources)
        shown = [list(picked(table.labels, picked(table.numbers, side))) for side in edges]
        for column, side in product(places(map(le, repeat(FLIPPED), moves)), shown):
            side[column] = puzzle.fit.mirrored(side[column])
        for column, side in product(places(map(not_, row)), shown):
            side[column] = None
        yield shown
