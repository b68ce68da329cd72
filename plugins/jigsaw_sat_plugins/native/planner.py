"""Choosing the order for an exhaustive search, by sampling the tree of each likely one."""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from jigsaw_sat.plugin import Instance, Run, Sample
from jigsaw_sat_plugins.native import orders, twin
from jigsaw_sat_plugins.native.compiled import Problem, Search

# Close enough for choosing a strategy. Estimates that users see measure the speed instead.
_PLACEMENTS_A_SECOND = 8e7
_BAND_DEPTHS = (1, 2, 3, 4, 6, 8, 12)
# (orders kept, sample population): a round is played only if it costs little beside the search.
_ROUNDS = ((6, 1_500), (3, 12_000))


class Plan(NamedTuple):
    search: Search
    placements: float  # infinite if unknown
    boards: float
    depth: int = 1  # the steps that the sample lived for

    @property
    def seconds(self) -> float:
        return self.placements / _PLACEMENTS_A_SECOND


class Planner:
    def __init__(self, instance: Instance, run: Run) -> None:
        self.instance = instance
        self.problem = Problem(instance, run)
        self._square: Search | None = None
        self._plan: Plan | None = None

    def order(self, pattern: orders.Pattern, view: int = 0) -> Sequence[int]:
        return orders.laid(pattern, self.instance.rows, self.instance.columns, view)

    def square(self) -> Search:
        """The search that needs no planning: a square, grown towards the longer side."""
        if self._square is None:
            view = int(self.instance.columns > self.instance.rows)
            self._square = Search(self.problem, self.order(orders.square, view))
        return self._square

    def plan(self, run: Run) -> Plan:
        """The best order found, or the one that `run` lays down."""
        if self._plan is None:
            if run.order:
                self._plan = self._measured(Search(self.problem, run.order), 2_000, run)
            elif self.square().can_batch:
                self._plan = self._choose(run)
            else:
                self._plan = Plan(self.square(), math.inf, 0)
        if not run.order:
            run.expected_seconds = self._plan.seconds
        return self._plan

    def samples(self, run: Run) -> Iterator[Sample]:
        search = self.plan(run).search
        began = time.monotonic()
        search.start(batched=search.can_batch, counting=True)
        while not search.exhausted and time.monotonic() - began < 0.25:
            search.advance(run)
        each = (time.monotonic() - began) / max(search.placements, 1)
        while search.exhausted:
            yield Sample(search.placements, each * search.placements, search.boards, 0)
        if not search.can_batch:
            for sample in twin.samples(self.instance, run):
                yield sample._replace(seconds=each * sample.placements)
        population = max(1_000, 4_000_000 // self.instance.cells)
        for seed in count(1):
            run.poll()
            sizes = search.sample(population, seed)
            yield Sample(sum(sizes), each * sum(sizes), sizes[-1], max(sizes) / population)

    def _choose(self, run: Run) -> Plan:
        shorter = min(self.instance.rows, self.instance.columns)
        patterns = [orders.band(depth) for depth in _BAND_DEPTHS if depth < shorter]
        patterns += [orders.square, orders.closing, orders.spiral]
        patterns += [orders.frame_first, orders.frame_last]
        tried: dict[tuple[int, ...], Plan] = {}

        def attempt(pattern: orders.Pattern, view: int) -> float:
            order = tuple(self.order(pattern, view))
            if order not in tried:
                tried[order] = self._measured(Search(self.problem, order), 200, run)
            return tried[order].placements

        patterns.sort(key=lambda pattern: min(attempt(pattern, 0), attempt(pattern, 1)))
        for pattern in patterns[: 3 if self.instance.cells <= 150 else 1]:
            for view in orders.VIEWS:
                attempt(pattern, view)
        plans = sorted(tried.values(), key=lambda plan: plan.placements)
        for kept, population in _ROUNDS:
            depth = max(plan.depth for plan in plans[:kept])
            if plans[0].placements > 20 * kept * population * depth:
                population = min(population, 1_000_000 // depth)
                plans = [self._measured(plan.search, population, run) for plan in plans[:kept]]
                plans.sort(key=lambda plan: plan.placements)
        return plans[0]

    def _measured(self, search: Search, population: int, run: Run) -> Plan:
        run.poll()
        if not search.can_batch:
            return Plan(search, math.inf, 0)
        sizes = search.sample(population, population)
        return Plan(search, sum(sizes), sizes[-1], max(1, sum(map(bool, sizes))))
