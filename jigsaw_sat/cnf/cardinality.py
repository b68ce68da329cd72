"""Cardinality constraints as clauses: pairwise, product and totalizer encodings.

These are here, and not taken from pysat.card, because they stream: a kind may have
a hundred thousand cells, and its clauses should never be in memory twice.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import isqrt

from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.support.tuning import PAIRWISE_UP_TO
from jigsaw_sat.support.vectors import computed, nonzero, taken

Clause = list[int]


class Variables:
    """An allocator of SAT variables, numbered from 1.

    It also holds the most literals for which "at most one" is encoded pairwise.
    """

    def __init__(self, pairwise_up_to: int = PAIRWISE_UP_TO) -> None:
        self.count = 0
        self.pairwise_up_to = pairwise_up_to

    def fresh(self, how_many: int) -> range:
        """Allocate so many new variables, and return their numbers."""
        self.count += how_many
        return range(self.count - how_many + 1, self.count + 1)


def at_most_one(literals: Sequence[int], variables: Variables) -> Iterator[Clause]:
    """Yield clauses that allow at most one of the literals to be true.

    A few literals get the pairwise encoding. More get Chen's product encoding: they are put on a
    grid, of which at most one row and one column may be true.
    """
    if len(literals) <= variables.pairwise_up_to:
        yield from ([-one, -other] for one, other in combinations(literals, 2))
        return
    columns = variables.fresh(isqrt(len(literals) - 1) + 1)
    rows = variables.fresh(-(-len(literals) // len(columns)))
    for place, literal in enumerate(literals):
        row, column = divmod(place, len(columns))
        yield [-literal, rows[row]]
        yield [-literal, columns[column]]
    yield from at_most_one(rows, variables)
    yield from at_most_one(columns, variables)


def exactly(number: int, literals: Sequence[int], variables: Variables) -> Iterator[Clause]:
    """Yield clauses that make exactly `number` of the literals true."""
    if number > len(literals):
        yield []
    elif number == len(literals):
        yield from ([literal] for literal in literals)
    elif number == 0:
        yield from ([-literal] for literal in literals)
    elif number == 1:
        yield list(literals)
        yield from at_most_one(literals, variables)
    elif 2 * number > len(literals):
        yield from exactly(len(literals) - number, [-literal for literal in literals], variables)
    else:
        yield from _totalizer(number, literals, variables, exact=True)


def at_most(number: int, literals: Sequence[int], variables: Variables) -> Iterator[Clause]:
    """Yield clauses that allow at most `number` of the literals to be true."""
    if number == 1:
        yield from at_most_one(literals, variables)
    elif number < len(literals):
        yield from _totalizer(number, literals, variables, exact=False)


def _totalizer(
    number: int, literals: Sequence[int], variables: Variables, exact: bool
) -> Iterator[Clause]:
    """Yield a totalizer encoding that at most `number` literals are true, or just that if `exact`.

    It is a tree of unary sums, each cut off one past `number`. In a sum, the variable at index i
    says that more than i of its literals are true.
    """
    sums: list[Sequence[int]] = [[literal] for literal in literals]
    while len(sums) > 1:
        merged = []
        for left, right in zip(sums[::2], sums[1::2], strict=False):
            total = variables.fresh(min(len(left) + len(right), number + 1))
            merged.append(total)
            for i in range(len(left) + 1):
                for j in range(min(len(right), len(total) - i) + 1):
                    if i + j:
                        reached = [-side[n - 1] for side, n in ((left, i), (right, j)) if n]
                        yield [*reached, total[i + j - 1]]
                    if i + j < len(total):
                        yield [*left[i : i + 1], *right[j : j + 1], -total[i + j]]
        sums = [*merged, *sums[2 * len(merged) :]]
    if exact:
        yield [sums[0][number - 1]]
    yield [-sums[0][number]]


def stock_size(instance: Instance) -> int:
    """Estimate how many clauses are in the cardinality constraints of kinds with several copies."""
    several = taken(instance.stock, nonzero(computed(lambda it: it > 1, instance.stock)))
    twins = sum(max(0, min(copies, instance.cells - copies)) for copies in several)
    return 2 * twins * min(instance.cells, instance.placements // len(instance.stock))
