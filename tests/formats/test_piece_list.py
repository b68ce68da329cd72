import pytest

import jigsaw_sat as js
from tests.helpers import run

PIECES = [
    ("0", "1", "2", "0"),
    ("0", "0", "3", "-1"),
    ("-2", "4", "0", "0"),
    ("-3", "0", "0", "-4"),
]


def lines(form="{} {} {} {}"):
    return "".join(form.format(*piece, n=n) + "\n" for n, piece in enumerate(PIECES, 1))


def edges(text, **rules):
    return [piece.edges for piece in js.loads(text, **rules).pieces]


@pytest.mark.parametrize(
    "text",
    [
        lines(),
        "2\n" + lines(),
        "```text\n" + lines() + "```\n",
        "2 2\n" + lines("{}\t{}\t\t{}\t{}"),
        "2x2\n" + lines("{};{};{};{};"),
        "2,2,,\n" + lines("{}, {}, {}, {}") + ",,,\n",
        "sep=;\n" + lines('"{}";"{}";"{}";"{}"'),
        lines('"{} {} {} {}"'),
        lines("[{}, {}, {}, {}],"),
        lines("('{}', '{}', '{}', '{}')"),
        lines("“{}” “{}” “{}” “{}”"),
        lines("{}, {} {}; {}"),
        lines("{}.0 {}.0 {}.0 {}.0"),
        lines("{}\u00a0{}\u00a0{}\u00a0{}"),
        lines().replace("-", "\u2212"),
        lines().replace("0", "00").replace(" 1", " +1"),
        lines("\n  {} {} {} {}  # note\n"),
        "# a comment\nc another one\nc with three words\n" + lines(),
        "My first puzzle\n" + lines(),
        "A title of four\n" + lines(),
        "Owen\n2 2\n" + lines(),
        "Title: 4 tiles\n=====\n" + lines(),
        lines("{n}: {} {} {} {}"),
        "N E S W\n" + lines(),
        lines("Card {n}: {}, {}, {}, {}"),
        "#,Top,Bottom,Right,Left\n" + lines("{n},{0},{2},{1},{3}"),
        "| # | N | E | S | W |\n|---|:-:|---|---|---|\n" + lines("| {n} | {} | {} | {} | {} |"),
        lines().replace("0 0", "0 -0"),
        "Puzzle 1,,,,\n,,,,\nid,TOP,Right,bottom,LEFT\n" + lines("{n},{},{},{},{}"),
        "Left;Top;Bottom;Right;Notes\n" + lines("{3};{0};{2};{1};a b"),
        '"","North edge","East edge","South edge","West edge"\n' + lines("{n},{},{},{},{}"),
        "EDGE ORDER: NSWE\nMoves = Turn\n" + lines("{0} {2} {3} {1}"),
        lines("{0} {2} {3} {1}"),
    ],
)
def test_ways_to_write_the_same_pieces(text):
    assert edges(text) == PIECES


def test_what_was_assumed_is_one_line_on_stderr():
    assert run("solve", input=lines("{0} {2} {3} {1}")).stderr == (
        "<stdin>: assumed 2 rows and 2 columns, frame 0, "
        "edge order nswe, moves turn, fit opposite\n"
    )
    stated = "frame: 0\nmoves: turn\nfit: opposite\nN E S W\n2\n"
    assert run("solve", input=stated + lines()).stderr == ""


@pytest.mark.parametrize(
    ("header", "flags", "arguments"),
    [
        ("rows: 1", ["--rows", "1"], {"rows": 1}),
        ("columns: 1", ["--columns", "1"], {"columns": 1}),
        ("edge-order: wnes", ["--edge-order", "wnes"], {"edge_order": "wnes"}),
        ("frame: a", ["--frame", "a"], {"frame": "a"}),
        ("moves: flip", ["--moves", "flip"], {"moves": "flip"}),
        ("fit: opposite", ["--fit", "opposite"], {"fit": "opposite"}),
        (
            "pair: a=b\npair: c=c",
            ["--pair", "a=b", "--pair", "c=c"],
            {"pairs": [("a", "b"), "c=c"]},
        ),
        ("pin: 2@1,2:3", ["--pin", "2@1,2:3"], {"pins": [js.Pin(2, 1, 2, 3)]}),
    ],
)
def test_each_rule_is_a_header_a_flag_and_an_argument(header, flags, arguments):
    text = "abcd\nabdc\nbacd\nbadc\n"
    wanted = js.dumps(js.loads(f"{header}\n{text}"))
    assert wanted != js.dumps(js.loads(text))
    assert run("convert", *flags, input=text).stdout == wanted
    assert js.dumps(js.loads(text, **arguments)) == wanted
    assert js.dumps(js.Puzzle.from_labels(text.split(), **arguments)) == wanted


def test_the_flag_wins():
    puzzle = js.loads(
        "moves: flip\npair: 1=2\nN E S W\n2 2\n" + lines(),
        moves="fixed",
        fit="equal",
        rows=1,
        frame="none",
    )
    assert (puzzle.moves, puzzle.fit.name, puzzle.rows, puzzle.columns) == ("fixed", "equal", 1, 4)


def test_lines_that_read_two_ways():
    three = "a b d d\nb a d a\nd d a b\n"
    assert len(edges("c a b d\n" + three)) == 4
    assert edges("c a b d\n" + three + "a a a a\n")[0] == tuple("abdd")
    assert len(edges("c my own puzzle\nc a b d\n" + three)) == 4
    assert edges("1000\n1111\n1111\n1111\n", frame="none")[0] == tuple("1000")
    assert len(edges("0002\n1111\n1111\n1111\n1111\n")) == 4
    assert edges("n e s w\ne n w s\nw w e e\ns s n n\n")[0] == tuple("nesw")
    with pytest.raises(js.InvalidPuzzle, match="line 1: this line can be read as a piece or not"):
        js.loads("c a b d\n" + three, rows=1)


@pytest.mark.parametrize(("one", "other"), [("Red", "red"), ("bee head", "bee tail"), ("BH", "BT")])
def test_even_one_name_can_come_in_halves(one, other):
    result = run("solve", input=f"{one},{other},{one},{other}\n" * 4)
    assert f"(so '{one}' fits '{other}')" in result.stderr


def test_minus_zero_is_the_other_half_of_zero_where_there_is_no_frame():
    fit = js.loads("+0 -0 +1 -1", frame="none").fit
    assert (fit.fits("0", "-0"), fit.fits("0", "0")) == (True, False)


def test_names_and_halves():
    puzzle = js.loads("ID,Top,Right,Bottom,Left\nred one,a/x,big b/x,a/y,big b/y\n")
    assert (puzzle.pieces[0].name, puzzle.pieces[0].edges[1]) == ("red one", "big b/x")
    assert puzzle.fit.fits("a/x", "a/y")
    assert not puzzle.fit.fits("a/x", "a/x")
    assert not puzzle.fit.fits("a/x", "big b/y")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "line 1: the file is empty"),
        ("# nothing\n", "there are no pieces"),
        ("1 2 3\n" + lines(), "line 1: a piece has 4 labels, but this line has 3"),
        ("a b d\na b d d\n", "line 1: a piece has 4 labels"),
        (lines() + "1,,2,3\n", "line 5: a piece has 4 labels, but this line has 3"),
        (lines("7 {} {} {} {}"), "line 1: a piece has 4 labels, but this line has 5"),
        ("ID,N,E,S,W\n1,2,3,4\n", "line 2: expected 5 fields, but found 4"),
        ("ID,Top,Right,Bottom\n" + lines(), "line 1: this header row has no column for the left"),
        ("My Scramble Squares set\n" + "a/x b/y b/x a/y\n" * 8, "look for a missing piece"),
        (
            "N,E,S,W\nred head,red tail,red head,\n",
            "line 2: a piece has 4 labels, but this line has 3",
        ),
        ("3 2\n" + lines(), "line 1: the size line promises 3 columns and 2 rows, so 6 pieces"),
        ("999999999 999999999\n" + lines(), "line 1: the size line promises"),
        ("1111\n" * 6, "Give rows= or columns="),
        ("0111\n" * 4, "give frame=0 .* or frame='none'"),
        ("frame: x\n" + lines(), "no edge has that label"),
        ("move: fixed\n" + lines(), "line 1: there is no rule 'move'"),
        ("moves: slide\n" + lines(), "line 1: moves must be fixed, turn or flip"),
        ("moves: flip\nmoves: turn\n" + lines(), "line 2: moves is given twice"),
        ("edge-order: nnsw\n" + lines(), "line 1: .* once each"),
        ("pin: 1@1\n" + lines(), "line 1: the pin '1@1' is not PIECE@ROW,COLUMN"),
        ("pin: 5@1,1\n" + lines(), "names piece 5, not one of 1 to 4"),
        ("pin: 1@1,1:0f\n" + lines(), "as moves='turn' forbids"),
        ("a/x a/y a/x a/y\n" * 3 + "a/x a/y a/x a/z\n", "line 4: 'a' has 3 halves"),
        (b"PK\x03\x04\x14\x00\x00\x00", "save a spreadsheet as CSV"),
    ],
)
def test_bad_files(text, cause):
    with pytest.raises(js.InvalidPuzzle, match=cause):
        js.loads(text)
