"""CaDiCaL, through python-sat."""

from typing import Any

from dataclasses import replace

from jigsaw_sat.plugin import Backend, hookimpl
from jigsaw_sat_plugins.pysat_adapter import PySatBackend


class Cadical(PySatBackend):
    name = "cadical"
    solver = "cadical195"
    ready = True
    priority = 20
    abilities = replace(PySatBackend.abilities, prove=True)

    def configure(self, solver: Any) -> None:
        import json
        import os

        solver.configure(json.loads(os.environ.get("CAD", "{}")))


@hookimpl
def jigsaw_sat_backends() -> list[Backend]:
    return [Cadical()]
