"""Which pieces of a layout can be relied on: those that no weak cut can separate.

A piece is sure if the cut round it holds, and if it belongs to a part. Parts begin as single
pieces, as fixed groups and as 2x2 blocks in which every cut holds, and two parts become one when
the cut between them holds. Seams inside a part are no longer rivals, so the last pieces become sure
by elimination.
"""

from collections.abc import Collection

import numpy as np

from jigsaw_sat.assembling.cuts import Cuts
from jigsaw_sat.assembling.evidence import Evidence, Indices
from jigsaw_sat.assembling.layout import Layout, pieces_in
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import Cell


def sure_parts(
    evidence: Evidence,
    layouts: list[Layout],
    pinned: Collection[Cell] = (),
    is_lenient: bool = False,
) -> list[Layout]:
    """Return the sure pieces, in parts that hold together, each as it lies in its layout.

    The cells `pinned` of the first layout are one part, which comes first. Then come the largest.
    If `is_lenient`, the parts need only be likely.
    """
    cuts, pins = Cuts(evidence, layouts, is_lenient), [layouts[0][cell][0] for cell in pinned]
    part_of, before = np.arange(evidence.pieces), -1
    for together in filter(None, (*map(pieces_in, evidence.fixed), pins)):
        _unite(part_of, np.c_[sorted(together)])
    while len(edges := _between(cuts, part_of, evidence.edges)) not in (0, before):
        cuts.list_rivals(np.isin(evidence.edges, edges) | (cuts.mate == evidence.edges))
        is_sound, before = np.bincount(part_of, minlength=len(part_of))[part_of] > 1, len(edges)
        is_sound[pins] = True
        is_sound[edges // 4] |= cuts.hold(edges, edges // 4, tuning.LOCAL_MARGIN)[edges // 4]
        _grow(cuts, part_of, edges[is_sound[edges // 4] & is_sound[cuts.mate[edges] // 4]])
    found: dict[int, Layout] = {}
    for layout in layouts:
        for cell, pose in layout.items():
            found.setdefault(part_of[pose[0]], {})[cell] = pose
    held = [found.pop(part_of[pin]) for pin in pins[:1]]
    return held + sorted((it for it in found.values() if len(it) > 1), key=len, reverse=True)


def _grow(cuts: Cuts, part_of: Indices, edges: Indices) -> None:
    """Unite the parts in `part_of` wherever the seams of these edges hold them together."""
    blocks = cuts.blocks[:, np.isin(cuts.blocks, edges).all(0)]
    # A cut through a block leaves by one seam, and comes back by another.
    first, second = np.triu_indices(4, 1)
    ends = np.r_[blocks[first].ravel(), cuts.mate[blocks[second]].ravel()]
    holds = cuts.hold(ends, np.tile(np.arange(len(ends) // 2), 2), tuning.LOCAL_MARGIN)
    _unite(part_of, blocks[:, holds.reshape(len(first), -1).all(0)] // 4)
    while len(edges := _between(cuts, part_of, edges)):
        check_time()
        ones, others = part_of[edges // 4], part_of[cuts.mate[edges] // 4]
        keys, numbers = np.unique(
            (ones * len(part_of) + others)[ones < others], return_inverse=True
        )
        if not (holds := cuts.hold(edges[ones < others], numbers, tuning.SURE_MARGIN)).any():
            break
        _unite(part_of, np.stack(np.divmod(keys[holds], len(part_of))))


def _between(cuts: Cuts, part_of: Indices, edges: Indices) -> Indices:
    """Return those of the edges whose seams lie between two parts."""
    return np.asarray(edges[part_of[edges // 4] != part_of[cuts.mate[edges] // 4]])


def _unite(part_of: Indices, joined: Indices) -> None:
    """Give the same label in `part_of` to the parts of the pieces in each column of `joined`."""
    while ((ends := part_of[joined]) != ends[0]).any():
        labels = np.arange(len(part_of))
        np.minimum.at(labels, ends, np.broadcast_to(ends.min(0), ends.shape))
        part_of[:] = labels[labels][part_of]
