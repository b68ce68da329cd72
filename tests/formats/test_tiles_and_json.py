import json
from pathlib import Path

import pytest

import jigsaw_sat as js
from jigsaw_sat.plugin import Format, hookimpl, plugin_manager
from jigsaw_sat.support import text_input
from tests.helpers import FIXTURES, fixture

TILES = (FIXTURES / "tiles-3x3.txt").read_text()
PUZZLE = {"version": 1, "rows": 1, "columns": 1, "pieces": [{"edges": [1, 2, "a", "b"]}]}


def test_the_picture_of_tiles_drops_their_borders():
    text = "Tile 7:\n#a..\n.12b\n.34c\n..dd\n\nTile 8:\n.efg\nb56h\nc78i\ndjkl\n"
    assert js.solve(js.loads(text, moves="fixed")).picture == "1256\n3478"


@pytest.mark.parametrize(
    "text",
    [
        TILES.replace("Tile", "TILE"),
        TILES.replace("\n\n", "\n"),
        TILES.replace("\n", " \n\n"),
        "Day 20\n" + TILES,
    ],
)
def test_ways_to_write_the_same_tiles(text):
    assert js.dumps(js.loads(text)) == js.dumps(js.loads(TILES))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TILES[:-4], "line 107: the tiles are 10 characters wide, but this line has 7"),
        (TILES[:-11], "line 97: tile '[0-9]+' has 9 lines, and needs 10"),
        (TILES + "\n" + TILES, "line 109: there is already a tile"),
        ("Tile 1:\n", "3 or more"),
        ("frame: 0\n" + TILES, "frame= does not apply to tiles"),
    ],
)
def test_bad_tiles(text, cause):
    with pytest.raises(js.InvalidPuzzle, match=cause):
        js.loads(text)


def test_the_least_json_puzzle():
    assert js.loads(json.dumps(PUZZLE)).pieces[0].edges == ("1", "2", "a", "b")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 4}, "format version 4, and this release reads up to 3"),
        ({"version": None}, "version must be a whole number, but is missing"),
        ({"rows": True}, "rows must be a whole number"),
        ({"rows": 2}, "take 2 pieces, but there are 1"),
        ({"move": "fixed"}, "unknown key 'move'"),
        ({"pieces": [{"edges": [1]}]}, "piece 1 has 1 edges, not 4"),
        ({"pieces": [{"face": ["ab", "c"]}], "borders": "shared"}, "piece 1 is not a square"),
        ({"fit": "equal", "pairs": [[1, 2]]}, "fit must be pairs"),
    ],
)
def test_bad_json_puzzles(change, cause):
    with pytest.raises(js.InvalidPuzzle, match=cause):
        js.loads(json.dumps(PUZZLE | change))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"rows": 1,\n}', "line [23]: this is not valid JSON"),
        ('// mine\n{\n"rows": 1}', "line 1: this is not valid JSON"),
        ('{"rows": 1, "rows": 2}', "given twice"),
        ('{"pieces": ' + "[" * 100_000, "nesting is 100,001, and the limit is 16"),
        ('{"version": ' + "9" * 100_000 + "}", "version must be a whole number"),
    ],
    ids=range(5),
)
def test_bad_json(text, cause):
    with pytest.raises(js.InvalidPuzzle, match=cause):
        js.loads(text)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "huge", "wb") as file:
        file.truncate(text_input.MAX_FILE_BYTES + 1)
    with pytest.raises(js.TooLarge, match="huge: the file is larger than the limit of 256 MiB"):
        js.load(tmp_path / "huge")


def test_a_plugin_can_add_a_format():
    class Plugin:
        @hookimpl
        def jigsaw_sat_formats(self):
            return [Format("cat", lambda lines: lines[0] == "meow", lambda *_: fixture("cat.txt"))]

    plugin_manager().register(Plugin(), "cat")
    try:
        assert js.loads("meow").columns == js.loads("purr", format="cat").columns == 7
    finally:
        plugin_manager().unregister(name="cat")


def test_a_format_of_bytes_and_one_that_fails():
    class Plugin:
        @hookimpl
        def jigsaw_sat_formats(self):
            def read(data, rules):
                return js.Puzzle.from_labels([data[2:6]] * (2 // (len(data) - 7)))

            return [Format("raw", lambda data: data[:2] == b"\xff\0", read, binary=True)]

    plugin_manager().register(Plugin(), "mine")
    try:
        assert js.loads(b"\xff\0\1\2\3\4\5\6\7").pieces[0].edges == tuple("1234")
        assert js.loads("1 2 3 4").rows == 1
        with pytest.raises(js.JigsawError, match="format raw of the plugin mine failed: ZeroDiv"):
            js.loads(b"\xff\0\1\2\3\4\5")
    finally:
        plugin_manager().unregister(name="mine")


@pytest.mark.parametrize("start", ["9" * 120, "0.1" + "0" * 30, "1e40"])
def test_long_numbers_stay_different_labels(start):
    pieces = [f"[0, {start}{right}, 0, {start}{left}]" for right, left in ((1, 2), (2, 3))]
    puzzle = js.loads(f"[{', '.join(pieces)}]", rows=1, frame="none")
    assert len({label for piece in puzzle.pieces for label in piece.edges}) == 4


def test_two_unicode_spellings_stay_two_labels_and_are_named():
    pieces = [{"edges": [0, "caf\u00e9", 0, 0]}, {"edges": [0, 0, 0, "cafe\u0301"]}]
    text = json.dumps({"version": 1, "rows": 1, "columns": 2, "frame": 0, "pieces": pieces})
    with pytest.warns(js.JigsawWarning, match="look alike"):
        verdict = js.check(js.loads(text))
    assert verdict.status == "impossible"
    assert '"cafe\\u0301" and "caf\\u00e9"' in verdict.reason


def test_a_posted_board_is_never_taken_for_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    puzzle = fixture("garden-cards.csv")
    board = js.solve(puzzle)
    assert js.loads_solution(puzzle, board.to_json()).grid == board.grid
    Path("board.json").write_text(board.to_json())
    with pytest.raises(js.InvalidPuzzle):
        js.loads_solution(puzzle, "board.json")
    with pytest.raises(js.InvalidPuzzle, match="loads_solution"):
        js.load_solution(puzzle, board.to_json())
