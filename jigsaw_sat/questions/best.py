"""The best board: all pieces placed, the frame and the pins kept, at the least cost of seams.

A perfect board is looked for first, as `solve` does, since nothing finds one faster. If there is
proved to be none, a board with one mismatch is known to be the best.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.filling import any_filling
from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.errors import (
    BackendError,
    Impossible,
    InvalidPuzzle,
    JigsawError,
    Undecided,
    WrongSolution,
)
from jigsaw_sat.extension.backend import Backend, Run
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.listing import first_boards
from jigsaw_sat.running import driver
from jigsaw_sat.running.job import GaveUp
from jigsaw_sat.running.session import Session, start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.running.task import Task
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline, TimeUp, unlimited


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
    session = start_session(**options).able_to("best", "look for the best board")
    if session.settings.checkpoint is not None:
        raise InvalidPuzzle("the best board needs no checkpoint: save it, and start from that")
    search = _Search(session, improved)
    if start is not None:
        search.keep(Solution(puzzle, start.grid, start.backend))
    try:
        with session.deadline:
            if not search.is_over:
                # Compiling asks the caller's function for its costs, which may take minutes.
                compiled = CompiledPuzzle(puzzle, one_board=True, costs=True)
                if options.get("timeout") is None:
                    session.deadline.end_within(tuning.BEST_SECONDS)
                search.run(compiled)
    except (TimeUp, GaveUp):
        if search.solution is None:
            raise
    assert search.solution
    if search.solution.cost == math.inf:
        if search.is_over:
            raise Impossible("every board has a seam of infinite cost")
        raise Undecided("no board was found without a seam of infinite cost")
    return search.solution.proved_best() if search.is_over else search.solution


class Found(NamedTuple):
    """A result. With `is_optimal`, the backend says that no board costs less."""

    cost: float
    board: Board
    is_optimal: bool = False


@dataclass
class Improving(Task):
    """A board is news if it costs less than all before it. Each job begins from the best so far."""

    best: Found
    floor: float = 0  # no board costs less than this

    anytime = threaded = True

    def search(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Found]:
        latest, run.start = self.best, self.best.board
        for given in backend.best(instance, run):
            if not instance.admits(board := tuple(map(int, given))):
                raise BackendError("it gave a wrong board")
            if (found := Found(instance.cost(board), board)).cost < latest.cost:
                yield (latest := found)
        if not backend.abilities.complete:
            raise Undecided(f"{backend.name} has no more to gain")
        yield latest._replace(is_optimal=True)

    def merge(self, result: Found) -> bool:
        if is_better := result.cost < self.best.cost:
            self.best = result
        if result.is_optimal:
            self.floor = max(self.floor, result.cost)
        return is_better

    def restart(self) -> bool:
        return True  # a board that comes again is no better, and so no news

    @property
    def settled(self) -> bool:
        return self.best.cost <= self.floor

    def has_won(self, results: int) -> bool:
        return False  # any backend may find the next board

    def is_fault(self, ending: JigsawError) -> bool:
        return not isinstance(ending, Undecided)  # a heuristic stops when it gains no more

    def suits(self, backend: Backend) -> bool:
        most = tuning.PROVABLE_PLACEMENTS if self.instance.costs is None else tuning.PROVABLE_COSTS
        return not backend.abilities.cnf or self.instance.placements <= most

    @property
    def head_start(self) -> Found:
        return self.best


class _Search:
    def __init__(self, session: Session, improved: Callable[[Solution], None] | None) -> None:
        self._session, self._improved = session, improved
        self.solution: Solution | None = None
        self._floor: float = 0

    @property
    def is_over(self) -> bool:
        return self.solution is not None and self.solution.cost <= self._floor

    def keep(self, solution: Solution) -> None:
        """Have the verifier score a board, and keep it if it is better. No time limit cuts in."""
        with unlimited():
            cost = solution.cost
            if self.solution is None or cost < self.solution.cost:
                self.solution = solution
                if self._improved:
                    self._improved(solution)

    def run(self, compiled: CompiledPuzzle) -> None:
        session, seconds = self._session, self._session.deadline.seconds_left
        first = (
            tuning.FIRST_SOLVE_SECONDS + tuning.FIRST_SOLVE_SECONDS_PER_TILE * compiled.whole.tiles
        )
        has_costs = compiled.whole.costs is not None
        if not has_costs:
            self._solve(compiled, min(first, seconds / 4))
        if self.is_over:
            return
        compiled = compiled.with_all_boards()
        if (filling := any_filling(compiled.relaxed)) is None:
            reason = None if has_costs else compiled.cheap_reason
            raise Impossible(reason or "the pieces can't fill the frame and keep the pins")
        if not (has_costs or self._floor):
            with _briefly(session.leader_only(), tuning.FIRST_IMPROVE_SECONDS) as brief:
                self._improve(brief, compiled, filling)
            self._solve(compiled, min(tuning.SOLVE_SHARE * seconds, tuning.MOST_SOLVE_SECONDS))
        self._improve(session, compiled, filling)

    def _solve(self, compiled: CompiledPuzzle, seconds: float) -> None:
        if self.is_over:
            return
        with _briefly(self._session, seconds) as brief:
            try:
                [(backend, board)] = first_boards(brief, compiled, 1)
            except Impossible:
                self._floor = 1
            else:
                with unlimited():
                    self.keep(compiled.solution(board, backend))

    def _improve(self, session: Session, compiled: CompiledPuzzle, filling: Board) -> None:
        """Search from the best board so far, or else from `filling`, which is any board at all.

        The filling is the answer only if a search has had the time to beat it, and could not.
        """
        if self.is_over:
            return
        instance = compiled.relaxed
        board = compiled.catalogue.board(self.solution) if self.solution else filling
        session.meter.stats.presolved = False
        task = Improving(
            instance, compiled.symmetry, Found(instance.cost(board), board), self._floor
        )
        enough = tuning.FIRST_BOARD_SECONDS + tuning.FIRST_BOARD_SECONDS_PER_TILE * instance.tiles
        began = time.monotonic()
        try:
            if not task.settled:
                with closing(driver.results(session, task)) as results:
                    for backend, found in results:
                        self._keep_board(compiled, found.board, backend)
        except Undecided as ending:
            was_tried = isinstance(ending, GaveUp) or time.monotonic() - began > enough
            if was_tried and self.solution is None:
                self._keep_board(compiled, filling, None)
            raise
        if self.solution is None:
            self._keep_board(compiled, filling, None)
        if task.settled and self.solution:
            self._floor = self.solution.cost

    def _keep_board(self, compiled: CompiledPuzzle, board: Board, backend: str | None) -> None:
        try:
            with unlimited():
                self.keep(compiled.catalogue.solution(board, backend))
        except WrongSolution as error:
            raise BackendError(f"a wrong board from {backend} was stopped: {error}") from None


@contextmanager
def _briefly(session: Session, seconds: float) -> Iterator[Session]:
    """A short step, on this machine even if there is a cluster. It may end with nothing.

    A backend that fails or refuses here is dealt with in the long search, where others can help.
    """
    with suppress(TimeUp, GaveUp, BackendError, InvalidPuzzle), Deadline(seconds):
        yield session._replace(settings=replace(session.settings, cluster=None))
