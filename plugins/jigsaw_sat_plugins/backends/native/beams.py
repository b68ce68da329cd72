"""Finding the board with the fewest mismatches, by repeated beam searches on several cores.

The first runs start afresh, each wider than the last. After that, most runs rework one of the best
few boards: they keep its cleanest region, and spend the whole beam on the rest. A rework that is
only as good replaces its board too, so that the next one starts from somewhere new.

The kernel works without the GIL, so threads are enough, and they share the best board so far.
"""

import random
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from threading import Event

from jigsaw_sat.plugin import Board, Instance, Run
from jigsaw_sat_plugins.backends.native import patterns, tuning
from jigsaw_sat_plugins.backends.native.bindings import KernelInstance, Search


class Beams:
    """The state of a series of beam searches: their width, and the best few boards (the elite).

    The run's cache keeps it, so that a later round goes on at the same width.
    """

    def __init__(self, loaded: KernelInstance) -> None:
        self._loaded, instance = loaded, loaded.instance
        # About the size of a partial board in beam.h: its head, stock, colours and open seams.
        self._state_bytes = 32 + len(instance.stock) // 8 + 4 * len(instance.mates)
        self._state_bytes += 4 * (instance.rows + instance.columns)
        self._widest = min(tuning.WIDEST_BEAM, self._room(instance.cells))
        self.width = 1
        self._elite: dict[Board, int] = {}  # the best few boards, and their mismatches
        self._widest_runs = 0

    def _room(self, cells: int) -> int:
        """Return the greatest width at which a beam over this many cells fits in memory.

        Each partial board takes a link for each cell, two states, and room in the list of children.
        """
        return max(1, tuning.BEAM_BYTES // (8 * cells + 2 * self._state_bytes + 64))

    def record(self, board: Board, cost: int, parent: Board | None) -> None:
        """Add a board with `cost` mismatches to the elite, if it is among the best few.

        If it is a rework of `parent`, that board is dropped.
        """
        if parent:
            self._elite.pop(parent, None)
        best_first = sorted({board: cost, **self._elite}.items(), key=lambda it: it[1])
        self._elite = dict(best_first[: tuning.ELITE])

    def plan(
        self, rng: random.Random, start: Board | None, bound: int
    ) -> tuple[Search, Board | None]:
        """Return the next beam search, and the elite board that it reworks, or None if it is fresh.

        `start` is the board that the user began from, and `bound` is the fewest mismatches so far.
        """
        self._widest_runs += self.width == self._widest
        # A board to start from is reworked at once, for as long as no fresh run has beaten it.
        is_leading = start in self._elite and self._elite[start] == bound and self.width > 1
        is_ripe = self._widest_runs > tuning.ELITE or is_leading
        if self._elite and is_ripe and rng.random() < tuning.REWORK_SHARE:
            gaps = (min(cost - bound, tuning.ELITE_MOST_GAP) for cost in self._elite.values())
            weights = [tuning.ELITE_ODDS**gap for gap in gaps]
            [(board, cost)] = rng.choices([*self._elite.items()], weights)
            return self.next_run(rng, board, cost + 1), board
        return self.next_run(rng, None, bound + tuning.ELITE_SLACK), None

    def next_run(self, rng: random.Random, board: Board | None, bound: int) -> Search:
        """Return a started beam search for a board with fewer than `bound` mismatches.

        Given a `board`, it keeps the region with the fewest mismatches and redoes the rest.
        """
        instance = self._loaded.instance
        pattern = patterns.comb(rng.choice(tuning.COMB_TEETH))
        # Rows along the shorter side leave fewer seams open at once.
        is_square, is_wide = instance.rows == instance.columns, instance.columns > instance.rows
        views = [view for view in patterns.VIEWS if is_square or view & 1 == is_wide]
        laid = partial(patterns.laid, pattern, instance.rows, instance.columns)
        order, prefix, width = laid(rng.choice(views)), [], self.width
        if board:
            wrong = {
                n for c, side, n in instance.seams() if not instance.fits(board[c], side, board[n])
            }
            # Take the order that reaches the mismatches latest. Chance decides near ties.
            lateness = {v: sum(i for i, c in enumerate(laid(v)) if c in wrong) for v in views}
            noise = partial(rng.uniform, *tuning.REWORK_NOISE)
            order = laid(max(views, key=lambda view: lateness[view] * noise()))
            share = rng.uniform(*tuning.REDONE_SHARES)
            prefix = [board[cell] for cell in order[: int((1 - share) * instance.cells)]]
            room = self._room(instance.cells - len(prefix))
            width = min(int(tuning.REWORK_EFFORT * width / share), room)
        penalty, seed = rng.uniform(*tuning.BEAM_PENALTIES), rng.getrandbits(64)
        return Search(self._loaded, order).start_beam(width, bound, penalty, seed, prefix)

    def widen(self) -> None:
        self.width = min(self._widest, self.width * tuning.BEAM_GROWTH)

    def finish(self, search: Search, run: Run) -> Board | None:
        """Run a beam search to its end, and return its board, or None if it found none."""
        state_bytes = self._state_bytes + tuning.BEAM_OVERHEAD_BYTES
        placements = max(1, tuning.BEAM_SLICE_BYTES // state_bytes)
        while not (board := search.advance(run, placements)) and not search.exhausted:
            pass
        return board


def improvements(instance: Instance, run: Run) -> Iterator[Board]:
    """Yield boards with ever fewer mismatches, from beam searches on `run.jobs` threads.

    It ends only with a perfect board, since a beam search proves nothing.
    """
    if "beams" not in run.cache:
        run.cache["beams"] = Beams(KernelInstance(instance, run, relaxed=True))
    beams: Beams = run.cache["beams"]
    cost = 2 * instance.cells if run.start is None else int(instance.cost(run.start))
    rng, stop = random.Random(run.seed), Event()
    if run.start:
        beams.record(run.start, cost, None)

    def poll() -> None:
        if stop.is_set():
            raise InterruptedError

    running: dict[Future[Board | None], Board | None] = {}  # each with the board that it reworks
    with ThreadPoolExecutor(run.jobs) as threads:
        try:
            while cost:
                while len(running) < run.jobs:
                    search, parent = beams.plan(rng, run.start, cost)
                    running[threads.submit(beams.finish, search, Run(poll, run.stats))] = parent
                for future in wait(running, tuning.BEAM_WAIT_SECONDS, FIRST_COMPLETED).done:
                    beams.widen()
                    parent = running.pop(future)
                    if board := future.result():
                        beams.record(board, found := int(instance.cost(board)), parent)
                        if found < cost:
                            cost = found
                            yield board
                run.poll()
        finally:
            stop.set()
