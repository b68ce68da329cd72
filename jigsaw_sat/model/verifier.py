"""The check of a finished board against its Puzzle. It shares no logic with the solvers."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress, count
from operator import attrgetter, not_
from typing import NamedTuple

from jigsaw_sat.errors import WrongSolution
from jigsaw_sat.model.clauses import ClauseLiteral, Shows
from jigsaw_sat.model.grid import Grid, shown_by_rows
from jigsaw_sat.model.pieces import Label, label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import REUSE
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import MOVES, SIDE_NAMES, moved_grid
from jigsaw_sat.support.text import plural, shortened


class Mismatch(NamedTuple):
    """A seam that does not fit. Cells are (row, column) from 0, the upper or left one first."""

    cell: tuple[int, int]
    neighbour: tuple[int, int]
    labels: tuple[Label, Label]


def verify_grid(puzzle: Puzzle, grid: Grid) -> None:
    """Raise WrongSolution, naming the first rule that the board breaks."""
    for cell, neighbour, (one, other) in mismatches(puzzle, grid):
        first, second = _named(puzzle, grid, *cell), _named(puzzle, grid, *neighbour)
        raise WrongSolution(
            f"the seam between {first} and {second} "
            f"is wrong: '{label_text(one)}' does not fit '{label_text(other)}'"
        )


def mismatches(puzzle: Puzzle, grid: Grid) -> Iterator[Mismatch]:
    """Yield each seam that does not fit. Raise WrongSolution if any other rule is broken."""
    if len(grid) != puzzle.rows or any(len(row) != puzzle.columns for row in grid):
        raise WrongSolution(f"the board is not {puzzle.rows} rows of {puzzle.columns} pieces")
    _verify_pieces(puzzle, grid)
    for pin in puzzle.pins:
        placed = grid[pin.row - 1][pin.column - 1]
        if not placed or placed.number != pin.piece or pin.move not in (None, placed.move):
            raise WrongSolution(f"the board does not keep the pin {puzzle.pin_text(pin)}")
    if puzzle.clauses:
        _verify_clauses(puzzle, grid)

    def fits_or_is_hole(one: Label, other: Label) -> bool:
        return one is None or other is None or puzzle.fit.fits(one, other)

    fits = fits_or_is_hole if puzzle.holes else puzzle.fit.fits

    def misfits(ones: Sequence[Label], others: Sequence[Label]) -> list[int]:
        """Return the indices at which the two labels neither fit nor are both the frame."""
        return [
            place
            for place in compress(count(), map(not_, map(fits, ones, others)))
            if not (puzzle.is_frame(ones[place]) and puzzle.is_frame(others[place]))
        ]

    above: Sequence[Label] = ()
    for row, shown in enumerate(shown_by_rows(puzzle, grid)):
        tops, rights, bottoms, lefts = shown
        wrong = [
            Mismatch((row - 1, c), (row, c), (above[c], tops[c])) for c in misfits(above, tops)
        ]
        for c in misfits(rights, lefts[1:]):
            wrong.append(Mismatch((row, c), (row, c + 1), (rights[c], lefts[c + 1])))
        # Report in reading order: a cell's seams with earlier cells, and then its outline.
        pending = deque(sorted(wrong, key=attrgetter("neighbour")))
        last = puzzle.columns - 1
        for column in range(last + 1) if row in (0, puzzle.rows - 1) else (0, last):
            while pending and pending[0].neighbour <= (row, column):
                yield pending.popleft()
            if grid[row][column]:
                _verify_outline(puzzle, grid, row, column, [side[column] for side in shown])
        above = bottoms


def _verify_pieces(puzzle: Puzzle, grid: Grid) -> None:
    """Raise WrongSolution for an unknown or repeated piece, a forbidden move, or wrong holes."""
    holes = 0
    count_of_pieces, moves = len(puzzle.pieces), puzzle.moves
    used = bytearray(count_of_pieces + 1)
    for row, placements in timed(enumerate(grid), 16):
        for column, placed in enumerate(placements):
            if placed is None:
                holes += 1
                continue
            fault, (_, number, turns, flipped) = None, placed
            if not 1 <= number <= count_of_pieces:
                fault = "is not in the puzzle"
            elif used[number] and puzzle.supply != REUSE:
                fault = f"is used twice: it is also at {_first_cell(grid, number)}"
            elif turns not in (0, 1, 2, 3):
                fault = f"has {turns} turns, not 0 to 3"
            elif flipped and moves != "flip":
                fault = "is flipped, which the rules forbid"
            elif turns and moves == "fixed":
                fault = "is turned, which the rules forbid"
            elif number == 1 and puzzle.upright and (turns or flipped):
                fault = "must lie upright"
            if fault:
                raise WrongSolution(f"{_named(puzzle, grid, row, column)} {fault}")
            used[number] = True
    if holes != puzzle.holes:
        raise WrongSolution(
            f"the board has {plural(holes, 'hole')}, and should have {puzzle.holes}"
        )


def _verify_clauses(puzzle: Puzzle, grid: Grid) -> None:
    """Raise WrongSolution for the first of the puzzle's own clauses that the board breaks."""

    @cache
    def look(number: int, move: int) -> object:
        """Return what a piece shows after a move, by which twins can't be told apart."""
        piece = puzzle.pieces[number - 1]
        if puzzle.distinct:
            return number, move
        return puzzle.fit.shown(piece, move) if piece.face is None else moved_grid(piece.face, move)

    @cache
    def holds(literal: ClauseLiteral) -> bool:
        if not (placed := grid[literal.cell[0]][literal.cell[1]]):
            return literal.negated
        if isinstance(literal, Shows):
            labels = puzzle.fit.shown(puzzle.pieces[placed.number - 1], placed.move)
            return (labels[literal.side] == literal.label) != literal.negated
        moves = MOVES[puzzle.moves] if literal.move is None else [literal.move]
        seen = look(placed.number, placed.move)
        return any(look(literal.piece, move) == seen for move in moves) != literal.negated

    for number, clause in timed(enumerate(puzzle.clauses, 1)):
        if not any(map(holds, clause)):
            shown = shortened(f"[{', '.join(map(repr, clause[:20]))}]")
            raise WrongSolution(f"the board does not keep clause {number}, {shown}")


def _verify_outline(
    puzzle: Puzzle, grid: Grid, row: int, column: int, edges: Sequence[Label]
) -> None:
    """Raise WrongSolution if the cell shows a label other than the frame on the outline."""
    outside = (row == 0, column == puzzle.columns - 1, row == puzzle.rows - 1, column == 0)
    for side, is_outside, label in zip(SIDE_NAMES, outside, edges, strict=True):
        if is_outside and puzzle.frame is not None and not puzzle.is_frame(label):
            piece = _named(puzzle, grid, row, column)
            raise WrongSolution(
                f"the {side} edge of {piece} is '{label_text(label)}', not the frame"
            )


def _named(puzzle: Puzzle, grid: Grid, row: int, column: int) -> str:
    """Return how messages name the piece in a cell: `piece 7 at row 1, column 2`."""
    placed = grid[row][column]
    return f"piece {placed and puzzle.number_of(placed.number - 1)} at {_cell(row, column)}"


def _first_cell(grid: Grid, number: int) -> str:
    """Return the first cell that holds the piece with this number, as text for a message."""
    cells = ((r, c, p) for r, row in enumerate(grid) for c, p in enumerate(row))
    return next(_cell(r, c) for r, c, placed in cells if placed and placed.number == number)


def _cell(row: int, column: int) -> str:
    return f"row {row + 1}, column {column + 1}"
