"""Where a puzzle is ambiguous: the cells in which its solutions differ."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, product
from typing import Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import Board, differences
from jigsaw_sat.compiler.symmetry import Symmetry
from jigsaw_sat.model.solution import Solution, verify
from jigsaw_sat.questions.enumeration import Listing
from jigsaw_sat.questions.nearby import sampled_others
from jigsaw_sat.questions.preparation import reduced
from jigsaw_sat.running import driver
from jigsaw_sat.running.session import Session, start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support import tuning
from jigsaw_sat.support.geometry import Cell


def ambiguous_cells(solution: Solution, **options: Unpack[Options]) -> tuple[Cell, ...]:
    """Return the cells in which some other solution differs from this one.

    If the whole board may turn, solutions are compared with one piece lying the same way in all: a
    piece that seldom moves. It takes at most one search for each cell. Raise Undecided if time runs
    out.
    """
    session = start_session(**options)
    session.settings.require_unsplit("mapping the ambiguous cells")
    verify(solution.puzzle, solution)
    cells = list(product(range(solution.rows), range(solution.columns)))
    with session.deadline:
        settled = set(settled_cells(solution, session, cells))
    return tuple(cell for cell in cells if cell not in settled)


def settled_cells(solution: Solution, session: Session, cells: Sequence[Cell]) -> Iterator[Cell]:
    """Yield those of `cells` that hold the same tile in every solution, as each is proved."""
    columns = solution.columns
    numbers = [row * columns + column for row, column in cells]
    return (divmod(cell, columns) for cell in _settled(solution, session, numbers))


def _settled(solution: Solution, session: Session, cells: Sequence[int]) -> Iterable[int]:
    """Return those of the numbered `cells` that are the same in every solution (the backbone).

    A sample of solutions comes first, and is enough if it turns out to be all of them.
    """
    compiled = CompiledPuzzle(solution.puzzle)
    board, symmetry = compiled.catalogue.board(solution), compiled.symmetry
    others, is_all = sampled_others(session, compiled, board, tuning.SAMPLED_SOLUTIONS)
    moves = Counter(chain.from_iterable(differences(board, other) for other in others))
    if is_all:
        return [cell for cell in cells if cell not in moves]

    kind_of = compiled.whole.kind_of
    holdable = [cell for cell, tile in enumerate(board) if symmetry.breaks_fully(kind_of[tile])]
    if not holdable and len(symmetry.moves) > 1:  # no piece tells the board's turns apart
        instance = reduced(session, compiled, symmetry)
        with closing(driver.results(session, Listing(instance, symmetry))) as everything:
            for _, found in everything:
                moves.update(differences(board, symmetry.aligned(found, board)))
                if len(moves) == len(board):
                    break
        return [cell for cell in cells if cell not in moves]

    if len(symmetry.moves) > 1:
        held = min(holdable, key=lambda cell: (moves[cell], len(compiled.whole.neighbours(cell))))
        symmetry = Symmetry(compiled.catalogue, compiled.whole, [board[held]])
    kept = (image for other in others for image in symmetry.images(other))
    known = [image for image in kept if symmetry.is_searched(image)]
    return _unvaried(session, compiled, symmetry, board, known, cells)


def _unvaried(
    session: Session,
    compiled: CompiledPuzzle,
    symmetry: Symmetry,
    board: Board,
    known: Sequence[Board],
    cells: Sequence[int],
) -> Iterator[int]:
    """Yield those of `cells` in which every board has the same tile as `board`.

    Each cell takes one search for a board with another tile there, unless one of the `known`
    boards, or one found since, already differs in it.
    """
    instance = reduced(session, compiled, symmetry)
    differing = {cell for other in known for cell in differences(board, other)}
    for cell in (cell for cell in cells if cell not in differing):
        others = set(instance.candidates(cell)) - {board[cell]}
        task = Listing(instance.narrowed({cell: others}), symmetry, 1)
        if others and (found := list(driver.results(session, task))):
            differing.update(differences(board, found[0][1]))
        else:  # settled, which makes each later search easier
            instance = instance.narrowed({cell: [board[cell]]})
            yield cell
