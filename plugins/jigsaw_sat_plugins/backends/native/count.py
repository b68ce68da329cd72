"""Counting an instance's boards with the kernel."""

from jigsaw_sat.plugin import Run
from jigsaw_sat_plugins.backends.native import tuning
from jigsaw_sat_plugins.backends.native.planner import Planner


def count(planner: Planner, run: Run) -> int:
    """Return the number of boards. It may stop early, once it has at least `run.limit`.

    A short depth-first try comes before any planning. Where boards are dense, equal partial boards
    are merged.
    """
    if not run.order:
        search = planner.square.start(counting=True)
        search.advance(run, planner.first_try)
        if search.exhausted:
            return search.boards
        run.boards = search.boards
    choice = planner.best_order(run)
    if planner.has_clues and choice.seconds > tuning.LOOKAHEAD_COUNT_SECONDS:
        for number in range(tuning.LOOKAHEAD_COUNT_PASSES):
            planner = planner.look_ahead(run, tuning.LOOKAHEAD_WIDTHS[1], seed=number << 12)
        choice = min(choice, planner.best_order(run), key=lambda choice: choice.seconds)
    # A merging count goes breadth first, so it would reach a limit late.
    merging = choice.should_merge(is_cube=bool(run.order)) and run.limit is None
    run.indivisible = merging and choice.density >= tuning.INDIVISIBLE_DENSITY
    search = choice.search.start(
        run.prefix,
        batched=choice.search.can_batch,
        counting=True,
        merge_bytes=tuning.MERGE_BYTES if merging else 0,
    )
    while not search.exhausted and (run.limit is None or run.boards < run.limit):
        search.advance(run, int(tuning.SLICE / search.cost))
        run.boards = max(run.boards, search.boards)
        if not (merging or run.order):
            run.share = min(search.placements / choice.placements, tuning.MOST_SHARE_DONE)
    return run.boards
