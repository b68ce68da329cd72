"""Backends side by side, each in a process of its own. One backend alone is a race too."""

import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from jigsaw_sat.backend import Backend
from jigsaw_sat.errors import BackendError, JigsawError, JigsawWarning, Undecided
from jigsaw_sat.search.process import Child, Inbox, Message
from jigsaw_sat.search.serving import RESULT, STATUS, WINNING_BOARDS, WholeService
from jigsaw_sat.search.session import Session
from jigsaw_sat.search.tasks import Job, Listing, Status, Task
from jigsaw_sat.search.worker import DONE, FAILED

# With more backends than cores, they take turns of this length.
_TURN_SECONDS = 0.25
# "No board" can't be verified, so the others get this long to show one.
_OBJECTION_SECONDS = 1.0


def race(
    session: Session,
    backends: Sequence[Backend],
    task: Task,
    watch: Callable[[Status], None] = lambda status: None,
) -> Iterator[tuple[str, Any]]:
    """(backend's name, result), until one backend has given all of its results."""
    running = _Race(session, task, watch)
    try:
        yield from running.results(backends)
    finally:
        for child in running.children:
            child.end()


class _Race:
    def __init__(self, session: Session, task: Task, watch: Callable[[Status], None]) -> None:
        self._session = session
        self._task = task
        self._watch = watch
        self._inbox = Inbox()
        self.children: list[Child] = []
        self._statuses: dict[Child, Status] = {}
        self._given: Counter[Child] = Counter()
        self._failures: list[JigsawError] = []
        self._found_none: list[str] = []
        self._objections_end = float("inf")
        self._turn_ends = 0.0

    def results(self, backends: Sequence[Backend]) -> Iterator[tuple[str, Any]]:
        for number, backend in enumerate(backends, 1):
            try:
                child = Child(backend.name, WholeService(Job(backend, self._task)), self._inbox)
            except BackendError as error:
                self._fail(error, more_to_come=number < len(backends))
            else:
                self.children.append(child)
                child.ask(None)
        while self.children and time.monotonic() < self._objections_end:
            self._take_turns()
            self._session.running = tuple(child.name for child in self.children)
            if self._found_none and self._session.seconds_left < 0.1:
                return
            self._session.poll()
            message = self._inbox.get(0.05)
            if message is None or message.sender not in self.children:
                continue
            if message.kind == RESULT:
                self._note_result(message.sender)
                yield message.sender.name, message.value
            elif self._settles(message):
                return
        if not self._found_none:
            undecided = [error for error in self._failures if isinstance(error, Undecided)]
            raise (undecided or self._failures)[-1]

    def _note_result(self, child: Child) -> None:
        self._session.stats.beaten = tuple(c.name for c in self.children if c is not child)
        self._given[child] += 1
        while self._found_none:
            self._fail(self._missed_board(self._found_none.pop()))
        self._objections_end = float("inf")
        if self._given[child] == WINNING_BOARDS:
            for other in [other for other in self.children if other is not child]:
                self._drop(other)

    def _settles(self, message: Message) -> bool:
        child = message.sender
        if message.kind == STATUS:
            self._session.observe(message.value, self._statuses.get(child))
            self._statuses[child] = message.value
            self._watch(message.value)
            return False
        self._drop(child)
        if message.kind == FAILED:
            self._fail(message.value)
        elif message.kind == DONE:
            if self._given[child] or not isinstance(self._task, Listing):
                return True
            if self._given:
                self._fail(self._missed_board(child.name))
            else:
                self._found_none.append(child.name)
                self._objections_end = time.monotonic() + _OBJECTION_SECONDS
        return len(self._found_none) > 1

    def _missed_board(self, name: str) -> BackendError:
        return BackendError(f"the backend {name} failed: it found no board, and there is one")

    def _fail(self, error: JigsawError, more_to_come: bool = False) -> None:
        self._failures.append(error)
        if self.children or more_to_come:
            warnings.warn(f"{error}; the race goes on without it", JigsawWarning, stacklevel=2)

    def _drop(self, child: Child) -> None:
        child.end()
        self.children.remove(child)
        self._turn_ends = 0

    def _take_turns(self) -> None:
        if time.monotonic() < self._turn_ends:
            return
        self._turn_ends = time.monotonic() + _TURN_SECONDS
        cores = self._session.cores
        for place, child in reversed(list(enumerate(self.children))):
            child.let_run(place < cores)
        if len(self.children) > cores:
            self.children.append(self.children.pop(0))
