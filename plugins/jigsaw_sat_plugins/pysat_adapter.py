"""Any incremental solver of python-sat as a backend: `pysat:NAME`, glucose and cadical."""

import random
import threading
import time
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import islice
from typing import Any

from jigsaw_sat import InvalidPuzzle
from jigsaw_sat.plugin import (
    STOCK_BOUNDS,
    Abilities,
    Backend,
    Board,
    Instance,
    Run,
    encode,
    encoding_memory,
    hookimpl,
)

# Those that take assumptions and a budget of conflicts, and so can be stopped and split.
SOLVERS = [
    "cadical103",
    "cadical153",
    "cadical195",
    "cadical300",
    "ergo",
    "gluecard3",
    "gluecard4",
    "glucose3",
    "glucose4",
    "glucose42",
    "maplechrono",
    "maplecm",
    "maplesat",
    "mergesat3",
    "minicard",
    "minisat22",
    "minisatep",
]
# About a tenth of a second. Slices go by work and not by the clock, so that a run can be repeated.
_SLICE_PROPAGATIONS = 600_000


class PySatBackend(Backend):
    name = "pysat"
    ready = False
    abilities = Abilities(stop=True, assume=True, cnf=True, features=frozenset([STOCK_BOUNDS]))
    solver = ""

    def with_option(self, option: str) -> Backend:
        if self.ready:
            return super().with_option(option)
        if option not in SOLVERS:
            raise InvalidPuzzle(f"name a solver, as in pysat:maplechrono: {', '.join(SOLVERS)}")
        backend = self.variant(option)
        backend.solver = option
        return backend

    def version(self) -> str:
        return f"{self.solver or 'pysat:SOLVER, any solver'} of python-sat {version('python-sat')}"

    def memory(self, instance: Instance) -> int:
        return encoding_memory(instance)

    def boards(self, instance: Instance, run: Run) -> Iterator[Board]:
        if "formula" not in run.cache:
            run.cache["formula"] = _Formula(self, instance, run)
        formula: _Formula = run.cache["formula"]
        return formula.boards(run)

    def prove(self, instance: Instance, run: Run) -> Sequence[str] | None:
        formula = _Formula(self, instance, run, with_proof=True)
        if formula.solve([], run):
            return None
        # A solver may stop short of the empty clause once unit propagation gives it.
        return [*formula.solver.get_proof(), "0"]

    def configure(self, solver: Any) -> None:
        """Set the options of a new solver."""


class _Formula:
    """A solver with an instance's clauses in it."""

    def __init__(
        self, backend: PySatBackend, instance: Instance, run: Run, with_proof: bool = False
    ) -> None:
        from pysat.solvers import Solver

        began = time.monotonic()
        self.encoding = encode(instance)
        self.solver = Solver(name=backend.solver, **({"with_proof": True} if with_proof else {}))
        backend.configure(self.solver)
        add, clauses = self.solver.solver.add_clause, self.encoding.clauses()
        self._contradicted = False
        while some := list(islice(clauses, 20_000)):
            run.poll()
            self._contradicted |= not all(some)
            for clause in some:
                add(clause)
            run.stats.clauses += len(some)
            run.stats.variables = self._variables = self.encoding.variables
        run.stats.encode_seconds += time.monotonic() - began
        self._budget = 200
        self._conflicts = self._propagations = 0

    def boards(self, run: Run) -> Iterator[Board]:
        fixed = [self.encoding.place(cell).get(tile, 0) for cell, tile in run.assumptions.items()]
        if not all(fixed):
            return
        # A part may be given up and searched again in smaller parts, so its blocking clauses
        # hold only under a variable of its own.
        guard = []
        if run.order:
            self._variables += 1
            guard = [self._variables]
        hunch = self._hunch(run.seed) if run.seed else []
        while (hunch and self._slice([*guard, *fixed, hunch.pop()], run)) or self.solve(
            guard + fixed, run
        ):
            board = self.encoding.board(self.solver.get_model())
            yield board
            self.solver.add_clause([-literal for literal in guard + self.encoding.literals(board)])

    def solve(self, assumptions: list[int], run: Run) -> bool:
        """In slices of conflicts, because CaDiCaL can't be interrupted."""
        while (verdict := self._slice(assumptions, run)) is None:
            pass
        return verdict

    def _slice(self, assumptions: list[int], run: Run) -> bool | None:
        run.poll()
        if self._contradicted:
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

    def _hunch(self, seed: int) -> list[int]:
        """A random placement to try for one slice. Not every solver has a seed of its own."""
        rng = random.Random(seed)
        places = list(self.encoding.place(rng.randrange(self.encoding.instance.cells)).values())
        return rng.sample(places, min(len(places), 1))

    def _solve_off_main_thread(self, assumptions: list[int]) -> bool | None:
        """On the main thread python-sat takes over SIGINT, and Ctrl-C then corrupts the solver."""
        outcome: list[bool | Exception | None] = []

        def solve() -> None:
            try:
                outcome.append(self.solver.solve_limited(assumptions))
            except Exception as error:
                outcome.append(error)

        thread = threading.Thread(target=solve)
        thread.start()
        thread.join()
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]


@hookimpl
def jigsaw_sat_backends() -> list[Backend]:
    return [PySatBackend()]
