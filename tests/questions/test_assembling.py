"""Pieces with costs: groups, sizes, lost pieces and what is sure. The true places are known."""

import math
import random
from itertools import product

import pytest

import jigsaw_sat as js
from tests.benchmarks.jigsaws import jigsaw

STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))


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


@pytest.mark.parametrize(("noise", "least"), [(0.05, 200), (0.2, 20), (0.4, 0), (5, 0)])
def test_sure_joins_are_right_at_any_noise_and_in_any_part_of_a_box(noise, least):
    found = []
    for seed, kept in enumerate((40, 60, 80)):
        puzzle = js.Puzzle.from_costs(box(8, 10, seed, noise)[:kept], cost, missing=True)
        found += joins(js.assemble(puzzle))
    sure = [right for right, is_sure in found if is_sure]
    assert len(found) > 50 and all(sure) and len(sure) >= least


def laid_box(rows, columns, value, noise=0.05, seed=1):
    """Each piece holds its cell. `value` gives the measure of the seam at a place between cells."""
    rng, pieces = random.Random(seed), []
    for row, column in product(range(rows), range(columns)):
        places = [(2 * row + down, 2 * column + across) for down, across in STEPS]
        edges = [
            js.Edge(data=(at, [it + rng.gauss(0, noise) for it in value(*at)]))
            if 0 <= at[0] < 2 * rows - 1 and 0 <= at[1] < 2 * columns - 1
            else js.Edge(js.Shape.FLAT, (None, None))
            for at in places
        ]
        turns = rng.randrange(4)
        pieces.append(js.Piece(edges[turns:] + edges[:turns], (row, column)))
    return rng.sample(pieces, len(pieces))


def unlike(*place):
    rng = random.Random(str(place))
    return [rng.gauss(0, 1) for _ in range(4)]


def assembled(pieces, **rules):
    return js.assemble(js.Puzzle.from_costs(pieces, cost, missing=True, **rules))


def test_a_small_noisy_box_is_filled_though_the_first_board_is_unlikely():
    found = (assembled(box(5, 7, seed, noise=0.35)) for seed in range(12))
    full = [[right for right, _ in joins(it)] for it in found if len(it.groups[0]) == 35]
    assert len(full) >= 4 and full == [[True] * 58] * len(full)


def assert_rigid(assembly):
    """The sure pieces of each group are as far apart as they truly are."""
    for group in assembly.groups:
        sure = [it for it in group if it.sure]
        for one, other in product(sure[:3], sure):
            laid = math.dist((one.row, one.column), (other.row, other.column))
            assert laid == pytest.approx(math.dist(one.piece.data, other.piece.data))


@pytest.mark.parametrize(
    "is_kept",
    [
        lambda row, column: row < 3 and column < 3,
        lambda row, column: row < 6,
        lambda row, column: row != 3,
        lambda row, column: 0 < row < 6 and 0 < column < 6,
        lambda row, column: 2 <= row < 4 and 2 <= column < 5,
    ],
    ids=["a corner", "less the last row", "less a middle row", "less the frame", "six inner"],
)
def test_part_of_a_box_is_not_solved_and_has_no_size(is_kept):
    assembly = assembled([it for it in laid_box(7, 7, unlike) if is_kept(*it.data)])
    assert (assembly.solved, assembly.rows, assembly.holes) == (False, None, None)
    assert all(right for right, sure in joins(assembly) if sure) and assembly.groups[0][0].sure
    assert_rigid(assembly)


def test_holes_are_where_the_lost_pieces_were():
    lost = {(0, 2), (3, 4)}
    pieces = [it for it in laid_box(5, 7, unlike) if it.data not in lost]
    assert set(assembled(pieces).holes) in (lost, {(4, 4), (1, 2)})
    assert assembled(laid_box(5, 7, unlike)).holes == ()


def test_a_die_that_repeats_does_not_join_halves_at_the_wrong_row():
    def repeating(row, column):
        return [*unlike(row % 16, column), *(0.4 * it for it in unlike(column, row, 1))]

    for is_kept in (lambda *_: True, lambda row, column: column != 3 or row > 8):
        assembly = assembled([it for it in laid_box(12, 8, repeating) if is_kept(*it.data)])
        assert (assembly.rows, assembly.columns) == (8, 12)
        assert_rigid(assembly)


def test_pins_put_groups_that_do_not_touch_on_one_board():
    pieces = [it for it in laid_box(5, 7, unlike) if it.data[1] != 3]
    number = {piece.data: n for n, piece in enumerate(pieces, 1)}
    puzzle = js.Puzzle.from_costs(pieces, cost, missing=True, rows=5, columns=7)
    assembly = js.assemble(puzzle.with_pins([f"{number[0, 0]}@1,1", f"{number[4, 6]}@5,7"]))
    [group] = assembly.groups
    assert [(it.row, it.column) for it in group] == [it.piece.data for it in group]
    assert assembly.holes == tuple((row, 3) for row in range(5))


def test_pieces_that_are_flipped():
    pieces = laid_box(4, 5, unlike)
    pieces = [js.Piece(it.edges[:: (-1) ** n], it.data) for n, it in enumerate(pieces)]
    assembly = assembled(pieces, moves="flip")
    assert assembly.solved and {it.flipped for it in assembly.groups[0]} == {True, False}
    edges = [edge for piece in pieces for edge in piece.edges]
    assert [edges[a].data[0] == edges[b].data[0] for a, b in assembly.seams()] == [True] * 31


def test_pieces_that_are_alike_are_not_sure():
    pieces = [js.Piece([js.Edge() for _ in range(4)]) for _ in range(12)]
    puzzle = js.Puzzle.from_costs(pieces, lambda one, other: 1, rows=3, columns=4)
    assert not js.sure_pieces(js.best(puzzle, backend="assembly"))


def test_it_needs_costs():
    with pytest.raises(js.InvalidPuzzle, match="from_costs"):
        js.assemble(js.loads("0 0 0 0"))
