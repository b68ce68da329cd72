"""Deciding how a task is run: here, in a child, as a race, or split over workers.

The leading backend gets a short trial, which is all that most puzzles need. If that runs out, its
own forecast decides: a search within reach is split over the cores, and any other is raced.
"""

import math
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from jigsaw_sat.backend import Backend
from jigsaw_sat.errors import BackendError, InvalidPuzzle, JigsawWarning, TooLarge, Undecided
from jigsaw_sat.registry import advise_on
from jigsaw_sat.search.serving import WINNING_BOARDS, watched
from jigsaw_sat.search.session import Session
from jigsaw_sat.search.tasks import Counting, Job, Listing, Status, Task

if TYPE_CHECKING:
    from jigsaw_sat.search.checkpoint import Checkpoint

Results = Generator[tuple[str, Any], None, None]

_TRIAL_SECONDS = 0.15
_TRIAL_SECONDS_PER_TILE = 5e-6
# A search expected to be shorter than this is not worth starting workers for.
_SHORT_SECONDS = 1.0
# Up to this forecast, all cores go to one backend. Past it another method may do better.
_WITHIN_REACH_SECONDS = 300.0
# A longer count is raced for this share of its forecast, and split if no rival is ahead by then.
_CONTEST_SHARE, _LONGEST_CONTEST_SECONDS = 0.02, 600.0
# A backend that needs more memory may be slow to stop, so it gets a process that can be killed.
_IN_PROCESS_BYTES = 64 * 2**20


def run(session: Session, task: Task, checkpoint: "Checkpoint | None" = None) -> Results:
    """(backend's name, result) for each result. Early boards may come more than once."""
    backends = _that_fit(session, task)
    if checkpoint or session.cluster:
        if len(backends) > 1 and not session.is_auto:
            raise InvalidPuzzle("--checkpoint and --cluster take one backend, not a race")
        yield from _split(session, Job(backends[0], task), checkpoint)
    elif len(backends) > 1 and not session.is_auto:
        yield from _race(session, backends, task)
    else:
        yield from _lead_first(session, task, backends[0], backends[1:])


def _alone(session: Session, job: Job, watch: Callable[[Status], None]) -> Results:
    """One backend: in this process if it can be trusted to stop in time, else in a child."""
    backend, task = job.backend, job.task
    trusted = session.timeout is None or (session.is_auto and not backend.abilities.cnf)
    if (
        not (trusted and backend.abilities.stop)
        or backend.memory(task.instance) > _IN_PROCESS_BYTES
    ):
        yield from _race(session, [backend], task, watch)
        return
    latest = job.status()

    def note(status: Status) -> None:
        nonlocal latest
        session.observe(status, latest)
        latest = status

    def note_and_watch(status: Status) -> None:
        note(status)
        session.poll()
        watch(status)

    session.running = (backend.name,)
    try:
        for result in watched(job, note_and_watch):
            yield backend.name, result
    finally:
        note(job.status())


def _that_fit(session: Session, task: Task) -> list[Backend]:
    fitting, refusals = [], []
    for backend in session.backends:
        try:
            backend.memory(task.instance)
        except TooLarge as error:
            refusals.append((backend.name, error))
        else:
            if backend.abilities.enumerate or task.enough == 1 or not session.is_open:
                fitting.append(backend)
    if not fitting:
        raise advise_on(refusals[0][1]) if refusals else InvalidPuzzle("no backend can count")
    for name, refusal in [] if session.is_open else refusals:
        warnings.warn(f"{name} is left out: {refusal}", JigsawWarning, stacklevel=2)
    return fitting


class _TrialOver(Undecided):
    pass


class _Trial:
    """Watches the leading backend, and raises _TrialOver when another way would be better."""

    def __init__(self, session: Session, task: Task, has_rivals: bool) -> None:
        self._session = session
        self._has_rivals = has_rivals
        self._counting = isinstance(task, Counting)
        # Listing everything is a stream, and a proof is one solver's work.
        divisible = self._counting or (isinstance(task, Listing) and task.enough is not None)
        wanted = self._counting or session.is_auto or session.jobs is not None
        self._may_split = divisible and wanted and session.cores > 1
        self._patience = _TRIAL_SECONDS + _TRIAL_SECONDS_PER_TILE * task.instance.tiles
        # On one core, a race would only halve the speed of a search that is within reach.
        self._left_alone_under = _SHORT_SECONDS if session.cores > 1 else _WITHIN_REACH_SECONDS
        self._began = time.monotonic()
        self._forecast = math.inf
        self._best_rival = 0
        self.results = 0
        self.then_split = False

    def watch_alone(self, status: Status) -> None:
        forecast = status.expected_seconds
        if forecast is None:
            allowed = 5 * self._patience  # it may still be working out its forecast
        elif forecast < self._left_alone_under:
            allowed = self._patience + 3 * forecast
        else:
            allowed = 0 if self._counting and forecast < _WITHIN_REACH_SECONDS else self._patience
        elapsed = time.monotonic() - self._began
        if elapsed <= allowed or self.results >= WINNING_BOARDS or status.indivisible:
            return
        self._forecast = math.inf if forecast is None else forecast
        # One board in a vast tree is found by luck, not by dividing the tree among a few cores.
        unrivalled = not self._has_rivals and (self._counting or forecast is None)
        self.then_split = self._may_split and (unrivalled or self._forecast < _WITHIN_REACH_SECONDS)
        if self.then_split or self._has_rivals:
            raise _TrialOver

    def watch_race(self, status: Status) -> None:
        if not (self._counting and self._may_split and self._forecast < math.inf):
            return
        if status.expected_seconds is None:
            self._best_rival = max(self._best_rival, status.tally.solutions)
            return
        contest = min(_CONTEST_SHARE * self._forecast, _LONGEST_CONTEST_SECONDS)
        if time.monotonic() - self._began > contest and status.tally.solutions >= self._best_rival:
            self.then_split = True
            raise _TrialOver


def _lead_first(session: Session, task: Task, lead: Backend, rivals: Sequence[Backend]) -> Results:
    job, trial = Job(lead, task), _Trial(session, task, bool(rivals))
    try:
        for result in _alone(session, job, trial.watch_alone):
            trial.results += 1
            yield result
        return
    except _TrialOver:
        field = [lead, *rivals[: max(1, session.cores - 1)]]
    except BackendError as error:
        if not rivals or trial.results >= WINNING_BOARDS:
            raise
        warnings.warn(f"{error}; the others go on without it", JigsawWarning, stacklevel=2)
        field = list(rivals[: max(2, session.cores)])
    if not trial.then_split:
        with suppress(_TrialOver):
            yield from _race(session, field, task, trial.watch_race)
    if trial.then_split:
        yield from _split(session, job, None)


# Processes and all that goes with them are imported only for the few puzzles that need them.
def _race(session: Session, backends: Sequence[Backend], task: Task, *watch: Any) -> Iterator[Any]:
    from jigsaw_sat.search.racing import race

    return race(session, backends, task, *watch)


def _split(session: Session, job: Job, checkpoint: "Checkpoint | None") -> Iterator[Any]:
    from jigsaw_sat.search.splitting import split_search

    return split_search(session, job, checkpoint)
