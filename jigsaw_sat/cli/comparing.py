"""`compare` and `backends`."""

import sys
from collections.abc import Sequence
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options, output
from jigsaw_sat.cli.output import Exit, note
from jigsaw_sat.cli.progress import live_progress
from jigsaw_sat.extension.registry import AUTO, RACE, find_backend, plugin_failures, split_names
from jigsaw_sat.support.files import whole_file
from jigsaw_sat.support.text import printable


@click.command()
@click.argument("paths", type=click.Path(readable=False), nargs=-1, required=True)
@click.option(
    "--backend",
    "names",
    multiple=True,
    metavar="A,B",
    shell_complete=options.complete_backend,
    help="The backends to compare, auto and race among them. All, if left out.",
)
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
@click.option("--csv", type=options.OUTPUT, help="Write every run here.")
@click.option("--plot", type=options.OUTPUT, help="Draw a cactus plot: .svg, .png or .pdf.")
@options.presolve_option
@options.json_option
@options.reading_options
def compare(
    paths: Sequence[str],
    names: Sequence[str],
    counting: bool,
    csv: str | None,
    plot: str | None,
    **given: Any,
) -> None:
    """Time the backends on puzzles, and fail if they disagree.

    PATHS are puzzles, or folders of them. A file NAME.expected.json or NAME.out beside a puzzle
    holds its known answer.

    \b
    Example:
      jigsaw-sat compare fixtures/cat.txt fixtures/garden-cards.csv --count
    """
    from jigsaw_sat.compare import experiment, judging, reports

    files = judging.puzzle_files(paths)
    output.protect(files, csv, plot)
    plot_format = plot and reports.plot_format(plot)
    field = [name for group in names for name in split_names(group)]
    field = [name if name in (AUTO, RACE) else find_backend(name).name for name in field]
    design = experiment.Design(
        list(dict.fromkeys(field)) or [backend.name for backend in js.backends() if backend.ready],
        ["solve", "count"] if counting else ["solve"],
        *(given[name] for name in ("timeout", "repeats", "shuffles", "seed", "presolve")),
    )
    puzzles = {str(file): options.read_puzzle(str(file), given) for file in files}
    expected = {str(file): judging.expected_answer(file) for file in files}
    with live_progress() as draw:
        records = list(experiment.run_experiment(puzzles, design, draw or (lambda progress: None)))
    faults = list(dict.fromkeys(judging.disagreements(records, expected)))

    if output.wants_json():
        output.show_json(None, **reports.to_data(records, design, faults))
    else:
        _show_table(reports.run_table(records, design.timeout), text_columns=4)
        output.show("")
        _show_table(reports.score_table(records, design.timeout), text_columns=2)
    if csv:
        output.save(csv, reports.to_csv(records))
    if plot and plot_format:
        with whole_file(plot, binary=True) as file:
            file.write(reports.cactus_plot(records, design.timeout, plot_format))
    for fault in faults:
        note(f"error: {fault}")
    output.finish(Exit.FAULT if faults else Exit.DONE)


@click.command()
@options.json_option
def backends() -> None:
    """List the backends, their versions and abilities.

    \b
    Example:
      jigsaw-sat backends
    """
    found = [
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
    rows = [[str(b["name"]), str(b["version"]), " ".join(b["abilities"])] for b in found]  # type: ignore[arg-type]
    rows += [[plugin, "failed to load", why] for plugin, why in plugin_failures().items()]
    _show_table([["name", "version", "abilities"], *rows], text_columns=3)


def _show_table(rows: Sequence[Sequence[str]], text_columns: int) -> None:
    """The first row heads it. Nothing is wrapped or cut, so that it can be copied."""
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
