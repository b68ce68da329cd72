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
    """The block gets a function for `best`'s `improved`. Call that with the final board too.

    However the block ends, `deliver` is then called with the last board, if there was one. With
    a board in hand, running out of time is no error.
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
