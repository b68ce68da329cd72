"""Reading one picture into a Sheet: the detections on it, and the pixels that they came from."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from jigsaw_sat_plugins.vision import images
from jigsaw_sat_plugins.vision.images import Page, Size
from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Pixels, Points
from jigsaw_sat_plugins.vision.scan.detection import blobs, corners, laid_parts, network
from jigsaw_sat_plugins.vision.scan.detection.corners import Corners
from jigsaw_sat_plugins.vision.scan.detection.scale import MOST_ZOOM, piece_width
from jigsaw_sat_plugins.vision.scan.pixels import Stretch, resized

CUT = "it is cut by the edge of the picture"
UNREAD = "these pieces seem to be laid, but their open edge could not be read"

MARKS = 8  # points on each side, for the descriptors
LONGEST = 30_000  # pixels of a side: OpenCV samples no longer picture

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_MOST_PIXELS = 30_000_000  # that the network is run on, which bounds the time and the memory
_SLACK = 1.25  # pieces that are so much larger or smaller than was thought are detected again
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 92, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, 0x111111]
_EMPTY_SIDE = 800  # pixels along a picture that shows no piece, and is kept only to be shown
_ROW_HEIGHT = 0.8  # widths: a piece so far below the first of a row starts the next


@dataclass(frozen=True, eq=False)
class Detection:
    """Something on a sheet that may be a piece: its outline, its corners and any fault."""

    outline: Points  # in the pixels of its picture
    corners: tuple[Corners, ...]  # the best choice first
    clarity: float
    fault: str | None = None  # why it is left out
    # Point for point as `outline`, but as its back shows it, in that picture's mirror image.
    back: Points | None = None
    # For a piece of a laid part, the sides that don't show: they are joined, or can't be read.
    hidden: tuple[bool, ...] = ()

    @cached_property
    def centre(self) -> complex:
        return curves.centre(self.outline)

    @cached_property
    def marks(self) -> Points:
        """A few evenly spaced points along each side, from which its descriptor is made."""
        sides = curves.sides_of(self.outline, self.corners[0].places, 2 * MARKS + 1)[0]
        return sides[:, 1::2].ravel()

    @property
    def is_clear(self) -> bool:
        """Whether the outline has four clear corners."""
        return corners.is_clear(self.corners)

    @cached_property
    def area(self) -> float:
        """The area between the corners if they are clear, and else inside the outline.

        The corners are the better measure, since tabs and blanks change the outline's area by half.
        """
        return curves.area(self.outline[self.corners[0].places] if self.is_clear else self.outline)


# Pieces that are already laid together, by their row and column. Each has its top side first.
Part = dict[tuple[int, int], Detection]


class Sheet(NamedTuple):
    """A picture of loose pieces or of laid parts, with what was detected on it."""

    page: Page
    size: tuple[int, int]  # the picture's width and height
    detections: list[Detection]  # in reading order
    jpeg: bytes  # a box has many sheets, so `pixels` and `mask` are kept encoded
    mask_png: bytes
    parts: tuple[Part, ...] = ()  # the largest first
    covered: tuple[Detection, ...] = ()  # pieces that a later picture shows in a laid part
    # The picture of backs and its size, if it gave the outlines.
    back_page: Page | None = None
    back_size: tuple[int, int] | None = None

    @property
    def pieces(self) -> list[Detection]:
        """The detections that are whole pieces: those with no fault."""
        return [it for it in self.detections if not it.fault]

    @property
    def cells(self) -> list[Detection]:
        """The pieces of the laid parts."""
        return [it for part in self.parts for it in part.values()]

    @property
    def width(self) -> float:
        """The usual width of its pieces, loose and laid, or 0 if it has none."""
        return usual_width(self.detections + self.cells)

    @property
    def skipped(self) -> list[Detection]:
        """The detections that are left out: those with a fault."""
        return [it for it in self.detections if it.fault]

    def only(self, kept: set[Detection]) -> "Sheet":
        """Return the sheet with only those of its detections that are in `kept`."""
        return self._replace(detections=[it for it in self.detections if it in kept])

    def less(self, laid: Collection[Detection]) -> "Sheet":
        """Return the sheet with those of its pieces that have since been `laid` set aside."""
        covered = (*self.covered, *(it for it in self.pieces if it in laid))
        return self.only({*self.detections} - {*covered})._replace(covered=covered)

    def pixels(self) -> tuple[Pixels, Stretch]:
        """Return the RGB picture that the network saw, and the transform to it from the file."""
        return self._decoded(self.jpeg, cv2.IMREAD_COLOR_RGB)

    def mask(self) -> tuple[Pixels, Stretch]:
        """Return the soft mask, from 0 to 255, and the transform to it from the file's pixels."""
        return self._decoded(self.mask_png, cv2.IMREAD_GRAYSCALE)

    def _decoded(self, content: bytes, flags: int) -> tuple[Pixels, Stretch]:
        pixels = np.asarray(cv2.imdecode(np.frombuffer(content, np.uint8), flags), np.uint8)
        return pixels, Stretch.to(pixels, self.size)


def read_sheet(page: Page, share: float | None = None) -> Sheet:
    """Read a picture, detect what lies on it, and return it as a Sheet.

    `share` is a piece's width over the square root of the picture's area, if that is known.
    """
    pixels, size, width = _pixels_of(page, share)
    high, wide = pixels.shape[:2]
    most = min(MOST_ZOOM, (_MOST_PIXELS / (high * wide)) ** 0.5, LONGEST / max(high, wide))
    scale = min(most, network.WIDTH / width if width else _EMPTY_SIDE / max(high, wide))
    small = resized(pixels, scale)[0]
    detections, parts, mask = _detect(small, width * scale)
    if not share and (
        seen := usual_width([*detections, *(c for it in parts for c in it.values())])
    ):
        better = min(most, scale * network.WIDTH / seen)
        if not 1 / _SLACK <= better / scale <= _SLACK:
            small = resized(pixels, better)[0]
            detections, parts, mask = _detect(small, seen * better / scale)

    def in_file(detection: Detection) -> Detection:
        return replace(detection, outline=Stretch.to(small, size).back(detection.outline))

    detections = in_reading_order([*map(in_file, detections)])
    parts = [{cell: in_file(it) for cell, it in part.items()} for part in parts]
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR), _JPEG)[1]
    png = cv2.imencode(".png", cv2.convertScaleAbs(mask, alpha=255))[1]
    return Sheet(page, size, detections, jpeg.tobytes(), png.tobytes(), tuple(parts))


def _pixels_of(page: Page, share: float | None) -> tuple[Pixels, Size, float]:
    """Return a picture's pixels, its size in the file, and a piece's width in those pixels.

    A large JPEG is read at half size, which saves time and memory, if its pieces stay wide enough.
    """
    for most in (_MOST_PIXELS, None):
        pixels, size = images.read_reduced(*page, most)
        high, wide = pixels.shape[:2]
        width = share * (high * wide) ** 0.5 if share else piece_width(pixels)
        if (wide, high) == size or width >= network.WIDTH:
            break
    return pixels, size, width


def _detect(pixels: Pixels, width: float) -> tuple[list[Detection], list[Part], Floats]:
    """Return a picture's detections, its laid parts, and the soft mask of all but those parts.

    Its pieces are about `width` wide, or there are none if that is 0.
    """
    if not width:
        return [], [], np.zeros(pixels.shape[:2])
    logits, parts = network.logits_of(pixels), list[Part]()
    detections, plain = _loose_in(logits, width)
    doubtful = [it.outline for it in detections if it not in plain]
    is_likely = not detections or laid_parts.may_have_parts(pixels, doubtful, width)
    centres = np.array([it.centre for it in plain], complex)
    if is_likely and (reading := laid_parts.read_parts(pixels, logits, centres, width)):
        detections = _loose_in(logits, width)[0]
        detections += [Detection(it, (), 1, UNREAD) for it in reading.unread]
        parts = sorted(map(_part, reading.parts), key=len, reverse=True)
    return detections, parts, blobs.mask_of(logits)


def _loose_in(logits: Floats, width: float) -> tuple[list[Detection], set[Detection]]:
    """Return the detections in the logits, and those of them that are plainly loose pieces."""
    detections, plain = [], set()
    for it in blobs.blobs_in(logits, width):
        fault = CUT if it.is_cut else None
        detections.append(Detection(it.outline, corners.corners_of(it.outline), it.clarity, fault))
        if it.is_alone and detections[-1].is_clear:
            plain.add(detections[-1])
    return detections, plain


def _part(found: laid_parts.Cells) -> Part:
    """Return a laid part's pieces by their row and column, which count from 0."""
    top, left = min(it.imag for it in found), min(it.real for it in found)
    cells = {(round(at.imag - top), round(at.real - left)): it for at, it in found.items()}
    return {at: laid_piece(*cells[at]) for at in sorted(cells)}


def laid_piece(outline: Points, hidden: tuple[bool, ...]) -> Detection:
    """Return the Detection of a piece of a laid part, whose sides have equally many points."""
    return Detection(outline, (Corners(np.arange(4) * len(outline) // 4, 0),), 1, hidden=hidden)


def usual_width(detections: list[Detection]) -> float:
    """Return the median width of the detections that are clearly pieces, or 0 if there is none."""
    areas = [curves.area(it.outline) for it in detections if it.is_clear and not it.fault]
    return float(np.median(areas or [0]) ** 0.5)


def in_reading_order(detections: list[Detection]) -> list[Detection]:
    """Return the detections sorted into rows from the top, and from the left within each row."""
    width, rows = usual_width(detections), list[list[Detection]]()
    for detection in sorted(detections, key=lambda it: it.centre.imag):
        if not rows or detection.centre.imag - rows[-1][0].centre.imag > _ROW_HEIGHT * width:
            rows.append([])
        rows[-1].append(detection)
    return [it for row in rows for it in sorted(row, key=lambda it: it.centre.real)]
