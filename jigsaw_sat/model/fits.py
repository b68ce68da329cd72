"""The relations that say which edges may touch."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Any

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.pieces import Edge, Label, Piece, Shape
from jigsaw_sat.support.geometry import FLIPPED
from jigsaw_sat.support.text import listed, quoted


class Fit(ABC):
    """A symmetric relation on labels."""

    name: str

    @abstractmethod
    def mates(self, label: Any) -> Collection[Label]:
        """The labels known to fit this one, whether or not a piece has them."""

    def fits(self, one: Any, other: Any) -> bool:
        return other in self.mates(one)

    def mirrored(self, label: Any) -> Any:
        """What the label becomes when its piece is flipped."""
        return label

    def shown(self, piece: Piece, move: int) -> tuple[Label, ...]:
        """The piece's labels after a move, clockwise from the top."""
        edges = piece.edges
        if move & FLIPPED:
            edges = tuple(self.mirrored(edges[-side]) for side in range(4))
        start = -move % 4
        return edges[start:] + edges[:start]


class EqualFit(Fit):
    name = "equal"

    def mates(self, label: Label) -> Collection[Label]:
        return (label,)


class BorderFit(Fit):
    """Faces fit where they share a border. Both read it clockwise, so one reads it backwards."""

    name = "borders"

    def mates(self, label: tuple[str, ...]) -> Collection[Label]:
        return (label[::-1],)

    def mirrored(self, label: tuple[str, ...]) -> Label:
        return label[::-1]


class PairFit(Fit):
    """Just the given pairs fit."""

    name = "pairs"

    def __init__(self, pairs: Iterable[tuple[Label, Label]]) -> None:
        self.pairs = tuple(pairs)
        self._mates: dict[Label, dict[Label, None]] = {}
        for one, other in self.pairs:
            self._mates.setdefault(one, {})[other] = None
            self._mates.setdefault(other, {})[one] = None

    def mates(self, label: Label) -> Collection[Label]:
        return self._mates.get(label, ())


class OppositeFit(PairFit):
    """`3` fits `-3`, and `star/top` fits the other half of `star`."""

    name = "opposite"

    def __init__(self, pieces: Sequence[Piece]) -> None:
        halves: dict[str, list[str]] = {}
        counts = Counter(label for piece in pieces for label in piece.edges)
        pairs: list[tuple[Label, Label]] = [] if "-0" in counts else [("0", "0")]
        for label, _ in counts.most_common():
            if "/" in label:
                halves.setdefault(label.rpartition("/")[0], []).append(label)
            elif label.startswith("-"):
                pairs.append((label, label[1:]))
        for whole, parts in halves.items():
            if len(parts) > 2:
                raise InvalidPuzzle(
                    f"{quoted(whole)} has {len(parts)} halves, {listed(map(quoted, parts))}: "
                    "mend the mistyped one, or say which fit with --pair",
                    next(piece.line for piece in pieces if parts[-1] in piece.edges),
                )
            if len(parts) == 2:
                pairs.append((parts[0], parts[1]))
        super().__init__(pairs)


class MatchFit(Fit):
    """The caller's `match`, with a memory, so that no pair is asked about twice."""

    name = "match"

    def __init__(
        self, match: Callable[[Edge, Edge], object], key: Callable[[Edge], Hashable] | None
    ) -> None:
        self._match = match
        self._key = key
        self._buckets: dict[Edge, tuple[Shape, Hashable]] = {}
        self._mates: dict[Edge, dict[Edge, None]] = {}
        # Refusals are kept by outward edge, and only until all its mates are known.
        self._refused: dict[Edge, set[Edge]] = {}
        self._settled: set[Edge] = set()

    def bucket(self, edge: Edge) -> tuple[Shape, Hashable]:
        if edge not in self._buckets:
            keyed = self._key is not None and edge.shape is not Shape.FLAT
            self._buckets[edge] = (edge.shape, self._key(edge) if self._key and keyed else None)
        return self._buckets[edge]

    def mate_bucket(self, edge: Edge) -> tuple[Shape, Hashable]:
        """The only bucket that can hold a mate of this inward or outward edge."""
        shape, key = self.bucket(edge)
        return Shape.INWARD if shape is Shape.OUTWARD else Shape.OUTWARD, key

    def mates(self, label: Edge) -> Collection[Label]:
        return self._mates.get(label, ())

    def fits(self, one: Edge, other: Edge) -> bool:
        if one.shape is Shape.FLAT or self.mate_bucket(one) != self.bucket(other):
            return False
        outward, inward = (one, other) if one.shape is Shape.OUTWARD else (other, one)
        if outward not in self._settled:
            self._ask(outward, (inward,))
        return inward in self.mates(outward)

    def settle(self, outward: Edge, inwards: Iterable[Edge]) -> None:
        """Ask about every inward edge that could fit, and then forget the refusals."""
        if outward not in self._settled:
            self._ask(outward, inwards)
            self._settled.add(outward)
            del self._refused[outward]

    def _ask(self, outward: Edge, inwards: Iterable[Edge]) -> None:
        refused = self._refused.setdefault(outward, set())
        mates = self._mates.setdefault(outward, {})
        for inward in inwards:
            if inward in refused or inward in mates:
                continue
            if self._match(outward, inward):
                mates[inward] = None
                self._mates.setdefault(inward, {})[outward] = None
            else:
                refused.add(inward)
