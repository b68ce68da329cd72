"""The mode in which backends race on the whole task, each in a process of its own.

It also serves to run a single backend in a child process.
"""

import time
import warnings
from collections import Counter

from jigsaw_sat.errors import BackendError, JigsawError, JigsawWarning, Undecided
from jigsaw_sat.extension.backend import Backend
from jigsaw_sat.running.attempt import Attempt, Results
from jigsaw_sat.running.job import Status
from jigsaw_sat.running.workers.child import DONE, FAILED
from jigsaw_sat.running.workers.process import Child, Crashed, Inbox, Message
from jigsaw_sat.running.workers.services import RESULT, STATUS, WholeService
from jigsaw_sat.support import tuning


def results(attempt: Attempt) -> Results:
    """Race the attempt's backends, and yield (name, result) until one of them has finished."""
    race = _Race(attempt)
    try:
        yield from race.results()
    finally:
        for child in race.children:
            child.end()


class _Race:
    """The state of one race: its child processes, and what each has reported.

    A board can be verified, but "there is no board" can't. So that answer stands only once a second
    backend agrees, or after the others have had a moment to object with a board.
    """

    def __init__(self, attempt: Attempt) -> None:
        self._attempt, self._task, self._session = attempt, attempt.task, attempt.session
        self._inbox = Inbox()
        self.children: list[Child] = []
        self._statuses: dict[Child, Status] = {}
        self._given: Counter[Child] = Counter()
        self._deaths: Counter[str] = Counter()
        self._failures: list[JigsawError] = []
        self._found_none: list[str] = []
        self._objections_end = float("inf")
        self._turn_ends = 0.0

    def results(self) -> Results:
        """Start the racers and yield (name, result). If all fail or give up, raise an error."""
        backends = self._attempt.backends
        for number, backend in enumerate(backends, 1):
            self._start(backend, more_to_come=number < len(backends))
        messages = self._inbox.messages()
        while self.children and time.monotonic() < self._objections_end:
            self._take_turns()
            if self._found_none and self._session.deadline.seconds_left < 2 * tuning.WAIT_SECONDS:
                return
            message = next(messages)
            if message is None or message.sender not in self.children:
                continue
            if message.type == RESULT:
                self._note_result(message.sender)
                yield message.sender.name, message.value
                if self._task.exhaustive:  # that was the whole answer, and it must come only once
                    return
            elif self._settles(message):
                return
        if not self._found_none:
            undecided = [error for error in self._failures if isinstance(error, Undecided)]
            raise (undecided or self._failures)[-1]

    def _start(self, backend: Backend, more_to_come: bool = False) -> None:
        """Start a child process that runs `backend`, or record the failure to start it."""
        try:
            child = Child(backend.name, WholeService(self._attempt.job(backend)), self._inbox)
        except BackendError as error:
            self._fail(error, more_to_come)
        else:
            self.children.append(child)
            child.ask(None)

    def _replace(self, child: Child, ending: JigsawError) -> bool:
        """Restart a racer that was killed from outside, and return whether it was restarted.

        It is not restarted if that keeps happening, or if the task can't take its results again.
        """
        self._deaths[child.name] += 1
        was_killed = isinstance(ending, Crashed) and ending.was_killed
        if not was_killed or self._deaths[child.name] > tuning.MOST_RETRIES:
            return False
        if self._given[child] and not self._task.restart():
            return False
        warnings.warn(f"{ending}; a new worker takes its place", JigsawWarning, stacklevel=2)
        self._start(next(it for it in self._attempt.backends if it.name == child.name))
        return True

    def _note_result(self, child: Child) -> None:
        """Count a result from `child`, and end the other racers if it has now won.

        Any racer that said that there is no board is recorded as having failed.
        """
        self._session.meter.stats.beaten = tuple(c.name for c in self.children if c is not child)
        self._given[child] += 1
        while self._found_none:
            self._fail(self._missed_board(self._found_none.pop()))
        self._objections_end = float("inf")
        if self._task.has_won(self._given[child]):
            for other in [other for other in self.children if other is not child]:
                self._drop(other)

    def _settles(self, message: Message) -> bool:
        """Handle a racer's status, failure or completion, and return whether the race is over."""
        child = message.sender
        if message.type == STATUS:
            self._attempt.observe(message.value, self._statuses.get(child))
            self._statuses[child] = message.value
            self._attempt.watch(child.name, message.value)
            return False
        self._drop(child)
        if message.type == FAILED and not self._replace(child, message.value):
            self._fail(message.value)
        elif message.type == DONE:
            if self._given[child]:
                return True
            if self._given:
                self._fail(self._missed_board(child.name))
            else:
                self._found_none.append(child.name)
                self._objections_end = time.monotonic() + tuning.OBJECTION_SECONDS
        return len(self._found_none) > 1

    def _missed_board(self, name: str) -> BackendError:
        """Return the error for a backend that found no board where another found one."""
        return BackendError(f"the backend {name} failed: it found no board, and there is one")

    def _fail(self, error: JigsawError, more_to_come: bool = False) -> None:
        """Record a racer's failure, and warn the user if the race goes on without it."""
        self._failures.append(error)
        if (self.children or more_to_come) and self._task.is_fault(error):
            warnings.warn(f"{error}; the race goes on without it", JigsawWarning, stacklevel=2)

    def _drop(self, child: Child) -> None:
        """End a racer's process, and take it out of the race."""
        child.end()
        self.children.remove(child)
        self._turn_ends = 0

    def _take_turns(self) -> None:
        """Share the cores among the racers round-robin, by pausing those that don't fit.

        Each then runs at full speed during its turn.
        """
        self._session.meter.set_running(*(child.name for child in self.children))
        if time.monotonic() < self._turn_ends:
            return
        self._turn_ends = time.monotonic() + tuning.TURN_SECONDS
        cores = self._session.settings.cores() if len(self.children) > 1 else 1
        for place, child in reversed(list(enumerate(self.children))):
            child.let_run(place < cores)
        if len(self.children) > cores:
            self.children.append(self.children.pop(0))
