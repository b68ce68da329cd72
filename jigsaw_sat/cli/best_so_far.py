"""Keeping the best board so far, so that no way of stopping a search loses it."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from jigsaw_sat.cli.output import score
from jigsaw_sat.cli.progress import show_score
from jigsaw_sat.errors import Undecided
from jigsaw_sat.model.solution import Solution


@contextmanager
def keeping_best(deliver: Callable[[Solution], None]) -> Iterator[Callable[[Solution], None]]:
    """Remember the block's latest board, and pass it to `deliver` however the block ends.

    The block gets a function to use as `best`'s `improved`, which also shows the score on the
    progress line. Call it with the final board too. With a board in hand, running out of time is no
    error. With none, `deliver` is not called.
    """
    kept: list[Solution] = []

    def keep(board: Solution) -> None:
        if board.cost < math.inf:
            kept[:] = [board]
            has_costs = board.puzzle.fit.name == "costs"
            show_score(f"the best board costs {board.cost:,.1f}" if has_costs else score(board))

    try:
        yield keep
    except Undecided:
        if not kept:
            raise
    finally:
        if kept:
            deliver(kept[0])
