"""Every encoding, against brute force and an outside model counter."""

import io
import re
from importlib.util import find_spec

import dratify
import numpy as np
import pytest
from pysat.formula import CNF
from pysat.solvers import Solver

import jigsaw_sat as js
from jigsaw_sat.cnf.arrays import dimacs_text
from jigsaw_sat.cnf.selection import find_encoding
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.plugin import Abilities, Seams
from jigsaw_sat.support import tuning
from jigsaw_sat.testing import EncodingContract
from tests.helpers import (
    FIXTURES,
    expected,
    fixture,
    patiently,
    planted_text,
    run,
    seeds,
    solved_box,
    solved_case,
    three,
)

ENCODINGS = ["seams", "direct", "compact"]
each_encoding = pytest.mark.parametrize("encoding", ENCODINGS)
needs_ganak = pytest.mark.skipif(not find_spec("pyganak"), reason="pyganak is not installed")


class TestEveryEncoding(EncodingContract):
    @pytest.fixture(autouse=True, params=ENCODINGS)
    def choose(self, request):
        self.encoding = request.param


def brute_forced(seed):
    if seed % 3 == 2:
        return solved_box(seed // 3)
    case, *answers = solved_case(seed)
    return js.loads(case.text), case, *answers


def exported(puzzle, **options):
    text = io.StringIO()
    js.export(puzzle, text, **options)
    return text.getvalue()


@pytest.mark.parametrize("seed", seeds(150))
def test_counts_and_decoding(seed):
    puzzle, case, solutions, boards, arrangements = brute_forced(seed)
    for encoding in ENCODINGS:
        options = {"cnf_encoding": encoding, "presolve": seed % 2 == 0}
        counts = js.count(puzzle, backend="glucose", jobs=1, **options)
        assert three(counts) == (len(solutions), len(boards), arrangements), encoding
        text = exported(puzzle, **options)
        with Solver(name="minisat22", bootstrap_with=CNF(from_string=text)) as solver:
            assert solver.solve() == bool(boards)
            answer = f"SAT\n{' '.join(map(str, solver.get_model() or ()))} 0\n"
        assert (
            not boards or case.board_of(js.decode(io.StringIO(text), io.StringIO(answer))) in boards
        )


@each_encoding
def test_stencils_give_the_clauses_that_the_families_do(encoding, monkeypatch):
    texts = js.generate(5, 5, 7, seed=2), js.generate(5, 6, 200, seed=2, family="cards")
    for puzzle in (*map(js.loads, texts), js.load(FIXTURES / "cat.txt")):
        found = []
        for least in (0, 10**9):
            monkeypatch.setattr(tuning, "BULK_CLAUSES", least)
            clauses = find_encoding(encoding)(CompiledPuzzle(puzzle).whole).clauses()
            found.append((exported(puzzle, presolve=False, cnf_encoding=encoding), [*clauses]))
        assert found[0] == found[1]


def test_literals_of_any_size_are_written_as_python_writes_them():
    sizes = [*range(1, 1200), *(10**n + it for n in range(3, 10) for it in (-1, 0, 1)), 2**31 - 1]
    literals = [it for size in sizes for it in (size, -size, 0)]
    expected = "".join(f"{it} {-it} 0\n" for it in sizes)
    assert dimacs_text(np.array(literals, np.int32)) == expected


def test_the_clauses_of_a_subclass_are_exported_beside_those_made_in_bulk(monkeypatch):
    class Extended(find_encoding("seams")):
        def clauses(self):
            yield from super().clauses()
            yield [1, 1, 1]

    monkeypatch.setattr(tuning, "BULK_CLAUSES", 0)
    text = exported(js.load(FIXTURES / "cat.txt"), presolve=False, cnf_encoding=Extended)
    assert text.endswith("\n1 1 1 0\n")


@pytest.mark.slow
def test_a_named_sat_backend_that_runs_out_of_time_advises_auto():
    def message(seconds):
        words = "solve", "-", "--timeout", seconds, "--backend", "cadical"
        return run(*words, input=planted_text(10, 9, 4)).stderr

    found = patiently(message, 1, lambda it: "still running" in it)
    assert "Try --backend auto" in found and "best" not in found


@each_encoding
def test_boards_large_enough_for_the_lean_clauses(encoding):
    for text in (js.generate(5, 5, 7, seed=2), js.generate(5, 6, 200, seed=2, family="cards")):
        counts = js.count(
            js.loads(text), backend="cadical", cnf_encoding=encoding, presolve=False, jobs=1
        )
        assert three(counts) == three(js.count(js.loads(text)))


@needs_ganak
@pytest.mark.parametrize("seed", seeds(30))
def test_ganak_counts_the_exported_boards(seed):
    from pyganak import Counter

    puzzle, _, _, boards, _ = brute_forced(seed)
    text = exported(puzzle, keep_symmetry=True, cnf_encoding=ENCODINGS[seed // 3 % 3])
    formula, counter = CNF(from_string=text), Counter()
    counter.add_clauses(formula.clauses)
    shown = re.findall(r"^c p show (.*) 0$", text.partition("\np cnf")[2], re.M)
    counter.set_sampling_set(list(map(int, " ".join(shown).split())))
    assert (text.startswith("c t pmc\n"), counter.count()) == (True, len(boards))


@needs_ganak
def test_ganak_as_a_backend():
    assert three(js.count(fixture("garden-cards.csv"), backend="ganak")) == (1, 4, 4)
    twins = js.loads("1 1 1 2\n" * 2, rows=1, frame="none")
    assert three(js.count(twins, backend="ganak")) == three(js.count(twins))
    with pytest.raises(js.InvalidPuzzle, match="ganak only counts"):
        js.solve(twins, backend="ganak")


def test_the_file_says_what_its_models_are():
    twins = js.loads("1 1 1 2\n" * 2, rows=1, frame="none")
    assert '"models": "one or more for each solution"' in exported(twins)
    assert '"symmetry_breaking": false, "models": "one for each board"' in exported(
        twins, keep_symmetry=True
    )
    recipe = '{"encoding": "direct", "presolve": false, '
    recipe += '"symmetry_breaking": true, "models": "one for each s'
    assert recipe in exported(fixture("framed-4x5.txt"), presolve=False, cnf_encoding="direct")


def test_no_comment_can_be_taken_for_the_header():
    puzzle = js.loads("ID,N,E,S,W\ncnf 1,p cnf 3 4,cnf5,\\cnf 7,ccnf -1\n", moves="fixed")
    text = exported(puzzle)
    assert "cnf" not in text.partition("\np cnf ")[0]
    decoded = js.decode(io.StringIO(text), io.StringIO("SAT 1 0".replace(" 1", "\n1")))
    assert js.dumps(decoded.puzzle) == js.dumps(puzzle)


@pytest.mark.parametrize(("ending", "magic"), [("gz", b"\x1f\x8b"), ("xz", b"\xfd7zXZ")])
def test_compressed_files(ending, magic, tmp_path):
    path = tmp_path / f"key.cnf.{ending}"
    assert run("export", FIXTURES / "key.txt", "-o", path).exit_code == 0
    with Solver(bootstrap_with=CNF(from_file=str(path))) as solver:
        solver.solve()
        answer = f"SAT\n{' '.join(map(str, solver.get_model()))} 0\n"
    assert path.read_bytes().startswith(magic)
    assert run("decode", path, input=answer).stdout.splitlines() == expected("key.txt")["picture"]
    path.write_bytes(path.read_bytes()[:90])
    assert run("decode", path, input=answer).exit_code == 2


@each_encoding
@pytest.mark.parametrize("name", ["garden-cards.csv", "framed-4x5.txt", None])
def test_a_proof_of_uniqueness(encoding, name, write, tmp_path):
    # No piece of the last tells the board's turns apart, so several boards must be forbidden.
    file = FIXTURES / name if name else write("twins.txt", "0 1 2 0\n0 2 1 0\n" * 2)
    flags = ["--proof", tmp_path / "p", "--cnf-encoding", encoding, "--no-presolve"]
    assert run("check", file, *flags).stdout == "unique\n"
    assert run("verify", file, tmp_path / "p.json").stdout == "valid\n"
    text = (tmp_path / "p.cnf").read_text()
    assert dratify.check_proof(dratify.parse_dimacs(text), (tmp_path / "p").read_text()).ok
    blocked = int(re.search('"blocked": ([0-9]+)', text)[1])
    with Solver(bootstrap_with=CNF(from_string=text).clauses[:-blocked]) as solver:
        assert solver.solve()


def test_no_proof_of_what_is_ambiguous(tmp_path):
    assert run("check", FIXTURES / "twin-stars.txt", "--proof", tmp_path / "p").exit_code == 4
    assert not js.prove_unique(js.solve(fixture("twin-stars.txt")), tmp_path / "p")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_solver_options_reach_the_solver():
    def conflicts(backend):
        stats = js.Stats()
        js.count(fixture("contest/cards-4.txt"), backend=backend, stats=stats, jobs=1)
        return stats.conflicts

    assert (
        conflicts("cadical") == conflicts("cadical:phase=0") != conflicts("cadical:elim=1+phase=1")
    )


def test_a_backend_that_would_ignore_the_encoding_is_refused(faulty, monkeypatch):
    monkeypatch.setattr("tests.faulty.Slow.abilities", Abilities(cnf=True))
    with pytest.raises(js.InvalidPuzzle, match="slow can't use the encoding direct"):
        js.solve(fixture("key.txt"), backend="slow", cnf_encoding="direct")
    with pytest.raises(js.InvalidPuzzle, match="there are seams, compact and direct"):
        js.solve(fixture("key.txt"), cnf_encoding="order")


@pytest.mark.parametrize(
    ("backend", "warns"), [("auto", False), ("native", True), ("glucose", False), ("race", False)]
)
def test_an_encoding_that_may_go_unused_gets_a_warning(backend, warns):
    result = run("count", FIXTURES / "key.txt", "--backend", backend, "--cnf-encoding", "direct")
    assert result.stdout.startswith("solutions: 1\n")
    assert result.stderr.count("native builds no CNF") == warns


def test_the_contract_names_the_boards_that_an_encoding_gets_wrong():
    class Lax(find_encoding("direct")):
        def clauses(self):
            return (clause for clause in super().clauses() if len(clause) != 2)

    with pytest.raises(AssertionError, match=r"(?s)wrong or repeated \[\(\d.*mates="):
        EncodingContract().test_its_models_are_the_boards_one_to_one(Lax)


def test_the_contract_refuses_a_board_that_is_no_tuple():
    class Listing(find_encoding("direct")):
        def board(self, model):
            return list(super().board(model))

    with pytest.raises(AssertionError, match=r"is read as \["):
        EncodingContract().test_its_literals_fix_a_tile_and_a_board(Listing)


@pytest.mark.parametrize("backend", ["auto", "race"])
@pytest.mark.parametrize("encoding", ["seams", "direct"])
def test_a_named_encoding_is_used_when_no_backend_is_named(backend, encoding):
    puzzle, stats = fixture("framed-4x5.txt"), js.Stats()
    board = js.solve(puzzle, backend=backend, cnf_encoding=encoding, presolve=False, stats=stats)
    assert board.backend in ("cadical", "glucose")
    assert f" {stats.clauses}\n" in exported(puzzle, presolve=False, cnf_encoding=encoding)


def test_the_library_warns_of_a_backend_that_ignores_the_encoding():
    with pytest.warns(js.JigsawWarning, match="native builds no CNF, so it ignores cnf_encoding="):
        js.solve(fixture("key.txt"), backend="native", cnf_encoding="direct")


def test_the_variables_that_an_extension_of_seams_sees_mean_what_they_say():
    instance = CompiledPuzzle(js.loads(js.generate(4, 4, 4))).whole
    encoding = Seams(instance)
    with Solver(bootstrap_with=encoding.clauses()) as solver:
        assert solver.solve()
        board, true = encoding.board(solver.get_model()), set(solver.get_model())
    for cell, side, other in instance.seams():
        shown = [colour for colour, it in encoding.seam(cell, side, other).items() if it in true]
        assert shown == [instance.colours[side][board[cell]]]
        held = [kind for kind, it in encoding.hold(cell).items() if it in true]
        assert held == [instance.kind_of[board[cell]]]
