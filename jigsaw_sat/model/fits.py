"""The relations that say which edges may touch."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Coroutine, Hashable, Iterable, Sequence
from numbers import Number
from operator import eq
from typing import Any

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.pieces import MATING_SHAPE, Edge, Label, Piece, Shape
from jigsaw_sat.support.geometry import FLIPPED
from jigsaw_sat.support.text import listed, quoted
from jigsaw_sat.support.wording import option


class Fit(ABC):
    """The base class of the symmetric relations that say which labels fit each other."""

    name: str

    @abstractmethod
    def mates(self, label: Any) -> Collection[Label]:
        """Return the labels that are known to fit this one, whether or not a piece has them."""

    def fits(self, one: Any, other: Any) -> bool:
        return other in self.mates(one)

    def cost(self, one: Any, other: Any) -> float:
        return 0 if self.fits(one, other) else 1

    def counterpart(self, label: Any) -> Label:
        """Return the label that a lost piece must have had against this one.

        Return None unless the label has exactly one mate.
        """
        mates = self.mates(label)
        return next(iter(mates)) if len(mates) == 1 else None

    def mirrored(self, label: Any) -> Any:
        """Return what the label becomes when its piece is flipped over."""
        return label

    def shown(self, piece: Piece, move: int) -> tuple[Label, ...]:
        """Return the piece's four labels after a move, clockwise from the top."""
        edges = piece.edges
        if move & FLIPPED:
            edges = tuple(self.mirrored(edges[-side]) for side in range(4))
        start = -move % 4
        return edges[start:] + edges[:start]


class EqualFit(Fit):
    """The fit in which each label fits only an equal label."""

    name = "equal"

    def mates(self, label: Label) -> Collection[Label]:
        return (label,)

    fits = staticmethod(eq)  # type: ignore[assignment]


class BorderFit(Fit):
    """The fit of picture pieces, in which a border of characters fits its own reverse.

    Each piece reads its borders clockwise, so two neighbours read a shared one in opposite ways.
    """

    name = "borders"

    def mates(self, label: tuple[str, ...]) -> Collection[Label]:
        return (label[::-1],)

    def mirrored(self, label: tuple[str, ...]) -> Label:
        return label[::-1]


class PairFit(Fit):
    """The fit in which only the listed pairs of labels fit, in either order."""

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
    """The fit of opposite labels: `3` and `-3`, `A+` and `A-`, `star/top` and `star/bottom`."""

    name = "opposite"

    def __init__(self, pieces: Sequence[Piece]) -> None:
        """Pair up the pieces' labels. Raise InvalidPuzzle if a name has more than two halves."""
        halves: dict[str, list[str]] = {}
        counts = Counter(label for piece in pieces for label in piece.edges)
        pairs: list[tuple[Label, Label]] = [] if "-0" in counts else [("0", "0")]
        for label, _ in counts.most_common():
            if "/" in label:
                halves.setdefault(label.rpartition("/")[0], []).append(label)
            elif label.startswith("-"):
                pairs.append((label, label[1:]))
            elif label.endswith("-"):
                name = label[:-1]
                pairs.append((label, f"{name}+" if f"{name}+" in counts else name))
        for whole, parts in halves.items():
            if len(parts) > 2:
                raise InvalidPuzzle(
                    f"{quoted(whole)} has {len(parts)} halves, {listed(map(quoted, parts))}: "
                    f"correct the mistyped one, or say which fit with {option('pairs')}",
                    next(piece.line for piece in pieces if parts[-1] in piece.edges),
                )
            if len(parts) == 2:
                pairs.append((parts[0], parts[1]))
        super().__init__(pairs)

    def counterpart(self, label: str) -> Label:
        """Return the opposite of a label, even if only a lost piece had it; None if unknown."""
        return super().counterpart(label) or (None if "/" in label else f"-{label}")


class MatchFit(Fit):
    """The fit that the caller's `match` function defines, cached so no pair is asked twice.

    Edges are sorted into buckets by shape and key, and only those of mating buckets are asked
    about. Of each pair, one edge leads: the outward one, or of two plain ones the first seen.
    """

    name = "match"

    def __init__(
        self,
        match: Callable[[Edge, Edge], object],
        key: Callable[[Edge], Hashable] | None,
        flat_is_plain: bool = False,
    ) -> None:
        """Set up empty caches for `match`, which is asked only about edges with an equal `key`.

        With `flat_is_plain`, the pieces are cards, and their flat edges may fit one another.
        """
        self._match = match
        self._key = key
        self._flat_is_plain = flat_is_plain
        self._buckets: dict[Edge, tuple[Shape, Hashable]] = {}
        self._ranks: dict[Edge, int] = {}
        self._mates: dict[Edge, dict[Edge, None]] = {}
        # Refusals are kept by leading edge, and only until all its mates are known.
        self._refused: dict[Edge, set[Edge]] = {}
        self._settled: set[Edge] = set()

    def bucket(self, edge: Edge) -> tuple[Shape, Hashable]:
        """Return the edge's bucket, which is its shape and its key. A new edge is recorded."""
        if edge not in self._buckets:
            shape = Shape.PLAIN if self._flat_is_plain else edge.shape
            key = self._key(edge) if self._key and shape is not Shape.FLAT else None
            self._buckets[edge], self._ranks[edge] = (shape, key), len(self._ranks)
        return self._buckets[edge]

    def mate_bucket(self, edge: Edge) -> tuple[Shape | None, Hashable]:
        """Return the only bucket that can hold a mate of this edge.

        A flat edge has no mates, so the shape in its result is None.
        """
        shape, key = self.bucket(edge)
        return MATING_SHAPE.get(shape), key

    def leads(self, edge: Edge, other: Edge) -> bool:
        """Return whether `edge` is the first argument when `match` is asked about these two."""
        shape = self._buckets[edge][0]
        return shape is Shape.OUTWARD or (
            shape is Shape.PLAIN and self._ranks[edge] <= self._ranks[other]
        )

    def mates(self, label: Edge) -> Collection[Label]:
        return self._mates.get(label, ())

    def counterpart(self, label: Edge) -> Label:
        """Return a new Edge of the mating shape, which is all that is known of a lost mate."""
        return Edge(MATING_SHAPE.get(label.shape, label.shape))

    def fits(self, one: Edge, other: Edge) -> bool:
        if self.mate_bucket(one) != self.bucket(other):
            return False
        leader, follower = (one, other) if self.leads(one, other) else (other, one)
        if leader not in self._settled:
            self._ask(leader, (follower,))
        return follower in self.mates(leader)

    def settle(self, leader: Edge, followers: Iterable[Edge]) -> None:
        """Ask `match` about `leader` and each follower, and mark the leader's mates as all known.

        `followers` must be every edge that it leads. Its cached refusals are then dropped.
        """
        if leader not in self._settled:
            self._ask(leader, followers)
            self._settled.add(leader)
            del self._refused[leader]

    def _ask(self, leader: Edge, followers: Iterable[Edge]) -> None:
        """Call `match` on `leader` and each follower not yet asked about, and cache the answers."""
        refused = self._refused.setdefault(leader, set())
        mates = self._mates.setdefault(leader, {})
        for follower in followers:
            if follower in refused or follower in mates:
                continue
            answer = self._match(leader, follower)
            if answer is True or (answer is not False and _is_yes(answer)):
                mates[follower] = None
                self._mates.setdefault(follower, {})[leader] = None
            else:
                refused.add(follower)


def _is_yes(answer: object) -> bool:
    """Convert what `match` returned to a bool, or raise InvalidPuzzle if it is no yes or no.

    None, 0, 1 and a regular expression's match are accepted. Python itself would take nearly any
    object for true, even the text "no".
    """
    is_number = isinstance(answer, Number) or getattr(answer, "shape", None) == ()  # as NumPy's
    if answer is None or isinstance(answer, re.Match) or (is_number and answer in (0, 1)):
        return bool(answer)
    if is_number:
        raise InvalidPuzzle(
            f"match returned the number {answer}, and it must say yes or no. For edges "
            "that fit by degree, use Puzzle.from_costs; or compare with a threshold"
        )
    if isinstance(answer, Coroutine):
        answer.close()
        raise InvalidPuzzle("match is async, and is not awaited: make it a plain function")
    raise InvalidPuzzle(f"match returned {quoted(repr(answer))}, and it must return True or False")
