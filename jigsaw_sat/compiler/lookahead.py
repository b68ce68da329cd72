"""Look-ahead: a breadth-first search from one corner, which finds candidates that no board uses.

It keeps every partial board of a growing square, for as long as they are few. Each whole board
begins as one of them, so a tile that none of them has in a cell is no candidate there. A cell on
which they all agree is settled, and is taken out of them, which keeps them short.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import repeat
from operator import mul

from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import EAST, NORTH, SOUTH, WEST, facing

# A corner of the board, as the two sides of the outline that meet there.
Corner = tuple[int, int]
CORNERS = ((NORTH, WEST), (SOUTH, EAST), (NORTH, EAST), (SOUTH, WEST))

# A partial board: the tiles in the cells that are laid but not settled, and their kinds.
_Partial = tuple[tuple[int, ...], tuple[int, ...]]
# Tiles, by the colours that two neighbours must show for them to fit.
_Table = dict[tuple[int, int], list[int]]
_Candidates = Callable[[int], Collection[int]]  # of a cell
_OUTSIDE = -1  # in place of a neighbour beyond the outline, and of its colour


class LookAhead:
    """Breadth-first searches of one instance, which share their tables and a limit of work."""

    def __init__(self, instance: Instance, work_per_cell: int) -> None:
        self._instance = instance
        self._tables: dict[tuple[int, int | None, int | None], _Table] = {}
        self._widest = min(tuning.LOOKAHEAD_WIDTH_PER_CELL * instance.cells, tuning.LOOKAHEAD_WIDTH)
        self.work_left = work_per_cell * instance.cells

    def survivors(self, corner: Corner, candidates: _Candidates) -> dict[int, frozenset[int]]:
        """Return the tiles that can lie in each cell that a search from `corner` has reached.

        `candidates(cell)` are those that are still allowed there. If there is no board, the result
        has a cell with no tile.
        """
        start, _, _ = next(_growing_square(self._instance, corner))
        if not 1 < len(tiles := candidates(start)) <= tuning.LOOKAHEAD_STARTS:
            return self._searched(corner, candidates)
        # The turns of one solution agree on no cell, so each start gets a search of its own.
        searches = []
        for tile in tiles:
            work_before = self.work_left
            found = self._searched(corner, candidates, {tile})
            if len(found) == self._instance.cells:
                self.work_left = work_before
            searches += [found] if all(found.values()) else []
        reached = set.intersection(*map(set, searches)) if searches else [start]
        return {cell: frozenset().union(*(it[cell] for it in searches)) for cell in reached}

    def _searched(
        self, corner: Corner, candidates: _Candidates, first: Collection[int] = ()
    ) -> dict[int, frozenset[int]]:
        """Return the surviving tiles of each cell, by one breadth-first search from `corner`.

        If `first` is given, only those tiles are tried in the corner's own cell.
        """
        instance = self._instance
        kind_of, copies_left = instance.kind_of, list(instance.stock)
        settled: dict[int, int] = {}
        unsettled: dict[int, int] = {}  # each cell's index in the partial boards
        partials: list[_Partial] = [((), ())]
        length_to_settle = 0

        def shown(neighbour: int, side: int) -> Iterator[int]:
            """Return the colour that each partial board has in a neighbour on that side."""
            colours = instance.colours[facing(side)]
            if (index := unsettled.get(neighbour)) is not None:
                return (colours[tiles[index]] for tiles, _ in partials)
            return repeat(_OUTSIDE if neighbour == _OUTSIDE else colours[settled[neighbour]])

        for cell, one, other in timed(_growing_square(instance, corner), 16):
            sides = corner[0] if one != _OUTSIDE else None, corner[1] if other != _OUTSIDE else None
            table = self._table(instance.domain_of[cell], *sides)
            allowed = first if first and one == other == _OUTSIDE else candidates(cell)
            wanted = [*zip(partials, shown(one, corner[0]), shown(other, corner[1]), strict=False)]
            options = [table.get((above, beside), ()) for _, above, beside in wanted]
            tried = sum(map(len, options))
            self.work_left -= (len(partials) + tried) * (1 + len(unsettled) // 32)
            if self.work_left < 0 or tried > 2 * self._widest:
                break
            partials = [
                ((*tiles, tile), (*kinds, kind))
                for (tiles, kinds), fitting in zip(partials, options, strict=True)
                for tile in fitting
                if tile in allowed and kinds.count(kind := kind_of[tile]) < copies_left[kind]
            ]
            if not partials:
                return {cell: frozenset()}
            unsettled[cell] = len(unsettled)
            if len(partials) == 1 or len(unsettled) > length_to_settle:
                partials, unsettled, agreed = _without_agreed(partials, unsettled)
                for tile in agreed.values():
                    copies_left[kind_of[tile]] -= 1
                settled |= agreed
                length_to_settle = 2 * len(unsettled) + 16
        columns = zip(*(tiles for tiles, _ in partials), strict=True)
        found = {cell: frozenset([tile]) for cell, tile in settled.items()}
        return found | dict(zip(unsettled, map(frozenset, columns), strict=True))

    def _table(self, domain: int, one: int | None, other: int | None) -> _Table:
        """Return a domain's tiles, by the colours that fit them on the sides `one` and `other`.

        A side is None where the cell has no neighbour there.
        """
        if (table := self._tables.get(key := (domain, one, other))) is not None:
            return table
        instance, table = self._instance, defaultdict(list)
        tiles = instance.domains[domain]
        firsts, seconds = (
            [(_OUTSIDE,)] * len(tiles)
            if side is None
            else [instance.mates[instance.colours[side][tile]] for tile in tiles]
            for side in (one, other)
        )
        self.work_left -= sum(map(mul, map(len, firsts), map(len, seconds))) // 2
        for tile, ones, others in timed(zip(tiles, firsts, seconds, strict=True)):
            if self.work_left < 0:
                break  # no search goes on, so the table is never read
            for first in ones:
                for second in others:
                    table[first, second].append(tile)
        return self._tables.setdefault(key, table)


def _without_agreed(
    partials: list[_Partial], unsettled: dict[int, int]
) -> tuple[list[_Partial], dict[int, int], dict[int, int]]:
    """Take the cells on which all partial boards agree out of them.

    Return the shorter partial boards, the indices of their cells, and the tiles of the others.
    """
    first = partials[0][0]
    if len(partials) == 1:
        return [((), ())], {}, dict(zip(unsettled, first, strict=True))
    kept = {c: n for c, n in unsettled.items() if any(it[n] != first[n] for it, _ in partials)}
    agreed = {cell: first[n] for cell, n in unsettled.items() if cell not in kept}
    if agreed:
        indices = kept.values()
        partials = [
            (tuple(map(tiles.__getitem__, indices)), tuple(map(kinds.__getitem__, indices)))
            for tiles, kinds in partials
        ]
    return partials, {cell: n for n, cell in enumerate(kept)}, agreed


def _growing_square(instance: Instance, corner: Corner) -> Iterator[tuple[int, int, int]]:
    """Yield each cell, with its two neighbours on the corner's sides, which come before it.

    A square grows from the corner, and then on along the board's longer side.
    """
    rows, columns = instance.rows, instance.columns
    first, down, across = 0, columns, 1
    if corner[0] == SOUTH:
        first, down = (rows - 1) * columns, -columns
    if corner[1] == EAST:
        first, across = first + columns - 1, -1
    for step in range(max(rows, columns)):
        new_column = [(row, step) for row in range(min(step, rows)) if step < columns]
        new_row = [(step, column) for column in range(min(step + 1, columns)) if step < rows]
        for row, column in new_column + new_row:
            cell = first + row * down + column * across
            yield cell, cell - down if row else _OUTSIDE, cell - across if column else _OUTSIDE
