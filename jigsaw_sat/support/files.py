"""Output files that appear whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any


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
