"""Whether a puzzle is unique, where it is not, and which pins would make it so."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Literal, Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import Board
from jigsaw_sat.compiler.symmetry import Symmetry
from jigsaw_sat.errors import Impossible
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import REUSE
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.listing import Listing, first_boards
from jigsaw_sat.questions.mistakes import with_hint
from jigsaw_sat.running import driver
from jigsaw_sat.running.session import Options, Session
from jigsaw_sat.support import tuning
from jigsaw_sat.support.text import plural

# (row, column), from 0.
Cell = tuple[int, int]


@dataclass(frozen=True)
class Verdict:
    status: Literal["unique", "ambiguous", "impossible"]
    # None, the one, or two: the second turned as a whole to agree best with the first.
    solutions: tuple[Solution, ...] = ()
    differing: tuple[Cell, ...] = ()
    # Rings of piece numbers: each gives its place to the next. One alone only turns.
    trades: tuple[tuple[int, ...], ...] = ()
    reason: str | None = None

    def __repr__(self) -> str:
        detail = f", in {plural(len(self.differing), 'cell')}" if self.differing else ""
        return (
            f"<Verdict: {self.status}{detail}{f', as {self.reason[:200]}' if self.reason else ''}>"
        )

    def _repr_svg_(self) -> str | None:
        from jigsaw_sat.render.svg import to_svg

        is_shown = self.solutions and self.solutions[0].puzzle._is_drawable
        return to_svg(self.solutions, self.differing) if is_shown else None


def check(puzzle: Puzzle, **options: Unpack[Options]) -> Verdict:
    """Search until a second solution turns up, or none can. Raises Undecided."""
    session = Session(**options)
    with session.deadline:
        return _verdict(puzzle, session)


def _verdict(puzzle: Puzzle, session: Session) -> Verdict:
    compiled = CompiledPuzzle(puzzle)
    try:
        found = first_boards(session, compiled, 2)
    except Impossible as error:
        return Verdict("impossible", reason=with_hint(error.reason, puzzle))
    backend, board = found[0]
    first = compiled.solution(board, backend)
    if len(found) == 1:
        return Verdict("unique", (first,))
    backend, other = found[1][0], compiled.symmetry.aligned(found[1][1], board)
    placements = enumerate(chain(*first.grid))
    same = {cell: placed for cell, placed in placements if board[cell] == other[cell]}
    second = compiled.solution(other, backend, same)
    differing = _as_cells(puzzle, _differences(board, other))
    return Verdict("ambiguous", (first, second), differing, _trades(first, second, differing))


def ambiguous_cells(solution: Solution, **options: Unpack[Options]) -> tuple[Cell, ...]:
    """The cells in which some solution differs from this one. Raises Undecided.

    If the whole board may turn, solutions are compared with one piece lying the same way in all:
    a piece that seldom moves. It takes at most one search for each cell.
    """
    session = Session(**options)
    session.require_unsplit("mapping the ambiguous cells")
    cells = list(product(range(solution.rows), range(solution.columns)))
    with session.deadline:
        settled = set(settled_cells(solution, session, cells))
    return tuple(cell for cell in cells if cell not in settled)


def settled_cells(solution: Solution, session: Session, cells: Sequence[Cell]) -> Iterator[Cell]:
    """Those of the cells in which no solution differs from this one, each as it is found."""
    columns = solution.columns
    numbers = [row * columns + column for row, column in cells]
    return (divmod(cell, columns) for cell in _settled(solution, session, numbers))


def _settled(solution: Solution, session: Session, cells: Sequence[int]) -> Iterable[int]:
    compiled = CompiledPuzzle(solution.puzzle)
    board, symmetry = compiled.catalogue.board(solution), compiled.symmetry
    others = [
        symmetry.aligned(found, board)
        for _, found in first_boards(session, compiled, tuning.SAMPLED_SOLUTIONS)
    ]
    moves = Counter(chain.from_iterable(_differences(board, other) for other in others))
    if len(others) < tuning.SAMPLED_SOLUTIONS:
        return [cell for cell in cells if cell not in moves]

    kind_of = compiled.whole.kind_of
    holdable = [cell for cell, tile in enumerate(board) if symmetry.breaks_fully(kind_of[tile])]
    if not holdable and len(symmetry.moves) > 1:  # no piece tells the board's turns apart
        instance = session.reduce(compiled, symmetry)
        with closing(driver.results(session, Listing(instance, symmetry))) as everything:
            for _, found in everything:
                moves.update(_differences(board, symmetry.aligned(found, board)))
                if len(moves) == len(board):
                    break
        return [cell for cell in cells if cell not in moves]

    if len(symmetry.moves) > 1:
        held = min(holdable, key=lambda cell: (moves[cell], len(compiled.whole.neighbours(cell))))
        symmetry = Symmetry(compiled.catalogue, compiled.whole, [board[held]])
    kept = (image for other in others for image in symmetry.images(other))
    known = [image for image in kept if symmetry.is_searched(image)]
    return _unvaried(session, compiled, symmetry, board, known, cells)


def suggest_pins(solution: Solution, **options: Unpack[Options]) -> tuple[Pin, ...]:
    """Pins that leave only this solution, none of them needless. Raises Undecided."""
    session = Session(**options)
    session.require_unsplit("suggesting pins")
    puzzle = solution.puzzle
    placements = list(chain(*solution.grid))

    def pin(cell: int) -> Pin:
        placed, (row, column) = placements[cell], divmod(cell, puzzle.columns)
        assert placed
        return Pin(placed.number, row + 1, column + 1, placed.turns, placed.flipped)

    def rivals(cells: Sequence[int], enough: int) -> list[list[int]]:
        """For some other solutions under these pins, the cells that would rule each out."""
        compiled = CompiledPuzzle(replace(puzzle, pins=(*puzzle.pins, *map(pin, cells))))
        board = compiled.catalogue.board(solution)
        others = (
            compiled.symmetry.aligned(b, board) for _, b in first_boards(session, compiled, enough)
        )
        differing = ([c for c in _differences(board, other) if placements[c]] for other in others)
        return list(filter(None, differing))

    pinned: list[int] = []
    with session.deadline:
        while found := rivals(pinned, tuning.SAMPLED_SOLUTIONS):
            pinned.append(Counter(chain(*found)).most_common(1)[0][0])
        for cell in pinned[:-1]:
            fewer = [other for other in pinned if other != cell]
            if not rivals(fewer, 2):
                pinned = fewer
    return tuple(map(pin, sorted(pinned)))


def _unvaried(
    session: Session,
    compiled: CompiledPuzzle,
    symmetry: Symmetry,
    board: Board,
    known: Sequence[Board],
    cells: Sequence[int],
) -> Iterator[int]:
    """Ask of each cell not yet seen to differ: is there a board with another tile there?"""
    instance = session.reduce(compiled, symmetry)
    differing = {cell for other in known for cell in _differences(board, other)}
    for cell in (cell for cell in cells if cell not in differing):
        others = set(instance.candidates(cell)) - {board[cell]}
        task = Listing(instance.narrowed({cell: others}), symmetry, 1)
        if others and (found := list(driver.results(session, task))):
            differing.update(_differences(board, found[0][1]))
        else:  # settled, which makes each later search easier
            instance = instance.narrowed({cell: [board[cell]]})
            yield cell


def _differences(one: Board, other: Board) -> list[int]:
    return [cell for cell, tile in enumerate(one) if tile != other[cell]]


def _as_cells(puzzle: Puzzle, cells: Sequence[int]) -> tuple[Cell, ...]:
    return tuple(divmod(cell, puzzle.columns) for cell in cells)


def _trades(
    first: Solution, second: Solution, cells: Sequence[Cell]
) -> tuple[tuple[int, ...], ...]:
    """Only closed rings are trades: a spare piece or a hole that moves in starts an open chain."""
    pairs = ((first.grid[r][c], second.grid[r][c]) for r, c in cells)
    successor = {one.number: other.number for one, other in pairs if one and other}
    rings = []
    for start in [] if first.puzzle.stock == REUSE else sorted(successor):
        ring = [start]
        while ring[-1] in successor:
            ring.append(successor.pop(ring[-1]))
        if len(ring) > 1 and ring.pop() == start:
            rings.append(tuple(ring))
    return tuple(rings)
