import re
from functools import partial

import pytest

import jigsaw_sat as js
from jigsaw_sat.design.difficulty import effort
from jigsaw_sat.design.generate import FAMILIES
from tests.helpers import FIXTURES, INPUTS, run


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 4), (3, 2), (3, 4)])
def test_a_generated_puzzle_loads_without_flags_and_has_a_solution(family, rows, columns):
    text = js.generate(rows, columns, 3, family=family, seed=5)
    solution = js.solve(js.loads(text))
    assert (solution.rows, solution.columns) == (rows, columns)
    assert text == js.generate(rows, columns, 3, family=family, seed=5)


def test_the_default_is_a_framed_list_of_integers():
    result = run("generate", "--rows", 4, "--columns", 5, "--colours", 6, "--seed", 1)
    command, size, *pieces = result.stdout.splitlines()
    assert command.startswith("# jigsaw-sat generate --rows 4 ")
    labels = [int(label) for piece in pieces for label in piece.split()]
    assert (size, len(pieces), labels.count(0), set(labels)) == ("5 4", 20, 18, set(range(7)))
    assert js.generate(4, 5, 6, seed=1) in result.stdout
    assert js.generate(4, 5, 6, seed=2) not in result.stdout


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
    puzzle = js.loads(js.cut("abc\n\tx\r\nde\n\n", size, unique=False))
    assert (1 + puzzle.columns * (size - 1), 1 + puzzle.rows * (size - 1)) >= (11, 5)
    lines = js.solve(puzzle).picture.split("\n")
    assert set(lines[0] + lines[-1]) == {"#"}
    assert sorted("".join(lines).replace("#", "").replace(" ", "")) == list("abcdex")


def test_by_default_a_cut_picture_is_the_only_solution():
    art = INPUTS / "art-with-loose-stars.txt"
    result = run("cut", art)
    [solution] = js.solutions(js.loads(result.stdout), backend="cadical")
    inside = [line[1:-1].rstrip() for line in solution.picture.split("\n")[1:-1]]
    assert "\n".join(inside).rstrip() == art.read_text().rstrip()
    assert "size 4 was not proved unique, so the pieces have size" in result.stderr
    assert run("cut", FIXTURES / "art" / "cat.txt").stderr == ""


def test_a_size_that_is_given_is_kept_or_refused():
    art = INPUTS / "art-with-loose-stars.txt"
    refused = run("cut", art, "--size", 4)
    assert (refused.exit_code, refused.stdout) == (3, "")
    [size] = re.findall("It is unique with --size ([0-9]+)", refused.stderr)
    kept = run("cut", art, "--size", size).stdout
    assert (kept.split()[0], js.check(js.loads(kept)).status) == (size, "unique")
    assert run("cut", art, "--size", 4, "--unique").stdout == kept
    loose = run("cut", art, "--size", 4, "--no-unique").stdout
    assert (loose.split()[0], js.check(js.loads(loose)).status) == ("4", "ambiguous")
    with pytest.raises(js.Impossible, match=f"size={size}.*unique=False"):
        js.cut(art.read_text(), 4)


def test_a_size_that_is_not_decided_in_time_is_not_called_impossible(monkeypatch):
    monkeypatch.setattr("jigsaw_sat.support.tuning.CUT_GIVEN_SIZE_SECONDS", 0)
    result = run("cut", FIXTURES / "art" / "cat.txt", "--size", 4)
    assert (result.exit_code, result.stdout, "not proved" in result.stderr) == (5, "", True)


def test_a_piece_that_looks_the_same_every_way_up_is_never_first():
    rows = ["##########", "#abcdefgh#", "#ijklmnop#", "#qr    st#", "#uv    wx#", "#yz    AB#"]
    art = "\n".join([*rows, "#CD    EF#", "#GHIJKLMN#", "#OPQRSTUV#", "##########"])
    for seed in range(40):
        assert js.check(js.loads(js.cut(art, 4, seed=seed, unique=False))).status == "unique"


def test_cut_says_when_nothing_makes_it_unique():
    result = run(
        "cut", "--unique", input="#############\n#a #b #c #d #\n#  #  #  #  #\n#############"
    )
    assert (result.exit_code, result.stdout) == (3, "")
    assert "no first piece makes this picture unique at size 2 or 4" in result.stderr


@pytest.mark.parametrize("seed", range(20))
def test_a_cut_picture_comes_back_the_right_way_up(seed):
    art = "\n".join(["  /\\    ", " /  \\   ", "/_ab_\\  ", "   cd  e", "        "])
    puzzle = js.loads(js.cut(art, 4, seed=seed, unique=False))
    assert all("/_ab_\\" in solution.picture for solution in js.solutions(puzzle))


def test_colour_codes_are_not_cut_as_text():
    assert js.cut("\x1b[1;31mab\x1b[0mc\ndef", 3) == js.cut("abc\ndef", 3)


@pytest.mark.parametrize(("art", "cause"), [("a\x1b[2Jb", "ANSI"), ("ab\n猫c", "wide character")])
def test_art_that_cannot_be_cut_is_refused_by_name(art, cause):
    with pytest.raises(js.InvalidPuzzle, match=cause):
        js.cut(art)


@pytest.mark.parametrize(("name", "warns"), [("twin-stars.txt", True), ("cat.txt", False)])
def test_solve_warns_of_a_second_solution(name, warns, monkeypatch):
    monkeypatch.setattr("jigsaw_sat.support.tuning.LEAST_OTHER_SOLUTION_SECONDS", 1)
    assert ("jigsaw-sat check" in run("solve", FIXTURES / name).stderr) == warns


@pytest.mark.parametrize("family", ["framed", "cards"])
@pytest.mark.slow
def test_the_levels_are_unique_and_ever_harder(family):
    levels = ("easy", "medium", "hard")
    puzzles = [js.loads(js.generate(3, 4, family=family, difficulty=it, seed=1)) for it in levels]
    assert [js.count(puzzle, backend="cadical").solutions for puzzle in puzzles] == [1, 1, 1]
    easy, medium, hard = (effort(puzzle)[0] for puzzle in puzzles)
    assert easy < medium < hard


def test_one_checkpoint_is_not_used_for_the_many_puzzles_that_are_tried(tmp_path):
    for make in (partial(js.cut, "ab\ncd"), partial(js.generate, 3, 3, 4, unique=True)):
        with pytest.raises(js.InvalidPuzzle, match="can't use a checkpoint"):
            make(checkpoint=tmp_path / "search.db")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("family", "side", "difficulty"),
    [
        ("framed", 3, "easy"),
        ("framed", 4, "easy"),
        ("tetravex", 3, "easy"),
        ("tiles", 2, "easy"),
        ("picture", 3, "easy"),
        ("picture", 2, "medium"),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_the_easiest_puzzle_still_needs_solving(family, side, difficulty, seed):
    puzzle = js.loads(js.generate(side, side, family=family, difficulty=difficulty, seed=seed))
    marks = {mark for piece in puzzle.pieces for edge in piece.edges for mark in edge} - {*"0#"}
    assert len(marks) >= (3 if difficulty == "easy" else 2)
    # Twins have the same edges, so this counts too few pieces without one, if anything.
    edges = [sorted(min(edge, edge[::-1]) for edge in piece.edges) for piece in puzzle.pieces]
    assert 2 * sum(edges.count(it) == 1 for it in edges) > len(edges)
