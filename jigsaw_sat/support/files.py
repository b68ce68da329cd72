"""Output files that appear whole or not at all."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from jigsaw_sat.errors import InvalidPuzzle


@contextmanager
def whole_file(
    path: str | os.PathLike[str], *, binary: bool = False, compress: bool = False
) -> Iterator[IO[Any]]:
    """A file to write, which takes the place of `path` only once all of it is on the disk.

    With `compress`, a name such as `a.gz` or `a.xz` chooses a compression.
    """
    options: dict[str, Any] = {} if binary else {"encoding": "utf-8", "newline": "\n"}
    suffix = "b" if binary else "t"
    if compress and is_compressed(path):
        from xopen import xopen

        format: Any = os.fspath(path).rpartition(".")[2]
        level = 1 if format == "xz" else None  # its default takes ten times as long
        with (
            whole_file(path, binary=True) as raw,
            open(raw.fileno(), "wb", closefd=False) as own,  # xopen may close what it is given
            xopen(own, "wt", level, threads=0, format=format, **options) as packed,
        ):
            yield packed
        return
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    draft = os.path.join(folder, f".{name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device
            with open(path, "w" + suffix, **options) as file:
                yield file
            return
        if is_read_only(target):
            raise PermissionError(errno.EACCES, "it is read-only")
        with open(draft, "x" + suffix, **options) as file:
            yield file
            file.flush()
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


def is_read_only(path: str) -> bool:
    """Replacing a file needs no leave to write to it, so that has to be asked separately."""
    return os.path.isfile(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK))


def is_compressed(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).endswith((".gz", ".xz", ".bz2"))


def protect(inputs: Iterable[str | os.PathLike[str]], *outputs: str | None) -> None:
    """Before any work: refuse an output that can't be made, or that is an input or named twice."""
    named = [path for path in outputs if path is not None and path != "-"]
    if not named:
        return
    taken = {_identity(path): "an input" for path in inputs}
    for path in named:
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
            raise InvalidPuzzle(
                "can't be written: it is a folder, or in none that exists", source=path
            )
        if is_read_only(path):
            raise InvalidPuzzle("won't be written, as it is read-only", source=path)
        if os.path.exists(path) and not os.path.isfile(path):
            continue  # a pipe or a device
        if _identity(path) in taken:
            raise InvalidPuzzle(f"won't be written, as it is {taken[_identity(path)]}", source=path)
        taken[_identity(path)] = "another output too"


def _identity(path: str | os.PathLike[str]) -> object:
    try:
        status = os.fstat(0) if path == "-" else os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino
