"""Shuffled pictures as people get them, and the share of neighbours that an answer has right.

usage: photo_cases.py CASE PICTURE...    runs `jigsaw-sat photo solve`, with no --tile, on each
"""

import json
import random
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageDraw

CASES = {
    "clean": {},
    "jpeg-28": {"quality": 90},
    "jpeg-56": {"tile": (56, 56), "quality": 85},
    "oblong": {"tile": (48, 36)},
    "lines": {"tile": (56, 56), "line": 1},  # drawn over each tile's outermost pixels
    "gutters": {"tile": (56, 56), "gutter": 3},  # white, between the tiles and around them
    "margin": {"tile": (56, 56), "margin": 37},
    "remainder": {"tile": (60, 60), "remainder": True},  # what fills no tile stays in place
    "gap": {"tile": (112, 112), "gap": True},  # one tile is black, as in a sliding puzzle
}


def shuffled(
    picture,
    path,
    seed,
    tile=(28, 28),
    quality=None,
    line=0,
    gutter=0,
    margin=0,
    remainder=False,
    gap=False,
):
    """Write the case. Gives its path, and the true (row, column) of each tile, row by row."""
    picture, (width, height) = picture.convert("RGB"), tile
    columns, rows = picture.width // width, picture.height // height
    origins = [(y, x) for y in range(rows) for x in range(columns)]
    random.Random(seed).shuffle(origins)
    edge = 2 * margin + gutter
    size = (columns * (width + gutter) + edge, rows * (height + gutter) + edge)
    sheet = picture.copy() if remainder else Image.new("RGB", size, "white")
    for index, (y, x) in enumerate(origins):
        piece = picture.crop((x * width, y * height, (x + 1) * width, (y + 1) * height))
        fill = "black" if gap and (y, x) == (rows - 1, columns - 1) else None
        ImageDraw.Draw(piece).rectangle(
            (0, 0, width - 1, height - 1), fill, "black" if line else fill, line
        )
        left, top = index % columns * (width + gutter), index // columns * (height + gutter)
        sheet.paste(piece, (margin + gutter + left, margin + gutter + top))
    path = Path(path).with_suffix(".jpg" if quality else ".png")
    sheet.save(path, quality=quality or 100)
    return path, origins


def drawing(seed, size=(600, 450)):
    """Flat shapes on a plain ground, as a child's puzzle has."""
    rng = random.Random(seed)
    picture = Image.new("RGB", size, rng.choice(["white", "skyblue", "ivory"]))
    pen = ImageDraw.Draw(picture)
    for _ in range(rng.randint(4, 12)):
        x, y, wide, high = (rng.randrange(n) for n in (*size, size[0] // 3, size[1] // 3))
        colour = tuple(rng.randrange(256) for _ in range(3))
        rng.choice([pen.ellipse, pen.rectangle])((x - wide, y - high, x + wide, y + high), colour)
    return picture


def neighbours_right(result, origins):
    board = result.get("board") or [[]]
    if sum(map(len, board)) != len(origins):
        return 0.0
    grid = [[origins[cell["piece"] - 1] for cell in row] for row in board]
    right = sum(b == (a[0], a[1] + 1) for row in grid for a, b in pairwise(row))
    right += sum(
        b == (a[0] + 1, a[1]) for up, down in pairwise(grid) for a, b in zip(up, down, strict=True)
    )
    rows, columns = (most + 1 for most in max(origins))
    return right / (2 * rows * columns - rows - columns)


def trial(case, picture, seed, command=("jigsaw-sat",), flags=()):
    """The share right, and the result."""
    with tempfile.TemporaryDirectory() as folder:
        path, origins = shuffled(Image.open(picture), Path(folder) / "in", seed, **CASES[case])
        words = [*command, "photo", "solve", path, "-o", Path(folder) / "out.png", "--json", *flags]
        result = json.loads(subprocess.run(words, capture_output=True).stdout or "{}")
    return neighbours_right(result, origins), result


if __name__ == "__main__":
    shares = [trial(sys.argv[1], picture, 1)[0] for picture in sys.argv[2:]]
    print(f"{sum(shares) / len(shares):.1%} of the neighbours are right")
