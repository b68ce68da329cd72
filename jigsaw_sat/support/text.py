"""Helpers for text: splitting it into characters, showing it safely, and wording messages."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import takewhile

# Controls, line separators, bidirectional overrides, lone surrogates and non-characters.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Unicode's directional isolates: three that start one, and the one that ends it.
ISOLATES = "\u2066\u2067\u2068\u2069"


def characters(line: str) -> tuple[str, ...]:
    """Split a line into grapheme clusters, in NFC, so that an accent stays with its letter."""
    if line.isascii():
        return tuple(line)
    from wcwidth import iter_graphemes

    return tuple(
        cluster if len(cluster) == 1 else unicodedata.normalize("NFC", cluster)
        for cluster in iter_graphemes(line)
    )


def width(text: str) -> int:
    """Return how many terminal columns the text takes. It must have no control characters."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)


def printable(text: str) -> str:
    """Return the text with each control character replaced by its backslash escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def without_overrides(text: str) -> str:
    """Return the text without Unicode's bidirectional embedding and override controls.

    Pasting often puts them around a text.
    """
    return text if text.isascii() else re.sub("[\u202a-\u202e]", "", text)


def undirected(text: str) -> str:
    """Return the text without Unicode's bidirectional embeddings, overrides and isolates."""
    return text if text.isascii() else re.sub(f"[{ISOLATES}]", "", without_overrides(text))


def clipped(text: str, most: int = 200) -> str:
    """Return the text, with its middle replaced by `...` if it is over `most` characters long."""
    return text if len(text) <= most else f"{text[: most // 2]}...{text[-most // 4 :]}"


def shortened(text: str, most: int = 200) -> str:
    """Return the text clipped and printable, for a message or a board in the terminal."""
    return printable(clipped(undirected(text), most))


def quoted(text: str, most: int = 40) -> str:
    """Return the text in single quotes for a message, printable and cut to `most` characters."""
    return "'" + printable(text if len(text) <= most else text[:most] + "...") + "'"


def shared_start(one: str, other: str) -> int:
    """Return the length of the longest common prefix of the two strings."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def plural(number: int, noun: str) -> str:
    """Return the number and the noun, with an s unless the number is 1: `1,024 pieces`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def digits(number: int) -> str:
    """Return the decimal digits of an integer, quickly even if it is huge.

    `str` takes quadratic time on Python 3.11, and a factorial may be very long.
    """
    if number.bit_length() < 10_000:
        return str(number)
    import decimal

    def converted(part: int) -> decimal.Decimal:
        if (half := part.bit_length() // 2) < 2_000:
            return decimal.Decimal(part)
        return converted(part >> half) * power(half) + converted(part & (1 << half) - 1)

    @cache
    def power(exponent: int) -> decimal.Decimal:
        return decimal.Decimal(2) ** exponent

    with decimal.localcontext(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX):
        return str(converted(number))


def duration(seconds: float) -> str:
    """Return a time as text, such as `3.5 hours`, in the largest unit that it has two of."""
    units = (("years", 31_557_600), ("days", 86_400), ("hours", 3_600), ("min", 60))
    name, length = next((unit for unit in units if seconds >= 2 * unit[1]), ("s", 1))
    amount = min(seconds, 1e308) / length
    return f"{amount:,.0f} {name}" if 10 <= amount < 1e6 else f"{amount:.2g} {name}"


def listed(items: Iterable[object], most: int = 12, last: str = "and") -> str:
    """Join the items as `a, b and c`, with `last` as the conjunction.

    Items after the first `most` are only counted, as in `and 3 more`.
    """
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
