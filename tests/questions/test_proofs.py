"""Proofs from each solver that can write one."""

from pathlib import Path

import dratify
import pytest

import jigsaw_sat as js
from tests.helpers import fixture, needs_program


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


PROVERS = ["cadical103", "cadical153", "cadical300", "ergo", "gluecard3", "gluecard4", "glucose3"]
PROVERS = [f"pysat:{it}" for it in (*PROVERS, "glucose42", "maplechrono", "maplecm", "maplesat")]
PROVERS += [
    pytest.param(f"external:{it}", marks=needs_program(it.split()[0]))
    for it in ("cadical {proof}", "cadical --no-binary {cnf} {proof}", "cryptominisat5 {proof}")
]


@pytest.mark.parametrize("backend", PROVERS)
def test_each_solver_that_can_writes_a_proof_that_checks(backend):
    assert js.prove(js.loads(js.generate(4, 4, 5, impossible=True)), "p", backend=backend)
    formula = dratify.parse_dimacs(Path("p.cnf").read_text())
    assert dratify.check_proof(formula, Path("p").read_text()).ok
    assert not dratify.check_proof(formula, "0\n").ok
    assert not js.prove(fixture("tetravex-4x4.txt"), "q", backend=backend)


def test_a_solver_without_proofs_is_refused():
    with pytest.raises(js.InvalidPuzzle, match="can't write a proof"):
        js.prove(fixture("cat.txt"), "p", backend="pysat:minisat22")
