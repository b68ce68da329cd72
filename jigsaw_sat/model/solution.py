"""A finished board, in the user's own pieces."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property

import jigsaw_sat
from jigsaw_sat.model.grid import Grid
from jigsaw_sat.model.pieces import Face, Label
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import SPARE
from jigsaw_sat.model.solution_data import whole_data
from jigsaw_sat.model.verifier import Mismatch, mismatches, verify_grid
from jigsaw_sat.support.geometry import SIDES, facing, moved_grid, seam_count


@dataclass(frozen=True, repr=False)
class Solution:
    """A puzzle's pieces laid out on its board. Not every seam need fit: see `status`."""

    puzzle: Puzzle
    grid: Grid
    backend: str | None = None
    # Whether it is proved that no board costs less.
    optimal: bool = field(default=False, compare=False)

    def __repr__(self) -> str:
        wrong = vars(self).get("mismatches")  # only if they have been worked out already
        score = f", {self.matched} of {self.seams} seams" if wrong else ""
        return f"<Solution: {self.rows}x{self.columns}{score}, by {self.backend}>"

    def _repr_svg_(self) -> str | None:
        return jigsaw_sat.to_svg(self) if self.puzzle._is_drawable else None

    def to_json(self) -> str:
        """Return the board as the line of JSON that `--json` prints and `load_solution` reads."""
        return json.dumps(whole_data(self))

    @property
    def rows(self) -> int:
        return len(self.grid)

    @property
    def columns(self) -> int:
        return len(self.grid[0])

    def edges(self, row: int, column: int) -> tuple[Label, ...]:
        """Return the four labels that a cell shows, clockwise from the top. Cells count from 0.

        For a hole they are those that the lost piece must have had, or None where nothing tells.
        """
        if placed := self.grid[row][column]:
            return self.puzzle.fit.shown(placed.piece, placed.move)
        return tuple(self._hole_label(row, column, side) for side in SIDES)

    def _hole_label(self, row: int, column: int, side: int) -> Label:
        """Return the label that the piece lost from this cell had on this side; None if unknown."""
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
        """The number of seams between the board's cells."""
        return seam_count(self.rows, self.columns)

    @cached_property
    def mismatches(self) -> tuple[Mismatch, ...]:
        """The seams that do not fit. Reading it raises WrongSolution if another rule is broken."""
        return tuple(mismatches(self.puzzle, self.grid))

    @property
    def matched(self) -> int:
        """The number of seams that fit."""
        return self.seams - len(self.mismatches)

    @property
    def cost(self) -> float:
        """The total cost of the seams. Unless the puzzle has costs, each mismatch costs 1."""
        return sum(sorted(self.puzzle.fit.cost(*mismatch.labels) for mismatch in self.mismatches))

    @property
    def status(self) -> str:
        """The word `solved` if every seam fits, and else `best`."""
        return "best" if self.mismatches else "solved"

    def proved_best(self, is_perfect: bool = False) -> "Solution":
        """Return a copy of the board with `optimal` set, keeping any mismatches already found.

        `is_perfect` says that there are none, so that they need not be worked out.
        """
        proved = replace(self, optimal=True)
        if is_perfect or "mismatches" in vars(self):
            vars(proved)["mismatches"] = () if is_perfect else self.mismatches
        return proved

    @property
    def holes(self) -> list[tuple[int, int]]:
        """The (row, column), from 0, of each cell that has no piece."""
        rows = enumerate(self.grid if self.puzzle.holes else ())
        return [(r, c) for r, cells in rows for c, placed in enumerate(cells) if placed is None]

    @property
    def spare(self) -> list[int]:
        """The numbers, from 1, of the pieces that the board leaves unused."""
        if self.puzzle.supply != SPARE:
            return []
        used = {placed.number for row in self.grid for placed in row if placed}
        return [number for number in range(1, len(self.puzzle.pieces) + 1) if number not in used]

    @property
    def picture(self) -> str | None:
        """The text picture that the pieces' faces make, or None if they have no faces.

        It has no final newline.
        """
        if self.puzzle.borders is None:
            return None
        return "\n".join("".join(line) for line in joined_faces(self))


def verify(puzzle: Puzzle, solution: Solution) -> None:
    """Raise WrongSolution, naming the first rule that the board breaks."""
    verify_grid(puzzle, solution.grid)


def joined_faces(solution: Solution) -> Face:
    """Return the picture that the board's faces make, as rows of characters.

    A border between two faces appears once if the puzzle's borders are shared. Otherwise all
    borders are dropped.
    """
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
    """Return the face in this cell, turned and flipped as it lies, or a stand-in for a hole."""
    if placed := solution.grid[row][column]:
        return moved_grid(placed.piece.face or (), placed.move)
    # A lost piece is drawn as question marks, within the borders that its neighbours show.
    size = len(solution.puzzle.pieces[0].edges[0])
    face: Face = (("?",) * size,) * size
    for border in solution.edges(row, column):
        face = moved_grid((border if isinstance(border, tuple) else face[0], *face[1:]), 3)
    return face
