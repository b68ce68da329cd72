import io

import pytest

import jigsaw_sat as js
from jigsaw_sat.plugin import read_lines
from tests.helpers import FIXTURES, INPUTS, run

pytestmark = pytest.mark.filterwarnings("ignore:.*assumed encoding")

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
ENCODINGS += ["utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("plain_lines", [1, 100_000])
def test_an_accent_is_read_however_late_it_comes(encoding, plain_lines):
    lines = ["1 2 3 4"] * plain_lines + ["café “a” € 4"]
    assert read_lines(io.BytesIO("\n".join(lines).encode(encoding))) == lines


@pytest.mark.parametrize("text", ["BM a b c", "ID3 a b c", "MZ a b c", "\x1b[1m a\x0c", "+AGE- b"])
def test_text_that_starts_like_another_kind_of_file(text):
    assert read_lines(io.BytesIO(text.encode())) == [text]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", "собака кошка дом вода"),
        ("cp1253", "σκύλος γάτα σπίτι νερό"),
        ("cp1255", "כלב חתול בית מים"),
        ("cp1256", "كلب قطة بيت ماء"),
        ("cp874", "สุนัข แมว บ้าน น้ำ"),
        ("cp932", "いぬ ねこ 家 水"),
        ("gbk", "狗 猫 房子 水"),
        ("big5", "狗 貓 房子 水"),
        ("cp949", "개 고양이 집 물"),
        ("cp1252", "año niño ¿qué? sol"),
        ("cp1252", "Größe Häuser Tür Öl"),
        ("cp1252", "3×4 12÷4 6×7 8÷2"),
        ("cp1252", "é è à ù"),
        ("cp1252", "°·· ¯¯¯ «» ±½"),
    ],
)
def test_a_code_page_is_recognised_and_shown_by_a_word(encoding, words):
    pairs = zip(words.split(), ["dog", "cat", "house", "water"], strict=True)
    lines = [f"{one},{other}" for one, other in pairs]
    with pytest.warns(js.JigsawWarning, match="assumed encoding") as said:
        assert read_lines(io.BytesIO("\r\n".join(lines).encode(encoding))) == lines
    assert f"'{words.split()[0]}'" in str(said[0].message)


@pytest.mark.parametrize(("encoding", "word"), [("cp1251", "собака"), ("cp932", "いぬ")])
def test_a_list_of_pairs_as_excel_saves_it(encoding, word):
    result = run("generate", "--pairs", INPUTS / f"pairs-{encoding}.csv")
    assert [*js.loads(result.stdout).fit.mates(word)] == ["dog"]
    assert f"assumed encoding {encoding}" in result.stderr


def test_every_command_says_what_it_assumed(write):
    art = write("art.txt", "#####\n#café\n#####".encode("cp1252"))
    board = run("solve", FIXTURES / "key.txt", "--json").stdout.replace("native", "café")
    board = write("board.json", board.encode("cp1252"))
    pieces = write("pieces.txt", "0 0 0 café\ncafé 0 0 0".encode("cp1252"))
    for words in (["cut", art], ["verify", FIXTURES / "key.txt", board], ["draw", pieces]):
        assert "encoding cp1252 (it is not UTF-8; if '" in run(*words).stderr
    assert "assumed" not in run("cut", art, "--encoding", "cp1252").stderr
