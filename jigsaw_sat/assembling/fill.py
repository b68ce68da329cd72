"""Filling the empty cells of a board, and then exchanging pieces while that makes it cheaper.

Prices are costs in units of temperature, with a fine for each edge that does not suit the outline.
"""

import random
from collections.abc import Iterable

import numpy as np

from jigsaw_sat.assembling.evidence import Evidence, Floats, Indices, mates_in, ring_lines
from jigsaw_sat.assembling.layout import (
    Layout,
    beside,
    extents,
    facing_edges,
    from_corner,
    pieces_in,
    seams,
)
from jigsaw_sat.assembling.outline import Grid
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time, timed
from jigsaw_sat.support.geometry import SIDES, SOURCE_SIDES, Cell, outline_sides

_BARRED = tuning.FORBIDDEN**2  # the price of a pose that the pins or a strict outline rule out


class Filler:
    """The prices of the pieces in the cells of one board."""

    def __init__(self, evidence: Evidence, grid: Grid, groups: list[Layout]) -> None:
        """Prepare the prices, for pieces that the beliefs have joined into these `groups`."""
        self.evidence, self.grid, self._believed = evidence, grid, mates_in(evidence, groups)
        self._is_floating = not (evidence.flats or grid.pins)
        sources = np.array(SOURCE_SIDES[: len(evidence.moves)]).T[:, None]
        self._shown = 4 * np.c_[: evidence.pieces] + sources  # the edges, as [side, piece, move]
        fine = _BARRED if grid.is_strict else evidence.bonus - tuning.WORST_SEAM
        is_outside = (np.c_[:16] >> np.arange(4) & 1)[..., None, None]
        # [the cell's sides on the outline, as bits; piece; move]
        wrong = (evidence.is_flat[self._shown] != is_outside).sum(1)
        self._fines = wrong * float(fine) * bool(evidence.flats)

    def price(self, board: Layout) -> float:
        """Return the price of all the board's seams, and its fines."""
        ones, others = np.array([it[2:] for it in seams(board)], int).reshape(-1, 2).T
        fines = sum(self._fines[self._outside(cell)][pose] for cell, pose in board.items())
        return float(self._seams(ones, others).sum() + fines)

    def allowed(self, layout: Layout) -> Layout:
        """Return those of a layout's poses that are on the board, and may lie where they do."""
        return {
            cell: pose
            for cell, pose in layout.items()
            if self.grid.has(cell) and self._fines[self._outside(cell)][pose] < _BARRED
        }

    def filled(self, board: Layout, gain: float) -> Layout:
        """Return the board with the other pieces in its empty cells. It must have the pins.

        The surest cell comes first. In a frame, that is the one whose best piece leads by most. A
        photograph does better by the weight of the seams. A believed seam counts `gain` more. With
        no frame or pin, the board may grow in any direction until it has its size.
        """
        evidence, (rows, columns), board = self.evidence, self.grid.size, dict(board)
        pieces = np.setdiff1d(range(evidence.pieces), [*pieces_in(board)])
        taken, is_floating = np.zeros((len(pieces), 1)), self._is_floating
        # For each side, how far the board may reach.
        limits = [max(rows, columns)] * 4 if is_floating else [0, columns - 1, rows - 1, 0]
        offers: dict[Cell, tuple[float, int, int]] = {}  # the merit, the piece's index and its move

        def is_open(cell: Cell) -> bool:
            is_within = -limits[0] <= cell[0] <= limits[2] and -limits[3] <= cell[1] <= limits[1]
            return is_within and cell not in board

        def offer(cell: Cell) -> None:
            sides, edges = np.array([*facing_edges(board, cell).items()], int).reshape(-1, 2).T
            shown = self._shown[sides[:, None], pieces]
            gains = gain * (shown == self._believed[edges, None, None]).sum(0)
            prices = self._prices(board, cell, pieces) + taken - gains
            index, move = divmod(int(prices.argmin()), prices.shape[1])
            if evidence.flats:
                least, second = np.partition(np.r_[prices.ravel(), np.inf], 1)[:2]
                merit = min(second, tuning.FORBIDDEN) - least
            else:
                merit = evidence.weights(shown[:, index, move], edges).sum() + gains[index, move]
            offers[cell] = merit, index, move

        laid = dict(board)
        for _ in pieces:
            check_time()
            for side, extent in enumerate(extents(laid) if is_floating and laid else ()):
                limits[side ^ 2] = min(limits[side ^ 2], self.grid.size[side % 2] - 1 - extent)
            near = {beside(cell, side) for cell in laid for side in SIDES} or {(0, 0)}
            for cell in sorted(filter(is_open, near)):
                offer(cell)
            while (
                not is_open(cell := max(offers, key=offers.__getitem__)) or taken[offers[cell][1]]
            ):
                del offers[cell]
                if is_open(cell):
                    offer(cell)
            _, index, move = offers.pop(cell)
            board[cell], taken[index] = (int(pieces[index]), move), np.inf
            laid = {cell: board[cell]}
        return from_corner(board) if is_floating else board

    def rolled(self, board: Layout) -> Layout:
        """Return a board that is full and free to move, cut open at its dearest two lines."""
        rows, columns = self.grid.size
        if not self._is_floating or len(board) < rows * columns:
            return board
        up, left = (int(self._seams(*it).sum(1)[::-1].argmax()) for it in ring_lines(board))
        return {((r + up) % rows, (c + left) % columns): pose for (r, c), pose in board.items()}

    def exchanged(
        self, board: Layout, cells: list[Cell], rng: random.Random, is_thorough: bool
    ) -> Layout:
        """Return the board after exchanges and turns of the pieces in these cells.

        While a seam is forbidden, the best exchange of one of its pieces is made even if it loses,
        as in tabu search. Then exchanges that gain are made, until none is left. Neighbours take
        longer to price, and are exchanged only if `is_thorough`.
        """
        board = dict(board)
        index_of, pieces = (
            {it: n for n, it in enumerate(cells)},
            np.array([board[it][0] for it in cells]),
        )
        held = np.arange(len(cells))  # each cell's piece, as an index into `pieces`
        # For each cell, the least price of each piece there, and the price of its own as it lies.
        least, now = np.zeros((len(cells), len(cells))), np.zeros(len(cells))

        def around(*numbers: int) -> set[int]:
            near = {beside(cells[n], side) for n in numbers for side in SIDES}
            return {index_of[it] for it in near if it in index_of}

        def price(numbers: Iterable[int]) -> None:
            for n in timed(numbers, 64):
                prices = self._prices(board, cells[n], pieces)
                least[n], now[n] = prices.min(1), prices[held[n], board[cells[n]][1]]

        def changes(one: int) -> Floats:
            found = least[one, held] + least[:, held[one]] - now[one] - now
            for n in around(one):
                found[n] = self._swapped(board, cells[one], cells[n])[0] if is_thorough else np.inf
            return np.asarray(found)

        def exchange(one: int, other: int) -> set[int]:
            board.update(self._swapped(board, cells[one], cells[other])[1])
            held[[one, other]] = held[[other, one]]
            price(changed := {one, other, *around(one, other)})
            return changed

        price(waiting := {*index_of.values()})
        rests_until = np.zeros(len(cells))
        for step in range(tuning.CLEARING_STEPS * min((now >= tuning.FORBIDDEN).sum(), 60)):
            if not len(faults := np.flatnonzero(now >= tuning.FORBIDDEN)):
                break
            found = np.where(rests_until > step, np.inf, changes(one := rng.choice(faults)))
            found[one] = found[one] or np.inf
            if found[other := int(found.argmin())] < _BARRED / 2:
                exchange(one, other)
                rests_until[[one, other]] = step + rng.randint(*tuning.CLEARING_REST)
        while waiting:
            check_time()
            if (found := changes(one := waiting.pop())).min() < -1e-3:
                waiting |= exchange(one, int(found.argmin()))
        return board

    def _swapped(self, board: Layout, one: Cell, other: Cell) -> tuple[float, Layout]:
        """Return the change of price if two cells exchange their pieces, and their best poses then.

        The seam between two neighbours counts only once.
        """
        near = {beside(cell, side) for cell in (one, other) for side in SIDES} - {one, other}
        before, after = ({it: board[it] for it in near if it in board} for _ in range(2))
        change = 0.0
        for cell, source in {one: other, other: one}.items():
            (old, move), new = board[cell], board[source][0]
            prices = self._prices(after, cell, new)
            change += prices.min() - self._prices(before, cell, old)[move]
            before[cell], after[cell] = board[cell], (new, int(prices.argmin()))
        return change, {cell: after[cell] for cell in (one, other)}

    def _outside(self, cell: Cell) -> int:
        return outline_sides(*self.grid.size, *cell)

    def _seams(self, ones: Indices | int, others: Indices) -> Floats:
        costs = self.evidence.costs[ones, others].astype(float)
        return np.asarray(np.minimum(costs / self.evidence.temperature, tuning.FORBIDDEN))

    def _prices(self, board: Layout, cell: Cell, pieces: Indices | int) -> Floats:
        """Return the price of each of some pieces in a cell, as [piece, move]."""
        prices = self._fines[self._outside(cell), pieces].copy()
        if poses := self.grid.pins.get(cell):
            moves = np.isin(self.evidence.moves, [move for _, move in poses])
            prices += _BARRED * ~(np.equal.outer(pieces, poses[0][0])[..., None] & moves)
        for side, edge in facing_edges(board, cell).items():
            prices += self._seams(edge, self._shown[side, pieces])
        return np.asarray(prices)
