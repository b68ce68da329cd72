"""A DRAT proof that a puzzle is impossible, for a checker that need not trust any solver."""

from contextlib import closing
from os import PathLike, fspath
from typing import Unpack

from jigsaw_sat.cnf.dimacs import write_dimacs
from jigsaw_sat.errors import Impossible
from jigsaw_sat.files import whole_file
from jigsaw_sat.problem import Problem
from jigsaw_sat.puzzle import Puzzle
from jigsaw_sat.search import strategy
from jigsaw_sat.search.inquiry import require_unsplit
from jigsaw_sat.search.session import Options, Session
from jigsaw_sat.search.tasks import Proving


def prove(puzzle: Puzzle, path: str | PathLike[str], **options: Unpack[Options]) -> bool:
    """Write a proof to `path` and its formula to `path`.cnf; or return False, if it is solvable."""
    session = Session(**options)
    require_unsplit(session, "a proof")
    session.keep_backends_that("prove", "write a proof")
    problem = Problem(puzzle, session.poll)
    try:
        instance = session.reduce(problem, problem.symmetry)
    except Impossible:
        # A formula that holds only our own conclusion would prove nothing.
        instance = problem.broken(problem.symmetry)
    with closing(strategy.run(session, Proving(instance, problem.symmetry))) as results:
        _, lines = next(results)
    if lines is None:
        return False
    with whole_file(path) as proof, whole_file(f"{fspath(path)}.cnf") as formula:
        write_dimacs(problem, instance, formula, session.poll)
        proof.writelines(f"{line}\n" for line in lines)
    return True
