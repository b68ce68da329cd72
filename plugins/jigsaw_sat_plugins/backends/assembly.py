"""The core's assembler as a backend, so that it can race others and be compared with them."""

from collections.abc import Iterator

from jigsaw_sat import __version__
from jigsaw_sat.plugin import (
    SEAM_COSTS,
    Abilities,
    Backend,
    Board,
    Instance,
    Run,
    assembled_boards,
    hookimpl,
)


class Assembly(Backend):
    """The heuristic backend that finds a cheap board of an instance whose seams have costs."""

    name = "assembly"
    priority = 25
    abilities = Abilities(
        find=False,
        enumerate=False,
        complete=False,
        stop=True,
        best=True,
        features=frozenset([SEAM_COSTS]),
        needs=frozenset([SEAM_COSTS]),
    )

    def version(self) -> str:
        return f"{__version__}, for the best board where seams have costs"

    def best(self, instance: Instance, run: Run) -> Iterator[Board]:
        return assembled_boards(instance, run)


@hookimpl
def jigsaw_sat_backends() -> list[Backend]:
    return [Assembly()]
