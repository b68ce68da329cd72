"""A Solution as plain data, which is its JSON form. `formats/solution_json.py` reads it back."""

from typing import TYPE_CHECKING, Any

from jigsaw_sat.model.grid import Placement
from jigsaw_sat.model.pieces import full_text
from jigsaw_sat.model.rules import MISSING, SPARE

if TYPE_CHECKING:
    from jigsaw_sat.model.solution import Solution

VERSION = 2


def whole_data(solution: "Solution") -> dict[str, Any]:
    """Return the dict that `--json` prints for a board: its layout, status, pins and score."""
    source = solution.puzzle.source
    return {
        "version": 1,
        "status": solution.status,
        "assumptions": [*source.assumptions, *source.warnings],
        **board_data(solution),
        "pins": [solution.puzzle.pin_text(pin) for pin in solution.puzzle.pins],
        **{name: getattr(solution, name) for name in ("matched", "seams", "cost", "optimal")},
    }


def board_data(solution: "Solution") -> dict[str, Any]:
    """Return the part of a board's JSON that gives its layout: size, cells, picture and holes."""
    picture = solution.picture
    data: dict[str, Any] = {
        "rows": solution.rows,
        "columns": solution.columns,
        "backend": solution.backend,
        "picture": None if picture is None else picture.split("\n"),
        "board": [[it and _piece_data(it) for it in row] for row in solution.grid],
    }
    if solution.puzzle.supply == SPARE:
        data["spare"] = solution.spare
    if solution.puzzle.supply == MISSING:
        data["holes"] = [
            {
                "row": row + 1,
                "column": column + 1,
                "edges": [e and full_text(e) for e in solution.edges(row, column)],
            }
            for row, column in solution.holes
        ]
    # Older releases can still open any board that needs nothing new.
    return data | {"version": VERSION} if data.get("spare") or data.get("holes") else data


def _piece_data(it: Placement) -> dict[str, Any]:
    return {"piece": it.number, "name": it.piece.name, "turns": it.turns, "flipped": it.flipped}
