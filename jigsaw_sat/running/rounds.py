"""Many workers on the whole of an anytime task, in short rounds, each with a seed of its own.

A round starts from the best result that any worker has given so far.
"""

from collections.abc import Sequence
from contextlib import closing
from itertools import count

from jigsaw_sat.extension.backend import Backend
from jigsaw_sat.running.session import Session
from jigsaw_sat.running.task import Results, Task, Watch
from jigsaw_sat.running.workers.local import start_workers
from jigsaw_sat.running.workers.services import PartRequest, PartService
from jigsaw_sat.support import tuning


def results(session: Session, task: Task, backends: Sequence[Backend], watch: Watch) -> Results:
    [backend] = backends
    service = PartService(session.job(backend, for_worker=True), ())
    seeds, running, latest = count(session.seed << 20), 0, None
    with closing(start_workers(session, service)) as workers:
        while True:
            session.deadline.running = (f"{backend.name} x{workers.count}",)
            while running < workers.count:
                # The last round ends early enough for its results to come back in time.
                left = session.deadline.seconds_left - tuning.ROUND_RETURN_SECONDS
                seconds = min(left, max(tuning.ROUND_SECONDS, session.deadline.elapsed / 2))
                workers.submit(
                    PartRequest((), max(seconds, tuning.WAIT_SECONDS), next(seeds), latest)
                )
                running += 1
            if report := workers.receive():
                running -= 1
                session.observe(report.status)
                for result in report.results:
                    latest = min(result, latest or result)
                    yield backend.name, result
