"""Whether a puzzle is unique, where it is not, and which pins would make it so."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal, Unpack

from jigsaw_sat.errors import Impossible
from jigsaw_sat.instance import Board
from jigsaw_sat.pieces import Pin
from jigsaw_sat.problem import Problem
from jigsaw_sat.puzzle import Puzzle
from jigsaw_sat.search.hints import with_order_hint
from jigsaw_sat.search.inquiry import distinct_boards, first_boards, require_unsplit
from jigsaw_sat.search.session import Options, Session
from jigsaw_sat.solution import Solution
from jigsaw_sat.symmetry import Symmetry

# (row, column), from 0.
Cell = tuple[int, int]

# How many solutions guide the choice of a piece to hold, or of a pin.
_SAMPLE = 12


@dataclass(frozen=True)
class Verdict:
    status: Literal["unique", "ambiguous", "impossible"]
    # None, the one, or two: the second turned as a whole to agree best with the first.
    solutions: tuple[Solution, ...] = ()
    differing: tuple[Cell, ...] = ()
    # Rings of piece numbers: each gives its place to the next. One alone only turns.
    trades: tuple[tuple[int, ...], ...] = ()
    reason: str | None = None


def check(puzzle: Puzzle, **options: Unpack[Options]) -> Verdict:
    """Search until a second solution turns up, or none can. Raises Undecided."""
    session = Session(**options)
    problem = Problem(puzzle, session.poll)
    try:
        found = first_boards(session, problem, 2)
    except Impossible as error:
        return Verdict("impossible", reason=with_order_hint(error.reason, puzzle, session))
    backend, board = found[0]
    first = problem.solution(board, backend)
    if len(found) == 1:
        return Verdict("unique", (first,))
    backend, other = found[1][0], problem.symmetry.aligned(found[1][1], board)
    placements = enumerate(chain(*first.grid))
    same = {cell: placed for cell, placed in placements if board[cell] == other[cell]}
    second = problem.solution(other, backend, same)
    differing = _as_cells(puzzle, _differences(board, other))
    return Verdict("ambiguous", (first, second), differing, _trades(first, second, differing))


def ambiguous_cells(solution: Solution, **options: Unpack[Options]) -> tuple[Cell, ...]:
    """The cells in which some solution differs from this one. Raises Undecided.

    If the whole board may turn, solutions are compared with one piece lying the same way in all:
    a piece that seldom moves. It takes at most one search for each cell.
    """
    session = Session(**options)
    require_unsplit(session, "mapping the ambiguous cells")
    problem = Problem(solution.puzzle, session.poll)
    board, symmetry = problem.catalogue.board(solution), problem.symmetry
    others = [
        symmetry.aligned(found, board) for _, found in first_boards(session, problem, _SAMPLE)
    ]
    moves = Counter(chain.from_iterable(_differences(board, other) for other in others))
    if len(others) < _SAMPLE:
        return _as_cells(problem.puzzle, sorted(moves))

    kind_of = problem.whole.kind_of
    holdable = [cell for cell, tile in enumerate(board) if symmetry.breaks_fully(kind_of[tile])]
    if not holdable and len(symmetry.moves) > 1:  # no piece tells the board's turns apart
        instance = session.reduce(problem, symmetry)
        with closing(distinct_boards(session, instance, symmetry, None)) as everything:
            for _, found in everything:
                moves.update(_differences(board, symmetry.aligned(found, board)))
                if len(moves) == len(board):
                    break
        return _as_cells(problem.puzzle, sorted(moves))

    if len(symmetry.moves) > 1:
        held = min(holdable, key=lambda cell: (moves[cell], len(problem.whole.neighbours(cell))))
        symmetry = Symmetry(problem.catalogue, problem.whole, [board[held]])
    kept = (image for other in others for image in symmetry.images(other))
    known = [image for image in kept if symmetry.is_searched(image)]
    return _as_cells(problem.puzzle, _unsettled(session, problem, symmetry, board, known))


def suggest_pins(solution: Solution, **options: Unpack[Options]) -> tuple[Pin, ...]:
    """Pins that leave only this solution, none of them needless. Raises Undecided."""
    session = Session(**options)
    require_unsplit(session, "suggesting pins")
    puzzle = solution.puzzle
    placements = list(chain(*solution.grid))

    def pin(cell: int) -> Pin:
        placed, (row, column) = placements[cell], divmod(cell, puzzle.columns)
        return Pin(placed.number, row + 1, column + 1, placed.turns, placed.flipped)

    def rivals(cells: Sequence[int], enough: int) -> list[list[int]]:
        """For some other solutions under these pins, the cells that would rule each out."""
        problem = Problem(replace(puzzle, pins=(*puzzle.pins, *map(pin, cells))), session.poll)
        board = problem.catalogue.board(solution)
        others = (
            problem.symmetry.aligned(b, board) for _, b in first_boards(session, problem, enough)
        )
        return [cells for other in others if (cells := _differences(board, other))]

    pinned: list[int] = []
    while found := rivals(pinned, _SAMPLE):
        pinned.append(Counter(chain(*found)).most_common(1)[0][0])
    for cell in pinned[:-1]:
        fewer = [other for other in pinned if other != cell]
        if not rivals(fewer, 2):
            pinned = fewer
    return tuple(map(pin, sorted(pinned)))


def _unsettled(
    session: Session, problem: Problem, symmetry: Symmetry, board: Board, known: Sequence[Board]
) -> list[int]:
    """Ask of each cell not yet seen to differ: is there a board with another tile there?"""
    instance = session.reduce(problem, symmetry)
    differing = {cell for other in known for cell in _differences(board, other)}
    for cell, tile in enumerate(board):
        others = set(instance.candidates(cell)) - {tile}
        if cell in differing or not others:
            continue
        found = list(distinct_boards(session, instance.narrowed({cell: others}), symmetry, 1))
        if found:
            differing.update(_differences(board, found[0][1]))
        else:  # settled, which makes each later search easier
            instance = instance.narrowed({cell: [tile]})
    return sorted(differing)


def _differences(one: Board, other: Board) -> list[int]:
    return [cell for cell, tile in enumerate(one) if tile != other[cell]]


def _as_cells(puzzle: Puzzle, cells: Sequence[int]) -> tuple[Cell, ...]:
    return tuple(divmod(cell, puzzle.columns) for cell in cells)


def _trades(
    first: Solution, second: Solution, cells: Sequence[Cell]
) -> tuple[tuple[int, ...], ...]:
    successor = {first.grid[r][c].number: second.grid[r][c].number for r, c in cells}

    def ring(number: int) -> Iterator[int]:
        while number in successor:
            yield number
            number = successor.pop(number)

    return tuple(filter(None, (tuple(ring(number)) for number in sorted(successor))))
