"""A plain row-by-row backtracker in Python. It checks the kernel, and stands in without one."""

import math
import random
import time
from collections.abc import Iterator, Sequence

from jigsaw_sat.plugin import Board, Instance, Run, Sample
from jigsaw_sat_plugins.backends.native import tuning


def boards(instance: Instance, run: Run) -> Iterator[Board]:
    """Yield each board of the instance, by depth-first search. A seed shuffles the candidates."""
    run.expected_seconds = math.inf
    stock = list(instance.stock)
    board: list[int] = []
    untried = [_choices(instance, board, stock)]
    rng = random.Random(run.seed)
    while untried:
        run.poll()
        if untried[-1]:
            tile = untried[-1].pop(rng.randrange(len(untried[-1])) if run.seed else -1)
            board.append(tile)
            stock[instance.kind_of[tile]] -= 1
            run.stats.placements += 1
            if _is_finished(instance, board):
                yield tuple(board)
            untried.append(_choices(instance, board, stock))
        else:
            untried.pop()
            if board:
                stock[instance.kind_of[board.pop()]] += 1


def samples(instance: Instance, run: Run) -> Iterator[Sample]:
    """Yield estimates of the search's size without end, by Knuth's estimator.

    Along a random path, it multiplies the numbers of choices. Each estimate averages many paths.
    """
    rng = random.Random(0)
    while True:
        began = time.monotonic()
        paths = steps = 0
        placements = found = widest = 0.0
        while not paths or time.monotonic() - began < tuning.REFERENCE_SAMPLE_SECONDS:
            stock, width = list(instance.stock), 1.0
            board: list[int] = []
            while choices := _choices(instance, board, stock):
                run.poll()
                width *= len(choices)
                placements += width
                board.append(rng.choice(choices))
                stock[instance.kind_of[board[-1]]] -= 1
            found += width if _is_finished(instance, board) else 0
            paths, steps, widest = paths + 1, steps + len(board) + 1, max(widest, width)
        each = (time.monotonic() - began) / steps
        yield Sample(
            placements / paths, each * placements / paths, found / paths, max(widest, 1) / paths
        )


def improvements(instance: Instance, run: Run) -> Iterator[Board]:
    """Yield boards of ever lower cost by branch and bound, ending with the best.

    It tries the cheapest tile first, so the first board is the greedy one.
    """
    bound = math.inf if run.start is None else instance.cost(run.start)
    stock, costs = list(instance.stock), [0.0]
    board: list[int] = []

    def priced() -> list[tuple[float, int]]:
        """Return (cost so far, tile) for each tile that the next cell can take, cheapest last."""
        cell = len(board)
        placed = [
            (s, instance.colours[s ^ 2][board[n]]) for s, n in instance.neighbours(cell) if n < cell
        ]
        tiles = (t for t in instance.candidates(cell) if stock[instance.kind_of[t]])
        extra = (
            (sum(instance.pair_cost(instance.colours[s][t], c) for s, c in placed), t)
            for t in tiles
        )
        return sorted(((costs[-1] + cost, tile) for cost, tile in extra), reverse=True)

    untried = [priced()]
    while untried:
        run.poll()
        if not untried[-1] or untried[-1][-1][0] >= bound:
            untried.pop()
            if board:
                stock[instance.kind_of[board.pop()]] += 1
                costs.pop()
            continue
        cost, tile = untried[-1].pop()
        run.stats.placements += 1
        if len(board) + 1 < instance.cells:
            board.append(tile)
            stock[instance.kind_of[tile]] -= 1
            costs.append(cost)
            untried.append(priced())
        elif instance.admits(full := (*board, tile)):
            bound = cost
            yield full


def _choices(instance: Instance, board: Sequence[int], stock: Sequence[int]) -> list[int]:
    """Return the tiles in stock that fit the first empty cell of a partial board."""
    cell = len(board)
    if cell == instance.cells:
        return []
    tiles = [tile for tile in instance.candidates(cell) if stock[instance.kind_of[tile]]]
    for side, neighbour in instance.neighbours(cell):
        if neighbour < cell:
            tiles = [tile for tile in tiles if instance.fits(tile, side, board[neighbour])]
    return tiles


def _is_finished(instance: Instance, board: Sequence[int]) -> bool:
    """Return whether the board is full, and has a required tile if the instance needs one."""
    return len(board) == instance.cells and (not instance.required or instance.accepts(board))
