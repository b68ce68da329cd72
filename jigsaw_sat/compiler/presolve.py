"""Presolve: shrinking the cells' domains by constraint propagation and look-ahead.

There are three rules, and each drops only tiles that lie in that cell on no board. A tile needs a
fitting candidate in each neighbour (arc consistency, by AC-3). A kind that decided cells have used
up lies nowhere else. A kind with only as many possible cells as copies fills them all (as with
Sudoku's hidden singles). `lookahead.py` goes on from what they leave.

Stopping early is sound too, so the work is bounded by the size of the board.
"""

import heapq
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import cycle

from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.compiler.lookahead import CORNERS, LookAhead
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time, timed
from jigsaw_sat.support.geometry import facing
from jigsaw_sat.support.tuning import WIDE_DOMAIN


@dataclass(eq=False, kw_only=True)
class Contradiction(Exception):
    """Raised when presolve proves that no board exists.

    Either no tile is left for `cell`, or `kind` can't be placed: it is forced into more cells than
    it has copies if `crowded`, and otherwise it has too few possible cells. `looked_ahead` says
    that it took more than forced moves to show that.
    """

    cell: int | None = None
    kind: int | None = None
    crowded: bool = False
    looked_ahead: bool = False


def presolve(instance: Instance, look_ahead: int = 0) -> Instance:
    """Return an instance with the same boards, and smaller domains.

    `look_ahead` is the work for each cell that look-ahead may take, and 0 leaves it out.
    Raise Contradiction if that proves that there is no board.
    """
    state = _Presolve(instance)
    state.propagate()
    if look_ahead:
        try:
            state.look_ahead(look_ahead)
        except Contradiction as found:
            found.looked_ahead = True
            raise
    return state.result()


class _Presolve:
    """The state of one presolve: each cell's domain, the queue of cells, and the work left."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._work_left = tuning.PRESOLVE_WORK + tuning.PRESOLVE_WORK_PER_CELL * instance.cells
        # Candidate sets are numbered, so that cells in the same state share each revision.
        self._sets = [frozenset(domain) for domain in instance.domains]
        self._numbers = {tiles: number for number, tiles in enumerate(self._sets)}
        self._state = list(instance.domain_of)
        self._revised: dict[tuple[int, int, int], int] = {}
        self._tiles_showing: dict[int, dict[int, list[int]]] = {}
        self._queue: list[tuple[int, int]] = []
        # Cells that are down to one tile, which their neighbours already fit. They are done.
        self._settled = bytearray(instance.cells)
        for cell, number in enumerate(self._state):
            self._enqueue(cell, number)

    def propagate(self) -> None:
        """Apply the three rules until nothing changes, or the work runs out."""
        self._propagate_stock()  # first, as a corner piece with one tile is the best start
        while self._work_left > 0:
            self._enforce_arc_consistency()
            self._propagate_stock()
            if not self._queue:
                break

    def look_ahead(self, work_per_cell: int) -> None:
        """Look ahead from each corner in turn, until none gains anything or the work runs out."""
        search, fruitless, cells = LookAhead(self._instance, work_per_cell), 0, self._instance.cells
        for corner in cycle(CORNERS):
            is_settled = all(len(self._sets[it]) == 1 for it in set(self._state))
            if is_settled or fruitless == len(CORNERS) or search.work_left < 0:
                return
            found = search.survivors(corner, self._candidates)
            fruitless += 1
            # Unless a cell is settled, the few tiles that go are not worth domains of their own.
            settles = (len(it) < min(2, len(self._candidates(cell))) for cell, it in found.items())
            if len(found) < cells and not any(settles):
                continue
            for cell, tiles in found.items():
                self._narrow(cell, self._intern(tiles))
            if len(found) == cells:  # each tile that is left lies on a whole board
                return
            fruitless, self._work_left = 1, max(self._work_left, tuning.PRESOLVE_WORK // 10)
            self.propagate()

    def _candidates(self, cell: int) -> frozenset[int]:
        return self._sets[self._state[cell]]

    def result(self) -> Instance:
        """Return the instance with the domains as they are now."""
        numbers = {old: new for new, old in enumerate(dict.fromkeys(self._state))}
        return replace(
            self._instance,
            domains=tuple(tuple(sorted(self._sets[old])) for old in numbers),
            domain_of=array("I", map(numbers.__getitem__, self._state)),
        )

    def _enqueue(self, cell: int, number: int) -> None:
        """Queue a cell, whose domain has this number, to be propagated to its neighbours.

        A very wide domain is not queued. An empty one raises Contradiction.
        """
        size = len(self._sets[number])
        if not size:
            raise Contradiction(cell=cell)
        if size <= WIDE_DOMAIN:
            heapq.heappush(self._queue, (size, cell))

    def _narrow(self, cell: int, number: int) -> None:
        """Give the cell the domain with this number, and queue the cell if that is a change."""
        if number != self._state[cell]:
            self._state[cell] = number
            self._enqueue(cell, number)

    def _intern(self, tiles: Iterable[int]) -> int:
        """Return the number of the domain that has just these tiles, adding it if it is new."""
        frozen = frozenset(tiles)
        number = self._numbers.setdefault(frozen, len(self._sets))
        if number == len(self._sets):
            self._sets.append(frozen)
        return number

    def _enforce_arc_consistency(self) -> None:
        """Drop tiles that fit no candidate of a neighbour, until the queue or the work runs out.

        The cells with the fewest candidates go first: they prune the most, for the least work.
        """
        state, revised, settled = self._state, self._revised, self._settled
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
                arc = (source, side, state[neighbour])
                if arc not in revised:
                    revised[arc] = self._revise(*arc)
                self._narrow(neighbour, revised[arc])

    def _revise(self, source: int, side: int, target: int) -> int:
        """Return domain `target` less the tiles that fit no tile of `source`, as in AC-3.

        Domains are given and returned by number. The target's cell is on that `side` of the
        source's. A wide domain is returned unchanged if it might stay wide.
        """
        instance, tiles = self._instance, self._sets[target]
        mates, opposite = instance.mates, instance.colours[facing(side)]
        shown = set(map(instance.colours[side].__getitem__, self._sets[source]))
        fitting = {mate for colour in shown for mate in mates[colour]}
        self._work_left -= len(self._sets[source])
        if (
            len(tiles) <= WIDE_DOMAIN
            and len(tiles) * len(mates) <= 4 * len(fitting) * instance.tiles
        ):
            self._work_left -= len(tiles)
            kept = [tile for tile in tiles if opposite[tile] in fitting]
        else:
            showing = self._showing(facing(side))
            groups = [showing[colour] for colour in fitting]
            size = sum(map(len, groups))
            if len(tiles) > WIDE_DOMAIN and size > WIDE_DOMAIN:
                return target
            self._work_left -= size
            kept = [tile for group in groups for tile in group if tile in tiles]
        return target if len(kept) == len(tiles) else self._intern(kept)

    def _showing(self, side: int) -> dict[int, list[int]]:
        """Return the tiles grouped by the colour that they show on this side."""
        if side not in self._tiles_showing:
            showing = self._tiles_showing.setdefault(side, defaultdict(list))
            for tile, colour in timed(enumerate(self._instance.colours[side])):
                showing[colour].append(tile)
        return self._tiles_showing[side]

    def _propagate_stock(self) -> None:
        """Narrow the domains by the number of copies of each kind, or raise Contradiction.

        A kind that is used up is dropped from the undecided cells. A kind that needs all of its
        possible cells becomes their only kind.
        """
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
        used_up, tight = set(), set()
        for kind, copies in enumerate(stock):
            if decided.get(kind, 0) > copies or possible[kind] < copies - spare:
                raise Contradiction(kind=kind, crowded=decided.get(kind, 0) > copies)
            if decided.get(kind) == copies:
                used_up.add(kind)
            elif 0 < possible[kind] == copies - spare:
                tight.add(kind)

        changes = {}
        for number, kinds in kinds_in.items():
            tiles = self._sets[number]
            if forced := kinds & tight:
                keep = forced if len(forced) == 1 else set()
            elif len(kinds) > 1 and len(tiles) <= WIDE_DOMAIN and not kinds.isdisjoint(used_up):
                keep = kinds - used_up
            else:
                continue
            changes[number] = self._intern(tile for tile in tiles if kind_of[tile] in keep)
        if changes:
            self._work_left -= len(self._state) // 8
            for cell, number in enumerate(self._state):
                self._narrow(cell, changes.get(number, number))
