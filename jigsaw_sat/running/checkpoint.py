"""The checkpoint: an SQLite file of a split search's cubes, from which the search resumes.

Each change is one transaction that replaces a row with others. At every moment the rows cover each
board once: their shares add up to exactly 1, which is checked on opening. The file's format calls a
cube a part.
"""

import errno
import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from typing import Any, NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.running.fingerprint import digest, fingerprint

VERSION = 2  # it is written only where no symmetry is broken, which version 1 can't say

_APPLICATION_ID = b"JSAT"

# The checkpoints that this process has open. It must not open one twice, since closing either
# handle would drop the lock of both.
_open_here: dict[str, object] = {}


class Cube(NamedTuple):
    """One share of a split search: the boards whose first cells hold the tiles of `prefix`."""

    prefix: tuple[int, ...]
    # The cube's share of the search is 1 / one_in.
    one_in: int
    # Its results, as the task stores them: a list of two items. None until it is finished.
    record: Sequence[Any] | None = None


class Checkpoint:
    """An open checkpoint file, which stays locked until `close`.

    `order` is the order in which the search fixes cells, and is empty if the file is new.
    `kept_tiles` says how the symmetry was broken: see `Symmetry`. It is empty if the search counts
    all boards. `cubes` are those that the file held on opening.
    """

    def __init__(self, path: str | os.PathLike[str], puzzle: Puzzle, question: str) -> None:
        """Open or create the file at `path`, lock it, and load any search that it holds.

        `question` is a noun for what the cubes record: "count" or "list". Raise InvalidPuzzle if
        the file is in use, is damaged, or belongs to another puzzle or question.
        """
        self._path = os.fspath(path)
        self._question = question
        self._fingerprint = fingerprint(puzzle)
        self.order: list[int] = []
        self.kept_tiles: list[int] = []
        self.cubes: list[Cube] = []
        self._real_path = os.path.realpath(path)
        if _open_here.setdefault(self._real_path, self) is not self:
            raise self._refusal("is in use by another run")
        with ExitStack() as opening, self._translating_errors():
            opening.callback(_open_here.pop, self._real_path)
            self._refuse_foreign_file()
            self._db = sqlite3.connect(
                self._real_path, timeout=0, isolation_level=None, check_same_thread=False
            )
            opening.callback(self._db.close)
            self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
            self._db.execute("BEGIN EXCLUSIVE")
            if self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._load()
            self._db.execute("ROLLBACK")
            self._closing = opening.pop_all()

    def begin(self, order: Sequence[int], whole: Cube) -> None:
        """Create a new checkpoint's tables, with this cell order and the single cube `whole`."""
        about = {"puzzle": self._fingerprint, "question": self._question}
        search = json.dumps({**about, "order": list(order), "kept_tiles": self.kept_tiles})
        with self._transaction():
            self._db.execute(f"PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)}")
            self._db.execute(f"PRAGMA user_version = {1 if self.kept_tiles else VERSION}")
            self._db.execute("CREATE TABLE search (data TEXT, digest TEXT)")
            self._db.execute("CREATE TABLE parts (prefix TEXT PRIMARY KEY, data TEXT, digest TEXT)")
            self._db.execute("INSERT INTO search VALUES (?, ?)", (search, digest(search)))
            self._insert([whole])

    def replace(self, old: Cube, new: Sequence[Cube]) -> None:
        """Replace the stored cube `old` with the cubes `new`, in one transaction."""
        with self._transaction():
            self._db.execute("DELETE FROM parts WHERE prefix = ?", (json.dumps(old.prefix),))
            self._insert(new)

    def close(self) -> None:
        self._closing.close()

    def _insert(self, cubes: Sequence[Cube]) -> None:
        rows = [
            (json.dumps(cube.prefix), json.dumps([cube.one_in, *(cube.record or (None, []))]))
            for cube in cubes
        ]
        self._db.executemany(
            "INSERT INTO parts VALUES (?, ?, ?)", [(*row, digest("".join(row))) for row in rows]
        )

    def _load(self) -> None:
        """Read the stored search into this object. Raise InvalidPuzzle if it can't be used."""
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if not 1 <= version <= VERSION:
            readable = f"this release reads up to {VERSION}"
            raise self._refusal(f"has format version {version}, and {readable}")
        searches = self._db.execute("SELECT data, digest FROM search").fetchall()
        rows = self._db.execute("SELECT prefix, data, digest FROM parts ORDER BY rowid").fetchall()
        if (
            self._db.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
            or len(searches) != 1
            or any(digest("".join(map(str, row[:-1]))) != row[-1] for row in searches + rows)
        ):
            raise self._refusal("is damaged")
        search = json.loads(searches[0][0])
        if search["puzzle"] != self._fingerprint:
            raise self._refusal("belongs to another puzzle, or to other rules")
        if search["question"] != self._question:
            raise self._refusal(f"belongs to a {search['question']} of this puzzle's solutions")
        for prefix, data, _ in rows:
            one_in, *record = json.loads(data)
            self.cubes.append(Cube(tuple(json.loads(prefix)), one_in, record[0] and record))
        shares = Counter(cube.one_in for cube in self.cubes)
        if sum(Fraction(cubes, one_in) for one_in, cubes in shares.items()) != 1:
            raise self._refusal("is damaged: parts of the search are missing")
        self.order, self.kept_tiles = search["order"], search["kept_tiles"]

    def _refuse_foreign_file(self) -> None:
        """Raise InvalidPuzzle if the file has content but lacks a checkpoint's header.

        This comes before SQLite sees the file, since even opening another program's database may
        change it.
        """
        try:
            with open(self._path, "rb") as file:
                header = file.read(72)
        except FileNotFoundError:
            return
        except OSError as error:
            raise self._refusal(f"can't be read: {error.strerror}") from None
        if header and header[68:] != _APPLICATION_ID:
            raise self._refusal("is damaged, or is not a checkpoint")

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._translating_errors(), self._db:
            self._db.execute("BEGIN EXCLUSIVE")
            yield

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        """Turn SQLite's errors in the block into InvalidPuzzle, or OSError for a disk fault."""
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                raise self._refusal("is in use by another run") from None
            if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
                raise InvalidPuzzle(f"can't be written: {error}", source=self._path) from None
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                full = name == "SQLITE_FULL"
                cause = "the disk is full; make room" if full else "an I/O error; see to the disk"
                cause += ", and the same command carries on"
                raise OSError(errno.ENOSPC if full else errno.EIO, cause, self._path) from None
            raise self._refusal(f"is damaged ({error})") from None

    def _refusal(self, why: str) -> InvalidPuzzle:
        """Return the error that refuses this file. `why` follows the words "the checkpoint"."""
        return InvalidPuzzle(f"the checkpoint {why}; it is left as it is", source=self._path)
