"""Assembling a box in passes, each of which measures the seams again with what the last found."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan.comparison.box import Box
from jigsaw_sat_plugins.vision.scan.comparison.breaks import broken_seams, ill_fitting
from jigsaw_sat_plugins.vision.scan.comparison.distances import Seams

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_MOST_PASSES = 5
_LEAST_GROWTH = 1.05  # of the seams to learn from, for another pass
_FEWEST_SEAMS = 150  # or one for each piece: the measures would fit fewer too well, true or not


def in_passes(box: Box, assemble: Callable[[], js.Assembly]) -> js.Assembly:
    """Call `assemble`, and let the box learn from its seams, until all is sure or nothing gains.

    Return the assembly with the most sure joins, also if time runs out after the first pass.
    """
    best = assembly = _without_breaks(box, assemble)
    fewest: float = min(_FEWEST_SEAMS, box.loose)
    with suppress(js.Undecided):
        for _ in range(_MOST_PASSES - 1):
            seams = _seams(box, assembly)
            if _sure_joins(best) == len(box.pieces) - 1 or seams.shape[1] < max(1, fewest):
                break
            box.learn(seams)
            assembly, fewest = _without_breaks(box, assemble), _LEAST_GROWTH * seams.shape[1]
            best = max(assembly, best, key=_sure_joins)
    return best


def _without_breaks(box: Box, assemble: Callable[[], js.Assembly]) -> js.Assembly:
    """Call `assemble` until the picture breaks off at no sure seam, and return the last result."""
    while (seams := _seams(box, assembly := assemble())).size:
        found = np.c_[broken_seams(box.sides, seams), ill_fitting(box, assembly, seams)]
        broken = {*zip(*found.tolist(), strict=True)}
        broken |= {(other, one) for one, other in broken}
        sure = {it.number - 1 for group in assembly.groups for it in group if it.sure}
        if not any(one // 4 in sure and other // 4 in sure for one, other in broken - box.broken):
            break
        box.broken |= broken
    return assembly


def _seams(box: Box, assembly: js.Assembly) -> Seams:
    """Return the assembly's seams of which both sides show."""
    seams = np.array([*assembly.seams()], int).reshape(-1, 2).T
    return seams[:, ~box.sides.is_hidden[seams].any(0)]


def _sure_joins(assembly: js.Assembly) -> int:
    return sum(max(0, sum(it.sure for it in group) - 1) for group in assembly.groups)
