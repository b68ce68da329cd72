"""Running a Job to its end: whole with reports on the way, or one part within a time limit."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from jigsaw_sat.errors import Undecided
from jigsaw_sat.running.task import Job, Status
from jigsaw_sat.support import tuning
from jigsaw_sat.support.machine import peak_memory

# How a service in a child sends a message of some kind to its parent.
Send = Callable[[str, Any], None]

RESULT, STATUS = "result", "status"


def watched(job: Job, watch: Callable[[Status], None]) -> Iterator[Any]:
    """The job's results. `watch` is told its status often, and may raise Undecided to stop it."""
    told = time.monotonic()

    def poll() -> None:
        nonlocal told
        if time.monotonic() - told >= tuning.STATUS_SECONDS:
            told = time.monotonic()
            watch(job.status())

    return job.results(poll)


@dataclass
class WholeService:
    """A child's service: run the job, sending each result and now and then the status."""

    job: Job

    def __call__(self, request: None, send: Send) -> None:
        def tell(status: Status) -> None:
            status.stats.peak_memory = peak_memory() or 0
            send(STATUS, status)

        for number, result in enumerate(watched(self.job, tell)):
            if number < 2:  # the parent may want no more, and end us
                tell(self.job.status())
            send(RESULT, result)
        tell(self.job.status())


class PartRequest(NamedTuple):
    prefix: tuple[int, ...]
    seconds: float = math.inf
    # For a round: its own seed, and the latest result of any round, to improve on.
    seed: int | None = None
    latest: Any = None


class PartReport(NamedTuple):
    request: PartRequest
    results: list[Any]
    status: Status
    in_time: bool
    settled: bool  # the part alone was enough to settle the task


class _PartTimeUp(Undecided):
    pass


@dataclass
class PartService:
    """Searches one part of a split, in a child or on a cluster."""

    job: Job
    order: Sequence[int]

    def __call__(self, request: PartRequest, send: Send) -> PartReport:
        return self.search(request, lambda: False)

    def search(self, request: PartRequest, cancelled: Callable[[], bool]) -> PartReport:
        began = time.monotonic()

        def poll() -> None:
            # Slow preparation is no reason to divide a part: each smaller one would need it too.
            searching = self.job.run.stats.conflicts or self.job.run.stats.placements
            if cancelled() or (searching and time.monotonic() - began > request.seconds):
                raise _PartTimeUp

        if request.seed is not None:
            self.job.run.seed = request.seed
            self.job.task = self.job.task.after(request.latest)
        results, in_time = [], True
        try:
            for result in self.job.results(poll, self.order, request.prefix):
                results.append(result)
        except _PartTimeUp:
            in_time = False
        return PartReport(request, results, self.job.status(), in_time, self.job.task.settled)
