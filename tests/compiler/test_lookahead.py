"""Look-ahead keeps every board, and settles those that have few partial boards."""

import io

import pytest

import jigsaw_sat as js
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.lookahead import CORNERS, LookAhead
from jigsaw_sat.support import tuning
from jigsaw_sat_plugins.backends.native import HAS_KERNEL
from tests.benchmarks.planted import planted
from tests.helpers import fixture, planted_text, run_json, seeds, solved_box, solved_case


def brute_forced(seed):
    """(the compiled puzzle, the tiles that some board has in each cell)."""
    case = solved_box(seed // 2)[1] if seed % 2 else solved_case(seed // 2)[0]
    compiled = CompiledPuzzle(solved_box(seed // 2)[0] if seed % 2 else js.loads(case.text))
    catalogue, used = compiled.catalogue, [set() for _ in range(case.rows * case.columns)]
    for arrangement in case.arrangements():
        for tiles, (piece, (turns, flipped), square) in zip(used, arrangement, strict=True):
            tiles.add(catalogue.tile_of(piece, turns + 4 * flipped) if square else catalogue.hole)
    return compiled, used


@pytest.mark.parametrize("seed", seeds(300))
def test_no_corner_or_budget_drops_a_tile_that_brute_force_uses(seed, monkeypatch):
    compiled, used = brute_forced(seed)
    whole = compiled.whole
    for corner, most in zip(CORNERS * 3, [1] * 4 + [4] * 4 + [10**6] * 4, strict=True):
        monkeypatch.setattr(tuning, "LOOKAHEAD_WIDTH_PER_CELL", most)
        found = LookAhead(whole, 8 * most).survivors(corner, whole.candidates)
        assert all(used[cell] <= tiles for cell, tiles in found.items())
        if most > 100 and not whole.required:
            assert found == dict(enumerate(used)) if all(used) else not all(found.values())


@pytest.mark.parametrize("size", [(24, 24), (9, 40), (40, 9)])
@pytest.mark.parametrize("backend", ["cadical", "glucose"])
def test_an_easy_board_needs_no_formula(size, backend):
    puzzle, stats = js.Puzzle.from_labels(planted(*size, 70, 20, 1), rows=size[0]), js.Stats()
    assert js.check(puzzle, backend=backend, stats=stats).status == "unique"
    assert stats.presolved and not stats.clauses


def test_in_a_contest_the_backtracker_gets_the_same_presolve_as_its_rivals(monkeypatch):
    monkeypatch.setattr(tuning, "PRESOLVED_TILES", 0)
    for presolve, is_presolved in ("propagation", True), (True, not HAS_KERNEL):
        stats = js.Stats()
        js.solve(fixture("key.txt"), backend="native", presolve=presolve, stats=stats)
        assert stats.presolved == is_presolved


def test_exports_checkpoints_and_contests_only_propagate(tmp_path):
    (file := tmp_path / "a.txt").write_text(planted_text(7, 14, 5))
    puzzle, stats = js.load(file), [js.Stats() for _ in range(3)]
    options = [{}, {"presolve": False}, {"checkpoint": tmp_path / "c"}]
    for own, more in zip(stats, options, strict=True):
        js.solve(puzzle, backend="glucose", stats=own, jobs=1, **more)
    assert [it.presolved for it in stats] == [True, False, False]
    js.export(puzzle, text := io.StringIO())
    assert text.getvalue().count("c place") > 10 * 49
    [contest] = run_json("compare", file, "--backend", "native")["runs"]
    assert not contest["presolved"]
