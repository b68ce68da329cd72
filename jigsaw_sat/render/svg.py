"""Drawing solutions as SVG. Colour only repeats what a label, a shape or a hatch already says."""

from collections.abc import Iterator, Sequence
from functools import cache
from xml.etree.ElementTree import Element

from jigsaw_sat.model.grid import Placement
from jigsaw_sat.model.pieces import Edge, Label, Shape, full_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Solution, joined_faces
from jigsaw_sat.render import styles
from jigsaw_sat.render.board import Cells, edges_by_rows, face_span, wrong_seams
from jigsaw_sat.render.cards import Cards, is_plain_by_default, piece_name
from jigsaw_sat.render.elements import element, enclosing, glyph, markup, svg, text
from jigsaw_sat.render.lettering import fitted_lines, length
from jigsaw_sat.render.styles import INK, PAPER, TOWARDS
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import FLIPPED, MOVES, SIDES, Cell, outline_sides
from jigsaw_sat.support.text import clipped, shortened, width

_CELL, _TAB, _MARGIN = 136, 11, 22
_CHARACTER_WIDTH, _LINE_HEIGHT = 14, 22
_WRONG, _PALE_WRONG, _HIGHLIGHT = "#c40018", "#ff9c9c", "#ffd84d"

# x, y, width and height.
Box = tuple[float, float, float, float]


def to_svg(solutions: Puzzle | Solution | Sequence[Solution], marked: Cells = ()) -> str:
    """Return an SVG drawing of one solution, or of several side by side.

    A Puzzle is drawn as an empty board with its pinned pieces. `marked` cells, (row, column) from
    0, are hatched, or in a picture tinted.
    """
    if isinstance(solutions, Puzzle):
        solutions = _as_pinned(solutions)
    boards = [solutions] if isinstance(solutions, Solution) else solutions
    puzzle = boards[0].puzzle
    draw = _picture if puzzle.borders else _pieces
    wide, high = _CELL * puzzle.columns, _CELL * puzzle.rows
    if puzzle.borders:
        wide = _CHARACTER_WIDTH * face_span(puzzle, puzzle.columns - 1).stop
        high = _LINE_HEIGHT * face_span(puzzle, puzzle.rows - 1).stop
    pitch = wide + 2 * _MARGIN
    wide, high = pitch * len(boards), high + 2 * _MARGIN
    drawing = svg(
        element("title", f"A board of {puzzle.rows} by {puzzle.columns} pieces"),
        element("defs", _hatch()),
        element("rect", width=wide, height=high, fill=PAPER),
        width=wide,
        height=high,
        viewBox=f"0 0 {wide} {high}",
        text_anchor="middle",
        role="img",
    )
    groups = []
    for number, solution in enumerate(boards):
        group = element("g", transform=f"translate({number * pitch + _MARGIN} {_MARGIN})")
        groups += ["\n", enclosing(group, draw(solution, marked))]
    return enclosing(drawing, [*groups, "\n"]) + "\n"


def _as_pinned(puzzle: Puzzle) -> Solution:
    """Return a partial Solution that holds only the puzzle's pinned pieces.

    A pin that gives no turn gets the first move that puts the frame on the outline.
    """
    laid = {}
    for pin in puzzle.pins:
        piece, cell = puzzle.pieces[pin.piece - 1], (pin.row - 1, pin.column - 1)
        outside = [outline_sides(puzzle.rows, puzzle.columns, *cell) >> it & 1 for it in SIDES]
        shown = ((it, puzzle.fit.shown(piece, it)) for it in MOVES[puzzle.moves])
        framed = (it for it, labels in shown if [*map(puzzle.is_frame, labels)] == outside)
        move = next(framed, 0) if pin.move is None else pin.move
        laid[cell] = Placement(piece, pin.piece, move % 4, move >= FLIPPED)
    rows = ((laid.get((r, c)) for c in range(puzzle.columns)) for r in range(puzzle.rows))
    return Solution(puzzle, tuple(map(tuple, rows)))


def _hatch() -> Element:
    """Return the SVG pattern of diagonal stripes that fills marked cells."""
    stripe = element("rect", width=2, height=9, fill=INK, opacity=0.3)
    units = {"patternUnits": "userSpaceOnUse", "patternTransform": "rotate(45)"}
    return element("pattern", stripe, id="hatch", width=9, height=9, **units)


def _rectangle(box: Box, *content: Element, **style: str | float) -> Element:
    x, y, wide, high = box
    return element("rect", *content, x=x, y=y, width=wide, height=high, **style)


def _wrong_seam(box: Box, is_below: bool, thick: int, colour: str) -> Element:
    """Return the bar that marks a mismatch, on the lower or else the right side of `box`.

    Its white core makes it visible without colour.
    """
    x, y, wide, high = box
    path = f"M{x:g} {y + high:g}h{wide:g}" if is_below else f"M{x + wide:g} {y:g}v{high:g}"
    return element(
        "g",
        element("path", d=path, stroke=colour, stroke_width=thick),
        element("path", d=path, stroke=PAPER, stroke_width=thick / 4, stroke_dasharray=thick),
        class_="mismatch",
    )


def _picture(solution: Solution, marked: Cells) -> Iterator[str]:
    """Yield the SVG markup of a picture puzzle's solution: cells, marks and characters."""
    puzzle = solution.puzzle
    # A shared line belongs to both pieces, so their seam runs through the middle of it.
    inset = 0.5 if puzzle.borders == "shared" else 0

    def box(row: int, column: int) -> Box:
        across, down = face_span(puzzle, column), face_span(puzzle, row)
        return (
            (across.start + inset) * _CHARACTER_WIDTH,
            (down.start + inset) * _LINE_HEIGHT,
            (len(across) - 2 * inset) * _CHARACTER_WIDTH,
            (len(down) - 2 * inset) * _LINE_HEIGHT,
        )

    for row, placements in enumerate(solution.grid):
        for column, placed in enumerate(placements):
            # There is no room for a piece's name, so a viewer shows it when it is pointed at.
            name = placed and placed.piece.name
            tooltip = [element("title", shortened(str(name)))] if name else []
            fill = "#e9f1f8" if (row + column) % 2 else "#fbf7ec"
            yield markup(_rectangle(box(row, column), *tooltip, fill=fill, stroke="#a9b4c0"))
    # Only a tint, since a hatch or a line would hide the characters.
    yield markup(*(_rectangle(box(*cell), class_="ambiguous", fill=_HIGHLIGHT) for cell in marked))
    for cell, other in sorted(wrong_seams(solution)):
        yield markup(_wrong_seam(box(*cell), other[0] > cell[0], 12, _PALE_WRONG))

    @cache
    def drawn(character: str) -> tuple[float, str]:
        """Return how far a character's baseline is below its middle, and its other markup."""
        made = glyph(0, 0, character, 18)
        del made.attrib["x"]
        return float(made.attrib.pop("y")), markup(made).removeprefix("<text")

    texts = [
        f'<text x="{(x + 0.5) * _CHARACTER_WIDTH:g}" y="{(y + 0.5) * _LINE_HEIGHT + drop:g}"{rest}'
        for y, line in enumerate(joined_faces(solution))
        for x, (drop, rest) in enumerate(map(drawn, line))
        if line[x] != " "
    ]
    yield enclosing(element("g", font_family=styles.MONOSPACE, fill=INK), texts)


def _box(cell: Cell, inset: int = 0) -> Box:
    """Return a cell's rectangle in the drawing, shrunk by `inset` on each side."""
    return cell[1] * _CELL + inset, cell[0] * _CELL + inset, _CELL - 2 * inset, _CELL - 2 * inset


def _pieces(solution: Solution, marked: Cells) -> Iterator[str]:
    """Yield the SVG markup of a board of labelled pieces, with its mismatches and marks."""
    is_plain = is_plain_by_default(solution.puzzle) and not solution.puzzle.holes
    shapes, words = (_as_cards if is_plain else _in_colour)(solution)
    yield from shapes
    for cell, other in sorted(wrong_seams(solution)):
        yield markup(_wrong_seam(_box(cell), other[0] > cell[0], 8 if is_plain else 20, _WRONG))
    for cell in marked:
        outline = {"stroke": INK, "stroke_width": "3", "stroke_dasharray": "8 4"}
        yield markup(_rectangle(_box(cell, 3), class_="ambiguous", fill="url(#hatch)", **outline))
    yield enclosing(element("g", font_family=styles.SANS, fill=INK), words)


def _as_cards(solution: Solution) -> tuple[list[str], list[str]]:
    """Return (shapes, texts) that draw the board as its printed cards.

    The cards hold their own text, so the second list is empty.
    """
    cards, drawn = Cards(solution.puzzle), element("g", font_family=styles.SANS)
    for row, placements in enumerate(solution.grid):
        for column, placed in enumerate(placements):
            if not placed:
                drawn.append(_rectangle(_box((row, column)), fill=PAPER, stroke=INK))
                continue
            there = f"translate({column * _CELL} {row * _CELL}) scale({_CELL / 100})"
            card = cards.card(placed.piece, placed.move, piece_name(placed.piece, placed.number))
            drawn.append(element("g", card, transform=there))
    return [markup(drawn)], []


def _in_colour(solution: Solution) -> tuple[list[str], list[str]]:
    """Return (shapes, texts) that draw the board with a coloured triangle for each edge.

    The texts are to be drawn last, on top of everything. Each label is drawn once for each side,
    about the origin, and its markup is then moved to every cell that shows it.
    """
    puzzle = solution.puzzle
    numbers = styles.colour_numbers(puzzle)
    half = _CELL // 2

    @cache
    def edge(side: int, label: Label, is_laid: bool) -> tuple[str, str, str, str]:
        """Return the markup of an edge's triangle, blank, tab and text."""
        dx, dy = TOWARDS[side]
        x, y = dx * half, dy * half
        fill = styles.tint(numbers.get(label)) if is_laid else PAPER
        points = " ".join(["0,0", *(f"{x + s * dy * half},{y + s * dx * half}" for s in (1, -1))])
        shape = styles.shape_of(puzzle, label) if is_laid else Shape.FLAT
        return (
            markup(element("polygon", points=points, fill=fill, stroke=PAPER, stroke_width=0.8)),
            markup(*_tab(x, y, -dx, -dy, PAPER)) if shape is Shape.INWARD else "",
            markup(*_tab(x, y, dx, dy, fill)) if shape is Shape.OUTWARD else "",
            "" if isinstance(label, Edge) else markup(_label(dx, dy, label)),
        )

    badge = cache(lambda *how: markup(*_badge(*how)))

    def middle(placed: Placement | None) -> str:
        """Return the markup of a piece's badge. Numbers of one length share all but their text."""
        if not placed:
            return markup(text(0, 0, "hole", 14, font_style="italic")) if puzzle.holes else ""
        name = piece_name(placed.piece, placed.number)
        if not (name.isascii() and name.isdecimal()):
            return badge(name, placed.turns, placed.flipped)
        zeros = "0" * len(name)
        return badge(zeros, placed.turns, placed.flipped).replace(f">{zeros}<", f">{name}<")

    shapes, blanks, tabs, words = layers = [list[str]() for _ in range(4)]
    for row, shown in timed(enumerate(edges_by_rows(solution)), 8):
        for column, (placed, *labels) in enumerate(zip(solution.grid[row], *shown, strict=True)):
            there = f'<g transform="translate({column * _CELL + half} {row * _CELL + half})">'
            parts = [*map("".join, zip(*map(edge, SIDES, labels, [bool(placed)] * 4), strict=True))]
            parts[-1] += middle(placed)
            for layer, part in zip(layers, parts, strict=True):
                if part:
                    layer.append(f"{there}{part}</g>")
    wide, high = puzzle.columns * _CELL, puzzle.rows * _CELL
    seams = [f"M0 {row * _CELL}h{wide}" for row in range(puzzle.rows + 1)]
    seams += [f"M{column * _CELL} 0v{high}" for column in range(puzzle.columns + 1)]
    grid = element("path", d="".join(seams), stroke=INK, stroke_width=2, stroke_linecap="square")
    return [*shapes, markup(grid), *blanks, *tabs], words


def _tab(x: int, y: int, dx: int, dy: int, fill: str) -> list[Element]:
    """Return the paths of a round tab on the edge at (x, y), bulging in the direction (dx, dy)."""
    neck = _TAB - 2
    start, end = f"{x + dy * neck} {y - dx * neck}", f"{x - dy * neck} {y + dx * neck}"
    arc = f"M{start}A{_TAB} {_TAB} 0 1 1 {end}"
    return [
        element("path", d=f"M{start}L{end}", stroke=fill, stroke_width=3),
        element("path", d=arc, fill=fill, stroke=INK, stroke_width=2),
    ]


def _label(dx: int, dy: int, label: Label) -> Element:
    """Return an edge label as SVG, for the side towards (dx, dy) of a cell about the origin.

    It runs along its edge, clear of any tab, and is never upside down.
    """
    words = clipped(full_text(label))
    if width(shortened(words)) <= 2:
        return text(41 * dx, 41 * dy, words, 15)
    lines = [line for line, *_ in fitted_lines(words, 14, 11, is_bottom=dy > 0)]
    there = f"rotate({90 * dx}) scale({_CELL / 100}) translate(-50 -50)"
    return element("g", *lines, transform=there)


def _badge(name: str, turns: int, flipped: bool) -> list[Element]:
    """Return the elements of a badge about the origin, with a piece's name or number.

    A pointer shows where the piece's top edge lies, and is hollow if the piece is flipped.
    """
    size = min(14, 36 / (length(name) or 1))
    half = max(16, size * length(name) / 2 + 3)
    fill, stroke = (PAPER, INK) if flipped else (INK, PAPER)
    pointer = f"M-6 {1 - (half if turns % 2 else 16):g}l6 -8l6 8z"
    return [
        element("path", d=pointer, transform=f"rotate({90 * turns})", fill=fill, stroke=stroke),
        _rectangle((-half, -16, 2 * half, 32), rx=16, fill=PAPER, stroke=INK),
        text(0, 0, name, size, font_weight="bold"),
    ]
