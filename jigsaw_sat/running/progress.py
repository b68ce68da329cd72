"""How far a call of the library has come: its clock, its statistics and its reports."""

from collections.abc import Callable
from threading import Event
from typing import NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.extension.backend import Stats
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline


class Progress(NamedTuple):
    """A report on a running search, as passed to the caller's `progress` function."""

    elapsed: float
    running: tuple[str, ...]
    solutions: int
    # Where it can be told: how much of the search is done, from 0 to 1, and the seconds left.
    share: float | None
    remaining: float | None


class Meter:
    """The deadline, total statistics and progress reports of one call of the library."""

    def __init__(
        self,
        timeout: float | None,
        report: Callable[[Progress], None] | None,
        stats: Stats | None,
        stop: Event | None = None,
    ) -> None:
        """Start the clock, which ends after `timeout` seconds or when `stop` is set.

        `report` is called with the Progress now and then, at checks of the deadline. Work is added
        up in `stats`, if that is given.
        """
        if timeout is not None and not timeout >= 0:
            raise InvalidPuzzle(f"the timeout must be 0 seconds or more, not {timeout}")
        self.deadline = Deadline(timeout, self._tick if report else None, stop)
        self.stats = stats or Stats()
        self._report, self._reported = report, 0.0
        self.begin(lambda: 0)

    def begin(self, solutions: Callable[[], int]) -> None:
        """Reset the progress for a new search. `solutions` returns how many it has found."""
        self._solutions = solutions
        self._share: float | None = None
        self._remaining: float | None = None

    def set_running(self, *names: str) -> None:
        """Record the names of the backends at work, for reports and the timeout's message."""
        self.deadline.running = names

    def set_share(self, share: float, remaining: float) -> None:
        """Record the fraction of the search that is done, and the estimated seconds left."""
        self._share, self._remaining = share, remaining

    def add(self, now: Stats, before: Stats) -> None:
        """Add to the total statistics the work that a job did between `before` and `now`."""
        total = self.stats
        total.encode_seconds += now.encode_seconds - before.encode_seconds
        total.conflicts += now.conflicts - before.conflicts
        total.placements += now.placements - before.placements
        total.variables = max(total.variables, now.variables)
        total.clauses = max(total.clauses, now.clauses)
        total.peak_memory = max(total.peak_memory, now.peak_memory)

    def _tick(self) -> None:
        """Report the progress, unless the last report was only a moment ago."""
        elapsed, running = self.deadline.elapsed, self.deadline.running
        if self._report and elapsed - self._reported >= tuning.PROGRESS_SECONDS:
            self._reported = elapsed
            self._report(
                Progress(elapsed, running, self._solutions(), self._share, self._remaining)
            )
