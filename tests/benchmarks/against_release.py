"""The sections that run the last release beside the working tree."""

import statistics

from art import cut, framed
from harness import IMPORTS, OURS, medians, planted, public, release, saved, timed

import jigsaw_sat as js
from jigsaw_sat.compare.experiment import shuffled


def report(name, ours, theirs):
    print(
        f"{name}: {ours.seconds:.2f} s and {ours.megabytes:.0f} MB; the release "
        f"{theirs.seconds:.2f} s and {theirs.megabytes:.0f} MB: "
        f"{theirs.seconds / ours.seconds:.1f}x"
    )


def both(name, repeats, *arguments):
    report(name, *medians(repeats, ([OURS, *arguments],), ([release(), *arguments],)))


def art():
    """The public logos at each size: how many are solved in 5 s."""
    for size in (2, 3, 4):
        files = [saved(f.stem, cut(framed(f.read_text(), size), size, 1)) for f in public("art/*")]
        for name, program in (("ours", OURS), ("release", release())):
            lost = [
                f.name for f in files if not timed([program, "solve", "--timeout", 5, f]).finished
            ]
            print(f"size {size}, {name}: {len(files) - len(lost)} of {len(files)}; not", *lost)


def encoding_time():
    """Encoding two public pictures without presolve."""
    for file in public("picture/test[26].in"):
        both(f"export {file.name}", 5, "export", "--no-presolve", file)
        undecoded = timed([OURS, "export", "--no-presolve", "--encoding", "utf-8", file])
        print(f"  with --encoding utf-8: {undecoded.megabytes:.0f} MB")
        both(f"solve {file.name}", 5, "solve", "--backend", "cadical", "--no-presolve", file)


def heule():
    """`cadical` on Heule's five smaller boards, five shuffles each. A run is cut off at 6 s."""
    times = {OURS: [], release(): []}
    for board in sorted(public("lists/heule/*"), key=lambda file: file.stat().st_size)[:5]:
        for seed in range(1, 6):
            file = saved("shuffled.json", js.dumps(shuffled(js.load(board), seed)))
            for program, taken in times.items():
                command = [program, "solve", "--backend", "cadical", "--timeout", 6, file]
                taken.append(timed(command).seconds)
    ours, theirs = map(statistics.geometric_mean, times.values())
    print(f"geometric mean {ours:.2f} s; the release {theirs:.2f} s: {theirs / ours:.2f}x")


def counts():
    """Two counts on one core and one on two, with and without vector instructions."""
    [owen], [clue] = public("lists/owen/pieces_07x06.txt"), public("lists/other/clue1.txt")
    for file, jobs, repeats in ((owen, 1, 9), (planted(8, 9, 3, 1), 1, 1), (clue, 2, 1)):
        command = ["count", "--jobs", jobs, file]
        ours, portable, theirs = medians(
            repeats,
            ([OURS, *command],),
            ([OURS, *command, "--backend", "native:portable"],),
            ([release(), *command],),
        )
        report(file.name, ours, theirs)
        report(f"{file.name}, portable", portable, theirs)


def planted_hard():
    """The first solution within 8 s, for ten seeds."""
    for recipe in [(10, 14, 4), (16, 28, 8), (30, 60, 15)]:
        files = [planted(*recipe, seed) for seed in range(1, 11)]
        for name, program in (("ours", OURS), ("release", release())):
            runs = (timed([program, "solve", "--timeout", 8, file]) for file in files)
            print(
                recipe,
                name,
                *(f"{t.seconds:.1f}" if t.finished and t.seconds <= 8 else "-" for t in runs),
            )


def million():
    """A million pieces: read, solved, verified and printed."""
    both("1000/3000/1000", 1, "solve", planted(1000, 3000, 1000, 1))


def small():
    """Public pictures and tile sets. Our own share is what is left beyond imports and decoding."""
    for file in public("picture/*.in") + public("tiles/*"):
        command = ["solve", file]
        base, ours, undecoded, theirs = medians(
            15,
            (IMPORTS,),
            ([OURS, *command],),
            ([OURS, *command, "--encoding", "utf-8"],),
            ([release(), *command],),
        )
        report(file.name, ours, theirs)
        own, their_own = (it.seconds / base.seconds - 1 for it in (undecoded, theirs))
        print(f"  own share {own:.2f}x import ({base.seconds:.3f} s); the release {their_own:.2f}x")


SECTIONS = [art, encoding_time, heule, counts, planted_hard, million, small]
