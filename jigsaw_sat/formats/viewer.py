"""The links with which Eternity II's community shares boards: e2.bucas.name and eternity2.dev.

`board_edges` has four letters for each cell, row by row and clockwise from the top. `a` is the
frame, `b` is the label 1, and so on. `aaaa` is an empty cell. `board_pieces` has three digits for
each cell. `hints=135.0-210.1` has each pinned cell, from 0, with its piece's clockwise turns.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.inference.rules import guessed_puzzle, unknown_name_notes
from jigsaw_sat.model.clauses import refuse_clauses
from jigsaw_sat.model.pieces import Label, Piece, Pin
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import CLOCKWISE, Rules, parse_rules
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.model.source import Link
from jigsaw_sat.support.text import quoted

_VIEWER = "https://e2.bucas.name/"
_START = r"\s*(?:URL=)?<?"  # a desktop's shortcut file puts URL= before a link, and mail puts <
_MOTIFS = 22  # the viewers draw any later letter blank
_KEPT = ("puzzle", "motifs_order")
_KNOWN = (*_KEPT, "puzzle_size", "board_w", "board_h", "board_edges", "board_pieces", "hints")
_HARMLESS = r"board_types|utm_\w+|fbclid"


def is_url(text: str) -> bool:
    """Return whether the text is a web link, or the part of a viewer's link with the board."""
    return _holds_board(text) or re.fullmatch(rf"{_START}https?://\S+\s*", text) is not None


def _holds_board(text: str) -> bool:
    return re.match(r"\s*\S*\bboard_edges=", text) is not None


def recognises(lines: Sequence[str]) -> bool:
    """Return whether the lines hold a viewer's link.

    A link with no board counts only if nothing follows it, as it may be the heading of a list.
    """
    written = [line for line in lines[:6] if line.strip() and line != "[InternetShortcut]"]
    is_bare = len(written) == 1 and len(lines) < 6
    is_wrapped = _holds_board("".join(map(str.strip, written)))
    return any(map(_holds_board, lines[:5])) or (
        is_url("".join(written[:1])) and (is_bare or is_wrapped)
    )


def _fields(lines: Sequence[str]) -> tuple[dict[str, str], int]:
    """Return the parameters of the link in these lines, and the number of its first line."""
    from urllib.parse import parse_qsl

    first = next((n for n, line in enumerate(lines) if _holds_board(line)), None)
    first = next((n for n, line in enumerate(lines) if is_url(line)), 0) if first is None else first
    last = first + 1 if lines[first].startswith("URL=") else len(lines)
    url = "".join(map(str.strip, lines[first:last])).strip("<>")  # mail may have wrapped it
    query = re.split("[#?]", url, maxsplit=1)[-1]
    fields = dict(parse_qsl(re.sub("#|&amp;", "&", query)))
    if "board_edges" not in fields:
        cause = "this link holds no board: open it in a browser, and copy the long link"
        raise InvalidPuzzle(f"{cause} that has board_edges in it", first + 1)
    return fields, first + 1


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    """Parse a viewer's link into a Puzzle, whose pieces are listed and turned as they lie in it.

    Empty cells are missing pieces, and hints are pins.
    """
    fields, line = _fields(lines)
    letters, side = fields["board_edges"], fields.get("puzzle_size", 16)
    size = parse_rules(rows=fields.get("board_h", side), columns=fields.get("board_w", side))
    wanted = 4 * (size.rows or 0) * (size.columns or 0)
    if len(letters) != wanted or not set(letters) <= set(ascii_lowercase):
        cause = (
            f"board_edges needs {wanted:,} letters from a to z, and has {len(letters):,} characters"
        )
        raise InvalidPuzzle(f"{cause}: copy the whole URL", line)
    cells = re.findall("....", letters)
    filled = tuple(cell for cell, edges in enumerate(cells) if edges != "aaaa" or len(cells) == 1)
    numbers = _numbers(fields.get("board_pieces"), len(cells), filled, line)
    pieces = [
        Piece(
            (str(ascii_lowercase.index(letter)) for letter in cells[cell]),
            name=str(numbers[index]) if numbers else None,
        )
        for index, cell in enumerate(filled)
    ]
    hints = _hints(fields.get("hints", ""), filled, line)
    places = {n: divmod(filled[n], size.columns or 1) for n in hints}
    pins = [Pin(n + 1, row + 1, column + 1, 0) for n, (row, column) in places.items()]
    frame = "0" if "a" in letters else "none"
    is_short = len(pieces) < len(cells)
    stated = size._replace(frame=frame, edge_order=CLOCKWISE, fit="equal", missing=is_short)
    unknown = [key for key in fields if key not in _KNOWN and not re.fullmatch(_HARMLESS, key)]
    notes = unknown_name_notes("parameter", unknown)
    puzzle = guessed_puzzle(pieces, rules._replace(pins=()).over(stated), notes)

    kept = tuple((key, fields[key]) for key in _KEPT if key in fields)
    is_official = len(set(numbers) & set(range(1, len(cells) + 1))) == len(pieces)
    source = puzzle.source._replace(
        cells=filled,
        link=Link(kept, numbers, tuple(hints.items())),
        numbers=numbers if is_official else (),
    )
    typed = [pin if isinstance(pin.piece, str) else str(pin) for pin in rules.pins]
    return replace(puzzle, source=source, pins=tuple(pins)).with_pins(typed)


def _numbers(digits: str | None, cells: int, filled: Sequence[int], line: int) -> tuple[int, ...]:
    """Parse `board_pieces` into the piece number of each filled cell; () if the link has none."""
    if digits is None:
        return ()
    if not re.fullmatch(f"[0-9]{{{3 * cells}}}", digits):
        cause = f"board_pieces needs {3 * cells:,} digits, and has {len(digits):,} characters"
        raise InvalidPuzzle(f"{cause}: copy the whole URL", line)
    return tuple(int(digits[3 * cell : 3 * cell + 3]) for cell in filled)


def _hints(text: str, filled: Sequence[int], line: int) -> dict[int, int]:
    """Parse a link's `hints` into the turns of each pinned piece, by its index from 0."""
    hints = {}
    for hint in text.split("-") if text else ():
        if not (found := re.fullmatch(r"([0-9]{1,9})\.([0-3])", hint)):
            raise InvalidPuzzle(f"the hint {quoted(hint)} is not CELL.TURNS, as in 135.0", line)
        if int(found[1]) not in filled:
            raise InvalidPuzzle(f"the hint {hint} names a cell that has no piece", line)
        hints[filled.index(int(found[1]))] = int(found[2])
    return hints


def to_url(solution: Solution) -> str:
    """Return a link that shows the board in the viewer at e2.bucas.name.

    The pins become the link's hints. If the puzzle came from a link, that link's title and piece
    numbers are kept.
    """
    from urllib.parse import urlencode

    puzzle, grid = solution.puzzle, solution.grid
    letter_of = viewer_letters(puzzle)
    link = puzzle.source.link or Link((), tuple(range(1, len(puzzle.pieces) + 1)))
    cells = [(r, c, p) for r, row in enumerate(grid) for c, p in enumerate(row)]
    edges = "".join(
        "".join(map(letter_of.__getitem__, solution.edges(row, column))) if placed else "aaaa"
        for row, column, placed in cells
    )
    fields: dict[str, object] = {"puzzle": "jigsaw-sat"}
    fields |= {"board_w": puzzle.columns, "board_h": puzzle.rows}
    if puzzle.rows == puzzle.columns:
        fields["puzzle_size"] = puzzle.rows
    fields["board_edges"] = edges
    if 0 < len(link.numbers) < 1000:
        numbers = (link.numbers[placed.number - 1] if placed else 0 for *_, placed in cells)
        fields["board_pieces"] = "".join(f"{number:03}" for number in numbers)
    fields |= dict(link.fields)
    turned = dict(link.turns)
    hints = {
        (pin.row - 1) * puzzle.columns + pin.column - 1: turned.get(pin.piece - 1, 0) + placed.turns
        for pin in puzzle.pins
        if (placed := grid[pin.row - 1][pin.column - 1])
    }
    if hints:
        fields["hints"] = "-".join(f"{cell}.{turns % 4}" for cell, turns in hints.items())
    return f"{_VIEWER}#{urlencode(fields)}"


def viewer_letters(puzzle: Puzzle) -> dict[Label, str]:
    """Return the letter that stands for each of the puzzle's labels in a viewer's link.

    Labels 1 to 22 keep their letters, unless a link has said otherwise. Any others are given
    letters as they come. Raise InvalidPuzzle for a puzzle that the viewer would show wrongly.
    """
    refuse_clauses(puzzle, "a viewer's link")
    labels = dict.fromkeys(label for piece in puzzle.pieces for label in piece.edges)
    inner = [label for label in labels if not puzzle.is_frame(label)]
    if puzzle.fit.name != "equal" or len(inner) > _MOTIFS:
        raise InvalidPuzzle(
            f"a viewer URL can hold only a piece list whose equal labels fit, {_MOTIFS} at most"
        )
    linked = puzzle.source.link.labels if puzzle.source.link else ()
    if linked and max(int(its) for its, _ in linked) <= _MOTIFS:
        return {own: ascii_lowercase[int(its)] for its, own in linked}
    numbered = {str(number): ascii_lowercase[number] for number in range(1, _MOTIFS + 1)}
    letters = dict(zip(inner, ascii_lowercase[1:], strict=False))
    return dict.fromkeys(labels, "a") | (numbered if set(inner) <= numbered.keys() else letters)
