"""The printable pages of a puzzle: its loose pieces, to be cut out, and the answer key.

Each card is drawn once, as the piece of paper that it will be. The pages of pieces and of the
answer only turn it.
"""

import random
import warnings
from itertools import product
from math import ceil
from typing import NamedTuple
from xml.etree.ElementTree import Element

from jigsaw_sat.errors import JigsawWarning
from jigsaw_sat.model.pieces import label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.render import instructions
from jigsaw_sat.render.cards import Cards, piece_name
from jigsaw_sat.render.elements import element
from jigsaw_sat.render.paper import GAP, Paper, footer
from jigsaw_sat.render.styles import INK, PAPER
from jigsaw_sat.support.geometry import FLIPPED, MOVES, compose, in_rows
from jigsaw_sat.support.limits import MAX_PAGES, require_at_most
from jigsaw_sat.support.text import quoted, undirected
from jigsaw_sat.support.wording import option

_LEGIBLE_POINTS, _POINT = 8, 25.4 / 72
_CLUE_LINES = 3  # with more, the clues get pages of their own


class _Printed(NamedTuple):
    """The pose, name and arrow with which one piece is printed."""

    move: int  # the piece's move, when its card's writing is upright
    on_page: int  # the move of that card on the page
    name: str
    has_arrow: bool


class Pages:
    """A renderer of a puzzle's printable SVG pages: the shuffled pieces, and the answer key."""

    def __init__(
        self, puzzle: Puzzle, answer: Solution | None, plain: bool | None, is_named: bool
    ) -> None:
        """Shuffle the pieces, and choose the pose and the name with which each is printed.

        A picture's characters are printed so that they stand upright in `answer`. If `plain`,
        labels get no colours. Unless `is_named`, only pinned pieces show their names.
        """
        self._puzzle, self._cards = puzzle, Cards(puzzle, plain)
        # The shuffle comes from the content, so two puzzles of one size have different keys.
        rng = random.Random(repr([it.face or [*map(label_text, it.edges)] for it in puzzle.pieces]))
        solved = (
            {it.number - 1: it.move for row in answer.grid for it in row if it} if answer else {}
        )
        given = {pin.piece - 1: pin.move for pin in puzzle.pins}
        given |= {0: 0} if puzzle.upright else {}
        clues = {pin.piece - 1 for pin in puzzle.pins}
        self._printed: list[_Printed] = []
        for index, piece in enumerate(puzzle.pieces):
            name = piece_name(piece, index + 1) if is_named or index in clues else ""
            move, any_move = given.get(index), rng.choice(MOVES[puzzle.moves])
            if move is not None or puzzle.moves == "fixed":
                self._printed.append(_Printed(move or 0, 0, name, True))
            elif puzzle.borders:
                self._printed.append(_Printed(solved.get(index, 0), any_move, name, False))
            else:
                self._printed.append(_Printed(any_move, 0, name, False))
        self._order = rng.sample(range(len(puzzle.pieces)), len(puzzle.pieces))

    def of_pieces(self, paper: Paper, size: float, is_one_page: bool = False) -> list[Element]:
        """Return SVG pages with the shuffled pieces, `size` millimetres wide, and instructions.

        If `is_one_page`, there is a single page, as long as it need be.
        """
        has_arrows = any(it.has_arrow for it in self._printed)
        caption = paper.wrapped(instructions.rules(self._puzzle, self._cards.is_plain, has_arrows))
        clues = paper.wrapped(instructions.clues(self._puzzle))
        if len(clues) <= _CLUE_LINES or is_one_page:
            caption, clues = caption + clues, []
        paper = paper._replace(caption_lines=len(caption) + 1)
        faces = 2 if self._puzzle.moves == "flip" else 1
        if is_one_page:
            paper = paper.lengthened(ceil(len(self._order) / paper.capacity(size, faces)[0]), size)
        across, down = paper.capacity(size, faces)
        require_at_most(ceil(len(self._order) / (across * down)), MAX_PAGES, "the number of pages")
        loose = in_rows([*map(self._loose, self._order)], across * down)
        lists = in_rows(clues, paper.most_lines - 1)
        if not is_one_page:
            self._warn_if_illegible(paper, size, faces)

        pages = []
        for number, some in enumerate([*loose, *[[]] * len(lists)], 1):
            lines = caption if some else lists[number - len(loose) - 1]
            last = footer(number, len(loose) + len(lists), size)
            pages.append(paper.page(in_rows(some, across), size, GAP, [*lines, last], faces))
            pages[-1].insert(1, self._cards.definitions())
        return pages

    def of_answer(self, answer: Solution, paper: Paper, size: float, heading: str) -> list[Element]:
        """Return the SVG pages of the answer key, which shows the solved board.

        It is one page at true size, if that fits and is legible. To keep its labels legible, the
        board is enlarged, laid on its side, or divided over pages.
        """

        def laid(index: int, move: int) -> Element:
            """Return the printed card, turned or flipped to show the piece after `move`."""
            own = self._printed[index].move
            return self._card(index, next(it for it in range(8) if compose(own, it) == move))

        rows = [
            [laid(it.number - 1, it.move) if it else element("g") for it in row]
            for row in answer.grid
        ]
        wide, high = paper.room
        legible, caution = self._legible_size(), "Don't hand this page out."
        upright = min(wide / answer.columns, high / answer.rows)
        sideways = min(wide / answer.rows, high / answer.columns)
        if self._puzzle.borders or upright >= min(legible, sideways):
            largest = upright
        else:
            largest, heading = sideways, f"{heading}, on its side"
            turned = zip(*reversed(rows), strict=True)
            rows = [
                [element("g", it, transform="rotate(90 50 50)") for it in row] for row in turned
            ]
        # A picture shows best whole, and more pages don't help labels that the pieces can't hold.
        if largest >= legible or self._puzzle.borders or legible > size:
            return [
                paper.page(rows, min(max(size, legible), largest), 0, [f"{heading}. {caution}"])
            ]
        across, down = int(wide / legible), int(high / legible)
        pages = []
        for top, left in product(range(0, len(rows), down), range(0, len(rows[0]), across)):
            block = [row[left : left + across] for row in rows[top : top + down]]
            where = f"from row {top + 1} and column {left + 1}"
            pages.append(paper.page(block, legible, 0, [f"{heading}, {where}. {caution}"]))
        return pages

    def _card(self, index: int, move: int) -> Element:
        """Return the drawing of a piece's printed card after `move`. A flip shows its back."""
        printed, is_back = self._printed[index], move & FLIPPED
        name = f"{'↑' * (printed.has_arrow and not is_back)} {printed.name}".strip()
        card = self._cards.card(self._puzzle.pieces[index], compose(printed.move, is_back), name)
        return element("g", card, transform=f"rotate({90 * (move % 4)} 50 50)")

    def _loose(self, index: int) -> Element:
        """Return the drawing of a piece to be cut out.

        A piece that may be flipped has its back beside it, to be folded behind.
        """
        front = self._card(index, move := self._printed[index].on_page)
        if self._puzzle.moves != "flip":
            return front
        back = element("g", self._card(index, compose(move, FLIPPED)), transform="translate(100)")
        blank = element("path", d="M100 .3v99.4", stroke=PAPER, stroke_width=1)
        fold = element("path", d="M100 0v100", stroke=INK, stroke_width=0.6, stroke_dasharray=3)
        return element("g", front, back, blank, fold, class_="folded")

    def _legible_size(self) -> int:
        """Return the least size of a piece, in millimetres, at which every label can be read."""
        return ceil(100 * _LEGIBLE_POINTS * _POINT / self._cards.smallest[0])

    def _warn_if_illegible(self, paper: Paper, size: float, faces: int) -> None:
        """Warn if the smallest label is too small to read on pieces of `size` millimetres."""
        units, words = self._cards.smallest
        if (points := units * size / 100 / _POINT) < _LEGIBLE_POINTS:
            enough = self._legible_size()
            advice = f"{option('size', enough)} makes it legible"
            advice = advice if enough <= paper.largest(faces) else "make it shorter"
            message = f"{quoted(undirected(words))} is printed at {points:.1f} points: {advice}"
            warnings.warn(message, JigsawWarning, stacklevel=4)
