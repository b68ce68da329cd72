"""Splitting the lines of a piece list into rows of cells.

Lines that state a rule are taken out here, and so are blank lines and plain comments. All other
lines become rows, and `reader.py` decides what each one is.
"""

import csv
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice, repeat
from typing import Any, NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.rules import RULE_NAMES, Rules, parse_rules
from jigsaw_sat.support.deadline import batches
from jigsaw_sat.support.text import listed, quoted

HEX_COLOUR = re.compile(r"#(?:[0-9a-fA-F]{3}){1,2}")

# A line with none of these is just labels between spaces.
_SPECIAL = re.compile(r"""[,;|#:="'“”‘’(\[{\t]""")
_LINES_OF_NUMBERS = re.compile(r"(?: *+(?:[-0-9]++ ++){3}[-0-9]++ *+\n)++")
_RULE = re.compile(r'"?-{0,2}([A-Za-z][A-Za-z _-]{1,12}?)"?\s*[:=](.*)')
_COMMENT = re.compile(r'"?#+(?:\s(?!\s*[|,;]|\s*(?:top|north|up|left|west|[ntw])\t)|"?$)', re.I)
_MARKDOWN_RULE = re.compile(r"(?=.*\|)(?=.*---)[|: -]+")
_NAME_AND_COLON = re.compile(r'([^,;|\t"]{1,30}:) +(.*)')
_QUOTES = "\"'“”‘’"


class Row(NamedTuple):
    """One line of a piece list, split into cells, with its line number."""

    line: int
    # Between delimiters a cell may be empty, or have spaces in it.
    cells: tuple[str, ...]
    # It starts with `c ` or `#`, as a comment does.
    like_comment: bool = False


class Table(NamedTuple):
    """A file's rows of cells, and the rules that its other lines state."""

    rows: list[Row]
    rules: Rules
    # The line of each rule, by its name; and of each pin, by its text.
    rule_lines: dict[str, int]


def read_table(lines: Sequence[str]) -> Table:
    """Split the lines into rows of cells and stated rules, skipping blanks and plain comments."""
    stated: dict[str, Any] = {}
    rows: list[Row] = []
    rule_lines, delimiter = {}, _delimiter(lines)
    later, numbers = iter(lines), count(1)
    for texts in batches(later):
        if plain := _plain_cells(texts):
            fields = zip(islice(numbers, len(plain)), plain, repeat(False))
            rows += map(tuple.__new__, repeat(Row), fields)  # twice as fast as Row(...)
            continue
        unread, numbered = (zip(it, numbers, strict=False) for it in (texts, later))
        for line, number in unread:
            if not _SPECIAL.search(line):
                cells = line.split()
            elif _COMMENT.match(line := line.strip(" ")) or _MARKDOWN_RULE.fullmatch(line):
                continue
            elif line.count('"') != 1 and (rule := _rule(line, number, stated)):
                rule_lines[rule] = number
                continue
            else:
                cells = _cells(line, number, delimiter, (it for it, _ in chain(unread, numbered)))
            if any(cells):
                like_comment = cells[0][:1] == "#" or line.lstrip()[:2] in ("c", "c ", "C ")
                rows.append(Row(number, tuple(map(sys.intern, cells)), like_comment))
    return Table(rows, parse_rules(**stated), rule_lines)


def _plain_cells(lines: Sequence[str]) -> list[tuple[str, ...]]:
    """Return each line's cells if every line is just four numbers, and else an empty list.

    This is the fast path for most large files: it splits all the lines at once.
    """
    if not _LINES_OF_NUMBERS.fullmatch(text := "\n".join(lines) + "\n"):
        return []
    cells = map(sys.intern, text.split())
    return list(zip(cells, cells, cells, cells, strict=True))


def _delimiter(lines: Sequence[str]) -> str:
    """Return the delimiter that splits the most lines into four or more cells, or else a space."""
    sample = list(islice((line for line in lines if line and not _COMMENT.match(line)), 200))
    uses = {mark: sum(line.count(mark) >= 3 for line in sample) for mark in "\t;|,"}
    return max(uses, key=uses.__getitem__) if any(uses.values()) else " "


def _cells(line: str, number: int, delimiter: str, following: Iterator[str]) -> list[str]:
    """Split a line into cells. A quoted cell may go on into the `following` lines.

    `number` is the line's number, for errors.
    """
    if (named := _NAME_AND_COLON.fullmatch(line)) and (
        len(labels := _cells(named[2], number, delimiter, iter(()))) == 4
    ):
        return [named[1], *labels]
    bare = re.split(r"(?<=[])}]),?\s+#", line.strip())[0].rstrip(",")
    if bare[:1] + bare[-1:] in ("()", "[]", "{}") or re.fullmatch(r"\|(.*\|){4}", bare):
        line = bare[1:-1]
    is_continued = line.startswith('"') and line.count('"') % 2  # the first cell has a line break
    if not is_continued and delimiter not in re.split(r"\s#\s+(?![\s|,;])", line)[0]:
        delimiter = " "

    def continued() -> Iterator[str]:
        yield from (f"{text}\n" for text in following)
        raise InvalidPuzzle('a quotation mark is never closed: add the closing "', number)

    record = [line] if delimiter == " " else chain([f"{line}\n"], continued())
    try:
        cells = next(csv.reader(record, delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error as error:
        raise InvalidPuzzle(f"the line can't be split into cells: {error}", number) from None
    if delimiter == " ":
        cells = _before_comment([cell.rstrip(",;") or cell for cell in cells if cell])
    if len(cells) < 4 or not any(cells[1:]):  # mixed delimiters, or a whole row in one cell
        words = _before_comment(re.findall(r"[^\s,;|]+", " ".join(cells)))
        cells = words if len(words) > sum(map(bool, cells)) else cells
    return [_unquoted(cell.strip()) for cell in cells]


def _before_comment(words: list[str]) -> list[str]:
    """Return the words up to a later one that starts a `#` comment. A hex colour starts none."""
    for place, word in enumerate(words):
        if place and word.startswith("#") and not HEX_COLOUR.fullmatch(word):
            return words[:place]
    return words


def _unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 2 and cell[0] in _QUOTES and cell[-1] in _QUOTES else cell


def _rule(line: str, number: int, stated: dict[str, Any]) -> str | None:
    """If the line states a rule, add it to `stated` and return its key in `Table.rule_lines`.

    Return None for any other line.
    """
    if not (found := _RULE.fullmatch(line)):
        return None
    written = re.sub("[ _]", "-", found[1].lower())
    value = re.split(r"(?<=\S)\s+#", found[2])[0].strip().strip(',;\t "')
    if written == "sep":  # a spreadsheet's note of its delimiter
        return written
    if written == "puzzle" and not value.isdecimal():  # a title
        return None
    if written not in RULE_NAMES:
        _refuse_misspelt_rule(written, value, number)
        return None
    name = RULE_NAMES[written]
    try:
        parsed = getattr(parse_rules(**{name: value}), name)
    except InvalidPuzzle as error:
        error.line = number
        raise
    if name in ("pairs", "pins"):
        stated.setdefault(name, []).extend(parsed)
        return str(parsed[0])
    if stated.setdefault(name, parsed) != parsed:
        cause = f"{written} is given twice, as {stated[name]} and as {parsed}: keep one of them"
        raise InvalidPuzzle(cause, number)
    return name


def _refuse_misspelt_rule(written: str, value: str, number: int) -> None:
    """Raise InvalidPuzzle if a `name: value` line seems to be a rule with a misspelt name.

    Passed over as a title, it would silently make this another puzzle.
    """
    if len(re.findall(r"[^\s,;]+", value)) > 2:
        return
    from difflib import get_close_matches

    if written == "size" or get_close_matches(written, RULE_NAMES.keys() - {"puzzle"}, cutoff=0.7):
        cause = f"there is no rule {quoted(written)}; the rules are {listed(RULE_NAMES, 20)}"
        raise InvalidPuzzle(cause, number)
