"""The lines of a piece list, one at a time: comments, rules, and rows of fields."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.rules import Rules, parse_rules
from jigsaw_sat.support.text import listed, quoted

_RULE_NAMES = {
    "rows": "rows",
    "columns": "columns",
    "edge-order": "edge_order",
    "frame": "frame",
    "moves": "moves",
    "fit": "fit",
    "pair": "pairs",
    "pin": "pins",
}
_RULE = re.compile(r'"?-{0,2}([A-Za-z][A-Za-z _-]{1,12}?)"?\s*[:=](.*)')
_NOT_PLAIN = re.compile(r"""[,;|#:="'“”‘’(\[{\t]""")
# The line under a Markdown table's headings; and a table whose first heading is `#`.
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*---)[|: -]+")
_HASH_HEADING = re.compile(r'^\|? ?"?#"? *(?=[,;|\t] *"?(?:top|north|up|left|west|[ntw])\b)', re.I)
_NAMED = re.compile(r'([^,;|\t"]{1,30}:) +(.*)')
_QUOTES = "\"'“”‘’"
_BRACKETS = {"(": ")", "[": "]", "{": "}"}


class Row(NamedTuple):
    line: int
    # Between delimiters a field may be empty, or have spaces in it.
    fields: Sequence[str]
    # It starts with `c `, as a comment does.
    like_comment: bool


def scan(lines: Sequence[str]) -> tuple[Rules, list[Row]]:
    """The rules that the file states, and its other lines, less blank ones and `#` comments."""
    stated: dict[str, Any] = {}
    rows = []
    for number, line in enumerate(lines, 1):
        line = line.strip(" ")
        fields = line.split()
        if _NOT_PLAIN.search(line):
            if _TABLE_RULE.fullmatch(line):
                continue
            line = _HASH_HEADING.sub("ID", line)
            line = re.split(r'^\s*"?#|\s#', line, maxsplit=1)[0]
            if _take_rule(line.strip(), number, stated):
                continue
            named = _NAMED.fullmatch(line)
            fields = [named[1], *_fields(named[2], number)] if named else []
            if len(fields) != 5:
                fields = _fields(line, number)
        if any(fields):
            rows.append(Row(number, fields, line[:2] in ("c", "c ", "C ")))
    return parse_rules(**stated), rows


def _take_rule(line: str, number: int, stated: dict[str, Any]) -> bool:
    found = _RULE.fullmatch(line)
    if not found:
        return False
    written = re.sub("[ _]", "-", found[1].lower())
    if written == "sep":  # a spreadsheet's note of its delimiter
        return True
    if written not in _RULE_NAMES:
        _refuse_misspelt_rule(written, found[2], number)
        return False
    name, value = _RULE_NAMES[written], found[2].strip().strip(',;\t "')
    try:
        parsed = getattr(parse_rules(**{name: value}), name)
    except InvalidPuzzle as error:
        error.line = number
        raise
    if isinstance(parsed, tuple):
        stated.setdefault(name, []).extend(parsed)
    elif stated.setdefault(name, parsed) != parsed:
        raise InvalidPuzzle(f"{written} is given twice, as {stated[name]} and as {parsed}", number)
    return True


def _refuse_misspelt_rule(written: str, value: str, number: int) -> None:
    """Passed over as a title, it would silently make this another puzzle."""
    if len(value.split()) > 2:
        return
    from difflib import get_close_matches

    if written == "size" or get_close_matches(written, _RULE_NAMES, cutoff=0.65):
        cause = f"there is no rule {quoted(written)}; the rules are {listed(_RULE_NAMES)}"
        raise InvalidPuzzle(cause, number)


def _fields(line: str, number: int) -> list[str]:
    import csv

    bare = line.strip().rstrip(",")
    if bare[:1] == bare[-1:] == "|" and bare.count("|") > 4:
        line = bare[1:-1]
    if bare[:1] in _BRACKETS and bare[-1] == _BRACKETS[bare[0]]:
        line = bare[1:-1]
    delimiter = max("\t;,| ", key=lambda mark: (mark != " " and mark in line, line.count(mark)))
    try:
        fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error as error:
        raise InvalidPuzzle(f"the line can't be split into fields: {error}", number) from None
    fields = [_unquoted(field.strip()) for field in fields]
    if len(fields) < 4 or not any(fields[1:]):  # mixed delimiters, or a whole row in one cell
        words = [_unquoted(word) for word in re.split(r"[\s,;|]+", " ".join(fields)) if word]
        if len(words) > sum(map(bool, fields)):
            return words
    return fields


def _unquoted(field: str) -> str:
    return field[1:-1] if len(field) > 2 and field[0] in _QUOTES and field[-1] in _QUOTES else field
