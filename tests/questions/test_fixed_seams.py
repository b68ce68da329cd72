"""The assembler on pieces that are partly laid: seams that are fixed, and edges that are hidden."""

import random

import numpy as np
import pytest

import jigsaw_sat as js
from jigsaw_sat.plugin import ExtraEvidence, with_evidence
from tests.helpers import seeds
from tests.questions.test_assembling import laid_box, unlike
from tests.questions.test_beliefs import table_of


def true_seams(pieces):
    by_place = {}
    for number, edge in enumerate(it for piece in pieces for it in piece.edges):
        by_place.setdefault(edge.data[0], []).append(number)
    return {tuple(it) for place, it in by_place.items() if place}


def assembled(pieces, table, **extra):
    return js.assemble(with_evidence(js.Puzzle.from_costs(pieces, table), ExtraEvidence(**extra)))


def seams_of(assembly):
    return {tuple(sorted(it)) for it in assembly.seams()}


def test_loose_pieces_fill_the_gap_of_a_part_whose_own_seams_were_never_measured():
    pieces = laid_box(6, 7, unlike)
    seams, table = true_seams(pieces), table_of(pieces)
    loose = {n for n, it in enumerate(pieces) if it.data[0] in (2, 3) and it.data[1] in (2, 3, 4)}
    fixed = [it for it in seams if loose.isdisjoint(edge // 4 for edge in it)]
    hidden = [edge for it in fixed for edge in it]
    table[hidden], table[:, hidden] = table.max(), table.max()
    assert not assembled(pieces, table).solved
    assembly = assembled(pieces, table, fixed=fixed, hidden=hidden)
    assert assembly.solved and seams_of(assembly) == seams


@pytest.mark.parametrize("seed", seeds(12))
def test_a_fixed_seam_is_kept_even_if_it_is_wrong(seed):
    pieces, rng = laid_box(4, 5, unlike), random.Random(seed)
    seams = true_seams(pieces)
    inner = [edge for it in sorted(seams) for edge in it]
    one = rng.choice(inner)
    seam = tuple(sorted([one, rng.choice([it for it in inner if it // 4 != one // 4])]))
    assembly = assembled(pieces, table_of(pieces), fixed=[seam])
    assert seam in seams_of(assembly) and assembly.solved == (seam in seams)


def test_a_piece_that_meets_only_hidden_edges_is_not_sure():
    pieces = laid_box(5, 5, unlike)
    seams, table = true_seams(pieces), table_of(pieces)
    loose = {n for n, it in enumerate(pieces) if it.data in [(1, 1), (3, 3)]}
    fixed = [it for it in seams if loose.isdisjoint(edge // 4 for edge in it)]
    hidden = [it for it in np.ravel([*seams]).tolist() if it // 4 not in loose]
    assembly = assembled(pieces, table, fixed=fixed, hidden=hidden)
    sure = {it.number - 1 for group in assembly.groups for it in group if it.sure}
    assert sure == {*range(25)} - loose
