"""The `native` backend: a backtracker, in a compiled C kernel or else in plain Python."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from jigsaw_sat import InvalidPuzzle, __version__
from jigsaw_sat.plugin import (
    STOCK_BOUNDS,
    Abilities,
    Backend,
    Board,
    Instance,
    Run,
    Sample,
    hookimpl,
)
from jigsaw_sat_plugins.backends.native import reference

if TYPE_CHECKING:
    from jigsaw_sat_plugins.backends.native.planner import Planner

try:
    from jigsaw_sat_plugins.backends.native import _kernel

    ENGINES = _kernel.engines()  # the fastest is the last
except ImportError:
    ENGINES = []

HAS_KERNEL = bool(ENGINES)

_log = logging.getLogger("jigsaw_sat.native")


class Reference(Backend):
    """The backend in plain Python, which serves where no kernel was compiled."""

    name = "native"
    priority = 30
    abilities = Abilities(stop=True, estimate=True, best=True, features=frozenset([STOCK_BOUNDS]))

    def version(self) -> str:
        return f"{__version__}, Python reference" + (
            "" if HAS_KERNEL else " (no kernel was compiled)"
        )

    def with_option(self, option: str) -> Backend:
        """Return the backend `native:OPTION`, for "python" or the name of an engine."""
        if option not in ("python", *ENGINES):
            names = ", ".join(f"native:{name}" for name in ("python", *ENGINES))
            raise InvalidPuzzle(f"this machine has no such engine of native; it has {names}")
        return (Native(option) if option in ENGINES else Reference()).variant(option)

    def boards(self, instance: Instance, run: Run) -> Iterator[Board]:
        return reference.boards(instance, run)

    def estimate(self, instance: Instance, run: Run) -> Iterator[Sample]:
        return reference.samples(instance, run)

    def best(self, instance: Instance, run: Run) -> Iterator[Board]:
        return reference.improvements(instance, run)


class Native(Reference):
    """The backend on the compiled kernel, with one engine (a set of vector instructions)."""

    abilities = replace(Reference.abilities, count=True, assume=True)

    def __init__(self, engine: str) -> None:
        self.engine = engine

    def version(self) -> str:
        return f"{__version__}, compiled C kernel, engine {self.engine}"

    def boards(self, instance: Instance, run: Run) -> Iterator[Board]:
        from jigsaw_sat_plugins.backends.native.portfolio import Portfolio

        return Portfolio(self._planner(instance, run), run).boards()

    def count(self, instance: Instance, run: Run) -> int:
        from jigsaw_sat_plugins.backends.native.count import count

        return count(self._planner(instance, run), run)

    def estimate(self, instance: Instance, run: Run) -> Iterator[Sample]:
        return self._planner(instance, run).samples(run)

    def best(self, instance: Instance, run: Run) -> Iterator[Board]:
        from jigsaw_sat_plugins.backends.native.beams import improvements

        return improvements(instance, run)

    def split_order(self, instance: Instance, run: Run) -> Sequence[int]:
        return self._planner(instance, run).best_order(run).search.order

    def _planner(self, instance: Instance, run: Run) -> "Planner":
        """Return the instance's Planner, which is made once and kept in the run's cache."""
        from jigsaw_sat_plugins.backends.native.planner import Planner

        if "planner" not in run.cache:
            _log.info("native: engine %s", self.engine)
            run.cache["planner"] = Planner(instance, run, self.engine)
        planner: Planner = run.cache["planner"]
        return planner


@hookimpl
def jigsaw_sat_backends() -> list[Backend]:
    return [Native(ENGINES[-1]) if HAS_KERNEL else Reference()]
