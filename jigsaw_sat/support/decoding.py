"""From a file as people save it to lines of text."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any, NamedTuple

from jigsaw_sat.errors import InvalidPuzzle, JigsawError, TooLarge
from jigsaw_sat.support.files import is_compressed
from jigsaw_sat.support.limits import MAX_FILE_BYTES, MAX_LINES, require_at_most
from jigsaw_sat.support.text import quoted

# A path, "-" for standard input, or an open file.
Readable = str | os.PathLike[str] | IO[Any]

# With ascii among them, chardet need not score the commonest files against its models.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


class Decoded(NamedTuple):
    lines: list[str]  # the last is empty if the text ends with a newline
    assumptions: tuple[str, ...]


def name_of(file: Readable) -> str:
    if isinstance(file, str | os.PathLike):
        return "<stdin>" if file == "-" else os.fspath(file)
    return str(getattr(file, "name", "<file>"))


@contextmanager
def blaming(source: str | None) -> Iterator[None]:
    """Name `source` in any InvalidPuzzle that names none."""
    try:
        yield
    except InvalidPuzzle as error:
        error.source = error.source or source
        raise


def read_lines(file: Readable, encoding: str | None = None) -> list[str]:
    """The lines of a path, "-" or open file, whatever its encoding and line ends."""
    with blaming(name_of(file)):
        return decode(read_whole(file), encoding).lines


def stream_lines(file: Readable) -> Iterator[str]:
    """As `read_lines`, for ASCII files that may be too large to hold."""
    with opened(file) as stream:
        start = stream.read(2**20)
        chunks: Iterator[Any] = chain([start], iter(lambda: stream.read(2**20), start[:0]))
        if isinstance(start, bytes):
            chunks = codecs.iterdecode(chunks, _encoding_of(start), "replace")
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        rest = ""
        for chunk in chunks:
            *lines, rest = (rest + newlines.decode(chunk)).lstrip("\ufeff").split("\n")
            if len(rest) > MAX_FILE_BYTES:
                raise _too_large()
            yield from lines
        yield rest


def read_whole(file: Readable) -> bytes | str:
    with opened(file) as stream:
        if (
            stream is not file
            and file != "-"
            and not is_compressed(name_of(file))
            and os.fstat(stream.fileno()).st_size > MAX_FILE_BYTES
        ):
            raise _too_large()
        chunks, size = [], 0
        while chunk := stream.read(2**20):
            chunks.append(chunk)
            if (size := size + len(chunk)) > MAX_FILE_BYTES:
                raise _too_large()
    return "".join(chunks) if chunks and isinstance(chunks[0], str) else b"".join(chunks)


@contextmanager
def opened(file: Readable) -> Iterator[IO[Any]]:
    try:
        if not isinstance(file, str | os.PathLike):
            yield file
        elif is_compressed(file):
            with _unpacked(file) as stream:
                yield stream
        elif file != "-":
            with open(file, "rb") as stream:
                yield stream
        elif sys.stdin is None:
            raise InvalidPuzzle("standard input is closed")
        else:
            yield getattr(sys.stdin, "buffer", sys.stdin)
    except OSError as error:
        raise InvalidPuzzle(f"can't be read: {error.strerror or error}") from None


@contextmanager
def _unpacked(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    from xopen import xopen

    with xopen(path, "rb", threads=0) as stream:
        try:
            yield stream
        except (JigsawError, MemoryError):
            raise
        except Exception as error:  # each compression has errors of its own for a damaged file
            raise InvalidPuzzle(f"can't be unpacked: {error}") from None


def decode(data: bytes | str, encoding: str | None = None) -> Decoded:
    if len(data) > MAX_FILE_BYTES:
        raise _too_large()
    assumptions: tuple[str, ...] = ()
    if isinstance(data, str):
        text = data
    else:
        found = encoding or _encoding_of(data)
        text = _decode_as(data, found)
        if found == "cp1252" and not encoding:
            assumptions = ("encoding cp1252, as it is not UTF-8",)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InvalidPuzzle("this is not text: it has a NUL byte (save a spreadsheet as CSV)", line)
    # A byte-order mark may be doubled, or have been misread once; old tools end with Ctrl-Z.
    text = text.lstrip("\ufeff").removeprefix("\xef\xbb\xbf").removesuffix("\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    require_at_most(text.count("\n"), MAX_LINES, "the number of lines")
    return Decoded(text.split("\n"), assumptions)


def _encoding_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
    )
    return found["encoding"] or "utf-8"  # it names none for text with many control characters


def _decode_as(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "ignore").count("\n") + 1
        cause = f"this is not valid {encoding}: save it as text or CSV, or give --encoding"
        raise InvalidPuzzle(cause, line) from None
    except (LookupError, ValueError):
        raise InvalidPuzzle(f"there is no text encoding {quoted(encoding)}") from None


def _too_large() -> TooLarge:
    return TooLarge(f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
