"""A hint for someone who has laid some pieces: one piece more, or the pieces to take back."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.errors import Impossible
from jigsaw_sat.formats.inference.mistakes import with_hint
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.model.puzzle import Puzzle, require_puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.ambiguity import settled_cells
from jigsaw_sat.questions.enumeration import first_boards
from jigsaw_sat.running.session import Session, start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support.deadline import TimeUp


@dataclass(frozen=True)
class Hint:
    """The result of `hint`: the next piece to lay, or the pieces to take back."""

    # The next piece. It is None if the board is full, or if pieces must be taken back.
    pin: Pin | None = None
    # Whether every solution has it so. None says that the time was too short to tell.
    forced: bool | None = False
    # If the pins lead to no solution: pins to take back so that they do. No fewer of them will do.
    take_back: tuple[Pin, ...] = ()


def hint(puzzle: Puzzle, *, given: Collection[Pin] = (), **options: Unpack[Options]) -> Hint:
    """Return the next piece to lay, or which laid pieces to take back to reach a solution.

    The puzzle's pins are the pieces laid. Those in `given` are clues, and are never taken back.
    Raise Impossible if no taking back helps, and Undecided if time runs out.
    """
    require_puzzle(puzzle)
    session = start_session(**options)
    session.settings.require_unsplit("a hint")
    laid = list(dict.fromkeys(pin for pin in puzzle.pins if pin not in given))

    def solved(pins: Sequence[Pin]) -> Solution:
        """Return a solution that keeps the clues and these pins, or raise Impossible."""
        compiled = CompiledPuzzle(replace(puzzle, pins=(*given, *pins)))
        [(backend, board)] = first_boards(session, compiled, 1)
        return compiled.solution(board, backend)

    def is_sound(pins: Sequence[Pin]) -> bool:
        """Return whether some solution keeps the clues and these pins."""
        with suppress(Impossible):
            return bool(solved(pins))
        return False

    def refused(pins: Sequence[Pin]) -> list[Pin]:
        """Lay the pins one by one, and return those that the ones kept before them rule out."""
        kept: list[Pin] = []
        for pin in pins:
            if is_sound([*kept, pin]):
                kept.append(pin)
        return [pin for pin in laid if pin not in kept]

    with session.deadline:
        with suppress(Impossible):
            return _next_piece(solved(laid), session)
        try:
            solved([])
        except Impossible as error:
            raise Impossible(with_hint(error.reason, replace(puzzle, pins=tuple(given)))) from None
        for pin in reversed(laid):
            if is_sound([other for other in laid if other != pin]):
                return Hint(take_back=(pin,))
        fewest = min(refused(laid), refused(laid[::-1]), key=len)
        return Hint(take_back=tuple(fewest))


def _next_piece(solution: Solution, session: Session) -> Hint:
    """Return a hint to lay one more piece of the solution: a forced one, if there is any.

    Cells beside the pieces already laid come first.
    """
    laid = {(pin.row - 1, pin.column - 1) for pin in solution.puzzle.pins}
    free = {
        (row, column): Pin(placed.number, row + 1, column + 1, placed.turns, placed.flipped)
        for row, placements in enumerate(solution.grid)
        for column, placed in enumerate(placements)
        if placed and (row, column) not in laid
    }

    def neighbours_laid(cell: tuple[int, int]) -> int:
        return sum(
            (cell[0] + r, cell[1] + c) in laid for r, c in ((0, 1), (1, 0), (0, -1), (-1, 0))
        )

    cells = sorted(free, key=neighbours_laid, reverse=True)
    if not cells:
        return Hint()
    try:
        forced = next(settled_cells(solution, session, cells), None)
    except TimeUp:
        return Hint(free[cells[0]], None)
    return Hint(free[forced or cells[0]], forced is not None)
