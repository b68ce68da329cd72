"""The assembler on pieces that look alike, and the alternatives that leave them doubtful."""

import math
import random
from itertools import permutations, product

import numpy as np
import pytest

import jigsaw_sat as js
from jigsaw_sat.assembling import beliefs
from jigsaw_sat.plugin import ExtraEvidence, with_evidence
from tests.helpers import seeds
from tests.questions.test_assembling import STEPS, assert_rigid, joins, laid_box, unlike


def table_of(pieces):
    """The costs of `laid_box`'s pieces, as a table."""
    values = np.array([edge.data[1] or [99] * 4 for piece in pieces for edge in piece.edges])
    return np.log1p(10 * np.linalg.norm(values[:, None] - values, axis=2))


def puzzle_of(pieces, **rules):
    return js.Puzzle.from_costs(pieces, table_of(pieces), **rules)


def sure_cells(assembly):
    """The true cells of the sure pieces, for each group."""
    return [{it.piece.data for it in group if it.sure} for group in assembly.groups]


@pytest.mark.parametrize("seed", range(3))
def test_the_blocks_are_those_that_brute_force_finds(seed):
    rng = random.Random(seed)
    pairs = [it for it in product(range(20), repeat=2) if it[0] // 4 < it[1] // 4]
    seams = np.array(rng.sample(pairs, 70)).T
    sources, targets = seams.ravel(), seams[::-1].ravel()
    directed, expected = {*zip(sources, targets, strict=True)}, set()
    for pieces, sides in product(permutations(range(5), 4), product(range(4), repeat=4)):
        leaving = [4 * piece + side for piece, side in zip(pieces, sides, strict=True)]
        arriving = [it // 4 * 4 + (it + 1) % 4 for it in leaving[1:] + leaving[:1]]
        if directed.issuperset(cycle := [*zip(leaving, arriving, strict=True)]):
            expected.add(frozenset(cycle))
    blocks = beliefs._blocks(sources, targets, np.zeros(len(sources))).T
    found = [frozenset(zip(sources[it], targets[it], strict=True)) for it in blocks]
    assert len(found) == len(expected) > 10 and {*found} == expected


@pytest.mark.parametrize(("moves", "noise", "share"), [("turn", 0.26, 0.5), ("flip", 0.2, 0.65)])
def test_a_box_is_laid_though_many_edges_have_a_wrong_one_for_their_best_mate(moves, noise, share):
    pieces = laid_box(9, 12, unlike, noise)
    if moves == "flip":
        pieces = [js.Piece(it.edges[:: (-1) ** n], it.data) for n, it in enumerate(pieces)]
    edges = [edge for piece in pieces for edge in piece.edges]
    best = (table_of(pieces) + 99 * np.eye(len(edges))).argmin(1)
    is_right = [
        it.data[0] == edges[n].data[0] for it, n in zip(edges, best, strict=True) if it.data[0]
    ]
    assert np.mean(is_right) < share
    assembly = js.assemble(puzzle_of(pieces, moves=moves))
    assert [edges[a].data[0] == edges[b].data[0] for a, b in assembly.seams()] == [True] * 195


def test_the_weakest_seams_give_way_where_there_are_too_many_blocks(monkeypatch):
    monkeypatch.setattr("jigsaw_sat.support.tuning.MOST_BLOCKS", 200)
    monkeypatch.setattr("jigsaw_sat.support.tuning.MOST_PATHS", 5000)
    assembly = js.assemble(puzzle_of(laid_box(6, 8, unlike, noise=0.15)))
    assert [right for right, _ in joins(assembly)] == [True] * 82


@pytest.mark.parametrize("kind", ["exchanged", "turned"])
def test_a_block_that_could_lie_another_way_is_not_sure_with_the_rest(kind):
    block = {*product((1, 2), (1, 2))}

    def value(row, column):
        """Only the seams round the block are like others: round a second block, or opposite."""
        if kind == "exchanged" and column >= 8 and 1 <= row <= 5:
            is_round = (row in (1, 5) and column in (10, 12)) or (
                row in (2, 4) and column in (9, 13)
            )
            return unlike(row, column - 8 * is_round)
        is_round = (row in (1, 5) and column in (2, 4)) or (row in (2, 4) and column in (1, 5))
        return (
            unlike(*min((row, column), (6 - row, 6 - column)))
            if is_round and kind == "turned"
            else unlike(row, column)
        )

    assembly = js.assemble(puzzle_of(laid_box(6, 9, value, noise=0.02)))
    [frame] = [it for it in sure_cells(assembly) if (0, 0) in it]
    assert len(frame) >= 46 and frame.isdisjoint(block) and not assembly.solved
    assert_rigid(assembly)


def test_a_board_whose_ends_fit_each_other_is_not_solved():
    def solved(period):
        rng, pieces = random.Random(1), []
        for row, column in product(range(5), range(6)):
            places = [(2 * row + down, (2 * column + across) % period) for down, across in STEPS]
            values = ([it + rng.gauss(0, 0.02) for it in unlike(*at)] for at in places)
            pieces.append(js.Piece([js.Edge(data=(None, it)) for it in values]))
        return js.assemble(puzzle_of(pieces, rows=5, columns=6, moves="fixed")).solved

    assert (solved(99), solved(12)) == (True, False)


def test_doubted_seams_are_laid_but_make_no_piece_sure():
    pieces = laid_box(5, 6, unlike)
    puzzle, odd = puzzle_of(pieces), [it.data for it in pieces].index((2, 2))
    doubted = [it for it in js.assemble(puzzle).seams() if odd in (it[0] // 4, it[1] // 4)]
    assembly = js.assemble(with_evidence(puzzle, ExtraEvidence(doubted=doubted)))
    assert [it.number - 1 for it in assembly.groups[0] if not it.sure] == [odd]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", seeds(200))
def test_any_small_table_gives_groups_that_keep_the_pins_and_have_no_forbidden_seam(seed):
    rng = random.Random(seed)
    rows, columns, moves = (
        rng.randint(1, 3),
        rng.randint(1, 4),
        rng.choice(["fixed", "turn", "flip"]),
    )
    count = max(1, rows * columns - rng.choice([0, 0, 2]))
    shapes = rng.choice([[None], [None, None, js.Shape.FLAT]])
    pieces = [js.Piece([js.Edge(rng.choice(shapes)) for _ in range(4)]) for _ in range(count)]
    costs = rng.choice([[0], [0, 1], [1, 2.5, 7, math.inf], [3, 1e30], [*range(99)], [math.inf]])
    table = np.random.default_rng(seed).choice(costs, (4 * count, 4 * count)).astype(float)
    table = np.triu(table) + np.triu(table, 1).T
    size = {"rows": rows, "columns": columns} if seed % 3 else {}
    puzzle = js.Puzzle.from_costs(pieces, table, moves=moves, missing=True, **size)
    assembly = js.assemble(puzzle.with_pins(["1@1,1"] * (seed % 3 == 1)))
    numbers = [it.number for group in assembly.groups for it in group]
    assert len(numbers) == len({*numbers})
    assert all(table[seam] < math.inf for seam in assembly.seams())
    if seed % 3 == 1:
        assert (assembly.groups[0][0].number, *assembly.groups[0][0][2:4]) == (1, 0, 0)
