"""Layouts: groups of pieces as they lie, wherever that is."""

from collections.abc import Iterable, Iterator

from jigsaw_sat.support.geometry import EAST, FLIPPED, SIDES, SOURCE_SIDES, SOUTH, Cell, compose

# A pose is a piece, counted from 0, and its move.
Pose = tuple[int, int]
# Rows and columns may be below zero.
Layout = dict[Cell, Pose]
# Rows and columns.
Size = tuple[int, int]

STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))


def edge_of(pose: Pose, side: int) -> int:
    """Return the number of the edge that a piece shows on that side: 4 * piece + its own side."""
    return 4 * pose[0] + SOURCE_SIDES[pose[1]][side]


def beside(cell: Cell, side: int) -> Cell:
    return cell[0] + STEPS[side][0], cell[1] + STEPS[side][1]


def reach(cell: Cell, side: int) -> int:
    """Return how far the cell lies from (0, 0) towards that side."""
    return cell[0] * STEPS[side][0] + cell[1] * STEPS[side][1]


def facing_edges(layout: Layout, cell: Cell) -> dict[int, int]:
    """Return the neighbour's edge, for each side of a cell that has a neighbour."""
    row, column = cell
    return {
        side: edge_of(pose, side ^ 2)
        for side, (down, across) in enumerate(STEPS)
        if (pose := layout.get((row + down, column + across)))
    }


def moved_cell(cell: Cell, move: int) -> Cell:
    """Return where the cell goes when its whole group makes this move about (0, 0)."""
    row, column = cell[0], -cell[1] if move & FLIPPED else cell[1]
    return ((row, column), (column, -row), (-row, -column), (-column, row))[move % 4]


def moved(layout: Layout, move: int, down: int = 0, across: int = 0) -> Layout:
    """Return the layout after a move about (0, 0), and then a shift."""
    cells = ((moved_cell(cell, move), pose) for cell, pose in layout.items())
    return {(r + down, c + across): (piece, compose(own, move)) for (r, c), (piece, own) in cells}


def from_corner(layout: Layout, move: int = 0) -> Layout:
    """Return the layout after a move, shifted so that its rows and columns start at 0."""
    top, left = map(min, zip(*(moved_cell(cell, move) for cell in layout), strict=True))
    return moved(layout, move, -top, -left)


def seams(layout: Layout) -> Iterator[tuple[Cell, Cell, int, int]]:
    """Yield the two cells and the two edges of each seam, the upper or left one first."""
    for cell, pose in layout.items():
        for side in (EAST, SOUTH):
            if other := layout.get(there := beside(cell, side)):
                yield cell, there, edge_of(pose, side), edge_of(other, side ^ 2)


def span(layout: Layout) -> Size:
    """Return the rows and columns of the least rectangle around the layout."""
    rows, columns = zip(*layout, strict=True)
    return max(rows) - min(rows) + 1, max(columns) - min(columns) + 1


def extents(layout: Layout) -> list[int]:
    """Return how far the layout reaches on each side."""
    return [max(reach(cell, side) for cell in layout) for side in SIDES]


def pieces_in(*layouts: Layout) -> set[int]:
    return {piece for layout in layouts for piece, _ in layout.values()}


def without(layouts: Iterable[Layout], pieces: set[int]) -> list[Layout]:
    """Return what is left of the layouts once these pieces are taken out."""
    rests = ({cell: pose for cell, pose in it.items() if pose[0] not in pieces} for it in layouts)
    return [rest for rest in rests if rest]
