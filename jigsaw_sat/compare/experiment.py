"""Running each backend on each puzzle, alone in a fresh process and under one time limit."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from jigsaw_sat.errors import Impossible, JigsawError, TooLarge, Undecided
from jigsaw_sat.extension.backend import Backend, Stats
from jigsaw_sat.extension.registry import AUTO, RACE, find_backend
from jigsaw_sat.model.puzzle import Puzzle, Source
from jigsaw_sat.questions.count import count
from jigsaw_sat.questions.solve import solve
from jigsaw_sat.running.session import Options, Progress
from jigsaw_sat.running.workers.child import DONE, FAILED
from jigsaw_sat.running.workers.process import Child, Inbox
from jigsaw_sat.running.workers.services import STATUS, Send
from jigsaw_sat.support.deadline import Deadline
from jigsaw_sat.support.machine import peak_memory

ANSWERED = ("solved", "counted", "impossible")
COUNTS = ("solutions", "boards", "arrangements")
_START_UP_SECONDS = 30


class Design(NamedTuple):
    backends: Sequence[str]
    tasks: Sequence[str]  # "solve", "count"
    timeout: float
    repeats: int = 1
    # Besides the file's own order, which is shuffle 0.
    shuffles: int = 0
    seed: int = 0
    presolve: bool = True


@dataclass(frozen=True)
class Record:
    """One run. Its fields, less the picture, are the CSV's columns and the JSON's keys."""

    puzzle: str
    task: str
    backend: str
    shuffle: int
    repeat: int
    status: str = "undecided"  # or one of ANSWERED, "too large" or "error"
    seconds: float = 0.0
    presolve_seconds: float = 0.0
    encode_seconds: float = 0.0
    search_seconds: float = 0.0
    peak_memory: int = 0
    variables: int = 0
    clauses: int = 0
    conflicts: int = 0
    placements: int = 0
    presolved: bool = False
    solutions: int | None = None
    boards: int | None = None
    arrangements: int | None = None
    error: str | None = None
    picture: str | None = None


def run_experiment(
    puzzles: dict[str, Puzzle], design: Design, announce: Callable[[Progress], None]
) -> Iterator[Record]:
    """One run at a time. `announce` is told often which is under way."""
    runs = list(
        product(
            puzzles,
            design.tasks,
            range(design.shuffles + 1),
            range(design.repeats),
            design.backends,
        )
    )
    for done, (name, task, shuffle, repeat, backend) in enumerate(runs):
        puzzle = shuffled(puzzles[name], f"{design.seed}/{shuffle}") if shuffle else puzzles[name]
        blank = Record(name, task, backend, shuffle, repeat)
        chosen = backend if backend in (AUTO, RACE) else find_backend(backend)
        entry = _Entry(blank, chosen, puzzle, design.presolve)
        progress = Progress(0, (f"{backend} on {name}",), 0, done / len(runs), None)
        yield _isolated(entry, design.timeout, partial(announce, progress))


def shuffled(puzzle: Puzzle, seed: int | str) -> Puzzle:
    """The same puzzle with its pieces in another order."""
    kept = int(puzzle.upright)
    order = [
        *range(kept),
        *random.Random(seed).sample(range(kept, len(puzzle.pieces)), len(puzzle.pieces) - kept),
    ]
    pins = tuple(pin._replace(piece=order.index(pin.piece - 1) + 1) for pin in puzzle.pins)
    return replace(puzzle, pieces=tuple(puzzle.pieces[index] for index in order), pins=pins)


@dataclass
class _Entry:
    """The child's service. It reports as it goes, because a run that is too slow is killed."""

    blank: Record
    backend: str | Backend
    puzzle: Puzzle
    presolve: bool

    def __call__(self, request: None, send: Send) -> Record:
        jobs = 1 if isinstance(self.backend, Backend) else None
        options = Options(backend=self.backend, presolve=self.presolve, jobs=jobs)
        with suppress(JigsawError):  # imports are not the search, so get them done
            solve(Puzzle.from_labels([[0, 0, 0, 0]], edge_order="nesw"), **options)
        options["stats"] = stats = Stats()
        began = time.perf_counter()

        def measured(**answer: Any) -> Record:
            seconds = time.perf_counter() - began
            figures = {name: value for name, value in asdict(stats).items() if name != "beaten"}
            figures["peak_memory"] = max(stats.peak_memory, peak_memory() or 0)
            searching = max(0.0, seconds - stats.presolve_seconds - stats.encode_seconds)
            return replace(
                self.blank, seconds=seconds, search_seconds=searching, **figures, **answer
            )

        options["progress"] = lambda progress: send(STATUS, measured())
        send(STATUS, measured())
        return measured(**self._answer(options))

    def _answer(self, options: Options) -> dict[str, Any]:
        # Hints about a mistaken file are no part of the search.
        puzzle = replace(self.puzzle, source=Source())
        try:
            if self.blank.task == "solve":
                return {"status": "solved", "picture": solve(puzzle, **options).picture}
            counts = count(puzzle, **options)
        except Impossible:
            return {"status": "impossible"}
        except Undecided:
            return {"status": "undecided"}
        except TooLarge as error:
            return {"status": "too large", "error": str(error)}
        status = "undecided" if not counts.exact else "counted" if counts.boards else "impossible"
        return {"status": status, **{name: getattr(counts, name) for name in COUNTS}}


def _isolated(entry: _Entry, timeout: float, announce: Callable[[], None]) -> Record:
    inbox = Inbox()
    child = Child(entry.blank.backend, entry, inbox)
    latest = entry.blank
    with suppress(Undecided), Deadline(_START_UP_SECONDS, announce) as deadline:
        try:
            child.ask(None)
            for message in filter(None, inbox.messages()):
                if message.kind == FAILED:
                    return replace(latest, status="error", error=str(message.value))
                if latest is entry.blank:  # the run's own clock has just started
                    deadline.ends = time.monotonic() + timeout
                latest = message.value
                if message.kind == DONE:
                    break
        finally:
            child.end()
    if latest.status == "undecided" or latest.seconds > timeout:
        return replace(latest, status="undecided", seconds=timeout)
    return latest
