"""The best board: against brute force, outside MaxSAT solvers and published records."""

import functools
import io
import json
import os
import signal
import textwrap

import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF
from pysat.solvers import Solver

import jigsaw_sat as js
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.initial_board import any_filling
from jigsaw_sat.compiler.presolve import presolve
from jigsaw_sat.extension.registry import find_backend
from jigsaw_sat.plugin import Run
from jigsaw_sat.support.deadline import Deadline
from tests.helpers import (
    CORPUS,
    FIXTURES,
    INPUTS,
    fixture,
    hopeless_text,
    needs_corpus,
    needs_kernel,
    planted_text,
    run,
    run_briefly,
    run_json,
    seeds,
    spawn,
    wait_until,
)
from tests.oracle import spoilt_case

IMPERFECT = INPUTS / "no-perfect-board.txt"
SEEDS = range(80)


@functools.cache
def scored_case(seed):
    case, rules = spoilt_case(seed)
    return js.loads(case.text, **rules), case.least_mismatches()


def searched(backend, puzzle, enough):
    """The costs of a backend's boards, in this process, until one is low enough or it ends."""

    compiled = CompiledPuzzle(puzzle)
    start = any_filling(compiled.relaxed)
    found = find_backend(backend).best(compiled.relaxed, Run(Deadline(60).check, start=start))
    costs = [compiled.catalogue.solution(start, None).cost]
    while costs[-1] > enough and (board := next(found, None)):
        costs.append(compiled.catalogue.solution(board, None).cost)
    return costs


@pytest.mark.xdist_group("scored")  # they share the brute force
@pytest.mark.slow
def test_the_cases_cover_what_they_should():
    least = [scored_case(seed)[1] for seed in SEEDS]
    assert min(least.count(n) for n in (None, 0, 1, 2)) >= 2


@pytest.mark.xdist_group("scored")
@pytest.mark.parametrize("seed", seeds(len(SEEDS)))
def test_each_backend_reaches_the_optimum(seed):
    puzzle, least = scored_case(seed)
    if least is None:
        with pytest.raises(js.Impossible):
            js.best(puzzle)
        return
    # A beam proves nothing, so it would not end.
    for backend, enough in [
        ("cadical", -1),
        ("glucose", -1),
        ("native:python", -1),
        ("native", least),
    ]:
        costs = searched(backend, puzzle, enough)
        assert (costs[-1], costs) == (least, sorted(set(costs), reverse=True)), backend


@pytest.mark.parametrize("seed", SEEDS[:24])
def test_auto_proves_the_optimum(seed):
    puzzle, least = scored_case(seed)
    if least is not None:
        found = js.best(puzzle, timeout=100)
        assert (found.cost, found.optimal, found.matched) == (least, True, found.seams - least)


@pytest.mark.parametrize("seed", SEEDS[:40])
def test_an_outside_maxsat_solver_agrees(seed):
    puzzle, least = scored_case(seed)
    text = io.StringIO()
    js.export(puzzle, text, wcnf=True)
    with RC2(WCNF(from_string=text.getvalue())) as solver:
        model = solver.compute()
        assert least == (None if model is None else solver.cost)
    for values in ["".join("01"[n > 0] for n in model), " ".join(map(str, model))] if model else []:
        for verdict in ("OPTIMUM FOUND", "SATISFIABLE"):
            answer = io.StringIO(f"o {least}\ns {verdict}\nv {values}\n")
            found = js.decode(io.StringIO(text.getvalue()), answer)
            assert (found.cost, found.optimal) == (least, verdict != "SATISFIABLE" or not least)


def test_the_command(tmp_path):
    found = run_json("best", IMPERFECT, "--timeout", 100, "--image", tmp_path / "out.svg")
    keys = ("status", "matched", "seams", "cost", "optimal")
    assert [found[key] for key in keys] == ["best", 15, 17, 2, True]
    assert (tmp_path / "out.svg").read_text().count('class="mismatch"') == 2
    result = run("verify", IMPERFECT, "--json", input=json.dumps(found))
    assert (result.exit_code, json.loads(result.stdout)["matched"]) == (3, 15)
    shown = run("best", IMPERFECT, "--timeout", 100).stdout
    assert shown.endswith("15 of 17 seams match, which is proved best\n") and "X" in shown[:-120]


def test_a_puzzle_that_solve_finishes_is_only_solved():
    found = run_json("best", FIXTURES / "cat.txt")
    assert (found["status"], found["cost"], found["optimal"]) == ("solved", 0, True)
    assert run("best", FIXTURES / "cat.txt").stdout == run("solve", FIXTURES / "cat.txt").stdout


@needs_kernel
@pytest.mark.parametrize("side", [16, 60])
def test_a_board_out_of_reach_gets_a_good_one(side):
    class Good(Exception):
        pass

    def watch(solution):
        assert not solution.optimal
        if solution.matched > 0.93 * solution.seams:
            raise Good

    puzzle = js.loads(planted_text(side, side + 1, 5))
    with pytest.raises(Good):
        js.best(puzzle, improved=watch, timeout=100)


@needs_kernel
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_found_is_lost(ending, write, tmp_path):
    file, saved = write("hard.txt", hopeless_text()), tmp_path / "best.json"
    with spawn("best", file, "-o", saved, "--timeout", 100) as process:
        wait_until(lambda: saved.exists() and json.loads(saved.read_text())["matched"] > 440)
        process.send_signal(ending)
        shown = process.communicate()[0]
    matched = run_json("verify", file, saved)["matched"]
    if ending == signal.SIGINT:
        assert (process.returncode, shown.splitlines()[-1]) == (
            130,
            f"{matched} of 480 seams match",
        )
        assert max(map(len, shown.splitlines())) <= 90
    again = json.loads(
        run_briefly("best", file, "--from", saved, "-o", saved, "--json", seconds=0.2).stdout
    )
    assert again["matched"] == run_json("verify", file, saved)["matched"] >= matched


def test_ctrl_c_in_the_middle_of_saving_loses_no_board(monkeypatch, tmp_path):
    saved, replace = tmp_path / "best.json", os.replace

    def interrupt(*_):
        monkeypatch.setattr(os, "replace", replace)
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupt)
    result = run("best", IMPERFECT, "-o", saved, "--json")
    assert result.exit_code == 130
    assert json.loads(saved.read_text())["board"] == json.loads(result.stdout)["board"]


def test_a_start_that_is_no_board_of_the_puzzle(write):
    board = write("board.json", run("solve", "--json", FIXTURES / "framed-4x5.txt").stdout)
    result = run("best", IMPERFECT, "--from", board)
    assert (result.exit_code, "no board of the puzzle" in result.stderr) == (2, True)


def test_an_undecided_solve_points_to_best():
    assert "jigsaw-sat best" in run("solve", "--timeout", 0.1, input=hopeless_text()).stderr


def test_a_url_is_written_and_read():
    url = run("solve", "--url", FIXTURES / "framed-4x5.txt").stdout.strip()
    solution = js.solve(fixture("framed-4x5.txt"))
    board = js.as_listed(js.load(url))
    assert all(board.edges(r, c) == solution.edges(r, c) for r in range(4) for c in range(5))
    assert run("verify", url).stdout == "valid\n"
    start = url.index("board_edges=") + 12 + 24
    emptied = js.as_listed(js.load(f"{url[:start]}aaaa{url[start + 4 :]}"))
    assert (emptied.holes, emptied.cost) == ([(1, 1)], 0)
    assert "copy the whole URL" in run("verify", url[: start + 2]).stderr
    assert "viewer URL can hold only" in run("best", "--url", FIXTURES / "cat.txt").stderr


def test_pieces_as_they_are_listed():
    assert run("verify", "--as-listed", input="0 1 0 0\n0 0 0 1").stdout == "valid\n"
    found = run_json("verify", "--as-listed", input="0 1 0 0\n0 0 0 2")
    assert (found["valid"], found["matched"], found["seams"]) == (False, 0, 1)


@needs_corpus
@pytest.mark.parametrize(("name", "matched"), [("blackwood-470", 470), ("verhaard-467", 467)])
def test_the_published_records(name, matched):
    file = CORPUS / "boards" / f"{name}.url"
    assert run_json("verify", file)["matched"] == matched
    assert json.loads(run_briefly("best", file, "--json", seconds=0.3).stdout)["matched"] == matched


@pytest.mark.parametrize("spelling", ["bits", "spaced bits", "literals", "wrapped literals"])
def test_the_last_model_counts_and_is_proved_only_at_the_cost_claimed(spelling):
    text = io.StringIO()
    js.export(fixture("mistyped.txt"), text, wcnf=True)
    formula = WCNF(from_string=text.getvalue())
    with RC2(formula) as solver:
        optimal = solver.compute()
    with Solver(bootstrap_with=formula.hard) as solver:
        solver.solve()
        poor = solver.get_model()

    def lines(model):
        if "bits" in spelling:
            return "v " + (" " if "spaced" in spelling else "").join("01"[n > 0] for n in model)
        wrapped = textwrap.wrap(
            " ".join(map(str, [*model, 0])), 70 if "wrap" in spelling else 10**6
        )
        return "\n".join(f"v {line}" for line in wrapped)

    def decoded(*answer):
        found = js.decode(io.StringIO(text.getvalue()), io.StringIO("\n".join(answer)))
        return found.matched, found.optimal

    verdict = "s OPTIMUM FOUND"
    assert decoded("o 9", lines(poor), "o 1", lines(optimal), verdict) == (23, True)
    assert decoded("o 9", "o 1", verdict, lines(poor), lines(optimal)) == (23, True)
    assert decoded("o 9", lines(poor), "o 1", lines(optimal), "s UNKNOWN") == (23, False)
    for claims in (["o 1"], []):
        matched, is_proved = decoded(*claims, verdict, lines(poor))
        assert (matched < 23, is_proved) == (True, False)


def test_a_slow_machine_finds_an_easy_perfect_board_with_one_presolve(monkeypatch):
    puzzle = js.loads(js.generate(40, 40, 400))
    clock, calls = [0.0], []

    def slow_presolve(instance, look_ahead):
        calls.append(instance)
        clock[0] += 3600
        return presolve(instance, look_ahead)

    monkeypatch.setattr("jigsaw_sat.compiler.compiled.presolve", slow_presolve)
    monkeypatch.setattr("time.monotonic", lambda: clock[0])
    assert (js.best(puzzle).status, len(calls)) == ("solved", 1)
