"""The best board as MaxSAT. Hard clauses place the pieces, and soft ones fit the seams.

place[cell][tile]         the cell holds that tile
show[seam][side][colour]  that side of the seam shows that colour
paid[seam][level]         the seam costs at least this much

Without seam costs there is one level, so `paid` says that the seam is mismatched.
"""

from collections.abc import Iterator
from itertools import chain

from jigsaw_sat.cnf.cardinality import Clause, stock_size
from jigsaw_sat.cnf.direct import Direct
from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.support.geometry import facing


class Relaxed(Direct):
    """Once `clauses` has been read, `soft` has (weight, literal that should be true) for each."""

    name = "relaxed"

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self.soft: list[tuple[int, int]] = []

    def clauses(self) -> Iterator[Clause]:
        stencils, self.soft = self._start(), []
        seams = chain.from_iterable(self._seam(*seam) for seam in self.instance.seams())
        return chain(self._tiles(stencils), seams)

    @classmethod
    def size(cls, instance: Instance) -> int:
        return 8 * instance.placements + 4 * stock_size(instance)

    def _seam(self, cell: int, side: int, neighbour: int) -> Iterator[Clause]:
        """Each side's colour implies a mate on the other side, unless the seam is paid for."""
        near, far = self._shown(cell, side), self._shown(neighbour, facing(side))
        for variable, places in chain(near.values(), far.values()):
            yield [-variable, *places]
            yield from ([-place, variable] for place in places)
        [paid] = self.fresh(1)
        self.soft.append((1, -paid))
        for one, other in ((near, far), (far, near)):
            for colour, (variable, _) in one.items():
                mates = self.instance.mates[colour]
                yield [-variable, paid, *(other[mate][0] for mate in mates if mate in other)]

    def _shown(self, cell: int, side: int) -> dict[int, tuple[int, list[int]]]:
        """For each colour that the cell can show there: its variable, and the tiles' variables."""
        instance = self.instance
        groups = self._by(instance.colours[side], instance.domain_of[cell], self._places[cell])
        return {colour: (self.fresh(1)[0], places) for colour, places in groups.items()}
