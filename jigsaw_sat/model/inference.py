"""Settling, from the pieces' own evidence, the rules that a piece list leaves unsaid.

Each rule that is settled here is named among the assumptions. It is also kept as a Guess, so that
it can be tried the other way before a puzzle is called impossible.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from math import isqrt
from operator import itemgetter
from shlex import quote
from typing import NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.fits import EqualFit, Fit, OppositeFit, PairFit
from jigsaw_sat.model.halves import apparent_halves, halves_pairs
from jigsaw_sat.model.pieces import Piece
from jigsaw_sat.model.rim import broken_ring, framed_on_opposite_sides, too_few_corners
from jigsaw_sat.model.rules import CLOCKWISE, MISSING, NO_FRAME, SPARE, Rules
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import outline_length, rectangle_with_outline, rectangles
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import listed, plural, quoted

# The three ways to pair opposite sides. Every other order is a turn or a mirror image of one.
_ORDERS = (CLOCKWISE, "nswe", "nwes")
# The same with rows for columns, which matters only if the board can't be turned.
_TRANSPOSED_ORDERS = ("wnes", "wens", "wnse")


class Guess(NamedTuple):
    """Something that a reader assumed, and the rules that would say otherwise."""

    assumed: str
    otherwise: Rules


class Inferred(NamedTuple):
    pieces: Sequence[Piece]  # their edges now clockwise
    rows: int
    columns: int
    frame: str | None
    fit: Fit
    edge_order: str
    assumptions: list[str]
    warnings: list[str]
    guesses: list[Guess]


def infer(pieces: Sequence[Piece], rules: Rules) -> Inferred:
    """`pieces` hold their labels in the order written."""
    counts = Counter(chain.from_iterable(piece.edges for piece in timed(pieces)))
    assumptions, warnings = [], []
    guesses: list[Guess] = []
    frame = None if rules.frame == NO_FRAME else rules.frame or "0"
    if frame == "0" and counts["-0"] and _minus_zero_is_frame(len(pieces), counts, rules):
        pieces = [_relabelled(p, ["0" if e == "-0" else e for e in p.edges]) for p in pieces]
        counts["0"] += counts.pop("-0")

    rows, columns = board_size(len(pieces), rules, counts[frame])
    size = f"{plural(rows, 'row')} and {plural(columns, 'column')}"
    if not (rules.rows or rules.columns):
        assumptions.append(size)
        guesses += lost_piece_guess(len(pieces), rules)
    is_oriented = bool(rules.moves == "fixed" or rules.pins)
    if is_oriented and rows != columns:
        guesses.append(Guess(f"The board was taken as {size}", Rules(columns, rows)))

    frame = _frame(frame, counts[frame], rows, columns, rules)
    if rules.frame is None:
        assumptions.append(f"frame {frame or NO_FRAME}")

    labels = [label for label in counts if label != frame]
    fit = stated_fit(pieces, rules) if rules.fit or rules.pairs or rules.halves else None
    fit_was_given, fit = fit is not None, fit or _apparent_fit(pieces, labels)

    order = rules.edge_order
    if order is None:
        can_tell = frame is not None and min(rows, columns) >= 2
        is_exact = counts[frame] == outline_length(rows, columns)
        order = _edge_order(pieces, frame, fit, rules, is_exact) if can_tell else CLOCKWISE
        assumptions.append(f"edge order {order}")
        for other in _ORDERS + _TRANSPOSED_ORDERS * is_oriented:
            assumed = f"The edge order was assumed to be {order}"
            guesses += [Guess(assumed, Rules(edge_order=other))] * (other != order)
    if frame and rules.frame is None:
        guesses.append(Guess("0 was taken as the frame", Rules(rows, columns, frame=NO_FRAME)))

    if rules.moves is None:
        assumptions.append("moves turn")
    if not fit_was_given:
        assumptions.append(f"fit {fit.name}")
        if fit.name == "opposite":
            guesses.append(Guess("The labels were taken as halves", Rules(fit="equal")))
    if not (rules.fit == "equal" or rules.pairs or rules.halves):
        for warning, guess in _overlooked_halves(labels, fit):
            warnings.append(warning)
            guesses.insert(0, guess)
    pieces = reordered(pieces, order, CLOCKWISE)
    return Inferred(pieces, rows, columns, frame, fit, order, assumptions, warnings, guesses)


def board_size(pieces: int, rules: Rules, outline: int) -> tuple[int, int]:
    """Rows and columns: as stated, else by the number of outline edges, else a square."""
    if not pieces:
        raise InvalidPuzzle("there are no pieces: write a line of four labels for each")
    if rules.stock and not (rules.rows and rules.columns):
        raise InvalidPuzzle(f"--{rules.stock} needs the board's size: give --rows and --columns")
    if side := rules.rows or rules.columns:
        if pieces % side and not (rules.rows and rules.columns):
            lines = plural(side, "row" if rules.rows else "column")
            raise InvalidPuzzle(
                f"{plural(pieces, 'piece')} can't fill {lines} evenly: mend the size, or give "
                "--rows and --columns with --missing or --spare"
            )
        size = rules.rows or pieces // side, rules.columns or pieces // side
        require_right_number(pieces, *size, rules.stock)
        return size
    if framed := rectangle_with_outline(pieces, outline):
        return framed
    rows, columns = rectangles(pieces)[0]
    if rows != columns:
        sizes = listed((f"{r}x{c}" for r, c in rectangles(pieces)), most=6, last="or")
        lost = "".join(f"{guess.assumed}. " for guess in lost_piece_guess(pieces, rules))
        raise InvalidPuzzle(
            f"{pieces:,} pieces make no square, and no frame shows the size ({sizes}). {lost}"
            "Give --rows or --columns, or look for a missing piece. For a box with pieces lost or "
            "to spare, give both with --missing or --spare"
        )
    return rows, columns


def lost_piece_guess(pieces: int, rules: Rules) -> tuple[Guess, ...]:
    """A square less one piece is a rectangle with the same outline, so it passes for one."""
    side = isqrt(pieces + 1)
    if side**2 != pieces + 1 or rules.rows or rules.columns:
        return ()
    assumed = f"One piece is missing, if this is a set of {side}x{side}"
    return (Guess(assumed, Rules(side, side, missing=True)),)


def require_right_number(pieces: int, rows: int, columns: int, stock: str | None) -> None:
    cells = rows * columns
    require_at_most(cells, MAX_PIECES, "the number of cells")
    too_many = pieces > cells and stock in (None, MISSING)
    if too_many or (pieces < cells and stock in (None, SPARE)) or not pieces:
        raise InvalidPuzzle(
            f"{plural(rows, 'row')} and {plural(columns, 'column')} take {plural(cells, 'piece')}, "
            f"but there are {pieces:,}: mend the size, or give {stock_flag(pieces, cells)}"
        )


def stock_flag(pieces: int, cells: int) -> str:
    """The flag that allows this number of pieces."""
    return "--spare" if pieces > cells else "--missing, or --reuse for any number of each piece"


def stated_fit(pieces: Sequence[Piece], rules: Rules) -> Fit:
    if sum(map(bool, (rules.pairs, rules.fit, rules.halves))) > 1:
        raise InvalidPuzzle("--fit, --halves and --pair each say all that fits: give one of them")
    if rules.halves:
        labels = dict.fromkeys(label for piece in pieces for label in piece.edges)
        return PairFit(halves_pairs(labels, rules.halves))
    if rules.pairs:
        return PairFit(rules.pairs)
    return OppositeFit(pieces) if rules.fit == "opposite" else EqualFit()


def reordered(pieces: Sequence[Piece], written: str, wanted: str) -> Sequence[Piece]:
    """The pieces, with labels that are in the order `written` put in the order `wanted`."""
    if written == wanted:
        return pieces
    arrange = itemgetter(*map(written.index, wanted))
    return [_relabelled(piece, arrange(piece.edges)) for piece in timed(pieces)]


def _relabelled(piece: Piece, edges: Sequence[str]) -> Piece:
    return Piece(edges, name=piece.name, line=piece.line)


def _minus_zero_is_frame(pieces: int, counts: Counter[str], rules: Rules) -> bool:
    """Negating every label makes some of the frame -0. Otherwise -0 is the other half of 0."""
    return bool(rules.frame or rectangle_with_outline(pieces, counts["0"] + counts["-0"]))


def _frame(label: str | None, edges: int, rows: int, columns: int, rules: Rules) -> str | None:
    """`label` is the frame's if there is one, and it is on so many edges."""
    if rules.frame is None and edges not in (0, outline := outline_length(rows, columns)):
        raise InvalidPuzzle(
            f"the label 0 is on {plural(edges, 'edge')}, but the outline of a "
            f"{rows}x{columns} board has {outline}: give --frame 0 if 0 is the frame, "
            "or --frame none if it is a label like the others"
        )
    if rules.frame and label and not edges and not rules.missing:
        raise InvalidPuzzle(
            f"the frame is given as {quoted(label)}, but no edge has that label: "
            "name the label on the outline, or none"
        )
    return label if edges or rules.frame else None


def _edge_order(
    pieces: Sequence[Piece], frame: str | None, fit: Fit, rules: Rules, is_exact: bool
) -> str:
    """The first order that passes the most checks of the rim. With a typo, none may pass all."""
    framed = [[None if e == frame else e for e in p.edges] for p in pieces if frame in p.edges]

    def faults(order: str) -> list[bool]:
        rim = dict(enumerate(map(itemgetter(*map(order.index, CLOCKWISE)), framed)))
        corners = not (rules.missing or rules.reuse) and bool(too_few_corners(rim))
        if rules.stock or not is_exact:
            return [corners, rules.missing and bool(framed_on_opposite_sides(rim))]
        ring = rules.moves != "flip" and bool(broken_ring(rim, fit))
        return [corners or bool(framed_on_opposite_sides(rim)), ring]

    return min(_ORDERS, key=faults)


def _apparent_fit(pieces: Sequence[Piece], labels: Collection[str]) -> Fit:
    signed_behind = {label[:-1] for label in labels if label.endswith("-") and label.strip("-")}
    if any(
        (label.startswith("-") and label.strip("-"))
        or "/" in label.strip("/")
        or label.removesuffix("+") in signed_behind
        for label in labels
    ):
        return OppositeFit(pieces)
    return EqualFit()


def _overlooked_halves(labels: Collection[str], fit: Fit) -> Iterator[tuple[str, Guess]]:
    found = apparent_halves(dict.fromkeys(labels))
    if found and not fit.fits(found.one, found.other):
        both = f"{quoted(found.one)} and {quoted(found.other)}"
        warning = f"{both} do not fit. If they are two halves, give --halves {quote(found.rule)}"
        yield warning, Guess(f"{both} were not taken as halves", Rules(halves=found.rule))
