"""Two small networks that tell pieces from their shadows, their side walls and the ground.

One is for loose pieces, and the other for laid parts. A network that knows laid parts must allow
that any pattern is the picture inside one, so it is worse at loose pieces on a patterned ground.
`tests/training` makes the weights of both, from drawn scenes alone.
"""

import threading
from collections.abc import Sequence
from importlib.resources import files
from itertools import pairwise, product

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan.curves import Floats, Pixels

WIDTH = 80  # pixels of a piece, at which the networks do best. They cope from 22 to 130
# The outputs: a piece's top face; its core, which ends a little inside the outline, so that the
# cores of pieces that touch lie apart, while a laid part has just one; and heat maps of the corners
# and of the centres of pieces. Only the network for laid parts has the last two.
MASK, CORE, CORNER, CENTRE = range(4)

_STEP = 32  # pixels: it halves its input five times, so the sides are multiples of this
_TILE = 1024  # pixels: a larger picture is taken in tiles, to bound the memory
_OVERLAP = 32  # pixels round a tile. A laid part needs twice that, to show whole pieces there
# The networks were trained with these, so a change needs new weights.
_SHRINK, _RADIUS = 8, 15  # the ground is a median in a copy so much smaller, within so many pixels
_HALF_GAP = 24  # RGB levels: a difference from the ground that gives half of the largest input

_LOOSE, _LAID = "pieces.onnx", "laid.onnx"

_per_thread = threading.local()


def weights() -> bytes:
    """Return the content of both networks' ONNX files."""
    return _content(_LOOSE) + _content(_LAID)


def _content(name: str) -> bytes:
    return files(__package__).joinpath(name).read_bytes()


def ground_of(pixels: Pixels) -> Pixels:
    """Estimate the ground's colour at each pixel of an RGB picture, by a wide median filter."""
    high, wide = pixels.shape[:2]
    small = cv2.resize(pixels, (wide // _SHRINK, high // _SHRINK), interpolation=cv2.INTER_AREA)
    padded = cv2.copyMakeBorder(small, _RADIUS, _RADIUS, _RADIUS, _RADIUS, cv2.BORDER_REFLECT)
    median = cv2.medianBlur(padded, 2 * _RADIUS + 1)[_RADIUS:-_RADIUS, _RADIUS:-_RADIUS]
    return np.asarray(cv2.resize(median, (wide, high)), np.uint8)


def inputs_of(pixels: Pixels, ground: Pixels | Floats, flags: Sequence[bool] = ()) -> Floats:
    """Return a network's input for a picture: its colours, and how they differ from the ground.

    The shape is [channel, row, column]. Each of the `flags` fills one more channel after those six.
    """
    own = pixels.transpose(2, 0, 1).astype(np.float32, order="C")
    gaps = np.subtract(own, ground.transpose(2, 0, 1), dtype=np.float32)
    filled = (np.full_like(own[:1], it) for it in flags)
    return np.concatenate([np.sqrt(own) / 8 - 1, 2 * gaps / (abs(gaps) + _HALF_GAP), *filled])


def logits_of(pixels: Pixels) -> Floats:
    """Return the logits of MASK and CORE for RGB pixels of loose pieces, as [2, row, column]."""
    if not hasattr(_per_thread, "network"):
        _per_thread.network = _loaded(_LOOSE)
    return _run(_per_thread.network, pixels, None, ())


def laid_logits_of(pixels: Pixels, colour: Floats | None = None) -> Floats:
    """Return all four logits for an RGB picture with laid parts, as [4, row, column].

    `colour` is the ground's, if it is known: the estimate of `ground_of` is wrong inside a large
    part. This network is seldom needed, so it is not kept, with its 135 MB of buffers.
    """
    return _run(_loaded(_LAID), pixels, colour, [colour is not None])


def _loaded(name: str) -> cv2.dnn.Net:
    return cv2.dnn.readNetFromONNX(np.frombuffer(_content(name), np.uint8))


def _run(net: cv2.dnn.Net, pixels: Pixels, colour: Floats | None, flags: Sequence[bool]) -> Floats:
    """Return a network's logits for a picture, which it is shown tile by tile."""
    high, wide = pixels.shape[:2]
    padded = cv2.copyMakeBorder(pixels, 0, -high % _STEP, 0, -wide % _STEP, cv2.BORDER_REFLECT)
    pixels = np.asarray(padded, np.uint8)
    ground = ground_of(pixels) if colour is None else np.broadcast_to(colour, pixels.shape)
    logits, overlap = np.empty(0, np.float32), _OVERLAP * (2 if flags else 1)
    for (top, bottom), (left, right) in product(*map(_tiles, pixels.shape[:2])):
        y, x = max(0, top - overlap), max(0, left - overlap)
        seen = np.s_[y : bottom + overlap, x : right + overlap]
        net.setInput(inputs_of(pixels[seen], ground[seen], flags)[None])
        found = net.forward()[0]
        if not logits.size:
            logits = np.empty((len(found), *pixels.shape[:2]), np.float32)
        logits[:, top:bottom, left:right] = found[:, top - y : bottom - y, left - x : right - x]
    return logits[:, :high, :wide]


def _tiles(length: int) -> list[tuple[int, int]]:
    """Split `length` pixels into nearly equal tiles, and return their starts and ends."""
    steps = np.linspace(0, length // _STEP, -(-length // _TILE) + 1).astype(int)
    return list(pairwise((_STEP * steps).tolist()))
