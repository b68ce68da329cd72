"""The three counts."""

from contextlib import closing
from dataclasses import dataclass
from typing import Unpack

from jigsaw_sat.errors import Impossible, InvalidPuzzle, Undecided
from jigsaw_sat.problem import Problem
from jigsaw_sat.puzzle import Puzzle
from jigsaw_sat.search import strategy
from jigsaw_sat.search.hints import with_order_hint
from jigsaw_sat.search.inquiry import EXHAUSTED, resumed
from jigsaw_sat.search.session import Options, Session
from jigsaw_sat.search.tasks import Counting


@dataclass(frozen=True)
class Counts:
    """Lower bounds, unless `exact`. `reason` says why there are none, or why time ran out."""

    solutions: int
    boards: int
    arrangements: int
    exact: bool
    backend: str | None = None
    reason: str | None = None


def count(puzzle: Puzzle, *, limit: int | None = None, **options: Unpack[Options]) -> Counts:
    """Count up to `limit` solutions. Running out of time gives lower bounds, not an exception."""
    if limit is not None and limit < 1:
        raise InvalidPuzzle(f"the limit must be 1 or more, not {limit}")
    session = Session(**options)
    problem = backend = reason = None
    try:
        problem = Problem(puzzle, session.poll)
        with resumed(session, problem, "count") as (symmetry, checkpoint):
            try:
                instance = session.reduce(problem, symmetry)
            except Impossible as error:
                return Counts(0, 0, 0, True, None, with_order_hint(error.reason, puzzle, session))
            task = Counting(instance, symmetry, limit, problem.catalogue.upright_among_twins)
            with closing(strategy.run(session, task, checkpoint)) as results:
                backend, tally = next(results)
        exact = limit is None or tally.solutions < limit
        if limit is not None and not exact and task.is_uniform:
            tally = task.times(limit)  # the same answer however far a backend overshot
    except Undecided as error:
        if problem is None and session.seconds_left:
            raise  # it came from the caller's `match`
        tally, exact, reason = session.tally, False, str(error)
    if exact and not tally.solutions:
        reason = with_order_hint(EXHAUSTED, puzzle, session)
    each = problem.catalogue.arrangements_per_board() if problem and tally.weight else 0
    return Counts(tally.solutions, tally.boards, tally.weight * each, exact, backend, reason)
