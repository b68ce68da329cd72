"""A small network that tells pieces from their shadows, their side walls and the ground.

`tests/training` makes its weights, from drawn scenes alone.
"""

import threading
from importlib.resources import files
from itertools import pairwise, product

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan.curves import Floats, Pixels

WIDTH = 80  # pixels of a piece, at which the network does best. It copes from 22 to 130

_STEP = 32  # pixels: it halves its input five times, so the sides are multiples of this
_TILE, _OVERLAP = 1024, 32  # pixels: a larger picture is taken in tiles, to bound the memory
# The network was trained with these, so a change needs new weights.
_SHRINK, _RADIUS = 8, 15  # the ground is a median in a copy so much smaller, within so many pixels
_HALF_GAP = 24  # RGB levels: a difference from the ground that gives half of the largest input

_per_thread = threading.local()


def weights() -> bytes:
    """Return the content of the network's ONNX file."""
    return files(__package__).joinpath("pieces.onnx").read_bytes()


def ground_of(pixels: Pixels) -> Pixels:
    """Estimate the ground's colour at each pixel of an RGB picture, by a wide median filter."""
    high, wide = pixels.shape[:2]
    small = cv2.resize(pixels, (wide // _SHRINK, high // _SHRINK), interpolation=cv2.INTER_AREA)
    padded = cv2.copyMakeBorder(small, _RADIUS, _RADIUS, _RADIUS, _RADIUS, cv2.BORDER_REFLECT)
    median = cv2.medianBlur(padded, 2 * _RADIUS + 1)[_RADIUS:-_RADIUS, _RADIUS:-_RADIUS]
    return np.asarray(cv2.resize(median, (wide, high)), np.uint8)


def inputs_of(pixels: Pixels, ground: Pixels) -> Floats:
    """Return the network's input for a picture: its colours, and how they differ from the ground.

    The shape is [6, row, column].
    """
    own = pixels.transpose(2, 0, 1).astype(np.float32, order="C")
    gaps = own - ground.transpose(2, 0, 1)
    return np.concatenate([np.sqrt(own) / 8 - 1, 2 * gaps / (abs(gaps) + _HALF_GAP)])


def logits_of(pixels: Pixels) -> Floats:
    """Run the network on an RGB picture, and return the logits of a piece's top face and its core.

    The shape is [2, row, column]. The core ends a little inside the outline, so the cores of two
    pieces that touch lie apart.
    """
    if not hasattr(_per_thread, "network"):
        _per_thread.network = cv2.dnn.readNetFromONNX(np.frombuffer(weights(), np.uint8))
    high, wide = pixels.shape[:2]
    padded = cv2.copyMakeBorder(pixels, 0, -high % _STEP, 0, -wide % _STEP, cv2.BORDER_REFLECT)
    pixels = np.asarray(padded, np.uint8)
    ground, logits = ground_of(pixels), np.empty((2, *pixels.shape[:2]), np.float32)
    for (top, bottom), (left, right) in product(*map(_tiles, pixels.shape[:2])):
        y, x = max(0, top - _OVERLAP), max(0, left - _OVERLAP)
        seen = np.s_[y : bottom + _OVERLAP, x : right + _OVERLAP]
        _per_thread.network.setInput(inputs_of(pixels[seen], ground[seen])[None])
        found = _per_thread.network.forward()[0]
        logits[:, top:bottom, left:right] = found[:, top - y : bottom - y, left - x : right - x]
    return logits[:, :high, :wide]


def _tiles(length: int) -> list[tuple[int, int]]:
    """Split `length` pixels into nearly equal tiles, and return their starts and ends."""
    steps = np.linspace(0, length // _STEP, -(-length // _TILE) + 1).astype(int)
    return list(pairwise((_STEP * steps).tolist()))
