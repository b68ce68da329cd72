"""The check of a finished board against its Puzzle. It shares no logic with the solvers."""

from collections.abc import Iterator
from typing import NamedTuple

from jigsaw_sat.errors import WrongSolution
from jigsaw_sat.model.pieces import Label, label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import REUSE
from jigsaw_sat.model.solution import Placement, Solution
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import SIDE_NAMES
from jigsaw_sat.support.text import plural


class Mismatch(NamedTuple):
    """A seam that does not fit. Cells are (row, column) from 0, the upper or left one first."""

    cell: tuple[int, int]
    neighbour: tuple[int, int]
    labels: tuple[Label, Label]


def verify(puzzle: Puzzle, solution: Solution) -> None:
    """Raise WrongSolution, naming the first rule that the board breaks."""
    for cell, neighbour, (one, other) in mismatches(puzzle, solution):
        raise WrongSolution(
            f"the seam between {_named(solution, *cell)} and {_named(solution, *neighbour)} "
            f"is wrong: '{label_text(one)}' does not fit '{label_text(other)}'"
        )


def mismatches(puzzle: Puzzle, solution: Solution) -> Iterator[Mismatch]:
    """The seams that do not fit. If the board breaks any other rule, it raises WrongSolution."""
    grid = solution.grid
    if len(grid) != puzzle.rows or any(len(row) != puzzle.columns for row in grid):
        raise WrongSolution(f"the board is not {puzzle.rows} rows of {puzzle.columns} pieces")
    _verify_pieces(puzzle, solution)
    for pin in puzzle.pins:
        placed = grid[pin.row - 1][pin.column - 1]
        if not placed or placed.number != pin.piece or pin.move not in (None, placed.move):
            raise WrongSolution(f"the board does not keep the pin {pin}")

    def fit(one: Label, other: Label) -> bool:
        return puzzle.fit.fits(one, other) or (puzzle.is_frame(one) and puzzle.is_frame(other))

    above: list[tuple[Label, ...] | None] = [None] * puzzle.columns
    for row, placements in timed(enumerate(grid), 16):
        shown = [placed and _edges(puzzle, placed) for placed in placements]
        for column, (edges, upper, left) in enumerate(
            zip(shown, above, [None, *shown], strict=False)
        ):
            if not edges:
                continue  # a hole fits anything
            if upper and not fit(upper[2], edges[0]):
                yield Mismatch((row - 1, column), (row, column), (upper[2], edges[0]))
            if left and not fit(left[1], edges[3]):
                yield Mismatch((row, column - 1), (row, column), (left[1], edges[3]))
            if not (0 < row < puzzle.rows - 1 and 0 < column < puzzle.columns - 1):
                _verify_outline(puzzle, solution, row, column, edges)
        above = shown


def _verify_pieces(puzzle: Puzzle, solution: Solution) -> None:
    holes = 0
    used = bytearray(len(puzzle.pieces) + 1)
    for row, placements in timed(enumerate(solution.grid), 16):
        for column, placed in enumerate(placements):
            if placed is None:
                holes += 1
                continue
            fault = None
            if not 1 <= placed.number <= len(puzzle.pieces):
                fault = "is not in the puzzle"
            elif used[placed.number] and puzzle.stock != REUSE:
                fault = f"is used twice: it is also at {_first_cell(solution, placed.number)}"
            elif placed.turns not in (0, 1, 2, 3):
                fault = f"has {placed.turns} turns, not 0 to 3"
            elif placed.flipped and puzzle.moves != "flip":
                fault = "is flipped, which the rules forbid"
            elif placed.turns and puzzle.moves == "fixed":
                fault = "is turned, which the rules forbid"
            elif puzzle.upright and placed.number == 1 and (placed.turns or placed.flipped):
                fault = "must lie upright"
            if fault:
                raise WrongSolution(f"{_named(solution, row, column)} {fault}")
            used[placed.number] = True
    if holes != puzzle.holes:
        raise WrongSolution(
            f"the board has {plural(holes, 'hole')}, and should have {puzzle.holes}"
        )


def _verify_outline(
    puzzle: Puzzle, solution: Solution, row: int, column: int, edges: tuple[Label, ...]
) -> None:
    outside = (row == 0, column == puzzle.columns - 1, row == puzzle.rows - 1, column == 0)
    for side, is_outside, label in zip(SIDE_NAMES, outside, edges, strict=True):
        if is_outside and puzzle.frame is not None and not puzzle.is_frame(label):
            piece = _named(solution, row, column)
            raise WrongSolution(
                f"the {side} edge of {piece} is '{label_text(label)}', not the frame"
            )


def _edges(puzzle: Puzzle, placed: Placement) -> tuple[Label, ...]:
    top, right, bottom, left = puzzle.pieces[placed.number - 1].edges
    if placed.flipped:
        top, right, bottom, left = map(puzzle.fit.mirrored, (top, left, bottom, right))
    for _ in range(placed.turns):
        top, right, bottom, left = left, top, right, bottom
    return top, right, bottom, left


def _named(solution: Solution, row: int, column: int) -> str:
    placed = solution.grid[row][column]
    return f"piece {placed and placed.number} at {_cell(row, column)}"


def _first_cell(solution: Solution, number: int) -> str:
    cells = ((r, c, p) for r, row in enumerate(solution.grid) for c, p in enumerate(row))
    return next(_cell(r, c) for r, c, placed in cells if placed and placed.number == number)


def _cell(row: int, column: int) -> str:
    return f"row {row + 1}, column {column + 1}"
