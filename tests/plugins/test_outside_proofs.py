"""Proofs as outside solvers write them, from a mock that spoils a real one."""

import shlex
import sys

import dratify
import pytest

import jigsaw_sat as js
from tests.helpers import run

SOLVER = """
import sys
from pysat.formula import CNF
from pysat.solvers import Glucose4

solver = Glucose4(bootstrap_with=CNF(sys.argv[2]), with_proof=True)
assert not solver.solve()
steps = [line for line in solver.get_proof() if line.strip() != "0"]
with open(sys.argv[3], "w") as file:
    file.write("\\n".join(eval(sys.argv[1])))
print("s UNSATISFIABLE")
"""


@pytest.fixture
def proved(write, tmp_path):
    def prove(lines):
        puzzle = write("puzzle.txt", js.generate(4, 4, 3, impossible=True))
        command = shlex.join([sys.executable, str(write("solver.py", SOLVER))])
        backend = f'external:{command} "{lines}" {{cnf}} {{proof}}'
        return run("solve", puzzle, "--backend", backend, "--proof", tmp_path / "p")

    return prove


@pytest.mark.parametrize("lines", ["['o proof DRUP'] + steps + ['0']", "['c hello'] + steps"])
def test_a_whole_proof_checks(proved, tmp_path, lines):
    assert proved(lines).exit_code == 3
    formula = dratify.parse_dimacs((tmp_path / "p.cnf").read_text())
    assert dratify.check_proof(formula, (tmp_path / "p").read_text()).ok


@pytest.mark.parametrize("lines", ["[]", "steps[:3]", "steps[:3] + ['12 -']"])
def test_a_proof_that_is_cut_short_is_not_written(proved, tmp_path, lines):
    result = proved(lines)
    assert (result.exit_code, "cut short" in result.stderr) == (1, True)
    assert not (tmp_path / "p").exists()
