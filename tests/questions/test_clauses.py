"""Clauses of the user's own, against brute force over physical pieces."""

import io
import json
import random
from dataclasses import replace
from functools import cache
from itertools import islice

import dratify
import pytest
from pysat.formula import CNF
from pysat.solvers import Solver

import jigsaw_sat as js
from jigsaw_sat.compare.experiment import shuffled
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.conditions import without_clauses
from jigsaw_sat.extension.registry import find_backend
from jigsaw_sat.plugin import Run
from jigsaw_sat.support import limits
from tests.helpers import (
    ROOT,
    fixture,
    hopeless_text,
    patiently,
    planted_text,
    run,
    run_json,
    seeds,
    solved_box,
    solved_case,
    three,
)
from tests.oracle import moved

ENCODINGS = ["seams", "direct", "compact"]
A, B = js.At(1, (0, 0)), js.At(2, (0, 1))


def holds(case, literal, squares):
    square = squares[literal.cell[0] * case.columns + literal.cell[1]]
    if not square:
        return literal.negated
    if isinstance(literal, js.Shows):
        top_first = moved(square, -literal.side % 4, False)
        return (case.sides(top_first)[0] == literal.label) != literal.negated
    lies = case.lies() if literal.turns is None else [(literal.turns, literal.flipped)]
    looks = [moved(case.squares[literal.piece - 1], *it) for it in lies]
    return (square in looks) != literal.negated


def keeps(case, clauses, squares):
    return all(any(holds(case, it, squares) for it in clause) for clause in clauses)


@cache
def constrained(seed):
    """(a puzzle with random clauses, its case, the clauses, its boards, its arrangements)."""
    case = solved_box(seed // 2)[1] if seed % 2 else solved_case(seed // 2)[0]
    puzzle = solved_box(seed // 2)[0] if seed % 2 else js.loads(case.text)
    rng = random.Random(seed)

    def literal():
        cell = rng.randrange(case.rows), rng.randrange(case.columns)
        piece, lie = rng.randrange(len(case.squares)), rng.choice(case.lies())
        label = case.sides(moved(case.squares[piece], rng.randrange(4), lie[1]))[0]
        shows = js.Shows(cell, rng.randrange(4), label)
        kinds = js.At(piece + 1, cell), js.At(piece + 1, cell, *lie), shows
        return rng.choice(kinds) if rng.random() < 0.4 else ~rng.choice(kinds)

    clauses = [[literal() for _ in range(rng.randint(1, 3))] for _ in range(rng.randint(1, 4))]
    every = (tuple(square for *_, square in it) for it in case.arrangements())
    kept = [it for it in every if keeps(case, clauses, it)]
    return puzzle.with_clauses(clauses), case, clauses, set(kept), len(kept)


def test_the_clauses_rule_out_some_boards_and_not_all():
    before = [(solved_box(n // 2) if n % 2 else solved_case(n // 2))[-2] for n in range(40)]
    assert sum(0 < len(constrained(n)[3]) < len(it) for n, it in enumerate(before)) >= 10


@pytest.mark.parametrize("seed", seeds(300))
def test_counts_and_lists(seed):
    puzzle, case, _, boards, arrangements = constrained(seed)
    options = {"backend": ["auto", "glucose"][seed // 2 % 2], "presolve": seed % 5 > 0, "jobs": 1}
    counts = js.count(puzzle, cnf_encoding=ENCODINGS[seed % 3], **options)
    assert three(counts) == (len(boards), len(boards), arrangements)
    again = js.loads(js.dumps(puzzle))
    assert again.clauses == puzzle.clauses
    assert sorted(map(case.board_of, js.solutions(again, **options))) == sorted(boards)
    assert three(js.count(shuffled(puzzle, seed), **options)) == three(counts)


@pytest.mark.parametrize("seed", seeds(150))
def test_the_verifier_takes_just_the_boards_that_keep_them(seed):
    puzzle, case, _, boards, _ = constrained(seed)
    oriented = replace(puzzle, clauses=()).with_clauses([[A, ~A]])
    for _, solution in zip(range(60), js.solutions(oriented), strict=False):
        if case.board_of(solution) in boards:
            js.verify(puzzle, solution)
        else:
            with pytest.raises(js.WrongSolution, match=r"does not keep clause \d"):
                js.verify(puzzle, solution)


@pytest.mark.parametrize("seed", seeds(100))
def test_check_hint_map_pins_and_proofs(seed, tmp_path):
    puzzle, case, _, boards, _ = constrained(seed)
    verdict, proof = js.check(puzzle), tmp_path / "proof"
    assert verdict.status == ["impossible", "unique", "ambiguous"][min(len(boards), 2)]
    if boards:
        solution = verdict.solutions[0]
        board, cells = case.board_of(solution), range(case.rows * case.columns)
        varied = {divmod(n, case.columns) for n in cells if any(it[n] != board[n] for it in boards)}
        assert set(js.ambiguous_cells(solution)) == varied
        assert js.count(puzzle.with_pins(js.suggest_pins(solution))).boards == 1
        if pin := js.hint(puzzle, given=puzzle.pins).pin:
            assert js.count(puzzle.with_pins([pin])).boards
    is_proved = js.prove_unique(solution, proof) if boards else js.prove(puzzle, proof)
    assert is_proved == (len(boards) < 2)
    if is_proved:
        formula = dratify.parse_dimacs((tmp_path / "proof.cnf").read_text())
        assert dratify.check_proof(formula, proof.read_text()).ok


@pytest.mark.parametrize("seed", seeds(100))
def test_the_best_board_keeps_them(seed):
    puzzle, case, clauses, _, _ = constrained(seed)
    while case.rows * case.columns > 4 or case.moves == "flip":  # too many fillings to list
        puzzle, case, clauses, _, _ = constrained(seed := seed + 100)
    loose = replace(case, fits=lambda a, b: True)
    kept = [it for it in loose.arrangements() if keeps(case, clauses, [sq for *_, sq in it])]
    only = type("Kept", (type(case),), {"arrangements": lambda _: kept})(**vars(case))
    if not kept:
        with pytest.raises(js.Impossible):
            js.best(puzzle, timeout=600, jobs=1)
        return
    best = js.best(puzzle, timeout=600, jobs=1)
    assert (best.cost, best.optimal) == (only.least_mismatches(), True)
    assert keeps(case, clauses, case.board_of(best))


@pytest.mark.parametrize("seed", seeds(60))
def test_exported_models_are_the_boards_and_decode_with_their_clauses(seed):
    puzzle, case, clauses, boards, _ = constrained(seed)
    puzzle = puzzle.with_clauses(clauses * (seed % 2 * 101))  # more than the puzzle's line holds
    js.export(puzzle, text := io.StringIO(), cnf_encoding=ENCODINGS[seed % 3])
    formula, found = CNF(from_string=text.getvalue()), []
    [shown] = (set(map(int, it.split()[3:-1])) for it in formula.comments if "c p show" in it)
    with Solver(name="minisat22", bootstrap_with=formula) as solver:
        while len(found) < 20 and solver.solve():
            answer = io.StringIO(f"SAT\n{' '.join(map(str, model := solver.get_model()))} 0\n")
            solution = js.decode(io.StringIO(text.getvalue()), answer)
            assert solution.puzzle.clauses == puzzle.clauses
            found.append(case.board_of(solution))
            solver.add_clause([-it for it in model if abs(it) in shown])
    assert set(found) <= boards and len(set(found)) == min(len(boards), 20)


@pytest.mark.slow
def test_they_reach_races_child_processes_splits_and_checkpoints(tmp_path):
    puzzle = js.load(ROOT / "tests/stored/clauses-3.puzzle.json")
    file = tmp_path / "count.db"
    for options in [
        {"backend": "race"},
        {"backend": "cadical", "timeout": 600},
        {"backend": "pysat:kissat404"},
        {"checkpoint": file, "jobs": 2},
        {"checkpoint": file, "backend": "glucose"},
    ]:
        assert js.count(puzzle, **options).boards == 12
    for other in (replace(puzzle, clauses=()), puzzle.with_clauses([[A, B]])):
        with pytest.raises(js.InvalidPuzzle, match="another puzzle"):
            js.count(other, checkpoint=file)


def test_the_command_line_honours_a_stored_file_or_refuses_by_name(tmp_path):
    file = ROOT / "tests/stored/clauses-3.puzzle.json"
    assert run_json("count", file)["boards"] == 12
    assert json.loads(run("convert", file).stdout) == json.loads(file.read_text())
    for words, cause in [
        (["solve", "--backend", "native"], "native can't take clauses"),
        (["best", "--backend", "native"], "native can't take clauses"),
        (["count", "--estimate"], "native can't take clauses"),
        (["solve", "--url"], "link can't show a puzzle's clauses"),
        (["draw", "-o", tmp_path / "a.html"], "sheet can't show a puzzle's clauses"),
    ]:
        result = run(*words, file)
        assert (result.exit_code, cause in result.stderr) == (2, True), words


def test_a_piece_may_be_asked_for_where_symmetry_breaking_would_not_put_it():
    puzzle = fixture("framed-4x5.txt")
    corners = [n for n, it in enumerate(puzzle.pieces, 1) if it.edges.count("0") == 2]
    assert sum(js.count(puzzle.with_clauses([[js.At(n, (0, 0))]])).boards for n in corners) >= 2
    last = js.solve(puzzle).grid[-1][-1].number
    assert js.solve(puzzle.with_clauses([[js.At(last, (0, 0))]])).grid[0][0].number == last


def test_a_large_easy_board_with_a_clause_needs_only_a_small_formula():
    puzzle, stats = js.loads(planted_text(30, 90, 30)), js.Stats()
    last = js.solve(puzzle).grid[-1][-1].number
    assert js.count(puzzle.with_clauses([[~js.At(last, (0, 0))]]), stats=stats).boards == 3
    assert stats.clauses < 100 * 900


@pytest.mark.parametrize("seed", seeds(100))
def test_narrowing_to_one_literal_of_each_clause_keeps_a_board_and_admits_no_wrong_one(seed):
    puzzle, case, _, boards, _ = constrained(seed)
    compiled = CompiledPuzzle(puzzle)
    for solution in islice(js.solutions(puzzle), 3):
        narrow = without_clauses(compiled.whole, board := compiled.catalogue.board(solution))
        found = [*find_backend("native").boards(narrow, Run())]
        assert board in found
        assert {case.board_of(compiled.catalogue.solution(it, None)) for it in found} <= boards


@pytest.mark.slow
def test_a_harmless_clause_leaves_the_best_of_a_large_board_good_and_unproved():
    puzzle = js.loads(hopeless_text()).with_clauses([[~js.At(1, (1, 1)), js.At(2, (1, 1))]])
    best = patiently(lambda it: js.best(puzzle, timeout=it), 4, lambda it: it.cost < 60)
    assert best.cost < 60 and not best.optimal


def test_an_impossible_puzzle_blames_its_clauses_and_no_label():
    verdict = js.check(fixture("framed-4x5.txt").with_clauses([[A], [~A]]))
    assert verdict.reason.endswith("Without its clauses, the puzzle has a solution")
    assert verdict.repairs == ()


def test_a_proof_has_no_comment_too_long_for_a_checker(tmp_path):
    wide = [[js.At(n, divmod(cell, 5)) for n in range(1, 21) for cell in range(20)]] * 9
    assert js.prove(fixture("framed-4x5.txt").with_clauses([*wide, []]), tmp_path / "a")
    assert max(map(len, (tmp_path / "a.cnf").read_text().splitlines())) < 2**16


def test_pins_and_maps_are_only_for_a_board_that_keeps_the_rules():
    solution = js.solve(puzzle := fixture("framed-4x5.txt"))
    other = puzzle.with_clauses([[~js.At(solution.grid[0][0].number, (0, 0))]])
    for question in (js.suggest_pins, js.ambiguous_cells):
        with pytest.raises(js.WrongSolution):
            question(js.Solution(other, solution.grid))


def test_pieces_with_a_match_take_at_and_not_shows():
    pieces = [js.Piece([js.Edge() for _ in range(4)]) for _ in range(2)]
    puzzle = js.Puzzle.from_match(pieces, lambda a, b: True, rows=1)
    wanted = puzzle.with_clauses([[js.At(2, (0, 0), 3)]])
    assert js.count(wanted).boards == js.count(js.loads(js.dumps(wanted))).boards == 4
    with pytest.raises(js.InvalidPuzzle, match=r"clause 1: .* have none"):
        puzzle.with_clauses([[js.Shows((0, 0), 0, pieces[0].edges[0])]])
    with pytest.raises(js.InvalidPuzzle, match="costs takes no clauses"):
        js.Puzzle.from_costs(pieces, lambda a, b: 1).with_clauses([[A]])


def test_no_clause_changes_nothing_and_an_empty_one_is_impossible():
    puzzle = fixture("framed-4x5.txt")
    assert js.dumps(puzzle.with_clauses([])) == js.dumps(puzzle)
    assert three(js.count(puzzle.with_clauses([]), backend="native")) == three(js.count(puzzle))
    both = puzzle.with_clauses([[A, js.Shows([0, 0], 0, 0)]]).with_clauses(iter([iter([])]))
    assert both.clauses == ((A, js.Shows((0, 0), 0, "0")), ())
    assert js.check(both).reason.startswith("clause 2 is empty, so no board can keep it")
    with pytest.raises(js.Impossible, match="clause 2 is empty"):
        js.best(both)


@pytest.mark.parametrize(
    ("clause", "cause"),
    [
        ([js.At(0, (0, 0))], "names piece 0, not one of 1 to 20"),
        ([B, ~js.At(21, (0, 0))], r"~At\(21, \(0, 0\)\) names piece 21"),
        ([js.At(1, (-1, 0))], "a cell outside"),
        ([js.Shows((0, 5), 0, "0")], "a cell outside"),
        ([js.Shows((0, 0), 4, "0")], "names side 4"),
        ([js.Shows((0, 0), 0, "mauve")], "a label that no piece has"),
        ([js.At(1, (0, 0), 4)], "turns from 0 to 3"),
        ([js.At(1, (0, 0), flipped=True)], "turns from 0 to 3"),
        ([js.At(1, (0, 0), 0, True)], "forbids"),
        ([js.At("one", (0, 0))], "needs whole numbers"),
        ([js.At(1, 3)], "needs whole numbers"),
        ([js.Shows((0, 0), 0, {})], "label"),
        ([not A], "False is no At or Shows"),
        ([js.Shows((0, 0), 0, ([1],))], "a label that no piece has"),
        ("", "must be a list of literals"),
        (A, "must be a list of literals"),
    ],
)
def test_what_does_not_exist_is_refused_with_its_clause(clause, cause):
    with pytest.raises(js.InvalidPuzzle, match=f"clause 3: .*{cause}"):
        fixture("framed-4x5.txt").with_clauses([[A]]).with_clauses([[B], clause])


@pytest.mark.parametrize(
    ("clause", "cause"),
    [
        ({"piece": 1}, "must be a list"),
        ([{"piece": 1, "row": 0, "column": 1}], "row 0, column 1 is not among rows 1 to 4"),
        ([{"piece": 1, "row": 1}], "column must be a whole number"),
        ([{"piece": 1, "row": 1, "column": 1, "side": 0}], "'side' is out of place"),
        ([{"row": 1, "column": 1, "side": 0, "label": "0", "Not": True}], "'Not' is out of place"),
        ([{"row": 1, "column": 1, "side": 0, "label": "0", "not": 1}], "true or false"),
        ([{"piece": 99, "row": 1, "column": 1}], "names piece 99"),
    ],
)
def test_a_bad_clause_in_a_file_is_named(clause, cause):
    data = json.loads(js.dumps(fixture("framed-4x5.txt"))) | {"version": 3, "clauses": [[], clause]}
    with pytest.raises(js.InvalidPuzzle, match=f"clause 2: .*{cause}"):
        js.loads(json.dumps(data))


def test_endless_clauses_end_at_the_limit(monkeypatch):
    assert limits.MAX_OWN_CLAUSES > 10**6
    monkeypatch.setattr("jigsaw_sat.model.clauses.MAX_OWN_CLAUSES", 50)
    monkeypatch.setattr("jigsaw_sat.model.clauses.MAX_OWN_LITERALS", 90)
    for clauses in (iter(lambda: [A], None), [iter(lambda: A, None)]):
        with pytest.raises(js.TooLarge, match=r"the limit is [59]0"):
            fixture("framed-4x5.txt").with_clauses(clauses)
