"""Builders of SVG and HTML elements. ElementTree writes them, and so escapes the users' text."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, tostring

from jigsaw_sat.render.bidi import drawable, is_right_to_left
from jigsaw_sat.support.text import printable, width

Value = str | float | None


def element(tag: str, *content: Element | str, **attributes: Value) -> Element:
    """Return an XML element with this tag, these children or text, and these attributes.

    The keyword `font_size` gives `font-size`, and `class_` gives `class`. A value of None is
    omitted.
    """
    made = Element(tag)
    for name, value in attributes.items():
        if value is not None:
            shown = f"{value:g}" if isinstance(value, float) else printable(str(value))
            made.set(name.rstrip("_").replace("_", "-"), shown)
    made.text = printable("".join(part for part in content if isinstance(part, str))) or None
    made.extend(part for part in content if not isinstance(part, str))
    return made


def svg(*content: Element, **attributes: Value) -> Element:
    return element("svg", *content, xmlns="http://www.w3.org/2000/svg", **attributes)


def text(x: float, y: float, words: str, size: float, **attributes: Value) -> Element:
    """Return an SVG text element for one line, of font size `size`, centred vertically on `y`.

    The baseline is computed here, since not every renderer knows dominant-baseline.
    """
    attributes = {"direction": direction(words)} | attributes
    line = element("text", x=x, y=y + 0.35 * size, font_size=size, **attributes)
    line.text = drawable(words) or None
    return line


def glyph(x: float, y: float, character: str, size: float) -> Element:
    """Return an SVG text element for one character of a picture, shrunk if it is a wide one."""
    return text(x, y, character, size / max(1, 0.7 * width(printable(character))))


def direction(words: str) -> str | None:
    """Return the text's SVG `direction` attribute: "rtl", or None for left to right."""
    return "rtl" if is_right_to_left(words) else None


def markup(*elements: Element) -> str:
    """Return the elements as XML. Where the same ones recur, that is far quicker to repeat."""
    return "".join(tostring(it, encoding="unicode") for it in elements)


def enclosing(outer: Element, inner: Iterable[str]) -> str:
    """Return an element as XML, with the `inner` markup after its own children."""
    whole = tostring(outer, encoding="unicode", short_empty_elements=False)
    start, mark, end = whole.rpartition("</")
    return "".join([start, *inner, mark, end])


def to_xml(root: Element) -> str:
    """Return the element as the text of an XML file, with a line for each of its children."""
    for child in root:
        child.tail = "\n"
    return tostring(root, encoding="unicode") + "\n"
