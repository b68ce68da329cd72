"""Other people's puzzles, against their published or independently recounted answers."""

import math
import re

import pytest

import jigsaw_sat as js
from tests.helpers import BACKENDS, CORPUS, needs_corpus, needs_kernel, published, run, run_json

pytestmark = [pytest.mark.slow, needs_corpus]

ROWS = [row for row in published() if not row["file"].startswith("bricks")]
TOO_LONG = ("08x08", "clue1")  # the benchmarks count clue 1


def rows(condition):
    return pytest.mark.parametrize(
        "row", list(filter(condition, ROWS)), ids=lambda row: row["file"]
    )


def arguments(row):
    return [CORPUS / row["file"], *row["flags"].split()]


def assert_counts(row, *more):
    found = run_json("count", *arguments(row), *more)
    assert found["exact"]
    for name in ("solutions", "boards", "arrangements"):
        assert not row[name] or found[name] == int(row[name])


@rows(lambda row: True)
def test_it_loads_with_just_its_flags(row):
    assert js.loads(run("convert", *arguments(row)).stdout).pieces


@pytest.mark.parametrize("backend", [*BACKENDS, "native:python"])
@rows(lambda row: row["file"].startswith("picture"))
def test_picture(row, backend):
    file = CORPUS / row["file"]
    picture = file.with_suffix(".out").read_text()
    assert run("solve", "--backend", backend, input=file.read_bytes()).stdout == picture
    assert run("check", "--backend", backend, file).stdout == "unique\n"


@pytest.mark.parametrize("backend", ["cadical", "glucose"])
@rows(lambda row: row["file"].startswith("picture"))
def test_picture_without_presolve(row, backend):
    file = CORPUS / row["file"]
    result = run("solve", "--no-presolve", "--backend", backend, file)
    assert result.stdout == file.with_suffix(".out").read_text()


@pytest.mark.parametrize("backend", BACKENDS)
@rows(lambda row: row["file"].startswith("tiles"))
def test_tiles(row, backend):
    found = run_json("solve", "--backend", backend, *arguments(row))
    corners = [int(found["board"][r][c]["name"]) for r in (0, -1) for c in (0, -1)]
    assert math.prod(corners) == int(re.search("[0-9]+", row["other"])[0])
    assert len(found["picture"]) == len(found["picture"][0]) == 8 * found["rows"]


@needs_kernel
@rows(lambda row: row["solutions"] and not any(name in row["file"] for name in TOO_LONG))
def test_counts(row):
    assert_counts(row)


@pytest.mark.parametrize("backend", ["cadical", "glucose"])
@rows(lambda row: re.search("cards|0[345]x03|04x04|eternity_(triv|A)|tetravex/(5|p)", row["file"]))
def test_small_counts_by_sat(row, backend):
    assert_counts(row, "--backend", backend, "--jobs", 1)


@needs_kernel
@rows(lambda row: re.search("heule|clue2|eternity_[BC]|tetravex/8x8", row["file"]))
def test_hard_boards(row):
    assert run_json("solve", "--timeout", 200, *arguments(row))["status"] == "solved"


@needs_kernel
def test_an_edge_order_that_only_the_ring_shows():
    result = run("solve", CORPUS / "lists/course/eternity_B.txt")
    assert (result.exit_code, "edge order nswe" in result.stderr) == (0, True)


@needs_kernel
@pytest.mark.parametrize(("size", "solutions"), [("06x06", 65), ("07x06", 7), ("07x07", 6297)])
def test_the_estimate_holds_the_exact_count(size, solutions):
    found = js.estimate(js.load(CORPUS / f"lists/owen/pieces_{size}.txt"), seconds=0)
    assert found.solutions.low <= solutions <= found.solutions.high


def test_bricks():
    sample = CORPUS / "bricks" / "sample.in"
    assert run("bricks", sample).stdout == sample.with_suffix(".out").read_text()
