"""Fitting the lid's homography and colours, from the pieces with the most contrast: the probes."""

from itertools import chain

import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Pixels
from jigsaw_sat_plugins.vision.scan.locating.patches import FINE, GRID, Lid, Patches
from jigsaw_sat_plugins.vision.scan.locating.template_match import SIZES, Places, places_of
from jigsaw_sat_plugins.vision.scan.locating.views import views_of

CLEAR_LEAD = 0.3  # over the next place, as the logarithm of a ratio of distances
SEVERAL = 8  # pieces: fewer say nothing against a lid
WRONG = "These pieces were not found on the lid, so it may be the wrong one, or taken too askew"
MIRRORED = "The lid's picture is a mirror image: take it again, and not with the selfie camera"

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_PROBES = (8, 32)  # pieces that are tried: in each view, and then for the slant and the colours
_TRUSTED, _SAME = 4, 0.1  # witnesses at which a lid is known; and the share by which theirs differ
_CHANCE_LEAD = 0.12  # the lead that a piece may get on any lid
_LEAST_EVIDENCE, _EVIDENCE_EACH = 0.14, 0.05  # beyond that: in all; for a probe, or e-fold views
_GOOD_COST = -1.3  # if most probes cost less, the picture is theirs, even if it repeats
_MIRROR_LEAD = 0.05  # by which the probes' mirror images match better, if the picture is mirrored
_TRIES = 100  # places that are aligned in a first look at a view
_POOLED = 12  # places of a piece in each view, that are rivals to those in the others
_ROUNDS, _SETTLED = 3, 0.02  # of fitting the homography, and the change at which that ends
_PRIORS = np.array([0.01, 0.01, 1, 1, 4, 4])  # against a zoom, a skew and a slant, in probes
_TINTING = 3  # probes that lead, at least
_RIDGE = 200  # squared Lab units: the penalty of the tint's regression


class UnusableLid(Exception):
    """The lid can't help with these pieces. The message tells the user why."""


def fitted_lid(
    pixels: Pixels, patches: Patches, count: int | None, known: Lid | None
) -> tuple[Lid, Places]:
    """Return the lid under which the pieces best match its picture, and their places on it.

    `count` is the number of pieces in the puzzle, and `known` is what other pieces have shown. It
    raises UnusableLid if several pieces with a picture don't match.
    """
    is_few = len(patches.masks) <= _PROBES[0]
    if known and known.witnesses >= _TRUSTED:
        return known, places_of(patches, known, SIZES if is_few else (1,))
    lid, places, is_shown = _best_view(pixels, patches, count, known)
    probes, is_judge = _probes(patches, _PROBES[1]), (~patches.are_plain).sum() >= SEVERAL
    if not is_shown:
        if is_judge and np.median(places.costs[:, 0]) > _GOOD_COST:
            raise UnusableLid(WRONG)
    elif _is_mirrored(lid, probes, places):
        if is_judge:
            raise UnusableLid(MIRRORED)
    else:
        before = known.witnesses if known and abs(lid.width / known.width - 1) < _SAME else 0
        witnesses = before + max(1, int((places.leads > CLEAR_LEAD).sum()))
        lid = _tinted(lid._replace(witnesses=witnesses), probes, places)
    if is_few and lid.tint is None:
        return lid, places
    return lid, places_of(patches, lid, SIZES if is_few else (1,))


def _probes(patches: Patches, most: int) -> Patches:
    """Return so many of the pieces, from the half with more contrast."""
    half = len(patches.masks) // 2
    ranked = np.argsort(-patches.contrasts)[: max(most, half) : max(1, half // most)]
    return patches.some(np.sort(ranked[:most]))


def _best_view(
    pixels: Pixels, patches: Patches, count: int | None, known: Lid | None
) -> tuple[Lid, Places, bool]:
    """Try views until the probes show one, by leading more than chance would let them.

    Return the best view, the probes' places in it, and whether they show it. If the pieces are few,
    their places in the other views are among those.
    """
    total, (few, more) = len(patches.masks), (_probes(patches, it) for it in _PROBES)
    first = [[known._replace(tint=None, witnesses=0)]] if known else []
    tried: list[tuple[Lid, Places]] = []
    best: int | None = None
    for guesses in chain(first, views_of(pixels, total, count)):
        tried += [(it, places_of(few, it, SIZES, _TRIES)) for it in guesses]
        rivals = _pooled(tried, tried[0][0]).costs[:, 2]
        totals = np.array([np.fmin(it.costs[:, 0], rivals).sum() for _, it in tried])
        if best is not None and totals.min() > totals[best] - _CHANCE_LEAD:
            continue
        lid, places = tried[best := int(totals.argmin())]
        for _ in range(_ROUNDS if total > 1 else 0):
            lid, change = _refitted(lid, places)
            places = places_of(more, lid, SIZES)
            if change < _SETTLED or places.leads.max() < _CHANCE_LEAD:
                break
        if total <= _PROBES[0]:
            places = _pooled([*tried, (lid, places)], lid)
        evidence = ((places.leads - _CHANCE_LEAD).clip(0) - _EVIDENCE_EACH).sum()
        is_shown = evidence > _LEAST_EVIDENCE + _EVIDENCE_EACH * np.log(len(tried))
        if is_shown or (total > 2 and np.median(places.costs[:, 0]) < _GOOD_COST):
            break
    return lid, places, is_shown


def _is_mirrored(lid: Lid, probes: Patches, places: Places) -> bool:
    """Return whether the probes' mirror images match the lid better than they do."""
    some = np.arange(len(probes.masks))[: _PROBES[0]]
    costs = places_of(probes.some(some).mirrored(), lid, SIZES).costs
    return bool((places.costs[some, 0] - costs[:, 0]).mean() > _MIRROR_LEAD)


def _pooled(tried: list[tuple[Lid, Places]], lid: Lid) -> Places:
    """Return the places that the pieces have in any of these views, as they lie on `lid`."""
    back = np.linalg.inv(lid.homography)
    moved = [
        [field[:, :_POOLED] for field in (curves.projected(where, back @ own.homography), *rest)]
        for own, (where, *rest) in tried
    ]
    return Places._make(map(np.hstack, zip(*moved, strict=True))).ranked()


def _refitted(lid: Lid, places: Places) -> tuple[Lid, float]:
    """Return the lid with the homography that undoes the probes' distortions, and their size.

    A small change of it moves a place z by `a z + b conj(z) + z Re(conj(c) z)`. Its derivatives by
    z and conj(z) are fitted to each probe's zoom and skew, by least squares.
    """
    span = max(lid.pixels.shape) / lid.width / 2
    z, unit = places.where[:, :1] / span, np.array([1, 1j])
    zero, slant = 0 * z * unit, z * unit.conj()
    terms = np.block(
        [[zero + unit, zero, slant.real + slant / 2], [zero, zero + unit, z * unit / 2]]
    )
    weighted = terms.conj().T * np.tile((places.leads / CLEAR_LEAD).clip(0.1, 1) ** 2, 2)
    seen = np.r_[places.zooms[:, 0] - 1, places.skews[:, 0]]
    fit = np.linalg.solve((weighted @ terms).real + np.diag(_PRIORS), (weighted @ seen).real)
    a, b, c = fit.view(complex)
    columns = curves.as_pairs(np.array([1 + a + b, 1j * (1 + a - b), 0])).T
    change = np.vstack([columns, [-c.real / span, -c.imag / span, 1]])
    return lid._replace(homography=lid.homography @ change), max(abs(a), abs(b), abs(c))


def _tinted(lid: Lid, probes: Patches, places: Places) -> Lid:
    """Return the lid with a tint that maps its colours to those of the probes that lead.

    The tint is fitted by ridge regression. With too few such probes, the lid is returned as it is.
    """
    if len(leading := np.flatnonzero(places.leads > CLEAR_LEAD)) < _TINTING:
        return lid
    colours, terms, changes = lid.colours(FINE), [], []
    for n in leading:
        is_on = probes.masks[n] > 0.5
        points = places.where[n, 0] + GRID[is_on] * 1j ** places.turns[n, 0]
        seen = curves.sampled(colours, FINE * (points[None] - lid.corners()[0]))[0]
        terms.append(lid.colour_terms(seen, points) / len(seen) ** 0.5)
        changes.append((probes.colours[n][is_on] - seen) / len(seen) ** 0.5)
    known = np.vstack(terms)
    change = np.linalg.solve(known.T @ known + _RIDGE * np.eye(12), known.T @ np.vstack(changes))
    return lid._replace(tint=np.eye(12, 3) + change)
