"""Reading a teacher's list of pairs: two columns of plain text, as a spreadsheet saves them."""

import csv
import re
import unicodedata
from collections.abc import Sequence

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.pair_header import is_column_name
from jigsaw_sat.support.text import plural, quoted, without_overrides

_NO_PAIR = r"|```\w*"  # an empty row, or the fence of a list that was pasted from a chat
_FOR_MORE_CELLS = "Put a text that has a comma in quotes, and take any other column out"
_REMARKS = r"(?i)(?:note|remark|comment|hint|example|topic|level|unit|tag)s?:?"
# A mark that is not punctuation. A spreadsheet puts no space after its delimiter, and a comma
# between digits may be a decimal one.
_AS_DELIMITER = {";": r";(?! )", ",": r",(?! )(?!(?<=\d,)\d)"}

# A row's line, and its cells.
_Row = tuple[int, list[str]]


def read_pairs(lines: Sequence[str]) -> tuple[list[tuple[str, str]], bool]:
    """Return the two texts of each row, and whether further columns of remarks were dropped.

    A header row is returned like any other. Raise InvalidPuzzle for a row that is not a pair.
    """
    said = re.fullmatch(r"sep=(.)\s*", lines[0]) if lines else None  # Excel's way to name it
    rows = _rows(["", *lines[1:]], said[1]) if said else _rows_by_likeliest_delimiter(lines)
    if not rows:
        raise InvalidPuzzle("there are no pairs: write each on a line, as in dog,chien", 1)
    table = [cells for _, cells in rows]
    if has_remarks := _has_remarks(table):
        rows = [(line, cells[:2]) for line, cells in rows]
    pairs = []
    for line, cells in rows:
        if len(texts := [text for text in cells if text]) != 2:
            shown = ", ".join(map(quoted, texts[:4]))
            advice = _FOR_MORE_CELLS if len(texts) > 2 else "Fill it in, or take a title out"
            if len(texts) > 2 and _is_numbered(table):
                advice = "Take out the column that numbers the rows"
            cause = f"a pair needs 2 cells, and this row has {plural(len(texts), 'cell')}"
            raise InvalidPuzzle(f"{cause}: {shown}. {advice}", line)
        pairs.append((texts[0], texts[1]))
    return pairs, has_remarks


def _rows_by_likeliest_delimiter(lines: Sequence[str]) -> list[_Row]:
    """Return the rows, split by whichever of tab, semicolon and comma splits the most lines.

    Raise InvalidPuzzle if semicolon and comma do equally well.
    """
    tables = {mark: _rows(lines, mark) for mark in "\t;,"}
    widths = {mark: [sum(map(bool, cells)) for _, cells in rows] for mark, rows in tables.items()}
    split = {mark: sum(width >= 2 for width in widths[mark]) for mark in tables}
    tied = [mark for mark in tables if split[mark] == max(split.values())]
    if tied != [";", ","]:
        return tables[tied[0]]
    unquoted = re.sub(r'"[^"]*"', "x", "\n".join(lines))
    unlike_text = [mark for mark in tied if re.search(_AS_DELIMITER[mark], unquoted)]
    in_pairs = [mark for mark in tied if {*widths[mark]} == {2}]
    for marks in (unlike_text, in_pairs):
        if len(marks) == 1:
            return tables[marks[0]]
    one, other = (" and ".join(map(quoted, tables[mark][0][1][:4])) for mark in tied)
    raise InvalidPuzzle(
        f"this row may be {one}, or {other}: add a first line that names the mark between the "
        "columns, sep=; or sep=,",
        tables[";"][0][0],
    )


def _has_remarks(rows: list[list[str]]) -> bool:
    """Return whether the columns after the second are remarks, and the first two are the pairs.

    A gap or two in a column is no sign of that: a translation may be missing.
    """
    if len({*map(len, rows)}) > 1 or not all(all(cells[:2]) for cells in rows):
        return False
    further = [column for column in [*zip(*rows, strict=True)][2:] if any(column)]
    are_first_named = all(map(is_column_name, rows[0][:2]))

    def is_remarks(column: Sequence[str]) -> bool:
        has_gaps = not all(column) if are_first_named else 2 * column.count("") >= len(column)
        return bool(re.fullmatch(_REMARKS, column[0])) or (has_gaps and not _is_numbered(rows))

    return bool(further) and all(map(is_remarks, further))


def _is_numbered(rows: list[list[str]]) -> bool:
    """Return whether the first column counts up, below what may be a header."""
    firsts = [re.fullmatch(r"\D?(\d{1,9})[.)]?", cells[0]) for cells in rows[1:]]
    numbers = [int(found[1]) for found in firsts if found]
    return 0 < len(numbers) == len(firsts) and numbers == sorted({*numbers})


def _rows(lines: Sequence[str], delimiter: str) -> list[_Row]:
    """Parse the lines as CSV, and return the line number and tidied cells of each non-empty row."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [*map(tidied, cells)]) for cells in reader]
    except csv.Error as error:
        raise InvalidPuzzle(f"this can't be split into cells: {error}", reader.line_num) from None
    return [(line, cells) for line, cells in rows if not re.fullmatch(_NO_PAIR, "".join(cells))]


def tidied(text: object) -> str:
    """Return the text in NFC, with white space collapsed and trimmed, and no direction overrides.

    None of those makes a difference on paper. A no-break space inside the text stays one.
    """
    plain = unicodedata.normalize("NFC", without_overrides(str(text)))
    plain = re.sub(r"[^\S\xa0\u202f]+", " ", plain)
    return re.sub(
        r"^[\s\u200e\u200f\u2066-\u2069]+$|^[\s\u200e\u200f]+|[\s\u200e\u200f]+$", "", plain
    )
