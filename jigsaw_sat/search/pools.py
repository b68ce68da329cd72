"""Where the parts of a split search run: the one interface, and this machine's cores."""

import queue
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from jigsaw_sat.search.process import Child, Inbox
from jigsaw_sat.search.serving import PartReport, PartRequest, PartService
from jigsaw_sat.search.worker import FAILED


class Pool(Protocol):
    """Workers that each get the service once, and then any number of parts."""

    @property
    def workers(self) -> int: ...

    def submit(self, request: PartRequest) -> Future[PartReport]: ...

    def close(self) -> None:
        """Abandon what is running."""


class LocalPool:
    """A thread for each child process, which lets the standard executor do the queueing."""

    def __init__(self, service: PartService, workers: int) -> None:
        self.workers = workers
        self._threads = ThreadPoolExecutor(workers)
        self._children: list[Child] = []
        self._idle: queue.SimpleQueue[tuple[Child, Inbox]] = queue.SimpleQueue()
        try:
            for _ in range(workers):
                inbox = Inbox()
                self._children.append(Child(service.job.backend.name, service, inbox))
                self._idle.put((self._children[-1], inbox))
        except BaseException:
            self.close()
            raise

    def submit(self, request: PartRequest) -> Future[PartReport]:
        return self._threads.submit(self._search, request)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for child in self._children:
            child.end()

    def _search(self, request: PartRequest) -> PartReport:
        child, inbox = self._idle.get()
        child.ask(request)
        message = inbox.get()
        assert message is not None
        if message.kind == FAILED:
            inbox.queue.put(message)  # a dead child answers no further request
        self._idle.put((child, inbox))
        if message.kind == FAILED:
            raise message.value
        report: PartReport = message.value
        return report
