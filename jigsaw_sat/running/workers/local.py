"""The workers of a split search: what they must do, and those on this machine's cores."""

import warnings
from collections import Counter, deque
from typing import Protocol

from jigsaw_sat.errors import JigsawError, JigsawWarning
from jigsaw_sat.running.settings import Settings
from jigsaw_sat.running.workers.child import FAILED
from jigsaw_sat.running.workers.process import Child, Crashed, Inbox
from jigsaw_sat.running.workers.services import PartReport, PartRequest, PartService
from jigsaw_sat.support import tuning


class Workers(Protocol):
    """Each worker gets the service once, and then requests. Each request gets just one report."""

    @property
    def count(self) -> int: ...

    def submit(self, request: PartRequest) -> None: ...

    def receive(self) -> PartReport | None:
        """Check the time, and wait a moment for the next report."""

    def close(self) -> None:
        """Abandon what is running."""


def start_workers(settings: Settings, service: PartService) -> Workers:
    if settings.cluster is None:
        return LocalWorkers(service, settings.cores())
    from jigsaw_sat.running.workers.cluster import ClusterWorkers

    return ClusterWorkers(service, settings.cluster)


class LocalWorkers:
    """A worker that dies is replaced, unless the same request has been the end of too many."""

    def __init__(self, service: PartService, count: int) -> None:
        self.count, self._service = count, service
        self._inbox = Inbox()
        self._messages = self._inbox.messages()
        # A worker answers in order, so the first of its requests is the one that it is at.
        self._unanswered: dict[Child, deque[PartRequest]] = {}
        self._deaths: Counter[PartRequest | None] = Counter()
        try:
            for _ in range(count):
                self._start_one()
        except BaseException:
            self.close()
            raise

    def submit(self, request: PartRequest) -> None:
        child = min(self._unanswered, key=lambda child: len(self._unanswered[child]))
        self._unanswered[child].append(request)
        child.ask(request)

    def receive(self) -> PartReport | None:
        if (message := next(self._messages)) is None:
            return None
        if message.kind == FAILED:
            if not isinstance(message.value, Crashed):
                raise message.value
            self._replace(message.sender, message.value)
            return None
        self._unanswered[message.sender].popleft()
        report: PartReport = message.value
        return report

    def close(self) -> None:
        for child in self._unanswered:
            child.end()

    def _start_one(self) -> None:
        child = Child(self._service.job.backend.name, self._service, self._inbox)
        self._unanswered[child] = deque()

    def _replace(self, dead: Child, crash: JigsawError) -> None:
        dead.end()
        requests = self._unanswered.pop(dead)
        fatal = requests[0] if requests else None
        self._deaths[fatal] += 1
        if self._deaths[fatal] > tuning.MOST_RETRIES:
            raise crash
        warnings.warn(f"{crash}; a new worker takes its parts", JigsawWarning, stacklevel=2)
        self._start_one()
        for request in requests:
            self.submit(request)
