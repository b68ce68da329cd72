"""Mutation fuzzing of our parsers and the kernel's entry points.

`python -m tests.fuzz SECONDS [TARGET...]` runs each for that long; the tests run a few rounds.
A target may raise our own exceptions. Anything else, or a hang, is a fault.
"""

import contextlib
import faulthandler
import functools
import io
import json
import random
import sys
import time
from array import array

from pysat.formula import CNF
from pysat.solvers import Solver

import jigsaw_sat as js
from tests.helpers import FIXTURES, INPUTS, fixture, run, run_json

WORDS = [
    *[
        "0",
        "-1",
        "1",
        "2",
        "9999999999",
        "1e999",
        "null",
        "true",
        "[]",
        "{}",
        "[",
        "]",
        "{",
        "}",
        ":",
        ",",
        ";",
        "#",
        "c",
        "v",
        "s",
        "p",
        '"',
        "'",
        "\\",
        "/",
        "=",
        "@",
        "x",
    ]
]
WORDS += [
    "\n",
    "\r",
    "\t",
    " ",
    "\0",
    "é",
    "\u0301",
    "²",
    "٣",
    "\ufeff",
    "\\ud800",
    "Tile 1:",
    "9" * 5000,
]
WORDS += [
    "pin: 1@1,1\n",
    "rows: 1\n",
    "pair: 1=2\n",
    "frame: 1\n",
    "moves: flip\n",
    "N E S W\n",
    '""',
]


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        at = rng.randint(0, min(len(data), rng.choice([30, len(data)])))
        end = at + rng.choice([0, 1, 1, 2, 8, 60, len(data)] * 3 + [len(data)])
        copied = data[rng.randint(0, len(data)) :][: rng.randint(1, 40)]
        word = rng.choice(WORDS).encode()
        data = (
            data[:at] + rng.choice([b"", word, word, word, copied, rng.randbytes(1)]) + data[end:]
        )
    return data


def mutated_json(value, rng):
    """Still JSON, so that it gets past the parser to the schema."""
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = value.copy()
        value[key] = mutated_json(value[key], rng)
        return value
    return rng.choice(
        [None, True, 0, -1, 2, 1.5, 10**30, "", "a", "\ud800", "flip", [], [[]], [""], {}]
    )


def use(data):
    puzzle = js.loads(data)
    js.loads(js.dumps(puzzle))
    verdict = js.check(puzzle, timeout=0.05)
    for solution in verdict.solutions:
        js.to_text(solution, verdict.differing)
        js.to_svg(solution, verdict.differing).encode()


@functools.cache
def sample(name):
    return (FIXTURES / name).read_bytes()


@functools.cache
def as_json(name):
    return js.dumps(fixture(name))


@functools.cache
def exported():
    cnf = run("export", FIXTURES / "key.txt").stdout
    with Solver(bootstrap_with=CNF(from_string=cnf)) as solver:
        solver.solve()
        model = f"s SATISFIABLE\nv {' '.join(map(str, solver.get_model()))} 0\n"
    return cnf.encode(), model.encode(), run_json("solve", FIXTURES / "key.txt")


def pictures(rng):
    use(mutated(sample(rng.choice(["key.txt", "cafe.txt"])), rng))


def lists(rng):
    use(
        mutated(sample(rng.choice(["garden-cards.csv", "framed-4x5.txt", "tetravex-4x4.txt"])), rng)
    )


def wrappings(rng):
    use(mutated(rng.choice(sorted(INPUTS.iterdir())).read_bytes(), rng))


def urls(rng):
    use(mutated(js.to_url(js.solve(fixture("framed-4x5.txt"))).encode(), rng))


def tiles(rng):
    use(mutated(sample("tiles-3x3.txt"), rng))


def puzzle_json(rng):
    text = as_json(rng.choice(["key.txt", "keys-and-locks.json", "garden-cards.csv"]))
    use(rng.choice([mutated(text.encode(), rng), json.dumps(mutated_json(json.loads(text), rng))]))


def solution_json(rng):
    good = exported()[2]
    data = rng.choice(
        [mutated(json.dumps(good).encode(), rng), json.dumps(mutated_json(good, rng)).encode()]
    )
    puzzle = fixture("key.txt")
    js.verify(puzzle, js.load_solution(puzzle, io.BytesIO(data)))


def dimacs(rng):
    cnf, model, _ = exported()
    js.decode(io.BytesIO(mutated(cnf, rng)), io.BytesIO(model))


def solver_output(rng):
    cnf, model, solution = exported()
    found = js.decode(io.BytesIO(cnf), io.BytesIO(mutated(model, rng)))
    assert found.picture.split("\n") == solution["picture"]


def bricks(rng):
    assert run("bricks", input=mutated(sample("bricks/wall.txt"), rng)).exit_code in (0, 2)


def kernel(rng):
    """Arrays that mostly agree with one another, as only those get past the first checks."""
    from jigsaw_sat_plugins.backends.native import _kernel

    def words(numbers):
        numbers = list(numbers)
        if numbers and rng.random() < 0.02:
            numbers[rng.randrange(len(numbers))] = rng.choice([0, 1, 255, 256, 2**31, 2**32 - 1])
        return array("I", numbers).tobytes()[: None if rng.random() < 0.99 else rng.randrange(9)]

    def lists_of(count, bound, longest):
        some = [rng.choices(range(bound), k=rng.randint(0, longest)) for _ in range(count)]
        return words(sum(map(len, some[:n])) for n in range(count + 1)), words(sum(some, []))  # noqa: RUF017

    columns, rows, tiles, kinds, domains = (rng.randint(1, most) for most in (4, 4, 30, 12, 3))
    colours, cells = rng.choice([1, 2, 3, 90, 255, 256, 400]), rows * columns
    rations = [0, 1, 3] * 9 + [-1, 4096, 2**31 - 1]
    with contextlib.suppress(ValueError):
        problem = _kernel.instance(
            engine=rng.choice(_kernel.engines()),
            columns=rng.choice([columns] * 30 + [0, -1, 7]),
            colours=words(rng.choices(range(min(colours, rng.choice([2, 400]))), k=4 * tiles)),
            kind_of=words(rng.choices(range(kinds), k=tiles)),
            stock=words(
                rng.choices(rng.choice([[0, 1, 2, 7, 255] * 9 + [256], [0, 1, 7]]), k=kinds)
            ),
            mates=lists_of(colours, min(colours, rng.choice([2, 400])), rng.choice([1, 3])),
            domains=lists_of(domains, tiles, 40),
            domain_of=words(rng.choices(range(domains), k=cells)),
            spare=(words(rng.choices([0, 0, rng.randrange(2)], k=tiles)), rng.choice(rations)),
            frame=tuple(rng.choices(rations, k=4)),
        )
        board = words(rng.choices([tiles, rng.randrange(tiles)], k=cells))
        floats = (words(rng.choices([0, 2**30, 2**32 - 1], k=count)) for count in (kinds, cells))
        _kernel.refill(problem, board, *floats, rng.choice([1, 9, 256] * 9 + [0, 257]), 5, 1)
        order = rng.choice([range(cells), rng.sample(range(cells), cells)])
        start = words(order[: rng.randint(0, cells)])
        _kernel.order(problem, start, rng.choice([0, 0, 1]), rng.choice([0, 30]), 0.1, 1)
        wanted = rng.choice([None, "batched", "simd_lanes", "pair_tables", "line_lookahead"])
        search, method = _kernel.search(problem, words(order), rng.randrange(2), wanted)
        for _ in range(3):
            batched, counting = method != "depth_first" and rng.random() < 0.7, rng.random() < 0.5
            merge = rng.choice([0, 1, 10**5]) * (batched and counting)
            _kernel.start(
                search,
                words(rng.choices(range(tiles), k=rng.choice([0, 0, 1]))),
                batched,
                counting,
                merge,
            )
            if rng.random() < 0.3:
                prefix = words(rng.choices(range(tiles), k=rng.choice([0, 0, 1])))
                width, bound = rng.choice([0, 1, 1, 9, 300]), rng.choice([0, 2, 99])
                _kernel.start_beam(search, prefix, width, bound, rng.choice([0, 4, 4, 99]), 1)
            for _ in range(5):
                _kernel.advance(search, rng.choice([0, 1, 3000]))
        _kernel.sample(search, rng.choice([0, 1, 50]), 1)
        _kernel.look_ahead(search, rng.choice([0, 1, 50]))


TARGETS = {
    target.__name__: target
    for target in (
        pictures,
        lists,
        wrappings,
        urls,
        tiles,
        puzzle_json,
        solution_json,
        dimacs,
        solver_output,
        bricks,
        kernel,
    )
}


def fuzz_once(name, seed):
    try:
        TARGETS[name](random.Random(seed))
    except (js.InvalidPuzzle, js.Impossible, js.Undecided, js.WrongSolution):
        pass
    except Exception as error:
        error.add_note(f"fuzz_once({name!r}, {seed})")
        raise


def main(seconds, *names):
    for name in names or TARGETS:
        first = seed = random.getrandbits(40)
        until = time.monotonic() + float(seconds)
        print(f"{name}, from seed {first}: ", end="", flush=True)
        while time.monotonic() < until:
            faulthandler.dump_traceback_later(20, exit=True)
            fuzz_once(name, seed := seed + 1)
        print(f"{seed - first:,} inputs")
    faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main(*sys.argv[1:])
