"""The code shared by encodings that have a place variable for each tile in each cell."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from jigsaw_sat.cnf.cardinality import Clause, at_most, exactly
from jigsaw_sat.cnf.encoding import FamilyEncoding
from jigsaw_sat.cnf.stencils import Stencils
from jigsaw_sat.compiler.instance import STOCK_BOUNDS, Board, Instance


def grouped(keys: Iterable[int], values: Iterable[int]) -> dict[int, list[int]]:
    """Return lists of the values, grouped by the key at the same position in `keys`."""
    groups = defaultdict(list)
    for key, value in zip(keys, values, strict=True):
        groups[key].append(value)
    return groups


def stock_clauses(
    instance: Instance, holders: Sequence[Sequence[int]], stencils: Stencils
) -> Iterator[Iterable[Clause]]:
    """Yield a group of clauses for each kind, that it fills as many cells as it has copies.

    With spare pieces, it fills at most so many. `holders[kind]` are literals, of which one is true
    for each cell that holds the kind.
    """
    count = at_most if instance.spare else exactly
    for copies, cells in zip(instance.stock, holders, strict=True):
        yield stencils.stamp(count, (copies,), cells)


class PlaceEncoding(FamilyEncoding):
    """The base class of encodings with a place variable for each candidate tile of each cell.

    The place variables are numbered first, from 1, and they alone tell boards apart.
    """

    features = frozenset([STOCK_BOUNDS])

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self._places = [self.fresh(len(instance.candidates(c))) for c in range(instance.cells)]
        self.placements, self._first_auxiliary = self.variables, self.variables + 1

    def place(self, cell: int) -> dict[int, int]:
        """Return the place variable of each of the cell's candidates, by tile."""
        return dict(zip(self.instance.candidates(cell), self._places[cell], strict=True))

    def fix(self, cell: int, tile: int) -> list[int]:
        return [self._places[cell][bisect_left(self.instance.candidates(cell), tile)]]

    def board(self, model: Iterable[int]) -> Board:
        true = {literal for literal in model if 0 < literal <= self.placements}
        return tuple(
            self.instance.candidates(cell)[variable - places.start]
            for cell, places in enumerate(self._places)
            for variable in true.intersection(places)
        )

    def shown(self) -> Sequence[int]:
        return range(1, self.placements + 1)

    def _fixings(self, cell: int) -> Iterable[object]:
        return self._places[cell]

    def _grouped(
        self, value_of: Sequence[int], domain: int, places: Iterable[int]
    ) -> dict[int, list[int]]:
        """Group the place variables of a cell with this domain by `value_of[tile]`.

        That value is the tile's kind, or its colour on one side.
        """
        return grouped(map(value_of.__getitem__, self.instance.domains[domain]), places)

    def _required(self) -> Iterator[Clause]:
        """Yield clauses that some cell holds a required tile, unless a copy of it is left over."""
        instance = self.instance
        if not instance.required:
            return
        kind = instance.kind_of[min(instance.required)]
        of_kind = [(c, t) for c, t in self._placements() if instance.kind_of[t] == kind]
        if instance.spare:
            otherwise = [self.fix(c, t)[0] for c, t in of_kind if t not in instance.required]
            yield from self.at_most(instance.stock[kind] - 1, otherwise)
        else:
            yield [self.fix(c, t)[0] for c, t in of_kind if t in instance.required]
