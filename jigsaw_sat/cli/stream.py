"""`solve --all`: printing each solution as it is found."""

import json
import sys
from collections.abc import Iterable

import jigsaw_sat as js
from jigsaw_sat.cli import output
from jigsaw_sat.cli.output import Exit, note, show
from jigsaw_sat.model.solution_data import board_data
from jigsaw_sat.support.text import plural


def stream(solutions: Iterable[js.Solution]) -> None:
    """Print each solution as it arrives, and then how many there were.

    With `--json` they make one object, which is closed however the search ends.
    """
    found, is_complete = 0, False
    try:
        for solution in solutions:
            (_show_data if output.wants_json() else _show_text)(solution, is_first=not found)
            found += 1
            sys.stdout.flush()
        is_complete = True
    except js.Undecided as error:
        if not found:
            raise
        note(f"undecided: {error}, after {plural(found, 'solution')}")
        output.finish(Exit.UNDECIDED)
    finally:
        if found and output.wants_json():
            status = "solved" if is_complete else "undecided"
            ending = {"status": status, "solutions": found, "exact": is_complete}
            show(f"], {output.json_members(ending | {'assumptions': output.assumptions()})}}}")
    note(plural(found, "solution"))


def _show_data(solution: js.Solution, is_first: bool) -> None:
    """Print a solution as the next item of the JSON list, which the first one opens."""
    data = board_data(solution)
    opening = f'{{"version": {data.get("version", 1)}, "all": [\n'
    show((opening if is_first else ",") + json.dumps(data))


def _show_text(solution: js.Solution, is_first: bool) -> None:
    show(("" if is_first else "\n") + js.to_text(solution))
    output.show_leftovers(solution)
