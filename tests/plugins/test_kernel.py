"""Each engine of the kernel, in each order, against the Python reference."""

import math
import random
import threading
from array import array
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

import jigsaw_sat as js
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.plugin import Instance, Run
from jigsaw_sat_plugins.backends.native import ENGINES, patterns, reference
from tests.helpers import FIXTURES, hopeless_text, planted_text, run, seeds, solved_case

compiled = pytest.importorskip("jigsaw_sat_plugins.backends.native.bindings", exc_type=ImportError)

PROCESSOR = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
METHODS = ["batched", "line_lookahead"]  # those that this processor has
METHODS += ["pair_tables"] * (len(ENGINES) > 1) + ["simd_lanes"] * ("avx512" in ENGINES)


def strips(height, width):
    """Return the cells two rows at a time, column by column."""
    cells = ((row, column) for row in range(height) for column in range(width))
    return sorted(cells, key=lambda cell: (cell[0] // 2, cell[1]))


PATTERNS = [patterns.square, patterns.band(1), patterns.band(2), patterns.closing, patterns.spiral]
PATTERNS += [patterns.comb(2), patterns.frame_last, strips]


def instance_of(text, presolve=False):
    problem = CompiledPuzzle(js.loads(text))
    return problem.reduced(problem.symmetry, True) if presolve else problem.whole


def search_of(instance, order, seed=0, engine=None, method=None):
    loaded = compiled.KernelInstance(instance, Run(), engine=engine)
    return compiled.Search(loaded, order, seed, method)


def finish(search, slices=50):
    """Run a search to its end, `slices` placements at a time, and return its boards, sorted."""
    boards = []
    while not search.exhausted:
        boards.append(search.advance(Run(), slices))
    return sorted(filter(None, boards))


def assert_methods_agree(instance, order, boards, rng):
    """Check that each method finds just `boards`. Return the methods that suited, and so ran."""
    searches = [search_of(instance, order, rng.randrange(3), method=it) for it in METHODS]
    suiting = {search.method: search for search in searches}
    for search in suiting.values():
        assert_search_agrees(search, instance, order, boards, rng)
    return set(suiting)


def assert_search_agrees(search, instance, order, boards, rng):
    """Check that a search lists and counts just `boards`, both whole and in one random cube."""
    depth = rng.randint(0, min(3, instance.cells)) if boards else 0
    prefix = [rng.choice(boards)[cell] for cell in order[:depth]]
    for start in ([], prefix):
        cube = [b for b in boards if [b[cell] for cell in order[: len(start)]] == start]
        # Depth-first search and merging ignore the method, so they are checked only once.
        is_plain = search.method in ("batched", "depth_first")
        for batched in {not is_plain, search.can_batch}:
            assert finish(search.start(start, batched=batched)) == cube
            for merge_bytes in (0, 1, 2**20) if batched and is_plain else (0,):
                search.start(start, batched=batched, counting=True, merge_bytes=merge_bytes)
                assert (finish(search), search.boards) == ([], len(cube))


@pytest.mark.parametrize("seed", seeds(240))
def test_small_puzzles_in_any_order(seed):
    rng = random.Random(seed)
    instance = instance_of(solved_case(seed)[0].text)
    boards = sorted(reference.boards(instance, Run()))
    assert len(boards) == len(solved_case(seed)[2])
    assert_methods_agree(instance, rng.sample(range(instance.cells), instance.cells), boards, rng)
    order = patterns.laid(rng.choice(PATTERNS), instance.rows, instance.columns, rng.randrange(8))
    assert_methods_agree(instance, order, boards, rng)


def random_instance(rng):
    """Return a tiny random instance.

    It may have twins, spare pieces, a required tile, colours with no mate, and small domains.
    """
    rows, columns, colours = rng.randint(1, 3), rng.randint(1, 3), rng.randint(1, 3)
    stock = [rng.choice([1, 1, 1, 2, 3]) for _ in range(rows * columns // 2 + 1)]
    stock.append(max(1, rows * columns - sum(stock)) + rng.choice([0, 0, 1, 9]))
    kind_of = [kind for kind in range(len(stock)) for _ in range(rng.randint(1, 3))]
    tiles = range(len(kind_of))
    shown = tuple(
        rng.choices(range(colours + 1), [6] * colours + [1], k=len(tiles)) for _ in "nesw"
    )
    mates = [(colours - 1 - colour,) for colour in range(colours)] + [()]
    domains = (tuple(tiles), tuple(tile for tile in tiles if rng.random() < 0.6))
    domain_of = rng.choices([0, 1], [3, 1], k=rows * columns)
    required = frozenset([0] if rng.random() < 0.3 else [])
    return Instance(rows, columns, shown, mates, kind_of, stock, domains, domain_of, required)


def test_each_method_keeps_every_rule_of_an_instance():
    ran = Counter()
    for seed in range(300):
        rng = random.Random(seed)
        instance = random_instance(rng)
        boards = sorted(islice(reference.boards(instance, Run()), 500))
        order = patterns.laid(rng.choice(PATTERNS), instance.rows, instance.columns, seed % 8)
        if len(boards) < 500:
            suiting = assert_methods_agree(instance, order, boards, rng)
            ran.update(suiting if boards else ())
    assert all(ran[method] > 50 for method in METHODS)


@pytest.mark.parametrize("seed", seeds(24))
def test_trees_wider_than_a_batch(seed):
    rng = random.Random(seed)
    text = js.generate(4, 4 + seed % 2, 3 + seed % 2, rim_colours=2, seed=seed)
    instance = instance_of(text, presolve=True)
    order = patterns.laid(PATTERNS[seed % 7], instance.rows, instance.columns, seed % 8)
    boards = sorted(reference.boards(instance, Run()))
    # In that order, some cell has no earlier neighbour to be its wall.
    unsuited = {"line_lookahead"} if PATTERNS[seed % 7] is patterns.frame_last else set()
    assert assert_methods_agree(instance, order, boards, rng) == set(METHODS) - unsuited


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    ("family", "side", "colours"),
    [("framed", 5, 6), ("cards", 3, 4), ("tetravex", 4, 6), ("framed", 8, 36), ("framed", 10, 80)],
)
def test_looking_along_a_line_drops_no_board(family, side, colours, seed):
    instance = instance_of(js.generate(side, side + seed % 2, colours, family=family, seed=seed))
    order = patterns.laid(PATTERNS[seed % 3], instance.rows, instance.columns, seed % 8)
    boards = sorted(reference.boards(instance, Run()))
    assert "line_lookahead" in assert_methods_agree(instance, order, boards, random.Random(seed))


@pytest.mark.parametrize("seed", range(8))
def test_looking_along_the_next_line_drops_no_board(seed):
    """These boards are too wide for the reference, so plain depth-first search stands in for it."""
    text = js.generate(9, 9 + seed % 3, 17 + 8 * (seed % 4), rim_colours=6, seed=seed)
    instance = instance_of(text)
    order = patterns.laid(patterns.square, instance.rows, instance.columns, seed)
    search = search_of(instance, order, method="line_lookahead")
    boards = finish(search.start(), 10**6)
    assert search.method == "line_lookahead"
    assert finish(search.start(batched=True), 10**6) == boards != []


def test_looking_along_a_line_drops_placements():
    instance = instance_of(planted_text(12, 26, 7))
    search = search_of(instance, patterns.laid(patterns.square, 12, 12))
    placements = []
    for batched in (False, True):
        assert len(finish(search.start(batched=batched), 100_000)) == 4
        placements.append(search.placements)
    assert placements[1] < placements[0] / 2


@pytest.mark.parametrize(
    ("side", "inner", "rim"), [(5, 3, 3), (6, 5, 2), (7, 8, 3), (10, 16, 8)], ids=str
)
def test_small_boards_take_each_engines_method_and_count_as_depth_first_does(side, inner, rim):
    """The last has 256 tiles and 256 buckets for a cell, and 64 inner pieces: all that fits."""
    instance = instance_of(planted_text(side, inner, rim), presolve=True)
    order = patterns.laid(patterns.band(2), side, side)
    finish(depth_first := search_of(instance, order).start(counting=True), 10**6)
    for engine in ENGINES:
        search = search_of(instance, order, engine=engine)
        portable = "line_lookahead" if inner > 5 else "batched"
        assert search.method == {"portable": portable, "avx512": "simd_lanes"}.get(
            engine, "pair_tables"
        )
        finish(search.start(batched=True, counting=True), 10**6)
        assert search.boards == depth_first.boards > 0
        assert (
            search.method in ("pair_tables", "line_lookahead")
            or search.placements == depth_first.placements
        )


@pytest.mark.skipif("pair_tables" not in METHODS, reason="this processor has no vector engine")
def test_pair_tables_leave_out_every_other_level_of_the_tree():
    instance = instance_of(planted_text(6, 6, 3), presolve=True)
    plain = search_of(instance, range(36), method="batched").sample(2**20, 0)
    search = search_of(instance, range(36), method="pair_tables")
    finish(search.start(batched=True, counting=True), 10**6)
    assert search.placements == 2 * sum(plain[1::2]) > 10_000


@pytest.mark.skipif(not PROCESSOR, reason="it reads /proc")
def test_the_engines_are_those_that_the_processor_has():
    flags = {"avx2": "avx2", "avx512": "avx512_vbmi2", "neon": "asimd"}
    here = ["portable", *(name for name, flag in flags.items() if flag in PROCESSOR.split())]
    assert here == ENGINES
    cat = FIXTURES / "framed-6x6.txt"
    assert f"engine {here[-1]}" in run("backends").stdout
    assert "engine portable" in run("count", cat, "-v", "--backend", "native:portable").stderr
    refused = run("solve", cat, "--backend", f"native:{min(flags.keys() - here)}")
    assert refused.exit_code == 2 and all(f"native:{name}" in refused.stderr for name in here)


@pytest.mark.parametrize(
    ("side", "inner", "rim"),
    [(11, 30, 8), (12, 34, 9), (15, 60, 20), (16, 70, 20), (17, 80, 24)],
    ids=str,
)
@pytest.mark.parametrize("pattern", [patterns.square, patterns.band(1)], ids=["square", "rows"])
def test_large_sparse_boards_take_line_lookahead_and_give_the_same_boards(
    side, inner, rim, pattern
):
    instance = instance_of(planted_text(side, inner, rim))
    order = patterns.laid(pattern, side, side)
    boards = finish(search_of(instance, order, method="batched").start(batched=True), 10**6)
    search = search_of(instance, order, engine="portable")
    assert search.method == "line_lookahead"
    assert finish(search.start(batched=True), 10**6) == boards != []


@pytest.mark.parametrize(("edges", "method"), [(63, "line_lookahead"), (64, "batched")])
def test_line_lookahead_takes_as_many_edges_of_a_colour_as_a_word_holds(edges, method):
    """Two cells in a row. Every piece has colour 1 at both ends, so any two make a board."""
    mates, tiles = [(), (1,)], range(edges)
    colours = ([0] * edges, [1] * edges) * 2
    instance = Instance(1, 2, colours, mates, tiles, [1] * edges, (tuple(tiles),), [0, 0])
    search = search_of(instance, range(2), method="line_lookahead").start(
        batched=True, counting=True
    )
    finish(search)
    assert (search.method, search.boards) == (method, edges * (edges - 1))


@pytest.mark.parametrize("seed", seeds(120))
def test_lns_keeps_every_rule_and_every_piece_that_was_laid(seed):
    rng, instance = random.Random(seed), instance_of(solved_case(seed)[0].text)
    loaded, gap = compiled.KernelInstance(instance, Run()), instance.tiles
    board = array("I", [gap] * instance.cells)
    settings = array("f", [0] * len(instance.stock)), array("f", [0] * instance.cells)
    for width in (1, 3, 200):
        kept = array("I", [rng.choice([tile, gap]) for tile in board])
        board = loaded.refill(kept, *settings, width, seed)[0]
        assert all(before in (gap, after) for before, after in zip(kept, board, strict=True))
        laid = {cell: tile for cell, tile in enumerate(board) if tile != gap}
        assert all(tile in instance.candidates(cell) for cell, tile in laid.items())
        assert Counter(instance.kind_of[t] for t in laid.values()) <= Counter(
            dict(enumerate(instance.stock))
        )
        seams = ((c, side, n) for c, side, n in instance.seams() if c in laid and n in laid)
        assert all(instance.fits(laid[c], side, laid[n]) for c, side, n in seams)
        assert gap in board or instance.accepts(board)


@pytest.mark.parametrize("name", ["harbour-3", "night-sky-3"])
def test_lns_solves_sparse_art_in_the_same_way_each_time(name):
    from jigsaw_sat_plugins.backends.native import lns

    instance = instance_of((FIXTURES / "contest" / f"{name}.txt").read_text(), presolve=True)
    loaded = compiled.KernelInstance(instance, Run())
    first, again = (
        next(board for board, _ in islice(lns.rounds(loaded, Run()), 5000) if board)
        for _ in range(2)
    )
    assert instance.accepts(first) and first == again


@pytest.mark.parametrize("extra", [200, 3000])
@pytest.mark.parametrize("seed", seeds(40))
def test_many_colours_take_the_hashed_tables(seed, extra):
    instance = instance_of(solved_case(seed)[0].text)
    boards = sorted(reference.boards(instance, Run()))
    padded = replace(instance, mates=[*instance.mates, *[()] * extra])
    assert_methods_agree(padded, range(instance.cells), boards, random.Random(seed))


def test_a_merged_count_beyond_64_bits():
    pair = Instance(7, 12, ([0, 0],) * 4, [(0,)], [0, 1], [42, 42], ((0, 1),), [0] * 84)
    search = search_of(pair, range(84)).start(batched=True, counting=True, merge_bytes=2**26)
    finish(search, 10_000)
    assert search.boards == math.comb(84, 42) > 2**80


@pytest.mark.parametrize("pattern", PATTERNS)
def test_each_order_has_each_cell_once(pattern):
    for rows, columns in [(1, 1), (1, 5), (5, 1), (2, 2), (2, 5), (5, 3), (6, 6)]:
        for view in patterns.VIEWS:
            assert sorted(patterns.laid(pattern, rows, columns, view)) == list(
                range(rows * columns)
            )


@pytest.mark.parametrize("method", METHODS)
def test_sampling_is_exact_when_nothing_is_dropped_and_close_when_much_is(method):
    instance = instance_of(js.generate(5, 5, 3, rim_colours=2, seed=1), presolve=True)
    search = search_of(instance, range(25), method=method).start(batched=True, counting=True)
    finish(search, 100_000)
    exact = search.sample(2**22, 0)
    assert (search.method, sum(exact), exact[-1]) == (method, search.placements, search.boards)
    assert max(exact) > 10_000
    samples = [sum(search.sample(300, seed)) for seed in range(100)]
    assert sum(samples) / 100 == pytest.approx(search.placements, rel=0.05)


def test_it_releases_the_gil_and_refuses_a_second_thread():
    instance = instance_of(hopeless_text())
    search = search_of(instance, range(instance.cells)).start(counting=True)
    stop = threading.Event()

    def work():
        while not stop.is_set():
            search.advance(Run(), 2_000_000)

    thread = threading.Thread(target=work)
    thread.start()
    try:
        # This thread can only meet the search at work if the other has let go of the GIL.
        with pytest.raises(ValueError, match="in use by another thread"):
            for _ in range(5_000):
                stop.wait(0.001)
                search.start(counting=True)
    finally:
        stop.set()
        thread.join()
