"""The pieces and the lid, resampled into colours that can be compared."""

from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.comparison.cardboard import Cardboard
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Mask, Pixels, Points
from jigsaw_sat_plugins.vision.scan.pixels import in_lab, resized

FINE = 18  # pixels to a piece's width
# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_AXIS = (np.arange(28) - 13.5) / FINE
# The points of a patch, about its piece's middle. They reach to the ends of the tabs.
GRID: Points = _AXIS + 1j * _AXIS[:, None]

_OVER = 4  # each point is the mean of so many pixels, across and down
_RIM = 0.045  # of a width: the cut edge and its shadow show nothing of the picture
_FLAT, _CROPPED = 0.08, 0.16  # a lid may lack so many widths along a side with a smaller bulge
_CHROMA = np.array([1, 0.8, 0.8], np.float32)  # two prints differ more in hue than in lightness
_INSIDE = 0.7  # of a point's pixels must lie on the piece
_HORIZON = 0.75  # of the picture's longer side: no place lies further from its middle
_OVERSAMPLING, _LEAST_SIDE = 1.2, 16  # of the copy that is warped; and pixels of the result
_PLAIN = 4.5  # Lab units: nine backs in ten have less contrast
_OFFSET_TERM = 30  # Lab units: the tint's constant term, so that it is as large as the others


class Patches(NamedTuple):
    """A small square picture and a mask of each piece, with its first side on top."""

    colours: Floats  # [piece, row, column, 3]
    masks: Floats  # [piece, row, column]: 1 on the piece, and 0 off it

    def some(self, pieces: Indices) -> "Patches":
        return Patches(self.colours[pieces], self.masks[pieces])

    def mirrored(self) -> "Patches":
        return Patches(*(np.ascontiguousarray(it[:, :, ::-1]) for it in self))

    @property
    def means(self) -> Floats:
        """Each piece's mean colour."""
        masks = self.masks[..., None]
        return np.asarray((self.colours * masks).sum((1, 2)) / masks.sum((1, 2)))

    @property
    def contrasts(self) -> Floats:
        """Each piece's root mean square difference from its mean colour."""
        squares = np.square(self.colours - self.means[:, None, None]).sum(3)
        return np.asarray(np.sqrt((squares * self.masks).sum((1, 2)) / self.masks.sum((1, 2))))

    @property
    def are_plain(self) -> Mask:
        """Whether each piece has hardly more contrast than the back of one."""
        return self.contrasts < _PLAIN


class Lid(NamedTuple):
    """The picture of the lid, with the homography and colour correction that suit the pieces."""

    pixels: Pixels
    homography: Floats  # 3x3, from places to its pixels
    # [12, 3]: from a colour of the lid, with where it is, to that of a piece. See `colour_terms`.
    tint: Floats | None = None
    reach: float = np.inf  # widths from the place 0, beyond which the picture shows no puzzle
    witnesses: int = 0  # pieces that were clearly found with this homography. With 0, it is a guess

    def corners(self) -> tuple[complex, complex]:
        """Return the top left and bottom right of the places that the picture shows.

        A far horizon is cut off.
        """
        high, wide = self.pixels.shape[:2]
        seen = np.array([0, wide, 1j * high, wide + 1j * high])
        places = curves.as_pairs(curves.projected(seen, np.linalg.inv(self.homography)))
        most = min(self.reach, _HORIZON * max(high, wide) / self.width)
        return complex(*places.min(0).clip(-most)), complex(*places.max(0).clip(None, most))

    @property
    def width(self) -> float:
        """A piece's width in the picture's pixels, at its middle."""
        return float(abs(np.diff(curves.projected(np.array([-0.5, 0.5 + 0j]), self.homography))[0]))

    def shows(self, places: Points, margin: float = 0) -> Mask:
        """Return whether each place lies in the picture, at least `margin` widths from its edge."""
        (high, wide), at = self.pixels.shape[:2], curves.projected(places, self.homography)
        room = np.minimum(wide / 2 - abs(at.real - wide / 2), high / 2 - abs(at.imag - high / 2))
        return np.asarray(room >= margin * self.width)

    def rectified(self, width: float) -> Pixels:
        """Return the lid as seen from straight above, with `width` pixels to a piece's width.

        It reaches between the `corners`.
        """
        least, most = self.corners()
        small, stretch = resized(self.pixels, min(1, _OVERSAMPLING * width / self.width))
        spread = np.array([[1 / width, 0, least.real], [0, 1 / width, least.imag], [0, 0, 1]])
        span = most - least
        size = [max(_LEAST_SIDE, round(it * width)) for it in (span.real, span.imag)]
        warp = stretch.matrix @ self.homography @ spread
        flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        flat = cv2.warpPerspective(small, warp, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(flat, np.uint8)

    def colours(self, width: float) -> Floats:
        """Return the rectified lid in `comparable` colours, corrected by the tint if it has one."""
        colours = comparable(self.rectified(width))
        if self.tint is None:
            return colours
        rows, columns = np.indices(colours.shape[:2], np.float32) / width
        places = self.corners()[0] + columns + 1j * rows
        return (self.colour_terms(colours, places) @ self.tint).astype(np.float32)

    def colour_terms(self, colours: Floats, places: Points) -> Floats:
        """Return the 12 terms of the tint's linear model, for colours of the lid at these places.

        They are the colour and a constant, and the same times how far right and how far down the
        place is, since light is uneven.
        """
        at = (places * self.width / max(self.pixels.shape)).astype(np.complex64)[..., None]
        own = np.concatenate([colours, np.full_like(colours[..., :1], _OFFSET_TERM)], -1)
        return np.concatenate([own, own * at.real, own * at.imag], -1)


def comparable(pixels: Pixels) -> Floats:
    """Convert RGB pixels to the weighted Lab colours in which pieces are compared with the lid."""
    return in_lab(pixels) * _CHROMA


def masked_blur(values: Floats, mask: Floats, sigma: float) -> Floats:
    """Return a Gaussian blur in which only the values within the mask count."""
    total, weight = (cv2.GaussianBlur(it, (0, 0), sigma) for it in (values * mask, mask))
    return np.asarray(total / weight.reshape(mask.shape))


def patches_of(pieces: list[Cardboard]) -> Patches:
    """Cut each piece out of its sheet, upright and at one scale, and return them as Patches."""
    size, colours, masks = len(GRID), [], []
    axis = (np.arange(size * _OVER) - (size * _OVER - 1) / 2) / (FINE * _OVER)
    for _, some in groupby(pieces, lambda piece: piece.sheet.page):
        own = list(some)
        pixels, stretch = own[0].sheet.pixels()
        for piece in own:
            to_sheet = curves.affine(outline := piece.upright.ravel(), stretch(piece.seen.ravel()))
            seen = curves.sampled(pixels, curves.projected(axis + 1j * axis[:, None], to_sheet))
            mask = np.zeros(seen.shape[:2], np.uint8)
            polygon = curves.as_polygon((outline - axis[0] * (1 + 1j)) * FINE * _OVER)
            cv2.fillPoly(mask, [polygon], 1)
            flats = polygon.reshape(4, -1, 2)[abs(curves.bulges(piece.upright)) < _FLAT]
            cv2.polylines(mask, [*flats], False, 0, round(2 * _CROPPED * FINE * _OVER))
            inside = cv2.distanceTransform(mask, cv2.DIST_L2, 3) > _RIM * FINE * _OVER
            colours.append(comparable(resized(seen, 1 / _OVER)[0]))
            masks.append(resized(inside.astype(np.float32), 1 / _OVER)[0] > _INSIDE)
    return Patches(np.array(colours), np.array(masks, np.float32) + 1e-6)
