"""The task of finding ever better boards, and the keeper of the best one so far."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.errors import BackendError, InvalidPuzzle, JigsawError, Undecided, WrongSolution
from jigsaw_sat.extension.backend import Backend, Run
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.running import driver
from jigsaw_sat.running.job import GaveUp
from jigsaw_sat.running.session import Session
from jigsaw_sat.running.task import Task
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline, TimeUp, unlimited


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


class Dealer(Protocol):
    """The way between an instance's boards and the user's pieces."""

    def solution(self, board: Board, backend: str | None) -> Solution: ...

    def board(self, solution: Solution) -> Board: ...


class Keeper:
    """The best board so far, and the cost below which it is known that there is none."""

    def __init__(self, improved: Callable[[Solution], None] | None) -> None:
        self._improved = improved
        self.solution: Solution | None = None
        self.floor: float = 0

    @property
    def is_over(self) -> bool:
        return self.solution is not None and self.solution.cost <= self.floor

    def keep(self, solution: Solution) -> None:
        """Have the verifier score a board, and keep it if it is better. No time limit cuts in."""
        with unlimited():
            cost = solution.cost
            if self.solution is None or cost < self.solution.cost:
                self.solution = solution
                if self._improved:
                    self._improved(solution)

    def keep_board(self, dealer: Dealer, board: Board, backend: str | None) -> None:
        try:
            with unlimited():
                self.keep(dealer.solution(board, backend))
        except WrongSolution as error:
            raise BackendError(f"a wrong board from {backend} was stopped: {error}") from None

    def improve(self, session: Session, instance: Instance, dealer: Dealer, filling: Board) -> None:
        """Search from the best board so far, or else from `filling`, which is any board at all.

        The filling is kept only if a search has had the time to beat it, and could not.
        """
        if self.is_over:
            return
        board = dealer.board(self.solution) if self.solution else filling
        session.meter.stats.presolved = False
        task = Improving(instance, Found(instance.cost(board), board), self.floor)
        enough = tuning.FIRST_BOARD_SECONDS + tuning.FIRST_BOARD_SECONDS_PER_TILE * instance.tiles
        began = time.monotonic()
        try:
            if not task.settled:
                with closing(driver.results(session, task)) as results:
                    for backend, found in results:
                        self.keep_board(dealer, found.board, backend)
        except Undecided as ending:
            was_tried = isinstance(ending, GaveUp) or time.monotonic() - began > enough
            if was_tried and self.solution is None:
                self.keep_board(dealer, filling, None)
            raise
        if self.solution is None:
            self.keep_board(dealer, filling, None)
        if task.settled and self.solution:
            self.floor = self.solution.cost


@contextmanager
def briefly(session: Session, seconds: float, work: float = math.inf) -> Iterator[Session]:
    """Give a session for a short step, which ends after so many seconds or placements.

    It runs on this machine even if there is a cluster, and may end with nothing. A backend that
    fails or refuses here is dealt with in the long search, where others can help.
    """

    def done() -> int:
        stats = session.meter.stats
        return stats.placements + tuning.PLACEMENTS_PER_CONFLICT * stats.conflicts

    def check_work() -> None:
        session.deadline.check()  # which reports the progress
        if done() >= enough:
            raise TimeUp("the work is done")

    enough = done() + work
    with suppress(TimeUp, GaveUp, BackendError, InvalidPuzzle), Deadline(seconds, check_work):
        yield session._replace(settings=replace(session.settings, cluster=None))
