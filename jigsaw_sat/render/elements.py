"""SVG and HTML elements. ElementTree writes them out, and so escapes the users' text."""

from xml.etree.ElementTree import Element, tostring

from jigsaw_sat.render.bidi import drawable, is_right_to_left
from jigsaw_sat.support.text import printable, width

Value = str | float | None


def element(tag: str, *content: Element | str, **attributes: Value) -> Element:
    """An element. `font_size` is `font-size`, `class_` is `class`, and None leaves one out."""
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
    """A line of text with its middle at `y`. Not every renderer knows dominant-baseline."""
    attributes = {"direction": direction(words)} | attributes
    line = element("text", x=x, y=y + 0.35 * size, font_size=size, **attributes)
    line.text = drawable(words) or None
    return line


def glyph(x: float, y: float, character: str, size: float) -> Element:
    """A character of a picture. A wide one is made smaller, to fit its place."""
    return text(x, y, character, size / max(1, 0.7 * width(printable(character))))


def direction(words: str) -> str | None:
    return "rtl" if is_right_to_left(words) else None


def written(root: Element) -> str:
    """The file's text, with a line for each of the root's children."""
    for child in root:
        child.tail = "\n"
    return tostring(root, encoding="unicode") + "\n"
