"""Backends that go wrong on purpose. Installed as a plugin, it offers them all."""

import ctypes
import os
import signal
import time

from jigsaw_sat import Undecided
from jigsaw_sat.plugin import STOCK_BOUNDS, Abilities, Backend, hookimpl


class Crash(Backend):
    name = "crash"

    def boards(self, instance, run):
        os.kill(os.getpid(), signal.SIGKILL)


class Raise(Backend):
    name = "raise"
    abilities = Abilities(stop=True)

    def boards(self, instance, run):
        raise RuntimeError("no luck \x1b[31m")


class Greedy(Backend):
    name = "greedy"

    def boards(self, instance, run):
        raise MemoryError


class Hang(Backend):
    """It claims that it can be stopped, and then sleeps in C with the GIL held."""

    name = "hang"
    abilities = Abilities(stop=True)

    def boards(self, instance, run):
        while True:
            ctypes.PyDLL(None).sleep(1000)


class Wrong(Backend):
    name = "wrong"

    def boards(self, instance, run):
        os.write(1, b"chatter")
        yield (0,) * instance.cells


class Denier(Backend):
    name = "denier"

    def boards(self, instance, run):
        return iter(())


class Slow(Backend):
    """Right, but only after the faulty ones have had their say."""

    name = "slow"

    def boards(self, instance, run):
        from jigsaw_sat_plugins.backends.native import reference

        time.sleep(0.5)
        return reference.boards(instance, run)


class Single(Slow):
    name = "single"
    abilities = Abilities(enumerate=False)


class Quitter(Backend):
    name = "quitter"

    def boards(self, instance, run):
        raise Undecided("quitter gave up")


class Incomplete(Denier):
    name = "incomplete"
    abilities = Abilities(complete=False)


class Flaky(Backend):
    """Right until its Nth step, where it goes wrong. A step is a board, or the end of a search.

    The steps of all its processes are counted together, as the size of a file.
    """

    name = "flaky"
    priority = 99

    def __init__(self, fault, steps, file):
        self.fault, self.steps, self.file = fault, steps, file
        able = {"best": True, "prove": True, "encoding": True, "features": {STOCK_BOUNDS}}
        self.abilities = Abilities(stop=fault != "kill", **able)

    def step(self):
        with open(self.file, "ab", buffering=0) as file:
            file.write(b".")
            if file.tell() not in self.steps:
                return
        if self.fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise RuntimeError("no luck") if self.fault == "raise" else Undecided("flaky gave up")

    def stepping(self, boards):
        for board in boards:
            yield board
            self.step()
        self.step()

    def boards(self, instance, run):
        from jigsaw_sat_plugins.backends.native import reference

        return self.stepping(reference.boards(instance, run))

    def best(self, instance, run):
        from jigsaw_sat_plugins.backends.native import reference

        return self.stepping(reference.improvements(instance, run))

    def prove(self, instance, run):
        from jigsaw_sat_plugins.backends.sat.glucose import Glucose

        self.step()
        return Glucose().prove(instance, run)


@hookimpl
def jigsaw_sat_backends():
    faulty = Crash, Raise, Greedy, Hang, Wrong, Denier, Slow, Single, Quitter, Incomplete
    return [backend() for backend in faulty]
