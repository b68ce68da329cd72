"""What a puzzle is made of: edges, pieces and pins."""

import enum
import re
from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import repeat
from typing import Any, NamedTuple, Self

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.support.geometry import FLIPPED, MOVES
from jigsaw_sat.support.text import quoted, shortened
from jigsaw_sat.support.wording import option

# A word from a piece list, a face's border read clockwise, or an Edge.
Label = Hashable
# A square of characters, row by row.
Face = tuple[tuple[str, ...], ...]

OTHER_SHAPES = (3, 6)  # the sides of the triangles and hexagons of other edge-matching puzzles
FOUR_SIDES = "only pieces with four sides are supported"


class Shape(enum.Enum):
    """The outline of one edge of a jigsaw piece: flat, with a blank, with a tab, or plain."""

    FLAT = "flat"
    INWARD = "inward"
    OUTWARD = "outward"
    PLAIN = "plain"  # it has no tab or blank, like a card's edge, and is not the frame


MATING_SHAPE = {Shape.INWARD: Shape.OUTWARD, Shape.OUTWARD: Shape.INWARD, Shape.PLAIN: Shape.PLAIN}


@dataclass(frozen=True, eq=False, slots=True)
class Edge:
    """One side of a jigsaw piece. `data` is the caller's, for their `match` to read."""

    shape: Shape = Shape.PLAIN
    data: Any = None

    def __post_init__(self) -> None:
        if self.shape is None:
            object.__setattr__(self, "shape", Shape.PLAIN)


@dataclass(frozen=True, eq=False, slots=True, init=False)
class Piece:
    """A square piece with four edges, listed clockwise from the top.

    `data` is for the caller's own use. `face` is its picture in characters, if it has one, and
    `line` is its line in a file.
    """

    edges: tuple[Any, ...]
    data: Any
    name: str | None
    face: Face | None
    line: int | None

    def __init__(
        self,
        edges: Iterable[Label],
        data: Any = None,
        *,
        name: str | None = None,
        face: Face | None = None,
        line: int | None = None,
    ) -> None:
        sides = tuple(edges)
        if len(sides) != 4:
            cause = f"a piece needs 4 edges, and this one has {len(sides)}: {FOUR_SIDES}"
            raise InvalidPuzzle(cause, line)
        assign = object.__setattr__
        assign(self, "edges", sides)
        assign(self, "data", data)
        assign(self, "name", name)
        assign(self, "face", face)
        assign(self, "line", line)

    def with_edges(self, edges: Iterable[Label]) -> "Piece":
        """Return a copy of the piece with these edges, and without its face."""
        return Piece(edges, self.data, name=self.name, line=self.line)


def plain_pieces(edges: Sequence[tuple[Label, ...]], lines: Iterable[int]) -> list[Piece]:
    """Return a Piece for each tuple of four labels, with the matching line number.

    For speed it skips `Piece.__init__` and its check, and sets one field of all pieces at a time.
    """
    pieces = list(map(object.__new__, repeat(Piece, len(edges))))
    given = {"edges": edges, "line": lines}
    for field in fields(Piece):
        fill = getattr(Piece, field.name).__set__
        deque(map(fill, pieces, given.get(field.name, repeat(None))), maxlen=0)
    return pieces


def piece_with_face(face: Face, name: str | None = None, line: int | None = None) -> Piece:
    """Return a Piece whose labels are the four borders of `face`, each read clockwise."""
    right = tuple(row[-1] for row in face)
    left = tuple(row[0] for row in reversed(face))
    return Piece((face[0], right, face[-1][::-1], left), name=name, face=face, line=line)


def label_text(label: Label) -> str:
    """Return the label as text for a message or a drawing: shortened and safe to print."""
    return shortened(full_text(label))


def full_text(label: Label) -> str:
    """Return the label as text, uncut. An Edge gives its shape's name, and None gives `?`."""
    if isinstance(label, Edge | Shape):
        return (label.shape if isinstance(label, Edge) else label).value
    if label is None:  # an edge of a lost piece that nothing shows
        return "?"
    return "".join(label) if isinstance(label, tuple) else str(label)


class Pin(NamedTuple):
    """A constraint that a piece lies in a given cell. Piece, row and column count from 1.

    With `turns` None, the piece may have any pose.
    """

    piece: int
    row: int
    column: int
    turns: int | None = None
    flipped: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return the Pin that is written as `PIECE@ROW,COLUMN[:TURNS[f]]`.

        A PIECE of digits is a piece's number, and any other is its name. A name that is a number is
        written `name:1951`. A Puzzle turns names into numbers.
        """
        number = r"\s*([0-9]{1,9})\s*"
        found = re.fullmatch(rf"\s*(\S.*)@{number},{number}(?::\s*([0-3])\s*([fF])?\s*)?", text)
        if not found:
            raise InvalidPuzzle(
                f"the pin {quoted(text)} is not PIECE@ROW,COLUMN[:TURNS[f]] with TURNS from 0 to 3"
            )
        name, row, column, turns, flipped = found.groups()
        piece: Any = int(name) if re.fullmatch(number, name) else name.strip().removeprefix("name:")
        return cls(piece, int(row), int(column), int(turns) if turns else None, bool(flipped))

    @property
    def move(self) -> int | None:
        return None if self.turns is None else self.turns + FLIPPED * self.flipped

    def __str__(self) -> str:
        pose = "" if self.turns is None else f":{self.turns}{'f' if self.flipped else ''}"
        return f"{self.piece}@{self.row},{self.column}{pose}"


def pose_fault(turns: int | None, flipped: bool, moves: str) -> str | None:
    """Return why a pin or a literal can't ask for this pose, as words that follow it, or None."""
    if turns not in (None, 0, 1, 2, 3) or (flipped and turns is None):
        return "needs turns from 0 to 3"
    if turns is not None and turns + FLIPPED * flipped not in MOVES[moves]:
        return f"moves its piece as {option('moves', moves)} forbids"
    return None
