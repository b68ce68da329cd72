"""A second solution, given a first: nearly always it differs only in a block or two of cells.

A block can be turned where it lies if its outline then shows the same colours. Two blocks with the
same outline can change places. Both are found by filing every small block under its outline.
"""

from collections.abc import Iterator
from itertools import chain, product
from typing import NamedTuple, Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import Board
from jigsaw_sat.errors import JigsawError
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.enumeration import Listing
from jigsaw_sat.questions.preparation import reduced, resuming
from jigsaw_sat.running import driver
from jigsaw_sat.running.session import start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import in_rows, moved_grid


class _Block(NamedTuple):
    """A rectangle of the board, as it looks when the board has been given so many turns."""

    tiles: tuple[int, ...]
    cells: tuple[int, ...]
    turn: int


def other_solution(solution: Solution, **options: Unpack[Options]) -> Solution | None:
    """Another solution of the same puzzle, or None if there is none. Raises Undecided."""
    session = start_session(**options)
    with session.deadline:
        compiled = CompiledPuzzle(solution.puzzle)
        board = compiled.catalogue.board(solution)
        same = set(compiled.symmetry.images(board))
        for other in _rearrangements(compiled, board):
            if other not in same and compiled.whole.accepts(other):
                return compiled.solution(other, None)
        with resuming(session, compiled, "list") as (symmetry, checkpoint):
            instance = reduced(session, compiled, symmetry)
            task = Listing(instance, symmetry, 2, next(filter(instance.admits, sorted(same))))
            found = list(driver.results(session, task, checkpoint))
        return next((compiled.solution(other, name) for name, other in found), None)


def has_other_at_hand(solution: Solution, seconds_spent: float) -> bool:
    """Whether a second solution turns up in a small share of the time that the first took."""
    seconds = max(tuning.SECOND_LOOK_SHARE * seconds_spent, tuning.LEAST_SECOND_LOOK_SECONDS)
    seconds = min(seconds, tuning.MOST_SECOND_LOOK_SECONDS)
    try:
        return other_solution(solution, timeout=seconds, jobs=1) is not None
    except JigsawError:  # the time was too short, most likely
        return False


def _rearrangements(compiled: CompiledPuzzle, board: Board) -> Iterator[Board]:
    """Boards with a block turned or two exchanged. Some may break a rule other than the seams'."""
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
        filed: dict[tuple[int, ...], _Block] = {}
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
                if (first := filed.setdefault(outline, this)).tiles != this.tiles:
                    check_time()
                    yield _exchanged(compiled, board, first, this)


def _exchanged(compiled: CompiledPuzzle, board: Board, one: _Block, other: _Block) -> Board:
    """The board with two blocks exchanged. One block, seen in two turns, is turned in place."""
    changed = list(board)
    for target, source in ((one, other), (other, one)):
        for cell, tile in zip(target.cells, source.tiles, strict=True):
            changed[cell] = compiled.symmetry.moved_tile(tile, -target.turn % 4)
    return tuple(changed)
