"""The option `--proof`, which `solve` and `check` share."""

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options
from jigsaw_sat.cli.output import note
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support.files import protect

proof_option = click.option(
    "--proof",
    type=options.OUTPUT_FILE,
    help="Write a DRAT proof of `impossible` or `unique` here, and its formula to PATH.cnf.",
)


def protect_with_proof(
    file: str, proof: str | None, *outputs: str | None, with_board: bool
) -> None:
    """Raise InvalidPuzzle if an output, or one of the proof's files, would destroy something.

    `file` is the input. `with_board` says that the proof may come with a solution's JSON. Call this
    before any work.
    """
    beside = [f"{proof}.cnf", f"{proof}.json"][: 1 + with_board] if proof else []
    protect([file], *outputs, proof, *beside)
    if proof:
        from jigsaw_sat.questions.prove import require_room

        require_room(proof, with_board)


def prove_impossible(puzzle: js.Puzzle, path: str, chosen: Options) -> bool:
    """Try to write a proof that the puzzle is impossible, and return whether it is.

    The user is told which files were written.
    """
    if is_impossible := js.prove(puzzle, path, **chosen):
        note(f"wrote the formula {path}.cnf, and the solver's proof {path} for a DRAT checker")
    return is_impossible


def prove_verdict(puzzle: js.Puzzle, verdict: "js.Verdict", path: str, chosen: Options) -> None:
    """Write the proof of an "impossible" or "unique" verdict to `path`, and tell the user.

    An ambiguous puzzle gets no proof. Raise BackendError if the prover contradicts the verdict.
    """
    if verdict.status == "ambiguous":
        note("the puzzle is ambiguous, so no proof is written")
    elif verdict.status == "impossible":
        if not prove_impossible(puzzle, path, chosen):
            raise js.BackendError("the backends disagree: the prover found a solution")
    elif js.prove_unique(verdict.solutions[0], path, **chosen):
        files = f"the board {path}.json, the formula {path}.cnf that forbids it"
        note(f"wrote {files}, and the solver's proof {path} for a DRAT checker")
    else:
        raise js.BackendError("the backends disagree: the prover found another solution")
