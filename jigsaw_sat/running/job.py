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
    """A backend stopped of its own accord, so another may still answer."""


class OutOfMemory(BackendError, TooLarge):
    """A backend ran out of memory. Another may need less; if none is left, it is a limit."""


class Status(NamedTuple):
    """How a job stands. The last three are as the backend set them in its Run."""

    stats: Stats
    interim: Any  # see Task.interim
    expected_seconds: float | None
    indivisible: bool
    share: float | None


class Job:
    """One backend at work. It keeps its cache from one part of a split search to the next."""

    def __init__(self, backend: Backend, task: Task, run: Run) -> None:
        """Each search gets a copy of `run`, which has the user's settings."""
        self.backend, self.task, self.run = backend, replace(task), run

    def status(self) -> Status:
        run, interim = self.run, self.task.interim(self.run)
        return Status(replace(run.stats), interim, run.expected_seconds, run.indivisible, run.share)

    def results(
        self, poll: Poll, order: Sequence[int] = (), prefix: Sequence[int] = ()
    ) -> Iterator[Any]:
        """The task's results, for the boards whose first cells in `order` hold `prefix`."""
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
    """Turn what the backend raises into GaveUp or BackendError. Gives the `poll` to hand to it.

    What `poll` raises passes unchanged, since that is the time limit's or the caller's doing.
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
