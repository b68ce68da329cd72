"""Spare, lost and reused pieces."""

import io
import json
import random

import pytest

import jigsaw_sat as js
from tests.benchmarks.jigsaws import Matcher, jigsaw
from tests.helpers import (
    BACKENDS,
    FIXTURES,
    INPUTS,
    expected,
    run,
    run_json,
    seeds,
    solved_box,
    three,
)
from tests.oracle import Case

each_seed = pytest.mark.parametrize("seed", seeds(150))


@each_seed
def test_counts(seed):
    puzzle, _, solutions, boards, arrangements = solved_box(seed)
    for backend in [*BACKENDS, "native:python"]:
        counts = js.count(puzzle, backend=backend, presolve=seed % 2 == 0, jobs=1)
        assert three(counts) == (len(solutions), len(boards), arrangements), backend
    assert three(js.count(js.loads(js.dumps(puzzle)))) == three(counts)


@each_seed
def test_the_other_questions(seed):
    puzzle, case, solutions, boards, _ = solved_box(seed)
    listed = js.solutions(puzzle, backend=BACKENDS[seed // 3 % 3])
    assert sorted(min(case.images(case.board_of(s))) for s in listed) == sorted(solutions)
    verdict = js.check(puzzle)
    assert verdict.status == ["impossible", "unique", "ambiguous"][min(len(solutions), 2)]
    for solution in verdict.solutions:
        assert case.board_of(solution) in boards
        assert js.to_text(solution, verdict.differing) and js.to_svg(solution, verdict.differing)
        assert bool(js.ambiguous_cells(solution)) == (len(solutions) > 1)
        assert js.count(puzzle.with_pins(js.suggest_pins(solution))).solutions == 1


def test_a_lost_piece_is_described():
    flags = [INPUTS / "one-lost-piece.txt", "--missing", "--frame", 0]
    found = run_json("solve", *flags)
    (hole,) = found["holes"]
    assert found["board"][hole["row"] - 1][hole["column"] - 1] is None
    assert found["version"] == 2
    # Other pieces could have been lost too, and each gives a solution.
    every = run_json("solve", "--all", *flags)["all"]
    assert any("".join(board["holes"][0]["edges"]) in "4463446" for board in every)
    mended = (INPUTS / "one-lost-piece.txt").read_text() + " ".join(hole["edges"])
    assert js.solve(js.loads(mended))
    assert f"had the edges {' '.join(hole['edges'])}," in run("solve", *flags).stdout
    assert run("verify", *flags, input=json.dumps(found)).stdout == "valid\n"
    found["board"][0][0] = None
    assert "has 2 holes" in run("verify", *flags, input=json.dumps(found)).stdout


def test_spare_pieces_are_listed():
    flags = [INPUTS / "two-spare-pieces.txt", "--spare", "--frame", 0]
    found = run_json("solve", *flags)
    used = [cell["piece"] for row in found["board"] for cell in row]
    assert (found["version"], sorted(used + found["spare"])) == (2, list(range(1, 15)))
    assert f"left over: piece {found['spare'][0]} (line" in run("solve", *flags).stdout


def test_only_what_needs_version_2_is_written_so():
    flags = [INPUTS / "wang-tiles.txt", "--reuse", "--rows", 3, "--columns", 4]
    assert json.loads(run("convert", *flags).stdout)["version"] == 2
    assert run_json("solve", *flags)["version"] == 1
    assert json.loads(run("convert", FIXTURES / "cat.txt").stdout)["version"] == 1


def test_a_picture_with_its_last_piece_lost():
    lines = (FIXTURES / "cat.txt").read_text().splitlines()[:-4]
    assert "--missing" in run("solve", input="\n".join(lines) + "\n").stderr
    shown = run("solve", "--missing", input="\n".join(lines) + "\n").stdout
    whole = "\n".join(expected("cat.txt")["picture"]) + "\n"
    assert [a for a, b in zip(shown, whole, strict=True) if a != b] == ["?"] * 4


@pytest.mark.parametrize("lost", range(9))
def test_a_tile_set_with_a_tile_lost_says_so(lost):
    tiles = (FIXTURES / "tiles-3x3.txt").read_text().split("\n\n")
    result = run("solve", input="\n\n".join(tiles[:lost] + tiles[lost + 1 :]))
    assert result.exit_code in (2, 3)
    assert "One piece is missing" in result.stderr and "--missing" in result.stderr


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"spare": True, "missing": True}, "exclude one another"),
        ({"reuse": True}, "needs the board's size"),
        ({"spare": True, "rows": 3, "columns": 3}, "give missing=True"),
        ({"missing": True, "rows": 1, "columns": 3}, "give spare=True"),
        ({"reuse": True, "rows": 9999, "columns": 9999}, "the limit is 4,000,000"),
    ],
)
def test_rules_that_do_not_go_with_the_pieces(rules, cause):
    with pytest.raises(js.InvalidPuzzle, match=cause):
        js.loads("1 2 3 4\n" * 4, **rules)


def test_a_backend_of_the_last_release_is_not_handed_spare_pieces(faulty):
    puzzle = js.load(INPUTS / "two-spare-pieces.txt", spare=True, frame=0)
    with pytest.raises(js.InvalidPuzzle, match="slow can't take stock bounds"):
        js.solve(puzzle, backend="slow")


def test_a_jigsaw_with_lost_and_with_spare_pieces():
    pieces = jigsaw(3, 4, random.Random(2))
    size = {"rows": 3, "columns": 4}
    assert (
        len(js.solve(js.Puzzle.from_match(pieces[1:], Matcher(), missing=True, **size)).holes) == 1
    )
    stray = js.Piece([js.Edge(js.Shape.INWARD, [-n - 1]) for n in range(4)])
    puzzle = js.Puzzle.from_match([stray, *pieces], Matcher(), spare=True, **size)
    assert js.solve(puzzle).spare == [1]
    assert "hole" not in js.to_text(js.solve(js.load(io.StringIO(js.dumps(puzzle)))))


@pytest.mark.parametrize("shape", [js.Shape.PLAIN, js.Shape.FLAT, None])
@pytest.mark.parametrize("moves", ["fixed", "turn"])
@pytest.mark.parametrize("seed", range(4))
def test_cards_with_a_match_function(shape, moves, seed):
    rng, asked = random.Random(seed), []
    labels = [[(rng.choice([1, -1, 2, -2]), 4 * n + s) for s in range(4)] for n in range(4)]

    def match(one, other):
        asked.append(frozenset((one, other)))
        return one.data[0] == -other.data[0]

    pieces = [js.Piece([js.Edge(shape, label) for label in edges]) for edges in labels]
    puzzle = js.Puzzle.from_match(pieces, match, rows=2, moves=moves)
    squares = [((0, t, 0), (left, 0, r), (0, b, 0)) for t, r, b, left in labels]
    no = (9, 9)
    squares = [tuple(tuple(cell or no for cell in row) for row in square) for square in squares]
    case = Case(2, 2, squares, "", moves, fits=lambda a, b: a[0] == -b[0])
    solutions, boards, arrangements = case.answers()
    for same in (puzzle, js.loads(js.dumps(puzzle))):
        assert three(js.count(same)) == (len(solutions), len(boards), arrangements)
    assert len(asked) == len(set(asked))


def test_a_match_that_gives_a_score_is_refused():
    puzzle = js.Puzzle.from_match(jigsaw(2, 2, random.Random(0)), lambda one, other: 0.3)
    with pytest.raises(js.InvalidPuzzle, match="from_costs"):
        js.solve(puzzle)
