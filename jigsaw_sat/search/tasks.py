"""What a backend is asked to do. Tasks and jobs pickle, so they run here or in any worker."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from jigsaw_sat.backend import Backend, Run, Stats
from jigsaw_sat.errors import BackendError, JigsawError, TooLarge, Undecided
from jigsaw_sat.instance import Board, Instance
from jigsaw_sat.symmetry import Symmetry


class Tally(NamedTuple):
    solutions: int = 0
    boards: int = 0
    # Arrangements, in units of Catalogue.arrangements_per_board.
    weight: int = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


class Status(NamedTuple):
    """How a run stands."""

    stats: Stats
    tally: Tally
    expected_seconds: float | None
    indivisible: bool
    share: float | None


@dataclass
class Task(ABC):
    instance: Instance
    symmetry: Symmetry
    # The number of solutions that settles the question, or None for all.
    enough: int | None = None

    @abstractmethod
    def results(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Any]:
        """`instance` is the task's own, or a part of it."""

    def tally(self, run: Run) -> Tally:
        """What has been counted so far."""
        return Tally()


class Listing(Task):
    """Its results are boards. One solution may come as several of them."""

    def results(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Board]:
        solutions = set()
        for board in _checked_boards(backend, instance, run):
            yield board
            if self.enough is not None:
                solutions.add(self.symmetry.representative(board))
                if len(solutions) >= self.enough:
                    return


@dataclass
class Counting(Task):
    """Its one result is a Tally."""

    # A board weighs as much as it has cells with tile 0.
    weighted: bool = False

    @property
    def is_uniform(self) -> bool:
        """Whether each board found adds the same, so that none need be looked at."""
        return self.symmetry.is_free and not self.weighted

    def results(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Tally]:
        run.cache["listed"] = Tally()
        if self.is_uniform and backend.abilities.count:
            run.limit = self.enough
            run.boards = backend.count(instance, run)
        else:
            for board in _checked_boards(backend, instance, run):
                if boards := self.symmetry.boards_stood_for(board):
                    found = Tally(1, boards, board.count(0) if self.weighted else boards)
                    run.cache["listed"] = run.cache["listed"].plus(found)
                    if run.cache["listed"].solutions == self.enough:
                        break
        yield self.tally(run)

    def tally(self, run: Run) -> Tally:
        listed: Tally = run.cache.get("listed", Tally())
        return listed if listed.solutions or not self.is_uniform else self.times(run.boards)

    def times(self, solutions: int) -> Tally:
        """The tally of so many solutions, where the count is uniform."""
        boards = solutions * len(self.symmetry.moves)
        return Tally(solutions, boards, boards)


class Proving(Task):
    """Its one result is a refutation's lines, or None."""

    def results(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Any]:
        yield backend.prove(instance, run)


def _checked_boards(backend: Backend, instance: Instance, run: Run) -> Iterator[Board]:
    assumed = run.assumptions.items()
    for given in backend.boards(instance, run):
        board = tuple(map(int, given))
        if not instance.accepts(board, run.poll) or any(board[c] != tile for c, tile in assumed):
            raise BackendError("it gave a wrong board")
        yield board
        if not backend.abilities.enumerate:
            raise Undecided(f"{backend.name} finds one board, and can't look for another")


def _located(error: BaseException) -> str:
    """For a plugin's author: a traceback does not survive the way back from a worker."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{error!r}, at {frame.filename}, line {frame.lineno}"


class Job:
    """One backend on one task. It keeps the backend's cache from one part to the next."""

    def __init__(self, backend: Backend, task: Task) -> None:
        self.backend = backend
        self.task = task
        self.run = Run()

    def status(self) -> Status:
        run, tally = self.run, self.task.tally(self.run)
        return Status(replace(run.stats), tally, run.expected_seconds, run.indivisible, run.share)

    def results(
        self, poll: Callable[[], None], order: Sequence[int] = (), prefix: Sequence[int] = ()
    ) -> Iterator[Any]:
        """The task's results, for the boards whose first cells in `order` hold `prefix`."""
        backend, instance = self.backend, self.task.instance
        from_poll: list[Exception] = []

        def noting_poll() -> None:
            try:
                poll()
            except Exception as error:  # the caller's own, from a progress callback
                from_poll.append(error)
                raise

        self.run = run = Run(noting_poll, order=order, prefix=prefix, cache=self.run.cache)
        if order and not backend.abilities.assume:
            instance = instance.narrowed({cell: [tile] for cell, tile in run.assumptions.items()})
            self.run = run = Run(noting_poll)
        try:
            yield from self.task.results(backend, instance, run)
        except (Undecided, TooLarge):
            raise
        except (Exception, SystemExit) as error:
            if error in from_poll:
                raise
            cause = str(error) if isinstance(error, JigsawError) else _located(error)
            raise BackendError(f"the backend {backend.name} failed: {cause}") from error
