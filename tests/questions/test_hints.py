import random
from dataclasses import replace

import pytest

import jigsaw_sat as js
from tests.helpers import FIXTURES, fixture, run, run_json


def pins_of(solution):
    return {
        js.Pin(placed.number, row, column, placed.turns, placed.flipped)
        for row, placements in enumerate(solution.grid, 1)
        for column, placed in enumerate(placements, 1)
    }


def shown(puzzle, pin):
    return pin.row, pin.column, puzzle.fit.shown(puzzle.pieces[pin.piece - 1], pin.move)


@pytest.mark.parametrize("seed", range(12))
def test_a_hint_leads_on_and_is_forced_whenever_a_piece_is(seed):
    rng = random.Random(seed)
    puzzle = js.loads(js.generate(3, 3, 3, seed=seed))
    laid = rng.sample(sorted(pins_of(js.solve(puzzle)), key=str), 2)
    puzzle = replace(puzzle, pins=tuple(laid))
    boards = [{shown(puzzle, pin) for pin in pins_of(s)} for s in js.solutions(puzzle)]
    forced = set.intersection(*boards) - {shown(puzzle, pin) for pin in laid}
    hint = js.hint(puzzle)
    assert not hint.take_back and hint.forced == bool(forced)
    assert shown(puzzle, hint.pin) in (forced or set.union(*boards))
    assert js.solve(replace(puzzle, pins=(*laid, hint.pin)))


@pytest.mark.parametrize("seed", range(12))
def test_what_is_taken_back_is_enough_and_none_of_it_is_needless(seed):
    rng = random.Random(seed)
    puzzle = fixture("garden-cards.csv")
    cells, numbers = rng.sample(range(9), 4), rng.sample(range(1, 10), 4)
    laid = [
        js.Pin(number, cell // 3 + 1, cell % 3 + 1, rng.randrange(4))
        for cell, number in zip(cells, numbers, strict=True)
    ]

    def is_solvable(pins):
        return js.count(replace(puzzle, pins=tuple(pins))).solutions > 0

    taken = js.hint(replace(puzzle, pins=tuple(laid))).take_back
    kept = [pin for pin in laid if pin not in taken]
    assert is_solvable(kept)
    assert not any(is_solvable([*kept, pin]) for pin in taken)


def test_following_the_hints_fills_the_board():
    arguments = ["hint", FIXTURES / "garden-cards.csv"]
    for _ in range(9):
        arguments += ["--pin", run_json(*arguments)["pin"]]
    assert run(*arguments).stdout == "The board is full, and it is a solution.\n"


def test_a_pin_takes_a_name():
    cards = FIXTURES / "garden-cards.csv"
    by_name, by_number = (run("hint", cards, "--pin", f"{it}@2,2") for it in ("B", 2))
    assert (by_name.exit_code, by_name.stdout) == (0, by_number.stdout)


def test_no_taking_back_mends_an_impossible_puzzle():
    with pytest.raises(js.Impossible):
        js.hint(fixture("mistyped.txt"))
