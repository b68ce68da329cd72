"""The clauses of an Instance, one family to a function.

place[cell][tile]   the cell holds that tile: that kind, in that orientation
hold[cell][kind]    the cell holds that kind, whichever way it lies
seam[colour]        for each seam, the colour that its left or upper cell shows
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations

from jigsaw_sat.cnf.cardinality import Clause, Variables, exactly
from jigsaw_sat.errors import TooLarge
from jigsaw_sat.geometry import facing
from jigsaw_sat.instance import Board, Instance
from jigsaw_sat.limits import MAX_CLAUSES, usable_memory

_CLAUSES_PER_PLACEMENT = 8
_BYTES_PER_CLAUSE = 200
OPT = os.environ.get("OPT", "")


class Encoding:
    """The placement variables come first, from 1, and they alone tell boards apart."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self._variables = Variables()
        self._places = [
            self._variables.fresh(len(instance.candidates(cell))) for cell in range(instance.cells)
        ]
        self.placements = self._variables.count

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
        holders: list[list[int]] = [[] for _ in self.instance.stock]
        self._seams = defaultdict(list)
        return chain(
            chain.from_iterable(self._cell(cell, holders) for cell in range(self.instance.cells)),
            self._stock(holders),
            self._required(),
            chain.from_iterable(self._seam(*seam) for seam in self.instance.seams()),
            self._colour_counts(),
        )

    def _colour_counts(self):
        if "colours" not in OPT:
            return
        inst = self.instance
        edges = Counter()
        seen = set()
        for t, k in enumerate(inst.kind_of):
            if k not in seen:
                seen.add(k)
                for s in range(4):
                    edges[inst.colours[s][t]] += inst.stock[k]
        for c, vs in self._seams.items():
            if inst.mates[c] == (c,):
                yield from exactly(edges[c] // 2, vs, self._variables)

    def _grouped(self, cell: int, group_of: Sequence[int]) -> dict[int, list[int]]:
        """The cell's placement variables, by their tile's kind or colour."""
        groups = defaultdict(list)
        for tile, variable in zip(self.instance.candidates(cell), self._places[cell], strict=True):
            groups[group_of[tile]].append(variable)
        return groups

    def _cell(self, cell: int, holders: list[list[int]]) -> Iterator[Clause]:
        """Placement: a cell holds exactly one kind. Orientation: in exactly one of its tiles."""
        holds = []
        for kind, places in self._grouped(cell, self.instance.kind_of).items():
            hold = places[0]
            if len(places) > 1:
                (hold,) = self._variables.fresh(1)
                yield [-hold, *places]
                yield from ([-place, hold] for place in places)
                yield from ([-one, -other] for one, other in combinations(places, 2))
            holds.append(hold)
            holders[kind].append(hold)
        yield from exactly(1, holds, self._variables)

    def _stock(self, holders: list[list[int]]) -> Iterator[Clause]:
        """Each kind is in exactly as many cells as it has copies."""
        for copies, holds in zip(self.instance.stock, holders, strict=True):
            yield from exactly(copies, holds, self._variables)

    def _required(self) -> Iterator[Clause]:
        """Some cell holds a required tile."""
        if required := self.instance.required:
            places = map(self.place, range(self.instance.cells))
            yield [place[tile] for place in places for tile in required if tile in place]

    def _seam(self, cell: int, side: int, neighbour: int) -> Iterator[Clause]:
        """Edge match: a seam has one colour, which both tiles imply and which implies both."""
        colours, mates = self.instance.colours, self.instance.mates
        near = self._grouped(cell, colours[side])
        far = self._grouped(neighbour, colours[facing(side)])
        possible = [colour for colour in near if any(mate in far for mate in mates[colour])]
        seam = dict(zip(possible, self._variables.fresh(len(possible)), strict=True))
        for colour, places in near.items():
            shown = [seam[colour]] if colour in seam else []
            yield from ([-place, *shown] for place in places)
        for colour, places in far.items():
            fitting = [seam[mate] for mate in mates[colour] if mate in seam]
            yield from ([-place, *fitting] for place in places)
        for colour, variable in seam.items():
            self._seams[colour].append(variable)
            yield [-variable, *near[colour]]
            yield [-variable, *chain.from_iterable(far.get(mate, ()) for mate in mates[colour])]
        if "seampair" in OPT:
            yield list(seam.values())
            yield from ([-a, -b] for a, b in combinations(seam.values(), 2))
        else:
            yield from exactly(1, list(seam.values()), self._variables)


def encode(instance: Instance) -> Encoding:
    """The encoding, or TooLarge if a solver could not hold it."""
    encoding_memory(instance)
    return Encoding(instance)


def encoding_memory(instance: Instance) -> int:
    """About how many bytes a solver needs for the CNF; TooLarge if that is past the limits."""
    twins = sum(min(copies, instance.cells - copies) for copies in instance.stock if copies > 1)
    counters = 2 * twins * min(instance.cells, instance.placements // len(instance.stock))
    clauses = _CLAUSES_PER_PLACEMENT * instance.placements + counters
    memory = clauses * _BYTES_PER_CLAUSE
    if clauses > 1e6 and (clauses > MAX_CLAUSES or memory > usable_memory() // 2):
        raise TooLarge(
            f"the CNF would have about {clauses:,} clauses and take {memory / 2**30:,.1f} GiB; "
            f"the limits are {MAX_CLAUSES:,} clauses and half of the "
            f"{usable_memory() / 2**30:,.1f} GiB of memory"
        )
    return memory
