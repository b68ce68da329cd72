"""Where a picture was cut: lines along which it steps from one pixel to the next, and only there.

A few large tiles make too few seams for a comb (see `grid.py`). But they divide the picture evenly,
so only a few lines need to be looked at.
"""

import numpy as np

from jigsaw_sat_plugins.vision.photo.grid import Axis, Numbers

MOST_CELLS = 8  # along an axis; with more, the comb is clear

_ROWS = 600  # so many rows of the picture are enough
_LEAST_STEP = 4  # levels: less is grain, or JPEG
_LEAST_SHARE = 0.03  # of a line's length
_FEWEST_HALVES, _FAINT = 6, 0.55  # cells, to compare alternate cuts; and the ratio of their shares


def cut_shares(pixels: Numbers) -> Numbers:
    """Return, for each column of pixels, the share of its rows that show a cut on its left.

    A row shows a cut if it changes much more into that column than between the columns nearby.
    """
    some = pixels[:: -(-len(pixels) // _ROWS)].astype(np.int16)
    steps = np.pad(abs(np.diff(some, axis=1)).max(2), ((0, 0), (3, 2)))
    nearby = np.maximum.reduce([steps[:, at : at + pixels.shape[1]] for at in (0, 1, 3, 4)])
    return np.asarray((steps[:, 2:-2] > 2 * nearby + _LEAST_STEP).mean(0))


def even_cells(pixels: Numbers) -> int:
    """Return the number of equal columns into which the picture was cut, or 1 if no cut shows."""
    shares, length = cut_shares(pixels), pixels.shape[1]
    is_cut = shares > 2 * np.percentile(shares, 97) + _LEAST_SHARE

    def merit(cells: int) -> float:
        """Return the cuts that show at this number of columns, less a penalty for the others.

        Two tiles may still lie side by side as they did, so a seam need not show.
        """
        lines = is_cut[length // cells * np.arange(1, cells)]
        return float(lines.sum() - 0.9 * (~lines).sum())

    return max(range(1, max(1, min(MOST_CELLS, length // 16)) + 1), key=merit)


def undivided(axis: Axis, pixels: Numbers) -> Axis:
    """Return the axis across a picture, or that of twice its period if every second cut is faint.

    Those are then the picture's own straight lines, such as the edge of a black band.
    """
    if axis.cells % 2 or axis.cells < _FEWEST_HALVES or axis.inset or axis.size != axis.period:
        return axis
    shares = cut_shares(pixels).take([round(start) for start, _ in axis.spans()[1:]], mode="clip")
    if shares[::2].mean() >= _FAINT * shares[1::2].mean():
        return axis
    return axis._replace(period=2 * axis.period, size=2 * axis.size, cells=axis.cells // 2)


def broken_seams(tiles: Numbers) -> int:
    """Return how many seams between laid tiles still show as cuts.

    `tiles` is indexed by the board's row and column. A seam shows if it changes more than nearly
    any line inside a tile does.
    """
    broken = 0
    for laid in (tiles, tiles.transpose(1, 0, 3, 2, 4)):
        shares = np.array([cut_shares(np.hstack(row)) for row in laid])
        seams = np.arange(1, laid.shape[1]) * laid.shape[3]
        usual = np.percentile(np.delete(shares, seams, 1), 99.5)
        broken += int((shares[:, seams] > 1.5 * usual + _LEAST_SHARE).sum())
    return broken
