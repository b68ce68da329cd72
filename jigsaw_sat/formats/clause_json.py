"""The `clauses` of puzzle JSON. Rows and columns count from 1 there, as elsewhere in files."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.json_parser import expect, optional
from jigsaw_sat.formats.label_json import parse_label, parse_row, row_data
from jigsaw_sat.model.clauses import At, ClauseLiteral, Shows
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.text import listed, quoted

_AT_KEYS = ("piece", "row", "column", "turns", "flipped", "not")
_SHOWS_KEYS = ("row", "column", "side", "label", "not")


def to_data(puzzle: Puzzle) -> list[list[dict[str, Any]]]:
    """Return the puzzle's clauses as JSON has them."""
    data_of = cache(_data)
    return [[*map(data_of, clause)] for clause in timed(puzzle.clauses)]


def _data(literal: ClauseLiteral) -> dict[str, Any]:
    data: dict[str, Any] = {"row": literal.cell[0] + 1, "column": literal.cell[1] + 1}
    if isinstance(literal, At):
        data = {"piece": literal.piece, **data}
        data |= {} if literal.turns is None else {"turns": literal.turns}
        data |= {"flipped": True} if literal.flipped else {}
    else:
        label = row_data(literal.label) if isinstance(literal.label, tuple) else str(literal.label)
        data |= {"side": literal.side, "label": label}
    return data | {"not": True} if literal.negated else data


def added(clauses: object, puzzle: Puzzle) -> Puzzle:
    """Return the puzzle with the clauses that parsed JSON describes."""
    try:
        return puzzle.with_clauses(_from_data(clauses, puzzle))
    except InvalidPuzzle as error:
        if re.match(r"clause \d+: ~?(At|Shows)\(", error.cause):
            error.cause += " (in the file, its row and its column are each one higher)"
        raise


def _from_data(clauses: object, puzzle: Puzzle) -> Iterator[list[ClauseLiteral]]:
    """Yield the clauses that parsed JSON describes, for this puzzle."""
    for number, clause in timed(enumerate(expect(clauses, list, "clauses"), 1)):
        try:
            yield [_literal(it, puzzle) for it in expect(clause, list, "it")]
        except InvalidPuzzle as error:
            raise InvalidPuzzle(f"clause {number}: {error.cause}") from None


def _literal(item: object, puzzle: Puzzle) -> ClauseLiteral:
    data = expect(item, dict, "each literal")
    keys = _AT_KEYS if "piece" in data else _SHOWS_KEYS
    for key in data:
        if key not in keys:
            known = f"either {listed(_AT_KEYS)}; or {listed(_SHOWS_KEYS)}"
            raise InvalidPuzzle(f"the key {quoted(key)} is out of place. A literal has {known}")
    row, column = expect(data.get("row"), int, "row"), expect(data.get("column"), int, "column")
    if not (1 <= row <= puzzle.rows and 1 <= column <= puzzle.columns):
        size = f"rows 1 to {puzzle.rows} and columns 1 to {puzzle.columns}"
        raise InvalidPuzzle(f"row {row}, column {column} is not among {size}")
    cell, negated = (row - 1, column - 1), bool(optional(data, "not", bool))
    if "piece" in data:
        pose = optional(data, "turns", int), bool(optional(data, "flipped", bool))
        return At(expect(data["piece"], int, "piece"), cell, *pose, negated)
    given = data.get("label")
    label = parse_row(given, "label") if isinstance(given, list) else parse_label(given, "label")
    return Shows(cell, expect(data.get("side"), int, "side"), label, negated)
