"""The best board by SAT: ask for fewer mismatches than the last board had, until there is none."""

from collections.abc import Iterator
from typing import cast

from jigsaw_sat.plugin import Board, Relaxed, Run
from jigsaw_sat_plugins.pysat_formula import Formula


def tightening(formula: Formula, run: Run) -> Iterator[Board]:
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
