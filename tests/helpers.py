"""What the tests share."""

import csv
import functools
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

import jigsaw_sat as js
from jigsaw_sat.cli.main import cli
from jigsaw_sat_plugins.backends.native import HAS_KERNEL
from tests.benchmarks.planted import planted
from tests.oracle import box_case, small_case

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
CORPUS = Path(os.environ.get("JIGSAW_SAT_CORPUS", ROOT.parent / "shared" / "public"))
INPUTS = ROOT / "tests" / "inputs"
BACKENDS = ["native", "cadical", "glucose"]
COMMAND = [sys.executable, "-m", "jigsaw_sat"]

needs_corpus = pytest.mark.skipif(
    not CORPUS.is_dir(), reason="the published puzzles are absent: set JIGSAW_SAT_CORPUS"
)
needs_kernel = pytest.mark.skipif(not HAS_KERNEL, reason="no kernel was compiled")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def needs_program(name):
    return pytest.mark.skipif(not shutil.which(name), reason=f"{name} is not installed")


def published():
    """The rows of the corpus's expected.tsv."""
    if not CORPUS.is_dir():
        return []
    with open(CORPUS / "expected.tsv") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def run(*arguments, input=None):
    """The command line, in this process."""
    return CliRunner().invoke(cli, list(map(str, arguments)), input=input, catch_exceptions=False)


def run_json(*arguments, input=None):
    return json.loads(run(*arguments, "--json", input=input).stdout)


def seeds(count):
    """So many seeds, of which all but the first tenth are slow."""
    return [pytest.param(it, marks=[pytest.mark.slow] * (10 * it >= count)) for it in range(count)]


def spawn(*arguments, **options):
    """The command line, in a process of its own."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes | options)


def with_little_room(size):
    """Options for `spawn` that cap a file's size. Python would cache bytecode cut to that size."""
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    }


def fixture(name):
    return js.load(FIXTURES / name)


def expected(name):
    return json.loads((FIXTURES / name).with_suffix(".expected.json").read_text("utf-8"))


def three(counts):
    assert counts.exact
    return counts.solutions, counts.boards, counts.arrangements


def planted_text(side, inner, rim, seed=1):
    pieces = planted(side, side, inner, rim, seed)
    return f"{side} {side}\n" + "".join(" ".join(map(str, piece)) + "\n" for piece in pieces)


def hopeless_text():
    """As hard as Eternity II."""
    return planted_text(16, 17, 5)


@functools.cache
def solved_case(seed):
    """(case, its solutions, its boards, its arrangements), by brute force."""
    case = small_case(seed)
    return case, *case.answers()


@functools.cache
def solved_box(seed):
    """(puzzle, case, solutions, boards, arrangements) with spare, lost or reused pieces."""
    case, rules = box_case(seed)
    return js.loads(case.text, **rules), case, *case.answers()


def patiently(attempt, seconds, is_enough=bool):
    """`attempt(seconds)`, with a longer limit each time until a slow machine gets far enough.

    An attempt that raises Undecided has not got far enough either.
    """
    for limit in (seconds, 4 * seconds, 16 * seconds):
        with suppress(js.Undecided):
            if is_enough(result := attempt(limit)):
                return result
    return attempt(64 * seconds)


def run_briefly(*words, seconds):
    """A command under a short time limit, which is yet long enough for it to give an answer."""
    return patiently(lambda it: run(*words, "--timeout", it), seconds, lambda it: it.exit_code != 5)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def living_processes():
    """The parent of each process that is not a zombie."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
        except (OSError, ValueError):
            continue
        if state != "Z":
            parents[int(stat.parent.name)] = int(parent)
    return parents


def descendants(pid):
    parents = living_processes()
    found = [pid]
    for ancestor in found:
        found += [child for child, parent in parents.items() if parent == ancestor]
    return found[1:]


def long_count_text():
    """A count of about a second."""
    return planted_text(6, 4, 3)


# rowscan.c, which tells twins apart and leaves out turns, finds a quarter of the arrangements.
LONG_COUNT = (7143, 28572, 1828608)
