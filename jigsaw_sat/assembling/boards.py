"""Ever cheaper boards that hold every piece.

Joining goes wrong where the evidence is weak, and whatever lies beyond that seam is misplaced as a
whole. So each try keeps some of what is sure on the best board, and lays the rest again. It then
meets the weak place from another side, or last, when it is easy.
"""

import math
import random
from collections.abc import Collection, Iterator

from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.exchanging import exchanged, price
from jigsaw_sat.assembling.filling import filled
from jigsaw_sat.assembling.joining import joined
from jigsaw_sat.assembling.layout import STEPS, Layout, Size, moved, pieces_in, reach, without
from jigsaw_sat.assembling.outline import Grid, misframed, pinned_board, places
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
    rng, least, failures = random.Random(seed), math.inf, 0
    starts = _first_starts(evidence, grid, layouts[0], parts)
    best: Layout = {}
    first = _within(evidence, grid, starts[0][0])
    if len(first) == len(pieces_in(*parts[:1])) == evidence.pieces and not grid.pins:
        yield first
        return
    while True:
        start, others = starts.pop(0) if starts else _other_start(evidence, grid, best, parts, rng)
        if grid.pins:
            start = pinned_board(evidence, [start, *others], grid)
        start = _within(evidence, grid, start)
        board = joined(evidence, without(others, pieces_in(start)), grid.size, start)[0]
        board = filled(evidence, _within(evidence, grid, board), grid)
        failures += 1
        rough = price(evidence, board, grid) % tuning.FORBIDDEN  # exchanges may clear its faults
        if rough < least + tuning.NEAR_PRICE:
            sure = sure_parts(evidence, [board], grid.pins)
            rested = exchanged(evidence, board, grid, set(board).difference(*sure), rng)
            if (cost := price(evidence, rested, grid)) < least:
                failures *= cost > least - tuning.LEAST_GAIN
                best, least = rested, cost
                parts = without(sure, {lie[0] for _, lie in board.items() - best.items()})
                yield best
        doubt = 1 - len(parts[0]) / len(best) if parts else 1
        patience = tuning.PATIENCE_PER_DOUBT * doubt + tuning.PATIENCE_CELLS // len(best)
        if failures >= min(patience, tuning.MOST_PATIENCE) and (not starts or not doubt):
            return


def _first_starts(
    evidence: Evidence, grid: Grid, largest: Layout, parts: list[Layout]
) -> list[tuple[Layout, list[Layout]]]:
    """The largest group where it fits the board, and then the largest sure part likewise."""
    found = [it for group in (largest, *parts[:1]) for it in places(evidence, group, grid.size)[:4]]
    return [(start, parts) for start in found] or [({}, parts)]


def _other_start(
    evidence: Evidence, grid: Grid, board: Layout, parts: list[Layout], rng: random.Random
) -> tuple[Layout, list[Layout]]:
    """What a try keeps in its cells, and what it keeps together wherever that goes."""
    way, side = rng.randrange(5), rng.choice(SIDES)
    others = [part for part in parts[1:] if rng.random() < 0.5]
    if not parts or way == 0:  # one piece, anywhere
        return {rng.choice(list(grid.cells)): rng.choice(list(board.values()))}, []
    if way == 1:  # a stray piece beyond the sure ones may have held them off their place
        return moved(parts[0], 0, *STEPS[side]), others
    if way == 2:
        cells = sorted(parts[0], key=lambda cell: reach(cell, side))
        return {it: board[it] for it in cells[int(len(cells) * rng.uniform(0.05, 0.6)) :]}, others
    if way == 3:
        free = joined(evidence, [parts[0], *others], grid.size)
        return rng.choice(places(evidence, free[0], grid.size) or [parts[0]]), []
    return {cell: lie for part in (parts[0], *others) for cell, lie in part.items()}, []


def _within(evidence: Evidence, grid: Grid, layout: Layout) -> Layout:
    """What the grid allows of a layout. If that is nothing, one piece in a corner."""

    def is_allowed(cell: Cell) -> bool:
        is_misframed = grid.is_strict and misframed(evidence, grid.size, cell, layout[cell])
        return grid.has(cell) and (cell in grid.pins or not is_misframed)

    if kept := {cell: lie for cell, lie in layout.items() if is_allowed(cell)}:
        return kept
    lies = ((piece, move) for piece in range(evidence.pieces) for move in evidence.moves)
    return {(0, 0): min(lies, key=lambda lie: misframed(evidence, grid.size, (0, 0), lie))}
