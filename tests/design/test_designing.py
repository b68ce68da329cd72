import pytest

import jigsaw_sat as js
from jigsaw_sat.design.generating import FAMILIES
from tests.helpers import FIXTURES, run


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 4), (3, 2), (3, 4)])
def test_a_generated_puzzle_loads_without_flags_and_has_a_solution(family, rows, columns):
    text = js.generate(rows, columns, 3, family=family, seed=5)
    solution = js.solve(js.loads(text))
    assert (solution.rows, solution.columns) == (rows, columns)
    assert text == js.generate(rows, columns, 3, family=family, seed=5)


def test_the_default_is_a_framed_list_of_integers():
    result = run("generate", "--rows", 4, "--columns", 5, "--colours", 6, "--seed", 1)
    size, *pieces = result.stdout.splitlines()
    labels = [int(label) for piece in pieces for label in piece.split()]
    assert (size, len(pieces), labels.count(0), set(labels)) == ("5 4", 20, 18, set(range(7)))
    assert result.stdout != js.generate(4, 5, 6, seed=2)


@pytest.mark.parametrize("family", FAMILIES)
def test_unique_is_proved(family):
    text = js.generate(3, 3, 4, family=family, unique=True)
    assert js.count(js.loads(text), backend="cadical").solutions == 1


def test_unique_prints_nothing_if_it_finds_none():
    result = run(
        "generate", "--rows", 5, "--columns", 5, "--colours", 2, "--unique", "--timeout", 1
    )
    assert (result.exit_code, result.stdout) == (5, "")


@pytest.mark.parametrize("size", range(2, 7))
def test_art_is_framed_and_padded(size):
    puzzle = js.loads(js.cut("abc\n\tx\r\nde\n\n", size))
    assert (1 + puzzle.columns * (size - 1), 1 + puzzle.rows * (size - 1)) >= (11, 5)
    lines = js.solve(puzzle).picture.split("\n")
    assert set(lines[0] + lines[-1]) == {"#"}
    assert sorted("".join(lines).replace("#", "").replace(" ", "")) == list("abcdex")


def test_cut_warns_of_ambiguity_and_unique_mends_it():
    art = FIXTURES / "art" / "twin-stars.txt"
    assert "ambiguous" in run("cut", art).stderr
    assert run("cut", FIXTURES / "art" / "cat.txt").stderr == ""
    inside = "".join(line[1:-1] + "\n" for line in art.read_text().splitlines()[1:-1])
    result = run("cut", "--unique", input=inside)
    assert "the pieces have size 5" in result.stderr
    assert js.count(js.loads(result.stdout), backend="cadical").solutions == 1


def test_another_first_piece_may_be_enough():
    # With the blank piece first, nothing says which way up the picture is.
    rows = ["##########", "#abcdefgh#", "#ijklmnop#", "#qr    st#", "#uv    wx#", "#yz    AB#"]
    art = "\n".join([*rows, "#CD    EF#", "#GHIJKLMN#", "#OPQRSTUV#", "##########"])
    seed = next(n for n in range(99) if js.cut(art, 4, seed=n).splitlines()[3:7] == ["    "] * 4)
    assert js.check(js.loads(js.cut(art, 4, seed=seed))).status == "ambiguous"
    mended = js.cut(art, 4, seed=seed, unique=True)
    assert (mended[:4], js.check(js.loads(mended)).status) == ("4 9\n", "unique")


def test_cut_says_when_nothing_makes_it_unique():
    result = run(
        "cut", "--unique", input="#############\n#a #b #c #d #\n#  #  #  #  #\n#############"
    )
    assert (result.exit_code, result.stdout) == (3, "")
    assert "no first piece makes this picture unique at size 2 or 4" in result.stderr
