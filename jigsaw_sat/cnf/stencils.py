"""Stencils: templates of clauses, from which a large formula is made in bulk, on NumPy.

Most cells of a board have the same candidates, so their clauses differ only in the numbers of
their variables. A family of clauses is written once, as plainly as its formula. The second time
that it is needed with the same settings, its clauses are kept as a stencil, and from then on one
array lookup fills new variables into that. A small formula is quicker without.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from jigsaw_sat.cnf.cardinality import Clause, Variables
from jigsaw_sat.support import tuning

if TYPE_CHECKING:
    from jigsaw_sat.cnf.arrays import Stencil


class Stencils:
    """A cache of clause templates, one for each family and settings that recur."""

    def __init__(self, variables: Variables, clauses: int) -> None:
        """Serve a formula of about so many `clauses`, whose new variables come from `variables`."""
        self._variables = variables
        self._known: dict[Hashable, Stencil | None] = {}
        self._room = tuning.STENCIL_LITERALS if clauses >= tuning.BULK_CLAUSES else 0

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
        key = (family, settings, *(lengths := [*map(len, given)]))
        if not (stencil := self._known.get(key)):
            if key not in self._known or self._room <= 0 or sum(lengths) < tuning.STENCIL_INPUTS:
                if len(self._known) < tuning.STENCILS:
                    self._known[key] = None
                return family(*settings, *given, self._variables)
            stencil = self._known[key] = self._record(family, settings, lengths)
        return stencil.filled(*given, self._variables.fresh(stencil.fresh))

    def _record(
        self, family: Callable[..., Iterable[Clause]], settings: Any, lengths: Sequence[int]
    ) -> "Stencil":
        """Run `family` on placeholder variables, and return its clauses as a template."""
        from jigsaw_sat.cnf.arrays import Stencil

        numbers = Variables(self._variables.pairwise_up_to)
        clauses = [*family(*settings, *map(numbers.fresh, lengths), numbers)]
        self._room -= sum(map(len, clauses))
        return Stencil(clauses, numbers.count - sum(lengths))
