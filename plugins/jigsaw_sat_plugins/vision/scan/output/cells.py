"""The guide's cells: the place of each joined piece and hole, and its likeliest pieces."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Points
from jigsaw_sat_plugins.vision.scan.detection.grids import CORNERS, SPREAD, STEPS
from jigsaw_sat_plugins.vision.scan.detection.laid_parts import enclosed_gaps
from jigsaw_sat_plugins.vision.scan.pipeline import Result

_CANDIDATES = 12  # of a cell. The page shows the first five that are neither laid nor ruled out
_DOUBTFUL = 0.4  # the weight of a seam with a doubtful neighbour, where a sure one has 1
_TAKEN = 0.15  # of the highest cost, is added to each seam of a piece that is sure elsewhere
_NEIGHBOURS = 4  # the nearest pieces, from which a hole is placed: one for each of its sides

Members = dict[complex, js.Joined]  # by column + row * 1j


def cells_data(result: Result, names: Sequence[str], firsts: Sequence[int]) -> list[dict[str, Any]]:
    """Return the guide's data for the cells of all the groups.

    The page counts each piece's sides from the one in `firsts`. A pose is 4 times a piece's index,
    plus the side that is on top. A laid part's piece is not in the guide, so its cell has its name.
    """
    found = []

    def pose(piece: int, turns: int) -> int:
        return 4 * piece + (-turns - firsts[piece]) % 4

    assembly, pricer = result.assembly, _Pricer(result)
    for number, group in enumerate(assembly.groups, 1):
        is_board = number == 1 and assembly.holes is not None
        size = complex(assembly.columns or 0, assembly.rows or 0) if is_board else None
        members = {complex(it.column, it.row): it for it in group}
        cells = np.array([*members, *_holes(result, is_board, members)])
        middles, ups = _positions(result, members, cells)
        for cell, middle, up in zip(cells.tolist(), middles, ups, strict=True):
            own = members.get(cell)
            data: dict[str, Any] = {
                "place": [number, round(cell.imag) + 1, round(cell.real) + 1],
                "at": [round(middle.real), round(middle.imag)],
                "degrees": round(np.angle(1j * up, deg=True)),
                "pose": own and pose(own.number - 1, own.turns),
            }
            if own and own.number > result.box.loose:
                data["name"] = names[own.number - 1]
            else:
                data["candidates"] = [pose(*it) for it in pricer.likeliest(members, cell, size)]
            found.append(data)
    return found


def _holes(result: Result, is_board: bool, members: Members) -> list[complex]:
    """Return a group's empty cells: the board's, or those within and beside a laid part's group."""
    if is_board:
        return [complex(column, row) for row, column in result.assembly.holes or ()]
    if max(it.number for it in members.values()) <= result.box.loose:
        return []
    is_open = result.box.sides.is_open
    beside = (
        cell + STEPS[n] for cell, it in members.items() for n in range(4) if is_open[it.edge_of(n)]
    )
    inner = (cell for gap in enclosed_gaps(members) for cell in gap)
    return [complex(it) for it in dict.fromkeys([*inner, *beside]) if it not in members]


def _positions(result: Result, members: Members, cells: Points) -> tuple[Points, Points]:
    """Return the middle of each cell in the finished picture, and the direction of its top."""
    own, laid = np.array([*members]), [result.pieces[it.number - 1] for it in members.values()]
    turns = [it.turns for it in members.values()]
    seen = np.concatenate([np.roll(it.sides[:, 0], n) for it, n in zip(laid, turns, strict=True)])
    corners = (own[:, None] + CORNERS).ravel()
    transform = curves.fitted(corners, seen, SPREAD)
    middles = curves.projected(cells, transform)
    ups = curves.projected(cells - 1j, transform) - middles
    # Each hole goes by the pieces nearest to it, as a board's rows need not be straight.
    errors = np.array([it.middle for it in laid]) - middles[: len(own)]
    nearest = np.argsort(abs(cells[len(own) :, None] - own))[:, :_NEIGHBOURS]
    return middles + np.r_[errors, errors[nearest].mean(1)], ups


class _Pricer:
    """How badly the loose pieces suit a cell, by the costs of their seams with its neighbours."""

    def __init__(self, result: Result) -> None:
        box = result.box
        self._costs, self._sides, self._highest = box.costs, box.sides, float(box.costs.max())
        # The edges, as [side, piece, turns].
        self._shown = 4 * np.c_[: box.loose] + (np.arange(4)[:, None, None] - np.arange(4)) % 4
        self._is_flat, self._bulges = box.sides.is_flat[self._shown], box.sides.bulges[self._shown]
        self._taken = _TAKEN * self._highest * np.c_[[it.is_sure for it in result.loose]]

    def likeliest(
        self, members: Members, cell: complex, size: complex | None
    ) -> list[tuple[int, int]]:
        """Return the likeliest pieces for a cell with their turns, beginning with its own.

        `size` is the board's columns + rows * 1j, if the cell is on it. No tab is offered to a tab,
        and nothing to a cell with no neighbour.
        """
        prices, weights = np.zeros(self._shown.shape[1:]), 0.0
        for side, beyond in enumerate(cell + STEPS):
            if other := members.get(beyond):
                prices[other.number - 1 : other.number] = np.inf
            if other and not self._sides.is_hidden[edge := other.edge_of(side ^ 2)]:
                weights += (weight := 1 if other.sure else _DOUBTFUL)
                prices += weight * (self._costs[edge, self._shown[side]] + self._taken)
                is_alike = self._bulges[side] * self._sides.bulges[edge] > 0
                prices[other.sure & (is_alike | self._is_flat[side])] = np.inf
            if size:
                is_inner = 0 <= beyond.real < size.real and 0 <= beyond.imag < size.imag
                prices += self._highest * (self._is_flat[side] == is_inner)
        prices += 0 if weights else np.inf
        if own := members.get(cell):
            prices[own.number - 1, own.turns] = -np.inf
        best = np.argsort(prices, None)[:_CANDIDATES].tolist()
        return [divmod(it, 4) for it in best if prices.flat[it] < np.inf]
