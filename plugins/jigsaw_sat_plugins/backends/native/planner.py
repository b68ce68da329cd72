"""The Planner, which chooses the order of the cells for an exhaustive search by sampling."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, product
from operator import attrgetter
from typing import NamedTuple

from jigsaw_sat.plugin import Instance, Run, Sample
from jigsaw_sat_plugins.backends.native import cell_order, patterns, reference, tuning
from jigsaw_sat_plugins.backends.native.bindings import KernelInstance, Order, Search


class Choice(NamedTuple):
    """A search in one order of the cells, with the estimated size of its tree."""

    search: Search
    placements: float  # infinite if unknown
    boards: float
    depth: int = 1  # the steps before the sample died out

    @property
    def seconds(self) -> float:
        """The forecast time of the whole search, on one core."""
        return self.placements * tuning.COSTS[self.search.method] / tuning.PLACEMENTS_A_SECOND

    @property
    def density(self) -> float:
        """The boards for each placement, or 0 if the search is too short for that to matter."""
        return self.boards / self.placements if self.placements > tuning.MERGE_PLACEMENTS else 0

    def should_merge(self, is_cube: bool = False) -> bool:
        """Return whether boards are so dense that a count gains by merging equal partial boards."""
        if self.search.method not in ("simd_lanes", "pair_tables"):
            return self.density >= tuning.MERGE_DENSITY
        least = tuning.INDIVISIBLE_DENSITY if is_cube else tuning.VECTOR_MERGE_DENSITY
        return self.density >= least


_by_time = attrgetter("seconds")
_log = logging.getLogger("jigsaw_sat.native")


class Planner:
    """Chooses and keeps the order in which to fill one instance's cells."""

    def __init__(self, instance: Instance, run: Run, engine: str | None = None) -> None:
        """Load the instance into the kernel, for the named engine or else the fastest."""
        self.instance, self._engine = instance, engine
        self.loaded = KernelInstance(instance, run, engine=engine)
        self.seed = run.seed % 2**64
        self._choice: Choice | None = None
        # With clues, orders from the instance beat the geometric ones, and differ widely.
        self.has_clues = False
        # The placements that are tried before any order is planned.
        self.first_try = tuning.FIRST_TRY + tuning.PLACEMENTS_PER_CELL * instance.cells

    def order(self, pattern: patterns.Pattern, view: int = 0) -> Sequence[int]:
        """Return the board's cell numbers in the order of a pattern, in one of its eight views."""
        return patterns.laid(pattern, self.instance.rows, self.instance.columns, view)

    @cached_property
    def square(self) -> Search:
        """The search that needs no planning: it grows a square, and then fills the longer side."""
        view = int(self.instance.columns > self.instance.rows)
        return Search(self.loaded, self.order(patterns.square, view), self.seed)

    def best_order(self, run: Run) -> Choice:
        """Return the search in `run.order` if that is set, or else in the fastest order found.

        The choice is made once. Unless the order was given, this sets `run.expected_seconds`.
        """
        if self._choice is None:
            if run.order:
                self._choice = Choice(Search(self.loaded, run.order, self.seed), math.inf, 0)
                if self._choice.search.can_batch:
                    self._choice = self.sampled(run.order, tuning.CUBE_POPULATION, run)
            elif self.square.can_batch:
                self._choice = self._choose(run)
            else:
                self._choice = Choice(self.square, math.inf, 0)
        if not run.order:
            run.expected_seconds = self._choice.seconds
        return self._choice

    def samples(self, run: Run) -> Iterator[Sample]:
        """Yield independent estimates of the whole search in the best order, without end.

        A short real count first measures the speed. If that finishes, the estimates are exact. What
        merging saves can't be sampled, so a count that would merge is tried too, and for longer.
        """
        choice = self.best_order(run)
        search, trials = choice.search, [(0, tuning.TIMING_SECONDS)]
        if choice.should_merge():
            trials.insert(0, (tuning.MERGE_BYTES, tuning.MERGE_TIMING_SECONDS))
        for merge_bytes, seconds in trials:
            began = time.monotonic()
            search.start(batched=search.can_batch, counting=True, merge_bytes=merge_bytes)
            while not search.exhausted and time.monotonic() - began < seconds:
                search.advance(run)
            each = (time.monotonic() - began) / max(search.placements, 1)
            if search.exhausted:
                break
        while search.exhausted:
            yield Sample(search.placements, each * search.placements, search.boards, 0)
        if not search.can_batch:
            for sample in reference.samples(self.instance, run):
                yield sample._replace(seconds=each * sample.placements)
        # A partial board takes room for each kind, and with spare pieces those outnumber the cells.
        size = max(self.instance.cells, len(self.instance.stock))
        population = max(tuning.LEAST_ESTIMATE_POPULATION, tuning.ESTIMATE_SIZE // size)
        for seed in count(1):
            run.poll()
            sizes = search.sample(population, seed)
            yield Sample(sum(sizes), each * sum(sizes), sizes[-1], max(*sizes, 1) / population)

    @cached_property
    def _pins(self) -> int:
        """The number of cells with one candidate, less the corners, which a frame may settle."""
        instance = self.instance
        pinned = (cell for cell in range(instance.cells) if len(instance.candidates(cell)) == 1)
        return sum(len(instance.neighbours(cell)) > 2 for cell in pinned)

    def sampled(self, cells: Sequence[int], population: int, run: Run) -> Choice:
        """Return a search in the order `cells`, with its tree estimated by one sample.

        The sample keeps `population` partial boards at each step. An instance that can't be batched
        gets the model's forecast instead.
        """
        run.poll()
        search = Search(self.loaded, cells, self.seed)
        if not search.can_batch:
            return Choice(search, self.loaded.order(cells).placements, 0)
        sizes = search.sample(population, population)
        depth, placements = sum(map(bool, sizes)), sum(sizes)
        if self._pins > 1 and max(sizes) > population:
            # A pin may kill the sample by chance, though the tree grows again. The model goes on.
            placements += sum(self.loaded.order(cells).sizes[depth:])
        return Choice(search, placements, sizes[-1], max(1, depth))

    def look_ahead(self, run: Run, widest: int, seed: int) -> "Planner":
        """Return a planner for the same boards, without the candidates that look-ahead rules out.

        Each look-ahead holds at most `widest` partial boards in a step, and they go on for as long
        as they pin more cells. If the instance is too large, this planner is returned.
        """
        if self.instance.cells * self.instance.tiles > tuning.LOOKAHEAD_BYTES:
            return self
        planner, pins = self, -1
        while pins < planner._pins < self.instance.cells - 4:
            pins = planner._pins
            order = cell_order.deepest(planner.loaded, run, widest, seed + pins)
            search = Search(planner.loaded, order.cells)
            if search.can_batch:
                planner = Planner(search.look_ahead(widest), run, self._engine)
        return planner

    def _choose(self, run: Run) -> Choice:
        """Return the order that is estimated to be fastest, and set `has_clues`.

        The model ranks the geometric orders, and with clues some annealed ones. Successive halving
        then decides: ever fewer orders are sampled, with ever larger populations.
        """
        every = product(patterns.EXHAUSTIVE, patterns.VIEWS)
        laid = dict.fromkeys(tuple(self.order(*it)) for it in every)
        likely = sorted(map(self.loaded.order, laid), key=cell_order.by_tree)
        # One pin may only break a symmetry, and then no plan beats the geometric orders.
        if self._pins > 1:
            is_rare = likely[0].sizes[-1] < tuning.ABUNDANT_BOARDS  # else restarts beat any plan
            likely += self._planned(likely[0], run, is_rare)
            likely.sort(key=cell_order.by_tree)
            self.has_clues = is_rare and likely[0].placements < tuning.HOPELESS
        if self.has_clues or self.instance.cells > tuning.SMALL_BOARD:
            most = tuning.MODEL_ERROR * likely[0].placements
            likely = [it for it in likely[: tuning.SAMPLED_ORDERS] if it.placements < most]
        first = (self.sampled(it.cells, tuning.FIRST_POPULATION, run) for it in likely)
        choices = sorted(first, key=_by_time)
        for kept, population in tuning.ROUNDS:
            depth = max(choice.depth for choice in choices[:kept])
            if choices[0].placements > tuning.ROUND_PAYOFF * kept * population * depth:
                population = min(population, tuning.ROUND_PLACEMENTS // depth)
                again = (self.sampled(it.search.order, population, run) for it in choices[:kept])
                choices = sorted(again, key=_by_time)
        best = choices[0]
        _log.info("native: %s, for about %.2g placements", best.search.method, best.placements)
        return best

    def _planned(self, patterned: Order, run: Run, may_go_on: bool) -> list[Order]:
        """Return annealed orders, each planned for twice as long as the one before.

        Planning starts from `patterned`, the best geometric order. It stops once it would take a
        real share of the search's time, or after one plan unless `may_go_on`.
        """
        found: list[Order] = []
        seconds, least = tuning.FIRST_PLANNING_SECONDS, patterned.placements
        while seconds < tuning.PLANNING_SHARE * least / tuning.PLACEMENTS_A_SECOND:
            seed = self.seed + len(found)
            found.append(cell_order.planned(self.loaded, run, seconds, seed, found or [patterned]))
            least = min(least, found[-1].placements)
            run.expected_seconds = least / tuning.PLACEMENTS_A_SECOND
            seconds *= 2
            is_promising = may_go_on and least < tuning.HOPELESS
            if not is_promising or seconds > tuning.LONGEST_PLANNING_SECONDS:
                break
        return found
