"""Filling the empty cells of a board, each with its cheapest piece, and the surest cell first.

That is the cell whose seams weigh the most, which is the better guide in a photograph. Or it is
the one whose piece leads the others that are left by the most, which is better for noisy outlines.
"""

import heapq
import math
from itertools import islice, product

from jigsaw_sat.assembling.layout import Layout, Pose, beside, facing_edges, pieces_in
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
    offers: list[tuple[float, Cell, Pose, int]] = []

    def offer(cell: Cell) -> None:
        facing, allowed = facing_edges(board, cell), pricer.allowed(cell)
        poses = {it for it in evidence.likely_poses(facing) if it[0] in left and it in allowed}
        if len(poses) < tuning.FEWEST_CHOICES:
            others = filter(allowed.__contains__, product(left, evidence.moves))
            poses.update(islice(others, tuning.MOST_CHOICES))
        (price, pose), *rivals = sorted(pricer.priced(cell, [*poses] or [(min(left), 0)], facing))
        if by_lead:
            merit = min(rivals[0][0] if rivals else math.inf, tuning.FORBIDDEN) - price
        else:
            merit = sum(evidence.weights(pose, facing)) - pricer.frame(cell, pose)
        if merit >= least:
            heapq.heappush(offers, (-merit, cell, pose, len(facing)))

    def empty_around(cell: Cell) -> list[Cell]:
        around = (beside(cell, side) for side in SIDES)
        return [it for it in around if left and grid.has(it) and it not in board]

    for cell in {it for at in board for it in empty_around(at)}:
        offer(cell)
    while left and offers:
        check_time()
        _, cell, pose, neighbours = heapq.heappop(offers)
        if cell in board or neighbours != len(facing_edges(board, cell)):
            continue
        if pose[0] not in left:
            offer(cell)
            continue
        board[cell] = pose
        del left[pose[0]]
        for other in empty_around(cell):
            offer(other)
    return board
