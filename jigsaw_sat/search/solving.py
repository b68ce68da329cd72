"""One solution, or each in turn."""

from collections.abc import Generator
from contextlib import closing
from typing import Unpack

from jigsaw_sat.errors import Impossible
from jigsaw_sat.problem import Problem
from jigsaw_sat.puzzle import Puzzle
from jigsaw_sat.search.hints import with_order_hint
from jigsaw_sat.search.inquiry import EXHAUSTED, distinct_boards, first_boards, require_unsplit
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
    yield from _listed(puzzle, Session(**options))


def solve_all(puzzle: Puzzle, **options: Unpack[Options]) -> Generator[Solution, None, None]:
    """As `solutions`, but where there is none it raises Impossible, as `solve` does."""
    session = Session(**options)
    if reason := (yield from _listed(puzzle, session)):
        raise Impossible(with_order_hint(reason, puzzle, session))


def _listed(puzzle: Puzzle, session: Session) -> Generator[Solution, None, str | None]:
    """It returns the reason, if there is no solution."""
    require_unsplit(session, "listing every solution")
    problem = Problem(puzzle, session.poll)
    try:
        instance = session.reduce(problem, problem.symmetry)
    except Impossible as error:
        return error.reason
    reason: str | None = EXHAUSTED
    with closing(distinct_boards(session, instance, problem.symmetry, None)) as found:
        for backend, board in found:
            reason = None
            yield problem.solution(board, backend)
    return reason
