"""Making clauses in bulk.

Most cells of a board have the same candidates, so their clauses differ only in the numbers of
their variables. A family of clauses is written once, as plainly as its formula. The second time
that it is needed with the same settings, its clauses are kept as a stencil, and from then on new
variables are filled into that without running any Python for each clause.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from operator import call, itemgetter, neg
from typing import Any, NamedTuple

from jigsaw_sat.cnf.cardinality import Clause, Variables
from jigsaw_sat.support import tuning


class _Stencil(NamedTuple):
    # Each getter makes one clause. It is given a list in which index n holds the real literal
    # for the stencil's variable n, and index -n its negation.
    pickers: list[Callable[[list[int]], Sequence[int]]]
    fresh: int


class Stencils:
    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self._known: dict[Hashable, _Stencil | None] = {}
        self._room = tuning.STENCIL_CLAUSES

    def stamp(
        self,
        family: Callable[..., Iterable[Clause]],
        settings: tuple[Any, ...],
        *given: Sequence[int],
    ) -> Iterable[Clause]:
        """The clauses of `family(*settings, *given, variables)`. `given` are lists of literals."""
        key = (family, settings, *map(len, given))
        if key not in self._known or (self._known[key] is None and self._room <= 0):
            if len(self._known) < tuning.STENCILS:
                self._known[key] = None
            return family(*settings, *given, self._variables)
        stencil = self._known[key] = self._known[key] or self._cut(family, settings, given)
        table = [0, *chain(*given), *self._variables.fresh(stencil.fresh)]
        table += map(neg, table[:0:-1])
        return map(list, map(call, stencil.pickers, repeat(table)))

    def _cut(
        self, family: Callable[..., Iterable[Clause]], settings: Any, given: Sequence[Sequence[int]]
    ) -> _Stencil:
        numbers = Variables(self._variables.pairwise_up_to)
        blanks = [numbers.fresh(len(literals)) for literals in given]
        before = numbers.count
        pickers = list(_pickers(family(*settings, *blanks, numbers)))
        self._room -= len(pickers)
        return _Stencil(pickers, numbers.count - before)


def _pickers(clauses: Iterable[Clause]) -> Iterator[Callable[[list[int]], Sequence[int]]]:
    for clause in clauses:
        if len(clause) > 1:
            yield itemgetter(*clause)
        else:  # one index would give a number, not a sequence
            yield itemgetter(slice(clause[0], clause[0] + 1 or None) if clause else slice(0))
