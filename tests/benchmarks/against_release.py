"""The sections that run the last release beside the working tree."""

import random
import statistics

from harness import IMPORTS, OURS, medians, planted, public, release, saved, timed

import jigsaw_sat as js
from jigsaw_sat.compare.experiment import shuffled
from jigsaw_sat.formats import picture
from jigsaw_sat.support.geometry import moved_grid, squares


def report(name, ours, theirs):
    print(
        f"{name}: {ours.seconds:.2f} s and {ours.megabytes:.0f} MB; the release "
        f"{theirs.seconds:.2f} s and {theirs.megabytes:.0f} MB: "
        f"{theirs.seconds / ours.seconds:.1f}x"
    )


def both(name, repeats, *arguments):
    report(name, *medians(repeats, ([OURS, *arguments],), ([release(), *arguments],)))


def art_puzzle(text, size, seed):
    """At most 15 by 15 pieces from the middle of the art, in a frame, with any piece first."""
    lines, step, rng = text.splitlines(), size - 1, random.Random(seed)
    lengths = len(lines), max(map(len, lines))
    rows, columns = (min(15, n // step + 1) for n in lengths)
    high, wide = rows * step - 1, columns * step - 1
    top, left = max(0, lengths[0] - high) // 2, max(0, lengths[1] - wide) // 2
    inside = [line[left : left + wide].ljust(wide) for line in (lines + [""] * high)[top:][:high]]
    edge = "#" * (wide + 2)
    faces = list(squares(tuple(map(tuple, [edge, *(f"#{it}#" for it in inside), edge])), size))
    rng.shuffle(faces)
    turned = [moved_grid(face, rng.randrange(4)) for face in faces[1:]]
    return picture.write([faces[0], *turned], rows, columns)


def art():
    """The public logos at each size: how many are solved in 5 s."""
    for size in (2, 3, 4):
        files = [saved(f.stem, art_puzzle(f.read_text(), size, 2)) for f in public("art/*")]
        for name, program in (("ours", OURS), ("release", release())):
            lost = [
                f.name for f in files if not timed([program, "solve", "--timeout", 5, f]).finished
            ]
            print(f"size {size}, {name}: {len(files) - len(lost)} of {len(files)}; not", *lost)


def encoding_time():
    """Encoding two public pictures without presolve."""
    for file in public("picture/test[26].in"):
        both(f"export {file.name}", 1, "export", "--no-presolve", file)
        both(f"solve {file.name}", 1, "solve", "--backend", "cadical", "--no-presolve", file)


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
    """Owen's 7x6 on one core, and clue 1 on two."""
    both("7x6", 3, "count", "--jobs", 1, *public("lists/owen/pieces_07x06.txt"))
    both("clue 1", 1, "count", "--jobs", 2, *public("lists/other/clue1.txt"))


def million():
    """A million pieces: read, solved, verified and printed."""
    both("1000/3000/1000", 1, "solve", planted(1000, 3000, 1000, 1))


def small():
    """A public picture and a tile set, whole process."""
    for file in [*public("picture/test1.in"), public("tiles/*")[0]]:
        runs = ([OURS, "solve", file],), ([release(), "solve", file],), (IMPORTS,)
        ours, theirs, base = medians(7, *runs)
        report(f"{file.name} ({ours.seconds / base.seconds:.1f}x import)", ours, theirs)


SECTIONS = [art, encoding_time, heule, counts, million, small]
