"""A puzzle to print: its pieces shuffled and turned, with nothing that gives the answer away."""

import warnings
from dataclasses import replace
from itertools import product

from jigsaw_sat.errors import Impossible, JigsawWarning, Undecided
from jigsaw_sat.formats.inference.trial_search import has_board
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.model.puzzle import Puzzle, require_puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.questions.check import check
from jigsaw_sat.questions.solve import solve
from jigsaw_sat.render.elements import written
from jigsaw_sat.render.pages import Sheets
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
    """An SVG for each page, with pieces of `size` millimetres. With no `paper`, one holds all."""
    require_puzzle(puzzle)
    sheet = Paper.named(paper or "a4", title)
    sheets = _sheets(puzzle, answer, plain) if paper else Sheets(puzzle, answer, plain, True)
    return [*map(written, sheets.pages(sheet, size, is_endless=paper is None))]


def to_html(
    puzzle: Puzzle,
    answer: Solution | None = None,
    *,
    paper: str = "a4",
    size: float = SIZE,
    plain: bool | None = None,
    title: str | None = None,
) -> str:
    """One file with the pages of `to_sheets`, and then the answer, to print from a browser."""
    require_puzzle(puzzle)
    sheet, sheets = Paper.named(paper, title), _sheets(puzzle, answer, plain)
    pages = sheets.pages(sheet, size)
    key = sheets.key(answer, sheet, size, _key_heading(puzzle, answer)) if answer else []
    return sheet.html([*pages, *key])


def needs_answer(puzzle: Puzzle) -> bool:
    """Whether the sheets need the solved picture, to show which way up its characters stand."""
    return bool(puzzle.borders) and puzzle.moves != "fixed"


def _key_heading(puzzle: Puzzle, answer: Solution) -> str:
    """Return what to call the answer: it is "the" answer only if it is proved unique."""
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


def _sheets(puzzle: Puzzle, answer: Solution | None, plain: bool | None) -> Sheets:
    if answer is None and needs_answer(puzzle):
        try:
            answer = solve(puzzle, timeout=KEY_SECONDS)
        except (Impossible, Undecided):
            _warn("no picture was found, so the characters may lie sideways once it is laid")
    if is_in_order := _is_listed_in_order(puzzle):
        _warn("the pieces are listed as they lie, so only clues have their numbers and names")
    return Sheets(puzzle, answer, plain, not is_in_order)


def _is_listed_in_order(puzzle: Puzzle) -> bool:
    """Whether the pieces make a board row by row, or column by column, in any turns."""
    rows, columns = range(1, puzzle.rows + 1), range(1, puzzle.columns + 1)
    if puzzle.supply or len(puzzle.pieces) <= 2 or puzzle.fit.name == "costs":
        return False
    orders = product(rows, columns), ((row, column) for column in columns for row in rows)
    pinnings = (tuple(Pin(n, *cell) for n, cell in enumerate(it, 1)) for it in orders)
    return any(has_board(replace(puzzle, pins=pins, upright=False)) for pins in pinnings)


def _warn(message: str) -> None:
    warnings.warn(message, JigsawWarning, stacklevel=4)
