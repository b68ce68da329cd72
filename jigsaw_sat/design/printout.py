"""Printing a puzzle: its pieces shuffled and turned, with nothing that gives the answer away."""

import warnings
from dataclasses import replace
from itertools import product

from jigsaw_sat.errors import Impossible, JigsawWarning, Undecided
from jigsaw_sat.formats.inference.trial_search import has_board
from jigsaw_sat.model.clauses import refuse_clauses
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.model.puzzle import Puzzle, require_puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.check import check
from jigsaw_sat.questions.solve import solve
from jigsaw_sat.render.elements import to_xml
from jigsaw_sat.render.pages import Pages
from jigsaw_sat.render.paper import Paper
from jigsaw_sat.support.wording import question

SIZE = 45.0
KEY_SECONDS = 10.0  # to find the answer
_UNIQUE_SECONDS = 3.0  # to find out whether it is the only one


def to_sheets(
    puzzle: Puzzle,
    answer: Solution | None = None,
    *,
    paper: str | None = "a4",
    size: float = SIZE,
    plain: bool | None = None,
    title: str | None = None,
) -> list[str]:
    """Return the puzzle's shuffled pieces as printable pages, one SVG text for each.

    Pieces are `size` millimetres wide. If `paper` is None, one long page holds them all.
    """
    require_puzzle(puzzle)
    refuse_clauses(puzzle, "a printed sheet")
    blank = Paper.named(paper or "a4", title)
    pages = _pages(puzzle, answer, plain) if paper else Pages(puzzle, answer, plain, True)
    return [*map(to_xml, pages.of_pieces(blank, size, is_one_page=paper is None))]


def to_html(
    puzzle: Puzzle,
    answer: Solution | None = None,
    *,
    paper: str = "a4",
    size: float = SIZE,
    plain: bool | None = None,
    title: str | None = None,
) -> str:
    """Return a printable HTML document with the pages of `to_sheets`, and then any `answer`."""
    require_puzzle(puzzle)
    refuse_clauses(puzzle, "a printed sheet")
    blank, pages = Paper.named(paper, title), _pages(puzzle, answer, plain)
    pieces = pages.of_pieces(blank, size)
    key = pages.of_answer(answer, blank, size, _key_heading(puzzle, answer)) if answer else []
    return blank.html([*pieces, *key])


def needs_answer(puzzle: Puzzle) -> bool:
    """Return whether printing needs the solution, to know which way up a picture's pieces go."""
    return bool(puzzle.borders) and puzzle.moves != "fixed"


def _key_heading(puzzle: Puzzle, answer: Solution) -> str:
    """Return the heading of the answer page, and warn if the puzzle has several solutions.

    It says "The answer" only if a short search proves the answer unique.
    """
    if puzzle.fit.name == "costs" or answer.mismatches:
        return "The best board that was found"
    try:
        status = check(puzzle, timeout=_UNIQUE_SECONDS).status
    except Undecided:
        return "An answer (there may be others)"
    if status == "unique":
        return "The answer"
    _warn(f"the answer page shows one of several solutions: {question('check')} shows two")
    return "One of several answers"


def _pages(puzzle: Puzzle, answer: Solution | None, plain: bool | None) -> Pages:
    """Return the puzzle's Pages, solving it first if they need an answer and none is given.

    It warns if that fails. If the pieces are listed in solved order, it warns and hides their
    names.
    """
    if answer is None and needs_answer(puzzle):
        try:
            answer = solve(puzzle, timeout=KEY_SECONDS)
        except (Impossible, Undecided):
            _warn("no picture was found, so the characters may lie sideways once it is laid")
    if is_in_order := _is_listed_in_order(puzzle):
        _warn("the pieces are listed as they lie, so only clues have their numbers and names")
    return Pages(puzzle, answer, plain, not is_in_order)


def _is_listed_in_order(puzzle: Puzzle) -> bool:
    """Return whether the pieces, as listed, solve the puzzle row by row or column by column.

    Each piece may be in any pose.
    """
    rows, columns = range(1, puzzle.rows + 1), range(1, puzzle.columns + 1)
    if puzzle.supply or len(puzzle.pieces) <= 2 or puzzle.fit.name == "costs":
        return False
    orders = product(rows, columns), ((row, column) for column in columns for row in rows)
    pinnings = (tuple(Pin(n, *cell) for n, cell in enumerate(it, 1)) for it in orders)
    return any(has_board(replace(puzzle, pins=pins, upright=False)) for pins in pinnings)


def _warn(message: str) -> None:
    warnings.warn(message, JigsawWarning, stacklevel=4)
