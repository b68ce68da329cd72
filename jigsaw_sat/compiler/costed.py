"""The compiler for puzzles whose seams have costs.

Such pieces are all different, and any edge may meet any other at a price. So none of the exact
compiler's work applies: each piece is a kind, each of its moves a tile, and each edge a colour.
"""

from array import array
from collections.abc import Sequence
from itertools import chain, product

from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.model.costs import CostFit
from jigsaw_sat.model.grid import Placement
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.support.geometry import FLIPPED, MOVES, SIDES, SOURCE_SIDES, in_rows, outline_sides


class CostedPuzzle:
    """The Instance of a puzzle with seam costs, and the mapping between boards and Solutions.

    Tile `moves * piece + move` is that piece after that move. A hole is the last tile.
    """

    def __init__(self, puzzle: Puzzle, fit: CostFit) -> None:
        self.puzzle, self._fit = puzzle, fit
        self._moves = len(MOVES[puzzle.moves])
        poses = list(product(range(len(puzzle.pieces)), range(self._moves)))
        self._hole = len(poses) if puzzle.holes else None
        colours = [
            [4 * piece + SOURCE_SIDES[move][side] for piece, move in poses] for side in SIDES
        ]
        domains, domain_of = self._domains(colours)
        kind_of, stock, costs = [piece for piece, _ in poses], [1] * len(puzzle.pieces), fit.table()
        if puzzle.holes:
            colours = [[*shown, fit.size] for shown in colours]
            kind_of.append(len(stock))
            stock.append(puzzle.holes)
            costs = _with_free_colour(costs, fit.size)
        self.instance = Instance(
            rows=puzzle.rows,
            columns=puzzle.columns,
            colours=tuple(array("I", shown) for shown in colours),
            mates=[()] * (fit.size + bool(puzzle.holes)),
            kind_of=kind_of,
            stock=stock,
            domains=domains,
            domain_of=domain_of,
            costs=costs,
            hole=self._hole,
            flats=fit.flats,
        )

    def solution(self, board: Board, backend: str | None) -> Solution:
        """Return the Solution, unverified, that places the pieces as the board's tiles say."""

        def placed(tile: int) -> Placement | None:
            if tile == self._hole:
                return None
            piece, move = divmod(tile, self._moves)
            return Placement(self.puzzle.pieces[piece], piece + 1, move % 4, move >= FLIPPED)

        rows = in_rows([*map(placed, board)], self.puzzle.columns)
        return Solution(self.puzzle, tuple(map(tuple, rows)), backend)

    def board(self, solution: Solution) -> Board:
        """Return the tile that a solution shows in each cell, row by row."""
        cells = chain(*solution.grid)
        return tuple(self._moves * (p.number - 1) + p.move if p else self._hole or 0 for p in cells)

    def _domains(
        self, colours: Sequence[Sequence[int]]
    ) -> tuple[tuple[tuple[int, ...], ...], list[int]]:
        """Return the lists of candidate tiles, and for each cell the index of its list.

        The candidates are the tiles that respect the frame and the pins.
        """
        puzzle, flats = self.puzzle, self._fit.flats
        pinned = {pin.piece - 1 for pin in puzzle.pins}
        # For each tile and each cell, the sides that are flat or on the outline, as bits.
        flat_sides, outlines = [0] * len(colours[0]), [0] * (puzzle.rows * puzzle.columns)
        if puzzle.frame is not None:
            shown = zip(*colours, strict=True)
            flat_sides = [sum((edges[s] in flats) << s for s in SIDES) for edges in shown]
            cells = product(range(puzzle.rows), range(puzzle.columns))
            outlines = [outline_sides(puzzle.rows, puzzle.columns, *cell) for cell in cells]
        unpinned = [tile for tile in range(len(flat_sides)) if tile // self._moves not in pinned]
        hole = [] if self._hole is None else [self._hole]
        free = {it: (*(t for t in unpinned if flat_sides[t] == it), *hole) for it in set(outlines)}
        domains = list(free.values())
        domain_of = [[*free].index(outline) for outline in outlines]
        held: dict[int, set[int]] = {}
        for pin in puzzle.pins:
            cell = (pin.row - 1) * puzzle.columns + pin.column - 1
            moves = (move for move in range(self._moves) if pin.move in (None, move))
            tiles = {self._moves * (pin.piece - 1) + move for move in moves}
            tiles &= held.get(cell, tiles)
            held[cell] = {tile for tile in tiles if flat_sides[tile] == outlines[cell]}
        for cell, tiles in held.items():
            domain_of[cell] = len(domains)
            domains.append(tuple(sorted(tiles)))
        return tuple(domains), domain_of


def _with_free_colour(costs: Sequence[float], size: int) -> Sequence[float]:
    """Return the flat `size` by `size` cost table with a row and a column of zeros added.

    The new colour is that of a hole, which fits anything.
    """
    flat = memoryview(costs)  # type: ignore[arg-type]
    wider = array(flat.format)
    for row in range(size):
        wider.frombytes(flat[size * row : size * (row + 1)].tobytes())
        wider.append(0)
    wider.extend([0] * (size + 1))
    return wider
