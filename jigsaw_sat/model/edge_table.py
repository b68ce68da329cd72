"""All the edges of some pieces in one flat vector.

The reader, the compiler, the verifier and the drawing each go over every edge. On a large board
that is far quicker here than through the pieces, which lie all over the memory.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain, count
from operator import attrgetter, getitem

from jigsaw_sat.model.pieces import Label, Piece
from jigsaw_sat.support.deadline import batches
from jigsaw_sat.support.vectors import computed, nonzero, tally, vector


class EdgeTable:
    """Some pieces' distinct labels, how often each occurs, and which of them is on each edge."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        number_of: dict[Label, int] = defaultdict(count().__next__)
        # numbers[4 * piece + side]: the place among `labels` of the label there.
        self.numbers = vector()
        for some in batches(map(attrgetter("edges"), pieces)):
            self.numbers.fromlist([*map(number_of.__getitem__, chain.from_iterable(some))])
        # The labels, in the order in which they first come.
        self.labels = list(number_of)
        counts = tally(self.numbers, len(self.labels))
        self.counts = Counter(dict(zip(self.labels, counts, strict=True)))

    def pieces_with(self, labels: Collection[Label]) -> Iterable[int]:
        """Return the indices of the pieces that have one of these labels, in ascending order."""
        is_wanted = vector(it in labels for it in self.labels)
        edges = nonzero(computed(getitem, self.numbers, tables=[is_wanted]))
        return dict.fromkeys(it // 4 for it in edges)


class Pieces(tuple[Piece, ...]):
    """A tuple of pieces that keeps its EdgeTable, so that copies of a puzzle share one."""

    @classmethod
    def of(cls, pieces: Iterable[Piece]) -> "Pieces":
        """Return the pieces as Pieces, with no copy if they already are."""
        return pieces if isinstance(pieces, cls) else cls(pieces)

    @cached_property
    def table(self) -> EdgeTable:
        return EdgeTable(self)
