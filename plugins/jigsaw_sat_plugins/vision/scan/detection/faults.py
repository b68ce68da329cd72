"""Telling whole pieces from faulty detections and from clutter, and naming each fault."""

from collections import Counter
from dataclasses import replace

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.detection import corners
from jigsaw_sat_plugins.vision.scan.detection.sheets import CUT, UNREAD, Detection, Sheet

LEAST_WIDTH = 24  # pixels of a piece: below this its tabs are a blur

TOUCHING = "pieces touch or overlap here"
SMALL = "it is too small: part of a piece may be the colour of the ground"
SHAPELESS = "it has no four clear corners"
FAR = f"it is under {LEAST_WIDTH} pixels wide"
OBJECT = "it does not look like a piece"
NO_TABS = (
    "what lies here has no tabs and no blanks, or is too blurred to show them. For square tiles, "
    "give `photo solve` a folder with a file for each"
)
# What to do about each fault. OBJECT needs nothing.
REMEDIES = {
    TOUCHING: "move apart any pieces that merely touch",
    CUT: "keep every piece inside the picture",
    SMALL: "use a ground of another colour",
    SHAPELESS: "use a plain ground in soft light",
    FAR: "go nearer",
    UNREAD: "show the laid part from above, on a ground of another colour",
}

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_WORST_FLAW = 6.0  # of a piece's corners: with more, it is SHAPELESS
# The least and the most of one piece, as shares of the usual area.
_AREAS_IF_CLEAR, _AREAS_IF_NOT = (0.45, 1.72), (0.6, 1.45)
_TABS = 1.15  # a piece with four tabs is so much larger than the area between its corners
_CRUMB = 0.3  # of the usual area: less is not worth listing
# Of the usual clarity, without clear corners and with them: less is a pattern of the ground.
_FAINT = (0.7, 0.55)
_CRISP = 0.85  # the least usual clarity beside a laid part, which may have no loose piece by it
_FEWEST_TO_COMPARE = 5  # pieces, for a sheet to show what is usual on it
_OBLONG = 1.6  # a piece's length over its width is less, and that of two joined pieces more
_ODD_FLAW = (1.0, 3.0)  # of an object's corners: more than this, and than so many times the usual
_SHALLOW = 0.6  # of the usual tab or blank: a piece has two that are deeper
_NEIGHBOURS = 15  # pieces that show the usual area, since a tilt makes the far ones smaller
_CONVEX_RATIO = 2  # convex things for each detection: with more, the pieces have no tabs


def judged(sheets: list[Sheet]) -> list[Sheet]:
    """Return the sheets with clutter removed, and a fault on each detection that is no whole piece.

    Each sheet may be taken from another distance. So it is its own reference if it has many pieces,
    or if its few are not of the size that the other sheets show.
    """
    everywhere = _references([it for sheet in sheets for it in sheet.detections])
    return [_judged(sheet, everywhere) for sheet in sheets]


def _judged(sheet: Sheet, everywhere: list[Detection]) -> Sheet:
    """Return one sheet with clutter removed and faults marked.

    `everywhere` has the reference pieces of all the sheets, for a sheet with too few of its own.
    """
    peers = _references(sheet.detections)
    if not (has_many := len(peers) >= _FEWEST_TO_COMPARE):
        usual, (least, most) = np.median([it.area for it in everywhere] or [1]), _AREAS_IF_CLEAR
        peers = [it for it in peers if it.is_clear and _is_squarish(it)]
        if not peers or any(least < it.area / usual < most for it in peers):
            peers = everywhere
    # A laid part shows the size of the pieces beside it, unless those are many.
    sized, has_many = peers if has_many else sheet.cells or peers, has_many or bool(sheet.parts)
    areas = np.array([it.area for it in sized] or [1])
    centres = np.array([it.centre for it in sized])
    clarity = float(np.median([it.clarity for it in peers] or [1]))
    clarity = max(clarity, _CRISP * bool(sheet.parts))
    detections = []
    for it in sheet.detections:
        near = np.argsort(abs(centres - it.centre))[:_NEIGHBOURS] if has_many else slice(None)
        usual = float(np.median(areas[near]))
        if it.fault == UNREAD or _is_cardboard(it, usual, clarity):
            detections.append(replace(it, fault=it.fault or _fault(it, usual, peers)))
    return sheet._replace(detections=detections)


def lack_tabs(sheets: list[Sheet]) -> bool:
    """Return whether most things on the sheets have no tab and no blank.

    The network takes such things for part of the ground, so they are found by Otsu's threshold.
    """
    convex = 0
    for pixels, _ in (sheet.pixels() for sheet in sheets[:_FEWEST_TO_COMPARE]):
        gaps = abs(pixels - np.median(pixels[::4, ::4], (0, 1))).max(2).astype(np.uint8)
        mask = cv2.threshold(gaps, 0, 255, cv2.THRESH_OTSU)[1]
        contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        large = (curves.as_points(it) for it in contours if cv2.contourArea(it) > LEAST_WIDTH**2)
        convex += sum(map(curves.is_convex, large))
    detected = sum(len(sheet.detections) for sheet in sheets[:_FEWEST_TO_COMPARE])
    return convex > 1 + _CONVEX_RATIO * detected


def why_no_piece(sheets: list[Sheet]) -> str:
    """Return the message for judged sheets that have no piece, with the likeliest cause."""
    if lack_tabs(sheets):
        return f"no piece was found; {NO_TABS}"
    faults = Counter(it.fault for sheet in sheets for it in sheet.detections)
    for fault, count in faults.most_common(1):
        remedy = f"; {REMEDIES[fault]}" if fault in REMEDIES else ""
        return f"no piece was found ({count:,} skipped: {fault}){remedy}"
    return "no piece was found; lay the pieces apart on a plain ground, and take them from above"


def _references(detections: list[Detection]) -> list[Detection]:
    """Return the detections that show what is usual: the faultless, with clear corners if any."""
    whole = [it for it in detections if not it.fault]
    return [it for it in whole if it.is_clear] or whole


def _is_squarish(detection: Detection) -> bool:
    """Return whether a detection is about as long as it is wide, unlike two joined pieces."""
    points = detection.outline[detection.corners[0].places]
    one, other = abs(points - np.roll(points, 1)).reshape(2, 2).sum(0)
    return bool(1 / _OBLONG < one / other < _OBLONG)


def _is_cardboard(detection: Detection, usual_area: float, usual_clarity: float) -> bool:
    """Return whether a detection may be cardboard, and not a crumb, a faint pattern or convex.

    A pen, a coin or a label has no tab and no blank, so it is convex.
    """
    is_crumb = curves.area(detection.outline) < _CRUMB * usual_area and detection.fault != CUT
    is_faint = detection.clarity < _FAINT[detection.is_clear] * usual_clarity
    return not (is_crumb or is_faint or curves.is_convex(detection.outline))


def _is_object(detection: Detection, peers: list[Detection]) -> bool:
    """Return whether a detection is some other object than a piece.

    That is so if it has neither corners as good as those of its `peers`, nor two tabs or blanks.
    """

    def second_bulge(one: Detection) -> float:
        return corners.second_bulge(one.outline, one.corners[0])

    least, times = _ODD_FLAW
    if detection.corners[0].flaw < least:
        return False
    others = [it for it in peers if it.is_clear][:: len(peers) // _NEIGHBOURS or 1]
    return (
        len(others) >= _FEWEST_TO_COMPARE
        and detection.corners[0].flaw > times * np.median([it.corners[0].flaw for it in others])
        and second_bulge(detection) < _SHALLOW * np.median([*map(second_bulge, others)])
    )


def _fault(detection: Detection, usual_area: float, peers: list[Detection]) -> str | None:
    """Return why a detection is not one whole piece, in words for the user, or else None."""
    least, most = _AREAS_IF_CLEAR if detection.is_clear else _AREAS_IF_NOT
    without_tabs = curves.area(detection.outline) / (_TABS if detection.is_clear else 1)
    if max(detection.area, without_tabs) > most * usual_area:
        return TOUCHING
    if detection.area < least * usual_area:
        return SMALL
    if usual_area < LEAST_WIDTH**2:
        return FAR
    if not detection.corners or detection.corners[0].flaw > _WORST_FLAW:
        return SHAPELESS
    return OBJECT if _is_object(detection, peers) else None
