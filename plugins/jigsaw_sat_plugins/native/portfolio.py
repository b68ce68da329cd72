"""Running the kernel: one search that is sure to finish, and scouts that may get lucky first.

Where boards are many, a long search sticks under one early mistake, and short searches in other
orders do far better. Scouts only ever add boards sooner: it is the one exhaustive search, or a
scout that happens to finish, that says there are no more.
"""

import time
from collections.abc import Iterator
from itertools import count as numbers
from itertools import cycle

from jigsaw_sat.plugin import Board, Run
from jigsaw_sat_plugins.native import orders
from jigsaw_sat_plugins.native.compiled import SLICE, Search
from jigsaw_sat_plugins.native.planner import Planner

MERGE_BYTES = 64 * 2**20
# Merging costs about seven times as much for each placement. It pays where boards are this
# dense in the tree, and from the second figure on it pays more than a second core would.
_MERGE_DENSITY, _INDIVISIBLE_DENSITY = 0.004, 0.03
# Boards are remembered, to be given once, only while scouts are out.
_SCOUTED_BOARDS = 16
_SCOUT_PATTERNS = (orders.spiral, orders.closing, orders.band(1), orders.square, orders.band(3))
_WITHIN_REACH_SECONDS = 120


def boards(planner: Planner, run: Run) -> Iterator[Board]:
    seen: set[Board] = set()
    for search, placements in _turns(planner, run, seen):
        board = search.advance(run, placements)
        if board is not None and board not in seen:
            if len(seen) < _SCOUTED_BOARDS:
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
    plan = planner.plan(run)
    density = plan.boards / plan.placements if plan.placements > 1e7 else 0
    # A merging count goes breadth first, so it would reach a limit late.
    least = _INDIVISIBLE_DENSITY if run.order else _MERGE_DENSITY  # a part has less to merge
    merging = density >= least and run.limit is None
    run.indivisible = merging and density >= _INDIVISIBLE_DENSITY
    search = plan.search.start(
        run.prefix,
        batched=plan.search.can_batch,
        counting=True,
        merge_bytes=MERGE_BYTES if merging else 0,
    )
    while not search.exhausted and (run.limit is None or run.boards < run.limit):
        search.advance(run)
        run.boards = max(run.boards, search.boards)
        if not (merging or run.order):
            run.share = min(search.placements / plan.placements, 0.99)  # the plan is an estimate
    return run.boards


def _first_try(planner: Planner) -> int:
    """Placements enough for an easy puzzle, which then pays for no planning."""
    return 100_000 + 20 * planner.instance.cells


def _turns(planner: Planner, run: Run, seen: set[Board]) -> Iterator[tuple[Search, int]]:
    """Which search goes on next, and for how many placements."""
    if not run.order:
        first = planner.square().start()
        while first.placements < _first_try(planner) and len(seen) < _SCOUTED_BOARDS:
            yield first, min(SLICE, _first_try(planner))
    plan = planner.plan(run)
    main = plan.search
    if main.can_batch or run.order:  # else it is the first search, and goes on from where it is
        main.start(run.prefix, batched=main.can_batch)
    if plan.boards > 1_000:
        scout_share = 0.8
    else:
        scout_share = 0.02 if plan.seconds < _WITHIN_REACH_SECONDS else 0.4

    scouts = _scout_turns(planner, run)
    began, scouting = time.monotonic(), 0.0
    while True:
        now = time.monotonic()
        if len(seen) < _SCOUTED_BOARDS and scouting + 0.003 < scout_share * (now - began):
            yield next(scouts)
            scouting += time.monotonic() - now
        else:
            yield main, SLICE


def _scout_turns(planner: Planner, run: Run) -> Iterator[tuple[Search, int]]:
    fixed = run.order[: len(run.prefix)]
    for number, pattern in zip(numbers(1), cycle(_SCOUT_PATTERNS)):
        order = list(dict.fromkeys([*fixed, *planner.order(pattern, number % 8)]))
        scout = Search(planner.problem, order, seed=number).start(run.prefix)
        # Most are short, and every so often one is twice as long as any before.
        rounds = (number - 1) // len(_SCOUT_PATTERNS) + 1
        budget = (rounds & -rounds) * (30_000 + 20 * planner.instance.cells)
        while scout.placements < budget:
            yield scout, min(SLICE, budget - scout.placements)
