"""Any solver of python-sat as a backend: `pysat:NAME`, glucose and cadical."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from jigsaw_sat import InvalidPuzzle
from jigsaw_sat.plugin import (
    CLAUSES,
    SEAM_COSTS,
    STOCK_BOUNDS,
    Abilities,
    Backend,
    Board,
    CnfEncoding,
    Instance,
    Relaxed,
    Run,
    encode,
    encoding_memory,
    hookimpl,
)

# The solvers that take assumptions and a budget of conflicts, and so can be stopped and split.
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
KISSAT = "kissat404"
_NO_PROOFS = ("mergesat3", "minicard", "minisat22", "minisatep", KISSAT)


if TYPE_CHECKING:
    from jigsaw_sat_plugins.backends.sat.formula import Formula


class PySatBackend(Backend):
    """The backend that runs the python-sat solver named `solver`, with the given `options`."""

    name = "pysat"
    ready = False
    abilities = Abilities(
        stop=True,
        assume=True,
        cnf=True,
        encoding=True,
        best=True,
        features=frozenset([CLAUSES, SEAM_COSTS, STOCK_BOUNDS]),
    )
    solver = ""
    options: Mapping[str, float] = {}

    def with_option(self, option: str) -> Backend:
        """Return a copy of the backend with the solver and the options that `option` names.

        `pysat` takes SOLVER or SOLVER:OPTIONS, and a named solver takes OPTIONS.
        """
        solver, _, settings = (self.solver, "", option) if self.solver else option.partition(":")
        if solver not in (*SOLVERS, KISSAT):
            names = ", ".join([*SOLVERS, KISSAT])
            raise InvalidPuzzle(f"name a solver, as in pysat:maplechrono: {names}")
        backend = (Kissat() if solver == KISSAT else self).variant(option)
        backend.solver = solver
        backend.abilities = replace(backend.abilities, prove=solver not in _NO_PROOFS)
        if settings:
            from jigsaw_sat_plugins.backends.sat.options import parse_options

            backend.options = {**self.options, **parse_options(solver, settings)}
        return backend

    def version(self) -> str:
        from importlib.metadata import version

        return f"{self.solver or 'pysat:SOLVER, any solver'} of python-sat {version('python-sat')}"

    def memory(self, instance: Instance) -> int:
        if _is_settled(instance):
            return 0
        return encoding_memory(instance, None if instance.costs is None else Relaxed)

    def boards(self, instance: Instance, run: Run) -> Iterator[Board]:
        if _is_settled(instance):
            narrowed = instance.narrowed({c: [tile] for c, tile in run.assumptions.items()})
            board = tuple(chain.from_iterable(map(narrowed.candidates, range(instance.cells))))
            return filter(instance.accepts, [board])
        if "formula" not in run.cache:
            run.cache["formula"] = _formula(self, instance, run)
        formula: Formula = run.cache["formula"]
        return formula.boards(run)

    def prove(self, instance: Instance, run: Run) -> Sequence[str] | None:
        formula = _formula(self, instance, run, with_proof=True)
        if formula.solve([], run):
            return None
        # A solver may stop short of the empty clause once unit propagation gives it.
        return [*formula.solver.get_proof(), "0"]

    def best(self, instance: Instance, run: Run) -> Iterator[Board]:
        from jigsaw_sat_plugins.backends.sat.bound import minimise_cost, minimise_mismatches

        method = minimise_mismatches if instance.costs is None else minimise_cost
        return method(_formula(self, instance, run, Relaxed), run)

    def configure(self, solver: Any) -> None:
        """Apply the backend's options to a new python-sat solver.

        They are set one at a time, as Glucose reads only one in each call.
        """
        for name, value in self.options.items():
            solver.configure({name: value})


class Kissat(PySatBackend):
    """The backend for python-sat's Kissat, which starts a new solver for each board.

    Kissat is not incremental: it aborts the process if it is asked twice.
    """

    abilities = replace(PySatBackend.abilities, stop=False, assume=False, best=False)

    def boards(self, instance: Instance, run: Run) -> Iterator[Board]:
        found: list[Board] = []
        while True:
            formula = _formula(self, instance, run)
            for board in found:
                formula.block(board)
            if formula.is_contradicted or not formula.solver.solve():
                return
            found.append(formula.encoding.board(formula.solver.get_model()))
            yield found[-1]


def _is_settled(instance: Instance) -> bool:
    """Return whether each cell has one candidate at most, so that no formula is needed."""
    return all(len(instance.domains[it]) <= 1 for it in set(instance.domain_of))


def _formula(
    backend: PySatBackend,
    instance: Instance,
    run: Run,
    encoding: type[CnfEncoding] | None = None,
    **settings: bool,
) -> "Formula":
    """Create the backend's solver, load the instance's CNF into it, and return the Formula.

    `encoding` overrides the run's own. `settings` go to python-sat's Solver.
    """
    from pysat.solvers import Solver

    from jigsaw_sat_plugins.backends.sat.formula import Formula

    solver = Solver(name=backend.solver, **settings)
    backend.configure(solver)
    return Formula(solver, encode(instance, encoding or run.encoding), run)


@hookimpl
def jigsaw_sat_backends() -> list[Backend]:
    return [PySatBackend()]
