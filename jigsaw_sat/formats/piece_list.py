"""Piece lists: an optional title, size line and header row, then four labels a line.

Some lines read two ways (`c a b d`, `1000`, a title of four words). Each way of taking them is
a reading of the file, and exactly one reading must have a piece count that fits a board.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.list_lines import Row, scan
from jigsaw_sat.model.inference import board_size
from jigsaw_sat.model.pieces import Piece
from jigsaw_sat.model.puzzle import Puzzle, piece_list
from jigsaw_sat.model.rules import Rules, clean_label, parse_rules
from jigsaw_sat.support.geometry import SIDE_NAMES
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import characters, plural, quoted

_SIDE_WORDS = {
    word: side
    for side, words in {
        "n": "n north t top u up",
        "e": "e east r right",
        "s": "s south b bottom d down",
        "w": "w west l left",
    }.items()
    for word in words.split()
}
_NAME_WORDS = ("id", "name", "piece", "card", "tile", "no", "nr", "number")
_SIZE = re.compile(r"([0-9]{1,18})(?:\s*[ xX×]\s*([0-9]{1,18}))?")
_MOST_PREAMBLE_LINES = 30
_LOOK_AHEAD = 2000


class _Header(NamedTuple):
    line: int
    width: int
    order: str
    sides: list[int]
    name: int | None


class _Reading(NamedTuple):
    body: Sequence[Row]
    size: Row | None = None
    header: _Header | None = None
    titles: tuple[int, ...] = ()


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    in_file, rows = scan(lines)
    require_at_most(len(rows) - _MOST_PREAMBLE_LINES, MAX_PIECES, "the number of pieces")
    rules = rules.over(in_file)
    readings = [
        found for kept in _without_comments(rows) for found in _readings(kept, bool(rules.pairs))
    ]
    reading = readings[0] if len(readings) == 1 else _the_one_that_fits(readings, rules)
    pieces = _pieces(reading)
    assumptions = [f"line {line} is a title" for line in reading.titles]
    if pieces and pieces[0].name and not reading.header:
        assumptions.append("the first column numbers the pieces")
    return piece_list(pieces, _rules_with(reading, rules, len(pieces)), assumptions)


def _labels(row: Row) -> Sequence[str]:
    """The row's labels, whether spaced or packed. There may not be four."""
    fields = row.fields if all(row.fields) else [field for field in row.fields if field]
    if len(fields) == 1 and len(packed := characters(fields[0])) == 4:
        return packed
    return fields


def _vocabulary(rows: Sequence[Row]) -> set[str]:
    return set(map(_stem, {label for row in rows for label in _labels(row)}))


def _stem(label: str) -> str:
    """What a label has in common with its mate."""
    return clean_label(label).lstrip("-").partition("/")[0]


def _without_comments(rows: list[Row]) -> Iterator[list[Row]]:
    """The rows, for each way of taking the `c` lines that could be pieces: likeliest first."""
    plain = [row for row in rows if not row.like_comment]
    doubtful = [row for row in rows if row.like_comment and len(_labels(row)) == 4]
    if not doubtful:
        yield plain
        return
    known = _vocabulary(plain[:_LOOK_AHEAD]) | {"c", "C"}
    uses = Counter(label for row in doubtful for label in row.fields)
    likely = [row for row in doubtful if sum(f in known or uses[f] > 1 for f in row.fields) > 2]
    for kept in dict.fromkeys(frozenset(r.line for r in some) for some in (likely, doubtful, [])):
        yield [row for row in rows if not row.like_comment or row.line in kept]


def _readings(rows: Sequence[Row], paired: bool) -> Iterator[_Reading]:
    """One for each row at which the pieces could begin. There is always at least one."""
    found = _Reading(rows)
    last_header = max((n for n, row in enumerate(rows[:10]) if _is_plain_header(row)), default=0)
    for start, row in enumerate(rows[:_MOST_PREAMBLE_LINES]):
        labels, below = _labels(row), _vocabulary(rows[start + 1 : start + _LOOK_AHEAD])
        familiar = sum(_stem(label) in below for label in labels)
        could_be_piece = len(labels) == 4 and start >= last_header
        here = found._replace(body=rows[start:])
        if not found.header and (header := _header(row)):
            could_be_piece &= familiar > 0
            found = found._replace(header=header)
        elif not found.size and _size(row):
            found = found._replace(size=row)
        elif not found.header and (start < last_header or _is_title(row, familiar)):
            # Four different words that no piece has: as a piece, it would hide a missing one.
            could_be_piece &= (
                paired or bool(familiar) or len(set(labels)) < 4 or not 5 <= len(rows) < _LOOK_AHEAD
            )
            found = found._replace(titles=(*found.titles, row.line))
        else:
            yield here
            return
        if could_be_piece:
            yield here
    yield found._replace(body=rows[_MOST_PREAMBLE_LINES:])


def _is_title(row: Row, familiar: int) -> bool:
    labels = _labels(row)
    wordy = any(re.search(r"[^\W\d_]{2}|[-=_*]{3}", field) for field in row.fields)
    return wordy and 2 * familiar <= len(labels) - (len(labels) >= 4)


def _is_plain_header(row: Row) -> bool:
    """A header that can't be a piece, so that nothing above it is one."""
    header = _header(row)
    return header is not None and all(len(row.fields[place]) > 1 for place in header.sides)


def _header(row: Row) -> _Header | None:
    words = [re.sub(r"[\s_-]*(edge|side|colou?r|label)[\s_-]*", "", f.lower()) for f in row.fields]
    sides = [place for place, word in enumerate(words) if word in _SIDE_WORDS]
    order = "".join(_SIDE_WORDS[words[place]] for place in sides)
    if len(set(order)) == 3 and min(len(words[place]) for place in sides) > 1 and len(words) < 7:
        (missing,) = (name for name, s in zip(SIDE_NAMES, "nesw", strict=True) if s not in order)
        raise InvalidPuzzle(f"this header row has no column for the {missing} side", row.line)
    if sorted(order) != sorted("nesw"):
        return None
    names = (n for n, word in enumerate(words) if re.split(r"[\W_]", word)[0] in _NAME_WORDS)
    return _Header(row.line, len(words), order, sides, next(names, 0 if sides[0] else None))


def _size(row: Row) -> tuple[int, int] | None:
    """(rows, columns), from `side` or `columns rows`."""
    if len(row.fields) > 3:
        return None if all(row.fields) else _size(row._replace(fields=[*filter(None, row.fields)]))
    found = _SIZE.fullmatch(" ".join(clean_label(field) for field in row.fields if field))
    return (int(found[2] or found[1]), int(found[1])) if found else None


def _rules_with(reading: _Reading, rules: Rules, pieces: int) -> Rules:
    if reading.header:
        rules = rules.over(Rules(edge_order=reading.header.order))
    size = reading.size and _size(reading.size)
    if reading.size and size and not (rules.rows or rules.columns):
        rows, columns = size
        if rows * columns != pieces:
            raise InvalidPuzzle(
                f"the size line promises {plural(columns, 'column')} and {plural(rows, 'row')}, "
                f"so {plural(rows * columns, 'piece')}, but the file has {pieces:,}",
                reading.size.line,
            )
        if pieces:
            rules = parse_rules(rows=rows, columns=columns).over(rules)
    return rules


def _the_one_that_fits(readings: Sequence[_Reading], rules: Rules) -> _Reading:
    def fits(reading: _Reading) -> bool:
        try:
            pieces = _pieces(reading)
            framed = sum(piece.edges.count(rules.frame or "0") for piece in pieces)
            board_size(len(pieces), _rules_with(reading, rules, len(pieces)), framed)
        except InvalidPuzzle:
            return False
        return True

    fitting = {frozenset(row.line for row in r.body): r for r in readings if fits(r)}
    if len(fitting) > 1:
        one, other, *_ = fitting
        raise InvalidPuzzle(
            "this line can be read as a piece or not, and the piece count fits either way: "
            "give --rows and --columns, or start a comment with #",
            min(one ^ other),
        )
    return next(iter(fitting.values()), readings[0])


def _pieces(reading: _Reading) -> list[Piece]:
    clean = cache(clean_label)
    header = reading.header or _numbered(reading.body)
    pieces = []
    for row in reading.body:
        name, fields = None, row.fields
        if header and (header.width > 4 or len(fields) > 4):
            if len(fields) != header.width and len(_labels(row)) == header.width:
                fields = _labels(row)  # lined up with extra tabs
            if len(fields) <= header.sides[-1] or any(fields[header.width :]):
                cause = f"expected {header.width} fields, but found {len(fields)}"
                raise InvalidPuzzle(f"{cause}: {quoted(', '.join(fields))}", row.line)
            if header.name is not None and header.name < len(fields):
                name = fields[header.name].rstrip(":") or None
            labels: Sequence[str] = [fields[place] for place in header.sides if fields[place]]
        else:
            labels = _labels(row)
        if len(labels) != 4:
            cause = f"a piece has 4 labels, but this line has {len(labels)}"
            if len(labels) == 5:
                cause += " (to name pieces, add the header row ID,Top,Right,Bottom,Left)"
            raise InvalidPuzzle(f"{cause}: {quoted(', '.join(fields))}", row.line)
        pieces.append(Piece(map(clean, labels), name=name, line=row.line))
    return pieces


def _numbered(body: Sequence[Row]) -> _Header | None:
    """The header that rows lack, if each begins with its own number."""
    start = 0 if body and body[0].fields[0].rstrip(":.)") == "0" else 1
    counted = all(
        len(_labels(row)) == 5
        and (row.fields[0].rstrip(".)") == str(number) or row.fields[0][-1:] == ":")
        for number, row in enumerate(body, start)
    )
    return _Header(0, 5, "", [1, 2, 3, 4], 0) if counted and len(body) > 1 else None
