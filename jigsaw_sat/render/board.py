"""A solution as plain text."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from operator import add

from jigsaw_sat.errors import WrongSolution
from jigsaw_sat.model.pieces import Label, label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Placement, Solution, joined_faces
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.text import listed, printable, width

Cells = Collection[tuple[int, int]]

LEGEND = "#N is the Nth piece of the file; turn N is N quarter turns clockwise"
_SMALL_LEGEND = (
    "N^ is the Nth piece of the file, with its top pointing that way; X marks a wrong seam"
)
_MOST_FULL_COLUMNS = 8
_FLIP_LEGEND = ", after any flip from left to right"


def to_text(solution: Solution, marked: Cells = ()) -> str:
    """The picture, or a board to follow with real pieces. `marked` holds (row, column) from 0."""
    picture = solution.picture
    if picture is None:
        return _board(solution, set(marked))
    marked = marked or {cell for wrong in wrong_seams(solution) for cell in wrong}
    return _picture_beside_marks(solution, set(marked)) if marked else picture


def wrong_seams(solution: Solution) -> set[tuple[tuple[int, int], tuple[int, int]]]:
    """The two cells of each mismatch. A board that breaks other rules is drawn without them."""
    try:
        return {(mismatch.cell, mismatch.neighbour) for mismatch in solution.mismatches}
    except WrongSolution:
        return set()


def with_legend(solution: Solution) -> str:
    """The board, and how to read it. One with mismatches is kept narrow enough for a terminal."""
    if solution.puzzle.borders:
        return f"{to_text(solution)}\nThe pieces at a wrong seam are shown again on the right"
    if solution.mismatches and solution.columns > _MOST_FULL_COLUMNS:
        return f"{_small_board(solution)}\n{_SMALL_LEGEND}"
    wrong = "; X marks a seam that does not fit" * bool(solution.mismatches)
    return f"{to_text(solution)}\n{legend(solution.puzzle)}{wrong}"


def legend(puzzle: Puzzle) -> str:
    return LEGEND + _FLIP_LEGEND * (puzzle.moves == "flip")


def leftovers(solution: Solution) -> list[str]:
    """A line for the pieces that are left over, and one for each hole."""
    spare = [solution.puzzle.describe(number - 1) for number in solution.spare]
    lines = [f"left over: {listed(spare, len(spare))}"] if spare else []
    for row, column in solution.holes:
        edges = [label_text(edge) for edge in solution.edges(row, column)]
        shown = " ".join(f"'{edge}'" if solution.puzzle.borders else edge for edge in edges)
        place = f"row {row + 1}, column {column + 1}"
        lines.append(f"the piece lost from {place} had the edges {shown}, clockwise from the top")
    return lines


def cell_map(puzzle: Puzzle, marked: Cells) -> str:
    """A character for each cell: `?` if it is marked, else `.`."""
    cells = set(marked)
    return "\n".join(
        " ".join("?" if (row, column) in cells else "." for column in range(puzzle.columns))
        for row in range(puzzle.rows)
    )


def face_span(puzzle: Puzzle, position: int) -> range:
    """The picture's lines (or columns) that the cells of one row (or column) show."""
    size = len(puzzle.pieces[0].edges[0])
    if puzzle.borders == "shared":
        return range(position * (size - 1), position * (size - 1) + size)
    return range(position * (size - 2), (position + 1) * (size - 2))


def _picture_beside_marks(solution: Solution, marked: Cells) -> str:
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


def _board(solution: Solution, marked: Cells) -> str:
    """Labels and turns recur, so each is padded once, which matters on a large board."""

    def title_of(placed: Placement | None, cell: tuple[int, int]) -> str:
        title = f"#{placed.number}" if placed else "hole"
        if placed and placed.piece.name is not None and placed.piece.name != str(placed.number):
            title += f" ({printable(str(placed.piece.name))})"
        return f"*{title}*" if marked and cell in marked else title

    grid = solution.grid
    titles = [[title_of(p, (r, c)) for c, p in enumerate(row)] for r, row in enumerate(grid)]
    edges = [[solution.edges(r, c) for c in range(len(row))] for r, row in enumerate(grid)]
    texts = {it: label_text(it) for it in set(chain.from_iterable(chain(*edges)))}
    lies = {placed[2:]: placed for placed in chain(*grid) if placed}
    label, title = max(map(width, texts.values())), max(map(width, chain(*titles)))
    inner = max(2 * label + title + 4, 2 + max(map(len, map(_lie, lies.values())), default=0))
    centred = {it: _centred(text, inner) for it, text in texts.items()}
    starts = {it: text + " " * (label - width(text)) for it, text in texts.items()}
    ends = {it: " " * (label - width(text)) + text for it, text in texts.items()}
    lie_lines = {lie: _centred(_lie(placed), inner) for lie, placed in lies.items()}

    def lines_of(placed: Placement | None, shown: Sequence[Label], title: str) -> list[str]:
        top, right, bottom, left = shown
        middle = starts[left] + _centred(title, inner - 2 * label) + ends[right]
        lie = lie_lines[placed[2:]] if placed else " " * inner
        return [centred[top], middle, lie, centred[bottom]]

    cells = (list(map(lines_of, *row)) for row in zip(grid, edges, titles, strict=True))
    return _ruled(cells, inner, solution, "|", "-", "+")


def _small_board(solution: Solution) -> str:
    """Only each piece's number and turn, with nothing between the pieces but the wrong seams."""

    def text(placed: Placement | None) -> str:
        return f"{placed.number}{'f' * placed.flipped}{'^>v<'[placed.turns]}" if placed else "hole"

    inner = max(len(text(placed)) for row in solution.grid for placed in row)
    cells = [[[text(placed).rjust(inner)] for placed in row] for row in solution.grid]
    lines = _ruled(cells, inner, solution, " ", " ", " ").split("\n")
    return "\n".join(line.rstrip() for line in lines[1:-1])


def _ruled(
    cells: Iterable[list[list[str]]],
    inner: int,
    solution: Solution,
    bar: str,
    dash: str,
    cross: str,
) -> str:
    """Cells of text between lines. A seam that does not fit is drawn with X."""
    wrong = wrong_seams(solution)

    def rule(row: int) -> str:
        marks = (
            "X" if ((row - 1, c), (row, c)) in wrong else dash for c in range(solution.columns)
        )
        return cross + "".join(mark * inner + cross for mark in marks)

    lines = []
    for row, boxes in timed(enumerate(cells), 8):
        bars = ["X" if ((row, c), (row, c + 1)) in wrong else bar for c in range(len(boxes))]
        lines.append(rule(row))
        lines += [bar + "".join(map(add, parts, bars)) for parts in zip(*boxes, strict=True)]
    return "\n".join([*lines, rule(solution.rows)])


def _lie(placed: Placement) -> str:
    return f"{'flip, ' * placed.flipped}turn {placed.turns}"


def _centred(text: str, room: int) -> str:
    spare = room - width(text)
    return " " * (spare // 2) + text + " " * (spare - spare // 2)
