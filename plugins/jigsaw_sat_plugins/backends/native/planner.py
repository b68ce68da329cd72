"""Choosing the order for an exhaustive search, by sampling the tree of each likely one."""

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
    """An order of the cells, with what sampling says of its search tree."""

    search: Search
    placements: float  # infinite if unknown
    boards: float
    depth: int = 1  # the steps that the sample lived for

    @property
    def seconds(self) -> float:
        return self.placements * self.search.batch_cost / tuning.PLACEMENTS_A_SECOND


_by_time = attrgetter("seconds")
_log = logging.getLogger("jigsaw_sat.native")


class Planner:
    def __init__(self, instance: Instance, run: Run, engine: str | None = None) -> None:
        self.instance, self._engine = instance, engine
        self.loaded = KernelInstance(instance, run, engine=engine)
        self.seed = run.seed % 2**64
        self._square: Search | None = None
        self._choice: Choice | None = None
        # With clues, orders from the instance beat the geometric ones, and differ widely.
        self.has_clues = False
        # The placements that are tried before any order is planned.
        self.first_try = tuning.FIRST_TRY + tuning.PLACEMENTS_PER_CELL * instance.cells

    def order(self, pattern: patterns.Pattern, view: int = 0) -> Sequence[int]:
        return patterns.laid(pattern, self.instance.rows, self.instance.columns, view)

    def square(self) -> Search:
        """The search that needs no planning: a square, grown towards the longer side."""
        if self._square is None:
            view = int(self.instance.columns > self.instance.rows)
            self._square = Search(self.loaded, self.order(patterns.square, view), self.seed)
        return self._square

    def best_order(self, run: Run) -> Choice:
        """The best order found, or the one that `run` lays down."""
        if self._choice is None:
            if run.order:
                self._choice = Choice(Search(self.loaded, run.order, self.seed), math.inf, 0)
                if self._choice.search.can_batch:
                    self._choice = self.measured(run.order, 2_000, run)
            elif self.square().can_batch:
                self._choice = self._choose(run)
            else:
                self._choice = Choice(self.square(), math.inf, 0)
        if not run.order:
            run.expected_seconds = self._choice.seconds
        return self._choice

    def samples(self, run: Run) -> Iterator[Sample]:
        search = self.best_order(run).search
        began = time.monotonic()
        search.start(batched=search.can_batch, counting=True)
        while not search.exhausted and time.monotonic() - began < 0.25:
            search.advance(run)
        each = (time.monotonic() - began) / max(search.placements, 1)
        while search.exhausted:
            yield Sample(search.placements, each * search.placements, search.boards, 0)
        if not search.can_batch:
            for sample in reference.samples(self.instance, run):
                yield sample._replace(seconds=each * sample.placements)
        # A partial board takes room for each kind, and with spare pieces those outnumber the cells.
        population = max(1_000, 4_000_000 // max(self.instance.cells, len(self.instance.stock)))
        for seed in count(1):
            run.poll()
            sizes = search.sample(population, seed)
            yield Sample(sum(sizes), each * sum(sizes), sizes[-1], max(*sizes, 1) / population)

    @cached_property
    def _pins(self) -> int:
        """The cells that have one candidate, but for the corners, which a frame may settle."""
        instance = self.instance
        pinned = (cell for cell in range(instance.cells) if len(instance.candidates(cell)) == 1)
        return sum(len(instance.neighbours(cell)) > 2 for cell in pinned)

    def measured(self, cells: Sequence[int], population: int, run: Run) -> Choice:
        """An order with a sample of its tree."""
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

    def narrowed(self, run: Run, widest: int, seed: int) -> "Planner":
        """A planner for the same boards, with fewer candidates. It goes on while it finds pins."""
        if self.instance.cells * self.instance.tiles > tuning.NARROWED_ENTRIES:
            return self
        planner, pins = self, -1
        while pins < planner._pins < self.instance.cells - 4:
            pins = planner._pins
            order = cell_order.furthest(planner.loaded, run, widest, seed + pins)
            search = Search(planner.loaded, order.cells)
            if search.can_batch:
                planner = Planner(search.narrowed(widest), run, self._engine)
        return planner

    def _choose(self, run: Run) -> Choice:
        """The model proposes orders, and samples of growing size decide among them."""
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
        choices = sorted((self.measured(it.cells, 200, run) for it in likely), key=_by_time)
        for kept, population in tuning.ROUNDS:
            depth = max(choice.depth for choice in choices[:kept])
            if choices[0].placements > 20 * kept * population * depth:
                population = min(population, 1_000_000 // depth)
                again = (self.measured(it.search.order, population, run) for it in choices[:kept])
                choices = sorted(again, key=_by_time)
        best = choices[0]
        _log.info("native: %s, for about %.2g placements", best.search.method, best.placements)
        return best

    def _planned(self, patterned: Order, run: Run, may_go_on: bool) -> list[Order]:
        """Orders from the instance, each from more work, while the search would be far longer."""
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
