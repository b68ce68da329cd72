"""A teacher's list of pairs: two columns, as a spreadsheet saves them. Each cell is plain text."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.support.text import plural, quoted, undirected
from jigsaw_sat.support.wording import option

_DELIMITERS = "\t;,"  # on a tie the first wins, since a comma is likeliest to be part of a text
_NO_PAIR = r"|```\w*"  # an empty row, or the fence of a list that was pasted from a chat
_MOST_ALIKE = 0.8  # of the other rows are of one kind, if a header is to stand out
_FOR_MORE_CELLS = "Put a text that has a comma in quotes, and take any other column out"
_HEADER_WORDS = """question answer problem solution term definition word translation meaning front
    back prompt response clue name formula symbol element country capital sum result singular plural
    english french german spanish italian portuguese dutch welsh irish polish russian latin greek
    arabic hebrew hindi chinese japanese korean turkish swedish frage antwort réponse pregunta
    respuesta deutsch englisch français anglais español inglés"""
_REMARKS = r"(?i)(?:note|remark|comment|hint|example|topic|level|unit|tag)s?"

# A row's line, and its cells.
_Row = tuple[int, list[str]]


def read_pairs(lines: Sequence[str]) -> tuple[list[tuple[str, str]], bool]:
    """Every row, also the first if it is a header; and whether remarks were left out."""
    said = re.fullmatch(r"sep=(.)\s*", lines[0]) if lines else None  # Excel's way to name it
    lines = ["", *lines[1:]] if said else lines
    tables = [_rows(lines, mark) for mark in (said[1] if said else _DELIMITERS)]
    rows = max(tables, key=lambda rows: sum(sum(map(bool, cells)) >= 2 for _, cells in rows))
    if not rows:
        raise InvalidPuzzle("there are no pairs: write each on a line, as in dog,chien", 1)
    if has_remarks := _has_remarks([cells for _, cells in rows]):
        rows = [(line, cells[:2]) for line, cells in rows]
    pairs = []
    for line, cells in rows:
        if len(texts := [text for text in cells if text]) != 2:
            shown = ", ".join(map(quoted, texts[:4]))
            advice = _FOR_MORE_CELLS if len(texts) > 2 else "Fill it in, or take a title out"
            cause = f"a pair needs 2 cells, and this row has {plural(len(texts), 'cell')}"
            raise InvalidPuzzle(f"{cause}: {shown}. {advice}", line)
        pairs.append((texts[0], texts[1]))
    return pairs, has_remarks


def _has_remarks(rows: list[list[str]]) -> bool:
    """A spreadsheet gives each row every column. Remarks have gaps, or a header."""
    if len({*map(len, rows)}) > 1 or not all(all(cells[:2]) for cells in rows):
        return False
    further = [column for column in [*zip(*rows, strict=True)][2:] if any(column)]
    return bool(further) and all(not all(it) or re.fullmatch(_REMARKS, it[0]) for it in further)


def _rows(lines: Sequence[str], delimiter: str) -> list[_Row]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [*map(tidied, cells)]) for cells in reader]
    except csv.Error as error:
        raise InvalidPuzzle(f"this can't be split into cells: {error}", reader.line_num) from None
    return [(line, cells) for line, cells in rows if not re.fullmatch(_NO_PAIR, "".join(cells))]


def tidied(text: object) -> str:
    """The text without what can't be seen on paper. A no-break space stays one."""
    plain = unicodedata.normalize("NFC", undirected(str(text)))
    return re.sub(
        r"^[\s\u200e\u200f]+|[\s\u200e\u200f]+$", "", re.sub(r"[^\S\xa0\u202f]+", " ", plain)
    )


def has_header(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether the first row names the columns. It is an error if it only may."""
    words = {word + ending for word in _HEADER_WORDS.split() for ending in ("", "s")}
    named = [sum(it.casefold() in words for it in pair) for pair in pairs]
    if named[0] == 2 and 4 * sum(map(bool, named[1:])) < len(pairs):
        return True
    if named[0] or _is_first_unlike(pairs):
        raise InvalidPuzzle(
            f"the first row, {quoted(pairs[0][0])} and {quoted(pairs[0][1])}, may be a header or a "
            f"pair: give {option('header', True)} or {option('header', False)}"
        )
    return False


def _is_first_unlike(pairs: Sequence[tuple[str, str]]) -> bool:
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
