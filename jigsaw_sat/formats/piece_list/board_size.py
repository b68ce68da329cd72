"""The pieces that one reading of the rows gives, and the board that so many make."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.inference.frame import possible_rims
from jigsaw_sat.formats.piece_list import packed
from jigsaw_sat.formats.piece_list.row_types import Columns, as_size, labels_of, pieces_of
from jigsaw_sat.formats.piece_list.table import Row
from jigsaw_sat.model.edge_table import Pieces
from jigsaw_sat.model.pieces import Piece
from jigsaw_sat.model.rules import Rules, parse_rules, plain_label
from jigsaw_sat.model.size import board_size
from jigsaw_sat.support.text import plural
from jigsaw_sat.support.wording import option


@dataclass
class Reading:
    """One interpretation of a file's rows: which are pieces, the size line and the header."""

    body: list[Row] = field(default_factory=list)
    size: Row | None = None
    header: Row | None = None
    columns: Columns = field(default_factory=Columns)
    notes: list[str] = field(default_factory=list)


def pieces_in(reading: Reading, rules: Rules) -> tuple[Pieces, list[int]]:
    """Return the pieces in the reading's rows, and the indices of those that an `@` pins."""
    return pieces_of(_unpacked(reading, rules), reading.columns)


def _unpacked(reading: Reading, rules: Rules) -> list[Row]:
    """Return the reading's rows of pieces, with each line of packed pieces split into rows.

    If each line could be either one piece or four packed ones, the size or the labels decide, and a
    choice of packed pieces is added to `reading.notes`.
    """
    body = reading.body
    if reading.columns.width > 4 or not packed.are_packed(body):
        return body
    size = (rules.rows, rules.columns) if rules.rows else reading.size and as_size(reading.size)
    if all(len(labels_of(row, Columns())) == 4 for row in body):  # or are they labels of one piece?
        if size and all(size):
            is_packed = (size[0] or 0) * (size[1] or 0) == 4 * len(body) and not rules.supply
        else:
            seams = packed.seams_in([row.cells for row in body])
            is_packed = seams < packed.seams_needed(len(body))
        if not is_packed or rules.pairs or rules.halves or max(len(r.cells) for r in body) < 4:
            return body
        reading.notes.append("each line holds four packed pieces")
    return packed.unpacked(body)


def fits_a_board(reading: Reading, rules: Rules) -> bool:
    """Return whether the reading's rows are all pieces, and as many as some board takes."""
    try:
        _sized_rules(reading, rules, pieces_in(replace(reading, notes=[]), rules)[0])
    except InvalidPuzzle:
        return False
    return True


def with_size(reading: Reading, rules: Rules, pieces: Sequence[Piece]) -> Rules:
    """Return the rules with any board size that the file's size line or layout gives.

    Raise InvalidPuzzle if the pieces make no board. If there is just one too many, the message asks
    whether the first is a header.
    """
    try:
        return _sized_rules(reading, rules, pieces)
    except InvalidPuzzle as error:
        on_a_line = Counter(piece.line for piece in pieces)
        is_grid = len(set(on_a_line.values())) == 1 and 1 < len(on_a_line) < len(pieces)
        if is_grid and not (reading.size or rules.rows or rules.columns or rules.supply):
            reading.notes.append("the pieces are laid out as the board is")
            return rules._replace(rows=len(on_a_line))
        try:
            _sized_rules(reading, rules, pieces[1:])
        except InvalidPuzzle:
            raise error from None
        raise InvalidPuzzle(
            f"is this line a header? Or is line {pieces[-1].line} no piece? There is one too many. "
            "If so, start it with # and a space; if a piece is spare, give "
            f"{option('spare', True)} and the size",
            pieces[0].line,
        ) from None


def _with_size_line(reading: Reading, rules: Rules, pieces: int) -> Rules:
    """Return the rules with the size from the file's size line, unless they state one.

    Raise InvalidPuzzle if that size does not suit the number of pieces.
    """
    if not reading.size or rules.rows or rules.columns:
        return rules
    rows, columns = as_size(reading.size) or (0, 0)
    try:
        if rows * columns != pieces and not rules.supply:
            supplies = ("spare", "reuse") if pieces > rows * columns else ("missing",)
            flag = " or ".join(option(supply, True) for supply in supplies)
            raise InvalidPuzzle(
                f"the size line promises {plural(columns, 'column')} and {plural(rows, 'row')}, "
                f"so {plural(rows * columns, 'piece')}, but the file has {pieces:,}: "
                f"write COLUMNS ROWS here, or give {flag}"
            )
        return parse_rules(rows=rows, columns=columns).over(rules)
    except InvalidPuzzle as error:
        error.line = reading.size.line
        raise


def _sized_rules(reading: Reading, rules: Rules, pieces: Sequence[Piece]) -> Rules:
    """Return the rules with any size line applied, after checking that the pieces make a board.

    Raise InvalidPuzzle if they make none, whichever label is the frame.
    """
    rules = _with_size_line(reading, rules, len(pieces))
    frame = rules.with_family().frame
    counts: Counter[Any] = Pieces.of(pieces).table.counts
    wanted = plain_label(frame or "0")
    edges = sum(
        n for label, n in counts.items() if wanted in label and plain_label(label) == wanted
    )
    try:
        board_size(len(pieces), rules, edges)
    except InvalidPuzzle:
        if frame or not any(rim.has_corners for rim in possible_rims(pieces, counts, rules)):
            raise
    return rules
