"""The `check` command."""

from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options, output, proofs
from jigsaw_sat.cli.findings import Findings
from jigsaw_sat.cli.output import Exit, note, show
from jigsaw_sat.running.settings import Options

_CODES = {"unique": Exit.DONE, "ambiguous": Exit.AMBIGUOUS, "impossible": Exit.IMPOSSIBLE}


@click.command()
@options.file_argument
@click.option("--map", "with_map", is_flag=True, help="Show the cells that all solutions share.")
@click.option("--suggest-pins", is_flag=True, help="Find a few pins that make it unique.")
@options.image_option
@proofs.proof_option
@options.long_search_options
@options.reading_options
def check(file: str, image: str | None, proof: str | None, **given: Any) -> None:
    """Say if it is unique, ambiguous or impossible, and why.

    \b
    Example:
      jigsaw-sat check --map --suggest-pins fixtures/twin-stars.txt
    """
    proofs.protect_with_proof(file, proof, image, given["checkpoint"], with_board=True)
    unfinished = None
    with options.searching(given) as chosen:
        puzzle = options.read_puzzle(file, given)
        findings = Findings(puzzle, verdict := js.check(puzzle, **chosen))
        if proof:
            proofs.prove_verdict(puzzle, verdict, proof, chosen)
        try:
            _add_details(findings, given, chosen | Options(checkpoint=None, cluster=None))
        except js.Undecided as error:
            unfinished = error

    if output.wants_json():
        output.show_json(verdict.status, **findings.data())
    else:
        show("\n".join(findings.lines()))
    if image and verdict.solutions:
        output.save(image, js.to_svg(verdict.solutions, findings.unsettled or verdict.differing))
    if unfinished and verdict.status == "ambiguous":
        note(f"undecided: the map or the pins: {unfinished}")
        output.finish(Exit.UNDECIDED)
    output.finish(_CODES[verdict.status])


def _add_details(findings: Findings, given: dict[str, Any], chosen: Options) -> None:
    """Add to `findings` the repairs, or the ambiguous cells and pins that were asked for.

    If time runs out, it raises Undecided, and what has been added stays.
    """
    verdict = findings.verdict
    if verdict.status == "impossible":
        findings.repairs = verdict.repairs
        return
    solution, is_unique = verdict.solutions[0], verdict.status == "unique"
    if given["with_map"]:
        findings.unsettled = () if is_unique else js.ambiguous_cells(solution, **chosen)
    if given["suggest_pins"]:
        findings.pins = () if is_unique else js.suggest_pins(solution, **chosen)
