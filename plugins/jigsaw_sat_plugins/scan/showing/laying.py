"""Where each piece lies in the finished picture, in hundredths of a piece's width."""

from collections import defaultdict
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.scan import curves
from jigsaw_sat_plugins.scan.curves import Points, Values
from jigsaw_sat_plugins.scan.locating.patches import Lid, upright
from jigsaw_sat_plugins.scan.locating.placing import Spot
from jigsaw_sat_plugins.scan.measuring.box import Cardboard

_ROUNDS = 60  # of nudging each piece towards its neighbours
_GAP = 60  # around each group


class Laid(NamedTuple):
    piece: Cardboard
    group: int | None  # from 1
    joined: js.Joined | None
    sides: Points  # [side, point]
    spot: Spot | None = None  # on the lid

    @property
    def matrix(self) -> Values:
        """The 3x3 way from its sheet's pixels to where it lies. It undoes any tilt too."""
        return curves.affine(self.piece.seen.ravel(), self.outline)

    @property
    def outline(self) -> Points:
        return self.sides.ravel()

    @property
    def middle(self) -> complex:
        return complex(self.sides[:, 0].mean())

    @property
    def degrees(self) -> float:
        seen = self.piece.seen - self.piece.seen.mean()
        return round(float(np.angle(np.vdot(seen, self.sides), deg=True)) % 360, 1) % 360

    @property
    def is_sure(self) -> bool:
        return bool(self.joined and self.joined.sure)

    @property
    def is_on_lid(self) -> bool:
        return bool(self.spot and self.spot.is_sure)


def laid_out(pieces: list[Cardboard], assembly: js.Assembly) -> list[Laid]:
    """Every piece, in the order given. The groups stand in rows, and the loose pieces come last."""
    seams = list(assembly.seams())
    groups = [
        _fitted(pieces, group, seams, number) for number, group in enumerate(assembly.groups, 1)
    ]
    numbers = [joined.number - 1 for group in assembly.groups for joined in group]
    loose = sorted(set(range(len(pieces))) - set(numbers))
    groups += [[Laid(pieces[n], None, None, pieces[n].sides / pieces[n].heading)] for n in loose]
    placed = dict(zip(numbers + loose, _shelved(groups), strict=True))
    return [placed[number] for number in range(len(pieces))]


def on_lid(pieces: list[Laid], lid: Lid, spots: list[Spot | None]) -> list[Laid]:
    """The pieces at their places on the straightened lid. Those with no sure one stand below it."""
    least, most = lid.corners()
    pieces = [laid._replace(spot=spot) for laid, spot in zip(pieces, spots, strict=True)]
    held = {it.group for it in pieces if it.is_sure and it.is_on_lid}
    others: dict[int, list[int]] = defaultdict(list)  # by group. A loose piece is one by itself
    for number, it in enumerate(pieces):
        if it.spot and (it.spot.is_sure or it.group in held):
            place = it.spot.where - least + upright(it.piece) * 1j**it.spot.turns
            pieces[number] = it._replace(sides=100 * place)
        else:
            others[it.group or -1 - number].append(number)
    groups = [[pieces[number] for number in numbers] for numbers in others.values()]
    below = _shelved(groups, 100 * (most - least)) if groups else []
    for number, laid in zip(chain(*others.values()), below, strict=True):
        pieces[number] = laid
    return pieces


def _fitted(
    pieces: list[Cardboard], group: tuple[js.Joined, ...], seams: list[tuple[int, int]], number: int
) -> list[Laid]:
    """The pieces start on a grid, and are nudged until their seams close."""
    own = [pieces[joined.number - 1] for joined in group]
    slots = {
        joined.edge_of(side): (n, (side - joined.turns) % 4)
        for n, joined in enumerate(group)
        for side in range(4)
    }
    middles = np.array([piece.sides[:, 0].mean() for piece in own])
    factors = np.array([1j**j.turns / it.heading for it, j in zip(own, group, strict=True)])
    # [piece, side, point]: a few points of each side, the right way up, about the piece's middle.
    points = np.array([piece.sides[:, [4, 16, -17, -5]] for piece in own]) - middles[:, None, None]
    points *= factors[:, None, None]
    corners = (np.array([piece.sides[:, 0] for piece in own]) - middles[:, None]) * factors[:, None]
    wide, high = (2 * np.median(abs(part)) for part in (corners.real, corners.imag))
    shifts = np.array([joined.column * wide + 1j * joined.row * high for joined in group])

    own_seams = [[slots[edge] for edge in seam] for seam in seams if seam[0] in slots]
    ones, others = np.array(own_seams, int).reshape(-1, 2, 2).transpose(1, 2, 0)
    turns, arms = np.ones(len(own), complex), points
    for _ in range(_ROUNDS):
        now = arms + shifts[:, None, None]
        pulls = np.zeros_like(points)
        pulls[*ones] = (now[*others][:, ::-1] - now[*ones]) / 2
        pulls[*others] = -pulls[*ones][:, ::-1]
        shifts += pulls.mean((1, 2))
        turns *= np.exp(1j * (arms.conj() * pulls).imag.sum((1, 2)) / (abs(arms) ** 2).sum((1, 2)))
        arms = points * turns[:, None, None]
    factors *= turns
    return [
        Laid(piece, number, joined, factor * (piece.sides - middle) + shift)
        for piece, joined, factor, shift, middle in zip(
            own, group, factors, shifts, middles, strict=True
        )
    ]


def _shelved(groups: list[list[Laid]], taken: complex = 0j) -> list[Laid]:
    """The groups in rows, below a rectangle that is `taken`."""
    outlines = [np.concatenate([laid.outline for laid in group]) for group in groups]
    total = sum((np.ptp(it.real) + _GAP) * (np.ptp(it.imag) + _GAP) for it in outlines)
    room = max(np.ptp(outlines[0].real) + _GAP, 1.1 * total**0.5, taken.real)
    done, left, top, bottom = [], 0.0, taken.imag, taken.imag
    for group, outline in zip(groups, outlines, strict=True):
        wide, high = np.ptp(outline.real) + _GAP, np.ptp(outline.imag) + _GAP
        if left and left + wide > room:
            left, top = 0, bottom
        move = complex(left - outline.real.min(), top - outline.imag.min()) + _GAP * (0.5 + 0.5j)
        done += [laid._replace(sides=laid.sides + move) for laid in group]
        left, bottom = left + wide, max(bottom, top + high)
    return done


def with_board_turned(assembly: js.Assembly) -> js.Assembly:
    """The size and the holes after a quarter turn clockwise. The groups stay as they are."""
    last, holes = (assembly.rows or 0) - 1, assembly.holes
    holes = holes and tuple(sorted((column, last - row) for row, column in holes))
    return replace(assembly, rows=assembly.columns, columns=assembly.rows, holes=holes)
