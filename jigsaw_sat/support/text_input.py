"""Reading files as lines of text, whatever their compression, encoding and line ends."""

import io
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from jigsaw_sat.errors import InvalidPuzzle, JigsawError, JigsawWarning, TooLarge
from jigsaw_sat.support.limits import MAX_FILE_BYTES, MAX_LINES, require_at_most
from jigsaw_sat.support.text import quoted
from jigsaw_sat.support.wording import option

# A path, "-" for standard input, or an open file.
Readable = str | os.PathLike[str] | IO[Any]

# With ascii among them, chardet need not score the commonest files against its models.
_CHARSETS = (
    *("ascii", "utf-8", "utf-8-sig", "cp1252"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
# The other code pages of Windows. Those for Latin letters are left out: a short list can't tell
# them from cp1252.
_NON_LATIN = ("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "gb18030", "cp949", "big5")
# Two bytes of a word in such a code page. They are tried only if this is found, as chardet would
# take even the lone sign in 3×4 for one of their letters.
_NON_LATIN_WORD = re.compile(rb"[\x81-\xff][\xa1-\xff](?<![\xa0-\xbf]{2})")
_NOT_TEXT = "this is not text (save a spreadsheet as CSV)"


class Text(NamedTuple):
    """The lines of a decoded file, and a note of its encoding if that had to be guessed."""

    lines: list[str]  # the last is empty if the text ends with a newline
    assumptions: tuple[str, ...]


def name_of(file: Readable) -> str:
    """Return the name by which messages refer to a path, "-" or open file."""
    if isinstance(file, str | os.PathLike):
        return "<stdin>" if file == "-" else os.fspath(file)
    return str(getattr(file, "name", "<file>"))


@contextmanager
def blaming(source: str | None) -> Iterator[None]:
    """Set `source` as the file's name on any InvalidPuzzle from the block that names no file."""
    try:
        yield
    except InvalidPuzzle as error:
        error.source = error.source or source
        raise


def read_lines(file: Readable, encoding: str | None = None) -> list[str]:
    """Return the lines of a path, "-" or open file, whatever its character set and line ends.

    If the character set had to be assumed, a JigsawWarning says so.
    """
    with blaming(name_of(file)):
        lines, assumptions = text_of(read_whole(file), encoding)
    for assumption in assumptions:
        warnings.warn(f"{name_of(file)}: assumed {assumption}", JigsawWarning, stacklevel=2)
    return lines


def stream_lines(file: Readable) -> Iterator[str]:
    """Yield the lines of a file one by one, without holding all of it in memory.

    The encoding is detected from the start of the file alone.
    """
    with _opened(file) as stream:
        if isinstance(stream, io.TextIOBase):
            yield from stream
            return
        buffered = io.BufferedReader(stream)  # type: ignore[type-var]
        text = io.TextIOWrapper(buffered, _charset_of(buffered.peek()), "replace")
        try:
            yield from iter(lambda: text.readline(MAX_FILE_BYTES), "")
        finally:
            text.detach().detach()  # or they would close the caller's file


def read_whole(file: Readable) -> bytes | str:
    """Return all of a file's contents, or raise TooLarge if they exceed the limit.

    A compressed file that is named by its path is decompressed. The result is a str only if the
    file was opened in text mode.
    """
    with _opened(file) as stream:
        is_path = stream is not file and file != "-"
        if is_path and os.path.getsize(name_of(file)) > MAX_FILE_BYTES:
            raise _too_large()
        chunks, size = [], 0
        while chunk := stream.read(2**20):
            chunks.append(chunk)
            if (size := size + len(chunk)) > MAX_FILE_BYTES:
                raise _too_large()
    return "".join(chunks) if chunks and isinstance(chunks[0], str) else b"".join(chunks)


def text_of(data: bytes | str, charset: str | None = None) -> Text:
    """Decode a file's contents, in `charset` or else a detected encoding, and split the lines.

    Raise InvalidPuzzle if they are not text, or are too large.
    """
    if len(data) > MAX_FILE_BYTES:
        raise _too_large()
    found = charset
    try:
        if isinstance(data, str):
            text = io.IncrementalNewlineDecoder(None, translate=True).decode(data, final=True)
        else:
            found = charset or _charset_of(data)
            text = io.TextIOWrapper(io.BytesIO(data), found).read()
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "ignore").count("\n") + 1
        cause = f"this is not valid {found}: save it as text or CSV, or give {option('encoding')}"
        raise InvalidPuzzle(cause, line) from None
    except InvalidPuzzle:
        raise
    except (LookupError, ValueError):
        raise InvalidPuzzle(f"there is no text encoding {quoted(found or '')}") from None
    if "\0" in text:
        raise InvalidPuzzle(_NOT_TEXT, text.count("\n", 0, text.index("\0")) + 1)
    require_at_most(text.count("\n"), MAX_LINES, "the number of lines")
    is_assumed = found and not charset and not found.startswith(("ascii", "utf"))
    assumptions = (f"encoding {found} ({_evidence(text)})",) if is_assumed else ()
    # The caller's own str may still have its byte-order mark.
    return Text(text.removeprefix("\ufeff").split("\n"), assumptions)


def _evidence(text: str) -> str:
    """Return advice that quotes the first non-ASCII word, so users can judge a guessed encoding."""
    first = re.search(r"[^\x00-\x7f]", text)
    at = first.start() if first else 0
    words = re.findall(r'[^\t-\r ,;"]+', text[max(0, at - 20) : at + 20])
    word = next((word for word in words if not word.isascii()), "")
    return f"it is not UTF-8; if {quoted(word)} is misread, save it as UTF-8"


@contextmanager
def _opened(file: Readable) -> Iterator[IO[Any]]:
    """Provide a stream for a path, "-" or open file, and turn read errors into InvalidPuzzle."""
    try:
        if not isinstance(file, str | os.PathLike):
            yield file
        elif file != "-":
            from xopen import xopen

            with xopen(file, "rb", threads=0) as stream:
                yield stream
        elif sys.stdin is None:
            raise InvalidPuzzle("standard input is closed")
        else:
            yield getattr(sys.stdin, "buffer", sys.stdin)
    except (JigsawError, MemoryError):
        raise
    except Exception as error:  # each compression has errors of its own for a damaged file
        raise InvalidPuzzle(f"can't be read: {getattr(error, 'strerror', 0) or error}") from None


def _charset_of(data: bytes) -> str:
    """Return the encoding that chardet detects, or raise InvalidPuzzle if the data is not text."""
    import chardet

    # Coloured text art is full of escape characters, which chardet would take for binary data.
    sample = data.replace(b"\x1b", b" ")
    others = _NON_LATIN if not data.isascii() and _NON_LATIN_WORD.search(data) else ()
    found = chardet.detect(
        sample, max_bytes=len(data) + 1, include_encodings=_CHARSETS + others, compat_names=False
    )
    if not found["encoding"]:
        raise InvalidPuzzle(f"{_NOT_TEXT}. If it is, give {option('encoding')}")
    return found["encoding"]


def _too_large() -> TooLarge:
    return TooLarge(f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
