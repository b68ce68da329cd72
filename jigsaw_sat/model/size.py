"""The size of the board, and whether the number of pieces suits it."""

from math import isqrt

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.rules import MISSING, SPARE, Rules
from jigsaw_sat.support.geometry import rectangle_with_outline, rectangles
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import listed, plural
from jigsaw_sat.support.wording import option


def board_size(pieces: int, rules: Rules, outline: int) -> tuple[int, int]:
    """Return the board's (rows, columns) for this number of pieces, or raise InvalidPuzzle.

    The size is the one in `rules`, else the rectangle with `outline` edges round it, else a square.
    """
    if not pieces:
        raise InvalidPuzzle("there are no pieces: write a line of four labels for each")
    box = f"{option(MISSING, True)} or {option(SPARE, True)}"
    if rules.supply and not (rules.rows and rules.columns):
        needy = option(rules.supply, True)
        raise InvalidPuzzle(f"{needy} needs the board's size: give {size_options()}")
    if side := rules.rows or rules.columns:
        if pieces % side and not (rules.rows and rules.columns):
            lines = plural(side, "row" if rules.rows else "column")
            raise InvalidPuzzle(
                f"{plural(pieces, 'piece')} can't fill {lines} evenly: correct the size, or give "
                f"{size_options()} with {box}"
            )
        size = rules.rows or pieces // side, rules.columns or pieces // side
        require_right_number(pieces, *size, rules.supply)
        return size
    if framed := rectangle_with_outline(pieces, outline):
        return framed
    rows, columns = rectangles(pieces)[0]
    if rows != columns:
        sizes = listed((f"{r}x{c}" for r, c in rectangles(pieces)), most=6, last="or")
        side = isqrt(pieces + 1)
        lost = f"One piece is missing, if this is a set of {side}x{side}. "
        raise InvalidPuzzle(
            f"{pieces:,} pieces make no square, and no frame shows the size ({sizes}). "
            f"{lost if side**2 == pieces + 1 else ''}Give {size_options('or')}, or look for a "
            f"missing piece. For a box with pieces lost or to spare, give both with {box}"
        )
    return rows, columns


def require_right_number(pieces: int, rows: int, columns: int, supply: str | None) -> None:
    """Raise InvalidPuzzle unless this number of pieces suits the board under this `supply`."""
    cells = rows * columns
    require_at_most(cells, MAX_PIECES, "the number of cells")
    too_many = pieces > cells and supply in (None, MISSING)
    if too_many or (pieces < cells and supply in (None, SPARE)) or not pieces:
        raise InvalidPuzzle(
            f"{size_text(rows, columns)} take {plural(cells, 'piece')}, "
            f"but there are {pieces:,}: correct the size, or give {supply_option(pieces, cells)}"
        )


def size_text(rows: int, columns: int) -> str:
    return f"{plural(rows, 'row')} and {plural(columns, 'column')}"


def size_options(between: str = "and") -> str:
    """Return the names of the options for rows and columns, joined by `between`, for a message."""
    return f"{option('rows')} {between} {option('columns')}"


def supply_option(pieces: int, cells: int) -> str:
    """Return, for a message, the options that allow more pieces than cells, or fewer."""
    if pieces > cells:
        return option(SPARE, True)
    return f"{option(MISSING, True)}, or {option('reuse', True)} for any number of each piece"
