"""Counting boards on the kernel."""

from jigsaw_sat.plugin import Run
from jigsaw_sat_plugins.backends.native import tuning
from jigsaw_sat_plugins.backends.native.planner import Planner
from jigsaw_sat_plugins.backends.native.tuning import SLICE


def count(planner: Planner, run: Run) -> int:
    """Return the number of boards, or any number from `run.limit` up."""
    if not run.order:
        search = planner.square().start(counting=True)
        search.advance(run, planner.first_try)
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
