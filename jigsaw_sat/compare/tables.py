"""A comparison's results as tables and as JSON."""

from collections.abc import Sequence
from os.path import dirname, join
from typing import Any

from jigsaw_sat.compare.experiment import Design
from jigsaw_sat.compare.records import Record
from jigsaw_sat.compare.scores import (
    VIRTUAL_BEST,
    by_folder,
    grouped,
    scores,
    typical,
    virtual_best,
    winner,
)

Table = list[list[str]]

_RUN_HEADINGS = "puzzle task backend verdict seconds spread MiB clauses steps note"
_SETTINGS = {"machines": "machine", "time limits": "timeout", "presolve settings": "with_presolve"}


def run_table(records: Sequence[Record]) -> Table:
    """Return a table of each contestant's median run on each puzzle, with a row of headings.

    It must fit a terminal, so it leaves out the puzzles' common folder, any empty column, and
    the task if that is only to solve.
    """
    rows = [_RUN_HEADINGS.split()]
    folder = dirname(min(run.puzzle for run in records))
    while folder and not all(run.puzzle.startswith(join(folder, "")) for run in records):
        folder = dirname(folder) if dirname(folder) != folder else ""
    for (puzzle, task), rivals in grouped(records, lambda r: (r.puzzle, r.task)).items():
        best = winner(rivals)
        for name, runs in grouped(rivals, lambda r: r.contestant).items():
            run, every = typical(runs), [run.seconds for run in runs]
            spread = f"{max(every) - min(every):.3f}" if len(runs) > 1 else "-"
            sizes = (run.peak_memory >> 20, run.clauses, run.conflicts or run.placements)
            note = "winner" if name == best else "presolved" if run.presolved else ""
            shown = [puzzle.removeprefix(join(folder, "")), task, name, _verdict(run)]
            note = "wrong" if any(run.wrong for run in runs) else note
            rows.append([*shown, f"{run.seconds:.3f}", spread, *map(_short, sizes), note])
    columns = (column for column in zip(*rows, strict=True) if {*column[1:]} - {"-", ""})
    columns = (column for column in columns if {*column} != {"task", "solve"})
    return [*map(list, zip(*columns, strict=True))]


def _short(number: int) -> str:
    """Format a count compactly, as in "25k" or "13M", with "-" for zero."""
    for unit, size in (("G", 10**9), ("M", 10**6), ("k", 10**3)):
        if number >= 10 * size:
            return f"{round(number / size)}{unit}"
    return str(number or "-")


def score_table(records: Sequence[Record]) -> Table:
    """Return a table of each contestant's totals for each task, with a row of headings."""
    with_matched = any(record.task == "best" for record in records)
    rows = [["task", "backend", "answered", "wins", "PAR-2", "presolved", "wrong", "matched"]]
    everyone = scores(records) + scores(virtual_best(records))
    for task in dict.fromkeys(score.task for score in everyone):
        for s in (score for score in everyone if score.task == task):
            wins = "-" if s.backend == VIRTUAL_BEST else str(s.wins)
            par2 = "-" if s.par2 is None else f"{s.par2:.3f}"
            counts = [str(s.presolved), str(s.wrong), f"{s.matched}/{s.seams}" if s.seams else "-"]
            answered = f"{s.answered}/{s.runs}" if s.runs else "-"
            rows.append([task, s.backend, answered, wins, par2, *counts])
    return rows if with_matched else [row[:-1] for row in rows]


def folder_table(records: Sequence[Record]) -> Table:
    """Return one table of the scores in each folder, or no rows if there is only one folder."""
    tables = {folder: score_table(runs) for folder, runs in by_folder(records).items()}
    if len(tables) < 2:
        return []
    headings = ["folder", *max((table[0] for table in tables.values()), key=len)]
    return [headings] + [[folder, *row] for folder, table in tables.items() for row in table[1:]]


def setting(records: Sequence[Record]) -> list[str]:
    """Return lines of text that give the runs' versions, machine, seed and time limit."""
    lines = [
        f"jigsaw-sat {r.version}, Python {r.python}, {r.machine}; "
        f"seed {r.seed}, limit {r.timeout:g} s"
        for r in records
        if r.version
    ]
    lines += [f"{r.backend}: {r.backend_version}" for r in records if r.backend_version]
    return list(dict.fromkeys(lines))


def differences(records: Sequence[Record]) -> list[str]:
    """Return a warning for each setting in which the runs differ, such as the time limit.

    Runs from several files may not be comparable.
    """
    found = {words: {getattr(r, it) for r in records} - {None} for words, it in _SETTINGS.items()}
    return [
        f"the runs have different {words}: {'; '.join(sorted(map(str, values)))}"
        for words, values in found.items()
        if len(values) > 1
    ]


def to_data(records: Sequence[Record], faults: Sequence[str]) -> dict[str, Any]:
    """Return the JSON summary of a comparison: its design, scores and disagreements."""

    def each(name: str) -> list[Any]:
        return list(dict.fromkeys(getattr(record, name) for record in records))

    def listed(some: Sequence[Record]) -> list[dict[str, Any]]:
        return [score._asdict() for score in scores(some)]

    first = records[0]
    design = Design(
        each("backend"),
        each("task"),
        first.timeout,
        max(each("repeat")) + 1,
        max(each("shuffle")),
        first.seed,
        first.with_presolve,
        list(filter(None, each("encoding"))),
    )
    return {
        "design": design._asdict(),
        "scores": listed(records),
        "virtual_best": listed(virtual_best(records)),
        "folders": [
            {"folder": folder, "scores": listed(runs)}
            for folder, runs in by_folder(records).items()
        ],
        "disagreements": list(faults),
    }


def _verdict(run: Record) -> str:
    """Return a run's answer for the table: its seams matched, its count, or else its status."""
    if run.matched is not None:
        return f"{run.matched}/{run.seams}"
    return f"{run.solutions:,}" if run.status == "counted" else run.status
