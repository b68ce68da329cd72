"""Finding one solution of a puzzle, or each in turn."""

from collections.abc import Generator
from contextlib import closing
from typing import Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.errors import Impossible, Undecided
from jigsaw_sat.formats.inference.mistakes import with_hint
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.enumeration import EXHAUSTED, Listing, first_boards
from jigsaw_sat.questions.preparation import reduced
from jigsaw_sat.running import driver
from jigsaw_sat.running.session import Session, start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support.wording import question


def solve(puzzle: Puzzle, **options: Unpack[Options]) -> Solution:
    """Return a verified solution of the puzzle.

    Raise Impossible, with the reason, if there is none, and Undecided if time runs out.
    """
    session = start_session(**options)
    with session.deadline:
        compiled = CompiledPuzzle(puzzle, one_board=session.settings.checkpoint is None)
        try:
            [(backend, board)] = first_boards(session, compiled, 1)
        except Impossible as error:
            raise Impossible(with_hint(error.reason, puzzle)) from None
        except Undecided as error:
            if not session.lineup.advice(compiled.whole):
                error.args = (f"{error}. {question('best')} finds a board with few mismatches",)
            raise
        return compiled.solution(board, backend)


def solutions(puzzle: Puzzle, **options: Unpack[Options]) -> Generator[Solution, None, None]:
    """Yield each solution once, searching only as it is asked for.

    Turns of the whole board are not repeated. The time limit runs from the first `next`. Closing
    the iterator ends any workers.
    """
    session = start_session(**options)
    yield from session.deadline.over(_listed(puzzle, session, explain=False))


def solve_all(puzzle: Puzzle, **options: Unpack[Options]) -> Generator[Solution, None, None]:
    """Yield each solution as `solutions` does, but raise Impossible if there is none."""
    session = start_session(**options)
    return session.deadline.over(_listed(puzzle, session, explain=True))


def _listed(puzzle: Puzzle, session: Session, explain: bool) -> Generator[Solution, None, None]:
    """Yield every solution. If there is none and `explain` is set, raise Impossible."""
    session.settings.require_unsplit("listing every solution")
    compiled = CompiledPuzzle(puzzle)
    try:
        task = Listing(reduced(session, compiled, compiled.symmetry), compiled.symmetry)
        with closing(driver.results(session, task)) as found:
            for backend, board in found:
                yield compiled.solution(board, backend)
        if not task.solutions:
            raise Impossible(EXHAUSTED)
    except Impossible as error:
        if explain:
            raise Impossible(with_hint(error.reason, puzzle)) from None
