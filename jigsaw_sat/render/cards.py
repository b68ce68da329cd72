"""Drawing one piece as an SVG card, 100 units square, for pages of pieces and answer keys."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from jigsaw_sat.model.pieces import Edge, Label, Piece, Shape, full_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.render import styles
from jigsaw_sat.render.elements import Value, element, glyph, text
from jigsaw_sat.render.lettering import LEADING, fitted_lines, length, underline
from jigsaw_sat.render.styles import INK, PAPER
from jigsaw_sat.support.geometry import moved_grid
from jigsaw_sat.support.text import clipped, shortened

_FAINT = "#8a8f98"
_CHARACTER = 0.85  # of its square
_TRIANGLE = "M0 0h100L50 50z"
# Each fills a square of 10 units. They tell colours apart in black and white, at any turn.
_PATTERNS: tuple[tuple[str, dict[str, Value]], ...] = (
    ("", {}),
    ("m3.2 5a1.8 1.8 0 0 0 3.6 0a1.8 1.8 0 0 0 -3.6 0", {"stroke": "none"}),
    ("m0 5h10", {}),
    ("l10 10m0 -10l-10 10", {}),
    ("m2 5a3 3 0 0 0 6 0a3 3 0 0 0 -6 0", {"fill": "none"}),
    ("m5 0v10", {"stroke_width": 2.5}),
    ("m0 7l5 -4l5 4", {"fill": "none"}),
    ("h5v10h5v-5h-10z", {"stroke": "none", "fill_opacity": 0.4}),
    ("m0 5h10m-5 -5v10", {}),
    ("m5 2l3 6h-6z", {"stroke": "none"}),
    ("m2 5h6m-3 -3v6", {}),
    ("m0 5a5 5 0 0 0 10 0", {"fill": "none"}),
)


def is_plain_by_default(puzzle: Puzzle) -> bool:
    """Return whether the puzzle's cards are drawn without colours, unless the user chooses.

    That is so for a puzzle of pairs, where a colour for each pair would give the answers away.
    """
    return puzzle.fit.name == "pairs"


def piece_name(piece: Piece, number: int) -> str:
    """Return the short name that all drawings show for a piece: its own name, or else `number`."""
    return shortened(str(number if piece.name is None else piece.name))


class Cards:
    """A renderer of one puzzle's pieces as square SVG cards."""

    def __init__(self, puzzle: Puzzle, plain: bool | None = None) -> None:
        """Number the puzzle's labels for drawing.

        If `plain`, a label gets no colour, pattern or shape. None takes the puzzle's default.
        """
        self._puzzle = puzzle
        self.is_plain = is_plain_by_default(puzzle) if plain is None else plain
        self._numbers = {} if puzzle.borders else styles.colour_numbers(puzzle)
        # The size of the smallest label drawn so far, and that label.
        self.smallest: tuple[float, str] = 100, ""

    def definitions(self) -> Element:
        """Return the SVG `defs` element with the patterns that these cards refer to."""
        used = {number % len(_PATTERNS) for number in self._numbers.values()} - {0}
        if self.is_plain or not used:
            return element("defs")
        clip = element("clipPath", element("path", d=_TRIANGLE), id="edge")
        return element("defs", clip, *map(_pattern, sorted(used)))

    def card(self, piece: Piece, move: int, name: str) -> Element:
        """Return an SVG group, 100 units square, of the piece after `move`, with its name."""
        if self._puzzle.borders and piece.face:
            parts = [_face(moved_grid(piece.face, move)), _face_name(name)]
            self.smallest = min(
                self.smallest, (_CHARACTER * 82 / len(piece.face), piece.face[0][0])
            )
        else:
            edges = enumerate(self._puzzle.fit.shown(piece, move))
            parts = [
                element("g", *self._edge(label), transform=f"rotate({90 * side} 50 50)")
                for side, label in edges
            ]
            parts += _name_tag(name) if name else []
        outline = element("rect", width=100, height=100, fill="none", stroke=INK, stroke_width=0.6)
        return element("g", *parts, outline, class_="piece")

    def _edge(self, label: Label) -> Iterator[Element]:
        """Yield the SVG elements of one edge: its triangle, with any pattern, shape and text.

        Each edge is drawn at the top, and the caller turns it, so that none looks like the top.
        """
        number = self._numbers.get(label)
        fill = PAPER if self.is_plain or number is None else styles.tint(number)
        yield element("path", d=_TRIANGLE, fill=fill, stroke=_FAINT, stroke_width=0.3)
        if number is None:  # the frame
            yield element("path", d="M2 2h96M5 5h90", stroke=INK, stroke_width=1)
            return
        shape = styles.shape_of(self._puzzle, label)
        is_half = shape in (Shape.INWARD, Shape.OUTWARD)
        is_half &= not self.is_plain or isinstance(label, Edge)
        if not self.is_plain and number % len(_PATTERNS):
            yield element("use", href=f"#p{number % len(_PATTERNS)}")
        if is_half:  # a black half and a white half make a whole disc across the seam
            half = INK if shape is Shape.OUTWARD else PAPER
            yield element("path", class_="half", d="M41 0a9 9 0 0 0 18 0z", fill=half, stroke=INK)
        words = str(number + 1) if isinstance(label, Edge) else clipped(full_text(label))
        lines = fitted_lines(words, 11 if is_half else 4, 9 if is_half else 11) if words else []
        self.smallest = min([self.smallest, *((it.high / LEADING, words) for it in lines)])
        for _, y, wide, high in () if self.is_plain else lines:
            yield element(
                "rect", x=48 - wide / 2, y=y, width=wide + 4, height=high, rx=2, fill=PAPER
            )
        yield from (line for line, *_ in lines)


def _face_name(name: str) -> Element:
    """Return the text element that names a picture piece, in the card's top margin."""
    return text(50, 4.5, name, 6, text_decoration=underline(name))


def _name_tag(name: str) -> list[Element]:
    """Return the elements of a rounded tag, in the middle of a card, that holds the name."""
    size = min(6.5, 21 / length(name))
    wide = max(10, size * length(name) + 2)
    box = {"x": 50 - wide / 2, "y": 45, "width": wide, "height": 10}
    ground = element("rect", **box, rx=5, fill=PAPER, stroke=_FAINT, stroke_width=0.3)
    return [ground, text(50, 50, name, size, text_decoration=underline(name))]


def _pattern(number: int) -> Element:
    """Return the SVG group that fills an edge's triangle with the pattern of this number.

    It is a plain path, since browsers print SVG's own patterns as huge bitmaps.
    """
    motif, style = _PATTERNS[number]
    squares = (f"M{x} {y}{motif}" for y in range(0, 50, 10) for x in range(y, 100 - y, 10))
    path = element("path", d="".join(squares), **style)
    ink: dict[str, Value] = {"fill_opacity": 0.55, "stroke_opacity": 0.55, "stroke_width": 0.8}
    return element("g", path, id=f"p{number}", clip_path="url(#edge)", fill=INK, stroke=INK, **ink)


def _face(face: Sequence[Sequence[str]]) -> Element:
    """Return an SVG group with a picture piece's grid of characters.

    The characters keep clear of the card's margin, where the piece's name is.
    """
    step = 82 / len(face)
    size = _CHARACTER * step
    drawn = element("g", font_family=styles.MONOSPACE)
    for y, row in enumerate(face):
        for x, character in enumerate(row):
            if character != " ":
                drawn.append(glyph(9 + (x + 0.5) * step, 9 + (y + 0.5) * step, character, size))
    return drawn
