"""The second step in reading a piece list: from rows of cells to pieces.

Above the pieces there may be a title, a size line and a header row. A few rows can be read in two
ways: `c a b d` is a comment or a piece, and `1000` is a size or a packed piece. Such a row is a
piece if that makes the number of pieces fit a board, and the assumptions say so if it is not.
The third step, from pieces to rules, is in `model/inference.py`.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from math import isqrt

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.row_kinds import Columns, as_header, as_size, labels_of, pieces_of
from jigsaw_sat.formats.several import chosen_rows
from jigsaw_sat.formats.table import HEX_COLOUR, Row, Table, read_table
from jigsaw_sat.model.halves import apparent_halves, stem
from jigsaw_sat.model.inference import board_size
from jigsaw_sat.model.pieces import Piece, Pin
from jigsaw_sat.model.puzzle import Puzzle, piece_list
from jigsaw_sat.model.rules import Rules, parse_rules
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import characters, plural

_MOST_ROWS_ABOVE = 30
_SAMPLE = 2000
_LONGEST_PLAIN_LINE = 23  # a longer line of packed pieces has five or more
_PACKED_PIECES = re.compile(r"""[ \t"]*+(?:[^\s,;|@"]{4}(?:[ \t,;|@"]++|$)){5,}+""")
_WITHOUT_GAPS = str.maketrans("", "", ' \t,;|@"')


@dataclass
class _Reading:
    """One way to take the rows."""

    body: list[Row] = field(default_factory=list)
    size: Row | None = None
    header: Row | None = None
    columns: Columns = field(default_factory=Columns)
    notes: list[str] = field(default_factory=list)


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    _refuse_too_many(lines)
    table = read_table(lines)
    in_force = rules.over(table.rules)
    rows = chosen_rows(table.rows, rules.puzzle, in_force.puzzle)
    reading = _reading(rows, in_force)
    _refuse_conflicts(reading, table)
    pieces, pinned = _pieces(reading, in_force)
    in_force = _with_size(reading, in_force.over(Rules(edge_order=reading.columns.order)), pieces)
    if not (reading.size or reading.header or in_force.stated()):
        _refuse_prose(pieces, lines)
    try:
        puzzle = piece_list(pieces, in_force, reading.notes)
    except InvalidPuzzle as error:
        pin = re.match(r"the pin (.+?) (?:names|needs|moves)", error.cause)
        error.line = error.line or (table.rule_lines.get(pin[1]) if pin else None)
        raise
    if not pinned:
        return puzzle
    cells = ((index, *divmod(index, puzzle.columns)) for index in pinned)
    return puzzle.with_pins(Pin(index + 1, row + 1, column + 1, 0) for index, row, column in cells)


def _refuse_too_many(lines: Sequence[str]) -> None:
    """Count the pieces of a huge file, before any memory is taken for its cells."""
    long_lines = [line for line in lines if len(line) > _LONGEST_PLAIN_LINE]
    if sum(map(len, long_lines)) > 5 * MAX_PIECES:
        packed = (line for line in long_lines if _PACKED_PIECES.fullmatch(line))
        found = sum(len(line.translate(_WITHOUT_GAPS)) // 4 for line in packed)
        require_at_most(found, MAX_PIECES, "the number of pieces")
    if len(lines) > MAX_PIECES:
        head = read_table(lines[:_SAMPLE]).rows
        first = _read_as(head, set(), set()).body[:1]
        below = islice(lines, first[0].line - 1 if first else _SAMPLE, None)
        filled = sum(map(bool, map(re.compile(r"(?!\s*(?:#\s|pin:|pair:))\W*\w").match, below)))
        require_at_most(filled, MAX_PIECES, "the number of pieces")


def _reading(rows: list[Row], rules: Rules) -> _Reading:
    """The reading whose pieces fit a board. If none does, the likeliest, to report its fault."""
    plain = _read_as(rows, set(), set())
    body = {row.line for row in plain.body[:_MOST_ROWS_ABOVE]}
    above = [row for row in rows[:_MOST_ROWS_ABOVE] if row.line not in body]
    doubtful = {
        row.line: labels
        for row in chain(above, (row for row in rows if row.like_comment))
        if len(labels := labels_of(row, plain.columns)) == 4 and _may_be_a_piece(row, plain)
    }
    if not doubtful:
        return plain
    sample = {row.line: labels_of(row, plain.columns) for row in plain.body[:_SAMPLE]} | doubtful
    holders = Counter(chain.from_iterable(set(map(stem, labels)) for labels in sample.values()))
    shared = {line: [holders[stem(x)] > 1 for x in labels] for line, labels in doubtful.items()}
    titles = {row.line for row in above if not row.like_comment}
    likely = {line for line, known in shared.items() if sum(known) > 2 - (line in titles)}
    # A piece has a neighbour, so it shares a label with one, unless rules say what else fits.
    is_tiny = len(sample) < 5 and not plain.header and plain.columns.width == 4
    unrelated = rules.pairs or rules.halves or is_tiny or len(sample) >= _SAMPLE
    possible = {
        n for n, known in shared.items() if any(known) or unrelated or len({*sample[n]}) < 4
    }
    # `#f00` is a label where others are such colours. `#0 1 2 3` is a piece commented out.
    hashed = {line for line, labels in doubtful.items() if labels[0].startswith("#")}
    inner = {label for labels in sample.values() for label in labels[1:]}
    is_coloured = any(map(HEX_COLOUR.fullmatch, inner))
    sure = {n for n in hashed if doubtful[n][0] in inner or is_coloured} & possible
    choices = dict.fromkeys(frozenset(some - hashed | sure) for some in (likely, possible, set()))
    readings = [_read_as(rows, set(taken), set(doubtful)) for taken in choices]
    fitting = {frozenset(r.line for r in it.body): it for it in readings if _fits(it, rules)}
    if len(fitting) > 1 and not (plain.header and readings[0].header):
        one, other, *_ = fitting
        raise InvalidPuzzle(
            "this line can be read as a piece or not, and the piece count fits either way: "
            "give --rows and --columns, or start a comment with # and a space",
            min(one ^ other),
        )
    return next(iter(fitting.values()), readings[0])


def _may_be_a_piece(row: Row, plain: _Reading) -> bool:
    """No row above a size line or header row is a piece, nor is a header in whole words."""
    if plain.size and row.line < plain.size.line and len(plain.size.cells[0]) < 4:
        return False
    if plain.header is None or row.line > plain.header.line:
        return True
    return row is plain.header and all(len(cell) == 1 for cell in row.cells)


def _read_as(rows: list[Row], taken: set[int], doubtful: set[int]) -> _Reading:
    """The reading in which, of the rows on `doubtful` lines, those on `taken` lines are pieces."""
    found, start = _Reading(), 0
    spelt_out = (n for n, row in enumerate(rows[:10]) if len(row.cells[-1]) > 1 and as_header(row))
    header_at = max(spelt_out, default=0)
    for place, row in enumerate(rows[:_MOST_ROWS_ABOVE]):
        if row.line in taken:
            break
        if not found.header and (columns := as_header(row)):
            found.header, found.columns = row, columns
        elif row.like_comment:
            found.notes += [f"line {row.line} is a comment"] * (row.line in doubtful)
        elif row.cells == ("0",):
            found.notes.append(f"line {row.line} counts no hints")
        elif not found.size and as_size(row):
            found.size = row
        elif not found.header and (
            place < header_at or _is_title(row, rows[place + 1 :][:_SAMPLE])
        ):
            found.notes.append(f"line {row.line} is a title")
        else:
            break
        start = place + 1
    for row in islice(rows, start, None):
        if row.line in taken or not row.like_comment:
            found.body.append(row)
        elif row.line in doubtful:
            found.notes.append(f"line {row.line} is a comment")
    if not found.header and _is_numbered([r for r in found.body if r.line not in doubtful]):
        found.columns = Columns(range(1, 5), 0, 5)
        found.notes.append("the first column numbers the pieces")
    return found


def _is_title(row: Row, below: Sequence[Row]) -> bool:
    """Whether it has words, and most of them are no label of a piece."""
    if not any(re.match(r"[^#]*?(?:[^\W\d_]{2}|[-=_*]{3})", cell) for cell in row.cells):
        return False
    if (
        len(row.cells) > 4
        and labels_of(row, Columns(range(1, 5), 0, 5))
        and row.cells[0] in ("0", "1")
    ):
        return False  # the first of some numbered pieces
    known = {stem(label) for other in below for label in labels_of(other, Columns())}
    labels = labels_of(row, Columns())
    return 2 * sum(stem(label) in known for label in labels) <= len(labels) - (len(labels) >= 4)


def _is_numbered(body: Sequence[Row]) -> bool:
    """Whether each row begins with its own number, or with a name and a colon."""
    start = 0 if body and body[0].cells[0].rstrip(":.)") == "0" else 1
    return len(body) > 1 and all(
        len(labels_of(row, Columns(range(1, 5), 0, 5))) == 4
        and (row.cells[0].rstrip(".)") == str(number) or row.cells[0][-1:] == ":")
        for number, row in enumerate(body, start)
    )


def _fits(reading: _Reading, rules: Rules) -> bool:
    try:
        pieces = _pieces(replace(reading, notes=[]), rules)[0]
        _require_a_board(pieces, _with_size_line(reading, rules, len(pieces)))
    except InvalidPuzzle:
        return False
    return True


def _require_a_board(pieces: Sequence[Piece], rules: Rules) -> None:
    frame = rules.with_family().frame or "0"
    board_size(len(pieces), rules, sum(piece.edges.count(frame) for piece in pieces))


def _pieces(reading: _Reading, rules: Rules) -> tuple[list[Piece], list[int]]:
    return pieces_of(_unpacked(reading, rules), reading.columns)


def _unpacked(reading: _Reading, rules: Rules) -> list[Row]:
    """The body, with a row for each piece where lines hold several packed pieces."""
    body = reading.body
    cells = (cell.removesuffix("@") for row in body for cell in row.cells if cell not in ("", "@"))
    if reading.columns.width > 4 or not all(len(characters(cell)) == 4 for cell in cells):
        return body
    size = (rules.rows, rules.columns) if rules.rows else reading.size and as_size(reading.size)
    if all(len(labels_of(row, Columns())) == 4 for row in body):  # or are they labels of one piece?
        if size and all(size):
            is_packed = (size[0] or 0) * (size[1] or 0) == 4 * len(body) and not rules.stock
        else:
            is_packed = _seams_in([row.cells for row in body]) < 2 * (len(body) - isqrt(len(body)))
        if not is_packed or rules.pairs or rules.halves or max(len(r.cells) for r in body) < 4:
            return body
        reading.notes.append("each line holds four packed pieces")
    require_at_most(sum(len(row.cells) for row in body), MAX_PIECES, "the number of pieces")
    return [
        Row(row.line, (cell, "@") if row.cells[place + 1 : place + 2] == ("@",) else (cell,))
        for row in body
        for place, cell in enumerate(row.cells)
        if cell not in ("", "@")
    ]


def _seams_in(pieces: Sequence[Sequence[str]]) -> int:
    """At most how many seams these labels can make, as equals or as halves."""
    counts = Counter(chain.from_iterable(pieces))
    if apparent_halves(counts):
        return counts.total() // 2
    return sum(n // 2 for n in Counter(map(stem, counts.elements())).values())


def _with_size_line(reading: _Reading, rules: Rules, pieces: int) -> Rules:
    if not reading.size or rules.rows or rules.columns:
        return rules
    rows, columns = as_size(reading.size) or (0, 0)
    try:
        if rows * columns != pieces and not rules.stock:
            flag = "--spare or --reuse" if pieces > rows * columns else "--missing"
            raise InvalidPuzzle(
                f"the size line promises {plural(columns, 'column')} and {plural(rows, 'row')}, "
                f"so {plural(rows * columns, 'piece')}, but the file has {pieces:,}: "
                f"write COLUMNS ROWS here, or give {flag}"
            )
        return parse_rules(rows=rows, columns=columns).over(rules)
    except InvalidPuzzle as error:
        error.line = reading.size.line
        raise


def _with_size(reading: _Reading, rules: Rules, pieces: list[Piece]) -> Rules:
    """The rules with the file's size. If the pieces are one too many, ask about the first."""

    def sized(some: list[Piece]) -> Rules:
        found = _with_size_line(reading, rules, len(some))
        _require_a_board(some, found)
        return found

    try:
        return sized(pieces)
    except InvalidPuzzle as error:
        on_a_line = Counter(piece.line for piece in pieces)
        is_grid = len(set(on_a_line.values())) == 1 and 1 < len(on_a_line) < len(pieces)
        if is_grid and not (reading.size or rules.rows or rules.columns or rules.stock):
            reading.notes.append("the pieces are laid out as the board is")
            return rules._replace(rows=len(on_a_line))
        try:
            sized(pieces[1:])
        except InvalidPuzzle:
            raise error from None
        raise InvalidPuzzle(
            f"is this line a header? Or is line {pieces[-1].line} no piece? There is one too many. "
            "If so, start it with # and a space; if a piece is spare, give --spare and the size",
            pieces[0].line,
        ) from None


def _refuse_conflicts(reading: _Reading, table: Table) -> None:
    """A size line and a header row state rules too."""
    stated, order = table.rules, reading.columns.order
    size = reading.size and as_size(reading.size)
    for name in ("rows", "columns"):
        if size and reading.size and getattr(stated, name) not in (None, *size):
            cause = f"{name} is given twice, here and on line {reading.size.line}: keep one of them"
            raise InvalidPuzzle(cause, table.rule_lines[name])
    if order and stated.edge_order not in (None, order):
        cause = (
            f"the edge order is given twice, here and as {order} by the header: keep one of them"
        )
        raise InvalidPuzzle(cause, table.rule_lines["edge_order"])


def _refuse_prose(pieces: Sequence[Piece], lines: Sequence[str]) -> None:
    """Lines of four words each may be sentences. Their words then seldom come twice."""
    rows = [piece.edges for piece in pieces[:_SAMPLE]]
    words = [label for edges in rows for label in edges]
    if len(pieces) > _SAMPLE or not all(re.fullmatch(r"\W*[^\W\d_][^\d/+]*", w) for w in words):
        return
    first = pieces[0].line or 1
    if (
        2 * sum(len(word) > 1 for word in words) <= len(words)
        or " " not in lines[first - 1].strip()
    ):
        return
    needed = 2 * (len(rows) - isqrt(len(rows)))
    punctuated = any(re.search(r"\w[.!?]$", word) for word in words)
    if _seams_in(rows) < max(1, needed if punctuated else needed // 2):
        raise InvalidPuzzle(
            "this reads like prose, as too few of its words fit one another. Write four edge "
            "labels on each line; if these are labels, say what fits with --pair or --fit",
            first,
        )
