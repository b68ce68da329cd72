"""The guide as a file and from `scan --serve`, in a real browser at a phone's size, by touch."""

import json
import os
import stat
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image
from playwright.sync_api import expect

import jigsaw_sat as js
from jigsaw_sat_plugins.scan.serving import folder, server, ticks
from jigsaw_sat_plugins.scan.serving.app import app_for
from jigsaw_sat_plugins.scan.serving.background import BackgroundSolver
from tests import cardboard
from tests.benchmarks import scan_cases
from tests.helpers import run, run_json, wait_until
from tests.plugins.test_scan import messy_sheet
from tests.sheets import CUTS, PICTURE, in_a_folder, save_sheets  # noqa: F401

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=120_000)


@pytest.fixture
def phone(browser):
    """Opens an address on a new phone. No page may have an error, or ask anything."""
    trouble, contexts = [], []

    def opened(address, **more):
        contexts.append(browser.new_context(**PHONE, **more))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        for event in ("pageerror", "dialog"):
            page.on(event, lambda it: trouble.append(it))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not trouble


def picture(page, name):
    if shots := os.environ.get("JIGSAW_SAT_SCREENSHOTS"):
        page.screenshot(path=Path(shots, f"{name}.png"))


def tap(page, selector):
    box = page.locator(selector).first.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def lay_all(page):
    """Presses Laid until the end, and gives the numbers of the pieces in their order."""
    page.tap("#next")
    return page.evaluate(
        """() => { const order = [];
            for (; chosen; byId("laid").click()) order.push(guide.pieces.indexOf(chosen));
            return order; }"""
    )


def guide_of(*words):
    return run_json("scan", *words, "-o", "guide.html"), Path("guide.html").resolve().as_uri()


def test_looking_changes_nothing_and_ticks_and_turns_are_kept(phone):
    name = "sheets/<b>&'\"<script>alert(1)<!--$data{}.png"
    save_sheets(name=name)
    result, address = guide_of("sheets")
    page = phone(address, offline=True)
    assert page.locator("#sheets option").first.text_content() == f"{name[7:].format(1)}: 10 left"
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for view, number in (("board", 13), ("sheet", 17), ("board", 2)):
        page.tap("#all-sheet")
        tap(page, f'#{view} [data-piece="{number}"]')
        piece, words = result["pieces"][number], page.inner_text("#words")
        assert f"Piece {number % 10 + 1} of {piece['image'][7:]}" in words
        assert f"Row {piece['row']}, column {piece['column']}" in words
        assert f" {min(round(piece['degrees']), 360 - round(piece['degrees']))}°" in words
    assert page.inner_text("#count") == "0 of 20"

    page.tap("#turn")
    assert f"Row {piece['column']}, column {5 - piece['row']}" in page.inner_text("#words")
    for button in ("#laid", "#laid", "#laid", "#undo"):
        page.tap(button)
    page.reload()
    assert page.inner_text("#count") == "2 of 20" and "5 rows of 4" in page.inner_text("#summary")
    assert page.locator('#board .laid[data-piece="2"]').count() == 1


def test_each_order_follows_the_table(phone):
    save_sheets()
    result, address = guide_of("sheets")
    page = phone(address)
    assert [number // 10 for number in lay_all(page)] == [0] * 10 + [1] * 10
    assert page.inner_text("#words").startswith("Finished!") and page.is_disabled("#next")

    page = phone(address)
    page.select_option("#order", "growing")
    cells = [
        complex(it["row"], it["column"]) for it in map(result["pieces"].__getitem__, lay_all(page))
    ]
    assert len(set(cells)) == 20
    assert all(1 in [abs(cell - it) for it in cells[:n]] for n, cell in enumerate(cells) if n)


def test_both_pictures_can_be_pinched_and_dragged(phone):
    save_sheets()
    page = phone(guide_of("sheets")[1])
    session = page.context.new_cdp_session(page)

    def swipe(*stages):
        for number, fingers in enumerate(stages):
            points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(fingers)]
            kind = "touchMove" if number else "touchStart"
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        page.evaluate("new Promise(requestAnimationFrame)")
        return [*map(float, page.get_attribute(view, "viewBox").split())]

    for view in ("#table", "#sheet"):
        box, whole = page.locator(view).bounding_box(), page.get_attribute(view, "viewBox").split()
        y = box["y"] + box["height"] / 2
        near = swipe([(165, y), (225, y)], [(135, y), (255, y)], [(105, y), (285, y)])
        assert near[2] == pytest.approx(float(whole[2]) / 3, rel=0.1)
        moved = swipe([(200, y)], [(170, y)], [(140, y)])
        assert moved[0] > near[0] and moved[2] == pytest.approx(near[2])
    assert page.inner_text("#words").startswith("Ready")


def test_holes_and_skipped_pieces_say_what_to_do(phone):
    save_sheets(CUTS[:7] + CUTS[8:])
    page = phone(guide_of("sheets")[1])
    tap(page, ".hole")
    assert "a hole" in page.inner_text("#words")
    picture(page, "hole")

    messy_sheet("messy.png")
    page = phone(guide_of("messy.png")[1])
    page.tap("#next")
    page.tap("#all-sheet")
    tap(page, ".skipped")
    assert "take the sheet again" in page.inner_text("#words") and page.is_disabled("#laid")
    assert page.locator(".chosen").count() == 0
    picture(page, "skipped")


def test_without_scripts_the_file_shows_the_picture_and_the_verdict(phone):
    save_sheets()
    page = phone(guide_of("sheets")[1], java_script_enabled=False)
    assert page.locator("#finished").bounding_box()["width"] > 300 and page.is_hidden("#app")
    assert "20 pieces make 4 rows of 5" in page.inner_text("body") and "--serve" in page.inner_text(
        "body"
    )
    picture(page, "no-script")


@contextmanager
def serving(port=0):
    """The link of a real server, which is killed at the end."""
    words = ["scan", "box", "--serve", "--host", "127.0.0.1", "--port", str(port)]
    command = [sys.executable, "-m", "jigsaw_sat", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.mark.slow
def test_from_an_empty_folder_to_the_last_piece(phone):
    save_sheets()
    messy_sheet("messy.png")
    scan_cases.as_lid(PICTURE, 700).save("lid.jpg")
    cardboard.draw_sheet(PICTURE, CUTS[6:7], 1)[0].save("one.png")
    scan_cases.retaken(folder.images.read("sheets/2.png")).save("again.jpg")
    Path("notes.jpg").write_text("no picture")
    with serving() as link:
        page = phone(link)
        expect(page.locator("#summary")).to_contain_text("first sheet")
        picture(page, "empty")
        page.set_input_files("#take-front", "notes.jpg")
        expect(page.locator("#trouble")).to_contain_text("notes.jpg is no use: can't be read")
        page.set_input_files("#take-front", "messy.png")
        expect(page.locator("#cards")).to_contain_text("Move the 2 red ones apart")
        picture(page, "messy")
        page.set_input_files("#cards input", "sheets/1.png")
        expect(page.locator("#cards")).to_contain_text("Sheet 1: 10 pieces")
        assert Path("box/replaced/1.png").read_bytes() == Path("messy.png").read_bytes()
        expect(page.locator("#summary")).to_contain_text("of 10 pieces")
        for button in ("#to-laying", "#next", "#laid", "#turn", "#to-taking"):
            page.tap(button)

        way_up = "(guide.pieces.find(isLaid).degrees + 90 * memory.turns) % 360"
        degrees, other = page.evaluate(way_up), phone(link)
        expect(other.locator("#count")).to_have_text("1 of 10")
        page.set_input_files("#take-front", "sheets/2.png")
        expect(other.locator("#summary")).to_contain_text("Solved: 20 pieces")
        other.select_option("#sheets", "1")
        for button in ("#next", "#laid"):
            other.tap(button)
        picture(other, "laying")
        expect(page.locator("#count")).to_have_text("2 of 20")
        page.set_input_files("#cards input >> nth=0", "again.jpg")
        page.set_input_files("#take-lid", "lid.jpg")
        page.wait_for_function("() => guide.pieces.some(it => it.name.startsWith('2-2.jpg'))")
        expect(page.locator("#find-label")).to_be_visible()
        page.set_input_files("#take-piece", "one.png")
        expect(page.locator("#found")).to_contain_text("It goes in the ring")
        picture(page, "found")
        expect(page.locator("#count")).to_have_text("2 of 20")

    read = {it: it.stat().st_mtime_ns for it in Path("box/.jigsaw-sat/read").iterdir()}
    for button in ("#next", "#laid"):  # while the server is down
        other.tap(button)
    expect(other.locator("#trouble")).to_contain_text("does not answer")
    with serving(link.split(":")[2].partition("/")[0]) as again:
        assert again == link
        page = phone(link)
        expect(page.locator("#count")).to_have_text("3 of 20")
        assert abs((page.evaluate(way_up) - degrees + 180) % 360 - 180) < 10
        assert len(lay_all(page)) == 17 and page.inner_text("#words").startswith("Finished!")
        expect(other.locator("#count")).to_have_text("20 of 20")
        picture(page, "finished")
        with pytest.raises(urllib.error.HTTPError, match="404"):
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link[:-2] + "/")
    assert read == {it: it.stat().st_mtime_ns for it in Path("box/.jigsaw-sat/read").iterdir()}
    assert stat.S_IMODE(Path("box/.jigsaw-sat/secret").stat().st_mode) == 0o600
    assert run_json("scan", "box", "--lid", "box/lid")["status"] == "solved"


def test_nothing_is_served_or_taken_without_the_secret_or_outside_the_pictures(monkeypatch):
    save_sheets(CUTS[:5])
    monkeypatch.setattr("jigsaw_sat_plugins.scan.serving.app.MOST_BYTES", 10**7)
    app = app_for(BackgroundSolver(folder.Folder("box"), None, None), "right")
    client, sheet = app.test_client(), Path("sheets/1.png").read_bytes()
    for rule in app.url_map.iter_rules():
        path = rule.rule.replace("<any(front, back, lid):kind>", "front").replace("<name>", "a")
        for secret in ("wrong", "righ", "é"):
            for method in rule.methods:
                answer = client.open(path.replace("<secret>", secret), method=method, data=sheet)
                assert answer.status_code == 404
    for path in (
        "/",
        "/wrong",
        "/right/.jigsaw-sat/secret",
        "/right/pictures/..%2F..%2Fsheets%2F1.jpg",
    ):
        assert client.get(path).status_code == 404
    assert (
        "larger than 10 MB"
        in client.post("/right/pictures/front", data=bytes(10**7 + 1)).json["error"]
    )
    assert client.post("/right/ticks", json={"piece": 1}).status_code == 400
    assert not [it for it in Path("box").rglob("*") if it.is_file()]
    assert (
        client.post("/right/pictures/front?instead-of=../sheets/1.png", data=sheet).status_code
        == 200
    )
    assert Path("box/1.png").read_bytes() == Path("sheets/1.png").read_bytes()


@pytest.mark.slow
def test_a_sheet_that_is_taken_again_keeps_the_pieces_that_have_left_it():
    save_sheets()
    cardboard.draw_sheet(PICTURE, CUTS[3:10], 5, seed=9)[0].save("rest.png")
    Image.new("RGB", (300, 200), "grey").save("blur.png")
    solver = BackgroundSolver(folder.Folder("box"), None, None)

    def laid_after(*pictures):
        for name, instead_of in pictures:
            with open(name, "rb") as file:
                solver.add(folder.FRONT, file, instead_of)
        wait_until(lambda: not solver.state()["is_busy"])
        return [it["name"] in solver.ticks.laid for it in solver.guide["pieces"]]

    laid_after(("sheets/1.png", None), ("sheets/2.png", None))
    for piece in solver.guide["pieces"][:10]:
        solver.ticks.tick(piece["name"], True)
    laid = laid_after(("blur.png", "1.png"), ("rest.png", "1-2.png"))
    assert (len(laid), sum(laid), solver.summary[:6]) == (20, 10, "Solved")
    solver.leave_out(folder.FRONT, "2.png")
    assert laid_after() == [True] * 10 and Path("box/replaced/2.png").exists()


def test_stored_ticks_open_and_damaged_ones_are_left_alone():
    stored = ticks.Ticks(Path(__file__).parents[1] / "stored" / "progress-1.json")
    assert stored.data() == {"laid": ["1.jpg/1/212,148", "2-2.jpg/1/640,391"], "turns": 3}
    for content, cause in (("{", "damaged"), (json.dumps({"version": 2}), "newer")):
        Path("progress.json").write_text(content)
        with pytest.raises(js.InvalidPuzzle, match=f"progress.json.*{cause}"):
            ticks.Ticks(Path("progress.json"))


def test_it_listens_on_the_private_address_or_names_the_flag(monkeypatch):
    def adapters(**named):
        found = [
            SimpleNamespace(nice_name=n, ips=[SimpleNamespace(ip=ip)]) for n, ip in named.items()
        ]
        monkeypatch.setattr("ifaddr.get_adapters", lambda: found)

    adapters(lo="127.0.0.1", docker0="172.17.0.1", eth0="203.0.113.7", wlan0="192.168.1.20")
    assert server.private_address() == "192.168.1.20"
    adapters(lo="127.0.0.1", docker0="172.17.0.1", eth0="203.0.113.7")
    result = run("scan", "box", "--serve")
    assert result.exit_code == 2 and "--host" in result.stderr and not Path("box").exists()
