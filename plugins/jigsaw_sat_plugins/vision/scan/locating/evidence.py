"""Combining the evidence of the lid and of the seams: each improves the other's guesses."""

from typing import NamedTuple

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.comparison.cardboard import Cardboard
from jigsaw_sat_plugins.vision.scan.curves import Floats, Points
from jigsaw_sat_plugins.vision.scan.locating.homography import CLEAR_LEAD, SEVERAL
from jigsaw_sat_plugins.vision.scan.locating.patches import Lid
from jigsaw_sat_plugins.vision.scan.locating.template_match import CHANCE_COST, Places

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

# A place that costs so much more is e times less likely: with few witnesses, and with several.
_TEMPERATURES = (0.085, 0.075)
_HIDDEN = 0.75  # above the usual cost of a right place, a label or glare may hide the true one
_SURE = 0.97  # the chance above which a place is sure
_GROUP_MERIT = 4.0  # the log odds by which a group's place must lead
_CONSENSUS = 0.25  # and the share of all its pieces' log odds, since many give some by chance
_NEAR, _DRIFT = 0.33, 0.05  # widths that a piece may stray, and more per width across its group
_MATED = 3  # places of each piece that say something of its seams
_GAIN, _LOSS = 3.0, 4.0  # the most that the lid changes a seam's log odds, up and down
_USUAL_PERCENTILE = 70  # of the best costs that lead clearly: the usual cost of a right place
_UNLISTED = 3  # the places that are not listed count as so many times the worst that is
_CLAIM_POWER, _CLAIM_REACH = 4, 0.6  # a chance to this power claims places within so many widths
_CLAIM_MARGIN = 0.3  # a piece whose place costs so much less than its rival's keeps its claim
_NEGLIGIBLE = 0.02  # a chance below this says nothing of seams, and none is taken to be less
_SURE_IF_AGREED = 0.6  # the chance at which a doubtful piece is sure if its group agrees
_OTHERS = 4  # further places of a piece that is not sure
_AGREED = 1.3  # times _NEAR: a piece's own place agrees with its group's within this
_OVERRULING = 8  # pieces: a larger group is sure even against a piece's own sure place
# One unit of log odds, in cost: about so many sides are sampled, the gap from the second to this
# mate spans so many units, and the last is used if there is no gap.
_SAMPLED, _LAST_MATE, _SPANNED, _DEFAULT_UNIT = 500, 8, 2.4, 0.1
_HYPOTHESES = 40  # the likeliest places of a group's pieces each give one pose of the group
_INLIER = 0.4  # the log odds with which a piece must support its group's pose, to be fitted
_HOMOGRAPHY_POINTS = 20  # pieces: with fewer, only an affine transform is fitted
_ANCHORS = 2 * 1j ** np.arange(4)  # widths: these keep a few points from stretching the group


class Spot(NamedTuple):
    """Where one piece lies on the rectified lid."""

    where: complex
    turns: int  # quarter turns clockwise, from having its first side on top
    is_sure: bool = False
    others: tuple["Spot", ...] = ()  # the next likeliest, if it is not sure

    def sides_of(self, piece: Cardboard) -> Points:
        """Return the piece's sides as they lie at this spot on the lid, as [side, point]."""
        return self.where + piece.upright * 1j**self.turns


class Member(NamedTuple):
    """A piece as it lies in its group."""

    piece: int
    where: complex  # in widths
    turns: int
    is_sure: bool


def chances_of(places: Places, lid: Lid) -> Floats:
    """Return the probability of each of the pieces' places, as [piece, choice].

    It is a softmax of the costs, which leaves some chance for a place that is not listed. Two
    pieces that want one place share it.
    """
    best, temperature = places.costs[:, 0], _TEMPERATURES[lid.witnesses >= SEVERAL]
    is_clear = places.leads >= min(CLEAR_LEAD, places.leads.max())
    usual = float(np.percentile(best[is_clear], _USUAL_PERCENTILE))
    odds = np.exp((best[:, None] - places.costs) / temperature)
    hidden_cost = (
        usual + _HIDDEN if is_clear.sum() >= SEVERAL else min(usual + _HIDDEN, CHANCE_COST)
    )
    hidden = np.exp((best - hidden_cost) / temperature)
    unlisted = _UNLISTED * np.where(odds > 0, odds, 1).min(1) + hidden
    chances = odds / (odds.sum(1) + unlisted)[:, None]
    claims = chances[:, 0] ** _CLAIM_POWER
    for piece, own in enumerate(places.where):
        rivals = (abs(own[:, None] - places.where[:, 0]) < _CLAIM_REACH) * claims
        rivals[:, piece] = 0
        odds[piece] *= np.maximum(1 - rivals.max(1), _NEGLIGIBLE)
        is_contested = best[piece] > best[rivals[0].argmax()] - _CLAIM_MARGIN
        unlisted[piece] += rivals[0].max() ** 2 * is_contested
    return np.asarray(odds / (odds.sum(1) + unlisted)[:, None])


def costs_with_lid(costs: Floats, middles: Points, places: Places, chances: Floats) -> Floats:
    """Return the seams' costs, made lower for sides that meet on the lid and higher for the others.

    `middles` is [piece, side]: the middle between each side's corners, about the piece's own.
    """
    where, turns, chances = places.where[:, :_MATED], places.turns[:, :_MATED], chances[:, :_MATED]
    points = where[..., None] + middles[:, None] * 1j ** turns[..., None]
    piece, choice, side = (it.ravel() for it in np.indices(points.shape))
    facing = (side + turns[piece, choice]) % 4
    edges, chance = 4 * piece + side, chances[piece, choice]
    known = np.repeat(chances.sum(1), 4).astype(np.float32)
    odds = np.maximum(1 - np.outer(known, known), np.float32(np.exp(-_LOSS)))
    for direction in (1, 2):
        ones = np.flatnonzero((facing == direction) & (chance > _NEGLIGIBLE))
        others = np.flatnonzero((facing == direction ^ 2) & (chance > _NEGLIGIBLE))
        a, b = np.nonzero(abs(points.ravel()[ones, None] - points.ravel()[others]) < _NEAR)
        gains = np.exp(_GAIN) * chance[ones[a]] * chance[others[b]]
        np.add.at(odds, (edges[ones[a]], edges[others[b]]), gains)
        np.add.at(odds, (edges[others[b]], edges[ones[a]]), gains)
    # The gaps between a side's runners-up show how much cost makes one unit of log odds.
    ranked = np.sort(costs[:: 1 + len(costs) // _SAMPLED], 1)[:, :_LAST_MATE]
    unit = float(np.median(ranked[:, -1] - ranked[:, 1])) / _SPANNED or _DEFAULT_UNIT
    return np.asarray(
        costs + np.float32(unit) * (_GAIN + 1 - np.log(odds, out=odds).clip(None, _GAIN + 1))
    )


def spots_of(places: Places, chances: Floats, groups: list[list[Member]], lid: Lid) -> list[Spot]:
    """Return each piece's spot on the lid, from its own places or from where its group lies.

    None is sure on a lid that no piece has clearly shown, or outside its picture.
    """
    ranked = [
        [Spot(where[n], int(turns[n])) for n in np.argsort(-own)[: _OTHERS + 1] if own[n] or not n]
        for where, turns, own in zip(*places[:2], chances, strict=True)
    ]
    are_sure = (chances.max(1) > _SURE) & (lid.witnesses > 0)
    spots = [own[0]._replace(is_sure=bool(it)) for own, it in zip(ranked, are_sure, strict=True)]
    for group in groups if lid.witnesses else ():
        if not (joined := [it for it in group if it.is_sure]):
            continue
        transform, turns, is_clear = _group_transform(joined, places, chances)
        for it in group:
            own, where = spots[it.piece], complex(curves.projected(np.array(it.where), transform))
            spot = Spot(where, (it.turns + turns) % 4, it.is_sure and is_clear)
            if not is_clear:  # a guess, which keeps the group whole
                is_guessed = it.is_sure and not own.is_sure and lid.shows(np.array(where))
                spots[it.piece] = spot if is_guessed else own
            elif _agree(own, spot):
                is_sure = it.is_sure or chances[it.piece].max() > _SURE_IF_AGREED
                spots[it.piece] = own._replace(is_sure=bool(is_sure))
            elif not lid.shows(np.array(where)):
                spots[it.piece] = spot._replace(is_sure=False)
            elif not own.is_sure:
                spots[it.piece] = spot
            elif it.is_sure:  # the lid and the seams differ, and the seams are the better judge
                spots[it.piece] = spot._replace(is_sure=len(group) > _OVERRULING)
    rests = (
        [it for it in own if not _agree(it, at)] for own, at in zip(ranked, spots, strict=True)
    )
    return [
        spot if spot.is_sure else spot._replace(others=tuple(rest[:_OTHERS]))
        for spot, rest in zip(spots, rests, strict=True)
    ]


def _agree(one: Spot, other: Spot) -> bool:
    return one.turns == other.turns and abs(one.where - other.where) < _AGREED * _NEAR


def _group_transform(
    group: list[Member], places: Places, chances: Floats
) -> tuple[Floats, int, bool]:
    """Return the transform from a group's coordinates to the lid's, and its quarter turns.

    As in RANSAC, each likely place of a piece proposes a pose of the group, and the one with the
    most support is fitted. The last result is whether that pose clearly beats its rivals.
    """
    pieces, own, own_turns, _ = (np.array(it) for it in zip(*group, strict=True))
    where, chances = places.where[pieces], chances[pieces]
    odds = np.log1p(chances / (1 + _NEGLIGIBLE - chances))
    turns = (places.turns[pieces] - own_turns[:, None]) % 4
    poses = []  # for each pose of the group: what each piece's places say for it, and the turn
    for index in np.argsort(-odds, None)[:_HYPOTHESES]:
        piece, choice = divmod(index, odds.shape[1])
        arms = (own - own[piece])[:, None] * 1j ** turns[piece, choice]
        is_near = abs(where - where[piece, choice] - arms) < _NEAR + _DRIFT * abs(arms)
        poses.append((odds * is_near * (turns == turns[piece, choice]), int(turns[piece, choice])))
    support, turn = max(poses, key=lambda pose: pose[0].max(1).sum())
    rival = max((other * (support == 0)).max(1).sum() for other, _ in poses)
    lead = support.max(1).sum() - rival
    is_clear = bool(lead >= max(_GROUP_MERIT, _CONSENSUS * odds.max(1).sum()))
    is_held = support.max(1) >= min(_INLIER, support.max() / 2)
    points, held = own[is_held], where[range(len(where)), support.argmax(1)][is_held]
    is_many = len(points) >= _HOMOGRAPHY_POINTS
    if is_many and np.linalg.eigvalsh(np.cov(points.real, points.imag))[0] > 1:  # not one line
        transform = cv2.findHomography(curves.as_pairs(points), curves.as_pairs(held), cv2.LMEDS)[0]
        if transform is not None:
            return np.asarray(transform, float), turn, is_clear
    held = np.r_[held, held.mean() + _ANCHORS * 1j**turn]
    return curves.affine(np.r_[points, points.mean() + _ANCHORS], held), turn, is_clear
