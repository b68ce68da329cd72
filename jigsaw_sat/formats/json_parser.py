"""Reading JSON with errors that name the place, and within the stated limits."""

import json
import re
from contextlib import suppress
from itertools import accumulate
from typing import Any, TypeVar

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.support.limits import MAX_JSON_DEPTH, require_at_most
from jigsaw_sat.support.text import quoted

T = TypeVar("T")

_NOT_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^][{}"]++')
_TYPE_NAMES = {
    dict: "an object",
    list: "a list",
    str: "a string",
    int: "a whole number",
    bool: "true or false",
}


def parse_object(text: str, what: str) -> dict[str, Any]:
    """Parse JSON text that must be an object. `what` names it in the error if it is not."""
    return expect(parse_json(text), dict, what)


def parse_json(text: str) -> Any:
    """Parse JSON text. Raise InvalidPuzzle for bad syntax, a repeated key or deep nesting."""
    steps = (1 if bracket in "[{" else -1 for bracket in _NOT_BRACKETS.sub("", text))
    require_at_most(max(accumulate(steps), default=0), MAX_JSON_DEPTH, "the JSON's nesting")
    try:
        return json.loads(
            text, object_pairs_hook=_without_repeats, parse_int=_integer, parse_float=_fraction
        )
    except json.JSONDecodeError as error:
        cause = f"this is not valid JSON: {error.msg}, at column {error.colno}"
        raise InvalidPuzzle(cause, error.lineno) from None


def expect(value: object, expected: type[T], where: str) -> T:
    """Return a JSON value if it has the `expected` type, and else raise InvalidPuzzle.

    `where` names the value in the message. A whole float counts as an int, and a bool does not.
    """
    if expected is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, expected) or (expected is int and isinstance(value, bool)):
        found = "missing" if value is None else quoted(json.dumps(value))
        raise InvalidPuzzle(f"{where} must be {_TYPE_NAMES[expected]}, but is {found}")
    return value


def optional(data: dict[str, Any], key: str, expected: type[T], where: str = "") -> T | None:
    """Return `data[key]` after checking its type, or None if it is missing or null."""
    return None if data.get(key) is None else expect(data[key], expected, where + key)


def require_version(version: object, newest: int, what: str) -> None:
    """Raise InvalidPuzzle unless the file's format version is from 1 to `newest`."""
    if not 1 <= expect(version, int, "version") <= newest:
        raise InvalidPuzzle(
            f"this {what} has format version {version}, and this release reads up to {newest}"
        )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return the pairs as a dict, or raise InvalidPuzzle if a key comes twice."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InvalidPuzzle(f"the key {quoted(key)} is given twice in one object")
        found[key] = value
    return found


def _integer(digits: str) -> int | str:
    """Convert a JSON integer to an int, but leave one of 100 or more characters as text.

    Such a long one can only be a label, and converting it would take quadratic time.
    """
    return int(digits) if len(digits) < 100 else digits


def _fraction(text: str) -> float | str:
    """Convert a JSON number to a float, but leave it as text if that would round it.

    Rounding could make two labels into one.
    """
    from decimal import Decimal

    number = float(text)
    with suppress(ArithmeticError):  # an exponent that even a Decimal can't hold
        if Decimal(repr(number)) == Decimal(text):
            return number
    return text
