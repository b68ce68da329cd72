"""Labels, and rows of characters, as puzzle JSON has them."""

from jigsaw_sat.formats.json_parser import expect
from jigsaw_sat.support.text import characters


def row_data(row: tuple[str, ...]) -> str | list[str]:
    """Return a row of characters for JSON: one string, or a list if joining would merge any."""
    return "".join(row) if characters("".join(row)) == row else list(row)


def parse_row(value: object, where: str) -> tuple[str, ...]:
    """Parse a row of a face, given in JSON as a string or a list, into its characters."""
    if isinstance(value, list):
        return tuple(expect(character, str, f"each character of {where}") for character in value)
    return characters(expect(value, str, where))


def parse_label(value: object, where: str) -> str:
    """Parse a label or a name, given in JSON as a string or a whole number, into text."""
    return str(value) if type(value) is int else expect(value, str, where)
