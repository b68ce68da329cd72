"""All the edges of a puzzle in one flat array.

The compiler, the verifier and the drawing each go over every edge. On a large board that is far
quicker here than through the pieces, which lie all over the memory.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, count
from operator import attrgetter

from jigsaw_sat.model.pieces import Label, Piece
from jigsaw_sat.support.bulk import narrowest, picked
from jigsaw_sat.support.deadline import batches


class EdgeTable:
    """A puzzle's distinct labels, how often each occurs, and which of them is on each edge."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        number_of: dict[Label, int] = defaultdict(count().__next__)
        numbers, counts = array("I"), Counter[int]()
        for some in batches(pieces):
            found = picked(number_of, [*chain(*map(attrgetter("edges"), some))])
            numbers.extend(found)
            counts.update(found)
        # The labels, in the order in which they first come.
        self.labels = list(number_of)
        # numbers[4 * piece + side]: the place among `labels` of the label there.
        self.numbers = array(narrowest(len(self.labels)), numbers)
        self.counts = Counter(dict(zip(self.labels, counts.values(), strict=True)))
