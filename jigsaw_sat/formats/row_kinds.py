"""What a row of a piece list can be: a size line, a header row, or pieces."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.table import Row
from jigsaw_sat.model.rules import CLOCKWISE, clean_label
from jigsaw_sat.support.geometry import SIDE_NAMES
from jigsaw_sat.support.text import characters

SIDE_WORDS = {
    word: words[0]
    for words in (
        "n north t top u up",
        "e east r right",
        "s south b bottom d down",
        "w west l left",
    )
    for word in words.split()
}
NAME_WORDS = ("id", "name", "piece", "card", "tile", "no", "nr", "number")

_SIZE = re.compile(r"([0-9]{1,18})(?:\s*[ xX×]\s*([0-9]{1,18}))?(?:\s+#.*)?")


class Columns(NamedTuple):
    """Which cells of a row hold its piece's labels and its name."""

    sides: Sequence[int] = range(4)
    name: int | None = None
    width: int = 4
    order: str | None = None  # the edge order, if a header row gave it


def as_size(row: Row) -> tuple[int, int] | None:
    """(rows, columns), from `side` or `columns rows`."""
    cells = [cell for cell in row.cells if cell]
    found = len(cells) < 4 and _SIZE.fullmatch(" ".join(map(clean_label, cells)))
    return (int(found[2] or found[1]), int(found[1])) if found else None


def as_header(row: Row) -> Columns | None:
    """The columns, if the row names the four sides."""
    words = [re.sub(r"[\s_-]*(edge|side|colou?r|label)[\s_-]*", "", c.lower()) for c in row.cells]
    words = [re.split(r"\s+#\s", word)[0] for word in words]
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


def cells_of_piece(row: Row, columns: Columns) -> tuple[Sequence[str], bool]:
    """The row's cells, unpacked and less any comment; and whether an `@` pins its piece."""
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
    """The row's labels. If it is no piece, there are not four."""
    cells = cells_of_piece(row, columns)[0]
    if columns.width == 4:
        return cells
    if any(cells[columns.width :]):
        return ()
    return [cells[place] for place in columns.sides if place < len(cells) and cells[place]]
