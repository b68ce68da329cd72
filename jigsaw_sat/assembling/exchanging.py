"""Making a board cheaper by exchanges of two pieces, and getting rid of forbidden seams.

Filling never takes a piece back, so its last cells may find only tabs left where they need blanks.
An exchange may only move such a fault to another cell, from where the next one may clear it. A cell
that has just changed rests for some steps, so that an exchange is not simply undone.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import product

from jigsaw_sat.assembling.layout import STEPS, Layout, Pose, beside, edge_of, facing_edges
from jigsaw_sat.assembling.pricing import Pricer
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import SIDES, Cell

# The change of price, and the new poses of the cells.
_Exchange = tuple[float, list[tuple[Cell, Pose]]]


def exchanged(
    pricer: Pricer, board: Layout, doubtful: Collection[Cell], rng: random.Random
) -> Layout:
    """The board with its faults cleared if that can be done, and its doubtful pieces at rest."""
    exchanger = _Exchanger(pricer, _with_fewest_faults(pricer, board, rng))
    evidence, board, waiting = pricer.evidence, exchanger.board, sorted(doubtful)
    cell_of = {pose[0]: cell for cell, pose in board.items()}
    while waiting:
        cell = waiting.pop()
        likely = (cell_of[piece] for piece, _ in evidence.likely_poses(facing_edges(board, cell)))
        others = doubtful if len(doubtful) <= tuning.FEW_LEFT else {cell, *likely}
        change, poses = exchanger.best_exchange(cell, (it for it in others if it in doubtful))
        if change < -1e-3:
            exchanger.lay(poses)
            cell_of |= {pose[0]: at for at, pose in poses}
            near = {beside(at, side) for at, _ in poses for side in SIDES}
            waiting += sorted(near.intersection(doubtful).difference(waiting))
    return board


def _with_fewest_faults(pricer: Pricer, board: Layout, rng: random.Random) -> Layout:
    exchanger = _Exchanger(pricer, board)
    faults = fewest = exchanger.faulty_cells()
    rests_until = dict.fromkeys(board, 0)
    for step in range(tuning.CLEARING_STEPS * (6 + min(len(faults), 60))):
        if not faults:
            break
        cell = rng.choice(faults)
        if rng.random() < tuning.CLEARING_NOISE:  # moving a neighbour makes it another fault
            neighbours = [it for side in SIDES if (it := beside(cell, side)) in board]
            cell = rng.choice(neighbours or [cell])
        _, poses = exchanger.best_exchange(cell, (it for it in board if rests_until[it] <= step))
        exchanger.lay(poses)
        rests_until |= {at: step + rng.randint(*tuning.CLEARING_REST) for at, _ in poses}
        if len(faults := exchanger.faulty_cells()) < len(fewest):
            board, fewest = dict(exchanger.board), faults
    return board


class _Exchanger:
    """A board, and what each piece would cost in each cell. It works those out only once."""

    def __init__(self, pricer: Pricer, board: Layout) -> None:
        self._pricer, self.board = pricer, dict(board)
        # By cell and then by piece: the price of each pose that it may have there.
        self._pose_prices: dict[Cell, dict[int, dict[Pose, float]]] = defaultdict(dict)
        self._facing = {cell: facing_edges(board, cell) for cell in board}

    def lay(self, poses: list[tuple[Cell, Pose]]) -> None:
        self.board.update(poses)
        for cell in {beside(at, side) for at, _ in poses for side in SIDES} & self.board.keys():
            self._pose_prices[cell], self._facing[cell] = {}, facing_edges(self.board, cell)

    def faulty_cells(self) -> list[Cell]:
        return [cell for cell in self.board if self._now(cell) >= tuning.FORBIDDEN]

    def best_exchange(self, cell: Cell, others: Iterable[Cell]) -> _Exchange:
        """The best of this cell's exchanges with the others. With itself, its piece is turned."""
        check_time()
        found = (it for other in others for it in self._exchanges(cell, other))
        return min(found, default=(0, []))

    def _exchanges(self, cell: Cell, other: Cell) -> list[_Exchange]:
        mine, theirs = self.board[cell], self.board[other]
        here, there = self._prices(theirs[0], cell), self._prices(mine[0], other)
        if cell == other:
            return [(here[it] - self._now(cell), [(cell, it)]) for it in here if it != mine]
        before = self._now(cell) + self._now(other)
        if (step := (other[0] - cell[0], other[1] - cell[1])) not in STEPS:
            if not (here and there):
                return []
            a, b = min(here, key=here.__getitem__), min(there, key=there.__getitem__)
            return [(here[a] + there[b] - before, [(cell, a), (other, b)])]

        def shared(one: Pose, two: Pose) -> float:
            return self._pricer.seam(
                edge_of(one, side := STEPS.index(step)), edge_of(two, side ^ 2)
            )

        # The price of each of two neighbours has their seam in it, against the old piece.
        before -= shared(mine, theirs)
        own = {a: price - shared(a, theirs) for a, price in here.items()}
        its = {b: price - shared(mine, b) for b, price in there.items()}
        return [
            (own[a] + its[b] + shared(a, b) - before, [(cell, a), (other, b)])
            for a, b in product(own, its)
        ]

    def _now(self, cell: Cell) -> float:
        return self._prices(self.board[cell][0], cell).get(self.board[cell], tuning.FORBIDDEN)

    def _prices(self, piece: int, cell: Cell) -> dict[Pose, float]:
        if piece not in self._pose_prices[cell]:
            pricer, allowed = self._pricer, self._pricer.allowed(cell)
            poses = [pose for move in pricer.evidence.moves if (pose := (piece, move)) in allowed]
            priced = pricer.priced(cell, poses, self._facing[cell])
            self._pose_prices[cell][piece] = {pose: price for price, pose in priced}
        return self._pose_prices[cell][piece]
