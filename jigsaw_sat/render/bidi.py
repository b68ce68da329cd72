"""Preparing a line for Unicode's bidirectional algorithm (UAX #9), which the viewer applies."""

import re
import unicodedata

from jigsaw_sat.support.text import ISOLATES, printable, without_overrides

_LEFT_TO_RIGHT, _POP = "\u2066", "\u2069"
# Arabic-Indic digits are among these, since sums that are written with them run leftwards.
_LEFTWARD = "\u0590-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_SIGN = r"[-+−–×÷=≠≈<>≤≥±*/^·:]"
_OPERAND = rf"""(?: [^\W{_LEFTWARD}] | [□√%°|$€£] | (?<=\d)[.,](?=\d)
    | \([^(){_LEFTWARD}]*\) | \[[^][{_LEFTWARD}]*\] )++"""
# A minus that follows a letter is a hyphen, and a colon with a space only after it is punctuation.
_SUM = re.compile(
    rf"""(?: (?<!\w)[-+−–±] | \?\ ?{_SIGN}\ ? )? {_OPERAND}
    (?: (?!:\ ) \ ? (?: {_SIGN}\ ? (?:[-−]|\?\ ?{_SIGN}\ ?)? )? {_OPERAND} )*
    (?: \ ?=\ ?\? | \ ?=$ )?""",
    re.VERBOSE,
)


def is_right_to_left(words: str) -> bool:
    """Return whether the text runs right to left, by its first letter outside any isolate."""
    outside = "" if words.isascii() else "".join(it for it, depth in _parts(words) if not depth)
    classes = (unicodedata.bidirectional(character) for character in outside)
    return next((it for it in classes if it in ("L", "R", "AL")), "L") != "L"


def drawable(line: str) -> str:
    """Return the line ready to draw, with control characters escaped and bidi isolates kept.

    Each arithmetic expression in right-to-left text gets an isolate too, or 20 ÷ 4 would print as 4
    ÷ 20.
    """
    if line.isascii():
        return printable(line)
    has_leftward = re.search(f"[{_LEFTWARD}]", line)
    shown = []
    for part, depth in _parts(without_overrides(line)):
        if part not in ISOLATES:
            part = printable(part)
            if has_leftward and (not depth or re.search(f"[{_LEFTWARD}]", part)):
                part = re.sub(f"[^{_LEFTWARD}]+", _with_sums_isolated, part)
        shown.append(part)
    return "".join(shown)


def _with_sums_isolated(between: re.Match[str]) -> str:
    """Return the matched text, with a left-to-right isolate round each arithmetic expression.

    The match is a run of characters between right-to-left words.
    """
    run = between[0]
    sums = [it for it in _SUM.finditer(between.string, *between.span()) if not it[0].isalnum()]
    for found in reversed(sums):
        before, after = run[: found.start() - between.start()], run[found.end() - between.start() :]
        if not any(map(str.isalpha, before + after)):  # Latin words keep it in order themselves
            run = f"{before}{_LEFT_TO_RIGHT}{found[0]}{_POP}{after}"
    return run


def with_isolates_reopened(lines: list[str]) -> list[str]:
    """Return wrapped lines, each prefixed with the bidi isolates that earlier lines left open."""
    still_open: list[str] = []
    reopened = []
    for line in lines:
        reopened.append("".join(still_open) + line)
        for mark in re.findall(f"[{ISOLATES}]", line):
            still_open = still_open[:-1] if mark == _POP else [*still_open, mark]
    return reopened


def _parts(words: str) -> list[tuple[str, int]]:
    """Split the text at its bidi isolate marks, and return each part with its nesting depth."""
    parts, depth = [], 0
    for part in filter(None, re.split(f"([{ISOLATES}])", words)):
        if part in ISOLATES:
            depth = max(0, depth - 1) if part == _POP else depth + 1
        parts.append((part, depth))
    return parts
