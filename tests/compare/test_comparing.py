import csv
import json
import shutil
from xml.etree import ElementTree

import pytest

import jigsaw_sat as js
from jigsaw_sat.compare.experiment import Record, shuffled
from jigsaw_sat.compare.judging import scores
from tests.helpers import FIXTURES, fixture, hopeless_text, run, run_json, three


def test_a_whole_experiment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FIXTURES / "garden-cards.csv", "=[red]cards.csv")
    flags = [
        "--backend",
        "native,cadical",
        "--count",
        "--shuffles",
        1,
        "--repeats",
        2,
        "--timeout",
        60,
    ]
    found = run_json(
        "compare", "=[red]cards.csv", *flags, "--csv", "runs.csv", "--plot", "plot.svg"
    )
    assert (len(found["runs"]), found["disagreements"]) == (16, [])
    for record in found["runs"]:
        sat = record["backend"] == "cadical"
        assert (record["clauses"] > 0, record["encode_seconds"] > 0, record["placements"] > 0) == (
            sat,
            sat,
            not sat,
        )
        parts = sum(record[f"{part}_seconds"] for part in ("presolve", "encode", "search"))
        assert parts == pytest.approx(record["seconds"])
        assert record["peak_memory"] > 2**20
    with open("runs.csv") as file:
        assert [row["puzzle"] for row in csv.DictReader(file)] == ["'=[red]cards.csv"] * 16
    assert {"native", "cadical"} <= set(ElementTree.parse("plot.svg").getroot().itertext())


def test_the_table_marks_winners_presolve_and_timeouts(write):
    files = [FIXTURES / "key.txt", FIXTURES / "garden-cards.csv", write("[b]hard", hopeless_text())]
    result = run("compare", *files, "--backend", "native", "--timeout", 1)
    _, key, cards, hard, _, _, score = result.stdout.splitlines()
    assert (key.split()[-1], cards.split()[-1], hard.split()[3]) == (
        "presolved",
        "winner",
        "undecided",
    )
    assert "[b]hard" in hard
    assert (result.exit_code, score.split()[:4]) == (0, ["solve", "native", "2/3", "1"])


@pytest.mark.parametrize(
    ("backends", "known", "words"),
    [
        ("native,denier", {}, "differ on solvable"),
        ("native,crash", {}, "crash crashed"),
        (
            "native",
            {"status": "unique", "boards": 2},
            "differ on boards: 2 by the expected answer; 1 by native",
        ),
        ("native", {"status": "unique", "picture": ["#"]}, "differ on picture"),
    ],
)
def test_any_disagreement_fails(backends, known, words, faulty, write, tmp_path):
    shutil.copy(FIXTURES / "key.txt", tmp_path)
    write("key.expected.json", json.dumps(known))
    result = run("compare", tmp_path, "--backend", backends, "--count", "--timeout", 60)
    assert (result.exit_code, words in result.stderr) == (1, True)


def test_par2_counts_an_unanswered_run_at_twice_the_limit():
    records = [Record("a", "solve", "x", 0, 0, "solved", 1.0), Record("b", "solve", "x", 0, 0)]
    assert scores(records, 10)[0][2:] == (2, 1, 1, 10.5)


@pytest.mark.parametrize("name", ["cat.txt", "keys-and-locks.json"])
def test_a_shuffle_is_the_same_puzzle(name):
    puzzle = fixture(name)
    other = shuffled(puzzle, 1)
    assert other.pieces != puzzle.pieces
    assert other.pieces == shuffled(puzzle, 1).pieces
    assert three(js.count(other)) == three(js.count(puzzle))
