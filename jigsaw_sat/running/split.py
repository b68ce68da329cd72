"""One backend on many parts of the task at once. SAT people call this cube and conquer.

`prefixes.py` makes the parts, workers search them, and a checkpoint may record each as it ends.
"""

import math
import random
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from jigsaw_sat.extension.backend import Run
from jigsaw_sat.running.attempt import Attempt, Results
from jigsaw_sat.running.checkpoint import Part
from jigsaw_sat.running.job import guarded
from jigsaw_sat.running.prefixes import Divider
from jigsaw_sat.running.workers.local import Workers, start_workers
from jigsaw_sat.running.workers.services import PartReport, PartRequest, PartService
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time

_WHOLE = Part((), 1)


def results(attempt: Attempt) -> Results:
    """The results of each part as it ends. No switch follows a split, so it calls no `watch`."""
    [backend] = attempt.backends
    attempt.session.meter.set_running(backend.name)
    for result in _Split(attempt).results():
        yield backend.name, result


class _Split:
    def __init__(self, attempt: Attempt) -> None:
        self._attempt, self._session, self._task = attempt, attempt.session, attempt.task
        self._checkpoint = checkpoint = attempt.checkpoint
        [self._backend], instance = attempt.backends, attempt.task.instance
        with guarded(self._backend, check_time) as poll:
            # The cache may have the order already, from a trial in this process.
            run = Run(poll, cache=attempt.job_here(self._backend).run.cache)
            order = self._backend.split_order(instance, run)
        self._order = checkpoint.order if checkpoint and checkpoint.order else list(order)
        self._forecast = run.expected_seconds if run.expected_seconds != math.inf else None
        self._divider = Divider(instance, self._order)
        self._waiting: deque[Part] = deque()
        self._share_done = 0.0

    def results(self) -> Iterator[Any]:
        checkpoint = self._checkpoint
        if checkpoint and not checkpoint.order:
            checkpoint.begin(self._order, self._task.kept_tiles, _WHOLE)
        for part in checkpoint.parts if checkpoint and checkpoint.parts else [_WHOLE]:
            if part.record is None:
                self._waiting.append(part)
            else:
                self._share_done += 1 / part.one_in
                yield from self._task.from_record(part.record)
        if self._waiting:
            service = PartService(self._attempt.job(self._backend), self._order)
            with closing(start_workers(self._session.settings, service)) as workers:
                yield from self._work(workers)

    def _work(self, workers: Workers) -> Iterator[Any]:
        meter = self._session.meter
        if list(self._waiting) == [_WHOLE]:
            by_time = min((self._forecast or 0) / tuning.SECONDS_PER_PART, tuning.MOST_PARTS)
            fewest = tuning.FEWEST_PARTS_PER_WORKER * workers.count
            self._divide(self._waiting.pop(), max(int(by_time), fewest))
        began, share_before = time.monotonic(), self._share_done
        running: dict[PartRequest, Part] = {}
        while self._waiting or running:
            meter.set_running(f"{self._backend.name} x{workers.count}")
            # Each worker has its next parts at hand, so that it never waits for us.
            while self._waiting and len(running) < 3 * max(1, workers.count):
                part = self._waiting.popleft()
                running[request := PartRequest(part.prefix, self._seconds_for(part))] = part
                workers.submit(request)
            if report := workers.receive():
                self._book(running.pop(report.request), report)
                yield from report.results
                if report.failure:
                    raise report.failure
            if (gained := self._share_done - share_before) > 0:
                share = min(self._share_done, 1)
                meter.set_share(share, (time.monotonic() - began) * (1 - share) / gained)

    def _seconds_for(self, part: Part) -> float:
        if len(part.prefix) == len(self._order):
            return math.inf
        allowed = tuning.PART_OVERRUN * (self._forecast or 0) / part.one_in
        return min(max(allowed, tuning.LEAST_PART_SECONDS), tuning.MOST_PART_SECONDS)

    def _book(self, part: Part, report: PartReport) -> None:
        self._attempt.observe(report.status)
        if not report.in_time:
            self._divide(part, tuning.FEWEST_PARTS_PER_WORKER)
        elif report.is_finished:
            self._finish(part, report.results)

    def _finish(self, part: Part, results: Sequence[Any]) -> None:
        self._share_done += 1 / part.one_in
        if self._checkpoint:
            self._checkpoint.replace(part, [part._replace(record=self._task.to_record(results))])

    def _divide(self, part: Part, wanted: int) -> None:
        prefixes = self._divider.divide(part.prefix, wanted)
        # In random order, the parts done so far are a fair sample of those to come.
        random.Random(self._session.settings.seed).shuffle(prefixes)
        parts = [Part(prefix, part.one_in * len(prefixes)) for prefix in prefixes]
        if not parts:
            self._finish(part, [])
        elif self._checkpoint:
            self._checkpoint.replace(part, parts)
        self._waiting.extendleft(parts)
