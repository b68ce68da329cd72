"""The best board: all pieces placed, the frame and the pins kept, at the least cost of seams.

A perfect board is looked for first, as `solve` does, since nothing finds one faster. If there is
proved to be none, a board with one mismatch is known to be the best.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.filling import any_filling
from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.errors import (
    BackendError,
    Impossible,
    InvalidPuzzle,
    TooLarge,
    Undecided,
    WrongSolution,
)
from jigsaw_sat.extension.backend import Backend, Run
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.listing import first_boards
from jigsaw_sat.running import driver
from jigsaw_sat.running.session import Options, Session
from jigsaw_sat.running.task import GaveUp, Task
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline, TimeUp, unlimited


def best(
    puzzle: Puzzle,
    *,
    start: Solution | None = None,
    improved: Callable[[Solution], None] | None = None,
    **options: Unpack[Options],
) -> Solution:
    """The best board found in `timeout` seconds, 10 by default. It is never worse than `start`.

    `improved` is called with each better board. Impossible says that the pieces can't even fill
    the frame and keep the pins.
    """
    if options.get("timeout") is None:
        options["timeout"] = tuning.BEST_SECONDS
    session = Session(**options)
    if session.checkpoint is not None:
        raise InvalidPuzzle("the best board needs no checkpoint: save it, and start from that")
    session.keep_backends_that("best", "look for the best board")
    search = _Search(session, improved)
    if start is not None:
        search.keep(Solution(puzzle, start.grid, start.backend))
    try:
        with session.deadline:
            if not search.is_over:
                search.run(CompiledPuzzle(puzzle, one_board=True, costs=True))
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
    """A board is news if it costs less than all before it."""

    start: Found
    floor: float = 0  # no board costs less than this
    _least: float = field(default=math.inf, init=False)

    anytime = True

    def search(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Found]:
        latest, run.start = self.start, self.start.board
        for given in backend.best(instance, run):
            if not instance.admits(board := tuple(map(int, given))):
                raise BackendError("it gave a wrong board")
            if (found := Found(instance.cost(board), board)).cost < latest.cost:
                yield (latest := found)
        if not backend.abilities.complete:
            raise Undecided(f"{backend.name} has no more to gain")
        yield latest._replace(is_optimal=True)

    def merge(self, result: Found) -> bool:
        is_better = result.cost < min(self._least, self.start.cost)
        self._least = min(self._least, result.cost)
        if result.is_optimal:
            self.floor = max(self.floor, result.cost)
        return is_better

    @property
    def settled(self) -> bool:
        return self._least <= self.floor

    def suits(self, backend: Backend) -> bool:
        most = tuning.PROVABLE_PLACEMENTS if self.instance.costs is None else tuning.PROVABLE_COSTS
        return not backend.abilities.cnf or self.instance.placements <= most

    def after(self, result: Found | None) -> "Improving":
        return replace(self, start=result or self.start)


class _Search:
    def __init__(self, session: Session, improved: Callable[[Solution], None] | None) -> None:
        self._session, self._improved = session, improved
        self.solution: Solution | None = None
        self._floor: float = 0

    @property
    def is_over(self) -> bool:
        return self.solution is not None and self.solution.cost <= self._floor

    def keep(self, solution: Solution) -> None:
        """The verifier scores the board, and a board that has been found is never lost to time."""
        with unlimited():
            cost = solution.cost
            if self.solution is None or cost < self.solution.cost:
                self.solution = solution
                if self._improved:
                    self._improved(solution)

    def run(self, compiled: CompiledPuzzle) -> None:
        seconds = self._session.deadline.seconds_left
        first = (
            tuning.FIRST_SOLVE_SECONDS + tuning.FIRST_SOLVE_SECONDS_PER_TILE * compiled.whole.tiles
        )
        has_costs = compiled.whole.costs is not None
        if not has_costs:
            self._solve(compiled, min(first, seconds / 4))
        if self.is_over:
            return
        compiled = compiled.with_all_boards()
        if (board := any_filling(compiled.relaxed)) is None:
            reason = None if has_costs else compiled.cheap_reason
            raise Impossible(reason or "the pieces can't fill the frame and keep the pins")
        self.keep(compiled.catalogue.solution(board, None))
        if not (has_costs or self._floor or self.is_over):
            with self._phase(tuning.FIRST_IMPROVE_SECONDS, backends=1):
                self._improve(compiled)
            self._solve(compiled, min(tuning.SOLVE_SHARE * seconds, tuning.MOST_SOLVE_SECONDS))
        self._improve(compiled)

    def _solve(self, compiled: CompiledPuzzle, seconds: float) -> None:
        if self.is_over:
            return
        with self._phase(seconds), suppress(TooLarge):
            try:
                [(backend, board)] = first_boards(self._session, compiled, 1)
            except Impossible:
                self._floor = 1
            else:
                with unlimited():
                    self.keep(compiled.solution(board, backend))

    def _improve(self, compiled: CompiledPuzzle) -> None:
        if self.is_over:
            return
        assert self.solution
        instance, board = compiled.relaxed, compiled.catalogue.board(self.solution)
        self._session.stats.presolved = False
        task = Improving(
            instance, compiled.symmetry, Found(instance.cost(board), board), self._floor
        )
        with closing(driver.results(self._session, task)) as results:
            for backend, found in results:
                try:
                    with unlimited():
                        self.keep(compiled.catalogue.solution(found.board, backend))
                except WrongSolution as error:
                    raise BackendError(
                        f"a wrong board from {backend} was stopped: {error}"
                    ) from None
        if task.settled:
            self._floor = self.solution.cost

    @contextmanager
    def _phase(self, seconds: float, backends: int | None = None) -> Iterator[None]:
        """A short step on this machine, which may run out of time. It may use fewer backends."""
        session = self._session
        everyone, cluster = session.backends, session.cluster
        session.backends, session.cluster = everyone[:backends], None
        try:
            with suppress(TimeUp, GaveUp), Deadline(seconds):
                yield
        finally:
            session.backends, session.cluster = everyone, cluster
            session.share = session.remaining = None
