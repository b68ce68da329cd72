"""The Attempt: everything that a mode needs in order to run a task."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from jigsaw_sat.extension.backend import Backend, Run, Stats
from jigsaw_sat.running.job import Job, Status
from jigsaw_sat.running.session import Session
from jigsaw_sat.running.task import Task

if TYPE_CHECKING:
    from jigsaw_sat.running.checkpoint import Checkpoint

# What every mode gives: each result, with the name of the backend that found it.
Results = Iterator[tuple[str, Any]]


@dataclass(frozen=True)
class Attempt:
    """One try at the whole of a task, in one mode and with some backends.

    If it is dropped, the next attempt searches everything again: see `Task.restart`.
    """

    session: Session
    task: Task
    backends: Sequence[Backend]
    # Called with a backend's name and status many times a second. It may raise to end the attempt.
    watch: Callable[[str, Status], None]
    checkpoint: "Checkpoint | None"
    # What each backend has built in this process, by its name. Later attempts share it.
    caches: dict[str, dict[str, Any]]

    def job(self, backend: Backend) -> Job:
        """Return a new Job that runs the task on `backend`, with an empty cache, for a worker."""
        settings = self.session.settings
        encoding = settings.encoding if backend.abilities.encoding else None
        run = Run(seed=settings.seed, encoding=encoding)
        if self.task.threaded and settings.cluster is None:
            rivals = len(self.backends) - 1
            run.jobs = max(1, settings.cores() - rivals)
        return Job(backend, self.task, run)

    def job_here(self, backend: Backend) -> Job:
        """Return a new Job for `backend` to run in this process, sharing its earlier cache."""
        job = self.job(backend)
        job.run.cache = self.caches.setdefault(backend.name, {})
        return job

    def observe(self, status: Status, earlier: Status | None = None) -> None:
        """Pass a job's status on to the task and the progress meter.

        Only the work done since the job's `earlier` status is added to the statistics.
        """
        meter = self.session.meter
        self.task.note(status.interim)
        meter.add(status.stats, earlier.stats if earlier else Stats())
        if share := status.share:
            meter.set_share(share, meter.deadline.elapsed * (1 - share) / share)
