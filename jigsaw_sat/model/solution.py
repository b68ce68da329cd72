"""A finished board, in the user's own pieces."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product, repeat
from operator import add, le, not_
from typing import TYPE_CHECKING, NamedTuple

import jigsaw_sat
from jigsaw_sat.model.fits import EqualFit
from jigsaw_sat.model.pieces import Face, Label, Piece
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import SPARE
from jigsaw_sat.support.bulk import picked, places
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import FLIPPED, SIDES, facing, moved_grid

if TYPE_CHECKING:
    from jigsaw_sat.model.verifier import Mismatch


class Placement(NamedTuple):
    """A piece as it lies: mirrored left to right if `flipped`, then turned clockwise."""

    piece: Piece
    number: int  # the piece's place in the puzzle, from 1
    turns: int
    flipped: bool

    @property
    def move(self) -> int:
        return self.turns + FLIPPED * self.flipped


@dataclass(frozen=True, repr=False)
class Solution:
    """A board. Its `grid` has None for a hole, which only a puzzle with missing pieces has."""

    puzzle: Puzzle
    grid: tuple[tuple[Placement | None, ...], ...]
    backend: str | None = None
    # Whether it is proved that no board costs less.
    optimal: bool = field(default=False, compare=False)

    def __repr__(self) -> str:
        wrong = vars(self).get("mismatches")  # known already, or not worth the work here
        score = f", {self.matched} of {self.seams} seams" if wrong else ""
        return f"<Solution: {self.rows}x{self.columns}{score}, by {self.backend}>"

    def _repr_svg_(self) -> str | None:
        return jigsaw_sat.to_svg(self) if self.puzzle._is_drawable else None

    @property
    def rows(self) -> int:
        return len(self.grid)

    @property
    def columns(self) -> int:
        return len(self.grid[0])

    def edges(self, row: int, column: int) -> tuple[Label, ...]:
        """The edges that a cell shows, clockwise from the top. Cells count from 0.

        For a hole they are those that the lost piece must have had, or None where nothing tells.
        """
        if placed := self.grid[row][column]:
            return self.puzzle.fit.shown(placed.piece, placed.move)
        return tuple(self._wanted(row, column, side) for side in SIDES)

    def _wanted(self, row: int, column: int, side: int) -> Label:
        puzzle = self.puzzle
        row, column = row + (-1, 0, 1, 0)[side], column + (0, 1, 0, -1)[side]
        if not (0 <= row < self.rows and 0 <= column < self.columns):
            return puzzle.frame
        if self.grid[row][column] is None:
            return None
        shown = self.edges(row, column)[facing(side)]
        return shown if puzzle.is_frame(shown) else puzzle.fit.counterpart(shown)

    @property
    def seams(self) -> int:
        """How many inner seams the board has."""
        return 2 * self.rows * self.columns - self.rows - self.columns

    @cached_property
    def mismatches(self) -> "tuple[Mismatch, ...]":
        """The seams that do not fit, by the verifier. It raises if another rule is broken."""
        from jigsaw_sat.model.verifier import mismatches

        return tuple(mismatches(self.puzzle, self))

    @property
    def matched(self) -> int:
        return self.seams - len(self.mismatches)

    @property
    def cost(self) -> float:
        """The sum over the seams. Unless the puzzle has costs, each mismatch costs 1."""
        return sum(sorted(self.puzzle.fit.cost(*mismatch.labels) for mismatch in self.mismatches))

    @property
    def status(self) -> str:
        """`solved` if every seam fits, and else `best`."""
        return "best" if self.mismatches else "solved"

    def proved_best(self, is_perfect: bool = False) -> "Solution":
        """The same board with `optimal` set. Its score need not be worked out again."""
        proved = replace(self, optimal=True)
        if is_perfect or "mismatches" in vars(self):
            vars(proved)["mismatches"] = () if is_perfect else self.mismatches
        return proved

    @property
    def holes(self) -> list[tuple[int, int]]:
        """(row, column), from 0, of each cell that has no piece."""
        rows = enumerate(self.grid if self.puzzle.holes else ())
        return [(r, c) for r, cells in rows for c, placed in enumerate(cells) if placed is None]

    @property
    def spare(self) -> list[int]:
        """The numbers of the pieces that are left over."""
        if self.puzzle.stock != SPARE:
            return []
        used = {placed.number for row in self.grid for placed in row if placed}
        return [number for number in range(1, len(self.puzzle.pieces) + 1) if number not in used]

    @property
    def picture(self) -> str | None:
        """The joined faces, without a final newline; None if the pieces have no faces."""
        if self.puzzle.borders is None:
            return None
        return "\n".join("".join(line) for line in joined_faces(self))


def shown_by_rows(
    puzzle: Puzzle, grid: Iterable[Sequence[Placement | None]]
) -> Iterator[Sequence[Sequence[Label]]]:
    """For each row, the labels that its cells show at the top, right, bottom and left.

    A hole shows None.
    """
    table = puzzle._edge_table
    # A piece whose labels are its sides shows which of them each move brings to each side.
    # The solvers have a table of this, but the verifier must not share their mistakes.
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


def joined_faces(solution: Solution) -> Face:
    """The picture, character by character."""
    shared = solution.puzzle.borders == "shared"

    def shown_part(position: int) -> slice:
        return slice(1 if position else 0, None) if shared else slice(1, -1)

    lines = []
    for row in range(solution.rows):
        faces = [_face(solution, row, c)[shown_part(row)] for c in range(solution.columns)]
        for parts in zip(*faces, strict=True):
            lines.append(tuple(c for at, part in enumerate(parts) for c in part[shown_part(at)]))
    return tuple(lines)


def _face(solution: Solution, row: int, column: int) -> Face:
    if placed := solution.grid[row][column]:
        return moved_grid(placed.piece.face or (), placed.move)
    # A lost piece is drawn as question marks, within the borders that its neighbours show.
    size = len(solution.puzzle.pieces[0].edges[0])
    face: Face = (("?",) * size,) * size
    for border in solution.edges(row, column):
        face = moved_grid((border if isinstance(border, tuple) else face[0], *face[1:]), 3)
    return face
