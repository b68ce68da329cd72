"""The pictures in the served folder. Each new one gets a number, and none is ever deleted."""

import itertools
import re
import shutil
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import jigsaw_sat as js
from jigsaw_sat_plugins.vision import images
from jigsaw_sat_plugins.vision.scan.names import sheet_name
from jigsaw_sat_plugins.vision.scan.serving.storage import OWN, Storage, close_safely

# What a picture shows, and its subfolder. One of a single piece is looked up, and is no sheet.
FRONT, BACK, LID, PIECE = "front", "back", "lid", "piece"
_SUBFOLDERS = {FRONT: "", BACK: "backs", LID: "lid", PIECE: f"{OWN}/looked-up"}
_ENDINGS = {"JPEG": ".jpg", "MPO": ".jpg", "HEIF": ".heic"}
_ENDINGS |= {name: f".{name.lower()}" for name in ("PNG", "TIFF", "WEBP", "AVIF")}


def name_of(file: str) -> str:
    """Return the name that a file shares with its retakes, such as "sheet 3" for 3-2.jpg."""
    name = sheet_name(file)
    return name if name != file else re.sub(r" \(take \d+\)$", "", Path(file).stem)


class Picture(NamedTuple):
    """A picture file in the served folder, and the role that it has."""

    role: str  # FRONT, BACK, LID or PIECE
    path: Path

    @property
    def name(self) -> str:
        """The name that the picture shares with its retakes, such as "sheet 3"."""
        return LID if self.role == LID else name_of(self.path.name)


class Folder:
    """The pictures in the served folder, by role: adding, replacing and restoring them."""

    def __init__(self, storage: Storage, lid: str | None = None) -> None:
        """Use the pictures in `storage`. `lid` is a file to use until the folder has a lid."""
        self._storage, self._lock = storage, threading.RLock()
        self._given_lid = Picture(LID, Path(lid)) if lid else None

    def pictures(self, role: str, *, replaced: bool = False) -> list[Picture]:
        """Return the pictures of a role that are in use; with `replaced`, those set aside."""
        lid = self._given_lid.path.resolve() if self._given_lid and role != LID else None
        with self._lock, suppress(js.InvalidPuzzle):
            if (place := self._storage.root / _subfolder(role, replaced)).is_dir():
                paths = map(Path, images.files_in(str(place)))
                return [Picture(role, it) for it in paths if it.is_file() and it.resolve() != lid]
        return []

    def lid(self) -> Picture | None:
        """Return the folder's own lid, or else the one that was given, or None."""
        return [self._given_lid, *self.pictures(LID)][-1]

    def in_use(self) -> list[Picture]:
        return [*self.pictures(FRONT), *self.pictures(BACK), *filter(None, [self.lid()])]

    def left_out(self, role: str) -> list[Picture]:
        """Return the last picture of each sheet, or of the lid, that has none in use."""
        in_use = {it.name for it in self.pictures(role)}
        replaced = sorted(self.pictures(role, replaced=True), key=_take)
        return [*{it.name: it for it in replaced if it.name not in in_use}.values()]

    def add(self, role: str, content: IO[bytes], instead_of: str | None = None) -> Picture:
        """Save a new picture in a role, and set aside the file `instead_of`, or an older lid."""
        with self._storage.draft() as (draft, file):
            shutil.copyfileobj(content, file)
            close_safely(file)
            if not (ending := _ENDINGS.get(images.checked_format(str(draft)))):
                raise js.InvalidPuzzle("this format is not taken: send a JPEG, HEIC or PNG")
            return self._name(draft, role, ending, instead_of)

    def leave_out(self, role: str, file: str) -> None:
        """Stop using a picture, by moving its file in among the replaced ones."""
        with self._lock:
            for picture in self._called(role, file):
                self._move(picture, aside=True)

    def earlier(self, picture: Picture) -> Picture | None:
        """Return the replaced take of a sheet that came before this picture.

        If the picture is the first take, it is the last replaced one; with no other take, None.
        """
        replaced = self.pictures(picture.role, replaced=True)
        takes = sorted((it for it in replaced if it.name == picture.name), key=_take)
        return [None, *takes, *(it for it in takes if _take(it) < _take(picture))][-1]

    def put_back(self, role: str, file: str) -> None:
        """Use a replaced picture again, in place of any other take of its sheet."""
        with self._lock:
            for picture in self._called(role, file, replaced=True):
                for other in self._replaced_by(role, file):
                    self._move(other, aside=True)
                self._move(picture, aside=False)

    def change_role(self, role: str, file: str, new_role: str) -> None:
        """Move a picture to another role. A picture that it had replaced is put back."""
        with self._lock:
            for picture in self._called(role, file):
                self._storage.subfolder(_subfolder(role))  # it may be a link
                self._name(picture.path, new_role, picture.path.suffix, None)
                if earlier := self.earlier(picture):
                    self._move(earlier, aside=False)

    def _called(self, role: str, file: str, *, replaced: bool = False) -> list[Picture]:
        """Return the picture of a role that has this file name, in a list that may be empty."""
        return [it for it in self.pictures(role, replaced=replaced) if it.path.name == file]

    def _name(self, file: Path, role: str, ending: str, instead_of: str | None) -> Picture:
        """Move a file in among the pictures, and move aside the one that it replaces."""
        with self._lock:
            if old := self._replaced_by(role, instead_of):
                self._storage.subfolder(_subfolder(role, replaced=True))  # so that it can be moved
            name = self._free_stem(role, old[0] if old and role != LID else None) + ending
            path = file.rename(self._storage.subfolder(_subfolder(role)) / name)
            for picture in old:  # only now, so that a kill leaves at least one
                self._move(picture, aside=True)
        return Picture(role, path)

    def _replaced_by(self, role: str, file: str | None) -> list[Picture]:
        """Return the pictures that a retake of this file replaces. It may have been retaken."""
        pictures, name = self.pictures(role), LID if role == LID else file and name_of(file)
        is_same = [it for it in pictures if role != LID and it.path.name == file]
        return is_same or [it for it in pictures if it.name == name]

    def _free_stem(self, role: str, retaken: Picture | None) -> str:
        """Return an unused file stem: the next number, or for a retake of 3.jpg, 3-2."""
        taken = {it.path.stem for it in self.pictures(role) + self.pictures(role, replaced=True)}
        if retaken:
            number = re.fullmatch(r"sheet (\d+)", retaken.name)
            stems = (
                f"{number[1]}-{n}" if number else f"{retaken.name} (take {n})"
                for n in itertools.count(2)
            )
            return next(stem for stem in stems if stem not in taken)
        numbers = (it.partition("-")[0] for it in taken)
        return str(
            1 + max((int(it) for it in numbers if it.isdecimal() and len(it) < 5), default=0)
        )

    def _move(self, picture: Picture, *, aside: bool) -> None:
        """Move a picture's file in among the replaced ones, or back, and overwrite nothing."""
        self._storage.subfolder(_subfolder(picture.role, not aside))  # it may be a link
        place, name = self._storage.subfolder(_subfolder(picture.role, aside)), picture.path.name
        names = itertools.chain([name], (f"{n} {name}" for n in itertools.count(2)))
        picture.path.rename(next(place / it for it in names if not (place / it).exists()))


def _subfolder(role: str, replaced: bool = False) -> str:
    return "replaced/" * replaced + _SUBFOLDERS[role]


def _take(picture: Picture) -> list[str | int]:
    """Return a key that sorts 3.jpg before 3-2.jpg."""
    return images.natural(picture.path.stem)
