"""Running each backend on each puzzle, alone in a fresh process and under one time limit."""

import os
import platform
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

from jigsaw_sat.compare.records import COUNTS, Record
from jigsaw_sat.errors import Impossible, InvalidPuzzle, JigsawError, TooLarge, Undecided
from jigsaw_sat.extension.backend import Backend, Stats
from jigsaw_sat.extension.registry import AUTO, RACE, find_backend
from jigsaw_sat.model.clauses import Shows
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.source import Source
from jigsaw_sat.questions.best import best
from jigsaw_sat.questions.count import count
from jigsaw_sat.questions.solve import solve
from jigsaw_sat.running.progress import Progress
from jigsaw_sat.running.settings import Options
from jigsaw_sat.running.workers.child import DONE, FAILED
from jigsaw_sat.running.workers.process import Child, Inbox
from jigsaw_sat.running.workers.services import STATUS, Send
from jigsaw_sat.support.deadline import Deadline
from jigsaw_sat.support.machine import peak_memory, usable_cores, usable_memory
from jigsaw_sat.version import VERSION

_STOPPING_SECONDS = 0.5  # a run that is this far over its time is killed
_START_UP_SECONDS = 30


class Design(NamedTuple):
    """The plan of an experiment: which backends do which tasks, how often and for how long."""

    backends: Sequence[str]
    tasks: Sequence[str]  # "solve", "count", "best"
    timeout: float
    repeats: int = 1
    # How many orders of the pieces to try besides the file's own, which is shuffle 0.
    shuffles: int = 0
    seed: int = 0
    presolve: bool = True
    encodings: Sequence[str] = ()  # those that the user named


def run_experiment(
    puzzles: dict[str, Puzzle],
    design: Design,
    announce: Callable[[Progress], None],
    earlier: Sequence[Record] = (),
) -> Iterator[Record]:
    """Make the design's runs on the puzzles, one at a time, and yield the Record of each.

    Runs that are among the `earlier` ones are skipped. `announce` is told often which run is under
    way.
    """
    setting: dict[str, Any] = {"timeout": design.timeout, "seed": design.seed}
    setting |= {"with_presolve": design.presolve}
    for name, value in setting.items():
        if other := next((r for r in earlier if getattr(r, name) != value), None):
            cause = f"the saved runs have the {name} {getattr(other, name)}, and these {value}"
            raise InvalidPuzzle(f"{cause}: give the same options to resume")
    setting |= environment()
    done = {record.key for record in earlier}
    runs = [
        (Record(name, task, label, shuffle, repeat, encoding=encoding, **setting), backend)
        for name, task, shuffle, repeat in product(
            puzzles, design.tasks, range(design.shuffles + 1), range(design.repeats)
        )
        for label, backend, encoding in _contestants(design, task)
    ]
    for number, (blank, backend) in enumerate(runs):
        if blank.key in done:
            continue
        puzzle = puzzles[blank.puzzle]
        if blank.shuffle:
            puzzle = shuffled(puzzle, f"{design.seed}/{blank.shuffle}")
        if isinstance(backend, Backend):
            blank = replace(blank, backend_version=backend.version())
        running = (f"{blank.contestant} on {blank.puzzle}",)
        progress = Progress(0, running, 0, number / len(runs), None)
        yield _isolated(_Entry(blank, backend, puzzle), partial(announce, progress))


@cache
def environment() -> dict[str, str]:
    """Return the versions of jigsaw-sat and Python, and a description of the machine."""
    processor = platform.machine()
    with suppress(OSError, StopIteration), open("/proc/cpuinfo") as lines:
        processor = next(x for x in lines if x.startswith("model name")).partition(":")[2].strip()
    room = f"{usable_cores()} cores, {usable_memory() / 2**30:.0f} GiB"
    return {
        "version": VERSION,
        "python": platform.python_version(),
        "machine": f"{processor}, {room}, {platform.system()} {platform.release()}",
    }


def _contestants(design: Design, task: str) -> Iterator[tuple[str, str | Backend, str | None]]:
    """Yield (name, backend, encoding) for each contestant that can do the task.

    A backend that takes an encoding comes once for each encoding of the design.
    """
    named: list[str | None] = [*design.encodings]
    for name in design.backends:
        if name in (AUTO, RACE):
            yield from ((name, name, encoding) for encoding in named or [None])
            continue
        able = (backend := find_backend(name)).abilities
        if {"solve": able.find, "count": True, "best": able.best}[task]:
            is_crossed = able.encoding and task != "best"
            encodings = (named or ["seams"]) if is_crossed else [None]
            yield from ((name, backend, encoding) for encoding in encodings)


def shuffled(puzzle: Puzzle, seed: int | str) -> Puzzle:
    """Return the same puzzle with its pieces in random order, and pins and clauses to suit."""
    free = range(int(puzzle.upright), len(puzzle.pieces))
    order = [*range(free.start), *random.Random(seed).sample(free, len(free))]
    number_of = {index + 1: number for number, index in enumerate(order, 1)}

    def renumbered(it: Any) -> Any:
        return it if isinstance(it, Shows) else it._replace(piece=number_of[it.piece])

    pins = tuple(map(renumbered, puzzle.pins))
    clauses = tuple(tuple(map(renumbered, clause)) for clause in puzzle.clauses)
    pieces = tuple(puzzle.pieces[index] for index in order)
    return replace(puzzle, pieces=pieces, pins=pins, clauses=clauses)


@dataclass
class _Entry:
    """A child process's service that makes one run, and fills in its `blank` Record.

    It sends its measurements as it goes, because a run that is too slow is killed.
    """

    blank: Record
    backend: str | Backend
    puzzle: Puzzle

    def __call__(self, request: None, send: Send) -> Record:
        jobs = 1 if isinstance(self.backend, Backend) else None
        options = Options(backend=self.backend, cnf_encoding=self.blank.encoding, jobs=jobs)
        # Look-ahead is a search of its own, and would leave the backends little to compete on.
        options["presolve"] = "propagation" if self.blank.with_presolve else False
        with suppress(JigsawError):  # a warm-up, so that imports are not timed as search
            ask: Any = count if self.blank.task == "count" else solve
            ask(Puzzle.from_labels([[0, 0, 0, 0]], edge_order="nesw"), **options)
        options["stats"] = stats = Stats()
        began, cpu_before = time.perf_counter(), _cpu_seconds()

        def measured(**answer: Any) -> Record:
            seconds = time.perf_counter() - began
            figures = {name: value for name, value in asdict(stats).items() if name != "beaten"}
            figures["peak_memory"] = max(stats.peak_memory, peak_memory() or 0)
            figures["cpu_seconds"] = _cpu_seconds() - cpu_before
            able = self.backend.abilities if isinstance(self.backend, Backend) else None
            if able and able.cnf and not (able.stop or stats.conflicts):
                figures["conflicts"] = None
            searching = max(0.0, seconds - stats.presolve_seconds - stats.encode_seconds)
            return replace(
                self.blank, seconds=seconds, search_seconds=searching, **figures, **answer
            )

        def report(progress: Progress) -> None:
            # The run is stopped from here, and not by the option `timeout`, which would put every
            # backend in a worker and time its start. Stopping also ends any workers, which makes
            # their CPU time known.
            if progress.elapsed > self.blank.timeout and self.blank.task != "best":
                raise Undecided("the time limit was reached")
            send(STATUS, measured())

        options["progress"] = report
        send(STATUS, measured())
        return measured(**self._answer(options))

    def _answer(self, options: Options) -> dict[str, Any]:
        """Do the run's task, and return the Record fields that hold its status and answer."""
        # Hints about a mistaken file are no part of the search.
        puzzle = replace(self.puzzle, source=Source())
        try:
            if self.blank.task == "solve":
                return {"status": "solved", "picture": solve(puzzle, **options).picture}
            if self.blank.task == "best":
                board = best(puzzle, **options | Options(timeout=self.blank.timeout))
                return {"status": board.status, "matched": board.matched, "seams": board.seams}
            counts = count(puzzle, **options)
        except Impossible:
            return {"status": "impossible"}
        except Undecided:
            return {"status": "undecided"}
        except InvalidPuzzle as error:  # too large, or with a feature that it does not know
            status = "too large" if isinstance(error, TooLarge) else "unable"
            return {"status": status, "error": str(error)}
        status = "undecided" if not counts.exact else "counted" if counts.boards else "impossible"
        return {"status": status, **{name: getattr(counts, name) for name in COUNTS}}


def _cpu_seconds() -> float:
    """Return the processor time used by this process and by its children that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _isolated(entry: _Entry, announce: Callable[[], None]) -> Record:
    """Make one run in a fresh process, killing it if it overruns, and return its Record.

    `announce` is called often while it waits.
    """
    # The best board comes when the time is up, and then has to be verified.
    timeout = entry.blank.timeout + _START_UP_SECONDS * (entry.blank.task == "best")
    inbox = Inbox()
    child = Child(entry.blank.backend, entry, inbox)
    latest = entry.blank
    with suppress(Undecided), Deadline(_START_UP_SECONDS, announce) as deadline:
        try:
            child.ask(None)
            for message in filter(None, inbox.messages()):
                if message.type == FAILED:
                    return replace(latest, status="error", error=str(message.value))
                if latest is entry.blank:  # the run's own clock has just started
                    deadline.ends = time.monotonic() + timeout + _STOPPING_SECONDS
                latest = message.value
                if message.type == DONE:
                    break
        finally:
            child.end()
    if latest.status == "undecided" or latest.seconds > timeout:
        is_encoding = not latest.conflicts and _counts_conflicts(latest.backend)
        if is_encoding:  # the time that was booked as search went on starting its process
            encoding = latest.encode_seconds + latest.search_seconds
            latest = replace(latest, encode_seconds=encoding, search_seconds=0.0)
        # The time since its last report goes to the stage that it was in.
        stage = "encode_seconds" if is_encoding else "search_seconds"
        stage = stage if latest.presolve_seconds else "presolve_seconds"
        rest: Any = {stage: max(0, getattr(latest, stage) + timeout - latest.seconds)}
        return replace(latest, status="undecided", seconds=timeout, **rest)
    return latest


def _counts_conflicts(name: str) -> bool:
    """Return whether the named backend reports its SAT conflicts while it runs.

    If so, a run with no conflicts is still encoding.
    """
    try:
        abilities = find_backend(name).abilities
    except InvalidPuzzle:  # `auto`, or a race
        return False
    return abilities.cnf and abilities.stop
