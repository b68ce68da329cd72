"""Divide and concur, on text art in pieces of 2x2 characters."""

import random
from collections import Counter
from itertools import islice

import pytest

import jigsaw_sat as js
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.plugin import Run
from jigsaw_sat_plugins.native import ENGINES, tuning
from tests.benchmarks.art import cut, framed
from tests.helpers import planted_text

compiled = pytest.importorskip("jigsaw_sat_plugins.native.compiled", exc_type=ImportError)
concurring = pytest.importorskip("jigsaw_sat_plugins.native.concurring")


def blotches(height, width, seed):
    """A picture of a few characters, each of which tends to go on as the one above or before."""
    rng, lines = random.Random(seed), [" " * width]
    for _ in range(height):
        line = " "
        for above in lines[-1]:
            line += rng.choice([above, above, line[-1], line[-1], rng.choice(" .:+oM")])
        lines.append(line[1:])
    return "\n".join(lines[1:])


def instance_of(height, width, seed, size=2):
    puzzle = CompiledPuzzle(js.loads(cut(framed(blotches(height, width, seed), size), size, seed)))
    return puzzle.reduced(puzzle.symmetry, True)


def started(instance, engine=None):
    loaded = compiled.KernelInstance(instance, Run(), engine=engine)
    search = compiled.Search(loaded, range(instance.cells))
    search.start_concur(concurring.symbols(instance), 0.55, 0.3, 1)
    return search


@pytest.mark.parametrize("seed", range(4))
def test_two_tiles_fit_just_where_their_corners_agree(seed):
    instance = instance_of(6, 8, seed)
    symbols = concurring.symbols(instance)
    corners = [symbols[at : at + 4] for at in range(0, len(symbols), 4)]
    for tile, (_, top, bottom, _) in enumerate(corners):
        has_mate = bool(instance.mates[instance.colours[1][tile]])
        for other, (other_top, _, _, other_bottom) in enumerate(corners):
            agree = (top, bottom) == (other_top, other_bottom)
            assert instance.fits(tile, 1, other) == (agree and has_mate)


def test_other_pieces_are_more_than_their_corners():
    assert concurring.symbols(instance_of(12, 12, 0, size=3)) is None
    assert concurring.symbols(CompiledPuzzle(js.loads(planted_text(6, 5, 2))).whole) is None


@pytest.mark.parametrize("seed", range(6))
def test_every_board_on_the_way_keeps_the_rules_on_every_engine(seed):
    instance = instance_of(5 + seed, 11 - seed, seed)
    runs = []
    for engine in ENGINES:
        search = started(instance, engine)
        runs.append([search.advance(Run(), 5 * instance.cells) for _ in range(40)])
    assert all(run == runs[0] for run in runs)
    for board in runs[0]:
        laid = {cell: tile for cell, tile in enumerate(board) if tile != instance.tiles}
        assert all(tile in instance.candidates(cell) for cell, tile in laid.items())
        used = Counter(instance.kind_of[tile] for tile in laid.values())
        assert used <= Counter(dict(enumerate(instance.stock)))
        seams = ((c, side, n) for c, side, n in instance.seams() if c in laid and n in laid)
        assert all(instance.fits(laid[c], side, laid[n]) for c, side, n in seams)


def test_the_kernel_alone_finishes_most_small_pictures():
    finished = 0
    for seed in range(8):
        instance = instance_of(6, 6, seed)
        finished += instance.tiles not in started(instance).advance(Run(), 3000 * instance.cells)
    assert finished >= 6


def test_its_boards_have_the_first_piece_upright_though_it_has_twins(monkeypatch):
    monkeypatch.setattr(tuning, "CONCUR_SHARE", 1)
    instances = [it for seed in range(24) if (it := instance_of(6, 6, seed)).required]
    assert len(instances) > 3
    for instance in instances:
        rounds = concurring.rounds(compiled.KernelInstance(instance, Run()), Run())
        assert instance.accepts(next(board for board, _ in islice(rounds, 2000) if board))
