"""A DRAT proof that a puzzle is impossible, for a checker that need not trust any solver."""

from collections.abc import Iterator
from os import PathLike, fspath
from typing import Any, Unpack

from jigsaw_sat.cnf.dimacs import write_dimacs
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.errors import Impossible
from jigsaw_sat.extension.backend import Backend, Run
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.running import driver
from jigsaw_sat.running.session import Options, Session
from jigsaw_sat.running.task import Task
from jigsaw_sat.support.files import whole_file


def prove(puzzle: Puzzle, path: str | PathLike[str], **options: Unpack[Options]) -> bool:
    """Write a proof to `path` and its formula to `path`.cnf; or return False, if it is solvable."""
    session = Session(**options)
    session.require_unsplit("a proof")
    session.keep_backends_that("prove", "write a proof")
    with session.deadline:
        compiled = CompiledPuzzle(puzzle)
        try:
            instance = session.reduce(compiled, compiled.symmetry)
        except Impossible:
            # A formula that holds only our own conclusion would prove nothing.
            instance = compiled.broken(compiled.symmetry)
        [(_, lines)] = driver.results(session, Proving(instance, compiled.symmetry))
        if lines is None:
            return False
        with whole_file(path) as proof, whole_file(f"{fspath(path)}.cnf") as formula:
            write_dimacs(compiled, instance, formula)
            proof.writelines(f"{line}\n" for line in lines)
    return True


class Proving(Task):
    """Its one result is a refutation's lines, or None. It is one solver's work, so has no parts."""

    exhaustive = True

    def search(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Any]:
        yield backend.prove(instance, run)

    def merge(self, result: Any) -> bool:
        return True
