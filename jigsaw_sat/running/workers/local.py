"""The interface to a split search's workers, and its implementation on this machine's cores."""

import warnings
from collections import Counter, deque
from typing import Protocol

from jigsaw_sat.errors import JigsawError, JigsawWarning
from jigsaw_sat.running.settings import Settings
from jigsaw_sat.running.workers.child import FAILED
from jigsaw_sat.running.workers.process import Child, Crashed, Inbox
from jigsaw_sat.running.workers.services import CubeReport, CubeRequest, CubeService
from jigsaw_sat.support import tuning


class Workers(Protocol):
    """A pool of workers that search cubes. Each request that is submitted gets one report."""

    @property
    def count(self) -> int:
        """The number of cubes that can be searched at once."""

    def submit(self, request: CubeRequest) -> None:
        """Queue a request for a worker, without waiting for its report."""

    def receive(self) -> CubeReport | None:
        """Return the next report, or None if none comes in a moment. Raise if time is up."""

    def close(self) -> None:
        """Shut the pool down, abandoning any cubes that are still running."""


def start_workers(settings: Settings, service: CubeService) -> Workers:
    """Start workers for the service: on the settings' cluster, or else on local cores."""
    if settings.cluster is None:
        return LocalWorkers(service, settings.cores())
    from jigsaw_sat.running.workers.cluster import ClusterWorkers

    return ClusterWorkers(service, settings.cluster)


class LocalWorkers:
    """The `Workers` of a split search, as child processes on this machine.

    A worker that dies is replaced, unless too many have died on the same request.
    """

    def __init__(self, service: CubeService, count: int) -> None:
        self.count, self._service = count, service
        self._inbox = Inbox()
        self._messages = self._inbox.messages()
        # A worker answers in order, so the first of its requests is the one that it is at.
        self._unanswered: dict[Child, deque[CubeRequest]] = {}
        self._deaths: Counter[CubeRequest | None] = Counter()
        try:
            for _ in range(count):
                self._start_one()
        except BaseException:
            self.close()
            raise

    def submit(self, request: CubeRequest) -> None:
        child = min(self._unanswered, key=lambda child: len(self._unanswered[child]))
        self._unanswered[child].append(request)
        child.ask(request)

    def receive(self) -> CubeReport | None:
        if (message := next(self._messages)) is None:
            return None
        if message.type == FAILED:
            if not isinstance(message.value, Crashed):
                raise message.value
            self._replace(message.sender, message.value)
            return None
        self._unanswered[message.sender].popleft()
        report: CubeReport = message.value
        return report

    def close(self) -> None:
        for child in self._unanswered:
            child.end()

    def _start_one(self) -> None:
        child = Child(self._service.job.backend.name, self._service, self._inbox)
        self._unanswered[child] = deque()

    def _replace(self, dead: Child, crash: JigsawError) -> None:
        """Start a worker in place of a dead one, and submit its unanswered requests again.

        Raise `crash` if too many workers have died on the same request.
        """
        dead.end()
        requests = self._unanswered.pop(dead)
        fatal = requests[0] if requests else None
        self._deaths[fatal] += 1
        if self._deaths[fatal] > tuning.MOST_RETRIES:
            raise crash
        warnings.warn(f"{crash}; a new worker takes over its work", JigsawWarning, stacklevel=2)
        self._start_one()
        for request in requests:
            self.submit(request)
