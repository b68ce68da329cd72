"""The `solve` command."""

import sys
import time
from contextlib import closing
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options, output, proofs
from jigsaw_sat.cli.output import note
from jigsaw_sat.extension.registry import AUTO
from jigsaw_sat.formats.viewer import viewer_letters
from jigsaw_sat.questions.solve import solve_all
from jigsaw_sat.support.text import listed


@click.command()
@options.file_argument
@click.option("--all", "every", is_flag=True, help="Print every solution, as it is found.")
@options.image_option
@options.url_option
@proofs.proof_option
@options.long_search_options
@options.reading_options
def solve(file: str, every: bool, image: str | None, proof: str | None, **given: Any) -> None:
    """Print the picture, or a board to follow.

    \b
    Example:
      jigsaw-sat solve --backend cadical fixtures/cat.txt
    """
    proofs.protect_with_proof(file, proof, image, given["checkpoint"], with_board=False)
    if every:
        if image or proof or given["url"]:
            raise click.UsageError("--all can't go with --image, --proof or --url")
        _solve_all(file, given)
        return
    given["stats"] = stats = js.Stats()
    began = time.monotonic()
    with options.searching(given) as chosen:
        puzzle = options.read_puzzle(file, given)
        if given["url"]:
            viewer_letters(puzzle)  # refuses a puzzle that has no link now, not after the search
        if proof and not proofs.prove_impossible(puzzle, proof, chosen):
            note("the puzzle has a solution, so no proof is written")
        solution = js.solve(puzzle, **chosen)
    if stats.beaten and given["backend"] != AUTO:
        note(f"{solution.backend} won the race; {listed(stats.beaten)} had no answer yet")
    output.show_solution(solution, image=image, url=given["url"])
    if (puzzle.borders or puzzle.holes) and not stats.presolved:
        _warn_of_another(solution, time.monotonic() - began)


def _solve_all(file: str, given: dict[str, Any]) -> None:
    """Read the puzzle, and print every solution as it is found."""
    from jigsaw_sat.cli.stream import stream

    # Solutions that stream to the terminal are progress enough.
    with (
        options.searching(given, live=not sys.stdout.isatty()) as chosen,
        closing(solve_all(options.read_puzzle(file, given), **chosen)) as solutions,
    ):
        stream(solutions)


def _warn_of_another(solution: js.Solution, seconds_spent: float) -> None:
    """Search briefly for a second solution, and warn the user if there is one."""
    from jigsaw_sat.questions.nearby import finds_other_quickly

    sys.stdout.flush()
    if finds_other_quickly(solution, seconds_spent):
        what = "this may not be the picture meant"
        what = "the lost piece may be another" if solution.holes else what
        note(f"warning: there is a second solution, so {what}; see `jigsaw-sat check`")
