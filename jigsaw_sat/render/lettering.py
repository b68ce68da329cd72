"""Fitting a label along the top edge of a square of 100 units, within that edge's triangle."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from jigsaw_sat.render.elements import text
from jigsaw_sat.support.text import characters, printable, width

LEADING = 1.2
_DEEPEST = 38  # the middle is left for the piece's name
_LEAST_ON_ONE_LINE = 7  # a label is shrunk so far before it is wrapped
_LEAST_IN_WHOLE_WORDS = 3.5
# Widths in ems, rounded up from DejaVu Sans, which is the widest of the fonts that we name.
_WIDTHS = {" .,:;'’!|iIjlJ": 0.34, 'ftr()[]/-"': 0.47, "+=<>×÷−^~#&w": 0.86, "mMW@%œŒæÆ—": 1.08}
_TWO_WAYS_UP = re.compile(r"[-.,/ 018]*[69][-.,/ 01689]*|[bdnpquMNWZ]")


def length(words: str) -> float:
    """In ems. No font is at hand, so it errs on the wide side."""
    return sum(map(_advance, characters(printable(words))))


def _advance(character: str) -> float:
    if known := [ems for some, ems in _WIDTHS.items() if character in some]:
        return known[0]
    if width(character) > 1:
        return 1.3 if character > "\U0001f000" else 1.05
    return 0.8 if character.isupper() or character > "ɏ" else 0.65


def underline(words: str) -> str | None:
    """The decoration for a text that reads otherwise upside down, as 6 does."""
    return "underline" if _TWO_WAYS_UP.fullmatch(words) else None


class Line(NamedTuple):
    drawn: Element
    top: float
    wide: float
    high: float


def lettered(words: str, inset: float, largest: float, *, is_bottom: bool = False) -> list[Line]:
    """The lines, from `inset` inwards. With `is_bottom`, they stand along the bottom edge."""
    size = largest
    while not (lines := _wrapped(words, inset, size, is_bottom)):
        size *= 0.95
    high, found = LEADING * size, []
    for number, line in enumerate(lines):
        top = 100 - inset - (number + 1) * high if is_bottom else inset + number * high
        drawn = text(50, top + high / 2, line, size, text_decoration=underline(words))
        found.append(Line(drawn, top, length(line) * size, high))
    return found[::-1] if is_bottom else found


def _wrapped(words: str, inset: float, size: float, is_bottom: bool) -> list[str] | None:
    """The lines from the edge inwards, or None if this size is too large."""

    def fits(line: str, number: int) -> bool:
        depth = inset + (number + 1) * LEADING * size
        return depth <= _DEEPEST and length(line.strip()) * size <= 98 - 2 * depth

    if fits(words, 0):
        return [words]
    if (length(words) + 2 * LEADING) * _LEAST_ON_ONE_LINE <= 96 - 2 * inset:
        return None
    is_unspaced = size < _LEAST_IN_WHOLE_WORDS or width(words) > 1.5 * len(words)
    lines = [""]
    parts = characters(words) if is_unspaced else re.split(r"(?<= )|(?<=[^\W\d]{2}-)", words)
    for part in reversed(parts) if is_bottom else parts:
        if fits(longer := part + lines[-1] if is_bottom else lines[-1] + part, len(lines) - 1):
            lines[-1] = longer
        elif lines[-1] and fits(part, len(lines)):
            lines.append(part)
        else:
            return None
    return [line.strip() for line in lines]
