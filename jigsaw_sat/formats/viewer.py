"""The URLs with which Eternity II's community shares boards, for the viewer at e2.bucas.name.

`board_edges` has four letters for each cell, row by row and clockwise from the top. `a` is the
frame, `b` is the label 1, and so on. `aaaa` is an empty cell.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_lowercase

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.guessing.rules import guessed_puzzle
from jigsaw_sat.model.pieces import Label, Piece
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import CLOCKWISE, Rules, parse_rules
from jigsaw_sat.model.solution import Solution

_VIEWER = "https://e2.bucas.name/"


def is_url(text: str) -> bool:
    return re.match(r"\s*<?(?:https?://|\S*#)\S*\bboard_edges=", text) is not None


def recognises(lines: Sequence[str]) -> bool:
    return any(map(is_url, lines[:5]))


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    """The pieces in the order and the turns in which they lie. Empty cells are missing pieces."""
    from urllib.parse import parse_qsl

    first = next((n for n, line in enumerate(lines) if is_url(line)), 0)
    url = "".join(map(str.strip, lines[first:])).strip("<>")  # mail may have wrapped it
    fields = dict(parse_qsl(re.split("[#?]", url, maxsplit=1)[-1].replace("#", "&")))
    letters = fields.get("board_edges", "")
    size = parse_rules(rows=fields.get("board_h", 16), columns=fields.get("board_w", 16))
    wanted = 4 * (size.rows or 0) * (size.columns or 0)
    if len(letters) != wanted or not set(letters) <= set(ascii_lowercase):
        cause = (
            f"board_edges needs {wanted:,} letters from a to z, and has {len(letters):,} characters"
        )
        raise InvalidPuzzle(f"{cause}: copy the whole URL", first + 1)
    numbers = re.findall("[0-9]{3}", fields.get("board_pieces", ""))
    cells = re.findall("....", letters)
    pieces = [
        Piece(
            (str(ascii_lowercase.index(letter)) for letter in edges),
            name=str(int(numbers[cell])) if len(numbers) == len(cells) else None,
        )
        for cell, edges in enumerate(cells)
        if edges != "aaaa" or len(cells) == 1
    ]
    frame = "0" if "a" in letters else "none"
    is_short = len(pieces) < len(cells)
    stated = size._replace(frame=frame, edge_order=CLOCKWISE, fit="equal", missing=is_short)
    puzzle = guessed_puzzle(pieces, rules.over(stated))
    listed = tuple(cell for cell, edges in enumerate(cells) if edges != "aaaa" or len(cells) == 1)
    return replace(puzzle, source=puzzle.source._replace(cells=listed))


def to_url(solution: Solution, name: str = "jigsaw-sat") -> str:
    """Labels 1 to 25 keep their letters. Any others are given letters as they come."""
    from urllib.parse import urlencode

    puzzle = solution.puzzle
    letter_of = viewer_letters(puzzle)
    cells = [(r, c, p) for r, row in enumerate(solution.grid) for c, p in enumerate(row)]
    edges = "".join(
        "".join(map(letter_of.__getitem__, solution.edges(row, column))) if placed else "aaaa"
        for row, column, placed in cells
    )
    fields = {
        "puzzle": name,
        "board_w": puzzle.columns,
        "board_h": puzzle.rows,
        "board_edges": edges,
    }
    if len(puzzle.pieces) < 1000:
        fields["board_pieces"] = "".join(
            f"{placed.number if placed else 0:03}" for *_, placed in cells
        )
    return f"{_VIEWER}#{urlencode(fields)}"


def viewer_letters(puzzle: Puzzle) -> dict[Label, str]:
    """The letter of each label. It refuses a puzzle that the viewer would show wrongly."""
    labels = dict.fromkeys(label for piece in puzzle.pieces for label in piece.edges)
    inner = [label for label in labels if not puzzle.is_frame(label)]
    if puzzle.fit.name != "equal" or len(inner) > 25:
        raise InvalidPuzzle(
            "a viewer URL can hold only a piece list whose equal labels fit, 25 at most"
        )
    numbered = {str(number): letter for number, letter in enumerate(ascii_lowercase) if number}
    letters = dict(zip(inner, ascii_lowercase[1:], strict=False))
    return dict.fromkeys(labels, "a") | (numbered if set(inner) <= numbered.keys() else letters)
