"""The sections on the main jobs: pictures, text art, hard boards and counts."""

import random
import sys
from itertools import product

from art import cut, framed
from clued import clued
from harness import HERE, IMPORTS, OURS, SCRATCH, medians, planted, public, rowscan, saved, timed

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


def sat_scale():
    """The SAT backends on easy large boards, over `native`; and on dense pictures, over `auto`."""
    recipes = [(30, 90, 30), (30, 70, 20), (60, 150, 40), (200, 600, 200)]
    cases = [(recipe, planted(*recipe, 2), "native") for recipe in recipes]
    for letters, size in ("ab", 6), ("abc", 4):
        rng, side = random.Random(size), 15 * (size - 1) + 1
        lines = ["#" + "".join(rng.choices(letters, k=side - 2)) + "#" for _ in range(side - 2)]
        text = js.cut("\n".join(["#" * side, *lines, "#" * side]), size, unique=False)
        cases.append(((letters, size), saved(letters, text), "auto"))
    for name, file, baseline in cases:
        backends = baseline, "cadical", "glucose"
        base, *ours = medians(3, *(([OURS, "solve", "--backend", it, file],) for it in backends))
        figures = (f"{it.seconds / base.seconds:.1f}x in {it.megabytes:.0f} MB" for it in ours)
        print(name, f"{baseline} {base.seconds:.2f} s:", *figures)
    export = timed([OURS, "export", "--no-presolve", cases[0][1]])
    print(f"export of {cases[0][0]}: {export.seconds:.1f} s, {export.megabytes:.0f} MB")


def dominoes():
    """Counting the domino tilings up to turns, over the count of the same boards of fixed tiles."""
    turning = saved("turning", "frame: 0\nreuse: yes\n1 0 0 0\n")
    tiles = "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n"
    fixed = saved("fixed", f"frame: 0\nreuse: yes\nmoves: fixed\n{tiles}")
    for side in (8, 10, 12):
        size = "--rows", side, "--columns", side
        base, ours = medians(3, *(([OURS, "count", *size, it],) for it in (fixed, turning)))
        print(f"{side}x{side}: {ours.seconds / base.seconds:.1f}x,", *ours.output.split()[:4])


def large_commands():
    """Other commands on 40,000 pieces, over `solve`."""
    file = planted(200, 600, 200, 2)
    others = [["solve", "--image", SCRATCH / "a.svg"], ["check"], ["count"], ["hint"], ["best"]]
    base, *ours = medians(3, *(([OURS, *it, file],) for it in (["solve"], *others)))
    print(f"solve: {base.seconds:.2f} s")
    for words, it in zip(others, ours, strict=True):
        print(*words[:2], f"{it.seconds / base.seconds:.1f}x, {it.megabytes:.0f} MB")


SECTIONS = [small, art, exhaustive, planted_hard, clues, encoding_time]
SECTIONS += [sat_scale, dominoes, large_commands]
