"""Finding the mistake behind an impossible puzzle: a rule that was guessed wrongly, or a typo."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.diagnosis import TYPO
from jigsaw_sat.errors import InvalidPuzzle, Undecided
from jigsaw_sat.formats.inference.fit import surplus
from jigsaw_sat.formats.inference.rules import guessed_puzzle, reordered
from jigsaw_sat.formats.inference.trial_search import has_board
from jigsaw_sat.model.pieces import label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import CLOCKWISE, Rules
from jigsaw_sat.model.source import Guess
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline
from jigsaw_sat.support.geometry import SIDE_NAMES, SIDES
from jigsaw_sat.support.text import listed
from jigsaw_sat.support.wording import options


def with_hint(reason: str, puzzle: Puzzle) -> str:
    """Return the `reason` why the puzzle is impossible, with advice on a likely mistake added.

    Any likely typo goes in front. Each of the reader's guesses is tried the other way in a short
    search, and an option that gives a solution, or at least passes the quick checks, goes after.
    """
    if _is_due_to_clauses(puzzle):
        return f"{reason}. Without its clauses, the puzzle has a solution"
    if puzzle.source.warnings:
        reason = f"{'; '.join(puzzle.source.warnings)}. As it is typed, {reason.removesuffix(TYPO)}"
    deadline, guesses = Deadline(tuning.MISTAKE_SECONDS), puzzle.source.guesses
    hopeful = None
    for place, guess in enumerate(guesses):
        advice = f"{reason.removesuffix(TYPO)}. {guess.assumed}, and with {_options(guess, puzzle)}"
        try:
            with Deadline(deadline.seconds_left):
                other = CompiledPuzzle(_reread(puzzle, guess.otherwise))
                if other.cheap_reason:
                    continue
        except (InvalidPuzzle, Undecided):
            continue
        solvable = has_board(other.puzzle, deadline.seconds_left / min(len(guesses) - place, 6))
        if solvable:
            return f"{advice} there is a solution"
        if solvable is None:
            hopeful = hopeful or f"{advice} the quick checks pass"
    return hopeful or reason


def _is_due_to_clauses(puzzle: Puzzle) -> bool:
    """Return whether a short search finds a board of an impossible puzzle, without its clauses."""
    return bool(puzzle.clauses and has_board(replace(puzzle, clauses=())))


def _reread(puzzle: Puzzle, otherwise: Rules) -> Puzzle:
    """Return the puzzle as it would have been read with the rules `otherwise` stated too."""
    stated = puzzle.source.stated
    if stated is None:  # not a piece list, so only its size was guessed
        rows, columns = otherwise.rows or 0, otherwise.columns or 0
        return replace(puzzle, rows=rows, columns=columns, supply=otherwise.supply)
    written = reordered(puzzle.pieces, CLOCKWISE, puzzle.source.edge_order)
    if otherwise.missing and puzzle.frame:
        stated = stated._replace(frame=str(puzzle.frame))
    other = guessed_puzzle(written, otherwise.over(stated._replace(pins=puzzle.pins)))
    return other.with_clauses(puzzle.clauses) if puzzle.clauses else other


def _options(guess: Guess, puzzle: Puzzle) -> str:
    """Return the options that a user would type to overrule this guess."""
    rules = guess.otherwise.stated()
    if rules.get("frame") and puzzle.rows == puzzle.columns:  # a square needs no size
        rules = {"frame": rules["frame"]}
    if rules.get("missing") and puzzle.frame and puzzle.source.stated:
        rules["frame"] = puzzle.frame
    return options(**dict(sorted(rules.items(), key=lambda rule: rule[0] != "family")))


def repairs(puzzle: Puzzle) -> list[str]:
    """Return descriptions of a few one-label changes that make an impossible piece list solvable.

    The likeliest come first. The search is short, and a large set gets none.
    """
    labels = [label for piece in puzzle.pieces for label in piece.edges]
    is_piece_list = all(isinstance(label, str) for label in labels)
    if len(puzzle.pieces) > tuning.MOST_PIECES_TO_REPAIR or not is_piece_list:
        return []
    if _is_due_to_clauses(puzzle):
        return []
    deadline = Deadline(tuning.MISTAKE_SECONDS)
    found: dict[tuple[int, int], list[str]] = {}
    changes = chain(puzzle.source.typos, _likely_changes(puzzle, Counter(labels)))
    for index, side, label in dict.fromkeys(changes):
        left = deadline.seconds_left
        if left <= 0 or sum(map(len, found.values())) == tuning.MOST_REPAIRS:
            break
        edges = list(puzzle.pieces[index].edges)
        edges[side] = label
        changed = puzzle.pieces[index].with_edges(edges)
        pieces = (*puzzle.pieces[:index], changed, *puzzle.pieces[index + 1 :])
        with suppress(InvalidPuzzle):  # a clause may name the label that is gone
            if has_board(replace(puzzle, pieces=pieces), left / 4):
                found.setdefault((index, side), []).append(f"'{label_text(label)}'")
    return [
        f"{puzzle.describe(index)}, {SIDE_NAMES[side]}: "
        f"'{label_text(puzzle.pieces[index].edges[side])}' to {listed(choices, last='or')}"
        for (index, side), choices in found.items()
    ]


def _likely_changes(puzzle: Puzzle, counts: Counter[str]) -> Iterator[tuple[int, int, str]]:
    """Yield every change of one label as (piece, side, new label), the likeliest first.

    The likeliest are those that would even out the counts of labels and their mates.
    """
    mates = (str(mate) for label in counts for mate in puzzle.fit.mates(label))
    surpluses = {label: surplus(label, counts, puzzle.fit) for label in chain(counts, mates)}
    swaps = [(old, new) for old in counts for new in surpluses if old != new]
    swaps.sort(key=lambda swap: -surpluses[swap[0]] - abs(surpluses[swap[1]]))
    for old, new in swaps:
        for index, piece in enumerate(puzzle.pieces):
            yield from ((index, side, new) for side in SIDES if piece.edges[side] == old)
