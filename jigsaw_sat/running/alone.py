"""The mode in which one backend searches the whole task."""

from jigsaw_sat.running.attempt import Attempt, Results
from jigsaw_sat.running.job import Status
from jigsaw_sat.running.workers.services import watched
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time


def results(attempt: Attempt) -> Results:
    """Run the attempt's one backend on the whole task, and yield (its name, each result).

    It runs in this process if it can be trusted to stop promptly, and otherwise in a child process.
    """
    session, [backend] = attempt.session, attempt.backends
    # A backend that the user named may be one under test. If there is a time limit, it gets a
    # process that can be killed, even if it claims that it can stop.
    is_safe = session.lineup.is_auto or not session.deadline.may_end
    is_small = backend.memory(attempt.task.instance) <= tuning.IN_PROCESS_BYTES
    if not (backend.abilities.stop and is_safe and is_small):
        from jigsaw_sat.running import race

        yield from race.results(attempt)
        return
    job = attempt.job_here(backend)
    latest = None

    def note(status: Status) -> None:
        nonlocal latest
        attempt.observe(status, latest)
        latest = status

    def note_and_watch(status: Status) -> None:
        note(status)
        check_time()
        attempt.watch(backend.name, status)

    session.meter.set_running(backend.name)
    try:
        for result in watched(job, note_and_watch):
            yield backend.name, result
    finally:
        note(job.status())
