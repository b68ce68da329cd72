"""A search split into parts, which a Pool runs and a Checkpoint may record."""

import math
import random
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from jigsaw_sat.backend import Backend, Run
from jigsaw_sat.errors import BackendError, JigsawError
from jigsaw_sat.search.checkpoint import Checkpoint, Part
from jigsaw_sat.search.pools import LocalPool, Pool
from jigsaw_sat.search.prefixes import Divider
from jigsaw_sat.search.serving import PartReport, PartRequest, PartService
from jigsaw_sat.search.session import Session
from jigsaw_sat.search.tasks import Counting, Job, Tally, Task

_SECONDS_PER_PART = 0.1
_FEWEST_PARTS_PER_WORKER, _MOST_PARTS = 32, 8192
# A part that takes this many times its share is given up and divided again,
# within bounds on the work that this, or a kill, can waste.
_OVERRUN, _LEAST_SECONDS, _MOST_SECONDS = 16, 5.0, 120.0


def split_search(
    session: Session, job: Job, checkpoint: Checkpoint | None
) -> Iterator[tuple[str, Any]]:
    """The task's results: boards as their parts end, or one Tally."""
    backend, task = job.backend, job.task
    session.running = (backend.name,)
    session.share = session.remaining = None  # a trial's work is not kept
    run = Run(session.poll, cache=job.run.cache)  # a trial may have worked out the order already
    order = list(backend.split_order(task.instance, run))
    expected = run.expected_seconds or math.inf
    if checkpoint and checkpoint.order:
        order = checkpoint.order
    search = _SplitSearch(session, task, order, expected, checkpoint)
    for result in search.results(backend):
        yield backend.name, result


class _SplitSearch:
    def __init__(
        self,
        session: Session,
        task: Task,
        order: Sequence[int],
        expected: float,
        checkpoint: Checkpoint | None,
    ) -> None:
        self._session = session
        self._task = task
        self._order = order
        self._expected = expected
        self._checkpoint = checkpoint
        self._divider = Divider(task.instance, order, session.poll)
        self._waiting: deque[Part] = deque()
        self._running: dict[Future[PartReport], Part] = {}
        self._tally = Tally()
        self._share = 0.0
        self._whole = Part((), 1)

    def results(self, backend: Backend) -> Iterator[Any]:
        if self._checkpoint and self._checkpoint.order:
            for part in self._checkpoint.parts:
                yield from self._take(part)
        else:
            if self._checkpoint:
                self._checkpoint.begin(self._order, sorted(self._task.symmetry.kept), self._whole)
            self._waiting.append(self._whole)
        if self._waiting and not self._has_enough():
            pool = self._pool(PartService(Job(backend, self._task), self._order))
            try:
                yield from self._work(pool)
            finally:
                pool.close()
        if isinstance(self._task, Counting):
            yield self._tally

    def _pool(self, service: PartService) -> Pool:
        session = self._session
        if session.cluster is None:
            return LocalPool(service, session.cores)
        from jigsaw_sat.search.cluster import ClusterPool

        return ClusterPool(service, session.cluster, session.seconds_left, session.poll)

    def _work(self, pool: Pool) -> Iterator[Any]:
        session, name = self._session, self._session.running[0]
        if list(self._waiting) == [self._whole]:
            by_time = self._expected / _SECONDS_PER_PART if self._expected < math.inf else 0
            wanted = max(min(by_time, _MOST_PARTS), _FEWEST_PARTS_PER_WORKER * pool.workers)
            self._divide(self._waiting.pop(), int(wanted))
        began, share_before = time.monotonic(), self._share
        while (self._waiting or self._running) and not self._has_enough():
            session.running = (f"{name} x{pool.workers}",)
            while self._waiting and len(self._running) < 3 * max(1, pool.workers):
                part = self._waiting.popleft()
                self._running[pool.submit(PartRequest(part.prefix, self._seconds_for(part)))] = part
            done, _ = wait(self._running, timeout=0.05, return_when=FIRST_COMPLETED)
            for future in done:
                yield from self._receive(self._running.pop(future), _report_of(future))
            if (gained := self._share - share_before) > 0:
                session.remaining = max(0, (time.monotonic() - began) * (1 - self._share) / gained)
            session.share = min(self._share, 1)
            session.poll()

    def _seconds_for(self, part: Part) -> float:
        if len(part.prefix) == len(self._order):
            return math.inf
        share = self._expected / part.one_in if self._expected < math.inf else 0
        return min(max(_OVERRUN * share, _LEAST_SECONDS), _MOST_SECONDS)

    def _receive(self, part: Part, report: PartReport) -> Iterator[Any]:
        session, task, tally = self._session, self._task, report.status.tally
        session.observe(report.status._replace(tally=self._tally.plus(tally)))
        boards = [] if isinstance(task, Counting) else report.results
        found = tally.solutions + len(set(map(task.symmetry.representative, boards)))
        if task.enough is not None and found >= task.enough:
            # It stopped early, so it is not finished; but the question is settled.
            self._tally = self._tally.plus(tally)
            yield from boards
        elif report.in_time:
            finished = part._replace(tally=tally, boards=tuple(boards))
            if self._checkpoint:
                self._checkpoint.replace(part, [finished])
            yield from self._take(finished)
        else:
            self._divide(part, _FEWEST_PARTS_PER_WORKER)
            yield from boards

    def _take(self, part: Part) -> Iterator[Any]:
        if part.tally is None:
            self._waiting.append(part)
            return
        self._tally = self._tally.plus(part.tally)
        self._session.tally = max(self._session.tally, self._tally)
        self._share += 1 / part.one_in
        yield from part.boards

    def _divide(self, part: Part, wanted: int) -> None:
        prefixes = self._divider.divide(part.prefix, wanted)
        # In random order, the parts done so far are a fair sample of those to come.
        random.Random(0).shuffle(prefixes)
        parts = [Part(prefix, part.one_in * len(prefixes)) for prefix in prefixes]
        if self._checkpoint:
            self._checkpoint.replace(part, parts or [part._replace(tally=Tally())])
        self._waiting.extendleft(parts)
        self._share += 0 if parts else 1 / part.one_in

    def _has_enough(self) -> bool:
        return self._task.enough is not None and self._tally.solutions >= self._task.enough


def _report_of(future: Future[PartReport]) -> PartReport:
    try:
        return future.result()
    except JigsawError:
        raise
    except Exception as error:
        raise BackendError(f"a worker failed: {error!r}") from error
