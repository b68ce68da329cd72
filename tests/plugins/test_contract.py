"""One suite, over every registered backend and the variants that take an option."""

from importlib.util import find_spec

import pytest

import jigsaw_sat as js
from jigsaw_sat.extension.registry import find_backend, general_backends
from jigsaw_sat.testing import BackendContract
from jigsaw_sat_plugins.backends.sat.adapter import SOLVERS
from jigsaw_sat_plugins.backends.sat.cadical import Cadical
from tests.helpers import expected, fixture, needs_program, three

NAMES = [
    *(backend.name for backend in general_backends()),
    "assembly",
    *(["ganak"] if find_spec("pyganak") else []),
    "native:python",
    "pysat:minisat22",
    "pysat:kissat404",
    pytest.param("external:cadical -q", marks=needs_program("cadical")),
]


class TestEveryBackend(BackendContract):
    @pytest.fixture(params=NAMES)
    def subject(self, request):
        return find_backend(request.param)


@pytest.mark.parametrize("solver", SOLVERS)
def test_each_solver_of_python_sat_counts_right(solver):
    known = expected("garden-cards.csv")
    counts = js.count(fixture("garden-cards.csv"), backend=f"pysat:{solver}", jobs=1)
    assert three(counts) == (known["solutions"], known["boards"], known["arrangements"])


@pytest.mark.parametrize("lines", [["banana"], ["0"], []])
def test_the_contract_refuses_a_proof_that_proves_nothing(lines):
    class Bluffer(Cadical):
        def prove(self, instance, run):
            return None if super().prove(instance, run) is None else lines

    with pytest.raises((AssertionError, ValueError)):
        BackendContract().test_proves_just_what_is_impossible(Bluffer())


@pytest.mark.parametrize("name", [backend.name for backend in general_backends()])
def test_every_ready_backend_solves_an_ordinary_puzzle(name):
    picture = js.solve(fixture("key.txt"), backend=name).picture
    assert picture.split("\n") == expected("key.txt")["picture"]
