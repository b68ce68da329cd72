"""How badly each side fits each other side, by shape and by colour.

Nothing is tuned to a box. The sides that plainly fit show how true mates differ in these pictures,
and such differences then count for little. Three measures are taken, and the weights that make the
most squares of four pieces close are the ones that are used.
"""

from itertools import product

import numpy as np

from jigsaw_sat_plugins.scan import curves
from jigsaw_sat_plugins.scan.curves import Points, Values

_SHORTLIST = 20  # mates of each side that are measured closely. All others get the highest cost
_BAND = 512  # sides that are compared with all others at a time, which bounds the memory
_PLAIN_SHARE = 75  # per cent of the sides that choose each other: the rest are too doubtful
_NOISE_SHARE = 0.3  # of a true seam's usual distance: a smaller one is no better
_LEAST_NOISE = (0.01, 2.0)  # squared, at a point: per cent of a piece's width, and Lab units
_SLIP = 3  # points by which one side may have slipped along the other
# For points at equal steps, for the gap, and for colour. The first is taken on a tie.
_WEIGHTS = [
    (shape * share, shape * (1 - share), 1 - shape)
    for shape, share in product((0.6, 0.75, 0.45, 0.9, 0.3, 1.0, 0.1), (0.5, 0.2))
]


class _Measure:
    """The squared distance between a row of numbers for one side, and its mirror for another."""

    def __init__(self, own: Values, mirrored: Values, least: float) -> None:
        self._plain = own, mirrored
        self._own, self._mirrored = own.astype(np.float32), mirrored.astype(np.float32)
        self._least = self._noise = least * own.shape[1]

    def learn(self, ones: Values, others: Values) -> None:
        """Discount the ways in which these mates differ. This is a Mahalanobis distance."""
        own, mirrored = self._plain
        gaps = own[ones] - mirrored[others]
        squares = np.square(gaps).sum(1) + self._least
        gaps *= np.minimum(1, 2 * np.median(squares) / squares)[:, None] ** 0.5
        spread = gaps.T @ gaps / len(gaps)
        evenly = np.trace(spread) * (0.2 + 100 / len(gaps)) + self._least
        sizes, axes = np.linalg.eigh(spread / evenly * len(spread) + np.eye(len(spread)))
        self._own, self._mirrored = (
            (it @ (axes / sizes**0.5)).astype(np.float32) for it in self._plain
        )
        self._noise = self._least + _NOISE_SHARE * np.median(self._squares(ones, others))

    def band(self, rows: slice) -> Values:
        own, mirrored = self._own[rows], self._mirrored
        squares = np.square(own).sum(1)[:, None] + np.square(mirrored).sum(1) - 2 * own @ mirrored.T
        return np.log(np.maximum(squares, 0) + np.float32(self._noise))

    def pairs(self, ones: Values, others: Values) -> Values:
        return np.log(self._squares(ones, others) + self._noise)

    def _squares(self, ones: Values, others: Values) -> Values:
        return np.square(self._own[ones] - self._mirrored[others]).sum(1)


def seam_costs(shapes: Points, colours: Values, is_flat: Values) -> Values:
    """The table for `Puzzle.from_costs`, from each side's levelled points and its colours."""
    count = len(shapes)
    table = np.ones((count, count), np.float32)
    if len({*np.flatnonzero(~is_flat) // 4}) < 2:
        return table
    mirrors = -shapes[:, ::-1]
    tints = colours.reshape(count, -1, 2, 3).mean(2)
    points = _Measure(shapes.view(float), mirrors.copy().view(float), _LEAST_NOISE[0])
    colour = _Measure(tints.reshape(count, -1), tints[:, ::-1].reshape(count, -1), _LEAST_NOISE[1])

    ones, others = _shortlist(points, colour, is_flat, 4)
    costs = points.pairs(ones, others) + 0.3 * colour.pairs(ones, others)
    plain = _plain_seams(ones, others, costs, count)
    for measure in (points, colour):
        measure.learn(*_both_ways(ones[plain], others[plain]))

    ones, others = _shortlist(points, colour, is_flat, _SHORTLIST)
    gaps = np.concatenate([gap(shapes[a], mirrors[b]) for a, b in _in_bands(ones, others)])
    measures = np.stack([points.pairs(ones, others), gaps, colour.pairs(ones, others)], 1)
    plain = _plain_seams(ones, others, measures[:, 0], count)
    measures[:, 1] = np.log(gaps + _NOISE_SHARE * np.median(gaps[plain]) + _LEAST_NOISE[0])
    tries = (_against_rivals(ones, others, measures @ weights, count) for weights in _WEIGHTS)
    costs = max(tries, key=lambda costs: _agreement(_best_mates(ones, others, costs, count)))
    costs -= costs.min()
    table *= np.percentile(costs, 99) or 1
    table[ones, others] = table[others, ones] = np.minimum(costs, table[0, 0])
    return table


def _shortlist(
    points: _Measure, colour: _Measure, is_flat: Values, most: int
) -> tuple[Values, Values]:
    """Each side's likeliest mates, as pairs with the lower side first."""
    count, most = len(is_flat), min(most, len(is_flat) - 1)
    found = []
    for start in range(0, count, _BAND):
        rows = np.arange(start, min(start + _BAND, count))[:, None]
        costs = points.band(slice(start, start + _BAND))
        costs += 0.5 * colour.band(slice(start, start + _BAND))
        costs[:, is_flat] = np.inf
        np.put_along_axis(costs, rows // 4 * 4 + np.arange(4), np.inf, 1)
        mates = np.argpartition(costs, most, axis=1)[:, :most]
        is_kept = np.isfinite(np.take_along_axis(costs, mates, 1)) & ~is_flat[rows]
        found.append((np.minimum(rows, mates) * count + np.maximum(rows, mates))[is_kept])
    return np.divmod(np.unique(np.concatenate(found)), count)


def _in_bands(ones: Values, others: Values) -> list[tuple[Values, Values]]:
    return [(ones[at : at + _BAND], others[at : at + _BAND]) for at in range(0, len(ones), _BAND)]


def _both_ways(ones: Values, others: Values) -> tuple[Values, Values]:
    return np.concatenate([ones, others]), np.concatenate([others, ones])


def gap(sides: Points, mates: Points) -> Values:
    """How uneven the gap between each pair of sides is, once one is moved to fit the other best.

    It is measured across the gap, so points may slip along it. The cut may have any even width.
    """
    sides, mates = sides.astype(np.complex64), mates.astype(np.complex64)
    length, first = sides.shape[1], np.arange(len(sides))[:, None] * sides.shape[1]
    own_normals, normals = curves.outward(sides)[:, 1:-1], curves.outward(mates).ravel()
    sides, nearest = sides[:, 1:-1], np.arange(1, length - 1)
    step = abs(np.diff(mates)).mean(1, keepdims=True)
    for _ in range(2):
        for _ in range(2):  # slide along the mate, to the point that is opposite
            along = (
                (sides - mates.ravel()[first + nearest]) / (1j * normals[first + nearest])
            ).real
            nearest = np.clip(
                nearest + np.rint(along / step).clip(-_SLIP, _SLIP).astype(int), 0, length - 1
            )
        across = curves.unit(own_normals + normals[first + nearest])
        widths = ((mates.ravel()[first + nearest] - sides) * across.conj()).real[..., None]
        turning = (sides.conj() * across).imag / 30
        effects = np.stack([across.real, across.imag, turning, np.ones_like(turning)], 1)
        stiffness = effects @ effects.swapaxes(1, 2) + np.eye(4, dtype=np.float32) / 2
        motion = np.linalg.solve(stiffness, effects @ widths)
        mates = (mates - motion[:, 0] - 1j * motion[:, 1]) * np.exp(-1j * motion[:, 2] / 30)
    return np.square(widths - effects.swapaxes(1, 2) @ motion).mean((1, 2))


def _ranked(ones: Values, others: Values, costs: Values, count: int) -> tuple[Values, Values]:
    """The pairs' places, both ways, by side and then by cost; and where each side's begin."""
    sides = np.concatenate([ones, others])
    order = np.argsort(sides + (np.tile(costs, 2) - costs.min()) / (1 + np.ptp(costs)))
    return order, np.searchsorted(sides[order], np.arange(count + 1))


def _against_rivals(ones: Values, others: Values, costs: Values, count: int) -> Values:
    """A side that is worn, or in an odd light, is far from all its mates. That is made up for."""
    order, starts = _ranked(ones, others, costs, count)
    runners_up = np.minimum(starts[:-1, None] + np.arange(1, 4), starts[1:, None] - 1)
    usual = costs[order[runners_up] % len(costs)].mean(1)
    return costs - 0.3 * (usual[ones] + usual[others])


def _best_mates(ones: Values, others: Values, costs: Values, count: int) -> Values:
    """Each side's cheapest mate, or itself if it has none."""
    order, starts = _ranked(ones, others, costs, count)
    mates = np.concatenate([others, ones])[order[np.minimum(starts[:-1], len(order) - 1)]]
    return np.where(np.diff(starts) > 0, mates, np.arange(count))


def _plain_seams(ones: Values, others: Values, costs: Values, count: int) -> Values:
    """Which pairs are the cheapest of those whose sides choose each other."""
    best = _best_mates(ones, others, costs, count)
    is_mutual = (best[ones] == others) & (best[others] == ones) | (costs == costs.min())
    return is_mutual & (costs <= np.percentile(costs[is_mutual], _PLAIN_SHARE))


def _agreement(best: Values) -> float:
    """How many sides choose each other, and how many lead round a square of four pieces."""
    sides = here = np.arange(len(best))
    has_mate = best != sides
    for _ in range(4):
        has_mate &= best[here] != here
        here = best[here] // 4 * 4 + (best[here] - 1) % 4
    return float(
        (has_mate & (here == sides)).sum() + ((best[best] == sides) & (best != sides)).sum()
    )
