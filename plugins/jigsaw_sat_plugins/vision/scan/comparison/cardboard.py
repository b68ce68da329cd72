"""One piece as it was measured, and what a person has found out by trying two."""

from typing import NamedTuple

import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Points
from jigsaw_sat_plugins.vision.scan.detection.sheets import Detection, Sheet


class Cardboard(NamedTuple):
    """A whole piece, loose or laid: its detection, and its sides as seen and as corrected."""

    sheet: Sheet
    number: int  # on its sheet, from 1. The loose ones come first
    detection: Detection
    seen: Points  # [side, point], in the sheet's pixels
    sides: Points  # the same points as they truly lie, in hundredths of a piece's width
    view: Floats  # a homography from the plane of `sides` to the sheet's pixels

    @property
    def heading(self) -> complex:
        """The direction in which the first of `sides` runs, by the mean of all four."""
        return complex(curves.unit((self.sides[:, -1] - self.sides[:, 0]) @ (-1j) ** np.arange(4)))

    @property
    def upright(self) -> Points:
        """The piece's sides about its middle, in widths, with the first on top: [side, point]."""
        return np.asarray((self.sides - self.sides[:, 0].mean()) / self.heading / 100)

    @property
    def bearing(self) -> int:
        """The clockwise degrees from the top of its sheet to where its first side faces."""
        return round(-self.degrees_to(self.upright)) % 360

    def side_at(self, bearing: int) -> int:
        """Return the side that faces so many degrees clockwise from the sheet's top."""
        return round((bearing - self.bearing) / 90) % 4

    def degrees_to(self, outline: Points) -> float:
        """Return the clockwise turn in degrees from the piece on its sheet to `outline`.

        `outline` has the same points as `seen`, as they lie somewhere else.
        """
        turn = np.vdot(self.seen - self.seen.mean(), outline)
        return round(float(np.angle(turn, deg=True)) % 360, 1) % 360


class Trial(NamedTuple):
    """Two sides that a person has tried together. Each is a piece, and the side's bearing."""

    one: tuple[Detection, int]
    other: tuple[Detection, int]
    fits: bool
