"""Reading a piece list, by deciding which of its rows are pieces.

Above the pieces there may be a title, a size line and a header row. A few rows can be read in two
ways: `c a b d` is a comment or a piece, and `1000` is a size or a packed piece. Such a row is a
piece if that makes the number of pieces fit a board, and the assumptions say so if it is not.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice
from operator import attrgetter

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.inference.halves import stem
from jigsaw_sat.formats.inference.rules import guessed_puzzle
from jigsaw_sat.formats.piece_list import packed
from jigsaw_sat.formats.piece_list.board_size import Reading, fits_a_board, pieces_in, with_size
from jigsaw_sat.formats.piece_list.row_types import (
    NAME_WORDS,
    Columns,
    as_header,
    as_size,
    labels_of,
)
from jigsaw_sat.formats.piece_list.several import chosen_rows
from jigsaw_sat.formats.piece_list.table import HEX_COLOUR, Row, Table, read_table
from jigsaw_sat.model.pieces import FOUR_SIDES, Piece, Pin
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import Rules
from jigsaw_sat.model.size import size_options
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import characters
from jigsaw_sat.support.wording import option

_MOST_ROWS_ABOVE = 30
_SAMPLE = 2000
_NUMBERED = Columns(range(1, 5), 0, 5)  # a number, and then four labels
# A header in the style of DIMACS, such as `p tile 4 4 6`.
_PROBLEM_LINE = re.compile(r"p [A-Za-z][\w-]+ ([0-9]{1,9})(?: ([0-9]{1,9}))?(?: [0-9]+)*")


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    """Parse the lines of a piece list into a Puzzle. `rules` override the file's own."""
    _refuse_too_many(lines)
    table = read_table(lines)
    in_force = rules.over(table.rules)
    rows = chosen_rows(_plain_rows(table.rows), rules.puzzle, in_force.puzzle)
    reading = _reading(rows, in_force)
    _refuse_conflicts(reading, table)
    pieces, pinned = pieces_in(reading, in_force)
    is_size_stated = bool(in_force.rows or in_force.columns)
    in_force = with_size(reading, in_force.over(Rules(edge_order=reading.columns.order)), pieces)
    if not (reading.size or reading.header or in_force.stated()):
        _refuse_prose(pieces, lines)
    try:
        puzzle = guessed_puzzle(pieces, in_force, reading.notes, may_transpose=not is_size_stated)
    except InvalidPuzzle as error:
        pin = re.match(r"the pin (.+?) (?:names|needs|moves)", error.cause)
        error.line = error.line or (table.rule_lines.get(pin[1]) if pin else None)
        raise
    if not pinned:
        return puzzle
    cells = ((index, *divmod(index, puzzle.columns)) for index in pinned)
    return puzzle.with_pins(Pin(index + 1, row + 1, column + 1, 0) for index, row, column in cells)


def _plain_rows(rows: list[Row]) -> list[Row]:
    """Return the rows, with unusual layouts rewritten in the usual form.

    These are a 2x2 board of packed pieces, edges of two fields, and a DIMACS-style `p` line, which
    becomes a size line or is dropped.
    """
    if len(rows) == 2 and {len(row.cells) for row in rows} == {2} and packed.are_packed(rows):
        # It is a board of 2x2, though each line looks like a size.
        return [Row(row.line, characters(cell)) for row in rows for cell in row.cells]
    rows = packed.with_fields_joined(rows)
    for place, row in enumerate(rows[:_MOST_ROWS_ABOVE]):
        if row.like_comment:
            continue
        if not (found := _PROBLEM_LINE.fullmatch(" ".join(row.cells))):
            break
        # Each program has its own numbers there. They are the size only if they suit the pieces.
        pieces = sum(not other.like_comment for other in rows[place + 1 :])
        is_size = int(found[1]) * int(found[2] or found[1]) == pieces
        size = [Row(row.line, tuple(filter(None, found.groups())))] if is_size else []
        return [*rows[:place], *size, *rows[place + 1 :]]
    return rows


def _refuse_too_many(lines: Sequence[str]) -> None:
    """Raise TooLarge if a huge file has too many pieces, before it is split into cells."""
    packed.refuse_too_many_packed(lines)
    if len(lines) > MAX_PIECES:
        head = read_table(lines[:_SAMPLE]).rows
        first = _read_as(head, set(), set()).body[:1]
        below = islice(lines, first[0].line - 1 if first else _SAMPLE, None)
        filled = sum(map(bool, map(re.compile(r"(?!\s*(?:#\s|pin:|pair:))\W*\w").match, below)))
        require_at_most(filled, MAX_PIECES, "the number of pieces")


def _reading(rows: list[Row], rules: Rules) -> Reading:
    """Decide which rows are pieces, and return the Reading whose pieces fill a board.

    If none does, return the likeliest, so that its fault is reported. Raise InvalidPuzzle if
    several do and nothing tells them apart.
    """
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
    choices = _choices(plain, doubtful, {row.line for row in above if not row.like_comment}, rules)
    readings = [_read_as(rows, set(taken), set(doubtful)) for taken in choices]
    fitting = {frozenset(r.line for r in it.body): it for it in readings if fits_a_board(it, rules)}
    if len(fitting) > 1 and not (plain.header and readings[0].header):
        one, other, *_ = fitting
        if len(one - other) > 2 and fitting[one] is readings[0]:
            return readings[0]  # three or more comments would hardly all look like pieces
        raise InvalidPuzzle(
            "this line can be read as a piece or not, and the piece count fits either way: "
            f"give {size_options()}, or start a comment with # and a space",
            min(one ^ other),
        )
    return next(iter(fitting.values()), readings[0])


def _choices(
    plain: Reading, doubtful: dict[int, Sequence[str]], titles: set[int], rules: Rules
) -> list[frozenset[int]]:
    """Return the sets of doubtful lines to try as pieces: the likely ones, all possible, and none.

    `doubtful` has the labels of each such line, by its number. `titles` are the lines above the
    pieces that don't start like a comment.
    """
    sample = {row.line: labels_of(row, plain.columns) for row in plain.body[:_SAMPLE]} | doubtful
    holders = Counter(chain.from_iterable(set(map(stem, labels)) for labels in sample.values()))
    # For each doubtful line, how many of its labels are on some other line too.
    shared = {n: sum(holders[stem(x)] > 1 for x in labels) for n, labels in doubtful.items()}
    likely = {n for n, count in shared.items() if count >= (2 if n in titles else 3)}
    # A piece has a neighbour, so it shares a label with one, unless rules say what else fits.
    is_tiny = len(sample) < 5 and not plain.header and plain.columns.width == 4
    unrelated = rules.pairs or rules.halves or is_tiny or len(sample) >= _SAMPLE
    possible = {n for n, count in shared.items() if count or unrelated or len({*sample[n]}) < 4}
    # `#f00` is a label where others are such colours. `#0 1 2 3` is a piece commented out.
    hashed = {n for n, labels in doubtful.items() if labels[0].startswith("#")}
    inner = {label for labels in sample.values() for label in labels[1:]}
    is_coloured = any(map(HEX_COLOUR.fullmatch, inner))
    sure = {n for n in hashed if doubtful[n][0] in inner or is_coloured} & possible
    return [*dict.fromkeys(frozenset(some - hashed | sure) for some in (likely, possible, set()))]


def _may_be_a_piece(row: Row, plain: Reading) -> bool:
    """Return whether a row's place in the file allows it to be a piece.

    A row above the size line or the header is no piece. A header such as `n e s w` may be one.
    """
    if plain.size and row.line < plain.size.line and len(plain.size.cells[0]) < 4:
        return False
    if plain.header is None or row.line > plain.header.line:
        return True
    return row is plain.header and all(len(cell) == 1 for cell in row.cells)


def _read_as(rows: list[Row], taken: set[int], doubtful: set[int]) -> Reading:
    """Sort the rows into titles, comments, size line, header and pieces, and return that Reading.

    `taken` and `doubtful` are line numbers. Rows on `taken` lines are pieces, whatever they look
    like. A `doubtful` line that is read as a comment is named in the notes.
    """
    found, start = Reading(), 0
    spelt_out = (n for n, row in enumerate(rows[:10]) if len(row.cells[-1]) > 1 and as_header(row))
    header_at = max(spelt_out, default=0)
    for place, row in enumerate(rows[:_MOST_ROWS_ABOVE]):
        if row.line in taken:
            break
        if not found.header and (columns := as_header(row)):
            found.header, found.columns = row, columns
        elif row.like_comment:
            if row.line in doubtful:
                found.notes.append(f"line {row.line} is a comment")
        elif row.cells == ("0",):
            found.notes.append(f"line {row.line} counts no hints")
        elif not found.size and as_size(row):
            found.size = row
        elif not found.header and (
            place < header_at or _is_title(row, rows[place + 1 :][:_SAMPLE])
        ):
            _refuse_numbered_triangles(row, rows[place + 1 :][:_SAMPLE])
            found.notes.append(f"line {row.line} is a title")
        else:
            break
        start = place + 1
    found.body = rows[start:]
    if comments := {row.line for row in filter(attrgetter("like_comment"), found.body)} - taken:
        found.body = [row for row in found.body if row.line not in comments]
        found.notes += [f"line {line} is a comment" for line in sorted(comments & doubtful)]
    undoubted = [r for r in found.body if r.line not in doubtful] if doubtful else found.body
    if not found.header and _is_numbered(undoubted):
        found.columns = _NUMBERED
        found.notes.append("the first column numbers the pieces")
    if found.header and len(widths := {len(row.cells) for row in found.body[:_SAMPLE]}) == 1:
        # If every row has further columns that the header does not name, they hold no side.
        found.columns = found.columns._replace(width=max(found.columns.width, *widths))
    return found


def _is_title(row: Row, below: Sequence[Row]) -> bool:
    """Return whether the row is a title: it has words, and few of them are labels in `below`."""
    if not any(re.match(r"[^#]*?(?:[^\W\d_]{2}|[-=_*]{3})", cell) for cell in row.cells):
        return False
    if len(row.cells) > 4 and labels_of(row, _NUMBERED) and row.cells[0] in ("0", "1"):
        return False  # the first of some numbered pieces
    known = {stem(label) for other in below for label in labels_of(other, Columns())}
    labels = labels_of(row, Columns())
    twice_known = 2 * sum(stem(label) in known for label in labels)
    return twice_known < len(labels) if len(labels) >= 4 else twice_known <= len(labels)


def _refuse_numbered_triangles(title: Row, below: Sequence[Row]) -> None:
    """Raise InvalidPuzzle if the rows are pieces with a name and only three labels.

    Under a header such as `ID,A,B,C`, the four cells of a row are not four labels.
    """
    is_named = title.cells[0].lower() in NAME_WORDS
    names = {row.cells[0] for row in below if len(row.cells) == 4}
    if len(title.cells) == 4 and is_named and len(names) == len(below) > 1:
        raise InvalidPuzzle(f"these pieces have a name and 3 labels: {FOUR_SIDES}", title.line)


def _is_numbered(body: Sequence[Row]) -> bool:
    """Return whether each row has its own number, or a name and a colon, before four labels."""
    start = 0 if body and body[0].cells[0].rstrip(":.)") == "0" else 1
    return len(body) > 1 and all(
        len(labels_of(row, _NUMBERED)) == 4
        and (row.cells[0].rstrip(".)") == str(number) or row.cells[0][-1:] == ":")
        for number, row in enumerate(body, start)
    )


def _refuse_conflicts(reading: Reading, table: Table) -> None:
    """Raise InvalidPuzzle if a stated rule contradicts the size line or the header row."""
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
    """Raise InvalidPuzzle if the pieces seem to be sentences of four words each.

    The sign is that too few of the words come twice to make a board's seams.
    """
    rows = [piece.edges for piece in pieces[:_SAMPLE]]
    words = [label for edges in rows for label in edges]
    if len(pieces) > _SAMPLE or not all(re.fullmatch(r"\W*[^\W\d_][^\d/+]*", w) for w in words):
        return
    first = pieces[0].line or 1
    are_letters = 2 * sum(len(word) > 1 for word in words) <= len(words)
    if are_letters or " " not in lines[first - 1].strip():
        return
    needed = packed.seams_needed(len(rows))
    punctuated = any(re.search(r"\w[.!?]$", word) for word in words)
    if packed.seams_in(rows) < max(1, needed if punctuated else needed // 2):
        raise InvalidPuzzle(
            "this reads like prose, as too few of its words fit one another. Write four edge "
            "labels on each line; if these are labels, say what fits with "
            f"{option('pairs')} or {option('fit')}",
            first,
        )
