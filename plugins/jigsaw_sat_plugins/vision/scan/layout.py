"""Laying the pieces out in the finished picture, in hundredths of a piece's width."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.comparison.alignment import aligned, to_picture
from jigsaw_sat_plugins.vision.scan.comparison.box import Box
from jigsaw_sat_plugins.vision.scan.comparison.cardboard import Cardboard
from jigsaw_sat_plugins.vision.scan.curves import Floats, Points
from jigsaw_sat_plugins.vision.scan.detection.sheets import Sheet
from jigsaw_sat_plugins.vision.scan.locating.evidence import Spot
from jigsaw_sat_plugins.vision.scan.locating.patches import Lid

GAP = 60  # hundredths of a width between two groups, to tell them apart; half lies at the border
_SHELF = 1.1  # a row's length over the root of the groups' area, so that the picture is squarish


class Target(NamedTuple):
    """Where a piece goes in the picture of a laid part."""

    sheet: Sheet
    sides: Points  # [side, point], in its pixels


class Laid(NamedTuple):
    """A piece, with its place in its group, on the lid and in the finished picture."""

    piece: Cardboard
    group: int | None  # from 1
    joined: js.Joined | None
    sides: Points  # [side, point]
    spot: Spot | None  # on the lid
    target: Target | None = None  # if its group has a laid part
    is_on_photo: bool = False  # the finished picture has it at its target

    @property
    def transform(self) -> Floats:
        """The 3x3 affine transform from the sheet's pixels to the finished picture.

        It undoes any tilt too.
        """
        return curves.affine(self.piece.seen.ravel(), self.outline)

    @property
    def outline(self) -> Points:
        return self.sides.ravel()

    @property
    def middle(self) -> complex:
        """The mean of the piece's four corners in the finished picture."""
        return complex(self.sides[:, 0].mean())

    @property
    def degrees(self) -> float:
        """The clockwise turn from how the piece lies on its sheet to how it is laid."""
        return self.piece.degrees_to(self.sides)

    @property
    def is_sure(self) -> bool:
        """Whether the piece is a sure member of a group."""
        return bool(self.joined and self.joined.sure)

    def likely(self, lid: Lid | None) -> list[Points]:
        """Return the piece's sides at each of its likeliest places on the lid, unless one is sure.

        They are in the finished picture, and the likeliest is first.
        """
        spots = [self.spot, *self.spot.others] if self.spot and not self.spot.is_sure else []
        return [100 * (it.sides_of(self.piece) - lid.corners()[0]) for it in spots if lid]

    @property
    def is_on_lid(self) -> bool:
        """Whether the piece has a sure place on the lid."""
        return bool(self.spot and self.spot.is_sure)


def largest_first(assembly: js.Assembly) -> list[int]:
    """Return the groups' indices: the board's first, and then those with most sure pieces."""
    sure = [sum(it.sure for it in group) for group in assembly.groups]
    is_board = assembly.holes is not None
    return sorted(range(len(sure)), key=lambda n: (not (is_board and n == 0), -sure[n]))


def group_ranks(assembly: js.Assembly) -> dict[int, int]:
    """Return each group's place in `largest_first`, from 0, by the group's number, from 1."""
    return {index + 1: rank for rank, index in enumerate(largest_first(assembly))}


def laid_out(
    box: Box, assembly: js.Assembly, lid: Lid | None = None, spots: Sequence[Spot | None] = ()
) -> list[Laid]:
    """Return each of the box's pieces with its position in the finished picture.

    The groups stand in rows, and the loose pieces come last. A group with a laid part lies as the
    photograph of that part shows it. With a lid, the other pieces that have a sure place lie there,
    as does a laid part that gains no piece, and the rows stand below it.
    """
    pieces, sides = box.pieces, aligned(box, assembly)
    spots = spots if lid else [None] * len(pieces)
    laid = [Laid(it, None, None, 100 * sides[n], spots[n]) for n, it in enumerate(pieces)]
    for number, group in enumerate(assembly.groups, 1):
        own = [it.number - 1 for it in group]
        for index, joined in zip(own, group, strict=True):
            laid[index] = laid[index]._replace(group=number, joined=joined)
        if anchors := box.anchors(group):
            sheet = pieces[anchors[0].number - 1].sheet
            seen = curves.projected(sides[own], to_picture(box, anchors))
            # The photograph is only turned and scaled, so that people know it again.
            centred = seen - seen.mean()
            factor = 100 * np.vdot(centred, sides[own]) / np.vdot(centred, centred)
            is_on_photo = min(own) < box.loose or not any(laid[n].is_on_lid for n in own)
            for index, it in zip(own, seen, strict=True):
                laid[index] = laid[index]._replace(
                    sides=factor * it, target=Target(sheet, it), is_on_photo=is_on_photo
                )
    least, most = lid.corners() if lid else (0j, 0j)
    held = {it.group for it in laid if it.is_sure and it.is_on_lid}
    ranks = group_ranks(assembly)
    others: dict[int, list[int]] = defaultdict(list)  # by group. A loose piece is one by itself
    for number, it in enumerate(laid):
        if it.spot and (it.spot.is_sure or it.group in held) and not it.is_on_photo:
            laid[number] = it._replace(sides=100 * (it.spot.sides_of(it.piece) - least))
        else:
            others[ranks[it.group] if it.group else len(pieces) + number].append(number)
    groups = [others[key] for key in sorted(others)]
    outlines = [np.concatenate([laid[number].outline for number in group]) for group in groups]
    for numbers, shift in zip(groups, _shelved(outlines, 100 * (most - least)), strict=True):
        for number in numbers:
            laid[number] = laid[number]._replace(sides=laid[number].sides + shift)
    return laid


def _shelved(outlines: list[Points], taken: complex) -> Iterator[complex]:
    """Yield the shift of each outline that packs them all in rows (shelf packing).

    The rows start below a rectangle at the origin, whose width and height are `taken`.
    """
    sizes = [(float(np.ptp(it.real)) + GAP, float(np.ptp(it.imag)) + GAP) for it in outlines]
    total = sum(wide * high for wide, high in sizes)
    room = max(_SHELF * total**0.5, taken.real, *(wide for wide, _ in sizes))
    left, top, bottom = 0.0, taken.imag, taken.imag
    for outline, (wide, high) in zip(outlines, sizes, strict=True):
        if left and left + wide > room:
            left, top = 0, bottom
        yield complex(left - outline.real.min(), top - outline.imag.min()) + GAP * (0.5 + 0.5j)
        left, bottom = left + wide, max(bottom, top + high)
