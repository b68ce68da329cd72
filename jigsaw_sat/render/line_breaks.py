"""Rules for where a label may be broken into lines, and whether it can be misread upside down."""

import re
import unicodedata

from jigsaw_sat.support.text import undirected

# What each character looks like upside down.
_TURNED_PAIRS = "69 <> ≤≥ () [] bq dp nu mw MW ←→ ↑↓ ∩∪ ⊂⊃ ٧٨ ۷۸ 由甲 士干"
_UPSIDE_DOWN = {it: it for it in " 018+-−–×÷=≠/\\:|%*HINOSXZlosxz.,'٠١٥۰۱٫"} | {
    it[0]: it[1] for pair in _TURNED_PAIRS.split() for it in (pair, pair[::-1])
}
_SIGNS = "-+−–×÷=<>≤≥±*/^"


def has_two_ways_up(words: str) -> bool:
    """Return whether the text reads as another text upside down, as 6, 18 and < do."""
    words = unicodedata.normalize("NFKC", undirected(words))  # a full-width ６ is a 6
    turned = [_UPSIDE_DOWN.get(it) for it in reversed(words)]
    # Among sixes and nines, 69 is in doubt too.
    is_other = turned != list(words) or not {*"6٧۷"}.isdisjoint(words)
    return words in ("N", "Z") or (None not in turned and is_other)


def is_sum(words: str) -> bool:
    """Return whether the text is arithmetic: numbers and signs, with no word over three letters."""
    return bool(re.search(rf"\d|[{_SIGNS}] ", words)) and not re.search(r"[^\W\d_]{4}", words)


def unbreakable_parts(words: str) -> list[str]:
    """Split the text at the places where a line may break, and return the parts.

    It follows Unicode's line breaking (UAX #14), except that a number keeps its digits and its
    unit, and a sign keeps what follows it.
    """
    from uniseg.linebreak import line_break_units

    parts: list[str] = []
    for part in line_break_units(words):
        before = parts[-1] if parts else ""
        is_in_number = re.search(r"\d ?$", before) and (before[-1] != " " or part[0].isnumeric())
        if is_in_number or re.search(rf"(?<![^\W\d]{{2}})[{_SIGNS}] ?$| [{_SIGNS}] $", before):
            parts[-1] += part
        else:
            parts.append(part)
    return parts
