"""A Task is what a question asks of a backend. It is all that the runner knows of the question."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.errors import BackendError, JigsawError, Undecided
from jigsaw_sat.extension.backend import Backend, Run


@dataclass
class Task(ABC):
    """A request to backends for results, together with the results gathered so far.

    What it gathers goes in fields with `init=False`. Each job works on a copy with nothing
    gathered yet, and the question's own task merges the results of all jobs. It must pickle.
    """

    instance: Instance

    # Whether a job gives just one result, after it has searched its whole tree.
    exhaustive: ClassVar[bool] = False
    # Whether results keep improving for as long as it runs. Only the strategy reads this.
    anytime: ClassVar[bool] = False
    # Whether one job may use several cores.
    threaded: ClassVar[bool] = False

    @abstractmethod
    def search(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Any]:
        """Run the backend and yield its results. `instance` is the task's own, or a cube of it."""

    @abstractmethod
    def merge(self, result: Any) -> bool:
        """Add a result from any backend and cube to the task, and return whether it is new."""

    @abstractmethod
    def restart(self) -> bool:
        """Prepare for a new attempt that repeats the search, and return whether that is possible.

        The new attempt will find again all that the last one found. So the task must forget those
        results, or recognise them when they come again. If it can do neither, it returns False.
        """

    @property
    def settled(self) -> bool:
        """Whether the results so far answer the question, so that the search may stop."""
        return False

    def has_won(self, results: int) -> bool:
        """Return whether a racer that has given this many results should go on without rivals."""
        return results > 0

    def is_fault(self, ending: JigsawError) -> bool:
        """Return whether the user should be warned that a backend ended with this error."""
        return True

    def suits(self, backend: Backend) -> bool:
        """Return whether `auto` and `race` should use this backend for the task."""
        return backend.abilities.find

    @property
    def solutions(self) -> int:
        """The number of solutions found so far, for the progress line."""
        return 0

    @property
    def head_start(self) -> Any:
        """A result that a job should merge before it searches, or None."""
        return None

    def interim(self, run: Run) -> Any:
        """Return what the job has found but not yet yielded. More progress compares as greater."""
        return ()

    def note(self, interim: Any) -> None:  # noqa: B027
        """Record a job's interim findings, which are all there will be if time runs out."""

    @property
    def divisible(self) -> bool:
        """Whether the task can be split into cubes. It then needs `to_record` and `from_record`."""
        return False

    def to_record(self, results: Sequence[Any]) -> list[Any]:
        """Return a finished cube's results as the pair [tally, boards] that a checkpoint stores."""
        raise NotImplementedError

    def from_record(self, record: Sequence[Any]) -> list[Any]:
        """Return the results in a checkpoint's record: the inverse of `to_record`."""
        raise NotImplementedError


def checked_boards(backend: Backend, instance: Instance, run: Run) -> Iterator[Board]:
    """Yield the backend's boards, raising BackendError at one that is not valid.

    A normal end means that there is no other board. If the backend can't promise that, Undecided is
    raised instead.
    """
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
