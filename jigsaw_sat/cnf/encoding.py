"""What an encoding is: the interface through which any SAT backend uses any encoding."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import ClassVar

from jigsaw_sat.cnf import cardinality
from jigsaw_sat.cnf.cardinality import Clause, Variables
from jigsaw_sat.compiler.instance import Board, Instance


class CnfEncoding(ABC):
    """One instance as clauses. Its models, seen on the variables of `shown`, are its boards.

    A subclass takes the variables that `fix` needs from `fresh` when it is made.
    """

    name: ClassVar[str]
    # The features of an Instance that it understands. It is handed no Instance with any other.
    features: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self._variables = Variables()

    @abstractmethod
    def clauses(self) -> Iterator[Clause]:
        """Every clause, made as it is asked for. An empty one means that no board exists."""

    @abstractmethod
    def fix(self, cell: int, tile: int) -> list[int]:
        """The literals that are all true just when the cell holds this candidate."""

    @property
    def variables(self) -> int:
        """How many there are. It is final once `clauses` has been read to its end."""
        return self._variables.count

    def fresh(self, how_many: int) -> range:
        """New variables."""
        return self._variables.fresh(how_many)

    def exactly(self, number: int, literals: Sequence[int]) -> Iterator[Clause]:
        """The clauses which say that just so many of the literals are true."""
        return cardinality.exactly(number, literals, self._variables)

    def at_most(self, number: int, literals: Sequence[int]) -> Iterator[Clause]:
        return cardinality.at_most(number, literals, self._variables)

    def literals(self, board: Board) -> list[int]:
        """The literals that fix a board."""
        return list(dict.fromkeys(chain.from_iterable(map(self.fix, range(len(board)), board))))

    def board(self, model: Iterable[int]) -> Board:
        """The board of a model, given as literals in any order."""
        true = {literal for literal in model if literal > 0}
        return tuple(
            tile
            for cell, tile in self._placements()
            if all((abs(literal) in true) == (literal > 0) for literal in self.fix(cell, tile))
        )

    def shown(self) -> Sequence[int]:
        """The variables that tell boards apart. A board must decide each of them."""
        return sorted(
            {abs(literal) for placed in self._placements() for literal in self.fix(*placed)}
        )

    @classmethod
    def size(cls, instance: Instance) -> int:
        """About how many clauses it would make, so that too large a formula is never built."""
        return 9 * instance.placements + cardinality.stock_size(instance)

    def _placements(self) -> Iterator[tuple[int, int]]:
        instance = self.instance
        return ((c, tile) for c in range(instance.cells) for tile in instance.candidates(c))
