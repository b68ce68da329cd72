"""Quick checks that the pieces with a frame edge can make the rim of the board.

They cost little at any size, so they serve both to choose an edge order and to explain why a
puzzle is impossible.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product

from jigsaw_sat.model.fits import Fit
from jigsaw_sat.model.pieces import Edge, Label, Piece, Shape, label_text
from jigsaw_sat.support.geometry import SIDES, outline_sides
from jigsaw_sat.support.text import listed

# By the index of each piece that has a frame edge: its labels clockwise, with None for the frame.
RimPieces = Mapping[int, Sequence[Label | None]]
Describe = Callable[[int], str]


def is_whole_frame(pieces: Sequence[Piece], rows: int, columns: int, moves: str) -> bool:
    """Return whether the pieces' flat edges make exactly the frame of a board of this size.

    Each cell needs a piece whose flat edges are just the cell's sides on the outline.
    """

    def pattern(sides: int) -> int:
        """Return a canonical form of a bit mask of sides: the least of its allowed rotations."""
        return min((17 * sides >> turns) % 16 for turns in range(1 if moves == "fixed" else 4))

    flats = (sum((p.edges[side].shape is Shape.FLAT) << side for side in SIDES) for p in pieces)
    cells = (outline_sides(rows, columns, *cell) for cell in product(range(rows), range(columns)))
    return Counter(map(pattern, flats)) == Counter(map(pattern, cells))


def too_few_corners(rim: RimPieces, describe: Describe = str) -> str | None:
    """Return a message if fewer than four of the rim's pieces are corners, and else None."""
    corners = [i for i, e in rim.items() if any(e[s] is e[s - 1] is None for s in SIDES)]
    if len(corners) >= 4:
        return None
    which = f": {listed(map(describe, corners))}" if corners else ""
    return f"the board needs 4 corner pieces and has {len(corners)}{which}"


def framed_on_opposite_sides(rim: RimPieces, describe: Describe = str) -> str | None:
    """Return a message if a piece has the frame on two opposite sides, and else None.

    Like `broken_ring`, this is a fault only if every frame edge must lie on the outline.
    """
    for index, (top, right, bottom, left) in rim.items():
        if top is bottom is None or left is right is None:
            return f"{describe(index)} fits nowhere: it has the frame on opposite sides"
    return None


def broken_ring(rim: RimPieces, fit: Fit) -> str | None:
    """Return a message if counting labels shows that the rim can't close into a ring, else None.

    Going clockwise round the rim, each edge that points ahead needs a mate that points back.
    """
    ahead: Counter[Label] = Counter()
    back: Counter[Label] = Counter()
    for edges in rim.values():
        for side, label in enumerate(edges):
            if label is not None:
                ahead[label] += edges[side - 1] is None
                back[label] += edges[(side + 1) % 4] is None
    for label, count in ahead.items():
        if count > (mates := sum(back[mate] for mate in fit.mates(label))):
            return (
                f"the frame pieces make no ring: '{label_text(label)}' points clockwise on "
                f"{count} of them, and its mate points back on {mates}"
            )
    return None


def size_of_frame(pieces: Sequence[Piece], fit: Fit, moves: str) -> tuple[int, int] | None:
    """Return the board's (rows, columns), found by joining frame pieces from corner to corner.

    This is for a box with pieces lost. Return None unless the frame is whole along a width and a
    height.
    """
    flats = [[edge.shape is Shape.FLAT for edge in piece.edges] for piece in pieces]
    # Each piece once for each flat side: its edges before and after that one, clockwise.
    rim = [
        (piece.edges[side - 1], piece.edges[(side + 1) % 4])
        for piece, own in zip(pieces, flats, strict=True)
        for side in range(4)
        if own[side] and sum(own) <= 2
    ]
    followed = (
        _side_length(after, rim, fit) for before, after in rim if before.shape is Shape.FLAT
    )
    sides = [length for length in followed if length]
    lengths = sorted({*sides})
    if len(lengths) == 1 and len(sides) > 2:  # of three sides, two meet at a corner
        lengths *= 2
    if len(lengths) != 2:
        return None
    across = sum(own[0] + own[2] - own[1] - own[3] for own in flats)
    short, long = lengths
    return (long, short) if moves == "fixed" and across < 0 else (short, long)


def _side_length(edge: Edge, rim: Sequence[tuple[Edge, Edge]], fit: Fit) -> int | None:
    """Return the number of pieces along one side of the frame, starting from a corner's `edge`.

    Return None unless each edge on the way to the next corner has exactly one mate in `rim`.
    """
    for length in range(1, len(rim) + 2):
        if edge.shape is Shape.FLAT:
            return length
        onward = [it for mate, it in rim if mate.shape is not Shape.FLAT and fit.fits(edge, mate)]
        if len(onward) != 1:
            break
        [edge] = onward
    return None
