"""Build the kernel for ARM, and hold each of its engines to the Python reference under qemu.

It also counts the instructions that each engine runs. Their time can't be measured this way.
"""

import subprocess
import tempfile
from array import array
from itertools import accumulate, chain
from pathlib import Path

import jigsaw_sat as js
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.plugin import Run
from jigsaw_sat_plugins.backends.native import patterns, reference
from tests.helpers import ROOT, planted_text

KERNEL = ROOT / "plugins" / "jigsaw_sat_plugins" / "backends" / "native" / "kernel"
# By side and colours, NEON's method. The portable engine takes line look-ahead on all of these.
BOARDS = {
    (4, 3, 2): "pair_tables",
    (6, 8, 4): "pair_tables",
    (8, 16, 6): "pair_tables",
    (15, 80, 24): "line_lookahead",
}


def arrays(instance, pattern):
    """Return the input for neon.c: the instance's arrays, and the pattern's order of the cells."""
    parts = [[instance.columns], chain(*zip(*instance.colours, strict=True))]
    parts += [instance.kind_of, instance.stock]
    for lists in (instance.mates, instance.domains):
        parts += [accumulate(map(len, lists), initial=0), chain(*lists)]
    parts += [instance.domain_of, patterns.laid(pattern, instance.rows, instance.columns)]
    return b"".join(array("I", [len(part), *part]).tobytes() for part in map(list, parts))


def instance_of(*recipe):
    return CompiledPuzzle(js.loads(planted_text(*recipe))).whole


def instructions(program, engine, data):
    """Return how many instructions a run takes, from the line that qemu logs for each."""
    trace = f"qemu-aarch64 -singlestep -d nochain,exec -D /dev/stdout {program} {engine}"
    return int(subprocess.check_output(f"{trace} | grep -c Trace", shell=True, input=data))


def main():
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "neon")
        sources = [file for file in KERNEL.rglob("*.c") if file.name != "module.c"]
        flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-O3", "-static", "-I", KERNEL]
        sources.append(ROOT / "tests" / "neon.c")
        subprocess.run(
            ["aarch64-linux-gnu-gcc", *flags, *sources, "-lm", "-o", program], check=True
        )
        for recipe, neon_method in BOARDS.items():
            instance = instance_of(*recipe)
            boards = sum(1 for _ in reference.boards(instance, Run()))
            for pattern in (patterns.square, patterns.band(1)):
                data = arrays(instance, pattern)
                for engine, method in (("portable", "line_lookahead"), ("neon", neon_method)):
                    said = subprocess.check_output(["qemu-aarch64", program, engine], input=data)
                    assert said.decode().split()[:2] == [method, str(boards)], (engine, said)
            print(recipe, f"{boards} boards, as the reference has")
        data = arrays(instance_of(6, 6, 3), patterns.band(1))
        portable, neon = (
            instructions(program, it, data) - instructions(program, f"{it} 0", data)
            for it in ("portable", "neon")
        )
        print(f"instructions: portable {portable:,}, neon {neon:,}: {neon / portable:.0%}")


if __name__ == "__main__":
    main()
