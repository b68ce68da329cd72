"""The pieces' sides, each as rows of numbers that can be compared with another's."""

from typing import NamedTuple

import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Mask, Pixels, Points

POINTS = 48  # along a side

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_DEPTHS = (0.025, 0.045)  # of a piece's width: colours are read there, clear of the worn edge
# Of a side's length: how far a flat side may stray from a straight line, at least and at most.
_FLAT = (0.04, 0.2)
_ARM = slice(1, 6)  # the points that show the direction in which a side leaves its corner
_LEAST_WIDTH = 50  # pixels: on a narrower piece, the depths are those of this width
_COLOUR_BLUR = 1.0  # points of the outline: the sigma with which the colours are smoothed


class Sides(NamedTuple):
    """The shapes and colours of all the pieces' sides: four rows for each piece, clockwise.

    Lengths are in hundredths of a piece's width.
    """

    shapes: Points  # [side, point]: each is levelled, so that a tab points up
    colours: Floats  # [side, point, channel], in Lab
    # [side, 4]: how the cuts that cross its two ends lean, and how long they run.
    crossings: Floats
    bulges: Floats
    angles: Floats  # of the corner at which each side begins, less a right angle, in radians
    is_hidden: Mask  # it is a side of a laid piece, and does not show
    owners: Indices  # a number for its piece or laid part, whose sides can't meet one another

    @property
    def is_flat(self) -> Mask:
        """Whether each side is flat, with no tab and no blank.

        The threshold lies at the widest gap among the smallest bulges, since some flat sides are
        wavy.
        """
        bulges = np.where(self.is_hidden, np.inf, abs(self.bulges))
        steps = np.sort(bulges).clip(*_FLAT)
        steps = np.r_[_FLAT[0], steps, _FLAT[1]]
        return np.asarray(bulges <= steps[np.diff(np.log(steps)).argmax()])

    @property
    def is_open(self) -> Mask:
        """Whether each side shows a tab or a blank, and so may be given a mate."""
        return ~(self.is_flat | self.is_hidden)

    @property
    def framing(self) -> Mask:
        """Whether the side before each side is flat, and whether the one after it is: [side, 2]."""
        flat = self.is_flat.reshape(-1, 4)
        return np.stack([np.roll(flat, 1, 1).ravel(), np.roll(flat, -1, 1).ravel()], 1)


def measured(points: Points, colours: Floats, is_hidden: Mask, owners: Indices) -> Sides:
    """Return the Sides of outlines that are given as [piece, side, point], with their colours.

    `is_hidden` is [piece, side], and `owners` has a number for each piece.
    """
    centred = points - points.mean(-1, keepdims=True)
    direction = curves.unit(centred @ np.linspace(-1, 1, POINTS))
    shapes = (centred / direction[..., None]).reshape(-1, POINTS)
    ramp = np.linspace(-1, 1, _ARM.stop - _ARM.start)
    leaving, arriving = points[..., _ARM] @ ramp, points[..., ::-1][..., _ARM] @ ramp
    lengths = abs(points[..., -1] - points[..., 0])
    crossings = [
        np.angle(np.roll(arriving, 1, 1) / direction / 1j, deg=True),
        np.angle(np.roll(leaving, -1, 1) / direction / 1j, deg=True),
        np.roll(lengths, 1, 1),
        np.roll(lengths, -1, 1),
    ]
    colours = colours.reshape(-1, POINTS, 3)
    chords = points[..., -1] - points[..., 0]
    angles = np.angle(1j * np.roll(chords, 1, 1) / chords).ravel()
    crossed = np.stack(crossings, -1).reshape(-1, 4)
    return Sides(
        shapes, colours, crossed, curves.bulges(shapes), angles, is_hidden.ravel(), owners.repeat(4)
    )


def colours_inside(pixels: Pixels, outlines: Points) -> Floats:
    """Return the RGB colour just inside each point of the outlines, as [piece, point, channel]."""
    widths = np.array([curves.area(outline) for outline in outlines])[:, None] ** 0.5
    inward = -curves.outward(outlines) * np.maximum(widths, _LEAST_WIDTH)
    found = np.mean([curves.sampled(pixels, outlines + it * inward) for it in _DEPTHS], 0)
    return curves.smoothed(found.swapaxes(0, 1), _COLOUR_BLUR).swapaxes(0, 1).astype(np.float32)
