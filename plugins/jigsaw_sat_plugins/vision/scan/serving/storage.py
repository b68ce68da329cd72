"""Writing inside the served folder, and nowhere else.

The folder may come from someone else, so no symbolic link in it is followed to write.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import jigsaw_sat as js

OWN = ".jigsaw-sat"  # the subfolder for all but the user's pictures


class Storage:
    """The served folder, with safe reads and writes of the server's own files in it."""

    def __init__(self, path: str) -> None:
        """Create the folder at `path` if it is new. Raise InvalidPuzzle if that fails."""
        self.root = Path(path)
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            self.subfolder(OWN)
        except OSError as error:
            cause = f"--serve needs a folder that it can write to: {error.strerror}"
            raise js.InvalidPuzzle(cause, source=path) from None

    def subfolder(self, name: str) -> Path:
        """Return a subfolder that may be written to, and make it if it is new."""
        place = self.root
        for part in Path(name).parts:
            if (place := place / part).is_symlink():
                cause = f"{part} is a symbolic link, and nothing is written through one: remove it"
                raise js.InvalidPuzzle(cause, source=str(place))
            place.mkdir(exist_ok=True)
        return place

    def read(self, name: str) -> bytes | None:
        """Return the bytes of one of the server's own files, or None if it is missing or a link."""
        path = self.root / OWN / name
        return path.read_bytes() if path.is_file() and not path.is_symlink() else None

    def write(self, name: str, content: bytes) -> None:
        """Replace one of the server's own files atomically. A link in its place is replaced too."""
        path = Path(OWN, name)
        with self.draft() as (draft, file):
            file.write(content)
            close_safely(file)
            draft.replace(self.subfolder(str(path.parent)) / path.name)

    @contextmanager
    def draft(self) -> Iterator[tuple[Path, IO[bytes]]]:
        """Yield the path and open file of a new temporary file, which is removed unless renamed."""
        path = self.subfolder(OWN) / f"{os.urandom(8).hex()}.upload"
        try:
            with open(path, "xb") as file:
                yield path, file
        finally:
            with suppress(OSError):
                path.unlink()

    def remove_drafts(self) -> None:
        """Remove the files that a killed server left half written."""
        own = self.root / OWN
        for place in (own, own / "read"):
            for draft in () if place.is_symlink() else (*place.glob("*.upload"), *place.glob(".*")):
                with suppress(OSError):
                    draft.unlink()


def close_safely(file: IO[bytes]) -> None:
    """Close a file once all of it is on the disk."""
    file.flush()
    os.fsync(file.fileno())
    file.close()
