"""Finding the best board by MaxSAT: a linear SAT-UNSAT search, which can be stopped at any time."""

import math
from collections.abc import Iterator
from itertools import combinations, product
from typing import cast

from jigsaw_sat.plugin import Board, Relaxed, Run
from jigsaw_sat_plugins.backends.sat.formula import Formula


def minimise_mismatches(formula: Formula, run: Run) -> Iterator[Board]:
    """Yield boards with ever fewer mismatched seams, until the solver proves the last optimal.

    A totalizer counts the mismatches, and its bound is tightened after each board.
    """
    from pysat.card import ITotalizer

    encoding = cast(Relaxed, formula.encoding)
    instance, paid = encoding.instance, [-literal for _, literal in encoding.soft]
    board = run.start
    if board is None:
        if not formula.solve([], run):
            return
        yield (board := encoding.board(formula.solver.get_model()))
    cost = int(instance.cost(board))
    if not cost:
        return
    # more_than[n] is true if more than n seams are paid for.
    with ITotalizer(paid, ubound=cost, top_id=encoding.variables) as counter:
        more_than = counter.rhs
        encoding.fresh(counter.top_id - encoding.variables)
        formula.add(counter.cnf.clauses, run)
    while cost:
        formula.add([[-more_than[cost - 1]]], run)
        if not formula.solve([], run):
            return
        yield (board := encoding.board(formula.solver.get_model()))
        cost = int(instance.cost(board))


def minimise_cost(formula: Formula, run: Run) -> Iterator[Board]:
    """Yield ever cheaper boards where seams have costs, until the solver finds no cheaper one.

    The costs are summed seam by seam with binary adders, and the sum is bounded after each board.
    """
    encoding = cast(Relaxed, formula.encoding)
    instance = encoding.instance
    sums: list[list[int]] = [[]]
    for digits in encoding.seam_digits:
        sums.append(_added(formula, sums[-1], digits, run))
    board = run.start
    while True:
        if board and math.isfinite(instance.cost(board)):
            if not (total := sum(map(encoding.weight, instance.seam_costs(board)))):
                return
            # Bounding every partial sum lets the solver give up on a board early.
            for digits in (*sums, *encoding.seam_digits):
                formula.add(_at_most(digits, total - 1), run)
        if not formula.solve([], run):
            return
        yield (board := encoding.board(formula.solver.get_model()))


def _added(formula: Formula, one: list[int], other: list[int], run: Run) -> list[int]:
    """Add the clauses of a ripple-carry adder to the formula, and return the sum's bits.

    `one`, `other` and the result are binary numbers as lists of literals, least bit first.
    """
    total: list[int] = []
    clauses: list[list[int]] = []
    carry: list[int] = []
    for n in range(max(len(one), len(other))):
        inputs = [*one[n : n + 1], *other[n : n + 1], *carry]
        digit, over = formula.encoding.fresh(2)
        for values in product((0, 1), repeat=len(inputs)):
            unless = [-it if value else it for it, value in zip(inputs, values, strict=True)]
            clauses.append([*unless, digit if sum(values) % 2 else -digit])
            clauses.append([*unless, over if sum(values) > 1 else -over])
        clauses += [[-a, -b, over] for a, b in combinations(inputs, 2)]
        total, carry = [*total, digit], [over]
    formula.add(clauses, run)
    return total + carry


def _at_most(digits: list[int], most: int) -> Iterator[list[int]]:
    """Yield clauses that keep a binary number at or below `most`.

    `digits` are its bits as literals, least bit first.
    """
    if not most >> len(digits):
        for n, digit in enumerate(digits):
            if not most >> n & 1:
                yield [-digit, *(-it for k, it in enumerate(digits) if k > n and most >> k & 1)]
