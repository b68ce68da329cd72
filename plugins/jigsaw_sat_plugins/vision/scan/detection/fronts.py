"""Finding on the sheet of fronts each piece whose outline is known from its back.

A front may be as dark as the ground in places, so its own outline can't be trusted. The back's
outline is mirrored, tried at every angle near where it lay, and then eased into place.
"""

import cv2
import numpy as np
from cv2.typing import MatLike

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Points
from jigsaw_sat_plugins.vision.scan.pixels import Stretch

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_COARSE_WIDTH = 18  # pixels of a piece, in the search over angles
_ANGLES = 48  # that are tried, round the circle
_STRAY = 0.8  # of a piece's width: how far it may have moved as it was turned over
_TRIES = 4  # angles to refine, since a piece may look much the same after a half turn
_BLURS = (0.08, 0.035, 0.015)  # of a piece's width: how far each round of refining reaches
_DAMPING = np.diag([1, 1, 1e3, 1e5])  # against a move across, down, round and outwards
_SNAP, _SNAP_WEIGHT = 1.5, 2  # a detection within so many strays draws the start to it, by 2 to 1
_RING = (5, 5)  # coarse pixels: the kernel that gives the ring of ground around a shape
_STEPS, _SAMPLES = 2, 7  # Gauss-Newton steps at each blur, and samples across the outline
_PROBES = (-0.025, 0.025, 0.05)  # widths outwards, at which a fit is judged
_BEYOND_WEIGHT = 2  # of the mask at the last of those, where the others count once


def on_fronts(shapes: Points, centres: Points, mask: Floats, seen: Points) -> tuple[Points, Floats]:
    """Fit each back's mirrored shape to the sheet of fronts, near its expected centre.

    Return the outlines as they lie there, and each one's fit, up to 1. `mask` is 1 on pieces and 0
    on the ground. `seen` has the centres of what was detected there.
    """
    width = float(np.median([*map(curves.area, shapes)])) ** 0.5
    if len(seen):
        nearest = seen[abs(centres[:, None] - seen).argmin(1)]
        is_near = abs(nearest - centres) < _SNAP * _STRAY * width
        drawn = (centres + _SNAP_WEIGHT * nearest) / (1 + _SNAP_WEIGHT)
        centres = np.where(is_near, drawn, centres)
    scale = _COARSE_WIDTH / width
    coarse = cv2.resize(mask, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    stretch = Stretch(scale, scale)
    near = zip(shapes * scale, stretch(centres), strict=True)
    tries = np.concatenate([_likely_poses(shape, coarse, centre) for shape, centre in near])
    turns, places = tries[:, :1], stretch.back(tries[:, 1:])
    outlines = np.repeat(shapes, _TRIES, axis=0) * turns + places
    for blur in _BLURS:
        outlines = _gauss_newton(outlines, mask, blur * width)
    fits = _fits(outlines, mask, width).reshape(-1, _TRIES)
    chosen = _TRIES * np.arange(len(shapes)) + fits.argmax(1)
    return outlines[chosen], fits.max(1)


def _likely_poses(shape: Points, coarse: MatLike, near: complex) -> list[tuple[complex, complex]]:
    """Return the best few poses of a shape near a point of a coarse mask, by template matching.

    A pose is a rotation, as a unit complex number, and a centre. The best cover the most piece and
    the least ground.
    """
    half = int(abs(shape).max()) + 3
    stencil = np.zeros((2 * half + 1,) * 2, np.uint8)
    cv2.fillPoly(stencil, [curves.as_polygon(16 * (shape + half + half * 1j))], 255, cv2.LINE_AA, 4)
    inside = stencil.astype(np.float32) / 255
    weights = 2 * inside - cv2.dilate(inside, np.ones(_RING, np.uint8))
    turns = np.exp(2j * np.pi * np.arange(_ANGLES) / _ANGLES)
    axis = np.arange(-half, half + 1)
    grid = (axis + 1j * axis[:, None]).ravel()
    turned = curves.sampled(weights, grid / turns[:, None] + half + half * 1j)

    reach = round(_STRAY * _COARSE_WIDTH)
    window = cv2.getRectSubPix(coarse, (2 * (half + reach) + 1,) * 2, (near.real, near.imag))
    views = np.lib.stride_tricks.sliding_window_view(window, stencil.shape)[::2, ::2]
    scores = turned @ views.reshape(-1, grid.size).T  # [angle, place]
    best = scores.max(1)
    is_peak = (best >= np.roll(best, 1)) & (best >= np.roll(best, -1))
    poses = []
    for angle in np.argsort(-best - 1e6 * is_peak)[:_TRIES]:
        down, across = divmod(int(scores[angle].argmax()), views.shape[1])
        poses.append((turns[angle], near + 2 * across - reach + (2 * down - reach) * 1j))
    return poses


def _gauss_newton(outlines: Points, mask: Floats, reach: float) -> Points:
    """Return the outlines, each moved, turned and scaled as a whole onto the mask's edges.

    It takes damped Gauss-Newton steps, towards the edges that are within `reach` pixels.
    """
    offsets = np.linspace(-reach, reach, _SAMPLES)
    for _ in range(_STEPS):
        some = outlines[:, ::4]
        normals, middle = curves.outward(some), some.mean(1, keepdims=True)
        points = some[..., None] + normals[..., None] * offsets
        across = curves.sampled(mask, points.reshape(len(some), -1)).reshape(points.shape)
        falls = np.maximum(-np.diff(across), 0)
        weight = falls.sum(2)
        # How each point moves outwards as its piece goes across or down, turns, or grows.
        arms = (some - middle).conj() * normals
        jacobian = np.stack([normals.real, normals.imag, arms.imag, arms.real], 2)
        pulls = (falls @ (offsets[1:] + offsets[:-1]) / 2)[:, None] @ jacobian
        hessian = jacobian.swapaxes(1, 2) @ (jacobian * weight[..., None]) + _DAMPING
        x, y, angle, growth = np.linalg.solve(hessian, pulls.swapaxes(1, 2)).swapaxes(0, 1)
        outlines = (outlines - middle) * np.exp(growth + 1j * angle) + middle + x + 1j * y
    return outlines


def _fits(outlines: Points, mask: Floats, width: float) -> Floats:
    """Return how well each outline fits the mask: its mean just inside, less a penalty for outside.

    A dark front may not show in places, but it can't reach past its back.
    """
    step = curves.outward(outlines) * width
    inside, near, beyond = (curves.sampled(mask, outlines + it * step).mean(1) for it in _PROBES)
    return np.asarray(inside - near - _BEYOND_WEIGHT * beyond)
