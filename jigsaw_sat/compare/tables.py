"""A comparison's results as tables and as JSON."""

from collections.abc import Sequence
from typing import Any

from jigsaw_sat.compare.experiment import Design
from jigsaw_sat.compare.records import Record
from jigsaw_sat.compare.scoring import (
    VIRTUAL_BEST,
    by_folder,
    grouped,
    scores,
    typical,
    virtual_best,
    winner,
)

Table = list[list[str]]

_RUN_HEADINGS = (
    "puzzle task backend verdict seconds spread CPU presolve encode search "
    "MiB variables clauses conflicts placements note"
)


def run_table(records: Sequence[Record]) -> Table:
    """The median run of each contestant on each puzzle, under a row of headings."""
    rows = [_RUN_HEADINGS.split()]
    for (puzzle, task), rivals in grouped(records, lambda r: (r.puzzle, r.task)).items():
        best = winner(rivals)
        for name, runs in grouped(rivals, lambda r: r.contestant).items():
            run, every = typical(runs), [run.seconds for run in runs]
            spread = f"{min(every):.3f}-{max(every):.3f}" if len(runs) > 1 else "-"
            times = (run.cpu_seconds, run.presolve_seconds, run.encode_seconds, run.search_seconds)
            sizes = (
                run.peak_memory >> 20,
                run.variables,
                run.clauses,
                run.conflicts,
                run.placements,
            )
            note = "winner" if name == best else "presolved" if run.presolved else ""
            rows.append(
                [puzzle, task, name, _verdict(run), f"{run.seconds:.3f}", spread]
                + [f"{seconds:.3f}" for seconds in times]
                + [f"{size:,}" if size else "-" for size in sizes]
                + ["wrong" if any(run.wrong for run in runs) else note]
            )
    return rows


def score_table(records: Sequence[Record]) -> Table:
    with_matched = any(record.task == "best" for record in records)
    rows = [["task", "backend", "answered", "wins", "PAR-2", "presolved", "wrong", "matched"]]
    everyone = scores(records) + scores(virtual_best(records))
    for task in dict.fromkeys(score.task for score in everyone):
        for s in (score for score in everyone if score.task == task):
            wins = "-" if s.backend == VIRTUAL_BEST else str(s.wins)
            par2 = "-" if s.par2 is None else f"{s.par2:.3f}"
            counts = [str(s.presolved), str(s.wrong), f"{s.matched}/{s.seams}" if s.seams else "-"]
            rows.append([task, s.backend, f"{s.answered}/{s.runs}", wins, par2, *counts])
    return rows if with_matched else [row[:-1] for row in rows]


def folder_table(records: Sequence[Record]) -> Table:
    """Empty if all the puzzles are in one folder."""
    tables = {folder: score_table(runs) for folder, runs in by_folder(records).items()}
    if len(tables) < 2:
        return []
    headings = ["folder", *max((table[0] for table in tables.values()), key=len)]
    return [headings] + [[folder, *row] for folder, table in tables.items() for row in table[1:]]


def setting(records: Sequence[Record]) -> list[str]:
    """Lines that say how the runs were made."""
    lines = [
        f"jigsaw-sat {r.version}, Python {r.python}, {r.machine}; "
        f"seed {r.seed}, limit {r.timeout:g} s"
        for r in records
        if r.version
    ]
    lines += [f"{r.backend}: {r.backend_version}" for r in records if r.backend_version]
    return list(dict.fromkeys(lines))


def to_data(records: Sequence[Record], faults: Sequence[str]) -> dict[str, Any]:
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
        "runs": [record.to_data() for record in records],
        "scores": listed(records),
        "virtual_best": listed(virtual_best(records)),
        "folders": [
            {"folder": folder, "scores": listed(runs)}
            for folder, runs in by_folder(records).items()
        ],
        "disagreements": list(faults),
    }


def _verdict(run: Record) -> str:
    if run.matched is not None:
        return f"{run.matched}/{run.seams}"
    return f"{run.solutions:,}" if run.status == "counted" else run.status
