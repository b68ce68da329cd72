"""What the pieces look like after each move: which are twins, and which are symmetric.

Comparing looks is slow, and in a large puzzle hardly any two are equal. So a quick pass over the
edge table finds the few suspects, and only their looks are compared.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from operator import add, eq
from typing import Any

from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.support.bulk import picked, places
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import MOVES, SIDES, SOURCE_SIDES, moved_grid


class Looks:
    """Pieces are counted from 0."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle, self._moves = puzzle, MOVES[puzzle.moves]
        table = puzzle._edge_table
        # sides[side][piece]: the number of the label there.
        self.sides: list[Sequence[int]] = [table.numbers[side::4] for side in SIDES]
        # A weight for each label, which no move changes, and whose sums seldom coincide.
        numbers = {label: number for number, label in enumerate(table.labels)}
        mirror = puzzle.fit.mirrored if puzzle.moves == "flip" else lambda label: label
        alike = (min(n, numbers.get(mirror(label), n)) for label, n in numbers.items())
        self._weights = [hash((number,)) ** 2 % 2**56 for number in alike]

    def of(self, piece: int) -> list[Any]:
        """The piece's look after each move, as values that can be ordered."""
        if self._puzzle.distinct:
            return [(piece, move) for move in self._moves]
        if (face := self._puzzle.pieces[piece].face) is not None:
            return [moved_grid(face, move) for move in self._moves]
        labels = [numbers[piece] for numbers in self.sides]
        return [picked(labels, SOURCE_SIDES[move]) for move in self._moves]

    def twins(self, but: Collection[int]) -> dict[int, int]:
        """For each piece that has an earlier twin, the first one. Those in `but` have none."""
        top, right, bottom, left = (picked(self._weights, numbers) for numbers in self.sides)
        sums = list(timed(map(add, map(add, top, right), map(add, bottom, left))))
        shared = {total for total, pieces in Counter(sums).items() if pieces > 1}
        firsts: dict[Hashable, int] = {}
        return {
            piece: first
            for piece in timed(places(map(shared.__contains__, sums)))
            if piece not in but
            and (first := firsts.setdefault(min(self.of(piece)), piece)) != piece
        }

    def symmetric(self) -> Iterator[int]:
        """The pieces that some move leaves as they are. Such a move exchanges two like edges."""
        pairs = {"fixed": [], "turn": [(0, 2)], "flip": [(0, 1), (0, 2), (0, 3), (1, 3)]}
        suspects: set[int] = set()
        for pair in pairs[self._puzzle.moves]:
            suspects.update(places(map(eq, *(picked(self._weights, self.sides[s]) for s in pair))))
        return (piece for piece in timed(suspects) if len(set(self.of(piece))) < len(self._moves))
