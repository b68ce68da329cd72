"""The JSON form of a board: what `--json` prints and `verify` reads."""

from typing import Any

from jigsaw_sat.errors import WrongSolution
from jigsaw_sat.formats.json_reading import expect, optional, parse_object, require_version
from jigsaw_sat.model.pieces import label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import MISSING, SPARE
from jigsaw_sat.model.solution import Placement, Solution
from jigsaw_sat.support.decoding import Readable, blaming, name_of, read_lines
from jigsaw_sat.support.geometry import in_rows

VERSION = 2


def to_data(solution: Solution) -> dict[str, Any]:
    picture = solution.picture
    data: dict[str, Any] = {
        "rows": solution.rows,
        "columns": solution.columns,
        "backend": solution.backend,
        "picture": None if picture is None else picture.split("\n"),
        "board": [
            [
                p
                and {
                    "piece": p.number,
                    "name": p.piece.name,
                    "turns": p.turns,
                    "flipped": p.flipped,
                }
                for p in row
            ]
            for row in solution.grid
        ],
    }
    if solution.puzzle.stock == SPARE:
        data["spare"] = solution.spare
    if solution.puzzle.stock == MISSING:
        data["holes"] = [
            {
                "row": row + 1,
                "column": column + 1,
                "edges": [e and label_text(e) for e in solution.edges(row, column)],
            }
            for row, column in solution.holes
        ]
    # Older releases can still open any board that needs nothing new.
    return data | {"version": VERSION} if data.get("spare") or data.get("holes") else data


def load_solution(puzzle: Puzzle, file: Readable) -> Solution:
    """Read a board of this puzzle from a path, "-" or open file. It is not yet verified."""
    with blaming(name_of(file)):
        data = parse_object("\n".join(read_lines(file)), "the solution")
        require_version(data.get("version", VERSION), VERSION, "solution")
        grid = tuple(
            tuple(
                _placement(puzzle, cell, f"row {row}, column {column}")
                for column, cell in enumerate(expect(cells, list, f"row {row} of board"), 1)
            )
            for row, cells in enumerate(expect(data.get("board"), list, "board"), 1)
        )
        return Solution(puzzle, grid, optional(data, "backend", str))


def _placement(puzzle: Puzzle, cell: object, where: str) -> Placement | None:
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
    """The board of the pieces as they are listed, row by row and unturned. It is not verified."""
    cells: list[Placement | None] = [None] * (puzzle.rows * puzzle.columns)
    for index, cell in enumerate(puzzle.source.cells or range(min(len(cells), len(puzzle.pieces)))):
        if cell < len(cells):
            cells[cell] = Placement(puzzle.pieces[index], index + 1, 0, False)
    return Solution(puzzle, tuple(map(tuple, in_rows(cells, puzzle.columns))))


def score_data(solution: Solution) -> dict[str, Any]:
    """The keys that a best board adds."""
    return {name: getattr(solution, name) for name in ("matched", "seams", "cost", "optimal")}
