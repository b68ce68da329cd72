"""The `count` command."""

from dataclasses import asdict
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options, output
from jigsaw_sat.cli.output import Exit, note, show
from jigsaw_sat.support.files import protect
from jigsaw_sat.support.text import digits, duration


@click.command()
@options.file_argument
@click.option("--limit", type=options.POSITIVE, metavar="N", help="Stop at N solutions.")
@click.option("--estimate", is_flag=True, help="Only sample the search for a few seconds.")
@options.long_search_options
@options.reading_options
def count(file: str, limit: int | None, estimate: bool, **given: Any) -> None:
    """Count solutions, boards and arrangements.

    Boards look different from one another. A solution is a board together with its turns.
    Arrangements also tell identical pieces apart.

    \b
    Example:
      jigsaw-sat count fixtures/garden-cards.csv
    """
    protect([file], given["checkpoint"])
    if estimate:
        with options.searching(given) as chosen:
            found = js.estimate(options.read_puzzle(file, given), **chosen)
        _show_estimate(found)
        return
    try:
        with options.searching(given) as chosen:
            counts = js.count(options.read_puzzle(file, given), limit=limit, **chosen)
    except js.Undecided as error:
        counts = js.Counts(0, 0, 0, exact=False, reason=str(error))

    status, code = "counted", Exit.DONE
    if counts.reason:
        status = "impossible" if counts.exact else "undecided"
        code = Exit.IMPOSSIBLE if counts.exact else Exit.UNDECIDED
        note(f"{status}: {counts.reason}")
    if counts.probabilistic:
        note(f"{counts.backend} is probabilistic: there is a small chance that its count is wrong")
    if output.wants_json():
        output.show_json(status, **asdict(counts))
    else:
        for name in ("solutions", "boards", "arrangements"):
            show(f"{name}: {'' if counts.exact else 'at least '}{digits(getattr(counts, name))}")
    output.finish(code)


def _show_estimate(found: js.Estimate) -> None:
    """Print the estimate as text or JSON. If it proves the puzzle impossible, exit with 3."""
    ranges = {name: getattr(found, name) for name in ("placements", "seconds", "solutions")}
    if output.wants_json():
        # JSON has no infinity.
        finite = {
            name: {key: min(value, 1e308) for key, value in bounds._asdict().items()}
            for name, bounds in ranges.items()
        }
        status = "impossible" if found.reason else "estimated"
        output.show_json(status, backend=found.backend, reason=found.reason, **finite)
    if found.reason:
        note(f"impossible: {found.reason}")
        output.finish(Exit.IMPOSSIBLE)
    if output.wants_json():
        return
    for name, (value, low, high) in ranges.items():
        words = duration if name == "seconds" else _roughly
        text = f"about {words(value)} ({words(low)} to {words(high)})"
        if low == high and value < 1e15:
            text = duration(value) if name == "seconds" else f"{value:,.0f}"
        elif not value:
            text = f"none in the sample, so likely fewer than {words(high)}"
        show(f"{'time on one core' if name == 'seconds' else name}: {text}")


def _roughly(number: float) -> str:
    """Format the number to two significant figures."""
    rounded = f"{min(number, 1e308):.2g}"
    return f"{float(rounded):,.10g}" if number < 1e7 else rounded
