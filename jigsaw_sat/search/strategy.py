"""Deciding how a task is run: here, in a child, as a race, or split over workers.

The leading backend gets a short trial, which is all that most puzzles need. If that runs out, its
own forecast decides: a search within reach is split over the cores, and any other is raced.
"""

import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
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
# Up to these forecasts, all cores go to one backend. Past them another method may do better.
_REACH_TO_FIND, _REACH_TO_COUNT = 300.0, 1e7
# A backend that needs more memory may be slow to stop, so it gets a process that can be killed.
_IN_PROCESS_BYTES = 64 * 2**20


def run(session: Session, task: Task, checkpoint: "Checkpoint | None" = None) -> Results:
    """(backend's name, result) for each result. Early boards may come more than once."""
    backends = _that_fit(session, task)
    if checkpoint or session.cluster:
        if len(backends) > 1 and not session.is_auto:
            raise InvalidPuzzle("--checkpoint and --cluster take one backend, not a race")
        yield from _split(session, backends[0], task, checkpoint)
    elif len(backends) > 1 and not session.is_auto:
        yield from _race(session, backends, task)
    else:
        yield from _lead_first(session, task, backends[0], backends[1:])


def alone(
    session: Session,
    backend: Backend,
    task: Task,
    watch: Callable[[Status], None] = lambda status: None,
) -> Results:
    """One backend: in this process if it can be trusted to stop in time, else in a child."""
    trusted = session.timeout is None or (session.is_auto and not backend.abilities.cnf)
    if (
        not (trusted and backend.abilities.stop)
        or backend.memory(task.instance) > _IN_PROCESS_BYTES
    ):
        yield from _race(session, [backend], task, watch)
        return
    job = Job(backend, task)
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


def _lead_first(session: Session, task: Task, lead: Backend, rivals: Sequence[Backend]) -> Results:
    counting = isinstance(task, Counting)
    patience = _TRIAL_SECONDS + _TRIAL_SECONDS_PER_TILE * task.instance.tiles
    began = time.monotonic()
    given = 0
    splitting = False

    def should_split(status: Status) -> bool:
        if status.indivisible or session.cores < 2:
            return False
        if not counting and not (isinstance(task, Listing) and task.enough):
            return False
        if rivals or not (counting or session.jobs):
            reach = _REACH_TO_COUNT if counting else _REACH_TO_FIND
            return session.is_auto and (status.expected_seconds or reach) < reach
        return True

    def watch(status: Status) -> None:
        nonlocal splitting
        elapsed, expected = time.monotonic() - began, status.expected_seconds
        if expected is None:
            allowed = 5 * patience  # it may still be working out its forecast
        elif expected < _SHORT_SECONDS:
            allowed = patience + 3 * expected
        else:
            allowed = 0 if counting and expected < _REACH_TO_COUNT else patience
        if elapsed > allowed and given < WINNING_BOARDS and not status.indivisible:
            splitting = should_split(status)
            if splitting or rivals:
                raise _TrialOver

    try:
        for result in alone(session, lead, task, watch):
            given += 1
            yield result
        return
    except _TrialOver:
        field = [lead, *rivals[: max(1, session.cores - 1)]]
    except BackendError as error:
        if not rivals or given >= WINNING_BOARDS:
            raise
        warnings.warn(f"{error}; the others go on without it", JigsawWarning, stacklevel=2)
        field = list(rivals[: max(2, session.cores)])
    yield from _split(session, lead, task, None) if splitting else _race(session, field, task)


# Processes and all that goes with them are imported only for the few puzzles that need them.
def _race(session: Session, backends: Sequence[Backend], task: Task, *watch: Any) -> Iterator[Any]:
    from jigsaw_sat.search.racing import race

    return race(session, backends, task, *watch)


def _split(
    session: Session, backend: Backend, task: Task, checkpoint: "Checkpoint | None"
) -> Iterator[Any]:
    from jigsaw_sat.search.splitting import split_search

    return split_search(session, backend, task, checkpoint)
