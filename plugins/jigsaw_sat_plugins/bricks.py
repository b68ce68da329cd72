"""The `bricks` command, which drops bricks down a board (programming.in.th task 1001).

It is a direct computation, with no search.
"""

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from jigsaw_sat import InvalidPuzzle
from jigsaw_sat.plugin import hookimpl, read_lines

if TYPE_CHECKING:
    import click

__all__ = ["drop_bricks"]

EMPTY, OBSTACLE, BRICK = ".", "O", "#"


def drop_bricks(board: Sequence[str], counts: Sequence[int]) -> list[str]:
    """Return the board's rows after `counts[c]` bricks have fallen down each column c.

    Bricks pile up on a column's highest obstacle, or else on the floor. Those that don't fit are
    left out.
    """
    if not board or not board[0]:
        raise InvalidPuzzle("the board is empty")
    for number, row in enumerate(board, 1):
        _validate_row(row, number, len(board[0]))
    _validate_counts(counts, len(board[0]))
    columns = []
    for cells, bricks in zip(zip(*board, strict=True), counts, strict=True):
        column = "".join(cells)
        room = len(column.partition(OBSTACLE)[0])
        columns.append((BRICK * min(bricks, room)).rjust(room, EMPTY) + column[room:])
    return ["".join(row) for row in zip(*columns, strict=True)]


def _validate_row(row: str, number: int, columns: int, line: int | None = None) -> None:
    """Raise InvalidPuzzle unless the row has `columns` cells, each empty or an obstacle."""
    if len(row) != columns:
        raise InvalidPuzzle(f"row {number} has {len(row)} cells, not {columns}", line)
    if stray := re.search(f"[^{EMPTY}{OBSTACLE}]", row):
        raise InvalidPuzzle(f"row {number} has {stray[0]!r}, and a cell is '.' or 'O'", line)


def _validate_counts(counts: Sequence[int], columns: int, line: int | None = None) -> None:
    """Raise InvalidPuzzle unless there is one count for each column, and none is negative."""
    if len(counts) != columns:
        raise InvalidPuzzle(f"{columns} columns need as many counts, not {len(counts)}", line)
    if min(counts) < 0:
        raise InvalidPuzzle(f"a count of bricks can't be {min(counts)}", line)


def _numbers(text: str) -> list[int] | None:
    """Return the integers in a line of text, or None if any of its words is not an integer."""
    words = re.findall(r'[^\s,;"]+', text.replace("\u2212", "-"))
    return [*map(int, words)] if all(re.fullmatch("-?[0-9]{1,18}", w) for w in words) else None


def _parse(lines: Sequence[str]) -> tuple[list[str], list[int]]:
    """Parse a file's lines into the board's rows and the brick counts, or raise InvalidPuzzle."""
    filled = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    while len(filled) > 1 and re.search(r"[^\W\d_oO]{2}", filled[0][1]):  # a title
        del filled[0]
    size = _numbers(filled[0][1]) if filled else None
    if not size or len(size) != 2 or min(size) < 1:
        raise InvalidPuzzle("expected two numbers, rows and columns", filled[0][0] if filled else 1)
    rows, columns = size
    board = []
    for line, text in filled[1 : 1 + rows]:
        if _numbers(text) and not set(text) <= {"0"}:
            break
        board.append(re.sub(r'[\s,;"]', "", text).replace("o", OBSTACLE))
        _validate_row(board[-1], len(board), columns, line)
    rest = filled[1 + len(board) :]
    if len(board) < rows or not rest:
        cause = f"expected {rows} rows and then the counts, but the board ends after {len(board)}"
        raise InvalidPuzzle(cause, (rest or filled[-1:])[0][0])
    counts = []
    for line, text in rest:
        if (numbers := _numbers(text)) is None:
            raise InvalidPuzzle(f"expected the counts after {rows} rows, not {text[:40]!r}", line)
        counts += numbers
    _validate_counts(counts, columns, rest[0][0])
    return board, counts


@hookimpl
def jigsaw_sat_commands() -> "list[click.Command]":
    import click

    @click.command()
    @click.argument("file", type=click.Path(allow_dash=True, readable=False), default="-")
    @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
    def bricks(file: str, as_json: bool) -> None:
        """Drop bricks down the columns of a board.

        FILE has `rows columns`, a board of . and O, and a count of bricks for each column.

        \b
        Example:
          jigsaw-sat bricks fixtures/bricks/wall.txt
        """
        try:
            board = drop_bricks(*_parse(read_lines(file)))
        except InvalidPuzzle as error:
            error.source = "<stdin>" if file == "-" else file
            raise
        size = {"rows": len(board), "columns": len(board[0])}
        data = {"version": 1, "status": "solved", "assumptions": [], **size, "picture": board}
        click.echo(json.dumps(data) if as_json else "\n".join(board))

    return [bricks]
