"""Pages in a real browser: cut out, laid as the key says, and read."""

import re

import numpy as np
import pytest

import jigsaw_sat as js
from tests.helpers import FIXTURES, expected, fixture, run

pytestmark = pytest.mark.filterwarnings("ignore:.*is printed at")

# For each card, each text as it lies on the paper: (words, place from the middle, direction).
TEXTS = """pieces => pieces.map(piece => {
    const outline = piece.lastChild.getBoundingClientRect();
    return [...piece.querySelectorAll('text')].map(text => {
        const {x, y, width, height} = text.getBoundingClientRect(), {a, b} = text.getScreenCTM();
        const across = (x + width / 2 - outline.x) / outline.width - 0.5;
        const down = (y + height / 2 - outline.y) / outline.height - 0.5;
        return [text.textContent, across, down, Math.atan2(b, a)];
    });
})"""
TURNS = """pieces => pieces.map(it => {
    const {a, b} = it.getScreenCTM();
    return Math.round(Math.atan2(b, a) / Math.PI * 2);
})"""
# The left end of each character of a text.
STARTS = "it => [...it.textContent].map((_, n) => it.getExtentOfChar(n).x)"


@pytest.fixture(scope="module")
def opened(browser):
    page = browser.new_page(viewport={"width": 900, "height": 600})

    def make(puzzle, answer=None, **style):
        page.emulate_media(media="null")  # a test may have chosen "print"
        page.set_content(js.to_html(puzzle, answer, **style))
        return page

    return make


def cut_out(page, selector):
    cards = page.locator(selector).evaluate_all(TEXTS)
    return [
        [(words, complex(x, y), np.exp(1j * angle)) for words, x, y, angle in it] for it in cards
    ]


def is_turn_of(card, other):
    def is_same(turn):
        return all(
            any(
                a == b and abs(at * turn - there) < 0.02 > abs(way * turn - its)
                for b, there, its in other
            )
            for a, at, way in card
        )

    return len(card) == len(other) and any(map(is_same, (1, 1j, -1, -1j)))


@pytest.mark.parametrize("name", ["cat.txt", "tiles-3x3.txt", "garden-cards.csv"])
def test_each_card_of_the_key_is_a_printed_card_turned(opened, name):
    puzzle = fixture(name)
    page = opened(puzzle, js.solve(puzzle), size=24)
    loose = cut_out(page, "svg:not(:last-child) .piece")
    assert len(loose) == len(puzzle.pieces) * (2 if puzzle.moves == "flip" else 1)
    for card in cut_out(page, "svg:last-child .piece"):
        loose.remove(next(it for it in loose if is_turn_of(it, card)))


def test_the_laid_picture_has_upright_characters(opened):
    puzzle = fixture("cat.txt")
    page = opened(puzzle, js.solve(puzzle))
    assert set(page.locator("svg:last-child .piece").evaluate_all(TURNS)) == {0}
    assert len(set(page.locator("svg:first-child .piece").evaluate_all(TURNS))) > 2
    first = page.locator("svg:last-child .piece > g").first.text_content()
    assert first == "".join(line[:4] for line in expected("cat.txt")["picture"][:4]).replace(
        " ", ""
    )
    assert js.to_sheets(puzzle) == js.to_sheets(puzzle, js.solve(puzzle))


def test_a_back_is_its_front_in_a_mirror(opened):
    page = opened(fixture("tiles-3x3.txt"))
    faces = cut_out(page, ".folded .piece")
    for front, back in zip(faces[::2], faces[1::2], strict=True):
        for character, at, _ in front[:-1]:  # the last is its name
            assert any(
                character == it and abs(there + at.conjugate()) < 0.03 for it, there, _ in back
            )
    assert len(faces) == 18
    assert "Fold each piece" in page.text_content("body")


@pytest.mark.parametrize("family", ["cards", "tetravex"])
def test_a_shuffled_puzzle_of_few_colours_keeps_its_numbers(family):
    text = js.generate(3, 3, 2, family=family, seed=1)
    assert "as they lie" not in run("draw", input=text).stderr


def test_a_clue_is_printed_even_where_the_numbers_would_tell_the_answer(opened):
    lines = [f"n{n} w{n + 1} n{n + 3} w{n}" for n in range(9)]
    with pytest.warns(js.JigsawWarning, match="listed as they lie"):
        page = opened(js.loads("\n".join(lines), frame="none", fit="equal", pins=["5@2,2:0"]))
    assert page.locator(".piece > text").all_text_contents() == ["↑ 5"]
    words = " ".join(page.locator("svg > text").all_text_contents())
    assert "Clues: 5 in row 2, column 2." in words and "An arrow points to the top." in words


def test_many_clues_are_all_printed_legibly(opened):
    board = js.solve(fixture("framed-12x12.txt"))
    pins = [
        f"{it.number}@{r},{c}" for r, row in enumerate(board.grid, 1) for c, it in enumerate(row, 1)
    ]
    lines = opened(board.puzzle.with_pins(pins[:100])).locator("svg > text")
    assert " ".join(lines.all_text_contents()).count(" in row ") == 100
    assert set(lines.evaluate_all("all => all.map(it => it.getAttribute('font-size'))")) == {"3.2"}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("framed-4x5.txt", "have the same label. A double line lies on the outline."),
        ("garden-cards.csv", "are two halves, such as "),
        ("tetravex-4x4.txt", "An arrow points to the top."),
        ("cat.txt", "show the same characters."),
    ],
)
def test_the_page_states_its_rule(opened, name, words):
    assert words in " ".join(opened(fixture(name)).locator("svg > text").all_text_contents())


def label_lines(opened, words):
    puzzle = js.loads(js.generate(pairs=[(words, "z")]))
    return opened(puzzle).locator(".piece > g > text").filter(has_not_text=re.compile("^z$"))


@pytest.mark.parametrize("words", ["שלום!", "\u202bשלום!\u202c", "مرحبا!"])
def test_the_mark_after_a_word_that_runs_leftwards_is_on_its_left(opened, words):
    line = label_lines(opened, words)
    starts = line.evaluate(STARTS)
    assert line.text_content() == words.strip("\u202b\u202c") and starts[-1] == min(starts)


@pytest.mark.parametrize(
    ("words", "whole"),
    [
        ("she ate about 2 1/2 of the apples", "2 1/2"),
        ("a town of 1 250 000 people", "1 250 000"),
        ("この本はとても安くて1200円です。", "1200円"),
        ("わたしはまいにちほんをよみます。", "す。"),
        ("Comment vous appelez-vous ?", "vous ?"),
        ("the temperature is − 6 degrees", "− 6"),
        ("he is called Louis\xa0XIV of France", "Louis\xa0XIV"),
        ("3x + 12 − 5 = 2x", "3x + 12 − 5 = 2x"),
    ],
)
def test_a_line_is_not_broken_inside(opened, words, whole):
    lines = label_lines(opened, words).all_text_contents()
    assert any(whole in line for line in lines) and (len(lines) > 1) == (words != whole)


def test_all_that_reads_otherwise_upside_down_is_underlined(opened):
    lined = ["<", "−6", "6x", "18", "dun", "9", "٧", "٨", "١٧", "۸", "６"]
    plain = ["7", "8", "x", "cat", "11", "25", "٣", "١", "٤", "۲", "７"]
    page = opened(js.loads(js.generate(pairs=zip(lined, plain, strict=True))))
    assert set(page.locator(".piece > g > [text-decoration]").all_text_contents()) == set(lined)


def test_a_size_is_named_that_makes_the_labels_legible():
    text = js.generate(
        pairs=[("the day after tomorrow, at about noon, if the weather holds", "soon")]
    )
    [size] = re.findall(r"points: --size (\d+) makes it legible", run("draw", input=text).stderr)
    assert "points" not in run("draw", "--size", size, input=text).stderr
    assert "points" in run("draw", "--size", int(size) - 2, input=text).stderr


@pytest.mark.parametrize("size", [4, 0, -1, "nan", 500])
def test_a_size_that_can_not_be_printed(size):
    result = run("draw", FIXTURES / "garden-cards.csv", "--size", size)
    assert (result.exit_code, "a piece must be from 5 to 184 mm" in result.stderr) == (2, True)


@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.slow
def test_pages_fit_inside_a_browsers_own_margins(opened, paper):
    puzzle = fixture("framed-6x6.txt")
    page = opened(puzzle, js.solve(puzzle), paper=paper, title="Class 4")
    page.add_style_tag(content="@page { margin: 19mm 12.7mm }")
    pages = page.locator("body > svg")
    assert page.pdf(format=paper).count(b"/Type /Page\n") == pages.count() > 2
    page.emulate_media(media="print")
    assert pages.first.bounding_box()["width"] / 96 <= (8.27 if paper == "A4" else 8.5) - 0.999


@pytest.mark.parametrize(
    ("words", "rightwards"),
    [
        ("חשבו: 20 ÷ 4", "20 ÷ 4"),
        ("כמה זה 12 - 5?", "12 - 5"),
        ("חצי של 2 1/2", "2 1/2"),
        ("הערך המוחלט של -8", "-8"),
        ("פתרו ? + 3 = 5", "? + 3 = 5"),
        ("הנקודה (3, -4)", "3, -4"),
        ("ناتج 7-2", "7-2"),
        ("שלום it's 2 + 2", "it's 2 + 2"),
        ("שלום \u2066#1, #2\u2069", "#1, #2"),
    ],
)
def test_a_sum_in_leftward_writing_reads_from_the_left(opened, words, rightwards):
    lines = label_lines(opened, words).all()
    [line] = (it for it in lines if rightwards in it.text_content())
    first = line.text_content().index(rightwards)
    starts = line.evaluate(STARTS)[first : first + len(rightwards)]
    assert starts == sorted(starts)


def test_a_list_of_numbers_in_leftward_writing_reads_from_the_right(opened):
    line = label_lines(opened, "סדר 1, 2, 3")
    starts = dict(zip(line.text_content(), line.evaluate(STARTS), strict=True))
    assert starts["3"] < starts["2"] < starts["1"]


POINTS = """texts => texts.map(it => {
    const {a, b} = it.getScreenCTM();
    return it.getAttribute('font-size') * Math.hypot(a, b) * 72 / 96;
})"""


@pytest.mark.parametrize(("pairs", "size", "pages"), [(17, 60, 1), (12, 30, 1), (40, 60, 2)])
def test_the_labels_of_the_answer_are_legible(opened, pairs, size, pages):
    texts = [(f"Schmetterlinge {n}", str(n)) for n in range(pairs)]
    puzzle = js.loads(js.generate(pairs=texts))
    key = opened(puzzle, js.solve(puzzle), size=size).locator("body > svg", has_text="The answer")
    assert (key.count(), key.locator(".piece").count()) == (pages, len(puzzle.pieces))
    assert min(key.locator(".piece > g > text").evaluate_all(POINTS)) >= 8


def test_one_of_several_answers_is_called_that(tmp_path):
    result = run("draw", FIXTURES / "twin-stars.txt", "-o", tmp_path / "s.html")
    page = (tmp_path / "s.html").read_text()
    assert "One of several answers" in page and "The answer" not in page
    assert "one of several solutions" in result.stderr


def test_a_board_with_a_wrong_seam_is_not_called_the_answer():
    puzzle = fixture("mistyped.txt")
    assert "The best board that was found" in js.to_html(puzzle, js.best(puzzle))
