"""Files for and from other programs: `export`, `decode`, `verify` and `convert`."""

import sys
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options
from jigsaw_sat.cli.output import (
    Exit,
    finish,
    protect,
    save,
    show,
    show_json,
    show_solution,
    wants_json,
)


@click.command()
@options.file_argument
@options.output_option
@click.option("--keep-symmetry", is_flag=True, help="Keep a model for each turn of a board.")
@options.presolve_option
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
    show_solution(js.decode(cnf, model))


@click.command()
@click.argument("file", type=options.INPUT)
@click.argument("solution", type=options.INPUT, default="-")
@options.json_option
@options.reading_options
def verify(file: str, solution: str, **given: Any) -> None:
    """Check a board in JSON against its puzzle.

    \b
    Example:
      jigsaw-sat solve --json fixtures/cat.txt | jigsaw-sat verify fixtures/cat.txt
    """
    if file == solution == "-":
        raise click.UsageError("only one of FILE and SOLUTION can be standard input")
    puzzle = options.read_puzzle(file, given)
    fault = None
    try:
        js.verify(puzzle, js.load_solution(puzzle, solution))
    except js.WrongSolution as error:
        fault = str(error)
    if wants_json():
        show_json("impossible" if fault else "solved", valid=not fault, reason=fault)
    else:
        show(f"wrong: {fault}" if fault else "valid")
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
