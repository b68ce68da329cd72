"""The likely mates as an ordinary puzzle, which SAT can check."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan.names import file_names
from jigsaw_sat_plugins.vision.scan.pipeline import Result

_LIKELY_MATES = 4  # of each edge


def shortlist(result: Result) -> js.Puzzle:
    """Return an exact puzzle, in which each edge fits its likeliest mates and its assembled one.

    The board overrules a side that was wrongly taken for flat, or for not flat. It raises
    InvalidPuzzle if the puzzle's size is not known.
    """
    box, assembly = result.box, result.assembly
    if not (assembly.rows and assembly.columns):
        cause = "these pieces don't show the puzzle's size: give --rows and --columns"
        raise js.InvalidPuzzle(f"{cause} to save it")
    pairs = {(min(seam), max(seam)) for seam in assembly.seams()}
    outline = set(np.flatnonzero(box.sides.is_flat)) | set(_outline(assembly))
    outline -= {edge for pair in pairs for edge in pair}
    worst = box.costs.max()
    for edge, row in enumerate(box.costs):
        mates = map(int, np.argsort(row)[:_LIKELY_MATES])
        pairs |= {(min(edge, it), max(edge, it)) for it in mates if row[it] < worst}
    labels = [
        "0" if edge in outline else f"p{edge // 4 + 1}{'abcd'[edge % 4]}"
        for edge in range(len(box.costs))
    ]
    puzzle = js.Puzzle.from_labels(
        [labels[at : at + 4] for at in range(0, len(labels), 4)],
        pairs=[(labels[a], labels[b]) for a, b in sorted(pairs) if outline.isdisjoint((a, b))],
        rows=assembly.rows,
        columns=assembly.columns,
        frame="0",
        moves="turn",
        missing=len(box.pieces) < assembly.rows * assembly.columns,
    )
    short = file_names(result.sheets)
    names = (f"{short[it.sheet.page]} #{it.number}" for it in box.pieces)
    named = (js.Piece(it.edges, name=name) for it, name in zip(puzzle.pieces, names, strict=True))
    return replace(puzzle, pieces=tuple(named))


def _outline(assembly: js.Assembly) -> Iterator[int]:
    """Yield the numbers of the edges on the board's outline, if the first group lies on a board."""
    for it in assembly.groups[0] if assembly.holes is not None else ():
        row, column = it.row + 1, it.column + 1
        outside = row == 1, column == assembly.columns, row == assembly.rows, column == 1
        yield from (it.edge_of(side) for side in range(4) if outside[side])
