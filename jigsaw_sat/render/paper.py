"""Page layout at true size, as SVG pages or as one HTML file.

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
GAP = 1.5

# Some browsers keep their own margins, whatever a page asks for. These are at least as wide.
_SIDE_MARGIN, _END_MARGIN = 12.7, 19.0
_HEADING, _SMALLEST = 11.0, 5.0  # the title's height, and the least size of a piece
_LETTERS, _LINE = 3.2, 4.4  # a caption's font size and line height
_STYLE = f"""
@page {{ size: SIZE; margin: {_END_MARGIN - 1}mm {_SIDE_MARGIN - 1}mm }}
body {{ margin: 0 }}
svg {{ display: block; margin: 0 auto; break-inside: avoid }}
svg + svg {{ break-before: page }}
@media screen {{
  body {{ background: #888 }}
  svg {{ margin: 5mm auto; padding: {_END_MARGIN}mm {_SIDE_MARGIN}mm; background: white }}
}}
"""


class Paper(NamedTuple):
    """A page's size in millimetres, its title, and the number of lines kept for its caption."""

    wide: float
    high: float
    title: str
    caption_lines: int = 1

    @classmethod
    def named(cls, name: str, title: str | None) -> Self:
        """Return the Paper for a name such as "a4", or raise InvalidPuzzle if it is unknown."""
        if name.lower() not in PAPERS:
            raise InvalidPuzzle(f"the paper must be {listed(PAPERS, last='or')}, not {name!r}")
        return cls(*PAPERS[name.lower()], title or "")

    @property
    def top(self) -> float:
        """The distance in millimetres from the top of the page to the content, below any title."""
        return _END_MARGIN + _HEADING * bool(self.title)

    @property
    def room(self) -> tuple[float, float]:
        """The width and height that are left for pieces, inside the margins, title and caption."""
        caption = _LINE * self.caption_lines + 2
        return self.wide - 2 * _SIDE_MARGIN, self.high - self.top - _END_MARGIN - caption

    @property
    def most_lines(self) -> int:
        """The number of lines of caption that fit on a page that has no pieces."""
        return int((self.high - self.top - _END_MARGIN) / _LINE)

    def largest(self, faces: int) -> float:
        """Return the largest side, in millimetres, at which a piece fits on the page.

        `faces` is how many squares are printed side by side for it: 2 if it has a back.
        """
        return min(self.room[0] / faces, self.room[1])

    def capacity(self, size: float, faces: int) -> tuple[int, int]:
        """Return how many pieces fit across and down a page, each `faces` squares of `size` mm.

        Raise InvalidPuzzle if that size is too small or too large.
        """
        if not _SMALLEST <= size <= self.largest(faces):
            cause = f"a piece must be from {_SMALLEST:g} to {int(self.largest(faces))} mm"
            raise InvalidPuzzle(f"{cause}, not {size:g}")
        wide, high = (room + GAP for room in self.room)
        return int(wide / (faces * size + GAP)), int(high / (size + GAP))

    def wrapped(self, phrases: Sequence[str]) -> list[str]:
        """Join the phrases into caption lines as wide as the page, never breaking a phrase."""
        lines: list[str] = []
        for phrase in phrases:
            if lines and length(longer := f"{lines[-1]} {phrase}") * _LETTERS <= self.room[0]:
                lines[-1] = longer
            else:
                lines.append(phrase)
        return lines

    def lengthened(self, rows: int, size: float) -> Self:
        """Return this paper with its height set to hold `rows` rows of pieces of `size` mm."""
        return self._replace(high=self.high - self.room[1] + rows * (size + GAP))

    def page(
        self,
        rows: Sequence[Sequence[Element]],
        size: float,
        gap: float,
        caption: Sequence[str],
        faces: int = 1,
    ) -> Element:
        """Return an SVG page with the title, a grid of the drawings in `rows`, and the caption.

        Each drawing is `faces` squares wide. Squares are scaled to `size`, and drawings are `gap`
        apart.
        """
        drawing = svg(
            element("rect", width=self.wide, height=self.high, fill=styles.PAPER),
            width=f"{self.wide:g}mm",
            height=f"{self.high:g}mm",
            viewBox=f"0 0 {self.wide:g} {self.high:g}",
            font_family=styles.SANS,
            text_anchor="middle",
        )
        if self.title:
            drawing.append(self._line(_END_MARGIN + 4, self.title, 7))
        for row, squares in enumerate(rows):
            for column, square in enumerate(squares):
                x = _SIDE_MARGIN + column * (faces * size + gap)
                y = self.top + row * (size + gap) + 0.2
                there = f"translate({x:g} {y:g}) scale({size / 100:g})"
                drawing.append(element("g", square, transform=there))
        first = self.high - _END_MARGIN - _LINE * len(caption) if rows else self.top
        for line, words in enumerate(caption):
            drawing.append(self._line(first + _LINE * (line + 0.5), words, _LETTERS))
        return drawing

    def _line(self, y: float, words: str, largest: float) -> Element:
        """Return a centred line of text at `y`, shrunk from font size `largest` to fit the page."""
        return text(self.wide / 2, y, words, min(largest, self.room[0] / (length(words) or 1)))

    def html(self, pages: Sequence[Element]) -> str:
        """Return a printable HTML document that holds these SVG pages.

        Each page is cropped, in place, to its margins, which the browser then gives it.
        """
        wide, high = self.wide - 2 * _SIDE_MARGIN, self.high - 2 * _END_MARGIN
        for page in pages:
            page.remove(page[0])  # the white background
            box = f"{_SIDE_MARGIN:g} {_END_MARGIN:g} {wide:g} {high:g}"
            page.attrib |= {"width": f"{wide:g}mm", "height": f"{high:g}mm", "viewBox": box}
        style = Element("style")
        style.text = _STYLE.replace("SIZE", f"{self.wide:g}mm {self.high:g}mm")
        title = element("title", self.title or "Puzzle")
        head = element("head", element("meta", charset="utf-8"), title, style)
        whole = element("html", head, element("body", *pages))
        return f"<!doctype html>\n{tostring(whole, encoding='unicode', method='html')}\n"


def footer(number: int, pages: int, size: float) -> str:
    """Return a page's last line, with its number and the size at which pieces should print."""
    return f"Page {number} of {pages}. Print at 100%: a piece is {size:g} mm wide."


def is_page(path: str, number: int) -> bool:
    """Return whether the file is an SVG page of pieces that we wrote, with this page number.

    It is false once an editor has saved the file.
    """
    content = start_of(path, MAX_FILE_BYTES)
    caption = rf">Page {number} of \d+\. Print at 100%".encode()
    return content.startswith(b"<svg xmlns=") and re.search(caption, content) is not None
