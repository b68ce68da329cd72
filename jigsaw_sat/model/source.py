"""Where a puzzle came from, and what its reader had to assume."""

from collections.abc import Hashable
from typing import NamedTuple

from jigsaw_sat.model.rules import CLOCKWISE, Rules


class Guess(NamedTuple):
    """Something that a reader assumed, as a sentence, and the rules to try if that was wrong."""

    assumed: str
    otherwise: Rules


class Typo(NamedTuple):
    """An edge whose label looks mistyped, and the label that was probably meant.

    `piece` counts from 0.
    """

    piece: int
    side: int
    meant: str


class Link(NamedTuple):
    """The details of a viewer's link that are kept, to be written into links made from it.

    Pieces count from 0.
    """

    fields: tuple[tuple[str, str], ...]
    numbers: tuple[int, ...]  # `board_pieces`, for each piece
    turns: tuple[tuple[int, int], ...] = ()  # (piece, turns in its hint less our turns)
    # (the link's label, the puzzle's label), if the link was read as a board of another puzzle.
    labels: tuple[tuple[str, Hashable], ...] = ()


class Source(NamedTuple):
    """Where a puzzle was read from, with the reader's assumptions, warnings and guesses."""

    name: str | None = None
    assumptions: tuple[str, ...] = ()
    # Signs that the file does not say what its writer meant.
    warnings: tuple[str, ...] = ()
    typos: tuple[Typo, ...] = ()
    guesses: tuple[Guess, ...] = ()
    # For a piece list: the rules that were stated, and the order in which its edges were written.
    stated: Rules | None = None
    edge_order: str = CLOCKWISE
    # If the file is itself a board: the cell of each piece, counted row by row from 0.
    cells: tuple[int, ...] = ()
    link: Link | None = None
    # The pieces' official numbers, if any. Users see and type these, not places in the list.
    numbers: tuple[int, ...] = ()
