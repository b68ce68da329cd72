"""Which pieces of a layout can be relied on.

A piece is sure if no other would suit its place about as well, and if it belongs to a part that
holds together: one that no cut can split along seams that are all weak. Parts grow from squares of
four pieces, since a wrong seam seldom closes a square.

An edge whose true mate is absent still has a best one, which may lead by chance. So the fewer of
the edges have found a mate, the longer a lead must be.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import chain, product
from statistics import fmean

from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.layout import Layout, Pose, beside, edge_of, facing_edges, seams, span
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time, timed
from jigsaw_sat.support.geometry import SIDES, SOURCE_SIDES, Cell

# The weight of each seam, by its upper or left cell and then the other.
Weights = dict[tuple[Cell, Cell], float]


def sure_parts(
    evidence: Evidence, layouts: list[Layout], pinned: Collection[Cell] = ()
) -> list[Layout]:
    """The sure pieces, in parts that hold together, each as it lies in its layout.

    The cells `pinned` of the first layout are one part, which comes first. Then come the largest.
    """
    judge = _Judge(evidence, layouts)
    found = [judge.parts(it, pinned if it is layouts[0] else ()) for it in layouts]
    held = found[0][: bool(pinned)]
    others = [part for parts in found for part in parts][len(held) :]
    return held + sorted(others, key=len, reverse=True)


def likely_shares(evidence: Evidence, board: Layout) -> tuple[float, float]:
    """The share of the seams that beat chance: on the whole board, and in its weakest line."""
    lines: dict[tuple[int, int], list[bool]] = defaultdict(list)
    for a, b, one, other in seams(board):
        lines[(0, a[0]) if a[1] == b[1] else (1, a[1])].append(evidence.weight(one, other) > 0)
    if not lines:
        return 1, 1
    return fmean(chain(*lines.values())), min(map(fmean, lines.values()))


class _Judge:
    def __init__(self, evidence: Evidence, layouts: list[Layout]) -> None:
        self._evidence = evidence
        self._homes = {pose[0]: (it, cell) for it in layouts for cell, pose in it.items()}
        self._fits = {
            piece: sum(evidence.weights(layout[cell], facing_edges(layout, cell)))
            for piece, (layout, cell) in self._homes.items()
        }
        costs = sorted(cost for layout in layouts for cost in self._likely_costs(layout))
        self._usual_cost = costs[int(tuning.USUAL_COST * len(costs))] if costs else math.inf
        unmated = max(0, 4 * evidence.pieces - len(evidence.flats) - 2 * len(costs))
        mated = max(0, 2 * len(costs) - tuning.FALSE_MATE_SHARE * unmated)
        # The prior log-odds against each seam, which grow with the share of absent mates.
        self._prior = max(0, tuning.BEST_PRIOR - math.log((mated + 1) / (unmated + 1)))
        self._is_full = len(layouts[0]) == evidence.pieces == math.prod(span(layouts[0]))
        self._prior *= not self._is_full  # on a full board, no mate is absent

    def _likely_costs(self, layout: Layout) -> list[float]:
        """The costs of the seams that lead their rivals, or lie between two squares."""
        evidence, squared = self._evidence, Counter(chain(*_squares(layout)))
        return [
            evidence.cost(*edges)
            for a, b, *edges in seams(layout)
            if squared[a, b] > 1 or evidence.weight(*edges) > evidence.bonus + tuning.RIVAL_MARGIN
        ]

    def _trusted_weight(self, one: int, other: int) -> float:
        """A seam's weight, less what may be chance where many mates are absent."""
        excess = (
            max(0, self._evidence.cost(one, other) - self._usual_cost) / self._evidence.temperature
        )
        unusual = tuning.UNUSUAL_COST * min(self._prior, 1) * excess
        penalty = tuning.SEAM_PRIOR * self._prior + unusual
        return self._evidence.weight(one, other) - (penalty if self._prior else 0)

    def parts(self, layout: Layout, pinned: Collection[Cell]) -> list[Layout]:
        """The parts of two pieces or more. That of the pinned cells comes first."""
        if len(layout) == 1:
            return [layout] if pinned else []
        evidence = self._evidence
        unrivalled = {
            cell: pose
            for cell, pose in timed(layout.items(), 64)
            if cell in pinned
            or not (self._has_rival(layout, cell) or self._is_stopgap(layout, cell))
        }
        weights = {(a, b): self._trusted_weight(*edges) for a, b, *edges in seams(unrivalled)}
        squares, leading = list(_squares(unrivalled)), evidence.bonus + tuning.RIVAL_MARGIN
        for cut in (square[at : at + 2] for square in squares for at in (0, 2)):
            is_weak = max(weights[cut[0]], weights[cut[1]]) < leading
            if is_weak and self._has_rival_pair(layout, *cut):
                weights |= {seam: min(weights[seam], 0) for seam in cut}

        part_of = {cell: [cell] for cell in unrivalled}
        for cell in pinned:
            _unite(part_of, next(iter(pinned)), cell)
        least = evidence.bonus + tuning.SQUARE_ODDS
        for square in squares:
            if sum(sorted(weights[seam] for seam in square)[:2]) > least:
                for seam in square:
                    _unite(part_of, *seam)
        least = evidence.bonus + tuning.SURE_ODDS + tuning.LONE_PRIOR * self._prior
        while strong := _strong_contacts(weights, part_of, least):
            for seam in strong:
                _unite(part_of, *seam)
        parts = (part for cell, part in part_of.items() if part[0] == cell)
        kept = [part for part in parts if len(part) > 1 or part[0] in pinned]
        kept.sort(key=lambda part: not any(cell in pinned for cell in part))
        return [{cell: layout[cell] for cell in part} for part in kept]

    def _has_rival(self, layout: Layout, cell: Cell) -> bool:
        """Whether another piece, or move, would suit the cell as well, and is no better off now."""
        evidence, pose, facing = self._evidence, layout[cell], facing_edges(layout, cell)
        # A rival that is nearly as good on all the seams is nearly as good on one of them.
        rivals = set()
        for (side, edge), own in zip(facing.items(), evidence.weights(pose, facing), strict=True):
            for weight, mate in evidence.ranked(edge):
                if weight <= own - tuning.RIVAL_MARGIN / len(facing):
                    break
                rivals |= {(mate // 4, move) for move in evidence.moves_showing(mate, side)}
        least = self._fits[pose[0]] - tuning.RIVAL_MARGIN
        return any(
            (fit := sum(evidence.weights(rival, facing))) > least
            and (rival[0] == pose[0] or self._fits.get(rival[0], 0) < fit + tuning.HOME_MARGIN)
            for rival in rivals - {pose}
        )

    def _is_stopgap(self, layout: Layout, cell: Cell) -> bool:
        """Whether a piece may stand in for an absent one: it has an open side, and a weak seam."""
        evidence, pose, facing = self._evidence, layout[cell], facing_edges(layout, cell)
        is_open = not self._is_full and any(
            edge_of(pose, s) not in evidence.flats for s in SIDES if s not in facing
        )
        others = sorted(evidence.weights(pose, facing))[:-1]
        return is_open and sum(it - evidence.bonus for it in others) < tuning.STOPGAP_ODDS

    def _has_rival_pair(
        self, layout: Layout, one: tuple[Cell, Cell], two: tuple[Cell, Cell]
    ) -> bool:
        """Whether two neighbours elsewhere would suit these two parallel seams as well.

        Where a die repeats, a whole row of wrong seams can each fit far better than chance.
        """
        evidence, side = self._evidence, 1 if one[0][0] == one[1][0] else 2
        ones = edge_of(layout[one[0]], side), edge_of(layout[one[1]], side ^ 2)
        twos = edge_of(layout[two[0]], side), edge_of(layout[two[1]], side ^ 2)
        weights = evidence.weight(*ones), evidence.weight(*twos)
        # Seen from the one end, the second seam lies to the right, and from the other to the left.
        for end, hand in enumerate((-1, 1) if side == 1 else (1, -1)):
            for weight, mate in evidence.ranked(ones[end]):
                if weight < weights[0] - tuning.HOME_MARGIN:
                    break
                if mate == ones[1 - end] or not (found := self._next_along(mate, hand)):
                    continue
                fit = weight + evidence.weight(twos[end], found[0])
                if fit > max(sum(weights) - tuning.RIVAL_MARGIN, found[1] - tuning.HOME_MARGIN):
                    return True
        return False

    def _next_along(self, edge: int, hand: int) -> tuple[int, float] | None:
        """The edge that continues this one on the next piece, and the weight of their two seams."""
        if not (home := self._homes.get(edge // 4)):
            return None
        layout, cell = home
        side = SOURCE_SIDES[layout[cell][1]].index(edge % 4)
        if (other := beside(cell, (side + hand) % 4)) not in layout:
            return None
        weight = sum(
            self._evidence.weight(edge_of(layout[it], side), edge_of(mate, side ^ 2))
            for it in (cell, other)
            if (mate := layout.get(beside(it, side)))
        )
        return edge_of(layout[other], side), weight


def _squares(layout: Layout) -> Iterator[list[tuple[Cell, Cell]]]:
    """The four seams inside each square of four pieces: two parallel ones, and then the others."""
    for a in layout:
        b, c, d = (a[0], a[1] + 1), (a[0] + 1, a[1]), (a[0] + 1, a[1] + 1)
        if b in layout and c in layout and d in layout:
            yield [(a, b), (c, d), (a, c), (b, d)]


def _unite(part_of: dict[Cell, list[Cell]], one: Cell, other: Cell) -> None:
    smaller, larger = sorted((part_of[one], part_of[other]), key=len)
    if smaller is not larger:
        larger += smaller
        part_of.update(dict.fromkeys(smaller, larger))


def _strong_contacts(
    weights: Weights, part_of: dict[Cell, list[Cell]], least: float
) -> list[tuple[Cell, Cell]]:
    """Pairs of parts, each by one of its cells, whose seams with each other weigh so much."""
    check_time()
    totals: dict[tuple[Cell, Cell], float] = defaultdict(float)
    for seam, weight in weights.items():
        one, other = sorted(part_of[cell][0] for cell in seam)
        if one != other:
            totals[one, other] += weight
    strong, taken = [], set[Cell]()
    for pair, total in sorted(totals.items(), key=lambda it: -it[1]):
        # A part's other contacts are weighed again once it has grown, unless it is far the larger.
        smaller = min(pair, key=lambda cell: len(part_of[cell]))
        if total > least and taken.isdisjoint(pair):
            strong.append(pair)
            taken.update(pair if max(len(part_of[it]) for it in pair) < 8 else [smaller])
    return strong


def by_elimination(evidence: Evidence, board: Layout, sure: Layout) -> Layout:
    """The sure part of a full board, with each further piece that could lie nowhere else."""
    sure, has_grown = dict(sure), True
    while has_grown:
        has_grown = False
        left = {pose[0]: cell for cell, pose in board.items() if cell not in sure}
        for piece, cell in list(left.items()):
            if _is_forced(evidence, board, sure, cell, left):
                sure[cell], has_grown = board[cell], True
                del left[piece]
    return sure


def _is_forced(
    evidence: Evidence, board: Layout, sure: Layout, cell: Cell, left: dict[int, Cell]
) -> bool:
    """Whether the piece suits its sure neighbours, and every exchange with one `left` loses."""
    check_time()

    def fit(pose: Pose, at: Cell) -> float:
        outside = (side for side in SIDES if beside(at, side) not in board)
        unflat = sum(edge_of(pose, side) not in evidence.flats for side in outside)
        total = sum(evidence.weights(pose, facing_edges(sure, at)))
        return total + tuning.WORST_SEAM * unflat * bool(evidence.flats)

    pose, facing = board[cell], facing_edges(sure, cell)
    own = fit(pose, cell)
    if not facing or own < tuning.FORCED_ODDS * math.log(len(left)):
        return False
    is_few = len(left) <= tuning.FEW_LEFT
    for rival in product(left, evidence.moves) if is_few else evidence.likely_poses(facing):
        if rival == pose or (home := left.get(rival[0])) is None:
            continue
        lead = own - fit(rival, cell)
        if lead < tuning.FORCED_MARGIN and home != cell:
            in_exchange = max(fit((pose[0], move), home) for move in evidence.moves)
            lead += max(0, fit(board[home], home) - in_exchange)
        if not lead >= tuning.FORCED_MARGIN:
            return False
    return True
