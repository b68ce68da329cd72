"""Cutting text art into a picture puzzle."""

import random
import re
from itertools import chain
from typing import Unpack

from jigsaw_sat.errors import Impossible, InvalidPuzzle
from jigsaw_sat.formats import picture
from jigsaw_sat.model.pieces import Face, piece_with_face
from jigsaw_sat.model.puzzle import Source
from jigsaw_sat.model.rules import Rules
from jigsaw_sat.model.solution import Placement, Solution
from jigsaw_sat.questions.nearby import other_solution
from jigsaw_sat.running.settings import UnseededOptions
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline, TimeUp, check_time
from jigsaw_sat.support.geometry import in_rows, moved_grid, squares
from jigsaw_sat.support.limits import MAX_PICTURE_CHARACTERS, MAX_PIECE_SIZE, require_at_most
from jigsaw_sat.support.text import characters, listed, quoted, width

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;:]*[mK]")


def cut(
    art: str,
    size: int = 4,
    *,
    seed: int = 0,
    turn: bool = True,
    unique: bool = False,
    **options: Unpack[UnseededOptions],
) -> str:
    """The text of a shuffled picture puzzle with pieces of `size` characters a side.

    The art gets a frame of `#` if it has none, and spaces to fill its last pieces. With `unique`,
    other first pieces and then other sizes are tried, and Impossible says that none will do.
    """
    grid = _grid(art, size)
    if not unique:
        return Cutting(grid, size, seed, turn).text()
    sizes = _sizes_near(grid, size)
    with Deadline(options.get("timeout")):
        # A size that is slow to decide is put off, since a larger one is usually unique at once.
        undecided: list[int] = []
        for tried in chain(sizes, undecided):
            cutting, is_put_off = Cutting(grid, tried, seed, turn), tried in undecided
            seconds = tuning.CUT_SECONDS if tried == size else tuning.CUT_OTHER_SECONDS
            try:
                with Deadline(None if is_put_off else seconds):
                    if cutting.choose_unique_first_piece(options):
                        return cutting.text()
            except TimeUp:
                check_time()
                undecided.append(tried)
    named = listed(sorted(sizes), last="or")
    padding = ", and other sizes would pad it" if _fits_as_it_is(grid, size) else ""
    raise Impossible(f"no first piece makes this picture unique at size {named}{padding}")


def cutting_of(art: str, size: int, seed: int, turn: bool) -> "Cutting":
    """What `cut` makes its text from, for a caller who also wants the solution."""
    return Cutting(_grid(art, size), size, seed, turn)


def _grid(art: str, size: int) -> Face:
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
    outline = chain(grid[0], grid[-1], *((row[0], row[-1]) for row in grid))
    return min(len(grid), len(grid[0])) >= 2 and set(outline) == {picture.FRAME}


def _fits_as_it_is(grid: Face, size: int) -> bool:
    return _is_framed(grid) and not any((n - 1) % (size - 1) for n in (len(grid), len(grid[0])))


def _framed(grid: Face, size: int) -> Face:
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
    """Sizes that still give several pieces, and leave alone a picture that needed no padding."""
    longer = max(len(grid), len(grid[0])) + (0 if _is_framed(grid) else 2)
    others = range(2, min(longer, MAX_PIECE_SIZE + 1))
    kept = {n for n in others if _fits_as_it_is(grid, n)} if _fits_as_it_is(grid, size) else others
    # Larger pieces have longer edges, so they are the likelier to be unique.
    return sorted({size, *kept}, key=lambda other: (other < size, abs(other - size)))


class Cutting:
    """A picture's pieces, shuffled and turned. The first lies upright."""

    def __init__(self, grid: Face, size: int, seed: int, turn: bool) -> None:
        grid, step = _framed(grid, size), size - 1
        self._rows, self._columns = (len(grid) - 1) // step, (len(grid[0]) - 1) // step
        self._faces = squares(grid, size)  # by cell
        rng = random.Random(seed)
        self._cells = list(range(len(self._faces)))
        rng.shuffle(self._cells)
        self._turns = {cell: rng.randrange(4) * turn for cell in self._cells}
        # If a turn of the whole picture shows the first piece upright too, either could be up.
        turns = range(1, 4) if self._rows == self._columns else [2]
        turned = (image for image in (moved_grid(grid, t) for t in turns) if image != grid)
        misleading = {face for image in turned for face in squares(image, size)}
        self._hopeful = [cell for cell in self._cells if self._faces[cell] not in misleading]
        self._first = (self._hopeful or self._cells)[0]

    def text(self) -> str:
        return picture.write([face for _, _, face in self._dealt()], self._rows, self._columns)

    def solution(self) -> Solution:
        """The picture that was cut."""
        dealt = self._dealt()
        pieces = [piece_with_face(face) for _, _, face in dealt]
        puzzle = picture.picture_puzzle(pieces, self._rows, self._columns, Rules(), Source())
        placed = {
            c: Placement(pieces[n], n + 1, -t % 4, False) for n, (c, t, _) in enumerate(dealt)
        }
        rows = in_rows([placed[cell] for cell in range(len(placed))], self._columns)
        return Solution(puzzle, tuple(map(tuple, rows)))

    def choose_unique_first_piece(self, options: UnseededOptions) -> bool:
        """Another solution rules out every first piece that lies upright in it too."""
        while self._hopeful:
            self._first = self._hopeful[0]
            if (other := other_solution(self.solution(), **options)) is None:
                return True
            shown = {moved_grid(p.piece.face or (), p.move) for p in chain(*other.grid) if p}
            self._hopeful = [cell for cell in self._hopeful if self._faces[cell] not in shown]
        return False

    def _dealt(self) -> list[tuple[int, int, Face]]:
        """(cell, turns, face) for each piece."""
        others = ((cell, self._turns[cell]) for cell in self._cells if cell != self._first)
        return [(c, t, moved_grid(self._faces[c], t)) for c, t in [(self._first, 0), *others]]
