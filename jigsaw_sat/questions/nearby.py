"""Finding a second solution, given a first. Nearly always they differ in only a block or two.

A block of cells can be turned where it lies if its outline then shows the same colours. Two blocks
with the same outline can change places. Both are found by indexing every small block by its
outline.
"""

import math
from collections.abc import Iterator
from itertools import chain, islice, product
from typing import NamedTuple, Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.compiler.symmetry import Symmetry
from jigsaw_sat.errors import JigsawError
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.enumeration import Listing
from jigsaw_sat.questions.incumbent import briefly
from jigsaw_sat.questions.preparation import reduced, resuming
from jigsaw_sat.running import driver
from jigsaw_sat.running.session import Session, start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import in_rows, moved_grid


class _Block(NamedTuple):
    """A rectangle of cells and their tiles, seen after `turn` quarter turns of the board."""

    tiles: tuple[int, ...]
    cells: tuple[int, ...]
    turn: int


def other_solution(solution: Solution, **options: Unpack[Options]) -> Solution | None:
    """Return another solution of the same puzzle, or None if there is none.

    Small rearrangements are tried before a full search. Raise Undecided if time runs out.
    """
    session = start_session(**options)
    with session.deadline:
        compiled = CompiledPuzzle(solution.puzzle)
        board = compiled.catalogue.board(solution)
        for other in _nearby(compiled, board):
            return compiled.solution(other, None)
        with resuming(session, compiled, "list") as (symmetry, checkpoint):
            task = _beyond(board, reduced(session, compiled, symmetry), symmetry, 1)
            found = list(driver.results(session, task, checkpoint))
        return next((compiled.solution(other, name) for name, other in found), None)


def sampled_others(
    session: Session, compiled: CompiledPuzzle, board: Board, most: int
) -> tuple[list[Board], bool]:
    """Return some solutions other than the board's, and whether they are known to be all.

    There is at least one if any exists, and up to `most` if they come cheaply. Each is turned as a
    whole to agree best with the board.
    """
    symmetry, found, is_all = compiled.symmetry, list[Board](), False
    instance = reduced(session, compiled, symmetry)
    work = tuning.SAMPLING_WORK + tuning.FIRST_SOLVE_WORK_PER_CELL * instance.cells
    with briefly(session, math.inf, work) as brief:
        task = _beyond(board, instance, symmetry, most)
        found.extend(it for _, it in driver.results(brief, task))
        is_all = not task.settled
    if not is_all:
        found += islice(_nearby(compiled, board), most - len(found))
    if not (found or is_all):
        found += (it for _, it in driver.results(session, _beyond(board, instance, symmetry, 1)))
    return [symmetry.aligned(it, board) for it in found], is_all or not found


def _beyond(board: Board, instance: Instance, symmetry: Symmetry, others: int) -> Listing:
    """Return the task of finding so many solutions besides that of `board`."""
    known = next(filter(instance.admits, sorted(symmetry.images(board))))
    return Listing(instance, symmetry, 1 + others, known)


def _nearby(compiled: CompiledPuzzle, board: Board) -> Iterator[Board]:
    """Yield boards of other solutions, which differ from this one in a small block or two."""
    seen = set(compiled.symmetry.images(board))
    for other in _rearrangements(compiled, board):
        if other not in seen and compiled.whole.accepts(other):
            seen.add(other)
            yield other


def finds_other_quickly(solution: Solution, seconds_spent: float) -> bool:
    """Return whether a brief search finds a second solution.

    The search gets a small share of the `seconds_spent` on finding the first.
    """
    seconds = max(tuning.OTHER_SOLUTION_SHARE * seconds_spent, tuning.LEAST_OTHER_SOLUTION_SECONDS)
    seconds = min(seconds, tuning.MOST_OTHER_SOLUTION_SECONDS)
    try:
        return other_solution(solution, timeout=seconds, jobs=1) is not None
    except JigsawError:  # the time was too short, most likely
        return False


def _rearrangements(compiled: CompiledPuzzle, board: Board) -> Iterator[Board]:
    """Yield variants of the board with one small block turned, or two exchanged.

    Their seams all fit, but some may break another rule.
    """
    instance, turns = compiled.whole, range(1 if compiled.puzzle.moves == "fixed" else 4)
    north, east, south, west = instance.colours
    # The board after each turn, as tiles and as the cells that they came from.
    cells = [moved_grid(in_rows(range(instance.cells), instance.columns), turn) for turn in turns]
    tiles = [
        [[compiled.symmetry.moved_tile(board[cell], turn) for cell in row] for row in grid]
        for turn, grid in zip(turns, cells, strict=True)
    ]
    sides = range(1, tuning.NEARBY_BLOCK + 1)
    for high, wide in sorted(product(sides, sides), key=sum):
        by_outline: dict[tuple[int, ...], _Block] = {}
        for turn in turns:
            check_time()
            grid = tiles[turn]
            for top, left in product(range(len(grid) - high + 1), range(len(grid[0]) - wide + 1)):
                block = [row[left : left + wide] for row in grid[top : top + high]]
                outline = (
                    *(north[tile] for tile in block[0]),
                    *(south[tile] for tile in block[-1]),
                    *(colour for row in block for colour in (west[row[0]], east[row[-1]])),
                )
                where = [row[left : left + wide] for row in cells[turn][top : top + high]]
                this = _Block(tuple(chain(*block)), tuple(chain(*where)), turn)
                if (first := by_outline.setdefault(outline, this)).tiles != this.tiles:
                    check_time()
                    yield _exchanged(compiled, board, first, this)


def _exchanged(compiled: CompiledPuzzle, board: Board, one: _Block, other: _Block) -> Board:
    """Return the board with two blocks exchanged.

    If they are the same cells seen in two turns, the block is turned in place.
    """
    changed = list(board)
    for target, source in ((one, other), (other, one)):
        for cell, tile in zip(target.cells, source.tiles, strict=True):
            changed[cell] = compiled.symmetry.moved_tile(tile, -target.turn % 4)
    return tuple(changed)
