"""The best board by beam search: one run after another, on as many cores as allowed.

The first runs start afresh, each wider than the last. After that, most runs rework one of the best
few boards: they keep its cleaner part, and spend the whole beam on the rest. A rework that is only
as good replaces its board too, so that the next one starts from somewhere new.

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
    """Beam searches. The run's cache keeps them, so a later round goes on at the same width."""

    def __init__(self, loaded: KernelInstance) -> None:
        self._loaded, instance = loaded, loaded.instance
        self._state_bytes = 32 + len(instance.stock) // 8 + 4 * len(instance.mates)
        self._state_bytes += 4 * (instance.rows + instance.columns)
        self._widest = min(tuning.WIDEST_BEAM, self._room(instance.cells))
        self.width = 1
        self._elite: dict[Board, int] = {}  # the best few boards, and their mismatches
        self._widest_runs = 0

    def _room(self, cells: int) -> int:
        """The widest beam over so many cells that fits in memory."""
        return max(1, tuning.BEAM_BYTES // (8 * cells + 2 * self._state_bytes + 64))

    def note(self, board: Board, cost: int, parent: Board | None) -> None:
        """Keep the board if it is among the best. It replaces the `parent` that it reworks."""
        if parent:
            self._elite.pop(parent, None)
        best_first = sorted({board: cost, **self._elite}.items(), key=lambda it: it[1])
        self._elite = dict(best_first[: tuning.ELITE])

    def plan(
        self, rng: random.Random, start: Board | None, bound: int
    ) -> tuple[Search, Board | None]:
        """The next run, and the board that it reworks. `bound` is the fewest mismatches so far."""
        self._widest_runs += self.width == self._widest
        # A board to start from is reworked at once, for as long as no fresh run has beaten it.
        is_leading = start in self._elite and self._elite[start] == bound and self.width > 1
        is_ripe = self._widest_runs > tuning.ELITE or is_leading
        if self._elite and is_ripe and rng.random() < tuning.REWORK_SHARE:
            weights = [tuning.ELITE_ODDS ** min(cost - bound, 9) for cost in self._elite.values()]
            [(board, cost)] = rng.choices([*self._elite.items()], weights)
            return self.next_run(rng, board, cost + 1), board
        return self.next_run(rng, None, bound + tuning.ELITE_SLACK), None

    def next_run(self, rng: random.Random, board: Board | None, bound: int) -> Search:
        """A search that is ready to advance, for a board with fewer than `bound` mismatches.

        It starts afresh, or it keeps the cleaner part of `board` and redoes the rest.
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
            # The order ends where most is wrong. Chance decides between two that are much alike.
            lateness = {v: sum(i for i, c in enumerate(laid(v)) if c in wrong) for v in views}
            order = laid(max(views, key=lambda view: lateness[view] * rng.uniform(0.8, 1)))
            share = rng.uniform(*tuning.REDONE_SHARES)
            prefix = [board[cell] for cell in order[: int((1 - share) * instance.cells)]]
            width = min(
                int(tuning.REWORK_EFFORT * width / share), self._room(instance.cells - len(prefix))
            )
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
    """Ever better boards. They end only with a perfect one, since a beam proves nothing."""
    if "beams" not in run.cache:
        run.cache["beams"] = Beams(KernelInstance(instance, run, relaxed=True))
    beams: Beams = run.cache["beams"]
    cost = 2 * instance.cells if run.start is None else int(instance.cost(run.start))
    rng, stop = random.Random(run.seed), Event()
    if run.start:
        beams.note(run.start, cost, None)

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
                for future in wait(running, 0.02, FIRST_COMPLETED).done:
                    beams.widen()
                    parent = running.pop(future)
                    if board := future.result():
                        beams.note(board, found := int(instance.cost(board)), parent)
                        if found < cost:
                            cost = found
                            yield board
                run.poll()
        finally:
            stop.set()
