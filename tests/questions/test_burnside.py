"""Counting by Burnside's lemma, where no single piece breaks the symmetry."""

import random
import shutil
from itertools import product

import pytest

import jigsaw_sat as js
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.questions import count as counting
from jigsaw_sat.support import tuning
from jigsaw_sat_plugins.backends.native import HAS_KERNEL
from tests.helpers import ROOT, patiently, seeds, solved_box, three
from tests.oracle import Case, moved

pytestmark = pytest.mark.skipif(not HAS_KERNEL, reason="only the kernel counts without listing")

# By the side of the board: the domino tilings (OEIS A004003), and those that differ up to turns.
DOMINOES = {4: (36, 12), 6: (6728, 1712), 8: (12988816, 3248546), 10: (258584046368, 64646205904)}


def dominoes(side):
    return js.Puzzle.from_labels([[1, 0, 0, 0]], rows=side, columns=side, frame=0, reuse=True)


@pytest.fixture
def no_listing(monkeypatch):
    monkeypatch.setattr(counting, "checked_boards", None)


def twins_case(seed):
    """A small board of two or three kinds, and brute force over its kinds' poses."""
    rng = random.Random(seed)
    rows, columns = rng.choice([(2, 2), (2, 2), (2, 3), (1, 4), (1, 5), (3, 3), (2, 4)])
    moves = "turn" if rows * columns > 6 else rng.choice(["turn", "flip"])
    fit, labels = rng.choice([("equal", ["1", "2"]), ("opposite", ["1", "-1"])])
    kinds = [rng.choices(labels, k=4) for _ in range(rng.randint(1, 2))]
    lost = rng.choice([0, 0, 0, 1, 2]) if rows * columns < 7 else 0
    pieces = [kinds[n // 2 % len(kinds)] for n in range(rows * columns - lost)]
    rules = {"rows": rows, "columns": columns, "moves": moves, "fit": fit, "frame": "none"}
    puzzle = js.Puzzle.from_labels(pieces, **rules, edge_order="nesw", missing=bool(lost))
    case = Case(rows, columns, [], "", moves, fits=lambda a, b: (a == b) == (fit == "equal"))
    squares = [(("", n, ""), (w, "", e), ("", s, "")) for n, e, s, w in pieces]
    poses = [frozenset(moved(it, *lie) for lie in case.lies()) for it in squares]
    partial = [((), (*poses, *[frozenset([()])] * lost))]
    for cell in range(rows * columns):
        before = [(cell - 1, 1)] * (cell % columns > 0) + [(cell - columns, 2)] * (cell >= columns)
        partial = [
            ((*laid, square), left[: left.index(kind)] + left[left.index(kind) + 1 :])
            for laid, left in partial
            for kind in set(left)
            for square in kind
            if all(
                not (square and laid[other])
                or case.fits(case.sides(laid[other])[side], case.sides(square)[side ^ 2])
                for other, side in before
            )
        ]
    boards = {laid for laid, _ in partial}
    return puzzle, len({min(case.images(it)) for it in boards}), len(boards)


@pytest.mark.parametrize("seed", seeds(120))
def test_twins_flips_and_holes_agree_with_brute_force(seed, no_listing, monkeypatch):
    monkeypatch.setattr(tuning, "MERGED_STATES", [2, 1000][seed % 2])
    puzzle, solutions, boards = twins_case(seed)
    assert three(js.count(puzzle, jobs=1, presolve=seed % 3 > 0))[:2] == (solutions, boards)


@pytest.mark.slow
def test_the_cases_have_boards_that_are_their_own_turn():
    cases = [twins_case(seed) for seed in range(24)]
    symmetries = [(CompiledPuzzle(it[0]).symmetry, *it[1:]) for it in cases]
    assert sum(solutions * len(it.moves) > boards for it, solutions, boards in symmetries) > 10


@pytest.mark.parametrize("seed", seeds(150))
def test_spare_missing_and_reused_pieces_agree_with_brute_force(seed):
    puzzle, _, solutions, boards, _ = solved_box(seed)
    compiled = CompiledPuzzle(puzzle)
    if not (puzzle.pins or puzzle.upright):
        found = counting.solutions_among(len(boards), compiled.whole, compiled.symmetry)
        assert found == len(solutions)
    assert three(js.count(puzzle))[:2] == (len(solutions), len(boards))


@pytest.mark.parametrize("side", DOMINOES)
def test_the_published_numbers_of_domino_tilings(side, no_listing):
    assert three(js.count(dominoes(side)))[1::-1] == DOMINOES[side]


def test_a_limit_gives_true_lower_bounds():
    for limit, backend in product([1, 8, 9, 10, 11, 12, 13, 36, 37], ["native", "glucose"]):
        counts = js.count(dominoes(4), limit=limit, backend=backend)
        assert (counts.solutions, counts.exact) == (min(limit, 12), limit > 12)
        assert counts.solutions <= counts.boards <= 36


def test_a_time_limit_leaves_true_lower_bounds(monkeypatch):
    def too_slow(*_):
        raise js.Undecided("the time limit was reached")

    monkeypatch.setattr(counting, "solutions_among", too_slow)
    counts = js.count(dominoes(6))
    assert (counts.solutions, counts.boards, counts.exact) == (6728 // 4, 6728, False)


def test_an_estimate_is_of_the_solutions_and_not_of_the_boards():
    found = patiently(lambda it: js.estimate(dominoes(6), seconds=it), 5)
    assert found.solutions == (1712, 1712, 1712)


@pytest.mark.parametrize("backend", ["native", pytest.param("glucose", marks=pytest.mark.slow)])
@pytest.mark.parametrize("version", [1, 2])
def test_a_half_finished_checkpoint_goes_on_by_its_own_method(version, backend, tmp_path):
    file = shutil.copy(ROOT / f"tests/stored/dominoes-{version}.checkpoint", tmp_path)
    puzzle = js.load(ROOT / "tests/stored/dominoes.txt")
    assert three(js.count(puzzle, checkpoint=file, backend=backend, jobs=1)) == (1712, 6728, 6728)
