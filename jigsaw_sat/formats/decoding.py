"""From a file as people save it to lines of text."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any, NamedTuple

from jigsaw_sat.errors import InvalidPuzzle, TooLarge
from jigsaw_sat.limits import MAX_FILE_BYTES
from jigsaw_sat.text import quoted

# A path, "-" for standard input, or an open file.
Readable = str | os.PathLike[str] | IO[Any]

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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
        start = stream.read(4)
        if isinstance(start, bytes):
            decoder = codecs.getincrementaldecoder(marked_encoding(start) or "utf-8")("replace")
            chunks = map(decoder.decode, chain([start], iter(lambda: stream.read(2**20), b"")))
        else:
            chunks = map(str, chain([start], iter(lambda: stream.read(2**20), "")))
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
        elif file != "-":
            with open(file, "rb") as stream:
                yield stream
        elif sys.stdin is None:
            raise InvalidPuzzle("standard input is closed")
        else:
            yield getattr(sys.stdin, "buffer", sys.stdin)
    except OSError as error:
        raise InvalidPuzzle(f"can't be read: {error.strerror or error}") from None


def decode(data: bytes | str, encoding: str | None = None) -> Decoded:
    if len(data) > MAX_FILE_BYTES:
        raise _too_large()
    assumptions: tuple[str, ...] = ()
    if isinstance(data, str):
        text = data
    elif encoding := encoding or marked_encoding(data):
        text = _decode_as(data, encoding)
    elif _is_utf8(data):
        text = _decode_as(data, "utf-8")
    else:
        text = _decode_as(data, "cp1252")
        assumptions = ("encoding cp1252, as it is not UTF-8",)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InvalidPuzzle("this is not text: it has a NUL byte (save a spreadsheet as CSV)", line)
    # A byte-order mark may be doubled, or have been misread once; old tools end with Ctrl-Z.
    text = text.lstrip("\ufeff").removeprefix("\xef\xbb\xbf").removesuffix("\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text.split("\n"), assumptions)


def marked_encoding(data: bytes) -> str | None:
    """The encoding that a byte-order mark shows, or the NULs of UTF-16 without one."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if re.match(rb"(?:[^\0]\0){2}", data):
        return "utf-16-le"
    return "utf-16-be" if re.match(rb"(?:\0[^\0]){2}", data) else None


def _is_utf8(data: bytes) -> bool:
    """Also true of damaged UTF-8, which another encoding would silently turn to nonsense."""
    if data.isascii():
        return True
    text = data.decode("utf-8", "ignore")
    lost = len(data) - len(text.encode())
    return lost < len(text) - len(text.encode("ascii", "ignore"))


def _decode_as(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "ignore").count("\n") + 1
        cause = f"this is not valid {encoding}: the file is damaged, or needs --encoding"
        raise InvalidPuzzle(cause, line) from None
    except (LookupError, ValueError):
        raise InvalidPuzzle(f"there is no text encoding {quoted(encoding)}") from None


def _too_large() -> TooLarge:
    return TooLarge(f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
