"""The geometry of square pieces and rectangular boards: sides, moves and sizes.

A move is `turns + 4 * flipped`: mirror left to right if flipped, then turn clockwise.
"""

from collections.abc import Sequence
from math import isqrt
from typing import TypeVar

T = TypeVar("T")

# (row, column), from 0.
Cell = tuple[int, int]

NORTH, EAST, SOUTH, WEST = SIDES = range(4)
SIDE_NAMES = ("top", "right", "bottom", "left")
FLIPPED = 4
MOVES = {"fixed": range(1), "turn": range(4), "flip": range(8)}
# SOURCE_SIDES[move][side]: where the edge was that the move brings to that side.
SOURCE_SIDES = [
    [(move - side if move & FLIPPED else side - move) % 4 for side in SIDES] for move in range(8)
]


def facing(side: int) -> int:
    """Return the opposite side, which is the side of a neighbour that touches `side`."""
    return side ^ 2


def compose(first: int, then: int) -> int:
    """Return the single move that equals the move `first` followed by the move `then`."""
    turns = then - first if then & FLIPPED else then + first
    return turns % 4 | (first ^ then) & FLIPPED


def moved_grid(grid: Sequence[Sequence[T]], move: int) -> tuple[tuple[T, ...], ...]:
    """Return the grid after a move: mirrored left to right if it flips, then turned clockwise."""
    rows = [row[::-1] for row in grid] if move & FLIPPED else grid
    if move & 2:
        rows = [row[::-1] for row in rows[::-1]]
    return tuple(zip(*rows[::-1], strict=True) if move & 1 else map(tuple, rows))


def squares(grid: Sequence[Sequence[T]], size: int) -> list[tuple[tuple[T, ...], ...]]:
    """Cut the grid into squares of side `size`, and return them row by row.

    Neighbouring squares overlap by one row or column, so they share their borders.
    """
    return [
        tuple(tuple(line[left : left + size]) for line in grid[top : top + size])
        for top in range(0, len(grid) - 1, size - 1)
        for left in range(0, len(grid[0]) - 1, size - 1)
    ]


def in_rows(cells: Sequence[T], columns: int) -> list[Sequence[T]]:
    """Split a flat sequence of cells into rows of `columns` cells each."""
    return [cells[start : start + columns] for start in range(0, len(cells), columns)]


def seam_count(rows: int, columns: int) -> int:
    return 2 * rows * columns - rows - columns


def outline_length(rows: int, columns: int) -> int:
    return 2 * (rows + columns)


def outline_sides(rows: int, columns: int, row: int, column: int) -> int:
    """Return a bit mask of the cell's sides that lie on the outline, with bit `side` for each."""
    return (
        (row == 0) << NORTH
        | (column == columns - 1) << EAST
        | (row == rows - 1) << SOUTH
        | (column == 0) << WEST
    )


def rectangles(area: int) -> list[tuple[int, int]]:
    """Return every (rows, columns) of this area with rows <= columns, the squarest first."""
    return [(rows, area // rows) for rows in range(isqrt(area), 0, -1) if area % rows == 0]


def rectangle_with_outline(area: int, outline: int) -> tuple[int, int] | None:
    """Return the (rows, columns) with this area and perimeter and rows <= columns, or None."""
    return next((size for size in rectangles(area) if outline_length(*size) == outline), None)
