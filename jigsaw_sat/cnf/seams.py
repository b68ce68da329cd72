"""The default encoding, `seams`, with variables for each seam's colour, which its cells imply.

place[cell][tile]   the cell holds that tile: that kind, in that orientation
hold[cell][kind]    the cell holds that kind, in any orientation
seam[colour]        for each seam, the colour that its left or upper cell shows

A hold or a seam colour that only one tile can make true needs no variable of its own: it is that
tile's place variable. Each family of clauses is one function.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations

from jigsaw_sat.cnf.cardinality import Clause, Variables, at_most_one, exactly, stock_size
from jigsaw_sat.cnf.places import PlaceEncoding, grouped, stock_clauses
from jigsaw_sat.cnf.stencils import Stencils
from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.support import tuning
from jigsaw_sat.support.geometry import facing
from jigsaw_sat.support.tuning import PAIRWISE_UP_TO
from jigsaw_sat.support.vectors import tally


class Seams(PlaceEncoding):
    """The default encoding, with variables for placed tiles, held kinds and seam colours."""

    name = "seams"

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        # Where nearly every edge has one mate, a solver has little to do but read the clauses.
        self._is_lean = len(instance.mates) > tuning.LEAN_COLOURS_PER_TILE * instance.tiles
        # By cell: its hold variables. By seam: how many variables there were before its own.
        self._holds: list[list[int]] = []
        self._before: dict[tuple[int, int], int] = {}
        if self._is_lean:
            self._variables.pairwise_up_to = tuning.LEAN_PAIRWISE_UP_TO

    def hold(self, cell: int) -> dict[int, int]:
        """Return the hold variable of each kind that may lie in the cell, by kind.

        Call it only once `clauses` has been read.
        """
        kinds = dict.fromkeys(self.instance.kind_of[t] for t in self.instance.candidates(cell))
        return dict(zip(kinds, self._holds[cell], strict=True))

    def seam(self, near: int, side: int, far: int) -> dict[int, int]:
        """Return a seam's variables, by the colour that the cell `near` may show there.

        The arguments are one of `instance.seams()`. Call it only once `clauses` has been read.
        """
        domain_of, variables = self.instance.domain_of, Variables()
        variables.count = self._before[near, side]
        colours, places = self.instance.colours, self._places
        showing = self._grouped(colours[side], domain_of[near], places[near])
        meeting = self._grouped(colours[facing(side)], domain_of[far], places[far])
        return self._seam_variables(showing, meeting, variables)

    def _seam_variables(
        self, showing: dict[int, list[int]], meeting: dict[int, list[int]], variables: Variables
    ) -> dict[int, int]:
        """Return a seam variable for each colour in `showing` that has a mate in `meeting`.

        Both map colours to place variables. A colour that only one tile shows reuses that tile's
        variable.
        """
        return {
            colour: places[0] if len(places) == 1 else variables.fresh(1)[0]
            for colour, places in showing.items()
            if any(mate in meeting for mate in self.instance.mates[colour])
        }

    @classmethod
    def size(cls, instance: Instance) -> int:
        clauses = 9 * instance.placements + stock_size(instance)
        for domain, cells in enumerate(tally(instance.domain_of, len(instance.domains))):
            if len(tiles := instance.domains[domain]) <= 8 * PAIRWISE_UP_TO:
                kinds = len({instance.kind_of[tile] for tile in tiles})
                clauses += cells * kinds**2 if kinds <= PAIRWISE_UP_TO else 0
        return clauses

    def _families(self, stencils: Stencils) -> Iterator[Iterable[Clause]]:
        """Yield the formula's clauses in groups: for each cell, the stock and each seam."""
        instance = self.instance
        domain_of, places = instance.domain_of, self._places
        holds = self._holds = []
        holders = [list[int]() for _ in instance.stock]

        @lru_cache(16)
        def kinds_in(domain: int) -> tuple[list[int], list[int | None]]:
            """Return a domain's kinds, and for each with just one tile there, its index."""
            kinds = self._grouped(instance.kind_of, domain, range(len(instance.domains[domain])))
            return [*kinds], [it[0] if len(it) == 1 else None for it in kinds.values()]

        for cell, domain in enumerate(domain_of):
            kinds, lone = kinds_in(domain)
            fresh = iter(self.fresh(lone.count(None)))
            holds.append([next(fresh) if it is None else places[cell][it] for it in lone])
            for kind, hold in zip(kinds, holds[cell], strict=True):
                holders[kind].append(hold)
            yield stencils.stamp(self._cell, (domain,), places[cell], holds[cell])
        yield from stock_clauses(instance, holders, stencils)
        yield self._required()
        for near, side, far in instance.seams():
            self._before[near, side] = self.variables
            settings = (domain_of[near], side, domain_of[far])
            yield stencils.stamp(
                self._seam, settings, places[near], holds[near], places[far], holds[far]
            )

    def _cell(
        self, domain: int, places: Sequence[int], holds: Sequence[int], variables: Variables
    ) -> Iterator[Clause]:
        """Yield clauses that a cell holds exactly one kind, in exactly one of that kind's tiles."""
        kinds = self._grouped(self.instance.kind_of, domain, places)
        is_many = self._is_lean and len(kinds) > tuning.LEAN_PAIRWISE_UP_TO
        turns = variables.fresh(max(map(len, kinds.values())) if is_many else 0)
        for hold, poses in zip(holds, kinds.values(), strict=True):
            if len(poses) > 1:
                yield [-hold, *poses]
                yield from ([-place, hold] for place in poses)
                if turns:  # one variable for each turn serves all the kinds, in fewer clauses
                    yield from ([-place, turn] for place, turn in zip(poses, turns, strict=False))
                else:
                    yield from ([-one, -other] for one, other in combinations(poses, 2))
        yield from at_most_one(turns, variables)
        yield from exactly(1, holds, variables)

    def _seam(
        self,
        near: int,
        side: int,
        far: int,
        near_places: Sequence[int],
        near_holds: Sequence[int],
        far_places: Sequence[int],
        far_holds: Sequence[int],
        variables: Variables,
    ) -> Iterator[Clause]:
        """Yield clauses that make the tiles on the two sides of a seam fit.

        `near` and `far` are the two cells' domains. The seam has one colour, which both tiles
        imply, and which implies a fitting tile in both cells. One direction is enough, and a lean
        formula has only that: near tile to colour to far tile.
        """
        colours, mates = self.instance.colours, self.instance.mates
        showing = self._grouped(colours[side], near, near_places)
        meeting = self._grouped(colours[facing(side)], far, far_places)
        seam = self._seam_variables(showing, meeting, variables)
        shown = {colour: [seam[colour]] if colour in seam else [] for colour in showing}
        met = {colour: [seam[mate] for mate in mates[colour] if mate in seam] for colour in meeting}
        for colour, places in showing.items():
            yield from ([-p, *shown[colour]] for p in places if shown[colour] != [p])
        for colour, places in meeting.items():
            if not (met[colour] and self._is_lean):
                yield from ([-p, *met[colour]] for p in places)
        for colour, variable in seam.items():
            if showing[colour] != [variable] and not self._is_lean:
                yield [-variable, *showing[colour]]
            yield [-variable, *chain.from_iterable(meeting.get(m, ()) for m in mates[colour])]
        yield list(seam.values())
        # The remaining clauses are redundant. They speed up hard boards, which have few colours.
        if 1 < len(seam) <= PAIRWISE_UP_TO and not self._is_lean:
            yield from at_most_one(list(seam.values()), variables)
            yield from self._colours_of_kinds(near, side, near_holds, shown)
            yield from self._colours_of_kinds(far, facing(side), far_holds, met)

    def _colours_of_kinds(
        self, domain: int, side: int, holds: Sequence[int], implied: dict[int, list[int]]
    ) -> Iterator[Clause]:
        """Yield redundant clauses that a held kind implies a seam colour of one of its tiles.

        `implied` maps each colour on that `side` of the cell to the seam variables that suit it.
        """
        tiles, colours = self.instance.domains[domain], self.instance.colours[side]
        kinds = grouped(map(self.instance.kind_of.__getitem__, tiles), tiles)
        for hold, poses in zip(holds, kinds.values(), strict=True):
            if len(poses) > 1:
                yield [-hold, *dict.fromkeys(chain(*(implied[colours[tile]] for tile in poses)))]
