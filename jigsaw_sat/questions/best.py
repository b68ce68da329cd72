"""The best board: all pieces placed, the frame and the pins kept, at the least cost of seams.

A perfect board is looked for first, as `solve` does, since nothing finds one faster. If there is
proved to be none, a board with one mismatch is known to be the best.
"""

import math
from collections.abc import Callable
from typing import Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.initial_board import any_filling
from jigsaw_sat.errors import Impossible, InvalidPuzzle, Undecided
from jigsaw_sat.model.costs import CostFit
from jigsaw_sat.model.puzzle import Puzzle, require_puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.enumeration import Listing
from jigsaw_sat.questions.incumbent import Keeper, briefly
from jigsaw_sat.questions.preparation import reduced
from jigsaw_sat.running import driver
from jigsaw_sat.running.job import GaveUp
from jigsaw_sat.running.session import Session, start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import TimeUp, unlimited


def best(
    puzzle: Puzzle,
    *,
    start: Solution | None = None,
    improved: Callable[[Solution], None] | None = None,
    **options: Unpack[Options],
) -> Solution:
    """The best board found in `timeout` seconds, or in 10 of search. It is no worse than `start`.

    `improved` is called with each better board. Impossible says that the pieces can't even fill
    the frame and keep the pins. Undecided says that the time ended before any search did.
    """
    require_puzzle(puzzle)
    session = start_session(**options).able_to("best", "look for the best board")
    if session.settings.checkpoint is not None:
        raise InvalidPuzzle("the best board needs no checkpoint: save it, and start from that")
    # The default time is for the search alone. Asking the caller's function may take minutes.
    seconds = tuning.BEST_SECONDS if options.get("timeout") is None else math.inf
    keeper, fit = Keeper(improved), puzzle.fit
    if start is not None:
        if isinstance(fit, CostFit) and not fit.is_size_given:
            puzzle = puzzle.resized(start.rows, start.columns)
        keeper.keep(Solution(puzzle, start.grid, start.backend))
    try:
        with session.deadline:
            if isinstance(fit, CostFit) and not keeper.is_over:
                from jigsaw_sat.questions.cheapest import find_cheapest

                find_cheapest(session, keeper, puzzle, fit, seconds)
            elif not keeper.is_over:
                _find_fewest_mismatches(session, keeper, puzzle, seconds)
    except (TimeUp, GaveUp):
        if keeper.solution is None:
            raise
    assert keeper.solution
    if keeper.solution.cost == math.inf:
        if keeper.is_over:
            raise Impossible("every board has a seam of infinite cost")
        raise Undecided("no board was found without a seam of infinite cost")
    return keeper.solution.proved_best() if keeper.is_over else keeper.solution


def _find_fewest_mismatches(session: Session, keeper: Keeper, puzzle: Puzzle, limit: float) -> None:
    """Look for a perfect board, and then for ever better ones, for `limit` seconds.

    Those begin after a first search for a perfect board. That and presolve are bounded by their
    work, so that a busy machine finds what an idle one does.
    """
    compiled = CompiledPuzzle(puzzle, one_board=True)
    perfect = _PerfectSearch(session, keeper, compiled)
    work = tuning.FIRST_SOLVE_WORK + tuning.FIRST_SOLVE_WORK_PER_CELL * compiled.whole.cells
    most = tuning.FIRST_SOLVE_SECONDS + tuning.FIRST_SOLVE_SECONDS_PER_TILE * compiled.whole.tiles
    perfect.search(min(most, session.deadline.seconds_left / 2), work)
    if keeper.is_over:
        return
    compiled = compiled.with_all_boards()
    session.deadline.end_within(limit)
    seconds = session.deadline.seconds_left
    if (filling := any_filling(compiled.relaxed)) is None:
        raise Impossible(
            compiled.cheap_reason or "the pieces can't fill the frame and keep the pins"
        )
    if not keeper.floor:
        with briefly(session.leader_only(), tuning.FIRST_IMPROVE_SECONDS) as brief:
            keeper.improve(brief, compiled.relaxed, compiled.catalogue, filling)
        perfect.search(min(tuning.SOLVE_SHARE * seconds, tuning.MOST_SOLVE_SECONDS))
    keeper.improve(session, compiled.relaxed, compiled.catalogue, filling)


class _PerfectSearch:
    """Short searches for a perfect board, which share one presolve and tell the keeper."""

    def __init__(self, session: Session, keeper: Keeper, compiled: CompiledPuzzle) -> None:
        self._session, self._keeper, self._compiled = session, keeper, compiled
        try:
            self._instance = reduced(session, compiled, compiled.symmetry)
        except Impossible:
            keeper.floor = 1

    def search(self, seconds: float, work: float = math.inf) -> None:
        if self._keeper.is_over or self._keeper.floor:
            return
        with briefly(self._session, seconds, work) as brief:
            found = list(driver.results(brief, Listing(self._instance, self._compiled.symmetry, 1)))
            self._keeper.floor = 0 if found else 1
            for backend, board in found:
                with unlimited():
                    self._keeper.keep(self._compiled.solution(board, backend))
