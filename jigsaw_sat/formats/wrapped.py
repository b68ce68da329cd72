"""Finding a table of pieces in nested data, whichever language it was written in."""

import re
from collections.abc import Iterator
from itertools import chain
from math import isqrt
from typing import Any, NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.row_kinds import NAME_WORDS, SIDE_WORDS
from jigsaw_sat.formats.several import chosen
from jigsaw_sat.model.pieces import Piece
from jigsaw_sat.model.puzzle import Puzzle, piece_list
from jigsaw_sat.model.rules import CLOCKWISE, Rules, clean_label, parse_rules
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import characters, quoted

# A string such as "0838". In a list of five or more, each is a whole piece.
_PACKED = r"""\s*+['"][^'"]{4}['"]\s*+"""


class _Found(NamedTuple):
    name: str
    items: list[Any]
    beside: dict[str, Any]  # the values around it, which may give its size


def refuse_too_many(text: str, opening: str, row: str) -> None:
    """Count a huge file's pieces before it is parsed: matches of `row`, and packed strings."""
    if max(sum(map(text.count, opening)), sum(map(text.count, "'\"")) // 2) > MAX_PIECES:
        packed = re.finditer(rf"\[(?:{_PACKED},){{4,}}+", text)
        strings = sum(found[0].count(",") + 1 for found in packed)
        pieces = max(strings, sum(1 for _ in re.finditer(row, text)))
        require_at_most(pieces, MAX_PIECES, "the number of pieces")


def puzzle_in(data: Any, rules: Rules) -> Puzzle:
    """The puzzle of the one list in `data` whose items have four labels each."""
    tables = list(_tables(data, "the list", {}))
    if not tables:
        raise InvalidPuzzle(
            "there is no list of pieces here: write [[0, 1, 2, 0], [0, 0, 3, 1], ...]"
        )
    table = chosen(tables, rules.puzzle)
    pieces = []
    for number, item in timed(enumerate(table.items, 1)):
        if (labels := _labels(item)) is None:
            cause = f"item {number} of {table.name} is {quoted(str(item))}: write 4 labels there"
            raise InvalidPuzzle(cause)
        keys = item.items() if isinstance(item, dict) else ()
        name = next((str(v) for k, v in keys if k.lower() in NAME_WORDS and _is_label(v)), None)
        pieces.append(Piece(map(clean_label, labels), name=name))
    stated = _rules_beside(table, len(pieces))
    if _by_side(table.items[0]):
        stated = stated._replace(edge_order=CLOCKWISE)
    return piece_list(pieces, rules.over(stated))


def _is_label(value: object) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool) and value != ""


def _by_side(item: object) -> list[Any] | None:
    """The values clockwise, if it is an object with a key for each side."""
    sides = (
        {SIDE_WORDS.get(k.lower()): v for k, v in item.items()} if isinstance(item, dict) else {}
    )
    return [sides[side] for side in CLOCKWISE] if sides.keys() >= set(CLOCKWISE) else None


def _labels(item: object) -> list[Any] | None:
    """A piece is four labels in a list, packed in a string, or in an object."""
    if isinstance(item, dict) and not _by_side(item):
        inner = [_labels(value) for value in item.values() if isinstance(value, list | dict)]
        return inner[0] if len(inner) == 1 else None
    if isinstance(item, str):
        item = item.split() if " " in item.strip() else list(characters(item))
    labels = _by_side(item) or item
    return labels if isinstance(labels, list) and [*map(_is_label, labels)] == [True] * 4 else None


def _tables(data: Any, name: str, beside: dict[str, Any]) -> Iterator[_Found]:
    if isinstance(data, dict):
        if len(data) > 3 and all(isinstance(v, list) and _labels(v) for v in data.values()):
            yield _Found(name, [{"name": key, "edges": v} for key, v in data.items()], beside)
            return
        beside = beside | {key.lower(): value for key, value in data.items()}
        for key, value in data.items():
            yield from _tables(value, quoted(key), beside)
    elif isinstance(data, list) and data:
        yield from _tables_in_list(data, name, beside)


def _tables_in_list(items: list[Any], name: str, beside: dict[str, Any]) -> Iterator[_Found]:
    sample = items[:20]
    # Under any other name, words of four letters are more likely colours than packed pieces.
    if all(isinstance(x, str) for x in sample) and not re.search(
        "list|piece|tile|card", name, re.I
    ):
        return
    if 2 * sum(map(bool, map(_labels, sample))) > len(sample):
        yield _Found(name, items, beside)
        return
    inner = [found for item in items for found in _tables(item, name, beside)]
    if len(items) > 1 and [found.items for found in inner] == items and _is_a_grid(items):
        inner = [_Found(name, list(chain(*items)), beside | {"rows": len(items)})]
    yield from inner


def _is_a_grid(lists: list[list[Any]]) -> bool:
    """Lists of pieces are the rows of one board, unless each could be a square puzzle."""
    length, *others = set(map(len, lists))
    return not others and (length == len(lists) or isqrt(length) ** 2 != length)


def _rules_beside(table: _Found, pieces: int) -> Rules:
    """`n` and `m` could be either way round, and a `width` could be in pixels."""
    known = {key: value for key, value in table.beside.items() if _is_label(value)}
    rows, columns = known.get("rows"), known.get("columns", known.get("cols"))
    high, wide = known.get("height"), known.get("width")
    if not (rows or columns) and type(high) is type(wide) is int and high * wide == pieces:
        rows, columns = high, wide
    stated = {name: known.get(name) for name in ("edge_order", "frame", "moves", "fit")}
    return parse_rules(rows=rows, columns=columns, **stated)
