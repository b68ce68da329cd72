"""Running a task to its end, in one attempt after another, as the strategy chooses."""

import time
import warnings
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from jigsaw_sat.errors import BackendError, InvalidPuzzle, JigsawWarning
from jigsaw_sat.extension.backend import Backend
from jigsaw_sat.running.attempt import Attempt
from jigsaw_sat.running.job import GaveUp, Status
from jigsaw_sat.running.session import Session
from jigsaw_sat.running.strategy import Decision, Situation, decide
from jigsaw_sat.running.task import Task
from jigsaw_sat.support.deadline import TimeUp
from jigsaw_sat.support.log import log, stage
from jigsaw_sat.support.text import listed

if TYPE_CHECKING:
    from jigsaw_sat.running.checkpoint import Checkpoint

# Each result that is new to the task, with the name of the backend that found it.
NewResults = Generator[tuple[str, Any], None, None]


def results(session: Session, task: Task, checkpoint: "Checkpoint | None" = None) -> NewResults:
    """Search until the task is settled or exhausted, and yield (backend name, each new result).

    Every result is merged into `task`. If the backends at work all fail or give up, the search
    starts again with the next backends of the lineup.
    """
    settings = session.settings
    backends = session.lineup.suitable(task, settings.encoding)
    if settings.must_split and len(backends) > 1 and not session.lineup.is_auto:
        raise InvalidPuzzle("a checkpoint or a cluster takes one backend, not a race")
    while True:
        attempts = _Attempts(session, task, backends, checkpoint)
        try:
            yield from attempts.results()
            return
        except TimeUp as error:
            if task.divisible and (advice := session.lineup.advice(task.instance)):
                error.args = (f"{error}. {advice}",)
            raise
        except (BackendError, GaveUp) as error:
            backends = backends[attempts.decision.backends :]
            if not backends or settings.must_split or not task.restart():
                raise
            if task.is_fault(error):
                warnings.warn(f"{error}; the others go on without it", JigsawWarning, stacklevel=2)


class _Switch(Exception):
    """Raised to end the present attempt, because the strategy has chosen another mode."""


class _Attempts:
    """The successive attempts at a task while the first of `backends` is the leader."""

    def __init__(
        self,
        session: Session,
        task: Task,
        backends: Sequence[Backend],
        checkpoint: "Checkpoint | None",
    ) -> None:
        self._session, self._task, self._backends = session, task, backends
        self._checkpoint = checkpoint
        self._now = Situation(
            backends=len(backends),
            auto=session.lineup.is_auto,
            must_split=session.settings.must_split,
            jobs_given=session.settings.jobs is not None,
            cores=session.settings.cores,
            divisible=task.divisible,
            exhaustive=task.exhaustive,
            anytime=task.anytime,
            tiles=task.instance.tiles,
        )
        self._began = time.monotonic()
        self._interims: dict[str, Any] = {}
        first = decide(self._now)
        assert first
        self.decision: Decision = first

    def results(self) -> NewResults:
        """Yield the task's new results, making a new attempt whenever the mode is switched."""
        caches: dict[str, dict[str, Any]] = {}
        try:
            while True:
                with suppress(_Switch):
                    yield from self._attempt(caches)
                    return
        finally:  # on a large board, what the backends built is most of the memory
            for cache in caches.values():
                cache.clear()

    def _attempt(self, caches: dict[str, dict[str, Any]]) -> NewResults:
        """Run one attempt in the mode last decided, merge its results, and yield the new ones."""
        task, chosen = self._task, self._backends[: self.decision.backends]
        self._now.mode = self.decision.mode
        log.info("%s, %s: %s", self._now.mode, listed(b.name for b in chosen), self.decision.reason)
        # Processes and all that goes with them are imported only for puzzles that need them.
        mode = import_module(f"jigsaw_sat.running.{self._now.mode}")
        attempt = Attempt(self._session, task, chosen, self._watch, self._checkpoint, caches)
        self._session.meter.begin(lambda: task.solutions)
        given: Counter[str] = Counter()
        with stage("search"), closing(mode.results(attempt)) as found:
            for name, result in found:
                given[name] += 1
                self._now.has_winner |= task.has_won(given[name])
                if task.merge(result):
                    yield name, result
                if task.settled:
                    return

    def _watch(self, name: str, status: Status) -> None:
        """Note a backend's status, and raise _Switch if the strategy now wants another mode.

        The strategy is asked only when the leader reports.
        """
        now = self._now
        self._interims[name] = status.interim
        if name != self._backends[0].name:
            return
        now.elapsed, now.indivisible = time.monotonic() - self._began, status.indivisible
        if status.expected_seconds is not None:
            now.forecast = status.expected_seconds
        now.rival_ahead = max(self._interims.values()) > status.interim
        if (change := decide(now)) and self._task.restart():
            self.decision = change
            raise _Switch
