"""Aligning pairs of sides, to measure the gap between them and find the points that face."""

from typing import NamedTuple

import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Points

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_SLIP = 3  # points by which one side may have slipped along the other
_LEVER = 30  # hundredths of a width: a turn counts as its effect so far from the middle
_ROUNDS, _SLIDES = 2, 2  # Gauss-Newton steps, and searches for the opposite points before each
_DAMPING = np.eye(4, dtype=np.float32) / 2  # keeps a step small where the sides don't fix it


class Contacts(NamedTuple):
    """How pairs of aligned sides meet.

    The arrays are [pair, point], for all the points of the first side but its two ends.
    """

    widths: Floats  # of the gap, measured across it
    facing: Indices  # the point of the second side that lies opposite
    jacobian: Floats  # [pair, 3, point]: on the widths, of moving a side across, down and round


def contacts(sides: Points, others: Points) -> Contacts:
    """Align each side with its partner in `others`, and return the gaps and the facing points.

    The method is point-to-plane iterative closest point (ICP). Both are levelled sides, as [pair,
    point]. The cut may have any even width.
    """
    sides = sides.astype(np.complex64)
    mates: Points = -others[:, ::-1].astype(np.complex64)
    length, first = sides.shape[1], np.arange(len(sides))[:, None] * sides.shape[1]
    own_normals, normals = curves.outward(sides)[:, 1:-1], curves.outward(mates).ravel()
    sides, nearest = sides[:, 1:-1], first + np.arange(1, length - 1)
    step = abs(np.diff(mates)).mean(1, keepdims=True)
    for _ in range(_ROUNDS):
        for _ in range(_SLIDES):  # slide along the mate, to the point that is opposite
            along = ((sides - mates.take(nearest)) * normals[nearest].conj()).imag
            slide = np.rint(along / step).clip(-_SLIP, _SLIP).astype(int)
            nearest = (nearest + slide).clip(first, first + length - 1)
        across = curves.unit(own_normals + normals[nearest])
        widths = ((mates.take(nearest) - sides) * across.conj()).real[..., None]
        turning = (sides.conj() * across).imag / _LEVER
        jacobian = np.stack([across.real, across.imag, turning, np.ones_like(turning)], 1)
        hessian = jacobian @ jacobian.swapaxes(1, 2) + _DAMPING
        motion = np.linalg.solve(hessian, jacobian @ widths)
        mates = (mates - motion[:, 0] - 1j * motion[:, 1]) * np.exp(-1j * motion[:, 2] / _LEVER)
    widths -= jacobian[:, :3].swapaxes(1, 2) @ motion[:, :3]
    return Contacts(widths[..., 0], length - 1 - (nearest - first), jacobian[:, :3])
