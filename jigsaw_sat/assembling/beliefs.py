"""Loopy belief propagation over seams and 2x2 blocks: which seams are true, on all the evidence.

A wrong seam may fit well, but it seldom lies in a block of four pieces at both of its ends. So each
candidate seam and each candidate block is a binary variable, under two kinds of constraint:

- an edge lies in one seam at most;
- each end of a chosen seam lies in one block at most, and a block needs all four of its seams.

A block earns the bonus of a seam that is no free choice.
 The beliefs rank the seams well, but they are far too confident.

A side is an edge as its piece lies. If pieces may be flipped, the mirror image of each is a further
piece, with sides of its own. A directed seam leads from one side to another.
"""

import numpy as np

from jigsaw_sat.assembling.evidence import Evidence, Floats, Indices, Mask, around
from jigsaw_sat.assembling.layout import Layout, seams
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import FLIPPED

_CERTAIN = 30.0  # log odds; the exponential of twice as much still fits a float
_WORST_JUNCTION = 3.5  # times the noise: a block whose angles are further out is no candidate
_ROUNDED = 1 + 1e-14  # keeps a sum positive when its largest term is taken off
_SETTLED = 0.005  # the messages end when no seam's probability changes by more


def believed_seams(evidence: Evidence, parts: list[Layout]) -> list[list[int]]:
    """Return the likely seams between the open edges of these parts and of all other pieces.

    Each has its two edges, and 1 if just one of its pieces is flipped. The likeliest is first.
    """
    laid = [(*it, (p[a][1] ^ p[b][1]) >= FLIPPED) for p in parts for a, b, *it in seams(p)]
    known, edges = np.array(laid, int).reshape(-1, 3).T, evidence.edges
    pairs = _candidates(evidence, np.setdiff1d(edges, known[:2]))
    can_flip = FLIPPED in evidence.moves
    found = np.hstack([np.r_[pairs, [np.full_like(pairs[0], it)]] for it in range(1 + can_flip)])
    weights = evidence.weights(*found[:2])
    priors = np.r_[tuning.SHARPNESS * (weights - evidence.bonus), [_CERTAIN] * len(laid)]
    sides, is_mixed = np.split(np.c_[found, known], [2])
    is_flat, angles = evidence.is_flat, np.array(evidence.extra.angles)
    if can_flip:  # each seam, and then its mirror image
        mirrored = edges // 4 * 4 + -edges % 4
        images = len(edges) + mirrored[sides]
        sides[1], images[1] = np.where(is_mixed, (images[1], sides[1]), (sides[1], images[1]))
        sides, priors = np.c_[sides, images], np.tile(priors, 2)
        is_flat = np.r_[is_flat, is_flat[mirrored]]
        angles = np.r_[angles, angles[around(mirrored, 1)[: len(angles)]]]
    odds = _propagated(sides, priors, is_flat, angles, evidence.bonus)[: len(weights)]
    best = np.lexsort((evidence.costs[*found[:2]], -weights, -odds.clip(None, tuning.SURE_MARGIN)))
    return [*found[:, best[odds[best] > tuning.LEAST_BELIEF]].T.tolist()]


def _candidates(evidence: Evidence, edges: Indices) -> Indices:
    """Return the seams among these edges that are not far behind a rival, as [2, seam]."""
    mates, ones, least = evidence.mates(edges), edges[:, None], np.zeros(len(evidence.edges))
    weights = evidence.weights(ones, mates)
    least[edges] = (weights.max(1, initial=0) - tuning.REACH).clip(tuning.WORST_SEAM)
    keys = np.minimum(ones, mates) * len(least) + np.maximum(ones, mates)
    is_kept = weights > np.maximum(least[ones], least[mates])
    return np.stack(np.divmod(np.unique(keys[is_kept]), len(least)))


def _propagated(
    sides: Indices, priors: Floats, is_flat: Mask, angles: Floats, bonus: float
) -> Floats:
    """Return the log odds of the seams between these `sides`, [2, seam], after the messages.

    `is_flat` and `angles` have an item for each side, though there may be no angles.
    """
    sources, targets = sides.ravel(), sides[::-1].ravel()
    blocks = _blocks(sources, targets, np.tile(priors, 2))
    bonuses: Floats = np.full(blocks.shape[1], bonus, np.float32)
    if len(angles):  # the four corners at a junction make a full turn, but for Student's t(4)
        errors = abs(angles[targets[blocks]].sum(0)) / tuning.JUNCTION_NOISE
        by_chance = max(1, 2 * angles.std() / tuning.JUNCTION_NOISE)
        bonuses += np.log(by_chance) - 2.5 * np.log1p(errors**2 / 4)
        blocks, bonuses = blocks[:, errors < _WORST_JUNCTION], bonuses[errors < _WORST_JUNCTION]
    on_frame = is_flat[around(targets, -1)] & is_flat[around(sources, 1)]

    # The messages to each directed seam from its source and from its end, and those to the blocks.
    from_side, from_end = np.zeros((2, len(sources)))
    to_block: Floats = np.zeros(blocks.shape, np.float32)

    def beliefs() -> Floats:
        return np.asarray(priors + (from_side + from_end).reshape(2, -1).sum(0))

    def odds_of(logs: Floats) -> Floats:
        return np.asarray(np.exp(logs.clip(-2 * _CERTAIN, 2 * _CERTAIN)))

    for step in range(tuning.MESSAGE_ROUNDS):
        check_time()
        before = beliefs()
        odds = odds_of(np.tile(before, 2) - from_side)
        rivals = np.bincount(sources, odds)[sources] * _ROUNDED - odds
        from_side -= tuning.DAMPING * (np.log(rivals + np.exp(tuning.UNMATED)) + from_side)

        absent = odds_of(from_end - np.tile(beliefs(), 2))
        without = bonuses + to_block.sum(0) - to_block  # a block's belief, but for one seam's part
        odds = odds_of(without)
        totals = 1 + np.bincount(blocks.ravel(), odds.ravel(), len(sources))
        rivals = (absent + totals * _ROUNDED)[blocks] - odds
        to_block -= tuning.DAMPING * (np.log(rivals).astype(np.float32) + to_block)
        from_end += tuning.DAMPING * (np.where(on_frame, 0, np.log(totals)) - from_end)
        if step % 4 == 3 and step > 4:  # the first messages say little
            alive = without.max(0) > tuning.HOPELESS_BLOCK
            blocks, bonuses, to_block = blocks[:, alive], bonuses[alive], to_block[:, alive]
            if abs(np.tanh(beliefs() / 2) - np.tanh(before / 2)).max(initial=0) < 2 * _SETTLED:
                break
    return beliefs()


def _blocks(sources: Indices, targets: Indices, priors: Floats) -> Indices:
    """Return the cycles of four directed seams round one junction, as [4, block].

    Each is two paths of two seams. If there would be too many, the weakest seams are left out.
    """
    count, following = targets.max(initial=0) + 4, around(targets, -1)
    used = np.argsort(sources, kind="stable")
    while True:
        check_time()
        if paths := _matches(following[used], sources[used], tuning.MOST_PATHS):
            first, second = used[paths[0]], used[paths[1]]
            a, b, c = sources[first] // 4, targets[first] // 4, targets[second] // 4
            out, back = np.flatnonzero(a < np.minimum(b, c)), np.flatnonzero(c < np.minimum(a, b))
            keys = sources[first[out]] * count + following[second[out]]
            others = following[second[back]] * count + sources[first[back]]
            out, back = out[np.argsort(keys)], back[np.argsort(others)]
            if cycles := _matches(np.sort(keys), np.sort(others), tuning.MOST_BLOCKS):
                out, back = out[cycles[0]], back[cycles[1]]
                found = np.stack([first[out], second[out], first[back], second[back]])
                return found[:, b[out] != b[back]]
        weakest = np.argsort(priors[used], kind="stable")[: len(used) // 5 + 1]
        used = np.delete(used, weakest)


def _matches(keys: Indices, ascending: Indices, most: int) -> tuple[Indices, Indices] | None:
    """Return the indices of all pairs of equal items in two arrays, or None if over `most`."""
    starts = np.searchsorted(ascending, keys)
    counts = np.searchsorted(ascending, keys, "right") - starts
    if counts.sum() > most:
        return None
    ones = np.repeat(np.arange(len(keys)), counts)
    return ones, np.arange(len(ones)) + (starts - np.cumsum(counts) + counts)[ones]
