"""All the pieces of all the sheets, as they would look on one flat scan, and their seams' costs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import jigsaw_sat as js
from jigsaw_sat.plugin import ExtraEvidence, with_evidence
from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.comparison import sides, views
from jigsaw_sat_plugins.vision.scan.comparison.cardboard import Cardboard, Trial
from jigsaw_sat_plugins.vision.scan.comparison.contacts import contacts
from jigsaw_sat_plugins.vision.scan.comparison.costs import Comparison
from jigsaw_sat_plugins.vision.scan.comparison.distances import Seams
from jigsaw_sat_plugins.vision.scan.curves import Floats, Indices, Mask, Points
from jigsaw_sat_plugins.vision.scan.detection.sheets import Detection, Sheet
from jigsaw_sat_plugins.vision.scan.pixels import in_lab

# The thresholds and weights were tuned on the public sets of pictures in docs/performance.md.

_ROUNDS = 3  # of correcting the sheets from their seams
_FIRST_MATES, _LATER_MATES = 16, 40  # of each side that are measured closely, at first and later
_MOST_SHEETS = 200  # with more, each has too few seams to be corrected by them
_FLAW_WEIGHT = 0.3  # of a choice of corners, beside the costs of its sides
_FLAT_PERCENTILE = 20  # of the other sides' costs: what a flat side costs in a choice of corners


class _Cuts(NamedTuple):
    """Outlines that are cut into four sides, once for each choice of corners.

    The points and colours are [choice, side, point].
    """

    piece: Indices  # [choice]
    flaw: Floats  # [choice]
    points: Points  # from the middle of the picture that shows them, in halves of its diagonal
    seen: Points
    colours: Floats

    def some(self, choices: Indices | Mask) -> "_Cuts":
        return _Cuts._make(it[choices] for it in self)


class Box:
    """The pieces of all the sheets, with the cost of each seam that they could make.

    The first `loose` of the pieces are loose. The others belong to `parts`, which have each piece's
    index by its row and column, and of which the largest is first.
    """

    def __init__(self, sheets: list[Sheet], trials: Sequence[Trial] = ()) -> None:
        """Measure the sides of the sheets' pieces, and fill `pieces`, `sides` and `costs`.

        In a few rounds, the confident seams correct each sheet's view and light, and choose among
        doubtful corners. The `trials` are facts for the assembler.
        """
        self._sheets = sheets = [
            it for sheet in sheets for it in _by_view(sheet) if it.pieces or it.parts
        ]
        found = [
            (index, n, detection)
            for index, it in enumerate(sheets)
            for n, detection in enumerate(it.pieces + it.cells, 1)
        ]
        self._numbered = sorted(found, key=lambda it: bool(it[2].hidden))
        self._sheet_of = np.array([index for index, _, _ in self._numbered])
        self.index_of = {detection: n for n, (_, _, detection) in enumerate(self._numbered)}
        self.loose, self._trials = sum(len(it.pieces) for it in sheets), trials
        parts = sorted((part for it in sheets for part in it.parts), key=len, reverse=True)
        self.parts = [{cell: self.index_of[it] for cell, it in part.items()} for part in parts]
        self._is_hidden = np.array([it.hidden or (False,) * 4 for it in self.index_of])
        self._owners = np.arange(len(found))
        for part in self.parts:
            self._owners[[*part.values()]] = min(part.values())

        every = _cuts_of(sheets, self.index_of)
        self._cuts = every.some(np.unique(every.piece, return_index=True)[1])
        self._views = self._views_from_corners()
        self.broken: set[tuple[int, int]] = set()  # seams at which the picture breaks off
        self._first_views = self._views
        self._lights: Floats = np.zeros((len(sheets), 4, 3))

        self.sides = self._measured(self._cuts)
        if len({*self.sides.owners[self.sides.is_open]}) > 1:
            seams = Comparison(self.sides).mutual_matches()
            for number in range(_ROUNDS):
                self._correct(seams)
                if number == 1:
                    seams = self._choose_corners(every, seams)
                self.sides = self._measured(self._cuts)
                comparison = Comparison(self.sides, seams)
                seams = comparison.mutual_matches() if number + 1 < _ROUNDS else seams
            self.costs, self._weights = comparison.table(seams, _FIRST_MATES, None)
        else:
            self.costs = np.ones((4 * len(self._numbered),) * 2, np.float32)
        self.pieces = self._corrected_pieces()

    def learn(self, seams: Seams) -> None:
        """Correct the sheets by these seams, which are likely true, and measure the costs again."""
        self._correct(seams)
        self.sides, self.pieces = self._measured(self._cuts), self._corrected_pieces()
        comparison = Comparison(self.sides, seams)
        self.costs, self._weights = comparison.table(seams, _LATER_MATES, self._weights)

    def anchors(self, group: Sequence[js.Joined]) -> list[js.Joined]:
        """Return those of a group's members that make up its largest laid part, if it has one."""
        members = {it.number - 1: it for it in group}
        part = next((it for it in self.parts if min(it.values()) in members), {})
        return [members[index] for index in part.values()]

    def _corrected_pieces(self) -> list[Cardboard]:
        points = views.corrected(self._cuts.points, self._views[self._sheet_of])
        backward = [*map(views.to_picture, self._views, map(_middle, self._sheets))]
        return [
            Cardboard(self._sheets[index], number, detection, seen, own, backward[index])
            for (index, number, detection), seen, own in zip(
                self._numbered, self._cuts.seen, points, strict=True
            )
        ]

    def _views_from_corners(self) -> Floats:
        """Return a first guess at each sheet's view.

        The pieces of a laid part all lie one way, so a slant may make them oblong. The loose ones
        show how oblong they truly are.
        """
        corners = self._cuts.points[..., 0]
        shapes, aspects = views.log_shapes(corners).real, np.zeros(len(corners))
        loose = np.median(abs(shapes[: self.loose])) if self.loose else 0
        for own in ([*part.values()] for part in self.parts):
            spread = np.median(abs(shapes[own] - (seen := np.median(shapes[own]))))
            aspects[own] = np.sign(seen) * max(0, loose**2 - spread**2) ** 0.5
        on_sheets = [self._sheet_of == n for n in range(len(self._sheets))]
        units = abs(np.array([*map(_middle, self._sheets)]))
        return views.first_views(
            [corners[it] for it in on_sheets], [aspects[it] for it in on_sheets], units
        )

    def assembled(
        self,
        size: tuple[int, int] | None,
        costs: Floats | None = None,
        pins: Sequence[js.Pin] = (),
        **options: Any,
    ) -> js.Assembly:
        """Join the pieces, of which some may be missing. `options` go to the assembler.

        `size` is the puzzle's rows and columns, if known. `costs` replace the box's own.
        """
        rows, columns = size or (None, None)
        edges = [js.Edge(js.Shape.FLAT) if is_flat else js.Edge() for is_flat in self.sides.is_flat]
        pieces = [js.Piece(edges[4 * n : 4 * n + 4]) for n in range(len(self.pieces))]
        costs = self.costs if costs is None else costs
        if misfits := self._tried(fits=False):
            costs, (ones, others) = costs.copy(), np.array(misfits).T
            costs[ones, others] = costs[others, ones] = np.inf
        puzzle = js.Puzzle.from_costs(pieces, costs, rows=rows, columns=columns, missing=True)
        puzzle = replace(puzzle, pins=tuple(pins)) if pins else puzzle
        fixed = [
            (4 * index + side, 4 * other + (side ^ 2))
            for part in self.parts
            for (row, column), index in part.items()
            for side, cell in ((1, (row, column + 1)), (2, (row + 1, column)))
            if (other := part.get(cell)) is not None
        ]
        hidden = np.flatnonzero(self.sides.is_hidden).tolist()
        angles, fixed = self.sides.angles.tolist(), fixed + self._tried(fits=True)
        extra = ExtraEvidence(angles, self.broken, fixed=fixed, hidden=hidden)
        return js.assemble(with_evidence(puzzle, extra), **options)

    def _tried(self, fits: bool) -> list[tuple[int, int]]:
        """Return the two edges of each seam that was found to fit, or of each that was not."""

        def edge(detection: Detection, bearing: int) -> int:
            return 4 * (index := self.index_of[detection]) + self.pieces[index].side_at(bearing)

        return [(edge(*it.one), edge(*it.other)) for it in self._trials if it.fits == fits]

    def _measured(self, cuts: _Cuts) -> sides.Sides:
        """Return the sides of these cuts, corrected for each sheet's view and light."""
        sheet_of = self._sheet_of[cuts.piece]
        light = np.exp(views.light_terms(cuts.points) @ self._lights[sheet_of, None])
        colours = in_lab((cuts.colours + views.BLACK) / light - views.BLACK)
        points = views.corrected(cuts.points, self._views[sheet_of])
        return sides.measured(
            points, colours, self._is_hidden[cuts.piece], self._owners[cuts.piece]
        )

    def _correct(self, seams: Seams) -> None:
        """Update each sheet's view and light, so that these seams close and their colours agree."""
        if len(self._views) > _MOST_SHEETS:
            return
        met = contacts(self.sides.shapes[seams[0]], self.sides.shapes[seams[1]])
        points, sheet_of = self._cuts.points, self._sheet_of
        drift = self._views - self._first_views
        self._views = self._views + views.view_changes(
            points, self._views, sheet_of, seams, met, drift
        )
        self._lights = views.lights(points, self._cuts.colours, sheet_of, seams, met)

    def _choose_corners(self, every: _Cuts, seams: Seams) -> Seams:
        """Give each piece with several choices of corners the one whose sides fit others best.

        Return those of `seams` whose pieces kept their corners, or all of them if none did.
        """
        doubtful = every.some(np.bincount(every.piece)[every.piece] > 1)
        if not len(doubtful.piece):
            return seams
        joined = _Cuts._make(map(np.concatenate, zip(self._cuts, doubtful, strict=True)))
        both = self._measured(joined)
        first = 4 * len(self._cuts.piece)
        costs = Comparison(both, seams).least_costs(first)
        costs[both.is_flat[first:]] = np.percentile(costs, _FLAT_PERCENTILE)
        totals = costs.reshape(-1, 4).sum(1) + _FLAW_WEIGHT * doubtful.flaw
        before = self._cuts.flaw.copy()
        for choice in np.argsort(-totals):  # so each piece's best comes last
            for own, its in zip(self._cuts, doubtful, strict=True):
                own[doubtful.piece[choice]] = its[choice]
        is_kept = (self._cuts.flaw == before)[seams // 4].all(0)
        return seams[:, is_kept] if is_kept.any() else seams


def _by_view(sheet: Sheet) -> list[Sheet]:
    """Return the sheet, split in two if another picture gave the outlines of its loose pieces."""
    laid = sheet._replace(detections=[], back_page=None, back_size=None)
    return [sheet._replace(parts=()), laid] if sheet.back_size else [sheet]


def _middle(sheet: Sheet) -> complex:
    """Return the middle of the picture that gave a sheet's outlines, mirrored if it is of backs."""
    return (-complex(*sheet.back_size).conjugate() if sheet.back_size else complex(*sheet.size)) / 2


def _cuts_of(sheets: list[Sheet], index_of: dict[Detection, int]) -> _Cuts:
    """Cut each piece of the sheets into sides with their colours, at each choice of its corners."""
    found = []
    for sheet in sheets:
        pixels, stretch = sheet.pixels()
        outlines = np.array([it.outline for it in sheet.pieces + sheet.cells])
        middle, inside = _middle(sheet), sides.colours_inside(pixels, stretch(outlines))
        for detection, colours in zip(sheet.pieces + sheet.cells, inside, strict=True):
            shown = detection.outline if detection.back is None else detection.back
            for corners in detection.corners:
                points, places = curves.sides_of(shown, corners.places, sides.POINTS)
                seen = np.interp(places, range(len(shown)), detection.outline, period=len(shown))
                tints = colours.take(places.round().astype(int), axis=0, mode="wrap")
                points = (points - middle) / abs(middle)
                found.append((index_of[detection], corners.flaw, points, seen, tints))
    return _Cuts._make(map(np.array, zip(*found, strict=True)))
