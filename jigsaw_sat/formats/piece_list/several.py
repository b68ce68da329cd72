"""Files that hold several puzzles, as programming contests write them.

Each puzzle stands under its own size line. There may be a count of them on top, or a 0 at the end.
"""

from collections.abc import Sequence
from operator import attrgetter
from typing import TypeVar

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.piece_list.row_types import as_size
from jigsaw_sat.formats.piece_list.table import Row
from jigsaw_sat.support.text import plural
from jigsaw_sat.support.wording import option

T = TypeVar("T")


def chosen(puzzles: Sequence[T], number: int | None, line: int | None = None) -> T:
    """Return the puzzle with this `number`, from 1, or the only puzzle if `number` is None.

    Otherwise raise InvalidPuzzle, at `line`, which is where the second puzzle starts.
    """
    if not (number or len(puzzles) == 1) or (number or 1) > len(puzzles):
        choices = f"{option('puzzle', 1)}, or another from 1 to {len(puzzles)}"
        choices = choices if len(puzzles) > 1 else f"no {option('puzzle')}"
        raise InvalidPuzzle(
            f"the file holds {plural(len(puzzles), 'puzzle')}: give {choices}", line
        )
    return puzzles[(number or 1) - 1]


def chosen_rows(rows: list[Row], flag: int | None, number: int | None) -> list[Row]:
    """Return the rows of the chosen puzzle, from a file that may hold several.

    `flag` is the caller's choice of puzzle. `number` is the same or, failing that, the choice on a
    `puzzle:` line of the file.

    A piece with labels missing looks like a size line. So a file is taken to hold several puzzles
    only if it begins with their count, or each size line is followed by just that many pieces.
    """
    short = [n for n, it in enumerate(map(attrgetter("cells"), rows)) if len(it) < 4 or not it[3]]
    # Four characters with no space between them are a packed piece.
    starts = [n for n in short if len(rows[n].cells[0]) < 4 and as_size(rows[n])]
    end = len(rows)
    if len(starts) > 1 and starts[-1] == end - 1 and as_size(rows[-1]) == (0, 0):
        end = starts.pop()
    has_count = len(starts) > 1 and starts[1] == starts[0] + 1 and len(rows[starts[0]].cells) == 1
    count = rows[starts.pop(0)] if has_count and rows[starts[0]].cells != ("0",) else None
    blocks = [rows[start:stop] for start, stop in zip(starts, [*starts[1:], end], strict=False)]
    if not (count or (len(blocks) > 1 and all(map(_fills_its_size, blocks)))):
        return chosen([rows[:end]], flag)  # in such a file, `Puzzle: 7` is only a title
    if count and as_size(count) != (len(blocks),) * 2:
        cause = (
            "above the pieces there may be one size line, as COLUMNS ROWS, and a count of puzzles. "
            "These numbers are neither: start each line of them with # and a space"
        )
        raise InvalidPuzzle(cause, count.line)
    return chosen(blocks, number, blocks[:2][-1][0].line)


def _fills_its_size(block: list[Row]) -> bool:
    """Return whether a block's size line is followed by as many rows as that size needs.

    That is a row for each piece, with perhaps a header, or one for each row of the board.
    """
    rows, columns = as_size(block[0]) or (0, 0)
    return rows * columns > 0 and len(block) - 1 in (rows * columns, rows * columns + 1, rows)
