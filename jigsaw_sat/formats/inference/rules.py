"""Making a Puzzle from labelled pieces and the stated rules, by inferring the other rules."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, permutations
from math import isqrt
from operator import itemgetter
from typing import Any

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.inference import spelling
from jigsaw_sat.formats.inference.fit import GuessedFit, guessed_fit, several_readings, surplus
from jigsaw_sat.formats.inference.frame import ORDERS, Rim, looks_framed, possible_rims
from jigsaw_sat.formats.inference.trial_search import has_board
from jigsaw_sat.model.edge_table import Pieces
from jigsaw_sat.model.fits import EqualFit, Fit
from jigsaw_sat.model.pieces import Piece
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import BY_CASE, CLOCKWISE, NO_FRAME, Rules, plain_label
from jigsaw_sat.model.size import board_size, size_text
from jigsaw_sat.model.source import Guess, Source, Typo
from jigsaw_sat.support.deadline import check_time, timed
from jigsaw_sat.support.geometry import SIDE_NAMES, outline_length, rectangle_with_outline
from jigsaw_sat.support.text import plural, quoted
from jigsaw_sat.support.wording import option

# ORDERS with rows for columns, which matters only if the board can't be turned.
_TRANSPOSED_ORDERS = ("wnes", "wens", "wnse")
_FEWEST_LABELS = 4  # with fewer, a label may well lie as a frame does by chance
_MOST_NAMED = 12
_BROKEN_RIM = 3  # weighs more than the two unpaired edges of one typo


def guessed_puzzle(
    written: Sequence[Piece],
    rules: Rules,
    notes: Sequence[str] = (),
    *,
    may_transpose: bool = False,
) -> Puzzle:
    """Return a Puzzle of these pieces, inferring each rule that `rules` leave unstated.

    The pieces hold their labels in the order written. `notes` are the assumptions that the reader
    has already made. With `may_transpose`, the file's size could have meant rows for columns.
    """
    guesser = _Guesser(written, rules, may_transpose)
    meant = guesser.spellings_meant()
    if kept := meant and spelling.deliberate_spellings(written, meant):
        misspelt = {old: new for old, new in meant.items() if old not in kept}
        apart = [f"{quoted(old)} is not {quoted(meant[old])}" for old in kept[:_MOST_NAMED]]
        with suppress(InvalidPuzzle):
            puzzle = _Guesser(written, rules, may_transpose).puzzle([*notes, *apart], misspelt)
            if has_board(puzzle) is not False:
                return puzzle
    return guesser.puzzle(notes, meant)


def unknown_name_notes(what: str, names: Sequence[str]) -> list[str]:
    """Return, for each unknown name in a file, the assumption that it states no rule.

    `what` is the word for such a name: "key" or "parameter".
    """
    return [f"that the unknown {what} {quoted(name)} is no rule" for name in names[:_MOST_NAMED]]


def lost_piece_guess(pieces: int, rules: Rules) -> tuple[Guess, ...]:
    """Return the Guess that a piece is lost, if no size is stated and one more makes a square.

    Otherwise return (). A square less one piece has the area and the outline of a rectangle, so it
    passes for one.
    """
    side = isqrt(pieces + 1)
    if side**2 != pieces + 1 or rules.rows or rules.columns:
        return ()
    assumed = f"One piece is missing, if this is a set of {side}x{side}"
    return (Guess(assumed, Rules(side, side, missing=True)),)


def reordered(pieces: Sequence[Piece], written: str, wanted: str) -> Sequence[Piece]:
    """Return the pieces with their labels rearranged from the edge order `written` to `wanted`."""
    if written == wanted:
        return pieces
    arrange = itemgetter(*map(written.index, wanted))
    return [piece.with_edges(arrange(piece.edges)) for piece in timed(pieces)]


class _Guesser:
    """The state of inferring one piece list's spellings, frame, size, fit and edge order."""

    def __init__(self, pieces: Sequence[Piece], rules: Rules, may_transpose: bool) -> None:
        self._stated, self._rules = rules, rules.with_family()
        self._may_transpose = may_transpose or not (rules.rows or rules.columns)
        self._set_pieces(pieces)

    def spellings_meant(self) -> dict[str, str]:
        """Return a dict from each label that looks misspelt to the one probably meant."""
        rules, counts = self._rules, self._counts
        numbers = spelling.plain_spellings(counts)
        if rules.exact_case or rules.halves == BY_CASE:
            return numbers
        named = {rules.frame or "0", *chain(*rules.pairs)}
        capitals = spelling.stray_capitals(self._pieces, counts, named)
        # In a frame, every edge has a mate. If the numbers already allow that, they decide.
        if capitals and self._is_framed() and not any(n % 2 for n in counts.values()):
            return numbers
        return numbers | {old: numbers.get(new, new) for old, new in capitals.items()}

    def puzzle(self, notes: Sequence[str], meant: Mapping[str, str]) -> Puzzle:
        """Respell the labels as `meant` says, infer the unstated rules, and return the Puzzle.

        Where the labels' counts suit halves and equal labels alike, a short search of each decides.
        Raise InvalidPuzzle if it rules out neither.
        """
        notes = [*notes, *self._respell(meant)]
        self._drop_minus_of_frame()
        size, rim = self._frame()
        guessed = self._fit(size, rim)
        puzzle = self._puzzle_with_fit(notes, size, rim, guessed)
        if guessed.doubted is None:
            return puzzle
        as_equal = self._puzzle_with_fit(notes, size, rim, GuessedFit(EqualFit(), ["fit equal"]))
        if has_board(as_equal) is False:
            return puzzle
        if has_board(puzzle) is False:
            return as_equal
        check_time()
        raise several_readings([guessed.doubted], may_be_equal=True)

    def _puzzle_with_fit(
        self, notes: Sequence[str], size: tuple[int, int], rim: Rim | None, guessed: GuessedFit
    ) -> Puzzle:
        """Return the Puzzle with this size, rim and fit, and a record of all that was assumed.

        The edge order, and which side is the rows, are inferred here.
        """
        rules = self._rules
        order = rules.edge_order or (rim.best_order(guessed.fit) if rim else CLOCKWISE)
        shape = rim.shape(order) if rim and rules.moves == "fixed" else None
        is_transposed = self._may_transpose and shape == size[::-1] != size
        rows, columns = size[::-1] if is_transposed else size
        frame = rim.frame if rim else None

        assumptions = list(notes)
        if is_transposed or not (rules.rows or rules.columns):
            assumptions.append(size_text(rows, columns))
        unsaid = {"frame": frame or NO_FRAME, "edge_order": order, "moves": "turn"}
        assumptions += [
            f"{name.replace('_', ' ')} {value}"
            for name, value in unsaid.items()
            if getattr(rules, name) is None
        ]
        pieces = Pieces.of(reordered(self._pieces, order, CLOCKWISE))
        source = Source(
            assumptions=(*assumptions, *guessed.assumptions),
            typos=tuple(spelling.typos(pieces, self._counts, guessed.fit)),
            guesses=(*guessed.guesses, *self._other_guesses(rows, columns, frame, order)),
            stated=self._stated,
            edge_order=order,
        )
        puzzle = Puzzle(
            pieces=pieces,
            rows=rows,
            columns=columns,
            fit=guessed.fit,
            frame=frame,
            moves=rules.moves or "turn",
            pins=rules.pins,
            supply=rules.supply,
            source=source,
        )
        warnings = tuple(_typo_text(puzzle, typo) for typo in source.typos)
        return replace(puzzle, source=source._replace(warnings=warnings)) if warnings else puzzle

    def _set_pieces(self, pieces: Sequence[Piece]) -> None:
        """Replace the pieces, and count their labels anew."""
        self._pieces = Pieces.of(pieces)
        self._counts: Counter[Any] = self._pieces.table.counts

    def _respell(self, meant: Mapping[str, str]) -> list[str]:
        """Respell the labels in the pieces and the rules, and return assumptions that say so."""
        rules, counts = self._rules, self._counts

        def named(label: str) -> str:
            return meant.get(label, label) if label in counts else plain_label(label)

        pairs = tuple((named(one), named(other)) for one, other in rules.pairs)
        self._rules = rules._replace(frame=rules.frame and named(rules.frame), pairs=pairs)
        if meant:
            self._set_pieces(spelling.respelt(self._pieces, meant))
        # A label that is always written `03` is merged with no other.
        merged = [(old, new) for old, new in meant.items() if self._counts[new] > counts[old]]
        said = [f"{quoted(old)} is {quoted(new)}" for old, new in sorted(merged)[:_MOST_NAMED]]
        more = len(merged) - len(said)
        return said + [f"{plural(more, 'more label')} likewise"] * (more > 0)

    def _is_framed(self) -> bool:
        """Return whether the puzzle has a frame, as stated or as its labels suggest."""
        if self._rules.frame:
            return self._rules.frame != NO_FRAME
        has_zero = rectangle_with_outline(len(self._pieces), self._counts["0"])
        return bool(has_zero or self._rim_of_other_label())

    def _drop_minus_of_frame(self) -> None:
        """Respell the label `-0` as `0`, if 0 is the frame.

        Negating every label makes some of the frame -0. Otherwise -0 is the other half of 0.
        """
        counts, frame = self._counts, self._rules.frame
        is_outline = rectangle_with_outline(len(self._pieces), counts["0"] + counts["-0"])
        if counts["-0"] and (frame == "0" or (frame is None and is_outline)):
            self._set_pieces(spelling.respelt(self._pieces, {"-0": "0"}))

    def _frame(self) -> tuple[tuple[int, int], Rim | None]:
        """Infer the frame, and return the board's size with its Rim, or None if it has no frame."""
        rules, pieces = self._rules, self._pieces
        label = None if rules.frame == NO_FRAME else rules.frame or "0"
        edges = self._counts[label] if label else 0
        if rules.frame is None and (rim := self._rim_of_other_label()):
            return board_size(len(pieces), rules, self._counts[rim.frame]), rim
        size = board_size(len(pieces), rules, edges)
        if rules.frame is None and edges not in (0, outline_length(*size)):
            raise self._doubtful_zero(size)
        if rules.frame and label and not edges and not rules.missing:
            raise InvalidPuzzle(
                f"the frame is given as {quoted(label)}, but no edge has that label: "
                "name the label on the outline, or none"
            )
        return size, Rim(pieces, label, size, rules) if label and (edges or rules.frame) else None

    def _rim_of_other_label(self) -> Rim | None:
        """Return the Rim of the only label that makes a faultless one, unless that label is 0.

        Return None if no label does, or several do.
        """
        rims = list(possible_rims(self._pieces, self._counts, self._rules))
        if len(self._counts) < _FEWEST_LABELS or all(rim.frame == "0" for rim in rims):
            return None

        def is_flawless(rim: Rim) -> bool:
            try:
                return not self._faults(rim.size, rim, self._fit(rim.size, rim).fit)
            except InvalidPuzzle:
                return False

        flawless = list(filter(is_flawless, rims))
        return flawless[0] if len(flawless) == 1 and flawless[0].frame != "0" else None

    def _doubtful_zero(self, size: tuple[int, int]) -> InvalidPuzzle:
        """Return the error for a label 0 that is on too many or too few edges to be the frame."""
        cause = (
            f"the label 0 is on {plural(self._counts['0'], 'edge')}, but the outline of a "
            f"{size[0]}x{size[1]} board has {outline_length(*size)}: "
        )
        if looks_framed(self._pieces, "0", *size):
            return InvalidPuzzle(f"{cause}correct the mistyped label, or give {option('frame', 0)}")
        cause += (
            f"give {option('frame', 0)} if 0 is the frame, "
            f"or {option('frame', NO_FRAME)} if it is a label like the others"
        )
        if rim := next(possible_rims(self._pieces, self._counts, self._rules), None):
            cause += f". For {option('frame', rim.frame)} the numbers are right"
        if self._may_be_tetravex():
            cause += f". For TetraVex, give {option('family', 'tetravex')}"
        return InvalidPuzzle(cause)

    def _may_be_tetravex(self) -> bool:
        """Return whether all labels are single digits, and neither family nor moves is stated."""
        is_digits = self._counts.keys() <= set("0123456789")
        return is_digits and not (self._stated.family or self._stated.moves)

    def _inner(self, rim: Rim | None) -> Counter[str]:
        """Return the count of each label other than the frame."""
        return Counter({it: n for it, n in self._counts.items() if not rim or it != rim.frame})

    def _fit(self, size: tuple[int, int], rim: Rim | None) -> GuessedFit:
        """Return the stated or likeliest fit, for a board with this size and rim."""
        faults = partial(self._faults, size, rim)
        return guessed_fit(self._pieces, self._inner(rim), self._rules, faults, bool(rim))

    def _faults(self, size: tuple[int, int], rim: Rim | None, fit: Fit) -> int:
        """Return a score of how much the labels' counts and the rim speak against this fit.

        0 means not at all, and -1 that they speak for it.
        """
        if self._rules.reuse:
            return 0
        # An edge needs no mate if it is on the outline, on a spare piece, or beside a hole.
        free = 4 * abs(len(self._pieces) - size[0] * size[1])
        free += 0 if rim else outline_length(*size)
        inner = self._inner(rim)
        left_over = sum(max(0, surplus(label, inner, fit)) for label in inner)
        too_many = max(0, left_over - free)
        if rim is None:
            # If each seam has a label of its own, equal labels fit, though `h7` and `v7` look like
            # halves.
            if fit.name == "equal" and left_over == free and max(self._counts.values()) == 2:
                return -1
            return min(too_many, 1)
        return too_many + (0 if rim.is_sound(fit) else _BROKEN_RIM)

    def _other_guesses(
        self, rows: int, columns: int, frame: str | None, order: str
    ) -> Iterator[Guess]:
        """Yield a Guess for each alternative to the inferred family, size, edge order and frame."""
        rules = self._rules
        if not frame and self._may_be_tetravex():
            for other in (None,) if rules.edge_order else (None, *ORDERS[1:]):
                otherwise = Rules(family="tetravex", edge_order=other)
                yield Guess("It was not taken as TetraVex", otherwise)
        yield from lost_piece_guess(len(self._pieces), rules)
        is_oriented = bool(rules.moves == "fixed" or rules.pins)
        if is_oriented and rows != columns:
            yield Guess(f"The board was taken as {size_text(rows, columns)}", Rules(columns, rows))
        if self._stated.edge_order is None:  # a family's order is only the usual one
            others = [*ORDERS, *(_TRANSPOSED_ORDERS if is_oriented else ())]
            if rules.pins:  # a mirror image of the board would not keep them
                others += map("".join, permutations(CLOCKWISE))
            assumed = f"The edge order was assumed to be {order}"
            for other in dict.fromkeys(it for it in others if it != order):
                yield Guess(assumed, Rules(edge_order=other))
        if frame and rules.frame is None and not looks_framed(self._pieces, frame, rows, columns):
            yield Guess(f"{frame} was taken as the frame", Rules(rows, columns, frame=NO_FRAME))


def _typo_text(puzzle: Puzzle, typo: Typo) -> str:
    label = quoted(puzzle.pieces[typo.piece].edges[typo.side])
    place = f"{puzzle.describe(typo.piece)}, {SIDE_NAMES[typo.side]}"
    return f"{label} on {place}, has no mate, and may be {quoted(typo.meant)}"
