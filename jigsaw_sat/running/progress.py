"""How far a call of the library has come: its clock, its statistics and its reports."""

from collections.abc import Callable
from threading import Event
from typing import NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.extension.backend import Stats
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline


class Progress(NamedTuple):
    elapsed: float
    running: tuple[str, ...]
    solutions: int
    # Where it can be told: how much of the search is done, from 0 to 1, and the seconds left.
    share: float | None
    remaining: float | None


class Meter:
    """The clock starts when it is made. `report` is called at the deadline's checks."""

    def __init__(
        self,
        timeout: float | None,
        report: Callable[[Progress], None] | None,
        stats: Stats | None,
        stop: Event | None = None,
    ) -> None:
        if timeout is not None and not timeout >= 0:
            raise InvalidPuzzle(f"the timeout must be 0 seconds or more, not {timeout}")
        self.deadline = Deadline(timeout, self._tick if report else None, stop)
        self.stats = stats or Stats()
        self._report, self._reported = report, 0.0
        self.begin(lambda: 0)

    def begin(self, solutions: Callable[[], int]) -> None:
        """A search starts from nothing. `solutions` tells how many it has found."""
        self._solutions = solutions
        self._share: float | None = None
        self._remaining: float | None = None

    def set_running(self, *names: str) -> None:
        self.deadline.running = names

    def set_share(self, share: float, remaining: float) -> None:
        self._share, self._remaining = share, remaining

    def add(self, now: Stats, before: Stats) -> None:
        """Add the work that a job has done between two of its reports."""
        total = self.stats
        total.encode_seconds += now.encode_seconds - before.encode_seconds
        total.conflicts += now.conflicts - before.conflicts
        total.placements += now.placements - before.placements
        total.variables = max(total.variables, now.variables)
        total.clauses = max(total.clauses, now.clauses)
        total.peak_memory = max(total.peak_memory, now.peak_memory)

    def _tick(self) -> None:
        elapsed, running = self.deadline.elapsed, self.deadline.running
        if self._report and elapsed - self._reported >= tuning.PROGRESS_SECONDS:
            self._reported = elapsed
            self._report(
                Progress(elapsed, running, self._solutions(), self._share, self._remaining)
            )
