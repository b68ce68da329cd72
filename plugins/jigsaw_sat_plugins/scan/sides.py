"""A piece's four sides, each as a row of numbers that can be compared with another's."""

import cv2
import numpy as np

from jigsaw_sat_plugins.scan import curves
from jigsaw_sat_plugins.scan.curves import Points, Values

POINTS = 48  # along a side

_DEPTHS = (0.03, 0.05)  # of a piece's width: colours are read there, clear of the worn edge


def colours_inside(pixels: Values, outlines: Points) -> Values:
    """[piece, point, channel]: the Lab colour just inside each point of the outlines."""
    widths = np.array([curves.area(outline) for outline in outlines])[:, None] ** 0.5
    inward = -curves.outward(outlines) * np.maximum(widths, 50)
    found = [curves.sampled(pixels, outlines + depth * inward) for depth in _DEPTHS]
    return cv2.cvtColor(np.array(found, np.float32).mean(0) / 255, cv2.COLOR_RGB2Lab)


def side_steps(outline: Points, corners: Values) -> tuple[Points, Values]:
    """[side, point]: points at equal steps along each side, and their places on the outline."""
    closed = np.concatenate([outline, outline, outline[:1]])
    along = np.concatenate([[0], np.cumsum(abs(np.diff(closed)))])
    ends = along[[*corners, corners[0] + len(outline)]]
    steps = np.linspace(ends[:-1], ends[1:], POINTS, axis=1)
    return np.interp(steps, along, closed), np.interp(steps, along, np.arange(len(along)))


def side_colours(colours: Values, places: Values) -> Values:
    """[side, point, channel], from the colours round the outline."""
    return curves.smoothed(colours, 1.0).take(places.round().astype(int), axis=0, mode="wrap")


def levelled(sides: Points) -> Points:
    """Each side about its own middle, turned to run from left to right. A tab then points up."""
    centred = sides - sides.mean(-1, keepdims=True)
    direction = curves.unit(centred @ np.linspace(-1, 1, POINTS))
    return centred / direction[..., None]


def bulge(sides: Points) -> Values:
    """How far each side strays from the line between its corners, as a share of that line.

    It is positive for a tab, and negative for a blank.
    """
    inner = sides[..., 2:-2]  # a corner may be rounded
    heights = -((inner - inner[..., :1]) / (inner[..., -1:] - inner[..., :1])).imag
    return np.take_along_axis(heights, abs(heights).argmax(-1)[..., None], -1)[..., 0]
