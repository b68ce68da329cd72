"""The colours, fonts and edge shapes with which labels are drawn, on boards and on cards."""

import colorsys

from jigsaw_sat.model.pieces import Edge, Label, Shape
from jigsaw_sat.model.puzzle import Puzzle

INK, FRAME, PAPER = "#1b1b1f", "#eceef1", "#ffffff"
SANS = "DejaVu Sans, Helvetica, Arial, sans-serif"
MONOSPACE = "DejaVu Sans Mono, Menlo, Consolas, monospace"
# From a cell's centre towards each side.
TOWARDS = ((0, -1), (1, 0), (0, 1), (-1, 0))
# Okabe and Ito's hues, lightened so that dark text stays legible on them.
_TINTS = ("#f3c666", "#9ad2f2", "#74cdb2", "#f6ef8e", "#7fa9d9", "#eb9f6e", "#e2b0cd", "#d5d5d5")


def shape_of(puzzle: Puzzle, label: Label) -> Shape:
    """Return the shape with which to draw an edge that has this label: flat, inward or outward.

    Of two labels that fit only each other, one is outward and one inward.
    """
    if isinstance(label, Edge):
        return label.shape
    fit = puzzle.fit
    if label is None or puzzle.is_frame(label) or fit.fits(label, label):
        return Shape.FLAT
    mates = fit.mates(label)
    if fit.name != "opposite" and [list(fit.mates(mate)) for mate in mates] != [[label]]:
        return Shape.FLAT
    is_second = any(str(label) < str(mate) for mate in mates)
    return Shape.INWARD if is_second or str(label).startswith("-") else Shape.OUTWARD


def colour_numbers(puzzle: Puzzle) -> dict[Label, int]:
    """Return a colour number for each label but the frame's. Labels that fit share a number."""
    numbers: dict[Label, int] = {}
    fresh = 0
    for label in puzzle._edge_table.labels:
        if not puzzle.is_frame(label):
            shared = (numbers[mate] for mate in puzzle.fit.mates(label) if mate in numbers)
            numbers[label] = next(shared, fresh)
            fresh += numbers[label] == fresh
    return numbers


def tint(number: int | None) -> str:
    """Return the "#rrggbb" fill colour for a label's colour number, or the frame's for None."""
    if number is None:
        return FRAME
    if number < len(_TINTS):
        return _TINTS[number]
    channels = colorsys.hls_to_rgb(number * 0.618 % 1, 0.7 + number % 3 * 0.08, 0.6)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)
