"""Growing a board from some placed tiles, always by the placement that is surest.

A placement is sure if the next best tile for that cell would cost much more. Where nothing ties
the board down, the tiles float: they may spread any way, as long as they still fit the rectangle.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice, product
from typing import Any

from jigsaw_sat.plugin import Board, Instance

# (row, column). While tiles float, either may be below zero.
Place = tuple[int, int]
STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))
_SHORTLIST = 6  # tiles that each neighbour proposes for a cell; more changes almost nothing
_RANKED = 48  # tiles are ranked for each edge; once those are placed, all the rest are tried


class Costs:
    """An instance's costs, and the cheapest tiles to lay against each edge."""

    def __init__(self, instance: Instance) -> None:
        assert instance.costs is not None
        self.instance, size = instance, len(instance.mates)
        table: Any = instance.costs
        flat = memoryview(table)
        self.rows: list[Any] = [flat[size * c : size * (c + 1)] for c in range(size)]
        self._table = table
        self._ranked: dict[tuple[int, int], list[int]] = {}
        self.allowed = [frozenset(domain) for domain in instance.domains]
        self.is_floating = all(len(tiles) == instance.tiles for tiles in self.allowed)
        # Each tile after a quarter turn clockwise, or None if it can't turn.
        looks = list(zip(instance.kind_of, *instance.colours, strict=True))
        tile_of = {look: tile for tile, look in enumerate(looks)}
        self.turned = [tile_of.get((kind, d, a, b, c)) for kind, a, b, c, d in looks]

    def ranked(self, colour: int, side: int) -> list[int]:
        """The tiles that cost least with that side against the colour, the cheapest first."""
        if (colour, side) not in self._ranked:
            size, shown = len(self.rows), self.instance.colours[side]
            row = self._table[size * colour : size * (colour + 1)]
            if hasattr(row, "argpartition") and len(shown) > _RANKED:  # NumPy's is much faster
                tiles = row.take(shown).argpartition(_RANKED)[:_RANKED].tolist()
            else:
                tiles = range(len(shown))
            row = self.rows[colour]
            tiles = [tile for tile in tiles if tile != self.instance.hole]
            self._ranked[colour, side] = sorted(tiles, key=lambda t: row[shown[t]])[:_RANKED]
        return self._ranked[colour, side]


class Growth:
    def __init__(self, costs: Costs, seed: dict[Place, int], is_floating: bool) -> None:
        self._costs, self._instance, self._is_floating = costs, costs.instance, is_floating
        self._placed: dict[Place, int] = {}
        self._free = list(self._instance.stock)
        self._holes = 0
        if (hole := self._instance.hole) is not None:  # holes are what is left at the end
            kind = self._instance.kind_of[hole]
            self._holes, self._free[kind] = self._free[kind], 0
        self._top, self._bottom = min(r for r, _ in seed), max(r for r, _ in seed)
        self._left, self._right = min(c for _, c in seed), max(c for _, c in seed)
        self._may_lie_across = is_floating and None not in costs.turned
        # For each open place: (its side, the colour that faces that side).
        self._facing: dict[Place, list[tuple[int, int]]] = defaultdict(list)
        self._offers: list[tuple[float, Place, int, int]] = []
        for place, tile in seed.items():
            self._lay(place, tile)
        for place in list(self._facing):
            self._offer(place)

    def finish(self, poll: Callable[[], None]) -> Board | None:
        """The full board, or None if the frame leaves some cell no tile."""
        instance = self._instance
        pieces = instance.cells - self._holes
        while self._offers and len(self._placed) < pieces:
            _, place, tile, neighbours = heapq.heappop(self._offers)
            if len(self._facing.get(place, ())) != neighbours or not self._is_inside(place):
                continue
            poll()
            if self._free[instance.kind_of[tile]]:
                for opened in self._lay(place, tile):
                    self._offer(opened)
            else:
                self._offer(place)
        return self._board() if len(self._placed) == pieces else None

    def _lay(self, place: Place, tile: int) -> list[Place]:
        row, column = place
        self._placed[place] = tile
        self._free[self._instance.kind_of[tile]] -= 1
        self._facing.pop(place, None)
        self._top, self._bottom = min(self._top, row), max(self._bottom, row)
        self._left, self._right = min(self._left, column), max(self._right, column)
        opened = []
        for side, (down, across) in enumerate(STEPS):
            if (beside := (row + down, column + across)) not in self._placed:
                self._facing[beside].append((side ^ 2, self._instance.colours[side][tile]))
                opened.append(beside)
        return opened

    def _is_inside(self, place: Place) -> bool:
        (row, column), rows, columns = place, self._instance.rows, self._instance.columns
        if not self._is_floating:
            return 0 <= row < rows and 0 <= column < columns
        high = max(self._bottom, row) - min(self._top, row)
        wide = max(self._right, column) - min(self._left, column)
        return (high < rows and wide < columns) or (
            self._may_lie_across and high < columns and wide < rows
        )

    def _offer(self, place: Place) -> None:
        """Queue the best tile for an open place, by how sure it is."""
        if not self._is_inside(place) or not (tiles := self._shortlist(place)):
            return
        facing, totals = self._facing[place], [0.0] * len(tiles)
        for side, colour in facing:
            row, shown = self._costs.rows[colour], self._instance.colours[side]
            totals = [total + row[shown[tile]] for total, tile in zip(totals, tiles, strict=True)]
        (least, tile), (second, _) = [*sorted(zip(totals, tiles, strict=True)), (math.inf, 0)][:2]
        doubt = least - second if least < math.inf else math.inf
        heapq.heappush(self._offers, (doubt, place, tile, len(facing)))

    def _shortlist(self, place: Place) -> Sequence[int]:
        costs, instance, free = self._costs, self._instance, self._free
        kind_of = instance.kind_of
        tiles: set[int] = set()
        cell = 0 if costs.is_floating else place[0] * instance.columns + place[1]
        allowed = costs.allowed[instance.domain_of[cell]]
        for side, colour in self._facing[place]:
            ranked = (t for t in costs.ranked(colour, side) if free[kind_of[t]] and t in allowed)
            tiles.update(islice(ranked, _SHORTLIST))
        return list(tiles) if len(tiles) > 2 else [t for t in allowed if free[kind_of[t]]]

    def _board(self) -> Board:
        instance, placed = self._instance, self._placed
        top, left = (self._top, self._left) if self._is_floating else (0, 0)
        cells = list(product(range(instance.rows), range(instance.columns)))
        if self._bottom - top < instance.rows and self._right - left < instance.columns:
            tiles = [placed.get((top + row, left + column)) for row, column in cells]
        else:  # it lies across the board, and so gets a turn
            across = (placed.get((top + instance.columns - 1 - c, left + r)) for r, c in cells)
            tiles = [None if tile is None else self._costs.turned[tile] for tile in across]
        return tuple(instance.hole or 0 if tile is None else tile for tile in tiles)
