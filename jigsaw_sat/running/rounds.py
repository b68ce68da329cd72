"""The mode in which many workers improve on a result, in short rounds with different seeds.

A round starts from the task's head start, which is the best result of any round so far.
"""

from contextlib import closing
from itertools import count

from jigsaw_sat.running.attempt import Attempt, Results
from jigsaw_sat.running.workers.local import start_workers
from jigsaw_sat.running.workers.services import CubeRequest, CubeService
from jigsaw_sat.support import tuning


def results(attempt: Attempt) -> Results:
    """Keep every worker busy with rounds of the whole task, and yield (backend name, result).

    It goes on until it is closed, the time is up, or the backend fails or gives up.
    """
    session, [backend] = attempt.session, attempt.backends
    service = CubeService(attempt.job(backend), ())
    seeds, running = count(session.settings.seed << 20), 0
    with closing(start_workers(session.settings, service)) as workers:
        while True:
            session.meter.set_running(f"{backend.name} x{workers.count}")
            while running < workers.count:
                # The last round ends early enough for its results to come back in time.
                left = session.deadline.seconds_left - tuning.ROUND_RETURN_SECONDS
                seconds = min(left, max(tuning.ROUND_SECONDS, session.deadline.elapsed / 2))
                seconds = max(seconds, tuning.WAIT_SECONDS)
                workers.submit(CubeRequest((), seconds, next(seeds), attempt.task.head_start))
                running += 1
            if report := workers.receive():
                running -= 1
                attempt.observe(report.status)
                for result in report.results:
                    yield backend.name, result
                if report.failure:
                    raise report.failure
