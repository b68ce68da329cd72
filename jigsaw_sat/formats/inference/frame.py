"""Inferring the frame's label, the edge order and the board's shape from the rim's pieces."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import itemgetter

from jigsaw_sat.model.edge_table import Pieces
from jigsaw_sat.model.fits import Fit
from jigsaw_sat.model.pieces import Piece
from jigsaw_sat.model.rim import RimPieces, broken_ring, framed_on_opposite_sides, too_few_corners
from jigsaw_sat.model.rules import CLOCKWISE, Rules
from jigsaw_sat.support.geometry import SIDES, outline_length, rectangles

# The three ways to pair opposite sides. Every other order is a turn or a mirror image of one.
ORDERS = (CLOCKWISE, "nswe", "nwes")


class Rim:
    """A hypothesis to test: that the pieces with the label `frame` are the rim of the board."""

    def __init__(
        self, pieces: Sequence[Piece], frame: str, size: tuple[int, int], rules: Rules
    ) -> None:
        """Take `frame` as the frame's label on a board whose `size` is (rows, columns).

        The pieces have their labels in the order written. All of ORDERS are tried, unless `rules`
        state an edge order.
        """
        self.frame, self.size, self._pieces, self._rules = frame, size, Pieces.of(pieces), rules
        self._orders = [rules.edge_order] if rules.edge_order else ORDERS

    def best_order(self, fit: Fit) -> str:
        """Return the edge order under which the rim does best in the checks. The first wins a tie.

        With a typo, no order may pass them all.
        """
        return min(self._orders, key=lambda order: self._faults(order, fit))

    def is_sound(self, fit: Fit) -> bool:
        """Return whether some edge order makes the rim pass every check."""
        return not all(any(self._faults(order, fit)) for order in self._orders)

    @property
    def has_corners(self) -> bool:
        """Whether some edge order gives four corners, and no piece framed on opposite sides."""
        rims = map(self._clockwise, self._orders)
        return any(not (too_few_corners(rim) or framed_on_opposite_sides(rim)) for rim in rims)

    def shape(self, order: str) -> tuple[int, int] | None:
        """Return the (rows, columns) found by counting frame edges on each side of unturned pieces.

        `order` is the edge order. Return None if the counts make no board for this many pieces.
        """
        rim = self._clockwise(order).values()
        top, right, bottom, left = (sum(edges[side] is None for edges in rim) for side in SIDES)
        is_board = (top, left) == (bottom, right) and top * left == len(self._pieces)
        return (left, top) if is_board else None

    @cached_property
    def _framed(self) -> list[list[str | None]]:
        """The labels of each piece that has a frame edge, as written, with None for the frame."""
        frame = self.frame
        framed = (self._pieces[it].edges for it in self._pieces.table.pieces_with([frame]))
        return [[None if label == frame else label for label in edges] for edges in framed]

    def _clockwise(self, order: str) -> RimPieces:
        """Return the rim's pieces with their labels rearranged from `order` to clockwise."""
        return dict(enumerate(map(itemgetter(*map(order.index, CLOCKWISE)), self._framed)))

    def _faults(self, order: str, fit: Fit) -> list[bool]:
        """Return, for each check of the rim, whether it fails. The most serious comes first."""
        rules, rim = self._rules, self._clockwise(order)
        edges = sum(edges.count(None) for edges in self._framed)
        is_exact = edges == outline_length(*self.size) and not rules.supply
        misshapen = is_exact and rules.moves == "fixed" and not self.shape(order)
        if min(self.size) < 2:
            return [misshapen]
        corners = not (rules.missing or rules.reuse) and bool(too_few_corners(rim))
        if not is_exact:
            return [corners, rules.missing and bool(framed_on_opposite_sides(rim))]
        ring = rules.moves != "flip" and bool(broken_ring(rim, fit))
        return [corners or bool(framed_on_opposite_sides(rim)), ring, misshapen]


def possible_rims(pieces: Sequence[Piece], counts: Counter[str], rules: Rules) -> Iterator[Rim]:
    """Yield a Rim for each label that is on as many edges as some possible board's outline has."""
    sizes = {
        outline_length(*size): size
        for size in rectangles(len(pieces))
        if min(size) > 1 and {rules.rows, rules.columns} <= {None, *size} and not rules.supply
    }
    for label, count in counts.items():
        if count in sizes:
            yield Rim(pieces, label, sizes[count], rules)


def looks_framed(pieces: Sequence[Piece], frame: str, rows: int, columns: int) -> bool:
    """Return whether the label `frame` is spread over the pieces as this board's frame would be.

    Four pieces should have it twice, and the rest of the rim once. In a set of 16 or more pieces, a
    typo or so is allowed.
    """
    framed = Pieces.of(pieces).table.pieces_with([frame])
    found = Counter(pieces[it].edges.count(frame) for it in framed)
    found[0] = len(pieces) - found.total()
    wanted = Counter({0: (rows - 2) * (columns - 2), 1: 2 * (rows + columns) - 8, 2: 4})
    # Among a dozen pieces, any label may nearly make a rim by chance.
    typos = 0 if len(pieces) < 16 else 1 + len(pieces) // 100
    is_near = min(rows, columns) > 1 and (found - wanted).total() <= typos
    return is_near and (typos > 0 or Rim(pieces, frame, (rows, columns), Rules()).has_corners)
