"""MiniZinc data: assignments, of which one is a table with a row for each piece."""

import re
from collections.abc import Sequence
from typing import Any

from jigsaw_sat.formats.nested.table_search import puzzle_in, refuse_too_many
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import Rules

_COMMENT = re.compile(r"%[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_DIMENSIONS = re.compile(r"\s*array2d\s*\(([^,]*),([^,]*),")
_TABLE = re.compile(r"=\s*(?:array2d\s*\(|\[\s*\|)")


def recognises(lines: Sequence[str]) -> bool:
    """Return whether the first lines assign a two-dimensional MiniZinc array."""
    return bool(_TABLE.search(_COMMENT.sub("", "\n".join(line[:500] for line in lines[:100]))))


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    """Parse MiniZinc assignments, and return the puzzle of the table of pieces among them."""
    text = _COMMENT.sub("", "\n".join(lines))
    refuse_too_many(text, "|", r"\|\s*+[^]|]")
    found: dict[str, Any] = {}
    for statement in text.split(";"):
        left, _, value = statement.partition("=")
        name, inside = left.rpartition(":")[2].strip(), value.partition("[")[2].partition("]")[0]
        rows = [re.findall(r'[^\s,"]+', row) for row in inside.split("|") if row.strip()]
        if "|" in inside:
            found[name] = rows
        elif rows and (dimensions := _DIMENSIONS.match(value)):
            high, wide = (_length(it, found) for it in dimensions.groups())
            # The lengths may be in the model, and not here. A name such as SIDES then tells.
            if high == 4 != wide or re.search("side|dir|edge", dimensions[1], re.I):
                step = max(1, len(rows[0]) // 4)
                found[name] = [rows[0][start::step] for start in range(step)]
            elif wide in (4, None):
                found[name] = [rows[0][start : start + 4] for start in range(0, len(rows[0]), 4)]
        elif rows:
            found[name] = rows[0]
        elif length := _length(value, found):
            found[name] = length
    return puzzle_in(found, rules)


def _length(text: str, found: dict[str, Any]) -> int | None:
    """Return the value of a number or a name, or the length of a range such as `1..n`.

    Names are looked up in `found`. Return None for anything else.
    """
    ends = [found.get(end.strip(), end.strip()) for end in text.split("..")]
    if len(ends) > 2 or not all(re.fullmatch("[0-9]{1,9}", str(end)) for end in ends):
        return None
    return int(ends[-1]) - int(ends[0]) + 1 if len(ends) == 2 else int(ends[0])
