"""The steps from a file to its answer give the same on NumPy as without, which few puzzles need."""

import gc
import subprocess
import sys

import pytest

import jigsaw_sat as js
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.support.machine import collector_paused
from tests.helpers import FIXTURES, planted_text, seeds, solved_case, three
from tests.oracle import box_case


def all_about(text, rules):
    puzzle = js.loads(text, **rules)
    whole, counts = CompiledPuzzle(puzzle).whole, js.count(puzzle, jobs=1)
    numbers = [[*it] for it in (*whole.colours, *whole.domains, whole.kind_of, whole.domain_of)]
    board = js.solve(puzzle) if counts.solutions else None
    drawn = board and (js.to_text(board), js.to_svg(board), board.to_json())
    return js.dumps(puzzle), numbers, three(counts), counts.reason, drawn


@pytest.mark.parametrize("seed", seeds(160))
def test_long_vectors_give_what_short_ones_do(seed, monkeypatch):
    case, rules = box_case(seed // 2) if seed % 2 else (solved_case(seed // 2)[0], {})
    expected = all_about(case.text, rules)
    for name, module in [*sys.modules.items()]:
        if name.startswith("jigsaw_sat.") and "LONG_VECTOR" in vars(module):
            monkeypatch.setattr(module, "LONG_VECTOR", 1 + seed % 3)
    assert all_about(case.text, rules) == expected


@pytest.mark.parametrize(("side", "needs_numpy"), [(20, False), (130, True)])
def test_only_a_large_board_imports_numpy(side, needs_numpy, tmp_path):
    (file := tmp_path / "a.txt").write_text(planted_text(side, 4 * side, 2 * side))
    program = f"""import sys, io, jigsaw_sat as js
js.export(js.load({str(FIXTURES / "cat.txt")!r}), io.StringIO())
js.to_text(js.solve(js.load({str(file)!r}, encoding="utf-8")))
print("numpy" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == f"{needs_numpy}\n"


def test_the_collector_is_left_as_it_was_found():
    with pytest.raises(KeyError), collector_paused(10**6):
        assert not gc.isenabled()
        raise KeyError
    assert gc.isenabled()
