"""Seams at which the picture breaks off, however well their shapes fit.

Makers cut many pictures with one die, so a piece of another puzzle may fit perfectly. So may one
that lies face down, if it is nearly symmetric.
"""

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.comparison.alignment import aligned
from jigsaw_sat_plugins.vision.scan.comparison.box import Box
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
_FEW_SEAMS = 60  # with more, the seams show one another what a good one is
# Of a piece against its neighbours: the gap's deviation in per cent of a width, and the mean step.
# Nine true pieces in ten are within both, and under one wrong piece in a hundred.
_MOST_GAP, _MOST_STEP = 2.3, 1.45
_LEEWAY = (0, 0, 0.7, 1, 1)  # of those limits, by the number of its sides that are joined or flat
_PLAIN = 5  # Lab units: nine tenths of a back's outline lie so near to its mean colour


def ill_fitting(box: Box, assembly: js.Assembly, seams: Seams) -> Seams:
    """Return the seams of each piece that does not suit its neighbours in shape and in colour.

    This is for the last few pieces of a laid puzzle. Those have hardly any rivals, so that anything
    with the right tabs would seem to fit, and they are held to fixed limits instead.
    """
    if not box.parts or seams.shape[1] > _FEW_SEAMS:
        return seams[:, :0]
    points, (ones, others) = (
        100 * np.concatenate([*aligned(box, assembly)]),
        np.c_[seams, seams[::-1]],
    )
    steps, is_ill = np.tile(_steps(box.sides, seams), 2), np.zeros(len(box.pieces), bool)
    flats = box.sides.is_flat.reshape(-1, 4).sum(1)
    for piece in np.unique(ones[ones < 4 * box.loose] // 4):
        is_own = ones // 4 == piece
        own, its = (it - it.mean() for it in (points[ones[is_own]], points[others[is_own], ::-1]))
        gaps = ((own * np.vdot(own, its) / np.vdot(own, own) - its) / curves.outward(its)).real
        flaw = max(gaps.std() / _MOST_GAP, steps[is_own].mean() / _MOST_STEP)
        is_ill[piece] = flaw > _LEEWAY[min(4, is_own.sum() + flats[piece])]
    return seams[:, is_ill[seams // 4].any(0)]


def broken_seams(sides: Sides, seams: Seams) -> Seams:
    """Return those of the laid seams that are part of a break, or that join a face-down piece.

    Glare or a fine pattern may spoil a true seam or two. A break goes on at both ends of a seam,
    unless the group ends there.
    """
    steps, colours = _steps(sides, seams), sides.colours
    is_step = steps > max(_LEAST_BREAK, _USUAL_FACTOR * float(np.percentile(steps, 25)))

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
    return seams[:, is_break | _face_down(sides)[seams // 4].any(0)]


def _steps(sides: Sides, seams: Seams) -> Floats:
    """Return the step of colour across each seam, over the usual step along its two sides."""
    met, colours = contacts(*sides.shapes[seams]), sides.colours
    across = _lengths(colours[seams[0], 1:-1] - colours[seams[1][:, None], met.facing])
    along = np.percentile(_lengths(colours[:, _LAG:] - colours[:, :-_LAG]), 25, axis=1)
    return np.asarray(np.percentile(across, 25, axis=1) / (along[seams].mean(0) + _NOISE))


def _face_down(sides: Sides) -> Mask:
    """Return which loose pieces are plain, in a colour that no side of a piece with a picture has.

    There are none unless most of them have a picture.
    """
    colours, is_loose = sides.colours, np.bincount(sides.owners)[sides.owners[::4]] == 4
    around = colours.reshape(len(colours) // 4, -1, 3)
    means = around.mean(1)
    is_plain = np.percentile(_lengths(around - means[:, None]), 90, axis=1) < _PLAIN
    if (is_plain := is_plain & is_loose).sum() > is_loose.sum() / 2:
        return np.zeros(len(is_plain), bool)
    printed = colours[np.repeat(~is_plain, 4), ::_LAG]
    gaps = (np.percentile(_lengths(printed - it), 75, axis=1) for it in means[is_plain])
    is_plain[is_plain] = [it.min() > _PLAIN for it in gaps]
    return np.asarray(is_plain)


def _lengths(steps: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square(steps) @ _LAB_WEIGHTS))
