"""Large neighbourhood search (LNS), for boards of many twins, such as text art with blank areas.

There, a backtracker lays the easy pieces first and is left with those that fit nowhere. LNS instead
keeps a board with a few gaps and no mismatch, clears some blocks of it, and has the kernel fill
them again. The kinds that stay left over earn a growing reward, so in time they are laid at the
cost of easier ones. It can't show that there is no board.
"""

import math
import random
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import product

from jigsaw_sat.plugin import Board, Instance, Run
from jigsaw_sat_plugins.backends.native import tuning
from jigsaw_sat_plugins.backends.native.bindings import KernelInstance


def suits(instance: Instance) -> bool:
    """Return whether to try LNS: a board of middling size, with many twins and no spare piece."""
    has_twins = instance.cells in tuning.LNS_CELLS and max(instance.stock) >= tuning.LNS_TWINS
    return has_twins and not instance.spare


def rounds(loaded: KernelInstance, run: Run) -> Iterator[tuple[Board | None, int]]:
    """Run LNS without end, and yield for each round its full board or None, and its placements."""
    instance, rng = loaded.instance, random.Random(run.seed)
    delays = [_delays(instance, down, across) for down in (1, -1) for across in (1, -1)]
    board = array("I", run.start or [instance.tiles] * instance.cells)
    kind_of = [*instance.kind_of, None]
    left_over = {} if run.start else dict(enumerate(instance.stock))
    rewards = array("f", [0]) * len(instance.stock)

    def shortfall(pieces: dict[int, int]) -> float:
        """Return the cost of leaving these pieces unused, given as copies by kind."""
        return sum(copies * (tuning.GAP_PENALTY + rewards[kind]) for kind, copies in pieces.items())

    while True:
        cleared, width = _cleared(instance, board, rng), rng.choice(tuning.LNS_WIDTHS)
        filled, placements = loaded.refill(
            cleared, rewards, rng.choice(delays), width, rng.getrandbits(64)
        )
        laid = Counter(map(kind_of.__getitem__, filled))
        left = {kind: n - laid[kind] for kind, n in enumerate(instance.stock) if n != laid[kind]}
        run.stats.placements += placements
        yield None if left else tuple(filled), placements
        # The Metropolis rule takes a somewhat worse board too, to escape the first mistakes.
        slack = -tuning.LNS_TEMPERATURE * math.log(1 - rng.random()) if left_over else 0
        if shortfall(left) < shortfall(left_over) + slack:
            board, left_over = filled, left
        rewards = array("f", [reward * tuning.REWARD_DECAY for reward in rewards])
        for kind, copies in left_over.items():
            rewards[kind] += tuning.REWARD_STEP * copies / instance.stock[kind]


def _delays(instance: Instance, down: int, across: int) -> "array[float]":
    """Return a small delay for each cell, which grows with its distance from one corner.

    Of two cells with as many candidates, the kernel fills the one of less delay first. `down` and
    `across` are 1 or -1, and choose the corner.
    """
    rows, columns = range(instance.rows)[::down], range(instance.columns)[::across]
    return array("f", [tuning.DELAY_PER_STEP * sum(cell) for cell in product(rows, columns)])


def _cleared(instance: Instance, board: "array[int]", rng: random.Random) -> "array[int]":
    """Return a copy of the board with some random squares of cells emptied.

    If the board has gaps, the first square is centred on one, and so are some others.
    """
    gap, columns, cleared = instance.tiles, instance.columns, board[:]
    gaps = [cell for cell, tile in enumerate(board) if tile == gap]
    blank = array("I", [gap]) * columns
    # Squares overlap, so this much area leaves about the wanted share of the cells.
    area = -math.log(rng.uniform(*tuning.KEPT_SHARES)) * min(instance.cells, tuning.MOST_CLEARED)
    if not gaps:  # another board is likeliest close by
        area *= rng.random() ** tuning.NEARBY_POWER
    is_at_gap = bool(gaps)
    while area > 0:
        row, column = divmod(rng.choice(gaps) if is_at_gap else rng.randrange(len(board)), columns)
        reach = rng.choice(tuning.CLEARED_REACHES)
        left, right = max(0, column - reach), min(columns, column + reach + 1)
        top, bottom = max(0, row - reach), min(instance.rows, row + reach + 1)
        for start in range(top * columns, bottom * columns, columns):
            cleared[start + left : start + right] = blank[left:right]
            area -= right - left
        is_at_gap = bool(gaps) and rng.random() < tuning.AT_GAP_SHARE
    return cleared
