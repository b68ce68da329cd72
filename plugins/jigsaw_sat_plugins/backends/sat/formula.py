"""A solver of python-sat with an encoding's clauses in it, run so that it can be stopped."""

import random
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

from jigsaw_sat.plugin import Board, CnfEncoding, Run

# About a tenth of a second. Slices go by work and not by the clock, so that a run can be repeated.
_SLICE_PROPAGATIONS = 600_000


class Formula:
    """A python-sat solver loaded with an encoding's clauses, and run in short slices."""

    def __init__(self, solver: Any, encoding: CnfEncoding, run: Run) -> None:
        self.solver, self.encoding = solver, encoding
        self.is_contradicted = False
        self._budget = 200
        self._conflicts = self._propagations = 0
        run.stats.clauses = 0
        self.add(encoding.clauses(), run)

    def add(self, clauses: Iterable[Sequence[int]], run: Run) -> None:
        """Add the clauses to the solver, polling and updating the run's statistics as it goes.

        The time is recorded batch by batch, so that an unfinished encoding still shows as encoding.
        """
        source = iter(clauses)
        while True:
            began = time.monotonic()
            try:
                # Batches this small stay in the cache, and never set off the garbage collector.
                if not (some := list(islice(source, 256))):
                    return
                self.is_contradicted |= not all(some)
                deque(map(self.solver.solver.add_clause, some), maxlen=0)
            finally:  # the time limit may end a batch half way
                run.stats.encode_seconds += time.monotonic() - began
            run.stats.clauses += len(some)
            run.stats.variables = self.encoding.variables
            run.poll()

    def block(self, board: Board, guard: Sequence[int] = ()) -> None:
        """Add a clause that forbids the board: for good, or while the literals of `guard` hold."""
        clause = [-literal for literal in (*guard, *self.encoding.literals(board))]
        self.is_contradicted |= not clause
        self.solver.add_clause(clause)

    def boards(self, run: Run) -> Iterator[Board]:
        """Yield each board that keeps the run's assumptions, blocking it before the next search."""
        encoding, assumed = self.encoding, run.assumptions.items()
        if any(tile not in encoding.instance.candidates(cell) for cell, tile in assumed):
            return
        # A cube may be given up and searched again in smaller cubes, so its blocking clauses
        # hold only under a variable of its own.
        guard = [*encoding.fresh(1)] if run.order else []
        fixed = guard + [literal for cell, tile in assumed for literal in encoding.fix(cell, tile)]
        has_model = run.seed and self.slice(fixed + self._random_placement(run.seed), run)
        while has_model or self.solve(fixed, run):
            has_model = False
            board = encoding.board(self.solver.get_model())
            yield board
            self.block(board, guard)

    def solve(self, assumptions: list[int], run: Run) -> bool:
        """Return whether the formula is satisfiable under the assumed literals.

        It solves in slices and polls between them, because CaDiCaL can't be interrupted.
        """
        while (verdict := self.slice(assumptions, run)) is None:
            pass
        return verdict

    def slice(self, assumptions: list[int], run: Run) -> bool | None:
        """Solve within a conflict budget, and return whether it is satisfiable, or None if unknown.

        The budget adapts, so that each slice takes about the same number of propagations.
        """
        run.poll()
        if self.is_contradicted:
            return False
        self.solver.conf_budget(self._budget)
        verdict = self._solve_off_main_thread(assumptions)
        totals = self.solver.accum_stats()
        run.stats.conflicts += totals["conflicts"] - self._conflicts
        work = max(totals["propagations"] - self._propagations, _SLICE_PROPAGATIONS // 2)
        self._conflicts, self._propagations = totals["conflicts"], totals["propagations"]
        if verdict is None:
            self._budget = max(100, self._budget * _SLICE_PROPAGATIONS // work)
        return verdict

    def _random_placement(self, seed: int) -> list[int]:
        """Return the literals that put a random candidate tile in a random cell.

        Assuming them for one slice varies the search of a solver that takes no seed.
        """
        rng, instance = random.Random(seed), self.encoding.instance
        tiles = instance.candidates(cell := rng.randrange(instance.cells))
        return self.encoding.fix(cell, rng.choice(tiles)) if tiles else []

    def _solve_off_main_thread(self, assumptions: list[int]) -> bool | None:
        """Call the solver's `solve_limited` on another thread, and return its verdict.

        On the main thread python-sat takes over SIGINT, and Ctrl-C then corrupts the solver.
        """
        with ThreadPoolExecutor(1) as thread:
            verdict: bool | None = thread.submit(self.solver.solve_limited, assumptions).result()
        return verdict
