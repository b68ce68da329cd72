"""Looking for a board of pieces that are known by their corners, as 2x2 pieces of text art are.

Mending lays one piece after another, and on such a picture it ends with a few that fit nowhere.
Divide and concur (kernel/concur.c) lets the whole picture form at once. It often comes within a
piece or two, and a little mending may then finish the board. Neither can show that there is none.
"""

import random
from collections.abc import Sequence
from itertools import islice

from jigsaw_sat.plugin import Board, Instance, Run
from jigsaw_sat_plugins.native import mending, tuning
from jigsaw_sat_plugins.native.compiled import KernelInstance, Search


def rounds(loaded: KernelInstance, run: Run) -> mending.Rounds:
    """Mending's rounds. Until a board is known, this search takes most of the work, if it suits."""
    instance, rng = loaded.instance, random.Random(run.seed)
    mended = mending.rounds(loaded, rng, run.start)
    corners = None if run.start or instance.cells > tuning.MOST_CONCURRING else symbols(instance)
    if corners and max(corners) < tuning.MOST_SYMBOLS:
        concurred, board, owed = _concurred(loaded, corners, rng), None, 0.0
        while board is None:
            board, placements = next(concurred if owed > 0 else mended)
            owed += placements * (tuning.CONCUR_SHARE - (owed > 0))
            yield board, placements
        mended = mending.rounds(loaded, rng, board)
    yield from mended


def _concurred(
    loaded: KernelInstance, corners: Sequence[int], rng: random.Random
) -> mending.Rounds:
    instance = loaded.instance
    search = Search(loaded, range(instance.cells))
    while True:
        step, rarity = rng.uniform(*tuning.CONCUR_STEPS), rng.uniform(*tuning.RARITIES)
        search.start_concur(corners, step, rarity, rng.getrandbits(64))
        for _ in range(tuning.CONCUR_SLICES):
            before = search.placements
            found = search.advance(Run(), tuning.CONCUR_SLICE)
            assert found
            board = _keeping_required(instance, found)
            gaps = board.count(instance.tiles)
            yield None if gaps else board, search.placements - before
            if gaps <= tuning.MENDABLE_GAPS:
                yield from islice(mending.rounds(loaded, rng, board), tuning.FINISHING_ROUNDS)


def _keeping_required(instance: Instance, board: Board) -> Board:
    """The kernel's search ignores `required`. Where the board breaks it, that kind is lifted."""
    if not instance.required or not instance.required.isdisjoint(board):
        return board
    kind = instance.kind_of[min(instance.required)]
    lifted = {tile for tile, other in enumerate(instance.kind_of) if other == kind}
    return tuple(instance.tiles if tile in lifted else tile for tile in board)


def symbols(instance: Instance) -> Sequence[int] | None:
    """Four numbers for each tile, clockwise from its top left, that are equal where corners meet.

    It is None unless that is all there is to a fit: no two colours have the same two ends.
    """
    # Clockwise, each colour has a start and an end. Those that can touch are joined into a set.
    leaders = list(range(2 * len(instance.mates)))

    def leader(end: int) -> int:
        while leaders[end] != end:
            leaders[end] = leaders[leaders[end]]
            end = leaders[end]
        return end

    tiles = list(zip(*instance.colours, strict=True))
    touching = {(tile[side - 1], tile[side]) for tile in tiles for side in range(4)}
    touching |= {(colour, mate) for colour, mates in enumerate(instance.mates) for mate in mates}
    for before, after in touching:
        leaders[leader(2 * before + 1)] = leader(2 * after)
    colours = {colour for tile in tiles for colour in tile}
    if len({(leader(2 * colour), leader(2 * colour + 1)) for colour in colours}) < len(colours):
        return None
    numbers: dict[int, int] = {}
    return [numbers.setdefault(leader(2 * side), len(numbers)) for tile in tiles for side in tile]
