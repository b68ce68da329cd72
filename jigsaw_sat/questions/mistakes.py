"""Guesses at the mistake behind an impossible piece list, each confirmed by solving."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.errors import Impossible, Undecided
from jigsaw_sat.model.inference import reordered
from jigsaw_sat.model.pieces import Piece, label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import CLOCKWISE
from jigsaw_sat.questions.listing import first_boards
from jigsaw_sat.running.session import Session
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline
from jigsaw_sat.support.geometry import SIDE_NAMES, SIDES
from jigsaw_sat.support.text import listed

# The three ways to pair opposite sides, each also with rows and columns exchanged.
# Every other order gives a mirror image of one of these.
_ORDERS = ("nesw", "nswe", "nwes", "wnes", "wens", "wnse")


def with_order_hint(reason: str, puzzle: Puzzle) -> str:
    """The reason, and any other edge order that works where the assumed one did not."""
    assumed = puzzle.source.assumed_edge_order
    if assumed is None:
        return reason
    deadline = Deadline(tuning.MISTAKE_SECONDS)
    written = reordered(puzzle.pieces, CLOCKWISE, assumed)
    transposing_matters = puzzle.moves == "fixed" or puzzle.pins
    orders = [order for order in _ORDERS[: 6 if transposing_matters else 3] if order != assumed]
    for place, order in enumerate(orders):
        seconds = deadline.seconds_left / (len(orders) - place)
        if seconds > 0:
            other = replace(puzzle, pieces=tuple(reordered(written, order, CLOCKWISE)))
            if _is_solvable(other, seconds):
                return (
                    f"{reason}. The edge order was assumed to be {assumed}, "
                    f"and with --edge-order {order} there is a solution"
                )
    return reason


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


def _is_solvable(puzzle: Puzzle, seconds: float) -> bool:
    session = Session(timeout=seconds, jobs=1)
    session.backends[1:] = []  # a hint is not worth a race
    try:
        with session.deadline:
            return bool(first_boards(session, CompiledPuzzle(puzzle), 1))
    except (Impossible, Undecided):
        return False
