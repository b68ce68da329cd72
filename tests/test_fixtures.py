"""Every fixture gives the answer beside it."""

import pytest

import jigsaw_sat as js
from jigsaw_sat.compare.agreement import puzzle_files
from tests.helpers import BACKENDS, FIXTURES, expected, fixture, needs_kernel, three

# Each of these is beyond one kind of backend: that is what they are for.
HARD = {"harbour.txt", "night-sky.txt", "framed-6x6.txt", "framed-12x12.txt"}
NAMES = [file.name for file in puzzle_files([str(FIXTURES)])]
PICTURES = [name for name in NAMES if (FIXTURES / "art" / name).exists()]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", sorted(set(NAMES) - HARD))
def test_answer(name, backend):
    known = expected(name)
    verdict = js.check(fixture(name), backend=backend)
    assert verdict.status == known["status"]
    if "picture" in known:
        assert verdict.solutions[0].picture.split("\n") == known["picture"]
    counts = js.count(fixture(name), backend=backend)
    assert three(counts) == (known["solutions"], known["boards"], known["arrangements"])


@needs_kernel
@pytest.mark.parametrize("name", sorted(HARD))
def test_auto_takes_the_hard_ones(name):
    assert js.check(fixture(name), timeout=200).status == expected(name)["status"]


@pytest.mark.parametrize("name", PICTURES)
def test_an_expected_picture_is_the_art_that_was_cut(name):
    art = (FIXTURES / "art" / name).read_text("utf-8").splitlines()
    assert expected(name).get("picture") == (art if expected(name)["status"] == "unique" else None)


def test_the_pictures_cover_the_range_and_the_traps():
    puzzles = {name: fixture(name) for name in PICTURES}
    assert {len(p.pieces[0].face) for p in puzzles.values()} == {2, 3, 4, 5, 6}
    assert {(2, 2), (15, 15)} <= {(p.rows, p.columns) for p in puzzles.values()}
    windows = puzzles["windows.txt"]
    all_hashes = sum(edge == windows.frame for piece in windows.pieces for edge in piece.edges)
    assert all_hashes > 2 * (windows.rows + windows.columns)
    assert expected("meadow.txt")["arrangements"] > expected("meadow.txt")["boards"]
    assert "\n    \n" in (FIXTURES / "meadow.txt").read_text()
    assert js.solve(puzzles["cat.txt"]).grid[0][0].number != 1
    assert not any(p.turns for row in js.solve(puzzles["key.txt"]).grid for p in row)
