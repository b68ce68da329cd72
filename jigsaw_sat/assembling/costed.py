"""Conversions between the assembler's types and Puzzles, Solutions and Instances with costs."""

from collections.abc import Generator, Iterator
from weakref import WeakKeyDictionary

from jigsaw_sat.assembling.boards import boards, rejoined
from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.layout import Layout
from jigsaw_sat.assembling.outline import Grid, Pins
from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.model.costs import CostFit
from jigsaw_sat.model.grid import Placement
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.support.geometry import FLIPPED, MOVES, in_rows

_known: "WeakKeyDictionary[CostFit, Evidence]" = WeakKeyDictionary()


def evidence_of(puzzle: Puzzle) -> Evidence:
    """Return the evidence of a puzzle with costs. It is worked out only once."""
    fit = puzzle.fit
    assert isinstance(fit, CostFit)
    if fit not in _known:
        moves = MOVES[puzzle.moves]
        _known[fit] = Evidence(fit.table(), len(puzzle.pieces), moves, fit.flats, fit.extra)
    return _known[fit]


def pins_of(puzzle: Puzzle) -> Pins:
    return {
        (pin.row - 1, pin.column - 1): [
            (pin.piece - 1, move) for move in MOVES[puzzle.moves] if pin.move in (None, move)
        ]
        for pin in puzzle.pins
    }


def layout_of(solution: Solution) -> Layout:
    return {
        (row, column): (placed.number - 1, placed.move)
        for row, placements in enumerate(solution.grid)
        for column, placed in enumerate(placements)
        if placed
    }


def cheaper_boards(
    instance: Instance, start: Board | None, seed: int
) -> Generator[Board, None, None]:
    """Yield ever cheaper boards of an instance that `compiler/costed.py` made, or else none."""
    has_hole = instance.hole is not None
    pieces = len(instance.stock) - has_hole
    moves = (instance.tiles - has_hole) // pieces
    tops = list(instance.colours[0][: moves * pieces : moves])
    is_costed = len(instance.mates) == 4 * pieces + has_hole and tops == [*range(0, 4 * pieces, 4)]
    if instance.costs is None or not is_costed:
        return
    evidence = Evidence(instance.costs, pieces, range(moves), instance.flats)
    grid = _grid_of(instance, moves)
    least = None if start is None else instance.cost(start)
    for layout in _boards(evidence, grid, seed):
        poses = map(layout.get, grid.cells)
        board = tuple(moves * pose[0] + pose[1] if pose else instance.hole or 0 for pose in poses)
        if instance.admits(board) and (least is None or instance.cost(board) < least):
            least = instance.cost(board)
            yield board


def cheaper_solutions(puzzle: Puzzle, seed: int) -> Generator[Solution, None, None]:
    """Yield ever cheaper boards of a whole box with no frame or pins.

    The pieces as they are listed, row by row, count as a board too, and come last if none beats it.
    """
    grid = Grid((puzzle.rows, puzzle.columns), {}, False)

    def solution(layout: Layout, backend: str | None) -> Solution:
        poses = map(layout.__getitem__, grid.cells)
        cells = [Placement(puzzle.pieces[n], n + 1, it % 4, it >= FLIPPED) for n, it in poses]
        return Solution(puzzle, tuple(map(tuple, in_rows(cells, puzzle.columns))), backend)

    listed = {cell: (piece, 0) for piece, cell in enumerate(grid.cells)}
    best = given = solution(listed, None)
    for layout in _boards(evidence_of(puzzle), grid, seed) if given.cost else ():
        if (found := solution(layout, "assembly")).cost < best.cost:
            yield (best := found if found.cost else found.proved_best())
    if best is given:
        yield given if given.cost else given.proved_best()


def _boards(evidence: Evidence, grid: Grid, seed: int) -> Iterator[Layout]:
    return boards(evidence, grid, *rejoined(evidence, grid.size, []), seed)


def _grid_of(instance: Instance, moves: int) -> Grid:
    """Return the grid, with a pin where a cell takes one piece, and strict if the others differ."""
    pins, unpinned = {}, set()
    for cell in range(instance.cells):
        tiles = instance.candidates(cell)
        if tiles[0] // moves == tiles[-1] // moves:
            pins[divmod(cell, instance.columns)] = [divmod(tile, moves) for tile in tiles]
        else:
            unpinned.add(instance.domain_of[cell])
    return Grid((instance.rows, instance.columns), pins, len(unpinned) > 1)
