"""The best board of a puzzle whose seams have costs."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import compress

from jigsaw_sat.assembling.costed import evidence_of
from jigsaw_sat.assembling.groups import grouped
from jigsaw_sat.assembling.layout import span
from jigsaw_sat.assembling.outline import likely_size, misframed
from jigsaw_sat.compiler.costed import CostedPuzzle
from jigsaw_sat.compiler.initial_board import any_filling
from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.errors import Impossible, InvalidPuzzle, Undecided
from jigsaw_sat.model.costs import CostFit
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.questions.enumeration import Finding
from jigsaw_sat.questions.incumbent import Incumbent
from jigsaw_sat.running import driver
from jigsaw_sat.running.job import GaveUp
from jigsaw_sat.running.session import Session
from jigsaw_sat.support.deadline import timed


def find_cheapest(
    session: Session, incumbent: Incumbent, puzzle: Puzzle, fit: CostFit, seconds: float
) -> None:
    """Search for ever cheaper boards for `seconds`, and give each to the incumbent.

    If nothing gives the board's size, it is first inferred by joining the pieces.
    """
    fit.table()
    if not (incumbent.solution or puzzle.pins or puzzle.frame is not None or fit.is_size_given):
        puzzle = _sized(puzzle, session.settings.seed)
    session.deadline.end_within(seconds)
    _improve(session, incumbent, CostedPuzzle(puzzle, fit))


def _sized(puzzle: Puzzle, seed: int) -> Puzzle:
    """Return the puzzle resized to the board that its pieces form once they are joined.

    Raise Undecided if they show no size.
    """
    evidence = evidence_of(puzzle)
    groups = grouped(evidence, None, {}, not puzzle.supply, seed)
    first, size = groups.layouts[0], groups.size
    if not puzzle.supply and (size is None or math.prod(size) != evidence.pieces):
        size = likely_size(evidence, first) or (puzzle.rows, puzzle.columns)
    if size is None and not evidence.flats and len(first) == evidence.pieces:
        size = span(first)
    if size is None or math.prod(size) < evidence.pieces:
        raise Undecided(
            "these pieces don't show the board's size: give rows and columns, or ask `assemble`"
        )
    # Misjudged flat edges may make a frame by chance, which the board would then have to keep.
    is_misjudged = groups.is_full and any(misframed(evidence, size, *it) for it in first.items())
    return replace(puzzle.resized(*size), frame=None) if is_misjudged else puzzle.resized(*size)


def _improve(session: Session, incumbent: Incumbent, costed: CostedPuzzle) -> None:
    """Lower the incumbent's cost. If that stays infinite, search exactly for a finite board."""
    if (filling := any_filling(costed.instance)) is None:
        raise Impossible("the pieces can't fill the frame and keep the pins")
    with suppress(GaveUp):
        incumbent.improve(session, costed.instance, costed, filling)
    if incumbent.solution and incumbent.solution.cost == math.inf and not incumbent.is_optimal:
        # Few seams are allowed, it seems. Then it is an exact puzzle, for the exact backends.
        with suppress(InvalidPuzzle):  # the backend that was named may find no boards
            found = list(driver.results(session, Finding(_finite(costed.instance))))
            incumbent.lower_bound = 0 if found else math.inf
            for backend, board in found:
                incumbent.keep_board(costed, board, backend)
                incumbent.improve(session, costed.instance, costed, board)


def _finite(instance: Instance) -> Instance:
    """Return a copy of the instance without costs, in which edges fit if their cost is finite."""
    assert instance.costs is not None
    size, costs = len(instance.mates), instance.costs
    colours = range(size)
    rows = (costs[size * colour : size * (colour + 1)] for colour in timed(colours, 16))
    mates = [tuple(compress(colours, map(math.isfinite, row))) for row in rows]
    return replace(instance, costs=None, mates=mates)
