"""Finding boards with a portfolio of up to three searches, which take turns on one core.

The complete search is sure to finish. But where boards are many, it gets stuck under one early
mistake, and restarts do far better. On text art, large neighbourhood search (LNS) is better still.

The turns are shared out by stride scheduling: the search that has done the least work for its
weight goes next. Work is counted in placements and not by the clock, so on one type of processor
the same seed gives the same boards.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, cycle
from typing import NamedTuple

from jigsaw_sat.plugin import Board, Run
from jigsaw_sat_plugins.backends.native import cell_order, lns, patterns, tuning
from jigsaw_sat_plugins.backends.native.bindings import Search
from jigsaw_sat_plugins.backends.native.planner import Choice, Planner


class _Turn(NamedTuple):
    """The result of one search's turn: the board that it found, if any, and the work done."""

    board: Board | None
    work: float  # in placements of a plain batched search
    is_last: bool = False  # a search has seen its whole tree, so there is no further board


@dataclass
class _Member:
    """One search of the portfolio, with its state in the stride schedule."""

    turns: Iterator[_Turn]
    weight: Callable[[], float]  # its work, over the complete search's. At 0 it gets no turn
    progress: float = 0  # its work so far, over its weight


def luby(number: int) -> int:
    """Return the length of restart `number`, from 1: 1, 2, 1, 4, 1, 2, 1, 8, ...

    As in the schedule of Luby, Sinclair and Zuckerman (1993), of which this is a simpler form,
    each length gets about the same total work.
    """
    return number & -number


class Portfolio:
    """The scheduler of the complete search, the restarts and LNS, for one instance."""

    def __init__(self, planner: Planner, run: Run) -> None:
        """Set up the complete search, and LNS if it suits the instance. Restarts join later."""
        self._planner, self._run = planner, run
        self._seen: set[Board] = set()  # the first boards, which another search may find again
        self._restart_share = 0.0  # of the work that is not LNS's
        self._complete: Choice  # a restart may replace it
        self._members = [_Member(self._complete_turns(), lambda: 1)]
        self._has_lns = not run.order and lns.suits(planner.instance)
        if self._has_lns:
            self._members.append(_Member(self._lns_turns(), self._lns_weight))

    def boards(self) -> Iterator[Board]:
        """Yield each board of the instance once, as any of the searches finds it."""
        try:
            is_last = False
            while not is_last:
                waiting = (it for it in self._members if it.weight())
                member = min(waiting, key=lambda it: it.progress)
                board, work, is_last = next(member.turns)
                member.progress += work / member.weight()
                if board is not None and board not in self._seen:
                    if self._may_restart:
                        self._seen.add(board)
                    yield board
        finally:
            # The members refer to `self`, and that cycle would hold on to the kernel's memory.
            self._members.clear()

    @property
    def _may_restart(self) -> bool:
        """Whether all boards so far are remembered, so that a restart can't repeat one."""
        return len(self._seen) < tuning.REMEMBERED_BOARDS

    def _restart_weight(self) -> float:
        """Return the work that restarts get for each unit of the complete search's."""
        return self._may_restart * self._restart_share / (1 - self._restart_share)

    def _lns_weight(self) -> float:
        """Return the work that LNS gets for each unit of the complete search's."""
        has_found = self._seen - {self._run.start}
        share = tuning.LATER_LNS_SHARE if has_found else tuning.LNS_SHARE
        is_listing = len(self._seen) >= tuning.LNS_BOARDS
        return 0 if is_listing else (1 + self._restart_weight()) * share / (1 - share)

    def _turn(self, search: Search, most: float = math.inf) -> _Turn:
        """Advance a search by one slice of work, or by `most` placements if that is less."""
        before = search.placements
        board = search.advance(self._run, int(min(tuning.SLICE / search.cost, most)))
        return _Turn(board, (search.placements - before) * search.cost, search.exhausted)

    def _complete_turns(self) -> Iterator[_Turn]:
        """Yield the turns of the complete search, without end.

        It first tries the square order for a moment. Then it plans an order, and adds the restarts
        to the portfolio.
        """
        planner, run = self._planner, self._run
        if not run.order:
            first = planner.square.start()
            while first.placements < planner.first_try and self._may_restart:
                yield self._turn(first, planner.first_try - first.placements)
        self._complete = choice = planner.best_order(run)
        if choice.search.can_batch or run.order:  # else it is the first, and goes on where it was
            choice.search.start(run.prefix, batched=choice.search.can_batch)
        if self._has_lns:  # a sample dies out early on such a puzzle, so it forecasts too little
            run.expected_seconds = math.inf

        if planner.has_clues and not run.order:
            restarts, self._restart_share = self._planned_restarts(), tuning.PLANNED_SHARE
        else:
            restarts, self._restart_share = self._shuffled_restarts(), _restart_share(choice)
        self._members.append(_Member(restarts, self._restart_weight, self._members[0].progress))
        while True:
            yield self._turn(self._complete.search)

    def _shuffled_restarts(self) -> Iterator[_Turn]:
        """Yield the turns of Luby restarts that shuffle the candidates and vary the pattern."""
        planner, run = self._planner, self._run
        shortest = tuning.RESTART_PLACEMENTS + tuning.PLACEMENTS_PER_CELL * planner.instance.cells
        fixed = run.order[: len(run.prefix)]
        yield _Turn(None, tuning.SLICE)  # so that a short complete search needs no restart
        for number, pattern in zip(count(1), cycle(patterns.FOR_RESTARTS)):
            view = number % len(patterns.VIEWS)
            order = list(dict.fromkeys([*fixed, *planner.order(pattern, view)]))
            search = Search(planner.loaded, order, planner.seed << 32 | number).start(run.prefix)
            budget = shortest * luby((number - 1) // len(patterns.FOR_RESTARTS) + 1)
            while search.placements < budget:
                yield self._turn(search, budget - search.placements)

    def _planned_restarts(self) -> Iterator[_Turn]:
        """Yield the turns of Luby restarts that each look ahead and plan an order of their own.

        A restart whose order is far better takes over as the complete search.
        """
        planner, run, last_gain = self._planner, self._run, 0
        for number in count(1):
            budget = luby(number) * tuning.PLANNED_PLACEMENTS
            yield _Turn(None, 2 * budget)  # its plan and its search are paid for in advance
            seed = planner.seed << 32 | number << 12
            if number - last_gain <= tuning.LOOKAHEAD_PATIENCE * luby(number):
                narrowest, widest = tuning.LOOKAHEAD_WIDTHS
                before = planner.instance.placements
                planner = planner.look_ahead(run, min(narrowest * luby(number), widest), seed)
                if planner.instance.placements < tuning.LOOKAHEAD_GAIN * before:
                    last_gain = number
            is_refined = not number % tuning.REFINED_EVERY
            known = [planner.loaded.order(self._complete.search.order)] if is_refined else []
            seconds = budget / tuning.PLACEMENTS_A_SECOND
            cells = cell_order.planned(planner.loaded, run, seconds, seed, known).cells
            for population in tuning.TAKEOVER_POPULATIONS:
                if not self._is_far_better(choice := planner.sampled(cells, population, run)):
                    break
            else:
                self._complete = choice
            search = choice.search.start(batched=choice.search.can_batch)
            while search.placements * search.cost < budget:
                yield self._turn(search)._replace(work=0)

    def _is_far_better(self, choice: Choice) -> bool:
        """Return whether an order is forecast to finish far sooner than the complete search."""
        done = self._complete.search.placements
        # A search that has overrun its forecast may well take as long again.
        return choice.placements * tuning.TAKEOVER < max(self._complete.placements - done, done)

    def _lns_turns(self) -> Iterator[_Turn]:
        """Yield a turn for each round of large neighbourhood search."""
        for board, placements in lns.rounds(self._planner.loaded, self._run):
            yield _Turn(board, max(placements, self._planner.instance.cells) * tuning.LNS_COST)
            self._run.poll()


def _restart_share(complete: Choice) -> float:
    """Return the share of the work for restarts, from the forecast of the complete search."""
    many, within_reach, otherwise = tuning.RESTART_SHARES
    if complete.boards > tuning.MANY_BOARDS:
        return many
    return within_reach if complete.seconds < tuning.SHORT_SEARCH_SECONDS else otherwise
