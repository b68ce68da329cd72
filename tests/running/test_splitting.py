"""Split searches and their checkpoints."""

import random
import signal
import sqlite3
import time
from contextlib import closing

import pytest

import jigsaw_sat as js
from jigsaw_sat.compiler.arrangements import Arrangements
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.extension.registry import find_backend
from jigsaw_sat.plugin import Run
from jigsaw_sat.questions.count import Counting, Tally
from jigsaw_sat.running import split
from jigsaw_sat.running.checkpoint import Checkpoint
from jigsaw_sat.running.cubes import Divider
from jigsaw_sat.running.job import Job
from jigsaw_sat.running.workers.services import CubeRequest, CubeService
from jigsaw_sat.support import tuning
from jigsaw_sat_plugins.backends.native import reference
from tests.helpers import (
    BACKENDS,
    FIXTURES,
    LONG_COUNT,
    fixture,
    long_count_text,
    needs_kernel,
    planted_text,
    run,
    run_json,
    seeds,
    solved_case,
    spawn,
    three,
    wait_until,
    with_little_room,
)


def finished_parts(path):
    """Read from a copy, since the search holds the lock."""
    return path.read_bytes().count(b"], []]") if path.exists() else 0


@pytest.mark.parametrize("seed", seeds(100))
def test_the_cubes_have_each_board_once_on_any_backend(seed):
    case, solutions, boards, _ = solved_case(seed)
    rng, compiled = random.Random(seed), CompiledPuzzle(js.loads(case.text))
    instance = compiled.symmetry.broken(compiled.whole)
    order = rng.sample(range(instance.cells), instance.cells)
    divider = Divider(instance, order)
    cubes = [p for cube in divider.divide((), 3) for p in divider.divide(cube, rng.randint(1, 4))]
    for board in reference.boards(instance, Run()):
        assert sum(cube == tuple(board[c] for c in order[: len(cube)]) for cube in cubes) == 1
    task = Counting(instance, compiled.symmetry, Arrangements(compiled.catalogue))
    for name in [*BACKENDS, "native:python"]:
        job = Job(find_backend(name), task, Run())
        service = CubeService(job, order)
        total = Tally()
        for cube in cubes:
            total = total.plus(service.search(CubeRequest(cube), lambda: False).results[0])
        assert total[:2] == (len(solutions), len(boards))


@pytest.mark.parametrize("backend", [*BACKENDS, "native:python"])
def test_each_question_with_a_checkpoint(backend, tmp_path):
    text = js.generate(3, 4, 2, seed=3)
    whole = three(js.count(js.loads(text), jobs=1))
    for _ in range(2):  # the second time, it only reads the answers
        options = {"backend": backend, "jobs": 2}
        assert three(js.count(js.loads(text), checkpoint=tmp_path / "a", **options)) == whole
        verdict = js.check(fixture("framed-4x5.txt"), checkpoint=tmp_path / "b", **options)
        assert verdict.status == "unique"
    assert js.check(js.loads(text), checkpoint=tmp_path / "c", **options).status == "ambiguous"
    again = js.solve(fixture("framed-4x5.txt"), checkpoint=tmp_path / "b")
    assert js.to_text(again) == js.to_text(verdict.solutions[0])


def test_a_limit_leaves_no_cube_half_counted(tmp_path):
    puzzle, options = js.loads(js.generate(4, 4, 2, seed=3)), {"checkpoint": tmp_path / "a"}
    limited = js.count(puzzle, limit=3, **options)
    assert (limited.solutions, limited.exact) == (3, False)
    assert three(js.count(puzzle, **options)) == three(js.count(puzzle, jobs=1))


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_cube_that_overruns_is_divided_again(backend, monkeypatch, tmp_path):
    puzzle = js.loads(js.generate(4, 4, 3, seed=3))
    whole = three(js.count(puzzle, jobs=1))
    monkeypatch.setattr(tuning, "FEWEST_CUBES_PER_WORKER", 2)
    monkeypatch.setattr(
        split._Split, "_seconds_for", lambda _, cube: -1 if len(cube.prefix) < 4 else 99
    )
    assert three(js.count(puzzle, backend=backend, jobs=2, checkpoint=tmp_path / "a")) == whole


@needs_kernel
def test_a_long_count_splits_itself_and_reports_its_share(monkeypatch):
    for name in ("SHORT_SECONDS", "PROGRESS_SECONDS", "STATUS_SECONDS"):
        monkeypatch.setattr(f"jigsaw_sat.support.tuning.{name}", 0)
    reports = []
    assert (
        three(js.count(js.loads(long_count_text()), jobs=2, progress=reports.append)) == LONG_COUNT
    )
    shares = [r.share for r in reports if r.running == ("native x2",) and r.remaining is not None]
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] <= 1
    assert reports[-1].running == ("native x2",)


@needs_kernel
def test_a_count_on_one_core_shows_its_share_too():
    class Seen(Exception):
        pass

    def watch(report):
        if report.share is not None:
            assert report.running == ("native",)
            assert 0 < report.share < 1
            assert report.remaining > 0
            raise Seen

    with pytest.raises(Seen):
        js.count(js.loads(planted_text(7, 6, 4)), backend="native", jobs=1, progress=watch)


@needs_kernel
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_kills_at_random_moments_lose_nothing_and_count_nothing_twice(seed, write, tmp_path):
    rng, path = random.Random(seed), tmp_path / "count.db"
    command = ["count", write("long.txt", long_count_text()), "--checkpoint", path]
    for _ in range(5):
        before = finished_parts(path)
        with spawn(*command, "--jobs", rng.randint(1, 3)) as process:
            if rng.random() < 0.7:
                wait_until(lambda n=before: finished_parts(path) > n or process.poll() is not None)
            time.sleep(rng.random() * 0.08)
            process.send_signal(rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
    assert finished_parts(path)
    found = run_json(*command)
    assert (found["solutions"], found["boards"], found["arrangements"]) == LONG_COUNT


def test_a_full_disk_is_an_error_and_the_search_carries_on(write, tmp_path):
    file = write("puzzle.txt", js.generate(5, 5, 4, seed=3))
    command = ["count", file, "--checkpoint", tmp_path / "count.db", "--jobs", 2]
    with spawn(*command, **with_little_room(20_000)) as process:
        out, errors = process.communicate()
    assert (process.returncode, out) == (1, "")
    assert "an I/O error; see to the disk, and the same command carries on" in errors
    assert run(*command).stdout == run("count", file).stdout


def execute(statement):
    def change(path):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)

    return change


@pytest.mark.parametrize(
    ("damage", "arguments", "words"),
    [
        (None, ["count", "--moves", "flip"], "belongs to another puzzle"),
        (None, ["check"], "belongs to a count"),
        (lambda path: path.write_text("my notes"), ["count"], "not a checkpoint"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), ["count"], "damaged"),
        (
            lambda path: path.write_bytes(path.read_bytes().replace(b"[1, 2, 2]", b"[7, 2, 2]")),
            ["count"],
            "damaged",
        ),
        (
            execute("DELETE FROM parts WHERE rowid = (SELECT max(rowid) FROM parts)"),
            ["count"],
            "missing",
        ),
        (execute("DROP TABLE search"), ["count"], "damaged"),
        (execute("PRAGMA user_version = 3"), ["count"], "format version 3"),
    ],
)
def test_a_checkpoint_that_will_not_do_is_refused_and_left_alone(
    damage, arguments, words, tmp_path
):
    path, file = tmp_path / "count.db", FIXTURES / "framed-4x5.txt"
    assert run("count", file, "--checkpoint", path, "--jobs", 1).exit_code == 0
    if damage:
        damage(path)
    before = path.read_bytes()
    result = run(*arguments, file, "--checkpoint", path)
    assert (result.exit_code, words in result.stderr) == (2, True)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_checkpoint_in_use_is_refused(tmp_path):
    with closing(Checkpoint(tmp_path / "count.db", fixture("cat.txt"), "count")):
        with pytest.raises(js.InvalidPuzzle, match="in use by another run"):
            js.count(fixture("cat.txt"), checkpoint=tmp_path / "count.db")
        with spawn("count", FIXTURES / "cat.txt", "--checkpoint", tmp_path / "count.db") as second:
            assert "in use by another run" in second.stderr.read()
        assert second.returncode == 2
