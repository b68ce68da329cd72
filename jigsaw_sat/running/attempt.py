"""What a way to run is handed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from jigsaw_sat.extension.backend import Backend, Run, Stats
from jigsaw_sat.running.job import Job, Status
from jigsaw_sat.running.session import Session
from jigsaw_sat.running.task import Task

if TYPE_CHECKING:
    from jigsaw_sat.running.checkpoint import Checkpoint

# What every way to run gives: each result, with the name of the backend that found it.
Results = Iterator[tuple[str, Any]]


@dataclass(frozen=True)
class Attempt:
    """One try at the whole of a task, in one way and with some backends.

    If it is dropped, the next attempt searches everything again: see `Task.restart`.
    """

    session: Session
    task: Task
    backends: Sequence[Backend]
    # It is told a backend's name and status many times a second, and may raise to end the attempt.
    watch: Callable[[str, Status], None]
    checkpoint: "Checkpoint | None"
    # What each backend has built in this process, by its name. Later attempts share it.
    caches: dict[str, dict[str, Any]]

    def job(self, backend: Backend) -> Job:
        """A job to send to a worker. It has an empty cache."""
        settings = self.session.settings
        encoding = settings.encoding if backend.abilities.encoding else None
        run = Run(seed=settings.seed, encoding=encoding)
        if self.task.threaded and settings.cluster is None:
            rivals = len(self.backends) - 1
            run.jobs = max(1, settings.cores() - rivals)
        return Job(backend, self.task, run)

    def job_here(self, backend: Backend) -> Job:
        """A job to run in this process."""
        job = self.job(backend)
        job.run.cache = self.caches.setdefault(backend.name, {})
        return job

    def observe(self, status: Status, earlier: Status | None = None) -> None:
        """Take in what a job has done since its `earlier` status."""
        meter = self.session.meter
        self.task.note(status.interim)
        meter.add(status.stats, earlier.stats if earlier else Stats())
        if share := status.share:
            meter.set_share(share, meter.deadline.elapsed * (1 - share) / share)
