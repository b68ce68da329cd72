"""One solution, or each in turn."""

from collections.abc import Generator
from contextlib import closing
from typing import Unpack

from jigsaw_sat.errors import Impossible
from jigsaw_sat.problem import Problem
from jigsaw_sat.puzzle import Puzzle
from jigsaw_sat.search.hints import with_order_hint
from jigsaw_sat.search.inquiry import distinct_boards, first_boards, require_unsplit
from jigsaw_sat.search.session import Options, Session
from jigsaw_sat.solution import Solution


def solve(puzzle: Puzzle, **options: Unpack[Options]) -> Solution:
    """A verified solution. Raises Impossible, with the reason, or Undecided."""
    session = Session(**options)
    problem = Problem(puzzle, session.poll, one_board=session.checkpoint is None)
    try:
        [(backend, board)] = first_boards(session, problem, 1)
    except Impossible as error:
        raise Impossible(with_order_hint(error.reason, puzzle, session)) from None
    return problem.solution(board, backend)


def solutions(puzzle: Puzzle, **options: Unpack[Options]) -> Generator[Solution, None, None]:
    """Each solution once, found as it is asked for. A board's own turns are not repeated.

    The time limit runs from the first `next`. Closing the iterator ends any workers.
    """
    session = Session(**options)
    require_unsplit(session, "listing every solution")
    problem = Problem(puzzle, session.poll)
    try:
        instance = session.reduce(problem, problem.symmetry)
    except Impossible:
        return
    with closing(distinct_boards(session, instance, problem.symmetry, None)) as found:
        for backend, board in found:
            yield problem.solution(board, backend)
