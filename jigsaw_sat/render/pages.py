"""Pages at true size: where things go on the paper, and the pages as SVG or as one HTML file.

All measures are in millimetres. What is laid out here is drawn in squares of 100 units.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self
from xml.etree.ElementTree import Element, tostring

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.render import styles
from jigsaw_sat.render.elements import element, svg, text
from jigsaw_sat.render.lettering import length
from jigsaw_sat.support.files import start_of
from jigsaw_sat.support.limits import MAX_FILE_BYTES
from jigsaw_sat.support.text import listed

PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
GAP = 2.0

_MARGIN, _CAPTION, _HEADING, _SMALLEST = 10.0, 14.0, 11.0, 5.0
_STYLE = """
@page { size: SIZE; margin: 0 }
body { margin: 0 }
svg { display: block; margin: 0 auto; break-inside: avoid }
svg + svg { break-before: page }
@media screen { body { background: #888 } svg { margin: 5mm auto } }
"""


class Paper(NamedTuple):
    wide: float
    high: float
    title: str

    @classmethod
    def named(cls, name: str, title: str | None) -> Self:
        if name.lower() not in PAPERS:
            raise InvalidPuzzle(f"the paper must be {listed(PAPERS, last='or')}, not {name!r}")
        return cls(*PAPERS[name.lower()], title or "")

    @property
    def top(self) -> float:
        return _MARGIN + _HEADING * bool(self.title)

    @property
    def room(self) -> tuple[float, float]:
        """The width and height between the margins, the title and the caption."""
        return self.wide - 2 * _MARGIN, self.high - self.top - _MARGIN - _CAPTION

    def places(self, size: float) -> tuple[int, int]:
        """How many squares of this size go across and down."""
        if not _SMALLEST <= size <= (largest := min(self.room)):
            cause = f"a piece must be from {_SMALLEST:g} to {largest:g} mm"
            raise InvalidPuzzle(f"{cause}, not {size:g}")
        across, down = (int((room + GAP) / (size + GAP)) for room in self.room)
        return across, down

    def holding(self, rows: int, size: float) -> Self:
        """The same paper, made as long as so many rows need."""
        return self._replace(high=self.high - self.room[1] + rows * (size + GAP))

    def page(
        self,
        rows: Sequence[Sequence[Element]],
        size: float,
        gap: float,
        caption: Sequence[str],
    ) -> Element:
        drawing = svg(
            element("rect", width=self.wide, height=self.high, fill=styles.PAPER),
            width=f"{self.wide:g}mm",
            height=f"{self.high:g}mm",
            viewBox=f"0 0 {self.wide:g} {self.high:g}",
            font_family=styles.SANS,
            text_anchor="middle",
        )
        if self.title:
            drawing.append(self._line(_MARGIN + 4, self.title, 7))
        for row, squares in enumerate(rows):
            for column, square in enumerate(squares):
                x, y = _MARGIN + column * (size + gap), self.top + row * (size + gap)
                there = f"translate({x:g} {y:g}) scale({size / 100:g})"
                drawing.append(element("g", square, transform=there))
        for line, words in enumerate(reversed(caption)):
            drawing.append(self._line(self.high - _MARGIN - 1 - 4.4 * line, words, 3.2))
        return drawing

    def _line(self, y: float, words: str, largest: float) -> Element:
        return text(self.wide / 2, y, words, min(largest, self.room[0] / (length(words) or 1)))

    def html(self, pages: Sequence[Element]) -> str:
        style = Element("style")
        style.text = _STYLE.replace("SIZE", f"{self.wide:g}mm {self.high:g}mm")
        title = element("title", self.title or "Puzzle")
        head = element("head", element("meta", charset="utf-8"), title, style)
        whole = element("html", head, element("body", *pages))
        return f"<!doctype html>\n{tostring(whole, encoding='unicode', method='html')}\n"


def footer(number: int, pages: int, size: float) -> str:
    return f"Page {number} of {pages}. Print at 100%: a piece is {size:g} mm wide."


def is_page(path: str, number: int) -> bool:
    """Whether the file is that page of some sheets, and no editor has saved it since."""
    content = start_of(path, MAX_FILE_BYTES)
    caption = rf">Page {number} of \d+\. Print at 100%".encode()
    return content.startswith(b"<svg xmlns=") and re.search(caption, content) is not None
