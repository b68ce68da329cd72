"""Filling the empty cells of a board, always with the piece that suits its cell best."""

import heapq
import math
from itertools import islice, product

from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.layout import Layout, Lie, beside, facing_edges, pieces_in
from jigsaw_sat.assembling.outline import Grid, misframed
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import SIDES, Cell


def filled(evidence: Evidence, board: Layout, grid: Grid, least: float = -math.inf) -> Layout:
    """The board with the other pieces in its empty cells, while their seams weigh `least`."""
    board = dict(board)
    left = dict.fromkeys(sorted(set(range(evidence.pieces)) - pieces_in(board)))
    misframing = -tuning.FORBIDDEN if grid.is_strict else tuning.WORST_SEAM
    # Each offer is (less its weight, cell, piece and move, the cell's neighbours at that time).
    offers: list[tuple[float, Cell, Lie, int]] = []

    def offer(cell: Cell) -> None:
        def fit(lie: Lie) -> float:
            weight = max(sum(evidence.weights(lie, facing)), -tuning.FORBIDDEN)
            return weight + misframing * misframed(evidence, grid.size, cell, lie)

        facing = facing_edges(board, cell)
        fits = [(fit(lie), lie) for lie in evidence.likely_lies(facing) if lie[0] in left]
        if len(left) <= tuning.FEW_LEFT or max(fits, default=(0,))[0] <= 0:
            others = product(islice(left, 4 * tuning.FEW_LEFT), evidence.moves)
            fits += [(fit(lie), lie) for lie in others]
        weight, lie = max(fits)
        heapq.heappush(offers, (-weight, cell, lie, len(facing)))

    def empty_around(cell: Cell) -> list[Cell]:
        return [it for side in SIDES if grid.has(it := beside(cell, side)) and it not in board]

    for cell in {it for at in board for it in empty_around(at)} if left else ():
        offer(cell)
    while left and offers and -offers[0][0] >= least:
        check_time()
        _, cell, lie, neighbours = heapq.heappop(offers)
        if cell in board or neighbours != len(facing_edges(board, cell)):
            continue
        if lie[0] not in left:
            offer(cell)
            continue
        board[cell] = lie
        del left[lie[0]]
        for other in empty_around(cell) if left else ():
            offer(other)
    return board
