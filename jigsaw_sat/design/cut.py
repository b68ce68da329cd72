"""Cutting text art into a picture puzzle."""

import random
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Unpack

from jigsaw_sat.errors import Impossible, InvalidPuzzle, Undecided
from jigsaw_sat.formats import picture
from jigsaw_sat.model.grid import Placement
from jigsaw_sat.model.pieces import Face, piece_with_face
from jigsaw_sat.model.rules import Rules
from jigsaw_sat.model.solution import Solution, joined_faces
from jigsaw_sat.model.source import Source
from jigsaw_sat.questions.nearby import other_solution
from jigsaw_sat.running.settings import UnseededOptions, refuse_checkpoint
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline, TimeUp, check_time
from jigsaw_sat.support.geometry import in_rows, moved_grid, squares
from jigsaw_sat.support.limits import MAX_PICTURE_CHARACTERS, MAX_PIECE_SIZE, require_at_most
from jigsaw_sat.support.text import characters, listed, quoted, width
from jigsaw_sat.support.wording import option

SIZE = 4

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;:]*[mK]")


def cut(
    art: str,
    size: int | None = None,
    *,
    seed: int = 0,
    turn: bool = True,
    unique: bool | None = None,
    **options: Unpack[UnseededOptions],
) -> str:
    """Cut text art into a shuffled picture puzzle with just one solution, and return its text.

    Pieces have `size` characters a side, or if it is None the size nearest to 4 that is unique.
    Impossible says that the size can't be unique, and names one that can. With `unique=True` even
    a given size may change, and with `unique=False` nothing is proved.

    The art gets a frame of `#` if it has none, and spaces to fill its last pieces.
    """
    refuse_checkpoint(options)
    first = SIZE if size is None else size
    grid = _grid(art, first)
    if unique is False:
        return Cutting(grid, first, seed, turn).text()
    near = _sizes_near(grid, first)
    # Art that is framed to fit its pieces is not padded, unless the user asks for such a size.
    unpadded = [n for n in near if _fits_as_it_is(grid, n)] if _fits_as_it_is(grid, first) else near
    allowed = unpadded if size is None or unique else [first]

    def cuttings(sizes: Iterable[int]) -> Iterable[Cutting]:
        return (Cutting(grid, n, seed, turn) for n in sizes)

    error: type[Impossible | Undecided] = Impossible
    cause = f"no first piece makes this picture unique at size {listed(sorted(allowed), last='or')}"
    is_brief = allowed == [size] and options.get("timeout") is None
    with Deadline(options.get("timeout"), stop=options.get("stop")):
        try:
            with Deadline(tuning.CUT_GIVEN_SIZE_SECONDS if is_brief else None):
                if found := _first_unique(cuttings(allowed), options, len(allowed) > 1):
                    return found.text()
        except TimeUp:
            error, cause = Undecided, f"size {first} was not proved unique in the time given"
        others = cuttings(n for n in dict.fromkeys(unpadded + near) if n not in allowed)
        with suppress(TimeUp), Deadline(tuning.CUT_ADVICE_SECONDS):
            if found := _first_unique(others, options, True):
                cause += f". It is unique with {option('size', found.size)}"
    raise error(f"{cause}. To allow several solutions, give {option('unique', False)}")


def _first_unique(
    cuttings: Iterable["Cutting"], options: UnseededOptions, may_put_off: bool
) -> "Cutting | None":
    """Return the first of the cuttings that can be proved to have one solution, or None.

    If `may_put_off`, one that is slow to decide is tried again last, since a larger size is usually
    unique at once.
    """
    put_off = []
    for place, cutting in enumerate(cuttings):
        seconds = tuning.CUT_OTHER_SECONDS if place else tuning.CUT_SECONDS
        try:
            with Deadline(seconds if may_put_off else None):
                if cutting.choose_unique_first_piece(options):
                    return cutting
        except TimeUp:
            check_time()
            put_off.append(cutting)
    return next((it for it in put_off if it.choose_unique_first_piece(options)), None)


def _grid(art: str, size: int) -> Face:
    """Parse text art into a rectangular grid of characters, without ANSI colour codes.

    Raise InvalidPuzzle if the art can't be cut, or the piece `size` is out of range.
    """
    if size < 2:
        raise InvalidPuzzle(f"a piece needs 2 or more characters a side, not {size}")
    require_at_most(size, MAX_PIECE_SIZE, "the piece size")
    lines = _COLOUR_CODE.sub("", art).expandtabs().replace("\r\n", "\n").rstrip().split("\n")
    rows = [characters(line.rstrip(" ")) for line in lines]
    wide = max(map(len, rows))
    if not wide:
        raise InvalidPuzzle("the art is empty", 1)
    require_at_most(4 * wide * len(rows), MAX_PICTURE_CHARACTERS, "the number of characters")
    grid = tuple(row + (" ",) * (wide - len(row)) for row in rows)
    is_a_grid = _is_framed(grid)  # then its author has counted a wide character as one cell
    for number, row in enumerate(rows, 1):
        if "\x1b" in row or "\x9b" in row:
            cause = (
                "this line has an ANSI escape code that is no colour: save the art as plain text"
            )
            raise InvalidPuzzle(cause, number)
        if not is_a_grid and (double := next((c for c in row if width(c) > 1), None)):
            raise InvalidPuzzle(
                f"{quoted(double)} is a wide character, which takes two columns, so the pieces "
                "would not be square: replace it, or frame the art with # so that it counts as one",
                number,
            )
    return grid


def _is_framed(grid: Face) -> bool:
    """Return whether the grid's outermost rows and columns are all `#`."""
    outline = chain(grid[0], grid[-1], *((row[0], row[-1]) for row in grid))
    return min(len(grid), len(grid[0])) >= 2 and set(outline) == {picture.FRAME}


def _fits_as_it_is(grid: Face, size: int) -> bool:
    """Return whether the grid has a frame and divides exactly into pieces of this size."""
    return _is_framed(grid) and not any((n - 1) % (size - 1) for n in (len(grid), len(grid[0])))


def _framed(grid: Face, size: int) -> Face:
    """Return the grid padded with spaces and framed with `#`, to divide into pieces of `size`."""
    if _fits_as_it_is(grid, size):
        return grid
    high, wide = len(grid), len(grid[0])
    if _is_framed(grid):
        grid, high, wide = tuple(row[1:-1] for row in grid[1:-1]), high - 2, wide - 2
    high, wide = (n + -(n + 1) % (size - 1) for n in (high, wide))
    edge = (picture.FRAME,)
    rows = (
        edge + row + (" ",) * (wide - len(row)) + edge for row in grid + ((),) * (high - len(grid))
    )
    return (edge * (wide + 2), *rows, edge * (wide + 2))


def _sizes_near(grid: Face, size: int) -> list[int]:
    """Return the piece sizes to try: `size`, then larger and then smaller ones, nearest first.

    The other sizes are those that still give several pieces.
    """
    longer = max(len(grid), len(grid[0])) + (0 if _is_framed(grid) else 2)
    others = range(2, min(longer, MAX_PIECE_SIZE + 1))
    # Larger pieces have longer edges, so they are the likelier to be unique.
    return sorted({size, *others}, key=lambda other: (other < size, abs(other - size)))


class Cutting:
    """A picture cut into pieces of one size, shuffled and turned. The first piece lies upright."""

    def __init__(self, grid: Face, size: int, seed: int, turn: bool) -> None:
        grid, step = _framed(grid, size), size - 1
        self.size, self._grid = size, grid
        self._rows, self._columns = (len(grid) - 1) // step, (len(grid[0]) - 1) // step
        self._faces = squares(grid, size)  # by cell
        rng = random.Random(seed)
        self._cells = list(range(len(self._faces)))
        rng.shuffle(self._cells)
        self._turns = {cell: rng.randrange(4) * turn for cell in self._cells}
        # The cells whose piece, as the first, may still make the puzzle unique.
        self._candidates = self._cells
        self._rule_out(grid)
        self._first = (self._candidates or self._cells)[0]

    def text(self) -> str:
        """Return the shuffled pieces as the text of a picture puzzle."""
        return picture.write([face for _, _, face in self._shuffled()], self._rows, self._columns)

    def solution(self) -> Solution:
        """Return the Solution that puts the pieces back into the original picture."""
        dealt = self._shuffled()
        pieces = [piece_with_face(face) for _, _, face in dealt]
        puzzle = picture.picture_puzzle(pieces, self._rows, self._columns, Rules(), Source())
        placed = {
            c: Placement(pieces[n], n + 1, -t % 4, False) for n, (c, t, _) in enumerate(dealt)
        }
        rows = in_rows([placed[cell] for cell in range(len(placed))], self._columns)
        return Solution(puzzle, tuple(map(tuple, rows)))

    def choose_unique_first_piece(self, options: UnseededOptions) -> bool:
        """Seek an upright first piece that makes the puzzle unique, and return whether one does."""
        while self._candidates:
            self._first = self._candidates[0]
            if (other := other_solution(self.solution(), **options)) is None:
                return True
            self._rule_out(joined_faces(other))
        return False

    def _rule_out(self, picture: Face) -> None:
        """Drop the candidates for first piece that would allow `picture` as a second solution.

        The pieces also make this picture, and its turns. A piece that lies upright in one of those,
        other than the art itself, is no good as the first.
        """
        turns = range(4) if self._rows == self._columns else (0, 2)
        images = (image for t in turns if (image := moved_grid(picture, t)) != self._grid)
        upright = {face for image in images for face in squares(image, self.size)}
        self._candidates = [cell for cell in self._candidates if self._faces[cell] not in upright]

    def _shuffled(self) -> list[tuple[int, int, Face]]:
        """Return (original cell, turns, turned face) for each piece, in the puzzle's order."""
        others = ((cell, self._turns[cell]) for cell in self._cells if cell != self._first)
        return [(c, t, moved_grid(self._faces[c], t)) for c, t in [(self._first, 0), *others]]
