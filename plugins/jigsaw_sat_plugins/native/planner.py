"""Choosing the order for an exhaustive search, by sampling the tree of each likely one."""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from jigsaw_sat.plugin import Instance, Run, Sample
from jigsaw_sat_plugins.native import orders, reference, tuning
from jigsaw_sat_plugins.native.compiled import KernelInstance, Search


class Choice(NamedTuple):
    """An order of the cells, with what sampling says of its search tree."""

    search: Search
    placements: float  # infinite if unknown
    boards: float
    depth: int = 1  # the steps that the sample lived for

    @property
    def seconds(self) -> float:
        return self.placements * self.search.batch_cost / tuning.PLACEMENTS_A_SECOND


class Planner:
    def __init__(self, instance: Instance, run: Run, engine: str | None = None) -> None:
        self.instance = instance
        self.loaded = KernelInstance(instance, run, engine=engine)
        self.seed = run.seed % 2**64
        self._square: Search | None = None
        self._choice: Choice | None = None

    def order(self, pattern: orders.Pattern, view: int = 0) -> Sequence[int]:
        return orders.laid(pattern, self.instance.rows, self.instance.columns, view)

    def square(self) -> Search:
        """The search that needs no planning: a square, grown towards the longer side."""
        if self._square is None:
            view = int(self.instance.columns > self.instance.rows)
            self._square = Search(self.loaded, self.order(orders.square, view), self.seed)
        return self._square

    def best_order(self, run: Run) -> Choice:
        """The best order found, or the one that `run` lays down."""
        if self._choice is None:
            if run.order:
                self._choice = self._measured(Search(self.loaded, run.order), 2_000, run)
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

    def _choose(self, run: Run) -> Choice:
        shorter = min(self.instance.rows, self.instance.columns)
        patterns = [orders.band(depth) for depth in tuning.BAND_DEPTHS if depth < shorter]
        patterns += [orders.square, orders.closing, orders.spiral]
        patterns += [orders.frame_first, orders.frame_and_closing, orders.frame_last]
        tried: dict[tuple[int, ...], Choice] = {}

        def attempt(pattern: orders.Pattern, view: int) -> float:
            order = tuple(self.order(pattern, view))
            if order not in tried:
                tried[order] = self._measured(Search(self.loaded, order, self.seed), 200, run)
            return tried[order].seconds

        patterns.sort(key=lambda pattern: min(attempt(pattern, 0), attempt(pattern, 1)))
        for pattern in patterns[: 3 if self.instance.cells <= 150 else 1]:
            for view in orders.VIEWS:
                attempt(pattern, view)
        choices = sorted(tried.values(), key=lambda choice: choice.seconds)
        for kept, population in tuning.ROUNDS:
            depth = max(choice.depth for choice in choices[:kept])
            if choices[0].placements > 20 * kept * population * depth:
                population = min(population, 1_000_000 // depth)
                choices = [
                    self._measured(choice.search, population, run) for choice in choices[:kept]
                ]
                choices.sort(key=lambda choice: choice.seconds)
        return choices[0]

    def _measured(self, search: Search, population: int, run: Run) -> Choice:
        run.poll()
        if not search.can_batch:
            return Choice(search, math.inf, 0)
        sizes = search.sample(population, population)
        return Choice(search, sum(sizes), sizes[-1], max(1, sum(map(bool, sizes))))
