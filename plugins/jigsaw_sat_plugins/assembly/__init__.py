"""A backend for seams with costs, which grows the board from its surest seams."""

from collections.abc import Iterator

from jigsaw_sat import __version__
from jigsaw_sat.plugin import SEAM_COSTS, Abilities, Backend, Board, Instance, Run, hookimpl


class Assembly(Backend):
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
        from jigsaw_sat_plugins.assembly.regrowing import improvements

        return improvements(instance, run)


@hookimpl
def jigsaw_sat_backends() -> list[Backend]:
    return [Assembly()]
