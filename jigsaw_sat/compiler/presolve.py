"""Shrinking the cells' candidates by propagation alone: nothing is tried and taken back.

Three rules, each of which drops only tiles that lie in that cell on no board:
a tile needs a fitting candidate in each neighbour; a kind that decided cells have used up
lies nowhere else; a kind with only as many possible cells as copies fills them all.
Stopping early is sound too, so the work is bounded by the size of the board.
"""

import heapq
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time, timed
from jigsaw_sat.support.tuning import WIDE_DOMAIN


class Contradiction(Exception):
    """No board exists: no tile is left for `cell`, or `kind` has too few cells or is `crowded`."""

    def __init__(
        self, *, cell: int | None = None, kind: int | None = None, crowded: bool = False
    ) -> None:
        self.crowded = crowded
        self.cell = cell
        self.kind = kind


def presolve(instance: Instance) -> Instance:
    return _Presolve(instance).run()


class _Presolve:
    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._work_left = tuning.PRESOLVE_WORK + tuning.PRESOLVE_WORK_PER_CELL * instance.cells
        # Candidate sets are numbered, so that cells in the same state share each step's result.
        self._sets = [frozenset(domain) for domain in instance.domains]
        self._numbers = {tiles: number for number, tiles in enumerate(self._sets)}
        self._state = list(instance.domain_of)
        self._supported: dict[tuple[int, int, int], int] = {}
        self._tiles_showing: dict[int, dict[int, list[int]]] = {}
        self._queue: list[tuple[int, int]] = []
        # Cells that are down to one tile, which their neighbours already fit. They are done.
        self._settled = bytearray(instance.cells)

    def run(self) -> Instance:
        for cell, number in enumerate(self._state):
            self._enqueue(cell, number)
        self._count_kinds()  # first, as a corner piece held to one tile is the best start
        while self._work_left > 0:
            self._match_neighbours()
            self._count_kinds()
            if not self._queue:
                break
        numbers = {old: new for new, old in enumerate(dict.fromkeys(self._state))}
        return replace(
            self._instance,
            domains=tuple(tuple(sorted(self._sets[old])) for old in numbers),
            domain_of=array("I", map(numbers.__getitem__, self._state)),
        )

    def _enqueue(self, cell: int, number: int) -> None:
        size = len(self._sets[number])
        if not size:
            raise Contradiction(cell=cell)
        if size <= WIDE_DOMAIN:
            heapq.heappush(self._queue, (size, cell))

    def _narrow(self, cell: int, number: int) -> None:
        if number != self._state[cell]:
            self._state[cell] = number
            self._enqueue(cell, number)

    def _number(self, tiles: Iterable[int]) -> int:
        frozen = frozenset(tiles)
        number = self._numbers.setdefault(frozen, len(self._sets))
        if number == len(self._sets):
            self._sets.append(frozen)
        return number

    def _match_neighbours(self) -> None:
        """The cells with the fewest candidates go first: they say the most, for the least work."""
        state, supported, settled = self._state, self._supported, self._settled
        while self._queue and self._work_left > 0:
            size, cell = heapq.heappop(self._queue)
            source = state[cell]
            if size != len(self._sets[source]):
                continue  # a stale entry: the cell has shrunk since
            check_time()
            settled[cell] = size == 1
            for side, neighbour in self._instance.neighbours(cell):
                if settled[neighbour]:
                    continue
                step = (source, side, state[neighbour])
                if step not in supported:
                    supported[step] = self._keep_supported(*step)
                self._narrow(neighbour, supported[step])

    def _keep_supported(self, source: int, side: int, target: int) -> int:
        instance, tiles = self._instance, self._sets[target]
        mates, facing = instance.mates, instance.colours[side ^ 2]
        shown = set(map(instance.colours[side].__getitem__, self._sets[source]))
        fitting = {mate for colour in shown for mate in mates[colour]}
        self._work_left -= len(self._sets[source])
        if (
            len(tiles) <= WIDE_DOMAIN
            and len(tiles) * len(mates) <= 4 * len(fitting) * instance.tiles
        ):
            self._work_left -= len(tiles)
            kept = [tile for tile in tiles if facing[tile] in fitting]
        else:
            showing = self._showing(side ^ 2)
            groups = [showing[colour] for colour in fitting]
            size = sum(map(len, groups))
            if len(tiles) > WIDE_DOMAIN and size > WIDE_DOMAIN:
                return target
            self._work_left -= size
            kept = [tile for group in groups for tile in group if tile in tiles]
        return target if len(kept) == len(tiles) else self._number(kept)

    def _showing(self, side: int) -> dict[int, list[int]]:
        if side not in self._tiles_showing:
            showing = self._tiles_showing.setdefault(side, defaultdict(list))
            for tile, colour in timed(enumerate(self._instance.colours[side])):
                showing[colour].append(tile)
        return self._tiles_showing[side]

    def _count_kinds(self) -> None:
        kind_of, stock, spare = self._instance.kind_of, self._instance.stock, self._instance.spare
        possible = [0] * len(stock)
        decided: Counter[int] = Counter()
        kinds_in = {}
        for number, cells in Counter(self._state).items():
            check_time()
            self._work_left -= len(self._sets[number])
            kinds_in[number] = kinds = set(map(kind_of.__getitem__, self._sets[number]))
            for kind in kinds:
                possible[kind] += cells
            if len(kinds) == 1:
                decided[kind] += cells
        used_up, cornered = set(), set()
        for kind, copies in enumerate(stock):
            if decided.get(kind, 0) > copies or possible[kind] < copies - spare:
                raise Contradiction(kind=kind, crowded=decided.get(kind, 0) > copies)
            if decided.get(kind) == copies:
                used_up.add(kind)
            elif 0 < possible[kind] == copies - spare:
                cornered.add(kind)

        changes = {}
        for number, kinds in kinds_in.items():
            tiles = self._sets[number]
            if forced := kinds & cornered:
                keep = forced if len(forced) == 1 else set()
            elif len(kinds) > 1 and len(tiles) <= WIDE_DOMAIN and not kinds.isdisjoint(used_up):
                keep = kinds - used_up
            else:
                continue
            changes[number] = self._number(tile for tile in tiles if kind_of[tile] in keep)
        if changes:
            self._work_left -= len(self._state) // 8
            for cell, number in enumerate(self._state):
                self._narrow(cell, changes.get(number, number))
