"""One call of the library: its options, its clock, and how far it has come."""

import math
import time
from collections.abc import Callable, Iterator
from itertools import repeat
from os import PathLike
from typing import NamedTuple, TypedDict, Unpack

from jigsaw_sat.backend import Backend, Stats
from jigsaw_sat.errors import Impossible, InvalidPuzzle, Undecided
from jigsaw_sat.instance import Instance
from jigsaw_sat.limits import TIME_IS_UP, usable_cores
from jigsaw_sat.problem import Problem
from jigsaw_sat.registry import AUTO, RACE, backends, find_backend, split_names
from jigsaw_sat.search.tasks import Status, Tally
from jigsaw_sat.symmetry import Symmetry
from jigsaw_sat.text import listed

REPORT_SECONDS = 0.1


class Progress(NamedTuple):
    elapsed: float
    running: tuple[str, ...]
    solutions: int
    # Where it can be told: how much of the search is done, from 0 to 1, and the seconds left.
    share: float | None
    remaining: float | None


class Options(TypedDict, total=False):
    """The keyword arguments that all the searching functions share."""

    backend: str | Backend
    timeout: float | None
    presolve: bool
    jobs: int | None
    cluster: str | None
    checkpoint: str | PathLike[str] | None
    progress: Callable[[Progress], None] | None
    stats: Stats | None


def sharing_one_timeout(options: Options) -> Iterator[Options]:
    """The options again and again, each time with only the time that is left from now."""
    timeout, began = options.get("timeout"), time.monotonic()
    if timeout is None:
        return repeat(options)
    return (
        {**options, "timeout": max(timeout - (time.monotonic() - began), 0)} for _ in repeat(None)
    )


class Session:
    def __init__(self, **options: Unpack[Options]) -> None:
        for name in options.keys() - Options.__optional_keys__:
            raise TypeError(
                f"{name!r} is not an option; they are {listed(Options.__annotations__)}"
            )
        self._began = self._reported = time.monotonic()
        self.timeout = options.get("timeout")
        self.jobs = options.get("jobs")
        if self.timeout is not None and not self.timeout >= 0:
            raise InvalidPuzzle(f"the timeout must be 0 seconds or more, not {self.timeout}")
        if self.jobs is not None and self.jobs < 1:
            raise InvalidPuzzle(f"jobs must be 1 or more, not {self.jobs}")
        self._deadline = self._began + (math.inf if self.timeout is None else self.timeout)
        self.presolve = options.get("presolve", True)
        self.cluster = options.get("cluster")
        self.checkpoint = options.get("checkpoint")
        self._progress = options.get("progress")
        self.stats = options.get("stats") or Stats()
        self.backends: list[Backend] = []
        self._choose_backends(options.get("backend", AUTO))

        self.running: tuple[str, ...] = ()
        # The most that is known to exist: a lower bound, should time run out.
        self.tally = Tally()
        self.share: float | None = None
        self.remaining: float | None = None

    @property
    def cores(self) -> int:
        return self.jobs or usable_cores()

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    def poll(self) -> None:
        """Raise Undecided if the time is up, and report progress now and then."""
        now = time.monotonic()
        if now >= self._deadline:
            who = f", with {listed(self.running)} still running" if self.running else ""
            raise Undecided(TIME_IS_UP + who)
        if self._progress and now - self._reported >= REPORT_SECONDS:
            self._reported = now
            elapsed, solutions = now - self._began, self.tally.solutions
            self._progress(Progress(elapsed, self.running, solutions, self.share, self.remaining))

    def observe(self, status: Status, earlier: Status | None = None) -> None:
        """Add what a run has done since its `earlier` status."""
        self.tally = max(self.tally, status.tally)
        if status.share:
            self.share = status.share
            self.remaining = (time.monotonic() - self._began) * (1 - self.share) / self.share
        total, now, before = self.stats, status.stats, earlier.stats if earlier else Stats()
        total.encode_seconds += now.encode_seconds - before.encode_seconds
        total.conflicts += now.conflicts - before.conflicts
        total.placements += now.placements - before.placements
        total.variables = max(total.variables, now.variables)
        total.clauses = max(total.clauses, now.clauses)
        total.peak_memory = max(total.peak_memory, now.peak_memory)

    def reduce(self, problem: Problem, symmetry: Symmetry | None) -> Instance:
        """The instance to search. All the time so far counts as presolve."""
        try:
            instance = problem.reduced(symmetry, self.presolve)
            self.stats.presolved = self.presolve and instance.placements == instance.cells
        except Impossible:
            self.stats.presolved = True
            raise
        finally:
            self.stats.presolve_seconds = (
                self.stats.presolve_seconds or time.monotonic() - self._began
            )
        self.poll()
        return instance

    def keep_backends_that(self, ability: str, purpose: str) -> None:
        """Leave out those without an ability. It is an error if one of them was named."""
        unable = [b for b in self.backends if not getattr(b.abilities, ability)]
        self.backends = [backend for backend in self.backends if backend not in unable]
        if not self.backends or (unable and not self.is_open):
            able = listed(b.name for b in backends() if getattr(b.abilities, ability))
            raise InvalidPuzzle(f"{unable[0].name} can't {purpose}; {able or 'no backend'} can")

    def _choose_backends(self, choice: str | Backend) -> None:
        word = choice.strip().lower() if isinstance(choice, str) else None
        self.is_auto = word == AUTO
        # With `auto` and `race`, a backend that does not suit the puzzle is left out in silence.
        self.is_open = word in (AUTO, RACE)
        if isinstance(choice, Backend):
            self.backends = [choice]
        elif self.is_open:
            self.backends = [backend for backend in backends() if backend.ready]
        else:
            self.backends = [find_backend(name) for name in split_names(choice)]
        if not self.backends:
            raise InvalidPuzzle("no backend is installed")
