"""Turning places on the lid into the rows and columns of a board."""

from collections import Counter
from itertools import product

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan.curves import Mask, Points
from jigsaw_sat_plugins.vision.scan.locating.evidence import Spot

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_LONGEST_STEP = 6  # cells: over a longer one, the count of rows could slip
_OFF_GRID = 0.35  # of a cell: a place that is further from the lattice gets no cell
_ASTRAY = 0.03  # of the pieces may lie outside the board
_WALL_SHARE = 0.7  # of the flat sides that face one direction must lie in one line

Size = tuple[int, int]


def pinned(
    spots: dict[int, Spot], middles: Points, flats: Mask, size: Size | None
) -> tuple[Size, list[js.Pin]] | None:
    """Return the board's size, with the lid's way up, and pins for the pieces at these sure spots.

    It is None if the flat sides and `size` don't show where the board ends. A piece gets no pin if
    it shares its cell, or if its flat sides don't suit it. `middles` and `flats` are [piece, side]:
    the middle of each side, and whether it is flat.
    """
    turned = np.array([np.roll(middles[n], it.turns) * 1j**it.turns for n, it in spots.items()])
    wide = np.median(turned[:, 1].real - turned[:, 3].real)
    high = np.median(turned[:, 2].imag - turned[:, 0].imag)
    where = np.array([it.where for it in spots.values()])
    counted = _cells(where.real / wide + 1j * where.imag / high)
    numbers = list(spots)
    cells = {numbers[n]: (round(it.imag), round(it.real)) for n, it in counted.items()}
    shown = {n: np.roll(flats[n], spots[n].turns).tolist() for n in cells}
    north, east, south, west = (
        _wall([cell[side % 2] for n, cell in cells.items() if shown[n][side]]) for side in range(4)
    )
    for rows, columns in (size, size[::-1]) if size else [(None, None)]:
        for down, across in product(_span(north, south, rows), _span(west, east, columns)):
            astray = sum(r not in down or c not in across for r, c in cells.values())
            if astray > _ASTRAY * len(cells):
                continue
            claims = Counter(cells.values())
            return (len(down), len(across)), [
                js.Pin(n + 1, row - down[0] + 1, column - across[0] + 1, spots[n].turns)
                for n, (row, column) in cells.items()
                if row in down and column in across and claims[row, column] == 1
                if shown[n]
                == [row == down[0], column == across[-1], row == down[-1], column == across[0]]
            ]
    return None


def _cells(where: Points) -> dict[int, complex]:
    """Snap points to a lattice of unit cells, and return column + row * 1j by each point's index.

    Each is counted from the nearest point that already has a cell. One that is off the lattice, or
    far from the others, is left out.
    """
    cells: dict[int, complex] = {}
    gaps, nearest = np.full(len(where), np.inf), np.zeros(len(where), int)
    is_open = np.ones(len(where), bool)
    piece = int(abs(where - where.mean()).argmin())
    while not cells or gaps[piece] <= _LONGEST_STEP:
        step = where[piece] - where[nearest[piece]] if cells else 0j
        is_open[piece], gaps[piece] = False, np.inf
        if abs(step - np.round(step)) < _OFF_GRID:
            cells[piece] = cells.get(nearest[piece], 0) + complex(np.round(step))
            is_nearer = is_open & (abs(where - where[piece]) < gaps)
            gaps[is_nearer], nearest[is_nearer] = abs(where - where[piece])[is_nearer], piece
        piece = int(gaps.argmin())
    return cells


def _wall(lines: list[int]) -> int | None:
    """Return the row or column that most of `lines` name, or None if too few agree.

    `lines` are those of the flat sides that face one direction, so this is an edge of the board.
    """
    line, count = [*Counter(lines).most_common(1), (0, 0)][0]
    return line if count >= 2 and count > _WALL_SHARE * len(lines) else None


def _span(first: int | None, last: int | None, length: int | None) -> list[range]:
    """Return the range of the board's rows or columns, from any two of its ends and its length.

    It is in a list, which is empty if too little is known, or if the three disagree.
    """
    if length and first is None and last is not None:
        first = last - length + 1
    if length and last is None and first is not None:
        last = first + length - 1
    if first is None or last is None or last < first or length not in (None, last - first + 1):
        return []
    return [range(first, last + 1)]
