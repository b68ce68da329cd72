"""Filling the empty cells of a board, each with its cheapest piece, and the surest cell first.

That is the cell whose seams weigh the most, which is the better guide in a photograph. Or it is
the one whose piece leads the others that are left by the most, which is better for noisy outlines.
"""

import heapq
import math
from itertools import islice, product

from jigsaw_sat.assembling.layout import Layout, Lie, beside, facing_edges, pieces_in
from jigsaw_sat.assembling.pricing import Pricer
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import SIDES, Cell


def filled(
    pricer: Pricer, board: Layout, least: float = -math.inf, by_lead: bool = False
) -> Layout:
    """The board with the other pieces in its empty cells, or those whose seams weigh `least`."""
    evidence, grid, board = pricer.evidence, pricer.grid, dict(board)
    left = dict.fromkeys(sorted(set(range(evidence.pieces)) - pieces_in(board)))
    # Each offer is (less its merit, cell, piece and move, the cell's neighbours at that time).
    offers: list[tuple[float, Cell, Lie, int]] = []

    def offer(cell: Cell) -> None:
        facing, allowed = facing_edges(board, cell), pricer.allowed(cell)
        lies = {it for it in evidence.likely_lies(facing) if it[0] in left and it in allowed}
        if len(lies) < tuning.FEWEST_CHOICES:
            others = filter(allowed.__contains__, product(left, evidence.moves))
            lies.update(islice(others, tuning.MOST_CHOICES))
        (price, lie), *rivals = sorted(pricer.priced(cell, [*lies] or [(min(left), 0)], facing))
        if by_lead:
            merit = min(rivals[0][0] if rivals else math.inf, tuning.FORBIDDEN) - price
        else:
            merit = sum(evidence.weights(lie, facing)) - pricer.frame(cell, lie)
        if merit >= least:
            heapq.heappush(offers, (-merit, cell, lie, len(facing)))

    def empty_around(cell: Cell) -> list[Cell]:
        around = (beside(cell, side) for side in SIDES)
        return [it for it in around if left and grid.has(it) and it not in board]

    for cell in {it for at in board for it in empty_around(at)}:
        offer(cell)
    while left and offers:
        check_time()
        _, cell, lie, neighbours = heapq.heappop(offers)
        if cell in board or neighbours != len(facing_edges(board, cell)):
            continue
        if lie[0] not in left:
            offer(cell)
            continue
        board[cell] = lie
        del left[lie[0]]
        for other in empty_around(cell):
            offer(other)
    return board
