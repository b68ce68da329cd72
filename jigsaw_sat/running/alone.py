"""One backend on the whole task: in this process if it can be trusted to stop, else in a child."""

import math
from collections.abc import Sequence

from jigsaw_sat.extension.backend import Backend
from jigsaw_sat.running.session import Session
from jigsaw_sat.running.task import Results, Status, Task, Watch
from jigsaw_sat.running.workers.services import watched
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time


def results(session: Session, task: Task, backends: Sequence[Backend], watch: Watch) -> Results:
    [backend] = backends
    # A backend that was named may be under test, so its time limit does not rest on its word.
    trusted = backend.abilities.stop and (session.is_auto or session.deadline.ends == math.inf)
    if not trusted or backend.memory(task.instance) > tuning.IN_PROCESS_BYTES:
        from jigsaw_sat.running import race

        yield from race.results(session, task, backends, watch)
        return
    job = session.job(backend)
    latest = None

    def note(status: Status) -> None:
        nonlocal latest
        session.observe(status, latest)
        latest = status

    def note_and_watch(status: Status) -> None:
        note(status)
        check_time()
        watch(backend.name, status)

    session.deadline.running = (backend.name,)
    try:
        for result in watched(job, note_and_watch):
            yield backend.name, result
    finally:
        note(job.status())
