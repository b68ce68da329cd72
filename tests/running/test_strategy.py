"""The strategy's decisions as a table, and the switches between modes in real searches."""

import logging
import math
import time

import pytest

import jigsaw_sat as js
from jigsaw_sat.running.strategy import ALONE, RACE, ROUNDS, SPLIT, Situation, decide
from jigsaw_sat.support import tuning
from tests.helpers import (
    BACKENDS,
    FIXTURES,
    LONG_COUNT,
    fixture,
    long_count_text,
    needs_kernel,
    patiently,
    planted_text,
    run,
    three,
)

TRIED = {"mode": ALONE, "elapsed": 0.2}
CONTEST = {"mode": RACE, "exhaustive": True, "forecast": 1000.0, "elapsed": 21.0}


@pytest.mark.parametrize(
    ("known", "wanted"),
    [
        ({}, (ALONE, 1)),
        ({"auto": False}, (RACE, 3)),
        ({"auto": False, "backends": 1}, (ALONE, 1)),
        ({"must_split": True}, (SPLIT, 1)),
        ({"anytime": True}, (RACE, 2)),
        ({"anytime": True, "backends": 1}, (ALONE, 1)),
        ({"anytime": True, "must_split": True}, (ROUNDS, 1)),
        (TRIED | {"anytime": True, "elapsed": 9}, None),
        (TRIED, None),
        (TRIED | {"elapsed": 0.8}, (RACE, 2)),
        (TRIED | {"elapsed": 0.8, "tiles": 10**6}, None),
        (TRIED | {"forecast": 0.5}, None),
        (TRIED | {"forecast": 0.5, "elapsed": 2}, (SPLIT, 1)),
        (TRIED | {"forecast": 20}, (SPLIT, 1)),
        (TRIED | {"forecast": 20, "elapsed": 0.1}, None),
        (TRIED | {"forecast": 20, "elapsed": 0.1, "exhaustive": True}, (SPLIT, 1)),
        (TRIED | {"forecast": 20, "cores": 1}, (RACE, 2)),
        (TRIED | {"forecast": 20, "cores": 1, "exhaustive": True}, None),
        (TRIED | {"forecast": 20, "cores": 1, "exhaustive": True, "elapsed": 61}, (RACE, 2)),
        (TRIED | {"forecast": 20, "indivisible": True}, None),
        (TRIED | {"forecast": 20, "divisible": False}, (RACE, 2)),
        (TRIED | {"forecast": 20, "auto": False, "backends": 1}, None),
        (TRIED | {"forecast": 20, "auto": False, "backends": 1, "jobs_given": True}, (SPLIT, 1)),
        (TRIED | {"forecast": 100}, (RACE, 2)),
        (TRIED | {"forecast": 100, "exhaustive": True}, (SPLIT, 1)),
        (TRIED | {"forecast": 100, "backends": 1}, (SPLIT, 1)),
        ({"mode": RACE, "forecast": 100, "elapsed": 7}, None),
        ({"mode": RACE, "forecast": 100, "elapsed": 9}, (SPLIT, 1)),
        ({"mode": RACE, "forecast": 100, "elapsed": 9, "has_winner": True}, None),
        ({"mode": RACE, "forecast": 100, "elapsed": 9, "divisible": False}, None),
        (TRIED | {"forecast": 1e9}, (RACE, 2)),
        (TRIED | {"forecast": 1e9, "cores": 8}, (RACE, 3)),
        (TRIED | {"forecast": 1e9, "has_winner": True}, None),
        (TRIED | {"forecast": 1e9, "backends": 1}, None),
        (TRIED | {"forecast": 1e9, "backends": 1, "exhaustive": True}, (SPLIT, 1)),
        (CONTEST, (SPLIT, 1)),
        (CONTEST | {"elapsed": 19.0}, None),
        (CONTEST | {"forecast": 1e9, "elapsed": 601.0}, (SPLIT, 1)),
        (CONTEST | {"forecast": math.inf, "elapsed": 1e6}, None),
        (CONTEST | {"rival_ahead": True}, None),
        (CONTEST | {"exhaustive": False}, None),
        (CONTEST | {"auto": False}, None),
        (CONTEST | {"cores": 1}, None),
        (CONTEST | {"mode": SPLIT}, None),
    ],
)
def test_the_decision(known, wanted):
    cores = known.get("cores", 2)
    decision = decide(Situation(**{"backends": 3} | known | {"cores": lambda: cores}))
    assert (decision and decision[:2]) == wanted


def modes(caplog):
    return [record.args[0] for record in caplog.records if record.args[0] in (ALONE, RACE, SPLIT)]


@needs_kernel
def test_a_raced_count_that_turns_into_a_split_counts_nothing_twice(monkeypatch, caplog):
    for name in ("TRIAL_SECONDS", "SHORT_SECONDS", "WITHIN_REACH_SECONDS", "CONTEST_SHARE"):
        monkeypatch.setattr(tuning, name, 0.01)
    monkeypatch.setattr(tuning, "TRIALS_TO_FORECAST", 10_000)
    caplog.set_level(logging.INFO, "jigsaw_sat")
    assert three(js.count(js.loads(long_count_text()), jobs=2)) == LONG_COUNT
    assert modes(caplog) == [ALONE, RACE, SPLIT]


def test_the_log_shows_stages_and_reasons_only_when_asked():
    shown = run("solve", "-v", FIXTURES / "cat.txt").stderr
    for words in ("read: 0.", "compile: ", "presolve: ", "alone, native: it leads", "verify: "):
        assert words in shown
    assert run("solve", FIXTURES / "cat.txt").stderr == ""


@pytest.mark.parametrize("backend", [*BACKENDS, "native:python"])
def test_a_seed_repeats_its_board_and_another_varies_it(backend):
    puzzle = js.loads(js.generate(4, 4, 2, seed=1))
    seeds = (0, 0, 1, 1, 2, 3, -4)
    boards = [js.solve(puzzle, backend=backend, jobs=1, seed=seed).grid for seed in seeds]
    assert (boards[0], boards[2]) == (boards[1], boards[3])
    assert len(set(boards)) > 2


@needs_kernel
def test_the_scouts_do_the_same_work_each_time():
    def placements(seed):
        stats, puzzle = js.Stats(), js.loads(planted_text(7, 5, 3, seed=seed))
        js.solve(puzzle, backend="native", jobs=1, stats=stats)
        return stats.placements

    seed = next(it for it in range(1, 40) if placements(it) > 1_000_000)  # so the scouts were out
    assert placements(seed) == placements(seed) > 1_000_000


def test_the_time_limit_of_a_listing_does_not_reach_its_caller():
    def begun(seconds):
        found = js.solutions(fixture("twin-stars.txt"), timeout=seconds)
        return found, next(found), seconds

    found, first, seconds = patiently(begun, 0.5)
    time.sleep(seconds)
    assert js.check(first.puzzle).status == "ambiguous"
    with pytest.raises(js.Undecided):
        next(found)
