"""Jigsaws of the caller's own pieces, with a `match` function."""

import io
import random
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import jigsaw_sat as js
from tests.benchmarks.jigsaws import Matcher, jigsaw
from tests.helpers import BACKENDS, seeds, three
from tests.oracle import Case

FLAT = js.Edge(js.Shape.FLAT)


def assert_assembled(solution, pieces, fits):
    assert sorted(id(p.piece) for row in solution.grid for p in row) == sorted(map(id, pieces))
    shown = [
        [p.piece.edges[-p.turns :] + p.piece.edges[: -p.turns] for p in row]
        for row in solution.grid
    ]
    for r, row in enumerate(shown):
        for c, (top, _, _, left) in enumerate(row):
            assert fits(top, shown[r - 1][c][2]) if r else top.shape is js.Shape.FLAT
            assert fits(left, row[c - 1][1]) if c else left.shape is js.Shape.FLAT


def same_data(one, other):
    return one.data == other.data


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("size", [(1, 1), (1, 2), (1, 7), (6, 1), (2, 2), (3, 5), (7, 4)])
def test_the_size_is_derived_and_the_callers_pieces_come_back(size, backend):
    pieces = jigsaw(*size, random.Random(1))
    solution = js.solve(js.Puzzle.from_match(pieces, Matcher()), backend=backend)
    assert (solution.rows, solution.columns) == tuple(sorted(size))
    assert_assembled(solution, pieces, same_data)


@pytest.mark.parametrize("seed", range(3))
def test_few_calls_when_each_edge_has_one_mate(seed):
    match = Matcher()
    js.solve(js.Puzzle.from_match(jigsaw(15, 20, random.Random(seed)), match))
    assert match.calls <= 0.35 * 300**2


def test_a_key_makes_the_calls_linear_even_for_a_count():
    match = Matcher()
    puzzle = js.Puzzle.from_match(jigsaw(15, 20, random.Random(0)), match, key=lambda e: e.data[0])
    assert js.count(puzzle).solutions == 1
    assert match.calls == 2 * 300 - 15 - 20


def test_no_pair_is_asked_twice_across_calls_and_data_need_not_hash():
    match = Matcher()  # it asserts that itself, and that no flat or like shapes are asked about
    puzzle = js.Puzzle.from_match(jigsaw(3, 4, random.Random(0)), match)
    js.verify(puzzle, js.solve(puzzle))
    assert js.check(puzzle).status == "unique"
    assert three(js.count(js.loads(js.dumps(puzzle)))) == (1, 2, 2)
    js.export(puzzle, io.StringIO())
    assert match.calls == 17 * 17


@pytest.mark.parametrize("seed", seeds(60))
def test_several_mates_against_brute_force(seed):
    rng = random.Random(seed)
    rows, columns = rng.choice([(1, 4), (2, 2), (2, 3), (2, 4), (3, 3)])
    pieces = jigsaw(rows, columns, rng)
    seams = range(2 * rows * columns)
    pairs = {(a, b) for a in seams for b in seams if rng.random() < (0.9 if a == b else 0.3)}

    def fits(one, other):
        outward, inward = (one, other) if one.shape is js.Shape.OUTWARD else (other, one)
        shapes = (outward.shape, inward.shape) == (js.Shape.OUTWARD, js.Shape.INWARD)
        return shapes and (outward.data[0], inward.data[0]) in pairs

    edges = {id(edge): edge for piece in pieces for edge in piece.edges}
    names = [[0 if e.shape is js.Shape.FLAT else id(e) for e in piece.edges] for piece in pieces]
    squares = [
        ((0, top, 0), (left, 0, right), (0, bottom, 0)) for top, right, bottom, left in names
    ]
    case = Case(
        rows, columns, squares, "", frame=0, fits=lambda a, b: a and b and fits(edges[a], edges[b])
    )
    solutions, boards, arrangements = case.answers()

    def puzzle():
        return js.Puzzle.from_match(pieces, Matcher(fits))

    backend = BACKENDS[seed % 3]
    assert three(js.count(puzzle(), backend=backend)) == (len(solutions), len(boards), arrangements)
    if solutions:
        assert_assembled(js.solve(puzzle(), backend=backend), pieces, fits)
    else:
        with pytest.raises(js.Impossible):
            js.solve(puzzle(), backend=backend)


def test_pieces_that_share_edge_objects_are_still_not_twins():
    tab, blank = js.Edge(js.Shape.OUTWARD), js.Edge(js.Shape.INWARD)
    rows = [[FLAT, tab, FLAT, FLAT], *[[FLAT, tab, FLAT, blank]] * 2, [FLAT, FLAT, FLAT, blank]]
    puzzle = js.Puzzle.from_match([js.Piece(edges) for edges in rows], lambda a, b: True)
    assert three(js.count(puzzle)) == (2, 4, 4)


@pytest.mark.parametrize("ask", [js.solve, js.count, js.check])
@pytest.mark.parametrize(
    "error", [ZeroDivisionError(), js.Undecided(), js.Impossible(), StopIteration()]
)
def test_an_exception_in_match_reaches_the_caller_unchanged(ask, error):
    def match(one, other):
        raise error

    with pytest.raises(type(error)) as caught:
        ask(js.Puzzle.from_match(jigsaw(2, 2, random.Random(0)), match))
    assert caught.value is error


def test_an_edge_without_a_mate_is_named():
    puzzle = js.Puzzle.from_match(
        jigsaw(2, 2, random.Random(0)), lambda a, b: a.data == b.data != [0]
    )
    with pytest.raises(js.Impossible, match=r"edge of piece \d has no mate"):
        js.solve(puzzle)


def test_malformed_input():
    pieces = jigsaw(2, 3, random.Random(0))
    with pytest.raises(js.InvalidPuzzle, match="4 edges, and this one has 3"):
        js.Piece([FLAT] * 3)
    for given, cause in [
        ([], "no pieces"),
        ([*pieces[:5], pieces[1]], "pieces 2 and 6 are the same"),
        (
            [*pieces[:5], js.Piece([FLAT] * 4)],
            r"6 pieces with 1\d flat edges .* 10 for 2x3 or 14 for 1x6",
        ),
        ([js.Piece("abcd")], "piece 1 has an edge that is not an Edge"),
        ([[FLAT] * 4], "piece 1 is a list"),
    ]:
        with pytest.raises(js.InvalidPuzzle, match=cause):
            js.Puzzle.from_match(given, same_data)


@pytest.mark.parametrize("number", [int, float, Decimal, Fraction])
def test_a_distance_is_no_match(number):
    pieces = [js.Piece([js.Edge(data=n + side) for side in range(4)]) for n in range(4)]
    with pytest.raises(js.InvalidPuzzle, match="from_costs"):
        js.solve(js.Puzzle.from_match(pieces, lambda a, b: number(abs(a.data - b.data))))
    found = js.count(js.Puzzle.from_match(pieces, lambda a, b: number(a.data == b.data)))
    assert found == js.count(js.Puzzle.from_match(pieces, lambda a, b: a.data == b.data))


async def _later(one, other):
    return False


def _plain_cards():
    return [js.Piece([js.Edge(data="a") for _ in range(4)]) for _ in range(4)]


@pytest.mark.parametrize("answer", ["no", "", (False, 0.1), [], np.array([True]), object(), _later])
def test_an_answer_that_is_no_yes_or_no_is_refused(answer):
    match = answer if callable(answer) else lambda *_: answer
    with pytest.raises(js.InvalidPuzzle, match=r"match returned|match is async"):
        js.solve(js.Puzzle.from_match(_plain_cards(), match))


@pytest.mark.parametrize(
    ("yes", "no"), [(1, 0), (np.True_, np.False_), (re.match("a", "a"), None), (np.int8(1), 0.0)]
)
def test_each_usual_way_to_say_yes_or_no(yes, no):
    assert js.solve(js.Puzzle.from_match(_plain_cards(), lambda *_: yes)).rows == 2
    with pytest.raises(js.Impossible):
        js.solve(js.Puzzle.from_match(_plain_cards(), lambda *_: no))


@pytest.mark.parametrize("seed", range(12))
def test_the_flat_sides_show_the_size_of_a_box_with_lost_pieces(seed):
    pieces = jigsaw(6, 9, random.Random(seed))
    puzzle = js.Puzzle.from_match(pieces[1:], Matcher(), missing=True)
    assert (puzzle.rows, puzzle.columns) == (6, 9)
    try:  # with many lost, it may ask for the size, but never guess it
        fewer = js.Puzzle.from_match(pieces[2 + seed :], Matcher(), missing=True)
    except js.InvalidPuzzle as error:
        assert "rows" in error.cause
    else:
        assert (fewer.rows, fewer.columns) == (6, 9)
