"""The sections on clauses of the user's own: the manual's recipes, and a million clauses."""

import json
import random
import statistics
import time
from itertools import product

from harness import OURS, saved, timed
from planted import planted

import jigsaw_sat as js

SECONDS = 30
PLAIN = {"frame": "none", "edge_order": "nesw"}


def beside(side):
    cells = [*product(range(side), repeat=2)]
    return [(a, b) for a in cells for b in cells if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1]


def kept_apart(puzzle, pairs):
    """The rule that no such two pieces, or their twins, touch: as clauses, and for CP-SAT."""
    side, kinds = puzzle.rows, kinds_of(puzzle)

    def constrain(model, holders, _):
        numbers = [*product(range(len(kinds)), repeat=2)]
        barred = {(kinds[one - 1], kinds[other - 1]) for one, other in pairs}
        table = [(a, b) for a, b in numbers if (kinds[a], kinds[b]) in barred]
        for cells in beside(side):
            model.add_forbidden_assignments([holders[r * side + c] for r, c in cells], table)

    def clauses():
        return [[~js.At(m, a), ~js.At(n, b)] for m, n in pairs for a, b in beside(side)]

    return puzzle, clauses, constrain


def kinds_of(puzzle):
    return [min(it.edges[n:] + it.edges[:n] for n in range(4)) for it in puzzle.pieces]


def apart(side):
    puzzle = js.Puzzle.from_labels(planted(side, side, side - 1, 3, 1))
    inner = [n for n, it in enumerate(puzzle.pieces, 1) if "0" not in it.edges]
    return kept_apart(puzzle, [inner[:2]])


def no_twins(side):
    puzzle = js.Puzzle.from_labels(planted(side, side, 3, 2, 1))
    return kept_apart(puzzle, [(n, n) for n in range(1, side**2 + 1)])


def torus(side):
    """Random Wang tiles that were cut from a torus of 4x4."""
    rng = random.Random(side)
    across, down = ([rng.choices("abcde", k=4) for _ in range(4)] for _ in range(2))
    tiles = {
        (down[r - 1][c], across[r][c], down[r][c], across[r][c - 1])
        for r, c in product(range(4), repeat=2)
    }
    rules = {"rows": side, "columns": side, "reuse": True, "moves": "fixed"}
    puzzle = js.Puzzle.from_labels(sorted(tiles), **rules, **PLAIN)

    def clauses():
        wraps = [(((0, k), 0), ((side - 1, k), 2)) for k in range(side)]
        wraps += [(((k, 0), 3), ((k, side - 1), 1)) for k in range(side)]
        labels = {*sum(tiles, ())}
        return [[~js.Shows(*a, c), js.Shows(*b, c)] for a, b in wraps for c in sorted(labels)]

    def constrain(model, _, seams):
        for k in range(1, 2 * side, 2):
            model.add(seams[0, k] == seams[2 * side, k])
            model.add(seams[k, 0] == seams[k, 2 * side])

    return puzzle, clauses, constrain


def macmahon(size):
    """All his squares of three colours, or some of those of four."""
    rows, columns, colours = size
    squares = {min(it[n:] + it[:n] for n in range(4)) for it in product(colours, repeat=4)}
    rules = {"rows": rows, "columns": columns, "spare": len(squares) > rows * columns}
    puzzle = js.Puzzle.from_labels(sorted(squares), **rules, **PLAIN)

    def clauses():
        rim = [((row, k), side) for row, side in ((0, 0), (rows - 1, 2)) for k in range(columns)]
        rim += [((k, at), side) for at, side in ((0, 3), (columns - 1, 1)) for k in range(rows)]
        return [[~js.Shows(*rim[0], c), js.Shows(*it, c)] for it in rim[1:] for c in colours]

    def constrain(model, _, seams):
        for (y, x), seam in seams.items():
            if y in (0, 2 * rows) or x in (0, 2 * columns):
                model.add(seam == seams[0, 1])

    return puzzle, clauses, constrain


def recipes():
    """`solve` on the manual's recipes against CP-SAT, with the building of both models."""
    import cpsat

    cases = [(apart, it) for it in (4, 5, 6)] + [(no_twins, it) for it in (5, 6, 7)]
    cases += [(torus, it) for it in (8, 12, 20)]
    cases += [(macmahon, it) for it in [(4, 4, "rgb"), (4, 6, "rgb"), (6, 6, "rgby")]]
    js.solve(torus(4)[0].with_clauses(torus(4)[1]()))  # for the imports
    ratios = []
    for recipe, size in cases:
        puzzle, clauses, constrain = recipe(size)
        data, began = json.loads(js.dumps(puzzle)), time.perf_counter()
        try:
            found = bool(js.solve(puzzle.with_clauses(clauses()), timeout=SECONDS, jobs=1))
        except js.Impossible:
            found = False
        except js.Undecided:
            found = None
        ours = time.perf_counter() - began
        other = cpsat.solve(data, SECONDS, constrain)
        theirs = time.perf_counter() - began - ours
        assert None in (found, other) or found == other
        ratios.append(theirs / ours)
        print(recipe.__name__, size, found, other, f"{ours:.2f} s, {ratios[-1]:.1f}x as fast")
    print(f"geometric mean: {statistics.geometric_mean(ratios):.1f}x as fast")


def many_clauses():
    """Adding random clauses that one board keeps, and solving the stored puzzle."""
    puzzle, rng = js.Puzzle.from_labels(planted(10, 10, 30, 10, 1)), random.Random(1)
    cells, grid = [*product(range(10), repeat=2)], js.solve(puzzle).grid
    literals = [~js.At(n, it) for n in range(1, 101) for it in cells]
    kept = [it for it in literals if grid[it.cell[0]][it.cell[1]].number != it.piece]
    for count in (100_000, 1_000_000):
        clauses = [[rng.choice(kept), rng.choice(literals)] for _ in range(count)]
        began = time.perf_counter()
        js.solve(constrained := puzzle.with_clauses(clauses))
        seconds = time.perf_counter() - began
        stored = timed([OURS, "solve", saved("clauses.json", js.dumps(constrained))])
        print(
            f"{count:,}: {seconds:.1f} s; stored, {stored.seconds:.1f} s, {stored.megabytes:.0f} MB"
        )


SECTIONS = [recipes, many_clauses]
