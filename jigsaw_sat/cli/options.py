"""The options that several commands share, and the set-up that goes with them."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from jigsaw_sat.cli.output import ASSUMPTIONS, WANTS_JSON, note
from jigsaw_sat.cli.progress import live_progress
from jigsaw_sat.extension.registry import AUTO, RACE, backends
from jigsaw_sat.formats.loader import load
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import Rules
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support.deadline import Deadline
from jigsaw_sat.support.log import log
from jigsaw_sat.support.text import listed

F = TypeVar("F", bound=Callable[..., Any])


def _together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """Combine several decorators into one, as if they were stacked in this order."""

    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _rule(flag: str, metavar: str, help: str, **settings: Any) -> Callable[[Any], Any]:
    """Return a click option that is refused if it is given twice with different values.

    click itself would silently take the last.
    """

    def only(_: click.Context, __: click.Parameter, values: tuple[object, ...]) -> object:
        if len(set(values)) > 1:
            raise click.UsageError(f"{flag} is given twice, as {listed(values)}: keep one of them")
        return values[0] if values else None

    return click.option(flag, metavar=metavar, help=help, multiple=True, callback=only, **settings)


def _remember_json(context: click.Context, _: click.Parameter, value: bool) -> None:
    """Store the `--json` flag in click's context, where `wants_json` reads it."""
    context.meta[WANTS_JSON] = value


def _show_log(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    """Send the library's log to stderr for this command, if `--verbose` was given."""

    class Notes(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            note(f"[{record.relativeCreated / 1000:7.3f}] {record.getMessage()}")

    if wanted and not log.handlers:
        log.addHandler(Notes())
        log.setLevel(logging.INFO)
        context.call_on_close(log.handlers.clear)


def complete_backend(_: click.Context, __: click.Parameter, start: str) -> list[str]:
    """Return the backend names that begin with `start`, for shell completion."""
    names = [AUTO, RACE, *(backend.name for backend in backends())]
    return [name for name in names if name.startswith(start)]


POSITIVE = click.IntRange(min=1)
INPUT = click.Path(allow_dash=True, readable=False)


class _TextOutput(click.Path):
    """The click type of a path to write text to. It refuses a name that ends in .svg."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value in ("-", "") and not self.allow_dash:
            self.fail("it must be a file's name", param, ctx)
        if str(value).lower().endswith(".svg"):
            self.fail("this is no drawing; `draw` and --image write SVG", param, ctx)
        return super().convert(value, param, ctx)


class _Drawing(click.Path):
    """The click type of a path to write a drawing to. It refuses bitmap and PDF endings."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".pdf", ".webp")):
            to_print = (
                ", or .html to print from a browser" if ctx and ctx.command.name == "draw" else ""
            )
            self.fail(f"it draws SVG, so name it .svg{to_print}", param, ctx)
        return super().convert(value, param, ctx)


OUTPUT = _TextOutput(allow_dash=True, readable=False)
OUTPUT_FILE = _TextOutput(readable=False)
DRAWING = _Drawing(allow_dash=True, readable=False)

file_argument = click.argument("file", type=INPUT, default="-")
output_option = click.option("-o", "--output", type=OUTPUT, help="Write here, not to stdout.")
image_option = click.option("--image", type=DRAWING, help="Also draw the board, as SVG.")
url_option = click.option("--url", is_flag=True, help="Print a URL for the Eternity II viewer.")
json_option = click.option(
    "--json",
    is_flag=True,
    expose_value=False,
    callback=_remember_json,
    help="Print one JSON object.",
)
verbose_option = click.option(
    "-v",
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=_show_log,
    help="Show each stage, its time, and each switch of strategy.",
)
charset_option = click.option(
    "--encoding", metavar="NAME", help="The file's text encoding, if it is not recognised."
)
presolve_option = click.option(
    "--presolve/--no-presolve", default=True, help="First drop what no board can use (default)."
)
timeout_option = click.option(
    "--timeout", type=click.FloatRange(min=0), metavar="SECONDS", help="Give up after this long."
)
_backend_option = click.option(
    "--backend",
    default=AUTO,
    metavar="NAME",
    shell_complete=complete_backend,
    help="auto (the default), race, a name from `backends`, or several to race: A,B.",
)
cnf_encoding_option = click.option(
    "--cnf-encoding", metavar="NAME", help="seams (the default), direct, compact or a plugin's."
)
backend_option = _together(_backend_option, cnf_encoding_option)
reading_options = _together(
    click.option("--format", metavar="NAME", help="The file's format, if it is not recognised."),
    charset_option,
    _rule("--puzzle", "N", "Which puzzle, in a file that holds several.", type=POSITIVE),
    _rule("--family", "framed|cards|tetravex", "The usual rules of such puzzles."),
    _rule("--rows", "N", "The board's rows.", type=POSITIVE),
    _rule("--columns", "N", "The board's columns.", type=POSITIVE),
    click.option("--spare", is_flag=True, help="There are more pieces than cells."),
    click.option("--missing", is_flag=True, help="There are fewer pieces than cells."),
    click.option("--reuse", is_flag=True, help="There is any number of each piece."),
    _rule("--edge-order", "ORDER", "The order of a piece's labels, as nswe."),
    _rule("--frame", "LABEL", "The label on the outline, or none."),
    _rule("--moves", "fixed|turn|flip", "How a piece may be moved."),
    _rule("--fit", "equal|opposite", "Whether 3 fits 3, or -3."),
    _rule("--halves", "H,T|case", "Two marks: catH fits catT, or Hcat fits Tcat. Or A fits a."),
    click.option("--exact-case", is_flag=True, help="Take no capital in a label for a slip."),
    click.option("--pair", "pairs", multiple=True, metavar="A=B", help="Only such pairs fit."),
    click.option(
        "--pin",
        "pins",
        multiple=True,
        metavar="PIECE@ROW,COLUMN[:TURNS[f]]",
        help="Hold a piece, by its number or name, in a cell. All count from 1.",
    ),
)
seed_option = click.option("--seed", default=0, metavar="N", help="Search in another order.")
checkpoint_option = click.option(
    "--checkpoint", type=OUTPUT_FILE, help="Record progress here, and resume from it."
)
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Search on this dask scheduler's workers."
)
search_options = _together(
    backend_option,
    timeout_option,
    presolve_option,
    seed_option,
    click.option("--jobs", type=POSITIVE, metavar="N", help="The cores to use for a long search."),
    json_option,
    verbose_option,
)
# For the questions whose search can be split into cubes.
long_search_options = _together(search_options, checkpoint_option, cluster_option)


def read_puzzle(file: str, given: dict[str, Any]) -> Puzzle:
    """Load the puzzle with the reading options in `given`, and tell the user what was assumed."""
    if file == "-" and sys.stdin and sys.stdin.isatty():
        end = "Ctrl-Z and Enter end" if sys.platform == "win32" else "Ctrl-D ends"
        note(f"reading the puzzle from standard input; {end} it")
    names = ("format", "encoding", *Rules._fields)
    puzzle = load(file, **{name: given[name] for name in names})
    source = puzzle.source
    if source.assumptions:
        note(f"{source.name}: assumed {', '.join(source.assumptions)}")
    click.get_current_context().meta[ASSUMPTIONS] = [*source.assumptions, *source.warnings]
    return puzzle


@contextmanager
def searching(given: dict[str, Any], *, live: bool = True) -> Iterator[Options]:
    """Run the block under the command's time limit, with a progress line unless `live` is off.

    The block gets the library's search options, picked out of the command's arguments `given`.
    """
    with Deadline(given.get("timeout")) as deadline, deadline.backstop():
        chosen: Any = {name: given[name] for name in given.keys() & Options.__optional_keys__}
        with live_progress(live) as chosen["progress"]:
            yield chosen
