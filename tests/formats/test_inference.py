"""The reading that a file shows: halves, capitals, typos, frames and shapes."""

import json
import random
import re
import threading
import warnings

import pytest

import jigsaw_sat as js
from tests.helpers import INPUTS, planted_text, run, run_json, three

NAMES = ["fox", "owl", "bee", "frog", "newt", "hare", "mole", "wren"]
# How each spells the two halves of a name and its number, and the value of --halves.
SPELLINGS = {
    "dash": ("{name}-head", "{name}-tail", "head,tail"),
    "space": ("{name} top", "{name} bottom", "top,bottom"),
    "underscore": ("{name}_l", "{name}_r", "l,r"),
    "digit": ("{name}1", "{name}2", "1,2"),
    "after a digit": ("{n}a", "{n}b", "a,b"),
    "numbers": ("{n}_0", "{n}_1", "0,1"),
    "run together": ("{name}kopf", "{name}fuss", "kopf,fuss"),
    "in front": ("U{name}", "D{name}", "U,D"),
    "in front of a digit": ("x{n}", "y{n}", "x,y"),
    "slash in front": ("head/{name}", "tail/{name}", "head,tail"),
    "word in front": ("upper {name}", "lower {name}", "upper,lower"),
    "prime": ("{name}", "{name}'", ",'"),
    "case": ("{Name}", "{name}", "case"),
    "initials": ("{N}H", "{N}T", "H,T"),
}


def cards(seed, size=3, colours=4):
    text = js.generate(size, size, colours, family="cards", seed=seed)
    return [[int(label) for label in line.split()] for line in text.splitlines()[2:]]


def framed_cards(seed):
    """A framed board whose seams each have a label and its negative."""
    rng, size = random.Random(seed), 4
    edges = [[0] * 4 for _ in range(size**2)]
    for cell in range(size**2):
        for side, step, is_inside in ((1, 1, (cell + 1) % size), (2, size, cell < size**2 - size)):
            if is_inside:
                edges[cell][side] = rng.randint(1, 4) * rng.choice((1, -1))
                edges[cell + step][side ^ 2] = -edges[cell][side]
    return rng.sample(edges, len(edges))


def spelt(pieces, spelling, between=", "):
    def label(number):
        name = NAMES[abs(number) - 1]
        form = SPELLINGS[spelling][number < 0]
        words = {"name": name, "Name": name.title(), "N": "ABCDEFGH"[abs(number) - 1]}
        return form.format(n=abs(number), **words) if number else "0"

    return "".join(between.join(map(label, piece)) + "\n" for piece in pieces)


def counted(puzzle):
    return three(js.count(puzzle, jobs=1))


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("make", [cards, framed_cards])
def test_halves_need_no_flag_and_the_flag_says_the_same(make, spelling):
    for seed in range(6):
        pieces = make(seed)
        text, wanted = spelt(pieces, spelling), counted(js.Puzzle.from_labels(pieces))
        puzzle = js.loads(text)
        assert (counted(puzzle), puzzle.source.assumptions[-1].split()[0]) == (wanted, "halves")
        assert js.dumps(js.loads(text, halves=SPELLINGS[spelling][2])) == js.dumps(puzzle)
        assert js.loads(text, fit="equal").fit.name == "equal"


@pytest.mark.filterwarnings("ignore:.*has no mate")
@pytest.mark.parametrize("spelling", ["dash", "underscore", "digit", "run together", "prime"])
@pytest.mark.parametrize("make", [cards, framed_cards])
def test_a_phone_capitalises_each_line(make, spelling):
    for seed in range(4):
        text = spelt(make(seed), spelling, " ")
        typed = re.sub("(?m)^.", lambda first: first[0].upper(), text)
        assert js.dumps(js.loads(typed)) == js.dumps(js.loads(text))
        kept = js.loads(typed, exact_case=True, fit="equal").pieces
        assert [" ".join(piece.edges) for piece in kept] == typed.splitlines()


def test_a_stray_capital_is_named_in_the_assumptions():
    file = INPUTS / "one-stray-capital.txt"
    assert "'Fox/head' is 'fox/head'" in run_json("count", file)["assumptions"]
    assert run_json("count", file, "--exact-case")["solutions"] == 1


@pytest.mark.parametrize(
    "labels",
    [
        "a A b B c C d D",
        "a b c d e f A B",
        "11 12 21 22 31 32 41 42",
        "1.1 1.2 2.1 2.2 3.1 3.2 4.1 4.2",
        "c1 c2 c3 c4 c5 c6 c7 c8",
        "a1 a2 a3 a4 b1 b2 b3 b4",
        "red Red blue green gold gray black white",
        "#f00 #f0f #0f0 #0ff #00f #ff0 #fff #000",
    ],
)
def test_plain_colours_in_a_frame_stay_plain(labels):
    spelling = dict(zip(map(str, range(9)), ["0", *labels.split()], strict=True))
    for seed in range(1, 13):
        numbered = planted_text(4 + seed % 3, 5, 3, seed).split("\n", 1)[1]
        puzzle = js.loads(re.sub("[0-9]", lambda digit: spelling[digit[0]], numbered))
        wanted = [tuple(map(spelling.get, piece.edges)) for piece in js.loads(numbered).pieces]
        assert (puzzle.fit.name, [piece.edges for piece in puzzle.pieces]) == ("equal", wanted)


@pytest.mark.parametrize("labels", ["red blue black gold", "11 12 21 22", "c1 c2 c3 c4", "a b c d"])
def test_plain_colours_without_a_frame_stay_plain(labels):
    spelling = dict(enumerate(labels.split(), 1))
    pieces = [[spelling[abs(label)] for label in piece] for piece in cards(1)]
    assert js.Puzzle.from_labels(pieces).fit.name == "equal"


def test_two_likely_readings_are_refused_with_the_flag_for_each():
    spelling = {1: "red-cat", -1: "red-dog", 2: "blue-cat", -2: "blue-dog"}
    pieces = cards(1, colours=2)
    text = "".join(" ".join(map(spelling.get, piece)) + "\n" for piece in pieces)
    result = run("count", input=text)
    assert result.exit_code == 2
    assert "--halves cat,dog or --halves blue,red" in result.stderr
    assert counted(js.loads(text, halves="cat,dog")) == counted(js.Puzzle.from_labels(pieces))
    assert js.loads(spelt(pieces, "dash")).fit.fits("fox-head", "fox-tail")
    framed = "0 a1 a1 0\n0 0 a1 a1\na2 a2 0 0\na2 0 0 a2\n"
    assert "--halves 1,2 or --fit equal" in run("count", input=framed).stderr


def has_board(text, **rules):
    return js.count(js.loads(text, **rules), limit=1, jobs=1).solutions > 0


@pytest.mark.parametrize("make", [cards, framed_cards])
def test_words_that_may_be_halves_are_read_in_the_way_that_has_a_board(make):
    def word(number):
        return f"{NAMES[abs(number) - 1]}-{'star' if number < 0 else 'moon'}" if number else "0"

    seen = set()
    for seed in range(12):
        plain = js.generate(3, 3, 8, family="tetravex", seed=seed).splitlines()[-9:]
        plain = [[(int(n) + 1) // 2 * (-1) ** int(n) for n in line.split()] for line in plain]
        for pieces in (make(seed), plain):
            text = "".join(" ".join(map(word, piece)) + "\n" for piece in pieces)
            seen.add(ways := (has_board(text, fit="equal"), has_board(text, halves="moon,star")))
            if all(ways):
                with pytest.raises(js.InvalidPuzzle, match="halves='moon,star' or fit='equal'"):
                    js.loads(text)
            else:
                assert js.loads(text).fit.name == ("equal" if ways[0] else "pairs")
    assert {(True, False), (False, True)} <= seen


@pytest.mark.parametrize("other", ["03", "+3", "3.0"])
def test_two_spellings_are_one_label_if_the_file_has_no_board_otherwise(other):
    text = planted_text(5, 4, 3).split("\n", 1)[1]
    mixed = re.sub("(?<= )3", other, text, count=3)
    puzzle = js.loads(mixed)
    assert js.dumps(puzzle) == js.dumps(js.loads(text))
    assert f"'{other}' is '3'" in puzzle.source.assumptions


def test_labels_that_are_all_padded_are_read_plainly():
    text = planted_text(4, 4, 3).split("\n", 1)[1]
    padded = re.sub("[0-9]", r"0\g<0>", text)
    for rules in ({}, {"frame": "00"}, {"frame": 0}):
        assert js.dumps(js.loads(padded, **rules)) == js.dumps(js.loads(text))


@pytest.mark.parametrize("seed", range(1, 7))
def test_a_framed_board_with_a_typo_is_not_advised_to_drop_its_frame(seed):
    lines = planted_text(4, 2, 1, seed).splitlines()
    place = next(n for n, line in enumerate(lines) if line.count("0") == 1)
    edges = lines[place].split()
    moved = " ".join([edges[1], edges[0], *edges[2:]] if "0" in edges[:2] else edges[::-1])
    for typo in (moved, lines[place].replace("0", "2"), lines[place].replace("2", "3")):
        result = run("solve", input="\n".join([*lines[:place], typo, *lines[place + 1 :]]))
        assert "--frame none" not in result.stderr


@pytest.mark.parametrize("command", ["solve", "check"])
def test_a_likely_typo_is_named_first(command):
    said = run(command, INPUTS / "misspelt-label.txt").output.splitlines()
    words = "'hrose/head' on piece 7 (line 7), left, has no mate, and may be 'horse/head'"
    assert said[0] == f"warning: {words}"
    assert any(line.startswith(f"impossible: {words}") for line in said)
    result = run(command, INPUTS / "misspelt-yet-solvable.txt")
    assert (result.exit_code, "may be 'fox/head'" in result.stderr.splitlines()[0]) == (0, True)


def test_the_typo_leads_a_few_repairs():
    with pytest.warns(js.JigsawWarning, match="may be 'horse/head'"):
        repairs = js.check(js.load(INPUTS / "misspelt-label.txt")).repairs
    assert repairs[0].startswith("piece 7 (line 7), left: 'hrose/head' to 'horse/head'")
    assert len(repairs) <= 5


@pytest.mark.parametrize("slip", ["fxo-head", "fo-head", "foxx-head", "fix-head", "fox-haed"])
def test_each_kind_of_slip(slip):
    text = spelt(cards(2), "dash").replace("fox-head", slip, 1)
    with pytest.warns(js.JigsawWarning, match=f"'{slip}' .* may be 'fox-head'"):
        assert js.loads(text).fit.fits("owl-head", "owl-tail")


def test_single_labels_that_are_alike_are_no_typos():
    pieces = [[f"edge{n}{side}" for side in range(3)] + ["edge99"] for n in range(4)]
    with warnings.catch_warnings(action="error"):
        assert js.Puzzle.from_labels(pieces).source.typos == ()


@pytest.mark.parametrize("frame", ["9", "grey", "-1", "*"])
@pytest.mark.parametrize("has_zero", [True, False])
def test_the_frame_may_be_any_label(frame, has_zero):
    numbered = js.generate(3, 5, 5, seed=1).split("\n", 1)[1]
    other = {"0": frame, "1": "0" if has_zero else "1"}
    puzzle = js.loads(re.sub("[01]", lambda digit: other[digit[0]], numbered))
    assert (puzzle.frame, counted(puzzle)) == (frame, counted(js.loads(numbered)))


@pytest.mark.parametrize("size", ["", "2 3\n", "3 2\n"])
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 3, 1)])
def test_pieces_that_can_not_turn_show_the_shape(size, order):
    pieces = ["0 a b 0", "0 0 c a", "b d e 0", "c 0 f d", "e g 0 0", "f 0 0 g"]
    text = size + "".join(" ".join(p.split()[side] for side in order) + "\n" for p in pieces)
    solution = js.solve(js.loads(text, moves="fixed"))
    assert (solution.rows, solution.columns) == (3, 2)


def test_advice_for_tetravex_works_when_followed():
    file = INPUTS / "tetravex-in-another-order.txt"
    for given in ([], ["--family", "tetravex"]):
        said = run("solve", file, *given).stderr
        [advice] = re.findall("with (--.*) there is a solution", said)
        assert "--family" in [*given, *advice.split()]
        assert run_json("count", file, *given, *advice.split())["solutions"] == 1
    assert "--family tetravex" in run("solve", INPUTS / "packed-two-by-two.txt").stderr


def test_advice_in_python_is_in_its_words(monkeypatch):
    monkeypatch.setattr("jigsaw_sat.support.tuning.MISTAKE_SECONDS", 200)
    with pytest.raises(js.InvalidPuzzle, match=r"frame=0 if .* or frame='none' if"):
        js.loads("0111\n" * 4)
    with pytest.raises(js.Impossible, match="with rows=2, columns=4 there is a solution"):
        js.solve(js.load(INPUTS / "rows-first.txt", family="tetravex"))
    stop = threading.Event()
    with pytest.raises(js.Undecided, match="`best` finds"):
        js.solve(js.loads(planted_text(16, 17, 5)), stop=stop, progress=lambda _: stop.set())


def comment_out_numbers(text, said):
    assert "start each line of them with # and a space" in said
    return re.sub("(?m)^([0-9]+)$", r"# \1", text)


def add_the_header(text, said):
    return re.search(r"such as ([\w,]+)", said)[1] + "\n" + text


def write_with_spaces(text, said):
    assert "as in '1 3 0 1'" in said
    return re.sub("(?m)^[0-9]=(.*)", lambda line: line[1].replace("-", " "), text)


@pytest.mark.parametrize(
    ("name", "follow", "pattern"),
    [
        ("numbers-above-the-pieces.txt", comment_out_numbers, r"(\d) (\d) (\d) (\d)"),
        ("columns-after-the-sides.csv", add_the_header, r"(\d),(\d),(\d),(\d),0,0,0"),
        ("sections-and-dashes.ini", write_with_spaces, r"=(\d)-(\d)-(\d)-(\d)"),
    ],
)
def test_a_refusal_shows_what_to_write(name, follow, pattern):
    text = (INPUTS / name).read_text()
    refused = run("convert", input=text)
    assert refused.exit_code == 2
    rules = "frame: none\n" if name.endswith("ini") else ""  # its 0 is a label like the others
    mended = json.loads(run("convert", input=rules + follow(text, refused.stderr)).stdout)
    assert [tuple(piece["edges"]) for piece in mended["pieces"]] == re.findall(pattern, text)
