"""The loose pieces as SVG pages at true size, to print and cut out.

All measures are in millimetres. Each piece is drawn in a square of 100 units, and then scaled.
The pieces are shuffled and turned, since a file may well list them as they lie when solved.
"""

import random
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil
from xml.etree.ElementTree import Element

from jigsaw_sat.errors import InvalidPuzzle, JigsawWarning
from jigsaw_sat.model.pieces import Edge, Label, Shape, label_text
from jigsaw_sat.model.puzzle import Puzzle, require_puzzle
from jigsaw_sat.render import styles
from jigsaw_sat.render.elements import Value, element, svg, text, written
from jigsaw_sat.render.styles import INK, PAPER
from jigsaw_sat.support.files import start_of
from jigsaw_sat.support.geometry import in_rows, moved_grid
from jigsaw_sat.support.limits import MAX_FILE_BYTES, MAX_PAGES, require_at_most
from jigsaw_sat.support.text import listed, plural, printable, shortened, width

PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
SIZE = 45.0

_MARGIN, _GAP, _CAPTION, _SMALLEST = 10.0, 2.0, 14.0, 5.0
# Each is drawn in a tile of 10 units. They tell colours apart in black and white, at any turn.
_PATTERNS: tuple[dict[str, Value], ...] = (
    {"d": "M0 0"},
    {"d": "M3.2 5a1.8 1.8 0 0 0 3.6 0a1.8 1.8 0 0 0 -3.6 0", "stroke": "none"},
    {"d": "M0 5h10"},
    {"d": "M0 0l10 10M10 0L0 10"},
    {"d": "M2 5a3 3 0 0 0 6 0a3 3 0 0 0 -6 0", "fill": "none"},
    {"d": "M5 0v10", "stroke_width": 2.5},
    {"d": "M0 7l5 -4l5 4", "fill": "none"},
    {"d": "M0 0h5v10h5v-5h-10z", "stroke": "none", "opacity": 0.7},
    {"d": "M0 5h10M5 0v10"},
    {"d": "M5 2l3 6h-6z", "stroke": "none"},
    {"d": "M2 5h6M5 2v6"},
    {"d": "M0 5a5 5 0 0 0 10 0", "fill": "none"},
)


def to_sheets(puzzle: Puzzle, *, paper: str | None = "a4", size: float = SIZE) -> list[str]:
    """An SVG for each page, with pieces of `size` millimetres. With no `paper`, one holds all."""
    require_puzzle(puzzle)
    if paper is not None and paper.lower() not in PAPERS:
        raise InvalidPuzzle(f"the paper must be {listed(PAPERS, last='or')}, not {paper!r}")
    wide, high = PAPERS[(paper or "a4").lower()]
    if not _SMALLEST <= size <= wide - 2 * _MARGIN:
        largest = wide - 2 * _MARGIN
        raise InvalidPuzzle(f"a piece must be from {_SMALLEST:g} to {largest:g} mm, not {size:g}")
    across = int((wide - 2 * _MARGIN + _GAP) / (size + _GAP))
    down = int((high - 2 * _MARGIN - _CAPTION + _GAP) / (size + _GAP))
    if paper is None:
        down = ceil(len(puzzle.pieces) / across)
        high = 2 * _MARGIN + _CAPTION + down * (size + _GAP)
    require_at_most(ceil(len(puzzle.pieces) / (across * down)), MAX_PAGES, "the number of pages")

    is_named = not (paper and _is_listed_in_order(puzzle))
    if not is_named:
        message = "the pieces are listed as they lie, so their numbers and names are not printed"
        warnings.warn(message, JigsawWarning, stacklevel=2)
    pieces = in_rows(list(_pieces(puzzle, is_named)), across * down)
    pages = []
    for number, some in enumerate(pieces, 1):
        page = f"Page {number} of {len(pieces)}. Print at 100%: a piece is {size:g} mm wide."
        drawing = svg(
            element("rect", width=wide, height=high, fill=PAPER),
            element("defs", *_patterns()),
            width=f"{wide:g}mm",
            height=f"{high:g}mm",
            viewBox=f"0 0 {wide:g} {high:g}",
            font_family=styles.SANS,
            text_anchor="middle",
        )
        for place, parts in enumerate(some):
            y, x = (_MARGIN + n * (size + _GAP) for n in divmod(place, across))
            there = f"translate({x:g} {y:g}) scale({size / 100:g})"
            drawing.append(element("g", *parts, transform=there))
        for line, words in enumerate([*_instructions(puzzle, is_named), page][::-1]):
            letters = min(3.2, (wide - 2 * _MARGIN) / (0.55 * len(words)))
            drawing.append(text(wide / 2, high - _MARGIN - 1 - 4.4 * line, words, letters))
        pages.append(written(drawing))
    return pages


def is_page(path: str, number: int) -> bool:
    """Whether the file is that page of some sheets, and no editor has saved it since."""
    content = start_of(path, MAX_FILE_BYTES)
    caption = rf">Page {number} of \d+\. Print at 100%".encode()
    return content.startswith(b"<svg xmlns=") and re.search(caption, content) is not None


def _is_listed_in_order(puzzle: Puzzle) -> bool:
    """Whether each piece could lie beside the next and above the one a row later."""
    pieces, fit = puzzle.pieces, puzzle.fit
    rows = in_rows(pieces, puzzle.columns)
    pairs = [pair for row in rows for pair in pairwise(row)]
    pairs += zip(pieces, pieces[puzzle.columns :], strict=False)
    return len(pieces) > 2 and all(
        any(fit.fits(a, b) for a in one.edges for b in other.edges if not puzzle.is_frame(a))
        for one, other in pairs
    )


def _instructions(puzzle: Puzzle, is_named: bool) -> list[str]:
    aim = f"Make a board of {plural(puzzle.rows, 'row')} and {plural(puzzle.columns, 'column')}."
    rules = {
        "fixed": " Pieces must not be turned.",
        "flip": " Pieces may be turned over too.",
        "spare": " Some pieces are left over.",
        "missing": " Some pieces are missing.",
        "reuse": " Print as many of each piece as you need.",
    }
    lines = [aim + rules.get(puzzle.moves, "") + rules.get(puzzle.supply or "", "")]
    if puzzle.pins and is_named:
        clues = (
            f"{_name(puzzle, p.piece - 1)} in row {p.row}, column {p.column}" for p in puzzle.pins
        )
        lines.append(f"Clues: {'; '.join(clues)}.")
    return lines


def _patterns() -> Iterator[Element]:
    for number, pattern in enumerate(_PATTERNS):
        path = element("path", **pattern)
        inked = element("g", path, fill=INK, stroke=INK, stroke_width=0.8, opacity=0.55)
        size: dict[str, Value] = {"width": 10, "height": 10, "patternUnits": "userSpaceOnUse"}
        yield element("pattern", inked, id=f"p{number}", **size)


def _name(puzzle: Puzzle, index: int) -> str:
    name = puzzle.pieces[index].name
    return shortened(str(index + 1 if name is None else name))


def _pieces(puzzle: Puzzle, is_named: bool) -> Iterator[list[Element]]:
    rng = random.Random(len(puzzle.pieces))
    numbers = {} if puzzle.borders else styles.colour_numbers(puzzle)
    # A piece whose turn is given is drawn so, with an arrow.
    upright = {pin.piece - 1: pin.move for pin in puzzle.pins if pin.move is not None}
    upright |= {0: 0} if puzzle.upright else {}
    for index in rng.sample(range(len(puzzle.pieces)), len(puzzle.pieces)):
        piece, is_upright = puzzle.pieces[index], puzzle.moves == "fixed" or index in upright
        move = upright.get(index, 0) if is_upright else rng.randrange(4)
        name = f"{'↑' if is_upright else ''} {_name(puzzle, index) if is_named else ''}".strip()
        if puzzle.borders and piece.face:
            parts = [_face(moved_grid(piece.face, move)), text(50, 4.5, name, 6)]
        else:
            edges = enumerate(puzzle.fit.shown(piece, move))
            parts = [_edge(puzzle, side, label, numbers) for side, label in edges]
            parts += _tag(50, name, 8, False) if name else []
        yield [
            *parts,
            element("rect", width=100, height=100, fill="none", stroke=INK, stroke_width=0.6),
        ]


def _face(face: Sequence[Sequence[str]]) -> Element:
    """The characters keep clear of the margin, where the piece's name is."""
    step = 82 / len(face)
    drawn = element("g", font_family=styles.MONOSPACE)
    for y, row in enumerate(face):
        for x, character in enumerate(row):
            size = 0.85 * step / max(1, 0.7 * width(printable(character)))
            if character != " ":
                drawn.append(text(9 + (x + 0.5) * step, 9 + (y + 0.5) * step, character, size))
    return drawn


def _edge(puzzle: Puzzle, side: int, label: Label, numbers: dict[Label, int]) -> Element:
    """Each is drawn as the top edge and turned into place, so that no side looks like the top."""
    number, shape = numbers.get(label), styles.shape_of(puzzle, label)
    triangle = "M0 0h100L50 50z"
    parts = [element("path", d=triangle, fill=styles.tint(number), stroke=INK, stroke_width=0.4)]
    if number is not None:
        parts.append(element("path", d=triangle, fill=f"url(#p{number % len(_PATTERNS)})"))
        is_half = shape in (Shape.INWARD, Shape.OUTWARD)
        if is_half:  # a black half and a white half make a whole disc across the seam
            fill = INK if shape is Shape.OUTWARD else PAPER
            parts.append(
                element("path", class_="half", d="M38 0a12 12 0 0 0 24 0z", fill=fill, stroke=INK)
            )
        words = str(number + 1) if isinstance(label, Edge) else label_text(label)
        parts += _tag(21 if is_half else 15, words, 8 if is_half else 10, True)
    return element("g", *parts, transform=f"rotate({90 * side} 50 50)")


def _tag(y: float, words: str, size: float, is_label: bool) -> list[Element]:
    """Words on a white ground. A label that reads otherwise upside down is underlined."""
    size = min(size, (62 if is_label else 44) / max(1, width(printable(words))))
    half = 0.33 * size * width(printable(words)) + 3
    underlined = "underline" if is_label and not words.strip("-69") else None
    ground = element(
        "rect",
        x=50 - half,
        y=y - 6,
        width=2 * half,
        height=12,
        rx=4,
        fill=PAPER,
        stroke=INK,
        stroke_width=0.3,
    )
    return [ground, text(50, y, words, size, text_decoration=underlined)]
