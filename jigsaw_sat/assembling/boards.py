"""Ever cheaper boards that hold every piece.

The first tries start from the joined groups. Joining and filling go wrong where the evidence is
weak, and whatever lies beyond that seam is misplaced as a whole. So each later try keeps only one
end of the best board, or one piece. It then meets the weak place from another side.
"""

import math
import random
from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain

from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.exchanging import exchanged
from jigsaw_sat.assembling.filling import filled
from jigsaw_sat.assembling.joining import joined
from jigsaw_sat.assembling.layout import Layout, Size, pieces_in, reach, without
from jigsaw_sat.assembling.outline import Grid, pinned_board, places
from jigsaw_sat.assembling.pricing import Pricer
from jigsaw_sat.assembling.sureness import sure_parts
from jigsaw_sat.support import tuning
from jigsaw_sat.support.geometry import SIDES, Cell


def rejoined(
    evidence: Evidence,
    size: Size | None,
    parts: list[Layout],
    board: Layout | None = None,
    pinned: Collection[Cell] = (),
) -> tuple[list[Layout], list[Layout]]:
    """The groups, and their sure parts. A `board` keeps its cells, and is the first group.

    One wrong join can keep two large groups apart, so each round undoes the unsure ones.
    """
    for _ in range(tuning.JOINING_ROUNDS):
        before = len(board or (parts[0] if parts else ()))
        layouts = joined(evidence, without(parts, pieces_in(board or {})), size, board)
        parts = sure_parts(evidence, layouts, pinned)
        if board:
            board = next((it for it in parts if it.items() & board.items()), board)
        sure = len(board or (parts[0] if parts else ()))
        if not before * tuning.LEAST_GROWTH < sure < tuning.SETTLED_SHARE * evidence.pieces:
            break
    return layouts, parts


def boards(
    evidence: Evidence, grid: Grid, layouts: list[Layout], parts: list[Layout], seed: int
) -> Iterator[Layout]:
    """Go on from these groups and their sure parts, until all is sure or tries gain nothing."""
    pricer, rng = Pricer(evidence, grid), random.Random(seed)
    placed = (places(evidence, group, grid.size)[:4] for group in (layouts[0], *parts[:1]))
    starts = [_pinned(pricer, it, parts) for it in [*chain(*placed)] or [{}]]
    if len(starts[0]) == len(pieces_in(*parts[:1])) == evidence.pieces and not grid.pins:
        yield starts[0]
        return
    best: Layout = {}
    least, least_rough, doubt, failures = math.inf, math.inf, 1.0, 0
    while starts or failures < _patience(doubt, len(best)):
        if starts:
            start = starts.pop(0)
            start = joined(evidence, without(parts, pieces_in(start)), grid.size, start)[0]
            board = filled(pricer, _within(pricer, start))
        else:
            board = filled(pricer, _pinned(pricer, _remnant(pricer, best, rng), []), by_lead=True)
        failures += 1
        if (rough := pricer.rough(board)) >= least_rough and least < tuning.FORBIDDEN:
            continue
        sure = sure_parts(evidence, [board], grid.pins)
        board = exchanged(pricer, board, set(board).difference(*sure), rng)
        if (price := pricer.board(board)) < least:
            failures = 0 if price < least - tuning.LEAST_GAIN else failures
            best, least, least_rough = board, price, rough
            doubt = 1 - len(pieces_in(*sure[:1])) / len(best)
            yield best
            starts = starts if doubt else []


def _patience(doubt: float, cells: int) -> float:
    """How many tries in a row may gain nothing."""
    tries = tuning.PATIENCE_PER_DOUBT * doubt + tuning.PATIENCE_CELLS // cells
    return min(tries, tuning.MOST_PATIENCE)


def _remnant(pricer: Pricer, board: Layout, rng: random.Random) -> Layout:
    """What a later try starts from: one end of the board, or one piece where the fewest may lie."""
    if rng.random() < tuning.FRESH_SHARE:
        cell = min(board, key=lambda it: (len(pricer.allowed(it)), rng.random()))
        return {cell: rng.choice([*pricer.allowed(cell)])}
    side = rng.choice(SIDES)
    cells = sorted(board, key=lambda cell: reach(cell, side))
    return {it: board[it] for it in cells[int(len(cells) * rng.uniform(0.05, 0.9)) :]}


def _pinned(pricer: Pricer, start: Layout, parts: list[Layout]) -> Layout:
    """What the grid allows of a start, once it is moved onto any pins."""
    if pricer.grid.pins:
        start = pinned_board(pricer.evidence, [start, *parts], pricer.grid)
    return _within(pricer, start)


def _within(pricer: Pricer, layout: Layout) -> Layout:
    """What the grid allows of a layout. If that is nothing, one piece in a corner."""
    on_board = ((cell, pose) for cell, pose in layout.items() if pricer.grid.has(cell))
    kept = {cell: pose for cell, pose in on_board if pose in pricer.allowed(cell)}
    return kept or {(0, 0): min(pricer.allowed((0, 0)), key=partial(pricer.frame, (0, 0)))}
