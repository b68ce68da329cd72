"""Which pieces are laid, and how the puzzle is turned: `progress.json`."""

import json
import threading
from pathlib import Path
from typing import Any

import jigsaw_sat as js
from jigsaw_sat.plugin import whole_file

VERSION = 1


class Ticks:
    """The progress. Each change is on the disk before it is answered."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self.laid: frozenset[str] = frozenset()
        self.turns = 0
        self._renamed: dict[str, str] = {}
        if path.exists():
            self._load()

    def _load(self) -> None:
        try:
            stored = json.loads(self._path.read_bytes())
            if (version := stored["version"]) == VERSION:
                self.laid = frozenset(map(str, stored["laid"]))
                self.turns = int(stored["turns"]) % 4
                return
            cause = f"it has version {version!r}, which needs a newer jigsaw-sat"
        except (OSError, ValueError, KeyError, TypeError) as error:
            cause = f"it is damaged ({error}): correct it, or move it away to start with no ticks"
        raise js.InvalidPuzzle(cause, source=str(self._path))

    def data(self) -> dict[str, Any]:
        return {"laid": sorted(self.laid), "turns": self.turns}

    def tick(self, name: str, is_laid: bool) -> None:
        """Tick one piece. A phone may still know it by its name in an older picture."""
        with self._lock:
            self._change({self._renamed.get(name, name): is_laid}, self.turns)

    def turn_to(self, turns: int) -> None:
        with self._lock:
            self._change({}, turns % 4)

    def rename(self, renamed: dict[str, str]) -> None:
        """Move the ticks to the names that their pieces have in newer pictures."""
        with self._lock:
            self._renamed = {a: renamed.get(b, b) for a, b in self._renamed.items()} | renamed
            if moved := self.laid & renamed.keys():
                changes = dict.fromkeys(moved, False) | {renamed[it]: True for it in moved}
                self._change(changes, self.turns)

    def _change(self, laid: dict[str, bool], turns: int) -> None:
        now = frozenset(it for it in self.laid | laid.keys() if laid.get(it, True))
        with whole_file(self._path) as file:
            json.dump({"version": VERSION, "laid": sorted(now), "turns": turns}, file, indent=1)
        self.laid, self.turns = now, turns
