"""The services that workers run: a whole job with status reports, or one cube of a job."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from jigsaw_sat.errors import JigsawError, Undecided
from jigsaw_sat.running.job import Job, Status
from jigsaw_sat.support import tuning
from jigsaw_sat.support.machine import peak_memory

# How a service in a child sends a message (its type, and a value) to its parent.
Send = Callable[[str, Any], None]

RESULT, STATUS = "result", "status"


def watched(job: Job, watch: Callable[[Status], None]) -> Iterator[Any]:
    """Run the job and yield its results, calling `watch` with its status many times a second.

    `watch` may raise to stop the job.
    """
    told = time.monotonic()

    def poll() -> None:
        nonlocal told
        if time.monotonic() - told >= tuning.STATUS_SECONDS:
            told = time.monotonic()
            watch(job.status())

    return job.results(poll)


@dataclass
class WholeService:
    """A child's service that runs a whole job, sending each result and periodic statuses."""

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


class CubeRequest(NamedTuple):
    """A request that a worker search the cube `prefix` for at most `seconds`."""

    prefix: tuple[int, ...]
    seconds: float = math.inf
    # For a round: its own seed, and the task's head start.
    seed: int | None = None
    head_start: Any = None


class CubeReport(NamedTuple):
    """A worker's answer to a CubeRequest: its results, and how the search ended."""

    request: CubeRequest
    results: list[Any]
    status: Status
    in_time: bool
    # Whether all of the cube was searched. It was not if the job settled the task and stopped.
    is_finished: bool
    # Why the backend stopped, if it failed or gave up. Its results until then still hold.
    failure: JigsawError | None


class _CubeTimeUp(Undecided):
    """Raised to stop the search of a cube that has run out of time or been cancelled."""


@dataclass
class CubeService:
    """A worker's service that searches cubes of one job, whose cells are fixed in `order`."""

    job: Job
    order: Sequence[int]

    def __call__(self, request: CubeRequest, send: Send) -> CubeReport:
        return self.search(request, lambda: False)

    def search(self, request: CubeRequest, cancelled: Callable[[], bool]) -> CubeReport:
        """Search the requested cube and return a report. Stop early once `cancelled()` is true."""
        began = time.monotonic()

        def poll() -> None:
            # The time limit applies only once the search has begun. Dividing a cube that is slow
            # to set up would not help, since each smaller cube needs the same set-up.
            searching = self.job.run.stats.conflicts or self.job.run.stats.placements
            if cancelled() or (searching and time.monotonic() - began > request.seconds):
                raise _CubeTimeUp

        if request.seed is not None:
            self.job.run.seed = request.seed
        if request.head_start is not None:
            self.job.task.merge(request.head_start)
        results, in_time, failure = [], True, None
        try:
            for result in self.job.results(poll, self.order, request.prefix):
                results.append(result)
        except _CubeTimeUp:
            in_time = False
        except JigsawError as error:
            failure = error
        is_finished = in_time and not (failure or self.job.task.settled)
        return CubeReport(request, results, self.job.status(), in_time, is_finished, failure)
