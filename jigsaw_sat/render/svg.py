"""Solutions as SVG. Colour only repeats what a label, a shape or a hatch already says."""

from collections.abc import Iterator, Sequence
from html import escape

from jigsaw_sat.model.grid import Placement
from jigsaw_sat.model.pieces import Edge, Label, Shape, label_text
from jigsaw_sat.model.solution import Solution, joined_faces
from jigsaw_sat.render import styles
from jigsaw_sat.render.board import Cells, face_span, wrong_seams
from jigsaw_sat.render.styles import FRAME, INK, PAPER, TOWARDS
from jigsaw_sat.support.text import printable, shortened, width

_CELL, _TAB, _MARGIN = 136, 11, 22
_CHARACTER_WIDTH, _LINE_HEIGHT = 14, 22
_WRONG, _PALE_WRONG, _HIGHLIGHT = "#c40018", "#ff9c9c", "#ffd84d"
_HATCH = (
    '<defs><pattern id="hatch" width="9" height="9" patternUnits="userSpaceOnUse" '
    f'patternTransform="rotate(45)"><rect width="2" height="9" fill="{INK}" opacity="0.3"/>'
    "</pattern></defs>"
)


def to_svg(solutions: Solution | Sequence[Solution], marked: Cells = ()) -> str:
    """One solution, or several side by side. `marked` cells, (row, column) from 0, are hatched."""
    boards = [solutions] if isinstance(solutions, Solution) else solutions
    puzzle = boards[0].puzzle
    draw = _picture if puzzle.borders else _pieces
    wide, high = _CELL * puzzle.columns, _CELL * puzzle.rows
    if puzzle.borders:
        wide = _CHARACTER_WIDTH * face_span(puzzle, puzzle.columns - 1).stop
        high = _LINE_HEIGHT * face_span(puzzle, puzzle.rows - 1).stop
    pitch = wide + 2 * _MARGIN
    width_, height = pitch * len(boards), high + 2 * _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width_}" height="{height}" '
        f'viewBox="0 0 {width_} {height}" text-anchor="middle" role="img">',
        f"<title>A board of {puzzle.rows} by {puzzle.columns} pieces</title>",
        _HATCH,
        f'<rect width="{width_}" height="{height}" fill="{PAPER}"/>',
    ]
    for number, solution in enumerate(boards):
        parts.append(f'<g transform="translate({number * pitch + _MARGIN} {_MARGIN})">')
        parts += [*draw(solution, marked), "</g>"]
    return "\n".join([*parts, "</svg>", ""])


def _tooltip(placed: Placement | None) -> str:
    """A picture has no room for the pieces' names, so a viewer shows each when it is pointed at."""
    name = placed and placed.piece.name
    return f"<title>{escape(printable(str(name)))}</title>" if name else ""


def _mark(x: float, y: float, wide: float, high: float, fill: str = "url(#hatch)") -> str:
    stroke = 'none"' if fill == _HIGHLIGHT else f'{INK}" stroke-width="3" stroke-dasharray="8 4"'
    return (
        f'<rect class="ambiguous" x="{x:g}" y="{y:g}" width="{wide:g}" height="{high:g}" '
        f'fill="{fill}" stroke="{stroke}/>'
    )


def _wrong_seam(
    x: float, y: float, wide: float, high: float, below: bool, thick: int, colour: str = _WRONG
) -> str:
    """A bar along the lower or the right side of a cell. Its white core shows without colour."""
    path = f"M{x:g} {y + high:g}h{wide:g}" if below else f"M{x + wide:g} {y:g}v{high:g}"
    return (
        f'<g class="mismatch"><path d="{path}" stroke="{colour}" stroke-width="{thick}"/>'
        f'<path d="{path}" stroke="{PAPER}" stroke-width="{thick / 4:g}" '
        f'stroke-dasharray="{thick}"/></g>'
    )


def _picture(solution: Solution, marked: Cells) -> Iterator[str]:
    puzzle = solution.puzzle
    # A shared line belongs to both pieces, so their seam runs through the middle of it.
    inset = 0.5 if puzzle.borders == "shared" else 0

    def box(row: int, column: int) -> tuple[float, float, float, float]:
        across, down = face_span(puzzle, column), face_span(puzzle, row)
        return (
            (across.start + inset) * _CHARACTER_WIDTH,
            (down.start + inset) * _LINE_HEIGHT,
            (len(across) - 2 * inset) * _CHARACTER_WIDTH,
            (len(down) - 2 * inset) * _LINE_HEIGHT,
        )

    for row in range(puzzle.rows):
        for column in range(puzzle.columns):
            x, y, wide, high = box(row, column)
            fill = "#e9f1f8" if (row + column) % 2 else "#fbf7ec"
            yield (
                f'<rect x="{x:g}" y="{y:g}" width="{wide:g}" height="{high:g}" fill="{fill}" '
                f'stroke="#a9b4c0">{_tooltip(solution.grid[row][column])}</rect>'
            )
    # Only a tint, since a hatch or a line would hide the characters.
    yield from (_mark(*box(*cell), fill=_HIGHLIGHT) for cell in marked)
    for cell, other in sorted(wrong_seams(solution)):
        yield _wrong_seam(*box(*cell), other[0] > cell[0], 12, _PALE_WRONG)
    yield f'<g font-family="{styles.MONOSPACE}" fill="{INK}">'
    for y, line in enumerate(joined_faces(solution)):
        for x, character in enumerate(line):
            if character != " ":
                size = 18 / max(1, 0.7 * width(printable(character)))
                yield styles.text(
                    (x + 0.5) * _CHARACTER_WIDTH, (y + 0.5) * _LINE_HEIGHT, character, size
                )
    yield "</g>"


def _pieces(solution: Solution, marked: Cells) -> Iterator[str]:
    puzzle = solution.puzzle
    numbers = styles.colour_numbers(puzzle)
    half = _CELL // 2
    triangles, blanks, tabs, words = [], [], [], []
    for row, placements in enumerate(solution.grid):
        for column, placed in enumerate(placements):
            x, y = column * _CELL + half, row * _CELL + half
            for (dx, dy), label in zip(TOWARDS, solution.edges(row, column), strict=True):
                edge_x, edge_y, fill = x + dx * half, y + dy * half, PAPER
                if placed:
                    fill = styles.tint(numbers.get(label))
                ends = (f"{edge_x + s * dy * half},{edge_y + s * dx * half}" for s in (1, -1))
                triangles.append(
                    f'<polygon points="{x},{y} {" ".join(ends)}" fill="{fill}" '
                    f'stroke="{PAPER}" stroke-width="0.8"/>'
                )
                shape = styles.shape_of(puzzle, label) if placed else Shape.FLAT
                if shape is Shape.OUTWARD:
                    tabs.append(_knob(edge_x, edge_y, dx, dy, fill))
                elif shape is Shape.INWARD:
                    blanks.append(_knob(edge_x, edge_y, -dx, -dy, PAPER))
                if not isinstance(label, Edge):
                    reach = 39 if puzzle.fit.name == "opposite" else 46
                    words.append(_label(x + dx * reach, y + dy * reach, dx, label, fill))
            hole = [styles.text(x, y, "hole", 14, ' font-style="italic"')]
            words += _badge(x, y, placed) if placed else hole
    wide, high = puzzle.columns * _CELL, puzzle.rows * _CELL
    seams = [f"M0 {row * _CELL}h{wide}" for row in range(puzzle.rows + 1)]
    seams += [f"M{column * _CELL} 0v{high}" for column in range(puzzle.columns + 1)]
    yield from triangles
    yield f'<path d="{"".join(seams)}" stroke="{INK}" stroke-width="2" stroke-linecap="square"/>'
    yield from blanks + tabs
    for (row, column), other in sorted(wrong_seams(solution)):
        yield _wrong_seam(column * _CELL, row * _CELL, _CELL, _CELL, other[0] > row, 20)
    yield from (_mark(c * _CELL + 3, r * _CELL + 3, _CELL - 6, _CELL - 6) for r, c in marked)
    yield f'<g font-family="{styles.SANS}" fill="{INK}">'
    yield from [*words, "</g>"]


def _knob(x: int, y: int, dx: int, dy: int, fill: str) -> str:
    """A round tab on the edge at (x, y), bulging in the direction (dx, dy)."""
    neck = _TAB - 2
    start, end = (x + dy * neck, y - dx * neck), (x - dy * neck, y + dx * neck)
    arc = f"M{start[0]} {start[1]}A{_TAB} {_TAB} 0 1 1 {end[0]} {end[1]}"
    cover = f"M{start[0]} {start[1]}L{end[0]} {end[1]}"
    return (
        f'<path d="{cover}" stroke="{fill}" stroke-width="3"/>'
        f'<path d="{arc}" fill="{fill}" stroke="{INK}" stroke-width="2"/>'
    )


def _label(x: int, y: int, dx: int, label: Label, fill: str) -> str:
    text = label_text(label)
    columns = max(width(text), 1)
    more = f' fill="{PAPER}"' if fill == FRAME else ""
    if dx and columns > 2:  # along the edge, where there is room
        more += f' transform="rotate({90 * dx} {x} {y})"'
    return styles.text(x, y, text, min(16, round(110 / columns, 1)), more)


def _badge(x: int, y: int, placed: Placement) -> list[str]:
    """The piece's name or number, with a pointer to where its top edge lies: hollow if flipped."""
    turns, flipped = placed.turns, placed.flipped
    name = shortened(str(placed.number if placed.piece.name is None else placed.piece.name))
    size = max(6, min(14, 90 / max(width(name), 1)))
    half = max(16, min(30, 0.33 * size * width(name) + 4))
    return [
        f'<path d="M{x - 6} {y + 1 - (half if turns % 2 else 16):g}l6 -8l6 8z" '
        f'transform="rotate({90 * turns} {x} {y})" '
        f'fill="{PAPER if flipped else INK}" stroke="{INK if flipped else PAPER}"/>',
        f'<rect x="{x - half:g}" y="{y - 16}" width="{2 * half:g}" height="32" rx="16" '
        f'fill="{PAPER}" stroke="{INK}"/>',
        styles.text(x, y, name, size, ' font-weight="bold"'),
    ]
