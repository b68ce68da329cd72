"""Lines that do not hold one piece in four cells: packed pieces, and edges of two fields."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from math import isqrt

from jigsaw_sat.formats.inference.halves import apparent_halves, stem
from jigsaw_sat.formats.piece_list.table import Row
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import characters

_LONGEST_PLAIN_LINE = 23  # a longer line of packed pieces has five or more
_PACKED_PIECES = re.compile(r"""[ \t"]*+(?:[^\s,;|@"]{4}(?:[ \t,;|@"]++|$)){5,}+""")
_WITHOUT_GAPS = str.maketrans("", "", ' \t,;|@"')


def refuse_too_many_packed(lines: Sequence[str]) -> None:
    """Raise TooLarge if a huge file has too many packed pieces, before it is split into cells."""
    long_lines = [line for line in lines if len(line) > _LONGEST_PLAIN_LINE]
    if sum(map(len, long_lines)) > 5 * MAX_PIECES:
        packed = (line for line in long_lines if _PACKED_PIECES.fullmatch(line))
        found = sum(len(line.translate(_WITHOUT_GAPS)) // 4 for line in packed)
        require_at_most(found, MAX_PIECES, "the number of pieces")


def are_packed(rows: Sequence[Row]) -> bool:
    """Return whether every cell has four characters, as a packed piece such as `0838` has."""
    cells = (cell.removesuffix("@") for row in rows for cell in row.cells if cell not in ("", "@"))
    return all(len(characters(cell)) == 4 for cell in cells)


def unpacked(rows: Sequence[Row]) -> list[Row]:
    """Return a row for each packed piece in these rows, with any `@` that follows it."""
    require_at_most(sum(len(row.cells) for row in rows), MAX_PIECES, "the number of pieces")
    return [
        Row(row.line, (cell, "@") if row.cells[place + 1 : place + 2] == ("@",) else (cell,))
        for row in rows
        for place, cell in enumerate(row.cells)
        if cell not in ("", "@")
    ]


def with_fields_joined(rows: list[Row]) -> list[Row]:
    """Return the rows with eight cells joined into four labels of the form `name/half`.

    The rows are returned unchanged unless every second column has the same two values.
    """
    if not rows or len(rows[-1].cells) != 8:
        return rows
    body = [row for row in rows if len(row.cells) == 8]
    for start in (1, 0):  # the half may also come first
        # The first of these rows may be a header.
        halves = {cell.lower() for row in body[1:] or body for cell in row.cells[start::2]}
        if len(halves) == 2 and all(halves):
            return [_joined(row, start, halves) if len(row.cells) == 8 else row for row in rows]
    return rows


def _joined(row: Row, start: int, halves: set[str]) -> Row:
    """Join a row's eight cells into four `name/half` labels. The halves begin at index `start`.

    A row with none of the `halves` is a header, and keeps only its names.
    """
    names, marks = row.cells[1 - start :: 2], row.cells[start::2]
    if not {mark.lower() for mark in marks} & halves:
        return row._replace(cells=names)
    return row._replace(cells=tuple(f"{n}/{m}" for n, m in zip(names, marks, strict=True)))


def seams_in(pieces: Sequence[Sequence[str]]) -> int:
    """Return an upper bound on the seams that the pieces' labels make, as equals or halves."""
    counts = Counter(chain.from_iterable(pieces))
    if any(halves.is_likely for halves in apparent_halves(counts)):
        return counts.total() // 2
    return sum(n // 2 for n in Counter(map(stem, counts.elements())).values())


def seams_needed(pieces: int) -> int:
    """Return about how many seams a square board of this many pieces has."""
    return 2 * (pieces - isqrt(pieces))
