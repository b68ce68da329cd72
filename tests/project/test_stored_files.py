"""Files that released versions wrote. They are never regenerated: each must open for ever."""

import shutil

import jigsaw_sat as js
from tests.support import ROOT, three

STORED = ROOT / "tests" / "stored"


def test_puzzle_and_solution_json_version_1():
    puzzle = js.load(STORED / "cards-1.puzzle.json")
    assert three(js.count(puzzle)) == (1, 4, 4)
    js.verify(puzzle, js.load_solution(puzzle, STORED / "cards-1.solution.json"))
    assert js.solve(js.load(STORED / "picture-1.puzzle.json")).picture == "#####\n#h-i#\n#####"


def test_cnf_version_1():
    solution = js.decode(STORED / "picture-1.cnf", STORED / "picture-1.model")
    assert solution.picture == "#####\n#h-i#\n#####"


def test_a_half_finished_checkpoint_of_version_1(tmp_path):
    puzzle = js.load(STORED / "count-1.txt")
    checkpoint = shutil.copy(STORED / "count-1.checkpoint", tmp_path)
    assert three(js.count(puzzle, checkpoint=checkpoint)) == three(
        js.count(puzzle, backend="glucose", jobs=1)
    )
