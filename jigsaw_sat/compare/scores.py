"""Ranking the contestants."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from os.path import dirname
from statistics import fmean
from typing import NamedTuple, TypeVar

from jigsaw_sat.compare.records import Record

K = TypeVar("K", bound=Hashable)

VIRTUAL_BEST = "virtual best"


class Score(NamedTuple):
    """One contestant's totals on one task, over all the puzzles.

    Runs that presolve finished say nothing of a backend. So `presolved` counts them, and `runs`,
    `answered` and `par2` leave them out.
    """

    backend: str
    task: str
    runs: int
    answered: int
    wins: int
    # The mean time, with each unanswered or wrong run at twice the limit.
    par2: float | None
    presolved: int
    wrong: int
    # For the task "best": the seams matched in all its runs, and all their seams.
    matched: int
    seams: int


def grouped(records: Iterable[Record], key: Callable[[Record], K]) -> dict[K, list[Record]]:
    """Return the records in lists by their `key`, in order of first appearance."""
    groups = defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return groups


def par2(record: Record) -> float:
    """Return the run's PAR-2 score: its seconds, or twice the limit without a right answer."""
    return record.seconds if record.scores else 2 * record.timeout


def merit(record: Record) -> tuple[int, float]:
    """Return a sort key that puts better runs first: by most seams matched, then by PAR-2."""
    return -(record.matched or 0) * record.scores, par2(record)


def typical(runs: Sequence[Record]) -> Record:
    """Return the median run, in order of `merit`."""
    return sorted(runs, key=merit)[len(runs) // 2]


def winner(runs: Sequence[Record]) -> str | None:
    """Return the contestant with the best median among the runs of one puzzle and task.

    Return None if nobody answered, or if presolve did.
    """
    by_contestant = grouped(runs, lambda run: run.contestant).values()
    best = min(map(typical, by_contestant), key=merit)
    return best.contestant if best.scores and not best.presolved else None


def virtual_best(records: Sequence[Record]) -> list[Record]:
    """Return the runs of the virtual best solver: the best contestant's run in each case.

    The list is empty if there is only one contestant.
    """
    if len({record.contestant for record in records}) < 2:
        return []
    rivals = grouped(records, lambda run: (run.puzzle, run.task, run.shuffle, run.repeat))
    best = (min(runs, key=merit) for runs in rivals.values())
    return [replace(run, backend=VIRTUAL_BEST, encoding=None) for run in best]


def scores(records: Sequence[Record]) -> list[Score]:
    """Return a Score for each contestant and task, ordered by task and then best first."""
    contests = grouped(records, lambda run: (run.puzzle, run.task)).items()
    wins = [(winner(runs), task) for (_, task), runs in contests]
    found = []
    for (name, task), every in grouped(records, lambda run: (run.contestant, run.task)).items():
        runs = [run for run in every if not run.presolved]
        found.append(
            Score(
                name,
                task,
                runs=len(runs),
                answered=sum(run.scores for run in runs),
                wins=wins.count((name, task)),
                par2=fmean(map(par2, runs)) if runs else None,
                presolved=len(every) - len(runs),
                wrong=sum(run.wrong for run in every),
                matched=sum(run.matched or 0 for run in every if run.scores),
                seams=sum(run.seams or 0 for run in every),
            )
        )
    tasks = list(dict.fromkeys(record.task for record in records))
    return sorted(found, key=lambda s: (tasks.index(s.task), -s.matched, s.par2 or 0))


def by_folder(records: Sequence[Record]) -> dict[str, list[Record]]:
    """Return the records grouped by the folder that holds their puzzle."""
    return grouped(records, lambda run: dirname(run.puzzle) or ".")
