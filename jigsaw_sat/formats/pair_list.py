"""A teacher's list of pairs: two columns, as a spreadsheet saves them. Each cell is plain text."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.support.text import plural, quoted

_DELIMITERS = "\t;,"  # on a tie the first wins, since a comma is likeliest to be part of a text
_NO_PAIR = r"|```\w*"  # an empty row, or the fence of a list that was pasted from a chat
_MOST_ALIKE = 0.8  # of the other rows are of one kind, if a header is to stand out
_FOR_MORE_CELLS = "Put a text that has a comma in quotes, and take any other column out"

# A row's line, and its cells.
_Row = tuple[int, list[str]]


def read_pairs(lines: Sequence[str]) -> list[tuple[str, str]]:
    """Every row, also the first if it is a header."""
    said = re.fullmatch(r"sep=(.)\s*", lines[0]) if lines else None  # Excel's way to name it
    lines = ["", *lines[1:]] if said else lines
    tables = [_rows(lines, mark) for mark in (said[1] if said else _DELIMITERS)]
    rows = max(tables, key=lambda rows: sum(sum(map(bool, cells)) == 2 for _, cells in rows))
    if not rows:
        raise InvalidPuzzle("there are no pairs: write each on a line, as in dog,chien", 1)
    pairs = []
    for line, cells in rows:
        if len(texts := [text for text in cells if text]) != 2:
            shown = ", ".join(map(quoted, texts[:4]))
            advice = _FOR_MORE_CELLS if len(texts) > 2 else "Fill it in, or take a title out"
            cause = f"a pair needs 2 cells, and this row has {plural(len(texts), 'cell')}"
            raise InvalidPuzzle(f"{cause}: {shown}. {advice}", line)
        pairs.append((texts[0], texts[1]))
    return pairs


def _rows(lines: Sequence[str], delimiter: str) -> list[_Row]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [*map(tidied, cells)]) for cells in reader]
    except csv.Error as error:
        raise InvalidPuzzle(f"this can't be split into cells: {error}", reader.line_num) from None
    return [(line, cells) for line, cells in rows if not re.fullmatch(_NO_PAIR, "".join(cells))]


def tidied(text: object) -> str:
    """Texts that look the same on paper must be the same."""
    return " ".join(unicodedata.normalize("NFC", str(text)).split())


def has_header(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether the first row is words, above a column of sums or of another script."""
    if len(pairs) < 3 or "sum" in map(_kind, pairs[0]):
        return False
    for first, *rest in zip(*pairs, strict=True):
        [(kind, rows)] = Counter(map(_kind, rest)).most_common(1)
        if kind != _kind(first) and rows >= _MOST_ALIKE * len(rest):
            return True
    return False


def _kind(text: str) -> str:
    """A sum, or else the script of the first letter."""
    if any(it.isnumeric() and not it.isalpha() for it in text) or re.search("[+=×÷*^√]", text):
        return "sum"
    script = unicodedata.name(next(filter(str.isalpha, text), "?"), "?").split()[0]
    return "CJK" if script in ("HIRAGANA", "KATAKANA") else script
