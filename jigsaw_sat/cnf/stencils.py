"""Stencils: templates of clauses, from which many similar clauses are made quickly.

Most cells of a board have the same candidates, so their clauses differ only in the numbers of
their variables. A family of clauses is written once, as plainly as its formula. The second time
that it is needed with the same settings, its clauses are kept as a stencil, and from then on new
variables are filled into that without running any Python for each clause.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, repeat
from operator import call, itemgetter, neg
from typing import Any, NamedTuple

from jigsaw_sat.cnf.cardinality import Clause, Variables
from jigsaw_sat.support import tuning


class _Stencil(NamedTuple):
    """A template of a family's clauses, into which real variables are substituted."""

    # Each picker makes one clause. It is given a list in which index n holds the real literal
    # for the stencil's variable n, and index -n its negation.
    pickers: list[Callable[[list[int]], Sequence[int]]]
    fresh: int  # how many auxiliary variables the clauses need


class Stencils:
    """A cache of clause templates, one for each family and settings that recur."""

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
        """Return the clauses of `family(*settings, *given, variables)`, by a template if possible.

        `given` are lists of literals. A template is made the second time that the family is called
        with the same settings and lengths, while there is room.
        """
        key = (family, settings, *map(len, given))
        if key not in self._known or (self._known[key] is None and self._room <= 0):
            if len(self._known) < tuning.STENCILS:
                self._known[key] = None
            return family(*settings, *given, self._variables)
        stencil = self._known[key] = self._known[key] or self._record(family, settings, given)
        table = [0, *chain(*given), *self._variables.fresh(stencil.fresh)]
        table += map(neg, table[:0:-1])
        return map(list, map(call, stencil.pickers, repeat(table)))

    def _record(
        self, family: Callable[..., Iterable[Clause]], settings: Any, given: Sequence[Sequence[int]]
    ) -> _Stencil:
        """Run `family` on placeholder variables, and return its clauses as a template."""
        numbers = Variables(self._variables.pairwise_up_to)
        blanks = [numbers.fresh(len(literals)) for literals in given]
        before = numbers.count
        pickers = list(map(_picker, family(*settings, *blanks, numbers)))
        self._room -= len(pickers)
        return _Stencil(pickers, numbers.count - before)


def _picker(clause: Clause) -> Callable[[list[int]], Sequence[int]]:
    """Return a function that makes this template clause from a table of real literals."""
    if len(clause) > 1:
        return itemgetter(*clause)
    # With one index, itemgetter would give a number and not a sequence.
    return itemgetter(slice(clause[0], clause[0] + 1 or None) if clause else slice(0))
