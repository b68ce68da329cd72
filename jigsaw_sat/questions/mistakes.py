"""The searches with which `formats/guessing/hindsight.py` explains an impossible puzzle."""

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.errors import Impossible, InvalidPuzzle, Undecided
from jigsaw_sat.formats.guessing import hindsight
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.questions.listing import first_boards
from jigsaw_sat.running.session import start_session


def with_hint(reason: str, puzzle: Puzzle) -> str:
    return hindsight.with_hint(reason, puzzle, _is_solvable)


def repairs(puzzle: Puzzle) -> list[str]:
    return hindsight.repairs(puzzle, _is_solvable)


def _is_solvable(puzzle: Puzzle, seconds: float) -> bool | None:
    session = start_session(timeout=seconds, jobs=1).leader_only()  # a hint is not worth a race
    try:
        with session.deadline:
            return bool(first_boards(session, CompiledPuzzle(puzzle), 1))
    except Impossible:
        return False
    except (Undecided, InvalidPuzzle):
        return None
