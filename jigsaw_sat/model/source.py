"""Where a puzzle came from, and what its reader had to assume."""

from collections.abc import Hashable
from typing import NamedTuple

from jigsaw_sat.model.rules import CLOCKWISE, Rules


class Guess(NamedTuple):
    """Something that a reader assumed, as a sentence, and the rules that would say otherwise."""

    assumed: str
    otherwise: Rules


class Typo(NamedTuple):
    """A label that looks mistyped. Pieces count from 0."""

    piece: int
    side: int
    meant: str


class Link(NamedTuple):
    """What a viewer's link said, which a link made from it says again. Pieces count from 0."""

    fields: tuple[tuple[str, str], ...]
    numbers: tuple[int, ...]  # `board_pieces`, for each piece
    turns: tuple[tuple[int, int], ...] = ()  # (piece, what its hint adds to our turns)
    # (its label, ours), if the pieces are not its own.
    labels: tuple[tuple[str, Hashable], ...] = ()


class Source(NamedTuple):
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
    # If the pieces have official numbers: those. Users see and type them, and not the places.
    numbers: tuple[int, ...] = ()
