"""Pieces with costs: groups, sizes, lost pieces and what is sure. The true places are known."""

import math
import random

import pytest

import jigsaw_sat as js
from tests.benchmarks.jigsaws import jigsaw


def box(rows, columns, seed, noise=0.1):
    """Pieces whose edges each hold their seam's number, and a measure of it with some noise."""
    rng, true = random.Random(seed), {}

    def measured(edge):
        if edge.shape is js.Shape.FLAT:
            return js.Edge(js.Shape.FLAT, (None, [0] * 4))
        values = true.setdefault(edge.data[0], [rng.gauss(0, 1) for _ in range(4)])
        return js.Edge(data=(edge.data[0], [value + rng.gauss(0, noise) for value in values]))

    return [js.Piece([*map(measured, piece.edges)]) for piece in jigsaw(rows, columns, rng)]


def cost(one, other):
    return math.log1p(10 * math.dist(one.data[1], other.data[1]))


def joins(assembly):
    """(is it right, is it sure) for each seam."""
    for group in assembly.groups:
        at = {(it.row, it.column): it for it in group}
        for (row, column), one in at.items():
            for side, other in ((1, at.get((row, column + 1))), (2, at.get((row + 1, column)))):
                if other:
                    mine = one.piece.edges[(side - one.turns) % 4].data[0]
                    its = other.piece.edges[(side + 2 - other.turns) % 4].data[0]
                    yield mine == its is not None, one.sure and other.sure


@pytest.mark.parametrize(("rows", "columns"), [(4, 9), (6, 6), (3, 12), (2, 18)])
def test_the_size_is_found(rows, columns):
    assembly = js.assemble(js.Puzzle.from_costs(box(rows, columns, 1), cost))
    assert (assembly.rows, assembly.columns) == (rows, columns)
    assert [right for right, _ in joins(assembly)] == [True] * (2 * 36 - rows - columns)


@pytest.mark.parametrize("was_flat", [True, False])
def test_a_miscounted_flat_side_is_survived(was_flat):
    pieces = box(5, 8, 2)
    place, side = next(
        (place, side)
        for place, piece in enumerate(pieces)
        for side, edge in enumerate(piece.edges)
        if (edge.shape is js.Shape.FLAT) == was_flat
    )
    edges = list(pieces[place].edges)
    edges[side] = js.Edge(None if was_flat else js.Shape.FLAT, edges[side].data)
    pieces[place] = js.Piece(edges)
    puzzle = js.Puzzle.from_costs(pieces, cost)
    assert [right for right, _ in joins(js.assemble(puzzle))] == [True] * 67
    board = js.best(puzzle, timeout=20, backend="assembly")
    assert sorted((len(board.grid), len(board.grid[0]))) == [5, 8]


@pytest.mark.parametrize("size", [{}, {"rows": 6, "columns": 8}])
def test_lost_pieces(size):
    puzzle = js.Puzzle.from_costs(box(6, 8, 3)[3:], cost, missing=True, **size)
    assembly = js.assemble(puzzle)
    assert (assembly.rows, assembly.columns, assembly.solved) == (6, 8, False)
    assert len(assembly.groups[0]) == 45 and all(right for right, _ in joins(assembly))
    board = js.best(puzzle, timeout=20, backend="assembly")
    assert sum(placed is None for row in board.grid for placed in row) == 3


@pytest.mark.parametrize("noise", [0.05, 0.2, 0.4, 5])
def test_sure_joins_are_right_at_any_noise_and_in_any_part_of_a_box(noise):
    found = []
    for seed, kept in enumerate((40, 60, 80)):
        puzzle = js.Puzzle.from_costs(box(8, 10, seed, noise)[:kept], cost, missing=True)
        found += [right for right, sure in joins(js.assemble(puzzle)) if sure]
    assert found.count(False) <= len(found) / 100
    assert len(found) > 150 or noise > 0.05


def test_pieces_that_are_alike_are_not_sure():
    pieces = [js.Piece([js.Edge() for _ in range(4)]) for _ in range(12)]
    puzzle = js.Puzzle.from_costs(pieces, lambda one, other: 1, rows=3, columns=4)
    assert not js.sure_pieces(js.best(puzzle, backend="assembly"))


def test_it_needs_costs():
    with pytest.raises(js.InvalidPuzzle, match="from_costs"):
        js.assemble(js.loads("0 0 0 0"))
