"""Ganak, a model counter. It finds no boards: it only counts them.

Its cache knows a part of the formula by a hash, so two parts may be taken for one. pyganak has no
switch for that.
"""

import time
from importlib.util import find_spec

from jigsaw_sat import InvalidPuzzle
from jigsaw_sat.plugin import (
    CLAUSES,
    STOCK_BOUNDS,
    Abilities,
    Backend,
    Instance,
    Run,
    encode,
    encoding_memory,
    hookimpl,
)


class Ganak(Backend):
    """The backend that counts boards by projected model counting, with pyganak."""

    name = "ganak"
    ready = False
    priority = -10
    abilities = Abilities(
        find=False,
        count=True,
        probabilistic=True,
        cnf=True,
        encoding=True,
        features=frozenset([CLAUSES, STOCK_BOUNDS]),
    )

    def with_option(self, option: str) -> Backend:
        if find_spec("pyganak"):
            return super().with_option(option)
        raise InvalidPuzzle("the backend ganak needs pyganak: install the extra named ganak")

    def version(self) -> str:
        from importlib.metadata import version

        if not find_spec("pyganak"):
            return "install the extra named ganak"
        return f"pyganak {version('pyganak')}, whose counts are probabilistic"

    def memory(self, instance: Instance) -> int:
        return encoding_memory(instance)

    def count(self, instance: Instance, run: Run) -> int:
        from pyganak import Counter

        began = time.monotonic()
        encoding = encode(instance, run.encoding)
        clauses = list(encoding.clauses())
        run.stats.variables, run.stats.clauses = encoding.variables, len(clauses)
        run.stats.encode_seconds += time.monotonic() - began
        run.poll()
        if not all(clauses):
            return 0
        counter = Counter(seed=run.seed % 2**31)
        counter.new_vars(encoding.variables)
        counter.add_clauses(clauses)
        counter.set_sampling_set(list(encoding.shown()))
        return int(counter.count())


@hookimpl
def jigsaw_sat_backends() -> list[Backend]:
    return [Ganak()]
