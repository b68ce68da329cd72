"""Planned cell orders and look-ahead: they change the work, and never the boards."""

import gc
import random
import weakref
from itertools import islice

import pytest

import jigsaw_sat as js
from jigsaw_sat.plugin import Run
from jigsaw_sat_plugins.backends.native import ENGINES, Native, patterns, reference, tuning
from tests.benchmarks.clued import clued
from tests.plugins.test_kernel import compiled, finish, instance_of, random_instance

cell_order = pytest.importorskip(
    "jigsaw_sat_plugins.backends.native.cell_order", exc_type=ImportError
)
planning = pytest.importorskip("jigsaw_sat_plugins.backends.native.planner", exc_type=ImportError)


def test_a_planned_order_has_each_cell_once_and_keeps_the_start_of_a_cube():
    for seed in range(100):
        rng = random.Random(seed)
        instance = random_instance(rng)
        run = Run()
        run.order = rng.sample(range(instance.cells), instance.cells)
        run.prefix = [0] * rng.randint(0, instance.cells)
        order = cell_order.planned(compiled.KernelInstance(instance, run), run, 1e-4, seed)
        assert sorted(order.cells) == list(range(instance.cells))
        assert list(order.cells[: len(run.prefix)]) == run.order[: len(run.prefix)]


@pytest.mark.parametrize("wanted", [1, 2], ids=["abandoned", "exhausted"])
def test_a_search_frees_the_kernel_without_the_garbage_collector(wanted):
    instance, run = instance_of(clued(4, 8, 4, 2, 1), presolve=False), Run()
    gc.disable()
    try:
        assert len([*islice(Native(ENGINES[-1]).boards(instance, run), wanted)]) == 1
        planner = weakref.ref(run.cache.pop("planner"))
        assert planner() is None
    finally:
        gc.enable()


def test_lookahead_keeps_every_board():
    narrower = 0
    for seed in range(300):
        rng = random.Random(seed)
        instance = random_instance(rng)
        boards = sorted(islice(reference.boards(instance, Run()), 500))
        order = rng.sample(range(instance.cells), instance.cells)
        search = compiled.Search(compiled.KernelInstance(instance, Run()), order)
        if len(boards) < 500:
            narrowed = search.look_ahead(rng.choice([1, 5, 50, 5000]))
            assert sorted(reference.boards(narrowed, Run())) == boards
            narrower += narrowed.placements < instance.placements
    assert narrower > 50


def test_clues_shrink_the_tree_far_below_that_of_any_pattern():
    instance = instance_of(clued(16, 17, 5, 32, 1), presolve=True)
    planner = planning.Planner(instance, Run())
    search = planner.best_order(Run()).search.start(batched=True)
    assert finish(search, 10**6)
    laid = [
        planner.order(pattern, view) for pattern in patterns.EXHAUSTIVE for view in patterns.VIEWS
    ]
    assert 100 * search.placements < min(planner.loaded.order(it).placements for it in laid)


def test_corners_that_the_frame_settles_are_no_clues():
    instance = instance_of(js.generate(7, 7, 6, rim_colours=1), presolve=True)
    assert [len(instance.candidates(cell)) for cell in (0, 6, 42, 48)] == [1] * 4
    planner = planning.Planner(instance, Run())
    planner.best_order(Run())
    assert not planner.has_clues


@pytest.mark.parametrize("seed", range(6))
def test_replanning_and_lookahead_lose_no_board_and_give_none_twice(seed, monkeypatch):
    """With these numbers a small board goes through many rounds of restarts and takeovers."""
    monkeypatch.setattr(tuning, "FIRST_TRY", 0)
    monkeypatch.setattr(tuning, "PLACEMENTS_PER_CELL", 0)
    monkeypatch.setattr(tuning, "PLANNED_PLACEMENTS", 200)
    monkeypatch.setattr(tuning, "SLICE", 50)
    monkeypatch.setattr(tuning, "LOOKAHEAD_WIDTHS", (20, 200))
    monkeypatch.setattr(tuning, "LOOKAHEAD_COUNT_SECONDS", 0)
    monkeypatch.setattr(tuning, "TAKEOVER", 0.5)
    puzzle = js.loads(clued(6, 4, 2, 9, seed))
    expected = js.count(puzzle, backend="native:python", jobs=1).solutions
    found = [it.to_json() for it in js.solutions(puzzle, backend="native")]
    assert len(set(found)) == len(found) == expected
    assert js.count(puzzle, backend="native", jobs=1).solutions == expected
