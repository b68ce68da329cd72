import re
from xml.etree import ElementTree

import pytest

import jigsaw_sat as js
from tests.helpers import FIXTURES, fixture, run


def texts(page):
    return [it.text for it in ElementTree.fromstring(page).iter() if it.tag.endswith("text")]


@pytest.mark.parametrize(("paper", "size"), [("a4", (210, 297)), ("letter", (215.9, 279.4))])
def test_a_page_is_measured_in_millimetres(paper, size):
    [page] = js.to_sheets(fixture("garden-cards.csv"), paper=paper)
    root = ElementTree.fromstring(page)
    assert (root.get("width"), root.get("height")) == tuple(f"{n}mm" for n in size)
    assert tuple(map(float, root.get("viewBox").split()[2:])) == size


def test_each_piece_is_on_one_of_the_pages(tmp_path):
    result = run("draw", FIXTURES / "garden-cards.csv", "--size", 90, "-o", tmp_path / "s.svg")
    assert "wrote 3 pages" in result.stderr
    names = [t for page in tmp_path.iterdir() for t in texts(page.read_text()) if len(t) == 1]
    assert sorted(names) == list("ABCDEFGHI")


def test_a_list_in_solved_order_is_not_drawn_in_that_order():
    lines = [f"{n} {100 + n + 1} {n + 4} {100 + n}" for n in range(16)]
    [page] = js.to_sheets(js.loads("\n".join(lines), frame="none", rows=4, columns=4))
    order = [int(t) - 100 for t in texts(page) if re.fullmatch(r"1\d\d", t)]
    assert len(order) == 32 and order[::2] != sorted(order[::2])


def test_a_piece_too_large_for_the_paper_is_refused():
    with pytest.raises(js.JigsawError, match="mm"):
        js.to_sheets(fixture("cat.txt"), size=400)


def test_a_label_stays_text():
    [page] = js.to_sheets(js.loads("<b> & x y", frame=None, rows=1, columns=1))
    assert {"<b>", "&"} <= set(texts(page))


@pytest.mark.parametrize(
    "command",
    [
        ["solve", FIXTURES / "cat.txt"],
        ["export", FIXTURES / "cat.txt"],
        ["cut", FIXTURES / "art" / "cat.txt"],
        ["generate", "--rows", 2, "--columns", 2],
    ],
)
def test_an_svg_file_never_gets_text(command, tmp_path):
    path = tmp_path / "out.svg"
    result = run(*command, "-o", path)
    assert (result.exit_code, path.exists()) == (2, False) or path.read_text().startswith("<svg")


def test_notebooks_get_short_reprs_and_drawings():
    puzzle = fixture("twin-stars.txt")
    for thing in (puzzle, js.solve(puzzle), js.check(puzzle)):
        assert len(repr(thing)) < 120
        assert ElementTree.fromstring(thing._repr_svg_()).tag.endswith("svg")


@pytest.mark.parametrize("question", [js.solve, js.count, js.check, js.best, js.hint])
@pytest.mark.parametrize("given", [FIXTURES / "cat.txt", "1 2 3 4\n"])
def test_a_path_or_a_text_is_sent_to_the_reader(question, given):
    with pytest.raises(TypeError, match=r"load"):
        question(given)
