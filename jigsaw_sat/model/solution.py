"""A finished board, in the user's own pieces."""

from dataclasses import dataclass, field
from typing import NamedTuple

from jigsaw_sat.model.pieces import Face, Label, Piece
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.support.geometry import FLIPPED, moved_grid


class Placement(NamedTuple):
    """A piece as it lies: mirrored left to right if `flipped`, then turned clockwise."""

    piece: Piece
    number: int  # the piece's place in the puzzle, from 1
    turns: int
    flipped: bool

    @property
    def move(self) -> int:
        return self.turns + FLIPPED * self.flipped


@dataclass(frozen=True)
class Solution:
    puzzle: Puzzle = field(repr=False)
    grid: tuple[tuple[Placement, ...], ...] = field(repr=False)
    backend: str | None = None

    @property
    def rows(self) -> int:
        return len(self.grid)

    @property
    def columns(self) -> int:
        return len(self.grid[0])

    def edges(self, row: int, column: int) -> tuple[Label, ...]:
        """The edges that a cell shows, clockwise from the top. Cells count from 0."""
        placed = self.grid[row][column]
        return self.puzzle.fit.shown(placed.piece, placed.move)

    @property
    def picture(self) -> str | None:
        """The joined faces, without a final newline; None if the pieces have no faces."""
        if self.puzzle.borders is None:
            return None
        return "\n".join("".join(line) for line in joined_faces(self))


def joined_faces(solution: Solution) -> Face:
    """The picture, character by character."""
    shared = solution.puzzle.borders == "shared"

    def shown_part(position: int) -> slice:
        return slice(1 if position else 0, None) if shared else slice(1, -1)

    lines = []
    for row, placements in enumerate(solution.grid):
        faces = [moved_grid(p.piece.face or (), p.move)[shown_part(row)] for p in placements]
        for parts in zip(*faces, strict=True):
            lines.append(tuple(c for at, part in enumerate(parts) for c in part[shown_part(at)]))
    return tuple(lines)
