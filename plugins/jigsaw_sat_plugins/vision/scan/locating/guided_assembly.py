"""Assembling the pieces with the lid's help."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan.comparison.alignment import aligned
from jigsaw_sat_plugins.vision.scan.comparison.box import Box
from jigsaw_sat_plugins.vision.scan.comparison.passes import in_passes
from jigsaw_sat_plugins.vision.scan.curves import Pixels
from jigsaw_sat_plugins.vision.scan.locating import evidence, lattice
from jigsaw_sat_plugins.vision.scan.locating.evidence import Member, Spot
from jigsaw_sat_plugins.vision.scan.locating.homography import fitted_lid
from jigsaw_sat_plugins.vision.scan.locating.patches import Lid, patches_of
from jigsaw_sat_plugins.vision.scan.locating.template_match import places_of

_PLAIN = "The lid needs fronts: these pieces show too little of a picture"
_WRONG = (
    "These pieces were not found on the lid, so it may be the wrong one. If it is theirs, take it "
    "again from above, or show more pieces"
)

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_TRIES = 8_000  # places that are compared closely
# In Lab units: nine backs in ten have less contrast, and their mean colours deviate less.
_PLAIN_PERCENTILE, _PLAIN_CONTRAST, _PLAIN_SPREAD = 90, 4.5, 8


class UnusableLid(Exception):
    """The lid can't help with these pieces. The message tells the user why."""


def assembled(
    box: Box, pixels: Pixels, size: lattice.Size | None, **options: Any
) -> tuple[js.Assembly, Lid, list[Spot | None]]:
    """Assemble a box with the help of its lid's pixels, or raise UnusableLid.

    Return the assembly, with its groups turned to the lid's way up; the fitted lid; and each
    piece's spot on it, in the order of the box's pieces. `options` go to `jigsaw_sat.assemble`.
    """
    patches = patches_of(box.pieces)
    contrast = np.percentile(patches.contrasts, _PLAIN_PERCENTILE)
    if contrast < _PLAIN_CONTRAST and patches.means.std(0).max() < _PLAIN_SPREAD:
        raise UnusableLid(_PLAIN)
    if not (lid := fitted_lid(pixels, patches)):
        raise UnusableLid(_WRONG)
    places = places_of(patches, lid, _TRIES)
    chances = evidence.chances_of(places, lid.tint is not None)
    middles = np.array([piece.upright[:, [0, -1]].mean(1) for piece in box.pieces])

    def assemble(size: lattice.Size | None, pins: Sequence[js.Pin] = ()) -> js.Assembly:
        costs = evidence.costs_with_lid(box.costs, middles, places, chances)
        return box.assembled(size, costs, pins, **options)

    assembly = in_passes(box, lambda: assemble(size))
    spots = evidence.spots_of(places, chances, _members(box, assembly))

    sure = {number: spot for number, spot in enumerate(spots) if spot and spot.is_sure}
    if assembly.rows and assembly.columns:
        size = size or (assembly.rows, assembly.columns)
    flats = box.sides.is_flat.reshape(-1, 4)
    board = lattice.pinned(sure, middles, flats, size) if sure and not assembly.solved else None
    if board and board[0][0] * board[0][1] >= len(box.pieces):
        assembly = assemble(*board)
        spots = evidence.spots_of(places, chances, _members(box, assembly))
    return _upright(assembly, spots), lid, spots


def _members(box: Box, assembly: js.Assembly) -> list[list[Member]]:
    """Return the pieces of each group of the assembly, with their aligned positions in it."""
    middles = aligned(box.pieces, assembly)[:, :, 0].mean(1)
    return [
        [Member(it.number - 1, middles[it.number - 1], it.turns, it.sure) for it in group]
        for group in assembly.groups
    ]


def _upright(assembly: js.Assembly, spots: list[Spot | None]) -> js.Assembly:
    """Return the assembly with each group turned to the lid's way up, as its sure spots vote."""
    for number, group in enumerate(assembly.groups):
        placed = ((it, spots[it.number - 1]) for it in group)
        votes = Counter((spot.turns - it.turns) % 4 for it, spot in placed if spot and spot.is_sure)
        turns = max(votes, key=votes.__getitem__, default=0)
        assembly = lattice.with_group_turned(assembly, number, turns)
    return assembly
