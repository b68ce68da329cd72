"""Reading laid parts: their cells, and the sides into which their open edges are cut."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Mask, Pixels, Points
from jigsaw_sat_plugins.vision.scan.detection import blobs, grids, network
from jigsaw_sat_plugins.vision.scan.detection.grids import CORNERS, STEPS, Grid
from jigsaw_sat_plugins.vision.scan.detection.network import CORE, CORNER, MASK
from jigsaw_sat_plugins.vision.scan.detection.open_edges import OpenEdges, is_flat

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_FEWEST_ENCLOSED = 4  # pieces with three neighbours or more: fewer don't hide the ground
_AROUND = 2  # widths round those that are read again
_BARE = -3  # the logit below which a pixel is surely the ground
_LIGHT = (0.25, 1.3)  # times its usual brightness, in a shadow and under a lamp
_UNLIKE = (12, 2)  # a colour is unlike the ground's by so many RGB levels, plus times its spread
_SHADOW = 0.08  # widths: a piece's side wall and its darkest shadow are narrower than twice this
_CONTEXT = 0.8  # widths round a doubtful outline that the network is shown
_MOST_DOUBTFUL = 0.4  # of a picture: if more is, it saves no time to read that first
_LEAST_CORNER = -1.7  # the logit of a corner
_STRAY = 0.17  # of a cell's diagonal, from where a corner is expected
_STRAIGHT = 0.7  # of the sides in a line: if more are flat, it is an edge of the puzzle
# So many of a part's open sides must be read, since pieces that overlap lack some; and of the rest,
# this share.
_ALL_READ, _LEAST_READ = 6, 0.5
_SURELY_LAID = 8  # pieces with clear centres: so many don't lie in a grid by chance
_SAME = 0.3  # widths between the centres that the two networks give one piece
_CLEAR_CENTRE = 0.6  # fewer must nearly all have centres of such a weight
_ASKEW = np.radians(7)  # and sides that stray less from their grid, as a root mean square
_FAINT = 0.18  # the median weight of centres that the network saw at the wrong scale
_RIM, _LEAST_REST = 0.06, 1  # widths from a core to the outline; and pieces that are worth a word
_FEW_READ = 0.3  # of the sides round a gap
_SOLID = 0.9  # the mask at the centre of a cell that is surely cardboard
_TABS = 0.5  # widths beyond its cells that belong to a part


class LaidCell(NamedTuple):
    """One piece of a laid part."""

    outline: Points  # with equally many points for each side, from the top left corner
    # For each side, whether it is a mere line: it is joined, off the picture, or can't be read.
    hidden: tuple[bool, ...]


Cells = dict[complex, LaidCell]  # by column + row * 1j


class Reading(NamedTuple):
    """What a picture shows of laid parts."""

    parts: list[Cells]
    unread: list[Points]  # the outlines of what seems laid too, but can't be cut into sides


def may_have_parts(pixels: Pixels, doubtful: list[Points], width: float) -> bool:
    """Return whether any pieces seem joined near some `doubtful` outlines in a picture.

    Only their surroundings are read, which takes less time than the whole picture.
    """
    is_near = np.zeros(pixels.shape[:2], np.uint8)
    for outline in doubtful:
        left, top, right, bottom = _bounds(outline, _CONTEXT * width)
        is_near[top:bottom, left:right] = 1
    found, _ = cv2.findContours(is_near, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = [*map(cv2.boundingRect, found)]
    if sum(wide * high for *_, wide, high in boxes) > _MOST_DOUBTFUL * is_near.size:
        return True
    crops = (pixels[top : top + high, left : left + wide] for left, top, wide, high in boxes)
    every = map(network.laid_logits_of, crops)
    return any(grids.joined_pairs(it, grids.centres_in(it, width), width).size for it in every)


def read_parts(pixels: Pixels, loose: Floats, plain: Points, width: float) -> Reading | None:
    """Read the laid parts in a picture, or return None if nothing there is laid.

    `loose` are its logits from the network for loose pieces. The parts are erased from them.
    `plain` are the centres of the pieces that this network found to be plainly loose.
    """
    logits = network.laid_logits_of(pixels)
    if len(centres := _centres_of_large_parts(logits, width)):
        left, top, right, bottom = _bounds(centres, _AROUND * width)
        box = np.s_[top:bottom, left:right]
        _read_again(pixels[box], logits[:, *box], centres - complex(left, top), width)
    if not (found := grids.grids_in(logits, width)):
        return None
    parts, unread, is_laid = _parts_of(found, logits, plain, width)
    if not is_laid.any():
        return None
    for part in (it for it in parts if len(it) > _SURELY_LAID and len(centres)):
        # The other network takes a large part's picture for the ground, and its holes for pieces.
        outlines = np.concatenate([it.outline for it in part.values()])
        left, top, right, bottom = _bounds(outlines, _AROUND * width)
        own, other = loose[:, top:bottom, left:right], logits[:, top:bottom, left:right]
        own[CORE] = np.where(own[MASK] > 0, np.minimum(own[CORE], other[CORE]), other[CORE])
        own[MASK] = other[MASK]
    loose[MASK][is_laid] = _BARE * 10
    return Reading(parts, unread)


def _bounds(points: Points, margin: float) -> list[int]:
    """Return the left, top, right and bottom of the pixels within a margin round some points."""
    polygon = curves.as_polygon(points)
    return [*(polygon.min(0) - round(margin)).clip(0).tolist(), *(polygon.max(0) + round(margin))]


def _centres_of_large_parts(logits: Floats, width: float) -> Points:
    """Return the centres of the laid pieces, if they are enough to hide the ground. Else none."""
    pairs = grids.joined_pairs(logits, centres := grids.centres_in(logits, width), width)
    counts = np.bincount(pairs.ravel(), minlength=len(centres))
    return np.asarray(centres[(counts >= 2) & ((counts >= 3).sum() >= _FEWEST_ENCLOSED)])


def _read_again(pixels: Pixels, logits: Floats, centres: Points, width: float) -> None:
    """Replace the logits of large parts, whose pieces have these centres, with better ones.

    The ground does not show inside such a part, so its colour is taken from beside it. Between the
    centres, a wide patch that no light or shade could make of that colour is cardboard.
    """
    if not len(ground := pixels[::4, ::4][logits[MASK, ::4, ::4] < _BARE]):
        return
    colour = np.median(ground, 0).astype(np.float32)
    logits[:] = network.laid_logits_of(pixels, colour)

    def gaps_from_colour(colours: Pixels) -> Floats:
        light = (colours @ colour / (colour @ colour + 1)).clip(*_LIGHT)
        return np.asarray(np.linalg.norm(colours - light[..., None] * colour, axis=-1) / light**0.5)

    least = _UNLIKE[0] + _UNLIKE[1] * np.percentile(gaps_from_colour(ground), 90)
    is_unlike = gaps_from_colour(np.asarray(cv2.blur(pixels, (5, 5))[::2, ::2], np.uint8)) > least
    is_between = np.zeros(is_unlike.shape, np.uint8)
    cv2.fillConvexPoly(is_between, cv2.convexHull(curves.as_polygon(centres / 2)), 1)
    patches = _morphed(cv2.MORPH_ERODE, is_unlike, _SHADOW * width / 2) & is_between
    is_cardboard = cv2.resize(patches, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0
    logits[MASK, is_cardboard] = logits[MASK, is_cardboard].clip(-_BARE)


def _parts_of(
    found: list[Grid], logits: Floats, plain: Points, width: float
) -> tuple[list[Cells], list[Points], Mask]:
    """Return the laid parts among some grids, the outlines of the rest, and a mask of both."""
    mask, corners = blobs.mask_of(logits), grids.peaks_of(logits[CORNER], width / 8, _LEAST_CORNER)
    cores = np.asarray(
        cv2.connectedComponents((logits[CORE] > 0).view(np.uint8), connectivity=4)[1], np.int32
    )
    is_laid, is_read, parts = np.zeros(cores.max() + 1, bool), np.zeros(mask.shape, np.uint8), []
    for grid in found:
        own, origin = _region(grid, logits, width)
        box = tuple(slice(at, at + length) for at, length in zip(origin, own.shape, strict=True))
        edges = [it + complex(*origin[::-1]) for it in blobs.edges_of(own, mask[box], width)]
        cells, is_part = _cut(grid, OpenEdges(edges, mask), corners)
        clear = grid.centres[grid.weights > grids.STRONG]
        loose = (abs(clear[:, None] - plain) < _SAME * width).any(1).sum()  # as in a patch of glare
        if is_part or len(clear) - 2 * loose > _SURELY_LAID:
            is_laid[cores[*curves.as_polygon(grid.centres).T[::-1]]] = True
        if is_part and not _is_guesswork(grid, cells):
            parts.append(cells)
            for it in cells.values():
                cv2.fillPoly(is_read, [curves.as_polygon(it.outline)], 1)
    is_laid[0] = False
    is_unread = is_laid[cores] > _morphed(cv2.MORPH_DILATE, is_read, _TABS * width / 2)
    rests = cv2.findContours(
        _morphed(cv2.MORPH_OPEN, is_unread, _TABS * width / 2),
        cv2.RETR_EXTERNAL,
        cv2.CHAIN_APPROX_SIMPLE,
    )[0]
    both = _morphed(cv2.MORPH_DILATE, is_laid[cores] | is_read, _RIM * width) > 0
    least = _LEAST_REST * width**2
    large = (curves.as_points(it[::-1]) for it in rests if cv2.contourArea(it) > least)
    return parts, [curves.resampled_outline(it, blobs.POINTS) for it in large], both


def _is_guesswork(grid: Grid, cells: Cells) -> bool:
    """Return whether the centres along the open edge are too faint to count cells by."""
    is_open = np.isin(grid.cells, [at for at, it in cells.items() if not all(it.hidden)])
    return bool(is_open.any() and np.median(grid.weights[is_open]) < _FAINT)


def _morphed(operation: int, mask: Mask | Pixels, radius: float) -> Pixels:
    """Return a binary mask after a morphological operation with a square that reaches so far."""
    kernel = np.ones((2 * round(radius) + 1,) * 2, np.uint8)
    return np.asarray(cv2.morphologyEx(mask.view(np.uint8), operation, kernel), np.uint8)


def _region(grid: Grid, logits: Floats, width: float) -> tuple[Mask, tuple[int, int]]:
    """Return the mask of a grid's cardboard, and the row and the column of its first pixel."""
    points = curves.as_polygon(grid.centres)
    left, top, right, bottom = _bounds(grid.centres, (1 + _TABS) * width)
    is_solid = (logits[MASK, top:bottom, left:right] > 0).view(np.uint8)
    near = np.zeros_like(is_solid)
    for x, y in (points - [left, top]).tolist():
        cv2.circle(near, (x, y), round((0.55 + _TABS) * width), 1, cv2.FILLED)
    labels = np.asarray(cv2.connectedComponents(is_solid & near, connectivity=4)[1], np.int32)
    is_own = np.zeros(labels.max() + 1, bool)
    is_own[labels[points[:, 1] - top, points[:, 0] - left]] = True
    return is_own[labels] & (labels > 0), (top, left)


def _cut(grid: Grid, edges: OpenEdges, peaks: Points) -> tuple[Cells, bool]:
    """Cut a grid's open edges into sides, at the `peaks` of the corners' heat map.

    Return its cells, and whether so many of its open sides could be read that it is a laid part.
    """

    @cache
    def corner(knot: complex) -> complex:
        expected, opposite = grid.at(np.array([knot, knot + 1 + 1j]))
        near = peaks[abs(peaks - expected) < _STRAY * abs(opposite - expected)]
        return complex(min(near, key=lambda it: abs(it - expected), default=expected))

    def ends(cell: complex, side: int) -> Points:
        return np.array([corner(cell + CORNERS[n % 4]) for n in (side, side + 1)])

    @cache
    def read(cell: complex, side: int) -> Points | None:
        return edges.side(*ends(cell, side))

    def open_sides(cells: set[complex]) -> dict[tuple[complex, int], bool]:
        """Return whether each open side can be read, but for those where the picture ends."""
        every = ((it, n) for it in cells for n in range(4) if it + STEPS[n] not in cells)
        seen = {it: read(*it) is not None for it in every if edges.are_in_view(ends(*it))}
        return {it: is_read for it, is_read in seen.items() if is_read or has_room(*it)}

    def has_room(cell: complex, side: int) -> bool:
        """Return whether the picture has room for a cell beyond this side."""
        return edges.are_in_view(grid.at(np.array([cell + STEPS[side]])))

    # A gap that shows few sides is a flaw in the mask. So is a faint cell that shows no side.
    sides = open_sides(cells := {*grid.cells.tolist()})
    for gap in map(set, enclosed_gaps(cells)):
        around = [is_read for (it, n), is_read in sides.items() if it + STEPS[n] in gap]
        cells |= gap if sum(around) <= _FEW_READ * len(around) else set()
    is_faint = (grid.weights < grids.STRONG) & (edges.cover(grid.centres) < _SOLID)
    while phantoms := {
        it
        for it in cells.intersection(grid.cells[is_faint].tolist())
        if not (cells.issuperset(it + STEPS) or any(read(it, n) is not None for n in range(4)))
    }:
        cells -= phantoms

    sides = open_sides(cells)
    found = {it: [read(it, n) if sides.get((it, n)) else None for n in range(4)] for it in cells}
    for n in range(4) if cells else ():  # along a straight edge of the puzzle, every side is flat
        extent = max((it / STEPS[n]).real for it in cells)
        line = [it for it in cells if (it / STEPS[n]).real == extent]
        if sum(is_flat(found[it][n]) for it in line) > max(2, len(line) * _STRAIGHT):
            for it in line:
                found[it][n] = found[it][n] if is_flat(found[it][n]) else ends(it, n)
    laid = {it: _laid_cell(found[it], [ends(it, n)[0] for n in range(4)]) for it in cells}
    least = min(len(sides), _ALL_READ) + _LEAST_READ * max(0, len(sides) - _ALL_READ)
    is_clear = np.percentile(grid.weights, 20) > _CLEAR_CENTRE
    is_likely = len(cells) > _SURELY_LAID or (len(cells) > 1 and is_clear and _interlock(found))
    return laid, bool(is_likely and sum(sides.values()) >= least)


def _interlock(cells: dict[complex, list[Points | None]]) -> bool:
    """Return whether these cells' sides have tabs and run in line, unlike pieces that overlap."""
    sides = [it / 1j**n for own in cells.values() for n, it in enumerate(own) if it is not None]
    if all(map(is_flat, sides)):
        return False
    chords = np.array([it[-1] - it[0] for it in sides])
    return bool(np.square(np.angle(chords / chords.mean())).mean() < _ASKEW**2)


def _laid_cell(sides: list[Points | None], corners: list[complex]) -> LaidCell:
    """Return a cell with those of its `sides` that were read, and straight lines for the others."""
    for n, side in enumerate(sides):
        if side is not None:
            corners[n], corners[(n + 1) % 4] = side[[0, -1]]
    lines = (np.roll(corners, -n)[:2] if it is None else it for n, it in enumerate(sides))
    outline = np.concatenate([curves.resampled(it, blobs.POINTS // 4 + 1)[:-1] for it in lines])
    return LaidCell(outline, tuple(it is None for it in sides))


def enclosed_gaps(cells: Collection[complex]) -> list[list[complex]]:
    """Return the cells of each gap that these cells enclose. A cell is column + row * 1j."""
    points = np.array([*cells])
    origin = complex(points.real.min(), points.imag.min()) - 1 - 1j
    columns, rows = curves.as_polygon(points - origin).T
    is_empty = np.ones((rows.max() + 2, columns.max() + 2), np.uint8)
    is_empty[rows, columns] = 0
    count, labels = cv2.connectedComponents(is_empty, connectivity=4)
    inner = (n for n in range(1, count) if n != labels[0, 0])
    return [(np.argwhere(labels == n) @ [1j, 1] + origin).tolist() for n in inner]
