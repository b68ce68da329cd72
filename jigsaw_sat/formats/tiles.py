"""Advent of Code 2020, day 20: blocks of `Tile 1234:` and a square of characters."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.inference.rules import lost_piece_guess
from jigsaw_sat.formats.piece_list.table import read_table
from jigsaw_sat.model.fits import BorderFit
from jigsaw_sat.model.pieces import Face, Piece, piece_with_face
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import SUPPLIES, Rules
from jigsaw_sat.model.size import board_size, size_text
from jigsaw_sat.model.source import Source
from jigsaw_sat.support.limits import (
    MAX_PICTURE_CHARACTERS,
    MAX_PIECE_SIZE,
    MAX_PIECES,
    require_at_most,
)
from jigsaw_sat.support.text import characters, plural, quoted

_HEADING = re.compile(r"tile\s+([^\s:]+)\s*:|tile\s*([0-9]+)", re.IGNORECASE)


def recognises(lines: Sequence[str]) -> bool:
    """Return whether a heading such as `Tile 1234:` is among the first non-blank lines."""
    return any(map(_name, islice(filter(str.strip, lines), 20)))


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    """Parse blocks of tiles into a Puzzle. Lines above the first block may state rules."""
    first = next((index for index, line in enumerate(lines) if _name(line)), None)
    if first is None:
        raise InvalidPuzzle("expected a line such as 'Tile 1234:'", 1)
    title, in_file, _ = read_table(lines[:first])
    rules = rules.over(in_file)
    rules.require_only("rows", "columns", "moves", "pins", *SUPPLIES, subject="tiles")
    _refuse_too_many(lines, first)
    blocks: dict[str, tuple[int, list[tuple[int, str]]]] = {}
    for number, line in enumerate(lines[first:], first + 1):
        if name := _name(line):
            if name in blocks:
                cause = f"there is already a tile {quoted(name)}, on line {blocks[name][0]}"
                raise InvalidPuzzle(cause, number)
            block = list[tuple[int, str]]()
            blocks[name] = (number, block)
        elif line.strip():
            block.append((number, line.strip()))

    widths = Counter(len(characters(row)) for _, rows in blocks.values() for _, row in rows[:2])
    size = widths.most_common(1)[0][0] if widths else 0
    first_line = first + 1
    if size < 3:
        raise InvalidPuzzle("a tile needs 3 or more characters a side", first_line)
    require_at_most(size, MAX_PIECE_SIZE, "the tile size", first_line)
    require_at_most(len(blocks) * size**2, MAX_PICTURE_CHARACTERS, "the number of characters")
    pieces = [
        piece_with_face(_face(name, number, rows, size), name, number)
        for name, (number, rows) in blocks.items()
    ]
    rows, columns = board_size(len(pieces), rules, _lone_borders(pieces))
    assumptions = [f"a title before line {first_line}"] if title else []
    if rows != columns and not (rules.rows or rules.columns):
        assumptions.append(size_text(rows, columns))
    return Puzzle(
        pieces=tuple(pieces),
        rows=rows,
        columns=columns,
        fit=BorderFit(),
        moves=rules.moves or "flip",
        pins=rules.pins,
        borders="dropped",
        supply=rules.supply,
        source=Source(assumptions=tuple(assumptions), guesses=lost_piece_guess(len(pieces), rules)),
    )


def _refuse_too_many(lines: Sequence[str], first: int) -> None:
    """Raise TooLarge if a huge file has too many tiles or characters, before it is parsed."""
    if len(lines) > MAX_PICTURE_CHARACTERS // MAX_PIECE_SIZE:
        tiles = len(re.findall(r"(?im)^[ \t]*(t)ile", "\n".join(lines)))
        size = len(characters(next(filter(None, map(str.strip, lines[first + 1 : first + 9])), "")))
        require_at_most(tiles, MAX_PIECES, "the number of pieces")
        require_at_most(tiles * size**2, MAX_PICTURE_CHARACTERS, "the number of characters")


def write(faces: Sequence[Face], names: Sequence[object]) -> str:
    """Return the text of a file with a `Tile NAME:` block for each face."""
    return "\n".join(
        f"Tile {name}:\n" + "".join("".join(row) + "\n" for row in face)
        for name, face in zip(names, faces, strict=True)
    )


def _name(line: str) -> str | None:
    """Return the tile's name if the line is a heading such as `Tile 1234:`, and else None."""
    found = _HEADING.fullmatch(line.strip())
    return found and (found[1] or found[2])


def _face(name: str, heading: int, rows: list[tuple[int, str]], size: int) -> Face:
    """Return a tile's lines as a face. Raise InvalidPuzzle unless it is `size` by `size`."""
    face = tuple(characters(row) for _, row in rows)
    for (number, _), row in zip(rows, face, strict=True):
        if len(row) != size:
            cause = f"the tiles are {size} characters wide, but this line has {len(row)}"
            raise InvalidPuzzle(cause, number)
    if len(face) != size:
        cause = f"tile {quoted(name)} has {plural(len(face), 'line')}, and needs {size}"
        raise InvalidPuzzle(cause, heading)
    return face


def _lone_borders(pieces: Sequence[Piece]) -> int:
    """Return how many borders occur only once, read in either direction.

    In the usual input they are the outline.
    """
    borders = Counter(min(edge, edge[::-1]) for piece in pieces for edge in piece.edges)
    return sum(count == 1 for count in borders.values())
