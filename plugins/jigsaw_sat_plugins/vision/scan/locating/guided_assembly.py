"""Assembling the pieces with the lid's help."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan.comparison.alignment import aligned
from jigsaw_sat_plugins.vision.scan.comparison.box import Box
from jigsaw_sat_plugins.vision.scan.comparison.passes import in_passes
from jigsaw_sat_plugins.vision.scan.locating import evidence, lattice
from jigsaw_sat_plugins.vision.scan.locating.evidence import Member, Spot
from jigsaw_sat_plugins.vision.scan.locating.homography import WRONG, UnusableLid
from jigsaw_sat_plugins.vision.scan.locating.patches import Lid
from jigsaw_sat_plugins.vision.scan.locating.template_match import Places
from jigsaw_sat_plugins.vision.scan.rotation import with_group_turned

_LARGE = 40  # sure pieces: if no group of so many lies on the lid as a whole, it is the wrong lid


def assembled(
    box: Box, lid: Lid, places: Places, size: lattice.Size | None, **options: Any
) -> tuple[js.Assembly, list[Spot]]:
    """Assemble a box with the help of its pieces' places on the lid.

    Return the assembly, with its groups turned to the lid's way up, and each piece's spot on the
    lid. A lid that is a guess leaves the seams' costs as they are. `options` go to the assembler.
    It raises UnusableLid if the seams contradict the lid.
    """
    chances = evidence.chances_of(places, lid)
    middles = np.array([piece.upright[:, [0, -1]].mean(1) for piece in box.pieces])

    def assemble(size: lattice.Size | None, pins: Sequence[js.Pin] = ()) -> js.Assembly:
        costs = box.costs
        if lid.witnesses:
            costs = evidence.costs_with_lid(costs, middles, places, chances)
        return box.assembled(size, costs, pins, **options)

    assembly = in_passes(box, lambda: assemble(size))
    spots = evidence.spots_of(places, chances, _members(box, assembly), lid)
    joined = [[spots[it.number - 1] for it in group if it.sure] for group in assembly.groups]
    large = [group for group in joined if len(group) >= _LARGE]
    if (
        lid.witnesses
        and large
        and not any(2 * sum(it.is_sure for it in own) > len(own) for own in large)
    ):
        raise UnusableLid(WRONG)

    sure = {number: spot for number, spot in enumerate(spots) if spot.is_sure}
    if assembly.rows and assembly.columns:
        size = size or (assembly.rows, assembly.columns)
    flats = box.sides.is_flat.reshape(-1, 4)
    board = lattice.pinned(sure, middles, flats, size) if sure and not assembly.solved else None
    if board and board[0][0] * board[0][1] >= len(box.pieces):
        assembly = assemble(*board)
        spots = evidence.spots_of(places, chances, _members(box, assembly), lid)
    return _upright(assembly, spots), spots


def _members(box: Box, assembly: js.Assembly) -> list[list[Member]]:
    """Return the pieces of each group of the assembly, with their aligned positions in it."""
    middles = aligned(box, assembly)[:, :, 0].mean(1)
    return [
        [Member(it.number - 1, middles[it.number - 1], it.turns, it.sure) for it in group]
        for group in assembly.groups
    ]


def _upright(assembly: js.Assembly, spots: list[Spot]) -> js.Assembly:
    """Return the assembly with each group turned to the lid's way up, as its sure spots vote."""
    for number, group in enumerate(assembly.groups):
        placed = ((it, spots[it.number - 1]) for it in group)
        votes = Counter((spot.turns - it.turns) % 4 for it, spot in placed if spot.is_sure)
        turns = max(votes, key=votes.__getitem__, default=0)
        assembly = with_group_turned(assembly, number, turns)
    return assembly
