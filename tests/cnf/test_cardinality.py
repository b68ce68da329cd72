import itertools

import pytest
from pysat.solvers import Solver

from jigsaw_sat.cnf.cardinality import Variables, exactly


@pytest.mark.parametrize("size", range(11))
def test_exactly_so_many(size):
    for number in range(size + 2):
        variables = Variables()
        literals = variables.fresh(size)
        with Solver(name="minisat22") as solver:
            for clause in exactly(number, literals, variables):
                solver.add_clause(clause)
            for signs in itertools.product((1, -1), repeat=size):
                assumed = [sign * literal for sign, literal in zip(signs, literals, strict=True)]
                assert solver.solve(assumed) == (signs.count(1) == number)


def test_exactly_one_of_many():
    variables = Variables()
    literals = variables.fresh(150)
    with Solver(name="minisat22", bootstrap_with=exactly(1, literals, variables)) as solver:
        assert all(solver.solve([literal]) for literal in literals)
        assert not any(solver.solve(pair) for pair in itertools.combinations(literals, 2))
        assert not solver.solve([-literal for literal in literals])
