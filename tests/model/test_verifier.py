import json
import random
from dataclasses import replace

import pytest

import jigsaw_sat as js
from tests.helpers import FIXTURES, fixture, run, run_json, seeds, solved_case


@pytest.mark.parametrize("seed", seeds(120))
def test_it_accepts_just_the_arrangements_that_brute_force_finds(seed):
    case, rng = solved_case(seed)[0], random.Random(seed)
    puzzle = js.loads(case.text)
    valid = {tuple((piece, pose) for piece, pose, _ in found) for found in case.arrangements()}
    for cells in sorted(valid)[:5]:
        trials = [cells]
        for _ in range(20):
            changed, a, b = list(cells), rng.randrange(len(cells)), rng.randrange(len(cells))
            changed[a], changed[b] = changed[b], changed[a]
            pose = (rng.randrange(4), rng.random() < 0.2)
            changed[a] = (rng.choice([changed[a][0]] * 5 + [0]), pose)
            trials.append(tuple(changed))
        for trial in trials:
            placed = [js.Placement(puzzle.pieces[i], i + 1, *pose) for i, pose in trial]
            grid = [
                placed[start : start + case.columns]
                for start in range(0, len(placed), case.columns)
            ]
            try:
                js.verify(puzzle, js.Solution(puzzle, grid))
            except js.WrongSolution:
                assert trial not in valid
            else:
                assert trial in valid
    assert bool(valid) == bool(solved_case(seed)[1])


def test_a_board_of_the_wrong_shape():
    solution = js.solve(fixture("cat.txt"))
    with pytest.raises(js.WrongSolution, match="not 3 rows of 7 pieces"):
        js.verify(solution.puzzle, replace(solution, grid=solution.grid[1:]))


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        (lambda board: None, 0, "valid"),
        (lambda board: board[1][1].update(turns=(board[1][1]["turns"] + 1) % 4), 3, "and piece"),
        (
            lambda board: board[1][1].update(board[0][0]),
            3,
            "used twice: it is also at row 1, column 1",
        ),
        (lambda board: board[1][1].update(piece=99), 3, "piece 99 at row 2, column 2"),
        (lambda board: board[1][1].update(flipped=True), 3, "flipped, which the rules forbid"),
        (lambda board: board[1][1].update(turns="1"), 2, "row 2, column 2: turns must be a whole"),
    ],
)
def test_the_command_names_the_first_fault(change, code, words):
    file = FIXTURES / "framed-4x5.txt"
    solution = run_json("solve", file)
    change(solution["board"])
    result = run("verify", file, input=json.dumps(solution))
    assert result.exit_code == code
    assert words in result.output


def test_faults_are_named_in_reading_order():
    puzzle = js.Puzzle.from_labels([[0, 1, 0, 0], [0, 2, 0, 2], [0, 3, 0, 2]], rows=1, frame=0)
    row = tuple(js.Placement(piece, n, 0, False) for n, piece in enumerate(puzzle.pieces, 1))
    with pytest.raises(js.WrongSolution, match="the seam between piece 1"):
        js.verify(puzzle, js.Solution(puzzle, (row,)))


def test_a_board_may_hold_numpy_integers():
    numpy = pytest.importorskip("numpy")
    puzzle = js.loads("0 a 0 0\n0 0 0 a\n", rows=1, moves="flip")
    turns, flipped = numpy.int64(0), numpy.bool_(False)
    row = tuple(
        js.Placement(p, numpy.int64(n), turns, flipped) for n, p in enumerate(puzzle.pieces, 1)
    )
    assert js.Solution(puzzle, (row,)).status == "solved"
