"""Ever cheaper boards that hold every piece.

The first tries start from the joined groups. Where the evidence is weak, a wrong seam may misplace
all that lies beyond it. So each later try is a step of large neighbourhood search: it keeps only
some of the best board, and so meets the weak place from another side.
"""

import math
import random
from collections.abc import Collection, Iterator
from itertools import chain

from jigsaw_sat.assembling.confidence import sure_parts
from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.fill import Filler
from jigsaw_sat.assembling.joins import joined
from jigsaw_sat.assembling.layout import Layout, Size, pieces_in, reach, without
from jigsaw_sat.assembling.outline import Grid, pinned_board, places
from jigsaw_sat.support import tuning
from jigsaw_sat.support.geometry import SIDES, Cell


def rejoined(
    evidence: Evidence,
    size: Size | None,
    parts: list[Layout],
    board: Layout | None = None,
    pinned: Collection[Cell] = (),
) -> tuple[list[Layout], list[Layout]]:
    """Return the groups, and their sure parts. A `board` keeps its cells, and is the first group.

    Each round keeps the sure parts of the last, and weighs only the edges that those leave open.
    """
    joins = _joins_in(parts)
    for _ in range(tuning.JOINING_ROUNDS):
        layouts = joined(evidence, without(parts, pieces_in(board or {})), size, board)
        parts = sure_parts(evidence, layouts, pinned)
        if board:
            board = next((it for it in parts if it.items() & board.items()), board)
        before, joins = joins, _joins_in(parts)
        if joins <= before * tuning.LEAST_GROWTH or joins >= evidence.pieces - 1:
            break
    return layouts, parts


def _joins_in(parts: list[Layout]) -> int:
    """Return how many joins it takes to make these parts from single pieces."""
    return sum(len(part) - 1 for part in parts)


def boards(
    evidence: Evidence, grid: Grid, layouts: list[Layout], parts: list[Layout], seed: int
) -> Iterator[Layout]:
    """Yield ever cheaper boards from these groups and their sure parts, while tries still gain."""
    filler, rng = Filler(evidence, grid, layouts), random.Random(seed)
    placed = (places(evidence, group, grid.size)[:4] for group in (layouts[0], *parts[:1]))
    starts = [_on_board(filler, it, parts) for it in [*chain(*placed)] or [{}]]
    sure, best, least = pieces_in(*parts[:1]), Layout(), math.inf

    def improved(board: Layout, is_thorough: bool = False) -> Iterator[Layout]:
        nonlocal best, least
        is_allowed = filler.price(board) < tuning.FORBIDDEN
        doubtful = [cell for cell, pose in board.items() if pose[0] not in sure or not is_allowed]
        board = filler.rolled(filler.exchanged(board, doubtful, rng, is_thorough))
        if (price := filler.price(board)) < least:
            best, least = board, price
            yield board

    for start in starts:
        yield from improved(filler.filled(start, tuning.BELIEVED_GAIN))
        if len(sure) == evidence.pieces > tuning.FEW_PIECES and least < tuning.FORBIDDEN:
            return
    # A board that is so small is mostly outline, and another way round may be cheaper.
    sure = pieces_in(*sure_parts(evidence, [best], grid.pins)[: len(best) > tuning.FEW_PIECES])
    doubt, failures = 1 - len(sure) / len(best), 0
    patience = tuning.PATIENCE_PER_DOUBT * doubt + tuning.PATIENCE_CELLS // len(best)
    while (doubt or least >= tuning.FORBIDDEN) and failures < min(patience, tuning.MOST_PATIENCE):
        start, before = _on_board(filler, _remnant(best, sure, rng), []), least
        yield from improved(filler.filled(start, tuning.BELIEVED_GAIN * rng.uniform(-0.5, 1.5)))
        failures = 0 if least < before - tuning.LEAST_GAIN else failures + 1
    yield from improved(best, is_thorough=True)


def _remnant(board: Layout, sure: set[int], rng: random.Random) -> Layout:
    """Return what a later try starts from.

    That is one piece, one end of the board, or its sure pieces and one end of the others.
    """
    if (draw := rng.random()) < tuning.FRESH_SHARE:
        return dict([rng.choice([*board.items()])])
    side, kept = rng.choice(SIDES), sure if draw > 2 * tuning.FRESH_SHARE else set()
    cells = sorted(board, key=lambda cell: (board[cell][0] in kept, reach(cell, side)))
    return {it: board[it] for it in cells[int((len(cells) - len(kept)) * rng.uniform(0.1, 1)) :]}


def _on_board(filler: Filler, start: Layout, parts: list[Layout]) -> Layout:
    """Return what the grid allows of a start, once it is moved onto any pins."""
    if filler.grid.pins:
        start = pinned_board(filler.evidence, [start, *parts], filler.grid)
    return filler.allowed(start)
