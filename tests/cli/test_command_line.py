import json
import os
import pty
import re
import resource
import shlex
import shutil
import signal
import subprocess

import pytest

import jigsaw_sat as js
from jigsaw_sat.cli.main import cli
from jigsaw_sat.plugin import hookimpl, plugin_manager
from tests.faulty import Flaky
from tests.helpers import (
    COMMAND,
    FIXTURES,
    hopeless_text,
    needs_linux,
    patiently,
    planted_text,
    run,
    run_json,
    spawn,
    with_little_room,
)

MANY = "1 2 1 2\n1 1 2 2\n1 1 1 2\n2 2 2 1\n" * 4


@pytest.mark.parametrize(
    ("command", "name", "code", "status"),
    [
        ("solve", "cat.txt", 0, "solved"),
        ("solve", "twin-stars.txt", 0, "solved"),
        ("solve", "bent-key.txt", 3, "impossible"),
        ("check", "cat.txt", 0, "unique"),
        ("check", "twin-stars.txt", 4, "ambiguous"),
        ("check", "bent-key.txt", 3, "impossible"),
        ("count", "twin-stars.txt", 0, "counted"),
        ("count", "bent-key.txt", 3, "impossible"),
    ],
)
def test_exit_codes_and_statuses(command, name, code, status):
    assert run(command, FIXTURES / name).exit_code == code
    result = run(command, FIXTURES / name, "--json")
    assert (result.exit_code, json.loads(result.stdout)["status"]) == (code, status)
    result = run(command, FIXTURES / name, "--json", "--timeout", 0)
    assert (result.exit_code, json.loads(result.stdout)["status"]) == (5, "undecided")


def test_all_streams_each_solution():
    file = FIXTURES / "twin-stars.txt"
    pictures = run("solve", "--all", file).stdout.strip().split("\n\n")
    found = run_json("solve", "--all", file)
    assert len(set(pictures)) == found["solutions"] == 2
    assert {"\n".join(solution["picture"]) for solution in found["all"]} == set(pictures)
    assert run("solve", "--all", FIXTURES / "bent-key.txt").exit_code == 3
    cut_off = patiently(
        lambda it: run_json("solve", "--all", "--timeout", it, input=MANY),
        1,
        lambda it: "all" in it,
    )
    assert (cut_off["status"], cut_off["exact"]) == ("undecided", False)


def test_suggested_pins_can_be_pasted_back():
    file = FIXTURES / "twin-stars.txt"
    output = run("check", "--map", "--suggest-pins", file).stdout
    assert "\n. . . . .\n. ? . ? .\n. . . . .\n" in output
    assert run("check", file, *output.rpartition(": ")[2].split()).stdout == "unique\n"


@pytest.mark.parametrize("command", cli.list_commands(None))
def test_help_has_an_example(command):
    assert f"jigsaw-sat {command}" in run(command, "--help").stdout.partition("Example:")[2]


@pytest.mark.parametrize(
    ("typed", "offered"), [("so", "solve"), ("br", "bricks"), ("solve --backend ca", "cadical")]
)
def test_shell_completion(typed, offered):
    asking = {"COMP_WORDS": f"jigsaw-sat {typed}", "COMP_CWORD": str(len(typed.split()))}
    env = os.environ | asking | {"_JIGSAW_SAT_COMPLETE": "bash_complete"}
    assert subprocess.check_output(COMMAND, env=env, text=True) == f"plain,{offered}\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["export", "in", "-o", "in"],
        ["export", "in", "-o", "link"],
        ["convert", "in", "-o", "./in"],
        ["solve", "in", "--image", "in"],
        ["solve", "in.cnf", "--proof", "in"],
        ["check", "in", "--image", "x", "--proof", "x"],
        ["count", "in", "--checkpoint", "in"],
        ["count", "in", "--checkpoint", "-"],
        ["solve", "in", "--image", "out.png"],
        ["cut", "in", "-o", "in"],
        ["compare", "in", "--csv", "in"],
        ["export", "in", "-o", "no/such/folder"],
    ],
)
def test_no_output_overwrites_an_input(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("in", "in.cnf"):
        shutil.copy(FIXTURES / "key.txt", name)
    os.symlink("in", "link")
    assert run(*arguments).exit_code == 2
    assert {file.read_bytes() for file in tmp_path.iterdir()} == {
        (FIXTURES / "key.txt").read_bytes()
    }


def test_nor_the_file_behind_standard_input(write):
    file = write("in", (FIXTURES / "key.txt").read_text())
    with open(file) as stdin, spawn("export", "-o", file, stdin=stdin) as process:
        assert "as it is an input" in process.stderr.read()


def test_a_file_that_can_not_be_finished_leaves_the_old_one(write, tmp_path):
    old = write("out.cnf", "old")
    with spawn("export", FIXTURES / "cat.txt", "-o", old, **with_little_room(1000)) as process:
        assert process.stderr.read() == f"error: can't write {old}: File too large\n"
    assert (process.returncode, old.read_text(), list(tmp_path.iterdir())) == (1, "old", [old])


@needs_linux
def test_a_full_disk_under_stdout():
    with (
        open("/dev/full", "w") as full,
        spawn("solve", FIXTURES / "cat.txt", stdout=full) as process,
    ):
        assert process.stderr.read() == "error: can't write the output: No space left on device\n"
    assert process.returncode == 1


def test_a_closed_pipe_ends_quietly(write):
    with spawn("solve", "--all", write("many", MANY)) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read().count("\n") == 1  # what was assumed
    assert process.returncode == 141


@needs_linux
@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        ("3 4000000\n2000 2000\n4001 4001\n###\n", [], "cut short"),
        ("1000 40\n8 5\n7993 4996\n" + "\n" * 40_000, [], "out of memory"),
        ("2000 2000\n0 0 1 1\n", [], "the size line promises"),
        (planted_text(20, 40, 10), ["--backend", "glucose"], "--backend native"),
    ],
    ids=range(4),
)
def test_under_a_memory_cap(text, flags, words, write):

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (200 * 2**20,) * 2)

    with spawn("solve", write("big", text), *flags, preexec_fn=cap) as process:
        assert words in process.stderr.read().splitlines()[-1]
    assert process.returncode == 2


def test_messages_carry_no_terminal_escapes(write):
    result = run("solve", write("a\x1b[2Jb", "1 2 \x1b[31m\n"))
    assert (result.exit_code, "\x1b" in result.stderr, result.stderr.count("\\x1b")) == (
        2,
        False,
        2,
    )


def test_any_locale_gets_the_picture():
    env = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    printed = subprocess.check_output([*COMMAND, "solve", FIXTURES / "cafe.txt"], env=env)
    assert printed == (FIXTURES / "art" / "cafe.txt").read_bytes()


def test_progress_shows_on_a_terminal_and_not_in_a_pipe(write):
    command = ["solve", write("hard", hopeless_text()), "--backend", "native"]
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm"}
    with spawn(*command) as piped, spawn(*command, stderr=theirs, env=env) as live:
        os.close(theirs)
        shown = b""
        assert "assumed" in piped.stderr.readline()
        while shown.count(b" s | native") < 5:
            shown += os.read(ours, 4096)
        for process in (live, piped):
            process.send_signal(signal.SIGINT)
        assert piped.stderr.readlines() == ["interrupted\n"]
    os.close(ours)


@needs_linux
@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_the_board_survives_a_broken_stderr(redirection):
    def shell(*arguments):
        command = f"{shlex.join([*COMMAND, *map(str, arguments)])} {redirection}"
        return subprocess.run(command, shell=True, stdout=subprocess.PIPE, text=True)

    done = shell("solve", FIXTURES / "framed-4x5.txt")
    assert (done.returncode, done.stdout) == (0, run("solve", FIXTURES / "framed-4x5.txt").stdout)
    assert shell("solve", "--no-such-flag").returncode == 2


@needs_linux
@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
@pytest.mark.parametrize("helping", [False, True])
def test_a_broken_stdout_is_one_line_and_spares_the_image(redirection, helping, tmp_path):
    words = ["solve", str(FIXTURES / "cat.txt"), "--image", "cat.svg", *["--help"] * helping]
    command = f"{shlex.join(COMMAND + words)} {redirection}"
    done = subprocess.run(command, shell=True, stderr=subprocess.PIPE, text=True, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert done.stderr.startswith("error: can't write the output")
    assert (tmp_path / "cat.svg").exists() != helping


def test_a_read_only_file_is_not_replaced(write):
    old = write("old.cnf", "old")
    old.chmod(0o444)
    result = run("export", FIXTURES / "key.txt", "-o", old)
    with pytest.raises(PermissionError):
        js.export(js.load(FIXTURES / "key.txt"), old)
    assert (result.exit_code, "read-only" in result.stderr, old.read_text()) == (2, True, "old")


@pytest.mark.parametrize("command", ["best", "hint"])
def test_help_offers_no_checkpoint_where_none_can_be_used(command):
    assert "--checkpoint" not in run(command, "--help").stdout


def test_all_closes_its_json_when_the_last_backend_crashes(tmp_path):
    class Plugin:
        @hookimpl
        def jigsaw_sat_backends(self):
            return [Flaky("raise", [3], tmp_path / "steps")]

    plugin_manager().register(plugin := Plugin())
    try:
        result = run("solve", "--all", "--json", "--backend", "flaky", input=MANY)
    finally:
        plugin_manager().unregister(plugin)
    found = json.loads(result.stdout)
    assert (result.exit_code, found["status"], found["exact"]) == (1, "undecided", False)
    assert len(found["all"]) == found["solutions"] > 0


@pytest.mark.parametrize("command", ["solve", "check", "best", "hint", "draw"])
@pytest.mark.parametrize("last", ["x" * 100_000, "y"], ids=["fits", "mistyped"])
def test_a_huge_label_is_shown_short(command, last):
    result = run(command, input=f"0 {'x' * 100_000} 0 0\n0 0 0 {last}\n")
    unwrapped = re.sub("</text><text[^>]*>", "", result.output)
    assert "xxx...xxx" in unwrapped or result.stdout == "unique\n"
    assert len(result.output) < 10_000


@pytest.mark.parametrize(
    ("before", "each"), [("", "0123 "), ("[", '"0123",'), ("p = [", "'0123',")]
)
@pytest.mark.slow
def test_too_many_packed_pieces_on_one_line_are_refused_unread(before, each, monkeypatch):
    for reader in ("piece_list.reader.read_table", "nested.json_table.parse_json"):
        monkeypatch.setattr(f"jigsaw_sat.formats.{reader}", lambda _: pytest.fail("it was read"))
    with pytest.raises(js.TooLarge, match="4,000,001"):
        js.loads(before + (each * 4_000_001)[:-1] + "]" * bool(before))


def test_to_json_is_what_is_printed():
    file = FIXTURES / "garden-cards.csv"
    assert run("solve", "--json", file).stdout == js.solve(js.load(file)).to_json() + "\n"
