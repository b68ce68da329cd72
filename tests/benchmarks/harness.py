"""Timing whole processes, and the files that the benchmarks share."""

import functools
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CORPUS = Path(os.environ.get("JIGSAW_SAT_CORPUS", HERE.parents[2] / "shared" / "public"))
OURS = Path(sys.executable).with_name("jigsaw-sat")
IMPORTS = [sys.executable, "-c", "import click, pluggy, pysat.solvers"]

_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)
# Without cached bytecode, every process would be timed compiling its imports.
_ENV = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    finished: bool
    output: str


class NoCorpus(Exception):
    pass


def public(pattern):
    if not CORPUS.is_dir():
        raise NoCorpus
    return sorted(CORPUS.glob(pattern))


def timed(command, stdin=os.devnull):
    """One run. Exit 5 means that it ran out of time; any other failure stops the benchmark."""
    with open(stdin) as source, tempfile.TemporaryFile("w+") as sink:
        watched = [sys.executable, "-S", HERE / "stopwatch.py", *map(str, command)]
        report = subprocess.run(
            watched, stdin=source, stdout=sink, stderr=subprocess.PIPE, env=_ENV, check=True
        )
        code, seconds, peak = map(float, report.stderr.split())
        if code not in (0, 5):
            sys.exit(f"exit {code:.0f} from {command}")
        sink.seek(0)
        return Timing(seconds, peak / 1e6, code == 0, sink.read(2_000_000))


def medians(repeats, *runs, pick=statistics.median_low):
    """Each (command, stdin) in turn, round after round, so that a slow spell hits them alike."""
    rounds = [[timed(*run) for run in runs] for _ in range(repeats)]
    return [pick(timings) for timings in zip(*rounds, strict=True)]


def saved(name, text):
    (SCRATCH / name).write_text(text)
    return SCRATCH / name


def planted(side, inner, rim, seed):
    command = [sys.executable, HERE / "planted.py", *map(str, (side, inner, rim, seed))]
    return saved(
        f"planted-{side}-{inner}-{rim}-{seed}", subprocess.check_output(command, text=True)
    )


@functools.cache
def rowscan():
    subprocess.run(["cc", "-O3", "-o", SCRATCH / "rowscan", HERE / "rowscan.c"], check=True)
    return SCRATCH / "rowscan"
