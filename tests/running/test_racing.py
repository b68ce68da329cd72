"""Races, the automatic choice, time limits, and backends that go wrong."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import jigsaw_sat as js
from tests.helpers import (
    BACKENDS,
    FIXTURES,
    LONG_COUNT,
    descendants,
    expected,
    fixture,
    hopeless_text,
    living_processes,
    long_count_text,
    needs_kernel,
    needs_linux,
    needs_program,
    patiently,
    planted_text,
    run,
    spawn,
    three,
    wait_until,
)

pytestmark = pytest.mark.usefixtures("faulty")

CAT = "\n".join(expected("cat.txt")["picture"])


def test_a_race_of_named_backends_answers_each_question():
    options = {"backend": "cadical,native,glucose"}
    assert js.solve(fixture("cat.txt"), **options).picture == CAT
    assert js.check(fixture("twin-stars.txt"), **options).status == "ambiguous"
    assert three(js.count(fixture("garden-cards.csv"), **options)) == (1, 4, 4)
    found = [js.to_text(s) for s in js.solutions(fixture("keys-and-locks.json"), **options)]
    assert len(found) == len(set(found)) == 6
    with pytest.raises(js.Impossible, match="exhausted"):
        js.solve(js.loads("0 1 1 0\n0 2 2 0\n" * 2), presolve=False, **options)


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ("crash", "crashed"),
        ("raise", "no luck"),
        ("wrong", "wrong board"),
        ("denier", "found no board"),
    ],
)
def test_a_faulty_backend_is_named_and_the_race_goes_on(bad, words, monkeypatch):
    monkeypatch.setattr("jigsaw_sat.support.tuning.OBJECTION_SECONDS", 60)
    result = run("solve", "--backend", f"{bad},slow", FIXTURES / "cat.txt")
    assert (result.exit_code, result.stdout) == (0, CAT + "\n")
    assert f"warning: the backend {bad} " in result.stderr
    assert words in result.stderr
    assert "\x1b" not in result.stderr


@pytest.mark.parametrize("bad", ["crash", "raise", "wrong"])
@pytest.mark.parametrize("command", ["solve", "count"])
def test_alone_it_is_an_error_and_no_board_is_shown(bad, command):
    result = run(command, "--backend", bad, FIXTURES / "cat.txt")
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"the backend {bad} " in result.stderr


def test_a_backend_that_runs_out_of_memory_has_met_a_limit():
    result = run("solve", "--backend", "greedy", FIXTURES / "cat.txt")
    assert (result.exit_code, "greedy ran out of memory" in result.stderr) == (2, True)
    assert run("solve", "--backend", "greedy,slow", FIXTURES / "cat.txt").stdout == CAT + "\n"


def test_a_hung_backend_can_not_hold_the_only_core():
    result = run("solve", "--backend", "hang,native", "--jobs", 1, FIXTURES / "cat.txt")
    assert (result.stdout, result.stderr) == (
        CAT + "\n",
        "native won the race; hang had no answer yet\n",
    )


@pytest.mark.slow
def test_a_verdict_that_only_waits_for_objections_is_given_when_time_is_up(monkeypatch):
    monkeypatch.setattr("jigsaw_sat.support.tuning.OBJECTION_SECONDS", 600)
    puzzle = js.loads("N E S W\n" + "0 1 1 0\n0 2 2 0\n" * 2)
    with pytest.raises(js.Impossible):
        patiently(lambda it: js.solve(puzzle, backend="native,hang", presolve=False, timeout=it), 2)


def test_an_exception_in_a_progress_callback_is_not_blamed_on_the_backend():
    with pytest.raises(ZeroDivisionError):
        js.solve(js.loads(hopeless_text()), backend="native", progress=lambda _: 1 / 0)


def test_a_backend_that_finds_one_board_never_calls_it_unique():
    assert js.solve(fixture("cat.txt"), backend="single").picture == CAT
    with pytest.raises(js.Undecided, match="can't look for another"):
        js.check(fixture("cat.txt"), backend="single")


@pytest.mark.parametrize("backend", [*BACKENDS, "auto", "native,cadical", "native:python", "hang"])
def test_the_time_limit_gives_undecided(backend):
    with pytest.raises(js.Undecided, match="time limit"):
        js.check(js.loads(hopeless_text()), backend=backend, timeout=0.5)


def test_the_time_limit_holds_before_the_search():
    with pytest.raises(js.Undecided):
        js.solve(fixture("bent-key.txt"), timeout=0)
    with spawn("count", "--timeout", 0.1, stdin=subprocess.PIPE) as stalled:
        assert stalled.wait(60) == 5
        assert stalled.stdout.readline() == "solutions: at least 0\n"


def test_an_easy_puzzle_starts_no_process_and_builds_no_cnf():
    code = f"""if True:
        import sys, jigsaw_sat as js
        sys.addaudithook(lambda name, _: name in ("subprocess.Popen", "os.fork") and print(name))
        puzzle, stats = js.load({str(FIXTURES / "cat.txt")!r}), js.Stats()
        js.solve(puzzle, timeout=60, stats=stats)
        js.count(puzzle, jobs=2, stats=stats)
        print(stats.clauses, {{"pysat", "rich", "click"}} & set(sys.modules))
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "0 set()\n"


@needs_kernel
def test_a_count_within_reach_keeps_the_only_core_to_itself(monkeypatch):
    monkeypatch.setattr("jigsaw_sat.support.tuning.SHORT_SECONDS", 0)
    monkeypatch.setattr("jigsaw_sat.support.tuning.TRIAL_SECONDS", 60)
    monkeypatch.setattr("jigsaw_sat.running.race.results", lambda *_: pytest.fail("it raced"))
    assert three(js.count(js.loads(long_count_text()), jobs=1)) == LONG_COUNT


@needs_kernel
@pytest.mark.slow
def test_auto_takes_what_only_one_kind_of_backend_can():
    banner = (Path(__file__).parents[1] / "benchmarks" / "banner.txt").read_text()
    assert js.solve(js.loads(js.cut(banner, 4, unique=False)), timeout=200).columns == 16
    assert js.solve(fixture("contest/clues-14.txt"), timeout=200, jobs=1).rows == 14
    assert js.solve(js.loads(planted_text(16, 32, 8)), timeout=200).backend == "native"


def test_it_works_from_a_thread_that_ends_while_the_search_goes_on():
    found = js.solutions(js.loads("1 2 1 2\n1 1 2 2\n1 1 1 2\n" * 3), backend="native,cadical")
    thread = threading.Thread(target=next, args=[found])
    thread.start()
    thread.join()
    assert all(next(found) for _ in range(200))
    found.close()


def test_it_works_under_spawn_and_from_a_script_with_no_main_guard(write):
    solving = f"js.solve(js.load({str(FIXTURES / 'cat.txt')!r}), backend='race').rows"
    unguarded = write("unguarded.py", f"import jigsaw_sat as js\nprint({solving})")
    pooled = write(
        "pooled.py",
        f"import multiprocessing, jigsaw_sat as js\ndef work(): return {solving}\n"
        "if __name__ == '__main__':\n"
        "    print(multiprocessing.get_context('spawn').Pool(1).apply(work))",
    )
    for script in (unguarded, pooled):
        assert subprocess.check_output([sys.executable, script], text=True) == "3\n"


@needs_linux
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
@pytest.mark.parametrize(
    ("arguments", "children"),
    [
        (["solve", "--backend", "hang,native,glucose", "--jobs", 1], 6),
        (["count", "--backend", "native", "--jobs", 2], 4),
        pytest.param(["solve", "--backend", "external:cadical"], 3, marks=needs_program("cadical")),
    ],
)
@pytest.mark.slow
def test_no_child_outlives_its_parent(arguments, children, ending, write, with_plugins, tmp_path):
    """Each worker comes with a shell, which removes its temporary folder after a kill."""
    file = write("hard.txt", planted_text(10, 10, 4))
    env = with_plugins(faulty="faulty") | {"TMPDIR": str(tmp_path)}
    with spawn(*arguments, file, env=env) as parent:
        wait_until(lambda: len(descendants(parent.pid)) >= children)
        family = descendants(parent.pid)
        parent.send_signal(ending)
        _, errors = parent.communicate(timeout=60)
    wait_until(lambda: not living_processes().keys() & family)
    assert not list(tmp_path.glob("jigsaw-sat-*"))
    if ending != signal.SIGKILL:
        assert (parent.returncode, errors.splitlines()[1:]) == (130, ["interrupted"])


@pytest.mark.parametrize("backend", BACKENDS)
def test_ctrl_c_in_this_process_leaves_the_library_usable(backend):
    def interrupt(progress):
        if progress.running and (stats.conflicts or stats.placements):
            threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGINT]).start()
            progress_seen.append(progress)

    stats, progress_seen = js.Stats(), []
    with pytest.raises(KeyboardInterrupt):
        js.solve(
            js.loads(planted_text(10, 11, 4)),
            backend=backend,
            stats=stats,
            progress=lambda p: progress_seen or interrupt(p),
        )
    assert progress_seen[0].running == (backend,)
    assert js.solve(fixture("cat.txt"), backend=backend).picture == CAT


@pytest.mark.parametrize("leader", ["Quitter", "Incomplete", "Raise"])
def test_auto_goes_on_without_a_leader_that_gives_up(leader, monkeypatch):
    monkeypatch.setattr(f"tests.faulty.{leader}.priority", 99)
    with pytest.warns(js.JigsawWarning, match="the others go on without it"):
        assert js.solve(fixture("cat.txt")).picture == CAT


@pytest.mark.parametrize("command", ["solve", "check", "count"])
def test_an_incomplete_backend_never_says_impossible(command):
    result = run(command, "--backend", "incomplete", FIXTURES / "cat.txt")
    assert (result.exit_code, "can't rule one out" in result.stderr) == (5, True)
