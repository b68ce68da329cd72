"""The viewers' links: their boards, hints and official numbers, in and out."""

import json
import random
import re
from string import ascii_lowercase
from urllib.parse import parse_qsl

import pytest

import jigsaw_sat as js
from tests.helpers import (
    CORPUS,
    FIXTURES,
    INPUTS,
    needs_corpus,
    planted_text,
    run,
    run_briefly,
    run_json,
)

LIST = planted_text(5, 4, 2)
CLUES = ["139@9,8:0", "181@14,3:1", "208@3,3:1", "249@14,14:2", "255@3,14:1"]


def fields(link):
    return dict(parse_qsl(re.split("[#?]", link.strip())[1]))


def link_of(**given):
    return "https://e2.bucas.name/#" + "&".join(f"{k}={v}" for k, v in given.items() if v)


def cells(link, key, size):
    return re.findall("." * size, fields(link)[key])


def pieces(link):
    """Each official number, with its piece's letters in all four turns."""
    both = zip(cells(link, "board_pieces", 3), cells(link, "board_edges", 4), strict=True)
    return {number: {it[n:] + it[:n] for n in range(4)} for number, it in both}


def relettered(link, seed):
    """The same board, from someone who numbers the colours in another way."""
    letters = "a" + "".join(random.Random(seed).sample(ascii_lowercase[1:23], 22))
    edges = fields(link)["board_edges"].translate(str.maketrans(ascii_lowercase[:23], letters))
    return link_of(**fields(link) | {"board_edges": edges, "motifs_order": "other"})


@pytest.fixture(scope="module")
def solution():
    return js.solve(js.loads(LIST))


@pytest.fixture(scope="module")
def link(solution):
    return js.to_url(solution)


@pytest.mark.parametrize(
    "form",
    [
        "https://eternity2.dev/viewer?puzzle_size=5&board_edges={}",
        "#board_w=5&board_h=5&board_edges={}",
        "board_edges={}&board_w=5&board_h=5",
        "<https://e2.bucas.name/#board_w=5&amp;board_h=5&amp;board_edges={}>",
        "[InternetShortcut]\r\nURL=https://e2.bucas.name/#puzzle_size=5&board_edges={}\r\nIDList=",
    ],
)
def test_each_form_of_link_is_a_puzzle_and_a_board(form, link, write):
    text = form.format(fields(link)["board_edges"])
    assert run("verify", write("link.txt", text)).stdout == "valid\n"
    assert run("verify", write("list.txt", LIST), write("link.txt", text)).stdout == "valid\n"
    if "\n" not in text:
        assert run("verify", "-", text, input=LIST).stdout == "valid\n"


def test_a_short_link_says_that_it_holds_no_board(write):
    for arguments in (["https://example.org/abc"], ["-", "--from", "https://example.org/abc"]):
        result = run("best", *arguments, input=LIST)
        assert (result.exit_code, "this link holds no board" in result.stderr) == (2, True)


@pytest.mark.parametrize("seed", range(6))
def test_a_link_is_matched_to_a_list_whatever_its_colours_are_called(seed, link):
    other = relettered(link, seed)
    other = link_of(**fields(other) | {"board_pieces": seed % 2 and fields(link)["board_pieces"]})
    written = run("best", "-", "--from", other, "--url", input=LIST).stdout
    assert fields(written)["board_edges"] == fields(other)["board_edges"]
    assert fields(written)["motifs_order"] == "other"
    assert pieces(written) == pieces(relettered(link, seed))


def test_a_link_to_another_puzzle_is_refused(link):
    result = run("best", "-", "--from", link, input=planted_text(5, 4, 2, seed=2))
    assert (result.exit_code, "pieces are not this puzzle's" in result.stderr) == (2, True)


def test_pins_and_text_go_by_the_official_numbers(link, solution):
    number = solution.grid[1][2].number
    assert number != 8
    result = run("best", link, "--pin", f"{number}@2,3", "--url")
    assert fields(result.stdout) == fields(link) | {"hints": "7.0"}
    shown = re.findall(r"#(\d+)", run("best", link).stdout)
    assert shown == [str(placed.number) for row in solution.grid for placed in row]
    cell = run_json("best", link)["board"][1][2]
    assert (cell["piece"], cell["name"]) == (8, str(number))


def test_a_start_that_breaks_a_pin_is_an_error(link, solution):
    pin = f"{solution.grid[1][2].number}@3,3"
    for arguments in ([link], ["-", "--from", link]):
        result = run("best", *arguments, "--pin", pin, input=LIST)
        assert (result.exit_code, pin in result.stderr) == (2, True)


def test_hints_stay_from_link_to_file_to_link(tmp_path):
    hinted, saved = (INPUTS / "link-with-hints.url").read_text(), tmp_path / "b.json"
    bare = link_of(**fields(hinted) | {"hints": None})
    run("best", hinted.strip(), "-o", saved)
    written = run("best", bare, "--from", saved, "--url").stdout
    places = [re.findall(r"(\d+)\.", fields(it)["hints"]) for it in (written, hinted)]
    assert places[0] == places[1]
    assert fields(run("best", hinted.strip(), "--url").stdout)["hints"] == fields(hinted)["hints"]


def test_what_may_be_a_rule_is_named_and_the_run_goes_on(link):
    found = run_json("check", f"{link}&wrap=1&utm_source=mail")
    assert [it for it in found["assumptions"] if "wrap" in it and "utm" not in it]
    data = json.loads((INPUTS / "hints-in-json.json").read_text()) | {"forbidden": [[1, 2]]}
    found = run_json("count", input=json.dumps(data))
    assert found["solutions"] == 4
    assert [it for it in found["assumptions"] if "forbidden" in it and "hints" not in it]


@pytest.mark.parametrize("spelt", [str, float])
def test_a_hint_in_json_may_have_its_numbers_as_text_or_with_a_point(spelt):
    data = json.loads((INPUTS / "hints-in-json.json").read_text())
    data["hints"] = [{key: spelt(n) for key, n in hint.items()} for hint in data["hints"]]
    assert [*map(str, js.loads(json.dumps(data)).pins)] == ["5@2,2:1", "15@4,3:3"]


@pytest.mark.parametrize(("hints", "words"), [("7", "CELL.TURNS"), ("25.0", "has no piece")])
def test_a_bad_hint_is_named(link, hints, words):
    assert words in run("check", f"{link}&hints={hints}").stderr


def test_each_better_score_is_logged_with_its_time():
    result = run("best", FIXTURES / "mistyped.txt", "-v")
    scores = [int(n) for n in re.findall(r"after [\d.]+ s: (\d+) of", result.stderr)]
    assert (scores == sorted(scores), scores[-1]) == (True, 23)


@needs_corpus
@pytest.mark.parametrize("through_list", [False, True])
@pytest.mark.parametrize("name", ["blackwood-470", "verhaard-467", "riotte-464"])
@pytest.mark.slow
def test_a_record_keeps_its_score_its_clues_and_its_numbers(name, through_list, tmp_path):
    record, saved = CORPUS / "boards" / f"{name}.url", tmp_path / "b.json"
    puzzle = CORPUS / "lists" / "eternity" / "e2pieces.txt" if through_list else record
    written = run_briefly("best", puzzle, "--from", record, "-o", saved, "--url", seconds=1).stdout
    given = fields(record.read_text())
    kept = given.keys() & {"puzzle", "board_edges", "board_pieces", "motifs_order", "hints"}
    assert {key: fields(written)[key] for key in kept} == {key: given[key] for key in kept}
    assert run_json("verify", written.strip())["matched"] == int(name[-3:])
    stored = json.loads(saved.read_text())
    assert stored["matched"] == run_json("verify", puzzle, saved)["matched"] == int(name[-3:])
    if through_list:
        assert cells(written, "board_pieces", 3)[135] == "139"
        assert sorted(stored["pins"]) == (CLUES if "hints" in given else [])


def test_a_link_has_only_the_letters_that_the_viewers_draw():
    def strip(labels):
        ends = zip([0, *labels], [*labels, 0], strict=True)
        return js.Puzzle.from_labels([(0, b, 0, a) for a, b in ends], rows=1, frame=0)

    edges = re.search("board_edges=([a-z]+)", js.to_url(js.solve(strip(range(4, 26)))))[1]
    assert len(set(edges)) == 23 and max(edges) == "w"
    with pytest.raises(js.InvalidPuzzle, match="22 at most"):
        js.to_url(js.solve(strip(range(1, 24))))
