import csv
import json
import shutil
from xml.etree import ElementTree

import pytest

import jigsaw_sat as js
from jigsaw_sat.compare.experiment import shuffled
from jigsaw_sat.compare.records import Record
from jigsaw_sat.compare.scores import scores, virtual_best
from tests.helpers import (
    FIXTURES,
    fixture,
    hopeless_text,
    patiently,
    planted_text,
    run,
    run_json,
    spawn,
    three,
    wait_until,
)


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_table_marks_winners_presolve_and_timeouts(write):
    files = [FIXTURES / "key.txt", FIXTURES / "garden-cards.csv", write("[b]hard", hopeless_text())]
    result = patiently(
        lambda it: run("compare", *files, "--backend", "native", "--timeout", it),
        1,
        lambda it: it.stdout.count("undecided") == 1,
    )
    _, key, cards, hard, *_, score = result.stdout.splitlines()
    assert (key.split()[-1], cards.split()[-1], hard.split()[2]) == (
        "presolved",
        "winner",
        "undecided",
    )
    assert "[b]hard" in hard
    assert (result.exit_code, score.split()[:4]) == (0, ["solve", "native", "1/2", "1"])
    assert score.split()[5] == "1"  # presolved, and so counted apart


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
@pytest.mark.slow
def test_any_disagreement_fails(backends, known, words, faulty, write, tmp_path):
    shutil.copy(FIXTURES / "key.txt", tmp_path)
    write("key.expected.json", json.dumps(known))
    result = run("compare", tmp_path, "--backend", backends, "--count", "--timeout", 60)
    assert (result.exit_code, words in result.stderr) == (1, True)


def test_par2_counts_an_unanswered_run_at_twice_the_limit():
    def record(puzzle, backend, *answer, **more):
        return Record(puzzle, "solve", backend, 0, 0, *answer, timeout=10, **more)

    records = [record("a", "x", "solved", 1.0), record("b", "x")]
    assert scores(records)[0][2:6] == (2, 1, 1, 10.5)
    records += [record("c", "x", "solved", 0.1, presolved=True), record("b", "y", "solved", 3.0)]
    records += [record("a", "y", "impossible", 0.1, wrong=True)]
    assert [score[2:8] for score in scores(records)] == [
        (2, 1, 1, 10.5, 1, 0),
        (2, 1, 1, 11.5, 0, 1),
    ]
    assert scores(virtual_best(records))[0].par2 == 2.0


def test_a_backend_that_is_wrong_scores_nothing(faulty):
    found = run_json("compare", FIXTURES / "garden-cards.csv", "--backend", "native,denier")
    assert [(s["backend"], s["answered"], s["wrong"]) for s in found["scores"]] == [
        ("native", 1, 0),
        ("denier", 0, 1),
    ]


@pytest.mark.slow
def test_a_killed_experiment_is_resumed_and_reported_again(write, tmp_path):
    shutil.copy(FIXTURES / "garden-cards.csv", tmp_path)
    write("notes.txt", "Dear reader,\nthis is no puzzle.")
    saved = tmp_path / "runs.csv"
    command = ["compare", tmp_path, "--backend", "cadical", "--cnf-encoding", "seams,compact"]
    command += ["--repeats", 2, "--csv", saved]
    with spawn(*command) as process:
        wait_until(lambda: saved.exists() and saved.read_text().count("\n") > 1)
        process.kill()
    before = saved.read_text()
    saved.write_text(before + "cut,short")
    assert "give the same options" in run(*command, "--resume", "--timeout", 5).stderr
    result = run(*command, "--resume")
    assert (result.exit_code, result.stderr.count("skipped")) == (0, 2)
    assert saved.read_text().startswith(before)
    with open(saved) as file:
        rows = list(csv.DictReader(file))
    assert [row["encoding"] for row in rows] == ["seams", "compact"] * 2
    assert all(row[key] for row in rows for key in ("version", "machine", "seed", "cpu_seconds"))
    again = run("compare", "--from", saved, "--plot", tmp_path / "plot.svg")
    assert (again.stdout, "virtual best" in again.stdout) == (result.stdout, True)
    assert "cadical/compact, seconds" in (tmp_path / "plot.svg").read_text()  # the scatter plot


def test_an_unfinished_encoding_is_booked_as_encoding(write):
    file = write("large.txt", planted_text(26, 50, 12))
    (record,) = patiently(
        lambda it: run_json("compare", file, "--backend", "glucose", "--timeout", it)["runs"],
        0.6,
        lambda it: it[0]["presolve_seconds"],
    )
    assert record["status"] == "undecided" and record["encode_seconds"] > record["search_seconds"]


@pytest.mark.slow
def test_the_cpu_time_of_an_unfinished_run_includes_its_worker(write):
    """So large a CNF gets a process of its own."""
    file = write("large.txt", planted_text(26, 50, 12))
    for limit in (1.5, 5, 20):  # a slow machine needs longer to get as far as the clauses
        (record,) = run_json("compare", file, "--backend", "cadical", "--timeout", limit)["runs"]
        if record["clauses"] and record["encode_seconds"] > 4 * record["presolve_seconds"]:
            break
    assert record["status"] == "undecided" and record["clauses"]
    assert record["cpu_seconds"] > 2 * record["presolve_seconds"]


@pytest.mark.slow
def test_folders_have_summaries_and_best_boards_are_ranked(write):
    files = [write("hard.txt", hopeless_text()), FIXTURES / "mistyped.txt"]
    words = ["compare", *files, "--best", "--backend", "native,glucose", "--timeout"]
    found = patiently(lambda it: run_json(*words, it), 3, lambda it: it["runs"][0]["matched"])
    assert [score["backend"] for score in found["scores"]] == ["native", "glucose"]
    assert found["scores"][0]["matched"] == sum(run["matched"] for run in found["runs"][::2])
    assert [entry["folder"] for entry in found["folders"]] == [str(file.parent) for file in files]


@pytest.mark.parametrize("name", ["cat.txt", "keys-and-locks.json"])
def test_a_shuffle_is_the_same_puzzle(name):
    puzzle = fixture(name)
    other = shuffled(puzzle, 1)
    assert other.pieces != puzzle.pieces
    assert other.pieces == shuffled(puzzle, 1).pieces
    assert three(js.count(other)) == three(js.count(puzzle))


def test_the_table_fits_a_terminal_and_presolved_runs_point_to_the_flag(tmp_path):
    plot = tmp_path / "plot.svg"
    result = run("compare", FIXTURES / "key.txt", "--repeats", 2, "--plot", plot)
    assert max(map(len, result.stdout.splitlines())) <= 80
    assert ("0/0" in result.stdout, plot.exists()) == (False, False)
    assert "presolve alone answered 6 of 6 runs" in result.stderr
    assert "--no-presolve" in result.stderr
