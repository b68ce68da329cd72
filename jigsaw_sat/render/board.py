"""A solution as plain text."""

from collections.abc import Collection, Sequence

from jigsaw_sat.model.pieces import label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Placement, Solution, joined_faces
from jigsaw_sat.support.text import listed, printable, width

Cells = Collection[tuple[int, int]]

LEGEND = "#N is the Nth piece of the file; turn N is N quarter turns clockwise"
_FLIP_LEGEND = ", after any flip from left to right"


def to_text(solution: Solution, marked: Cells = ()) -> str:
    """The picture, or a board to follow with real pieces. `marked` holds (row, column) from 0."""
    picture = solution.picture
    if picture is None:
        return _board(solution, set(marked))
    return _picture_beside_marks(solution, set(marked)) if marked else picture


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
    def texts(row: int, column: int) -> list[str]:
        placed = solution.grid[row][column]
        title = f"#{placed.number}" if placed else "hole"
        if placed and placed.piece.name not in (None, str(placed.number)):
            title += f" ({printable(str(placed.piece.name))})"
        title = f"*{title}*" if (row, column) in marked else title
        return [
            *map(label_text, solution.edges(row, column)),
            title,
            _lie(placed) if placed else "",
        ]

    cells = [[texts(r, c) for c in range(solution.columns)] for r in range(solution.rows)]
    label = max(width(text) for row in cells for cell in row for text in cell[:4])
    title = max(width(cell[4]) for row in cells for cell in row)
    inner = max(2 * label + title + 4, 2 + max(len(cell[5]) for row in cells for cell in row))
    rule = "+" + ("-" * inner + "+") * solution.columns

    def lines_of(cell: Sequence[str]) -> list[str]:
        top, right, bottom, left, title, lie = cell
        start = left + " " * (label - width(left))
        end = " " * (label - width(right)) + right
        middle = start + _centred(title, inner - 2 * label) + end
        return [_centred(top, inner), middle, _centred(lie, inner), _centred(bottom, inner)]

    lines = [rule]
    for row in cells:
        lines += ["|" + "|".join(parts) + "|" for parts in zip(*map(lines_of, row), strict=True)]
        lines.append(rule)
    return "\n".join(lines)


def _lie(placed: Placement) -> str:
    return f"{'flip, ' * placed.flipped}turn {placed.turns}"


def _centred(text: str, room: int) -> str:
    spare = room - width(text)
    return " " * (spare // 2) + text + " " * (spare - spare // 2)
