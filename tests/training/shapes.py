"""Random outlines of cardboard pieces and of other things, as arrays of x + y * 1j."""

from itertools import product
from typing import NamedTuple

import numpy as np


class Shape(NamedTuple):
    """One thing on the table: a piece, pieces that are joined, or something else."""

    outlines: list  # of each piece in it, or of the thing itself
    corners: np.ndarray  # [piece, 4], which is empty for a thing that is no piece
    flats: list  # the ends of each flat side

    def moved(self, move):
        """Return the shape with the function `move` applied to all of its points."""
        return Shape([*map(move, self.outlines)], move(self.corners), [*map(move, self.flats)])


def rounded(curve, rounds=3):
    """Return the curve smoothed by Chaikin's corner cutting. Its two ends stay."""
    for _ in range(rounds):
        cuts = curve[:-1, None] * [0.75, 0.25] + curve[1:, None] * [0.25, 0.75]
        curve = np.concatenate([curve[:1], cuts.ravel(), curve[-1:]])
    return curve


class Die:
    """A random style of cutting pieces: how large its tabs are, and how regular its pieces."""

    def __init__(self, rng):
        self.rng = rng
        self.head, self.height = rng.uniform(0.12, 0.24), rng.uniform(0.2, 0.38)
        self.neck = self.head * rng.uniform(0.45, 0.95)
        self.wave = rng.uniform(0, 0.11) * (rng.random() < 0.8)
        self.wobble = rng.choice([0.008, 0.015, 0.03])
        self.skew = rng.choice([0.02, 0.05, 0.1])
        self.aspect = np.exp(rng.uniform(0, 0.2))
        self.flat_share = rng.choice([0.08, 0.2, 0.35])
        self.stagger = rng.choice([0, 0, 0.02, 0.06])

    def side(self, start, end, is_blank):
        """Return a random curve from `start` to `end`, with a tab or a blank."""
        rng = self.rng
        half = np.array(
            [
                -0.5,
                -0.3 - 1j * self.wave * rng.uniform(0, 1),
                -self.neck * 0.8 - 1j * self.wave,
                -self.neck * 0.8 + 0.2j * self.height,
                -self.head + 0.55j * self.height,
                -self.head * 0.6 + 1j * self.height,
            ]
        )
        curve = np.concatenate([half, -half[::-1].conj()])
        curve[2:-2] *= rng.uniform(0.85, 1.1) / max(1, abs(end - start))
        curve[2:-2] += rng.normal(0, 2 * self.wobble) + rng.normal(0, 0.1) * curve[2:-2].imag
        curve[1:-1] += rng.normal(0, self.wobble / 2, (10, 2)) @ [1, 1j]
        curve = rounded(curve + 0.5)
        return start + (end - start) * (curve if is_blank else curve.conj())

    def piece(self, blanks=(0.5, 0.5)):
        """Return the Shape of a loose piece, which is about 1 wide."""
        return self.joined(np.ones((1, 1), bool), self.rng.random(4) < self.flat_share, blanks)

    def joined(self, is_laid, is_flat, blanks=(0.5, 0.5)):
        """Return the Shape of the pieces in the cells where the grid `is_laid` is true.

        `is_flat` says which sides of the grid are edges of the puzzle, clockwise from the top.
        `blanks` has the chance of a blank at the top or the bottom, and at the left or the right.
        """
        rng, (rows, columns) = self.rng, is_laid.shape
        down, across = np.mgrid[: rows + 1, : columns + 1]
        knots = (across - columns / 2) * self.aspect + 1j * (down - rows / 2) / self.aspect
        on_edge = np.array([down == 0, across == columns, down == rows, across == 0])
        on_edge &= np.array(is_flat)[:, None, None]
        x, y = rng.uniform(-self.skew, self.skew, (2, *knots.shape))
        if is_laid.size > 1:
            x, y = x * ~on_edge[1::2].any(0), y * ~on_edge[::2].any(0)
        knots = knots + x + 1j * y
        # In some cuts a row's seams meet the next row's a little apart.
        shifts = rng.normal(0, self.stagger * (is_laid.size > 1), (2, *knots.shape))
        shifts *= ~on_edge.any(0)
        curves, outlines, corners, flats = {}, [], [], []
        for row, column in product(range(rows), range(columns)):
            if not is_laid[row, column]:
                continue
            ring = [(row, column), (row, column + 1), (row + 1, column + 1), (row + 1, column)]
            sides = []
            for number, (a, b) in enumerate(zip(ring, [*ring[1:], ring[0]], strict=True)):
                if on_edge[number][a] and on_edge[number][b]:
                    flats.append(np.array([knots[a], knots[b]]))
                    curves[a, b] = np.linspace(knots[a], knots[b], 12)
                elif (b, a) in curves:
                    curves[a, b] = curves[b, a][::-1]
                else:
                    upper, lower = sorted([a, b])
                    shift = {upper: shifts[0][upper], lower: shifts[1][lower]}
                    ends = (knots[it] + shift[it] * (number % 2) for it in (a, b))
                    curves[a, b] = self.side(*ends, rng.random() < blanks[number % 2])
                sides.append(curves[a, b])
            outlines.append(np.concatenate(sides))
            corners.append([sides[1][0], sides[1][-1], sides[3][0], sides[3][-1]])
        return Shape(outlines, np.array(corners).reshape(-1, 4), flats)


def island(rng, count):
    """Return a grid in which `count` cells that hang together are true."""
    cells = [(0, 0)]
    while len(cells) < count:
        (row, column), step = cells[rng.integers(len(cells))], 1j ** rng.integers(4)
        cell = row + round(step.imag), column + round(step.real)
        cells += [cell] * (cell not in cells)
    rows, columns = (np.array(cells) - np.min(cells, 0)).T
    grid = np.zeros((rows.max() + 1, columns.max() + 1), bool)
    grid[rows, columns] = True
    return grid


def thing(rng):
    """Return the Shape of a random thing that is no piece: a pen, cable, coin, box or lump."""
    return Shape([_other_outline(rng)], np.zeros((0, 4), complex), [])


def _other_outline(rng):
    circle = np.exp(2j * np.pi * np.arange(80) / 80)
    category = rng.integers(5)
    if category == 0:
        length, girth = rng.uniform(1, 3), rng.uniform(0.05, 0.25)
        points = [-length - 1j * girth, length - 1j * girth, length + 2 * girth]
        return _dense([*points, length + 1j * girth, -length + 1j * girth])
    if category == 1:
        spine = rounded(np.linspace(-3, 3, 6) + 1j * rng.normal(0, 0.7, 6))
        across = 1j * rng.uniform(0.02, 0.15)
        return np.concatenate([spine - across, spine[::-1] + across])
    if category == 2:
        return rng.uniform(0.1, 1.5) * (circle.real + 1j * circle.imag * rng.uniform(0.6, 1))
    if category == 3:
        wide, high = rng.uniform(0.2, 2, 2)
        return _dense([-wide - 1j * high, wide - 1j * high, wide + 1j * high, -wide + 1j * high])
    waves = sum(rng.normal(0, 0.15) * (circle**n * rng.choice(circle)).real for n in (2, 3))
    return rng.uniform(0.2, 1.5) * circle * (1 + waves)


def _dense(corners):
    """Return a polygon's outline with many points along each edge."""
    return np.concatenate([*map(np.linspace, corners, np.roll(corners, -1))])
