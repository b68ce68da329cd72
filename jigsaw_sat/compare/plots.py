"""A comparison's results as a cactus plot, and for two contestants a scatter plot too."""

import io
import os
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import cycle
from typing import Any

from jigsaw_sat.compare.records import Record
from jigsaw_sat.compare.scores import VIRTUAL_BEST, grouped, virtual_best
from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.support.text import printable

_FORMATS = ("svg", "png", "pdf")
_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "0", "text.parse_math": False}


def plot_format(path: str) -> str:
    """Return "svg", "png" or "pdf", from the ending of the plot's path.

    Raise InvalidPuzzle for another ending, or if matplotlib is missing. So call it before the runs.
    """
    suffix = os.path.splitext(path)[1].lower().lstrip(".")
    if suffix not in _FORMATS:
        raise InvalidPuzzle("a plot's name must end in .svg, .png or .pdf", source=path)
    if find_spec("matplotlib") is None:
        raise InvalidPuzzle("--plot needs matplotlib: install the extra named plot")
    return suffix


def plot(records: Sequence[Record], format: str) -> bytes:
    """Draw a cactus plot of the runs for each task, and return the image file's bytes.

    With two contestants, each has a scatter plot below it. The legend stands outside, where it can
    cover no curve.
    """
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    names = list(dict.fromkeys(record.contestant for record in records))
    tasks = grouped(records, lambda record: record.task)
    rows, image = 1 + (len(names) == 2), io.BytesIO()
    with rc_context(_STYLE):
        figure = Figure(figsize=(5 * len(tasks) + 2, 4 * rows), layout="constrained")
        grid = figure.subplots(rows, len(tasks), squeeze=False)
        for column, (task, every) in enumerate(tasks.items()):
            runs = [run for run in every if not run.presolved]
            grid[0][column].set_title(f"{task} ({len(every) - len(runs)} presolved runs left out)")
            _cactus(grid[0][column], runs + virtual_best(runs), names, every[0])
            if rows == 2:
                _scatter(grid[1][column], runs, names, every[0])
        figure.legend(*grid[0][0].get_legend_handles_labels(), loc="outside right upper")
        figure.savefig(image, format=format, metadata={"Date": None} if format == "svg" else None)
    return image.getvalue()


def _measure(run: Record) -> float:
    """Return the value to plot for a run: its seconds, or for "best" its unmatched seams.

    A timed run with no right answer is plotted at the time limit.
    """
    if run.task == "best":
        return (run.seams or 0) - (run.matched or 0)
    return max(run.seconds, 1e-4) if run.scores else run.timeout


def _cactus(axes: Any, runs: Sequence[Record], names: Sequence[str], sample: Record) -> None:
    """Draw a cactus plot: a curve for each contestant, of its answered runs from best to worst.

    Lower and longer is better. `sample` is any run, and gives the task and the time limit.
    """
    from matplotlib.ticker import MaxNLocator

    for name, marker in zip([*names, VIRTUAL_BEST][: len(names) * 2 - 1], cycle("os^Dv*")):
        values = sorted(_measure(run) for run in runs if run.contestant == name and run.scores)
        is_virtual = name == VIRTUAL_BEST
        style = {"color": "black", "linestyle": "--"} if is_virtual else {"marker": marker}
        axes.plot(range(1, len(values) + 1), values, markersize=4, label=printable(name), **style)
    axes.set(xlabel="runs answered", ylabel="seams not matched")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if sample.task != "best":
        axes.axhline(sample.timeout, color="grey", linestyle=":", label="time limit")
        axes.set(ylabel="seconds", yscale="log")
        _plain_numbers(axes.yaxis)


def _scatter(axes: Any, runs: Sequence[Record], names: Sequence[str], sample: Record) -> None:
    """Draw a scatter plot of two contestants, with a point for each run that both made.

    Below the diagonal, the second did better. `sample` gives the task and the time limit.
    """
    rivals = grouped(runs, lambda run: (run.puzzle, run.shuffle, run.repeat)).values()
    pairs = [{run.contestant: _measure(run) for run in both} for both in rivals if len(both) == 2]
    across, up = ([pair[name] for pair in pairs] for name in names)
    axes.scatter(across, up, s=18)
    unit = "seams not matched" if sample.task == "best" else "seconds"
    ends = [0.0, max([*across, *up, 1]) * 1.1]
    if sample.task != "best":
        ends = [min([*across, *up, sample.timeout / 10]) / 2, sample.timeout * 1.5]
        axes.set(xscale="log", yscale="log")
        axes.axhline(sample.timeout, color="grey", linestyle=":")
        axes.axvline(sample.timeout, color="grey", linestyle=":")
        _plain_numbers(axes.xaxis, axes.yaxis)
    axes.plot(ends, ends, color="grey", linewidth=0.8)
    labels = [f"{printable(name)}, {unit}" for name in names]
    axes.set(xlim=ends, ylim=ends, xlabel=labels[0], ylabel=labels[1])


def _plain_numbers(*scales: Any) -> None:
    """Label the major ticks of these axes with plain numbers, and the minor ticks not at all."""
    for axis in scales:
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
