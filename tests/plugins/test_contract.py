"""One suite, over every registered backend and the variants that take an option."""

import pytest

import jigsaw_sat as js
from jigsaw_sat.registry import find_backend
from jigsaw_sat.testing import BackendContract
from jigsaw_sat_plugins.pysat_adapter import SOLVERS
from tests.support import expected, fixture, needs_program, three

NAMES = [
    *(backend.name for backend in js.backends() if backend.ready),
    "native:python",
    "pysat:minisat22",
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
