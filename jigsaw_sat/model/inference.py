"""Settling, from the pieces' own evidence, the rules that a piece list leaves unsaid."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.fits import EqualFit, Fit, OppositeFit, PairFit
from jigsaw_sat.model.pieces import Piece
from jigsaw_sat.model.rules import CLOCKWISE, NO_FRAME, Rules
from jigsaw_sat.support.geometry import outline_length, rectangle_with_outline, rectangles
from jigsaw_sat.support.text import listed, plural, quoted


class Inferred(NamedTuple):
    pieces: Sequence[Piece]  # their edges now clockwise
    rows: int
    columns: int
    frame: str | None
    fit: Fit
    edge_order: str
    assumptions: list[str]


def infer(pieces: Sequence[Piece], rules: Rules) -> Inferred:
    """`pieces` hold their labels in the order written."""
    counts = Counter(chain.from_iterable(piece.edges for piece in pieces))
    assumptions = []
    frame = None if rules.frame == NO_FRAME else rules.frame or "0"
    if frame == "0" and counts["-0"] and _minus_zero_is_frame(len(pieces), counts, rules):
        pieces = [_relabelled(p, ["0" if e == "-0" else e for e in p.edges]) for p in pieces]
        counts["0"] += counts.pop("-0")
    rows, columns = board_size(len(pieces), rules, counts[frame])
    if not (rules.rows or rules.columns):
        assumptions.append(f"{plural(rows, 'row')} and {plural(columns, 'column')}")
    outline = outline_length(rows, columns)

    if rules.frame is None:
        if counts[frame] not in (0, outline):
            raise InvalidPuzzle(
                f"the label 0 is on {plural(counts[frame], 'edge')}, but the outline of a "
                f"{rows}x{columns} board has {outline}: give --frame 0 if 0 is the frame, "
                "or --frame none if it is a label like the others"
            )
        frame = frame if counts[frame] else None
        assumptions.append(f"frame {frame or NO_FRAME}")
    elif frame is not None and not counts[frame]:
        raise InvalidPuzzle(f"the frame is given as {quoted(frame)}, but no edge has that label")

    order = rules.edge_order
    if order is None:
        can_tell = counts[frame] == outline and min(rows, columns) >= 2
        order = _order_by_corners(pieces, frame) if can_tell else CLOCKWISE
        assumptions.append(f"edge order {order}")
    pieces = reordered(pieces, order, CLOCKWISE)

    if rules.moves is None:
        assumptions.append("moves turn")
    fit = _fit(pieces, rules, [label for label in counts if label != frame])
    if not (rules.fit or rules.pairs):
        assumptions.append(f"fit {fit.name}")
    if not rules.pairs and (alike := _look_alikes(counts, fit)):
        advice = "for two halves, write a/head and a/tail, or give --pair"
        assumptions.append(f"{listed(map(quoted, alike))} do not fit ({advice})")
    return Inferred(pieces, rows, columns, frame, fit, order, assumptions)


def board_size(pieces: int, rules: Rules, outline: int) -> tuple[int, int]:
    """Rows and columns: as stated, else by the number of outline edges, else a square."""
    if not pieces:
        raise InvalidPuzzle("there are no pieces (a line that starts with # is a comment)")
    if side := rules.rows or rules.columns:
        if pieces % side and not (rules.rows and rules.columns):
            lines = plural(side, "row" if rules.rows else "column")
            raise InvalidPuzzle(f"{plural(pieces, 'piece')} can't fill {lines} evenly")
        size = rules.rows or pieces // side, rules.columns or pieces // side
        require_full_board(pieces, *size)
        return size
    if framed := rectangle_with_outline(pieces, outline):
        return framed
    rows, columns = rectangles(pieces)[0]
    if rows != columns:
        sizes = listed((f"{r}x{c}" for r, c in rectangles(pieces)), most=6, last="or")
        raise InvalidPuzzle(
            f"{pieces:,} pieces make no square, and no frame shows the size ({sizes}): "
            "look for a missing piece, or give --rows or --columns"
        )
    return rows, columns


def require_full_board(pieces: int, rows: int, columns: int) -> None:
    if rows * columns != pieces:
        raise InvalidPuzzle(
            f"{plural(rows, 'row')} and {plural(columns, 'column')} take "
            f"{plural(rows * columns, 'piece')}, but there are {pieces:,}"
        )


def reordered(pieces: Sequence[Piece], written: str, wanted: str) -> Sequence[Piece]:
    """The pieces, with labels that are in the order `written` put in the order `wanted`."""
    if written == wanted:
        return pieces
    places = [written.index(side) for side in wanted]
    return [_relabelled(piece, [piece.edges[place] for place in places]) for piece in pieces]


def _relabelled(piece: Piece, edges: Sequence[str]) -> Piece:
    return Piece(edges, name=piece.name, line=piece.line)


def _minus_zero_is_frame(pieces: int, counts: Counter[str], rules: Rules) -> bool:
    """Negating every label makes some of the frame -0. Otherwise -0 is the other half of 0."""
    return bool(rules.frame or rectangle_with_outline(pieces, counts["0"] + counts["-0"]))


def _order_by_corners(pieces: Sequence[Piece], frame: str | None) -> str:
    """No piece of such a board has the frame on two opposite sides."""
    corners = {
        tuple(place for place, label in enumerate(piece.edges) if label == frame)
        for piece in pieces
        if piece.edges.count(frame) == 2
    }
    if corners & {(0, 2), (1, 3)} and not corners & {(0, 1), (2, 3)}:
        return "nswe"
    return CLOCKWISE


def _look_alikes(labels: Collection[str], fit: Fit) -> tuple[str, ...]:
    """Two labels that may be a slip, or meant as halves: `A` and `a`, or `b+` and `b-`."""
    stems = {label: label.casefold() for label in labels}
    if fit.name == "equal" and len(stems) < 1000:
        parts = [re.fullmatch(r"(.+?)([+-]|[ _.:-]\w+|[^\W\d])", x) for x in labels if x != "0"]
        if all(parts) and len({part[2] for part in parts if part}) == 2:
            stems = {part[0]: part[1] for part in parts if part}
    first_with: dict[str, str] = {}
    for label, stem in stems.items():
        if first_with.setdefault(stem, label) != label:
            return first_with[stem], label
    return ()


def _fit(pieces: Sequence[Piece], rules: Rules, labels: Sequence[str]) -> Fit:
    if rules.pairs:
        if rules.fit:
            raise InvalidPuzzle("--pair lists all that fits, so it can't go with --fit")
        return PairFit(rules.pairs)
    signed_or_halved = any(
        (label.startswith("-") and label.strip("-")) or "/" in label.strip("/") for label in labels
    )
    if rules.fit == "opposite" or (rules.fit is None and signed_or_halved):
        return OppositeFit(pieces)
    return EqualFit()
