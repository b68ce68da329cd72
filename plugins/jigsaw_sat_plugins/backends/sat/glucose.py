"""Glucose, through python-sat."""

from dataclasses import replace

from jigsaw_sat.plugin import Backend, hookimpl
from jigsaw_sat_plugins.backends.sat.adapter import PySatBackend


class Glucose(PySatBackend):
    name = "glucose"
    solver = "glucose4"
    ready = True
    priority = 10
    abilities = replace(PySatBackend.abilities, prove=True)


@hookimpl
def jigsaw_sat_backends() -> list[Backend]:
    return [Glucose()]
