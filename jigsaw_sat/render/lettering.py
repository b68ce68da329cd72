"""Fitting a label along the top edge of a square of 100 units, within that edge's triangle."""

import unicodedata
from typing import NamedTuple
from xml.etree.ElementTree import Element

from jigsaw_sat.render import bidi, line_breaks
from jigsaw_sat.render.elements import direction, text
from jigsaw_sat.support.text import characters, printable, undirected, width

LEADING = 1.2
_DEEPEST = 38  # units from the edge that a label may use: the middle is for the piece's name
_LEAST_ON_ONE_LINE = 7  # font size down to which a label is shrunk before it is wrapped
_LEAST_SUM_ON_ONE_LINE = 5
_LEAST_IN_WHOLE_WORDS = 3.5  # below this font size, a line may break inside a word
# Widths in ems, rounded up from DejaVu Sans, which is the widest of the fonts that we name.
_WIDTHS = {" .,:;'’!|iIjlJ": 0.34, 'ftr()[]/-"': 0.47, "+=<>×÷−^~#&w": 0.86, "mMW@%œŒæÆ—": 1.08}


def length(words: str) -> float:
    """Estimate the text's width in ems. No font is at hand, so it errs on the wide side."""
    return sum(map(_advance, characters(printable(undirected(words)))))


def _advance(character: str) -> float:
    """Estimate one character's advance width, in ems."""
    if known := [ems for some, ems in _WIDTHS.items() if character in some]:
        return known[0]
    if unicodedata.category(character[0]) in ("Zs", "Cf"):
        return 0.34
    if width(character) > 1:
        return 1.3 if character > "\U0001f000" else 1.05
    return 0.8 if character.isupper() or character > "ɏ" else 0.65


def underline(words: str) -> str | None:
    """Return "underline" if the text reads as another upside down, as 6 does, or else None."""
    return "underline" if line_breaks.has_two_ways_up(words) else None


class Line(NamedTuple):
    """One line of a label: its SVG element, the y of its top, and its width and height."""

    drawn: Element
    top: float
    wide: float
    high: float


def fitted_lines(
    words: str, inset: float, largest: float, *, is_bottom: bool = False
) -> list[Line]:
    """Wrap and shrink a label to fit a card's top triangle, and return its lines, top first.

    They begin `inset` units from the edge, and their font size is at most `largest`. With
    `is_bottom`, they lie along the bottom edge.
    """
    size = largest
    style = {"text_decoration": underline(words), "direction": direction(words)}
    if style["text_decoration"] and not {*"<>⊂⊃"}.isdisjoint(words):  # a full line would make ≤
        style["style"] = "text-decoration-style: dotted"
    while not (lines := _wrapped(words, inset, size, is_bottom)):
        size *= 0.95
    high, found = LEADING * size, []
    step = -1 if is_bottom else 1  # into the order in which they are read, and back
    for number, line in enumerate(bidi.with_isolates_reopened(lines[::step])[::step]):
        top = 100 - inset - (number + 1) * high if is_bottom else inset + number * high
        drawn = text(50, top + high / 2, line, size, **style)
        found.append(Line(drawn, top, length(line) * size, high))
    return found[::-1] if is_bottom else found


def _wrapped(words: str, inset: float, size: float, is_bottom: bool) -> list[str] | None:
    """Break a label into lines that fit an edge's triangle at this font size, outermost first.

    Return None if the label should be made smaller instead.
    """

    def fits(line: str, number: int) -> bool:
        depth = inset + (number + 1) * LEADING * size
        return depth <= _DEEPEST and length(line.strip(" ")) * size <= 98 - 2 * depth

    if fits(words, 0):
        return [words]
    least = _LEAST_SUM_ON_ONE_LINE if line_breaks.is_sum(words) else _LEAST_ON_ONE_LINE
    if (length(words) + 2 * LEADING) * least <= 96 - 2 * inset:
        return None
    lines = [""]
    parts = (
        characters(words) if size < _LEAST_IN_WHOLE_WORDS else line_breaks.unbreakable_parts(words)
    )
    for part in reversed(parts) if is_bottom else parts:
        if fits(longer := part + lines[-1] if is_bottom else lines[-1] + part, len(lines) - 1):
            lines[-1] = longer
        elif lines[-1] and fits(part, len(lines)):
            lines.append(part)
        else:
            return None
    return [line.strip(" ") for line in lines]
