"""The base class of CNF encodings, through which any SAT backend uses any encoding."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, ClassVar

from jigsaw_sat.cnf import cardinality
from jigsaw_sat.cnf.cardinality import Clause, Variables
from jigsaw_sat.cnf.stencils import Stencils
from jigsaw_sat.compiler.instance import Board, Instance


class CnfEncoding(ABC):
    """The base class for an encoding of one instance as clauses.

    The formula's models, projected on the variables of `shown`, are the instance's boards. A
    subclass's constructor allocates, with `fresh`, the variables that `fix` needs.
    """

    name: ClassVar[str]
    # The features of an Instance that it understands. It is handed no Instance with any other.
    features: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self._variables = Variables()

    @abstractmethod
    def clauses(self) -> Iterator[Clause]:
        """Yield every clause of the formula, lazily. An empty one means that no board exists."""

    @abstractmethod
    def fix(self, cell: int, tile: int) -> list[int]:
        """Return the literals that are all true exactly when the cell holds this candidate tile."""

    @property
    def variables(self) -> int:
        """The number of variables so far. It is final once `clauses` has been read to its end."""
        return self._variables.count

    def fresh(self, how_many: int) -> range:
        """Allocate so many new variables, and return their numbers."""
        return self._variables.fresh(how_many)

    def exactly(self, number: int, literals: Sequence[int]) -> Iterator[Clause]:
        """Yield clauses that make exactly `number` of the literals true."""
        return cardinality.exactly(number, literals, self._variables)

    def at_most(self, number: int, literals: Sequence[int]) -> Iterator[Clause]:
        """Yield clauses that allow at most `number` of the literals to be true."""
        return cardinality.at_most(number, literals, self._variables)

    def literals(self, board: Board) -> list[int]:
        """Return the literals that are all true exactly when the cells hold this board's tiles."""
        return list(dict.fromkeys(chain.from_iterable(map(self.fix, range(len(board)), board))))

    def board(self, model: Iterable[int]) -> Board:
        """Return the board that a model describes. The model's literals may be in any order."""
        true = {literal for literal in model if literal > 0}
        return tuple(
            tile
            for cell, tile in self._placements()
            if all((abs(literal) in true) == (literal > 0) for literal in self.fix(cell, tile))
        )

    def shown(self) -> Sequence[int]:
        """Return the projection variables, whose values tell one board from another.

        A board must decide the value of each.
        """
        return sorted(
            {abs(literal) for placed in self._placements() for literal in self.fix(*placed)}
        )

    @classmethod
    def size(cls, instance: Instance) -> int:
        """Estimate the number of clauses, so that too large a formula is never built."""
        return 9 * instance.placements + cardinality.stock_size(instance)

    def _groups(self) -> Iterator[Iterable[Clause]]:
        """Yield the clauses of `clauses` in groups, of which some may be arrays."""
        yield self.clauses()

    def _fixings(self, cell: int) -> Iterable[object]:
        """Return the literals of `fix` for each of the cell's candidates, as they are printed."""
        return (" ".join(map(str, self.fix(cell, it))) for it in self.instance.candidates(cell))

    def _placements(self) -> Iterator[tuple[int, int]]:
        """Yield (cell, tile) for each candidate tile of each cell."""
        instance = self.instance
        return ((c, tile) for c in range(instance.cells) for tile in instance.candidates(c))


def extended(
    encoding: type[CnfEncoding], more: Callable[[CnfEncoding], Iterable[Clause]]
) -> type[CnfEncoding]:
    """Return a subclass of the encoding whose formula ends with the clauses that `more` gives."""
    base: Any = encoding

    class Extended(base):  # type: ignore[misc]
        def clauses(self) -> Iterator[Clause]:
            yield from super().clauses()
            yield from more(self)

    return Extended


class FamilyEncoding(CnfEncoding):
    """The base class of our own encodings, which stamp families of clauses from stencils."""

    _first_auxiliary: int  # the constructor sets it, once it has taken the variables of `fix`

    @abstractmethod
    def _families(self, stencils: Stencils) -> Iterator[Iterable[Clause]]:
        """Yield the formula's clauses in groups."""

    def clauses(self) -> Iterator[Clause]:
        return chain.from_iterable(self._stamped())

    def _groups(self) -> Iterator[Iterable[Clause]]:
        is_extended = type(self).clauses is not FamilyEncoding.clauses
        return super()._groups() if is_extended else self._stamped()

    def _stamped(self) -> Iterator[Iterable[Clause]]:
        """Free the auxiliary variables of an earlier call, and return the families' clauses."""
        self._variables.count = self._first_auxiliary - 1
        return self._families(Stencils(self._variables, self.size(self.instance)))
