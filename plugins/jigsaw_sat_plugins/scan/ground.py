"""Telling the pieces from the ground that they lie on, in any light.

The ground is one colour, under light that changes slowly over the picture. So it is modelled as a
smooth field, blurred from the pixels that look like it. A pixel's contrast is how far it is from
that field, with little weight on what a shadow could explain.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from jigsaw_sat_plugins.scan.curves import Values

_SMALL_PIXELS = 120_000  # the field is smooth, so a copy of this size is enough to find it
_COLOURS = 3  # so many of the commonest colours may be the ground: also the table, or the backs
_NEAR = 24.0  # levels: a pixel this near to a colour is the first guess at its ground
_LIGHT_REACH = 0.03  # of the picture's size: how fast the light may change
_BAND = 32  # rows at a time, which stay in the cache
_MOST_ROUNDS = 12
_DARK, _BRIGHT = 80.0, 160.0  # ground on which all that is darker is shadow, and ground that is not
_SHADOW_WEIGHT = 0.3  # of a darker pixel of the ground's own hue, on a bright ground
_LEAST_CONTRAST = 6.0  # levels: less is the grain of the paper
_PIECE_SOLIDITY = (0.55, 0.95)  # the share of its convex hull that a piece fills


def ground_of(pixels: Values) -> tuple[Values, Values]:
    """A small copy of an RGB picture, and what the bare ground would look like in it."""
    high, wide = pixels.shape[:2]
    small = reduced(pixels, (_SMALL_PIXELS / (high * wide)) ** 0.5).astype(np.float32)
    tries = []
    for colour in _common_colours(small):
        field = light_field(small, colour)
        pieces, bare = _shares(contrast(small, field))
        tries.append((pieces + 1e-3 * bare, field))
        if bare > 0.4 and pieces > (1 - bare) / 2:  # no other colour could explain more
            break
    return small, max(tries, key=lambda it: it[0])[1]


def reduced(pixels: Values, scale: float) -> Values:
    """The picture at this scale, and never larger than it is."""
    high, wide = pixels.shape[:2]
    size = max(1, round(wide * scale)), max(1, round(high * scale))
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1] and pixels.size > 1e6:
        half = pixels.shape[1] // 2, pixels.shape[0] // 2  # OpenCV halves far faster
        pixels = cv2.resize(pixels, half, interpolation=cv2.INTER_LINEAR)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) if scale < 1 else pixels


def _common_colours(small: Values) -> Iterator[Values]:
    """Each is the commonest of those that are unlike the ones before."""
    left = small.reshape(-1, 3)[::5]
    for _ in range(_COLOURS):
        if len(left) < max(1, 0.01 * small.size / 3):
            return
        boxes = (left // 16).astype(int) @ [256, 16, 1]
        colour = left[boxes == np.bincount(boxes).argmax()].mean(0)
        yield colour
        left = left[np.linalg.norm(left - colour, axis=1) > 2 * _NEAR]


def light_field(small: Values, colour: Values) -> Values:
    """What the ground of this colour looks like at each pixel, also under the pieces."""
    sigma = _LIGHT_REACH * (small.shape[0] * small.shape[1]) ** 0.5
    field, near = np.broadcast_to(colour.astype(np.float32), small.shape), _NEAR
    reached = 0.0
    for _ in range(_MOST_ROUNDS):  # each reaches further into the brighter and darker parts
        gaps = np.sqrt(np.square(small - field) @ np.ones(3, np.float32))
        is_ground = gaps < near
        if abs(reached - (reached := is_ground.mean())) < 0.001:
            break
        near = float(np.clip(5 * np.median(gaps[is_ground]), 6, _NEAR))
        field = _filled(small, is_ground, sigma)
    return field


def _filled(small: Values, is_ground: Values, sigma: float) -> Values:
    """A blur of the ground alone. A wider blur fills the places that are far from any."""
    known = np.dstack([small, np.ones_like(small[..., 0])]) * is_ground[..., None]
    coarse = reduced(known, 0.25)
    total: Values = cv2.GaussianBlur(coarse, (0, 0), sigma / 4)
    total += 0.01 * cv2.GaussianBlur(coarse, (0, 0), sigma) + 1e-5 * coarse.mean((0, 1))
    return cv2.resize(total[..., :3] / total[..., 3:], small.shape[1::-1])


def contrast(pixels: Values, field: Values) -> Values:
    """The difference in hue, and in brightness. The field may be smaller than the picture."""
    brightness = np.maximum(np.linalg.norm(field, axis=2), 1)
    shadow = np.interp(brightness / 3**0.5, [_DARK, _BRIGHT], [0, _SHADOW_WEIGHT])
    # Each of these is stretched to the picture's width. It is smooth, so the nearest row will do.
    small: Values = (field, field / brightness[..., None], 1 - np.square(shadow))
    size, ones = (pixels.shape[1], len(field)), np.ones((1, 3), np.float32)
    field, hue, pardon = (cv2.resize(it.astype(np.float32), size) for it in small)
    found = np.empty(pixels.shape[:2], np.float32)
    rows = ((np.arange(len(pixels)) + 0.5) * len(field) / len(pixels)).astype(int)
    for top in range(0, len(pixels), _BAND):
        band = slice(top, top + _BAND)
        gap = pixels[band] - field[rows[band]]
        darker = np.minimum(cv2.transform(gap * hue[rows[band]], ones), 0)
        found[band] = cv2.transform(np.square(gap), ones) - np.square(darker) * pardon[rows[band]]
    return np.sqrt(np.maximum(found, 0, out=found), out=found)


def threshold_of(contrast: Values) -> float:
    """A contrast well above the noise of the ground, and well below that of the pieces."""
    some = contrast[::3, ::3]
    logs = (40 * np.log1p(some)).clip(0, 255).astype(np.uint8)
    split, _ = cv2.threshold(logs, 0, 255, cv2.THRESH_OTSU)
    ground, pieces = some[logs <= split], some[logs > split]
    if not (ground.size and pieces.size):
        return np.inf
    noise, level = float(np.percentile(ground, 80)), float(np.median(pieces))
    return max(0.1 * level, math.sqrt(noise * level), _LEAST_CONTRAST)


def _shares(contrast: Values) -> tuple[float, float]:
    """How much of the picture is in whole blots shaped like pieces, and how much is bare."""
    is_other = (contrast > threshold_of(contrast)).astype(np.uint8)
    blots, family = cv2.findContours(is_other, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    total = 0.0
    for number, blot in enumerate(blots):
        x, y, wide, high = cv2.boundingRect(blot)
        is_clear = x and y and x + wide < contrast.shape[1] and y + high < contrast.shape[0]
        if is_clear and family[0, number, 3] < 0 and (size := cv2.contourArea(blot)) > 20:
            solidity = size / cv2.contourArea(cv2.convexHull(blot))
            total += size * (_PIECE_SOLIDITY[0] < solidity < _PIECE_SOLIDITY[1])
    return total / is_other.size, 1 - float(is_other.mean())
