"""Rules of the user's own: clauses, of whose literals at least one must hold on every board."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain, islice
from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.costs import CostFit
from jigsaw_sat.model.fits import MatchFit
from jigsaw_sat.model.pieces import Label, pose_fault
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import FLIPPED, Cell
from jigsaw_sat.support.limits import MAX_OWN_CLAUSES, MAX_OWN_LITERALS, require_at_most
from jigsaw_sat.support.text import characters, shortened

if TYPE_CHECKING:
    from jigsaw_sat.model.puzzle import Puzzle


class At(NamedTuple):
    """The literal that a cell holds a piece or a twin of it. `~` negates it.

    With `turns`, the cell looks as that piece does after that move. Pieces count from 1, and a cell
    is (row, column) from 0.
    """

    piece: int
    cell: Cell
    turns: int | None = None
    flipped: bool = False
    negated: bool = False

    def __invert__(self) -> "At":
        return At(self.piece, self.cell, self.turns, self.flipped, not self.negated)

    @property
    def move(self) -> int | None:
        return None if self.turns is None else self.turns + FLIPPED * self.flipped

    def __repr__(self) -> str:
        pose = "" if self.turns is None else f", turns={self.turns!r}"
        pose += ", flipped=True" if self.flipped else ""
        return f"{'~' if self.negated else ''}At({self.piece!r}, {self.cell!r}{pose})"


class Shows(NamedTuple):
    """The literal that a cell shows a label on one side. `~` negates it.

    A cell is (row, column) from 0, and sides are 0 to 3, clockwise from the top.
    """

    cell: Cell
    side: int
    label: Label
    negated: bool = False

    def __invert__(self) -> "Shows":
        return Shows(self.cell, self.side, self.label, not self.negated)

    def __repr__(self) -> str:
        return f"{'~' if self.negated else ''}Shows({self.cell!r}, {self.side!r}, {self.label!r})"


ClauseLiteral = At | Shows


class Clauses(tuple[tuple[ClauseLiteral, ...], ...]):
    """A tuple of clauses that keeps its distinct literals, so copies of a puzzle share them."""

    @cached_property
    def literals(self) -> list[ClauseLiteral]:
        return [*dict.fromkeys(timed(chain.from_iterable(self)))]


class _Malformed(Exception):
    """Something is no clause or no literal. The message says why."""


def plain_clauses(
    puzzle: "Puzzle", given: Iterable[Any], earlier: Sequence[tuple[ClauseLiteral, ...]] = ()
) -> Clauses:
    """Return the `earlier` clauses and then the given ones, with each literal in one plain form.

    Raise InvalidPuzzle, naming the clause, for anything that is no list of literals.
    """
    if not isinstance(given, Iterable) or isinstance(given, ClauseLiteral):
        raise InvalidPuzzle("clauses must be a list of lists of literals, as in [[At(1, (0, 0))]]")
    clauses, literals = [*earlier], sum(map(len, earlier))
    labels, known = _labels_of(puzzle), dict[object, ClauseLiteral]()

    def plain(literal: Any) -> ClauseLiteral:
        if not isinstance(literal, ClauseLiteral):
            raise _Malformed(f"{shortened(repr(literal), 40)} is no At or Shows; negate with ~")
        try:
            return known[literal]
        except KeyError:
            return known.setdefault(literal, _plain(literal, labels))
        except TypeError:  # its cell or its label is a list
            return _plain(literal, labels)

    for clause in timed(given):
        try:
            if isinstance(clause, (At, Shows, str)) or not hasattr(clause, "__iter__"):
                raise _Malformed(f"it must be a list of literals, not {shortened(repr(clause))}")
            clauses.append(tuple(map(plain, islice(clause, MAX_OWN_LITERALS + 1))))
        except _Malformed as error:
            raise InvalidPuzzle(f"clause {len(clauses) + 1}: {error}") from None
        literals += len(clauses[-1])
        require_at_most(len(clauses), MAX_OWN_CLAUSES, "the number of clauses")
        require_at_most(literals, MAX_OWN_LITERALS, "the number of literals in the clauses")
    return Clauses(clauses)


def _plain(literal: Any, labels: Collection[Label]) -> ClauseLiteral:
    """Return the literal with Python's own numbers and tuples, and its label as a piece has it."""
    try:
        row, column = map(index, literal.cell)
        if isinstance(literal, At):
            turns = None if literal.turns is None else index(literal.turns)
            pose = turns, bool(literal.flipped), bool(literal.negated)
            return At(index(literal.piece), (row, column), *pose)
        label = tuple(literal.label) if isinstance(literal.label, list) else literal.label
        if isinstance(label, tuple):
            label = tuple(map(str, label))
        elif not (isinstance(label, Hashable) and label in labels):
            is_picture = isinstance(next(iter(labels)), tuple)
            label = characters(str(label)) if is_picture else str(label)
        return Shows((row, column), index(literal.side), label, bool(literal.negated))
    except (TypeError, ValueError):
        shown = shortened(repr(literal))
        raise _Malformed(f"{shown} needs whole numbers, and (row, column) for its cell") from None


def _labels_of(puzzle: "Puzzle") -> Collection[Label]:
    """Return the labels that the puzzle's pieces can show."""
    labels = puzzle._edge_table.labels
    return {*labels, *map(puzzle.fit.mirrored, labels if puzzle.moves == "flip" else ())}


def require_valid(puzzle: "Puzzle", clauses: Clauses) -> None:
    """Raise InvalidPuzzle, naming the clause, if a literal speaks of what the puzzle lacks."""
    if isinstance(puzzle.fit, CostFit):
        raise InvalidPuzzle("a puzzle with costs takes no clauses")
    labels = _labels_of(puzzle)
    for literal in timed(clauses.literals):
        if fault := _fault(puzzle, literal, labels):
            number = next(n for n, clause in enumerate(clauses, 1) if literal in clause)
            raise InvalidPuzzle(f"clause {number}: {shortened(repr(literal))} {fault}")


def _fault(puzzle: "Puzzle", literal: ClauseLiteral, labels: Collection[Label]) -> str | None:
    """Return why a literal makes no sense in the puzzle, as words that follow it, or None."""
    row, column = literal.cell
    if not (0 <= row < puzzle.rows and 0 <= column < puzzle.columns):
        return f"names a cell outside (0, 0) to ({puzzle.rows - 1}, {puzzle.columns - 1})"
    if isinstance(literal, Shows):
        if isinstance(puzzle.fit, MatchFit):
            return "names a label, but pieces with a match function have none: use At"
        if not 0 <= literal.side < 4:
            return f"names side {literal.side}, not one of 0 to 3"
        return None if literal.label in labels else "names a label that no piece has"
    if not 1 <= literal.piece <= len(puzzle.pieces):
        return f"names piece {literal.piece}, not one of 1 to {len(puzzle.pieces)}"
    return pose_fault(literal.turns, literal.flipped, puzzle.moves)


def refuse_clauses(puzzle: "Puzzle", what: str) -> None:
    """Raise InvalidPuzzle if the puzzle has clauses, which `what` can't show."""
    if puzzle.clauses:
        raise InvalidPuzzle(f"{what} can't show a puzzle's clauses, so it would be another one")
