"""Running a task to its end, in whichever ways the strategy chooses."""

import time
import warnings
from collections.abc import Generator
from contextlib import closing
from importlib import import_module
from typing import Any

from jigsaw_sat.errors import BackendError, InvalidPuzzle, JigsawWarning, TooLarge
from jigsaw_sat.extension.backend import Backend
from jigsaw_sat.extension.registry import advise_on
from jigsaw_sat.running.session import Session
from jigsaw_sat.running.strategy import Decision, Situation, decide
from jigsaw_sat.running.task import GaveUp, Status, Task
from jigsaw_sat.support import tuning
from jigsaw_sat.support.log import log, stage
from jigsaw_sat.support.text import listed


class _Switch(Exception):
    """Stops the present way of running, for the Decision that it holds."""


def results(session: Session, task: Task) -> Generator[tuple[str, Any], None, None]:
    """Merge results into the task until it is settled or there are no more.

    Each result that is news is yielded, with the name of the backend that found it.
    """
    backends = _suitable(session, task)
    must_split = session.checkpoint is not None or session.cluster is not None
    if must_split and len(backends) > 1 and not session.is_auto:
        raise InvalidPuzzle("--checkpoint and --cluster take one backend, not a race")
    now = Situation(
        backends=len(backends),
        auto=session.is_auto,
        must_split=must_split,
        jobs_given=session.jobs is not None,
        cores=session.cores,
        divisible=task.divisible,
        exhaustive=task.exhaustive,
        anytime=task.anytime,
        tiles=task.instance.tiles,
    )
    began, interims = time.monotonic(), {}

    def watch(name: str, status: Status) -> None:
        interims[name] = status.interim
        if name == backends[0].name:
            now.elapsed, now.indivisible = time.monotonic() - began, status.indivisible
            if status.expected_seconds is not None:
                now.forecast = status.expected_seconds
            now.rival_ahead = max(interims.values()) > status.interim
            if change := decide(now):
                raise _Switch(change)

    session.begin(task)
    decision: Decision | None = decide(now)
    while decision:
        now.way, chosen = decision.way, backends[: decision.backends]
        log.info("%s, %s: %s", now.way, listed(b.name for b in chosen), decision.reason)
        # Processes and all that goes with them are imported only for puzzles that need them.
        way = import_module(f"jigsaw_sat.running.{now.way}")
        try:
            with stage("search"), closing(way.results(session, task, chosen, watch)) as found:
                for name, result in found:
                    now.results += 1
                    if task.merge(result):
                        yield name, result
                    if task.settled:
                        break
            session.end()
            return
        except _Switch as switch:
            (decision,) = switch.args
        except (BackendError, GaveUp) as error:
            backends = backends[len(chosen) :]
            has_won = now.results >= tuning.WINNING_RESULTS and not task.anytime
            if not backends or has_won or must_split:
                raise
            if not (task.anytime and isinstance(error, GaveUp)):
                warnings.warn(f"{error}; the others go on without it", JigsawWarning, stacklevel=2)
            now.way, now.backends, now.forecast, began = None, len(backends), None, time.monotonic()
            session.begin(task)
            decision = decide(now)


def _suitable(session: Session, task: Task) -> list[Backend]:
    """The session's backends, less those that can't take this instance."""
    suitable: list[Backend] = []
    refusals: dict[str, InvalidPuzzle] = {}
    for backend in filter(task.suits, session.backends) if session.is_open else session.backends:
        try:
            if unknown := task.instance.features - backend.abilities.features:
                raise InvalidPuzzle(f"the backend {backend.name} can't take {listed(unknown)}")
            if lacking := backend.abilities.needs - task.instance.features:
                raise InvalidPuzzle(f"the backend {backend.name} is only for {listed(lacking)}")
            if not (backend.abilities.find or task.suits(backend)):
                raise InvalidPuzzle(f"the backend {backend.name} only counts")
            backend.memory(task.instance)
            if session.encoding and backend.abilities.encoding:
                from jigsaw_sat.cnf.choosing import encoding_memory

                encoding_memory(task.instance, session.encoding)
            suitable.append(backend)
        except InvalidPuzzle as error:
            refusals[backend.name] = error
    if not suitable:
        first = next(iter(refusals.values()), InvalidPuzzle("no backend can answer this"))
        raise advise_on(first) if isinstance(first, TooLarge) else first
    for name, refusal in [] if session.is_open else refusals.items():
        warnings.warn(f"{name} is left out: {refusal}", JigsawWarning, stacklevel=2)
    return suitable
