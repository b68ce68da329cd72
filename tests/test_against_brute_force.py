"""Seeded random puzzles of every family, with frames, flips, pins, twins and any fit relation."""

import io

import pytest
from pysat.formula import CNF
from pysat.solvers import Solver

import jigsaw_sat as js
from tests.helpers import BACKENDS, seeds, solved_case, three
from tests.oracle import small_picture

SEEDS = range(240)
each_seed = pytest.mark.parametrize("seed", seeds(len(SEEDS)))


@pytest.mark.slow
def test_the_cases_cover_what_they_should():
    cases = [solved_case(seed) for seed in SEEDS[:120]]
    assert sum(not boards for _, _, boards, _ in cases) >= 10
    assert sum(len(solutions) == 1 for _, solutions, _, _ in cases) >= 10
    assert sum(len(solutions) > 12 for _, solutions, _, _ in cases) >= 3
    assert sum(arrangements > len(boards) for _, _, boards, arrangements in cases) >= 10
    assert any(
        len(set(c.images(b))) < len(c.images(b)) for c, _, boards, _ in cases for b in boards
    )


@each_seed
def test_counts(seed):
    case, solutions, boards, arrangements = solved_case(seed)
    for backend in [*BACKENDS, "native:python"]:
        for presolve in (True, False):
            counts = js.count(js.loads(case.text), backend=backend, presolve=presolve, jobs=1)
            assert three(counts) == (len(solutions), len(boards), arrangements), (backend, presolve)


@each_seed
def test_each_solution_is_listed_once(seed):
    case, solutions, _, _ = solved_case(seed)
    found = js.solutions(js.loads(case.text), backend=BACKENDS[seed % 3])
    assert sorted(min(case.images(case.board_of(s))) for s in found) == sorted(solutions)


@each_seed
def test_check(seed):
    case, solutions, boards, _ = solved_case(seed)
    verdict = js.check(js.loads(case.text), backend=BACKENDS[seed % 3])
    assert verdict.status == ["impossible", "unique", "ambiguous"][min(len(solutions), 2)]
    shown = [case.board_of(solution) for solution in verdict.solutions]
    assert set(shown) <= boards
    if verdict.status == "ambiguous":
        first, second = shown
        assert first not in case.images(second)
        assert list(verdict.differing) == differences(case, first, second)
        assert len(verdict.differing) == min(
            len(differences(case, first, i)) for i in case.images(second)
        )


@each_seed
def test_map_and_pins(seed):
    case, solutions, boards, _ = solved_case(seed)
    if not solutions:
        with pytest.raises(js.Impossible):
            js.solve(js.loads(case.text))
        return
    solution = js.solve(js.loads(case.text))
    cells, board = js.ambiguous_cells(solution), case.board_of(solution)
    assert bool(cells) == (len(solutions) > 1)
    if case.is_oriented():
        assert set(cells) == {cell for other in boards for cell in differences(case, board, other)}
    for other in solutions:  # some turn of every solution agrees outside the map
        assert any(set(differences(case, board, i)) <= set(cells) for i in case.images(other))

    pins = js.suggest_pins(solution)
    assert js.count(solution.puzzle.with_pins(pins)).solutions == 1
    for spared in pins:
        assert js.count(solution.puzzle.with_pins(set(pins) - {spared}), limit=2).solutions == 2


@each_seed
def test_exported_models_are_the_boards(seed):
    case, _, boards, _ = solved_case(seed)
    text = io.StringIO()
    js.export(js.loads(case.text), text, keep_symmetry=True, presolve=seed % 2 == 0)
    formula = CNF(from_string=text.getvalue())
    (show,) = (line for line in formula.comments if line.startswith("c p show"))
    shown = set(map(int, show.split()[3:-1]))
    models = []
    with Solver(name="minisat22", bootstrap_with=formula) as solver:
        while solver.solve():
            models.append(solver.get_model())
            solver.add_clause([-literal for literal in models[-1] if abs(literal) in shown])
    assert len(models) == len(boards)
    answers = (io.StringIO(f"SAT\n{' '.join(map(str, model))} 0\n") for model in models[:20])
    decoded = {case.board_of(js.decode(io.StringIO(text.getvalue()), a)) for a in answers}
    assert decoded <= boards
    assert len(decoded) == len(models[:20])


@pytest.mark.parametrize("seed", SEEDS[:60])
def test_the_json_form_is_the_same_puzzle(seed):
    case, solutions, boards, arrangements = solved_case(seed)
    text = js.dumps(js.loads(case.text))
    assert js.dumps(js.loads(text)) == text
    assert three(js.count(js.loads(text))) == (len(solutions), len(boards), arrangements)


@pytest.mark.parametrize("seed", seeds(60))
def test_cut_pictures(seed):
    case = small_picture(seed)
    solutions, boards, arrangements = case.answers()
    for backend in BACKENDS:
        assert case.board_of(js.solve(js.loads(case.text), backend=backend)) in boards
        counts = js.count(js.loads(case.text), backend=backend)
        assert three(counts) == (len(solutions), len(boards), arrangements)


def differences(case, one, other):
    return [divmod(cell, case.columns) for cell in range(len(one)) if one[cell] != other[cell]]
