import math
import pickle
import random
import time
from collections import Counter
from itertools import pairwise, permutations, product

import pytest

import jigsaw_sat as js
from jigsaw_sat.compiler.costed import CostedPuzzle
from jigsaw_sat.support.deadline import check_time
from tests.helpers import patiently


def numbered(count):
    return [js.Piece([js.Edge(data=4 * n + side) for side in range(4)]) for n in range(count)]


def random_table(count, draw):
    table = [[0] * 4 * count for _ in range(4 * count)]
    for one in range(4 * count):
        for other in range(one):
            table[one][other] = table[other][one] = draw()
    return table


def least_cost(table, rows, columns, turns, first=None):
    def cost(order, turned):
        def edge(cell, side):
            return 4 * order[cell] + (side - turned[cell]) % 4

        cells = range(rows * columns)
        across = sum(table[edge(c, 1)][edge(c + 1, 3)] for c in cells if (c + 1) % columns)
        return across + sum(table[edge(c, 2)][edge(c + columns, 0)] for c in cells[:-columns])

    orders = (o for o in permutations(range(rows * columns)) if first in (None, o[0]))
    return min(cost(o, t) for o in orders for t in product(range(turns), repeat=rows * columns))


@pytest.mark.parametrize("seed", range(16))
def test_small_boards_are_proved_best_and_agree_with_brute_force(seed):
    rng = random.Random(seed)
    rows, columns, moves = [(2, 2, "turn"), (2, 3, "fixed"), (1, 4, "turn"), (3, 2, "fixed")][
        seed % 4
    ]
    draws = [rng.random, lambda: rng.randrange(9), lambda: rng.choice([1, 2.5, 7, math.inf])]
    table = random_table(rows * columns, draws[seed % 3])
    cost = table if seed < 8 else lambda one, other: table[one.data][other.data]
    pieces = numbered(rows * columns)
    puzzle = js.Puzzle.from_costs(pieces, cost, rows=rows, columns=columns, moves=moves)
    first = 1 if seed % 5 == 0 else None
    puzzle = puzzle.with_pins(["2@1,1"] if first else [])
    found = js.best(puzzle, backend=["cadical", "glucose", "auto"][seed % 7 % 3], timeout=20)
    assert found.optimal
    turns = 4 if moves == "turn" else 1
    assert found.cost == pytest.approx(least_cost(table, rows, columns, turns, first))


def noisy_outlines(side, seed, noise=0.08):
    """A framed jigsaw whose edges are measured with noise, and each piece's cell."""
    rng = random.Random(seed)
    edges = {(cell, s): js.Edge(js.Shape.FLAT) for cell in range(side**2) for s in range(4)}
    seams = [(c, 1, c + 1) for c in range(side**2) if (c + 1) % side]
    for cell, facing, other in seams + [(c, 2, c + side) for c in range(side**2 - side)]:
        outline, shapes = [rng.random() for _ in range(6)], [js.Shape.INWARD, js.Shape.OUTWARD]
        rng.shuffle(shapes)
        for place, shape in zip([(cell, facing), (other, facing ^ 2)], shapes, strict=True):
            edges[place] = js.Edge(shape, [x + rng.gauss(0, noise) for x in outline])
    pieces = [
        js.Piece([edges[cell, (s + turns) % 4] for s in range(4)], cell)
        for cell in range(side**2)
        for turns in [rng.randrange(4)]
    ]
    return rng.sample(pieces, len(pieces))


def distance(one, other):
    return math.dist(one.data, other.data)


@pytest.mark.parametrize("seed", range(3))
def test_noisy_outlines_are_assembled_where_a_threshold_fails(seed):
    pieces = noisy_outlines(8, seed)
    with pytest.raises(js.Impossible):
        js.solve(js.Puzzle.from_match(pieces, lambda one, other: distance(one, other) < 0.35))
    found = js.best(js.Puzzle.from_costs(pieces, distance))
    cells = [[placed.piece.data for placed in row] for row in found.grid]
    for lines in (cells, zip(*cells, strict=True)):
        assert all(abs(line[n] - line[n + 1]) in (1, 8) for line in lines for n in range(7))
    assert (found.backend, found.optimal) == ("assembly", False)


@pytest.mark.slow
def test_where_joining_fails_later_tries_still_find_the_true_board():
    """With so much noise, most edges have a wrong one for their cheapest mate."""
    found, patient = 0, {"backend": "assembly", "timeout": 200}
    for seed in range(10):
        puzzle = js.Puzzle.from_costs(noisy_outlines(5, seed, 0.2), distance)
        cells = [[it.piece.data for it in row] for row in js.best(puzzle, **patient).grid]
        steps = (
            abs(a - b) for line in (*cells, *zip(*cells, strict=True)) for a, b in pairwise(line)
        )
        found += all(step in (1, 5) for step in steps)
    assert found >= 7


def test_a_huge_cost_serves_as_an_infinite_one():
    def least(huge):
        def cost(one, other):
            return distance(one, other) if distance(one, other) < 1.1 else huge

        puzzle = js.Puzzle.from_costs(noisy_outlines(6, 1, 0.12), cost)
        return js.best(puzzle, backend="assembly", timeout=200).cost

    assert least(1e30) == pytest.approx(least(math.inf))


def test_assembly_keeps_pins_and_each_pair_is_asked_about_once():
    asked = Counter()

    def cost(one, other):
        asked[frozenset([one, other])] += 1
        return (one.data * other.data) % 11 + 1

    puzzle = js.Puzzle.from_costs(numbered(25), cost, rows=5, columns=5).with_pins(["7@2,4:1"])
    found = js.best(puzzle, backend="assembly")
    assert (found.grid[1][3].number, found.grid[1][3].turns, found.backend) == (7, 1, "assembly")
    assert set(asked.values()) == {1}
    assert pickle.loads(pickle.dumps(CostedPuzzle(puzzle, puzzle.fit).instance)).costs


@pytest.mark.parametrize("cost", [-1, math.nan, None, "2"])
def test_a_bad_cost_names_its_edges(cost):
    with pytest.raises(js.InvalidPuzzle, match=r"the cost of the \w+ edge of piece 1 and"):
        js.best(js.Puzzle.from_costs(numbered(4), lambda *_: cost))


def test_infinite_costs_can_leave_no_board():
    with pytest.raises(js.Impossible, match="infinite"):
        js.best(js.Puzzle.from_costs(numbered(4), lambda *_: math.inf))


@pytest.mark.parametrize("question", [js.solve, js.count, js.check, js.hint, js.dumps])
def test_other_questions_point_to_best(question):
    with pytest.raises(js.InvalidPuzzle, match="`best`"):
        question(js.Puzzle.from_costs(numbered(4), lambda *_: 1))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("noise", [0.15, 0.5])
@pytest.mark.slow
def test_growth_backs_out_of_a_dead_end_of_tabs_and_blanks(noise, seed):
    found = js.best(js.Puzzle.from_costs(noisy_outlines(7, seed, noise), distance))
    assert all(one.shape is not other.shape for *_, (one, other) in found.mismatches)


def test_the_default_time_is_for_the_search_alone(monkeypatch):
    def attempt(seconds):
        def slow(one, other):
            if not asked:
                asked.append(time.sleep(1.1 * seconds))
            return distance(one, other)

        asked = []
        monkeypatch.setattr("jigsaw_sat.support.tuning.BEST_SECONDS", seconds)
        return js.best(js.Puzzle.from_costs(noisy_outlines(7, 1), slow))

    assert patiently(attempt, 0.5).backend == "assembly"


def test_a_time_limit_that_ends_before_any_search_gives_no_board(monkeypatch):
    def stall(*_):
        time.sleep(0.3)
        check_time()

    monkeypatch.setattr("jigsaw_sat.support.tuning.FIRST_BOARD_SECONDS", 60)
    boards, puzzle = [], js.Puzzle.from_costs(noisy_outlines(7, 1), distance)
    monkeypatch.setattr("jigsaw_sat.assembling.costed.rejoined", stall)
    with pytest.raises(js.Undecided, match="time limit"):
        js.best(puzzle, timeout=0.3, improved=boards.append)
    assert boards == []
