"""The best board of a puzzle whose seams have costs."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import compress, product

from jigsaw_sat.assembling.evidence import evidence_of
from jigsaw_sat.assembling.framing import likely_size
from jigsaw_sat.assembling.grouping import grouped
from jigsaw_sat.assembling.layout import Layout
from jigsaw_sat.assembling.sureness import sure_parts
from jigsaw_sat.compiler.costed import CostedPuzzle
from jigsaw_sat.compiler.filling import any_filling
from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.errors import Impossible, InvalidPuzzle, Undecided, WrongSolution
from jigsaw_sat.model.costs import CostFit
from jigsaw_sat.model.grid import Placement
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.improving import Keeper
from jigsaw_sat.questions.listing import Finding
from jigsaw_sat.running import driver
from jigsaw_sat.running.job import GaveUp
from jigsaw_sat.running.session import Session
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import in_rows

# The name under which a board is credited that was joined here, and by no backend.
JOINED = "assembly"


def find_cheapest(
    session: Session, keeper: Keeper, puzzle: Puzzle, fit: CostFit, seconds: float
) -> None:
    """Where the size, the frame or the holes are in doubt, the pieces are first joined freely."""
    fit.table()
    is_plain = puzzle.frame is not None or (fit.is_size_given and not (fit.flats or puzzle.holes))
    can_join = not (puzzle.pins or puzzle.moves == "flip")
    if keeper.solution is None and can_join and not is_plain:
        keeper.keep(_joined_board(puzzle, fit))
        assert keeper.solution
        puzzle = keeper.solution.puzzle
    session.deadline.end_within(seconds)
    costed = CostedPuzzle(puzzle, fit)
    improve(session, keeper, costed)
    if can_join and keeper.solution and not keeper.is_over and session.lineup.is_auto:
        _join_again(session, keeper, costed, fit)


def _join_again(session: Session, keeper: Keeper, costed: CostedPuzzle, fit: CostFit) -> None:
    """Growing and joining go wrong in different places, so a doubtful board gets both."""
    assert keeper.solution
    puzzle, evidence = keeper.solution.puzzle, evidence_of(fit)
    size = puzzle.rows, puzzle.columns
    for _ in range(tuning.JOINING_ROUNDS):
        sure = sure_parts(evidence, [layout_of(before := keeper.solution)])
        if sum(map(len, sure[:1])) >= tuning.SETTLED_SHARE * evidence.pieces:
            return
        rival = Keeper(None)
        rival.keep(as_solution(puzzle, grouped(evidence, size, sure).board(evidence, size)))
        if rival.solution and rival.solution.puzzle.frame == puzzle.frame:
            improve(session, rival, costed)
            keeper.keep(rival.solution)
        if keeper.solution is before:
            return


def layout_of(solution: Solution) -> Layout:
    return {
        (row, column): (placed.number - 1, placed.turns)
        for row, placements in enumerate(solution.grid)
        for column, placed in enumerate(placements)
        if placed
    }


def improve(session: Session, keeper: Keeper, costed: CostedPuzzle) -> None:
    if (filling := any_filling(costed.instance)) is None:
        raise Impossible("the pieces can't fill the frame and keep the pins")
    with suppress(GaveUp):
        keeper.improve(session, costed.instance, costed, filling)
    if keeper.solution and keeper.solution.cost == math.inf and not keeper.is_over:
        # Few seams are allowed, it seems. Then it is an exact puzzle, for the exact backends.
        with suppress(InvalidPuzzle):  # the backend that was named may find no boards
            found = list(driver.results(session, Finding(_finite(costed.instance))))
            keeper.floor = 0 if found else math.inf
            for backend, board in found:
                keeper.keep_board(costed, board, backend)
                keeper.improve(session, costed.instance, costed, board)


def _finite(instance: Instance) -> Instance:
    """The instance in which two edges fit if their cost is finite."""
    assert instance.costs is not None
    size, costs = len(instance.mates), instance.costs
    colours = range(size)
    rows = (costs[size * colour : size * (colour + 1)] for colour in timed(colours, 16))
    mates = [tuple(compress(colours, map(math.isfinite, row))) for row in rows]
    return replace(instance, costs=None, mates=mates)


def _joined_board(puzzle: Puzzle, fit: CostFit) -> Solution:
    evidence = evidence_of(fit)
    groups = grouped(evidence, (puzzle.rows, puzzle.columns) if fit.is_size_given else None)
    size = groups.size
    if not puzzle.supply and (size is None or size[0] * size[1] != evidence.pieces):
        size = likely_size(evidence, groups.core) or (puzzle.rows, puzzle.columns)
    if size is None or size[0] * size[1] < evidence.pieces:
        raise Undecided(
            "these pieces don't show the board's size: give rows and columns, or ask `assemble`"
        )
    return as_solution(puzzle.resized(*size), groups.board(evidence, size))


def as_solution(puzzle: Puzzle, board: Layout) -> Solution:
    """If the board does not keep the puzzle's frame, some flat edges were misjudged after all."""
    lies = map(board.get, product(range(puzzle.rows), range(puzzle.columns)))
    cells = [lie and Placement(puzzle.pieces[lie[0]], lie[0] + 1, lie[1], False) for lie in lies]
    solution = Solution(puzzle, tuple(map(tuple, in_rows(cells, puzzle.columns))), JOINED)
    try:
        solution.mismatches  # noqa: B018 - this checks every rule but the seams
    except WrongSolution:
        return replace(solution, puzzle=replace(puzzle, frame=None))
    return solution
