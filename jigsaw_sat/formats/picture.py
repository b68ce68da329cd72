"""CodinGame's Picture Puzzle: three lines of sizes, then each piece as a square of characters."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.fits import BorderFit
from jigsaw_sat.model.pieces import Face, Piece, piece_with_face
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import SUPPLIES, Rules
from jigsaw_sat.model.size import supply_option
from jigsaw_sat.model.source import Source
from jigsaw_sat.support.geometry import outline_length
from jigsaw_sat.support.limits import (
    MAX_PICTURE_CHARACTERS,
    MAX_PIECE_SIZE,
    MAX_PIECES,
    require_at_most,
)
from jigsaw_sat.support.text import characters, plural, quoted
from jigsaw_sat.support.wording import option

FRAME = "#"

_TWO_NUMBERS = re.compile(r'\s*"?([0-9]{1,18})"?[\s,;|x×]+"?([0-9]{1,18})"?[\s,;]*')
_TWO_PACKED_PIECES = re.compile(r"\W*[0-9]{4}\W+[0-9]{4}\W*")
_HEADER = ("the piece size and the piece count", "columns and rows", "the width and the height")
_MOST_TITLE_LINES = 20


def recognises(lines: Sequence[str]) -> bool:
    """Return whether the lines start like a picture puzzle, with lines of two numbers each."""
    header = _header_lines(lines)
    if all(_TWO_PACKED_PIECES.fullmatch(lines[index]) for index in header):
        return False
    return sum(bool(_TWO_NUMBERS.fullmatch(lines[index])) for index in header) >= 2


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    """Parse the lines of a picture puzzle into a Puzzle."""
    rules.require_only("moves", "pins", *SUPPLIES, subject="a picture puzzle")
    if len(lines) > 6 and not any(lines[1::2]):  # double-spaced, as some Windows programs write
        lines = lines[::2]
    header = _header_lines(lines)
    size, count, rows, columns = _read_header(lines, header, rules)
    if rules.supply:  # the header may still count the whole set
        count = _pieces_present(lines, header[2] + 1, size, count)
    starts = _piece_starts(lines, header[2] + 1, size, count)
    missing = starts[-1] + size - (len(lines) - (lines[-1] == ""))
    pieces = [_read_piece(lines, start, size) for start in starts]

    # A short last piece may have lost only blanks, which editors drop, or the file may be cut off.
    # If every edge still has a mate, it was blanks.
    assumptions = []
    if any(map(str.strip, lines[: header[0]])):
        assumptions.append(f"a title before line {header[0] + 1}")
    if missing > 0 or (starts[-1] + size == len(lines) and len(characters(lines[-1])) < size):
        if not rules.supply and not _edges_add_up(pieces, outline_length(rows, columns)):
            raise _cut_short(lines, header[2] + 1, size, count)
        if missing > 0:
            assumptions.append(f"{plural(missing, 'blank line')} at the end, which editors drop")
    return picture_puzzle(pieces, rows, columns, rules, Source(assumptions=tuple(assumptions)))


def picture_puzzle(
    pieces: Sequence[Piece], rows: int, columns: int, rules: Rules, source: Source
) -> Puzzle:
    """Return a Puzzle of pieces with faces, under CodinGame's rules.

    Neighbours share a border, the frame is a border of `#`, and the first piece lies upright.
    """
    return Puzzle(
        pieces=tuple(pieces),
        rows=rows,
        columns=columns,
        fit=BorderFit(),
        frame=(FRAME,) * len(pieces[0].edges[0]),
        moves=rules.moves or "turn",
        pins=rules.pins,
        upright=True,
        borders="shared",
        supply=rules.supply,
        source=source,
    )


def write(faces: Sequence[Face], rows: int, columns: int) -> str:
    """Return the text of a picture puzzle file with these faces, for a board of this size."""
    step = len(faces[0]) - 1
    header = [(step + 1, len(faces)), (columns, rows), (1 + step * columns, 1 + step * rows)]
    lines = [f"{first} {second}" for first, second in header]
    lines += ["".join(row) for face in faces for row in face]
    return "\n".join(lines) + "\n"


def _header_lines(lines: Sequence[str]) -> list[int]:
    """Return the indices of the three lines that should hold the header, below any title."""
    filled = list(islice((i for i, line in enumerate(lines) if line.strip()), _MOST_TITLE_LINES))
    first = next((n for n, i in enumerate(filled) if _TWO_NUMBERS.fullmatch(lines[i])), 0)
    if first and not all(_TWO_NUMBERS.fullmatch(lines[i]) for i in filled[first : first + 3]):
        first -= 1  # it is the header's first line that is mistyped
    return filled[first : first + 3]


def _read_header(
    lines: Sequence[str], header: list[int], rules: Rules
) -> tuple[int, int, int, int]:
    """Parse and check the header lines, and return (piece size, piece count, rows, columns)."""
    numbers: list[int] = []
    for place, meaning in enumerate(_HEADER):
        if place >= len(header):
            raise InvalidPuzzle(f"the file ends before {meaning}", header[-1] + 2)
        found = _TWO_NUMBERS.fullmatch(lines[header[place]])
        if not found:
            cause = f"expected two numbers, {meaning}, but found {quoted(lines[header[place]])}"
            raise InvalidPuzzle(cause, header[place] + 1)
        numbers += map(int, found.groups())
    size, count, columns, rows, wide, high = numbers
    first, second, third = (index + 1 for index in header)
    if size < 2 or count < 1:
        raise InvalidPuzzle("the piece size must be at least 2, and the count at least 1", first)
    require_at_most(size, MAX_PIECE_SIZE, "the piece size", first)
    require_at_most(count, MAX_PIECES, "the number of pieces", first)
    require_at_most(count * size**2, MAX_PICTURE_CHARACTERS, "the number of characters", first)
    if rows * columns != count and not rules.supply:
        raise InvalidPuzzle(
            f"{plural(columns, 'column')} and {plural(rows, 'row')} take {rows * columns:,} "
            f"pieces, but line {first} says {count:,}: correct that, or give "
            + supply_option(count, rows * columns),
            second,
        )
    expected = (1 + (size - 1) * columns, 1 + (size - 1) * rows)
    if (wide, high) != expected:
        raise InvalidPuzzle(
            f"these pieces make a picture {expected[0]} wide and {expected[1]} high, "
            f"not {wide} and {high}",
            third,
        )
    return size, count, rows, columns


def _pieces_present(lines: Sequence[str], first: int, size: int, count: int) -> int:
    """Return how many pieces the file holds, from the line at index `first` on.

    That is the header's `count` if the file's length agrees, and else what the length implies.
    """
    filled = next(end for end in range(len(lines), 0, -1) if lines[end - 1].strip()) - first
    step = size + (lines[first + size : first + size + 1] == [""])  # a gap between pieces
    agrees = count * size < len(lines) - first + 1 and filled <= count * step + 1
    return count if agrees else max(1, -(-filled // step))


def _piece_starts(lines: Sequence[str], first: int, size: int, count: int) -> range:
    """Return the index of the first line of each piece.

    A blank line is taken as a row of a piece, unless the file is too long for that, when it is a
    gap between pieces. Raise InvalidPuzzle if the file is far too short, or too long.
    """
    end = len(lines)
    while end > first and not lines[end - 1].strip():
        end -= 1
    if 2 * (len(lines) - first) < count * size:  # too much to be blank lines that were dropped
        raise _cut_short(lines, first, size, count)
    for lead, gap in ((0, 0), (0, 1), (1, 1), (1, 0)):
        starts = range(first + lead, first + lead + count * (size + gap), size + gap)
        between = [first] * lead + [start - 1 for start in starts[1:] if gap]
        if end <= starts[-1] + size and all(i < end and not lines[i].strip() for i in between):
            return starts
    extra = next(i for i in range(first + count * size, end) if lines[i].strip())
    cause = f"the header promises {plural(count, 'piece')} of {size} lines, but the file goes on"
    cause += f": correct the count, or give {option('spare', True)}"
    raise InvalidPuzzle(cause, extra + 1)


def _read_piece(lines: Sequence[str], start: int, size: int) -> Piece:
    """Return the piece whose face is the `size` lines from `start`, padding short lines."""
    face = []
    for index in range(start, start + size):
        line = lines[index] if index < len(lines) else ""
        row = characters(line)
        if len(row) != size:
            if len(row) > size and not "".join(row[size:]).strip():
                row = row[:size]
            if len(row) > size or "\t" in row:
                tab = " (a tab is one character)" if "\t" in row else ""
                cause = f"a piece is {size} characters wide, but this line has {len(row)}{tab}"
                raise InvalidPuzzle(cause, index + 1)
            row += (" ",) * (size - len(row))
        face.append(row)
    return piece_with_face(tuple(face), line=start + 1)


def _edges_add_up(pieces: Sequence[Piece], outline: int) -> bool:
    """Return whether every border can be paired with a mate, and at least `outline` are frame."""
    edges = Counter(edge for piece in pieces for edge in piece.edges)
    return edges[(FRAME,) * len(pieces[0].edges[0])] >= outline and all(
        count % 2 == 0 if edge == edge[::-1] else count == edges[edge[::-1]]
        for edge, count in edges.items()
    )


def _cut_short(lines: Sequence[str], first: int, size: int, count: int) -> InvalidPuzzle:
    """Return the error for a file that ends before all the pieces that its header promises."""
    last = len(lines) - (lines[-1] == "")
    piece = min((last - first) // size + 1, count)
    return InvalidPuzzle(
        f"the file is cut short in piece {piece:,}: the header promises {plural(count, 'piece')} "
        f"of {size} full lines, up to line {first + count * size:,}. "
        f"For a lost piece, give {option('missing', True)}",
        last,
    )
