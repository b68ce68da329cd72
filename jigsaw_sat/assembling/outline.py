"""What flat edges and pins show: the board's size, and where on the board a group lies."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.layout import (
    Layout,
    Pose,
    Size,
    edge_of,
    extents,
    from_corner,
    moved,
    moved_cell,
    pieces_in,
    reach,
    span,
)
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import SIDES, Cell, outline_length, outline_sides, rectangles

# For each pinned cell, the poses that its piece may have.
Pins = dict[Cell, list[Pose]]


class Grid(NamedTuple):
    """The board that is to be filled."""

    size: Size
    pins: Pins
    is_strict: bool = False  # just the flat edges lie on the outline, so none was misjudged

    @property
    def cells(self) -> Iterator[Cell]:
        return product(range(self.size[0]), range(self.size[1]))

    def has(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.size[0] and 0 <= cell[1] < self.size[1]


def misframed(evidence: Evidence, size: Size, cell: Cell, pose: Pose) -> int:
    """Return how many of a piece's edges are flat and inside, or on the outline and not flat."""
    if not evidence.flats:
        return 0
    flats = sum((edge_of(pose, side) in evidence.flats) << side for side in SIDES)
    return (flats ^ outline_sides(*size, *cell)).bit_count()


def walls(evidence: Evidence, layout: Layout) -> list[bool]:
    """Return whether the layout has reached the outline on each side: most edges there are flat."""
    found = []
    for side, extent in enumerate(extents(layout)):
        line = (pose for cell, pose in layout.items() if reach(cell, side) == extent)
        flats = [edge_of(pose, side) in evidence.flats for pose in line]
        breadth = span(layout)[1 - side % 2]
        found.append(2 * sum(flats) > len(flats) and sum(flats) >= min(2, breadth))
    return found


def is_framed(evidence: Evidence, board: Layout, size: Size) -> bool:
    """Return whether the board's outline is flat, but for a few edges that may be misjudged."""
    wrong = sum(misframed(evidence, size, *it) for it in board.items())
    allowed = 2 + tuning.MISJUDGED_SHARE * outline_length(*size)
    return all(walls(evidence, board)) and wrong <= allowed


def shown_size(evidence: Evidence, layout: Layout) -> Size | None:
    """Return the board's size, if the layout has reached the outline on every side."""
    return _upright(evidence, span(layout)) if all(walls(evidence, layout)) else None


def likely_size(evidence: Evidence, core: Layout) -> Size | None:
    """Return the size of a whole box that holds this group, and best suits the flat edges."""
    sizes = rectangles(evidence.pieces)
    if not evidence.can_turn:
        sizes += [size[::-1] for size in sizes]
    high, wide = _upright(evidence, span(core))
    holding = [(rows, columns) for rows, columns in sizes if high <= rows and wide <= columns]
    flats = len(evidence.flats)
    return min(holding, key=lambda it: abs(outline_length(*it) - flats), default=None)


def _upright(evidence: Evidence, size: Size) -> Size:
    return (min(size), max(size)) if evidence.can_turn else size


def places(evidence: Evidence, layout: Layout, size: Size) -> list[Layout]:
    """Return each place that the layout's flat edges leave it on a board of this size.

    Places that differ only by a move of the whole board count as one.
    """
    found = []
    for turns in range(2 if evidence.can_turn and size[0] != size[1] else 1):
        check_time()
        turned = from_corner(layout, turns)
        north, east, south, west = walls(evidence, turned)
        rooms = [whole - own for whole, own in zip(size, span(turned), strict=True)]
        shifts = [
            [n for n in range(room + 1) if not ((first and n) or (last and n < room))]
            for room, first, last in zip(rooms, (north, west), (south, east), strict=True)
        ]
        ends = ({*it[:1], *it[len(it) // 2 :][:1], *it[-1:]} for it in shifts)
        found += [moved(turned, 0, down, across) for down, across in product(*ends)]
    return found


def pinned_board(evidence: Evidence, parts: list[Layout], grid: Grid) -> Layout:
    """Return the pinned pieces, each with as much of its part as can lie on the board round it."""
    board = {cell: poses[0] for cell, poses in grid.pins.items()}
    pinned, fixed = pieces_in(board), pieces_in(*evidence.fixed)
    for part in parts:
        for cell, pose in _on_pins(evidence, part, grid).items():
            is_free = cell not in board and pose[0] not in pinned and grid.has(cell)
            if (is_free and pose[0] not in fixed) or pose in grid.pins.get(cell, ()):
                board[cell] = pose
    return board


def with_fixed_pins(evidence: Evidence, grid: Grid) -> Pins:
    """Return the pins, with each fixed group that has any pinned whole, where most of those say.

    A group that would leave the board, or lie on another, loses its pins.
    """
    fixed, whole = pieces_in(*evidence.fixed), Layout()
    for group in evidence.fixed:
        laid = _on_pins(evidence, group, grid)
        whole |= laid if all(grid.has(cell) and cell not in whole for cell in laid) else {}
    others = {cell: poses for cell, poses in grid.pins.items() if poses[0][0] not in fixed}
    return others | {cell: [pose] for cell, pose in whole.items()}


def _on_pins(evidence: Evidence, part: Layout, grid: Grid) -> Layout:
    """Return the part where it suits its pins best, or an empty layout if it can suit none."""

    def merit(layout: Layout) -> tuple[int, int, int]:
        kept = sum(pose in grid.pins.get(cell, ()) for cell, pose in layout.items())
        wrong = sum(misframed(evidence, grid.size, *it) for it in layout.items())
        return kept, sum(map(grid.has, layout)), -wrong

    check_time()
    cell_of = {poses[0][0]: cell for cell, poses in grid.pins.items()}
    held = [(cell, cell_of[pose[0]]) for cell, pose in part.items() if pose[0] in cell_of]
    transforms = Counter(
        (move, row - (at := moved_cell(cell, move))[0], column - at[1])
        for (cell, (row, column)), move in product(held, evidence.moves)
    )
    laid = (moved(part, *it) for it, _ in transforms.most_common(tuning.MOST_PINNED_TRANSFORMS))
    best = max(laid, key=merit, default={})
    return best if merit(best)[0] else {}
