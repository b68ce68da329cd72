"""The stages from sheets of detected pieces to where each piece goes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

import jigsaw_sat as js
from jigsaw_sat.plugin import MAX_COST_PIECES
from jigsaw_sat_plugins.vision import images
from jigsaw_sat_plugins.vision.scan.comparison.box import Box
from jigsaw_sat_plugins.vision.scan.comparison.cardboard import Trial
from jigsaw_sat_plugins.vision.scan.comparison.passes import in_passes
from jigsaw_sat_plugins.vision.scan.curves import Pixels
from jigsaw_sat_plugins.vision.scan.detection.collection import Gathered
from jigsaw_sat_plugins.vision.scan.detection.faults import why_no_piece
from jigsaw_sat_plugins.vision.scan.detection.sheets import Sheet
from jigsaw_sat_plugins.vision.scan.layout import GAP, Laid, laid_out
from jigsaw_sat_plugins.vision.scan.locating import guided_assembly
from jigsaw_sat_plugins.vision.scan.locating.homography import SEVERAL, UnusableLid, fitted_lid
from jigsaw_sat_plugins.vision.scan.locating.patches import Lid, patches_of
from jigsaw_sat_plugins.vision.scan.pixels import resized
from jigsaw_sat_plugins.vision.scan.rotation import with_group_turned

NO_FRONTS = (
    "these backs match no sheet of fronts: turn each piece over where it lies, and take the "
    "picture again, or leave this one out"
)
_PLAIN = "These pieces are too plain for the lid to place. If they are backs, the lid needs fronts"
_NO_COUNT = "It would help to give the number of pieces on the box (--pieces)"
_LID_PIXELS = 2400  # along its longer side: the rest shows no more than the print's dots


class LidPicture(NamedTuple):
    """The picture of a lid, which may have been scaled down from its file."""

    pixels: Pixels  # in RGB
    zoom: float  # from those pixels to the file's
    box_count: int | None = None  # the number of pieces that the box gives
    known: Lid | None = None  # what other pieces have shown of it


def read_lid(path: str, count: int | None = None) -> LidPicture:
    """Read the picture of a lid, and scale it down if it is larger than is of use."""
    pixels, size = images.read_reduced(path, None, 4 * _LID_PIXELS**2)
    small = resized(pixels, min(1, _LID_PIXELS / max(pixels.shape)))[0]
    return LidPicture(small, size[0] / small.shape[1], count)


class Result(NamedTuple):
    """All that a scan found: the sheets, the seams' costs, the groups and the layout."""

    gathered: Gathered
    box: Box
    assembly: js.Assembly
    pieces: list[Laid]  # in the order of the box's
    lid: Lid | None = None
    lid_zoom: float = 1.0  # from the pixels of `lid` to those of its file
    lid_fault: str | None = None  # why a lid that was given is not used, or gives only guesses

    @property
    def sheets(self) -> list[Sheet]:
        return self.gathered.sheets

    @property
    def loose(self) -> list[Laid]:
        """The pieces that belong to no laid part."""
        return self.pieces[: self.box.loose]

    @property
    def extent(self) -> tuple[int, int]:
        """The width and height of the finished picture, in the units of its pieces' sides."""
        least, most = self.lid.corners() if self.lid else (0, 0)
        outlines = (it.outline + GAP * (0.5 + 0.5j) for it in self.pieces)
        points = np.hstack([100 * (most - least), *outlines])
        return round(points.real.max()), round(points.imag.max())


def solved(
    gathered: Gathered,
    size: tuple[int, int] | None,
    lid: LidPicture | None,
    show_stage: Callable[[str], None],
    trials: Sequence[Trial] = (),
    **options: Any,
) -> Result:
    """Compare, assemble and lay out the pieces of the sheets, with the lid's help if it is of use.

    `size` is the puzzle's rows and columns, if known. `show_stage` is called with words for each
    stage, and `options` go to `jigsaw_sat.assemble`.
    """
    _require_pieces(gathered.sheets, size)
    show_stage("comparing the sides")
    box, fault = Box(gathered.sheets, trials), None
    if lid is not None:
        show_stage(f"looking for {len(box.pieces):,} pieces on the lid")
        patches, count = patches_of(box.pieces), size[0] * size[1] if size else lid.box_count
        try:
            fitted, places = fitted_lid(lid.pixels, patches, count, lid.known)
            assembly, spots = guided_assembly.assembled(box, fitted, places, size, **options)
        except UnusableLid as error:
            fault = str(error)
        else:
            if not fitted.witnesses:
                is_plain = len(spots) >= SEVERAL > (~patches.are_plain).sum()
                fault = _PLAIN if is_plain else None if count else _NO_COUNT
            pieces = laid_out(box, assembly, fitted, spots)
            return Result(gathered, box, assembly, pieces, fitted, lid.zoom, fault)
    show_stage(f"joining {len(box.pieces):,} pieces")
    assembly = in_passes(box, lambda: box.assembled(size, **options))
    for index, group in enumerate(assembly.groups):  # a laid part lies as it was photographed
        for anchor in box.anchors(group)[:1]:
            assembly = with_group_turned(assembly, index, -anchor.turns)
    return Result(gathered, box, assembly, laid_out(box, assembly), lid_fault=fault)


def _require_pieces(sheets: list[Sheet], size: tuple[int, int] | None) -> None:
    """Raise InvalidPuzzle if the sheets have no piece, or more than the limit or `size` allows."""
    if not (count := sum(len(sheet.pieces + sheet.cells) for sheet in sheets)):
        source = str(sheets[0].page) if len(sheets) == 1 else None
        raise js.InvalidPuzzle(why_no_piece(sheets), source=source)
    if count > MAX_COST_PIECES:
        raise js.InvalidPuzzle(f"{count:,} pieces were found, and the limit is {MAX_COST_PIECES:,}")
    if size and count > (cells := size[0] * size[1]):
        cause = f"{count:,} pieces were found, but {size[0]} rows of {size[1]} hold {cells:,}"
        raise js.InvalidPuzzle(f"{cause}; if some pictures show backs, name those with --backs")
