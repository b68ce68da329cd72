"""That presolve drops no board is tested against brute force. Here: that it drops the rest."""

import random

import pytest

import jigsaw_sat as js
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from tests.helpers import planted_text


def one_mate_each(rows, columns, framed):
    rng = random.Random(0)
    pieces = []
    for r in range(rows):
        for c in range(columns):
            edges = [f"h{r}.{c}", f"v{r}.{c + 1}", f"h{r + 1}.{c}", f"v{r}.{c}"]
            outside = [r == 0, c == columns - 1, r == rows - 1, c == 0]
            edges = [0 if framed and out else e for e, out in zip(edges, outside, strict=True)]
            turn = rng.randrange(4)
            pieces.append(edges[turn:] + edges[:turn])
    rng.shuffle(pieces)
    return js.Puzzle.from_labels(pieces, rows=rows)


@pytest.mark.parametrize("framed", [True, False])
@pytest.mark.parametrize("size", [(40, 40), (30, 50), (50, 30)])
def test_the_cnf_is_linear_when_each_edge_has_one_mate(size, framed):
    stats = js.Stats()
    js.solve(one_mate_each(*size, framed), backend="cadical", stats=stats)
    assert stats.presolved
    assert stats.clauses < 20 * size[0] * size[1]


def test_a_large_board_shares_its_candidate_lists():
    compiled = CompiledPuzzle(js.loads(planted_text(60, 160, 40)))
    instance = compiled.reduced(compiled.symmetry, True)
    assert sum(map(len, instance.domains)) < 4 * instance.tiles
