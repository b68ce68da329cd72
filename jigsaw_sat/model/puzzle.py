"""The Puzzle: what the user said, whatever the family or file that it came from."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self, Unpack

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.fits import EqualFit, Fit, MatchFit
from jigsaw_sat.model.inference import infer, require_full_board
from jigsaw_sat.model.pieces import Edge, Label, Piece, Pin, Shape
from jigsaw_sat.model.rules import RuleArguments, Rules, clean_label, parse_rules
from jigsaw_sat.support.geometry import MOVES, outline_length, rectangle_with_outline, rectangles
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import listed, plural, quoted


class Source(NamedTuple):
    """Where a puzzle came from, and what its reader had to assume."""

    name: str | None = None
    assumptions: tuple[str, ...] = ()
    assumed_edge_order: str | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Puzzle:
    """Make one with `load`, `loads`, `Puzzle.from_labels` or `Puzzle.from_match`."""

    pieces: tuple[Piece, ...] = field(repr=False)
    rows: int
    columns: int
    fit: Fit = field(default_factory=EqualFit, repr=False)
    # The label on the outline; Shape.FLAT stands for every flat Edge.
    frame: Label | None = None
    moves: str = "turn"
    pins: tuple[Pin, ...] = ()
    # The first piece lies as given.
    upright: bool = False
    # No piece is another's twin or looks the same when moved, whatever its edges.
    distinct: bool = False
    # How faces join into a picture.
    borders: Literal["shared", "dropped"] | None = None
    source: Source = field(default=Source(), repr=False)

    def __post_init__(self) -> None:
        require_at_most(len(self.pieces), MAX_PIECES, "the number of pieces")
        require_full_board(len(self.pieces), self.rows, self.columns)
        for pin in self.pins:
            self._validate_pin(pin)

    @classmethod
    def from_labels(
        cls, pieces: Iterable[Iterable[object]], **rules: Unpack[RuleArguments]
    ) -> "Puzzle":
        """A piece list: four labels for each piece. Rules left out are inferred."""
        written = []
        for number, labels in enumerate(pieces, 1):
            edges = [clean_label(label) for label in labels]
            _require_four(number, edges)
            written.append(Piece(edges))
        return piece_list(written, parse_rules(**rules))

    @classmethod
    def from_match(
        cls,
        pieces: Iterable[Piece],
        match: Callable[[Edge, Edge], object],
        *,
        key: Callable[[Edge], Hashable] | None = None,
    ) -> Self:
        """A jigsaw of unknown size, where `match` says whether two edges fit.

        With `key`, only edges with equal keys are asked about, so mates must have equal keys.
        """
        given = tuple(pieces)
        _validate_shaped(given)
        rows, columns = _size_by_flats(given)
        fit = MatchFit(match, key)
        return cls(
            pieces=given, rows=rows, columns=columns, fit=fit, frame=Shape.FLAT, distinct=True
        )

    def with_pins(self, pins: Iterable[Pin | str]) -> Self:
        """The same puzzle with these pins added."""
        return replace(self, pins=self.pins + parse_rules(pins=pins).pins)

    def is_frame(self, label: Label) -> bool:
        return (label.shape if isinstance(label, Edge) else label) == self.frame

    def describe(self, index: int) -> str:
        """A piece, counted from 0, as messages name it: `piece 7 (line 8)`."""
        piece = self.pieces[index]
        details = [
            piece.name and quoted(str(piece.name)),
            f"line {piece.line}" if piece.line else "",
        ]
        known = ", ".join(filter(None, details))
        return f"piece {index + 1} ({known})" if known else f"piece {index + 1}"

    def _validate_pin(self, pin: Pin) -> None:
        for what, number, most in (
            ("piece", pin.piece, len(self.pieces)),
            ("row", pin.row, self.rows),
            ("column", pin.column, self.columns),
        ):
            if not 1 <= number <= most:
                raise InvalidPuzzle(f"the pin {pin} names {what} {number}, not one of 1 to {most}")
        if pin.turns not in (None, 0, 1, 2, 3) or (pin.flipped and pin.turns is None):
            raise InvalidPuzzle(f"the pin {pin} needs turns from 0 to 3")
        if pin.move is not None and pin.move not in MOVES[self.moves]:
            raise InvalidPuzzle(f"the pin {pin} moves its piece as --moves {self.moves} forbids")


def piece_list(written: Sequence[Piece], rules: Rules, assumptions: Sequence[str] = ()) -> Puzzle:
    """The Puzzle of labelled pieces whose edges are still in the order written."""
    found = infer(written, rules)
    return Puzzle(
        pieces=tuple(found.pieces),
        rows=found.rows,
        columns=found.columns,
        fit=found.fit,
        frame=found.frame,
        moves=rules.moves or "turn",
        pins=rules.pins,
        source=Source(
            assumptions=(*assumptions, *found.assumptions),
            assumed_edge_order=None if rules.edge_order else found.edge_order,
        ),
    )


def _require_four(number: int, edges: Sequence[object]) -> None:
    if len(edges) != 4:
        raise InvalidPuzzle(f"piece {number} has {plural(len(edges), 'edge')}, not 4")


def _validate_shaped(pieces: Sequence[Any]) -> None:
    if not pieces:
        raise InvalidPuzzle("there are no pieces")
    numbers: dict[Piece, int] = {}
    for number, piece in enumerate(pieces, 1):
        if not isinstance(piece, Piece):
            raise InvalidPuzzle(f"piece {number} is a {type(piece).__name__}, not a Piece")
        if numbers.setdefault(piece, number) != number:
            raise InvalidPuzzle(f"pieces {numbers[piece]} and {number} are the same Piece object")
        if not all(isinstance(e, Edge) and isinstance(e.shape, Shape) for e in piece.edges):
            raise InvalidPuzzle(f"piece {number} has an edge that is not an Edge with a Shape")


def _size_by_flats(pieces: Sequence[Piece]) -> tuple[int, int]:
    flats = sum(edge.shape is Shape.FLAT for piece in pieces for edge in piece.edges)
    if size := rectangle_with_outline(len(pieces), flats):
        return size
    needs = (f"{outline_length(r, c)} for {r}x{c}" for r, c in rectangles(len(pieces)))
    raise InvalidPuzzle(
        f"{plural(len(pieces), 'piece')} with {plural(flats, 'flat edge')} make no rectangle: "
        f"it takes {listed(needs, most=6, last='or')}"
    )
