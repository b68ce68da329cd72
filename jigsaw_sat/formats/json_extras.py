"""Reading the other keys of a JSON puzzle: hints, and keys that we don't know."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.inference.rules import unknown_name_notes
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.model.puzzle import Puzzle

# These describe a puzzle, or repeat what its pieces show. None is a rule.
_HARMLESS = re.compile(
    r"\W*(name|title|id|authors?|description|comments?|notes?|source|url|licen[cs]e|date|created"
    r"|version|schema|seed|difficulty|n|m|size|width|height|((n|num|number)_?)?(colou?rs|pieces))",
    re.I,
)


def with_extras(puzzle: Puzzle, data: dict[str, Any], known: Collection[str]) -> Puzzle:
    """Return the puzzle with the `hints` in `data` added as pins, and unknown keys noted.

    Each key that is not in `known`, and might be a rule, is named in an assumption.
    """
    hints = data.get("hints")
    if isinstance(hints, list) and all(map(_is_hint, hints)):
        pins = [_pin(puzzle, hint, number) for number, hint in enumerate(hints, 1)]
        puzzle, known = puzzle.with_pins(pins), [*known, "hints"]
    others = (
        key
        for key, value in data.items()
        if key.lower() not in known and value not in (None, [], {})
    )
    notes = unknown_name_notes("key", [key for key in others if not _HARMLESS.fullmatch(key)])
    source = puzzle.source._replace(assumptions=(*puzzle.source.assumptions, *notes))
    return replace(puzzle, source=source) if notes else puzzle


def _is_hint(hint: object) -> bool:
    return isinstance(hint, dict) and hint.keys() >= {"pos", "piece"}


def _pin(puzzle: Puzzle, hint: dict[str, Any], number: int) -> Pin:
    """Convert a hint in the format of eternity2.dev to a Pin.

    The hint's cell and piece count from 0, and its turns are clockwise. `number` names it in
    errors.
    """

    def whole(key: str, bound: int) -> int:
        found = re.fullmatch(r"([0-9]{1,9})(\.0*)?", str(hint[key]))
        if not found or int(found[1]) >= bound:
            raise InvalidPuzzle(f"hint {number} needs a {key} from 0 to {bound - 1}")
        return int(found[1])

    row, column = divmod(whole("pos", puzzle.rows * puzzle.columns), puzzle.columns)
    turns = whole("rot", 4) if "rot" in hint else None
    return Pin(whole("piece", len(puzzle.pieces)) + 1, row + 1, column + 1, turns)
