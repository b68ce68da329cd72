"""The task that finds one board for each solution, which `solve` and `check` share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.compiler.symmetry import SeenSolutions, Symmetry
from jigsaw_sat.errors import Impossible
from jigsaw_sat.extension.backend import Backend, Run
from jigsaw_sat.questions.preparation import reduced, resuming
from jigsaw_sat.running import driver
from jigsaw_sat.running.session import Session
from jigsaw_sat.running.task import Task, checked_boards
from jigsaw_sat.support import tuning

EXHAUSTED = "the search was exhausted: no way of placing the pieces fits"


@dataclass
class Listing(Task):
    """The task of enumerating solutions. A board is new if it is the first of its solution."""

    symmetry: Symmetry
    enough: int | None = None  # how many solutions settle it, or None for all
    known: Board | None = None  # a solution that is not yielded, but counts towards `enough`
    _seen: SeenSolutions = field(init=False)
    _found: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        room = tuning.REMEMBERED_BOARDS + tuning.REMEMBERED_TILES // self.instance.cells
        self._seen = SeenSolutions(self.symmetry, self.enough or room)
        if self.known:
            self.merge(self.known)

    def search(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Board]:
        run.start = self.known
        return checked_boards(backend, instance, run)

    def merge(self, result: Board) -> bool:
        is_new = self._seen.is_news(result)
        self._found += is_new
        return is_new

    def restart(self) -> bool:
        """Return whether every board so far is remembered, and so won't be passed on twice."""
        return self._found <= self._seen.room

    def has_won(self, results: int) -> bool:
        return results >= tuning.WINNING_BOARDS

    @property
    def settled(self) -> bool:
        return self._found == self.enough

    @property
    def divisible(self) -> bool:
        return self.enough is not None  # a listing of everything must stream

    @property
    def solutions(self) -> int:
        return self._found

    def suits(self, backend: Backend) -> bool:
        return backend.abilities.find and (backend.abilities.enumerate or self.enough == 1)

    def to_record(self, results: Sequence[Board]) -> list[Any]:
        return [[0, 0, 0], results]

    def from_record(self, record: Sequence[Any]) -> list[Board]:
        return list(map(tuple, record[1]))


@dataclass
class Finding(Task):
    """The task of finding any one board of an instance, which needs no puzzle behind it."""

    _is_found: bool = field(default=False, init=False)

    def search(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Board]:
        return checked_boards(backend, instance, run)

    def merge(self, result: Board) -> bool:
        self._is_found = True
        return True

    def restart(self) -> bool:
        return True

    @property
    def settled(self) -> bool:
        return self._is_found


def first_boards(
    session: Session, compiled: CompiledPuzzle, enough: int
) -> list[tuple[str, Board]]:
    """Search for up to `enough` solutions, and return a (backend name, board) for each.

    Raise Impossible if there is none.
    """
    with resuming(session, compiled, "list") as (symmetry, checkpoint):
        task = Listing(reduced(session, compiled, symmetry), symmetry, enough)
        if found := list(driver.results(session, task, checkpoint)):
            return found
    raise Impossible(EXHAUSTED)
