"""Reading and solving in the background, as pictures arrive.

A new sheet is read at once, by the request that brings it. The solve follows in one thread, and
takes in all the pictures that came while the last one ran.
"""

import hashlib
import logging
import re
import threading
import time
from itertools import product
from pathlib import Path
from typing import IO, Any

import jigsaw_sat as js
from jigsaw_sat_plugins.scan.finding.gathering import Gathered, gathered
from jigsaw_sat_plugins.scan.finding.judging import judged, why_no_piece
from jigsaw_sat_plugins.scan.finding.sheets import Sheet
from jigsaw_sat_plugins.scan.serving import retakes
from jigsaw_sat_plugins.scan.serving.folder import BACK, FRONT, LID, PIECE, Folder
from jigsaw_sat_plugins.scan.serving.ticks import Ticks
from jigsaw_sat_plugins.scan.showing import guide
from jigsaw_sat_plugins.scan.solving import NO_FRONTS, LidPicture, read_lid, solved

_log = logging.getLogger("jigsaw_sat.scan")
_START = "Take a picture of the first sheet."


class BackgroundSolver:
    def __init__(self, folder: Folder, lid: str | None, size: tuple[int, int] | None) -> None:
        """Start to solve what the folder has. `lid` serves until the folder has a lid."""
        self.folder, self.ticks = folder, Ticks(folder.own / "progress.json")
        self._lid, self._size = lid, size
        self.guide: dict[str, Any] | None = None
        self.summary = _START
        self.jpegs: dict[str, bytes] = {}  # all that the page may fetch, by a digest
        self._read: dict[str, list[Sheet]] = {}
        self._cards: dict[str, dict[str, Any]] = {}
        self._notes: dict[str, str] = {}
        self._asked = self._done = time.time_ns() // 10**6  # so no round repeats after a restart
        self._changed, self._reading = threading.Condition(), threading.Lock()
        self._ask()
        threading.Thread(target=self._keep_solving, daemon=True).start()

    def state(self) -> dict[str, Any]:
        """What a phone asks for every few seconds. It fetches the rest when `round` changes."""
        return {"round": self._done, "is_busy": self._done < self._asked, **self.ticks.data()}

    def pictures(self) -> dict[str, Any]:
        paths = self._paths(FRONT) + self._paths(BACK)
        cards = [
            self._cards[it] | {"note": self._notes.get(it)} for it in paths if it in self._cards
        ]
        return {"cards": cards, "has_lid": bool(self._lid_path()), "summary": self.summary}

    def add(self, kind: str, content: IO[bytes], instead_of: str | None) -> None:
        path = self.folder.add(kind, content, instead_of)
        self._ask()
        if kind != LID:
            self._sheets(path, kind)

    def leave_out(self, kind: str, name: str) -> None:
        self.folder.leave_out(kind, name)
        self._ask()

    def look_up(self, content: IO[bytes]) -> dict[str, Any]:
        """A guide to the pieces of one picture, on the lid alone."""
        if (lid := self._lid_pixels()) is None:
            raise js.InvalidPuzzle("add the lid first")
        sheets = self.folder.sheets(self.folder.add(PIECE, content))
        result = solved(gathered(sheets, []), None, lid, _log.info)
        return guide.data(result, self._publish) | {"fault": result.lid_fault}

    def _sheets(self, path: str, kind: str) -> list[Sheet]:
        with self._reading:  # one at a time bounds the memory, and none is read twice
            if path not in self._read:
                card: dict[str, Any] = {"file": Path(path).name, "name": _name(path, kind)}
                try:
                    sheets = self.folder.sheets(path)
                    [first, *_] = seen = judged(sheets)
                    card |= guide.sheet_data(first, self._publish)
                    card["pieces"] = [guide.find_data(it) for it in first.pieces]
                    card["count"] = sum(len(it.pieces) for it in seen)
                    card["fault"] = None if card["count"] else guide.sentence(why_no_piece(seen))
                except js.InvalidPuzzle as error:
                    sheets, card["fault"] = [], f"This file is no use: {error.cause}."
                self._read[path], self._cards[path] = sheets, card | {"kind": kind}
            return self._read[path]

    def _paths(self, kind: str) -> list[str]:
        lid = self._lid and Path(self._lid).resolve()
        return [it for it in self.folder.pictures(kind) if Path(it).resolve() != lid]

    def _replaced(self) -> list[Sheet]:
        """The replaced pictures whose pieces are ticked, or are still shown on a phone."""
        shown = [it["name"] for it in self.guide["pieces"]] if self.guide else []
        files = {name.partition("/")[0] for name in (*self.ticks.laid, *shown)}
        paths = (it for it in self.folder.pictures(f"replaced/{FRONT}") if Path(it).name in files)
        return [sheet for path in paths for sheet in judged(self.folder.sheets(path))]

    def _lid_path(self) -> str | None:
        return [self._lid, *self.folder.pictures(LID)][-1]

    def _lid_pixels(self) -> LidPicture | None:
        return read_lid(path) if (path := self._lid_path()) else None

    def _publish(self, jpeg: bytes) -> str:
        self.jpegs[name := hashlib.sha256(jpeg).hexdigest()[:24]] = jpeg
        return f"pictures/{name}.jpg"

    def _ask(self) -> None:
        with self._changed:
            self._asked += 1
            self._changed.notify()

    def _keep_solving(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._done < self._asked)
                asked = self._asked
            try:
                self._solve()
            except js.InvalidPuzzle as error:
                self.guide, self.summary = None, guide.sentence(error.cause)
            except Exception as error:  # the pictures are safe, and the next may well be solved
                _log.exception("the solve failed")
                self.summary = f"These pictures could not be solved: {error!r}."
            self._done = asked

    def _solve(self) -> None:
        fronts, backs = (
            [sheet for it in self._paths(kind) for sheet in self._sheets(it, kind)]
            for kind in (FRONT, BACK)
        )
        replaced, renamed = self._replaced(), dict[str, str]()
        for before, after in product(replaced, fronts):
            if _name(before.page.path, FRONT) == _name(after.page.path, FRONT):
                renamed |= retakes.new_names(before, *judged([after]))
        fronts += retakes.remnants(replaced, self.ticks.laid - renamed.keys())
        found = gathered(fronts, backs) if fronts else Gathered([], {}, [it.page for it in backs])
        self._notes = {it.path: guide.sentence(NO_FRONTS) for it in found.unmatched}
        by_page = {sheet.page: sheet for sheet in fronts}
        for page, used in found.repeated.items():
            self._notes[page.path] = f"Left out: it repeats {_name(used.path, FRONT)}."
            if page in by_page:
                renamed |= retakes.new_names(*judged([by_page[page], by_page[used]]))
        if not fronts:
            self.guide, self.summary = None, _START
            return
        result = solved(found, self._size, self._lid_pixels(), _log.info)
        pages = (sheet.page for sheet in result.sheets)
        names = [_name(it.path, FRONT) + f", page {it.number}" * bool(it.number) for it in pages]
        old, new = self.guide, guide.data(result, self._publish, names)
        self.ticks.rename(renamed)
        is_begun = self.ticks.laid or self.ticks.turns
        if old and is_begun and (turns := retakes.turns_back(old, new, self.ticks.laid)):
            self.ticks.turn_to(self.ticks.turns + turns)
        self.guide, self.summary = new, new["summaries"][0]
        if old and old["board"] != new["board"]:
            self.jpegs.pop(Path(old["board"]["picture"]).stem, None)


def _name(path: str, kind: str) -> str:
    """A picture that was taken here goes by its number, and any other by its file."""
    number = re.fullmatch(r"(\d{1,3})(-\d+)?", Path(path).stem)
    return f"{'backs' if kind == BACK else 'sheet'} {number[1]}" if number else Path(path).name
