"""Whether a puzzle is unique, ambiguous or impossible."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Literal, NoReturn, Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import differences
from jigsaw_sat.errors import Impossible
from jigsaw_sat.formats.inference.mistakes import repairs, with_hint
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import REUSE
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.enumeration import first_boards
from jigsaw_sat.running.session import Session, start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support.geometry import Cell
from jigsaw_sat.support.text import plural


@dataclass(frozen=True)
class Verdict:
    """The result of `check`: whether a puzzle is unique, ambiguous or impossible, and why."""

    status: Literal["unique", "ambiguous", "impossible"]
    # There are none, one or two. A second is turned as a whole to agree best with the first.
    solutions: tuple[Solution, ...] = ()
    differing: tuple[Cell, ...] = ()
    # Rings of piece numbers, in which each piece gives its place to the next.
    # A ring of one is a piece that stays in its place, and is turned there.
    trades: tuple[tuple[int, ...], ...] = ()
    reason: str | None = None
    _puzzle: Puzzle | None = field(default=None, compare=False)

    @cached_property
    def repairs(self) -> tuple[str, ...]:
        """The changes of one label that would each make an impossible piece list solvable.

        They are looked for when this is first read, for up to two seconds.
        """
        return tuple(repairs(self._puzzle)) if self._puzzle else ()

    def __bool__(self) -> NoReturn:
        raise TypeError('a Verdict is neither true nor false: compare its status with "unique"')

    def __repr__(self) -> str:
        detail = f", in {plural(len(self.differing), 'cell')}" if self.differing else ""
        reason = f", as {self.reason[:200]}" if self.reason else ""
        return f"<Verdict: {self.status}{detail}{reason}>"

    def _repr_svg_(self) -> str | None:
        from jigsaw_sat.render.svg import to_svg

        is_shown = self.solutions and self.solutions[0].puzzle._is_drawable
        return to_svg(self.solutions, self.differing) if is_shown else None


def check(puzzle: Puzzle, **options: Unpack[Options]) -> Verdict:
    """Return whether the puzzle is unique, ambiguous or impossible, as a Verdict.

    It searches until a second solution turns up, or none can. Raise Undecided if time runs out.
    """
    session = start_session(**options)
    with session.deadline:
        return _verdict(puzzle, session)


def _verdict(puzzle: Puzzle, session: Session) -> Verdict:
    """Search for up to two solutions, and return the Verdict that they give."""
    compiled = CompiledPuzzle(puzzle)
    try:
        found = first_boards(session, compiled, 2)
    except Impossible as error:
        return Verdict("impossible", reason=with_hint(error.reason, puzzle), _puzzle=puzzle)
    backend, board = found[0]
    first = compiled.solution(board, backend)
    if len(found) == 1:
        return Verdict("unique", (first,))
    backend, other = found[1][0], compiled.symmetry.aligned(found[1][1], board)
    placements = enumerate(chain(*first.grid))
    same = {cell: placed for cell, placed in placements if board[cell] == other[cell]}
    second = compiled.solution(other, backend, same)
    differing = tuple(divmod(cell, puzzle.columns) for cell in differences(board, other))
    return Verdict("ambiguous", (first, second), differing, _trades(first, second, differing))


def _trades(
    first: Solution, second: Solution, cells: Sequence[Cell]
) -> tuple[tuple[int, ...], ...]:
    """Return the cycles of piece numbers that trade places in `cells` between two solutions.

    A spare piece or a hole makes an open chain, which is left out.
    """
    pairs = ((first.grid[r][c], second.grid[r][c]) for r, c in cells)
    successor = {one.number: other.number for one, other in pairs if one and other}
    rings = []
    for start in [] if first.puzzle.supply == REUSE else sorted(successor):
        ring = [start]
        while ring[-1] in successor:
            ring.append(successor.pop(ring[-1]))
        if len(ring) > 1 and ring.pop() == start:
            rings.append(tuple(ring))
    return tuple(rings)
