"""The best board by beam search: one run after another, each wider, on as many cores as allowed.

The kernel works without the GIL, so threads are enough, and they share the best board so far.
"""

import random
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from threading import Event

from jigsaw_sat.plugin import Board, Instance, Run
from jigsaw_sat_plugins.native import orders, tuning
from jigsaw_sat_plugins.native.compiled import KernelInstance, Search


class Beams:
    """It is kept in the run's cache, so that a later round goes on at the width that it reached."""

    def __init__(self, loaded: KernelInstance) -> None:
        self._loaded, instance = loaded, loaded.instance
        self._state_bytes = 32 + len(instance.stock) // 8 + 4 * len(instance.mates)
        self._state_bytes += 4 * (instance.rows + instance.columns)
        each = 8 * instance.cells + 2 * self._state_bytes + 64
        self._widest = max(1, min(tuning.WIDEST_BEAM, tuning.BEAM_BYTES // each))
        self.width = 1

    def next_run(self, rng: random.Random, board: Board | None, bound: int) -> Search:
        """A search that is ready to advance, for a board with fewer than `bound` mismatches.

        It starts afresh, or it keeps the cleaner part of `board` and redoes the rest.
        """
        instance = self._loaded.instance
        pattern = orders.comb(rng.choice(tuning.COMB_TEETH))
        # Rows along the shorter side leave fewer seams open at once.
        is_square, is_wide = instance.rows == instance.columns, instance.columns > instance.rows
        views = [view for view in orders.VIEWS if is_square or view & 1 == is_wide]
        laid = partial(orders.laid, pattern, instance.rows, instance.columns)
        order, prefix, width = laid(rng.choice(views)), [], self.width
        if board:
            wrong = {
                n for c, side, n in instance.seams() if not instance.fits(board[c], side, board[n])
            }
            order = max(
                map(laid, views), key=lambda o: sum(i for i, c in enumerate(o) if c in wrong)
            )
            share = rng.uniform(*tuning.REDONE_SHARES)
            prefix = [board[cell] for cell in order[: int((1 - share) * instance.cells)]]
            width = min(int(width / share), max(width, tuning.WIDEST_BEAM))
        penalty, seed = rng.uniform(*tuning.BEAM_PENALTIES), rng.getrandbits(64)
        return Search(self._loaded, order).start_beam(width, bound, penalty, seed, prefix)

    def widen(self) -> None:
        self.width = min(self._widest, self.width * tuning.BEAM_GROWTH)

    def finish(self, search: Search, run: Run) -> Board | None:
        placements = max(1, tuning.BEAM_SLICE_BYTES // (self._state_bytes + 200))
        while not (board := search.advance(run, placements)) and not search.exhausted:
            pass
        return board


def improvements(instance: Instance, run: Run) -> Iterator[Board]:
    """It ends only with a perfect board, since a beam proves nothing."""
    if "beams" not in run.cache:
        run.cache["beams"] = Beams(KernelInstance(instance, run, relaxed=True))
    beams: Beams = run.cache["beams"]
    cost = 2 * instance.cells if run.start is None else int(instance.cost(run.start))
    best, rng, stop = run.start, random.Random(run.seed), Event()

    def poll() -> None:
        if stop.is_set():
            raise InterruptedError

    running: set[Future[Board | None]] = set()
    with ThreadPoolExecutor(run.jobs) as threads:
        try:
            while cost:
                while len(running) < run.jobs:
                    # Fresh runs do better, unless the board to start from is beyond them.
                    is_redone = best is run.start and beams.width > 1 and rng.random() < 0.5
                    search = beams.next_run(rng, best if is_redone else None, cost)
                    running.add(threads.submit(beams.finish, search, Run(poll, run.stats)))
                done, running = wait(running, 0.02, FIRST_COMPLETED)
                for future in done:
                    beams.widen()
                    if (board := future.result()) and (found := int(instance.cost(board))) < cost:
                        best, cost = board, found
                        yield board
                run.poll()
        finally:
            stop.set()
