"""Generating impossible puzzles that only a search can tell from solvable ones."""

import random
from collections.abc import Callable
from typing import Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.errors import Impossible, Undecided
from jigsaw_sat.formats.loader import loads
from jigsaw_sat.questions.solve import solve
from jigsaw_sat.running.settings import UnseededOptions
from jigsaw_sat.support.deadline import Deadline

_ATTEMPTS = 300
_SECONDS = 60  # for the proofs, unless the caller has a limit


def impossible_puzzle(
    draw: Callable[[], str], rng: random.Random, **options: Unpack[UnseededOptions]
) -> str:
    """Return the text of a puzzle that is proved to have no board, though presolve can't show it.

    It is a piece list from `draw` with two labels swapped, so each label stays as frequent as it
    was. Raise Undecided if no attempt gives such a puzzle.
    """
    with Deadline(_SECONDS if options.get("timeout") is None else None):
        for _ in range(_ATTEMPTS):
            puzzle = loads(text := _with_labels_swapped(draw(), rng))
            try:
                compiled = CompiledPuzzle(puzzle)
                compiled.reduced(compiled.symmetry, True)
            except Impossible:
                continue  # too easy: presolve, or counting the labels, shows it to be impossible
            try:
                solve(puzzle, **options)
            except Impossible:
                return text
    raise Undecided(
        f"none of {_ATTEMPTS} random puzzles was impossible and needed a search to show it: "
        "try other colours, or a larger board"
    )


def _with_labels_swapped(text: str, rng: random.Random) -> str:
    """Return the piece list with one label swapped between two random pieces.

    The two labels are on the same side of their pieces, as pieces that can't turn need.
    """
    rows = [line.split() for line in text.splitlines()]
    side = rng.randrange(4)
    pieces = [row for row in rows if len(row) == 4 and row[side] != "0"]
    if len(pieces) > 1:
        one, other = rng.sample(pieces, 2)
        one[side], other[side] = other[side], one[side]
    return "".join(" ".join(row) + "\n" for row in rows)
