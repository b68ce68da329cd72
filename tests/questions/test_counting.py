import itertools
import json
import math
import random
import subprocess
import sys

import pytest

import jigsaw_sat as js
from jigsaw_sat.compiler.symmetry import Symmetry
from jigsaw_sat.running import driver
from jigsaw_sat.support import tuning
from tests.helpers import (
    BACKENDS,
    FIXTURES,
    fixture,
    hopeless_text,
    needs_kernel,
    patiently,
    run,
    run_json,
    three,
)

MANY = js.generate(6, 6, 2, seed=1)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_limit_gives_marked_lower_bounds(backend):
    result = run("count", "--limit", 5, "--backend", backend, input=MANY)
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "solutions: at least 5")
    assert js.count(fixture("twin-stars.txt"), limit=3, backend=backend).exact


def test_a_timeout_gives_marked_lower_bounds():
    words = ["count", "--backend", "glucose", "--jobs", 1, "--timeout"]
    found = patiently(lambda it: run_json(*words, it, input=MANY), 1, lambda it: it["solutions"])
    assert (found["status"], found["exact"]) == ("undecided", False)
    assert 0 < found["solutions"] <= found["boards"] <= found["arrangements"]


def test_no_solution_yet_is_not_impossible():
    result = run("count", "--timeout", 0.3, input=hopeless_text())
    assert (result.exit_code, result.stdout.splitlines()[0]) == (5, "solutions: at least 0")


@pytest.mark.parametrize("backend", [*BACKENDS, "auto"])
def test_solutions_are_lazy_and_distinct(backend):
    some = itertools.islice(js.solutions(js.loads(MANY), backend=backend), 400)
    assert len({js.to_text(solution) for solution in some}) == 400


@pytest.mark.slow
def test_listing_agrees_with_counting_past_the_boards_that_are_remembered(monkeypatch):
    monkeypatch.setattr(tuning, "REMEMBERED_TILES", 800)
    puzzle = js.loads("1 1 1 2\n1 2 1 2\n1 1 2 2\n2 2 2 1\n" * 2, rows=2, moves="flip")
    counts = js.count(puzzle)
    assert sum(1 for _ in js.solutions(puzzle)) == counts.solutions > 256 + 100
    assert js.count(puzzle, limit=counts.solutions + 1) == counts


def test_a_board_that_is_its_own_turn():
    assert three(js.count(js.loads("0 1 1 0\n" * 4))) == (1, 1, 24)


def test_listing_an_impossible_puzzle_searches_once(monkeypatch):
    searches, search = [], driver.results
    monkeypatch.setattr(driver, "results", lambda *given: searches.append(given) or search(*given))
    result = run(
        "solve", "--all", "--no-presolve", input="frame: 0\nN E S W\n" + "0 1 1 0\n0 2 2 0\n" * 2
    )
    assert (result.exit_code, result.stdout, len(searches)) == (3, "", 1)
    assert "impossible: the search was exhausted" in result.stderr


def test_arrangements_of_thousands_of_digits_are_printed():
    assert (
        run_json("count", input="1111\n" * 2500)["arrangements"] == math.factorial(2500) * 4**2500
    )


@needs_kernel
def test_a_count_too_large_to_list():
    # Stripes: each of 40 rows is all of one kind, and 20 rows are of each.
    puzzle = js.loads("x a x a\nx b x b\n" * 40, rows=40, moves="fixed")
    assert js.count(puzzle, timeout=100).solutions == 137_846_528_820  # 40 choose 20


def test_the_estimate_of_a_small_search_is_close():
    text = js.generate(4, 4, 3, seed=1)
    exact = js.count(js.loads(text)).solutions
    for backend in ("native", "native:python"):
        found = js.estimate(js.loads(text), seconds=1, backend=backend).solutions
        assert found.low / 2 <= exact <= 2 * found.high


@needs_kernel
@pytest.mark.slow
def test_the_estimate_warns_of_a_hopeless_search():
    result = run("count", "--estimate", input=hopeless_text())
    assert "years" in result.stdout
    assert "none in the sample" in result.stdout


def test_counts_of_thousands_of_digits_can_be_printed_from_python():
    code = "import jigsaw_sat as js; print(js.count(js.loads('1111\\n' * 1600)))"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.startswith("Counts(solutions=1, boards=1, arrangements=")
    assert len(printed) > 4400


SPARES = "1 1 1 2\n1 1 2 2\n1 2 1 2\n1 2 2 2\n1 1 1 1\n2 2 2 2\n" * 2


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_limit_is_reached_within_a_few_boards_for_each_solution(backend, monkeypatch):
    looked_at, representative = [], Symmetry.representative

    def counted(symmetry, board):
        looked_at.append(board)
        assert len(looked_at) <= 2 * 4 * 600  # a job and its question each see a board's four turns
        return representative(symmetry, board)

    monkeypatch.setattr(Symmetry, "representative", counted)
    pairs = [("1", "1"), ("2", "2"), ("1", "2")]
    puzzle = js.loads(SPARES, rows=3, columns=3, spare=True, frame=None, pairs=pairs)
    assert js.count(puzzle, limit=600, backend=backend, jobs=1).solutions == 600
    looked_at.clear()
    assert len(list(itertools.islice(js.solutions(puzzle, backend=backend, jobs=1), 600))) == 600
    assert looked_at


@pytest.mark.parametrize(("question", "words"), [(js.check, "status"), (js.count, "solutions")])
def test_an_answer_is_neither_true_nor_false(question, words):
    with pytest.raises(TypeError, match=words):
        bool(question(fixture("bent-key.txt")))


def test_a_probabilistic_count_says_so():
    pytest.importorskip("pyganak")
    for backend, is_chancy in (("ganak", True), ("cadical", False)):
        result = run("count", FIXTURES / "cat.txt", "--backend", backend, "--json")
        assert json.loads(result.stdout)["probabilistic"] == is_chancy
        assert ("probabilistic" in result.stderr) == is_chancy


def test_a_verdict_has_its_repairs():
    assert "piece 3 (line 4), left: '1' to '2'" in js.check(fixture("mistyped.txt")).repairs
    assert js.check(fixture("garden-cards.csv")).repairs == ()


@needs_kernel
def test_an_estimate_where_each_partial_board_has_hundreds_of_children():
    rng = random.Random(1)
    pieces = [[rng.randint(1, 8) for _ in range(4)] for _ in range(1000)]
    puzzle = js.Puzzle.from_labels(pieces, spare=True, rows=2, columns=3)
    # Six tiles of about 4,000 fit at seven seams, and a board has two turns. Twins are few.
    found = js.estimate(puzzle, seconds=0).solutions.value
    assert 0.05 < found / (4000**6 / 8**7 / 2) < 1
