"""The workers of a split search: what they must do, and those on this machine's cores."""

from collections import Counter
from typing import Protocol

from jigsaw_sat.running.session import Session
from jigsaw_sat.running.workers.child import FAILED
from jigsaw_sat.running.workers.process import Child, Inbox
from jigsaw_sat.running.workers.services import PartReport, PartRequest, PartService


class Workers(Protocol):
    """Each worker gets the service once, and then any number of requests."""

    @property
    def count(self) -> int: ...

    def submit(self, request: PartRequest) -> None: ...

    def receive(self) -> PartReport | None:
        """Check the time, and wait a moment for the next report."""

    def close(self) -> None:
        """Abandon what is running."""


def start_workers(session: Session, service: PartService) -> Workers:
    if session.cluster is None:
        return LocalWorkers(service, session.cores())
    from jigsaw_sat.running.workers.cluster import ClusterWorkers

    return ClusterWorkers(service, session.cluster)


class LocalWorkers:
    def __init__(self, service: PartService, count: int) -> None:
        self.count = count
        inbox = Inbox()
        self._messages = inbox.messages()
        self._unanswered: Counter[Child] = Counter()
        try:
            for _ in range(count):
                self._unanswered[Child(service.job.backend.name, service, inbox)] = 0
        except BaseException:
            self.close()
            raise

    def submit(self, request: PartRequest) -> None:
        child = min(self._unanswered, key=self._unanswered.__getitem__)
        self._unanswered[child] += 1
        child.ask(request)

    def receive(self) -> PartReport | None:
        if (message := next(self._messages)) is None:
            return None
        if message.kind == FAILED:
            raise message.value
        self._unanswered[message.sender] -= 1
        report: PartReport = message.value
        return report

    def close(self) -> None:
        for child in self._unanswered:
            child.end()
