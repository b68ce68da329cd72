"""The best board as MaxSAT, with hard clauses that place the pieces and soft ones for seams.

place[cell][tile]         the cell holds that tile
show[seam][side][colour]  that side of the seam shows that colour
paid[seam]                the seam is mismatched
digit[seam][n]            in place of that, where seams have costs: a binary digit of its cost
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, product, starmap

from jigsaw_sat.cnf.cardinality import Clause, stock_size
from jigsaw_sat.cnf.direct import Direct
from jigsaw_sat.cnf.stencils import Stencils
from jigsaw_sat.compiler.instance import SEAM_COSTS, Instance
from jigsaw_sat.support.geometry import facing

# For each colour that a cell can show on one side: its variable, and the tiles' variables.
_Shown = dict[int, tuple[int, list[int]]]


class Relaxed(Direct):
    """The MaxSAT encoding, in which a seam may mismatch at a cost.

    `clauses` gives the hard clauses. Once they have been read, `soft` has a (weight, literal that
    should be true) for each soft one.
    """

    name = "relaxed"
    features = Direct.features | {SEAM_COSTS}

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self.soft: list[tuple[int, int]] = []
        self.seam_digits: list[list[int]] = []  # for each seam, least significant digit first

    def _families(self, stencils: Stencils) -> Iterator[Iterable[Clause]]:
        self.soft, self.seam_digits = [], []
        return chain(self._tiles(stencils), starmap(self._seam, self.instance.seams()))

    @classmethod
    def size(cls, instance: Instance) -> int:
        pairs = 0 if instance.costs is None else 60 * instance.placements * instance.tiles
        return 8 * instance.placements + 4 * stock_size(instance) + pairs

    def _seam(self, cell: int, side: int, neighbour: int) -> Iterator[Clause]:
        """Yield a seam's hard clauses, and add its soft ones to `soft`.

        Each side's colour implies a mate on the other side, unless the seam is paid for. With
        costs, the two colours set the binary digits of the seam's cost instead.
        """
        near, far = self._shown(cell, side), self._shown(neighbour, facing(side))
        for variable, places in chain(near.values(), far.values()):
            yield [-variable, *places]
            yield from ([-place, variable] for place in places)
        if self.instance.costs is not None:
            yield from self._digits(near, far)
            return
        [paid] = self.fresh(1)
        self.soft.append((1, -paid))
        for one, other in ((near, far), (far, near)):
            for colour, (variable, _) in one.items():
                mates = self.instance.mates[colour]
                yield [-variable, paid, *(other[mate][0] for mate in mates if mate in other)]

    def _digits(self, near: _Shown, far: _Shown) -> Iterator[Clause]:
        """Yield clauses by which each pair of colours sets the binary digits of the seam's cost.

        Each digit gets a soft clause. A pair of infinite cost is forbidden.
        """
        costs = {pair: self.instance.pair_cost(*pair) for pair in product(near, far)}
        greatest = max(filter(math.isfinite, costs.values()), default=0)
        digits = [*self.fresh(self.weight(greatest).bit_length())]
        self.seam_digits.append(digits)
        self.soft += [(1 << n, -digit) for n, digit in enumerate(digits)]
        for (one, other), cost in costs.items():
            unless = [-near[one][0], -far[other][0]]
            if cost == math.inf:
                yield unless
                continue
            [both], weight = self.fresh(1), self.weight(cost)
            yield [*unless, both]
            yield from ([-both, -literal] for literal in unless)
            yield from ([-both, d if weight >> n & 1 else -d] for n, d in enumerate(digits))

    def weight(self, cost: float) -> int:
        """Return a seam cost as an integer MaxSAT weight.

        Its unit is a millionth of the least cost above zero, or 1 if all costs are whole.
        """
        return round(cost / self._unit)

    @cached_property
    def _unit(self) -> float:
        """The cost that a MaxSAT weight of 1 stands for."""
        costs = () if self.instance.costs is None else self.instance.costs
        positive = {float(cost) for cost in costs if 0 < cost < math.inf}
        are_whole = all(cost.is_integer() for cost in positive)
        return 1 if are_whole else max(min(positive) / 1e6, max(positive) / 1e30)

    def _shown(self, cell: int, side: int) -> _Shown:
        """Allocate a variable for each colour that the cell may show on this side.

        Return, by colour, that variable and the place variables of the tiles that show it.
        """
        instance = self.instance
        groups = self._grouped(instance.colours[side], instance.domain_of[cell], self._places[cell])
        return {colour: (self.fresh(1)[0], places) for colour, places in groups.items()}
