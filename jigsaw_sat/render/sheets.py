"""The loose pieces on pages, to print and cut out; and the answer key.

The pieces are shuffled and turned, since a file may well list them as they lie when solved.
"""

import random
import warnings
from collections.abc import Iterator
from itertools import pairwise
from math import ceil
from xml.etree.ElementTree import Element

from jigsaw_sat.errors import JigsawWarning
from jigsaw_sat.model.puzzle import Puzzle, require_puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.render.cards import Cards, piece_name
from jigsaw_sat.render.elements import element, written
from jigsaw_sat.render.pages import GAP, Paper, footer
from jigsaw_sat.support.geometry import in_rows
from jigsaw_sat.support.limits import MAX_PAGES, require_at_most
from jigsaw_sat.support.text import plural

SIZE = 45.0


def to_sheets(
    puzzle: Puzzle,
    *,
    paper: str | None = "a4",
    size: float = SIZE,
    plain: bool | None = None,
    title: str | None = None,
) -> list[str]:
    """An SVG for each page, with pieces of `size` millimetres. With no `paper`, one holds all."""
    require_puzzle(puzzle)
    sheet = Paper.named("a4" if paper is None else paper, title)
    if paper is None:
        sheet = sheet.holding(ceil(len(puzzle.pieces) / sheet.places(size)[0]), size)
    is_named = paper is None or _may_be_named(puzzle)
    return [*map(written, _pages(puzzle, Cards(puzzle, plain), sheet, size, is_named))]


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
    sheet, cards, is_named = Paper.named(paper, title), Cards(puzzle, plain), _may_be_named(puzzle)
    pages = list(_pages(puzzle, cards, sheet, size, is_named))
    return sheet.html([*pages, _key(answer, cards, sheet, size, is_named)] if answer else pages)


def _pages(
    puzzle: Puzzle, cards: Cards, paper: Paper, size: float, is_named: bool
) -> Iterator[Element]:
    across, down = paper.places(size)
    require_at_most(ceil(len(puzzle.pieces) / (across * down)), MAX_PAGES, "the number of pages")
    pages = in_rows(list(_loose(puzzle, cards, is_named)), across * down)
    for number, some in enumerate(pages, 1):
        caption = [*_instructions(puzzle, is_named), footer(number, len(pages), size)]
        page = paper.page(in_rows(some, across), size, GAP, caption)
        page.insert(1, cards.definitions())
        yield page


def _key(answer: Solution, cards: Cards, paper: Paper, size: float, is_named: bool) -> Element:
    """The board, at true size if it fits."""
    puzzle, (wide, high) = answer.puzzle, paper.room
    rows = [
        [
            cards.card(it.piece, it.move, _name(puzzle, it.number - 1) if is_named else "")
            if it
            else element("g")
            for it in row
        ]
        for row in answer.grid
    ]
    size = min(size, wide / puzzle.columns, high / puzzle.rows)
    return paper.page(rows, size, 0, ["The answer. Don't hand this page out."])


def _may_be_named(puzzle: Puzzle) -> bool:
    if is_in_order := _is_listed_in_order(puzzle):
        message = "the pieces are listed as they lie, so their numbers and names are not printed"
        warnings.warn(message, JigsawWarning, stacklevel=3)
    return not is_in_order


def _is_listed_in_order(puzzle: Puzzle) -> bool:
    """Whether each piece could lie beside the next and above the one a row later."""
    pieces, fit = puzzle.pieces, puzzle.fit
    rows = in_rows(pieces, puzzle.columns)
    pairs = [pair for row in rows for pair in pairwise(row)]
    pairs += zip(pieces, pieces[puzzle.columns :], strict=False)
    return len(pieces) > 2 and all(
        any(fit.fits(a, b) for a in one.edges for b in other.edges if not puzzle.is_frame(a))
        for one, other in pairs
    )


def _instructions(puzzle: Puzzle, is_named: bool) -> list[str]:
    aim = f"Make a board of {plural(puzzle.rows, 'row')} and {plural(puzzle.columns, 'column')}."
    rules = {
        "fixed": " Pieces must not be turned.",
        "flip": " Pieces may be turned over too.",
        "spare": " Some pieces are left over.",
        "missing": " Some pieces are missing.",
        "reuse": " Print as many of each piece as you need.",
    }
    lines = [aim + rules.get(puzzle.moves, "") + rules.get(puzzle.supply or "", "")]
    if puzzle.pins and is_named:
        clues = (
            f"{_name(puzzle, p.piece - 1)} in row {p.row}, column {p.column}" for p in puzzle.pins
        )
        lines.append(f"Clues: {'; '.join(clues)}.")
    return lines


def _name(puzzle: Puzzle, index: int) -> str:
    return piece_name(puzzle.pieces[index], index + 1)


def _loose(puzzle: Puzzle, cards: Cards, is_named: bool) -> Iterator[Element]:
    rng = random.Random(len(puzzle.pieces))
    # A piece whose turn is given is drawn so, with an arrow.
    upright = {pin.piece - 1: pin.move for pin in puzzle.pins if pin.move is not None}
    upright |= {0: 0} if puzzle.upright else {}
    for index in rng.sample(range(len(puzzle.pieces)), len(puzzle.pieces)):
        piece, is_upright = puzzle.pieces[index], puzzle.moves == "fixed" or index in upright
        move = upright.get(index, 0) if is_upright else rng.randrange(4)
        name = f"{'↑' if is_upright else ''} {_name(puzzle, index) if is_named else ''}".strip()
        yield cards.card(piece, move, name)
