"""Drawn cardboard jigsaws, for the tests of `scan`. It shares no code with `scan`.

usage: python -m tests.cardboard PICTURE FOLDER    draws the sheets of fixtures/scans
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

# A tab on a side that runs from 0 to 1, as the control points of a smooth curve.
_TAB = np.array([0, 0.2, 0.46, 0.43 - 0.08j, 0.33 - 0.2j, 0.5 - 0.32j])
_TAB = np.concatenate([_TAB, 1 - _TAB[-2::-1].conj()])


class Cut(NamedTuple):
    row: int
    column: int
    outline: np.ndarray  # x + y * 1j, in the picture's pixels


def scene(wide, high, seed=1):
    coarse = np.random.default_rng(seed).integers(70, 230, (high // 24, wide // 24, 3), np.uint8)
    coarse[..., 0] = coarse[..., 0] // 2 + 125  # warm, so that it is unlike each ground
    coarse[..., 2] //= 2
    return Image.fromarray(coarse).resize((wide, high), Image.Resampling.BICUBIC)


def die_cut(picture, rows, columns, seed=1, period=None):
    """The pieces, shuffled. With a `period`, the die repeats after so many rows."""
    rng = shared = np.random.default_rng(seed)
    down, across = np.mgrid[: rows + 1, : columns + 1].astype(float)
    down[1:-1] += rng.uniform(-0.05, 0.05, down[1:-1].shape)
    across[:, 1:-1] += rng.uniform(-0.05, 0.05, across[:, 1:-1].shape)
    if period:
        repeated = np.arange(rows + 1) % period + 1
        down[1:-1] = (down[repeated] - repeated[:, None] + np.arange(rows + 1)[:, None])[1:-1]
        across = across[repeated]
    knots = across * picture.width / columns + 1j * down * picture.height / rows

    def side(start, end, is_flat, *place):
        curve = _TAB.copy()
        rng = np.random.default_rng([seed, place[0] % period, *place[1:]]) if period else shared
        curve[1:-1] += rng.normal(0, 0.014, 9) + 1j * rng.normal(0, 0.014, 9)
        curve[2:-2] += rng.uniform(-0.06, 0.06)
        for _ in range(4):  # cutting each corner smooths it
            cuts = np.stack([3 * curve[:-1] + curve[1:], curve[:-1] + 3 * curve[1:]], 1) / 4
            curve = np.concatenate([[0], cuts.ravel(), [1]])
        curve = np.array([0, 1]) if is_flat else curve if rng.random() < 0.5 else curve.conj()
        return start + (end - start) * curve

    cells = [(r, c) for r in range(rows + 1) for c in range(columns + 1)]
    tops = {
        (r, c): side(*knots[r, c : c + 2], r % rows == 0, r, c, 0) for r, c in cells if c < columns
    }
    lefts = {
        (r, c): side(*knots[r : r + 2, c], c % columns == 0, r, c, 1) for r, c in cells if r < rows
    }
    rings = (
        (r, c, [tops[r, c], lefts[r, c + 1], tops[r + 1, c][::-1], lefts[r, c][::-1]])
        for r, c in cells
        if r < rows and c < columns
    )
    cuts = [Cut(r, c, np.concatenate(ring)) for r, c, ring in rings]
    return [cuts[n] for n in rng.permutation(len(cuts))]


def lay(sheet, picture, cut, at, degrees, back=None, shade=2):
    """Put a piece on a sheet, turned anticlockwise. With a colour for `back`, it is face down."""
    box = complex(cut.outline.real.min(), cut.outline.imag.min())
    box = (box + complex(cut.outline.real.max(), cut.outline.imag.max())) / 2
    half = int(abs(cut.outline - box).max()) + 4
    left, top = round(box.real) - half, round(box.imag) - half
    mask = Image.new("L", (8 * half,) * 2)
    ImageDraw.Draw(mask).polygon(
        [(z.real, z.imag) for z in 4 * (cut.outline - left - 1j * top)], 255
    )
    piece = picture.crop((left, top, left + 2 * half, top + 2 * half))
    piece = Image.new("RGB", piece.size, back) if back else piece
    piece.putalpha(mask.reduce(4))
    piece = piece.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if back else piece
    piece = piece.rotate(degrees, Image.Resampling.BICUBIC)
    x, y = round(at.real) - half, round(at.imag) - half
    shadow = piece.getchannel("A").filter(ImageFilter.GaussianBlur(2))
    sheet.paste("black", (x + shade, y + shade), shadow.point(lambda it: it * shade // 8))
    sheet.paste(piece, (x, y), piece)


def draw_sheet(picture, cuts, across, ground="#14161a", seed=1, back=None, shade=2):
    """The sheet, and for each piece its place and the clockwise turn that sets it upright."""
    rng = np.random.default_rng([seed, bool(back)])
    step = 2.0 * np.median([np.ptp(cut.outline.real) for cut in cuts]) / 1.15
    size = round(step * (across + 0.3)), round(step * (-(-len(cuts) // across) + 0.3))
    sheet, places = Image.new("RGB", size, ground), []
    for number, cut in enumerate(cuts):
        at = step * complex(number % across + 0.65, number // across + 0.65)
        at += complex(*rng.uniform(-0.03, 0.03, 2)) * step
        lay(sheet, picture, cut, at, degrees := rng.uniform(0, 360), back, shade)
        places.append({"x": at.real, "y": at.imag, "degrees": degrees, **cut._asdict()})
    grain = rng.normal(0, 2, (*size[::-1], 1))
    return Image.fromarray((np.asarray(sheet) + grain).clip(0, 255).astype(np.uint8)), places


def draw_laid(picture, cuts, ground="#2a62b8", margin=120):
    """The pieces as they lie in the puzzle, on a ground that is `margin` wider on each side."""
    size = picture.width + 2 * margin, picture.height + 2 * margin
    mask, seams = (Image.new("L", (3 * size[0], 3 * size[1])) for _ in range(2))
    for cut in cuts:
        points = [(z.real, z.imag) for z in 3 * (cut.outline + margin * (1 + 1j))]
        ImageDraw.Draw(mask).polygon(points, 255)
        ImageDraw.Draw(seams).line(points, 130, 4)
    table, face = Image.new("RGB", size, ground), Image.new("RGB", size)
    face.paste(picture, (margin, margin))
    face.paste("black", mask=seams.reduce(3))
    shadow = mask.reduce(3).filter(ImageFilter.GaussianBlur(2))
    table.paste("black", (2, 2), shadow.point(lambda it: it // 4))
    table.paste(face, mask=mask.reduce(3))
    return table


def at_a_slant(image, degrees, slant, ground="#2a62b8"):
    """The image turned clockwise and tilted away at its top, and the function that moves points."""
    middle, turn = complex(*image.size) / 2, np.exp(1j * np.radians(degrees))
    reach = abs(middle)

    def moved(point):
        point = (point - middle) * turn
        flat = point.real + 1j * point.imag * np.cos(slant)
        return flat / (1 - np.sin(slant) * point.imag / reach / 2.5) + 1.1 * reach * (1 + 1j)

    rows, wanted = [], []
    for z in middle * np.array([0, 2]), 2 * np.array([middle.real, 1j * middle.imag]):
        for own, at in zip(z, moved(z), strict=True):
            for axis, value in enumerate((own.real, own.imag)):
                terms = [0] * 3 * axis + [at.real, at.imag, 1] + [0] * 3 * (1 - axis)
                rows.append([*terms, -value * at.real, -value * at.imag])
                wanted.append(value)
    size, numbers = (round(2.2 * reach),) * 2, np.linalg.solve(rows, wanted).tolist()
    how = Image.Transform.PERSPECTIVE, numbers, Image.Resampling.BICUBIC
    return image.transform(size, *how, fillcolor=ground), moved


def as_a_phone_sees(sheet):
    """On a wooden table, in light that fades across it."""
    table = Image.new("RGB", (sheet.width + 120, sheet.height + 90), "#6b4a2b")
    table.paste(sheet, (60, 45))
    light = (
        np.linspace(1, 0.6, table.width)[:, None]
        * np.linspace(0.85, 1, table.height)[:, None, None]
    )
    return Image.fromarray((np.asarray(table) * light).astype(np.uint8))


if __name__ == "__main__":
    whole = Image.open(sys.argv[1]).convert("RGB").resize((540, 360), Image.Resampling.LANCZOS)
    pieces = die_cut(whole, 4, 6)
    for page in (0, 1):
        drawn, _ = draw_sheet(whole, pieces[12 * page : 12 * page + 12], 4, "#2a62b8", page)
        drawn.save(Path(sys.argv[2]) / f"{page + 1}.jpg", quality=88)
