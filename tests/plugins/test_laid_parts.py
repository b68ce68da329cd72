"""Parts that are laid already: finding them, attaching pieces, and following the progress."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from jigsaw_sat_plugins.vision.images import Page
from jigsaw_sat_plugins.vision.scan.detection.sheets import UNREAD, read_sheet
from tests import cardboard
from tests.benchmarks.scan_score import read_answer, targets
from tests.helpers import CORPUS, needs_corpus, run, run_json
from tests.phone import lay_all, picture, press, serving, tap, wait_for_the_solve
from tests.served import Served
from tests.sheets import in_a_folder, save_sheets  # noqa: F401

PICTURE = cardboard.scene(640, 480, seed=4)
CUTS = cardboard.die_cut(PICTURE, 6, 8, seed=4)
GAP = {(row, column) for row in (2, 3) for column in (2, 3, 4)} | {(1, 3), (4, 6)}
MARGIN = 120 + 120j


def cuts_in(cells, cuts=CUTS):
    return [it for it in cuts if (it.row, it.column) in cells]


def laid_but(cells, **how):
    return cardboard.draw_laid(PICTURE, [it for it in CUTS if it[:2] not in cells], **how)


def stuck(cells=GAP, each=4):
    """Saves sheets of the pieces of these cells, and gives their answer."""
    return save_sheets(cuts_in(cells), each, picture=PICTURE)


def true_of(piece, answer):
    own = (it for it in answer if it["image"] == Path(piece["image"]).name)
    return min(own, key=lambda it: abs(complex(it["x"] - piece["x"], it["y"] - piece["y"])))


def assert_on_target(result, answer, moved=lambda point: point):
    """Each piece is sure, and its target is where and how it was cut."""
    for piece in result["pieces"]:
        true, target = true_of(piece, answer), piece["target"]
        middle = 80 * complex(true["column"] + 0.5, true["row"] + 0.5) + MARGIN
        assert piece["sure"] and abs(complex(target["x"], target["y"]) - moved(middle)) < 20
        turn = true["degrees"] + np.angle(moved(middle + 1) - moved(middle), deg=True)
        assert abs((target["degrees"] - turn + 180) % 360 - 180) < 12


def test_the_last_pieces_go_into_the_gaps_of_the_laid_puzzle():
    answer = stuck(each=8)
    laid_but(GAP).save("sheets/laid.png")
    result = run_json("scan", "sheets", "-o", "done.png", "--save", "mates.json")
    assert (result["status"], result["rows"], result["columns"]) == ("solved", 6, 8)
    assert len(result["pieces"]) == 8 and result["skipped"] == []
    assert_on_target(result, answer)
    [part] = result["laid"]
    assert {(it["row"] - 1, it["column"] - 1) for it in part["holes"]} == GAP
    assert (len(part["cells"]), part["group"], part["image"]) == (40, 1, "sheets/laid.png")
    done = np.asarray(Image.open("done.png"), int)
    is_ground = abs(done - (0x2A, 0x62, 0xB8)).max(2) < 20
    assert is_ground[15].mean() > 0.9 > 0.01 > is_ground[50:-50, 50:-50].mean()
    assert run("check", "mates.json").stdout.startswith("unique")


@pytest.mark.slow
@pytest.mark.parametrize(("degrees", "slant"), [(25, 0.25), (100, 0.4), (200, 0.55)])
def test_a_laid_part_may_be_turned_and_seen_at_a_slant(degrees, slant):
    answer = stuck()
    image, moved = cardboard.at_a_slant(laid_but(GAP), degrees, slant)
    image.save("sheets/laid.jpg", quality=90)
    result = run_json("scan", "sheets")
    assert result["status"] == "solved"
    assert_on_target(result, answer, moved)


@pytest.mark.slow
@pytest.mark.parametrize("box", [(175, 130, 610, 545), (215, 115, 590, 510), (150, 140, 570, 580)])
def test_a_close_up_of_one_gap_runs_off_the_picture(box):
    answer = stuck(GAP - {(4, 6)})
    laid_but(GAP).crop(box).save("sheets/laid.png")
    result = run_json("scan", "sheets")
    assert (result["status"], result["rows"], result["skipped"]) == ("partial", None, [])
    assert_on_target(result, answer, lambda point: point - complex(*box[:2]))


@pytest.mark.slow
def test_a_frame_gives_the_size_and_an_island_attaches_with_the_pieces():
    island = {(2, 3), (2, 4), (3, 4)}
    inner = {(row, column) for row in range(1, 5) for column in range(1, 7)}
    laid_but(inner).save("sheets/frame.png")
    alone = run_json("scan", "sheets")
    assert (alone["rows"], alone["columns"], alone["pieces"], len(alone["holes"])) == (6, 8, [], 24)
    answer = stuck(inner - island, 11)
    cardboard.draw_laid(PICTURE, cuts_in(island)).rotate(90, expand=True).save("sheets/island.png")
    result = run_json("scan", "sheets")
    assert result["status"] == "solved"
    assert {(it["row"] - 1, it["column"] - 1) for it in result["laid"][1]["cells"]} == island
    assert_on_target(result, answer)


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["xx", "xxx", "xx/xx", "xx/.x", "xxx/xxx/xxx"])
def test_a_small_island_alone_is_not_taken_for_one_large_piece(shape):
    rows = enumerate(shape.split("/"), 1)
    island = {(row, n) for row, line in rows for n, it in enumerate(line, 1) if it == "x"}
    cardboard.draw_laid(PICTURE, cuts_in(island)).save("a.png")
    result = run_json("scan", "a.png")
    [part] = result["laid"]
    assert result["pieces"] == [] and {(it["row"], it["column"]) for it in part["cells"]} == island


@pytest.mark.slow
def test_a_laid_part_alone_is_no_error_and_the_lid_places_it_whole():
    island = {(1, 1), (1, 2), (2, 2), (2, 3), (3, 2)}
    cardboard.draw_laid(PICTURE, cuts_in(island)).rotate(180).save("a.png")
    PICTURE.save("lid.png")
    result = run_json("scan", "a.png", "--lid", "lid.png", "--pieces", "48", "-o", "guide.html")
    [part] = result["laid"]
    assert {(it["row"], it["column"]) for it in part["cells"]} == island
    at = complex(880 - part["x"], 720 - part["y"]) - MARGIN
    assert part["lid"]["sure"] and abs(complex(part["lid"]["x"], part["lid"]["y"]) - at) < 15
    assert "apart" not in result["verdict"] and run("scan", "a.png").exit_code == 0


@pytest.mark.slow
def test_a_frame_that_is_read_at_the_wrong_scale_is_left_out():
    laid_but({(row, column) for row in range(1, 5) for column in range(1, 7)}).save("a.png")
    sheet = read_sheet(Page("a.png"), 1.7 * 80 / (880 * 720) ** 0.5)
    assert sheet.parts == () and {it.fault for it in sheet.detections} == {UNREAD}


@pytest.mark.slow
def test_a_piece_of_another_puzzle_is_not_sure_in_the_last_hole():
    laid_but({(2, 3)}).save("sheets/laid.png")
    for seed in range(5, 9):
        other = cuts_in({(2, 3)}, cardboard.die_cut(PICTURE, 6, 8, seed=seed))
        save_sheets(other, picture=cardboard.scene(640, 480, seed))
        result = run_json("scan", "sheets")
        assert result["status"] == "partial" and not result["pieces"][0]["sure"]


@pytest.mark.slow
@pytest.mark.parametrize("has_earlier", [True, False])
def test_the_latest_picture_is_used_and_what_it_shows_is_no_longer_loose(has_earlier):
    answer, left = stuck(), {(2, 2), (3, 2), (4, 6)}
    if has_earlier:
        laid_but(GAP).save("sheets/z.png")
    image, moved = cardboard.at_a_slant(laid_but(left), 80, 0.2)
    image.save("sheets/later.png")
    result = run_json("scan", "sheets")
    assert (
        result["repeated"]
        == [{"image": "sheets/z.png", "same_as": "sheets/later.png"}] * has_earlier
    )
    assert (result["status"], len(result["pieces"])) == ("solved", 3)
    assert_on_target(result, answer, moved)


def seams_of(guide, cell, pose):
    """The seams that a pose would make with the laid part, as the page sends them."""
    _, row, column = cell["place"]
    by_place = {tuple(it["place"][1:]): it for it in guide["cells"] if "name" in it}
    around = [(row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1)]
    return [
        [
            guide["pieces"][pose // 4]["name"],
            (pose + side) % 4,
            it["name"],
            (it["pose"] + side + 2) % 4,
        ]
        for side, it in enumerate(map(by_place.get, around))
        if it
    ]


def serving_the_gap():
    """A server that was sent the laid part, and one sheet with the pieces of its gap."""
    stuck(each=8)
    laid_but(GAP).save("laid.png")
    (served := Served()).send("front", "sheets/1.png", "laid.png")
    return served


def place_of(served, name):
    return next(it["place"] for it in served.pieces if it["name"] == name)


@pytest.mark.slow
def test_what_did_not_fit_outlasts_a_restart_and_new_pictures_and_can_be_undone():
    served = serving_the_gap()
    [cell] = (it for it in served.guide["cells"] if it["place"] == [1, 5, 7])
    name, seams = (
        served.pieces[cell["pose"] // 4]["name"],
        seams_of(served.guide, cell, cell["pose"]),
    )
    assert len(seams) == 4 and cell["candidates"][0] == cell["pose"]

    def rule_out(is_out):
        served.client.post("/right/ticks", json={"seams": seams, "misfit": is_out, "is_news": True})
        served.wait()

    def is_suggested():
        [own] = (it for it in served.guide["cells"] if it["place"] == [1, 5, 7])
        return own["pose"] is not None and seams_of(served.guide, own, own["pose"]) == seams

    rule_out(True)
    assert not is_suggested() and served.get("guide")["summary"].startswith("Partial")
    served = Served()
    laid_but(GAP - {(1, 3)}).rotate(90, expand=True).save("later.png")
    Image.open("sheets/1.png").rotate(180).save("again.png")
    served.send("front", "later.png")
    served.send("front?instead-of=1.png", "again.png")
    assert len(served.pieces) == 7 and not is_suggested()
    rule_out(False)
    assert is_suggested() and place_of(served, name) == [1, 5, 7]
    assert served.get("guide")["summary"].startswith("Solved")
    for bad in ([1], [[name, 0]], [["x", 0, name, 0]], "seams"):
        assert (
            served.client.post("/right/ticks", json={"seams": bad, "misfit": True}).status_code
            == 400
        )


@pytest.mark.slow
def test_what_was_laid_is_a_fact_even_against_the_costs():
    served = serving_the_gap()
    [cell] = (it for it in served.guide["cells"] if it["place"] == [1, 5, 7])
    pose = next(it for it in range(32) if it // 4 != cell["pose"] // 4)
    name, before = served.pieces[pose // 4]["name"], served.pieces[pose // 4]["place"]
    for laid, place in (True, [1, 5, 7]), (False, before):
        tick = {"piece": name, "laid": laid, "seams": seams_of(served.guide, cell, pose)}
        served.client.post("/right/ticks", json=tick | {"is_news": True})
        served.wait()
        assert place_of(Served(), name) == place


@pytest.mark.slow
@pytest.mark.parametrize("address", ["front", "front?instead-of=2.png"])
def test_a_new_picture_of_the_progress_ticks_its_pieces_until_it_is_left_out(address):
    served = serving_the_gap()
    names = {(it["place"][1] - 1, it["place"][2] - 1): it["name"] for it in served.pieces}
    assert {*names} == GAP
    for left in GAP - {(1, 3), (2, 3)}, {(3, 3), (4, 6)}:
        cardboard.at_a_slant(laid_but(left), 30 * len(left), 0.2)[0].save("later.png")
        served.send(address, "later.png")
        served = Served()
        assert {*served.get("state")["laid"]} == {names[it] for it in GAP - left}
        assert {(it["place"][1] - 1, it["place"][2] - 1): it["name"] for it in served.pieces} == {
            it: names[it] for it in left
        }
    newest = served.get("cards")["cards"][0]
    if newest["earlier"]:
        served.send(f"front?file={newest['earlier']}", method="PUT")
    else:
        served.send(f"front?file={newest['file']}", method="DELETE")
    assert {*served.get("state")["laid"]} == {names[1, 3], names[2, 3]}
    assert len(served.pieces) == 6 and served.get("guide")["summary"].startswith("Solved")


@pytest.mark.slow
def test_a_stuck_puzzler_from_an_empty_folder_to_the_last_piece(phone):
    stuck()
    laid_but(GAP).save("laid.png")
    with serving() as (link, _):
        page = phone(link)
        page.set_input_files("#take-front", "laid.png")
        expect(page.locator("#cards")).to_contain_text("Sheet 1: 40 laid")
        expect(page.locator("#summary")).to_contain_text("Add pictures of the loose pieces")
        picture(page, "laid-part")
        page.set_input_files("#choose-front", ["sheets/1.png", "sheets/2.png"])
        expect(page.locator("#summary")).to_contain_text("Solved")
        press(page, "#to-laying", "#next")
        assert page.evaluate("neighboursOf(chosen).some(isLaid)")
        first = page.inner_text("#words")
        press(page, "#misfit")
        expect(page.locator("#summary")).to_contain_text("Partial")
        wait_for_the_solve(page)
        picture(page, "ruled-out")
        assert page.inner_text("#words") != first
        assert json.loads(Path("box/.jigsaw-sat/progress.json").read_text())["misfits"]
        press(page, "#undo")
        expect(page.locator("#summary")).to_contain_text("Solved")
        expect(page.locator("#words")).to_have_text(first, use_inner_text=True)
        assert len(lay_all(page)) == 8 and page.inner_text("#words").startswith("Finished!")


@pytest.mark.slow
def test_the_candidates_work_in_a_file_too(phone):
    stuck(inner := {(row, column) for row in range(1, 5) for column in range(1, 7)}, 12)
    laid_but(inner).save("sheets/laid.png")
    run_json("scan", "sheets", "-o", "guide.html")
    page = phone(Path("guide.html").resolve().as_uri(), offline=True)
    number = page.evaluate("guide.pieces.findIndex(it => String(it.place) === '1,2,2')")
    tap(page, f'#board [data-piece="{number}"]')
    buttons, state = page.locator("#candidates button"), "[chosen.name, chosen.top, chosen.place]"
    expect(buttons).to_have_count(5)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    first, second = page.evaluate(state), buttons.nth(1).get_attribute("title")
    press(page, "#misfit")
    picture(page, "candidates")
    offered = page.evaluate(state)
    assert offered[:2] != first[:2] and offered[2] == first[2]
    assert second.replace(". ", "\n") in page.inner_text("#words")
    press(page, "#laid")
    page.reload()
    assert page.evaluate("guide.pieces.filter(isLaid).map(it => [it.name, it.top, it.place])") == [
        offered
    ]
    assert page.evaluate(f"guide.pieces[{number}].place") != first[2]


@needs_corpus
@pytest.mark.slow
@pytest.mark.parametrize(("name", "least"), [("holes-40", 38), ("gap-100", 80)])
def test_published_gaps_are_filled_with_no_wrong_sure_target(name, least):
    folder = CORPUS / "laid" / name
    figures = targets(read_answer(folder / "answer.tsv"), run_json("scan", folder)["pieces"])
    assert figures["sure and right"] >= least and figures["sure and wrong"] == 0


@needs_corpus
@pytest.mark.slow
def test_published_islands_are_found_and_placed_on_their_lid():
    [strip] = run_json("scan", CORPUS / "laid/strip")["laid"]
    assert len(strip["holes"]) == 1
    result = run_json("scan", CORPUS / "laid/islands", "--lid", CORPUS / "phone/lids/islands.jpg")
    assert (len(result["pieces"]), [len(it["cells"]) for it in result["laid"]]) == (17, [11, 10, 6])
    # Model-labelled: two lie on the peaks, and the third on a slope that has few marks.
    places = [complex(it["lid"]["x"], it["lid"]["y"]) for it in result["laid"]]
    assert abs(np.subtract(places, [310 + 393j, 460 + 405j, 1005 + 428j])).max() < 30
    assert result["laid"][0]["lid"]["sure"] and result["laid"][1]["lid"]["sure"]
