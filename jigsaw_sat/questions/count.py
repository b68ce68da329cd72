"""Counting a puzzle's solutions, boards and arrangements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple, NoReturn, Unpack

from jigsaw_sat.compiler.arrangements import Arrangements
from jigsaw_sat.compiler.burnside import solutions_among
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.compiler.symmetry import SeenSolutions, Symmetry
from jigsaw_sat.errors import Impossible, InvalidPuzzle, Undecided
from jigsaw_sat.extension.backend import Backend, Run
from jigsaw_sat.formats.inference.mistakes import with_hint
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.questions.enumeration import EXHAUSTED
from jigsaw_sat.questions.preparation import reduced, resuming
from jigsaw_sat.running import driver
from jigsaw_sat.running.session import Session, start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.running.task import Task, checked_boards
from jigsaw_sat.support import tuning
from jigsaw_sat.support.text import digits


@dataclass(frozen=True)
class Counts:
    """A puzzle's numbers of solutions, boards and arrangements: lower bounds, unless `exact`.

    `reason` says why there are none, or why the count is unfinished.
    """

    solutions: int
    boards: int
    arrangements: int
    exact: bool
    backend: str | None = None
    reason: str | None = None
    # The backend's method has a small chance of a wrong count.
    probabilistic: bool = False

    def __bool__(self) -> NoReturn:
        raise TypeError("Counts are neither true nor false: look at solutions, and at exact")

    def __repr__(self) -> str:
        """Show every field, even a number with more digits than Python's `repr` allows."""
        shown = (f"{k}={digits(v) if type(v) is int else repr(v)}" for k, v in vars(self).items())
        return f"Counts({', '.join(shown)})"


def count(puzzle: Puzzle, *, limit: int | None = None, **options: Unpack[Options]) -> Counts:
    """Count the puzzle's solutions, boards and arrangements, stopping at `limit` solutions.

    Running out of time gives lower bounds, not an exception.
    """
    if limit is not None and limit < 1:
        raise InvalidPuzzle(f"the limit must be 1 or more, not {limit}")
    session = start_session(**options)
    counts = _count(puzzle, limit, session)
    chancy = [b.name for b in session.lineup.backends if b.abilities.probabilistic]
    return replace(counts, probabilistic=counts.backend in chancy)


def _count(puzzle: Puzzle, limit: int | None, session: Session) -> Counts:
    with session.deadline:
        try:
            compiled = CompiledPuzzle(puzzle)
        except Undecided as error:
            if session.deadline.seconds_left:
                raise  # it came from the caller's `match`
            return Counts(0, 0, 0, False, None, str(error))
        task = backend = reason = None
        arrangements, symmetry = Arrangements(compiled.catalogue), compiled.symmetry
        unbroken = suits_burnside(session, symmetry, arrangements)
        try:
            with resuming(session, compiled, "count", unbroken) as (broken, checkpoint):
                moves = len(symmetry.moves) // len(broken.moves)
                instance = reduced(session, compiled, broken)
                task = Counting(instance, broken, arrangements, limit and limit * moves, moves)
                backend = session.lineup.backends[0].name
                for name, _ in driver.results(session, task, checkpoint):
                    backend = name
            if not task.total.solutions:
                raise Impossible(EXHAUSTED)
            tally, exact = task.total, not task.settled
            if task.limit and task.settled and task.is_uniform:
                # The answer is the same however far a backend overshot.
                tally = task.times(task.limit)._replace(solutions=task.limit // moves)
            elif moves > 1:
                solutions = solutions_among(tally.boards, instance, symmetry)
                exact = limit is None or solutions < limit
                tally = tally._replace(solutions=min(solutions, limit or solutions))
        except Impossible as error:
            return Counts(0, 0, 0, True, backend, with_hint(error.reason, puzzle))
        except Undecided as error:
            tally = task.known._replace(solutions=task.solutions) if task else Tally()
            exact, backend, reason = False, None, str(error)
    each = arrangements.unit() if tally.weight else 0
    return Counts(tally.solutions, tally.boards, tally.weight * each, exact, backend, reason)


def suits_burnside(session: Session, symmetry: Symmetry, arrangements: Arrangements) -> bool:
    """Return whether to count all boards, and to get the solutions by Burnside's lemma.

    That is where no piece breaks the symmetry, and where the leader can count without listing.
    """
    can_count = session.lineup.backends[0].abilities.count
    return can_count and arrangements.is_uniform and not symmetry.is_free


class Tally(NamedTuple):
    """A running count of solutions, boards and arrangements."""

    solutions: int = 0
    boards: int = 0
    # Arrangements, in units of `Arrangements.unit`.
    weight: int = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


@dataclass
class Counting(Task):
    """The task of counting. Each cube gives one Tally, and the tallies are added up."""

    symmetry: Symmetry
    arrangements: Arrangements
    limit: int | None = None
    # The moves of the whole board that `symmetry` ignores. Up to so many tallied boards are then
    # one solution.
    ignored_moves: int = 1
    total: Tally = field(default=Tally(), init=False)  # of the cubes that this attempt has finished
    known: Tally = field(default=Tally(), init=False)  # the best lower bound of any attempt
    _listed: Tally = field(default=Tally(), init=False)  # by the job that holds this copy

    exhaustive = True

    @property
    def is_uniform(self) -> bool:
        """Whether every board adds the same to the tally, so that their number is enough."""
        return self.symmetry.is_free and self.arrangements.is_uniform

    def times(self, solutions: int) -> Tally:
        """Return the tally of this many solutions. It is valid only if the count `is_uniform`."""
        boards = solutions * len(self.symmetry.moves)
        return Tally(solutions, boards, boards)

    def search(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Tally]:
        if self.is_uniform and backend.abilities.count:
            run.limit = self.limit
            run.boards = backend.count(instance, run)
        else:
            listing = checked_boards if backend.abilities.find else _boards_by_counting
            # Counting each solution at its first board reaches a limit sooner. A cube must not do
            # so, since another cube may hold another board of the same solution.
            remembers = self.limit and instance is self.instance and not run.prefix
            room = tuning.REMEMBERED_TILES // instance.cells if remembers else 0
            seen = SeenSolutions(self.symmetry, room)
            for board in listing(backend, instance, run):
                self.add_listed(board, seen)
                if self._listed.solutions == self.limit:
                    break
        yield self.interim(run)

    def add_listed(self, board: Board, seen: SeenSolutions) -> None:
        """Add a board's solution to this job's tally, unless another of its boards does that."""
        if seen.is_news(board):
            boards = self.symmetry.boards_of_solution(board)
            found = Tally(1, boards, boards * self.arrangements.weight(board))
            self._listed = self._listed.plus(found)

    def interim(self, run: Run) -> Tally:
        if self.total.solutions:  # the job's tally has been given as a result already
            return Tally()
        return self.times(run.boards) if run.boards and self.is_uniform else self._listed

    def note(self, interim: Tally) -> None:
        self.known = max(self.known, self.total.plus(interim))

    def merge(self, result: Tally) -> bool:
        self.total = self.total.plus(result)
        self.known = max(self.known, self.total)
        return True

    def restart(self) -> bool:
        self.total = Tally()
        return True

    @property
    def settled(self) -> bool:
        return self.limit is not None and self.total.solutions >= self.limit

    @property
    def divisible(self) -> bool:
        return True

    @property
    def solutions(self) -> int:
        return -(-self.known.solutions // self.ignored_moves)

    def suits(self, backend: Backend) -> bool:
        able = backend.abilities
        return able.complete and (able.enumerate if able.find else able.count)

    def to_record(self, results: Sequence[Tally]) -> list[Any]:
        return [reduce(Tally.plus, results, Tally()), []]

    def from_record(self, record: Sequence[Any]) -> list[Tally]:
        return [Tally(*record[0])]


def _boards_by_counting(backend: Backend, instance: Instance, run: Run) -> Iterator[Board]:
    """Yield every board of the instance, using a backend that can only count.

    It bisects the candidates of one cell after another, and drops each half whose count is zero.
    """
    waiting = [instance.narrowed({cell: [tile] for cell, tile in run.assumptions.items()})]
    while waiting:
        branch = waiting.pop()
        if not backend.count(branch, Run(run.poll, run.stats, encoding=run.encoding)):
            continue
        choices = [branch.candidates(cell) for cell in range(branch.cells)]
        if undecided := [cell for cell, tiles in enumerate(choices) if len(tiles) > 1]:
            tiles = choices[undecided[0]]
            waiting += [branch.narrowed({undecided[0]: tiles[half::2]}) for half in (0, 1)]
        else:
            yield tuple(tile for (tile,) in choices)
