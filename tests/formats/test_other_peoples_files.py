"""Files in the forms that people bring. The answers in inputs/expected.tsv are by brute force."""

import csv
import itertools
import json

import pytest

import jigsaw_sat as js
from jigsaw_sat.model import puzzle as puzzle_module
from jigsaw_sat.support.geometry import SIDE_NAMES
from tests.helpers import CORPUS, FIXTURES, INPUTS, needs_corpus, planted_text, run, run_json, three

with open(INPUTS / "expected.tsv") as file:
    ROWS = [row for row in csv.DictReader(file, delimiter="\t") if row["solutions"]]
PIECES = json.loads((INPUTS / "nested-lists.json").read_text())["pieces"]
EDGES = [tuple(map(str, piece)) for piece in PIECES]


def each(form, between="\n"):
    return between.join(form.format(*piece, n=n) for n, piece in enumerate(PIECES, 1))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_the_counts(row):
    found = run_json("count", INPUTS / row["file"], *row["flags"].split())
    names = ("solutions", "boards", "arrangements")
    assert [found[name] for name in names] == [int(row[name]) for name in names]
    assert found["exact"]


@pytest.mark.parametrize(
    ("name", "flags", "code", "words"),
    [
        ("north-south-west-east.txt", "", 4, "edge order nswe"),
        ("tetravex.txt", "", 4, "ambiguous"),
        ("several-puzzles.txt", "", 2, "line 7: the file holds 2 puzzles: give --puzzle 1"),
        ("several-puzzles.txt", "--puzzle 3", 2, "from 1 to 2"),
        ("tetravex.txt", "--puzzle 2", 2, "holds 1 puzzle"),
        ("halves-by-letter.txt", "", 4, "halves H,T (so 'catH' fits 'catT')"),
        ("halves-by-case.txt", "", 4, "halves case (so 'A' fits 'a')"),
        ("rows-first.txt", "--family tetravex", 3, "with --rows 2 --columns 4 there is a solution"),
        ("zero-is-a-label.txt", "", 3, "with --frame none there is a solution"),
        ("colours-and-shapes.txt", "", 2, "with --halves circle,star or --fit equal"),
        ("capitals-that-matter.txt", "", 0, "'turkey' is not 'Turkey'"),
        ("two-spare-pieces.txt", "", 2, "--spare"),
        ("one-lost-piece.txt", "", 2, "--missing"),
        ("header-of-four-numbers.txt", "", 2, "line 1: is this line a header?"),
        ("tetravex.txt", "--moves flip --moves turn", 2, "--moves is given twice"),
    ],
)
def test_what_is_said_without_the_right_flag(name, flags, code, words):
    result = run("check", INPUTS / name, *flags.split())
    assert (code in (None, result.exit_code), words in result.output) == (True, True)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(PIECES),
        json.dumps(PIECES, indent=2),
        json.dumps({"version": "2.1", "colours": ["blue", "gold"], "data": {"tiles": PIECES}}),
        json.dumps({"rows": 3, "cols": 3, "cards": [PIECES[:3], PIECES[3:6], PIECES[6:]]}),
        json.dumps([{"id": n, "edges": piece} for n, piece in enumerate(PIECES)]),
        json.dumps(
            [
                dict(zip(("left", "top", "right", "down"), p[3:] + p[:3], strict=True))
                for p in PIECES
            ]
        ),
        json.dumps({f"p{n}": piece for n, piece in enumerate(PIECES)}),
        json.dumps(["".join(piece) for piece in EDGES]),
        repr(EDGES),
        repr([list(piece) for piece in EDGES]),
        "[\n" + each("  [{}, {}, {}, {}],  # piece {n}") + "\n]",
        "import numpy as np\nN = 3\n    \nTILES: list = np.array(["
        + each("[{},{},{},{}]", ",")
        + "])",
        "GREY = 0\ncards = (\n"
        + each("Card({}, {}, {}, {}),").replace("0", "GREY")
        + ")\nprint(cards)",
        "n = 3; /* rows */ t = array2d(1..9, 1..4, [" + each("{},{},{},{}", ",\n") + "]);",
        "t = [| " + each("{}, {}, {}, {}", " | ") + " |]; % done",
        "0\n" + each("{} {} {} {}  "),
        each("{}{}{}{}", " "),
        "1\n3\n" + each("{} {} {} {}") + "\n0\n",
        "ID,N,E,S,W\n#10,1,2,3,4\n" + each("#{n},{},{},{},{}").replace("#", ""),
        "ID,N,E,S,W\n" + each("#{n},{},{},{},{}"),
        "N,E,S,W,Name,Notes\n" + each('{},{},{},{},Card #{n},"a; b; c; d; e;\n# f, g"'),
        "Name Top Right Bottom Left\n" + each("C {} {} {} {}") + "\nc the very last line",
        "#0 1 2 3\n" + each("{} {} {} {} #{n}"),
        "3,3 # size\n" + each("{},{},{},{} # a, b"),
        "int t[9][4] = { // all of them\n" + each("{{{}, {}, {}, {}}}, /* {n} */") + "\n};",
        "{" + each("{{{},{},{},{}}}", ",") + "}",
        "#define N 9\nconst tile t[N] = {\n" + each("  {{ {{ {}, {}, {}, {} }} }},") + "\n};",
        "class P {\n  static final int SIDE = 3;\n  int[][] tiles = new int[][] {\n"
        + each("    new int[] {{{}, {}, {}, {}}},")
        + "\n  };\n  int[] dx = {0, 1, 0, -1};\n}",
        "std::vector<Tile> tiles{\n" + each("  Tile{{{}, {}, {}, {}}},") + "\n};",
        "const tiles = [\n" + each("  {{top: {}, right: {}, bottom: {}, left: {}}},") + "\n];",
        "tiles := [][4]int{\n" + each("\t{{{}, {}, {}, {}}},") + "\n}",
        each("tiles[{n}] = new Tile({}, {}, {}, {});"),
        "List<Card> deck = new ArrayList<>();\n" + each("deck.add(new Card({}, {}, {}, {}));"),
        each('Tile t{n} = new Tile("t{n}", new int[]{{{}, {}, {}, {}}});'),
        each("p{n} = [{}, {}, {}, {}]"),
        each("tiles.append(({}, {}, {}, {}))"),
        each("piece({}, {}, {}, {})."),
        "struct tile t[] = {" + each("{{.n = {}, .e = {}, .s = {}, .w = {}}}", ",\n") + "};",
        "".join(f"{s} = {[p[n] for p in PIECES]};\n" for n, s in enumerate(SIDE_NAMES)),
        "% sides\n" + "".join(f"{s} = {[p[n] for p in PIECES]};\n" for n, s in enumerate("nesw")),
        json.dumps({f"{s}Edges": [p[n] for p in PIECES] for n, s in enumerate(SIDE_NAMES)}),
        "t = [|" + " |\n".join(", ".join(side) for side in zip(*EDGES, strict=True)) + "|];",
        f"n = 9; t = array2d(1..4, 1..n, {[p[n] for n in range(4) for p in PIECES]});",
        "c my puzzle\np tile 3 3 6\n" + each("{} {} {} {}"),
        "p edge 9 6\n" + each("{} {} {} {}"),
        "ID,N,E,S,W\n" + each('"Card\n{n}",{},{},{},{}'),
        "Top,Right,Bottom,Left\n" + each("{},{},{},{},0,0"),
        "My set (top, right, bottom, left)\n" + each("{} {} {} {}"),
        "Puzzle: The garden\n" + each("{};{};{};{}").replace("5", "5,0"),
    ],
    ids=itertools.count(),
)
def test_wrappings_of_the_same_pieces(text):
    assert [piece.edges for piece in js.loads(text).pieces] == EDGES


@pytest.mark.parametrize(
    ("before", "edge", "piece", "after"),
    [
        ("enum {FOX, OWL};\nEdge deck[9][4] = {\n", "{{{}, {}}}", "{{{}}},\n", "};"),
        ("", "new Side(Animal.{}, Half.{})", "add(new Card({}));\n", ""),
        ("deck = [\n", "('{1}', '{0}')", "[{}],\n", "]"),
        ("deck = [\n", "{}_{}", "({}),\n", "]"),
        ("", "{},{}", "{}\n", ""),
    ],
)
def test_edges_of_two_fields(before, edge, piece, after):
    file = INPUTS / "halves-after-a-dash.txt"
    lines = [line.upper().split() for line in file.read_text().splitlines()]
    rows = (", ".join(edge.format(*label.split("-")) for label in line) for line in lines)
    puzzle = js.loads(before + "".join(map(piece.format, rows)) + after)
    assert three(js.count(puzzle)) == (2, 8, 16)


def test_a_line_that_could_be_a_piece_is_never_skipped_in_silence():
    for line in ("#0 1 2 3", "c 1 2 3", "The puzzle of mine"):
        assumed = js.loads(f"{line}\n" + each("{} {} {} {}")).source.assumptions
        assert assumed[0] in ("line 1 is a comment", "line 1 is a title")


@pytest.mark.parametrize("size", ["", "4\n"])
def test_four_packed_pieces_on_a_line_are_not_four_labels(size):
    pieces = [line.replace(" ", "") for line in planted_text(4, 5, 3).splitlines()[1:]]
    text = size + "".join(" ".join(pieces[start : start + 4]) + "\n" for start in range(0, 16, 4))
    assert ["".join(piece.edges) for piece in js.loads(text).pieces] == pieces
    words = "grey blue pink grey\ngrey grey teal blue\npink gold grey grey\nteal grey grey gold"
    assert js.loads(words).rows == 2


def test_a_size_is_taken_from_data_only_where_it_is_plain():
    six = [[1, 1, 1, 1]] * 6
    assert js.loads(json.dumps({"height": 3, "width": 2, "pieces": six})).rows == 3
    for size in ({"n": 3, "m": 2}, {"height": 300, "width": 200}):
        with pytest.raises(js.InvalidPuzzle, match="Give rows= or columns="):
            js.loads(json.dumps(size | {"pieces": six}))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Dear reader,\nthis is no puzzle.", "line 2: this reads like prose.*'this is no puzzle.'"),
        ("Hello there dear reader", "reads like prose"),
        ("the cat sat down\nthe dog ran off\nthe end is near\nand so to bed.", "reads like prose"),
        ("rows: 2\n3 3\n" + each("{} {} {} {}"), "line 1: rows is given twice"),
        (
            "edge-order: nswe\nN E S W\n" + each("{} {} {} {}"),
            "line 1: the edge order is given twice",
        ),
        ("pin: 99@1,1\n" + each("{} {} {} {}"), "line 1: the pin 99@1,1 names piece 99"),
        ('ID,N,E,S,W\n1,2,3,4,"5\n2,2,3,4,5', "line 2: a quotation mark is never closed"),
        ("3\n2\n1111\n1111\n1111\n1111\n", "line 1: above the pieces there may be one size"),
        (json.dumps({"a": PIECES, "b": PIECES}), "holds 2 puzzles: give puzzle=1"),
        (json.dumps([*PIECES, [1, 2, 3]]), "item 10 of the list is '.1, 2, 3.'"),
        ('{"name": "mine"}', "no list of pieces"),
        ("pieces = [\n(1, 2, 3, 4),\n", "line 1: a bracket is never closed"),
        ("halves: X,Y\n" + each("{} {} {} {}"), "no two labels are halves"),
        ("family: chess\n1111", "family must be framed, cards or tetravex"),
    ],
    ids=itertools.count(),
)
def test_refusals(text, cause):
    with pytest.raises(js.InvalidPuzzle, match=cause):
        js.loads(text)


def test_other_rules_win_over_a_family():
    puzzle = js.loads("Top,Right,Bottom,Left\n1,2,3,4", family="tetravex", moves="flip")
    assert (puzzle.pieces[0].edges, puzzle.moves, puzzle.frame) == (tuple("1234"), "flip", None)
    assert js.loads("family: tetravex\n1 2 3 4").pieces[0].edges == tuple("2341")
    assert js.loads("aH aT bH bT", family="cards", halves="H,T").fit.fits("aH", "aT")


@pytest.mark.parametrize("order", ["nesw", "nwse", "nswe", "nsew", "nwes", "news"])
@pytest.mark.parametrize("big", [False, pytest.param(True, marks=needs_corpus)])
def test_no_edge_order_makes_a_framed_board_impossible(order, big):
    text = (CORPUS / "lists/eternity/e2pieces.txt").read_text() if big else planted_text(12, 13, 5)
    pieces = [dict(zip("nesw", p.edges, strict=True)) for p in js.loads(text).pieces]
    text = "".join(" ".join(piece[side] for side in order) + "\n" for piece in pieces)
    assert run("solve", "--timeout", 0.3, "--backend", "native", input=text).exit_code == 5


def test_assumptions_are_in_every_json_result():
    file = FIXTURES / "mistyped.txt"
    for command in (
        "solve",
        "check",
        "count",
        "count --estimate",
        "solve --all",
        "solve --timeout 0",
    ):
        assert isinstance(run_json(*command.split(), file)["assumptions"], list)
    assert "moves turn" in run_json("solve", "--all", FIXTURES / "framed-4x5.txt")["assumptions"]


@pytest.mark.parametrize(
    "text", ["N E S W\n" + "0 1 1 0\n0 2 2 0\n" * 2, "0 1 1 0\n" * 3 + "0 1 2 0"]
)
def test_the_estimate_of_an_impossible_puzzle_gives_the_reason(text):
    result = run("count", "--estimate", input=text)
    assert (result.exit_code, result.stdout, "impossible: " in result.stderr) == (3, "", True)


@pytest.mark.parametrize(
    "text",
    [
        "ID,N,E,S,W\n" + "a,1,1,1,1\n" * 101,
        "1 1 1 1\n" * 101,
        json.dumps([[1] * 4] * 101),
        repr([(1,) * 4] * 101),
        "t = [|" + "1,1,1,1|" * 101 + "];",
        json.dumps({"version": 1, "pieces": [{"edges": [1] * 4}] * 101}),
    ],
    ids=range(6),
)
def test_too_many_pieces_are_refused_before_any_is_made(text, monkeypatch):
    for module in ("piece_list.reader", "nested.table_search", "puzzle_json"):
        monkeypatch.setattr(f"jigsaw_sat.formats.{module}.MAX_PIECES", 100)
    monkeypatch.setattr(puzzle_module.Piece, "__init__", None)
    with pytest.raises(js.TooLarge, match="pieces is 101, and the limit is 100"):
        js.loads(text)


def test_faces_in_json_keep_to_the_limit_of_characters():
    data = {"version": 1, "borders": "shared", "pieces": [{"face": [""] * 1000}] * 51}
    with pytest.raises(js.TooLarge, match="the limit is 50,000,000"):
        js.loads(json.dumps(data))


@pytest.mark.parametrize(
    "program",
    [
        (INPUTS / "not-a-puzzle.py").read_text(),
        'x = [[]]\nprint("done")\nprint("done", "next")\n',
        "x = [[]]\nfill((0, 0, 9, 9), (0, 9, 9, 0))\n",
        "x = [[]]\n" + "".join(f"int f{n}(int a, int b, int c, int d);\n" for n in range(4)),
        "x = [[]]\n" + "".join(f"f{n}({n}1, {n}2, {n}3, {n}4);\n" for n in range(1, 5)),
    ],
)
def test_scraps_of_a_program_are_no_puzzle(program):
    with pytest.raises(js.InvalidPuzzle, match="there is no list of pieces here"):
        js.loads(program)
    pieces = "\npieces = [(0, 1, 0, 0), (0, 0, 0, 1)]\n"
    assert [it.edges for it in js.loads(program + pieces).pieces] == [(*"0100",), (*"0001",)]


@pytest.mark.parametrize(
    "text",
    [
        "1 2 3\n2 3 1\n1 1 2\n3 3 1\n",
        "a,b,c,d,e,f\nb,c,a,a,a,a\na,a,b,b,b,b\n",
        "ID,A,B,C\n1,1,2,3\n2,3,1,1\n3,1,2,2\n4,3,1,2\n",
        "[[1, 2, 3], [2, 3, 1], [1, 1, 2]]",
        "p = [(1, 2, 3, 4, 5, 6), (2, 3, 1, 1, 1, 1), (1, 1, 2, 3, 3, 3)]",
        '{"pieces": [{"edges": [1, 2, 3]}, {"edges": [1, 2, 3]}]}',
        '{"version": 1, "rows": 1, "columns": 1, "pieces": [{"edges": [1, 2, 3]}]}',
    ],
)
def test_triangles_and_hexagons_are_told_that_they_are_not_supported(text):
    with pytest.raises(js.InvalidPuzzle, match="only pieces with four sides are supported"):
        js.loads(text)
