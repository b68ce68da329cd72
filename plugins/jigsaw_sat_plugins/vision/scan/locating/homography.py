"""Fitting the lid's homography and colours, from the pieces with the most contrast: the probes.

A view is the six parameters of a homography: see `_lid`.
"""

from itertools import product

import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Pixels
from jigsaw_sat_plugins.vision.scan.locating.patches import FINE, GRID, Lid, Patches, comparable
from jigsaw_sat_plugins.vision.scan.locating.template_match import Places, costs_of, places_of
from jigsaw_sat_plugins.vision.scan.pixels import resized

CLEAR_LEAD = 0.3  # over the next place, as the logarithm of a ratio of distances

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_PROBES = (16, 48)  # pieces that are tried: for the scale, and for the slant and the colours
_ACROSS = (3, 62)  # pieces along the picture's longer side, at least and at most
_LEAST_WIDTH = 6  # pixels of a piece
_SCALE_STEP = 1.14  # the ratio between two widths that are tried
_TRIES, _FINE_TRIES = 80, 240  # places that are compared closely: in a first view, and later
_STARTS = 3  # the best first views that are unlike are each improved
_ANGLES = (0.25, -0.25, 0.5, -0.5, 0.78)  # radians: tried if the lid is not found square on
# The first change tried of each number of a view: see `_lid`.
_NUDGES = np.array([0.05, 0.05, 0.05, 0.05, 0.1, 0.1])
_STEPS = np.array([0, 1, -1, 1j, -1j]) * 0.05  # widths by which a probe may move
_LEAST_EVIDENCE = 0.45  # that the pieces' own lid has, and by which its view beats any unlike one
# So many leading pieces show the scale, if each costs less than this. Chance gives a few a lead.
_SHOWING = ((1, -1.3), (2, -1.0), (5, 0))
_TINTING = 8  # pieces: fewer would show the light only where they lie
_CHANCE_LEAD = 0.12  # the lead that a piece may get on any lid
_EVIDENCE_EACH = 0.02  # that each probe must add to _LEAST_EVIDENCE
_UNLIKE = 0.2  # two views are unlike if their log widths or their angles differ by more
_WIDEST = 1.2  # times the width at which the pieces would just fill the picture
_MANY, _NARROWEST = 200, 4  # with more pieces, they are at most so many times narrower than that
_FIT_LEAD, _FIT_PROBES = 0.15, 20  # a view is fitted to probes with such a lead, at most so many
_STEP_SIZES = (1, 1, 0.5, 0.25)  # times _NUDGES and _STEPS, in each round of the descent
_MOST_SLANT, _SLANT_WEIGHT = 0.7, 2  # of a stretch, shear or slant: the limit, and a square's cost
_RIDGE = 200  # squared Lab units: the penalty of the tint's regression


def fitted_lid(pixels: Pixels, patches: Patches) -> Lid | None:
    """Return the lid with the homography and tint under which the pieces match its picture.

    It is None if they match under none, as on a wrong lid.
    """
    count, ranked = len(patches.masks), np.argsort(-patches.contrasts)
    few, more = (
        patches.some(ranked[: max(n, count // 2) : max(1, count // 2 // n)]) for n in _PROBES
    )
    for angles in ((0,), _ANGLES):
        views = [
            np.array([scale, angle, 0, 0, 0, 0])
            for scale, angle in product(_scales(pixels, count)[:: min(len(angles), 2)], angles)
        ]
        views.sort(key=lambda view: -_evidence(places_of(few, _lid(pixels, view), _TRIES)))
        starts: list[Floats] = []
        for view in views:
            starts += [view] * (len(starts) < _STARTS and _is_unlike(view, starts))
        improved = [_improved(pixels, view, few, 1) for view in starts]
        view, places = _improved(pixels, max(improved, key=lambda it: _evidence(it[1]))[0], more, 2)
        rivals = (_evidence(found) for other, found in improved if _is_unlike(other, [view]))
        if _evidence(places) < max(rivals, default=0) + _LEAST_EVIDENCE:
            continue
        costs = np.sort(places.costs[places.leads > CLEAR_LEAD, 0])
        is_shown = any(len(costs) >= n and costs[n - 1] < most for n, most in _SHOWING)
        if is_shown and _evidence(places) > _LEAST_EVIDENCE + _EVIDENCE_EACH * len(places.costs):
            return _tinted(_lid(pixels, view), more, places)
    return None


def _is_unlike(view: Floats, others: list[Floats]) -> bool:
    """Return whether a view clearly differs in scale or in angle from every one of `others`."""
    return all(abs(view - it)[:2].max() > _UNLIKE for it in others)


def _scales(pixels: Pixels, count: int) -> Floats:
    """Return the log widths in pixels to try for a piece on the lid, the largest first.

    The picture must be able to hold all `count` pieces.
    """
    high, wide = pixels.shape[:2]
    least = max(_LEAST_WIDTH, max(high, wide) / _ACROSS[1])
    most = min(max(high, wide) / _ACROSS[0], _WIDEST * (high * wide / count) ** 0.5)
    least = min(max(least, most / _NARROWEST) if count > _MANY else least, most)
    return np.arange(np.log(most), np.log(least) - 0.01, -np.log(_SCALE_STEP))


def _lid(pixels: Pixels, view: Floats) -> Lid:
    """Return the Lid of these pixels, with the homography that a view's parameters describe.

    They are a piece's log width, the angle, the stretch, the shear, and the slant in two
    directions.
    """
    (scale, angle, stretch, shear, *slant), (high, wide) = view, pixels.shape[:2]
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    flat = np.eye(3)
    flat[:2, :2] = np.exp(scale) * turn @ [[np.exp(stretch), shear], [shear, np.exp(-stretch)]]
    flat[2, :2] = np.array(slant) / max(high, wide) @ flat[:2, :2]
    return Lid(pixels, np.array([[1, 0, wide / 2], [0, 1, high / 2], [0, 0, 1]]) @ flat)


def _evidence(places: Places) -> float:
    """Return how strongly the places confirm a view: the sum of their leads beyond chance."""
    return float(np.maximum(places.leads - _CHANCE_LEAD, 0).sum())


def _improved(pixels: Pixels, view: Floats, probes: Patches, rounds: int) -> tuple[Floats, Places]:
    """Return a better estimate of how the lid's `pixels` were seen, and the probes' places on it.

    The probes are patches of some pieces. Each round fits the `view` to those whose best place is
    clearly ahead of their second best, and then places them all again.
    """
    places = places_of(probes, _lid(pixels, view), _FINE_TRIES)
    for _ in range(rounds):
        count = max(1, min(_FIT_PROBES, (places.leads > _FIT_LEAD).sum()))
        leading = np.argsort(-places.leads)[:count]
        theirs = Places._make(it[leading] for it in places)
        view = _coordinate_descent(pixels, view, probes.some(leading), theirs)
        places = places_of(probes, _lid(pixels, view), _FINE_TRIES)
    return view, places


def _coordinate_descent(pixels: Pixels, view: Floats, probes: Patches, places: Places) -> Floats:
    """Return the view that best matches the probes to their places, by coordinate descent."""
    first = _lid(pixels, view)
    small, stretch = resized(pixels, min(1, FINE / first.width))
    colours, to_small = comparable(small), stretch.matrix
    centres = curves.projected(places.where[:, 0], first.homography)
    parts = [
        (own[mask > 0.5], GRID[mask > 0.5] * 1j**turn)
        for own, mask, turn in zip(*probes, places.turns[:, 0], strict=True)
    ]

    def cost(view: Floats, steps: Floats = _STEPS[:1]) -> float:
        """The probes' total cost in this view. With several `steps`, each moves by its best."""
        lid, total = _lid(pixels, view), 0.0
        starts = curves.projected(centres, np.linalg.inv(lid.homography))
        for number, (own, arms) in enumerate(parts):
            moved = starts[number] + steps[:, None] + arms
            points = curves.projected(moved, to_small @ lid.homography)
            costs = costs_of(own, curves.sampled(colours, points), lid)
            centres[number] = curves.projected(starts[number] + steps, lid.homography)[
                costs.argmin()
            ]
            total += costs.min()
        return total + _SLANT_WEIGHT * float(np.square(view[2:]).sum())  # few probes show no slant

    for size in _STEP_SIZES:
        least = cost(view, size * _STEPS)
        for nudge in (*np.diag(size * _NUDGES), *np.diag(-size * _NUDGES)):
            while (
                abs(view + nudge)[2:].max() < _MOST_SLANT and (found := cost(view + nudge)) < least
            ):
                view, least = view + nudge, found
    return view


def _tinted(lid: Lid, probes: Patches, places: Places) -> Lid:
    """Return the lid with a tint that maps its colours to those of the probes that lead.

    The tint is fitted by ridge regression. With too few such probes, the lid is returned as it is.
    """
    colours, terms, changes = lid.colours(FINE), [], []
    for n in np.flatnonzero(places.leads > CLEAR_LEAD):
        is_on = probes.masks[n] > 0.5
        points = places.where[n, 0] + GRID[is_on] * 1j ** places.turns[n, 0]
        seen = curves.sampled(colours, FINE * (points[None] - lid.corners()[0]))[0]
        terms.append(lid.colour_terms(seen, points) / len(seen) ** 0.5)
        changes.append((probes.colours[n][is_on] - seen) / len(seen) ** 0.5)
    if len(terms) < _TINTING:
        return lid
    known = np.vstack(terms)
    change = np.linalg.solve(known.T @ known + _RIDGE * np.eye(12), known.T @ np.vstack(changes))
    return lid._replace(tint=np.eye(12, 3) + change)
