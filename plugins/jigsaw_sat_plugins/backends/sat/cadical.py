"""CaDiCaL, through python-sat."""

from dataclasses import replace
from types import MappingProxyType

from jigsaw_sat.plugin import Backend, hookimpl
from jigsaw_sat_plugins.backends.sat.adapter import PySatBackend


class Cadical(PySatBackend):
    name = "cadical"
    solver = "cadical195"
    ready = True
    priority = 20
    abilities = replace(PySatBackend.abilities, prove=True)
    # Nearly every variable is false. Variable elimination would remove the helpful redundant ones.
    options = MappingProxyType({"phase": 0, "elim": 0, "stabilizeonly": 1, "chrono": 0})


@hookimpl
def jigsaw_sat_backends() -> list[Backend]:
    return [Cadical()]
