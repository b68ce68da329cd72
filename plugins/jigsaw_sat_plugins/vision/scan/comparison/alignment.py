"""Aligning the joined pieces of each group, so that their seams close."""

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.comparison.box import Box
from jigsaw_sat_plugins.vision.scan.curves import Floats, Points
from jigsaw_sat_plugins.vision.scan.detection.grids import CORNERS, SPREAD

_ROUNDS = 60  # of nudging each piece towards its neighbours: they bound the time
_PULLED = [4, 16, -17, -5]  # the points of a side at which its mate pulls


def aligned(box: Box, assembly: js.Assembly) -> Points:
    """Return the pieces' sides as they lie in their groups, with the seams pulled shut.

    The result is [piece, side, point], in widths. Each group starts on a grid, and its pieces are
    then moved and turned towards their neighbours, again and again. Its largest laid part stays as
    it was seen.
    """
    sides = np.array([piece.upright for piece in box.pieces])
    shifts, is_free = np.zeros((len(sides), 1, 1), complex), np.ones((len(sides), 1, 1), bool)
    for group in assembly.groups:
        own = [it.number - 1 for it in group]
        sides[own] *= np.array([1j**it.turns for it in group])[:, None, None]
        corners = sides[own, :, 0]
        wide, high = 2 * np.median(abs(corners.real)), 2 * np.median(abs(corners.imag))
        shifts[own, 0, 0] = [complex(wide * it.column, high * it.row) for it in group]
        if anchors := box.anchors(group):
            held = [it.number - 1 for it in anchors]
            true = np.array([box.pieces[n].sides for n in held]) * _to_group(box, anchors)
            sides[held] = true - (middles := true[..., :1].mean(1, keepdims=True))
            # The grid is stretched to suit the part's corners, since its cells may be in line.
            cell = wide * CORNERS.real + 1j * high * CORNERS.imag
            corners = np.roll(true[..., 0], anchors[0].turns, 1)
            stretch = curves.fitted((shifts[held, 0] + cell).ravel(), corners.ravel(), SPREAD)
            shifts[own] = curves.projected(shifts[own], stretch)
            shifts[held], is_free[held] = middles, False
    ones, others = np.array([*assembly.seams()], int).reshape(-1, 2).T
    factors, points = np.ones_like(shifts), sides[..., _PULLED]
    inertia = np.square(abs(points)).sum((1, 2), keepdims=True)
    for _ in range(_ROUNDS):
        arms = factors * points
        now = (arms + shifts).reshape(-1, len(_PULLED))
        pulls = np.zeros_like(now)
        pulls[ones] = (now[others, ::-1] - now[ones]) / 2
        pulls[others] = -pulls[ones, ::-1]
        pulls = pulls.reshape(arms.shape) * is_free
        shifts += pulls.mean((1, 2), keepdims=True)
        factors *= np.exp(1j * (arms.conj() * pulls).imag.sum((1, 2), keepdims=True) / inertia)
    return np.asarray(factors * sides + shifts)


def to_picture(box: Box, anchors: list[js.Joined]) -> Floats:
    """Return the homography from `aligned` points of a group to the picture of its laid part."""
    back = 1 / _to_group(box, anchors)
    turn = np.array([[back.real, -back.imag, 0], [back.imag, back.real, 0], [0, 0, 1]])
    return np.asarray(box.pieces[anchors[0].number - 1].view @ turn)


def _to_group(box: Box, anchors: list[js.Joined]) -> complex:
    """Return the factor that turns and scales a laid part's true sides to those in its group."""
    heading = sum(box.pieces[it.number - 1].heading for it in anchors)
    return 1j ** anchors[0].turns * abs(heading) / heading / 100
