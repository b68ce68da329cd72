"""An encoding in the manner of Heule (2008), with no variable for a piece's turn.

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
from jigsaw_sat.cnf.encoding import CnfEncoding
from jigsaw_sat.cnf.places import stock_clauses
from jigsaw_sat.cnf.stencils import Stencils
from jigsaw_sat.compiler.instance import STOCK_BOUNDS, Instance
from jigsaw_sat.support import tuning
from jigsaw_sat.support.geometry import facing

# The colours that a tile shows on a cell's inner sides.
Look = tuple[int, ...]


class Compact(CnfEncoding):
    name = "compact"
    features = frozenset([STOCK_BOUNDS])

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self._is_shared = all(len(mates) <= 1 for mates in instance.mates)
        cells = range(instance.cells)
        self._sides = [tuple(side for side, _ in instance.neighbours(cell)) for cell in cells]
        self._looks_cache: dict[tuple[int, tuple[int, ...]], dict[int, dict[Look, list[int]]]] = {}
        self._hold = [self._numbered(self._looks(*self._pattern(cell))) for cell in cells]
        self._show: list[dict[int, dict[int, int]]] = [{} for _ in cells]
        for near, side, far in instance.seams():
            shown = self._show[near][side] = self._numbered(self._colours(near, side))
            known = {instance.mates[c][0]: v for c, v in shown.items() if instance.mates[c]}
            self._show[far][facing(side)] = {
                colour: (self._is_shared and known.get(colour)) or self.fresh(1)[0]
                for colour in self._colours(far, facing(side))
            }
        self._turn = [self._numbered(self._look_alikes(*self._pattern(cell))) for cell in cells]
        self._telling = self.variables

    def fix(self, cell: int, tile: int) -> list[int]:
        if tile in self._turn[cell]:
            return [self._turn[cell][tile]]
        shown = (self._show[cell][s][self.instance.colours[s][tile]] for s in self._sides[cell])
        return [self._hold[cell][self.instance.kind_of[tile]], *shown]

    def shown(self) -> Sequence[int]:
        return range(1, self._telling + 1)

    def clauses(self) -> Iterator[Clause]:
        self._variables.count = self._telling
        return chain.from_iterable(self._families(Stencils(self._variables)))

    @classmethod
    def size(cls, instance: Instance) -> int:
        return 20 * instance.placements + stock_size(instance)

    def _families(self, stencils: Stencils) -> Iterator[Iterable[Clause]]:
        holders: list[list[int]] = [[] for _ in self.instance.stock]
        for cell, holds in enumerate(self._hold):
            for kind, hold in holds.items():
                holders[kind].append(hold)
            shows = [v for side in self._sides[cell] for v in self._show[cell][side].values()]
            own = ([*holds.values()], shows, [*self._turn[cell].values()])
            yield stencils.stamp(self._cell, self._pattern(cell), *own)
        yield stock_clauses(self.instance, holders, stencils)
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
        """A cell holds exactly one kind, and shows one of that kind's looks."""
        kinds, unread = self._looks(domain, sides), iter(shows)
        show = [dict(zip(self._palette(domain, side), unread, strict=False)) for side in sides]
        turn = dict(zip(self._look_alikes(domain, sides), turns, strict=True))
        bearers = defaultdict(list)
        yield from exactly(1, holds, variables)
        for hold, looks in zip(holds, kinds.values(), strict=True):
            yield from _one_of_the_looks(hold, list(looks), show)
            for variable in {show[n][c]: 0 for look in looks for n, c in enumerate(look)}:
                bearers[variable].append(hold)
            for look, tiles in looks.items():
                if len(tiles) > 1:  # a turn variable implies its look, and the look one of them
                    needed = [hold, *(show[n][colour] for n, colour in enumerate(look))]
                    yield from ([-turn[tile], literal] for tile in tiles for literal in needed)
                    yield [*(-literal for literal in needed), *(turn[tile] for tile in tiles)]
                    yield from at_most_one([turn[tile] for tile in tiles], variables)
        yield from ([-variable, *some] for variable, some in bearers.items())

    def _seam(self, near: int, side: int, far: int, stencils: Stencils) -> Iterator[Clause]:
        """Each side of a seam shows exactly one colour, and the other side one of its mates."""
        mine, theirs = self._show[near][side], self._show[far][facing(side)]
        for one, other in ((mine, theirs), (theirs, mine)):
            for colour, variable in one.items():
                fitting = [other[mate] for mate in self.instance.mates[colour] if mate in other]
                if fitting != [variable]:
                    yield [-variable, *fitting]
        for one in (mine,) if self._is_shared else (mine, theirs):
            yield from stencils.stamp(exactly, (1,), [*one.values()])

    def _required(self) -> Iterator[Clause]:
        """At least one piece lies as a required tile, unless a copy of that kind is left over."""
        instance = self.instance
        if instance.required:
            kind = instance.kind_of[min(instance.required)]
            otherwise: dict[int, int] = defaultdict(lambda: self.fresh(1)[0])
            for cell, tile in self._placements():
                if instance.kind_of[tile] == kind and tile not in instance.required:
                    yield [*(-literal for literal in self.fix(cell, tile)), otherwise[cell]]
            yield from self.at_most(instance.stock[kind] - 1, [*otherwise.values()])

    def _pattern(self, cell: int) -> tuple[int, tuple[int, ...]]:
        return self.instance.domain_of[cell], self._sides[cell]

    def _looks(self, domain: int, sides: tuple[int, ...]) -> dict[int, dict[Look, list[int]]]:
        """For each kind of the domain, its tiles by their look."""
        if (domain, sides) not in self._looks_cache:
            kinds = self._looks_cache[domain, sides] = {}
            for tile in self.instance.domains[domain]:
                look = tuple(self.instance.colours[side][tile] for side in sides)
                kinds.setdefault(self.instance.kind_of[tile], {}).setdefault(look, []).append(tile)
        return self._looks_cache[domain, sides]

    def _look_alikes(self, domain: int, sides: tuple[int, ...]) -> list[int]:
        groups = (
            tiles for looks in self._looks(domain, sides).values() for tiles in looks.values()
        )
        return [tile for tiles in groups if len(tiles) > 1 for tile in tiles]

    def _colours(self, cell: int, side: int) -> Iterable[int]:
        return self._palette(self.instance.domain_of[cell], side)

    def _palette(self, domain: int, side: int) -> Iterable[int]:
        colours = self.instance.colours[side]
        return dict.fromkeys(map(colours.__getitem__, self.instance.domains[domain]))

    def _numbered(self, keys: Iterable[int]) -> dict[int, int]:
        return {key: self.fresh(1)[0] for key in keys}


def _one_of_the_looks(hold: int, looks: list[Look], show: list[dict[int, int]]) -> Iterator[Clause]:
    """Given the kind and the colours on some sides, the colours that a further side may show."""
    sides = range(len(show))

    def allowed(side: int, given: Iterable[int], like: Look) -> frozenset[int]:
        known = list(given)
        return frozenset(look[side] for look in looks if all(look[n] == like[n] for n in known))

    def clause(side: int, given: Iterable[int], like: Look) -> tuple[int, ...]:
        known = list(given)
        colours = sorted(allowed(side, known, like))
        return (-hold, *(-show[n][like[n]] for n in known), *(show[side][c] for c in colours))

    found = {clause(side, (), looks[0]): None for side in sides}
    for look in looks:
        for side, other in permutations(sides, 2):
            if allowed(side, [other], look) != allowed(side, (), look):
                found[clause(side, [other], look)] = None
        for side in sides[2:]:  # two sides nearly always decide the others, but not always
            by_pairs = frozenset.intersection(*(allowed(side, [n], look) for n in range(side)))
            if allowed(side, range(side), look) != by_pairs:
                found[clause(side, range(side), look)] = None
    yield from map(list, found)
    for side, variables in enumerate(show):
        if len(variables) <= tuning.LACKING_COLOURS_UP_TO:
            had = allowed(side, (), looks[0])
            yield from ([-hold, -variable] for c, variable in variables.items() if c not in had)
