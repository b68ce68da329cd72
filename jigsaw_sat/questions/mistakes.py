"""Looking for the slip behind an impossible piece list: a rule guessed wrongly, or a typo."""

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.diagnosis import TYPO
from jigsaw_sat.errors import Impossible, InvalidPuzzle, Undecided
from jigsaw_sat.model.inference import Guess, reordered
from jigsaw_sat.model.pieces import Piece, label_text
from jigsaw_sat.model.puzzle import Puzzle, piece_list
from jigsaw_sat.model.rules import CLOCKWISE, Rules, flag_of
from jigsaw_sat.questions.listing import first_boards
from jigsaw_sat.running.session import start_session
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline
from jigsaw_sat.support.geometry import SIDE_NAMES, SIDES
from jigsaw_sat.support.text import listed


def with_hint(reason: str, puzzle: Puzzle) -> str:
    """The reason, and any flag that does better by undoing one of the reader's guesses."""
    deadline, guesses = Deadline(tuning.MISTAKE_SECONDS), puzzle.source.guesses
    hopeful = None
    for place, guess in enumerate(guesses):
        advice = f"{reason.removesuffix(TYPO)}. {guess.assumed}, and with {_flags(guess, puzzle)}"
        try:
            with Deadline(deadline.seconds_left):
                other = CompiledPuzzle(_reread(puzzle, guess.otherwise))
                if other.cheap_reason:
                    continue
        except (InvalidPuzzle, Undecided):
            continue
        solvable = _is_solvable(other.puzzle, deadline.seconds_left / (len(guesses) - place))
        if solvable:
            return f"{advice} there is a solution"
        # Any set passes without a frame, so that says little for one whose frame looks right.
        if solvable is None and not (guess.otherwise.frame and _has_a_full_rim(puzzle)):
            hopeful = hopeful or f"{advice} the quick checks pass"
    return hopeful or reason


def _reread(puzzle: Puzzle, otherwise: Rules) -> Puzzle:
    stated = puzzle.source.stated
    if stated is None:  # not a piece list, so only its size was guessed
        rows, columns = otherwise.rows or 0, otherwise.columns or 0
        return replace(puzzle, rows=rows, columns=columns, stock=otherwise.stock)
    written = reordered(puzzle.pieces, CLOCKWISE, puzzle.source.edge_order)
    if otherwise.missing and puzzle.frame:
        stated = stated._replace(frame=str(puzzle.frame))
    return piece_list(written, otherwise.over(stated._replace(pins=puzzle.pins)))


def _flags(guess: Guess, puzzle: Puzzle) -> str:
    rules = guess.otherwise.stated()
    if rules.get("frame") and puzzle.rows == puzzle.columns:  # a square needs no size
        rules = {"frame": rules["frame"]}
    if rules.get("missing") and puzzle.frame and puzzle.source.stated:
        rules["frame"] = puzzle.frame
    flags = ([flag_of(name)] + [str(value)] * (value is not True) for name, value in rules.items())
    return shlex.join(chain.from_iterable(flags))


def _has_a_full_rim(puzzle: Puzzle) -> bool:
    inner = max(puzzle.rows - 2, 0) * max(puzzle.columns - 2, 0)
    return sum(puzzle.frame not in piece.edges for piece in puzzle.pieces) == inner


def repairs(puzzle: Puzzle) -> list[str]:
    """Changes of one label that make an impossible piece list solvable, as far as time allows."""
    labels = [label for piece in puzzle.pieces for label in piece.edges]
    if len(puzzle.pieces) > tuning.MOST_PIECES_TO_REPAIR or not all(
        isinstance(x, str) for x in labels
    ):
        return []
    deadline = Deadline(tuning.MISTAKE_SECONDS)
    found: dict[tuple[int, int], list[str]] = {}
    for index, side, label in _likely_changes(puzzle, Counter(labels)):
        if (left := deadline.seconds_left) <= 0:
            break
        edges = list(puzzle.pieces[index].edges)
        edges[side] = label
        pieces = (*puzzle.pieces[:index], Piece(edges), *puzzle.pieces[index + 1 :])
        if _is_solvable(replace(puzzle, pieces=pieces), left / 4):
            found.setdefault((index, side), []).append(f"'{label_text(label)}'")
    return [
        f"{puzzle.describe(index)}, {SIDE_NAMES[side]}: "
        f"'{label_text(puzzle.pieces[index].edges[side])}' to {listed(choices, last='or')}"
        for (index, side), choices in sorted(found.items())
    ]


def _likely_changes(puzzle: Puzzle, counts: Counter[str]) -> Iterator[tuple[int, int, str]]:
    """(piece, side, new label), first those that would even out the labels' numbers."""

    def excess(label: str) -> int:
        mates = puzzle.fit.mates(label)
        if label in mates:
            return counts[label] % 2
        return counts[label] - sum(counts[str(mate)] for mate in mates)

    labels = dict.fromkeys(
        [*counts, *(str(m) for label in counts for m in puzzle.fit.mates(label))]
    )
    excesses = {label: excess(label) for label in labels}
    swaps = [(old, new) for old in counts for new in labels if old != new]
    swaps.sort(key=lambda swap: -excesses[swap[0]] - abs(excesses[swap[1]]))
    for old, new in swaps:
        for index, piece in enumerate(puzzle.pieces):
            yield from ((index, side, new) for side in SIDES if piece.edges[side] == old)


def _is_solvable(puzzle: Puzzle, seconds: float) -> bool | None:
    """None if the time was too short to tell."""
    session = start_session(timeout=seconds, jobs=1).leader_only()  # a hint is not worth a race
    try:
        with session.deadline:
            return bool(first_boards(session, CompiledPuzzle(puzzle), 1))
    except Impossible:
        return False
    except (Undecided, InvalidPuzzle):
        return None
