"""The manual's examples, run as written."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jigsaw_sat.cli.main import cli
from tests.helpers import FIXTURES, ROOT, needs_kernel

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    """(language, attribute, its value, body) of each fenced block."""
    return re.findall(
        r'^```(\w+)(?: (\w+)="(.*?)")?\n(.*?)^```', page.read_text("utf-8"), re.M | re.S
    )


def with_blocks(language, slow=()):
    pages = [
        pytest.param(page, marks=[pytest.mark.slow] * (page.name in slow))
        for page in PAGES
        if any(block[0] == language for block in blocks(page))
    ]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return tmp_path


@needs_kernel
@with_blocks("console", slow=["long-searches.md", "scans.md"])
def test_commands(page, folder):
    missing = set()
    for language, attribute, name, body in blocks(page):
        if attribute == "title":
            (folder / name).write_text(body)
        for example in re.split(r"^\$ ", body, flags=re.M)[1:] if language == "console" else []:
            command, _, wanted = example.partition("\n")
            programs = re.findall("(?:^|external:)(cadical|minisat) ", command)
            if absent := [program for program in programs if not shutil.which(program)]:
                missing.update(absent)
                continue
            got = subprocess.getoutput(command.replace("uv run ", ""))
            assert doctest.OutputChecker().check_output(wanted.rstrip(), got, doctest.ELLIPSIS), (
                command,
                got,
            )
    if missing:
        pytest.skip(f"all passed but the examples that need {' and '.join(sorted(missing))}")


@with_blocks("pycon")
def test_python(page, folder):
    result = doctest.testfile(
        str(page), module_relative=False, optionflags=doctest.ELLIPSIS, encoding="utf-8"
    )
    assert (result.failed, result.attempted > 0) == (0, True)


@with_blocks("sh")
def test_commands_that_are_too_long_or_need_a_cluster_at_least_parse(page):
    lines = [line for block in blocks(page) if block[0] == "sh" for line in block[3].splitlines()]
    for line in lines:
        words = shlex.split(line.removeprefix("uv run "), comments=True)
        if words[:1] == ["jigsaw-sat"]:
            assert cli.get_command(None, words[1]).make_context(words[1], words[2:])


@each_page
def test_excerpts_and_links(page):
    for _, attribute, name, body in blocks(page):
        assert attribute != "from" or body in (page.parent / name).read_text()
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.slow
def test_the_examples_in_help(folder):
    for name in cli.list_commands(None):
        example = cli.get_command(None, name).help.partition("Example:")[2].strip()
        if shutil.which(example.split()[0]):
            assert subprocess.run(example, shell=True).returncode == (4 if name == "check" else 0)
