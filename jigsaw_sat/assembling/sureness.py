"""Which pieces of a layout can be relied on.

A piece is sure if no other would suit its place about as well, and if it belongs to a part that
holds together: one that no cut can split along seams that are all weak. Parts grow from squares of
four pieces, since a wrong seam seldom closes a square.
"""

import math
from collections import Counter

from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.layout import Layout, edge_of, facing_edges, seams, span
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import SIDES, Cell

# The weight of each seam, by its upper or left cell and then the other.
Weights = dict[tuple[Cell, Cell], float]


def sure_parts(evidence: Evidence, layouts: list[Layout]) -> list[Layout]:
    """The sure pieces, in parts that hold together, each as it lies in its layout.

    No two parts touch, so every seam between two sure pieces can be relied on.
    """
    fits = {
        lie[0]: sum(evidence.weights(lie, facing_edges(layout, cell)))
        for layout in layouts
        for cell, lie in layout.items()
    }
    found = []
    for layout in layouts:
        is_full = len(layout) == evidence.pieces == math.prod(span(layout))
        unrivalled = {
            cell: lie
            for cell, lie in timed(layout.items(), 64)
            if not _has_rival(evidence, layout, cell, fits)
            and (is_full or not _is_stopgap(evidence, layout, cell))
        }
        found += _parts(evidence, unrivalled, is_full)
    if sum(map(len, found)) < tuning.CHANCE_SHARE * evidence.pieces:
        found = [part for part in found if len(part) > tuning.CHANCE_PART]
    return sorted(found, key=len, reverse=True)


def _has_rival(evidence: Evidence, layout: Layout, cell: Cell, fits: dict[int, float]) -> bool:
    """Whether another piece, or turn, would suit the cell as well, and is no better off now."""
    lie, facing = layout[cell], facing_edges(layout, cell)
    weights = evidence.weights(lie, facing)
    if min(weights, default=0) > evidence.bonus + tuning.RIVAL_MARGIN:
        return False  # it leads on every seam
    least = fits[lie[0]] - tuning.RIVAL_MARGIN
    return any(
        (fit := sum(evidence.weights(rival, facing))) > least
        and (rival[0] == lie[0] or fits.get(rival[0], 0) < fit + tuning.HOME_MARGIN)
        for rival in evidence.likely_lies(facing) - {lie}
    )


def _is_stopgap(evidence: Evidence, layout: Layout, cell: Cell) -> bool:
    """Whether it may only stand in for an absent piece: it has an open side, and one good seam."""
    lie, facing = layout[cell], facing_edges(layout, cell)
    is_open = any(edge_of(lie, side) not in evidence.flats for side in SIDES if side not in facing)
    weights = sorted(evidence.weights(lie, facing))
    return is_open and sum(weight - evidence.bonus for weight in weights[:-1]) < tuning.STOPGAP_ODDS


def _parts(evidence: Evidence, layout: Layout, is_full: bool) -> list[Layout]:
    weights = {(a, b): evidence.weight(one, other) for a, b, one, other in seams(layout)}
    part_of = {cell: [cell] for cell in layout}

    def unite(one: Cell, other: Cell) -> None:
        smaller, larger = sorted((part_of[one], part_of[other]), key=len)
        if smaller is not larger:
            larger += smaller
            part_of.update(dict.fromkeys(smaller, larger))

    for a in layout:
        b, c, d = (a[0], a[1] + 1), (a[0] + 1, a[1]), (a[0] + 1, a[1] + 1)
        square = [weights.get(seam) for seam in ((a, b), (c, d), (a, c), (b, d))]
        if None not in square:
            weakest_cut = sum(sorted(weight or 0 for weight in square)[:2])
            if weakest_cut - evidence.bonus > tuning.SQUARE_ODDS:
                for other in (b, c, d):
                    unite(a, other)

    def unite_above(odds: float) -> None:
        while strong := _strong_contacts(weights, part_of, evidence.bonus + odds):
            for one, other in strong:
                unite(one, other)

    unite_above(tuning.SURE_ODDS)
    if is_full and max(map(len, part_of.values()), default=0) > tuning.BULK_SHARE * evidence.pieces:
        unite_above(0)  # the last few pieces have nowhere else to go

    # Where two parts touch, the seam is in doubt, so the smaller gives up its piece there.
    touching = (seam for seam in weights if part_of[seam[0]] is not part_of[seam[1]])
    doubted = {min(seam, key=lambda cell: len(part_of[cell])) for seam in touching}
    kept = {cell for seam in weights if doubted.isdisjoint(seam) for cell in seam}
    parts = (part for cell, part in part_of.items() if part[0] == cell)
    found = ({cell: layout[cell] for cell in part if cell in kept} for part in parts)
    return [part for part in found if part]


def _strong_contacts(
    weights: Weights, part_of: dict[Cell, list[Cell]], least: float
) -> list[tuple[Cell, Cell]]:
    """Pairs of parts, each by one of its cells, whose seams with each other weigh so much."""
    totals: Counter[tuple[Cell, Cell]] = Counter()
    for seam, weight in weights.items():
        one, other = sorted(part_of[cell][0] for cell in seam)
        if one != other:
            totals[one, other] += weight  # type: ignore[assignment]
    strong, taken = [], set[Cell]()
    for pair, total in totals.most_common():
        # A part's other contacts are weighed again once it has grown, unless it is far the larger.
        smaller = min(pair, key=lambda cell: len(part_of[cell]))
        if total > least and taken.isdisjoint(pair):
            strong.append(pair)
            taken.update(pair if max(len(part_of[it]) for it in pair) < 8 else [smaller])
    return strong
