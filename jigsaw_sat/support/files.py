"""Atomic writing of files, and checks that an output will not destroy the user's data."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from typing import IO, Any

from jigsaw_sat.errors import InvalidPuzzle

Path = str | os.PathLike[str]

_TEXT: dict[str, Any] = {"encoding": "utf-8", "newline": "\n"}
_MOST_LINKS = 40  # as Linux follows


@contextmanager
def whole_file(path: Path, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a file for an atomic write: it replaces `path` only once all of it is on the disk."""
    with (
        _drafted(path) as draft,
        open(draft, "wb") if binary else open(draft, "w", **_TEXT) as file,
    ):
        yield file


@contextmanager
def large_file(path: Path) -> Iterator[IO[str]]:
    """Open a text file for an atomic write, compressed if its name ends in `.gz` or the like.

    Unlike `whole_file`, it leaves no temporary file behind even if the process is killed.
    """
    from xopen import xopen

    from jigsaw_sat.support.cleanup import removed_if_killed

    with (
        _drafted(path) as draft,
        nullcontext() if is_stream(path) else removed_if_killed(str(draft)),
        open(draft, "wb") as raw,
        xopen(raw, "wt", compresslevel=1, threads=0, **_TEXT) as file,
    ):
        yield file


@contextmanager
def _drafted(path: Path) -> Iterator[Path | int]:
    """Provide a temporary file to write, and rename it to `path` if the block succeeds.

    The temporary name has the same ending as `path`. A stream can't be replaced, so for one the
    context's value is its own path, or a copy of its descriptor.
    """
    target = os.path.realpath(path)
    name = f".{os.urandom(4).hex()}.{os.path.basename(path)[-50:]}"
    draft = os.path.join(os.path.dirname(target), name)
    try:
        if is_stream(path):
            descriptor = _descriptor(path)
            yield path if descriptor is None else os.dup(descriptor)
            return
        if _is_read_only(target):
            raise PermissionError(errno.EACCES, "it is read-only")
        with open(draft, "xb") as file:
            yield draft
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            os.chmod(draft, os.stat(target).st_mode)
        os.replace(draft, target)
    except OSError as error:
        if error.filename in (None, draft):
            error.filename, error.filename2 = os.fspath(path), None
        raise
    finally:
        with suppress(OSError):
            os.remove(draft)


def is_stream(path: Path) -> bool:
    """Return whether the path is a pipe, a device, or an open file's name such as /dev/stdout."""
    return (os.path.exists(path) and not os.path.isfile(path)) or _descriptor(path) is not None


def _descriptor(path: Path) -> int | None:
    """Return N if the path is /dev/fd/N or a symbolic link to it, and else None.

    Callers write to that descriptor, since opening the path anew would empty its file.
    """
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(os.path.abspath(path))
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def _is_read_only(path: Path) -> bool:
    """Return whether the path is an existing file that may not be written.

    The system lets a rename replace a read-only file, so we have to check for ourselves.
    """
    return os.path.isfile(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK))


def has_content(path: Path) -> bool:
    """Return whether the path is a regular file that is not empty, so a write would lose data."""
    return not is_stream(path) and os.path.isfile(path) and os.path.getsize(path) > 0


def set_aside(path: str) -> str:
    """Rename a file to a free backup name, and return that name.

    `b.json` becomes the first of `b.old-1.json`, `b.old-2.json` and so on that does not exist.
    """
    target = os.path.realpath(path) if os.path.islink(path) else path
    stem, ending = os.path.splitext(target)
    names = (f"{stem}.old-{number}{ending}" for number in count(1))
    free = next(name for name in names if not os.path.lexists(name))
    os.rename(target, free)
    return free


def require_own(path: str, is_own: Callable[[str], bool], writer: str) -> None:
    """Raise InvalidPuzzle if the path holds data that `is_own` does not recognise as ours.

    This guards output files that the user did not name. `writer` is the command that would replace
    the file, for the message.
    """
    if has_content(path) and not is_own(path):
        cause = f"it would be replaced, but {writer} did not write it: move it, or use another name"
        raise InvalidPuzzle(cause, source=path)


def start_of(path: str, size: int = 4096) -> bytes:
    """Return the first `size` bytes of a file, or no bytes if it can't be read."""
    with suppress(OSError), open(path, "rb") as file:
        return file.read(size)
    return b""


def protect(inputs: Iterable[Path], *outputs: str | None) -> None:
    """Raise InvalidPuzzle if an output path can't be written, is an input, or is given twice.

    Call it before any work is done. Outputs that are None or "-" are skipped.
    """
    named = [path for path in outputs if path is not None and path != "-"]
    if not named:
        return
    taken = {_identity(path): "an input" for path in inputs}
    for path in named:
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
            raise InvalidPuzzle(
                "can't be written: it is a folder, or in none that exists", source=path
            )
        if _is_read_only(path):
            raise InvalidPuzzle("won't be written, as it is read-only", source=path)
        if os.path.exists(path) and not os.path.isfile(path):
            continue  # a pipe or a device
        if _identity(path) in taken:
            raise InvalidPuzzle(f"won't be written, as it is {taken[_identity(path)]}", source=path)
        taken[_identity(path)] = "another output too"


def _identity(path: Path) -> object:
    """Return a key that is equal for any two paths to the same file. "-" is standard input."""
    try:
        status = os.fstat(0) if path == "-" else os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
