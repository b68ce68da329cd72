"""Improving a board: keep a sound part of it, grow the rest again, and take what costs less.

Growth goes wrong where the evidence is weak, and whatever is laid beyond that seam is misplaced as
a whole. Another start meets the weak place from another side, or last, when it is easy.
"""

import math
import random
from collections.abc import Iterator
from itertools import cycle

from jigsaw_sat.plugin import Board, Instance, Run
from jigsaw_sat_plugins.assembly.growing import STEPS, Costs, Growth, Place
from jigsaw_sat_plugins.assembly.repairing import repaired

# It stops after so many tries without a gain. A doubtful board gets more, and so does a small one.
_LEAST_PATIENCE, _MOST_PATIENCE = 3, 40
_PATIENCE_PER_DOUBT = 200  # times the share of cells that lie outside the largest sound part
_PATIENCE_CELLS = 1_000
_LEAST_GAIN = 0.001  # of the cost: less does not renew the patience

# The tiles to grow from, and whether they float.
Seed = tuple[dict[Place, int], bool]


def improvements(instance: Instance, run: Run) -> Iterator[Board]:
    costs, rng = Costs(instance), random.Random(run.seed)
    least = _score(instance, run.start) if run.start else (math.inf, math.inf)
    board = run.start
    parts: list[list[int]] = []
    ways = cycle([_afresh, _largest, _cropped, _shifted, _mended, _shifted, _cropped, _mended])
    failures, patience = 0, _MOST_PATIENCE
    while failures < (_MOST_PATIENCE if least[0] else patience) and any(least):
        way = next(ways)
        seed = way(costs, board, parts, rng) if board and parts else _afresh(costs, (), [], rng)
        grown, failures = Growth(costs, *seed).finish(run.poll), failures + 1
        if grown and (least[0] or _score(instance, grown)[1] < least[1]):
            grown = repaired(costs, grown, rng, run.poll)
        if grown and instance.admits(grown) and (score := _score(instance, grown)) < least:
            if score < (least[0], (1 - _LEAST_GAIN) * least[1]):
                failures = 0
            board, least = grown, score
            yield board
        if board and (board is grown or way is _afresh):
            parts = _sound_parts(costs, board)
            doubt = 1 - len(parts[0]) / instance.cells if parts else 1
            patience = min(_MOST_PATIENCE, _LEAST_PATIENCE + int(_PATIENCE_PER_DOUBT * doubt))
            patience = max(patience, _PATIENCE_CELLS // instance.cells)


def _score(instance: Instance, board: Board) -> tuple[float, float]:
    """The number of forbidden seams, and the cost of the others."""
    seams = list(instance.seam_costs(board))
    return seams.count(math.inf), math.fsum(filter(math.isfinite, seams))


def _afresh(costs: Costs, board: Board, parts: list[list[int]], rng: random.Random) -> Seed:
    """One tile. A pinned cell, or else a corner of a frame, has the fewest to choose from."""
    instance = costs.instance
    cell = min(range(instance.cells), key=lambda c: (len(instance.candidates(c)), rng.random()))
    tile = rng.choice([tile for tile in instance.candidates(cell) if tile != instance.hole])
    return {divmod(cell, instance.columns): tile}, costs.is_floating


def _largest(costs: Costs, board: Board, parts: list[list[int]], rng: random.Random) -> Seed:
    return {divmod(c, costs.instance.columns): board[c] for c in parts[0]}, costs.is_floating


def _cropped(costs: Costs, board: Board, parts: list[list[int]], rng: random.Random) -> Seed:
    """One end of the largest part."""
    seed, (down, across) = _largest(costs, board, parts, rng)[0], rng.choice(STEPS)
    places = sorted(seed, key=lambda place: down * place[0] + across * place[1])
    kept = places[int(len(places) * rng.uniform(0.1, 0.6)) :]
    return {place: seed[place] for place in kept}, costs.is_floating


def _shifted(costs: Costs, board: Board, parts: list[list[int]], rng: random.Random) -> Seed:
    """The largest part, a step to one side: a stray tile beyond its edge may have held it there."""
    if not costs.is_floating:
        return _afresh(costs, board, parts, rng)
    seed, (down, across) = _largest(costs, board, parts, rng)[0], rng.choice(STEPS)
    rows, columns = range(costs.instance.rows), range(costs.instance.columns)
    moved = {(row + down, column + across): tile for (row, column), tile in seed.items()}
    return {p: tile for p, tile in moved.items() if p[0] in rows and p[1] in columns}, False


def _mended(costs: Costs, board: Board, parts: list[list[int]], rng: random.Random) -> Seed:
    """The largest part and some of the others, each where it lies."""
    kept = [parts[0], *(part for part in parts[1:] if rng.random() < 0.5)]
    return {divmod(c, costs.instance.columns): board[c] for part in kept for c in part}, False


def _sound_parts(costs: Costs, board: Board) -> list[list[int]]:
    """Groups of cells, the largest first, joined by squares of four in which most seams are sure.

    A seam is sure if each of its edges likes no tile better than the one that it has.
    """
    instance, columns = costs.instance, costs.instance.columns

    def is_sure(cell: int, side: int, other: int) -> bool:
        one, two = board[cell], board[other]
        return instance.hole not in (one, two) and (
            costs.ranked(instance.colours[side][one], side ^ 2)[0] == two
            and costs.ranked(instance.colours[side ^ 2][two], side)[0] == one
        )

    sure = {(cell, other) for cell, side, other in instance.seams() if is_sure(cell, side, other)}
    part_of: dict[int, list[int]] = {}
    for a in range(instance.cells - columns):
        b, c, d = a + 1, a + columns, a + columns + 1
        if b % columns and len(sure & {(a, b), (c, d), (a, c), (b, d)}) >= 3:
            touched = [part_of.setdefault(cell, [cell]) for cell in (a, b, c, d)]
            largest = max(touched, key=len)
            for part in touched:
                if part_of[part[0]] is not largest:
                    largest += part
                    part_of.update(dict.fromkeys(part, largest))
    return sorted({part[0]: part for part in part_of.values()}.values(), key=len, reverse=True)
