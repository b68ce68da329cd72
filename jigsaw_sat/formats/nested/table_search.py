"""Finding a table of pieces in nested data, whichever language it was written in."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from math import isqrt
from typing import Any, NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.inference.rules import guessed_puzzle
from jigsaw_sat.formats.json_extras import with_extras
from jigsaw_sat.formats.piece_list.packed import seams_in, seams_needed
from jigsaw_sat.formats.piece_list.row_types import NAME_WORDS, SIDE_WORDS, bare_name
from jigsaw_sat.formats.piece_list.several import chosen
from jigsaw_sat.model.pieces import FOUR_SIDES, OTHER_SHAPES, Piece
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import CLOCKWISE, Rules, clean_label, parse_rules, plain_label
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import characters, quoted

# A string such as "0838". In a list of five or more, each is a whole piece.
_PACKED = r"""\s*+['"][^'"]{4}['"]\s*+"""
_PIECE_WORDS = "piece|tile|card"
_FEWEST_UNNAMED = 4  # pieces, in a list that lies among other things and is not named as theirs
_SAMPLE = 100  # pieces
_RULE_KEYS = ("rows", "columns", "cols", "edge_order", "frame", "moves", "fit")


class BareWord(str):
    """A word that a program has outside quotes.

    It may be a label. Unless it is all digits, it is never split into four packed labels.
    """


class _Table(NamedTuple):
    """A list in the data that may be the pieces, with its name and the values around it."""

    name: str
    items: list[Any]
    beside: dict[str, Any]  # the values around it, which may give its size
    is_clockwise: bool = False  # names say which label is on which side


def refuse_too_many(text: str, opening: str, row: str) -> None:
    """Raise TooLarge if a huge text holds too many pieces, before it is parsed.

    Pieces are counted as matches of the pattern `row`, or as packed strings such as "0838". That is
    skipped if the text has few quotes, and few of the characters in `opening`.
    """
    if max(sum(map(text.count, opening)), sum(map(text.count, "'\"")) // 2) > MAX_PIECES:
        packed = re.finditer(rf"\[(?:{_PACKED},){{4,}}+", text)
        strings = sum(found[0].count(",") + 1 for found in packed)
        pieces = max(strings, sum(1 for _ in re.finditer(row, text)))
        require_at_most(pieces, MAX_PIECES, "the number of pieces")


def puzzle_in(data: Any, rules: Rules, *, is_all_data: bool = False) -> Puzzle:
    """Find the list in `data` whose items have four labels each, and return its Puzzle.

    If there are several, `rules.puzzle` must choose one. With `is_all_data` the file is no program,
    so any other key may be a rule.
    """
    tables = list(_tables(data, "the list", {}))
    if not is_all_data or len(tables) > 1:
        is_alone = isinstance(data, list) or len(data) == 1
        tables = [it for it in tables if not _is_false_match(it, rules, is_alone)]
    if not tables:
        if other := next((n for n in _row_lengths(data) if n in OTHER_SHAPES), None):
            raise InvalidPuzzle(f"these pieces have {other} labels: {FOUR_SIDES}")
        raise InvalidPuzzle(
            "there is no list of pieces here: write each piece's four labels on a line of their "
            "own, as in 0 1 2 0, and nothing else"
        )
    table = chosen(tables, rules.puzzle)
    rows, names = [], []
    for number, item in timed(enumerate(table.items, 1)):
        if (edges := _edges(item)) is None:
            cause = f"item {number} of {table.name} is {quoted(str(item))}: write 4 labels there"
            raise InvalidPuzzle(cause)
        keys = item.items() if isinstance(item, dict) else ()
        rows.append(edges)
        given = (str(it) for key, it in keys if key.lower() in NAME_WORDS and _is_label(it))
        names.append(next(given, None))
    label = _labeller(rows)
    pieces = [
        Piece(map(label, row), name=name) for row, name in timed(zip(rows, names, strict=True))
    ]
    stated = _rules_beside(table, len(pieces))
    if table.is_clockwise or _by_side(table.items[0]):
        stated = stated._replace(edge_order=CLOCKWISE)
    puzzle = guessed_puzzle(pieces, rules.over(stated))
    if not is_all_data:
        return puzzle
    # The values that hold pieces have been read.
    rest = {key: it for key, it in table.beside.items() if not _holds_pieces(key, it, table)}
    return with_extras(puzzle, rest, _RULE_KEYS)


def _is_false_match(table: _Table, rules: Rules, is_alone: bool) -> bool:
    """Return whether a list only happens to look like pieces, as a call's arguments may.

    `is_alone` says that the file holds nothing but this list, or a list of such lists.
    """
    edges = [_edges(item) or [] for item in table.items[:_SAMPLE]]
    if is_alone or re.search(_PIECE_WORDS, table.name, re.I):
        return len(edges) == 1
    words = (edge for edge in chain(*edges) if isinstance(edge, BareWord))
    if len(edges) < _FEWEST_UNNAMED or any(re.search(r"\w\s+\w|\*", word) for word in words):
        return True
    rows = [[*map(str, row)] for row in edges]
    # Unless rules or pairs say what else fits, the labels of a real box make most of its seams.
    is_plain = not (rules.pairs or rules.halves or rules.supply)
    return is_plain and 2 * seams_in(rows) < seams_needed(len(rows))


def _row_lengths(data: Any) -> Iterator[int]:
    """Yield the row length of each list, at any depth, that holds equally long rows of labels.

    A list of several items of which none is such a row gives 0.
    """
    items = [*data.values()] if isinstance(data, dict) else data if isinstance(data, list) else []
    rows = [it.get("edges") if isinstance(it, dict) else it for it in items[:_SAMPLE]]
    lengths = {len(it) if isinstance(it, list) and all(map(_is_label, it)) else 0 for it in rows}
    if len(rows) > 1 and len(lengths) == 1:
        yield from lengths
    for item in items[:_SAMPLE]:
        yield from _row_lengths(item)


def _holds_pieces(key: str, value: Any, table: _Table) -> bool:
    """Return whether this key's value is all or part of `table`, or holds any other pieces."""
    is_side = table.is_clockwise and bare_name(key) in SIDE_WORDS
    return value is table.items or is_side or any(_tables(value, key, {})) or _is_piece(value)


def _is_piece(value: Any) -> bool:
    return not isinstance(value, str) and _edges(value) is not None


def _is_label(value: object) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool) and value != ""


def _fields(edge: object) -> list[str] | None:
    """Return the two fields of a compound edge as text, or None if the edge is not one.

    Examples are `["fox", "head"]` and `{"toy": "boat", "half": 0}`.
    """
    if isinstance(edge, dict):
        edge = [edge[key] for key in sorted(edge)]
    match edge:
        case [str() | int() | float(), str() | int() | float()]:
            return [plain_label(clean_label(field)) for field in edge]
    return None


def _labeller(rows: list[list[Any]]) -> Callable[[Any], str]:
    """Return a function that turns any edge in these rows into one label.

    An edge of two fields becomes `name/half`, where the half is the field that takes only two
    values. If neither does, the fields are joined by a space.
    """
    if all(map(_is_label, rows[0])) and all(map(_is_label, chain(*rows))):
        return clean_label
    edges = [edge for edge in chain(*rows) if _fields(edge)]
    values = [{fields[n] for edge in edges if (fields := _fields(edge))} for n in (0, 1)]
    halves = [n for n in (1, 0) if len(values[n]) == 2]
    if len(halves) == 2 and isinstance(edges[0], dict):  # then the half is the one written second
        halves = [sorted(edges[0]).index([*edges[0]][1])]

    def label(edge: Any) -> str:
        if (fields := _fields(edge)) is None:
            return clean_label(edge)
        return f"{fields[1 - halves[0]]}/{fields[halves[0]]}" if halves else " ".join(fields)

    return label


def _by_side(item: object) -> list[Any] | None:
    """Return a dict's values clockwise from the top, if it has a key for each side; else None."""
    if not isinstance(item, dict):
        return None
    sides = {SIDE_WORDS.get(bare_name(key)): value for key, value in item.items()}
    return [sides[side] for side in CLOCKWISE] if sides.keys() >= set(CLOCKWISE) else None


def _edges(item: object) -> list[Any] | None:
    """Return the item's four edges if it is a piece, and else None.

    They may be a list, be packed in a string, or be in an object or beside the piece's name.
    """
    if isinstance(item, str) and (item.isdecimal() or not isinstance(item, BareWord)):
        item = item.split() if " " in item.strip() else list(characters(item))
    edges = _by_side(item) or item
    if type(edges) is list and len(edges) == 4 and all(_is_label(e) or _fields(e) for e in edges):
        return edges
    values = item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
    inner = [value for value in values if isinstance(value, list | dict)]
    is_wrapped = len(inner) == 1 and (isinstance(item, dict) or len(values) > 1)
    return _edges(inner[0]) if is_wrapped else None


def _by_columns(lists: object) -> list[Any] | None:
    """Transpose four equally long lists of labels, one for each side, into a list of pieces.

    Return None if `lists` is anything else.
    """
    if not (isinstance(lists, list) and len(lists) == 4 and all(type(it) is list for it in lists)):
        return None
    is_even = len(set(map(len, lists))) == 1 and all(map(_is_label, chain(*lists)))
    return [*map(list, zip(*lists, strict=True))] if is_even else None


def _tables(data: Any, name: str, beside: dict[str, Any]) -> Iterator[_Table]:
    """Yield each table of pieces in nested data, at any depth.

    `name` is what messages call `data`, and `beside` holds the values of the dicts around it.
    """
    if isinstance(data, list) and data:
        yield from _tables_in_list(data, name, beside)
    if not isinstance(data, dict):
        return
    beside = beside | {key.lower(): value for key, value in data.items()}
    if pieces := _by_columns(_by_side(data)):
        yield _Table(name, pieces, beside, is_clockwise=True)
        return
    inner = [found for key, value in data.items() for found in _tables(value, quoted(key), beside)]
    yield from inner
    # Pieces that each have a name, or a statement, of their own. Up to three may be other data.
    single = {key: it for key, it in data.items() if _is_piece(it)}
    if len(single) > (3 if inner else 1):
        are_names = not any(re.search(r" \(\d+\)$", key) for key in single)
        named = [{"name": key, "edges": it} for key, it in single.items()]
        is_clockwise = all(map(_by_side, single.values()))
        yield _Table(name, named if are_names else [*single.values()], beside, is_clockwise)


def _tables_in_list(items: list[Any], name: str, beside: dict[str, Any]) -> Iterator[_Table]:
    """Yield the list itself if it is a table of pieces, and else each table inside it."""
    sample = items[:20]
    # Under any other name, words of four letters are more likely colours than packed pieces.
    is_named_so = re.search(f"list|{_PIECE_WORDS}", name, re.I)
    if all(isinstance(x, str) for x in sample) and not is_named_so:
        return
    if 2 * sum(map(bool, map(_edges, sample))) > len(sample):
        yield _Table(name, items, beside)
        return
    if (pieces := _by_columns(items)) and len(pieces) > 4:
        yield _Table(name, pieces, beside)
        return
    inner = [found for item in items for found in _tables(item, name, beside)]
    if len(items) > 1 and [found.items for found in inner] == items and _is_a_grid(items):
        inner = [_Table(name, list(chain(*items)), beside | {"rows": len(items)})]
    yield from inner


def _is_a_grid(lists: list[list[Any]]) -> bool:
    """Return whether these lists of pieces are the rows of one board, not several puzzles."""
    length, *others = set(map(len, lists))
    return not others and (length == len(lists) or isqrt(length) ** 2 != length)


def _rules_beside(table: _Table, pieces: int) -> Rules:
    """Return the rules, such as the size and the frame, that the values around the table state.

    `n` and `m` are not used, as they could be either way round. `width` and `height` could be in
    pixels, so they count only if they suit the number of pieces.
    """
    known = {key: value for key, value in table.beside.items() if _is_label(value)}
    rows, columns = known.get("rows"), known.get("columns", known.get("cols"))
    high, wide = known.get("height"), known.get("width")
    if not (rows or columns) and type(high) is type(wide) is int and high * wide == pieces:
        rows, columns = high, wide
    stated = {name: known.get(name) for name in ("edge_order", "frame", "moves", "fit")}
    return parse_rules(rows=rows, columns=columns, **stated)
