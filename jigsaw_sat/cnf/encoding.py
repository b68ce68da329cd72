"""The clauses of an Instance, one family to a function.

place[cell][tile]   the cell holds that tile: that kind, in that orientation
hold[cell][kind]    the cell holds that kind, whichever way it lies
seam[colour]        for each seam, the colour that its left or upper cell shows
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations

from jigsaw_sat.cnf.cardinality import Clause, Variables, at_most, exactly
from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.errors import TooLarge
from jigsaw_sat.support.geometry import facing
from jigsaw_sat.support.limits import MAX_CLAUSES
from jigsaw_sat.support.machine import usable_memory
from jigsaw_sat.support.tuning import PAIRWISE_UP_TO

_CLAUSES_PER_PLACEMENT = 9
_BYTES_PER_CLAUSE = 200


class Encoding:
    """The placement variables come first, from 1, and they alone tell boards apart."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self._variables = Variables()
        self._places = [
            self._variables.fresh(len(instance.candidates(cell))) for cell in range(instance.cells)
        ]
        self.placements = self._variables.count
        self._holds: list[dict[int, int]] = []

    @property
    def variables(self) -> int:
        """How many there are. It is final once `clauses` has been read to its end."""
        return self._variables.count

    def place(self, cell: int) -> dict[int, int]:
        """The variable for each of the cell's candidate tiles."""
        return dict(zip(self.instance.candidates(cell), self._places[cell], strict=True))

    def literals(self, board: Board) -> list[int]:
        """The placement variables that are true for a board."""
        candidates = self.instance.candidates
        return [self._places[cell][candidates(cell).index(t)] for cell, t in enumerate(board)]

    def board(self, model: Iterable[int]) -> Board:
        """The board of a model, given as literals in any order."""
        true = {literal for literal in model if 0 < literal <= self.placements}
        return tuple(
            self.instance.candidates(cell)[variable - places.start]
            for cell, places in enumerate(self._places)
            for variable in true.intersection(places)
        )

    def clauses(self) -> Iterator[Clause]:
        """Every clause, made as it is asked for. An empty one means that no board exists."""
        self._variables.count = self.placements
        self._holds = [{} for _ in self._places]
        return chain(
            chain.from_iterable(map(self._cell, range(self.instance.cells))),
            self._stock(),
            self._required(),
            chain.from_iterable(self._seam(*seam) for seam in self.instance.seams()),
        )

    def _grouped(self, cell: int, group_of: Sequence[int]) -> dict[int, list[int]]:
        """The cell's placement variables, by their tile's kind or colour."""
        groups = defaultdict(list)
        for tile, variable in zip(self.instance.candidates(cell), self._places[cell], strict=True):
            groups[group_of[tile]].append(variable)
        return groups

    def _cell(self, cell: int) -> Iterator[Clause]:
        """Placement: a cell holds exactly one kind. Orientation: in exactly one of its tiles."""
        holds = self._holds[cell]
        for kind, places in self._grouped(cell, self.instance.kind_of).items():
            holds[kind] = hold = places[0] if len(places) == 1 else self._variables.fresh(1)[0]
            if len(places) > 1:
                yield [-hold, *places]
                yield from ([-place, hold] for place in places)
                yield from ([-one, -other] for one, other in combinations(places, 2))
        yield from exactly(1, list(holds.values()), self._variables)

    def _stock(self) -> Iterator[Clause]:
        """Each kind is in exactly as many cells as it has copies; with spare pieces, at most."""
        holders: list[list[int]] = [[] for _ in self.instance.stock]
        for holds in self._holds:
            for kind, hold in holds.items():
                holders[kind].append(hold)
        for copies, cells in zip(self.instance.stock, holders, strict=True):
            yield from (at_most if self.instance.spare else exactly)(copies, cells, self._variables)

    def _required(self) -> Iterator[Clause]:
        """Some cell holds a required tile, unless a copy of its kind is left over."""
        instance = self.instance
        if required := instance.required:
            places = map(self.place, range(instance.cells))
            if instance.spare:
                kind = instance.kind_of[min(required)]
                others = {t for t, k in enumerate(instance.kind_of) if k == kind} - required
                otherwise = [place[tile] for place in places for tile in others if tile in place]
                yield from at_most(instance.stock[kind] - 1, otherwise, self._variables)
                return
            yield [place[tile] for place in places for tile in required if tile in place]

    def _seam(self, cell: int, side: int, neighbour: int) -> Iterator[Clause]:
        """Edge match: a seam has one colour, which both tiles imply and which implies both."""
        colours, mates = self.instance.colours, self.instance.mates
        near = self._grouped(cell, colours[side])
        far = self._grouped(neighbour, colours[facing(side)])
        possible = [colour for colour in near if any(mate in far for mate in mates[colour])]
        seam = dict(zip(possible, self._variables.fresh(len(possible)), strict=True))
        shown = {colour: [seam[colour]] if colour in seam else [] for colour in near}
        fitting = {colour: [seam[mate] for mate in mates[colour] if mate in seam] for colour in far}
        yield from self._implied_colours(cell, side, shown)
        yield from self._implied_colours(neighbour, facing(side), fitting)
        for colour, variable in seam.items():
            yield [-variable, *near[colour]]
            yield [-variable, *chain.from_iterable(far.get(mate, ()) for mate in mates[colour])]
        yield from exactly(1, list(seam.values()), self._variables)

    def _implied_colours(
        self, cell: int, side: int, implied: dict[int, list[int]]
    ) -> Iterator[Clause]:
        """A tile implies a seam's colour. Redundantly, a kind implies one of its tiles' colours."""
        colours, kind_of = self.instance.colours[side], self.instance.kind_of
        of_kind: dict[int, list[int]] = defaultdict(list)
        for tile, place in self.place(cell).items():
            yield [-place, *implied[colours[tile]]]
            of_kind[kind_of[tile]] += implied[colours[tile]]
        for kind, hold in self._holds[cell].items():
            if hold > self.placements:
                yield [-hold, *dict.fromkeys(of_kind[kind])]


def encode(instance: Instance) -> Encoding:
    """The encoding, or TooLarge if a solver could not hold it."""
    encoding_memory(instance)
    return Encoding(instance)


def encoding_memory(instance: Instance) -> int:
    """About how many bytes a solver needs for the CNF; TooLarge if that is past the limits."""
    clauses = _CLAUSES_PER_PLACEMENT * instance.placements
    for domain, cells in Counter(instance.domain_of).items():
        tiles = instance.domains[domain]
        if len(tiles) <= 8 * PAIRWISE_UP_TO:
            kinds = len({instance.kind_of[tile] for tile in tiles})
            clauses += cells * kinds**2 if kinds <= PAIRWISE_UP_TO else 0
    twins = sum(min(copies, instance.cells - copies) for copies in instance.stock if copies > 1)
    clauses += 2 * twins * min(instance.cells, instance.placements // len(instance.stock))
    memory = clauses * _BYTES_PER_CLAUSE
    if clauses > 1e6 and (clauses > MAX_CLAUSES or memory > usable_memory() // 2):
        raise TooLarge(
            f"the CNF would have about {clauses:,} clauses and take {memory / 2**30:,.1f} GiB; "
            f"the limits are {MAX_CLAUSES:,} clauses and half of the "
            f"{usable_memory() / 2**30:,.1f} GiB of memory"
        )
    return memory
