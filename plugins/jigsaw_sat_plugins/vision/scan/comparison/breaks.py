"""Seams at which the picture breaks off, however well their shapes fit.

Makers cut many pictures with one die, so a piece of another puzzle may fit perfectly. So may one
that lies face down, if it is nearly symmetric.
"""

import numpy as np

from jigsaw_sat_plugins.vision.scan.comparison.contacts import contacts
from jigsaw_sat_plugins.vision.scan.comparison.distances import Seams
from jigsaw_sat_plugins.vision.scan.comparison.sides import Sides
from jigsaw_sat_plugins.vision.scan.curves import Floats, Mask

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_LAB_WEIGHTS = np.array([0.35, 1, 1])  # of the squared steps of colour: glare changes the light
_LAG = 4  # points along a side: about as far apart as the colours of two mates are read
_NOISE = 3  # Lab units
_LEAST_BREAK, _USUAL_FACTOR = 1.5, 4.5  # a step must exceed this, and so many times a true seam's
_PATCHWORK, _PATCHWORK_FACTOR = 0.1, 2  # with such a share of breaks, so small a factor is enough
_PLAIN = 5  # Lab units: nine tenths of a back's outline lie so near to its mean colour


def broken_seams(sides: Sides, seams: Seams) -> Seams:
    """Return those of the laid seams that are part of a break, or that join a face-down piece.

    Glare or a fine pattern may spoil a true seam or two. A break goes on at both ends of a seam,
    unless the group ends there.
    """
    met, colours = contacts(*sides.shapes[seams]), sides.colours
    across = _lengths(colours[seams[0], 1:-1] - colours[seams[1][:, None], met.facing])
    along = np.percentile(_lengths(colours[:, _LAG:] - colours[:, :-_LAG]), 25, axis=1)
    steps = np.percentile(across, 25, axis=1) / (along[seams].mean(0) + _NOISE)
    is_step = steps > max(_LEAST_BREAK, _USUAL_FACTOR * np.percentile(steps, 25))

    # A corner has the number of the side that it begins, and a junction that of its least corner.
    ends = np.stack([seams, seams[::-1] // 4 * 4 + (seams[::-1] + 1) % 4])
    junctions = np.arange(len(colours))
    for _ in range(3):
        np.minimum.at(junctions, ends, junctions[ends[::-1]])
    meeting = np.bincount(junctions[seams[:, is_step]].ravel(), minlength=len(colours))
    is_open = np.bincount(junctions[seams].ravel(), minlength=len(colours)) < 4
    is_break = is_step & ((meeting > 1) | is_open)[junctions[seams]].all(0)
    if is_break.mean() > _PATCHWORK:
        is_break = steps > _PATCHWORK_FACTOR * np.percentile(steps[~is_step], 50)
    return seams[:, is_break | _face_down(colours)[seams // 4].any(0)]


def _face_down(colours: Floats) -> Mask:
    """Return which pieces are plain, in a colour that no side of a piece with a picture has.

    There are none unless most pieces have a picture.
    """
    around = colours.reshape(len(colours) // 4, -1, 3)
    means = around.mean(1)
    is_plain = np.percentile(_lengths(around - means[:, None]), 90, axis=1) < _PLAIN
    if is_plain.mean() > 0.5:
        return np.zeros_like(is_plain)
    printed = colours[np.repeat(~is_plain, 4), ::_LAG]
    gaps = (np.percentile(_lengths(printed - it), 75, axis=1) for it in means[is_plain])
    is_plain[is_plain] = [it.min() > _PLAIN for it in gaps]
    return np.asarray(is_plain)


def _lengths(steps: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square(steps) @ _LAB_WEIGHTS))
