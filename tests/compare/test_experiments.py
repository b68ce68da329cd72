"""What a paper on solvers needs: families of puzzles, and fair tables."""

import csv
import shlex
from pathlib import Path

import pytest

import jigsaw_sat as js
from tests.helpers import FIXTURES, needs_program, run, run_json

SIZE = ["--rows", 4, "--columns", 4]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("family", "colours"), [("framed", 5), ("cards", 6), ("tetravex", 6)])
@pytest.mark.slow
def test_a_family_of_impossible_puzzles_that_need_a_search(family, colours):
    assert (
        run(
            "generate",
            *SIZE,
            "--colours",
            colours,
            "--family",
            family,
            "--impossible",
            "--count",
            2,
            "--seed",
            7,
            "-o",
            "f",
        ).exit_code
        == 0
    )
    assert sorted(it.name for it in Path("f").iterdir()) == ["7.txt", "8.txt"]
    for file in Path("f").iterdir():
        stats, text = js.Stats(), file.read_text()
        with pytest.raises(js.Impossible):
            js.solve(js.load(file), backend="native:python", stats=stats, presolve="propagation")
        assert stats.placements > 16 and not stats.presolved
        assert run(*shlex.split(text.splitlines()[0])[2:]).stdout == text
    assert "something else" in run("generate", *SIZE, "--count", 1, "--seed", 7, "-o", "f").stderr


def test_an_impossible_puzzle_that_is_not_proved_is_undecided():
    assert (
        run("generate", "--rows", 2, "--columns", 2, "--colours", 1, "--impossible").exit_code == 5
    )
    words = ["--rows", 16, "--columns", 16, "--colours", 20, "--impossible", "--timeout", 0.3]
    assert run("generate", *words).exit_code == 5


def test_several_files_of_runs_and_the_processors_clock():
    header = "puzzle,task,backend,shuffle,repeat,status,seconds,cpu_seconds,timeout,machine\n"
    Path("a.csv").write_text(header + "p,solve,native,0,0,solved,3,1,10,busy\n")
    Path("b.csv").write_text(header + "p,solve,cadical,0,0,solved,2,2,5,idle\n")
    both = ["compare", "--from", "a.csv", "--from", "b.csv"]
    for clock, winner in (("wall", "cadical"), ("cpu", "native")):
        result = run_json(*both, "--clock", clock)
        assert [it["backend"] for it in result["scores"] if it["wins"]] == [winner]
        assert [it["seconds"] for it in result["runs"]] == [3, 2]
    assert "machines: busy; idle" in run(*both).stderr and "time limits" in run(*both).stderr


@needs_program("cadical")
def test_what_a_solver_does_not_tell_is_left_blank():
    names = "external:cadical,pysat:kissat404,glucose"
    run("compare", FIXTURES / "tetravex-4x4.txt", "--backend", names, "--csv", "runs.csv")
    outside, kissat, glucose = csv.DictReader(Path("runs.csv").read_text().splitlines())
    assert outside["conflicts"] == kissat["conflicts"] == "" and glucose["conflicts"].isdigit()
    assert (
        outside["backend_version"].startswith("cadical: ")
        and "COMMAND" not in outside["backend_version"]
    )


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("p,solve,glucose,0,0,solved,,10", "line 2: the column seconds can't be blank"),
        ("p,solve,glucose,0,0,solved,nan,10", "the column seconds can't hold 'nan'"),
        ("p,solve,glucose,0,0,solved,-5,10", "the column seconds can't hold '-5'"),
        ("p,solve,glucose,0,0,solved,0,10", "took no time"),
        ("p,solve,glucose,0,0,undecided,9,inf", "the column timeout can't hold 'inf'"),
        ("p,solve,glucose,0,0,sovled,1,10", "the column status can't hold 'sovled'"),
        ("p,sovle,glucose,0,0,solved,1,10", "the column task can't hold 'sovle'"),
        ("p,solve,glucose,0,0,solved,1", "does not have a cell for each column"),
        ("p,solve,glucose,0,0,solved,1,5,10", "does not have a cell for each column"),
    ],
)
def test_a_saved_run_that_can_not_be_true_is_refused(row, words):
    header = "puzzle,task,backend,shuffle,repeat,status,seconds,timeout"
    Path("a.csv").write_text(f"{header}\n{row}\np,solve,native,0,0,solved,3,10\n")
    result = run("compare", "--from", "a.csv")
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_a_last_run_that_a_kill_cut_short_is_left_out_with_a_warning():
    header = "puzzle,task,backend,shuffle,repeat,status,seconds,timeout"
    Path("a.csv").write_text(
        f"{header}\np,solve,native,0,0,solved,3,10\np,solve,glucose,0,0,solved,1"
    )
    result = run("compare", "--from", "a.csv")
    assert "line 3: this run is cut short" in result.stderr and "glucose" not in result.stdout


def test_a_run_that_gave_up_under_a_short_limit_does_not_beat_an_answer():
    header = "puzzle,task,backend,shuffle,repeat,status,seconds,timeout"
    Path("a.csv").write_text(
        f"{header}\np,solve,native,0,0,solved,8,10\np,solve,glucose,0,0,undecided,1,1\n"
    )
    scores = run_json("compare", "--from", "a.csv")["scores"]
    assert [(it["backend"], it["wins"], it["par2"]) for it in scores[:2]] == [
        ("native", 1, 8),
        ("glucose", 0, 20),
    ]
