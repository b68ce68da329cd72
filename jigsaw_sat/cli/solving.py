"""`solve` and `check`."""

import json
import sys
import time
from collections.abc import Collection, Sequence
from contextlib import closing
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options, output
from jigsaw_sat.cli.output import Exit, note, show
from jigsaw_sat.extension.registry import AUTO
from jigsaw_sat.formats import solution_json
from jigsaw_sat.formats.viewer import viewer_letters
from jigsaw_sat.questions.solve import solve_all
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support.files import protect
from jigsaw_sat.support.text import listed, plural

Cells = Collection[tuple[int, int]]

_proof_option = click.option(
    "--proof",
    type=options.OUTPUT_FILE,
    help="Write a DRAT proof of `impossible` or `unique` here, and its formula to PATH.cnf.",
)


@click.command()
@options.file_argument
@click.option("--all", "every", is_flag=True, help="Print every solution, as it is found.")
@options.image_option
@options.url_option
@_proof_option
@options.search_options
@options.reading_options
def solve(file: str, every: bool, image: str | None, proof: str | None, **given: Any) -> None:
    """Print the picture, or a board to follow.

    \b
    Example:
      jigsaw-sat solve --backend cadical fixtures/cat.txt
    """
    _protect(file, image, proof, given)
    if every and (image or proof or given["url"]):
        raise click.UsageError("--all can't go with --image, --proof or --url")
    given["stats"] = stats = js.Stats()
    began = time.monotonic()
    # Solutions that stream to the terminal are progress enough.
    with options.searching(given, live=not (every and sys.stdout.isatty())) as chosen:
        puzzle = options.read_puzzle(file, given)
        if every:
            _stream(puzzle, chosen)
            return
        _prove(puzzle, proof, chosen)
        if given["url"]:
            viewer_letters(puzzle)  # refuse it now, not after the search
        try:
            solution = js.solve(puzzle, **chosen)
        except js.Undecided as error:
            advice = "`jigsaw-sat best` finds a board with few mismatches"
            raise js.Undecided(f"{error}. {advice}") from None
    if stats.beaten and given["backend"] != AUTO:
        note(f"{solution.backend} won the race; {listed(stats.beaten)} had no answer yet")
    output.show_solution(solution, image=image, url=given["url"])
    if (puzzle.borders or puzzle.holes) and not stats.presolved:
        _warn_of_another(solution, time.monotonic() - began)


@click.command()
@options.file_argument
@click.option("--map", "with_map", is_flag=True, help="Show the cells that all solutions share.")
@click.option("--suggest-pins", is_flag=True, help="Find a few pins that make it unique.")
@options.image_option
@_proof_option
@options.search_options
@options.reading_options
def check(
    file: str,
    with_map: bool,
    suggest_pins: bool,
    image: str | None,
    proof: str | None,
    **given: Any,
) -> None:
    """Say if it is unique, ambiguous or impossible, and why.

    \b
    Example:
      jigsaw-sat check --map --suggest-pins fixtures/twin-stars.txt
    """
    _protect(file, image, proof, given)
    unsettled: Cells | None = None
    pins: Sequence[js.Pin] | None = None
    repairs: Sequence[str] = ()
    unfinished = None
    with options.searching(given) as chosen:
        puzzle = options.read_puzzle(file, given)
        verdict = js.check(puzzle, **chosen)
        _prove(puzzle, proof, chosen, verdict)
        here = Options(checkpoint=None, cluster=None)  # they are for the long search only
        ambiguous = verdict.status == "ambiguous"
        try:
            if verdict.status == "impossible":
                from jigsaw_sat.questions.mistakes import repairs as find_repairs

                repairs = find_repairs(puzzle)
            elif with_map:
                unsettled = (
                    js.ambiguous_cells(verdict.solutions[0], **chosen | here) if ambiguous else ()
                )
            if suggest_pins and verdict.solutions:
                pins = js.suggest_pins(verdict.solutions[0], **chosen | here) if ambiguous else ()
        except js.Undecided as error:
            unfinished = error

    if output.wants_json():
        output.show_json(verdict.status, **_verdict_data(verdict, unsettled, pins, repairs))
    else:
        show("\n".join(_verdict_lines(puzzle, verdict, unsettled, pins, repairs)))
    if image and verdict.solutions:
        output.save(image, js.to_svg(verdict.solutions, unsettled or verdict.differing))
    if unfinished and ambiguous:
        note(f"undecided: the map or the pins: {unfinished}")
        output.finish(Exit.UNDECIDED)
    codes = {"unique": Exit.DONE, "ambiguous": Exit.AMBIGUOUS, "impossible": Exit.IMPOSSIBLE}
    output.finish(codes[verdict.status])


def _warn_of_another(solution: js.Solution, seconds_spent: float) -> None:
    from jigsaw_sat.questions.nearby import has_other_at_hand

    sys.stdout.flush()
    if has_other_at_hand(solution, seconds_spent):
        what = (
            "the lost piece may be another"
            if solution.holes
            else "this may not be the picture meant"
        )
        note(f"warning: there is a second solution, so {what}; see `jigsaw-sat check`")


def _protect(file: str, image: str | None, proof: str | None, given: dict[str, Any]) -> None:
    protect(
        [file],
        image,
        proof,
        *(proof and proof + end for end in (".cnf", ".json")),
        given["checkpoint"],
    )


def _prove(
    puzzle: js.Puzzle, path: str | None, chosen: Options, verdict: "js.Verdict | None" = None
) -> None:
    if path is None:
        return
    if verdict and verdict.status == "ambiguous":
        note("the puzzle is ambiguous, so no proof is written")
    elif verdict and verdict.solutions:
        if not js.prove_unique(verdict.solutions[0], path, **chosen):
            raise js.BackendError("the backends disagree: the prover found another solution")
        note(f"wrote the board {path}.json, and the proof {path} that {path}.cnf has no other")
    elif js.prove(puzzle, path, **chosen):
        note(f"wrote the proof {path}, which refutes {path}.cnf")
    elif verdict:
        raise js.BackendError("the backends disagree: the prover found a solution")
    else:
        note("the puzzle has a solution, so no proof is written")


def _stream(puzzle: js.Puzzle, chosen: Options) -> None:
    """With --json it is still one object, written a solution to a line."""
    as_json = output.wants_json()
    found = 0
    failure: js.Undecided | None = None
    try:
        with closing(solve_all(puzzle, **chosen)) as solutions:
            for found, solution in enumerate(solutions, 1):
                if as_json:
                    data = solution_json.to_data(solution)
                    start = f'{{"version": {data.get("version", 1)}, "all": [\n'
                    show((start if found == 1 else ",") + json.dumps(data))
                else:
                    show("\n" * (found > 1) + js.to_text(solution))
                    output.show_leftovers(solution)
                sys.stdout.flush()
    except js.Undecided as error:
        if not found:
            raise
        failure = error
    if as_json:
        ending = {"status": "undecided" if failure else "solved", "solutions": found}
        show(
            "], "
            + json.dumps({**ending, "exact": not failure, "assumptions": output.assumptions()})[1:]
        )
    note(
        f"undecided: {failure}, after {plural(found, 'solution')}"
        if failure
        else plural(found, "solution")
    )
    output.finish(Exit.UNDECIDED if failure else Exit.DONE)


def _verdict_data(
    verdict: "js.Verdict",
    unsettled: Cells | None,
    pins: Sequence[js.Pin] | None,
    repairs: Sequence[str],
) -> dict[str, Any]:
    def numbered(cells: Cells) -> list[list[int]]:
        return [[row + 1, column + 1] for row, column in cells]

    if not verdict.solutions:
        return {"reason": verdict.reason, "repairs": list(repairs)}
    data = solution_json.to_data(verdict.solutions[0])
    if verdict.status == "ambiguous":
        data["other"] = solution_json.to_data(verdict.solutions[1])
        data["differing"] = numbered(verdict.differing)
        data["trades"] = verdict.trades
    if unsettled is not None:
        data["ambiguous_cells"] = numbered(unsettled)
    if pins is not None:
        data["pins"] = [str(pin) for pin in pins]
    return data


def _verdict_lines(
    puzzle: js.Puzzle,
    verdict: "js.Verdict",
    unsettled: Cells | None,
    pins: Sequence[js.Pin] | None,
    repairs: Sequence[str],
) -> list[str]:
    from jigsaw_sat.render.board import cell_map, legend

    if verdict.status == "impossible":
        lines = [f"impossible: {verdict.reason}"]
        if repairs:
            lines += ["", "If one label is mistyped, each of these changes gives a solution:"]
            lines += [f"  {repair}" for repair in repairs]
        return lines
    lines = ["unique"]
    if verdict.status == "ambiguous":
        how = "shown again on the right" if puzzle.borders else "marked *"
        lines = [
            f"ambiguous: two solutions differ in {plural(len(verdict.differing), 'cell')}, {how}"
        ]
        for solution in verdict.solutions:
            lines += ["", js.to_text(solution, verdict.differing)]
        lines += [] if puzzle.borders else [legend(puzzle)]
        lines.append("")
        for ring in verdict.trades:
            names = listed(puzzle.describe(number - 1) for number in ring)
            lines.append(
                f"{names} {'trade places' if len(ring) > 1 else 'lies two ways in its place'}"
            )
    if unsettled is not None:
        cells = puzzle.rows * puzzle.columns
        lines += [
            "",
            f"{cells - len(unsettled)} of {cells} cells (.) are the same in every solution:",
        ]
        lines.append(cell_map(puzzle, unsettled))
    if pins:
        lines += ["", "These pins make it unique: " + " ".join(f"--pin {pin}" for pin in pins)]
    return lines
