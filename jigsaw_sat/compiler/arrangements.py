"""Counting arrangements: the ways to lay the physical pieces so that they show a given board.

Usually every board has the same number of them, and then a count need not look at its boards.
That fails where an upright piece has twins, or where boards differ in the pieces that they use.
"""

from collections import Counter
from math import factorial, perm, prod

from jigsaw_sat.compiler.catalogue import Catalogue
from jigsaw_sat.compiler.instance import Board
from jigsaw_sat.model.rules import REUSE, SPARE


class Arrangements:
    """A counter of each board's arrangements, as the product `unit() * weight(board)`.

    Checkpoints store sums of weights.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        puzzle = catalogue.puzzle
        self._supply, self._upright = puzzle.supply, puzzle.upright
        self._kind_of, self._copies = catalogue.kind_of, catalogue.copies
        self._among_twins = catalogue.upright_among_twins
        # For each kind, the order of its symmetry group: how many moves give the same tile.
        self._orders = [offsets.count(0) for offsets in catalogue.offsets]
        if puzzle.holes:
            self._orders[-1] = 1
        # For each pinned cell, the tile of each move that its piece may make.
        self._pinned = {c: catalogue.pinned_tiles(pin) for c, pin in catalogue.cell_pins.items()}
        self._varies = puzzle.supply in (SPARE, REUSE) and max(*self._orders, *self._copies) > 1

    @property
    def is_uniform(self) -> bool:
        """Whether every board has the same number of arrangements, so that all weights are 1."""
        return not (self._varies or self._among_twins)

    def unit(self) -> int:
        """Return the factor of the number of arrangements that is common to all boards."""
        if self._supply in (SPARE, REUSE):
            return 1
        pinned = {self._kind_of[tiles[0]]: tiles.count(tiles[0]) for tiles in self._pinned.values()}
        factors = []
        for kind, (copies, order) in enumerate(zip(self._copies, self._orders, strict=True)):
            if kind in pinned:
                factors.append(pinned[kind])
            elif kind == 0 and self._upright:  # with twins, the weight counts its possible cells
                factors.append(factorial(copies - self._among_twins) * order ** (copies - 1))
            elif copies * order > 1:
                factors.append(factorial(copies) * order**copies)
        return prod(factors)

    def weight(self, board: Board) -> int:
        """Return the factor of the number of arrangements that depends on the board."""
        if not self._varies:
            return board.count(0) if self._among_twins else 1
        weight = prod(tiles.count(board[cell]) for cell, tiles in self._pinned.items())
        free = [tile for cell, tile in enumerate(board) if cell not in self._pinned]
        for kind, used in Counter(map(self._kind_of.__getitem__, free)).items():
            upright = free.count(0) if self._upright and not kind else None
            weight *= self._assignments(kind, used, upright)
        return weight

    def _assignments(self, kind: int, used: int, upright: int | None) -> int:
        """Return the number of ways to assign and orient a kind's pieces in its `used` cells.

        If the kind has the piece that must lie upright, `upright` is how many of those cells suit
        that piece. Otherwise it is None.
        """
        copies, order = self._copies[kind] - (upright is not None), self._orders[kind]
        upright = upright or 0
        if self._supply == REUSE:
            return int((copies * order + 1) ** upright * (copies * order) ** (used - upright))
        without = perm(copies, used) * order**used
        return int(without + upright * perm(copies, used - 1) * order ** (used - 1))
