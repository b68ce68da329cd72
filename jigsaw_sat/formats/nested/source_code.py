"""Lists pasted from a program, in Python, C, Java, JavaScript or the like. It is never run.

No language is parsed in full. Any pair of brackets is a list, whose items are parted by commas or
semicolons, and `name = value` or `name: value` gives an item a name. So `new Tile(1, 2, 3, 4)` and
`{1, 2, 3, 4}` are the same list. A bare word stands for itself, unless it was given a value.
"""

import re
from collections.abc import Sequence
from typing import Any

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.nested.table_search import BareWord, puzzle_in, refuse_too_many
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import Rules
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.limits import MAX_JSON_DEPTH, require_at_most

_GAP = r"\s*+(?:#.*+\s*+)*+"
_ASSIGNED = rf"""^ *[\w.]+ *(?::[^=\n]+)?= *(?:[\w.]+\()?[\[({{]{_GAP}(?:[\[({{'"]|\w+[(:])"""
# A bare list with a tuple, a single quote, a comment or a last comma is not JSON.
_BARE = rf"""\A{_GAP}(?:[\[(](?={_GAP}[\[(])(?:[^"]|"[^"]*")*?(?:[('#]|,\s*\])|\{{\s*')"""
# Brackets in brackets; or a name, and then brackets with three commas in them.
_BRACKETED = re.compile(r"""[\[{(]\s*[\[{(]|[\w\]>]\s*(?:=\s*)?[\[{(](?:[^,\n]*+,){3}|=\s*[\[{]""")

_TOKEN = re.compile(
    r"""(?P<comment>(?:\#|//|^[ \t]*%|(?<=;)[ \t]*%).*|/\*(?s:.*?)\*/|(?s:\"\"\".*?\"\"\"))
      | (?P<text>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')
      | (?P<open>[\[{(]) | (?P<close>[]})]) | (?P<end>[,;]) | (?P<line>\n)
      | (?P<name>=|:(?!:))
      | (?P<word>(?:::|[^][{}(),;=:"'\#/%\n])++|.)""",
    re.VERBOSE | re.MULTILINE,
)


def recognises_python(lines: Sequence[str]) -> bool:
    """Return whether the lines start with a Python literal or assignment of a nested list."""
    start, end = ("\n".join(line[:500] for line in some) for some in (lines[:40], lines[-5:]))
    ends_with_comma = re.match(r"\s*\[\s*\[", start) and re.search(r",\s*\]\s*\Z", end)
    return bool(re.search(f"{_ASSIGNED}|{_BARE}", start, re.M) or ends_with_comma)


def recognises(lines: Sequence[str]) -> bool:
    """Return whether the first lines have bracketed code, outside comments and strings."""
    start = "\n".join(line[:500] for line in lines[:200])
    code = _TOKEN.sub(lambda it: "" if it["comment"] else "''" if it["text"] else it[0], start)
    found = _BRACKETED.findall(code)
    # One such line among many without brackets is a note above a plain list.
    plain = sum(bool(re.fullmatch(r"[^][{}()=]*\w[^][{}()=]*", line)) for line in code.split("\n"))
    return len(found) > plain or (bool(found) and bool(re.search(r"[]})]\s*(?:;|[]})])", code)))


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    """Return the puzzle of the list of pieces in a program's source, without running it."""
    text = "\n".join(lines)
    refuse_too_many(text, "[({", r"[\[({][^][(){},]*+(?:,[^][(){},]*+){3}[])}]")
    return puzzle_in(_parsed(text), rules)


def _parsed(text: str) -> Any:
    """Parse source code into nested lists and dicts, by its brackets, commas and names alone."""
    constants: dict[str, Any] = {}
    groups = [_Group(1, constants)]
    line = 1
    for token in timed(_TOKEN.finditer(text)):
        group = groups[-1]
        match token.lastgroup:
            case "open":
                groups.append(_Group(line, constants))
                require_at_most(len(groups), 2 * MAX_JSON_DEPTH, "the nesting of brackets", line)
            case "close" if len(groups) > 1:
                groups.pop()
                groups[-1].add_group(group.value())
            case "end" | "close":
                group.end_item(is_statement=token[0] == ";" or len(groups) == 1)
            case "line" if len(groups) == 1:
                group.end_item(is_statement=True)
            case "name":
                group.name_item(token[0])
            case "text":
                group.add_text(token[0])
            case "word":
                group.add_word(token[0])
        line += token[0].count("\n")
    if len(groups) > 1:
        raise InvalidPuzzle("a bracket is never closed: paste the whole list", groups[-1].line)
    return groups[0].value()


class _Group:
    """The items between one pair of brackets, collected as the tokens are read."""

    def __init__(self, line: int, constants: dict[str, Any]) -> None:
        """Start an empty group that opens on `line`. All groups share the dict of `constants`."""
        self.line, self._constants = line, constants
        self._items: list[tuple[str | None, Any]] = []
        self._name: str | None = None
        self._words = ""
        self._value: Any = None  # the item's last string or group

    def add_word(self, word: str) -> None:
        self._words += word

    def add_text(self, quoted: str) -> None:
        """Make a string literal, unquoted and unescaped, the value of the current item."""
        self._value = re.sub(r"""\\(["'\\])""", r"\1", quoted[1:-1])

    def add_group(self, value: Any) -> None:
        """Make the value of a group that has just closed the value of the current item."""
        if value or self._value is None:  # `.toArray()` or `[]` hides nothing
            self._value = value

    def name_item(self, mark: str) -> None:
        """Take what was read before `mark`, which is `=` or `:`, as the current item's name.

        In `tiles: list = ...` the name is the first word, and in `int tiles = ...` the last.
        """
        if not (self._name and mark == "="):
            words = re.findall(r"\w+", self._words)
            self._name = words[-1] if words else str(self._value)
        self._words, self._value = "", None

    def end_item(self, is_statement: bool = False) -> None:
        """Add the current item to the group, and start a new one.

        A statement that gives a name to a string or a number also defines that constant.
        """
        value = self._value if self._value is not None else self._meaning(self._words.strip())
        if value == "" and self._value is None:
            return  # nothing since the last comma, or a value that is still to come
        if self._name and is_statement and isinstance(value, str | int):
            self._constants[self._name] = value
        self._items.append((self._name, value))
        self._name, self._words, self._value = None, "", None

    def value(self) -> Any:
        """End the group, and return its items as a list, or as a dict if any has a name.

        A group that holds only one other group gives that group's value.
        """
        self.end_item()
        if not any(name for name, _ in self._items):
            values = [value for _, value in self._items]
            is_wrapped = len(values) == 1 and isinstance(values[0], list | dict)
            return values[0] if is_wrapped else values
        named: dict[str, Any] = {}
        for number, (name, value) in enumerate(self._items, 1):
            key = name if name and name not in named else f"{name or 'the list'} ({number})"
            named[key] = value
        return named

    def _meaning(self, word: str) -> Any:
        """Return what an unquoted word stands for: a small number, a constant's value, or itself.

        With a minus in front, the result is the negated value as text.
        """
        sign, name = ("-", word[1:].strip()) if word.startswith("-") else ("", word)
        is_number = re.fullmatch("0|[1-9][0-9]{0,8}", name)
        value = int(name) if is_number else self._constants.get(name, BareWord(name))
        return f"-{value}".removeprefix("--") if sign else value
