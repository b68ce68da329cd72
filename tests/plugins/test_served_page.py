"""`scan --serve` in a real browser at a phone's size, against a real server."""

import re
import shutil
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests import cardboard
from tests.benchmarks import scan_cases
from tests.helpers import CORPUS, ROOT, needs_corpus, run_json
from tests.phone import lay_all, picture, port_of, press, serving, wait_for_the_solve
from tests.sheets import CUTS, PICTURE, in_a_folder, messy_sheet, save_sheets  # noqa: F401

SHOWN = "[guide.summaries, guide.board, guide.pieces.map(it => [it.name, it.place, it.matrix])]"
WAY_UP = "(guide.pieces.find(isLaid).degrees + 90 * quarterTurns()) % 360"


def first_card(page):
    return page.locator("#cards > .card").first


@pytest.mark.slow
def test_from_an_empty_folder_to_the_last_piece(phone):
    save_sheets()
    messy_sheet("messy.png")
    scan_cases.as_lid(PICTURE, 700).save("lid.jpg")
    cardboard.draw_sheet(PICTURE, CUTS[6:7], 1)[0].save("one.png")
    scan_cases.retaken(Image.open("sheets/2.png")).save("again.jpg")
    with serving() as (link, _):
        page = phone(link)
        expect(page.locator("#summary")).to_contain_text("first sheet")
        picture(page, "empty")
        page.set_input_files("#take-front", "messy.png")
        expect(page.locator("#cards")).to_contain_text("move apart any pieces that merely touch")
        picture(page, "messy")
        page.set_input_files("#cards input >> nth=0", "sheets/1.png")
        expect(page.locator("#cards")).to_contain_text("Sheet 1: 10 pieces")
        assert Path("box/replaced/1.png").read_bytes() == Path("messy.png").read_bytes()
        expect(page.locator("#summary")).to_contain_text("of 10 pieces")
        press(page, "#to-laying", "#next", "#laid", "#turn", "#to-taking")

        degrees, other = page.evaluate(WAY_UP), phone(link)
        expect(other.locator("#count")).to_have_text("1 of 10")
        page.set_input_files("#take-front", "sheets/2.png")
        expect(other.locator("#summary")).to_contain_text("Solved: 20 pieces")
        other.select_option("#sheets", "1")
        press(other, "#next", "#laid")
        picture(other, "laying")
        expect(page.locator("#count")).to_have_text("2 of 20")
        page.set_input_files("#cards input >> nth=0", "again.jpg")
        page.set_input_files("#take-lid", "lid.jpg")
        wait_for_the_solve(page)
        page.set_input_files("#take-piece", "one.png")
        expect(page.locator("#found")).to_contain_text("It goes in the ring")
        picture(page, "found")
        assert Path("box/2-2.jpg").exists() and page.text_content("#count") == "2 of 20"

    def entries():
        return {it: it.stat().st_mtime_ns for it in Path("box/.jigsaw-sat/read").glob("*-1.zip")}

    read = entries()
    press(other, "#next", "#laid")  # while the server is down
    expect(other.locator("#trouble")).to_contain_text("does not answer")
    with serving(port_of(link)) as (again, _):
        assert again == link
        page = phone(link)
        expect(page.locator("#count")).to_have_text("3 of 20")
        wait_for_the_solve(page)
        assert abs((page.evaluate(WAY_UP) - degrees + 180) % 360 - 180) < 10
        assert len(lay_all(page)) == 17 and page.inner_text("#words").startswith("Finished!")
        expect(other.locator("#count")).to_have_text("20 of 20")
        picture(page, "finished")
        with pytest.raises(urllib.error.HTTPError, match="404"):
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link[:-2] + "/")
    assert read and read == entries()
    assert run_json("scan", "box", "--lid", "box/lid")["status"] == "solved"


@pytest.mark.slow
def test_finding_one_piece_follows_the_turn_and_replaces_the_last_answer(phone):
    PICTURE.save("lid.png")
    cut = next(it for it in CUTS if (it.row, it.column) == (1, 3))
    cardboard.draw_sheet(PICTURE, [cut], 1)[0].save("one.png")
    cardboard.draw_sheet(PICTURE, [cut], 1, back="#c08a40")[0].save("plain.png")
    Image.new("RGB", (300, 300)).save("nothing.png")
    with serving() as (link, _):
        page = phone(link)
        expect(page.locator("#counting")).to_be_hidden()
        page.set_input_files("#take-lid", "lid.png")
        page.fill("#box-count", "20")
        page.press("#box-count", "Enter")
        page.set_input_files("#take-piece", "plain.png")
        expect(page.locator("#found .numbered")).to_have_text([*"12345"])
        picture(page, "likely")
        expect(phone(link).locator("#box-count")).to_have_value("20")
    with serving(0, "--rows", "4", "--columns", "5") as (link, _):
        (page := phone(link)).set_input_files("#take-piece", "one.png")
        found = page.locator("#found")
        expect(found).to_contain_text("About row 2, column 4")
        turned = found.locator(".turned g")
        before = float(turned.get_attribute("transform").split()[0].removeprefix("rotate("))
        press(page, "#found button")
        expect(found).to_contain_text("About row 4, column 3")
        expect(turned).to_have_attribute("transform", re.compile(rf"rotate\({before + 90:.0f} "))
        picture(page, "turned")
        page.set_input_files("#take-piece", "nothing.png")
        expect(page.locator("#failures")).to_contain_text("no piece was found")
        expect(found).to_be_hidden()


@pytest.mark.slow
def test_a_late_poll_takes_no_tick_back(phone):
    save_sheets()
    shutil.copytree("sheets", "box")
    with serving() as (link, _):
        page = phone(link)
        wait_for_the_solve(page)
        press(page, "#to-laying", "#next")
        # A poll is answered before the tick arrives, but gets to the page after it.
        counts = page.evaluate(
            """async () => {
                const real = fetch, wait = time => new Promise(done => setTimeout(done, time));
                window.fetch = async (address, options) => {
                    await wait(address === "ticks" ? 30 : 0);
                    const reply = await real(address, options);
                    await wait(address === "state" ? 300 : 0);
                    return reply;
                };
                const counts = [];
                for (let n = 0; n < 5; n++) {
                    byId("laid").click();
                    await catchUp();
                    counts.push(memory.laid.size);
                }
                return counts;
            }"""
        )
        assert counts == [1, 2, 3, 4, 5]


@pytest.mark.slow
def test_cards_failures_and_buttons(phone):
    save_sheets()
    scan_cases.as_lid(PICTURE, 700).save("lid.jpg")
    Path("notes.jpg").write_text("no picture")
    with serving() as (link, _):
        page = phone(link)
        page.set_input_files("#take-front", "notes.jpg")
        page.set_input_files("#choose-front", ["sheets/2.png", "sheets/1.png"])
        wait_for_the_solve(page)
        assert Path("box/1.png").read_bytes() == Path("sheets/1.png").read_bytes()
        assert "notes.jpg was not taken: can't be read" in page.inner_text("#failures")
        picture(page, "failure")
        press(page, "#failures button >> text=OK")

        # The newest card is on the screen, whichever sheet it is, and can be enlarged.
        page.set_input_files("#cards input >> nth=2", "sheets/1.png")
        wait_for_the_solve(page)
        expect(first_card(page)).to_contain_text("Sheet 1: 10 pieces")
        expect(first_card(page)).to_be_in_viewport(ratio=1)
        first_card(page).locator("svg").tap()
        assert page.locator("#enlarged svg").bounding_box()["height"] > 500
        page.tap("#enlarged button")

        leave = first_card(page).locator("button", has_text=re.compile("eave it out"))
        leave.evaluate(
            """it => { lastTap = -Infinity;
                for (const detail of [1, 2])
                    it.dispatchEvent(new MouseEvent("click", { detail })); }"""
        )
        assert leave.inner_text() == "Tap again to leave it out" and Path("box/1-2.png").exists()
        press(page, "text=Tap again")
        expect(page.locator("#summary")).to_contain_text("of 10 pieces")
        picture(page, "left-out")
        press(page, "text=Put it back")
        expect(page.locator("#summary")).to_contain_text("Solved: 20 pieces")

        page.set_input_files("#take-front", "lid.jpg")
        press(page, "text=Use it as the lid")
        expect(page.locator("#cards")).to_contain_text("The lid")
        wait_for_the_solve(page)
        picture(page, "lid")
        assert page.is_visible("#piece-takers")
        for tab in ("#to-laying", "#to-taking"):
            page.tap(tab)
            heights = page.locator("button, select, .button").evaluate_all(
                "all => all.map(it => it.offsetHeight).filter(Boolean)"
            )
            assert len(heights) > 8 and min(heights) >= 44
        lid = page.locator(".card", has_text="The lid")
        for _ in range(2):
            lid.locator(".row button").evaluate("it => it.click()")
        expect(page.locator("#piece-takers")).to_be_hidden()

        takers = page.locator("#front-takers input")
        kinds = takers.evaluate_all(
            "all => all.map(it => [it.hasAttribute('capture'), it.multiple])"
        )
        assert kinds == [[True, False], [False, True]]


def test_the_scripts_use_nothing_that_safari_15_lacks():
    scan = ROOT / "plugins" / "jigsaw_sat_plugins"
    texts = [it.read_text() for ending in ("js", "css") for it in scan.rglob(f"*.{ending}")]
    newer = (
        r"toReversed|toSorted|toSpliced|findLast|structuredClone|\.at\(|\.with\(|:has\(|\(\?<[=!]"
    )
    assert len(texts) > 4 and not re.findall(newer, "".join(texts))


@needs_corpus
@pytest.mark.slow
def test_a_restart_shows_a_large_box_at_once_and_as_it_lay(phone):
    shutil.copytree(CORPUS / "phone" / "owl-300", "box", copy_function=shutil.copyfile)
    Path("box").chmod(0o755)
    with serving() as (link, _):
        page = phone(link)
        wait_for_the_solve(page)
        press(page, "#to-laying", "#next", "#laid", "#laid")
        expect(page.locator("#count")).to_have_text("2 of 300")
        page.wait_for_function("() => !unsent.length")
        before = page.evaluate(SHOWN), page.inner_text("#words")
    with serving(port_of(link)):
        page.reload()
        expect(page.locator("#count")).to_have_text("2 of 300")
        wait_for_the_solve(page)
        assert (page.evaluate(SHOWN), page.inner_text("#words")) == before


@pytest.mark.slow
def test_two_tabs_lose_no_tick_while_the_server_is_off(phone):
    save_sheets()
    shutil.copytree("sheets", "box")
    with serving() as (link, _):
        one = phone(link)
        wait_for_the_solve(one)
        (other := one.context.new_page()).goto(link)
        wait_for_the_solve(other)
    one.evaluate("guide.pieces.slice(0, 3).forEach(piece => tick(piece, true))")
    one.close()
    other.wait_for_function("() => recall(unsentKey)?.length === 3")
    other.evaluate("tick(guide.pieces[5], true)")
    with serving(port_of(link)):
        expect(phone(link).locator("#count")).to_have_text("4 of 20")
