"""From groups of joined pieces to a board: its size, and a cell for every piece."""

import math
from itertools import product

from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.layout import (
    Layout,
    Lie,
    beside,
    edge_of,
    facing_edges,
    from_corner,
    span,
)
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import SIDES, Cell, outline_length, outline_sides, rectangles

Size = tuple[int, int]


def shown_size(evidence: Evidence, core: Layout) -> Size | None:
    """The size that a group shows, if it has most of the pieces and has reached every side.

    A side is reached if flat edges lie along it. With no flat edges, all the pieces must be needed.
    """
    (rows, columns), core = span(core), from_corner(core)
    if len(core) < tuning.CORE_SHARE * max(evidence.pieces, rows * columns):
        return None
    is_full = rows * columns == evidence.pieces
    reached = {
        side
        for cell, lie in core.items()
        for side in SIDES
        if outline_sides(rows, columns, *cell) >> side & 1 and edge_of(lie, side) in evidence.flats
    }
    is_shown = len(reached) == 4 if evidence.flats else rows * columns >= evidence.pieces
    return _upright(evidence, (rows, columns)) if is_full or is_shown else None


def likely_size(evidence: Evidence, core: Layout) -> Size | None:
    """For a whole box: the board that holds this group, and best suits the number of flat edges."""
    sizes = rectangles(evidence.pieces)
    if not evidence.can_turn:
        sizes += [size[::-1] for size in sizes]
    high, wide = _upright(evidence, span(core)) if core else (1, 1)
    holding = [(rows, columns) for rows, columns in sizes if high <= rows and wide <= columns]
    flats = len(evidence.flats)
    return min(holding, key=lambda it: abs(outline_length(*it) - flats), default=None)


def _upright(evidence: Evidence, size: Size) -> Size:
    return (min(size), max(size)) if evidence.can_turn else size


def on_board(evidence: Evidence, group: Layout, size: Size) -> Layout:
    """The group where most of it is on the board, with the most flat edges on the outline."""
    rows, columns = size

    def placed(layout: Layout, down: int, across: int) -> tuple[tuple[int, int], Layout]:
        moved = (((row + down, column + across), lie) for (row, column), lie in layout.items())
        kept = {cell: lie for cell, lie in moved if 0 <= cell[0] < rows and 0 <= cell[1] < columns}
        return (len(kept), -sum(_misframed(evidence, size, *it) for it in kept.items())), kept

    ways = []
    for turns in range(4 if evidence.can_turn else 1):
        high, wide = span(layout := from_corner(group, turns))
        # Each way up, it is tried in each corner and in the middle.
        for down, across in product(
            *({0, room // 2, room} for room in (rows - high, columns - wide))
        ):
            check_time()
            ways.append(placed(layout, down, across))
    return max(ways, key=lambda way: way[0])[1]


def _misframed(evidence: Evidence, size: Size, cell: Cell, lie: Lie) -> int:
    """How many of a piece's edges are flat and inside, or on the outline and not flat."""
    if not evidence.flats:
        return 0
    outside = outline_sides(*size, *cell)
    return sum((edge_of(lie, side) in evidence.flats) != (outside >> side & 1) for side in SIDES)


def filled(evidence: Evidence, board: Layout, size: Size, least: float = -math.inf) -> Layout:
    """The board with the other pieces in its empty cells, the best fit first, down to `least`."""
    board = dict(board)
    left = set(range(evidence.pieces)) - {piece for piece, _ in board.values()}
    empty = {cell for cell in product(*map(range, size)) if cell not in board}
    turns = range(4 if evidence.can_turn else 1)

    def choices(cell: Cell) -> list[tuple[float, Lie]]:
        """Pieces for the cell, the best last. While many are left, only the likely ones."""
        facing = facing_edges(board, cell)
        lies = {lie for lie in evidence.likely_lies(facing) if lie[0] in left}
        if len(left) <= tuning.FEW_LEFT or not lies:
            lies |= set(product(sorted(left)[: tuning.FEW_LEFT], turns))
        return sorted(
            (
                sum(evidence.weights(lie, facing))
                + tuning.WORST_SEAM * _misframed(evidence, size, cell, lie),
                lie,
            )
            for lie in lies
        )

    def open_around(cell: Cell) -> list[Cell]:
        return [other for side in SIDES if (other := beside(cell, side)) in empty]

    waiting = {cell: choices(cell) for cell in {c for at in board for c in open_around(at)}}
    while left and waiting:
        check_time()
        cell = max(waiting, key=lambda cell: waiting[cell][-1])
        fit, lie = waiting[cell].pop()
        if lie[0] not in left:
            waiting[cell] = waiting[cell] or choices(cell)
            continue
        if fit < least:
            break
        board[cell] = lie
        left.remove(lie[0])
        empty.remove(cell)
        del waiting[cell]
        waiting.update((other, choices(other)) for other in open_around(cell) if left)
    return board
