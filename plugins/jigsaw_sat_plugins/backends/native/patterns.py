"""Geometric orders in which to fill the cells. The order decides the size of the search tree."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat

Cell = tuple[int, int]
# A pattern yields each (row, column) of a board of some height and width once.
Pattern = Callable[[int, int], Iterator[Cell]]

# The eight ways to lay a pattern on the board: from each corner, along either side.
VIEWS = range(8)


def laid(pattern: Pattern, rows: int, columns: int, view: int = 0) -> Sequence[int]:
    """Return a board's cell numbers in the order of a pattern.

    The bits of `view` transpose the pattern (1), and mirror it left to right (2) and top to bottom
    (4).
    """
    first, across, down = 0, 1, columns
    if view & 2:
        first, across = columns - 1, -1
    if view & 4:
        first, down = first + (rows - 1) * columns, -columns
    if view & 1:
        rows, columns, across, down = columns, rows, down, across
    cells = pattern(rows, columns)
    return array("I", [first + row * down + column * across for row, column in cells])


def band(depth: int) -> Pattern:
    """Return the pattern that fills a band of `depth` rows, and then goes on row by row.

    The band begins as a growing square. A square closes the most seams for the rim pieces that it
    takes, which is what finds the one solution of a large board. A band of 1 is row scan, which
    reaches the far corners sooner.
    """

    def pattern(height: int, width: int) -> Iterator[Cell]:
        side = min(depth, height, width)
        for step in range(side):
            yield from zip(range(step), repeat(step))
            yield from zip(repeat(step), range(step + 1))
        yield from ((row, column) for column in range(side, width) for row in range(side))
        yield from ((row, column) for row in range(side, height) for column in range(width))

    return pattern


def square(height: int, width: int) -> Iterator[Cell]:
    """Yield the cells as a square that grows from the top left corner, and then the rest."""
    return band(min(height, width))(height, width)


def _ring(height: int, width: int, inset: int) -> Iterator[Cell]:
    """Return the cells of the ring that is `inset` cells in from the outline, clockwise."""
    bottom, right = height - 1 - inset, width - 1 - inset
    cells = [(inset, column) for column in range(inset, right + 1)]
    cells += [(row, right) for row in range(inset, bottom + 1)]
    cells += [(bottom, column) for column in range(right, inset - 1, -1)]
    cells += [(row, inset) for row in range(bottom, inset - 1, -1)]
    return iter(dict.fromkeys(cells))


def _inside(height: int, width: int) -> Iterator[Cell]:
    """Return the cells that are not on the rim, row by row."""
    return ((row, column) for row in range(1, height - 1) for column in range(1, width - 1))


def frame_first(height: int, width: int) -> Iterator[Cell]:
    """Yield the cells of the rim, and then the inner cells row by row."""
    yield from _ring(height, width, 0)
    yield from _inside(height, width)


def frame_last(height: int, width: int) -> Iterator[Cell]:
    """Yield the inner cells row by row, and then the cells of the rim."""
    yield from _inside(height, width)
    yield from _ring(height, width, 0)


def spiral(height: int, width: int) -> Iterator[Cell]:
    """Yield the cells ring by ring, from the rim inwards."""
    for inset in range((min(height, width) + 1) // 2):
        yield from _ring(height, width, inset)


def closing(height: int, width: int) -> Iterator[Cell]:
    """Yield the top row and the left column of what is left, in turn, closing in on a corner."""
    for step in range(min(height, width)):
        yield from ((step, column) for column in range(step, width))
        yield from ((row, step) for row in range(step + 1, height))


def frame_and_closing(height: int, width: int) -> Iterator[Cell]:
    """Yield the cells of the rim, and then the inner cells in the order of `closing`."""
    yield from _ring(height, width, 0)
    yield from ((row + 1, column + 1) for row, column in closing(height - 2, width - 2))


def comb(teeth: int) -> Pattern:
    """Return the pattern that goes row by row, but fills the last `teeth` rows column by column.

    So the search does not end on one thin line.
    """

    def pattern(height: int, width: int) -> Iterator[Cell]:
        top = max(0, height - teeth)
        yield from ((row, column) for row in range(top) for column in range(width))
        yield from ((row, column) for column in range(width) for row in range(top, height))

    return pattern


# The patterns that an exhaustive search tries. Neighbouring depths give much the same tree.
_BANDS = map(band, (1, 2, 3, 4, 6, 8, 12))
EXHAUSTIVE = [*_BANDS, square, closing, spiral, frame_first, frame_and_closing, frame_last]
# The patterns that restarts take in turn.
FOR_RESTARTS = [spiral, closing, band(1), square, band(3)]
