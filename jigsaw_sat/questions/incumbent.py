"""The task of finding ever better boards, and the incumbent: the best board found so far."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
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
    """A board and its cost. With `is_optimal`, the backend says that no board costs less."""

    cost: float
    board: Board
    is_optimal: bool = False


@dataclass
class Improving(Task):
    """The task of finding ever cheaper boards. Each job begins from the best one so far."""

    best: Found
    lower_bound: float = 0  # no board costs less than this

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
            self.lower_bound = max(self.lower_bound, result.cost)
        return is_better

    def restart(self) -> bool:
        return True  # a board that comes again is no better, and so is not new

    @property
    def settled(self) -> bool:
        return self.best.cost <= self.lower_bound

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


class Converter(Protocol):
    """Converts between an instance's boards of tiles and Solutions made of the user's pieces."""

    def solution(self, board: Board, backend: str | None) -> Solution: ...

    def board(self, solution: Solution) -> Board: ...


class Incumbent:
    """The best solution found so far, and a proved lower bound on the cost of any."""

    def __init__(self, improved: Callable[[Solution], None] | None) -> None:
        """Start with no solution. `improved` will be called with each better one."""
        self._improved = improved
        self.solution: Solution | None = None
        self.lower_bound: float = 0

    @property
    def is_optimal(self) -> bool:
        """Whether there is a solution whose cost meets the lower bound, which ends the search."""
        return self.solution is not None and self.solution.cost <= self.lower_bound

    def keep(self, solution: Solution) -> None:
        """Have the verifier score the solution, and keep it if it is the cheapest so far.

        No time limit interrupts this.
        """
        with unlimited():
            cost = solution.cost
            if self.solution is None or cost < self.solution.cost:
                self.solution = solution
                if self._improved:
                    self._improved(solution)

    def keep_board(self, converter: Converter, board: Board, backend: str | None) -> None:
        """Convert a backend's board and `keep` it. Raise BackendError if it breaks a rule."""
        try:
            with unlimited():
                self.keep(converter.solution(board, backend))
        except WrongSolution as error:
            raise BackendError(f"a wrong board from {backend} was stopped: {error}") from None

    def improve(
        self, session: Session, instance: Instance, converter: Converter, filling: Board
    ) -> None:
        """Run the session's backends in search of cheaper boards, and keep each that they find.

        They start from the best board so far, or else from `filling`, which is any board at all.
        The filling itself is kept only if a search has had the time to beat it, and could not.
        """
        if self.is_optimal:
            return
        board = converter.board(self.solution) if self.solution else filling
        session.meter.stats.presolved = False
        task = Improving(instance, Found(instance.cost(board), board), self.lower_bound)
        enough = tuning.FIRST_BOARD_SECONDS + tuning.FIRST_BOARD_SECONDS_PER_TILE * instance.tiles
        began = time.monotonic()
        try:
            if not task.settled:
                with closing(driver.results(session, task)) as results:
                    for backend, found in results:
                        self.keep_board(converter, found.board, backend)
        except Undecided as ending:
            was_tried = isinstance(ending, GaveUp) or time.monotonic() - began > enough
            if was_tried and self.solution is None:
                self.keep_board(converter, filling, None)
            raise
        if self.solution is None:
            self.keep_board(converter, filling, None)
        if task.settled and self.solution:
            self.lower_bound = self.solution.cost


@contextmanager
def briefly(session: Session, seconds: float, work: float = math.inf) -> Iterator[Session]:
    """Limit the block to `seconds` and to `work` placements, and give it a session to use.

    The block's search runs on this machine even if there is a cluster. Running out of time ends the
    block silently. So does a backend that fails or refuses: that is dealt with in the long search,
    where others can help.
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
        yield session.without_cluster()
