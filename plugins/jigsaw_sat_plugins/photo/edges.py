"""What each edge of a tile says about the picture at the seam.

An edge's outermost pixels may not be its own. A zoom or a line spoils their light. JPEG keeps
colour at half the resolution, so colour bleeds in from the tile that happens to lie beside it.
Both show in the tiles: near the edge, the picture then changes faster than it does further in.
"""

from typing import NamedTuple

import numpy as np

from jigsaw_sat_plugins.photo.grid import Values

_TO_LIGHT_AND_COLOUR = np.array(
    [[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32
)
_DEPTH = 8  # pixels of each edge that are looked at
_FASTER = 1.3  # times the usual change


class _Reading(NamedTuple):
    slope: float  # so much of the slope just inside an edge is carried on to the seam
    softness: int  # rounds of blurring along the edge
    noise: float  # in levels: no two edges are taken to agree more closely


# For light and for colour.
_SHARP = _Reading(0.25, 1, 0.7), _Reading(0.6, 0, 0.5)
_BLED = _Reading(0.3, 1, 2.0), _Reading(-0.3, 8, 1.0)


class Edges(NamedTuple):
    """For one side of every tile: [tile, pixel, channel], read clockwise, in units of the noise."""

    light: Values
    colour: Values  # with no channel for a grey picture, and with alpha if there is any


def edges_of(tiles: Values) -> list[Edges]:
    """North, east, south and west. Tiles are [tile, row, column, channel], from 0 to 255."""
    depth = min(_DEPTH, *tiles.shape[1:3])
    strips = [np.rot90(tiles, side, (1, 2))[:, :depth].astype(np.float32) for side in range(4)]
    for strip in strips if tiles.shape[3] >= 3 else ():
        strip[..., :3] = strip[..., :3] @ _TO_LIGHT_AND_COLOUR.T
    light = _spoilt([strip[..., :1] for strip in strips])
    colour = max(light, _spoilt([strip[..., 1:] for strip in strips]))
    how = _BLED if colour > light else _SHARP
    return [
        Edges(_at_seam(it[..., :1], light, how[0]), _at_seam(it[..., 1:], colour, how[1]))
        for it in strips
    ]


def _spoilt(strips: list[Values]) -> int:
    """How many pixels in from the edge are not the tile's own."""
    if strips[0].shape[1] < _DEPTH or not strips[0].size:
        return 0
    changes = np.mean([abs(np.diff(strip, axis=1)).mean((0, 2, 3)) for strip in strips], axis=0)
    return int(np.argmin(changes[:5] > _FASTER * changes[3:].mean() + 0.02))


def _at_seam(strip: Values, depth: int, how: _Reading) -> Values:
    line = strip[:, depth] + how.slope * (strip[:, depth] - strip[:, depth + 1])
    # On a smooth edge the grain is all noise, so the mean of several rows says more.
    calm = _softened(strip[:, depth : depth + 3].mean(1), 10)
    grain = np.square(line - calm).mean((1, 2), keepdims=True)
    line = calm + (line - calm) * grain / (grain + 2 * how.noise**2)
    if line.shape[1] > 4 * depth:  # its two ends are spoilt by the other sides
        line = line[:, depth : line.shape[1] - depth]
    return np.asarray(_softened(line, how.softness) / how.noise)


def _softened(line: Values, rounds: int) -> Values:
    for _ in range(rounds):
        padded = np.pad(line, ((0, 0), (1, 1), (0, 0)), "edge")
        line = 0.7 * line + 0.15 * (padded[:, :-2] + padded[:, 2:])
    return line
