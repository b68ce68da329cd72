"""A real dask scheduler and workers, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

import jigsaw_sat as js
from jigsaw_sat.running.workers import cluster as cluster_module
from jigsaw_sat.support import tuning
from tests.helpers import (
    FIXTURES,
    LONG_COUNT,
    fixture,
    long_count_text,
    needs_kernel,
    needs_linux,
    patiently,
    planted_text,
    run,
    spawn,
    three,
    wait_until,
)

distributed = pytest.importorskip("distributed")

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cluster")]


@contextmanager
def dask(*arguments):
    command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1"]
    command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def started(folder, count):
    """(address, the workers' processes, the scheduler's)."""
    file = folder / "scheduler.json"
    with ExitStack() as stack:
        scheduler = stack.enter_context(dask("scheduler", "--port", 0, "--scheduler-file", file))
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        options = ["--nthreads", 1, "--no-nanny", "--local-directory", folder]
        workers = [stack.enter_context(dask("worker", address, *options)) for _ in range(count)]
        with distributed.Client(address) as client:
            client.wait_for_workers(count, timeout=120)
        yield address, workers, scheduler


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with started(tmp_path_factory.mktemp("dask"), 2) as running:
        yield running


@pytest.mark.parametrize("backend", ["native", "cadical"])
def test_each_question(cluster, backend):
    options = {"cluster": cluster[0], "backend": backend}
    assert three(js.count(fixture("garden-cards.csv"), **options)) == (1, 4, 4)
    assert js.check(fixture("twin-stars.txt"), **options).status == "ambiguous"
    assert js.solve(fixture("framed-4x5.txt"), **options).rows == 4


@needs_kernel
@pytest.mark.slow
def test_the_best_board(cluster):
    puzzle = js.loads(planted_text(8, 11, 4).replace(" 5 ", " 6 ", 1))
    found = patiently(
        lambda it: js.best(puzzle, cluster=cluster[0], timeout=it), 3, lambda it: it.backend
    )
    assert found.backend == "native" and found.matched > 100


def test_a_worker_with_another_version(cluster, monkeypatch):
    monkeypatch.setattr(cluster_module, "VERSION", "0.0.1")
    with pytest.raises(js.BackendError, match=r"the worker tcp://127.* the search needs 0\.0\.1"):
        js.count(fixture("cat.txt"), cluster=cluster[0])


def test_a_worker_without_the_backend(cluster, faulty):
    with pytest.raises(js.BackendError, match=r"the worker .* there is no backend 'slow'"):
        js.count(fixture("cat.txt"), cluster=cluster[0], backend="slow")


@needs_kernel
def test_a_worker_killed_in_mid_count(cluster):
    address, workers, _ = cluster
    killed_at = []

    def kill_one(progress):
        if progress.share and not killed_at:
            killed_at.append(progress.share)
            os.kill(workers[0].pid, 9)

    counts = js.count(js.loads(long_count_text()), cluster=address, progress=kill_one)
    assert three(counts) == LONG_COUNT
    assert killed_at[0] < 0.9


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(tuning, "CLUSTER_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:  # bound, so that it is nobody else's, but not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        result = run("count", FIXTURES / "cat.txt", "--cluster", address)
    assert (result.exit_code, f"no dask scheduler answers at {address}" in result.stderr) == (
        2,
        True,
    )


@pytest.mark.slow
def test_a_lost_scheduler_is_named_in_one_line(write, tmp_path):
    file, checkpoint = write("hard.txt", planted_text(8, 7, 4)), tmp_path / "count.db"
    with (
        started(tmp_path, 1) as (address, _, scheduler),
        spawn("count", file, "--cluster", address, "--checkpoint", checkpoint) as search,
    ):
        wait_until(lambda: checkpoint.exists() and checkpoint.stat().st_size > 50_000)
        scheduler.kill()
        _, errors = search.communicate(timeout=60)
    [line] = errors.splitlines()[1:]
    assert (search.returncode, f"the dask scheduler at {address} was lost" in line) == (1, True)


@needs_linux
@pytest.mark.parametrize("when", ["during", "before"])
@pytest.mark.slow
def test_the_time_limit_holds_when_the_scheduler_stalls(cluster, when):
    address, _, scheduler = cluster

    def stall(progress):
        if when == "before" or (progress.running[-1:] and " x" in progress.running[0]):
            scheduler.send_signal(signal.SIGSTOP)

    try:
        counts = js.count(
            js.loads(planted_text(8, 7, 4)), cluster=address, timeout=2, progress=stall
        )
        assert (counts.exact, "time limit" in counts.reason) == (False, True)
    finally:
        scheduler.send_signal(signal.SIGCONT)
