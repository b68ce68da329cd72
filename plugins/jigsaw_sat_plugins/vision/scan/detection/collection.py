"""Combining the sheets as they were read into a collection that holds each piece once."""

from collections.abc import Callable, Sequence
from math import prod, sqrt
from typing import NamedTuple

from jigsaw_sat_plugins.vision.images import Page
from jigsaw_sat_plugins.vision.scan.detection.backs import with_backs
from jigsaw_sat_plugins.vision.scan.detection.descriptors import (
    without_reflections,
    without_repeats,
)
from jigsaw_sat_plugins.vision.scan.detection.faults import judged
from jigsaw_sat_plugins.vision.scan.detection.registration import without_outdated
from jigsaw_sat_plugins.vision.scan.detection.sheets import Sheet, read_sheet, usual_width

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

# A sheet of fronts is read again if it has fewer clear pieces than this, and if they are narrower
# than this share of what its backs show.
_FEWEST_CLEAR, _NARROWEST = 5, 0.6

ReadSheet = Callable[[Page, float | None], Sheet]


class Gathered(NamedTuple):
    """The sheets that are used, and the pictures that were left out as repeats or as unmatched."""

    sheets: list[Sheet]
    repeated: dict[Page, Page]  # each picture that is left out, and the one that is used instead
    unmatched: list[Page]  # pictures of backs that match no sheet
    outdated: Sequence[Sheet] = ()  # each has just one laid part, of which there is a later picture


def gathered(fronts: list[Sheet], backs: list[Sheet], read: ReadSheet = read_sheet) -> Gathered:
    """Return the sheets of fronts with their faults marked, and paired with their backs.

    What is mirrored, repeated or outdated is left out.
    `read` is called if a sheet of fronts has to be read again, at the scale that its backs show.
    """
    if backs:  # the back at the same place in the order of names is the likeliest to have its scale
        likely = (backs[n * len(backs) // len(fronts)] for n in range(len(fronts)))
        fronts = [
            _rescaled(it, _share(back), read) for it, back in zip(fronts, likely, strict=True)
        ]
    sheets, outdated = without_outdated([*map(without_reflections, judged(fronts))])
    emptied = {it.page for it in sheets if not (it.pieces or it.parts)}
    replaced = {it.page: latest for it, latest in outdated if it.page in emptied}
    sheets, repeated = without_repeats([it for it in sheets if it.page not in replaced])
    backs, repeated_backs = without_repeats([*map(without_reflections, judged(backs))])
    sheets, unmatched = with_backs(sheets, backs) if sheets and backs else (sheets, backs)
    return Gathered(
        sheets,
        replaced | repeated | repeated_backs,
        [it.page for it in unmatched],
        [it for it, _ in outdated],
    )


def _share(sheet: Sheet) -> float:
    """Return the usual width of a sheet's pieces, over the square root of the picture's area."""
    return usual_width(sheet.detections) / sqrt(prod(sheet.size))


def _rescaled(front: Sheet, share: float, read: ReadSheet) -> Sheet:
    """Return a sheet of fronts, read again at its backs' scale `share` if it shows only scraps.

    Fronts that are partly as dark as the ground do that.
    """
    clear = sum(it.is_clear for it in front.detections + front.cells)
    is_scraps = clear < _FEWEST_CLEAR and _share(front) < _NARROWEST * share
    return read(front.page, share) if is_scraps else front
