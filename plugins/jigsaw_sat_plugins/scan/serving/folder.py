"""The served folder: its pictures, and what was read from each.

Fronts lie in the folder itself. Each picture has a number for its name, and none is ever deleted.
"""

import hashlib
import itertools
import os
import shutil
import threading
import zipfile
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import IO

import numpy as np

import jigsaw_sat as js
from jigsaw_sat.plugin import whole_file
from jigsaw_sat_plugins import images
from jigsaw_sat_plugins.images import Page
from jigsaw_sat_plugins.scan.finding import corners
from jigsaw_sat_plugins.scan.finding.sheets import Find, Sheet, read_sheet

# The subfolder for each kind of picture. One of a single piece is looked up, and is no sheet.
FRONT, BACK, LID, PIECE = "", "backs", "lid", ".jigsaw-sat/looked-up"
_ENDINGS = {"JPEG": ".jpg", "MPO": ".jpg", "HEIF": ".heic"}
_ENDINGS |= {name: f".{name.lower()}" for name in ("PNG", "TIFF", "WEBP", "AVIF")}


class Folder:
    def __init__(self, path: str) -> None:
        self.path, self.own = Path(path), Path(path, ".jigsaw-sat")
        try:
            (self.own / "read").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise js.InvalidPuzzle(
                f"--serve needs a folder: {error.strerror}", source=path
            ) from None
        self._lock = threading.Lock()
        weights = files("jigsaw_sat_plugins.scan.finding").joinpath("pieces.onnx").read_bytes()
        self._reader = js.__version__.encode() + hashlib.sha256(weights).digest()

    def pictures(self, kind: str) -> list[str]:
        with suppress(js.InvalidPuzzle):
            if (place := self.path / kind).is_dir():
                return images.files_in(str(place))
        return []

    def add(self, kind: str, content: IO[bytes], instead_of: str | None = None) -> str:
        """Keep a new picture, and move aside the one that it replaces. Gives its path."""
        draft = self.own / f"{os.urandom(8).hex()}.upload"
        try:
            with whole_file(draft, binary=True) as file:
                shutil.copyfileobj(content, file)
            ending = _ENDINGS.get(images.checked_format(str(draft)))
            if not ending:
                raise js.InvalidPuzzle(
                    "this kind of picture is not taken: send a JPEG, HEIC or PNG"
                )
            with self._lock:
                return self._named(draft, kind, ending, instead_of)
        finally:
            draft.unlink(missing_ok=True)

    def _named(self, draft: Path, kind: str, ending: str, instead_of: str | None) -> str:
        """A retake of 3.jpg is 3-2.jpg. It is in place before the old one goes, for a kill."""
        pictures, earlier = ([*map(Path, self.pictures(it))] for it in (kind, f"replaced/{kind}"))
        replaced = [it for it in pictures if kind == LID or it.name == instead_of]
        taken = {it.stem for it in pictures + earlier}
        if replaced and kind != LID:
            first = replaced[0].stem
            first = first.partition("-")[0] if first[0].isdigit() else first
            stem = next(it for n in itertools.count(2) if (it := f"{first}-{n}") not in taken)
        else:
            numbers = (it.partition("-")[0] for it in taken)
            stem = str(1 + max((int(it) for it in numbers if it.isdecimal()), default=0))
        (self.path / kind).mkdir(exist_ok=True)
        path = draft.rename(self.path / kind / f"{stem}{ending}")
        for old in replaced:
            self._set_aside(old, kind)
        return str(path)

    def leave_out(self, kind: str, name: str) -> None:
        with self._lock:
            for path in (it for it in map(Path, self.pictures(kind)) if it.name == name):
                self._set_aside(path, kind)

    def _set_aside(self, old: Path, kind: str) -> None:
        (aside := self.path / "replaced" / kind).mkdir(parents=True, exist_ok=True)
        names = itertools.chain([old.name], (f"{n} {old.name}" for n in itertools.count(2)))
        old.rename(next(aside / name for name in names if not (aside / name).exists()))

    def sheets(self, path: str) -> list[Sheet]:
        """What lies on a picture. It is read once, and kept under a digest of its content."""
        digest = hashlib.sha256(self._reader + Path(path).read_bytes()).hexdigest()[:32]
        found = []
        for page in images.pages_of(path):
            kept = self.own / "read" / f"{digest}-{page.number or 1}.npz"
            try:
                found.append(_loaded(kept, page))
            except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
                found.append(read_sheet(page))
                _save(kept, found[-1])
        return found


def _save(path: Path, sheet: Sheet) -> None:
    with whole_file(path, binary=True) as file:
        np.savez(
            file,
            size=sheet.size,
            jpeg=np.frombuffer(sheet.jpeg, np.uint8),
            cover=np.frombuffer(sheet.cover_png, np.uint8),
            outlines=[it.outline for it in sheet.finds],
            clarities=[it.clarity for it in sheet.finds],
            faults=[it.fault or "" for it in sheet.finds],
        )


def _loaded(path: Path, page: Page) -> Sheet:
    with np.load(path) as kept:
        size, jpeg, cover = kept["size"].tolist(), kept["jpeg"].tobytes(), kept["cover"].tobytes()
        columns = kept["outlines"], kept["clarities"].tolist(), kept["faults"].tolist()
    finds = [
        Find(outline, corners.corners_of(outline), clarity, fault or None)
        for outline, clarity, fault in zip(*columns, strict=True)
    ]
    return Sheet(page, tuple(size), finds, jpeg, cover)
