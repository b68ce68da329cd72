"""Joining pieces into groups along the likeliest seams, as Kruskal's algorithm builds a forest.

The groups need no frame and no size, so this serves for any part of a box.
"""

import math
from dataclasses import dataclass

import numpy as np

from jigsaw_sat.assembling.beliefs import believed_seams
from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.layout import (
    Layout,
    Size,
    against,
    beside,
    edge_of,
    extents,
    facing_edges,
    pieces_in,
)
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import Cell


@dataclass(eq=False)
class _Group:
    layout: Layout
    extents: list[int]
    rank: float  # of two groups that are joined, the one of lower rank moves


def joined(
    evidence: Evidence, parts: list[Layout], size: Size | None, board: Layout | None = None
) -> list[Layout]:
    """Return all the pieces in groups, the largest first. It goes on from the `parts`.

    With a `size`, no group grows beyond it. A `board` keeps its cells, and comes first. A few
    pieces that stand in the way of a long join are taken out again, unless they are fixed.
    """
    parts = [board, *parts] if board else parts
    on_board, fixed = pieces_in(board or {}), pieces_in(*evidence.fixed)
    loose = set(range(evidence.pieces)) - pieces_in(*parts)
    layouts = [*map(dict, parts), *({(0, 0): (piece, 0)} for piece in sorted(loose))]
    groups = [_Group(it, extents(it), len(it)) for it in layouts]
    sizes = [size, size[::-1]][: 1 + evidence.can_turn] if size else [(math.inf, math.inf)]
    if board and size:  # the board reaches to the outline, and so nothing goes past that
        groups[0].extents, groups[0].rank = [0, size[1] - 1, size[0] - 1, 0], math.inf
        sizes = [size]
    homes = {pose[0]: (it, cell) for it in groups for cell, pose in it.layout.items()}

    for *edges, is_mixed in timed(believed_seams(evidence, parts), 64):
        one, other = sorted(edges, key=lambda edge: -homes[edge // 4][0].rank)
        (staying, cell), (moving, its_cell) = homes[one // 4], homes[other // 4]
        if staying is moving:
            continue
        layout = against(staying.layout, cell, one, moving.layout, its_cell, other, is_mixed)
        united = [*map(max, staying.extents, extents(layout))]
        high, wide = united[0] + united[2] + 1, united[1] + united[3] + 1
        is_within = any(high <= rows and wide <= columns for rows, columns in sizes)
        clashes = staying.layout.keys() & layout.keys()
        poses = [(cell, it[cell]) for cell in clashes for it in (staying.layout, layout)]
        kept = {cell: pose for cell, pose in poses if pose[0] in fixed}
        ousted = {pose[0] for _, pose in poses} - pieces_in(kept)
        if (
            is_within
            and ousted.isdisjoint(on_board)
            and ousted.isdisjoint(fixed)
            and _suits(evidence, staying.layout, layout, clashes)
        ):
            staying.layout |= layout | kept
            staying.extents, staying.rank = united, staying.rank + moving.rank
            homes |= {pose[0]: (staying, cell) for cell, pose in layout.items()}
            homes |= {piece: (_Group({(0, 0): (piece, 0)}, [0] * 4, 1), (0, 0)) for piece in ousted}
            for cell in clashes - kept.keys():
                del staying.layout[cell]
    groups = [*dict.fromkeys(group for group, _ in homes.values())]
    return [it.layout for it in sorted(groups, key=lambda it: -it.rank)]


def _suits(evidence: Evidence, staying: Layout, layout: Layout, clashes: set[Cell]) -> bool:
    """Return whether two layouts' seams beat random ones, and make up for any shared cells."""
    if 4 * len(clashes) > len(layout):
        return False
    seams = [
        (edge_of(pose, side), edge)
        for cell, pose in layout.items()
        for side, edge in facing_edges(staying, cell).items()
        if clashes.isdisjoint((cell, beside(cell, side)))
    ]
    least = bool(clashes) * 2 * evidence.bonus + len(clashes) * tuning.LOCAL_MARGIN
    is_believed = len(seams) == 1 and not clashes
    return is_believed or evidence.weights(*np.array(seams, int).reshape(-1, 2).T).sum() > least
