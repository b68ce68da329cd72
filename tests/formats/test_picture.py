import codecs
import unicodedata

import pytest

import jigsaw_sat as js
from tests.helpers import FIXTURES, expected, run

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "doubled cr": lambda text: text.replace("\n", "\r\r\n").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "stripped": lambda text: "".join(f"{line.rstrip()}\n" for line in text.splitlines()).encode(),
    "stripped to the end": lambda text: text.rstrip().encode(),
    "padded": lambda text: text.replace("\n", "   \n").encode(),
    "blank lines at the end": lambda text: (text + "\n\n \n").encode(),
    "title": lambda text: ("My picture\n\n" + text).encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}
SAVED["commas"] = lambda text: "\n".join(
    line.replace(" ", ",") if number < 3 else line for number, line in enumerate(text.split("\n"))
).encode()
KEY = (FIXTURES / "key.txt").read_text().splitlines()


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", ["cat.txt", "cafe.txt", "meadow.txt"])
def test_files_as_people_save_them(name, way):
    result = run("solve", input=SAVED[way]((FIXTURES / name).read_text("utf-8")))
    assert result.stdout.splitlines() == expected(name)["picture"]


def test_blank_lines_between_pieces():
    pieces = ["\n".join(KEY[start : start + 4]) for start in range(3, len(KEY), 4)]
    text = "\n\n".join(["\n".join(KEY[:3]), *pieces])
    assert js.solve(js.loads(text)).picture.split("\n") == expected("key.txt")["picture"]


def test_windows_1252_is_read_and_said():
    art = "####\n#é€#\n#ñ“#\n####"
    result = run("solve", input=js.cut(art, 4).encode("cp1252"))
    assert (result.stdout, "cp1252" in result.stderr) == (art + "\n", True)
    assert js.solve(js.loads(js.cut("жук", 3).encode("cp866"), encoding="cp866")).picture.count(
        "жук"
    )


def test_wide_joined_and_combining_characters_are_one_each():
    art = "#####\n#日q\u0301👩\u200d🚀#\n#本🇳🇴\u2028#\n#x\x0cz#\n#####"
    puzzle = js.loads(js.cut(art, 3, seed=1))
    assert js.solve(puzzle).picture == js.solve(js.loads(js.dumps(puzzle))).picture == art


def test_a_last_piece_whose_blank_rows_were_stripped():
    lines = (FIXTURES / "meadow.txt").read_text().splitlines()
    pieces = [lines[start : start + 4] for start in range(3, len(lines), 4)]
    pieces[1:] = sorted(pieces[1:], key=lambda piece: not "".join(piece).strip())
    text = "\n".join(lines[:3] + [row for piece in pieces for row in piece])
    result = run("solve", input=text.rstrip() + "\n")
    assert result.stdout.splitlines() == expected("meadow.txt")["picture"]
    assert "blank lines at the end" in result.stderr


def test_every_cut_is_refused():
    text = (FIXTURES / "key.txt").read_text().rstrip()
    for end in range(len(text)):
        with pytest.raises(js.InvalidPuzzle) as caught:
            js.loads(text[:end], format="picture")
        assert caught.value.line


@pytest.mark.parametrize(
    ("lines", "line", "cause"),
    [
        (KEY[:10], 10, "cut short in piece 2"),
        (KEY[:2], 3, "ends before the width and the height"),
        (["4 5", *KEY[1:]], 2, "take 4 pieces, but line 1 says 5"),
        ([*KEY[:2], "7 8", *KEY[3:]], 3, "7 wide and 7 high, not 7 and 8"),
        ([KEY[0], "2 two", *KEY[2:]], 2, "expected two numbers, columns and rows"),
        (["four 4", *KEY[1:]], 1, "expected two numbers, the piece size"),
        ([*KEY[:5], "#####", *KEY[6:]], 6, "4 characters wide, but this line has 5"),
        ([*KEY[:5], "#\t", *KEY[6:]], 6, "a tab is one character"),
        ([*KEY, "####"], 20, "the file goes on"),
        (["1 1", "1 1", "1 1", "#"], 1, "at least 2"),
        (["2 4000000", "2000 2000", "2001 2001", "##"], 4, "cut short"),
        (["2 900000000000", "900000 1000000", "900001 1000001"], 1, "the limit is 4,000,000"),
    ],
)
def test_bad_files(write, lines, line, cause):
    file = write("bad.txt", "\n".join(lines) + "\n")
    result = run("solve", file)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert f"{file}, line {line}: " in result.stderr
    assert cause in result.stderr


def test_damaged_utf8_is_refused_and_the_guessed_encoding_is_named():
    data = (FIXTURES / "cafe.txt").read_bytes().replace("♥".encode(), b"\xe2\x99", 1)
    with pytest.raises(js.InvalidPuzzle, match=r"line \d+: .*(not valid|encoding) cp1251"):
        js.loads(data)
