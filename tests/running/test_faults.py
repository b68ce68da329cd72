"""Faults in mid search, for every question and every mode, against brute force."""

import os
import random
import signal
import warnings
from dataclasses import replace
from itertools import product
from unittest.mock import Mock

import pytest

import jigsaw_sat as js
from jigsaw_sat.plugin import hookimpl, plugin_manager
from jigsaw_sat.running import driver
from jigsaw_sat.running.strategy import ALONE, RACE, ROUNDS, SPLIT, Decision
from jigsaw_sat.running.workers import local
from jigsaw_sat.support import tuning
from tests.faulty import Flaky
from tests.helpers import INPUTS, descendants, fixture, needs_linux, solved_case, three
from tests.oracle import spoilt_case

pytestmark = pytest.mark.filterwarnings("ignore::jigsaw_sat.JigsawWarning")

FAULTS = ("raise", "kill", "give up")
MANY_BOARDS = (1680, 6656, 73128)
# Seeds of puzzles that have 5 to 73 solutions, and of puzzles with no perfect board.
AMBIGUOUS, IMPERFECT = (3, 20, 58, 63, 64, 69, 77, 97, 117), (10, 14, 15, 24, 27, 30)


@pytest.fixture
def inject(tmp_path, monkeypatch):
    """Makes a flaky backend the leader, and forces a mode. Gives the file of its steps."""

    class Plugin:
        @hookimpl
        def jigsaw_sat_backends(self):
            return [self.backend]

    def force(mode, fault, steps):
        def decide(now):
            racers = min(2, now.backends) if mode == RACE else 1
            return None if now.mode else Decision(mode, racers, "forced")

        plugin.backend = Flaky(fault, steps, tmp_path / "steps")
        plugin_manager().register(plugin)
        monkeypatch.setattr(driver, "decide", decide)
        return plugin.backend.file

    plugin = Plugin()
    yield force
    plugin_manager().unregister(plugin)


def counts(case, solutions, boards, arrangements, **options):
    found = js.count(js.loads(case.text), **options)
    assert three(found) == (len(solutions), len(boards), arrangements)


def reaches_a_limit(case, solutions, boards, arrangements, **options):
    found = js.count(js.loads(case.text), limit=len(solutions), **options)
    assert (found.solutions, found.boards, found.exact) == (len(solutions), len(boards), False)


def lists(case, solutions, *_, **options):
    found = js.solutions(js.loads(case.text), **options)
    assert sorted(min(case.images(case.board_of(s))) for s in found) == sorted(solutions)


def checks(case, solutions, boards, *_, **options):
    first, second = map(case.board_of, js.check(js.loads(case.text), **options).solutions)
    assert {first, second} <= boards and first not in case.images(second)


@pytest.mark.parametrize(
    ("question", "mode", "fault"),
    [
        case
        for case in product([counts, reaches_a_limit, lists, checks], [ALONE, RACE, SPLIT], FAULTS)
        if case[:2] != (lists, SPLIT)  # a listing streams, and is never split
    ],
)
def test_a_fault_changes_no_answer(question, mode, fault, inject, request):
    rng = random.Random(request.node.name)
    case = solved_case(rng.choice(AMBIGUOUS))
    step = 1 if question is checks else rng.randint(1, len(case[1]) - 1)
    steps = inject(mode, fault, [step])
    question(*case, jobs=2, presolve=False)
    assert mode == RACE or steps.stat().st_size >= step  # a rival may have won before the fault


@pytest.mark.parametrize(("mode", "fault"), [*product([ALONE, RACE, ROUNDS], FAULTS)])
def test_a_fault_loses_no_best_board(mode, fault, inject, monkeypatch, request):
    monkeypatch.setattr("jigsaw_sat.questions.best._PerfectSearch", Mock())
    monkeypatch.setattr(
        "jigsaw_sat_plugins.backends.native.Reference.priority", 0
    )  # it proves nothing
    monkeypatch.setattr(tuning, "FIRST_IMPROVE_SECONDS", 0)
    case, rules = spoilt_case(random.Random(request.node.name).choice(IMPERFECT))
    least = case.least_mismatches()

    costs = []
    steps = inject(mode, fault, [1])
    found = js.best(
        js.loads(case.text, **rules), improved=lambda s: costs.append(s.cost), timeout=60, jobs=2
    )
    assert (found.cost, costs) == (least, sorted(set(costs), reverse=True))
    assert mode == RACE or steps.stat().st_size


@pytest.mark.parametrize("fault", FAULTS)
def test_a_proof_comes_from_the_next_backend(fault, inject, tmp_path):
    steps = inject(ALONE, fault, [1])
    assert js.prove(fixture("bent-key.txt"), tmp_path / "proof")
    assert steps.stat().st_size == 1 + (fault == "kill")  # one that was killed is started again


@pytest.mark.parametrize("fault", FAULTS)
def test_a_checkpoint_records_no_part_that_failed(fault, tmp_path):
    case, solutions, *rest = solved_case(random.Random(fault).choice(AMBIGUOUS))
    flaky = Flaky(fault, range(len(solutions), 10**6), tmp_path / "steps")
    options = {"checkpoint": tmp_path / "count.db", "jobs": 1}
    try:
        stopped = js.count(js.loads(case.text), backend=flaky, **options)
        assert (fault, stopped.exact) == ("give up", False)
        assert stopped.solutions <= len(solutions)
    except js.BackendError:
        assert fault != "give up"
    counts(case, solutions, *rest, **options)


@pytest.mark.parametrize("question", [counts, lists, checks])
def test_a_killed_racer_is_replaced(question, tmp_path):
    flaky = Flaky("kill", [1, 2], tmp_path / "steps")
    with pytest.warns(js.JigsawWarning, match="a new worker takes its place"):
        question(*solved_case(AMBIGUOUS[0]), backend=flaky, jobs=1, presolve=False)


def test_a_part_that_kills_every_worker_is_given_up(tmp_path):
    flaky = Flaky("kill", range(10**6), tmp_path / "steps")
    with pytest.raises(js.BackendError, match="flaky crashed"):
        js.count(fixture("cat.txt"), backend=flaky, jobs=1, checkpoint=tmp_path / "count.db")
    assert flaky.file.stat().st_size == 1 + tuning.MOST_RETRIES


@needs_linux
def test_a_worker_killed_after_its_first_report(monkeypatch):
    receive, killed = local.LocalWorkers.receive, []

    def receive_and_kill(workers):
        if (report := receive(workers)) and not killed:
            killed.extend(child._process.pid for child in workers._unanswered)
            assert killed[0] in descendants(os.getpid())
            os.kill(killed[0], signal.SIGKILL)
        return report

    monkeypatch.setattr(local.LocalWorkers, "receive", receive_and_kill)
    monkeypatch.setattr(driver, "decide", lambda now: Decision(SPLIT, 1, "forced"))
    with warnings.catch_warnings(record=True, action="always") as warned:
        found = js.count(js.load(INPUTS / "many-boards.txt"), jobs=2)
    assert (three(found), found.backend) == (MANY_BOARDS, "native")
    assert ["a new worker takes over its work" in str(w.message) for w in warned] == [True]


@pytest.mark.parametrize("method", ["split_order", "estimate"])
def test_a_fault_outside_the_search_is_named_too(method, tmp_path, monkeypatch):
    flaky = Flaky("raise", [], tmp_path / "steps")
    flaky.abilities = replace(flaky.abilities, estimate=True)
    monkeypatch.setattr(Flaky, method, lambda *_: 1 / 0)
    with pytest.raises(js.BackendError, match="flaky failed: ZeroDivisionError"):
        if method == "estimate":
            js.estimate(fixture("cat.txt"), backend=flaky)
        js.count(fixture("cat.txt"), backend=flaky, checkpoint=tmp_path / "count.db")
