"""Dividing an instance into cubes, which between them hold each board exactly once.

A cube is given by its prefix: the tiles of the first few cells of one fixed order. Its children add
each possible tile for the next cell, less those that break a seam or the stock and so hold no
board.
"""

from collections import Counter, deque
from collections.abc import Sequence

from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time

Prefix = tuple[int, ...]


class Divider:
    """Divides the cubes of an instance into smaller ones, by fixing cells in the given order."""

    def __init__(self, instance: Instance, order: Sequence[int]) -> None:
        self._instance = instance
        self._order = order
        self._depth_of = {cell: depth for depth, cell in enumerate(order)}
        self._fitting: dict[tuple[int, ...], list[int]] = {}

    def divide(self, prefix: Prefix, wanted: int) -> list[Prefix]:
        """Return the prefixes of about `wanted` cubes that partition the cube `prefix`.

        There are fewer if the cube has few boards.
        """
        deepest = min(len(self._order), len(prefix) + tuning.MOST_DEPTH_AT_ONCE)
        cubes = deque([prefix])
        while cubes and len(cubes) < wanted and len(cubes[0]) < deepest:
            check_time()
            cubes.extend(self._children(cubes.popleft()))
        return list(cubes)

    def _children(self, prefix: Prefix) -> list[Prefix]:
        """Return `prefix` extended by each tile that fits the next cell and is still in stock."""
        instance, depth = self._instance, len(prefix)
        cell = self._order[depth]
        placed = [
            (side, prefix[self._depth_of[neighbour]])
            for side, neighbour in instance.neighbours(cell)
            if self._depth_of[neighbour] < depth
        ]
        key = (cell, *(instance.colours[side ^ 2][tile] for side, tile in placed))
        if key not in self._fitting:
            self._fitting[key] = [
                tile
                for tile in instance.candidates(cell)
                if all(instance.fits(tile, side, other) for side, other in placed)
            ]
        kind_of = instance.kind_of
        used = Counter(kind_of[tile] for tile in prefix)
        return [
            (*prefix, tile)
            for tile in self._fitting[key]
            if used[kind_of[tile]] < instance.stock[kind_of[tile]]
        ]
