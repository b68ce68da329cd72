"""Files that released versions wrote. They are never regenerated: each must open for ever."""

import runpy
import shutil
from dataclasses import dataclass

import pytest

import jigsaw_sat as js
from jigsaw_sat.running.fingerprint import fingerprint
from tests.helpers import ROOT, run_json, three

STORED = ROOT / "tests" / "stored"
PUZZLES = runpy.run_path(STORED / "checkpoints-1" / "puzzles.py")["PUZZLES"]


def test_puzzle_and_solution_json_version_1():
    puzzle = js.load(STORED / "cards-1.puzzle.json")
    assert three(js.count(puzzle)) == (1, 4, 4)
    js.verify(puzzle, js.load_solution(puzzle, STORED / "cards-1.solution.json"))
    assert js.solve(js.load(STORED / "picture-1.puzzle.json")).picture == "#####\n#h-i#\n#####"


def test_solution_json_with_a_score_and_pins():
    board = js.load_solution(
        js.load(STORED / "cards-1.puzzle.json"), STORED / "cards-1.pinned.solution.json"
    )
    assert ([str(pin) for pin in board.puzzle.pins], board.cost) == (["1@2,2"], 1)


def test_cnf_version_1():
    solution = js.decode(STORED / "picture-1.cnf", STORED / "picture-1.model")
    assert solution.picture == "#####\n#h-i#\n#####"


def test_a_half_finished_checkpoint_of_version_1(tmp_path):
    puzzle = js.load(STORED / "count-1.txt")
    checkpoint = shutil.copy(STORED / "count-1.checkpoint", tmp_path)
    assert three(js.count(puzzle, checkpoint=checkpoint)) == three(
        js.count(puzzle, backend="glucose", jobs=1)
    )


@pytest.mark.parametrize("name", PUZZLES)
def test_the_fingerprint_and_the_tile_numbers_of_each_kind_of_puzzle(name, tmp_path):
    checkpoint = shutil.copy(STORED / "checkpoints-1" / f"{name}.checkpoint", tmp_path)
    resumed = js.count(PUZZLES[name](), checkpoint=checkpoint, jobs=1)
    assert three(resumed) == three(js.count(PUZZLES[name](), jobs=1))


def test_a_rule_added_later_changes_a_fingerprint_only_where_it_is_set():
    @dataclass(frozen=True, eq=False, kw_only=True)
    class Later(js.Puzzle):
        wraps: bool = False

    puzzle = PUZZLES["pins"]()
    assert fingerprint(Later(**vars(puzzle))) == fingerprint(puzzle)
    assert fingerprint(Later(**vars(puzzle), wraps=True)) != fingerprint(puzzle)


@pytest.mark.parametrize(("name", "holes", "spare"), [("missing", 1, 0), ("spare", 0, 2)])
def test_puzzle_and_solution_json_version_2(name, holes, spare):
    puzzle = js.load(STORED / f"{name}-2.puzzle.json")
    solution = js.load_solution(puzzle, STORED / f"{name}-2.solution.json")
    js.verify(puzzle, solution)
    assert (len(solution.holes), len(solution.spare)) == (holes, spare)


@pytest.mark.parametrize("name", ["picture-2.cnf", "picture-2.wcnf"])
def test_cnf_version_2(name):
    solution = js.decode(STORED / name, STORED / f"{name}.model")
    assert solution.picture == "#####\n#h-i#\n#####"


def test_saved_runs_of_compare():
    runs = run_json("compare", "--from", STORED / "runs-1.csv")["runs"]
    assert [(it["backend"], it["status"]) for it in runs[:2]] == [
        ("auto", "solved"),
        ("cadical", "solved"),
    ]
    assert len(runs) == 4 and all(it["seconds"] > 0 for it in runs)
