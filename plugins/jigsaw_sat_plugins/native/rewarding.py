"""Scouts for puzzles with many identical pieces, such as text art with large blank areas.

There, a search lays the easy pieces first and is left with those that fit nowhere. So each scout is
a beam that allows no mismatch, and when it dies out, the kinds that it had left over are rewarded
in the next. The hard pieces thus come to be laid as soon as there is room for them.
"""

import random
from collections import Counter
from collections.abc import Iterator

from jigsaw_sat.plugin import Board, Run
from jigsaw_sat_plugins.native import orders, tuning
from jigsaw_sat_plugins.native.compiled import EMPTY, Search
from jigsaw_sat_plugins.native.planner import Planner

_PATTERNS = (orders.comb(3), orders.comb(0), orders.strips(2))


def suits(planner: Planner) -> bool:
    instance = planner.instance
    has_twins = max(instance.stock) >= tuning.REWARDED_TWINS
    return has_twins and instance.cells in tuning.REWARDED_CELLS and not instance.spare


def scouts(planner: Planner, run: Run) -> Iterator[tuple[Board | None, int]]:
    """For each slice of work: the board that it found, if any, and its placements."""
    instance, rng = planner.instance, random.Random(planner.seed)
    searches: dict[tuple[orders.Pattern, int], Search] = {}
    rewards, width = [0.0] * len(instance.stock), float(tuning.REWARDED_WIDTHS[0])
    while True:
        if (way := (rng.choice(_PATTERNS), rng.choice(orders.VIEWS))) not in searches:
            searches[way] = Search(planner.loaded, planner.order(*way))
        offered = bytes(min(int(reward), tuning.MOST_REWARD) for reward in rewards)
        search = searches[way].start_beam(int(width), 1, 0, rng.getrandbits(64), (), offered)
        board = None
        while board is None:
            before = search.placements
            board = search.advance(run, tuning.REWARDED_SLICE)
            yield board if board and EMPTY not in board else None, search.placements - before
        laid = Counter(instance.kind_of[tile] for tile in board if tile != EMPTY)
        for kind, copies in enumerate(instance.stock):
            rewards[kind] *= tuning.REWARD_DECAY
            rewards[kind] += tuning.REWARD_STEP * (copies - laid[kind]) / copies
        least = min(rewards)
        rewards = [reward - least for reward in rewards]
        width = min(width * tuning.REWARDED_GROWTH, tuning.REWARDED_WIDTHS[1])
