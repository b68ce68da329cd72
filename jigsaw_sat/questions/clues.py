"""Which pins would make a puzzle unique."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Unpack

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import differences
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.model.solution import Solution, verify
from jigsaw_sat.questions.nearby import sampled_others
from jigsaw_sat.running.session import start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support import tuning


def suggest_pins(solution: Solution, **options: Unpack[Options]) -> tuple[Pin, ...]:
    """Return a minimal set of pins that leaves this as the puzzle's only solution.

    No pin can be left out, though a smaller set may exist. Raise Undecided if time runs out.
    """
    session = start_session(**options)
    session.settings.require_unsplit("suggesting pins")
    verify(puzzle := solution.puzzle, solution)
    placements = list(chain(*solution.grid))

    def pin(cell: int) -> Pin:
        placed, (row, column) = placements[cell], divmod(cell, puzzle.columns)
        assert placed
        return Pin(placed.number, row + 1, column + 1, placed.turns, placed.flipped)

    def rivals(cells: Sequence[int], enough: int) -> list[list[int]]:
        """Find up to `enough` other solutions with `cells` pinned, and return where each differs.

        Each list has the cells that would rule out one other solution, if they were pinned too.
        """
        compiled = CompiledPuzzle(replace(puzzle, pins=(*puzzle.pins, *map(pin, cells))))
        board = compiled.catalogue.board(solution)
        others, _ = sampled_others(session, compiled, board, enough)
        differing = ([c for c in differences(board, other) if placements[c]] for other in others)
        return list(filter(None, differing))

    pinned: list[int] = []
    with session.deadline:
        while found := rivals(pinned, tuning.SAMPLED_SOLUTIONS):
            pinned.append(Counter(chain(*found)).most_common(1)[0][0])
        for cell in pinned[:-1]:
            fewer = [other for other in pinned if other != cell]
            if not rivals(fewer, 1):
                pinned = fewer
    return tuple(map(pin, sorted(pinned)))
