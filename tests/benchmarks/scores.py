"""The sections whose result is a score: the best board, and photographs."""

import json
import statistics
import subprocess
import sys
import time
from collections import Counter

import photo_cases
from harness import OURS, SCRATCH, medians, public, timed

CLUES = ["139@9,8:0", "181@14,3:1", "208@3,3:1", "249@14,14:2", "255@3,14:1"]


def best_boards():
    """Seams matched in 20 s, for three seeds."""
    boards = [(file, []) for file in public("lists/eternity/meta*")]
    boards += [(*public("lists/eternity/e2pieces.txt"), pins) for pins in (CLUES[:1], CLUES)]
    for file, pins in boards:
        command = [OURS, "best", file, "--json", "--timeout", 20, *(f"--pin={it}" for it in pins)]
        runs = (timed([*command, "--seed", seed]) for seed in (1, 2, 3))
        print(file.name, f"{len(pins)} pins:", *(json.loads(it.output)["matched"] for it in runs))


def restored(file, tile, moves):
    """(the share of neighbours that are right, the timing) for one shuffle of a picture."""
    import numpy as np
    from PIL import Image

    pixels, rng = np.asarray(Image.open(file)), np.random.default_rng(2)
    rows, columns = pixels.shape[0] // tile, pixels.shape[1] // tile
    tiles = pixels.reshape(rows, tile, columns, tile, 3).swapaxes(1, 2).reshape(-1, tile, tile, 3)
    cells, turns = rng.permutation(len(tiles)), rng.integers(4, size=len(tiles)) * (moves == "turn")
    mixed = np.stack(
        [np.rot90(tiles[cell], -turn) for cell, turn in zip(cells, turns, strict=True)]
    )
    mixed = mixed.reshape(rows, columns, tile, tile, 3).swapaxes(1, 2).reshape(pixels.shape)
    Image.fromarray(mixed).save(SCRATCH / "mixed.png", compress_level=1)
    flags = ["--tile", tile, "--moves", moves, "--json", "-o", SCRATCH / "back.png"]
    timing = timed([OURS, "photo", "solve", SCRATCH / "mixed.png", *flags])
    board = json.loads(timing.output)["board"]

    def is_right(one, side, other):
        (a, turn), (b, same) = (
            (divmod(cells[it["piece"] - 1], columns), (turns[it["piece"] - 1] + it["turns"]) % 4)
            for it in (one, other)
        )
        step = [(-1, 0), (0, 1), (1, 0), (0, -1)][(side - turn) % 4]
        return turn == same and (b[0] - a[0], b[1] - a[1]) == step

    seams = [is_right(row[c], 1, row[c + 1]) for row in board for c in range(columns - 1)]
    seams += [
        is_right(board[r][c], 2, board[r + 1][c]) for r in range(rows - 1) for c in range(columns)
    ]
    return statistics.mean(map(int, seams)), timing


def photos():
    """The public photographs, against the time of importing NumPy and Pillow."""
    [base] = medians(9, ([sys.executable, "-c", "import numpy, PIL.Image"],))
    files = public("photos/*.jpg")
    for moves in ("fixed", "turn"):
        shares, timings = zip(*(restored(file, 28, moves) for file in files), strict=True)
        seconds = statistics.median(timing.seconds for timing in timings)
        print(
            f"{moves}: {statistics.mean(shares):.1%}, {seconds:.2f} s,",
            f"{seconds / base.seconds:.1f}x",
        )
        for file, large in zip(files[:2], timings, strict=False):
            share, small = restored(file, 14, moves)
            cost = f"{small.seconds / large.seconds:.1f}x the time, {small.megabytes:.0f} MB"
            print(f"  {file.name} at 14 pixels: {share:.1%}, {cost}")


def photos_as_found():
    """The public photographs as people have them, with no --tile."""
    files = public("photos/*.jpg")
    for case in photo_cases.CASES:
        trials = [photo_cases.trial(case, file, 1, [OURS]) for file in files]
        right = statistics.mean(share for share, _ in trials)
        sure = statistics.mean(result.get("sure_share", 0) for _, result in trials)
        over = max(result.get("sure_share", 0) - share for share, result in trials)
        print(f"{case}: {right:.1%} right, {sure:.1%} sure, at worst {over:+.1%} too sure")
    import numpy as np
    from PIL import Image

    from jigsaw_sat_plugins.vision.photo.grid import find_grid

    path, _ = photo_cases.shuffled(Image.open(files[0]), SCRATCH / "mixed", 1)
    [whole] = medians(9, ([OURS, "photo", "solve", path, "--json"],))
    pixels, began = np.asarray(Image.open(path)), time.perf_counter()
    find_grid(pixels)
    print(f"finding the grid: {(time.perf_counter() - began) / whole.seconds:.0%} of the time")


def few_tiles():
    """The public photographs and cartoons as JPEGs of 224 pixels, cut 2x2 and 4x4."""
    from PIL import Image

    files = [*public("photos/*.jpg"), *public("cartoons/*.answer.png")]
    for side in (2, 4):
        outcomes = Counter()
        for seed, file in enumerate(files):
            picture, tile = Image.open(file).resize((224, 224), Image.LANCZOS), (224 // side,) * 2
            path, origins = photo_cases.shuffled(picture, SCRATCH / "few", seed, tile, quality=90)
            if origins != sorted(origins):
                ran = subprocess.run([OURS, "photo", "solve", path, "--json"], capture_output=True)
                result = json.loads(ran.stdout or "{}")
                word = "put back" if result.get("sure_share") == 1 else "doubtful or refused"
                is_right = photo_cases.neighbours_right(result, origins) == 1
                outcomes[f"{word} and {'right' if is_right else 'wrong'}"] += 1
        print(f"{side}x{side}:", dict(outcomes))


SECTIONS = [best_boards, photos, photos_as_found, few_tiles]
