"""A group of pieces as they lie, wherever that is."""

from collections.abc import Iterator

from jigsaw_sat.support.geometry import EAST, SIDES, SOUTH, Cell

# A piece, counted from 0, and its quarter turns clockwise.
Lie = tuple[int, int]
# Rows and columns may be below zero.
Layout = dict[Cell, Lie]

STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))


def edge_of(lie: Lie, side: int) -> int:
    """The number of the edge that a piece shows on that side: 4 * piece + its own side."""
    return 4 * lie[0] + (side - lie[1]) % 4


def beside(cell: Cell, side: int) -> Cell:
    return cell[0] + STEPS[side][0], cell[1] + STEPS[side][1]


def facing_edges(layout: Layout, cell: Cell) -> dict[int, int]:
    """For each side of a cell that has a neighbour, the neighbour's edge."""
    neighbours = ((side, layout.get(beside(cell, side))) for side in SIDES)
    return {side: edge_of(lie, side ^ 2) for side, lie in neighbours if lie}


def turned(cell: Cell, turns: int) -> Cell:
    """Where the cell goes when the whole group is turned clockwise about (0, 0)."""
    row, column = cell
    return ((row, column), (column, -row), (-row, -column), (-column, row))[turns]


def seams(layout: Layout) -> Iterator[tuple[Cell, Cell, int, int]]:
    """The two cells and the two edges of each seam, the upper or left one first."""
    for cell, lie in layout.items():
        for side in (EAST, SOUTH):
            if other := layout.get(there := beside(cell, side)):
                yield cell, there, edge_of(lie, side), edge_of(other, side ^ 2)


def span(layout: Layout) -> tuple[int, int]:
    """The rows and columns of the least rectangle around it."""
    rows, columns = zip(*layout, strict=True)
    return max(rows) - min(rows) + 1, max(columns) - min(columns) + 1


def from_corner(layout: Layout, turns: int = 0) -> Layout:
    """The layout after so many turns, moved so that its rows and columns start at 0."""
    moved = {turned(cell, turns): (piece, (t + turns) % 4) for cell, (piece, t) in layout.items()}
    top, left = map(min, zip(*moved, strict=True))
    return {(row - top, column - left): lie for (row, column), lie in moved.items()}
