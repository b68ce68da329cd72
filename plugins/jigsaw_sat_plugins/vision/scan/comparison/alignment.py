"""Aligning the joined pieces of each group, so that their seams close."""

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan.comparison.box import Cardboard
from jigsaw_sat_plugins.vision.scan.curves import Points

_ROUNDS = 60  # of nudging each piece towards its neighbours: they bound the time
_PULLED = [4, 16, -17, -5]  # the points of a side at which its mate pulls


def aligned(pieces: list[Cardboard], assembly: js.Assembly) -> Points:
    """Return the pieces' sides as they lie in their groups, with the seams pulled shut.

    The result is [piece, side, point], in widths. Each group starts on a grid, and its pieces are
    then moved and turned towards their neighbours, again and again.
    """
    sides = np.array([piece.upright for piece in pieces])
    shifts = np.zeros((len(pieces), 1, 1), complex)
    for group in assembly.groups:
        own = [it.number - 1 for it in group]
        sides[own] *= np.array([1j**it.turns for it in group])[:, None, None]
        corners = sides[own, :, 0]
        wide, high = 2 * np.median(abs(corners.real)), 2 * np.median(abs(corners.imag))
        shifts[own, 0, 0] = [complex(wide * it.column, high * it.row) for it in group]
    ones, others = np.array([*assembly.seams()], int).reshape(-1, 2).T
    factors, points = np.ones_like(shifts), sides[..., _PULLED]
    inertia = np.square(abs(points)).sum((1, 2), keepdims=True)
    for _ in range(_ROUNDS):
        arms = factors * points
        now = (arms + shifts).reshape(-1, len(_PULLED))
        pulls = np.zeros_like(now)
        pulls[ones] = (now[others, ::-1] - now[ones]) / 2
        pulls[others] = -pulls[ones, ::-1]
        pulls = pulls.reshape(arms.shape)
        shifts += pulls.mean((1, 2), keepdims=True)
        factors *= np.exp(1j * (arms.conj() * pulls).imag.sum((1, 2), keepdims=True) / inertia)
    return np.asarray(factors * sides + shifts)
