"""All the pieces of all the sheets, as they would look on one flat scan, and their seams' costs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import jigsaw_sat as js
from jigsaw_sat.plugin import ExtraEvidence, with_evidence
from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.comparison import sides, views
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


class Cardboard(NamedTuple):
    """A whole piece: where it was detected, and its sides as seen and as corrected."""

    sheet: Sheet
    number: int  # on its sheet, from 1
    detection: Detection
    seen: Points  # [side, point], in the sheet's pixels
    sides: Points  # the same points as they truly lie, in hundredths of a piece's width

    @property
    def upright(self) -> Points:
        """The piece's sides about its middle, in widths, with the first on top: [side, point]."""
        heading = curves.unit((self.sides[:, -1] - self.sides[:, 0]) @ (-1j) ** np.arange(4))
        return np.asarray((self.sides - self.sides[:, 0].mean()) / heading / 100)

    def degrees_to(self, outline: Points) -> float:
        """Return the clockwise turn in degrees from the piece on its sheet to `outline`.

        `outline` has the same points as `seen`, as they lie somewhere else.
        """
        turn = np.vdot(self.seen - self.seen.mean(), outline)
        return round(float(np.angle(turn, deg=True)) % 360, 1) % 360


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
    """The pieces of all the sheets, with the cost of each seam that they could make."""

    def __init__(self, sheets: list[Sheet]) -> None:
        """Measure the sides of the sheets' pieces, and fill `pieces`, `sides` and `costs`.

        In a few rounds, the confident seams correct each sheet's view and light, and choose among
        doubtful corners.
        """
        sheets = [sheet for sheet in sheets if sheet.pieces]
        self._numbered = [
            (it, n, detection) for it in sheets for n, detection in enumerate(it.pieces, 1)
        ]
        self._sheet_of = np.repeat(range(len(sheets)), [len(it.pieces) for it in sheets])
        every = _cuts_of(sheets)
        self._cuts = every.some(np.unique(every.piece, return_index=True)[1])
        corners = (self._cuts.points[self._sheet_of == n, :, 0] for n in range(len(sheets)))
        self._views = views.first_views(list(corners), abs(np.array([*map(_middle, sheets)])))
        self.broken: set[tuple[int, int]] = set()  # seams at which the picture breaks off
        self._first_views = self._views
        self._lights: Floats = np.zeros((len(sheets), 4, 3))

        self.sides = self._measured(self._cuts)
        if len({*np.flatnonzero(~self.sides.is_flat) // 4}) > 1:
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

    def _corrected_pieces(self) -> list[Cardboard]:
        points = views.corrected(self._cuts.points, self._views[self._sheet_of])
        return [
            Cardboard(*it, seen, own)
            for it, seen, own in zip(self._numbered, self._cuts.seen, points, strict=True)
        ]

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
        puzzle = js.Puzzle.from_costs(pieces, costs, rows=rows, columns=columns, missing=True)
        puzzle = replace(puzzle, pins=tuple(pins)) if pins else puzzle
        extra = ExtraEvidence(self.sides.angles.tolist(), self.broken)
        return js.assemble(with_evidence(puzzle, extra), **options)

    def _measured(self, cuts: _Cuts) -> sides.Sides:
        """Return the sides of these cuts, corrected for each sheet's view and light."""
        sheet_of = self._sheet_of[cuts.piece]
        light = np.exp(views.light_terms(cuts.points) @ self._lights[sheet_of, None])
        colours = in_lab((cuts.colours + views.BLACK) / light - views.BLACK)
        return sides.measured(views.corrected(cuts.points, self._views[sheet_of]), colours)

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


def _middle(sheet: Sheet) -> complex:
    """Return the middle of the picture that gave a sheet's outlines, mirrored if it is of backs."""
    return (-complex(*sheet.back_size).conjugate() if sheet.back_size else complex(*sheet.size)) / 2


def _cuts_of(sheets: list[Sheet]) -> _Cuts:
    """Cut each piece of the sheets into sides with their colours, at each choice of its corners."""
    found, piece = [], 0
    for sheet in sheets:
        pixels, stretch = sheet.pixels()
        outlines = np.array([it.outline for it in sheet.pieces])
        middle, inside = _middle(sheet), sides.colours_inside(pixels, stretch(outlines))
        for detection, colours in zip(sheet.pieces, inside, strict=True):
            shown = detection.outline if detection.back is None else detection.back
            for corners in detection.corners:
                points, places = curves.sides_of(shown, corners.places, sides.POINTS)
                seen = np.interp(places, range(len(shown)), detection.outline, period=len(shown))
                tints = colours.take(places.round().astype(int), axis=0, mode="wrap")
                found.append((piece, corners.flaw, (points - middle) / abs(middle), seen, tints))
            piece += 1
    return _Cuts._make(map(np.array, zip(*found, strict=True)))
