"""What each edge of a tile says about the picture at the seam.

An edge predicts the pixels beyond it from its own slope, and is as exacting as that slope is even:
on a rough edge a large error means little (Gallagher, 2012).

An edge's outermost pixels may not be its own. A zoom or a line spoils their light. JPEG keeps
colour at half the resolution, so colour bleeds in from the tile that happens to lie beside it.
Both show in the tiles: near the edge, the picture then changes faster than it does further in.
"""

from typing import NamedTuple

import numpy as np

from jigsaw_sat_plugins.vision.photo.grid import Numbers

_TO_LIGHT_AND_COLOUR = np.array(
    [[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32
)
_DEPTH = 8  # pixels of each edge that are looked at
_FASTER = 1.3  # times the usual change


class _Reading(NamedTuple):
    """The parameters with which an edge predicts the pixels beyond it. Errors are in levels."""

    mean_slope: float  # so much of the edge's mean slope is carried on across the seam
    own_slope: float  # and so much of what each pixel's own slope adds to that
    softness: int  # rounds of blurring along the edge
    noise: float  # no edge predicts its neighbour with a smaller error
    grain: float = 0  # an edge that is smoother than this is read from several rows


# For light and for colour.
_SHARP = _Reading(1, 0.4, 1, 0.8), _Reading(1, 0.6, 0, 0.4)
_APART = _Reading(2, 0.4, 1, 0.8), _Reading(2, 0.6, 0, 0.4)  # some pixels between are lost
_BLED = _Reading(0.7, 0.4, 1, 2, grain=2), _Reading(-0.3, -0.3, 8, 1)


class Edges(NamedTuple):
    """One side of every tile, as terms from which a dot product gives the cost of a seam.

    An edge's first row times another's second is the mean squared error with which the two predict
    each other, in units of their noise.
    """

    light: Numbers  # [tile, 2, term]
    colour: Numbers  # with no channel for a grey picture, and with alpha if there is any


def edges_of(tiles: Numbers, is_inset: bool) -> list[Edges]:
    """Return the tiles' north, east, south and west edges, ready to be compared.

    `tiles` is indexed [tile, row, column, channel], from 0 to 255. `is_inset` says that their
    outermost pixels were cut off.
    """
    depth = min(_DEPTH, *tiles.shape[1:3])
    strips = [np.rot90(tiles, side, (1, 2))[:, :depth].astype(np.float32) for side in range(4)]
    for strip in strips if tiles.shape[3] >= 3 else ():
        strip[..., :3] = strip[..., :3] @ _TO_LIGHT_AND_COLOUR.T
    light = _spoilt([strip[..., :1] for strip in strips])
    colour = max(light, _spoilt([strip[..., 1:] for strip in strips]))
    how = _BLED if colour > light else _APART if light or is_inset else _SHARP
    return [
        Edges(_terms(it[..., :1], light, how[0]), _terms(it[..., 1:], colour, how[1]))
        for it in strips
    ]


def _spoilt(strips: list[Numbers]) -> int:
    """Return how many pixels in from the edges are spoilt by a line, a zoom or JPEG."""
    if strips[0].shape[1] < _DEPTH or not strips[0].size:
        return 0
    changes = np.mean([abs(np.diff(strip, axis=1)).mean((0, 2, 3)) for strip in strips], axis=0)
    return int(np.argmin(changes[:5] > _FASTER * changes[3:].mean() + 0.02))


def _terms(strip: Numbers, depth: int, how: _Reading) -> Numbers:
    """Return each edge's squared prediction error, multiplied out into terms.

    The result is indexed [tile, 2, term], so that one matrix product gives the error of every pair.
    That is a Mahalanobis distance with a diagonal covariance.
    """
    if strip.shape[2] > 4 * depth:  # its two ends are spoilt by the other sides
        strip = strip[:, :, depth : strip.shape[2] - depth]
    line, slopes = strip[:, depth], _softened(strip[:, depth] - strip[:, depth + 1], how.softness)
    if how.grain and line.size:
        calm = _softened(strip[:, depth : depth + 3].mean(1), 10)
        roughness = np.square(line - calm).mean((1, 2), keepdims=True)
        line = calm + (line - calm) * roughness / (roughness + 2 * how.grain**2)
    line, mean = _softened(line, how.softness).astype(float), slopes.mean(1, keepdims=True)
    predicted = line + how.mean_slope * mean + how.own_slope * (slopes - mean)
    weights = 1 / (slopes.var(1) + how.noise**2) / max(1, 2 * line[0].size)  # [tile, channel]
    linear = (-2 * weights[:, None] * predicted).reshape(len(line), -1)
    judging = np.c_[(weights * np.square(predicted).sum(1)).sum(1), linear, weights]
    shown = np.c_[np.ones(len(line)), line[:, ::-1].reshape(len(line), -1), np.square(line).sum(1)]
    return np.stack([np.c_[judging, shown], np.c_[shown, judging]], 1)


def _softened(line: Numbers, rounds: int) -> Numbers:
    """Return rows of pixels blurred along their length, so many times."""
    for _ in range(rounds):
        padded = np.pad(line, ((0, 0), (1, 1), (0, 0)), "edge")
        line = 0.7 * line + 0.15 * (padded[:, :-2] + padded[:, 2:])
    return line
