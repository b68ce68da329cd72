"""Running a Job to its end: whole with reports on the way, or one part within a time limit."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from jigsaw_sat.errors import Undecided
from jigsaw_sat.limits import peak_memory
from jigsaw_sat.search.tasks import Job, Status

# How a service in a child sends a message of some kind to its parent.
Send = Callable[[str, Any], None]

RESULT, STATUS = "result", "status"
# A backend that has given this many boards has won, and lists the rest alone.
WINNING_BOARDS = 3
_STATUS_SECONDS = 0.02


def watched(job: Job, watch: Callable[[Status], None]) -> Iterator[Any]:
    """The job's results. `watch` is told its status often, and may raise Undecided to stop it."""
    told = time.monotonic()

    def poll() -> None:
        nonlocal told
        if time.monotonic() - told >= _STATUS_SECONDS:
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


class PartReport(NamedTuple):
    results: list[Any]
    status: Status
    in_time: bool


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
            # Building the CNF is no reason to split: each smaller part would need it too.
            building = self.job.backend.abilities.cnf and not self.job.run.stats.conflicts
            if cancelled() or (time.monotonic() - began > request.seconds and not building):
                raise _PartTimeUp

        results = []
        try:
            for result in self.job.results(poll, self.order, request.prefix):
                results.append(result)
        except _PartTimeUp:
            return PartReport(results, self.job.status(), False)
        return PartReport(results, self.job.status(), True)
