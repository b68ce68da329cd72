"""Random surfaces: the art on a puzzle, and the ground under it. Each is RGB, from 0 to 255."""

import colorsys
import string

import cv2
import numpy as np

from tests.training.shapes import rounded

_FAMILIAR_GROUNDS = [(238, 238, 236), (8, 8, 10), (40, 40, 42), (170, 150, 120), (175, 175, 175)]
CARDBOARDS = [(170, 145, 110), (150, 150, 145), (85, 125, 150), (225, 220, 210), (50, 70, 140)]


def any_colour(rng, vividness=1):
    """Return a random RGB colour. A larger `vividness` makes it more saturated and brighter."""
    hue, saturation, value = rng.random(), *rng.beta([0.8 * vividness, 1.4 * vividness], 0.9)
    return 255 * np.array(colorsys.hsv_to_rgb(hue, saturation, value), np.float32)


def near(rng, colour, spread):
    """Return the colour with random noise of deviation about `spread` added."""
    moved = np.array(colour) + rng.normal(0, spread) + rng.normal(0, spread / 2, 3)
    return moved.clip(0, 255).astype(np.float32)


def noise(rng, size, grain, stretch=1.0):
    """Return a square of smooth noise of deviation about 1, whose blobs are `grain` pixels wide."""
    shape = [min(size, max(2, round(size / it) + 1)) for it in (grain, grain * stretch)]
    coarse = rng.standard_normal(shape, np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def mixed(under, over, share):
    """Return `over` blended onto `under`, by `share` from 0 to 1 at each pixel.

    `over` may be one colour.
    """
    if np.ndim(over) == 1:
        over = plain(under.shape[:2], over)
    under, over, share = (it.astype(np.float32, copy=False) for it in (under, over, share))
    return cv2.blendLinear(under, over, 1 - share, share)


def plain(shape, colour):
    """Return a picture of one colour."""
    return np.repeat(np.full((1, shape[1], 3), colour, np.float32), shape[0], 0)


def thrice(levels):
    """Return a grey picture with its level repeated in three channels."""
    return cv2.cvtColor(levels.astype(np.float32, copy=False), cv2.COLOR_GRAY2RGB)


def as_polygon(points):
    """Return the points as (x, y) in sixteenths of a pixel, for OpenCV with a shift of 4."""
    return np.rint(16 * np.column_stack([points.real, points.imag])).astype(np.int32)


def turned(rng, pixels):
    """Return a square picture rotated by a random angle."""
    size = len(pixels)
    matrix = cv2.getRotationMatrix2D((size / 2, size / 2), rng.uniform(0, 360), 1)
    return cv2.warpAffine(pixels, matrix, (size, size), borderMode=cv2.BORDER_REFLECT)


def stripes(rng, size, period):
    """Return a square of lines or checks at a random angle, with levels from 0 to 1."""
    line = (np.arange(size) / period % 1 < rng.uniform(0.06, 0.55)).astype(np.float32)
    other = line[:, None] * (rng.random() < 0.5)
    return turned(rng, np.maximum(line, other) if rng.random() < 0.5 else (line + other) / 2)


def art(rng, size, width, ground):
    """Return a random picture for pieces of this width. It may borrow the ground's colour."""
    vividness = rng.choice([1, 3])
    palette = [any_colour(rng, vividness) for _ in range(rng.integers(3, 10))]
    palette += [near(rng, (245,) * 3, 8), near(rng, (12,) * 3, 8)][: rng.integers(3)]
    palette += [near(rng, ground, rng.choice([5, 12, 25]))] * rng.choice([0, 0, 1, 1, 3])

    def colour():
        return near(rng, palette[rng.integers(len(palette))], 6)

    canvas = plain((size, size), colour())
    for _ in range(rng.integers(3, 8)):
        field = noise(rng, size, width * np.exp(rng.uniform(-2.3, 0.6)), rng.choice([1, 1, 4]))
        field += rng.uniform(0, 0.3) * noise(rng, size, width / 16)
        share = (field - rng.uniform(0.3, 1.1)) * np.exp(rng.uniform(-0.5, 3.5))
        canvas = mixed(canvas, colour(), share.clip(0, 1))
    if rng.random() < 0.3:
        where = (8 * noise(rng, size, width)).clip(0, 1)
        canvas = mixed(canvas, colour(), where * stripes(rng, size, width * rng.uniform(0.06, 0.4)))
    canvas = canvas.astype(np.uint8)
    ink = near(rng, (15,) * 3, 8).tolist() if rng.random() < 0.7 else colour().tolist()
    pen, inked = max(1, round(width * rng.uniform(0.01, 0.06))), rng.choice([0, 0, 0.5, 1])
    for _ in range(min(90, round(rng.choice([0, 0.5, 2, 5]) * (size / width) ** 2))):
        reach = width * np.exp(rng.uniform(-2.5, -0.2))
        points = (rng.uniform(0, size, 2) + rng.normal(0, reach, (rng.integers(3, 7), 2))) @ [1, 1j]
        polygon = [as_polygon(rounded(np.append(points, points[0]), 3 * rng.integers(2)))]
        if rng.random() < 0.75:
            cv2.fillPoly(canvas, polygon, colour().tolist(), cv2.LINE_AA, 4)
        if rng.random() < inked:
            cv2.polylines(canvas, polygon, True, ink, pen, cv2.LINE_AA, 4)
    for _ in range(rng.choice([0, 0, 0, 5])):
        write(rng, canvas, width, colour())
    texture = rng.choice([0, 0.03, 0.08, 0.2]) * noise(rng, size, rng.uniform(1.5, 6))
    return turned(rng, canvas * thrice(1 + texture))


def write(rng, canvas, width, colour):
    """Draw random letters on the canvas, at a random place."""
    words = "".join(rng.choice(list(string.ascii_letters + " 0123"), 9))
    place, scale = rng.integers(0, len(canvas), 2).tolist(), width * rng.uniform(0.005, 0.03)
    cv2.putText(canvas, words, place, 0, scale, colour.tolist(), round(2 * scale) + 1, cv2.LINE_AA)


def ground_colour(rng):
    """Return a random colour for the ground, more often than not a familiar one."""
    if rng.random() < 0.45:
        return any_colour(rng, rng.choice([1, 3]))
    return near(rng, _FAMILIAR_GROUNDS[rng.choice(5, p=[0.33, 0.27, 0.12, 0.16, 0.12])], 9)


def ground(rng, size, width, colour):
    """Return a random surface in this colour: paper, wood, carpet, cloth or a printed mat."""
    material = rng.choice(
        ["paper", "wood", "carpet", "cloth", "mat"], p=[0.46, 0.17, 0.17, 0.12, 0.08]
    )
    shade = rng.uniform(0, 0.02) * noise(rng, size, rng.uniform(1, 30))
    if material == "wood":
        grains = (noise(rng, size, it, rng.uniform(8, 40)) for it in (2, 6, 25))
        shade += turned(rng, sum(rng.uniform(0.01, 0.11) * it for it in grains))
    elif material == "carpet":
        tufts = noise(rng, size, width * rng.uniform(0.015, 0.08), rng.choice([1, 1, 2.5]))
        shade += rng.uniform(0.06, 0.4) * turned(rng, tufts)
        shade += rng.uniform(0, 0.25) * (stripes(rng, size, width * rng.uniform(0.05, 0.25)) - 0.4)
    elif material == "cloth":
        shade += rng.uniform(0, 0.2) * (stripes(rng, size, rng.uniform(2.5, 7)) - 0.4)
        shade += rng.uniform(0, 0.15) * turned(rng, noise(rng, size, width / 3, 6))
    if rng.random() < (0.6 if material == "wood" else 0.2):  # pores and scratches, like seams
        pores = noise(rng, size, rng.uniform(1.5, 4), np.exp(rng.uniform(0.7, 3)))
        pores = turned(rng, (pores - rng.uniform(1.2, 2.4)).clip(0, 0.7))
        lit = np.roll(pores, rng.integers(-2, 3, 2), (0, 1)) * rng.uniform(0, 1.3)
        shade += rng.uniform(0.1, 1) * (lit - pores) * min(1, 60 / colour.mean().clip(1))
    canvas = plain((size, size), colour) + thrice(shade) * (colour + 12)
    if material == "mat":
        lines = stripes(rng, size, width * rng.uniform(0.2, 2)) * rng.uniform(0.1, 0.6)
        canvas = mixed(canvas, any_colour(rng), lines)
    if rng.random() < 0.35:  # dust, hairs, creases and writing
        canvas = canvas.clip(0, 255).astype(np.uint8)
        for _ in range(rng.integers(1, 25)):
            reach = rng.choice([1, 1, 1, 2, 15, 200])
            points = (rng.uniform(0, size, 2) + rng.normal(0, reach, (3, 2))) @ [1, 1j]
            tint = near(rng, colour, 50 if reach < 100 else 15).tolist()
            cv2.polylines(canvas, [as_polygon(rounded(points))], False, tint, 1, cv2.LINE_AA, 4)
        if rng.random() < 0.2:
            write(rng, canvas, width, any_colour(rng))
    return canvas.astype(np.float32)
