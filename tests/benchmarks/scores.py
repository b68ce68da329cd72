"""The sections whose result is a score: the best board, and photographs."""

import json
import statistics
import sys

from harness import OURS, SCRATCH, medians, public, timed


def best_boards():
    """Seams matched in 20 s, for three seeds."""
    for file in public("lists/eternity/*.txt"):
        runs = ([OURS, "best", "--json", "--timeout", 20, "--seed", s, file] for s in (1, 2, 3))
        print(file.name, *(json.loads(timed(run).output)["matched"] for run in runs))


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


SECTIONS = [best_boards, photos]
