"""What a piece costs in a cell of the board, in units of temperature, with a fine per fault."""

from collections.abc import Iterator
from itertools import product

from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.layout import Layout, Pose, seams
from jigsaw_sat.assembling.outline import Grid, misframed
from jigsaw_sat.support import tuning
from jigsaw_sat.support.geometry import SOURCE_SIDES, Cell, outline_sides

Priced = Iterator[tuple[float, Pose]]


class Pricer:
    def __init__(self, evidence: Evidence, grid: Grid) -> None:
        self.evidence, self.grid = evidence, grid
        self._fine = tuning.FORBIDDEN if grid.is_strict else evidence.bonus - tuning.WORST_SEAM
        self._allowed: dict[int, dict[Pose, None]] = {}  # by the cell's sides on the outline

    def allowed(self, cell: Cell) -> dict[Pose, None]:
        """The pieces, each with its moves, that the pins and a strict outline let lie in a cell."""
        if cell in self.grid.pins:
            return dict.fromkeys(self.grid.pins[cell])
        if (outside := outline_sides(*self.grid.size, *cell)) not in self._allowed:
            poses = product(range(self.evidence.pieces), self.evidence.moves)
            kept = (it for it in poses if self.frame(cell, it) < tuning.FORBIDDEN)
            self._allowed[outside] = dict.fromkeys(kept)
        return self._allowed[outside]

    def seam(self, one: int, other: int) -> float:
        return min(self.evidence.cost(one, other) / self.evidence.temperature, tuning.FORBIDDEN)

    def frame(self, cell: Cell, pose: Pose) -> float:
        return self._fine * misframed(self.evidence, self.grid.size, cell, pose)

    def board(self, board: Layout) -> float:
        total = sum(self.seam(one, other) for *_, one, other in seams(board))
        return total + sum(self.frame(cell, pose) for cell, pose in board.items())

    def rough(self, board: Layout) -> float:
        """About what the board would cost once exchanges had cleared its faults."""
        faults, rest = divmod(self.board(board), tuning.FORBIDDEN)
        return rest * (1 + tuning.FAULT_PRICE * faults / (2 * len(board)))

    def priced(self, cell: Cell, poses: list[Pose], facing: dict[int, int]) -> Priced:
        """Each of some `allowed` poses with its price, in a cell that these edges face."""
        is_fined = self.evidence.flats and not self.grid.is_strict
        totals = [self.frame(cell, it) for it in poses] if is_fined else [0.0] * len(poses)
        temperature, most = self.evidence.temperature, tuning.FORBIDDEN
        for side, edge in facing.items():
            row, sources = self.evidence.row(edge), [it[side] for it in SOURCE_SIDES]
            prices = [row[4 * piece + sources[move]] / temperature for piece, move in poses]
            totals = [a + (b if b < most else most) for a, b in zip(totals, prices, strict=True)]
        return zip(totals, poses, strict=True)
