"""Speed and memory, each as a ratio to a baseline in the same run.

usage: bench.py [SECTION...]
"""

import platform
import random
import statistics
import sys
import time

import boxes
import recipes
import scores
import stuck
import workloads
from harness import HERE, IMPORTS, OURS, NoCorpus, medians, planted, public, rowscan, saved, timed
from jigsaws import Matcher, jigsaw

import jigsaw_sat as js
from jigsaw_sat.compare.experiment import shuffled
from jigsaw_sat.support.machine import usable_cores

BACKENDS = ("auto", "native", "cadical", "glucose")
SEEDS = range(1, 6)


def many_solutions():
    """Counts with many solutions."""
    for name, flags, known in [
        ("macmahon24.txt", ["--frame", 0], 106624),
        ("clue1.txt", [], 115071633408),
    ]:
        for jobs in (1, 2):
            ours = timed([OURS, "count", "--jobs", jobs, *flags, *public(f"lists/other/{name}")])
            assert f": {known}\n" in ours.output
            print(
                f"{name}, {jobs} jobs: {ours.seconds:.1f} s, {ours.megabytes:.0f} MB in one process"
            )


def planted_easy():
    """The first solution, for five seeds, over the import time. Rowscan gets 3 s for seed 1."""
    for recipe in [(10, 16, 5), (12, 20, 6), (16, 32, 8), (30, 70, 20), (100, 250, 60)]:
        files = [planted(*recipe, seed) for seed in SEEDS]
        base, *ours = medians(
            3, (IMPORTS,), *(([OURS, "solve", "--timeout", 20, f],) for f in files)
        )
        theirs = timed([rowscan(), "first", 3], files[0]).output.split()
        print(
            recipe,
            *(f"{t.seconds / base.seconds:.1f}x" for t in ours),
            " rowscan:",
            theirs[0],
            theirs[-1],
        )


def scale():
    """90,000 pieces over 10,000, and a million."""
    files = [planted(100, 300, 100, 1), planted(300, 900, 300, 1)]
    small, large = medians(3, *(([OURS, "solve", file],) for file in files))
    print(f"time {large.seconds:.2f} s, {large.seconds / small.seconds:.1f}x")
    print(f"memory {large.megabytes:.0f} MB, {large.megabytes / small.megabytes:.1f}x")
    million = timed([OURS, "solve", planted(1000, 3000, 1000, 1)])
    print(f"1,000,000 pieces: {million.seconds:.1f} s, {million.megabytes:.0f} MB")


def against_cpsat(puzzle, backend):
    """(our time, CP-SAT's), a timeout counted at its limit of 60 s."""
    file = saved("puzzle.json", js.dumps(puzzle))
    ours = timed([OURS, "solve", "--backend", backend, "--timeout", 60, file])
    theirs = timed([sys.executable, HERE / "cpsat.py", 60], file)
    return [t.seconds if t.finished else 60 for t in (ours, theirs)]


def hard_boards():
    """`auto` against CP-SAT."""
    files = [(file, {}) for file in public("lists/heule/*") + public("lists/other/clue2.txt")]
    files += [(file, {"edge_order": "nswe"}) for file in public("lists/course/*_[BC].txt")]
    files += [
        (
            *public("lists/tetravex/8x8.txt"),
            {"edge_order": "wnes", "frame": "none", "moves": "fixed"},
        )
    ]
    ratios = []
    for file, rules in files:
        ours, theirs = against_cpsat(js.load(file, **rules), "auto")
        ratios.append(theirs / ours)
        print(f"{file.name:15} {ours:5.2f} s, CP-SAT {theirs:5.1f} s: {ratios[-1]:.1f}x")
    print(f"geometric mean: {statistics.geometric_mean(ratios):.0f}x faster")


def encoding():
    """`cadical` against CP-SAT: the median of five shuffles."""
    for name in ("em_7_3_6", "em_7_4_9", "em_8_4_5"):
        puzzle = js.load(*public(f"lists/heule/{name}.txt"))
        times = [against_cpsat(shuffled(puzzle, seed), "cadical") for seed in SEEDS]
        ours, theirs = map(statistics.median, zip(*times, strict=True))
        print(f"{name} {ours:.2f} s, CP-SAT {theirs:.2f} s: {theirs / ours:.1f}x faster")


def automatic():
    """`auto` against the best single backend, each given 10 s."""
    files = [saved("banner", js.cut((HERE / "banner.txt").read_text(), 4, unique=False))]
    files += [HERE.parents[1] / "fixtures" / name for name in ("night-sky.txt", "framed-12x12.txt")]
    files += [planted(16, 32, 8, 1), planted(30, 70, 20, 1)]
    files += (
        public("lists/heule/em_[89]*") + public("lists/course/*_C.txt") + public("picture/test6.in")
    )
    for file in files:
        times = {}
        for backend in BACKENDS:
            if backend in ("auto", "native") or file.stat().st_size < 5000:
                times[backend] = timed(
                    [OURS, "solve", "--backend", backend, "--timeout", 10, file]
                ).seconds
        auto = times.pop("auto")
        best = min(times, key=times.get)
        ratio = auto / times[best]
        print(f"{file.name:20} auto {auto:.2f} s, {best} {times[best]:.2f} s: {ratio:.1f}x")


def two_jobs():
    """A long count on one job and on two."""
    file = planted(7, 6, 4, 1)
    one, two = medians(5, *(([OURS, "count", "--jobs", jobs, file],) for jobs in (1, 2)))
    assert one.output == two.output
    print(f"{one.seconds:.1f} s and {two.seconds:.1f} s: {one.seconds / two.seconds:.2f}x faster")


def match_calls():
    """Calls of `match` to solve 1,000 pieces."""
    for shapes, alternating in (("random", False), ("alternating", True)):
        for key in (None, lambda edge: edge.data[0]):
            match = Matcher()
            js.solve(
                js.Puzzle.from_match(jigsaw(25, 40, random.Random(1), alternating), match, key=key)
            )
            cost = (
                f"{match.calls / 1e3:.2f} N, with a key" if key else f"{match.calls / 1e6:.3f} N^2"
            )
            print(f"{shapes} tabs: {cost}")


def estimates():
    """`count --estimate` against the full count on one core."""
    for file in public("lists/owen/pieces_0[67]x06.txt") + public("lists/owen/pieces_07x05.txt"):
        puzzle, stats = js.load(file), js.Stats()
        guess = js.estimate(puzzle)
        began = time.perf_counter()
        solutions = js.count(puzzle, jobs=1, stats=stats).solutions
        seconds = time.perf_counter() - began
        print(file.name)
        for name, true in (
            ("placements", stats.placements),
            ("seconds", seconds),
            ("solutions", solutions),
        ):
            print(
                "  {}: {:.3g}, estimated {:.3g} ({:.3g} to {:.3g})".format(
                    name, true, *getattr(guess, name)
                )
            )


SECTIONS = [many_solutions, planted_easy, scale, hard_boards]
SECTIONS += [*workloads.SECTIONS, *scores.SECTIONS, *boxes.SECTIONS, *stuck.SECTIONS]
SECTIONS += [*recipes.SECTIONS, encoding, automatic, two_jobs, match_calls, estimates]


def main(names):
    by_name = {section.__name__: section for section in SECTIONS}
    if unknown := set(names) - by_name.keys():
        sys.exit(f"no section {unknown}; there are {', '.join(by_name)}")
    print(f"Python {platform.python_version()}, {platform.machine()}, {usable_cores()} cores")
    for name in names or by_name:
        print(f"\n{name}: {by_name[name].__doc__}", flush=True)
        try:
            by_name[name]()
        except NoCorpus:
            print("skipped: the published puzzles are absent; set JIGSAW_SAT_CORPUS")


if __name__ == "__main__":
    main(sys.argv[1:])
