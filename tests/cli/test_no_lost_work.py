"""Commands that are run again, or that write where something already is."""

import json
import shlex
import subprocess

import pytest

from tests.helpers import (
    COMMAND,
    FIXTURES,
    INPUTS,
    needs_kernel,
    needs_linux,
    planted_text,
    run,
    run_briefly,
    run_json,
    spawn,
    wait_until,
)

IMPERFECT, CARDS = INPUTS / "no-perfect-board.txt", FIXTURES / "garden-cards.csv"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


@needs_kernel
def test_a_shorter_run_goes_on_from_the_saved_board(write, tmp_path):
    file = write("hard.txt", planted_text(16, 17, 5))
    longer = (run_json("best", file, "-o", "b.json", "--timeout", 2**n) for n in range(7))
    first = next(it for it in longer if it.get("matched", 0) > 430)
    result = run_briefly("best", file, "-o", "b.json", seconds=0.05)
    assert f"b.json has a board where {first['matched']} of 480 seams match" in result.stderr
    assert run_json("verify", file, "b.json")["matched"] >= first["matched"] > 430
    assert contents(tmp_path).keys() == {"hard.txt", "b.json"}


def test_a_worse_start_does_not_replace_the_saved_board(write):
    file = write("cards.txt", "1 1 1 1\n2 2 2 2\n1 1 1 1\n2 2 2 1\n")
    write(
        "worse.json", json.dumps({"board": [[{"piece": n} for n in r] for r in [(1, 2), (4, 3)]]})
    )
    matched = run_json("best", file, "-o", "b.json")["matched"]
    assert run_json("verify", file, "worse.json")["matched"] < matched
    run("best", file, "--from", "worse.json", "-o", "b.json", "--timeout", 0.01)
    assert run_json("verify", file, "b.json")["matched"] == matched


def test_a_saved_board_keeps_its_pins():
    pinned = run_json("best", CARDS, "--pin", "1@2,2:0", "--pin", "2@1,1", "-o", "b.json")
    assert (pinned["pins"], pinned["status"]) == (["1@2,2:0", "2@1,1"], "best")
    for flag in ("-o", "--from"):
        again = json.loads(run_briefly("best", CARDS, flag, "b.json", "--json", seconds=0.5).stdout)
        assert (again["pins"], again["matched"]) == (pinned["pins"], pinned["matched"])


@pytest.mark.parametrize("earlier", ["another size", "the same size", "other pins", "notes"])
def test_any_other_file_is_kept_under_another_name(earlier, write, tmp_path):
    write("same.txt", "1 2 3 4\n" * 9)
    arguments = {"another size": [IMPERFECT], "the same size": ["same.txt"], "other pins": [CARDS]}
    write("b.old-1.json", "older still")
    if earlier == "notes":
        write("b.json", "my notes")
    else:
        run("best", *arguments[earlier], "-o", "b.json")
    before = (tmp_path / "b.json").read_text()
    pins = ["--pin", "1@2,2"] if earlier == "other pins" else []
    result = run_briefly("best", CARDS, *pins, "-o", "b.json", seconds=1)
    assert "the earlier b.json is kept as b.old-2.json" in result.stderr
    found = contents(tmp_path)
    assert (found["b.old-1.json"], found["b.old-2.json"]) == ("older still", before)
    assert run_json("verify", CARDS, "b.json")["matched"] == json.loads(found["b.json"])["matched"]


def test_a_run_that_finds_nothing_moves_nothing(write, tmp_path):
    write("b.json", "my notes")
    assert run("best", IMPERFECT, "-o", "b.json", "--timeout", 0).exit_code == 5
    assert contents(tmp_path) == {"b.json": "my notes"}


def test_compare_keeps_the_earlier_runs(tmp_path):
    command = ["compare", CARDS, "--backend", "native", "--csv", "runs.csv"]
    run(*command)
    first = (tmp_path / "runs.csv").read_text()
    assert "the earlier runs.csv is kept as runs.old-1.csv" in run(*command).stderr
    assert contents(tmp_path)["runs.old-1.csv"] == first
    with_notes = first.replace("\n", ",notes\n")
    (tmp_path / "runs.csv").write_text(with_notes)
    run(*command, "--resume")
    assert (contents(tmp_path)["runs.old-2.csv"], contents(tmp_path)["runs.csv"]) == (
        with_notes,
        first,
    )
    run("compare", "--from", "runs.old-2.csv", "--csv", "runs.csv")
    assert contents(tmp_path)["runs.old-3.csv"] == first


@pytest.mark.parametrize(
    ("name", "maker"),
    [("key.json", ["convert"]), ("key.cnf", ["export"]), ("key.json", ["best"])],
)
def test_a_proof_replaces_no_file_but_its_own(name, maker, tmp_path):
    run(*maker, CARDS, "-o", name)
    before = contents(tmp_path)
    result = run("check", CARDS, "--proof", "key")
    assert (result.exit_code, f"{name}: it would be replaced" in result.stderr) == (2, True)
    assert contents(tmp_path) == before
    (tmp_path / name).unlink()
    for _ in range(2):
        assert run("check", CARDS, "--proof", "key").exit_code == 0
    assert run("verify", CARDS, "key.json").exit_code == 0
    assert run("check", FIXTURES / "bent-key.txt", "--proof", "key").exit_code == 3
    assert contents(tmp_path).keys() == {"key", "key.cnf"}


def test_later_pages_replace_only_later_pages(write, tmp_path):
    def draw(size, name="sheet.svg"):
        return run("draw", CARDS, "-o", name, "--size", size)

    assert draw(90, "sheet-2.svg").exit_code == 0
    before = contents(tmp_path)
    assert (draw(90).exit_code, contents(tmp_path)) == (2, before)
    for file in list(tmp_path.iterdir()):
        file.unlink()
    write("sheet-12.svg", "<svg>mine</svg>")
    assert (draw(120).exit_code, draw(120).exit_code, len(contents(tmp_path))) == (0, 0, 6)
    assert "removed sheet-4.svg and sheet-5.svg" in draw(90).stderr
    assert sorted(contents(tmp_path)) == ["sheet-12.svg", "sheet-2.svg", "sheet-3.svg", "sheet.svg"]


@needs_linux
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "link"])
@pytest.mark.parametrize("command", ["convert", "export"])
def test_a_name_for_stdout_adds_to_a_log(command, name, write, tmp_path):
    (tmp_path / "link").symlink_to("/proc/self/fd/1")
    log, ours = write("log", "old\n"), shlex.join([*COMMAND, command, str(CARDS), "-o", name])
    subprocess.run(f"{ours} >> log; (echo a; {ours}; echo b) > new", shell=True, check=True)
    printed = run(command, CARDS).stdout
    assert (log.read_text(), (tmp_path / "new").read_text()) == (
        f"old\n{printed}",
        f"a\n{printed}b\n",
    )


@needs_linux
def test_a_killed_export_leaves_no_draft(write, tmp_path):
    file = write("large.txt", planted_text(16, 20, 6))
    with spawn("export", file, "--no-presolve", "-o", "large.xz") as process:  # xz takes long
        wait_until(lambda: any(draft.stat().st_size for draft in tmp_path.glob(".*.large.xz")))
        process.kill()
    wait_until(lambda: list(tmp_path.iterdir()) == [file])
