"""Joining whatever pieces there are into groups, and saying which of the joins are sure."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Unpack

from jigsaw_sat.assembling import layout as layouts
from jigsaw_sat.assembling.costed import evidence_of, layout_of, pins_of
from jigsaw_sat.assembling.groups import Groups, grouped, sure_on_board
from jigsaw_sat.assembling.layout import Layout, from_corner, pieces_in
from jigsaw_sat.assembling.outline import Grid
from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.costs import CostFit
from jigsaw_sat.model.pieces import Piece
from jigsaw_sat.model.puzzle import Puzzle, require_puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.running.session import start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support.geometry import FLIPPED, Cell


class Joined(NamedTuple):
    """A piece's place in its group. Its `number` counts from 1, and its row and column from 0."""

    piece: Piece
    number: int
    row: int
    column: int
    turns: int
    sure: bool  # it lies rightly relative to the other sure pieces of its group
    flipped: bool = False

    @property
    def move(self) -> int:
        """The piece's turns and flip as one number: `turns`, plus 4 if it is flipped."""
        return self.turns + FLIPPED * self.flipped

    def edge_of(self, side: int) -> int:
        """Return the number of the edge that the piece shows on `side`: its row in the costs.

        Sides are 0 to 3, clockwise from the top.
        """
        return layouts.edge_of((self.number - 1, self.move), side)


@dataclass(frozen=True)
class Assembly:
    """The result of `assemble`: the groups of joined pieces, and what is known of the board."""

    # A piece that is joined to nothing is in no group.
    groups: tuple[tuple[Joined, ...], ...]
    # The board's size, if it was given or the flat edges show it.
    rows: int | None
    columns: int | None
    # The pieces make one full rectangle with a flat outline, and all are sure.
    solved: bool
    # The empty cells, if the first group's rows and columns are the board's.
    holes: tuple[Cell, ...] | None = None

    def seams(self) -> Iterator[tuple[int, int]]:
        """Yield the two edges of each seam in the groups, numbered as rows of the costs."""
        for group in self.groups:
            layout = {(it.row, it.column): (it.number - 1, it.move) for it in group}
            yield from ((one, other) for *_, one, other in layouts.seams(layout))


def assemble(puzzle: Puzzle, **options: Unpack[Options]) -> Assembly:
    """Join the pieces of a puzzle with costs into groups, and mark those that are sure.

    The pieces may be any part of a box. Raise Undecided if time runs out.
    """
    fit, session = _costs_of(puzzle), start_session(**options)
    if puzzle.pins and not fit.is_size_given:
        raise InvalidPuzzle("pins are cells of a board, so give its rows and columns too")
    size = (puzzle.rows, puzzle.columns) if fit.is_size_given else None
    with session.deadline:
        evidence, pins = evidence_of(puzzle), pins_of(puzzle)
        groups = grouped(evidence, size, pins, not puzzle.supply, session.settings.seed)
    return _assembly(puzzle, groups)


def sure_pieces(solution: Solution) -> frozenset[int]:
    """Return the numbers of the board's pieces whose seams with one another are reliable."""
    _costs_of(puzzle := solution.puzzle)
    evidence, board = evidence_of(puzzle), layout_of(solution)
    sure = sure_on_board(evidence, board, pins_of(puzzle))
    return frozenset(piece + 1 for piece in pieces_in(*sure))


def _costs_of(puzzle: Puzzle) -> CostFit:
    """Return the puzzle's CostFit. Raise InvalidPuzzle if its seams have no costs."""
    require_puzzle(puzzle)
    if not isinstance(puzzle.fit, CostFit):
        raise InvalidPuzzle("this needs a puzzle from `from_costs`")
    return puzzle.fit


def _assembly(puzzle: Puzzle, groups: Groups) -> Assembly:
    """Convert the assembler's groups to the public Assembly, leaving out lone pieces."""

    def member(cell: Cell, piece: int, move: int) -> Joined:
        is_sure, is_flipped = piece in groups.sure, move >= FLIPPED
        return Joined(puzzle.pieces[piece], piece + 1, *cell, move % 4, is_sure, is_flipped)

    def members(layout: Layout) -> tuple[Joined, ...]:
        return tuple(member(cell, *pose) for cell, pose in sorted(layout.items()))

    board = groups.layouts[0] if groups.size and groups.is_on_board else None
    others = (from_corner(it) for it in groups.layouts if len(it) > 1 and it is not board)
    found = tuple(map(members, [*([board] if board else []), *others]))
    holes = None
    if board and groups.size:
        holes = tuple(cell for cell in Grid(groups.size, {}).cells if cell not in board)
    is_solved = groups.is_full and len(groups.sure) == len(puzzle.pieces)
    rows, columns = groups.size or (None, None)
    return Assembly(found, rows, columns, is_solved, holes)
