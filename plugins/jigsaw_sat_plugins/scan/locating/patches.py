"""The pieces and the lid, as colours that can be compared."""

from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np

from jigsaw_sat_plugins.scan import curves
from jigsaw_sat_plugins.scan.curves import Points, Values
from jigsaw_sat_plugins.scan.finding.scaling import resized
from jigsaw_sat_plugins.scan.measuring.box import Cardboard

FINE = 18  # pixels to a piece's width
_AXIS = (np.arange(28) - 13.5) / FINE
# The points of a patch, about its piece's middle. They reach to the ends of the tabs.
GRID: Points = _AXIS + 1j * _AXIS[:, None]

_OVER = 4  # each point is the mean of so many pixels, across and down
_RIM = 0.045  # of a width: the cut edge and its shadow show nothing of the picture
_CHROMA = np.array([1, 0.8, 0.8], np.float32)  # two prints differ more in hue than in lightness


class Patches(NamedTuple):
    """The pieces, each with its first side on top."""

    colours: Values  # [piece, row, column, 3]
    masks: Values  # [piece, row, column]: 1 on the piece, and 0 off it

    def some(self, pieces: Values) -> "Patches":
        return Patches(self.colours[pieces], self.masks[pieces])

    @property
    def means(self) -> Values:
        masks = self.masks[..., None]
        return (self.colours * masks).sum((1, 2)) / masks.sum((1, 2))

    @property
    def contrasts(self) -> Values:
        squares = np.square(self.colours - self.means[:, None, None]).sum(3)
        return np.sqrt((squares * self.masks).sum((1, 2)) / self.masks.sum((1, 2)))


class Lid(NamedTuple):
    """The picture of the lid, and how it is seen."""

    pixels: Values
    matrix: Values  # 3x3, from places to its pixels
    # [12, 3]: from a colour of the lid, with where it is, to that of a piece. See `colour_terms`.
    tint: Values | None = None

    def corners(self) -> tuple[complex, complex]:
        """The least and the greatest place that it shows, but for a far horizon."""
        high, wide = self.pixels.shape[:2]
        seen = np.array([0, wide, 1j * high, wide + 1j * high])
        places = curves.as_pairs(curves.projected(seen, np.linalg.inv(self.matrix)))
        most = 0.75 * max(high, wide) / self.width
        return complex(*places.min(0).clip(-most)), complex(*places.max(0).clip(None, most))

    @property
    def width(self) -> float:
        """A piece's width in its pixels, at its middle."""
        return float(abs(np.diff(curves.projected(np.array([-0.5, 0.5 + 0j]), self.matrix))[0]))

    def straight(self, width: float, pixels: Values | None = None) -> Values:
        """The picture between its `corners`, with so many pixels to a piece's width."""
        pixels, (least, most) = self.pixels if pixels is None else pixels, self.corners()
        small = resized(pixels, min(1, 1.2 * width / self.width))
        across, down = small.shape[1] / pixels.shape[1], small.shape[0] / pixels.shape[0]
        shrink = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
        spread = np.array([[1 / width, 0, least.real], [0, 1 / width, least.imag], [0, 0, 1]])
        size = [max(16, round(it * width)) for it in ((most - least).real, (most - least).imag)]
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        return cv2.warpPerspective(
            small, shrink @ self.matrix @ spread, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )

    def colours(self, width: float) -> Values:
        """The straight picture, in the colours that the pieces would have."""
        colours = in_lab(self.straight(width))
        if self.tint is None:
            return colours
        rows, columns = np.indices(colours.shape[:2], np.float32) / width
        places = self.corners()[0] + columns + 1j * rows
        return (self.colour_terms(colours, places) @ self.tint).astype(np.float32)

    def colour_terms(self, colours: Values, places: Points) -> Values:
        """A colour and 1, and the same times how far right and down it is: light is uneven."""
        at = (places * self.width / max(self.pixels.shape)).astype(np.complex64)[..., None]
        own = np.concatenate([colours, np.full_like(colours[..., :1], 30)], -1)
        return np.concatenate([own, own * at.real, own * at.imag], -1)


def in_lab(pixels: Values) -> Values:
    return cv2.cvtColor(pixels / np.float32(255), cv2.COLOR_RGB2Lab) * _CHROMA


def upright(piece: Cardboard) -> Points:
    """[side, point]: the piece about its middle, in widths, with its first side on top."""
    return (piece.sides - piece.sides[:, 0].mean()) / piece.heading / 100


def patches_of(pieces: list[Cardboard]) -> Patches:
    size, colours, masks = len(GRID), [], []
    axis = (np.arange(size * _OVER) - (size * _OVER - 1) / 2) / (FINE * _OVER)
    for _, some in groupby(pieces, lambda piece: piece.sheet.page):
        own = list(some)
        view, stretch = own[0].sheet.decoded(own[0].sheet.view)
        for piece in own:
            matrix = curves.affine(outline := upright(piece).ravel(), stretch(piece.seen.ravel()))
            seen = curves.sampled(view, curves.projected(axis + 1j * axis[:, None], matrix))
            mask = np.zeros(seen.shape[:2], np.uint8)
            cv2.fillPoly(
                mask, [curves.as_polygon((outline - axis[0] * (1 + 1j)) * FINE * _OVER)], 1
            )
            inside = cv2.distanceTransform(mask, cv2.DIST_L2, 3) > _RIM * FINE * _OVER
            colours.append(in_lab(resized(seen, 1 / _OVER)))
            masks.append(resized(inside.astype(np.float32), 1 / _OVER) > 0.7)
    return Patches(np.array(colours), np.array(masks, np.float32) + 1e-6)
