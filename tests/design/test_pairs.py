"""From a list of pairs to a printed puzzle."""

import itertools
import random
import re
from collections import Counter
from xml.etree import ElementTree

import pytest

import jigsaw_sat as js
from jigsaw_sat.design.pair_puzzle import least_size
from tests.helpers import FIXTURES, INPUTS, run

AWKWARD = [
    ("x + 1 = 4", "3"),
    ("1/2", "0.5"),
    ("-3", "minus three"),
    ("0", "zero"),
    ("l'été", "the summer"),
    ("03", "3.0"),
    ("#", "hash"),
    ("cat-head", "cat-tail"),
    ("moves: fixed", "@"),
    ("<script>alert(1)</script>", "a & b"),
    ("Fox", "fox"),
    ("犬", "🐕"),
]
SUMS = FIXTURES / "pairs" / "sums.csv"
WORDS = [(f"word {n}", f"mot {n}") for n in range(30)]


def seams(solution):
    """The two texts of each seam."""
    cells = list(itertools.product(range(solution.rows), range(solution.columns)))
    return Counter(
        frozenset([solution.edges(*cell)[side], solution.edges(*other)[side ^ 2]])
        for cell in cells
        for side, other in ((1, (cell[0], cell[1] + 1)), (2, (cell[0] + 1, cell[1])))
        if other in cells
    )


def boards_on_paper(puzzle, pairs):
    """By brute force: the boards that a pupil could lay, each in all its turns."""
    right = {*pairs, *(pair[::-1] for pair in pairs), ("", "")}
    rows, columns, frame = puzzle.rows, puzzle.columns, puzzle.frame

    def boards(laid, left):
        if not left:
            return 1
        row, column = divmod(len(laid), columns)
        outside = [row == 0, column == columns - 1, row == rows - 1, column == 0]
        return sum(
            boards([*laid, edges], left - {piece})
            for piece in left
            for turns in range(4)
            for edges in [puzzle.pieces[piece].edges[turns:] + puzzle.pieces[piece].edges[:turns]]
            if [edge == frame for edge in edges] == outside
            and (row == 0 or (laid[-columns][2], edges[0]) in right)
            and (column == 0 or (laid[-1][1], edges[3]) in right)
        )

    return boards([], set(range(len(puzzle.pieces))))


def test_any_text_is_a_label_and_each_pair_is_on_one_seam():
    puzzle = js.loads(js.generate(pairs=AWKWARD))
    assert (puzzle.rows, puzzle.columns) == (3, 3)
    assert seams(js.solve(puzzle)) == Counter(map(frozenset, AWKWARD))


@pytest.mark.parametrize("seed", range(12))
def test_shared_answers_and_blank_seams_leave_one_solution(seed):
    rng = random.Random(seed)
    pairs = [(f"sum {n}", str(rng.randrange(6))) for n in range(rng.randrange(6, 13))]
    puzzle = js.loads(js.generate(pairs=pairs, seed=seed))
    assert boards_on_paper(puzzle, pairs) == (4 if puzzle.rows == puzzle.columns else 2)
    assert seams(js.solve(puzzle)).keys() - {frozenset([""])} == set(map(frozenset, pairs))


def test_the_size_is_the_least_that_holds_the_pairs():
    for pairs in range(1, 80):
        sizes = itertools.product(range(1, 82), repeat=2)
        least = min(r * c for r, c in sizes if 2 * r * c - r - c >= pairs)
        rows, columns = least_size(pairs, None, None)
        assert (rows * columns, 2 * rows * columns - rows - columns >= pairs) == (least, True)


def test_it_says_how_many_more_pairs_would_fill_the_board():
    text = "".join(f"{a},{b}\n" for a, b in WORDS[:14])
    result = run("generate", "--pairs", "-", "--rows", 3, "--columns", 4, input=text)
    assert "3 more pairs would fill" in result.stderr
    assert seams(js.solve(js.loads(result.stdout)))[frozenset([""])] == 3
    result = run("generate", "--pairs", "-", "--rows", 2, "--columns", 2, input=text)
    assert (result.exit_code, "holds 4 pairs, and there are 14" in result.stderr) == (2, True)


def test_it_names_the_pairs_that_keep_it_from_being_unique():
    with pytest.raises(js.Undecided, match=r"'even' is in \d+ = even, \d+ = even"):
        js.generate(pairs=[(2 * n, "even") for n in range(24)])


@pytest.mark.parametrize(
    ("file", "flags", "taken", "pairs"),
    [
        (SUMS, [], "a header; if it is a pair, give --no-header", 12),
        (SUMS, ["--no-header"], "a pair; if it is a header, give --header", 13),
        (INPUTS / "word-pairs.csv", [], "a header; if it is a pair, give --no-header", 12),
        (INPUTS / "word-pairs.csv", ["--no-header"], "a pair", 13),
    ],
)
def test_the_first_row(file, flags, taken, pairs):
    result = run("generate", "--pairs", file, *flags)
    assert f"is taken as {taken}" in result.stderr
    assert (
        seams(js.solve(js.loads(result.stdout))) - Counter({frozenset([""]): 9})
    ).total() == pairs


@pytest.mark.parametrize(
    "saved",
    [
        '"yes, please",oui\r\nété,"a ""b"""\r\n"1,5",x\r\n,\r\n'.encode("utf-8-sig"),
        'yes, please;oui;\r\nété;"a ""b""";\r\n1,5;x;\r\n'.encode("cp1252"),
        'yes, please\toui\r\nété\t"a ""b"""\r\n1,5\tx\r\n'.encode("utf-16"),
        '```csv\n"yes, please",oui\nété,"a ""b"""\n"1,5",x\n```\n'.encode(),
        '"yes, please",oui,polite\nété,"a ""b""",\n"1,5",x,\n'.encode(),
        'sep=;\n;"yes,\nplease";oui\n\n;e\u0301te\u0301;"a ""b"""\n;1,5 ;x'.encode(),
    ],
)
def test_the_list_as_spreadsheets_save_it(saved):
    wanted = js.generate(pairs=[("yes, please", "oui"), ("été", 'a "b"'), ("1,5", "x")])
    assert run("generate", "--pairs", "-", input=saved).stdout == wanted


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b\nc\nd,e\n", "line 2: a pair needs 2 cells, and this row has 1 cell"),
        ("a,b\nyes, please,oui\nd,e\n", "Put a text that has a comma in quotes"),
        ("1,cat,chat\n2,dog,chien\n", "this row has 3 cells: '1', 'cat', 'chat'"),
        ("Salt,NaCl\nWater,H2O\nOzone,O3\nMethane,CH4\n", "give --header or --no-header"),
        (f"a,{'b' * 201}\n", "the length of a text in pair 1"),
    ],
)
def test_a_bad_row_is_named(text, words):
    result = run("generate", "--pairs", "-", input=text)
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_the_page_has_no_colour_that_would_give_a_pair_away():
    puzzle = js.loads(js.generate(pairs=WORDS[:12]))
    fills = [set(re.findall('fill="(.*?)"', js.to_sheets(puzzle, plain=it)[0])) for it in (None, 0)]
    assert (fills[0] <= {"#ffffff", "none"}, len(fills[1]) > 8) == (True, True)


def test_a_word_and_its_translation_are_no_header():
    result = run("generate", "--pairs", "-", input="cat,chat\ndog,chien\ncow,vache\nhen,poule\n")
    assert "'cat' and 'chat', is taken as a pair" in result.stderr


def test_each_list_has_a_key_of_its_own():
    def key(pairs):
        board = js.solve(js.loads(js.generate(pairs=pairs)))
        return sorted(sorted(it.number for it in row) for row in board.grid)

    assert key(WORDS[:17]) == key(WORDS[:17]) != key(WORDS[1:18])


def test_a_six_is_underlined_and_a_seven_is_not():
    [page] = js.to_sheets(js.loads(js.generate(pairs=[("6", "69"), ("7", "19")])))
    lined = {it.text for it in ElementTree.fromstring(page).iter() if it.get("text-decoration")}
    assert lined == {"6", "69", "19"}


# For each text of a piece: how far its corners reach out of its edge's triangle, in units.
OVERHANGS = """() => [...document.querySelectorAll('.piece > g > text')].map(text => {
    const {x, y, width, height} = text.getBBox();
    return Math.max(-y, y + height - x, y + height - (100 - x - width));
})"""


@pytest.mark.parametrize(("paper", "size"), [("a4", (595, 842)), ("letter", (612, 792))])
@pytest.mark.slow
def test_the_pages_print_at_true_size_with_the_answer_last(browser, tmp_path, write, paper, size):
    long = [("the day after tomorrow, at noon", "Donaudampfschifffahrtsgesellschaft WWW")]
    puzzle = write("puzzle.json", js.generate(pairs=AWKWARD + long + WORDS[:11]))
    title = "<i>Class 4</i> & co"
    flags = ["--paper", paper, "--size", 60, "--title", title]
    assert run("draw", puzzle, "-o", tmp_path / "s.html", *flags).exit_code == 0
    page = browser.new_page()
    page.goto((tmp_path / "s.html").as_uri())
    assert (page.title(), page.locator("script, i").count()) == (title, 0)
    printed = page.locator("body > svg")
    assert [it.locator(".piece").count() for it in printed.all()] == [9, 7, 16]
    assert all(title in it.text_content() for it in printed.all())
    assert "The answer" in printed.last.text_content()
    outline = page.locator(".piece > rect").last.evaluate("it => it.getBBox().width")
    scale = page.locator(".piece").first.evaluate("it => it.getScreenCTM().a")
    assert outline * scale / 96 * 25.4 == pytest.approx(60, abs=0.05)
    assert max(page.evaluate(OVERHANGS)) <= 0
    boxes = re.findall(rb"/MediaBox \[0 0 (\S+) (\S+)\]", page.pdf(prefer_css_page_size=True))
    assert [tuple(map(float, box)) for box in boxes] == [pytest.approx(size, abs=1)] * 3


def test_patterns_print_as_lines_and_not_as_bitmaps(browser):
    puzzle = js.load(FIXTURES / "garden-cards.csv")
    page = browser.new_page()
    page.set_content(js.to_html(puzzle, js.solve(puzzle)))
    assert page.locator("use").count() > 20
    assert b"/Subtype /Image" not in page.pdf(prefer_css_page_size=True)


def test_an_impossible_puzzle_is_drawn_without_an_answer(tmp_path):
    result = run("draw", FIXTURES / "mistyped.txt", "-o", tmp_path / "s.html")
    assert "no answer page" in result.stderr
    assert (tmp_path / "s.html").read_text().count("<svg") == 1


def pairs_from(text, *flags):
    result = run("generate", "--pairs", "-", *flags, input=text)
    assert result.exit_code == 0, result.stderr
    return seams(js.solve(js.loads(result.stdout))).keys() - {frozenset([""])}


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ((INPUTS / "pairs-with-semicolons.csv").read_text(), ("to go", "gehen; fahren")),
        (
            "to go,gehen; fahren; laufen\nto say,sagen; reden; sprechen",
            ("to say", "sagen; reden; sprechen"),
        ),
        ('to go,"gehen;fahren"\nto say,"sagen;reden"', ("to go", "gehen;fahren")),
        ("to go, to walk;gehen\nto say, to tell;sagen", ("to go, to walk", "gehen")),
        ("3/2;1,5\n5/2;2,5", ("3/2", "1,5")),
        ("sep=,\nto go,gehen;fahren\nto say,sagen;reden", ("to go", "gehen;fahren")),
    ],
)
def test_punctuation_is_not_taken_for_the_delimiter(text, first):
    assert frozenset(first) in pairs_from(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("to go,gehen;fahren\nto say,sagen;reden", "'to go,gehen' and 'fahren', or 'to go' and"),
        ("1,dog,Hund\n2,cat,\n3,cow,Kuh\n4,hen,Huhn", "the column that numbers the rows"),
        ("1.,dog,Hund\n2.,cat,\n3.,cow,\n4.,hen,", "the column that numbers the rows"),
        ("pet,dog,Hund\npet,cat,\nfarm,cow,Kuh\nfarm,hen,Huhn", "this row has 3 cells"),
        ("Animal,Sound\ndog,woof\ncat,miaow\ncow,moo", "may be a header"),
        ("New word,What it means\nDog,Hund\nCat,Katze\nCow,Kuh\nHen,Huhn", "may be a header"),
    ],
)
def test_a_list_that_may_be_misread_is_refused(text, words):
    result = run("generate", "--pairs", "-", input=text)
    assert (result.exit_code, words in result.stderr) == (2, True)


@pytest.mark.parametrize(
    "header",
    [
        "English word,German word",
        "Question:,Answer:",
        "Tier:,Name:",
        "Side A,Side B",
        "Слово,Перевод",
    ],
)
def test_a_header_is_no_pair(header):
    pairs = [("dog", "Hund"), ("cat", "Katze"), ("cow", "Kuh"), ("hen", "Huhn")]
    text = "\n".join([header, *map(",".join, pairs)])
    assert pairs_from(text) == {*map(frozenset, pairs)}


def test_questions_that_have_a_header_word_are_pairs():
    pairs = [(f"capital of {it}", it[::-1]) for it in ("france", "spain", "peru", "chad")]
    assert len(pairs_from("\n".join(map(",".join, pairs)))) == 4


@pytest.mark.filterwarnings("ignore:the pieces are listed")
def test_isolates_are_kept_and_make_no_second_label():
    isolated = "\u2067DNA הוא\u2069"
    puzzle = js.loads(js.generate(pairs=[("a", "DNA הוא"), ("b", isolated), ("c", "d")]))
    assert sorted(puzzle.fit.mates(isolated)) == ["a", "b"]
    assert js.to_sheets(puzzle)[0].count(isolated) == 2
