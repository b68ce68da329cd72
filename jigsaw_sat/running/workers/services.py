"""Running a Job to its end: whole with reports on the way, or one part within a time limit."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from jigsaw_sat.errors import JigsawError, Undecided
from jigsaw_sat.running.job import Job, Status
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
            # The parent often ends us after a result or two, so it gets the statistics first.
            if number < 2:
                tell(self.job.status())
            send(RESULT, result)
        tell(self.job.status())


class PartRequest(NamedTuple):
    prefix: tuple[int, ...]
    seconds: float = math.inf
    # For a round: its own seed, and the task's head start.
    seed: int | None = None
    head_start: Any = None


class PartReport(NamedTuple):
    request: PartRequest
    results: list[Any]
    status: Status
    in_time: bool
    # All of the part was searched. It is not if it stopped early because it settled the task.
    is_finished: bool
    # Why the backend stopped, if it failed or gave up. Its results until then still hold.
    failure: JigsawError | None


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
            # The time limit applies only once the search has begun. Dividing a part that is slow
            # to set up would not help, since each smaller part needs the same set-up.
            searching = self.job.run.stats.conflicts or self.job.run.stats.placements
            if cancelled() or (searching and time.monotonic() - began > request.seconds):
                raise _PartTimeUp

        if request.seed is not None:
            self.job.run.seed = request.seed
        if request.head_start is not None:
            self.job.task.merge(request.head_start)
        results, in_time, failure = [], True, None
        try:
            for result in self.job.results(poll, self.order, request.prefix):
                results.append(result)
        except _PartTimeUp:
            in_time = False
        except JigsawError as error:
            failure = error
        is_finished = in_time and not (failure or self.job.task.settled)
        return PartReport(request, results, self.job.status(), in_time, is_finished, failure)
