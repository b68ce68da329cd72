"""`progress.json`: what is laid, what fits and what doesn't, and how the last guide lay."""

import json
import re
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan.names import POSITION
from jigsaw_sat_plugins.vision.scan.serving.storage import OWN, Storage

VERSION = 3
_MOST_COUNT = 100_000  # as `--pieces` and the page have it
_FILE = "progress.json"

Place = tuple[int, int, int]  # a group's number, and a row and a column in that group
Seam = tuple[str, int, str, int]  # twice a piece's name, and a side, clockwise from its first


@dataclass(frozen=True)
class Layout:
    """What one solve hands on to the next: where each piece was seen, and where it was placed.

    A piece is named for where it was first seen.
    """

    positions: dict[str, str] = field(default_factory=dict)  # where each is seen now
    places: dict[str, Place] = field(default_factory=dict)
    degrees: dict[str, int] = field(default_factory=dict)  # that lay each piece that is on the lid
    taken_off: list[str] = field(default_factory=list)  # pieces that only a replaced picture shows
    digests: dict[str, str] = field(default_factory=dict)  # of the pictures, by their files
    sheets: dict[str, str] = field(default_factory=dict)  # the sheet that each of these repeats
    lid: str | None = None  # its digest
    lid_turns: int = 0  # from the lid's way up to that of the pieces on the table
    bearings: dict[str, int] = field(default_factory=dict)  # of the first sides, where seen now
    tops: dict[str, int] = field(default_factory=dict)  # the side on top, of each that is sure
    # For each loose piece that a picture now shows as laid, its name there.
    covered: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class State:
    """All of progress.json: the laid pieces, the user's turn of the puzzle, and the last layout."""

    laid: frozenset[str] = frozenset()
    turns: int = 0  # quarter turns that the user has given the puzzle
    layout: Layout = field(default_factory=Layout)
    count: int | None = None  # of the pieces, as the box says
    fits: tuple[Seam, ...] = ()  # that the user has laid
    misfits: tuple[Seam, ...] = ()  # that the user has tried in vain


class Progress:
    """The stored State, which threads may change. A tick is on the disk before it is answered."""

    def __init__(self, storage: Storage) -> None:
        self._storage, self._lock = storage, threading.Lock()
        self.state = _loaded(storage)
        self._revision = time.time_ns() // 1000  # it only grows, across a restart too

    def data(self) -> dict[str, Any]:
        """Return the ticks for the page, which keeps those of the highest `revision`."""
        with self._lock:
            laid = sorted(self.state.laid.union(self.state.layout.covered))
            return _facts(self.state) | {"laid": laid, "revision": self._revision}

    def tick(self, name: str, is_laid: bool, seams: Collection[Seam] = ()) -> None:
        """Mark the named piece as laid, with these seams, or as not laid, and store that."""
        with self._lock:
            laid = self.state.laid | {name} if is_laid else self.state.laid - {name}
            fits = (*(it for it in self.state.fits if name not in it[::2]), *[*seams] * is_laid)
            self._store(replace(self.state, laid=laid, fits=fits))

    def rule_out(self, seams: Collection[Seam], is_out: bool) -> None:
        """Mark some seams as tried in vain, or take that back, and store it."""
        with self._lock:
            misfits = [it for it in self.state.misfits if it not in seams] + [*seams] * is_out
            self._store(replace(self.state, misfits=tuple(misfits)))

    def turn_to(self, turns: int) -> None:
        """Store how many quarter turns the user has given the puzzle."""
        with self._lock:
            self._store(replace(self.state, turns=turns % 4))

    def set_count(self, count: int | None) -> None:
        """Store the number of pieces on the box, or None if it is not known."""
        with self._lock:
            self._store(replace(self.state, count=count))

    def set_layout(self, layout: Layout, aliases: dict[str, str]) -> None:
        """Store a new layout. A tick of a piece's second name in `aliases` goes to its first.

        If that can't be written, it raises OSError, but still holds until the server stops.
        """
        with self._lock:
            laid = frozenset(aliases.get(name, name) for name in self.state.laid)
            if (state := replace(self.state, laid=laid, layout=layout)) != self.state:
                self.state, self._revision = state, self._revision + 1
                self._store(state)

    def _store(self, state: State) -> None:
        data = {"version": VERSION} | _facts(state)
        self._storage.write(_FILE, json.dumps(data | asdict(state.layout)).encode())
        self.state, self._revision = state, self._revision + 1


def is_count(value: object) -> bool:
    """Return whether a value may be stored as the number of pieces on the box."""
    return value is None or (type(value) is int and 0 < value <= _MOST_COUNT)


def seams_in(value: Any) -> tuple[Seam, ...]:
    """Return the seams in a list from JSON. It raises ValueError or TypeError if there is none."""
    return tuple(
        (*_side(*it[:2]), *_side(*it[2:]))
        for it in (_checked(it, list) for it in _checked(value, list))
    )


def _facts(state: State) -> dict[str, Any]:
    """Return what the user has told of the puzzle, as the file and the page have it."""
    tried = {"fits": state.fits, "misfits": state.misfits}
    return {"laid": sorted(state.laid), "turns": state.turns, "count": state.count, **tried}


def _loaded(storage: Storage) -> State:
    """Read progress.json, or return an empty State if there is none.

    It raises InvalidPuzzle if the file is damaged, or of a newer version.
    """
    path = storage.root / OWN / _FILE
    try:
        if (content := storage.read(_FILE)) is None:
            if not (path.is_symlink() or path.exists()):
                return State()
            raise ValueError("it is a link, or no file")
        stored = json.loads(content)
        if (version := _checked(stored["version"], int)) <= VERSION:
            return _state(stored)
        cause = f"it has version {version}, which needs a newer jigsaw-sat"
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        cause = f"it is damaged ({error}): correct it, or move it away to start with no ticks"
    raise js.InvalidPuzzle(cause, source=str(path))


def _state(stored: dict[str, Any]) -> State:
    """Return the State in the file's data. Only `laid` and `turns` are in every version."""

    def table(key: str, value_of: Callable[[Any], Any]) -> dict[str, Any]:
        return {name: value_of(it) for name, it in _checked(stored.get(key, {}), dict).items()}

    layout = Layout(
        table("positions", _position),
        table("places", lambda place: _place(*place)),
        table("degrees", partial(_checked, expected=int)),
        [*map(_position, _checked(stored.get("taken_off", []), list))],
        table("digests", partial(_matching, re.compile("[0-9a-f]{32}"))),
        table("sheets", partial(_checked, expected=str)),
        stored.get("lid") and _checked(stored["lid"], str),
        _checked(stored.get("lid_turns", 0), int) % 4,
        table("bearings", partial(_checked, expected=int)),
        table("tops", partial(_checked, expected=int)),
        table("covered", _position),
    )
    laid = frozenset(map(_position, _checked(stored["laid"], list)))
    if not is_count(count := stored.get("count")):
        raise ValueError(f"{count!r:.40} is no number of pieces")
    fits, misfits = (seams_in(stored.get(key, [])) for key in ("fits", "misfits"))
    return State(laid, _checked(stored["turns"], int) % 4, layout, count, fits, misfits)


def _checked(value: Any, expected: type) -> Any:
    """Return the value if it has exactly the expected type, and else raise ValueError."""
    if type(value) is not expected:
        raise ValueError(f"{value!r:.40} is no {expected.__name__}")
    return value


def _matching(pattern: re.Pattern[str], value: Any) -> str:
    """Return the value if it is a string that matches the pattern, and else raise ValueError."""
    if not pattern.fullmatch(text := _checked(value, str)):
        raise ValueError(f"{value!r:.40} has the wrong form")
    return str(text)


_position = partial(_matching, POSITION)


def _side(name: Any, side: Any) -> tuple[str, int]:
    return _position(name), _checked(side, int) % 4


def _place(group: Any, row: Any, column: Any) -> Place:
    return _checked(group, int), _checked(row, int), _checked(column, int)
