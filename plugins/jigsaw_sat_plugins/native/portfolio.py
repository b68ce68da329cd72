"""Running the kernel: one search that is sure to finish, and scouts that may get lucky first.

Where boards are many, a long search gets stuck under one early mistake, and restarts do far better.
A scout is such a restart: a short search in another order, with shuffled candidates. Scouts only
ever find boards sooner. It takes a search that ran to its end to say that there are no more.

The work is shared out by placements and not by the clock, so on one kind of processor the same seed
gives the same boards.
"""

import math
from collections.abc import Iterator
from itertools import count as numbers, cycle

from jigsaw_sat.plugin import Board, Run
from jigsaw_sat_plugins.native import mending, ordering, patterns, tuning
from jigsaw_sat_plugins.native.compiled import Search
from jigsaw_sat_plugins.native.planner import Choice, Planner
from jigsaw_sat_plugins.native.tuning import SLICE


def boards(planner: Planner, run: Run) -> Iterator[Board]:
    """The searches take turns. On text art, mending runs between them for its share of the work."""
    seen: set[Board] = set()
    is_mended = not run.order and mending.suits(planner.instance)
    rounds = mending.rounds(planner.loaded, run)
    owed = 0.0  # the work that mending may do before the next search goes on
    for search, placements in _turns(planner, run, seen):
        if is_mended and run.expected_seconds is not None:
            # A sample dies out early on such a puzzle, so its forecast is far too hopeful.
            run.expected_seconds = math.inf
        before = search.placements
        board = search.advance(run, placements)
        if is_mended and len(seen) < tuning.MENDED_BOARDS and not search.exhausted:
            share = tuning.LATER_MENDING_SHARE if seen - {run.start} else tuning.MENDING_SHARE
            owed += (search.placements - before) * search.cost * share / (1 - share)
            while owed > 0 and (board is None or board in seen):
                run.poll()
                board, spent = next(rounds)
                owed -= max(spent, planner.instance.cells) * tuning.MENDING_COST
        if board is not None and board not in seen:
            if len(seen) < tuning.SCOUTED_BOARDS:
                seen.add(board)
            yield board
        if search.exhausted:
            return


def count(planner: Planner, run: Run) -> int:
    if not run.order:
        search = planner.square().start(counting=True)
        search.advance(run, _first_try(planner))
        if search.exhausted:
            return search.boards
        run.boards = search.boards
    choice = planner.best_order(run)
    if planner.has_clues and choice.seconds > tuning.NARROWED_COUNT_SECONDS:
        for seed in range(0, 1 << 14, 1 << 12):
            planner = planner.narrowed(run, tuning.NARROWING_WIDTHS[1], seed)
        choice = min(choice, planner.best_order(run), key=lambda choice: choice.seconds)
    density = choice.boards / choice.placements if choice.placements > 1e7 else 0
    # A merging count goes breadth first, so it would reach a limit late.
    least = tuning.MERGE_DENSITY
    if choice.search.method in ("lanes", "dominoes"):
        least = tuning.INDIVISIBLE_DENSITY if run.order else tuning.VECTOR_MERGE_DENSITY
    merging = density >= least and run.limit is None
    run.indivisible = merging and density >= tuning.INDIVISIBLE_DENSITY
    search = choice.search.start(
        run.prefix,
        batched=choice.search.can_batch,
        counting=True,
        merge_bytes=tuning.MERGE_BYTES if merging else 0,
    )
    while not search.exhausted and (run.limit is None or run.boards < run.limit):
        search.advance(run, int(SLICE / search.cost))
        run.boards = max(run.boards, search.boards)
        if not (merging or run.order):
            run.share = min(search.placements / choice.placements, 0.99)  # it is an estimate
    return run.boards


def _first_try(planner: Planner) -> int:
    return tuning.FIRST_TRY + tuning.PLACEMENTS_PER_CELL * planner.instance.cells


def _turns(planner: Planner, run: Run, seen: set[Board]) -> Iterator[tuple[Search, int]]:
    """Which search goes on next, and for how many placements."""
    if not run.order:
        first = planner.square().start()
        while first.placements < _first_try(planner) and len(seen) < tuning.SCOUTED_BOARDS:
            yield first, min(SLICE, _first_try(planner))
    choice = planner.best_order(run)
    main = choice.search
    if main.can_batch or run.order:  # else it is the first search, and goes on from where it is
        main.start(run.prefix, batched=main.can_batch)
    many, within_reach, otherwise = tuning.SCOUT_SHARES
    share = within_reach if choice.seconds < tuning.SHORT_SEARCH_SECONDS else otherwise
    share = many if choice.boards > tuning.MANY_BOARDS else share

    if planner.has_clues and not run.order:
        yield from _replanning(planner, run, choice, seen)
    scouts, scouting, searching = _scout_turns(planner, run), 0.0, 0
    while True:
        is_owed = (1 - share) * (scouting + SLICE) < share * searching
        if is_owed and len(seen) < tuning.SCOUTED_BOARDS:
            scout, placements = next(scouts)
            yield scout, placements
            scouting += placements * scout.cost
        else:
            yield main, int(SLICE / main.cost)
            searching += SLICE


def _replanning(
    planner: Planner, run: Run, main: Choice, seen: set[Board]
) -> Iterator[tuple[Search, int]]:
    """On a board with clues, each scout plans an order. A far better one takes the search over."""
    gained = 0
    for number in numbers(1):
        budget = (number & -number) * tuning.PLANNED_SCOUT
        yield from _for(main.search, 2 * budget * (1 / tuning.PLANNED_SHARE - 1))
        if len(seen) >= tuning.SCOUTED_BOARDS:
            yield from _for(main.search, math.inf)
        seconds, seed = budget / tuning.PLACEMENTS_A_SECOND, planner.seed << 32 | number << 12
        # Narrowing becomes rare once it has stopped gaining.
        if 4 * (number & -number) >= number - gained:
            narrowest, widest = tuning.NARROWING_WIDTHS
            before = planner.instance.placements
            planner = planner.narrowed(run, min(narrowest * (number & -number), widest), seed)
            gained = number if planner.instance.placements < 0.995 * before else gained
        known = [] if number % 3 else [planner.loaded.order(main.search.order)]
        order = ordering.planned(planner.loaded, run, seconds, seed, known)
        scout = planner.measured(order.cells, 500, run)
        # A search that has overrun its forecast may well take as long again.
        left = max(main.placements - main.search.placements, main.search.placements)
        if scout.placements * tuning.TAKEOVER < left:
            scout = planner.measured(order.cells, 5_000, run)
        scout.search.start(batched=scout.search.can_batch)
        if scout.placements * tuning.TAKEOVER < left and len(seen) < tuning.SCOUTED_BOARDS:
            main = scout
        for turn in _for(scout.search, budget):
            if len(seen) >= tuning.SCOUTED_BOARDS:
                break
            yield turn


def _for(search: Search, work: float) -> Iterator[tuple[Search, int]]:
    """Turns for one search, until it has worked as long as so many placements of a sweep."""
    end = search.placements + work / search.cost
    while search.placements < end:
        yield search, int(SLICE / search.cost)


def _scout_turns(planner: Planner, run: Run) -> Iterator[tuple[Search, int]]:
    shortest = tuning.RESTART_PLACEMENTS + tuning.PLACEMENTS_PER_CELL * planner.instance.cells
    fixed = run.order[: len(run.prefix)]
    for number, pattern in zip(numbers(1), cycle(patterns.SCOUTING)):
        order = list(dict.fromkeys([*fixed, *planner.order(pattern, number % 8)]))
        scout = Search(planner.loaded, order, seed=planner.seed << 32 | number).start(run.prefix)
        # Most are short, and every so often one is twice as long as any before.
        rounds = (number - 1) // len(patterns.SCOUTING) + 1
        budget = (rounds & -rounds) * shortest
        while scout.placements < budget:
            yield scout, min(SLICE, budget - scout.placements)
