"""Drawing a solution as plain text."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress
from operator import add, attrgetter, itemgetter
from typing import Any

from jigsaw_sat.errors import WrongSolution
from jigsaw_sat.model.grid import Placement, shown_by_rows
from jigsaw_sat.model.pieces import Label, label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Solution, joined_faces
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.text import listed, shortened, width

Cells = Collection[tuple[int, int]]

_LEGEND = "#N is the Nth piece of the file; turn N is N quarter turns clockwise"
_SMALL_LEGEND = (
    "N^ is the Nth piece of the file, with its top pointing that way; X marks a wrong seam"
)
_MOST_FULL_COLUMNS = 8
_POSE = itemgetter(2, 3)  # of a Placement: its turns, and whether it is flipped
_NUMBER: Any = itemgetter(1)
_FLIP_LEGEND = ", after any flip from left to right"


def to_text(solution: Solution, marked: Cells = ()) -> str:
    """Return a solution as text: its picture, or else a grid of pieces with labels and turns.

    `marked` holds cells to highlight, as (row, column) from 0.
    """
    picture = solution.picture
    if picture is None:
        return "\n".join(_board(solution, set(marked)))
    marked = marked or {cell for wrong in wrong_seams(solution) for cell in wrong}
    return _picture_beside_marks(solution, set(marked)) if marked else picture


def wrong_seams(solution: Solution) -> set[tuple[tuple[int, int], tuple[int, int]]]:
    """Return the pair of cells at each seam that does not fit.

    The set is empty for a board that breaks other rules, so that it can still be drawn.
    """
    try:
        return {(mismatch.cell, mismatch.neighbour) for mismatch in solution.mismatches}
    except WrongSolution:
        return set()


def with_legend(solution: Solution) -> Iterator[str]:
    """Yield a solution as text, and then a legend that says how to read it.

    It comes some lines at a time, since it may take many megabytes. A wide board with mismatches is
    drawn small, to fit a terminal.
    """
    if solution.puzzle.borders:
        yield to_text(solution)
        yield "The pieces at a wrong seam are shown again on the right"
    elif solution.mismatches and solution.columns > _MOST_FULL_COLUMNS:
        yield _small_board(solution)
        yield _SMALL_LEGEND
    else:
        yield from _board(solution, ())
        wrong = "; X marks a seam that does not fit" if solution.mismatches else ""
        yield legend(solution.puzzle) + wrong


def legend(puzzle: Puzzle) -> str:
    """Return the sentence that explains the piece numbers and turns in a text board."""
    return _LEGEND + _FLIP_LEGEND if puzzle.moves == "flip" else _LEGEND


def leftovers(solution: Solution) -> list[str]:
    """Return lines of text: one that lists any spare pieces, and one for the edges of each hole."""
    spare = [solution.puzzle.describe(number - 1) for number in solution.spare]
    lines = [f"left over: {listed(spare, len(spare))}"] if spare else []
    for row, column in solution.holes:
        edges = [label_text(edge) for edge in solution.edges(row, column)]
        shown = " ".join(f"'{edge}'" if solution.puzzle.borders else edge for edge in edges)
        place = f"row {row + 1}, column {column + 1}"
        lines.append(f"the piece lost from {place} had the edges {shown}, clockwise from the top")
    return lines


def cell_map(puzzle: Puzzle, marked: Cells) -> str:
    """Return a text map of the board, with `?` for each marked cell and `.` for the others."""
    cells = set(marked)
    return "\n".join(
        " ".join("?" if (row, column) in cells else "." for column in range(puzzle.columns))
        for row in range(puzzle.rows)
    )


def face_span(puzzle: Puzzle, position: int) -> range:
    """Return the range of the picture's lines that the board's row number `position` covers.

    Pieces are square, so it serves for columns too. Both count from 0.
    """
    size = len(puzzle.pieces[0].edges[0])
    if puzzle.borders == "shared":
        return range(position * (size - 1), position * (size - 1) + size)
    return range(position * (size - 2), (position + 1) * (size - 2))


def _picture_beside_marks(solution: Solution, marked: Cells) -> str:
    """Return the picture, and beside it a copy with dots for all but the marked cells."""
    puzzle = solution.puzzle
    shown = {(y, x) for r, c in marked for y in face_span(puzzle, r) for x in face_span(puzzle, c)}
    faces = joined_faces(solution)
    lines = ["".join(line) for line in faces]
    widest = max(map(width, lines))
    return "\n".join(
        lines[y]
        + " " * (widest - width(lines[y]) + 3)
        + "".join(character if (y, x) in shown else "." for x, character in enumerate(line))
        for y, line in enumerate(faces)
    )


def _board(solution: Solution, marked: Cells) -> Iterator[str]:
    """Yield the lines of a ruled grid that shows each piece's number, pose and edge labels.

    Labels and poses recur, so each is padded once, which matters on a large board.
    """
    grid = solution.grid
    titles = _titles(solution)
    for row, column in marked:
        if 0 <= row < solution.rows and 0 <= column < solution.columns:
            titles[row][column] = f"*{titles[row][column]}*"
    edges = edges_by_rows(solution)
    texts = {it: label_text(it) for it in set(chain.from_iterable(chain(*edges)))}
    poses = {pose: _pose_text(*pose) for pose in set(map(_POSE, filter(None, chain(*grid))))}
    is_ascii = all(map(str.isascii, map("".join, titles)))
    label = max(map(width, texts.values()))
    title = max(map(len if is_ascii else width, chain(*titles)))
    inner = max(2 * label + title + 4, 2 + max(map(len, poses.values()), default=0))
    centred = {it: _centred(text, inner) for it, text in texts.items()}
    starts = {it: text + " " * (label - width(text)) for it, text in texts.items()}
    ends = {it: " " * (label - width(text)) + text for it, text in texts.items()}
    poses = {pose: _centred(text, inner) for pose, text in poses.items()}

    def lines_of(row: int) -> list[Iterable[str]]:
        tops, rights, bottoms, lefts = edges[row]
        room = inner - 2 * label
        centre = f"{{:^{room}}}".format if is_ascii else partial(_centred, room=room)
        padded = map(centre, titles[row])
        parts = map(starts.__getitem__, lefts), padded, map(ends.__getitem__, rights)
        middles = map("".join, zip(*parts, strict=True))
        turns = [poses[_POSE(placed)] if placed else " " * inner for placed in grid[row]]
        return [map(centred.__getitem__, tops), middles, turns, map(centred.__getitem__, bottoms)]

    return _ruled(map(lines_of, range(solution.rows)), inner, solution, "|", "-", "+")


def edges_by_rows(solution: Solution) -> list[Sequence[Sequence[Label]]]:
    """Return the labels that the board shows, indexed by [row][side][column].

    Rows are read in bulk, except those with a hole or with a piece that is not the puzzle's.
    """

    def is_ordinary(row: Sequence[Placement | None]) -> bool:
        numbers = [*map(_NUMBER, row)] if all(row) else [0]
        return min(numbers) > 0 and max(numbers) <= len(solution.puzzle.pieces)

    ordinary = [*map(is_ordinary, solution.grid)]
    in_bulk = shown_by_rows(solution.puzzle, compress(solution.grid, ordinary))
    return [
        next(in_bulk)
        if ordinary[row]
        else list(zip(*(solution.edges(row, c) for c in range(solution.columns)), strict=True))
        for row in range(solution.rows)
    ]


def _titles(solution: Solution) -> list[list[str]]:
    """Return the text in the middle of each cell, row by row."""
    puzzle, rows = solution.puzzle, timed(solution.grid, 8)
    if puzzle.source.numbers or {*map(attrgetter("name"), puzzle.pieces)} != {None}:
        return [[_title(puzzle, it) for it in row] for row in rows]
    return [[f"#{it.number}" if it else "hole" for it in row] for row in rows]


def _title(puzzle: Puzzle, placed: Placement | None) -> str:
    """Return the text in the middle of a cell: the piece's number and any name, or "hole"."""
    if not placed:
        return "hole"
    number = puzzle.number_of(placed.number - 1)
    if placed.piece.name not in (None, str(number)):
        return f"#{number} ({shortened(str(placed.piece.name))})"
    return f"#{number}"


def _small_board(solution: Solution) -> str:
    """Return a compact text board, with only each piece's number and pose, and X at wrong seams."""

    def text(placed: Placement | None) -> str:
        if placed is None:
            return "hole"
        number = solution.puzzle.number_of(placed.number - 1)
        return f"{number}{'f' if placed.flipped else ''}{'^>v<'[placed.turns]}"

    inner = max(len(text(placed)) for row in solution.grid for placed in row)
    rows = ([[text(placed).rjust(inner) for placed in row]] for row in solution.grid)
    lines = list(_ruled(rows, inner, solution, " ", " ", " "))
    return "\n".join(line.rstrip() for line in lines[1:-1])


def _ruled(
    rows: Iterable[Sequence[Iterable[str]]],
    inner: int,
    solution: Solution,
    bar: str,
    dash: str,
    cross: str,
) -> Iterator[str]:
    """Yield the lines of a text table of the board's cells, with X on seams that don't fit.

    Each of `rows` is some lines, and each line has a text `inner` wide for each cell. `bar`, `dash`
    and `cross` are the characters of the rules.
    """
    rule = [dash * inner + cross] * solution.columns
    rules: dict[int, list[str]] = defaultdict(rule.copy)
    bars: dict[int, list[str]] = defaultdict(lambda: [bar] * solution.columns)
    for (row, column), (next_row, _) in wrong_seams(solution):
        if row == next_row:
            bars[row][column] = "X"
        else:
            rules[next_row][column] = "X" * inner + cross
    for row, lines in enumerate(rows):
        yield cross + "".join(rules.get(row, rule))
        if row in bars:
            yield from (bar + "".join(map(add, cells, bars[row])) for cells in lines)
        else:
            yield from (f"{bar}{bar.join(cells)}{bar}" for cells in lines)
    yield cross + "".join(rule)


def _pose_text(turns: int, flipped: bool) -> str:
    return f"{'flip, ' if flipped else ''}turn {turns}"


def _centred(text: str, room: int) -> str:
    """Return the text centred in `room` terminal columns, allowing for wide characters."""
    return f"{text:^{room if text.isascii() else room + len(text) - width(text)}}"
