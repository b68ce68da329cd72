"""The sections on the main jobs: pictures, text art, hard boards and counts."""

import sys
from itertools import product

from art import cut, framed
from clued import clued
from harness import HERE, IMPORTS, OURS, medians, planted, public, rowscan, saved, timed

import jigsaw_sat as js
from jigsaw_sat_plugins.backends.native import ENGINES


def small():
    """Public pictures and tile sets, over the import time."""
    for file in public("picture/*.in") + public("tiles/*"):
        base, ours = medians(15, (IMPORTS,), ([OURS, "solve", file],))
        print(f"{file.name} {ours.seconds:.2f} s: {ours.seconds / base.seconds:.1f}x import")


def art():
    """The public logos at each size: how many are solved in 5 s."""
    for size in (2, 3, 4):
        files = [saved(f.stem, cut(framed(f.read_text(), size), size, 1)) for f in public("art/*")]
        lost = [f.name for f in files if not timed([OURS, "solve", "--timeout", 5, f]).finished]
        print(f"size {size}: {len(files) - len(lost)} of {len(files)}; not", *lost)


def counting(file, engine):
    return [OURS, "count", "--jobs", 1, "--backend", f"native:{engine}", file]


def exhaustive():
    """Counting on one core, with each engine, against rowscan."""
    file = planted(8, 9, 3, 1)
    runs = [(counting(file, engine),) for engine in ENGINES]
    base, *engines = medians(1, ([rowscan(), "count", 60], file), *runs)
    assert len({ours.output for ours in engines}) == 1
    times = (f"{it.seconds:.1f} s ({base.seconds / it.seconds:.0f}x)" for it in engines)
    print(f"rowscan {base.output.strip()};", *ENGINES, *times, engines[0].output)
    for file in public("lists/other/clue1.txt"):
        engines = medians(1, *((counting(file, engine),) for engine in ENGINES))
        print(file.name, *ENGINES, *(f"{it.seconds:.1f} s" for it in engines))


def planted_hard():
    """The first solution within 8 s, for ten seeds."""
    for recipe in [(10, 14, 4), (16, 28, 8), (30, 60, 15)]:
        runs = (timed([OURS, "solve", "--timeout", 8, planted(*recipe, s)]) for s in range(1, 11))
        print(recipe, *(f"{t.seconds:.1f}" if t.finished else "-" for t in runs))


def clues(solvers=(("native", 10), ("cadical", 3), ("CP-SAT", 3))):
    """Planted boards with clues, on one core: the seeds that each solver finishes in 10 s."""
    recipes = [(16, 17, 5, clues) for clues in (32, 28, 24)]
    recipes += [(24, 30, 8, 56), (12, 10, 4, 22), (14, 8, 3, 64)]
    for (solver, seeds), recipe in product(solvers, recipes):
        command = [OURS, "solve", "--backend", solver, "--jobs", 1, "--timeout", 10]
        command = [sys.executable, HERE / "cpsat.py", 10] if solver == "CP-SAT" else command
        puzzles = (js.dumps(js.loads(clued(*recipe, seed))) for seed in range(1, seeds + 1))
        runs = (timed(command, saved("clued.json", puzzle)) for puzzle in puzzles)
        print(
            solver,
            recipe,
            *(f"{it.seconds:.1f}" if it.finished else "-" for it in runs),
            flush=True,
        )


def encoding_time():
    """Exporting and solving two public pictures without presolve, over the import time."""
    for file in public("picture/test[26].in"):
        commands = (["export"], ["solve", "--backend", "cadical"])
        runs = [([OURS, *command, "--no-presolve", file],) for command in commands]
        base, *ours = medians(5, (IMPORTS,), *runs)
        for (name, *_), it in zip(commands, ours, strict=True):
            ratio = f"{it.seconds / base.seconds:.0f}x import"
            print(f"{name} {file.name}: {it.seconds:.2f} s, {ratio}, {it.megabytes:.0f} MB")


SECTIONS = [small, art, exhaustive, planted_hard, clues, encoding_time]
