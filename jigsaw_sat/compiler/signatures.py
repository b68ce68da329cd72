"""Signatures of pieces, by which identical and symmetric pieces are found.

A signature is a value that stands for what a piece shows after a move: equal signatures can't be
told apart on the board. Comparing them is slow, and in a large puzzle hardly any two are equal. So
hashes of the edges first pick out a few suspects, and only their signatures are compared.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import MOVES, SIDES, SOURCE_SIDES, moved_grid
from jigsaw_sat.support.vectors import computed, nonzero, repeats, vector


class Signatures:
    """The signatures of a puzzle's pieces: comparable values for what each shows after a move.

    Pieces are counted from 0.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle, self._moves = puzzle, MOVES[puzzle.moves]
        table = puzzle._edge_table
        # sides[side][piece]: the number of the label there.
        self.sides: list[Sequence[int]] = [table.numbers[side::4] for side in SIDES]
        # A hash of each label, which no move changes. Sums of these seldom collide.
        numbers = {label: number for number, label in enumerate(table.labels)}
        mirror = puzzle.fit.mirrored if puzzle.moves == "flip" else lambda label: label
        alike = (min(n, numbers.get(mirror(label), n)) for label, n in numbers.items())
        self._hashes = vector(hash((number,)) ** 2 // 2**40 % 2**30 for number in alike)

    def of(self, piece: int) -> list[Any]:
        """Return a sortable value for what the piece shows after each turn or flip that is allowed.

        Two such values, or signatures, are equal just when the two poses can't be told apart.
        """
        if self._puzzle.distinct:
            return [(piece, move) for move in self._moves]
        if (face := self._puzzle.pieces[piece].face) is not None:
            return [moved_grid(face, move) for move in self._moves]
        labels = [numbers[piece] for numbers in self.sides]
        return [itemgetter(*SOURCE_SIDES[move])(labels) for move in self._moves]

    def twins(self, excluded: Collection[int]) -> dict[int, int]:
        """Return a map from each piece that is identical to an earlier one, to the first such.

        Pieces are compared up to the allowed moves. Those in `excluded` are nobody's twins.
        """
        sums = computed(
            lambda it, top, right, bottom, left: it[top] + it[right] + it[bottom] + it[left],
            *self.sides,
            tables=[self._hashes],
        )
        firsts: dict[Hashable, int] = {}
        return {
            piece: first
            for piece in timed(repeats(sums))
            if piece not in excluded
            and (first := firsts.setdefault(min(self.of(piece)), piece)) != piece
        }

    def symmetric(self) -> Iterator[int]:
        """Yield the pieces that some allowed turn or flip leaves unchanged.

        Such a move exchanges two equal edges, so only pieces that have such a pair are tested.
        """
        pairs = {"fixed": [], "turn": [(0, 2)], "flip": [(0, 1), (0, 2), (0, 3), (1, 3)]}
        suspects: set[int] = set()
        for pair in pairs[self._puzzle.moves]:
            sides = map(self.sides.__getitem__, pair)
            are_alike = computed(lambda it, a, b: it[a] == it[b], *sides, tables=[self._hashes])
            suspects.update(nonzero(are_alike))
        return (piece for piece in timed(suspects) if len(set(self.of(piece))) < len(self._moves))
