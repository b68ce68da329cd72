import os
import shutil
import subprocess
import sys

import pytest

from tests.helpers import FIXTURES, ROOT, expected, run, spawn


def test_a_plugin_that_fails_to_load_costs_one_warning(with_plugins):
    env = with_plugins(broken="no_such_module")
    out, err = spawn("solve", FIXTURES / "key.txt", env=env).communicate()
    assert out.splitlines() == expected("key.txt")["picture"]
    assert err.count("\n") == 1
    assert err.startswith("warning: the plugin broken failed to load: ModuleNotFoundError")
    assert "No module named 'no_such_module'" in spawn("backends", env=env).communicate()[0]


@pytest.mark.slow
def test_the_example_plugin_installs_and_keeps_the_contract(tmp_path):
    source = shutil.copytree(ROOT / "docs" / "example-plugin", tmp_path / "source")
    install = ["-m", "uv", "pip", "install", "--python", sys.executable, "--no-deps", "--target"]
    subprocess.run([sys.executable, *install, tmp_path / "site", source], check=True)
    shutil.copy(source / "test_fewest.py", tmp_path)
    shutil.copy(source / "test_clashes.py", tmp_path)
    env = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    tests = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "test_fewest.py", "test_clashes.py"],
        cwd=tmp_path,
        env=env,
        capture_output=True,
        text=True,
    )
    assert (tests.returncode, "9 passed" in tests.stdout) == (0, True), tests.stdout
    out, _ = spawn("solve", "--backend", "fewest", FIXTURES / "cat.txt", env=env).communicate()
    assert out.splitlines() == expected("cat.txt")["picture"]
    (tmp_path / "words.txt").write_text("WORDS\n0ab0 00ca bd00 c00d\n")
    flags = ["--backend", "glucose", "--cnf-encoding", "seams,clashes", "--no-presolve"]
    out, _ = spawn("compare", tmp_path / "words.txt", *flags, env=env).communicate()
    assert "solved" in next(line for line in out.splitlines() if "clashes" in line)


@pytest.mark.parametrize(
    ("backend", "words"),
    [
        (
            "cadicl",
            "there are auto, race, native, assembly, cadical, glucose, external:..., pysat:...",
        ),
        ("pysat:lingeling", "minisat22"),
        ("external", "give the solver's command"),
        ("external:no-such-solver", "not a program on the PATH"),
        ("cadical:elmi=1", "no option 'elmi'; the nearest are elim"),
        ("cadical:elim=lots", "needs a number"),
        ("glucose:phase=1", "takes no option"),
    ],
)
def test_a_mistyped_backend(backend, words):
    result = run("solve", "--backend", backend, FIXTURES / "key.txt")
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_an_outside_solver_gets_no_shell_and_may_fail(write):
    script = write("solver.py", "import sys; sys.exit(' '.join(sys.argv[1:3]))")
    result = run(
        "solve",
        "--backend",
        f"external:{sys.executable} {script} $HOME ';a,b'",
        FIXTURES / "key.txt",
    )
    assert (result.exit_code, "ended with 1: $HOME ;a,b" in result.stderr) == (1, True)


def test_an_outside_solver_that_gives_up_is_undecided(write):
    script = write("my solver.py", "print('s UNKNOWN'); raise SystemExit(15)")
    backend = f'external:{sys.executable} "{script}"'
    result = run("solve", "--backend", backend, FIXTURES / "key.txt")
    assert (result.exit_code, "gave up" in result.stderr) == (5, True)


def test_two_plugins_with_one_name_both_load(with_plugins):
    out, err = spawn("backends", env=with_plugins(native="faulty")).communicate()
    assert ("quitter" in out, "\nnative " in out, err) == (True, True, "")


@pytest.mark.parametrize(
    ("mark", "name", "words"),
    [("@hookimpl", "backend", "no hook jigsaw_sat_backend;"), ("", "backends", "@hookimpl")],
)
def test_a_hook_that_would_never_be_called_is_named(mark, name, words, with_plugins, tmp_path):
    env = with_plugins(slip="slip")
    source = f"from jigsaw_sat.plugin import hookimpl\n{mark}\ndef jigsaw_sat_{name}(): return []"
    (tmp_path / "site" / "slip.py").write_text(source)
    assert words in spawn("backends", env=env).communicate()[1]


def test_optional_hooks_and_wrappers(with_plugins, tmp_path):
    env = with_plugins(choosy="choosy")
    source = """
from jigsaw_sat.plugin import hookimpl

@hookimpl(optionalhook=True)
def jigsaw_sat_from_a_later_release(): ...

@hookimpl(wrapper=True)
def jigsaw_sat_backends():
    return [[it for it in some if it.name != "glucose"] for some in (yield)]
"""
    (tmp_path / "site" / "choosy.py").write_text(source)
    out, err = spawn("backends", env=env).communicate()
    assert ("\ncadical " in out, "\nglucose " in out, err) == (True, False, "")


def test_a_backend_that_is_not_ready_and_takes_no_option_can_be_named(faulty, monkeypatch):
    monkeypatch.setattr("tests.faulty.Slow.ready", False)
    assert run("solve", "--backend", "slow", FIXTURES / "key.txt").exit_code == 0
