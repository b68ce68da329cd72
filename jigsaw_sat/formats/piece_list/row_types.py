"""Parsing one row of a piece list as a size line, a header row, or a piece."""

import re
from collections.abc import Sequence
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.piece_list.table import Row
from jigsaw_sat.model.edge_table import Pieces
from jigsaw_sat.model.pieces import FOUR_SIDES, OTHER_SHAPES, Piece, plain_pieces
from jigsaw_sat.model.rules import CLOCKWISE, clean_label, plain_label
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import SIDE_NAMES
from jigsaw_sat.support.text import characters, quoted

SIDE_WORDS = {
    word: words[0]
    for words in (
        "n north t top u up tops norths",
        "e east r right rights easts",
        "s south b bottom d down bottoms souths",
        "w west l left lefts wests",
    )
    for word in words.split()
}
NAME_WORDS = ("id", "name", "piece", "card", "tile", "no", "nr", "number")

_MOST_COLUMNS = 20  # for which a header is suggested
_SIZE = re.compile(r"([0-9]{1,18})(?:\s*[ xX×]\s*([0-9]{1,18}))?(?:\s+#.*)?")


class Columns(NamedTuple):
    """Which cells of a row hold its piece's labels and its name."""

    sides: Sequence[int] = range(4)
    name: int | None = None
    width: int = 4
    order: str | None = None  # the edge order, if a header row gave it


def bare_name(name: str) -> str:
    """Return a column's or key's name in lower case, less filler words: `topEdge` gives `top`."""
    return re.sub(r"[\s_-]*(?:edge|side|colou?r|label)s?[\s_-]*", "", name.lower())


def as_size(row: Row) -> tuple[int, int] | None:
    """Return (rows, columns) if the row is a size line, `SIDE` or `COLUMNS ROWS`; else None."""
    cells = [cell for cell in row.cells if cell]
    found = len(cells) < 4 and _SIZE.fullmatch(
        " ".join(plain_label(clean_label(it)) for it in cells)
    )
    return (int(found[2] or found[1]), int(found[1])) if found else None


def as_header(row: Row) -> Columns | None:
    """Return the layout of the columns if the row is a header that names the four sides.

    Otherwise return None, or raise InvalidPuzzle if it names only three.
    """
    words = [bare_name(re.split(r"\s+#\s", cell)[0]) for cell in row.cells]
    sides = [place for place, word in enumerate(words) if word in SIDE_WORDS]
    order = "".join(SIDE_WORDS[words[place]] for place in sides)
    if len(set(order)) == 3 and min(len(words[place]) for place in sides) > 1 and len(words) < 7:
        (missing,) = (name for name, s in zip(SIDE_NAMES, CLOCKWISE, strict=True) if s not in order)
        cause = f"this header row has no column for the {missing} side: add one"
        raise InvalidPuzzle(cause, row.line)
    if sorted(order) != sorted(CLOCKWISE):
        return None
    names = (n for n, word in enumerate(words) if re.split(r"[\W_]", word)[0] in NAME_WORDS)
    return Columns(sides, next(names, 0 if sides[0] else None), len(words), order)


def _cells_of_piece(row: Row, columns: Columns) -> tuple[Sequence[str], bool]:
    """Return the row's cells, unpacked and without any comment, and whether an `@` pins it."""
    cells, last = list(row.cells), columns.sides[-1]
    if len(cells) != columns.width or columns.width == 4:
        filled = [cell for cell in cells if cell]  # lined up with extra tabs
        cells = filled if columns.width in (4, len(filled)) else cells
    if len(cells) > last and re.search(r"\s#", cells[last]):
        cells[last:] = re.split(r"\s+#", cells[last])[:1]
    elif len(cells) > columns.width and cells[columns.width].startswith("#"):
        del cells[columns.width :]
    pinned = cells[-1:] == ["@"] and len(cells) in (2, columns.width + 1)
    if pinned:
        cells.pop()
    elif re.search(r"\w\s*@$", cells[-1]) and (len(cells) > 1 or len(cells[0]) > 4):
        pinned, cells[-1] = True, cells[-1][:-1].rstrip()
    if len(cells) == 1 and len(packed := characters(cells[0])) == 4:
        return packed, pinned
    return cells, pinned


def labels_of(row: Row, columns: Columns) -> Sequence[str]:
    """Return the labels in a row. There are four only if the row can be a piece."""
    cells = _cells_of_piece(row, columns)[0]
    if columns.width == 4:
        return cells
    if any(cells[columns.width :]):
        return ()
    return [cells[place] for place in columns.sides if place < len(cells) and cells[place]]


def pieces_of(rows: Sequence[Row], columns: Columns) -> tuple[Pieces, list[int]]:
    """Return a Piece for each row, and the indices of those that an `@` pins.

    Raise InvalidPuzzle for a row that does not have four labels.
    """
    clean = cache(clean_label)
    cells: Sequence[Any] = [*map(attrgetter("cells"), rows)]
    if {columns.width, *map(len, cells)} == {4}:
        plain = Pieces(plain_pieces(cells, map(attrgetter("line"), rows)))
        labels: Sequence[Any] = plain.table.labels
        if all(it.removeprefix("-").isalnum() and clean(it) == it for it in labels):
            return plain, []
    pieces: list[Piece] = []
    pinned = []
    for row in timed(rows):
        labels, name = row.cells, None
        if not (len(labels) == columns.width == 4 and all(labels) and labels[3].isalnum()):
            (cells, is_pinned), labels = _cells_of_piece(row, columns), labels_of(row, columns)
            if len(labels) != 4:
                raise InvalidPuzzle(_why_no_piece(cells, labels, columns), row.line)
            if is_pinned:
                pinned.append(len(pieces))
            if columns.name is not None and columns.name < len(cells):
                name = cells[columns.name].rstrip(":") or None
        pieces.append(Piece(map(clean, labels), name=name, line=row.line))
    return Pieces(pieces), pinned


def _why_no_piece(cells: Sequence[str], labels: Sequence[str], columns: Columns) -> str:
    """Return the error message, with advice, for a row that does not have four labels."""
    if columns.width > 4 and len(cells) != columns.width:
        return f"expected {columns.width} fields, but found {len(cells)}: write one for each column"
    parts = re.findall(r"[^\W_]+", " ".join(labels).rpartition("=")[2])
    advice = "write one for each side, or start a comment with # and a space"
    if len(labels) == 5:
        advice = "to name pieces, add the header row ID,Top,Right,Bottom,Left"
    elif 5 < len(labels) < _MOST_COLUMNS:
        header = ",".join(["Top", "Right", "Bottom", "Left", *["Other"] * (len(labels) - 4)])
        advice = f"add a header row that says which columns are the sides, such as {header}"
    elif len(labels) < 4 and len(parts) == 4:
        advice = (
            f"write each piece as its labels with spaces between, as in {quoted(' '.join(parts))}"
        )
    elif len(labels) == 1 and labels[0].isdecimal():
        advice = "start each line that is no piece with # and a space"
    if len(labels) in OTHER_SHAPES:
        advice = f"{FOUR_SIDES}. If these have four, {advice}"
    return f"a piece has 4 labels, but this line has {len(labels)}: {advice}"
