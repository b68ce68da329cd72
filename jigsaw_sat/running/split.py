"""The mode in which one backend searches many cubes of the task in parallel: cube and conquer.

`cubes.py` makes the cubes, workers search them, and a checkpoint may record each as it ends.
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
from jigsaw_sat.running.checkpoint import Cube
from jigsaw_sat.running.cubes import Divider
from jigsaw_sat.running.job import guarded
from jigsaw_sat.running.workers.local import Workers, start_workers
from jigsaw_sat.running.workers.services import CubeReport, CubeRequest, CubeService
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time

_WHOLE = Cube((), 1)


def results(attempt: Attempt) -> Results:
    """Search the task cube by cube on workers, and yield (backend name, result) as each ends.

    The strategy never switches away from a split, so `attempt.watch` is not called.
    """
    [backend] = attempt.backends
    attempt.session.meter.set_running(backend.name)
    for result in _Split(attempt).results():
        yield backend.name, result


class _Split:
    """The state of one cube-and-conquer search: the cubes waiting, and the share that is done."""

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
        self._waiting: deque[Cube] = deque()
        self._share_done = 0.0

    def results(self) -> Iterator[Any]:
        """Yield the results that the checkpoint has stored, then those of the remaining cubes."""
        checkpoint = self._checkpoint
        if checkpoint and not checkpoint.order:
            checkpoint.begin(self._order, _WHOLE)
        for cube in checkpoint.cubes if checkpoint and checkpoint.cubes else [_WHOLE]:
            if cube.record is None:
                self._waiting.append(cube)
            else:
                self._share_done += 1 / cube.one_in
                yield from self._task.from_record(cube.record)
        if self._waiting:
            service = CubeService(self._attempt.job(self._backend), self._order)
            with closing(start_workers(self._session.settings, service)) as workers:
                yield from self._work(workers)

    def _work(self, workers: Workers) -> Iterator[Any]:
        """Hand the waiting cubes to the workers until none is left, and yield their results."""
        meter = self._session.meter
        if list(self._waiting) == [_WHOLE]:
            by_time = min((self._forecast or 0) / tuning.SECONDS_PER_CUBE, tuning.MOST_CUBES)
            fewest = tuning.FEWEST_CUBES_PER_WORKER * workers.count
            self._divide(self._waiting.pop(), max(int(by_time), fewest))
        began, share_before = time.monotonic(), self._share_done
        running: dict[CubeRequest, Cube] = {}
        while self._waiting or running:
            meter.set_running(f"{self._backend.name} x{workers.count}")
            # Each worker has its next cubes at hand, so that it never waits for us.
            while self._waiting and len(running) < 3 * max(1, workers.count):
                cube = self._waiting.popleft()
                running[request := CubeRequest(cube.prefix, self._seconds_for(cube))] = cube
                workers.submit(request)
            if report := workers.receive():
                self._take_report(running.pop(report.request), report)
                yield from report.results
                if report.failure:
                    raise report.failure
            if (gained := self._share_done - share_before) > 0:
                share = min(self._share_done, 1)
                meter.set_share(share, (time.monotonic() - began) * (1 - share) / gained)

    def _seconds_for(self, cube: Cube) -> float:
        """Return how long a worker may search the cube before it is divided further."""
        if len(cube.prefix) == len(self._order):
            return math.inf
        allowed = tuning.CUBE_OVERRUN * (self._forecast or 0) / cube.one_in
        return min(max(allowed, tuning.LEAST_CUBE_SECONDS), tuning.MOST_CUBE_SECONDS)

    def _take_report(self, cube: Cube, report: CubeReport) -> None:
        """Record a worker's report: mark its cube finished, or divide it if time ran out."""
        self._attempt.observe(report.status)
        if not report.in_time:
            self._divide(cube, tuning.FEWEST_CUBES_PER_WORKER)
        elif report.is_finished:
            self._finish(cube, report.results)

    def _finish(self, cube: Cube, results: Sequence[Any]) -> None:
        """Count the cube as done, and store its results in the checkpoint, if there is one."""
        self._share_done += 1 / cube.one_in
        if self._checkpoint:
            self._checkpoint.replace(cube, [cube._replace(record=self._task.to_record(results))])

    def _divide(self, cube: Cube, wanted: int) -> None:
        """Replace the cube with about `wanted` smaller ones, at the front of the queue."""
        prefixes = self._divider.divide(cube.prefix, wanted)
        # In random order, the cubes done so far are a fair sample of those to come.
        random.Random(self._session.settings.seed).shuffle(prefixes)
        cubes = [Cube(prefix, cube.one_in * len(prefixes)) for prefix in prefixes]
        if not cubes:
            self._finish(cube, [])
        elif self._checkpoint:
            self._checkpoint.replace(cube, cubes)
        self._waiting.extendleft(cubes)
