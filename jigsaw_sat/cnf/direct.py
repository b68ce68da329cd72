"""The `direct` encoding: a variable for each tile in each cell, with support clauses."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from jigsaw_sat.cnf.cardinality import Clause, Variables, exactly, stock_size
from jigsaw_sat.cnf.places import PlaceEncoding, stock_clauses
from jigsaw_sat.cnf.stencils import Stencils
from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.support.geometry import facing


class Direct(PlaceEncoding):
    """The textbook support encoding, in which a tile implies a fitting tile in each neighbour."""

    name = "direct"

    def _families(self, stencils: Stencils) -> Iterator[Iterable[Clause]]:
        return chain(self._tiles(stencils), self._supports(stencils))

    @classmethod
    def size(cls, instance: Instance) -> int:
        """Estimate the number of clauses in the instance's formula.

        A support clause is long where colours are few, so it counts as several.
        """
        sharing = sum(n * n for n in Counter(instance.colours[0]).values()) // instance.tiles
        return (9 + sharing // 8) * instance.placements + 4 * stock_size(instance)

    def _tiles(self, stencils: Stencils) -> Iterator[Iterable[Clause]]:
        """Yield clauses that each cell holds exactly one tile, and that the stock is respected."""
        instance = self.instance
        holders: list[list[int]] = [[] for _ in instance.stock]
        for cell, places in enumerate(self._places):
            yield stencils.stamp(exactly, (1,), places)
            for tile, place in zip(instance.candidates(cell), places, strict=True):
                holders[instance.kind_of[tile]].append(place)
        yield from stock_clauses(instance, holders, stencils)
        yield self._required()

    def _supports(self, stencils: Stencils) -> Iterator[Iterable[Clause]]:
        """Yield a group of support clauses for each cell and each of its neighbours."""
        domain_of, places = self.instance.domain_of, self._places
        for cell in range(self.instance.cells):
            for side, other in self.instance.neighbours(cell):
                settings = (domain_of[cell], side, domain_of[other])
                yield stencils.stamp(self._support, settings, places[cell], places[other])

    def _support(
        self,
        near: int,
        side: int,
        far: int,
        mine: Sequence[int],
        theirs: Sequence[int],
        _: Variables,
    ) -> Iterator[Clause]:
        """Yield clauses that each tile of a cell implies a fitting tile in its neighbour on `side`.

        `near` and `far` are the two cells' domains, and `mine` and `theirs` their place variables.
        """
        colours, mates = self.instance.colours, self.instance.mates
        meeting = self._grouped(colours[facing(side)], far, theirs)
        for colour, places in self._grouped(colours[side], near, mine).items():
            fitting = [place for mate in mates[colour] for place in meeting.get(mate, ())]
            yield from ([-place, *fitting] for place in places)
