"""Reading and solving in the background, as pictures arrive.

One thread reads, which bounds the memory. Another solves, and takes in all the pictures that came
while its last solve ran. No request waits for either, but for the one that looks up a piece.
"""

import hashlib
import logging
import threading
import time
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import jigsaw_sat as js
from jigsaw_sat_plugins.vision import images
from jigsaw_sat_plugins.vision.images import Page
from jigsaw_sat_plugins.vision.scan.detection.collection import gathered
from jigsaw_sat_plugins.vision.scan.detection.sheets import Sheet
from jigsaw_sat_plugins.vision.scan.output import guide
from jigsaw_sat_plugins.vision.scan.serving.cache import Cache
from jigsaw_sat_plugins.vision.scan.serving.cards import Cards
from jigsaw_sat_plugins.vision.scan.serving.folder import PIECE, Folder, Picture
from jigsaw_sat_plugins.vision.scan.serving.lookup import Finder
from jigsaw_sat_plugins.vision.scan.serving.progress import Progress, Seam
from jigsaw_sat_plugins.vision.scan.serving.update import Update

_log = logging.getLogger("jigsaw_sat.scan")
_START = "Take a picture of the first sheet."


class BackgroundSolver:
    """The latest guide and cards of a served folder, and the threads that keep them up to date."""

    def __init__(
        self, folder: Folder, progress: Progress, cache: Cache, size: tuple[int, int] | None
    ) -> None:
        """Start to solve what the folder has. Until that is done, the last guide is shown."""
        self.folder, self.progress, self._cache, self.size = folder, progress, cache, size
        # `jpegs` has all that the page may fetch, by a digest.
        shown, self.jpegs = cache.shown() or ({"summary": _START}, {})
        self.guide: dict[str, Any] | None = shown.get("guide")
        self.summary: str = shown["summary"]
        self.cards = Cards(folder, shown.get("cards", {}))
        self._trouble: str | None = None
        self._finder = lru_cache(1)(lambda path, _: Finder(path, size))
        self._reader = ThreadPoolExecutor(1)
        self._reads: dict[Picture, tuple[int, Future[list[Sheet]]]] = {}  # with the file's time
        self._asked = self._done = time.time_ns() // 10**6  # so no round repeats after a restart
        self._changed = threading.Condition()
        self.ask()
        threading.Thread(target=self._keep_solving, daemon=True).start()

    def state(self) -> dict[str, Any]:
        """Return what a phone polls for: the ticks, any trouble, and whether a solve is running.

        The phone fetches the guide when `round` changes, and the cards when `cards` does.
        """
        own = {"round": self._done, "cards": self.cards.revision, "trouble": self._trouble}
        return own | {"is_busy": self._done < self._asked} | self.progress.data()

    def ask(self) -> None:
        """Ask the background threads to read any new pictures and solve again, without waiting."""
        with self._changed:
            for picture in self.folder.in_use():
                self._read(picture)
            self._asked += 1
            self.cards.revision += 1
            self._changed.notify_all()

    def tick(self, name: str, is_laid: bool, seams: tuple[Seam, ...]) -> None:
        """Mark a piece as laid or not, and solve again if a retake dropped a piece now laid."""
        self.progress.tick(name, is_laid, seams)
        if is_laid and name not in self._shown_pieces():
            self.ask()

    def look_up(self, content: IO[bytes]) -> dict[str, Any]:
        """Locate the pieces of one uploaded picture on the lid, and return a guide to them."""
        if not (lid := self.folder.lid()):
            raise js.InvalidPuzzle("add the lid first")
        path = str(self.folder.add(PIECE, content).path)

        def located() -> dict[str, Any]:
            found = gathered([*map(self._cache.sheet, images.pages_of(path))], [])
            return self._finder_for(lid).answer(found, self.progress.state.count, self._publish)

        return self._reader.submit(located).result()

    def stop(self, seconds: float) -> bool:
        """Take no more work, and return whether both threads are idle within so many seconds."""
        last = self._reader.submit(lambda: None)  # it is done once all earlier reads are
        with self._changed:
            is_idle = self._changed.wait_for(lambda: self._done == self._asked, seconds)
        with suppress(TimeoutError):
            last.result(seconds * is_idle)
        self._reader.shutdown(wait=False, cancel_futures=True)
        return is_idle and last.done() and not last.cancelled()

    def _finder_for(self, lid: Picture) -> Finder:
        """Return what is known of a lid. It is kept until another file or content is the lid."""
        return self._finder(str(lid.path), lid.path.stat().st_ctime_ns)

    def _read(self, picture: Picture) -> "Future[list[Sheet]]":
        """Return a future of a picture's sheets, and read the file if it is new or changed."""
        with self._changed:
            changed = 0
            with suppress(FileNotFoundError):
                changed = picture.path.stat().st_ctime_ns
            if (known := self._reads.get(picture)) and known[0] != changed:
                self.cards.forget(picture)
            if not known or known[0] != changed:
                self._reads[picture] = changed, self._reader.submit(self._read_now, picture)
            return self._reads[picture][1]

    def _sheets_of(self, picture: Picture) -> list[Sheet]:
        return self._read(picture).result()

    def _read_now(self, picture: Picture) -> list[Sheet]:
        """Return a picture's sheets, and fill its card. On failure, the card says why instead."""
        try:
            sheets = [*map(self._cache.sheet, images.pages_of(str(picture.path)))]
            self.cards.show(picture, sheets, self._publish)
        except Exception as error:  # one picture must not hold up the others
            is_known = isinstance(error, js.InvalidPuzzle)
            self.cards.refuse(picture, getattr(error, "cause", "") if is_known else repr(error))
            return []
        return sheets

    def _read_again(self, page: Page, share: float | None) -> Sheet:
        """Read a sheet at a given scale on the reading thread, and wait for it."""
        return self._reader.submit(self._cache.sheet, page, share).result()

    def _shown_pieces(self) -> set[str]:
        pieces = (piece["name"] for piece in self.guide["pieces"]) if self.guide else ()
        return {*pieces, *self.progress.state.layout.covered}

    def _publish(self, jpeg: bytes) -> str:
        """Keep a JPEG for the page to fetch, and return its relative address."""
        self.jpegs[name := hashlib.sha256(jpeg).hexdigest()[:24]] = jpeg
        return f"pictures/{name}.jpg"

    def _keep_solving(self) -> None:
        """Run the solving thread: solve whenever asked, and store what the page then shows."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._done < self._asked)
                asked = self._asked
            old = self.guide
            try:
                self._solve()
            except CancelledError:  # the server is stopping
                return
            except FileNotFoundError:  # a picture has just been moved, and the next round knows
                pass
            except js.InvalidPuzzle as error:
                if asked == self._asked:  # likewise
                    self.guide, self.summary = None, guide.sentence(error.cause)
            except Exception as error:  # the pictures are safe, and the next may well be solved
                _log.exception("the solve failed")
                self.summary = f"These pictures could not be solved: {error!r}."
            if old and old["board"] != (self.guide or {}).get("board"):
                self.jpegs.pop(Path(old["board"]["picture"]).stem, None)
            shown = {"guide": self.guide, "summary": self.summary, "cards": self.cards.stored()}
            self._cache.keep_shown(shown, self.jpegs)
            with self._changed:
                self._done = asked
                self._changed.notify_all()

    def _solve(self) -> None:
        """Solve the folder once, and update the guide, the cards and the stored layout."""
        state = self.progress.state
        update = Update(self.folder, state, self._cache, self._sheets_of, self._read_again)
        self.cards.remark(update.remarks)
        if update.is_empty:
            self.guide, self.summary = None, _START
            return
        new, layout = update.solve(self.size, self._finder_for, self._publish)
        self.cards.remark(update.remarks)
        try:
            self.progress.set_layout(layout, update.tracker.aliases)
            self._trouble = None
        except OSError as error:
            self._trouble = f"The computer can't save the progress: {error.strerror}."
        self.guide, self.summary = new, new["summaries"][new["turns"]]
        if self.progress.state.laid - state.laid - self._shown_pieces():  # as in `tick`
            self.ask()
