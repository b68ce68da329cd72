"""The round trip through real outside solvers, and proofs through an outside checker."""

import gzip
import io
import re
import subprocess
import sys

import dratify
import pytest
from pysat.formula import WCNF

import jigsaw_sat as js
from tests.helpers import FIXTURES, expected, needs_program, planted_text, run

SOLVERS = {
    "cadical": "cadical --strict -q {cnf} > {model}",
    "minisat": "minisat {cnf} {model}",
    "z3": "z3 {cnf} > {model}; exit 10",
    "cryptominisat5": "cryptominisat5 {cnf} > {model}",
}
each_solver = pytest.mark.parametrize(
    "solver", [pytest.param(s, marks=needs_program(s)) for s in SOLVERS]
)


def solve_outside(solver, puzzle, tmp_path, *flags):
    cnf, model = tmp_path / "puzzle.cnf", tmp_path / "model"
    assert run("export", puzzle, "-o", cnf, *flags).exit_code == 0
    command = SOLVERS[solver].format(cnf=cnf.name, model=model.name)
    assert subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True).returncode in (
        10,
        20,
    )
    return cnf, model


@each_solver
@pytest.mark.parametrize("flags", [[], ["--no-presolve"]])
@pytest.mark.parametrize("name", ["cat.txt", "cafe.txt", "meadow.txt"])
def test_round_trip(solver, name, flags, tmp_path):
    cnf, model = solve_outside(solver, FIXTURES / name, tmp_path, *flags)
    assert run("decode", cnf, model).stdout.splitlines() == expected(name)["picture"]


@each_solver
def test_an_impossible_puzzle(solver, tmp_path):
    assert run("decode", *solve_outside(solver, FIXTURES / "bent-key.txt", tmp_path)).exit_code == 3


@each_solver
@pytest.mark.parametrize("name", ["garden-cards.csv", "twin-stars.txt", "keys-and-locks.json"])
def test_the_external_backend_counts(solver, name):
    counts = js.count(js.load(FIXTURES / name), backend=f"external:{solver}", jobs=1)
    assert counts.boards == expected(name)["boards"]


def test_the_file_is_strict_dimacs_whatever_the_labels():
    text = run("export", input='"a\x1b0",é,p cnf,c ind 1\n').stdout
    comments, _, formula = text.partition("\np cnf ")
    assert text.isascii()
    assert all(
        re.fullmatch("c (t|jigsaw-sat|recipe|puzzle|piece|place) [ -~]+", line)
        for line in comments.split("\n")
    )
    header, show, *clauses = formula.splitlines()
    assert show.startswith("c p show 1 ")
    variables, count = map(int, header.split())
    assert len(clauses) == count
    assert all(re.fullmatch("(-?[1-9][0-9]* )+0", clause) for clause in clauses)
    assert max(abs(int(word)) for clause in clauses for word in clause.split()) <= variables


@needs_program("minisat")
@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        (lambda model: model.replace("\n", "\r\n").encode("utf-16"), 0, "#######"),
        (lambda model: model.replace("SAT\n", "c hello\ns SATISFIABLE\nv "), 0, "#######"),
        (
            lambda model: model.replace("\n-1 ", "\n+ ").replace("\n1 ", "\n-1 ").replace("+", "1"),
            2,
            "does not satisfy the clause on line",
        ),
        (lambda model: "SAT\n0\n", 2, "does not satisfy"),
        (lambda model: model.removeprefix("SAT\n"), 0, "#######"),  # as Glucose writes it
        (lambda model: model[:30], 2, "cut short"),
        (lambda model: model.replace(" 0\n", " 1 -1 0\n"), 2, "both true and false"),
        (lambda model: model.replace(" 0\n", " 99999 0\n"), 2, "has variable 99999"),
        (lambda model: "SATISFIABLE\n", 2, "printed no model"),
        (lambda model: "s SATISFIABLE\nv 1 x 0\n", 2, "line 2"),
        (lambda model: "", 2, "not a solver's answer"),
        (lambda model: "INDET\n", 5, "undecided"),
        (lambda model: "s UNKNOWN\n", 5, "undecided"),
    ],
)
def test_answers_good_and_bad(change, code, words, tmp_path):
    cnf, model = solve_outside("minisat", FIXTURES / "key.txt", tmp_path, "--no-presolve")
    result = run("decode", cnf, input=change(model.read_text()))
    assert (result.exit_code, words in result.output) == (code, True)


@needs_program("minisat")
@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        (lambda cnf: cnf.replace("\n", "\r\n").encode("utf-16"), 0, "#######"),
        (lambda cnf: cnf[: cnf.rindex("\n", 0, -1)], 2, "cut short"),
        (lambda cnf: cnf[cnf.index("p cnf") :], 2, "only `export` writes one"),
        (lambda cnf: cnf.replace("sat export 2", "sat export 3"), 2, "format version 3"),
        (lambda cnf: re.sub("c place .*\n", "", cnf), 2, "has been altered"),
    ],
)
def test_formulas_good_and_bad(change, code, words, tmp_path):
    cnf, model = solve_outside("minisat", FIXTURES / "key.txt", tmp_path)
    result = run("decode", "-", model, input=change(cnf.read_text()))
    assert (result.exit_code, words in result.output) == (code, True)


@pytest.mark.parametrize("backend", ["cadical", "glucose", "auto"])
@pytest.mark.parametrize("name", ["mistyped.txt", "bent-key.txt", None])
def test_an_outside_checker_accepts_the_proof(backend, name, write, tmp_path):
    proof = tmp_path / "proof.drat"
    cards = (
        "fit: opposite\n" + "1 2 -1 3\n1 -2 3 3\n2 2 -3 1\n" * 2 + "1 1 1 2\n3 3 2 2\n-1 2 3 1\n"
    )
    file = FIXTURES / name if name else write("cards.txt", cards)
    assert run("solve", file, "--proof", proof, "--backend", backend).exit_code == 3
    formula = dratify.parse_dimacs((tmp_path / "proof.drat.cnf").read_text())
    assert dratify.check_proof(formula, proof.read_text()).ok
    if not name:  # this one takes more than unit propagation
        assert not dratify.check_proof(formula, "0\n").ok


def test_no_proof_of_what_is_possible_or_from_a_backend_that_has_none(tmp_path):
    result = run("solve", FIXTURES / "key.txt", "--proof", tmp_path / "p")
    assert (result.exit_code, list(tmp_path.iterdir())) == (0, [])
    result = run(
        "solve", FIXTURES / "bent-key.txt", "--proof", tmp_path / "p", "--backend", "native"
    )
    assert (result.exit_code, "cadical and glucose can" in result.stderr) == (2, True)


@pytest.mark.parametrize("command", [["export"], ["solve", "--backend", "cadical"]])
def test_a_cnf_too_large_is_refused_with_its_size_and_a_way_out(command):
    result = run(*command, input=planted_text(60, 60, 20))
    assert (result.exit_code, result.stdout) == (2, "")
    assert re.search("about [0-9,]+ clauses .* --backend native", result.stderr)


def test_a_large_export_has_one_line_of_shown_variables():
    text = run("export", "--no-presolve", input=planted_text(9, 14, 5)).stdout
    [shown] = re.findall("(?m)^c p show (.*) 0$", text)
    assert len(shown.split()) == text.count("\nc place ") > 5000


def test_a_proof_is_compressed_by_its_name(tmp_path):
    assert js.prove(js.load(FIXTURES / "bent-key.txt"), tmp_path / "proof.gz")
    formula = dratify.parse_dimacs((tmp_path / "proof.gz.cnf").read_text())
    assert dratify.check_proof(
        formula, gzip.decompress((tmp_path / "proof.gz").read_bytes()).decode()
    ).ok


@pytest.mark.parametrize(("name", "code"), [("key.txt", 0), ("bent-key.txt", 3)])
def test_glucose_gets_a_result_file_unasked(name, code, write):
    """This stands in for the program: the verdict goes to stdout, and bare literals to the file."""
    script = write(
        "glucose",
        f"""#!{sys.executable}
import sys
from pysat.formula import CNF
from pysat.solvers import Glucose4
solver = Glucose4(bootstrap_with=CNF(from_file=sys.argv[1]))
print("s SATISFIABLE" if (found := solver.solve()) else "s UNSATISFIABLE")
print(*([*solver.get_model(), 0] if found else ["UNSAT"]), file=open(sys.argv[2], "w"))
""",
    )
    script.chmod(0o755)
    assert run("solve", FIXTURES / name, "--backend", f"external:{script}").exit_code == code


def test_rc2_with_and_without_its_model(tmp_path):
    run("export", FIXTURES / "mistyped.txt", "--wcnf", "-o", wcnf := tmp_path / "best.wcnf")

    def decoded(verbosity):
        command = [sys.executable, "-m", "pysat.examples.rc2", verbosity, wcnf]
        return run("decode", wcnf, input=subprocess.check_output(command)).output

    assert "printed no model" in decoded("-v")
    assert "23 of 24 seams match, which is proved best" in decoded("-vv")


@needs_program("clasp")
def test_clasp_prints_each_better_model(tmp_path):
    run("export", FIXTURES / "mistyped.txt", "--wcnf", "-o", wcnf := tmp_path / "best.wcnf")
    older = io.StringIO()  # clasp reads only the form that has a `p` line
    WCNF(from_file=wcnf).to_fp(older, format="legacy")
    answer = subprocess.run("clasp", input=older.getvalue(), capture_output=True, text=True).stdout
    assert answer.count("\no ") > 1
    assert "23 of 24 seams match, which is proved" in run("decode", wcnf, input=answer).stdout
