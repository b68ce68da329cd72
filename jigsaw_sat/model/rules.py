"""The rules that a user may state, as flags, header lines or arguments, in one checked form."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, TypedDict

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.support.geometry import MOVES
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import listed, quoted
from jigsaw_sat.support.wording import flag_of, option

NO_FRAME = "none"
CLOCKWISE = "nesw"
FITS = ("equal", "opposite")
BY_CASE = "case"
# The ways in which the number of pieces may differ from the number of cells.
SPARE, MISSING, REUSE = SUPPLIES = ("spare", "missing", "reuse")
FAMILIES: dict[str, dict[str, Any]] = {
    "framed": {"frame": "0"},
    "cards": {"frame": NO_FRAME, "fit": "opposite"},
    "tetravex": {"frame": NO_FRAME, "moves": "fixed", "edge_order": "wnes"},
}

_DASHES = dict.fromkeys(map(ord, "\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d"), "-")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_WIDE_DIGITS = {0xFF10 + digit: str(digit) for digit in range(10)}
_PLAIN = _DASHES | _INVISIBLE | _WIDE_DIGITS
_WHOLE_NUMBER = re.compile(r"([+-]?)([0-9]+)(?:[.,]0+)?")


Moves = Literal["fixed", "turn", "flip"]


class RuleArguments(TypedDict, total=False):
    """The rules as keyword arguments. None, like leaving one out, means "infer it"."""

    rows: int | None
    columns: int | None
    edge_order: str | None
    frame: str | int | None
    moves: Moves | None
    fit: str | None
    pairs: Iterable[str | Sequence[str | int]] | None
    pins: Iterable[str | Pin] | None
    family: str | None
    halves: str | Sequence[str] | None
    puzzle: int | None
    spare: bool | None
    missing: bool | None
    reuse: bool | None
    exact_case: bool | None


class Rules(NamedTuple):
    """The rules that a user or a file stated. One that was not stated is None, () or False."""

    rows: int | None = None
    columns: int | None = None
    edge_order: str | None = None
    frame: str | None = None
    moves: str | None = None
    fit: str | None = None
    pairs: tuple[tuple[str, str], ...] = ()
    pins: tuple[Pin, ...] = ()
    family: str | None = None
    halves: str | None = None  # "case", or two marks with a comma between them
    puzzle: int | None = None
    spare: bool = False
    missing: bool = False
    reuse: bool = False
    exact_case: bool = False

    @property
    def supply(self) -> str | None:
        """The name of whichever of `spare`, `missing` and `reuse` is set, or None."""
        return next((name for name in SUPPLIES if getattr(self, name)), None)

    def stated(self) -> dict[str, Any]:
        """Return the rules that were stated, as a dict by name."""
        return {name: value for name, value in self._asdict().items() if value}

    def over(self, weaker: "Rules") -> "Rules":
        """Return these rules, with those that they leave unstated taken from `weaker`.

        The size, the fit and the supply are each taken whole from one of the two.
        """
        if self.rows or self.columns:
            weaker = weaker._replace(rows=None, columns=None)
        if self.fit or self.pairs or self.halves:
            weaker = weaker._replace(fit=None, pairs=(), halves=None)
        if self.supply:
            weaker = weaker._replace(spare=False, missing=False, reuse=False)
        if self.family:  # it overrides the weaker rules, all but their edge order
            unset: dict[str, Any] = dict.fromkeys(FAMILIES[self.family].keys() - {"edge_order"})
            weaker = weaker._replace(**unset)
        return weaker._replace(**self.stated())

    def with_family(self) -> "Rules":
        """Return the rules with `family` expanded into defaults, which stated rules override."""
        return self._replace(family=None).over(Rules(**FAMILIES.get(self.family or "", {})))

    def require_only(self, *allowed: str, subject: str) -> None:
        """Raise InvalidPuzzle if any rule but the `allowed` ones is stated.

        `subject` names the type of puzzle, for the message. `puzzle=1` is always allowed.
        """
        for name, value in self.stated().items():
            if name not in allowed and (name, value) != ("puzzle", 1):
                raise InvalidPuzzle(f"{option(name)} does not apply to {subject}: leave it out")


# Each rule's field in Rules, by the name that a flag or a line in a file has for it.
RULE_NAMES = {flag_of(name)[2:]: name for name in Rules._fields}


def clean_label(label: object) -> str:
    """Return the label as text, without differences that a reader can't see.

    It is put in NFC, and loses invisible characters and outer spaces. Any dash becomes a minus, and
    full-width digits become ASCII.
    """
    text = str(label)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN)
    return text.strip()


def plain_label(label: str) -> str:
    """Return the plainest spelling of a cleaned label: `+3`, `03` and `3.0` all give `3`."""
    if number := _WHOLE_NUMBER.fullmatch(label):
        return number[1].strip("+") + (number[2].lstrip("0") or "0")
    return label[1:] if label.startswith("+") and len(label) > 1 else label


def parse_rules(**given: Any) -> Rules:
    """Return checked and normalised Rules, from rules given as text or as Python values."""
    for name in given.keys() - _PARSERS.keys():
        raise TypeError(f"{name!r} is not a rule; the rules are {listed(_PARSERS, 20)}")
    rules = Rules(**{name: _PARSERS[name](v) for name, v in given.items() if v is not None})
    if rules.spare + rules.missing + rules.reuse > 1:
        three = listed(option(name, True) for name in SUPPLIES)
        raise InvalidPuzzle(f"{three} exclude one another: give one of them")
    return rules


def _length(value: object, what: str = "rows and columns") -> int:
    """Parse a positive whole number, such as a board's side. `what` names it in the error."""
    text = plain_label(clean_label(value))
    if not re.fullmatch("[1-9][0-9]{0,17}", text):
        raise InvalidPuzzle(f"{what} are whole numbers from 1, not {quoted(text)}")
    require_at_most(int(text), MAX_PIECES, "the board's side")
    return int(text)


def _edge_order(value: object) -> str:
    """Parse an edge order, written with n, e, s and w or with t, r, b and l, into the former."""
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
    """Return the value in lower case, or raise InvalidPuzzle if it is not one of `choices`."""
    word = str(value).strip().lower()
    if word not in choices:
        raise InvalidPuzzle(f"{rule} must be {listed(choices, last='or')}, not {quoted(word)}")
    return word


def _pair(value: str | Sequence[object]) -> tuple[str, str]:
    labels = [clean_label(part) for part in (value.split("=") if isinstance(value, str) else value)]
    if len(labels) != 2 or not all(labels):
        raise InvalidPuzzle(f"the pair {quoted(str(value))} is not two labels, as in A=B")
    return labels[0], labels[1]


def _halves(value: Any) -> str:
    """Parse the `halves` rule into `case`, or two different marks joined by a comma."""
    parts = value.split(",") if isinstance(value, str) else value
    endings = [str(part).strip() for part in parts]
    if [ending.lower() for ending in endings] == [BY_CASE]:
        return BY_CASE
    if len(endings) != 2 or endings[0] == endings[1]:
        raise InvalidPuzzle(
            f"halves must be case, or two marks as in H,T, not {quoted(str(value))}"
        )
    return ",".join(endings)


def _switch(value: object, rule: str) -> bool:
    """Parse yes, no, true, false, 1 or 0 into a bool. `rule` names it in the error."""
    choices = ("yes", "no", "true", "false", "1", "0")
    return _choice(value, rule, choices) in choices[::2]


def _pin(value: str | Sequence[Any]) -> Pin:
    return Pin.parse(value) if isinstance(value, str) else Pin(*value)


def _several(values: Any) -> Any:
    """Return a single string or Pin in a list, and any other value as it is."""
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
    "family": lambda value: _choice(value, "family", FAMILIES),
    "halves": _halves,
    "puzzle": lambda value: _length(value, "the numbers of puzzles"),
    **{name: partial(_switch, rule=name) for name in (*SUPPLIES, "exact_case")},
}
