"""Joining whatever pieces there are into groups, and saying which of the joins are sure."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, Unpack

from jigsaw_sat.assembling.evidence import Evidence, evidence_of
from jigsaw_sat.assembling.framing import Size, filled, likely_size, on_board
from jigsaw_sat.assembling.grouping import Groups, grouped
from jigsaw_sat.assembling.joining import joined
from jigsaw_sat.assembling.layout import Layout, from_corner, seams, span
from jigsaw_sat.assembling.sureness import sure_parts
from jigsaw_sat.compiler.costed import CostedPuzzle
from jigsaw_sat.errors import InvalidPuzzle, Undecided
from jigsaw_sat.model.costs import CostFit
from jigsaw_sat.model.pieces import Piece
from jigsaw_sat.model.puzzle import Puzzle, require_puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.cheapest import as_solution, improve, layout_of
from jigsaw_sat.questions.improving import Keeper
from jigsaw_sat.running.session import Session, start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline, unlimited
from jigsaw_sat.support.geometry import outline_length


class Joined(NamedTuple):
    """A piece in its group. Its `number` counts from 1, and its row and column from 0."""

    piece: Piece
    number: int
    row: int
    column: int
    turns: int
    sure: bool  # its seams with other sure pieces can be relied on


@dataclass(frozen=True)
class Assembly:
    # The largest comes first. A piece that is joined to nothing is in none.
    groups: tuple[tuple[Joined, ...], ...]
    # The board's size, if it was given or the pieces show it. The first group then lies on it.
    rows: int | None
    columns: int | None
    # The pieces make one full rectangle, and all are sure.
    solved: bool


def assemble(puzzle: Puzzle, **options: Unpack[Options]) -> Assembly:
    """Join the pieces of a puzzle with costs, which may be any part of a box. Raises Undecided."""
    fit = _costs_of(puzzle)
    if puzzle.pins:
        raise InvalidPuzzle("groups have no cells to pin a piece to: ask `best`")
    session = start_session(**options).able_to("best", "improve a board")
    with session.deadline:
        evidence = evidence_of(fit)
        groups = grouped(evidence, (puzzle.rows, puzzle.columns) if fit.is_size_given else None)
        with suppress(Undecided):  # if time runs out now, the groups so far still stand
            groups = _on_a_board(session, puzzle, evidence, groups)
    return _assembly(puzzle, groups)


def sure_pieces(solution: Solution) -> frozenset[int]:
    """The numbers of a board's pieces whose seams with one another can be relied on."""
    parts = sure_parts(evidence_of(_costs_of(solution.puzzle)), [layout_of(solution)])
    return frozenset(piece + 1 for part in parts for piece, _ in part.values())


def _costs_of(puzzle: Puzzle) -> CostFit:
    require_puzzle(puzzle)
    if not isinstance(puzzle.fit, CostFit) or puzzle.moves == "flip":
        raise InvalidPuzzle("this needs a puzzle from `from_costs` whose pieces are not flipped")
    return puzzle.fit


def _on_a_board(session: Session, puzzle: Puzzle, evidence: Evidence, groups: Groups) -> Groups:
    """Lay the groups on a board, if their size is known, or if they look like a whole box."""
    size = groups.size or _size_of_whole_box(evidence, groups, is_whole=not puzzle.supply)
    if size is None:
        return groups
    if size[0] * size[1] != evidence.pieces:
        return _with_holes(evidence, groups, size) if groups.size else groups
    board = groups.board(evidence, size)
    sure = sure_parts(evidence, [board])
    if _count(sure) < tuning.SETTLED_SHARE * evidence.pieces:
        whole = replace(puzzle, supply=None, rows=size[0], columns=size[1]).resized(*size)
        other = _improved(session, as_solution(whole, board))
        with unlimited():
            if _count(other_sure := sure_parts(evidence, [other])) >= _count(sure):
                board, sure = other, other_sure
    # A few sure joins are worth more than a full board of guesses.
    likely = [evidence.weight(one, other) > 0 for *_, one, other in seams(board)]
    is_guessed = sum(likely) < tuning.LIKELY_SHARE * len(likely)
    if is_guessed or _count(sure) < tuning.KEPT_SURE_SHARE * _count(groups.sure):
        return groups
    return Groups([board], sure, size)


def _improved(session: Session, start: Solution) -> Layout:
    keeper = Keeper(None)
    keeper.keep(start)
    # Only the backend that is made for costs is asked. A proof would take too long.
    backends = tuple(backend for backend in session.lineup.backends if backend.abilities.needs)
    lineup = replace(session.lineup, backends=backends or session.lineup.backends)
    with suppress(Undecided), Deadline(tuning.BEST_SECONDS):
        costed = CostedPuzzle(start.puzzle, _costs_of(start.puzzle))
        improve(session._replace(lineup=lineup), keeper, costed)
    return layout_of(keeper.solution or start)


def _size_of_whole_box(evidence: Evidence, groups: Groups, is_whole: bool) -> Size | None:
    size, flats = likely_size(evidence, groups.core), len(evidence.flats)
    if size and (is_whole or abs(outline_length(*size) - flats) <= 2 + tuning.FLAT_ERROR * flats):
        return size
    return None


def _with_holes(evidence: Evidence, groups: Groups, size: Size) -> Groups:
    """If one group is most of the pieces, the others go in its gaps where they suit them."""
    if len(groups.core) < tuning.CORE_SHARE * max(evidence.pieces, size[0] * size[1]):
        return groups
    largest = next(it for it in groups.layouts if groups.core.items() <= it.items())
    inside = (part for part in groups.sure if part.items() <= largest.items())
    core = {cell: lie for part in inside for cell, lie in part.items()}
    board = filled(evidence, on_board(evidence, core or largest, size), size, evidence.bonus)
    layouts = joined(evidence, [board], size)
    return Groups(layouts, sure_parts(evidence, layouts), size)


def _count(parts: list[Layout]) -> int:
    return sum(map(len, parts))


def _assembly(puzzle: Puzzle, groups: Groups) -> Assembly:
    sure = {piece for part in groups.sure for piece, _ in part.values()}
    rows, columns = groups.size or (None, None)

    def members(layout: Layout) -> tuple[Joined, ...]:
        is_first = layout is groups.layouts[0]
        lies_across = is_first and rows != columns and span(layout) == (columns, rows)
        return tuple(
            Joined(puzzle.pieces[piece], piece + 1, row, column, turns, piece in sure)
            for (row, column), (piece, turns) in sorted(
                from_corner(layout, int(lies_across)).items()
            )
        )

    found = tuple(members(layout) for layout in groups.layouts if len(layout) > 1)
    is_full = len(found) == 1 and len(sure) == len(puzzle.pieces) == (rows or 0) * (columns or 0)
    return Assembly(found, rows, columns, is_full)
