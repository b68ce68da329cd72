"""Cheap proofs that a puzzle is impossible, worded so that its owner can find the mistake."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import product
from typing import NamedTuple

from jigsaw_sat.compiler.catalogue import pinned_moves
from jigsaw_sat.compiler.palette import Palette
from jigsaw_sat.model.pieces import Edge, Label, Pin, label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rim import RimPieces, broken_ring, framed_on_opposite_sides, too_few_corners
from jigsaw_sat.model.rules import MISSING, REUSE
from jigsaw_sat.support.deadline import check_time, timed
from jigsaw_sat.support.geometry import EAST, SIDE_NAMES, SIDES, SOUTH, facing, outline_sides
from jigsaw_sat.support.text import listed, plural

TYPO = ". One mistyped label would explain this"


def diagnose(puzzle: Puzzle, palette: Palette) -> str | None:
    """Return a message that says why the puzzle has no board, if a quick check shows it.

    The checks are of the pins, the frame and the counts of labels. None proves nothing.
    """
    check_time()
    reason = _clashing_pins(puzzle, palette)
    if reason or puzzle.supply in (MISSING, REUSE):  # counting proves nothing with holes or copies
        return reason
    framed = _rim_pieces(puzzle, palette)
    reason = _short_frame(puzzle, palette, framed)
    if reason or puzzle.supply:  # an edge without a mate may be on a spare piece
        return reason
    return _unpaired_labels(puzzle, palette) or _broken_rim(puzzle, palette, framed)


def _clashing_pins(puzzle: Puzzle, palette: Palette) -> str | None:
    """Return a message about a pin that can't hold, or two that conflict, or else None."""
    by_cell: dict[tuple[int, int], Pin] = {}
    by_piece: dict[int, Pin] = {}
    once = puzzle.supply != REUSE
    for pin in puzzle.pins:
        for other in (
            by_cell.get((pin.row, pin.column)),
            by_piece.get(pin.piece) if once else None,
        ):
            if other and (other[:3] != pin[:3] or len({other.move, pin.move} - {None}) > 1):
                what = "piece" if other.piece == pin.piece else "cell"
                return f"the pins {other} and {pin} clash: they hold the same {what}"
        if (pin.row, pin.column) not in by_cell or pin.move is not None:
            by_cell[pin.row, pin.column] = by_piece[pin.piece] = pin

    poses = {pin: _pinned_poses(puzzle, pin) for pin in by_cell.values()}
    for pin in poses:
        if not poses[pin]:
            return f"the pin {pin} can't hold: {puzzle.describe(pin.piece - 1)} can't lie so there"
    for (row, column), pin in by_cell.items():
        for side, cell in ((EAST, (row, column + 1)), (SOUTH, (row + 1, column))):
            other = by_cell.get(cell)
            if other and not any(
                theirs[facing(side)] in palette.label_mates[mine[side]]
                for mine, theirs in product(poses[pin], poses[other])
            ):
                return f"the pins {pin} and {other} clash: the pieces touch and do not fit"
    return None


def _pinned_poses(puzzle: Puzzle, pin: Pin) -> list[tuple[Label, ...]]:
    """Return the four labels that a pinned piece shows in each pose that it may take.

    A pose must be allowed by the pin and the rules, and show the frame on the outline.
    """
    outline = outline_sides(puzzle.rows, puzzle.columns, pin.row - 1, pin.column - 1)
    framed = [side for side in SIDES if outline >> side & 1 and puzzle.frame is not None]
    piece = puzzle.pieces[pin.piece - 1]
    poses = (puzzle.fit.shown(piece, move) for move in pinned_moves(puzzle, pin))
    return [edges for edges in poses if all(puzzle.is_frame(edges[side]) for side in framed)]


def _rim_pieces(puzzle: Puzzle, palette: Palette) -> RimPieces:
    """Return the labels of each piece that has a frame edge, by index, with None for the frame."""
    frame = {label for label in palette.counts if puzzle.is_frame(label)}
    return {
        index: [None if label in frame else label for label in puzzle.pieces[index].edges]
        for index in timed(puzzle._edge_table.pieces_with(frame))
    }


def _short_frame(puzzle: Puzzle, palette: Palette, framed: RimPieces) -> str | None:
    """Return a message if there are too few corners, rim pieces or frame edges, or else None."""
    rows, columns = puzzle.rows, puzzle.columns
    if puzzle.frame is None:
        return None
    if min(rows, columns) >= 2 and (reason := too_few_corners(framed, puzzle.describe)):
        return reason
    rim = rows * columns - max(rows - 2, 0) * max(columns - 2, 0)
    if len(framed) < rim:
        return f"the board needs {rim} pieces with a frame edge and has {len(framed)}"
    if palette.frame_edges < palette.outline:
        return f"the outline needs {palette.outline} frame edges and has {palette.frame_edges}"
    return None


class _Surplus(NamedTuple):
    """An excess of edges: `size` of those with these `labels` get no partner among `mates`."""

    size: int
    labels: Collection[Label]
    mates: Collection[Label]


def _unpaired_labels(puzzle: Puzzle, palette: Palette) -> str | None:
    """Return a message if counting shows that the inner edges can't all be paired, else None."""
    inner = palette.counts.copy()
    if puzzle.frame is not None:
        for label in filter(puzzle.is_frame, palette.counts):
            inner[label] = palette.frame_edges - palette.outline
    surpluses = [found for found in _surpluses(puzzle, palette, inner) if found.size]
    left_over = sum(found.size for found in surpluses)
    if left_over <= (palette.outline if puzzle.frame is None else 0):
        return None
    surpluses.sort(key=lambda found: (bool(found.mates), sum(map(inner.__getitem__, found.labels))))
    faults = [_describe_surplus(puzzle, inner, found) for found in surpluses[:4]]
    if len(surpluses) > 4:
        faults.append(f"and {plural(len(surpluses) - 4, 'more label')} can't be paired")
    if puzzle.frame is None:
        lead = f"{left_over} edges can't be paired, and the outline takes only {palette.outline}"
        return f"{lead}: {'; '.join(faults)}"
    return "; ".join(faults) + (TYPO if left_over == 2 else "")


def _surpluses(puzzle: Puzzle, palette: Palette, inner: Counter[Label]) -> Iterator[_Surplus]:
    """Yield the surplus of edges in each connected component of the graph of fitting labels.

    `inner` counts the edges that have each label. If a component is bipartite, as `3` and `-3` are,
    its two halves must be on equally many edges. Any other must be on an even number. A surplus may
    have size 0.
    """
    flips = puzzle.moves == "flip"
    half_of: dict[Label, int] = {}
    for start in palette.label_mates:
        if start in half_of:
            continue
        check_time()
        if not flips and palette.label_mates[start] == [start]:  # the usual case, kept quick
            yield _Surplus(inner[start] % 2, [start], [start])
            continue
        half_of[start] = 0
        group, is_bipartite = [start], True
        for label in group:
            links = [(mate, 1 - half_of[label]) for mate in palette.label_mates[label]]
            if flips:
                links.append((puzzle.fit.mirrored(label), half_of[label]))
            for other, half in links:
                if other not in half_of:
                    half_of[other] = half
                    group.append(other)
                is_bipartite &= half_of[other] == half
        halves = [[label for label in group if half_of[label] == half] for half in (0, 1)]
        first, second = (sum(inner[label] for label in half) for half in halves)
        if is_bipartite:
            yield _Surplus(abs(first - second), *(halves if first > second else halves[::-1]))
        else:
            yield _Surplus((first + second) % 2, group, group)


def _describe_surplus(puzzle: Puzzle, inner: Counter[Label], found: _Surplus) -> str:
    """Return a phrase for the user that names the labels in surplus, and pieces that have them."""

    def where(labels: Collection[Label]) -> str:
        wanted = set(labels)
        holders = [i for i, piece in enumerate(puzzle.pieces) if not wanted.isdisjoint(piece.edges)]
        return listed(map(puzzle.describe, holders[:8])) + (", ..." if len(holders) > 8 else "")

    def name(labels: Collection[Label]) -> str:
        names = dict.fromkeys(f"'{label_text(label)}'" for label in labels if inner[label])
        return listed(names, most=3, last="or")

    def edges(labels: Collection[Label]) -> str:
        return plural(sum(inner[label] for label in labels), "edge")

    labels, mates = found.labels, found.mates
    if not mates:
        label = next(iter(labels))
        if isinstance(label, Edge):
            index = next(i for i, piece in enumerate(puzzle.pieces) if label in piece.edges)
            side = SIDE_NAMES[puzzle.pieces[index].edges.index(label)]
            return f"the {side} edge of {puzzle.describe(index)} has no mate"
        return f"the label {name(labels)} on {where(labels)} has no mate"
    if labels == mates:
        inside = " besides the outline" if any(map(puzzle.is_frame, labels)) else ""
        return (
            f"the label {name(labels)} is on {edges(labels)}{inside}, an odd number: "
            f"see {where(labels)}"
        )
    return (
        f"the label {name(labels)} is on {edges(labels)} but its mate {name(mates)} "
        f"on {edges(mates)}: see {where(labels)}"
    )


def _broken_rim(puzzle: Puzzle, palette: Palette, framed: RimPieces) -> str | None:
    """Return a message if the pieces with frame edges can't form a closed ring, or else None."""
    exact = puzzle.frame is not None and palette.frame_edges == palette.outline
    if not exact or min(puzzle.rows, puzzle.columns) < 2:
        return None
    reason = framed_on_opposite_sides(framed, puzzle.describe)
    return reason or (None if puzzle.moves == "flip" else broken_ring(framed, puzzle.fit))
