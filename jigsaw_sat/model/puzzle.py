"""The Puzzle: what the user said, whatever the family or file that it came from."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, Unpack

import jigsaw_sat
from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.clauses import ClauseLiteral, Clauses, plain_clauses, require_valid
from jigsaw_sat.model.costs import Cost, CostFit
from jigsaw_sat.model.edge_table import EdgeTable, Pieces
from jigsaw_sat.model.fits import EqualFit, Fit, MatchFit
from jigsaw_sat.model.pieces import Edge, Label, Piece, Pin, Shape, pose_fault
from jigsaw_sat.model.rim import is_whole_frame, size_of_frame
from jigsaw_sat.model.rules import MISSING, SUPPLIES, Moves, RuleArguments, Rules, parse_rules
from jigsaw_sat.model.size import board_size, require_right_number
from jigsaw_sat.model.source import Source
from jigsaw_sat.support.geometry import outline_length, rectangle_with_outline, rectangles
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import listed, plural, quoted


@dataclass(frozen=True, eq=False, kw_only=True)
class Puzzle:
    """An immutable puzzle: its pieces, the board's size, and the rules that a solution must keep.

    Make one with `load`, `loads`, `from_labels`, `from_match` or `from_costs`.
    """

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
    # Every piece, and every turn of it, counts as different, even if the edges are the same.
    distinct: bool = False
    # How faces join into a picture.
    borders: Literal["shared", "dropped"] | None = None
    source: Source = field(default=Source(), repr=False)
    # "spare", "missing" or "reuse", where there is not just one piece for each cell.
    supply: str | None = None
    # The user's own rules: at least one literal of each must hold.
    clauses: tuple[tuple[ClauseLiteral, ...], ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        require_at_most(len(self.pieces), MAX_PIECES, "the number of pieces")
        if self.supply not in (None, *SUPPLIES):
            raise InvalidPuzzle(
                f"supply must be {listed(SUPPLIES, last='or')}, not {self.supply!r}"
            )
        require_right_number(len(self.pieces), self.rows, self.columns, self.supply)
        object.__setattr__(self, "pieces", Pieces.of(self.pieces))
        object.__setattr__(self, "pins", tuple(map(self._numbered, self.pins)))
        for pin in self.pins:
            self._validate_pin(pin)
        if self.clauses:
            own = self.clauses
            own = own if isinstance(own, Clauses) else plain_clauses(self, own)
            object.__setattr__(self, "clauses", own)
            require_valid(self, own)

    @classmethod
    def from_labels(
        cls, pieces: Iterable[Iterable[object]], **rules: Unpack[RuleArguments]
    ) -> "Puzzle":
        """Return a puzzle made from four labels for each piece. Rules left out are inferred."""
        # Inferring is the work of a reader, so this asks the package, which loads one on demand.
        return jigsaw_sat._from_labels(pieces, parse_rules(**rules))

    @classmethod
    def from_match(
        cls,
        pieces: Iterable[Piece],
        match: Callable[[Edge, Edge], object],
        *,
        key: Callable[[Edge], Hashable] | None = None,
        rows: int | None = None,
        columns: int | None = None,
        moves: Moves = "turn",
        spare: bool = False,
        missing: bool = False,
    ) -> Self:
        """Return a jigsaw or card puzzle in which `match` says whether two edges fit.

        With `key`, only edges with equal keys are asked about, so mates must have equal keys.
        """
        rules = parse_rules(rows=rows, columns=columns, moves=moves, spare=spare, missing=missing)
        given = _checked_pieces(pieces)
        needs_size = missing and not (rows or columns)
        if needs_size and (size := size_of_frame(given, MatchFit(match, key), moves)):
            rules = rules._replace(rows=size[0], columns=size[1])
        fields = _puzzle_fields(given, rules)
        is_all_flat = all(e.shape is Shape.FLAT for p in fields["pieces"] for e in p.edges)
        return cls(**fields, fit=MatchFit(match, key, is_all_flat and not fields["frame"]))

    @classmethod
    def from_costs(
        cls,
        pieces: Iterable[Piece],
        cost: Cost,
        *,
        rows: int | None = None,
        columns: int | None = None,
        moves: Moves = "turn",
        missing: bool = False,
    ) -> Self:
        """Return a puzzle whose edges fit by degree, for `best` and `assemble`.

        `cost` says how badly two edges fit, from 0 up. It is a function of two edges, or a
        symmetric table with a row for each edge of each piece. With `missing`, these may be only
        some of the pieces.
        """
        given = _checked_pieces(pieces)
        rules = parse_rules(rows=rows, columns=columns, moves=moves, missing=missing)
        fit = CostFit(given, cost, rules.moves or "turn", rules)
        size = board_size(len(given), rules, 0) if fit.is_size_given else None
        size = (
            size or rectangle_with_outline(len(given), len(fit.flats)) or rectangles(len(given))[0]
        )
        puzzle = cls(
            pieces=given,
            rows=size[0],
            columns=size[1],
            fit=fit,
            moves=rules.moves or "turn",
            distinct=True,
            supply=rules.supply,
        )
        return puzzle.resized(*size)

    def resized(self, rows: int, columns: int) -> Self:
        """Return a copy of this puzzle, which must have costs, with a board of another size.

        Its flat edges are the frame if they make a whole one at that size. Otherwise it has none.
        """
        framed = not self.supply and is_whole_frame(self.pieces, rows, columns, self.moves)
        return replace(self, rows=rows, columns=columns, frame=Shape.FLAT if framed else None)

    @property
    def holes(self) -> int:
        """The number of cells that stay empty because pieces are missing."""
        return self.rows * self.columns - len(self.pieces) if self.supply == MISSING else 0

    @property
    def _edge_table(self) -> EdgeTable:
        return Pieces.of(self.pieces).table

    def __repr__(self) -> str:
        rules = [plural(len(self.pieces), "piece"), f"moves {self.moves}", f"fit {self.fit.name}"]
        rules += [self.supply or "", plural(len(self.pins), "pin") if self.pins else ""]
        rules += [plural(len(self.clauses), "clause") if self.clauses else ""]
        return f"<Puzzle: {self.rows}x{self.columns}, {', '.join(filter(None, rules))}>"

    def _repr_svg_(self) -> str | None:
        """Return an SVG of the loose pieces for a notebook, or None if it can't be drawn."""
        is_shown = self._is_drawable and not self.clauses
        return jigsaw_sat.to_sheets(self, paper=None)[0] if is_shown else None

    @property
    def _is_drawable(self) -> bool:
        """Whether the puzzle is small enough for a notebook to draw it automatically."""
        return max(len(self.pieces), self.rows * self.columns) <= 1024

    def with_pins(self, pins: Iterable[Pin | str]) -> Self:
        """Return a copy of the puzzle with these pins added.

        A pin given as text names its piece by name, or by the number that `number_of` returns.
        """
        given = [pins] if isinstance(pins, str | Pin) else pins
        new = [self._parsed_pin(pin) if isinstance(pin, str) else pin for pin in given]
        added = (pin for pin in parse_rules(pins=new).pins if pin not in self.pins)
        return replace(self, pins=(*self.pins, *added))

    def with_clauses(self, clauses: Iterable[Iterable[ClauseLiteral]]) -> Self:
        """Return a copy of the puzzle in which at least one literal of each clause must hold.

        A literal is an `At` or a `Shows`, or its negation by `~`. Any clause fixes the board's
        orientation, as a pin does.
        """
        return replace(self, clauses=plain_clauses(self, clauses, self.clauses) or ())

    def _parsed_pin(self, text: str) -> Pin:
        """Parse a pin's text, turning an official piece number into the piece's place, from 1."""
        pin, numbers = Pin.parse(text), self.source.numbers
        if not numbers or isinstance(pin.piece, str):
            return pin
        if pin.piece not in numbers:
            raise InvalidPuzzle(f"the pin {pin} names piece {pin.piece}, which the link lacks")
        return pin._replace(piece=numbers.index(pin.piece) + 1)

    def number_of(self, index: int) -> int:
        """Return the number by which users know the piece at this index.

        That is its official number if the pieces have such numbers, and else `index + 1`.
        """
        return self.source.numbers[index] if 0 <= index < len(self.source.numbers) else index + 1

    def pin_text(self, pin: Pin) -> str:
        """Return the pin as a user would type it, with the number by which users know its piece."""
        return str(pin._replace(piece=self.number_of(pin.piece - 1)))

    def is_frame(self, label: Label) -> bool:
        return (label.shape if isinstance(label, Edge) else label) == self.frame

    def describe(self, index: int) -> str:
        """Return how messages name the piece at this index, from 0: `piece 7 (line 8)`."""
        piece, number = self.pieces[index], self.number_of(index)
        details = [
            "" if self.source.numbers else piece.name and quoted(str(piece.name)),
            f"line {piece.line}" if piece.line else "",
        ]
        known = ", ".join(filter(None, details))
        return f"piece {number} ({known})" if known else f"piece {number}"

    def _numbered(self, pin: Pin) -> Pin:
        """Return the pin with its piece's number in place of a name, which must be unique."""
        name: object = pin.piece
        if not isinstance(name, str):
            return pin
        numbers = [number for number, piece in enumerate(self.pieces, 1) if piece.name == name]
        if len(numbers) != 1:
            have = f"pieces {listed(numbers)} have" if numbers else "no piece has"
            raise InvalidPuzzle(f"the pin {pin} names a piece, but {have} that name: give a number")
        return pin._replace(piece=numbers[0])

    def _validate_pin(self, pin: Pin) -> None:
        for what, number, most in (
            ("piece", pin.piece, len(self.pieces)),
            ("row", pin.row, self.rows),
            ("column", pin.column, self.columns),
        ):
            if not 1 <= number <= most:
                raise InvalidPuzzle(f"the pin {pin} names {what} {number}, not one of 1 to {most}")
        if fault := pose_fault(pin.turns, pin.flipped, self.moves):
            raise InvalidPuzzle(f"the pin {pin} {fault}")


class _NoPuzzle(InvalidPuzzle, TypeError):
    """An argument that should be a Puzzle is something else."""


def require_puzzle(puzzle: object) -> None:
    if not isinstance(puzzle, Puzzle):
        raise _NoPuzzle(
            f"this takes a Puzzle, not a {type(puzzle).__name__}: call load(path) for a file, "
            "loads(text) for its text, or Puzzle.from_labels(pieces) for lists of labels"
        )


def _checked_pieces(given: Iterable[Any]) -> tuple[Piece, ...]:
    """Return the pieces as a tuple, after checking that they are distinct Pieces made of Edges."""
    if not (pieces := tuple(given)):
        raise InvalidPuzzle("there are no pieces")
    numbers: dict[Piece, int] = {}
    for number, piece in enumerate(pieces, 1):
        if not isinstance(piece, Piece):
            raise InvalidPuzzle(f"piece {number} is a {type(piece).__name__}, not a Piece")
        if numbers.setdefault(piece, number) != number:
            raise InvalidPuzzle(f"pieces {numbers[piece]} and {number} are the same Piece object")
        if not all(isinstance(e, Edge) and isinstance(e.shape, Shape) for e in piece.edges):
            raise InvalidPuzzle(f"piece {number} has an edge that is not an Edge with a Shape")
    return pieces


def _puzzle_fields(pieces: tuple[Piece, ...], rules: Rules) -> dict[str, Any]:
    """Return the arguments of a Puzzle, all but `fit`, for pieces whose edges have shapes.

    The flat edges give the frame, and the size unless `rules` do.
    """
    flats = sum(edge.shape is Shape.FLAT for piece in pieces for edge in piece.edges)
    if flats == 4 * len(pieces) > 4:  # these are cards, whose straight edges are no frame
        flats = 0
    if flats and not (rules.supply or rectangle_with_outline(len(pieces), flats)):
        needs = (f"{outline_length(r, c)} for {r}x{c}" for r, c in rectangles(len(pieces)))
        raise InvalidPuzzle(
            f"{plural(len(pieces), 'piece')} with {plural(flats, 'flat edge')} make no rectangle: "
            f"it takes {listed(needs, most=6, last='or')}. "
            "If pieces are lost or left over, give rows and columns with missing or spare"
        )
    rows, columns = board_size(len(pieces), rules, flats)
    sized = {"pieces": pieces, "rows": rows, "columns": columns, "supply": rules.supply}
    return sized | {"frame": Shape.FLAT if flats else None, "moves": rules.moves, "distinct": True}
