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
    """A task asks a backend for results, and gathers them.

    What it gathers goes in fields with `init=False`. Each job works on a copy with nothing
    gathered yet, and the question's own task merges the results of all jobs. It must pickle.
    """

    instance: Instance

    # A job must see its whole search tree, and only then gives its one result.
    exhaustive: ClassVar[bool] = False
    # Its results get better and better for as long as it runs. Only the strategy asks this.
    anytime: ClassVar[bool] = False
    # One job may use several cores.
    threaded: ClassVar[bool] = False

    @abstractmethod
    def search(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Any]:
        """Ask the backend for results. `instance` is the task's own, or a part of it."""

    @abstractmethod
    def merge(self, result: Any) -> bool:
        """Take in a result from any backend and any part, and say whether it is news."""

    @abstractmethod
    def restart(self) -> bool:
        """Get ready for a new attempt, which will find again all that the last one found.

        The task must forget those results, or know them when they come again. If it can do
        neither, it returns False, and there is no new attempt.
        """

    @property
    def settled(self) -> bool:
        """Whether the results so far answer the question, so that the search may stop."""
        return False

    def has_won(self, results: int) -> bool:
        """Whether a backend that has given so many results should go on alone."""
        return results > 0

    def is_fault(self, ending: JigsawError) -> bool:
        """Whether the user should be warned that a backend ended in this way."""
        return True

    def suits(self, backend: Backend) -> bool:
        """Whether `auto` and `race` should use this backend."""
        return backend.abilities.find

    @property
    def solutions(self) -> int:
        """How many are known so far, for the progress line."""
        return 0

    @property
    def head_start(self) -> Any:
        """A result that a job should merge before it searches, or None."""
        return None

    def interim(self, run: Run) -> Any:
        """What a job has found but not yet given as a result. More compares as greater."""
        return ()

    def note(self, interim: Any) -> None:  # noqa: B027
        """Take in a job's interim findings, which are all there will be if time runs out."""

    @property
    def divisible(self) -> bool:
        """Whether it can be split into parts. It then needs the three that follow."""
        return False

    @property
    def kept_tiles(self) -> Sequence[int]:
        """How the symmetry was broken, which a checkpoint stores: see `Symmetry`."""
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
