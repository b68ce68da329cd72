"""Reading a board: from the JSON that `--json` prints, or from a viewer's link."""

from contextlib import suppress
from typing import Any

from jigsaw_sat.errors import InvalidPuzzle, WrongSolution
from jigsaw_sat.formats import viewer
from jigsaw_sat.formats.json_parser import expect, optional, parse_object, require_version
from jigsaw_sat.formats.linked_board import linked_board
from jigsaw_sat.model.grid import Placement
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import Rules
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.model.solution_data import VERSION
from jigsaw_sat.support.geometry import in_rows
from jigsaw_sat.support.text_input import Readable, blaming, name_of, read_lines, text_of


def load_solution(puzzle: Puzzle, file: Readable) -> Solution:
    """Read a board of this puzzle from a path, "-", open file or link. It is not yet verified.

    The board's own `puzzle` also has the pins that were saved with it.
    """
    if isinstance(file, str) and file.lstrip().startswith('{"'):
        raise InvalidPuzzle("this is a board's text, and no file's name: give it to loads_solution")
    is_url = isinstance(file, str) and viewer.is_url(file)
    with blaming("<url>" if is_url else name_of(file)):
        return _read(puzzle, str(file).splitlines() if is_url else read_lines(file))


def loads_solution(puzzle: Puzzle, text: str | bytes) -> Solution:
    """Read a board from a file's contents. It opens no file, whatever the text says."""
    return _read(puzzle, text_of(text).lines)


def _read(puzzle: Puzzle, lines: list[str]) -> Solution:
    """Return the board of this puzzle that the lines hold, as a viewer's link or as JSON."""
    if viewer.recognises(lines):
        return linked_board(puzzle, viewer.read(lines, Rules()))
    return _pinned_solution(puzzle, _parsed(lines))


def own_board(puzzle: Puzzle, file: Readable) -> Solution | None:
    """Return the board in the file if it was saved for this very puzzle, and else None.

    A board has only the pieces' numbers, so it may suit another puzzle of its size. But it then
    has another score than the one that was saved with it.
    """
    with suppress(InvalidPuzzle, WrongSolution):
        data = _parsed(read_lines(file))
        board = _pinned_solution(puzzle, data)
        saved = data.get("matched", board.seams if data.get("status") == "solved" else None)
        return board if board.matched == saved else None
    return None


def _parsed(lines: list[str]) -> dict[str, Any]:
    """Parse the lines of a JSON solution into a dict, and check its format version."""
    data = parse_object("\n".join(lines), "the solution")
    require_version(data.get("version", VERSION), VERSION, "solution")
    return data


def _pinned_solution(puzzle: Puzzle, data: dict[str, Any]) -> Solution:
    """Return the Solution that parsed JSON describes, with its saved pins added to the puzzle."""
    saved = [expect(pin, str, "each pin") for pin in optional(data, "pins", list) or ()]
    puzzle = puzzle.with_pins(saved) if saved else puzzle
    grid = tuple(
        tuple(
            _placement(puzzle, cell, f"row {row}, column {column}")
            for column, cell in enumerate(expect(cells, list, f"row {row} of board"), 1)
        )
        for row, cells in enumerate(expect(data.get("board"), list, "board"), 1)
    )
    return Solution(puzzle, grid, optional(data, "backend", str))


def _placement(puzzle: Puzzle, cell: object, where: str) -> Placement | None:
    """Parse one cell of a JSON board into a Placement, or None for a hole."""
    if cell is None and puzzle.holes:
        return None
    data = expect(cell, dict, where)
    number = expect(data.get("piece"), int, f"{where}: piece")
    turns = optional(data, "turns", int, f"{where}: ") or 0
    flipped = bool(optional(data, "flipped", bool, f"{where}: "))
    if not 1 <= number <= len(puzzle.pieces):
        raise WrongSolution(f"piece {number} at {where} is not one of 1 to {len(puzzle.pieces)}")
    return Placement(puzzle.pieces[number - 1], number, turns, flipped)


def as_listed(puzzle: Puzzle) -> Solution:
    """Return the board that has the pieces in the order listed, row by row and unturned.

    Pieces from a viewer's link keep their cells. The board is not verified.
    """
    cells: list[Placement | None] = [None] * (puzzle.rows * puzzle.columns)
    for index, cell in enumerate(puzzle.source.cells or range(min(len(cells), len(puzzle.pieces)))):
        if cell < len(cells):
            cells[cell] = Placement(puzzle.pieces[index], index + 1, 0, False)
    return Solution(puzzle, tuple(map(tuple, in_rows(cells, puzzle.columns))))
