import re
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from wcwidth import wcswidth

import jigsaw_sat as js
from tests.helpers import FIXTURES, expected, fixture, run

NASTY = ["<b>&amp;", "]]>\x1b[0m", '"日本"', "[red]\ufffe"]


def elements(svg, tag):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def test_the_board_says_which_piece_lies_how():
    puzzle = js.Puzzle.from_labels([[0, 0, 0, "a"], ["a", 0, 0, 0]], pins=["2@1,1"])
    assert js.to_text(js.solve(puzzle)).splitlines() == [
        "+--------+--------+",
        "|   0    |   0    |",
        "|0  #2  a|a  #1  0|",
        "| turn 1 | turn 0 |",
        "|   0    |   0    |",
        "+--------+--------+",
    ]


def test_labels_stay_text():
    solution = js.solve(js.Puzzle.from_labels([NASTY], moves="fixed"))
    texts = {element.text for element in elements(js.to_svg(solution), "text")}
    assert texts == {"<b>&amp;", "]]>\\x1b[0m", '"日本"', "[red]\\ufffe", "1"}
    assert "\x1b" not in js.to_text(solution)
    assert len(set(map(wcswidth, js.to_text(solution).splitlines()))) == 1


@pytest.mark.parametrize("name", ["cat.txt", "cafe.txt"])
def test_a_picture_is_drawn_with_its_characters(name):
    drawn = "".join(
        element.text for element in elements(js.to_svg(js.solve(fixture(name))), "text")
    )
    assert drawn == "".join(expected(name)["picture"]).replace(" ", "")


def test_opposite_edges_get_a_tab_or_a_blank_and_one_colour():
    svg = js.to_svg(js.solve(fixture("garden-cards.csv")))
    assert len(re.findall(r'<path d="M[^"]*A', svg)) == len(elements(svg, "polygon")) == 36
    assert len({polygon.get("fill") for polygon in elements(svg, "polygon")}) == 4


def test_check_draws_both_solutions_and_marks_the_cells(tmp_path):
    result = run("check", FIXTURES / "twin-stars.txt", "--image", tmp_path / "out.svg")
    rectangles = elements((tmp_path / "out.svg").read_text(), "rect")
    assert sum(rectangle.get("class") == "ambiguous" for rectangle in rectangles) == 4
    assert re.search(
        r"piece \d+ \(line \d+\) and piece \d+ \(line \d+\) trade places", result.stdout
    )
    assert re.search(r"#ab\|\* \|cd\|o \|ef#   \.\.\.\|\* \|\.\.\|o \|\.\.\.", result.stdout)


def test_a_board_that_breaks_the_rules_is_still_drawn():
    puzzle = js.Puzzle.from_labels([[0, 0, "a", 0], ["a", 0, 0, 0]], columns=1)
    stranger = js.Placement(puzzle.pieces[0], 99, 0, False)
    lines = js.to_text(js.Solution(puzzle, ((stranger,), (None,)))).splitlines()
    assert [line.strip("| ") for line in lines[2:8:2]] == ["0  #99   0", "a", "a"]
    assert "hole" in lines[7]


@pytest.mark.parametrize("name", ["framed-4x5.txt", "garden-cards.csv", "key.txt"])
def test_a_puzzle_is_drawn_with_the_pieces_laid_so_far(name):
    def words(thing):
        return Counter(it.strip() for it in ElementTree.fromstring(js.to_svg(thing)).itertext())

    board = js.solve(puzzle := fixture(name))
    pins = [
        js.Pin(it.number, r + 1, c + 1, it.turns)
        for r, row in enumerate(board.grid)
        for c, it in enumerate(row)
    ]
    assert words(replace(puzzle, pins=tuple(pins))) == words(board)
    assert words(puzzle) != words(replace(puzzle, pins=tuple(pins[:2]))) != words(board)
