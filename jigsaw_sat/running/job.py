"""A Job is one backend at work on one task. It can be pickled, so it runs in any process."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from jigsaw_sat.errors import BackendError, JigsawError, TooLarge, Undecided
from jigsaw_sat.extension.backend import Backend, Run, Stats
from jigsaw_sat.extension.registry import located
from jigsaw_sat.running.task import Task
from jigsaw_sat.support.deadline import TimeUp

Poll = Callable[[], None]


class GaveUp(Undecided):
    """Raised when a backend stops without an answer of its own accord. Another may still answer."""


class OutOfMemory(BackendError, TooLarge):
    """Raised when a backend runs out of memory.

    Another backend may need less. If none is left, the puzzle counts as too large.
    """


class Status(NamedTuple):
    """A snapshot of a running job. The last three fields are copied from the backend's Run."""

    stats: Stats
    interim: Any  # see Task.interim
    expected_seconds: float | None
    indivisible: bool
    share: float | None


class Job:
    """One backend at work on one task. It keeps its cache from one cube to the next."""

    def __init__(self, backend: Backend, task: Task, run: Run) -> None:
        """Set up a job on a private copy of `task`. `run` holds the settings for each search."""
        self.backend, self.task, self.run = backend, replace(task), run

    def status(self) -> Status:
        """Return a snapshot of the present search's statistics, interim findings and forecast."""
        run, interim = self.run, self.task.interim(self.run)
        return Status(replace(run.stats), interim, run.expected_seconds, run.indivisible, run.share)

    def results(
        self, poll: Poll, order: Sequence[int] = (), prefix: Sequence[int] = ()
    ) -> Iterator[Any]:
        """Run the backend on the task, and yield its results until the task is settled.

        Only boards whose first cells in `order` hold the tiles of `prefix` are searched. The
        backend calls `poll` often, which may raise to stop it.
        """
        backend, instance, cache = self.backend, self.task.instance, self.run.cache
        if order and not backend.abilities.assume:
            instance = instance.narrowed({c: [t] for c, t in zip(order, prefix, strict=False)})
            order, prefix, cache = (), (), {}
        self.task = replace(self.task)
        settings = {name: getattr(self.run, name) for name in ("seed", "encoding", "jobs")}
        with guarded(backend, poll) as guarded_poll:
            self.run = Run(guarded_poll, order=order, prefix=prefix, cache=cache, **settings)
            for result in self.task.search(backend, instance, self.run):
                self.task.merge(result)
                yield result
                if self.task.settled:
                    return


@contextmanager
def guarded(backend: Backend, poll: Poll) -> Iterator[Poll]:
    """Turn what the backend raises in the block into GaveUp or BackendError.

    The block gets a wrapped `poll` to hand to the backend. What `poll` raises passes unchanged,
    since that is the time limit's or the caller's doing. So do TooLarge and TimeUp.
    """
    from_poll: list[Exception] = []

    def noting_poll() -> None:
        try:
            poll()
        except Exception as error:
            from_poll.append(error)
            raise

    try:
        yield noting_poll
    except (Exception, SystemExit) as error:
        if error in from_poll or isinstance(error, TooLarge | TimeUp):
            raise
        if isinstance(error, Undecided):
            raise GaveUp(str(error)) from error
        if isinstance(error, MemoryError):
            cause = "the puzzle is too large for what this process may use"
            raise OutOfMemory(f"the backend {backend.name} ran out of memory: {cause}") from None
        cause = str(error) if isinstance(error, JigsawError) else located(error)
        raise BackendError(f"the backend {backend.name} failed: {cause}") from error
