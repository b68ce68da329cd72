"""The commands that exchange files with other programs: `export`, `decode`, `verify`, `convert`."""

import sys
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options
from jigsaw_sat.cli.output import (
    Exit,
    finish,
    save,
    score,
    show,
    show_json,
    show_solution,
    wants_json,
)
from jigsaw_sat.support.files import protect


@click.command()
@options.file_argument
@options.output_option
@click.option("--keep-symmetry", is_flag=True, help="Keep a model for each turn of a board.")
@click.option("--wcnf", is_flag=True, help="Write MaxSAT, whose optimum is the best board.")
@options.presolve_option
@options.cnf_encoding_option
@options.timeout_option
@options.verbose_option
@options.reading_options
def export(file: str, output: str | None, keep_symmetry: bool, **given: Any) -> None:
    """Write the puzzle as DIMACS CNF, for any SAT solver.

    \b
    Example:
      jigsaw-sat export fixtures/cat.txt -o cat.cnf
    """
    protect([file], output)
    with options.searching(given):
        js.export(
            options.read_puzzle(file, given),
            output if output and output != "-" else sys.stdout,
            presolve=given["presolve"],
            keep_symmetry=keep_symmetry,
            wcnf=given["wcnf"],
            cnf_encoding=given["cnf_encoding"],
        )


@click.command()
@click.argument("cnf", type=options.INPUT)
@click.argument("model", type=options.INPUT, default="-")
@options.json_option
def decode(cnf: str, model: str) -> None:
    """Print the solution in a SAT solver's answer.

    CNF is a file from `export`. MODEL is the solver's output, or minisat's result file.

    \b
    Example:
      cadical cat.cnf | jigsaw-sat decode cat.cnf
    """
    if cnf == model == "-":
        raise click.UsageError("only one of CNF and MODEL can be standard input")
    solution = js.decode(cnf, model)
    show_solution(solution, scored=solution.status != "solved")


@click.command()
@options.file_argument
@click.argument("solution", type=options.INPUT, required=False)
@click.option("--as-listed", is_flag=True, help="Take the pieces as they are listed, row by row.")
@options.image_option
@options.url_option
@options.json_option
@options.reading_options
def verify(file: str, solution: str | None, as_listed: bool, **given: Any) -> None:
    """Check a board, and count the seams that match.

    SOLUTION is JSON, or a link to an Eternity II viewer. If FILE is such a link, it needs none.

    \b
    Example:
      jigsaw-sat solve --json fixtures/cat.txt | jigsaw-sat verify fixtures/cat.txt
    """
    if as_listed and solution:
        raise click.UsageError("--as-listed takes the board from FILE, so give no SOLUTION")
    protect([file, solution or file], given["image"])
    puzzle = options.read_puzzle(file, given)
    as_listed = as_listed or (bool(puzzle.source.cells) and not solution)
    if file == (solution or "-") == "-" and not as_listed:
        raise click.UsageError("only one of FILE and SOLUTION can be standard input")
    fault = board = None
    data: dict[str, Any] = {"matched": None, "seams": None}
    try:
        unchecked = js.as_listed(puzzle) if as_listed else js.load_solution(puzzle, solution or "-")
        data = {"matched": unchecked.matched, "seams": unchecked.seams}
        board = unchecked  # it has kept every rule but the seams
        js.verify(puzzle, board)
    except js.WrongSolution as error:
        fault = str(error)
    if board and given["url"]:
        data["url"] = js.to_url(board)
    if wants_json():
        show_json("impossible" if fault else "solved", valid=not fault, reason=fault, **data)
    else:
        lines = [f"wrong: {fault}" if fault else "valid", score(board) if fault and board else ""]
        show("\n".join(filter(None, [*lines, data.get("url")])))
    if board and given["image"]:
        save(given["image"], js.to_svg(board))
    finish(Exit.IMPOSSIBLE if fault else Exit.DONE)


@click.command()
@options.file_argument
@options.output_option
@options.reading_options
def convert(file: str, output: str | None, **given: Any) -> None:
    """Write the puzzle as JSON, with every rule spelled out.

    \b
    Example:
      jigsaw-sat convert fixtures/garden-cards.csv -o cards.json
    """
    protect([file], output)
    save(output, js.dumps(options.read_puzzle(file, given)))
