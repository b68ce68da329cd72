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


def against(
    staying: Layout,
    cell: Cell,
    one: int,
    moving: Layout,
    its_cell: Cell,
    other: int,
    is_mixed: int = 0,
) -> Layout:
    """Return `moving` as it lies when its edge `other` meets the edge `one` of `staying`.

    The edges' pieces lie in `its_cell` and `cell`. If `is_mixed`, just one of them is flipped.
    """
    own_move, its_move = staying[cell][1], moving[its_cell][1]
    side, its_side = SOURCE_SIDES[own_move].index(one % 4), SOURCE_SIDES[its_move].index(other % 4)
    flip = (own_move ^ its_move ^ FLIPPED * is_mixed) & FLIPPED
    move = next(it for it in range(flip, flip + 4) if SOURCE_SIDES[it][side ^ 2] == its_side)
    (row, column), (its_row, its_column) = beside(cell, side), moved_cell(its_cell, move)
    return moved(moving, move, row - its_row, column - its_column)


def layouts_of(joins: Iterable[tuple[int, int]]) -> list[Layout]:
    """Return the layouts that these seams make, the largest first.

    A seam is left out if it would put two pieces in one cell.
    """
    homes: dict[int, tuple[Layout, Cell]] = {}
    for edges in joins:
        own = [(*homes.get(it // 4, ({(0, 0): (it // 4, 0)}, (0, 0))), it) for it in edges]
        staying, moving = sorted(own, key=lambda it: -len(it[0]))
        if staying[0] is moving[0] or edges[0] // 4 == edges[1] // 4:
            continue
        if staying[0].keys().isdisjoint(layout := against(*staying, *moving)):
            staying[0].update(layout)
            homes[staying[2] // 4] = staying[:2]
            homes |= {pose[0]: (staying[0], cell) for cell, pose in layout.items()}
    return sorted({id(it): it for it, _ in homes.values()}.values(), key=len, reverse=True)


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
