"""The rules that a user may state, as flags, header lines or arguments, in one checked form."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypedDict

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.support.geometry import MOVES
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import listed, quoted

NO_FRAME = "none"
CLOCKWISE = "nesw"
FITS = ("equal", "opposite")

_DASHES = dict.fromkeys(map(ord, "\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d"), "-")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_WIDE_DIGITS = {0xFF10 + digit: str(digit) for digit in range(10)}
_PLAIN = _DASHES | _INVISIBLE | _WIDE_DIGITS
_WHOLE_NUMBER = re.compile(r"([+-]?)([0-9]+)(?:[.,]0+)?")


class RuleArguments(TypedDict, total=False):
    """The rules as keyword arguments. None, like leaving one out, means "infer it"."""

    rows: int | None
    columns: int | None
    edge_order: str | None
    frame: str | int | None
    moves: str | None
    fit: str | None
    pairs: Iterable[str | Sequence[str | int]] | None
    pins: Iterable[str | Pin] | None


class Rules(NamedTuple):
    """What was stated; None or () where nothing was."""

    rows: int | None = None
    columns: int | None = None
    edge_order: str | None = None
    frame: str | None = None
    moves: str | None = None
    fit: str | None = None
    pairs: tuple[tuple[str, str], ...] = ()
    pins: tuple[Pin, ...] = ()

    def stated(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value}

    def over(self, weaker: "Rules") -> "Rules":
        """These rules, with the gaps filled from `weaker`."""
        if self.rows or self.columns:
            weaker = weaker._replace(rows=None, columns=None)
        if self.fit or self.pairs:
            weaker = weaker._replace(fit=None, pairs=())
        return weaker._replace(**self.stated())

    def require_only(self, *allowed: str, subject: str) -> None:
        for name in self.stated().keys() - allowed:
            flag = {"pairs": "pair", "pins": "pin"}.get(name, name.replace("_", "-"))
            raise InvalidPuzzle(f"--{flag} does not apply to {subject}")


def clean_label(label: object) -> str:
    """One spelling for each label: `+3`, `03` and `3.0` are `3`, and any dash is a minus."""
    text = str(label)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN)
    text = text.strip()
    if number := _WHOLE_NUMBER.fullmatch(text):
        return number[1].strip("+") + (number[2].lstrip("0") or "0")
    return text[1:] if text.startswith("+") and len(text) > 1 else text


def parse_rules(**given: Any) -> Rules:
    """Check and normalise rules that come as text or as Python values."""
    for name in given.keys() - _PARSERS.keys():
        raise TypeError(f"{name!r} is not a rule; the rules are {listed(_PARSERS)}")
    return Rules(**{name: _PARSERS[name](v) for name, v in given.items() if v is not None})


def _length(value: object) -> int:
    text = clean_label(value)
    if not re.fullmatch("[1-9][0-9]{0,17}", text):
        raise InvalidPuzzle(f"rows and columns are whole numbers from 1, not {quoted(text)}")
    require_at_most(int(text), MAX_PIECES, "the board's side")
    return int(text)


def _edge_order(value: object) -> str:
    letters = re.sub(r"[\s,;]", "", str(value).lower())
    if sorted(letters) == sorted("trbl"):
        return letters.translate(str.maketrans("trbl", CLOCKWISE))
    if sorted(letters) != sorted(CLOCKWISE):
        raise InvalidPuzzle(
            f"the edge order {quoted(str(value))} must have n, e, s and w once each, as in nswe"
        )
    return letters


def _frame(value: object) -> str:
    label = clean_label(value)
    if not label:
        raise InvalidPuzzle("the frame must be a label, or none")
    return NO_FRAME if label.lower() == NO_FRAME else label


def _choice(value: object, rule: str, choices: Iterable[str]) -> str:
    word = str(value).strip().lower()
    if word not in choices:
        raise InvalidPuzzle(f"{rule} must be {listed(choices, last='or')}, not {quoted(word)}")
    return word


def _pair(value: str | Sequence[object]) -> tuple[str, str]:
    labels = [clean_label(part) for part in (value.split("=") if isinstance(value, str) else value)]
    if len(labels) != 2 or not all(labels):
        raise InvalidPuzzle(f"the pair {quoted(str(value))} is not two labels, as in A=B")
    return labels[0], labels[1]


def _pin(value: str | Sequence[Any]) -> Pin:
    return Pin.parse(value) if isinstance(value, str) else Pin(*value)


def _several(values: Any) -> Any:
    return [values] if isinstance(values, str | Pin) else values


_PARSERS: dict[str, Any] = {
    "rows": _length,
    "columns": _length,
    "edge_order": _edge_order,
    "frame": _frame,
    "moves": lambda value: _choice(value, "moves", MOVES),
    "fit": lambda value: _choice(value, "fit", FITS),
    "pairs": lambda values: tuple(map(_pair, _several(values))),
    "pins": lambda values: tuple(map(_pin, _several(values))),
}
