"""The best board: all pieces placed and every other rule kept, at the least cost of seams.

A perfect board is looked for first, as `solve` does, since nothing finds one faster. If there is
proved to be none, a board with one mismatch is known to be the best.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.conditions import without_clauses
from jigsaw_sat.compiler.initial_board import any_filling
from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.errors import Impossible, InvalidPuzzle, TooLarge, Undecided
from jigsaw_sat.model.costs import CostFit
from jigsaw_sat.model.puzzle import Puzzle, require_puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.enumeration import Finding, Listing
from jigsaw_sat.questions.incumbent import Incumbent, briefly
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
    """Return the board of least cost found in `timeout` seconds, or by default in 10 of search.

    It is no worse than `start`. `improved` is called with each better board. Raise Impossible if
    the pieces can't even fill the frame and keep the pins, and Undecided if the time ends before
    any search does.
    """
    require_puzzle(puzzle)
    session = start_session(**options).able_to("best", "look for the best board")
    if session.settings.checkpoint is not None:
        raise InvalidPuzzle("the best board needs no checkpoint: save it, and start from that")
    # The default time is for the search alone. Asking the caller's function may take minutes.
    seconds = tuning.BEST_SECONDS if options.get("timeout") is None else math.inf
    incumbent, fit = Incumbent(improved), puzzle.fit
    if start is not None:
        if isinstance(fit, CostFit) and not fit.is_size_given:
            puzzle = puzzle.resized(start.rows, start.columns)
        incumbent.keep(Solution(puzzle, start.grid, start.backend))
    try:
        with session.deadline:
            if isinstance(fit, CostFit) and not incumbent.is_optimal:
                from jigsaw_sat.questions.cheapest import find_cheapest

                find_cheapest(session, incumbent, puzzle, fit, seconds)
            elif not incumbent.is_optimal:
                _find_fewest_mismatches(session, incumbent, puzzle, seconds)
    except (TimeUp, GaveUp):
        if incumbent.solution is None:
            raise
    assert incumbent.solution
    if incumbent.solution.cost == math.inf:
        if incumbent.is_optimal:
            raise Impossible("every board has a seam of infinite cost")
        raise Undecided("no board was found without a seam of infinite cost")
    return incumbent.solution.proved_best() if incumbent.is_optimal else incumbent.solution


def _find_fewest_mismatches(
    session: Session, incumbent: Incumbent, puzzle: Puzzle, limit: float
) -> None:
    """Search for boards with ever fewer mismatched seams, and give each to the incumbent.

    Presolve and a first search for a perfect board come before the `limit` of seconds begins. They
    are bounded by their work, so that a busy machine finds what an idle one does.
    """
    compiled = CompiledPuzzle(puzzle, one_board=True)
    perfect = _PerfectSearch(session, incumbent, compiled)
    work = tuning.FIRST_SOLVE_WORK + tuning.FIRST_SOLVE_WORK_PER_CELL * compiled.whole.cells
    most = tuning.FIRST_SOLVE_SECONDS + tuning.FIRST_SOLVE_SECONDS_PER_TILE * compiled.whole.tiles
    perfect.search(min(most, session.deadline.seconds_left / 2), work)
    if incumbent.is_optimal:
        return
    compiled = compiled.with_all_boards()
    session.deadline.end_within(limit)
    seconds = session.deadline.seconds_left
    if (filling := _filling(session, compiled.relaxed)) is None:
        kept = "the clauses and any pins" if puzzle.clauses else "the pins"
        reason = f"the pieces can't fill the frame and keep {kept}"
        raise Impossible(compiled.cheap_reason or reason)
    if puzzle.clauses:
        incumbent.keep_board(compiled.catalogue, filling, None)
        if session.lineup.is_open and compiled.relaxed.placements > tuning.PROVABLE_PLACEMENTS:
            _improve_without_sat(session, incumbent, compiled)
    if not incumbent.lower_bound:
        with briefly(session.leader_only(), tuning.FIRST_IMPROVE_SECONDS) as brief:
            incumbent.improve(brief, compiled.relaxed, compiled.catalogue, filling)
        perfect.search(min(tuning.SOLVE_SHARE * seconds, tuning.MOST_SOLVE_SECONDS))
    try:
        incumbent.improve(session, compiled.relaxed, compiled.catalogue, filling)
    except TooLarge:  # for SAT, which alone takes clauses
        if not (session.lineup.is_open and incumbent.solution):
            raise


def _improve_without_sat(session: Session, incumbent: Incumbent, compiled: CompiledPuzzle) -> None:
    """Let backends that take no clauses improve the incumbent, among boards that surely keep them.

    On a large board they do far better than SAT. They see only some boards, so they prove nothing.
    """
    assert incumbent.solution
    board, proved = compiled.catalogue.board(incumbent.solution), incumbent.lower_bound
    seconds = tuning.WITHOUT_SAT_SHARE * session.deadline.seconds_left
    try:
        with briefly(session, seconds) as brief:
            instance = without_clauses(compiled.relaxed, board)
            incumbent.improve(brief, instance, compiled.catalogue, board)
    finally:
        incumbent.lower_bound = proved


def _filling(session: Session, instance: Instance) -> Board | None:
    """Return a board that keeps every rule but that its seams fit, or None if there is none."""
    board = any_filling(instance)
    if board is None or not instance.clauses or instance.admits(board):
        return board
    if () in instance.clauses:
        return None
    if mended := any_filling(without_clauses(instance, board)):
        return mended
    # These clauses need a search, in which all edges have one colour, and so any two fit.
    plain = replace(instance, colours=([0] * instance.tiles,) * 4, mates=[(0,)], frame=None)
    found = list(driver.results(session.without_cluster(), Finding(plain)))
    return found[0][1] if found else None


class _PerfectSearch:
    """Short searches for a board with no mismatch, which share one presolve."""

    def __init__(self, session: Session, incumbent: Incumbent, compiled: CompiledPuzzle) -> None:
        self._session, self._incumbent, self._compiled = session, incumbent, compiled
        try:
            self._instance = reduced(session, compiled, compiled.symmetry)
        except Impossible:
            incumbent.lower_bound = 1

    def search(self, seconds: float, work: float = math.inf) -> None:
        """Search for a perfect board for at most `seconds` and `work` placements.

        The incumbent gets the board, or a lower bound of 1 if there is proved to be none.
        """
        if self._incumbent.is_optimal or self._incumbent.lower_bound:
            return
        with briefly(self._session, seconds, work) as brief:
            found = list(driver.results(brief, Listing(self._instance, self._compiled.symmetry, 1)))
            self._incumbent.lower_bound = 0 if found else 1
            for backend, board in found:
                with unlimited():
                    self._incumbent.keep(self._compiled.solution(board, backend))
