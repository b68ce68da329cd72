"""The `compare` and `backends` commands."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options, output
from jigsaw_sat.cli.output import Exit, note
from jigsaw_sat.cli.progress import live_progress
from jigsaw_sat.extension.registry import (
    AUTO,
    RACE,
    find_backend,
    general_backends,
    plugin_failures,
    split_names,
)
from jigsaw_sat.support.files import has_content, is_stream, protect, whole_file
from jigsaw_sat.support.text import plural, printable


@click.command()
@click.argument("paths", type=click.Path(readable=False), nargs=-1)
@click.option(
    "--backend",
    "names",
    multiple=True,
    metavar="A,B",
    shell_complete=options.complete_backend,
    help="The backends to compare, auto and race among them. All, if left out.",
)
@click.option(
    "--cnf-encoding",
    "encodings",
    multiple=True,
    metavar="A,B",
    help="The encodings to try each SAT backend with.",
)
@click.option("--best", is_flag=True, help="Compare the best boards found, in place of solving.")
@click.option("--count", "counting", is_flag=True, help="Compare counting as well as solving.")
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, max=1e9, min_open=True),
    default=10.0,
    metavar="SECONDS",
    help="The limit for each run (default 10).",
)
@click.option("--repeats", type=options.POSITIVE, default=1, metavar="N", help="Runs of each.")
@click.option(
    "--shuffles",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Orders of the pieces to try, besides the file's.",
)
@click.option("--seed", default=0, metavar="N", help="The seed of the shuffles.")
@click.option(
    "--csv",
    type=options.OUTPUT,
    help="Write each run here as it ends. An earlier file is set aside.",
)
@click.option("--resume", is_flag=True, help="Keep the runs that are in the --csv file, and go on.")
@click.option(
    "--from",
    "saved",
    type=options.INPUT,
    multiple=True,
    help="Run nothing, and report on this CSV. It may be given again.",
)
@click.option(
    "--clock",
    type=click.Choice(["wall", "cpu"]),
    default="wall",
    help="The time that ranks and is plotted (default wall).",
)
@click.option("--plot", type=click.Path(readable=False), help="Draw the plots: .svg, .png or .pdf.")
@options.presolve_option
@options.json_option
@options.reading_options
def compare(paths: Sequence[str], csv: str | None, plot: str | None, **given: Any) -> None:
    """Time the backends on puzzles, and fail if they disagree.

    PATHS are puzzles, or folders of them. A file NAME.expected.json or NAME.out beside a puzzle
    holds its known answer.

    \b
    Example:
      jigsaw-sat compare fixtures/cat.txt fixtures/garden-cards.csv --count
    """
    from jigsaw_sat.compare import agreement, plots, records, tables

    if bool(paths) == bool(given["saved"]):
        raise click.UsageError("give PATHS to run, or --from with a saved CSV")
    if given["resume"] and csv in (None, "-"):
        raise click.UsageError("--resume needs --csv, to name the file with the runs")
    protect(given["saved"], csv, plot)
    plot_format = plot and plots.plot_format(plot)
    if given["saved"]:
        runs = records.read_together(given["saved"])
        for difference in tables.differences(runs):
            note(f"warning: {difference}")
        if csv and csv != "-":
            output.keep_earlier(csv)
    else:
        runs = _run(paths, csv, plot, given)
    if not runs:
        raise js.InvalidPuzzle("there are no runs: no backend was given a task that it can do")
    runs = [run if run.timeout else replace(run, timeout=given["timeout"]) for run in runs]
    expected = {name: agreement.expected_answer(Path(name)) for name in {r.puzzle for r in runs}}
    runs, faults = agreement.judged(runs, expected)
    is_piped = csv == "-" or bool(csv and is_stream(csv))
    if csv and not is_piped:  # write it again, now that wrong answers are marked
        output.save(csv, records.to_csv(runs))

    timed = records.by_processor_time(runs) if given["clock"] == "cpu" else runs
    # All runs are scored by the longest limit. Otherwise giving up early could beat a late answer.
    longest = max(run.timeout for run in runs)
    timed = [replace(run, timeout=longest) for run in timed]
    if output.wants_json():
        as_run = {"runs": [run.to_data() for run in runs], "clock": given["clock"]}
        output.show_json(None, **tables.to_data(timed, faults) | as_run)
    else:
        each_run = tables.run_table(timed)
        _show_table(each_run, text_columns=each_run[0].index("seconds"))
        for table, words in ((tables.folder_table(timed), 3), (tables.score_table(timed), 2)):
            if table:
                output.show("")
                _show_table(table, text_columns=words)
        for line in tables.setting(runs):
            note(line)
        if given["clock"] == "cpu":
            note("seconds are processor time")
    if is_piped:
        sys.stdout.flush()
        output.save(csv, records.to_csv(runs))
    presolved = sum(run.presolved for run in runs)
    if presolved:
        left_out = f"presolve alone answered {presolved} of {plural(len(runs), 'run')}"
        note(f"{left_out}, which rank no backend: give --no-presolve to make the backends work")
    if plot and presolved == len(runs):
        note(f"there is nothing to plot, so {plot} is not written")
    elif plot and plot_format:
        with whole_file(plot, binary=True) as file:
            file.write(plots.plot(timed, plot_format))
    for fault in faults:
        note(f"error: {fault}")
    output.finish(Exit.FAULT if faults else Exit.DONE)


def _run(
    paths: Sequence[str], csv: str | None, plot: str | None, given: dict[str, Any]
) -> list[Any]:
    """Run the comparison that the flags describe, and return its Records, with any resumed ones.

    Each run is written to the file `csv` as it ends.
    """
    from jigsaw_sat.cnf.selection import find_encoding
    from jigsaw_sat.compare import agreement, experiment, records

    field = [name for group in given["names"] for name in split_names(group)]
    field = [name if name in (AUTO, RACE) else find_backend(name).name for name in field]
    encodings = [find_encoding(e).name for group in given["encodings"] for e in split_names(group)]
    design = experiment.Design(
        list(dict.fromkeys(field)) or [backend.name for backend in general_backends()],
        ["best" if given["best"] else "solve", *(["count"] if given["counting"] else [])],
        *(given[name] for name in ("timeout", "repeats", "shuffles", "seed", "presolve")),
    )._replace(encodings=list(dict.fromkeys(encodings)))
    puzzles = _puzzles(paths, given)
    protect(puzzles, csv, plot)
    expected = {name: agreement.expected_answer(Path(name)) for name in puzzles}
    csv = None if csv is None or csv == "-" or is_stream(csv) else csv
    runs = records.read_csv(csv) if csv and given["resume"] and has_content(csv) else []
    if csv and runs and records.has_other_columns(csv):  # such as the user's notes
        output.keep_earlier(csv)
        output.save(csv, records.to_csv(runs))
    with live_progress() as draw:
        fresh = experiment.run_experiment(puzzles, design, draw or (lambda _: None), tuple(runs))
        for number, record in enumerate(fresh):
            runs.append(agreement.marked(record, expected[record.puzzle]))
            if csv and number:
                records.append_csv(csv, runs[-1])
            elif csv:
                if not given["resume"]:
                    output.keep_earlier(csv)
                output.save(csv, records.to_csv(runs))
    return runs


def _puzzles(paths: Sequence[str], given: dict[str, Any]) -> dict[str, js.Puzzle]:
    """Read the puzzles in these files and folders, and return them by file name.

    Saved runs are skipped with a note, and so is a folder's file that is no puzzle. Any other file
    that is named must be a puzzle.
    """
    from jigsaw_sat.compare import agreement, records

    puzzles = {}
    for file in agreement.puzzle_files(paths):
        if records.is_saved_runs(file):
            note(f"{file}: skipped, as it holds saved runs; --from reports on those")
            continue
        try:
            puzzles[str(file)] = options.read_puzzle(str(file), given)
        except js.InvalidPuzzle as error:
            if file in map(Path, paths):
                raise
            note(f"skipped, as it is no puzzle: {error}")
    if not puzzles:
        raise js.InvalidPuzzle("there is no puzzle among these files")
    return puzzles


@click.command()
@options.json_option
def backends() -> None:
    """List the backends, their versions and abilities.

    \b
    Example:
      jigsaw-sat backends
    """
    found: list[dict[str, Any]] = [
        {
            "name": backend.name,
            "version": backend.version(),
            "abilities": backend.abilities.claimed,
            "ready": backend.ready,
        }
        for backend in js.backends()
    ]
    if output.wants_json():
        output.show_json(None, backends=found, failures=plugin_failures())
        return
    rows = [[b["name"], str(b["version"]), " ".join(b["abilities"])] for b in found]
    rows += [[plugin, "failed to load", why] for plugin, why in plugin_failures().items()]
    _show_table([["name", "version", "abilities"], *rows], text_columns=3)


def _show_table(rows: Sequence[Sequence[str]], text_columns: int) -> None:
    """Print a table whose first row is the headings, with `text_columns` columns left-aligned.

    The other columns are right-aligned. Nothing is wrapped or cut, so that it can be copied.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for place, heading in enumerate(rows[0]):
        table.add_column(heading, justify="left" if place < text_columns else "right")
    for row in rows[1:]:
        table.add_row(
            *(Text(printable(cell)) for cell in row), style="bold" if "winner" in row else ""
        )
    console = Console(width=10_000, force_terminal=sys.stdout.isatty())
    with console.capture() as captured:
        console.print(table)
    sys.stdout.writelines(f"{line.rstrip()}\n" for line in captured.get().splitlines())
