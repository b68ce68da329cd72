"""Recognising a piece in a second picture of its sheet, from behind, or in a reflection."""

from collections import Counter
from typing import NamedTuple

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.images import Page
from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Points
from jigsaw_sat_plugins.vision.scan.detection.sheets import MARKS, Detection, Sheet, usual_width

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

# The squared distance between two pictures of a piece: of its shapes, and in RGB levels.
_SHAPE_NOISE, _COLOUR_NOISE = 0.002, 300.0
_STRAY = 0.8  # of a piece's width: how far it may have moved and still be in its place
_FEWEST = 5  # pieces in their places: so many are no chance
_RATIO = 0.4  # for the ratio test: of the distance to the second nearest piece
_SURELY_SAME = 0.45  # a distance that pieces which only look alike did not reach, in 5,000
_SAME = 0.7  # of a sheet's pieces: with fewer, two pictures only overlap
_INSET, _BLUR = 0.4, (5, 5)  # colours are read so far towards the middle, over so many pixels
_ZOOMS = (0.7, 1.4)  # the scales that a transform may have, beyond what the pieces' widths show
_INLIERS = 1 / 3  # of the matches must agree on a transform, and of a reflection on its mirror
_DIMMER = 1.15  # a piece has more than so many times the contrast of its reflection
_SAME_MIRROR = (0.12, 0.35)  # two mirrors are one within so many radians, and so many widths
_TRIED, _RIVALS = 4, 50  # the nearest sheets: that a picture may repeat, and for the ratio test
_ALL_MATCHED = 0.8  # of the smaller sheet's pieces must match, if their places don't
_AMPLE_WIDTH, _MERIT_STEP = 150, 2  # pixels: wider pieces are no better, nor is a smaller gain
_TURNS = (np.arange(4 * MARKS) + MARKS * np.arange(4)[:, None]) % (4 * MARKS)  # of the marks


class Descriptors(NamedTuple):
    """The shapes, colours and positions of some detections, by which they are recognised again."""

    shapes: Points  # [detection, mark], from a corner; each has the length 1
    colours: Floats | None  # [detection, mark, channel]
    centres: Points
    width: float

    @property
    def size(self) -> int:
        """The number of detections."""
        return len(self.shapes)

    def mirrored(self) -> "Descriptors":
        """Return the descriptors of the same pieces seen from behind: mirrored, with no colours."""
        return self._replace(shapes=self.shapes[:, ::-1].conj(), colours=None)


def shapes_of(detections: list[Detection]) -> Descriptors:
    """Return the descriptors of the detections' outlines, with no colours."""
    points = np.array([it.marks for it in detections], complex).reshape(-1, 4 * MARKS)
    shapes = points - points.mean(1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    centres = np.array([it.centre for it in detections])
    return Descriptors(shapes, None, centres, usual_width(detections) or 1)


def colours_of(sheet: Sheet, detections: list[Detection]) -> Floats:
    """Return the RGB colour inside each mark of the detections, as [detection, mark, channel]."""
    points, (pixels, stretch) = np.array([it.marks for it in detections]), sheet.pixels()
    inside = stretch((1 - _INSET) * points + _INSET * points.mean(1, keepdims=True))
    return curves.sampled(cv2.blur(pixels, _BLUR), inside).astype(np.float32)


def _described(sheet: Sheet) -> Descriptors:
    """Return the descriptors of a sheet's pieces, with their colours."""
    colours = colours_of(sheet, sheet.pieces) if sheet.pieces else None
    return shapes_of(sheet.pieces)._replace(colours=colours)


def distances(ones: Descriptors, others: Descriptors) -> Floats:
    """Return the distance between each pair of descriptors at its best turn, as [one, other].

    Two pictures of the same piece are up to about 1 apart.
    """
    return np.asarray(_turned_distances(ones, others).min(1))


def _turned_distances(ones: Descriptors, others: Descriptors) -> Floats:
    """Return the distance between each pair of descriptors, as [one, its turns, other]."""
    apart = (1 - abs(ones.shapes[:, _TURNS] @ others.shapes.conj().T) ** 2) / _SHAPE_NOISE
    if ones.colours is not None and others.colours is not None:
        own = ones.colours[:, _TURNS].reshape(len(apart), 4, -1)
        its = others.colours.reshape(-1, own.shape[2])
        squares = np.square(own).sum(2, keepdims=True) + np.square(its).sum(1) - 2 * own @ its.T
        apart += squares / own.shape[2] / _COLOUR_NOISE
    return np.asarray(apart)


def ransac_matches(
    ones: Descriptors, others: Descriptors, apart: Floats
) -> tuple[Indices, Indices]:
    """Return the mutual nearest neighbours whose positions agree on one affine transform (RANSAC).

    `apart` is their `distances`. The result is indices into `ones` and into `others`, and both are
    empty if too few agree.
    """
    nearest = apart.argmin(1)
    own = np.flatnonzero(apart.argmin(0)[nearest] == np.arange(len(apart)))
    if len(own) >= _FEWEST:
        here, there = map(curves.as_pairs, (ones.centres[own], others.centres[nearest[own]]))
        stray = _STRAY * others.width
        transform, fits = cv2.estimateAffine2D(here, there, ransacReprojThreshold=stray)
        if transform is not None and fits.sum() >= max(_FEWEST, len(own) * _INLIERS):
            zooms = np.linalg.svd(transform[:, :2], compute_uv=False) * ones.width / others.width
            if _ZOOMS[0] < zooms.min() <= zooms.max() < _ZOOMS[1]:
                return own[fits[:, 0] > 0], nearest[own[fits[:, 0] > 0]]
    return own[:0], own[:0]


def same_pieces(one: Sheet, other: Sheet) -> dict[Detection, tuple[Detection, float]]:
    """Return the pieces that two pictures of a sheet both show, even if some moved.

    For each on the one, it has the same on the other, and the clockwise degrees that it has turned.
    """
    if not (one.pieces and other.pieces):
        return {}
    ones, others, found = _described(one), _described(other), {}
    apart = (turned := _turned_distances(ones, others)).min(1)
    for own in {*ransac_matches(ones, others, apart)[0], *_ratio_test(apart, [apart])}:
        turns, its = divmod(int(turned[own].argmin()), others.size)
        turn = np.vdot(ones.shapes[own, _TURNS[turns]], others.shapes[its])
        found[one.pieces[own]] = other.pieces[its], float(np.angle(turn, deg=True))
    return found


def nearest_sheets(ones: Descriptors, sheets: list[Descriptors]) -> list[tuple[int, Floats]]:
    """Rank the sheets by how many of `ones` have their nearest match there, the most first.

    Return the index of each sheet that has pieces, with the `distances` from `ones` to it.
    """
    apart = [(n, distances(ones, it)) for n, it in enumerate(sheets) if it.size and ones.size]
    least = np.array([it.min(1) for _, it in apart])
    votes = Counter(least.argmin(0).tolist() if apart else ())
    order = sorted(range(len(apart)), key=lambda n: (-votes[n], least[n].mean()))
    return [apart[n] for n in order]


def without_reflections(sheet: Sheet) -> Sheet:
    """Return the sheet without the detections that are reflections of its pieces.

    A glossy table beside the pieces shows them again, mirrored and dimmer.
    """
    detections = [it for it in sheet.detections if it.is_clear]
    if len(detections) < 3 * _FEWEST:
        return sheet
    descriptors, colours = shapes_of(detections), colours_of(sheet, detections)
    apart = distances(descriptors, descriptors.mirrored())
    contrast = colours.std(1).sum(1) + colours.mean((1, 2))
    apart[contrast[:, None] <= _DIMMER * contrast] = np.inf
    dim = np.flatnonzero(apart.min(0) < np.inf)
    real, ghosts = descriptors.centres[apart.argmin(0)[dim]], descriptors.centres[dim]
    normals, middles = curves.unit(ghosts - real), (real + ghosts) / 2
    # [pair, pair]: whether the mirror that lies midway between the one pair suits the other too.
    offsets = ((middles - middles[:, None]) / normals[:, None]).real
    agree = abs(normals - normals[:, None]) < _SAME_MIRROR[0]
    agree &= abs(offsets) < _SAME_MIRROR[1] * descriptors.width
    if not len(dim) or (held := agree[agree.sum(1).argmax()]).sum() < _FEWEST - 1:
        return sheet
    real, ghosts, normal = real[held], ghosts[held], curves.unit(normals[held].mean())
    mirror = np.median(((real + ghosts) / 2 / normal).real)
    is_beyond = (descriptors.centres / normal).real > mirror
    are_all_dim = contrast[is_beyond].max() <= np.median(contrast[~is_beyond])
    if not are_all_dim or held.sum() < is_beyond.sum() * _INLIERS:
        return sheet
    return sheet.only({it for it in sheet.detections if (it.centre / normal).real < mirror})


def without_repeats(sheets: list[Sheet]) -> tuple[list[Sheet], dict[Page, Page]]:
    """Keep only the best picture of each sheet that was photographed more than once.

    Return the sheets that are kept; and for each other picture, the one that is used instead. Where
    two pictures only overlap, the pieces that both show are taken off the worse.
    """
    kept: list[Sheet] = []
    descriptors: list[Descriptors] = []
    repeated = {}
    for sheet in sorted(sheets, key=_merit, reverse=True):
        own, pieces = _described(sheet), sheet.pieces
        duplicates: set[int] = set()
        for number, apart in (nearest := nearest_sheets(own, descriptors))[:_TRIED]:
            found = ransac_matches(own, descriptors[number], apart)[0]
            rivals = [it for _, it in nearest[:_RIVALS]]
            found = max(found, _clear_duplicates(apart, rivals), key=len)
            if len(found) >= _SAME * len(pieces) and sheet.parts:
                duplicates.update(range(len(pieces)))
            elif len(found) >= _SAME * len(pieces):
                repeated[sheet.page] = kept[number].page
                break
            found = np.intersect1d(found, _ratio_test(apart, [apart]))
            duplicates.update(found if len(found) >= _FEWEST else ())
        else:
            kept.append(sheet.only({*sheet.detections} - {pieces[n] for n in duplicates}))
            descriptors.append(own)
    by_page = {sheet.page: sheet for sheet in kept}
    return [by_page[it.page] for it in sheets if it.page in by_page], repeated


def _clear_duplicates(apart: Floats, everywhere: list[Floats]) -> Indices:
    """Return the indices of the pieces that clearly match one on another sheet, wherever it lies.

    `apart` has the distances to that sheet, and `everywhere` those to all its rivals too. A die
    that repeats makes a few such matches, so none is returned unless most pieces have one.
    """
    found = _ratio_test(apart, everywhere)
    if len(found) < _FEWEST:
        found = found[apart[found].min(1) < _SURELY_SAME]
    return found if len(found) > _ALL_MATCHED * min(apart.shape) else found[:0]


def _ratio_test(apart: Floats, everywhere: list[Floats]) -> Indices:
    """Return the rows of `apart` whose nearest match is close, and passes Lowe's ratio test.

    The second nearest is sought in all the tables of distances in `everywhere`.
    """
    second = np.sort(np.hstack([*everywhere, np.full((len(apart), 1), np.inf)]), 1)[:, 1]
    return np.flatnonzero(apart.min(1) < np.minimum(_RATIO * second, 1))


def _merit(sheet: Sheet) -> tuple[int, int, float]:
    """Return a key that ranks pictures of a sheet: by laid and loose pieces, and sharpness."""
    clarity = np.mean([it.clarity for it in sheet.detections] or 0)
    width = min(usual_width(sheet.detections), _AMPLE_WIDTH)
    return len(sheet.cells), len(sheet.pieces), round(width * clarity / _MERIT_STEP)
