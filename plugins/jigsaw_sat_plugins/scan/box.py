"""All the pieces of all the sheets: their sides, and the puzzles that they make."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.scan import costs, curves, sides
from jigsaw_sat_plugins.scan.curves import Points, Values
from jigsaw_sat_plugins.scan.sheets import Find, Sheet, short_names

_FLAT = 0.04  # of a side's length: a flat side strays less from a straight line
_LIKELY_MATES = 4  # of each edge, in the saved puzzle
_CLEAR = 3  # standard errors: a smaller difference of scale may be the pieces' own


class Cardboard(NamedTuple):
    """One piece."""

    sheet: Sheet
    number: int  # on its sheet, from 1
    find: Find
    sides: Points  # [side, point], in the sheet's pixels
    colours: Values  # [side, point, channel]
    zoom: float  # from the sheet's pixels to hundredths of a piece's width

    @property
    def heading(self) -> complex:
        """The direction in which its first side runs. It is 1 if that side is on top."""
        chords = self.sides[:, -1] - self.sides[:, 0]
        return complex(curves.unit(chords @ (-1j) ** np.arange(4)))


def pieces_of(sheets: list[Sheet]) -> list[Cardboard]:
    by_sheet = [list(_pieces_on(sheet)) for sheet in sheets]
    by_sheet = [pieces for pieces in by_sheet if pieces]
    widths = [np.log([curves.area(it.sides[:, 0]) for it in pieces]) / 2 for pieces in by_sheet]
    return [
        piece._replace(zoom=100 / np.exp(width))
        for pieces, width in zip(by_sheet, _usual_widths(widths), strict=True)
        for piece in pieces
    ]


def _pieces_on(sheet: Sheet) -> Iterator[Cardboard]:
    for number, find in enumerate((find for find in sheet.finds if not find.fault), 1):
        assert find.corners
        points, places = sides.side_steps(find.outline, find.corners.places)
        yield Cardboard(sheet, number, find, points, sides.side_colours(find.colours, places), 1)


def _usual_widths(widths: list[Values]) -> list[float]:
    """A piece's width on each sheet, as logarithms. Sheets share one unless they clearly differ."""
    if not widths:
        return []
    overall = float(np.median(np.concatenate(widths)))
    gaps = [own - np.median(own) for own in widths if len(own) > 4]
    spread = 1.25 * np.concatenate(gaps or [np.concatenate(widths) - overall]).std()
    return [
        usual
        if abs((usual := float(np.median(own))) - overall) > _CLEAR * spread / len(own) ** 0.5
        else overall
        for own in widths
    ]


class Box:
    """The pieces, with the cost of each seam that they could make."""

    def __init__(self, pieces: list[Cardboard]) -> None:
        self.pieces = pieces
        shapes = sides.levelled(np.concatenate([piece.sides * piece.zoom for piece in pieces]))
        self.is_flat = abs(sides.bulge(shapes)) < _FLAT
        colours = np.concatenate([piece.colours for piece in pieces])
        self.costs = costs.seam_costs(shapes, colours, self.is_flat)

    def puzzle(self, rows: int | None, columns: int | None) -> js.Puzzle:
        edges = [js.Edge(js.Shape.FLAT) if is_flat else js.Edge() for is_flat in self.is_flat]
        pieces = [js.Piece(edges[4 * n : 4 * n + 4]) for n in range(len(self.pieces))]
        return js.Puzzle.from_costs(pieces, self.costs, rows=rows, columns=columns, missing=True)

    def shortlist(self, assembly: js.Assembly) -> js.Puzzle:
        """An exact puzzle, in which an edge fits its likeliest mates and the one that it was given.

        The board overrules a side that was wrongly taken for flat, or for not flat.
        """
        if not (assembly.rows and assembly.columns):
            cause = "these pieces don't show the puzzle's size: give --rows and --columns"
            raise js.InvalidPuzzle(f"{cause} to save it")
        pairs = {(min(seam), max(seam)) for seam in assembly.seams()}
        outline = set(np.flatnonzero(self.is_flat)) | set(_outline(assembly))
        outline -= {edge for pair in pairs for edge in pair}
        worst = self.costs.max()
        for edge, row in enumerate(self.costs):
            mates = map(int, np.argsort(row)[:_LIKELY_MATES])
            pairs |= {(min(edge, it), max(edge, it)) for it in mates if row[it] < worst}
        labels = [
            "0" if edge in outline else f"p{edge // 4 + 1}{'abcd'[edge % 4]}"
            for edge in range(len(self.costs))
        ]
        puzzle = js.Puzzle.from_labels(
            [labels[at : at + 4] for at in range(0, len(labels), 4)],
            pairs=[(labels[a], labels[b]) for a, b in sorted(pairs) if outline.isdisjoint((a, b))],
            rows=assembly.rows,
            columns=assembly.columns,
            frame="0",
            moves="turn",
            missing=len(self.pieces) < assembly.rows * assembly.columns,
        )
        short = short_names([it.sheet for it in self.pieces])
        names = (f"{short[it.sheet.image]} #{it.number}" for it in self.pieces)
        named = (
            js.Piece(it.edges, name=name) for it, name in zip(puzzle.pieces, names, strict=True)
        )
        return replace(puzzle, pieces=tuple(named))


def _outline(assembly: js.Assembly) -> Iterator[int]:
    """The edges on the board's outline, if the first group reaches across the board."""
    group = assembly.groups[0] if assembly.groups else ()
    last = max((it.row for it in group), default=0), max((it.column for it in group), default=0)
    if (last[0] + 1, last[1] + 1) == (assembly.rows, assembly.columns):
        for it in group:
            outside = it.row == 0, it.column == last[1], it.row == last[0], it.column == 0
            yield from (it.edge_of(side) for side in range(4) if outside[side])
