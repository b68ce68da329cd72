"""MiniZinc data: assignments, of which one is a table with a row for each piece."""

import re
from collections.abc import Sequence
from typing import Any

from jigsaw_sat.formats.wrapped import puzzle_in, refuse_too_many
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import Rules

_COMMENT = re.compile(r"%[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_FOUR_WIDE = re.compile(r"\s*array2d\s*\([^,]*,\s*(?:1\s*\.\.\s*4|0\s*\.\.\s*3|\w+)\s*,")
_TABLE = re.compile(r"=\s*(?:array2d\s*\(|\[\s*\|)")


def recognises(lines: Sequence[str]) -> bool:
    return bool(_TABLE.search(_COMMENT.sub("", "\n".join(line[:500] for line in lines[:100]))))


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    text = _COMMENT.sub("", "\n".join(lines))
    refuse_too_many(text, "|", r"\|\s*+[^]|]")
    found: dict[str, Any] = {}
    for statement in text.split(";"):
        left, _, value = statement.partition("=")
        name, inside = left.rpartition(":")[2].strip(), value.partition("[")[2].partition("]")[0]
        rows = [re.findall(r'[^\s,"]+', row) for row in inside.split("|") if row.strip()]
        if "|" in inside:
            found[name] = rows
        elif rows and _FOUR_WIDE.match(value):
            found[name] = [rows[0][start : start + 4] for start in range(0, len(rows[0]), 4)]
        elif re.fullmatch("[0-9]{1,9}", value.strip()):
            found[name] = int(value)
    return puzzle_in(found, rules)
