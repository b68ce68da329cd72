import random

import pytest

import jigsaw_sat as js
from jigsaw_sat_plugins.bricks import drop_bricks
from tests.helpers import FIXTURES, run


def one_at_a_time(board, counts):
    grid = [list(row) for row in board]
    for column, bricks in enumerate(counts):
        for _ in range(bricks):
            row = -1
            while row + 1 < len(grid) and grid[row + 1][column] == ".":
                row += 1
            if row >= 0:
                grid[row][column] = "#"
    return ["".join(row) for row in grid]


def test_against_dropping_each_brick():
    rng = random.Random(0)
    for _ in range(300):
        columns = rng.randint(1, 5)
        board = ["".join(rng.choices("...O", k=columns)) for _ in range(rng.randint(1, 5))]
        counts = [rng.randint(0, 6) for _ in range(columns)]
        assert drop_bricks(board, counts) == one_at_a_time(board, counts)


def test_overflow_a_blocked_top_and_no_bricks():
    assert drop_bricks([".O.", "...", "O.."], [10**30, 3, 0]) == ["#O.", "#..", "O.."]


def test_the_command():
    wall = FIXTURES / "bricks" / "wall.txt"
    typed = "My wall\n\n" + wall.read_text().lower().replace(" ", ",")
    assert run("bricks", wall).stdout == wall.with_suffix(".out").read_text()
    assert run("bricks", input=typed.encode("utf-16")).stdout == run("bricks", wall).stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2 2\n..\n.\n1 1", "line 3: row 2 has 1 cells, not 2"),
        ("2 2\n..\n.0\n1 1", "line 3: row 2 has '0'"),
        ("2 2\n..\n..\n1 1 1", "line 4: 2 columns need as many counts, not 3"),
        ("2 2\n..\n..\n1 -1", "line 4: a count of bricks can't be -1"),
        ("3 2\n..\n..\n1 1", "line 4: expected 3 rows"),
        ("1 2\n..\n..\n1 1", "line 3: expected the counts after 1 rows"),
        ("", "line 1: expected two numbers"),
    ],
)
def test_bad_files(text, cause):
    result = run("bricks", input=text)
    assert (result.exit_code, f"<stdin>, {cause}" in result.stderr) == (2, True)


def test_bad_arguments():
    with pytest.raises(js.InvalidPuzzle, match="row 2 has 1 cells, not 2"):
        drop_bricks(["..", "."], [0, 0])
