"""A Task is what a question asks of a backend. A Job is one backend at work on one task.

Both can be pickled, so they run in this process or in any worker.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.compiler.symmetry import Symmetry
from jigsaw_sat.errors import BackendError, JigsawError, TooLarge, Undecided
from jigsaw_sat.extension.backend import Backend, Run, Stats
from jigsaw_sat.extension.registry import located

# What every way to run gives: each result, with the name of the backend that found it.
Results = Iterator[tuple[str, Any]]


class GaveUp(Undecided):
    """A backend stopped of its own accord, so another may still answer."""


class Status(NamedTuple):
    """How a job stands. The last three are as the backend set them in its Run."""

    stats: Stats
    interim: Any  # see Task.interim
    expected_seconds: float | None
    indivisible: bool
    share: float | None


# It is told a backend's name and status many times a second, and may raise to stop the search.
Watch = Callable[[str, Status], None]


@dataclass
class Task(ABC):
    """A task searches, and it gathers what has been found.

    What it gathers goes in fields with `init=False`. Each job then works on a copy with nothing
    gathered yet, and the question's own task merges the results of all jobs.
    """

    instance: Instance
    symmetry: Symmetry

    # It must see the whole search tree, and only then gives its one result.
    exhaustive: ClassVar[bool] = False
    # Its results get better and better, so no backend wins by giving some, or fails by stopping.
    anytime: ClassVar[bool] = False

    @abstractmethod
    def search(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Any]:
        """Ask the backend for results. `instance` is the task's own, or a part of it."""

    @abstractmethod
    def merge(self, result: Any) -> bool:
        """Take in a result from any backend and any part, and say whether it is news."""

    @property
    def settled(self) -> bool:
        """Whether the results so far answer the question, so that the search may stop."""
        return False

    @property
    def divisible(self) -> bool:
        """Whether it can be split into parts. It then needs `to_record` and `from_record`."""
        return False

    @property
    def progress(self) -> dict[str, Any]:
        """The fields of `Progress` that it can fill in."""
        return {}

    def suits(self, backend: Backend) -> bool:
        """Whether `auto` and `race` should use this backend."""
        return backend.abilities.find

    def interim(self, run: Run) -> Any:
        """What a job has found but not yet given as a result. More compares as greater."""
        return ()

    def note(self, interim: Any) -> None:  # noqa: B027
        """Take in a job's interim findings, which are all there will be if time runs out."""

    def after(self, result: Any) -> "Task":
        """For a task that is `anytime`: the task of improving on this result, if there is one."""
        raise NotImplementedError

    def to_record(self, results: Sequence[Any]) -> list[Any]:
        """The results of a finished part, as a checkpoint stores them."""
        raise NotImplementedError

    def from_record(self, record: Sequence[Any]) -> list[Any]:
        raise NotImplementedError


def checked_boards(backend: Backend, instance: Instance, run: Run) -> Iterator[Board]:
    """The backend's boards, each checked. If this ends, it is known that there is no other."""
    assumed = run.assumptions.items()
    for given in backend.boards(instance, run):
        board = tuple(map(int, given))
        if not instance.accepts(board, run.poll) or any(board[c] != tile for c, tile in assumed):
            raise BackendError("it gave a wrong board")
        yield board
        if not backend.abilities.enumerate:
            raise Undecided(f"{backend.name} finds one board, and can't look for another")
    if not backend.abilities.complete:
        raise Undecided(f"{backend.name} found no further board, but can't rule one out")


class Job:
    """It keeps the backend's cache from one part of a split search to the next."""

    def __init__(self, backend: Backend, task: Task, run: Run) -> None:
        """`run` has the user's settings. Each search gets a copy of it."""
        self.backend, self.task, self.run = backend, replace(task), run

    def status(self) -> Status:
        run, interim = self.run, self.task.interim(self.run)
        return Status(replace(run.stats), interim, run.expected_seconds, run.indivisible, run.share)

    def results(
        self, poll: Callable[[], None], order: Sequence[int] = (), prefix: Sequence[int] = ()
    ) -> Iterator[Any]:
        """The task's results, for the boards whose first cells in `order` hold `prefix`."""
        backend, instance, cache = self.backend, self.task.instance, self.run.cache
        from_poll: list[Exception] = []

        def noting_poll() -> None:
            try:
                poll()
            except Exception as error:  # the time limit or the caller's own: not the backend's
                from_poll.append(error)
                raise

        if order and not backend.abilities.assume:
            instance = instance.narrowed({c: [t] for c, t in zip(order, prefix, strict=False)})
            order, prefix, cache = (), (), {}
        self.task = replace(self.task)
        settings = {name: getattr(self.run, name) for name in ("seed", "encoding", "jobs")}
        self.run = Run(noting_poll, order=order, prefix=prefix, cache=cache, **settings)
        try:
            for result in self.task.search(backend, instance, self.run):
                self.task.merge(result)
                yield result
                if self.task.settled:
                    return
        except (Exception, SystemExit) as error:
            if error in from_poll or isinstance(error, TooLarge):
                raise
            if isinstance(error, Undecided):
                raise GaveUp(str(error)) from error
            cause = str(error) if isinstance(error, JigsawError) else located(error)
            raise BackendError(f"the backend {backend.name} failed: {cause}") from error
