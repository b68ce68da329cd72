"""A comparison's results as tables, CSV, JSON and a cactus plot."""

import csv
import io
import os
from collections.abc import Sequence
from dataclasses import asdict
from importlib.util import find_spec
from itertools import cycle
from typing import Any

from jigsaw_sat.compare.experiment import ANSWERED, Design, Record
from jigsaw_sat.compare.judging import grouped, scores, typical, winner
from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.support.text import printable

_PLOT_FORMATS = ("svg", "png", "pdf")

Table = list[list[str]]


def run_table(records: Sequence[Record], timeout: float) -> Table:
    """The median run of each backend on each puzzle, under a row of headings."""
    rows = [
        [
            "puzzle",
            "task",
            "backend",
            "verdict",
            "seconds",
            "presolve",
            "encode",
            "search",
            "MiB",
            "variables",
            "clauses",
            "conflicts",
            "placements",
            "note",
        ]
    ]
    for (puzzle, task), by_backend in grouped(records).items():
        best = winner(by_backend, timeout)
        for backend, runs in by_backend.items():
            run = typical(runs, timeout)
            verdict = f"{run.solutions:,}" if run.status == "counted" else run.status
            times = (run.seconds, run.presolve_seconds, run.encode_seconds, run.search_seconds)
            sizes = (
                run.peak_memory >> 20,
                run.variables,
                run.clauses,
                run.conflicts,
                run.placements,
            )
            note = "winner" if backend == best else "presolved" if run.presolved else ""
            rows.append(
                [puzzle, task, backend, verdict]
                + [f"{seconds:.3f}" for seconds in times]
                + [f"{size:,}" if size else "-" for size in sizes]
                + [note]
            )
    return rows


def score_table(records: Sequence[Record], timeout: float) -> Table:
    return [["task", "backend", "answered", "wins", "PAR-2"]] + [
        [s.task, s.backend, f"{s.answered}/{s.runs}", str(s.wins), f"{s.par2:.3f}"]
        for s in scores(records, timeout)
    ]


def to_data(records: Sequence[Record], design: Design, faults: Sequence[str]) -> dict[str, Any]:
    return {
        "design": design._asdict(),
        "runs": [_fields(record) for record in records],
        "scores": [score._asdict() for score in scores(records, design.timeout)],
        "disagreements": list(faults),
    }


def to_csv(records: Sequence[Record]) -> str:
    def inert(value: object) -> object:
        """A spreadsheet would run text that starts like a formula."""
        if not isinstance(value, str):
            return value
        return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_fields(records[0]))
    writer.writerows(map(inert, _fields(record).values()) for record in records)
    return text.getvalue()


def plot_format(path: str) -> str:
    """The format that a plot's name asks for. Ask before the runs: it may be refused."""
    suffix = os.path.splitext(path)[1].lower().lstrip(".")
    if suffix not in _PLOT_FORMATS:
        raise InvalidPuzzle("a plot's name must end in .svg, .png or .pdf", source=path)
    if find_spec("matplotlib") is None:
        raise InvalidPuzzle("--plot needs matplotlib: install the extra named plot")
    return suffix


def cactus_plot(records: Sequence[Record], timeout: float, format: str) -> bytes:
    """For each backend, its answered runs from fastest to slowest: lower and longer is better."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    tasks = list(dict.fromkeys(record.task for record in records))
    backends = list(dict.fromkeys(record.backend for record in records))
    image = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "0", "text.parse_math": False}):
        figure = Figure(figsize=(5.5 * len(tasks), 4), layout="constrained")
        for task, axes in zip(tasks, figure.subplots(1, len(tasks), squeeze=False)[0], strict=True):
            for backend, marker in zip(backends, cycle("os^Dv*")):
                runs = (r for r in records if (r.task, r.backend) == (task, backend))
                times = sorted(run.seconds for run in runs if run.status in ANSWERED)
                counts = range(1, len(times) + 1)
                axes.plot(counts, times, marker=marker, markersize=4, label=printable(backend))
            axes.axhline(timeout, color="grey", linestyle=":", label="time limit")
            axes.set(title=task, xlabel="runs answered", ylabel="seconds", yscale="log")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter("")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.legend()
        figure.savefig(image, format=format, metadata={"Date": None} if format == "svg" else None)
    return image.getvalue()


def _fields(record: Record) -> dict[str, Any]:
    return {name: value for name, value in asdict(record).items() if name != "picture"}
