"""Which pieces are laid, and how the puzzle is turned: `progress.json`."""

import json
import threading
from pathlib import Path
from typing import Any

import jigsaw_sat as js
from jigsaw_sat.plugin import whole_file

VERSION = 1


class Ticks:
    """Each change is on the disk before it is answered. A phone sends only what it changed."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self.laid: frozenset[str] = frozenset()
        self.turns = 0
        if path.exists():
            self._load()

    def _load(self) -> None:
        try:
            stored = json.loads(self._path.read_bytes())
            if (version := stored["version"]) == VERSION:
                self.laid, self.turns = (
                    frozenset(map(str, stored["laid"])),
                    int(stored["turns"]) % 4,
                )
                return
            cause = f"it has version {version!r}, which needs a newer jigsaw-sat"
        except (OSError, ValueError, KeyError, TypeError) as error:
            cause = f"it is damaged ({error}): correct it, or move it away to start with no ticks"
        raise js.InvalidPuzzle(cause, source=str(self._path))

    def data(self) -> dict[str, Any]:
        return {"laid": sorted(self.laid), "turns": self.turns}

    def change(self, laid: dict[str, bool], turns: int | None = None) -> None:
        with self._lock:
            now = frozenset(it for it in self.laid | laid.keys() if laid.get(it, True))
            turns = self.turns if turns is None else turns
            with whole_file(self._path) as file:
                json.dump({"version": VERSION, "laid": sorted(now), "turns": turns}, file, indent=1)
            self.laid, self.turns = now, turns
