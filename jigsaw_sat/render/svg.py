"""Solutions as SVG. Colour only repeats what a label, a shape or a hatch already says."""

import colorsys
from collections.abc import Hashable, Iterator, Sequence
from html import escape

from jigsaw_sat.model.pieces import Edge, Label, Shape, label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Solution, joined_faces
from jigsaw_sat.render.board import Cells, face_span, wrong_seams
from jigsaw_sat.support.text import printable, width

_CELL, _TAB, _MARGIN = 136, 11, 22
_CHARACTER_WIDTH, _LINE_HEIGHT = 14, 22
_INK, _FRAME, _PAPER = "#1b1b1f", "#41444b", "#ffffff"
_WRONG, _PALE_WRONG, _HIGHLIGHT = "#c40018", "#ff9c9c", "#ffd84d"
# Okabe and Ito's hues, lightened so that dark text stays legible on them.
_TINTS = ("#f3c666", "#9ad2f2", "#74cdb2", "#f6ef8e", "#7fa9d9", "#eb9f6e", "#e2b0cd", "#d5d5d5")
# From a cell's centre towards each side.
_TOWARDS = ((0, -1), (1, 0), (0, 1), (-1, 0))
_HATCH = (
    '<defs><pattern id="hatch" width="9" height="9" patternUnits="userSpaceOnUse" '
    f'patternTransform="rotate(45)"><rect width="2" height="9" fill="{_INK}" opacity="0.3"/>'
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
        f'<rect width="{width_}" height="{height}" fill="{_PAPER}"/>',
    ]
    for number, solution in enumerate(boards):
        parts.append(f'<g transform="translate({number * pitch + _MARGIN} {_MARGIN})">')
        parts += [*draw(solution, marked), "</g>"]
    return "\n".join([*parts, "</svg>", ""])


def _text(x: float, y: float, text: str, size: float, more: str = "") -> str:
    """`y` is the middle of the line. Not every renderer knows dominant-baseline."""
    return (
        f'<text x="{x:g}" y="{y + 0.35 * size:g}" font-size="{size:g}"{more}>'
        f"{escape(printable(text))}</text>"
    )


def _mark(x: float, y: float, wide: float, high: float, fill: str = "url(#hatch)") -> str:
    stroke = 'none"' if fill == _HIGHLIGHT else f'{_INK}" stroke-width="3" stroke-dasharray="8 4"'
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
        f'<path d="{path}" stroke="{_PAPER}" stroke-width="{thick / 4:g}" '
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
                'stroke="#a9b4c0"/>'
            )
    # Only a tint, since a hatch or a line would hide the characters.
    yield from (_mark(*box(*cell), fill=_HIGHLIGHT) for cell in marked)
    for cell, other in sorted(wrong_seams(solution)):
        yield _wrong_seam(*box(*cell), other[0] > cell[0], 12, _PALE_WRONG)
    yield f'<g font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" fill="{_INK}">'
    for y, line in enumerate(joined_faces(solution)):
        for x, character in enumerate(line):
            if character != " ":
                size = 18 / max(1, 0.7 * width(printable(character)))
                yield _text((x + 0.5) * _CHARACTER_WIDTH, (y + 0.5) * _LINE_HEIGHT, character, size)
    yield "</g>"


def _pieces(solution: Solution, marked: Cells) -> Iterator[str]:
    puzzle = solution.puzzle
    fills = _fills(puzzle)
    half = _CELL // 2
    triangles, blanks, tabs, words = [], [], [], []
    for row, placements in enumerate(solution.grid):
        for column, placed in enumerate(placements):
            x, y = column * _CELL + half, row * _CELL + half
            for (dx, dy), label in zip(_TOWARDS, solution.edges(row, column), strict=True):
                edge_x, edge_y, fill = x + dx * half, y + dy * half, fills.get(label, _PAPER)
                fill = fill if placed else _PAPER
                ends = (f"{edge_x + s * dy * half},{edge_y + s * dx * half}" for s in (1, -1))
                triangles.append(
                    f'<polygon points="{x},{y} {" ".join(ends)}" fill="{fill}" '
                    f'stroke="{_PAPER}" stroke-width="0.8"/>'
                )
                shape = _shape(puzzle, label) if placed else Shape.FLAT
                if shape is Shape.OUTWARD:
                    tabs.append(_knob(edge_x, edge_y, dx, dy, fill))
                elif shape is Shape.INWARD:
                    blanks.append(_knob(edge_x, edge_y, -dx, -dy, _PAPER))
                if not isinstance(label, Edge):
                    reach = 39 if puzzle.fit.name == "opposite" else 46
                    words.append(_label(x + dx * reach, y + dy * reach, dx, label, fill))
            hole = [_text(x, y, "hole", 14, ' font-style="italic"')]
            words += _badge(x, y, placed.number, placed.turns, placed.flipped) if placed else hole
    wide, high = puzzle.columns * _CELL, puzzle.rows * _CELL
    seams = [f"M0 {row * _CELL}h{wide}" for row in range(puzzle.rows + 1)]
    seams += [f"M{column * _CELL} 0v{high}" for column in range(puzzle.columns + 1)]
    yield from triangles
    yield f'<path d="{"".join(seams)}" stroke="{_INK}" stroke-width="2" stroke-linecap="square"/>'
    yield from blanks + tabs
    for (row, column), other in sorted(wrong_seams(solution)):
        yield _wrong_seam(column * _CELL, row * _CELL, _CELL, _CELL, other[0] > row, 20)
    yield from (_mark(c * _CELL + 3, r * _CELL + 3, _CELL - 6, _CELL - 6) for r, c in marked)
    yield f'<g font-family="DejaVu Sans, Helvetica, Arial, sans-serif" fill="{_INK}">'
    yield from [*words, "</g>"]


def _knob(x: int, y: int, dx: int, dy: int, fill: str) -> str:
    """A round tab on the edge at (x, y), bulging in the direction (dx, dy)."""
    neck = _TAB - 2
    start, end = (x + dy * neck, y - dx * neck), (x - dy * neck, y + dx * neck)
    arc = f"M{start[0]} {start[1]}A{_TAB} {_TAB} 0 1 1 {end[0]} {end[1]}"
    cover = f"M{start[0]} {start[1]}L{end[0]} {end[1]}"
    return (
        f'<path d="{cover}" stroke="{fill}" stroke-width="3"/>'
        f'<path d="{arc}" fill="{fill}" stroke="{_INK}" stroke-width="2"/>'
    )


def _label(x: int, y: int, dx: int, label: Label, fill: str) -> str:
    text = label_text(label)
    columns = max(width(text), 1)
    more = f' fill="{_PAPER}"' if fill == _FRAME else ""
    if dx and columns > 2:  # along the edge, where there is room
        more += f' transform="rotate({90 * dx} {x} {y})"'
    return _text(x, y, text, min(16, round(110 / columns, 1)), more)


def _badge(x: int, y: int, number: int, turns: int, flipped: bool) -> list[str]:
    """The piece's number, with a pointer to where its top edge now lies: hollow if flipped."""
    return [
        f'<path d="M{x - 6} {y - 15}l6 -8l6 8z" transform="rotate({90 * turns} {x} {y})" '
        f'fill="{_PAPER if flipped else _INK}" stroke="{_INK if flipped else _PAPER}"/>',
        f'<circle cx="{x}" cy="{y}" r="16" fill="{_PAPER}" stroke="{_INK}"/>',
        _text(x, y, str(number), min(14, 40 / len(str(number))), ' font-weight="bold"'),
    ]


def _shape(puzzle: Puzzle, label: Label) -> Shape:
    if isinstance(label, Edge):
        return label.shape
    if puzzle.fit.name != "opposite" or puzzle.fit.fits(label, label) or puzzle.is_frame(label):
        return Shape.FLAT
    is_second = any(str(label) < str(mate) for mate in puzzle.fit.mates(label))
    return Shape.INWARD if is_second or str(label).startswith("-") else Shape.OUTWARD


def _fills(puzzle: Puzzle) -> dict[Label, str]:
    """A label shares its colour with its mates."""
    numbers: dict[Hashable, int] = {}
    fills: dict[Label, str] = {}
    for label in dict.fromkeys(label for piece in puzzle.pieces for label in piece.edges):
        mate = next((mate for mate in puzzle.fit.mates(label) if mate in fills), None)
        if puzzle.is_frame(label):
            fills[label] = _FRAME
        elif mate is not None:
            fills[label] = fills[mate]
        else:
            fills[label] = _tint(numbers.setdefault(label, len(numbers)))
    return fills


def _tint(number: int) -> str:
    if number < len(_TINTS):
        return _TINTS[number]
    channels = colorsys.hls_to_rgb(number * 0.618 % 1, 0.7 + number % 3 * 0.08, 0.6)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)
