"""The `compact` encoding, in the manner of Heule (2008), with no variable for a piece's turn.

hold[cell][kind]            the cell holds that kind
show[cell][side][colour]    the cell shows that colour on that inner side
turn[cell][tile]            only where two turns of a kind show the same colours: it is this one

A kind in a cell constrains the colours around it, and those colours then tell how it lies. Where
each colour has one mate, the two cells of a seam share their variables.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, permutations

from jigsaw_sat.cnf.cardinality import Clause, Variables, at_most_one, exactly, stock_size
from jigsaw_sat.cnf.encoding import FamilyEncoding
from jigsaw_sat.cnf.places import stock_clauses
from jigsaw_sat.cnf.stencils import Stencils
from jigsaw_sat.compiler.instance import STOCK_BOUNDS, Instance
from jigsaw_sat.support import tuning
from jigsaw_sat.support.geometry import facing

# The colours that a tile shows on a cell's inner sides.
Signature = tuple[int, ...]
# Tiles, by kind and then by signature.
_Tiles = dict[int, dict[Signature, list[int]]]


class Compact(FamilyEncoding):
    """The encoding with variables for the kind in each cell and the colours on its sides."""

    name = "compact"
    features = frozenset([STOCK_BOUNDS])

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self._is_shared = all(len(mates) <= 1 for mates in instance.mates)
        cells = range(instance.cells)
        self._sides = [tuple(side for side, _ in instance.neighbours(cell)) for cell in cells]
        self._grouped_cache: dict[tuple[int, tuple[int, ...]], _Tiles] = {}
        self._hold = [self._numbered(self._grouped(*self._cell_type(cell))) for cell in cells]
        self._show: list[dict[int, dict[int, int]]] = [{} for _ in cells]
        for near, side, far in instance.seams():
            shown = self._numbered(self._colours(instance.domain_of[near], side))
            self._show[near][side] = shown
            known = {instance.mates[c][0]: v for c, v in shown.items() if instance.mates[c]}
            self._show[far][facing(side)] = {
                colour: (self._is_shared and known.get(colour)) or self.fresh(1)[0]
                for colour in self._colours(instance.domain_of[far], facing(side))
            }
        self._turn = [self._numbered(self._ambiguous(*self._cell_type(cell))) for cell in cells]
        self._first_auxiliary = self.variables + 1

    def fix(self, cell: int, tile: int) -> list[int]:
        if tile in self._turn[cell]:
            return [self._turn[cell][tile]]
        shown = (self._show[cell][s][self.instance.colours[s][tile]] for s in self._sides[cell])
        return [self._hold[cell][self.instance.kind_of[tile]], *shown]

    def shown(self) -> Sequence[int]:
        return range(1, self._first_auxiliary)

    @classmethod
    def size(cls, instance: Instance) -> int:
        return 20 * instance.placements + stock_size(instance)

    def _families(self, stencils: Stencils) -> Iterator[Iterable[Clause]]:
        """Yield the formula's clauses in groups: for each cell, the stock and each seam."""
        holders: list[list[int]] = [[] for _ in self.instance.stock]
        for cell, holds in enumerate(self._hold):
            for kind, hold in holds.items():
                holders[kind].append(hold)
            shows = [v for side in self._sides[cell] for v in self._show[cell][side].values()]
            own = ([*holds.values()], shows, [*self._turn[cell].values()])
            yield stencils.stamp(self._cell, self._cell_type(cell), *own)
        yield from stock_clauses(self.instance, holders, stencils)
        yield self._required()
        for seam in self.instance.seams():
            yield self._seam(*seam, stencils)

    def _cell(
        self,
        domain: int,
        sides: tuple[int, ...],
        holds: Sequence[int],
        shows: Sequence[int],
        turns: Sequence[int],
        variables: Variables,
    ) -> Iterator[Clause]:
        """Yield clauses that a cell holds exactly one kind, and shows one of its tiles' colours."""
        kinds, unread = self._grouped(domain, sides), iter(shows)
        show = [dict(zip(self._colours(domain, side), unread, strict=False)) for side in sides]
        turn = dict(zip(self._ambiguous(domain, sides), turns, strict=True))
        supports = defaultdict(list)
        yield from exactly(1, holds, variables)
        for hold, signatures in zip(holds, kinds.values(), strict=True):
            yield from _table_constraint(hold, list(signatures), show)
            for variable in {show[n][c]: 0 for it in signatures for n, c in enumerate(it)}:
                supports[variable].append(hold)
            for signature, tiles in signatures.items():
                if len(tiles) > 1:  # the signature holds just when one of its turn variables does
                    needed = [hold, *(show[n][colour] for n, colour in enumerate(signature))]
                    yield from ([-turn[tile], literal] for tile in tiles for literal in needed)
                    yield [*(-literal for literal in needed), *(turn[tile] for tile in tiles)]
                    yield from at_most_one([turn[tile] for tile in tiles], variables)
        yield from ([-variable, *some] for variable, some in supports.items())

    def _seam(self, near: int, side: int, far: int, stencils: Stencils) -> Iterator[Clause]:
        """Yield clauses that each side of a seam shows exactly one colour, and that the two fit."""
        mine, theirs = self._show[near][side], self._show[far][facing(side)]
        for one, other in ((mine, theirs), (theirs, mine)):
            for colour, variable in one.items():
                fitting = [other[mate] for mate in self.instance.mates[colour] if mate in other]
                if fitting != [variable]:
                    yield [-variable, *fitting]
        for one in (mine,) if self._is_shared else (mine, theirs):
            yield from stencils.stamp(exactly, (1,), [*one.values()])

    def _required(self) -> Iterator[Clause]:
        """Yield clauses that some piece lies as a required tile, unless a copy is left over."""
        instance = self.instance
        if instance.required:
            kind = instance.kind_of[min(instance.required)]
            otherwise: dict[int, int] = defaultdict(lambda: self.fresh(1)[0])
            for cell, tile in self._placements():
                if instance.kind_of[tile] == kind and tile not in instance.required:
                    yield [*(-literal for literal in self.fix(cell, tile)), otherwise[cell]]
            yield from self.at_most(instance.stock[kind] - 1, [*otherwise.values()])

    def _cell_type(self, cell: int) -> tuple[int, tuple[int, ...]]:
        """Return the cell's domain number and its inner sides, which decide its clauses."""
        return self.instance.domain_of[cell], self._sides[cell]

    def _grouped(self, domain: int, sides: tuple[int, ...]) -> _Tiles:
        """Return the domain's tiles, grouped by kind and then by their colours on these sides."""
        if (domain, sides) not in self._grouped_cache:
            kinds = self._grouped_cache[domain, sides] = {}
            for tile in self.instance.domains[domain]:
                signature = tuple(self.instance.colours[side][tile] for side in sides)
                of_kind = kinds.setdefault(self.instance.kind_of[tile], {})
                of_kind.setdefault(signature, []).append(tile)
        return self._grouped_cache[domain, sides]

    def _ambiguous(self, domain: int, sides: tuple[int, ...]) -> list[int]:
        """Return the domain's tiles that share their kind and colours on `sides` with another."""
        groups = chain.from_iterable(map(dict.values, self._grouped(domain, sides).values()))
        return [tile for tiles in groups if len(tiles) > 1 for tile in tiles]

    def _colours(self, domain: int, side: int) -> Iterable[int]:
        """Return the distinct colours that the domain's tiles show on this side."""
        colours = self.instance.colours[side]
        return dict.fromkeys(map(colours.__getitem__, self.instance.domains[domain]))

    def _numbered(self, keys: Iterable[int]) -> dict[int, int]:
        """Allocate a new variable for each key, and return the variables by key."""
        return {key: self.fresh(1)[0] for key in keys}


def _table_constraint(
    hold: int, signatures: list[Signature], show: list[dict[int, int]]
) -> Iterator[Clause]:
    """Yield clauses that, if `hold` is true, a cell's colours form one of the `signatures`.

    `show[n][colour]` is the variable for that colour on the cell's nth inner side. Each clause says
    which colours a side may show, given the kind and the colours on some other sides.
    """
    sides = range(len(show))

    def allowed(side: int, given: Iterable[int], like: Signature) -> frozenset[int]:
        """Return the colours on `side` of the signatures that equal `like` on the `given` sides."""
        known = list(given)
        return frozenset(it[side] for it in signatures if all(it[n] == like[n] for n in known))

    def clause(side: int, given: Iterable[int], like: Signature) -> tuple[int, ...]:
        """Return the clause that `like`'s colours on the `given` sides limit the one on `side`."""
        known = list(given)
        colours = sorted(allowed(side, known, like))
        return (-hold, *(-show[n][like[n]] for n in known), *(show[side][c] for c in colours))

    found = {clause(side, (), signatures[0]): None for side in sides}
    for signature in signatures:
        for side, other in permutations(sides, 2):
            if allowed(side, [other], signature) != allowed(side, (), signature):
                found[clause(side, [other], signature)] = None
        for side in sides[2:]:  # two sides nearly always decide the others, but not always
            by_pairs = (allowed(side, [n], signature) for n in range(side))
            if allowed(side, range(side), signature) != frozenset.intersection(*by_pairs):
                found[clause(side, range(side), signature)] = None
    yield from map(list, found)
    for side, variables in enumerate(show):
        if len(variables) <= tuning.LACKING_COLOURS_UP_TO:
            had = allowed(side, (), signatures[0])
            yield from ([-hold, -variable] for c, variable in variables.items() if c not in had)
