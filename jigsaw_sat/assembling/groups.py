"""Groups of pieces that claim no more than the evidence shows: no size, cell or join is guessed."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from jigsaw_sat.assembling.boards import boards, rejoined
from jigsaw_sat.assembling.confidence import sure_parts
from jigsaw_sat.assembling.evidence import Evidence, ring_lines
from jigsaw_sat.assembling.layout import Layout, Size, beside, pieces_in, seams, without
from jigsaw_sat.assembling.outline import (
    Grid,
    Pins,
    is_framed,
    likely_size,
    pinned_board,
    places,
    shown_size,
    with_fixed_pins,
)
from jigsaw_sat.errors import Undecided
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import unlimited
from jigsaw_sat.support.geometry import SIDES, Cell, outline_length


class Groups(NamedTuple):
    layouts: list[Layout]  # every piece is in one
    sure: set[int]  # the sure pieces of one layout lie rightly relative to one another
    size: Size | None
    is_on_board: bool = False  # the cells of the first layout are the board's
    is_full: bool = False  # the first layout has every piece, and fills the board


def grouped(evidence: Evidence, size: Size | None, pins: Pins, is_whole: bool, seed: int) -> Groups:
    """Return the groups, or those so far if time runs out late. `is_whole` means none is lost."""
    pins = with_fixed_pins(evidence, Grid(size, pins)) if size else pins
    layouts, parts = rejoined(evidence, size, evidence.fixed)
    core = (parts or layouts)[0]
    size = size or (shown_size(evidence, core) if parts else None)
    full_size = size or _size_of_whole_box(evidence, core, is_whole)
    with suppress(Undecided):
        if full_size and math.prod(full_size) == evidence.pieces:
            grid = Grid(full_size, pins)
            if found := _full_board(evidence, grid, layouts, parts, seed):
                return found
        if size and (pins or parts):
            options = [pinned_board(evidence, parts, Grid(size, pins))] if pins else []
            if len(options := options or places(evidence, core, size)) == 1:
                return _with_holes(evidence, Grid(size, pins), options[0], parts)
    with unlimited():
        likely = sure_parts(evidence, layouts, is_lenient=True)
    for others in (parts, [{(0, 0): (piece, 0)} for piece in range(evidence.pieces)]):
        likely += without(others, pieces_in(*likely))
    return Groups(_apart(evidence, likely, parts), pieces_in(*parts), size)


def sure_on_board(evidence: Evidence, board: Layout, pins: Pins) -> list[Layout]:
    """Return the sure parts of a board that was filled at any price. No two of them touch."""
    parts = sure_parts(evidence, [board], pins)
    taken: set[Cell] = set()
    for number, part in enumerate(parts):
        parts[number] = {cell: pose for cell, pose in part.items() if cell not in taken}
        taken |= {*part, *(beside(cell, side) for cell in part for side in SIDES)}
    return parts


def _size_of_whole_box(evidence: Evidence, core: Layout, is_whole: bool) -> Size | None:
    """Return the board's size if no piece is lost, or None if the flat edges say that some are."""
    size, flats = likely_size(evidence, core), len(evidence.flats)
    if size and flats and abs(outline_length(*size) - flats) <= 2 + tuning.FLAT_ERROR * flats:
        return size
    return size if is_whole else None


def _full_board(
    evidence: Evidence, grid: Grid, layouts: list[Layout], parts: list[Layout], seed: int
) -> Groups | None:
    """Return one full rectangle, unless it would be mostly guesses, or lack a flat outline."""
    if evidence.fixed and not (grid := _round_fixed(evidence, grid, parts[0])).pins:
        return None
    board: Layout = {}
    with suppress(Undecided):
        for board in boards(evidence, grid, layouts, parts, seed):
            lines = [line for it in ring_lines(board) for line in evidence.weights(*it)[:-1] > 0]
            is_likely = not lines or np.hstack(lines).mean() >= tuning.LIKELY_SHARE
            if not is_likely and evidence.pieces > tuning.SMALL_BOX:
                return None
    if not board or not is_likely or (evidence.flats and not is_framed(evidence, board, grid.size)):
        return None
    if evidence.fixed and any(evidence.costs[it[2:]] == np.inf for it in seams(board)):
        return None
    # The two halves of a puzzle that lacks a row make a rectangle too, with a line of wrong seams.
    if any(line.mean() < 0.5 for line in lines):
        return None
    with unlimited():
        sure = [*sure_on_board(evidence, board, grid.pins), {}][0]
    is_kept = len(sure) >= tuning.KEPT_SURE_SHARE * len(pieces_in(*parts))
    return Groups([board], pieces_in(sure), grid.size, True, True) if is_kept else None


def _round_fixed(evidence: Evidence, grid: Grid, core: Layout) -> Grid:
    """Return the grid with every fixed piece pinned, or with no pins if one's cell is not known."""
    fixed, pins = pieces_in(*evidence.fixed), grid.pins
    if not pins and len(options := places(evidence, core, grid.size)) == 1:
        pins = {cell: [pose] for cell, pose in options[0].items() if pose[0] in fixed}
    return Grid(grid.size, pins if fixed <= {poses[0][0] for poses in pins.values()} else {})


def _with_holes(evidence: Evidence, grid: Grid, start: Layout, parts: list[Layout]) -> Groups:
    """Return the groups, of which the first grows from `start` on the board."""
    layouts, parts = rejoined(evidence, grid.size, parts, start, grid.pins)
    sure = next((it for it in parts if it.items() & start.items()), {})
    if len(sure) > evidence.pieces / 2:  # other parts on the board stay in their cells, as doubtful
        parts = [it for it in parts if it is sure or not it.items() <= layouts[0].items()]
    found = _apart(evidence, layouts, parts)
    found.sort(key=lambda layout: not sure.items() & layout.items())
    return Groups(found, pieces_in(*parts), grid.size, bool(sure))


def _apart(evidence: Evidence, layouts: list[Layout], parts: list[Layout]) -> list[Layout]:
    """Return the layouts, cut along their weakest seams so that none holds two sure parts."""
    part_of = {pose[0]: number for number, part in enumerate(parts) for pose in part.values()}
    found = (it for layout in layouts for it in _cut(evidence, layout, part_of))
    return sorted(found, key=len, reverse=True)


def _cut(evidence: Evidence, layout: Layout, part_of: dict[int, int]) -> Iterator[Layout]:
    """Yield the layout in pieces: each sure part, with what the cheapest seams join to it."""
    owner = {cell: part_of[pose[0]] for cell, pose in layout.items() if pose[0] in part_of}
    if len({*owner.values()}) < 2:
        yield layout
        return
    waiting = sorted((evidence.costs[one, other], a, b) for a, b, one, other in seams(layout))
    while taken := next((it for it in waiting if (it[1] in owner) != (it[2] in owner)), None):
        _, a, b = taken
        owner[a] = owner[b] = owner.get(a, owner.get(b, 0))
        waiting = [it for it in waiting if it[1] not in owner or it[2] not in owner]
    for number in {*owner.values()}:
        yield {cell: layout[cell] for cell in owner if owner[cell] == number}
    yield from ({cell: pose} for cell, pose in layout.items() if cell not in owner)
