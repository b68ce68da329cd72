"""Users' text: splitting it into characters, and showing it without its acting on anything."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import takewhile

# Controls, line separators, bidirectional overrides, lone surrogates and non-characters.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# The controls that set a part of a line apart, in a direction of its own. The last ends it.
ISOLATES = "\u2066\u2067\u2068\u2069"


def characters(line: str) -> tuple[str, ...]:
    """What a reader sees as the line's characters: an accent stays with its letter."""
    if line.isascii():
        return tuple(line)
    from wcwidth import iter_graphemes

    return tuple(
        cluster if len(cluster) == 1 else unicodedata.normalize("NFC", cluster)
        for cluster in iter_graphemes(line)
    )


def width(text: str) -> int:
    """The terminal columns that printable text takes."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)


def printable(text: str) -> str:
    """The text with its control characters spelled out."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def without_overrides(text: str) -> str:
    """Return the text without the embeddings and overrides that a paste puts around it."""
    return text if text.isascii() else re.sub("[\u202a-\u202e]", "", text)


def undirected(text: str) -> str:
    """Return the text without any control of its direction."""
    return text if text.isascii() else re.sub(f"[{ISOLATES}]", "", without_overrides(text))


def clipped(text: str, most: int = 200) -> str:
    """Return the text, less its middle if it is longer than `most` characters."""
    return text if len(text) <= most else f"{text[: most // 2]}...{text[-most // 4 :]}"


def shortened(text: str, most: int = 200) -> str:
    """Return the text clipped and printable, for a message or a board in the terminal."""
    return printable(clipped(undirected(text), most))


def quoted(text: str, most: int = 40) -> str:
    """A short, safe quotation for a message."""
    return "'" + printable(text if len(text) <= most else text[:most] + "...") + "'"


def shared_start(one: str, other: str) -> int:
    """How many characters the two have in common at their start."""
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def digits(number: int) -> str:
    """A number as text. `str` is quadratic on Python 3.11, and a factorial may be very long."""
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
    """A time in words, in the largest unit of which there are at least two."""
    units = (("years", 31_557_600), ("days", 86_400), ("hours", 3_600), ("min", 60))
    name, length = next((unit for unit in units if seconds >= 2 * unit[1]), ("s", 1))
    amount = min(seconds, 1e308) / length
    return f"{amount:,.0f} {name}" if 10 <= amount < 1e6 else f"{amount:.2g} {name}"


def listed(items: Iterable[object], most: int = 12, last: str = "and") -> str:
    """The items as `a, b and c`, cut short after `most` of them."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
