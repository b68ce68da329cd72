"""Cutting text art into a picture puzzle."""

import random
from collections.abc import Sequence
from itertools import chain
from typing import Unpack

from jigsaw_sat.errors import Impossible, InvalidPuzzle
from jigsaw_sat.formats import picture
from jigsaw_sat.model.pieces import Face, piece_with_face
from jigsaw_sat.model.puzzle import Source
from jigsaw_sat.model.rules import Rules
from jigsaw_sat.questions.check import check
from jigsaw_sat.running.session import UnseededOptions
from jigsaw_sat.support.deadline import Deadline
from jigsaw_sat.support.geometry import moved_grid, squares
from jigsaw_sat.support.limits import MAX_PICTURE_CHARACTERS, MAX_PIECE_SIZE, require_at_most
from jigsaw_sat.support.text import characters, listed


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
    if size < 2:
        raise InvalidPuzzle(f"a piece needs 2 or more characters a side, not {size}")
    require_at_most(size, MAX_PIECE_SIZE, "the piece size")
    grid = _grid(art)
    if not unique:
        return _Cutting(grid, size, seed, turn).text(0)
    sizes = _sizes_near(grid, size)
    with Deadline(options.get("timeout")):
        for tried in sizes:
            cutting = _Cutting(grid, tried, seed, turn)
            if (first := cutting.unique_first_piece(options)) is not None:
                return cutting.text(first)
    named = listed(sorted(sizes), last="or")
    padding = ", and other sizes would pad it" if _fits_as_it_is(grid, size) else ""
    raise Impossible(f"no first piece makes this picture unique at size {named}{padding}")


def _grid(art: str) -> Face:
    lines = art.expandtabs().replace("\r\n", "\n").rstrip().split("\n")
    rows = [characters(line.rstrip(" ")) for line in lines]
    wide = max(map(len, rows))
    if not wide:
        raise InvalidPuzzle("the art is empty", 1)
    require_at_most(4 * wide * len(rows), MAX_PICTURE_CHARACTERS, "the number of characters")
    return tuple(row + (" ",) * (wide - len(row)) for row in rows)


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


class _Cutting:
    def __init__(self, grid: Face, size: int, seed: int, turn: bool) -> None:
        grid, step = _framed(grid, size), size - 1
        self._rows, self._columns = (len(grid) - 1) // step, (len(grid[0]) - 1) // step
        self._faces = squares(grid, size)
        rng = random.Random(seed)
        rng.shuffle(self._faces)
        self._turns = [rng.randrange(4) * turn for _ in self._faces]

    def text(self, first: int) -> str:
        return picture.write(self._dealt(first), self._rows, self._columns)

    def unique_first_piece(self, options: UnseededOptions) -> int | None:
        """Another solution rules out every first piece that lies upright in it too."""
        hopeful = {face: index for index, face in reversed(list(enumerate(self._faces)))}
        while hopeful:
            first = min(hopeful.values())
            pieces = [piece_with_face(face) for face in self._dealt(first)]
            puzzle = picture.picture_puzzle(pieces, self._rows, self._columns, Rules(), Source())
            verdict = check(puzzle, **options)
            if verdict.status == "unique":
                return first
            shown = [
                {moved_grid(p.piece.face or (), p.move) for p in chain(*solution.grid) if p}
                for solution in verdict.solutions
            ]
            for face in set.intersection(*shown):
                hopeful.pop(face, None)
        return None

    def _dealt(self, first: int) -> Sequence[Face]:
        others = enumerate(map(moved_grid, self._faces, self._turns))
        return [self._faces[first], *(face for index, face in others if index != first)]
