"""A short search, which tells whether one reading of a file has a board."""

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.errors import Impossible, JigsawError
from jigsaw_sat.extension.backend import Run
from jigsaw_sat.extension.registry import general_backends
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline, check_time


def has_board(puzzle: Puzzle, seconds: float = tuning.MISTAKE_SECONDS) -> bool | None:
    """Return whether the puzzle has a solution, or None if a search of `seconds` can't tell."""
    try:
        with Deadline(seconds):
            compiled = CompiledPuzzle(puzzle)
            instance = compiled.reduced(compiled.symmetry, with_presolve=True)
            for backend in general_backends():
                able = backend.abilities
                if able.find and able.stop and able.complete and instance.features <= able.features:
                    return next(iter(backend.boards(instance, Run(check_time))), None) is not None
    except Impossible:
        return False
    except JigsawError:
        pass
    return None
