"""Drawn photographs of pieces on a table, with the truth that the network is to find in them."""

from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from tests.training import paints, shapes
from tests.training.paints import any_colour, mixed, near, noise, thrice

SIZE = 320
_MARGIN = 2.2  # pixels: a piece's core ends so far inside its outline


class Scene(NamedTuple):
    """A drawn photograph, with what the network should find in it."""

    pixels: np.ndarray  # RGB
    mask: np.ndarray  # the share of each pixel that a piece's top face covers
    core: np.ndarray  # 1 well inside a piece or a laid part, so that those that touch lie apart
    corners: np.ndarray  # [piece, 4], of loose and laid pieces alike
    width: float
    ground: np.ndarray  # its usual colour, as it is seen


def scene(seed, has_laid_part=False, has_islands=False):
    """Draw the random Scene that belongs to a seed: loose pieces, and perhaps laid ones."""
    rng = np.random.default_rng(seed)
    width = rng.uniform(62, 98) if rng.random() < 0.75 else np.exp(rng.uniform(3.1, 4.9))
    is_clean = rng.random() < 0.1
    colour = paints.ground_colour(rng)
    die = shapes.Die(rng)
    laid = [_laid_part(rng, die, width)] if has_laid_part else []
    items = _scattered(rng, die, width, laid, rng.choice([0, 0, 0.05, 0.5]) * has_islands)
    face = _faces(rng, width * (rng.choice([1, 1, 2, 3]) if has_laid_part else 1), colour)
    canvas = paints.plain((SIZE, SIZE), colour) if is_clean else _table(rng, width, colour, face)
    top, solid, mask, core = _tops(rng, items, face, width, colour)
    if not is_clean:
        canvas = _shaded(rng, canvas, solid, width)
        top = _bevelled(rng, top, solid, width)
    canvas = mixed(canvas, top, solid)
    if not is_clean:
        canvas = _lit(rng, canvas, solid, width)
    pixels = _photographed(rng, canvas)
    bare = pixels[::4, ::4][solid[::4, ::4] < 0.01]
    corners = np.concatenate([np.zeros((0, 4)), *(it.corners for it in items)])
    return Scene(pixels, mask, core, corners, width, np.median(bare, 0) if len(bare) else colour)


def _laid_part(rng, die, width):
    """Return a laid part that runs off the picture, seen at a slant.

    It has single holes, or an open edge, or is a length of the frame.
    """
    count = int(1.5 * SIZE / width) + 3
    is_laid = rng.random((count, count)) > rng.choice([0, 0.03, 0.1, 0.2])
    is_flat, corner = [rng.random() < 0.4, False, False, rng.random() < 0.15], 0j
    if rng.random() < 0.45:
        is_laid &= noise(rng, count, rng.uniform(1.5, 5)) > rng.uniform(-0.9, 0.3)
    if is_flat[0] and rng.random() < 0.6:
        is_laid[0] = rng.random(count) > 0.05
        is_laid[rng.choice([1, 1, 2]) :, int(is_flat[3]) :] = False
    corner += 1j * is_flat[0] * rng.uniform(0.2, 0.5) + is_flat[3] * rng.uniform(0.2, 0.5)
    angle = rng.integers(4) + rng.normal(0, 0.05) if rng.random() < 0.6 else rng.uniform(0, 4)
    slant = rng.uniform(0, 0.12) * _any_direction(rng)

    def move(points):
        flat = (points + count * corner) * width * 1j**angle
        return flat + slant * flat.conj() + SIZE * (0.5 + 0.5j)

    down, across = np.indices(is_laid.shape) + 0.5 - count / 2
    off_middle = move(across * die.aspect + 1j * down / die.aspect) - SIZE * (0.5 + 0.5j)
    is_laid &= np.maximum(abs(off_middle.real), abs(off_middle.imag)) < SIZE / 2 + 1.2 * width
    return die.joined(is_laid, is_flat).moved(move)


def _scattered(rng, die, width, laid=(), islands=0):
    """Return the `laid` parts, and pieces, islands and other things at random places around them.

    None lies on top of another, but some touch. `islands` is their share of the things.
    """
    items = []
    covered, taken = np.zeros((2, 3 * SIZE, 3 * SIZE), np.uint8)  # the latter with a gap around
    touching, gap = rng.choice([0, 0.15, 0.7]), round(width * rng.choice([0.02, 0.08, 0.2]))
    clutter = rng.choice([0, 0, 0.1, 0.4])
    is_square = rng.random() < 0.25  # some people lay them in line with the picture's edges

    def meets(region, shape, places):
        own = [np.append(it[::2], (np.append(it[::8], it.mean()) + it.mean()) / 2) for it in shape]
        points = np.concatenate(own) + places[:, None] + SIZE * (1 + 1j)
        x, y = (np.rint(it).astype(int).clip(0, 3 * SIZE - 1) for it in (points.real, points.imag))
        return region[y, x].any(1)

    def add(shape):
        items.append(shape)
        for outline in shape.outlines:
            polygon = [paints.as_polygon(outline + SIZE * (1 + 1j))]
            cv2.polylines(taken, polygon, True, 1, 2 * gap + 1, cv2.LINE_8, 4)
            cv2.fillPoly(taken, polygon, 1, cv2.LINE_8, 4)
            cv2.fillPoly(covered, polygon, 1, cv2.LINE_8, 4)

    for shape in laid:
        if shape.outlines:
            add(shape)
    count = min(60, round(rng.uniform(0.25, 0.75) * (SIZE / width + 0.5) ** 2))
    count //= rng.choice([3, 100] if laid else [1, 1, 1, 1, 1, 3, 8, 100])
    # Some sort them by shape, and push them into rows with blank against blank.
    row = 1j ** rng.uniform(0, 4) * (rng.random() < 0.25)
    for _ in range(count):
        if rng.random() < clutter:
            shape = shapes.thing(rng)
        elif rng.random() < islands:
            cells = shapes.island(rng, rng.choice([2, 2, 3, 4, 6]))
            shape = die.joined(cells, [rng.random() < 0.2, False, False, False])
        else:
            shape = die.piece((0.2, 0.95)) if row else die.piece()
        angle = rng.integers(4) + rng.normal(0, 0.04) if is_square else rng.uniform(0, 4)
        angle = np.angle(row) / (np.pi / 2) + rng.normal(0, 0.025) if row else angle
        shape = shape.moved(partial(np.multiply, width * 1j**angle))
        places = rng.uniform(-0.2 * width, SIZE + 0.2 * width, (40, 2)) @ [1, 1j]
        if not len(free := places[~meets(taken, shape.outlines, places)]):
            continue
        place = free[0]
        behind = items[-1].outlines[0].mean() - 1.6 * width * row if items and row else None
        is_in_view = (
            behind and max(abs(behind.real / SIZE - 0.5), abs(behind.imag / SIZE - 0.5)) < 0.6
        )
        if is_in_view and not meets(covered, shape.outlines, np.array([behind]))[0]:
            path = behind + np.arange(width) * row
            place = path[meets(covered, shape.outlines, path).argmax()] + rng.uniform(0, 1.5) * row
        elif items and rng.random() < touching:
            toward = min((own.mean() - place for it in items for own in it.outlines), key=abs)
            path = place + np.arange(min(abs(toward), width)) * toward / abs(toward)
            place = path[meets(covered, shape.outlines, path).argmax()]
        add(shape.moved(partial(np.add, place)))
    return items


def _faces(rng, width, ground):
    """Return a random picture for the pieces' faces: art, a dark picture, or plain cardboard."""
    draw = rng.random()
    if draw < 0.15:
        colour = near(rng, rng.choice(paints.CARDBOARDS), 15) if draw < 0.1 else any_colour(rng)
        if abs(colour - ground).max() < 25:
            colour = (colour + 128) % 256
        grain = rng.uniform(0, 0.05) * noise(rng, SIZE, 2)
        grain += rng.choice([0, 0, 0.3]) * paints.stripes(rng, SIZE, rng.uniform(3, 9))
        return paints.plain((SIZE, SIZE), colour) * thrice(1 - grain)
    art = paints.art(rng, SIZE, width, ground)
    if rng.random() < 0.15:  # a town, a crowd or a wood has small details all over
        art = paints.art(rng, SIZE, width / rng.uniform(2, 4), ground)
    elif rng.random() < 0.2:  # a photograph shows wood, grass and cloth too
        where = (4 * noise(rng, SIZE, width)).clip(0, 1)
        art = mixed(art, paints.ground(rng, SIZE, width, any_colour(rng)), where)
    if draw < 0.27 or (ground.max() < 45 and draw < 0.5):
        return 255 * (art.clip(0, 255) / 255) ** 2 * rng.uniform(0.25, 0.9) + rng.uniform(6, 25)
    if draw > 0.9:  # pastels
        return 0.5 * art + rng.uniform(90, 125)
    return art


def _table(rng, width, colour, face):
    """Return a random ground, perhaps with the edge of the table and reflections of pieces."""
    canvas = paints.ground(rng, SIZE, width, colour)
    for _ in range(rng.choice([0, 0, 0, 0, 1, 2])):  # the edge of the paper, or of the table
        beyond = np.zeros((SIZE, SIZE), np.float32)
        beyond[:, : rng.integers(10, SIZE // 2)] = 1
        beyond = paints.turned(rng, beyond) if rng.random() < 0.6 else beyond
        canvas *= thrice(1 - rng.uniform(0, 0.9) * _blurred(beyond, rng.uniform(1, 6)))
        canvas = mixed(canvas, paints.ground(rng, SIZE, width, paints.ground_colour(rng)), beyond)
    if rng.random() < 0.12:  # pieces that a shiny surface reflects are dim and smeared
        ghosts = np.zeros((SIZE, SIZE), np.uint8)
        for item in _scattered(rng, shapes.Die(rng), width):
            cv2.fillPoly(ghosts, [paints.as_polygon(item.outlines[0])], 1, cv2.LINE_8, 4)
        blur = width * rng.uniform(0.035, 0.1)
        share = _blurred(ghosts.astype(np.float32), blur) * rng.uniform(0.15, 0.7)
        canvas = mixed(canvas, _blurred(face[::-1].astype(np.float32), blur), share)
    return canvas


def _tops(rng, items, face, width, ground):
    """Draw the items' top faces.

    Return their colours, the share of each pixel that any item covers, and the pieces' mask and
    core.
    """
    top = np.ascontiguousarray(face, np.float32).copy()
    solid, mask, core = np.zeros((3, SIZE, SIZE), np.float32)
    border = any_colour(rng) if rng.random() < 0.35 else near(rng, ground, 22)
    border_width = width * rng.uniform(0.05, 0.22) * (rng.random() < 0.35)
    for outlines, corners, flats in items:
        outline, is_piece = np.concatenate(outlines), len(corners) > 0
        left, up = (max(0, int(it.min()) - 4) for it in (outline.real, outline.imag))
        right, down = (min(SIZE, int(it.max()) + 5) for it in (outline.real, outline.imag))
        if right - left < 4 or down - up < 4:
            continue
        box, corner = np.s_[up:down, left:right], left + 1j * up - (1 + 1j) / 3
        fine = np.zeros((3 * (down - up), 3 * (right - left)), np.uint8)
        polygons = [paints.as_polygon(3 * (it - corner)) for it in outlines]
        for polygon in polygons:
            cv2.fillPoly(fine, [polygon], 255, cv2.LINE_8, 4)
        if len(outlines) > 1:
            fine = cv2.morphologyEx(fine, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        alpha = _third(fine)
        y, x = rng.integers(0, [SIZE - (down - up) + 1, SIZE - (right - left) + 1])
        paint = np.array(face[y : y + down - up, x : x + right - left], np.float32)
        if not is_piece:
            paint = mixed(paint, any_colour(rng), np.full(alpha.shape, rng.choice([0.5, 1, 1])))
        elif flats and border_width:  # a printed frame, perhaps with a line inside it
            ends = [paints.as_polygon(it + (it - it.mean()) - corner) for it in flats]
            for tint, reach in (
                (border / 4, border_width + rng.choice([0, 2])),
                (border, border_width),
            ):
                band = np.zeros(alpha.shape, np.uint8)
                cv2.polylines(band, ends, False, 255, round(2 * reach), cv2.LINE_AA, 4)
                paint = mixed(paint, tint, band / 255)
        if len(outlines) > 1:
            paint = _with_seams(rng, paint, polygons, width, ground)
        share = alpha / (alpha + solid[box] + 1e-4)
        top[box] = mixed(top[box], paint, share)
        solid[box] = np.minimum(solid[box] + alpha, 1)
        if is_piece:
            mask[box] = np.minimum(mask[box] + alpha, 1)
            depth = cv2.distanceTransform(fine, cv2.DIST_L2, 3)
            core[box] += _third(255 * (depth > 3 * min(_MARGIN, width / 25) + 0.5).view(np.uint8))
    # Where two things touch, a thin dark line may show between them.
    inner = np.where(mask > 0.5, _blurred(core.clip(0, 1), 1.2), 1)
    top *= thrice(1 - rng.uniform(0, 0.5) * (1 - 5 * inner).clip(0, 1))
    return top, solid, mask, core.clip(0, 1)


def _with_seams(rng, paint, polygons, width, ground):
    """Return a laid part's paint with its seams, which may fade out in places.

    `polygons` are its pieces, at three times the scale. The die leaves a dark line, and an edge
    beside it that catches the light. Each piece lies at its own slight tilt, so in its own light.
    """
    high, wide = paint.shape[:2]
    lines, light = np.zeros((3 * high, 3 * wide), np.uint8), np.ones((high, wide), np.float32)
    thickness = max(1, round(width * rng.choice([0.02, 0.03, 0.05, 0.07])))
    cv2.polylines(lines, polygons, True, 255, thickness, cv2.LINE_8, 4)
    spread = rng.choice([0, 0, 0.02, 0.06, 0.15])
    for polygon in polygons:
        cv2.fillPoly(light, [polygon // 3], float(np.exp(rng.normal(0, spread))), cv2.LINE_8, 4)
    seam = _third(lines)

    def patchy(grain):
        return (rng.uniform(0.4, 1.2) + 0.4 * noise(rng, SIZE, grain)[:high, :wide]).clip(0, 1)

    soft = cv2.GaussianBlur(seam, (0, 0), max(0.6, width * rng.uniform(0.008, 0.02)))
    toward = _any_direction(rng)
    slope = cv2.Sobel(soft, -1, 1, 0) * toward.real + cv2.Sobel(soft, -1, 0, 1) * toward.imag
    slope /= max(slope.max(), 1e-3)
    dark = rng.uniform(0.15, 0.95) * seam * patchy(width)
    paint = paint * thrice(light * (1 - dark) * (1 + rng.uniform(0, 0.25) * slope))
    shine = rng.choice([0, 0.08, 0.2, 0.6]) * slope.clip(0, 1) ** 2 * patchy(width / 4)
    paint = mixed(paint, np.full(3, 240), shine)
    if rng.random() < 0.25:  # worn edges, or the ground between pieces that lie loosely
        colour = ground if rng.random() < 0.5 else near(rng, (190,) * 3, 30)
        paint = mixed(paint, colour, seam * patchy(width / 3) ** 3)
    return paint


def _third(fine):
    """Return a mask of 0 to 255 scaled down to a third of its size, with levels from 0 to 1."""
    small = cv2.resize(fine, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)
    return small.astype(np.float32) / 255


def _blurred(pixels, sigma):
    if sigma > 6:
        small = cv2.resize(pixels, (SIZE // 4,) * 2, interpolation=cv2.INTER_AREA)
        return cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma / 4), (SIZE, SIZE))
    return cv2.GaussianBlur(pixels, (0, 0), sigma)


def _swept(solid, offset):
    """Return the mask of all that the shapes in `solid` pass over as they move by `offset`."""
    swept = solid
    for step in np.linspace(0, offset, min(6, int(abs(offset) / 1.5) + 2))[1:]:
        matrix = np.array([[1, 0, step.real], [0, 1, step.imag]])
        moved = cv2.warpAffine(solid, matrix, (SIZE, SIZE), borderMode=cv2.BORDER_REPLICATE)
        swept = np.maximum(swept, moved)
    return swept


def _any_direction(rng):
    return 1j ** rng.uniform(0, 4)


def _shaded(rng, canvas, solid, width):
    """Return the ground with the items' shadows on it, and the side walls that the camera sees."""
    body = _swept(
        solid, width * rng.choice([0, 0.03, 0.06, 0.1]) * rng.random() * _any_direction(rng)
    )
    light = 1 - rng.uniform(0, 0.7) ** 2 * _blurred(body, width * rng.uniform(0.02, 0.14))
    for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
        shadow = _swept(body, width * np.exp(rng.uniform(-4, -1.7)) * _any_direction(rng))
        softness = max(0.5, width * np.exp(rng.uniform(-5.2, -2.4)))
        light *= 1 - rng.uniform(0.15, 0.85) * _blurred(shadow, softness)
    canvas = canvas * cv2.merge([light ** float(it) for it in rng.uniform(0.85, 1.2, 3)])
    wall = near(rng, rng.choice(paints.CARDBOARDS), 12) * rng.uniform(0.2, 1.1)
    wall = wall if rng.random() < 0.7 else (wall + canvas.mean((0, 1)) * 0.6) / 2
    return mixed(canvas, wall * thrice(1 + 0.1 * noise(rng, SIZE, 8)), body)


def _bevelled(rng, top, solid, width):
    """Return the top faces with highlights, shading and pale wear along their edges.

    The die rounds each edge, which then catches the light or loses it.
    """
    soft = _blurred(solid, max(0.7, width * rng.uniform(0.008, 0.025)))
    direction = _any_direction(rng)
    slope = cv2.Sobel(soft, -1, 1, 0) * direction.real + cv2.Sobel(soft, -1, 0, 1) * direction.imag
    slope /= max(slope.max(), 1e-3)
    rim = (2 * (1 - soft)).clip(0, 1)
    top = top * thrice(1 + rng.uniform(0, 0.4) * slope - rng.uniform(0, 0.3) * rim)
    patchy = (0.6 + 0.4 * noise(rng, SIZE, 12)).clip(0, 1)
    shine = rng.choice([0, 0.3, 0.9]) * slope.clip(0, 1) ** 2 + rng.choice([0, 0, 0.2, 0.6]) * rim
    return mixed(top, np.full(3, 240), (shine * patchy).clip(0, 1))


def _lit(rng, canvas, solid, width):
    """Return the canvas under uneven light, perhaps with the photographer's shadow and glare."""
    light = np.exp(rng.uniform(0, 0.2) * noise(rng, SIZE, 250))
    if rng.random() < 0.15:
        shadow = (30 * noise(rng, SIZE, 220)).clip(0, 1)
        light *= 1 - rng.uniform(0.15, 0.55) * _blurred(shadow, rng.uniform(2, 25))
    canvas = canvas * thrice(light)
    if rng.random() < 0.25:
        (x, y), axis = rng.uniform(0, SIZE, 2), np.arange(SIZE, dtype=np.float32)
        across, down = width * np.exp(rng.uniform(-1.5, 1, 2))
        spot = 1 / (1 + ((axis - x) / across) ** 2 + ((axis[:, None] - y) / down) ** 2) ** 1.5
        sparkle = 1 + rng.uniform(0, 0.25) * noise(rng, SIZE, 1.5)
        gloss = 1 - solid * rng.uniform(0.2, 1) if rng.random() < 0.65 else 0.3 + 0.4 * solid
        glare = (spot * sparkle * gloss * rng.uniform(0.3, 1.3)).clip(0, 1)
        canvas = mixed(canvas, near(rng, (255,) * 3, 6), glare)
    return canvas * np.exp(rng.normal(-0.05, 0.15) + rng.normal(0, 0.04, 3)).astype(np.float32)


def _photographed(rng, canvas):
    """Return the canvas as 8-bit pixels, with random blur, sharpening, noise and JPEG."""
    canvas = canvas.clip(0, 255).astype(np.float32)
    if rng.random() < 0.7:
        canvas = _blurred(canvas, rng.choice([0.4, 0.5, 0.5, 0.6, 0.8, 1.1, 1.5, 1.9]))
    if rng.random() < 0.4:  # phones sharpen, which leaves a halo
        canvas += rng.uniform(0.3, 1.3) * (canvas - _blurred(canvas, rng.uniform(0.7, 2)))
    if grain := rng.choice([0, 0.7, 1.5, 3, 5]):
        canvas += grain * thrice(noise(rng, SIZE, rng.uniform(1, 2)))
    pixels = np.rint(canvas).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.45:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.uniform(55, 98))]
        pixels = cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], cv2.IMREAD_COLOR)
    return pixels
