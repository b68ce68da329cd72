"""From boards to arrangements: the ways to lay the physical pieces so that a board shows.

Usually every board has the same number of them, and then a count need not look at its boards.
That fails where an upright piece has twins, or where boards differ in the pieces that they use.
"""

from collections import Counter
from math import factorial, perm, prod

from jigsaw_sat.compiler.catalogue import Catalogue
from jigsaw_sat.compiler.instance import Board
from jigsaw_sat.model.rules import REUSE, SPARE


class Arrangements:
    """A board has `unit() * weight(board)` of them. Checkpoints store sums of weights."""

    def __init__(self, catalogue: Catalogue) -> None:
        puzzle = catalogue.puzzle
        self._supply, self._upright = puzzle.supply, puzzle.upright
        self._kind_of, self._copies = catalogue.kind_of, catalogue.copies
        self._among_twins = catalogue.upright_among_twins
        # For each kind, how many moves of one of its pieces give the same tile.
        self._alike = [offsets.count(0) for offsets in catalogue.offsets]
        if puzzle.holes:
            self._alike[-1] = 1
        # For each pinned cell, the tile of each move that its piece may make.
        self._pinned = {c: catalogue.pinned_tiles(pin) for c, pin in catalogue.cell_pins.items()}
        self._varies = puzzle.supply in (SPARE, REUSE) and max(*self._alike, *self._copies) > 1

    @property
    def is_uniform(self) -> bool:
        return not (self._varies or self._among_twins)

    def unit(self) -> int:
        if self._supply in (SPARE, REUSE):
            return 1
        pinned = {self._kind_of[tiles[0]]: tiles.count(tiles[0]) for tiles in self._pinned.values()}
        ways = []
        for kind, (copies, alike) in enumerate(zip(self._copies, self._alike, strict=True)):
            if kind in pinned:
                ways.append(pinned[kind])
            elif kind == 0 and self._upright:  # with twins, the weight counts its possible cells
                ways.append(factorial(copies - self._among_twins) * alike ** (copies - 1))
            elif copies * alike > 1:
                ways.append(factorial(copies) * alike**copies)
        return prod(ways)

    def weight(self, board: Board) -> int:
        if not self._varies:
            return board.count(0) if self._among_twins else 1
        ways = prod(tiles.count(board[cell]) for cell, tiles in self._pinned.items())
        free = [tile for cell, tile in enumerate(board) if cell not in self._pinned]
        for kind, used in Counter(map(self._kind_of.__getitem__, free)).items():
            ways *= self._ways_of(kind, used, free.count(0) if self._upright and not kind else None)
        return ways

    def _ways_of(self, kind: int, used: int, upright: int | None) -> int:
        """The ways to deal a kind's pieces. If one is upright, `upright` of the cells suit it."""
        copies, alike = self._copies[kind] - (upright is not None), self._alike[kind]
        upright = upright or 0
        if self._supply == REUSE:
            return int((copies * alike + 1) ** upright * (copies * alike) ** (used - upright))
        without = perm(copies, used) * alike**used
        return int(without + upright * perm(copies, used - 1) * alike ** (used - 1))
