"""The guide as a file, in a real browser at a phone's size, by touch."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests import cardboard
from tests.helpers import run_json
from tests.phone import lay_all, picture, press, tap
from tests.sheets import CUTS, in_a_folder, messy_sheet, save_sheets  # noqa: F401


def guide_of(*words):
    return run_json("scan", *words, "-o", "guide.html"), Path("guide.html").resolve().as_uri()


@pytest.mark.slow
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
    press(page, "#laid", "#laid", "#laid", "#undo")
    page.reload()
    assert page.inner_text("#count") == "2 of 20" and "5 rows of 4" in page.inner_text("#summary")
    assert page.locator('#board .laid[data-piece="2"]').count() == 1


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_without_scripts_the_file_shows_the_picture_and_the_verdict(phone):
    save_sheets()
    page = phone(guide_of("sheets")[1], java_script_enabled=False)
    assert page.locator("#finished").bounding_box()["width"] > 300 and page.is_hidden("#app")
    assert "20 pieces make 4 rows of 5" in page.inner_text("body") and "--serve" in page.inner_text(
        "body"
    )
    picture(page, "no-script")


def test_a_double_tap_ticks_one_piece(phone):
    save_sheets()
    page = phone(guide_of("sheets")[1])
    page.tap("#next")
    page.evaluate(
        """() => [1, 2].map(detail => new MouseEvent("click", { detail }))
            .forEach(click => byId("laid").dispatchEvent(click))"""
    )
    assert page.inner_text("#count") == "1 of 20"


@pytest.mark.slow
def test_reopening_carries_on_at_the_same_piece_in_the_same_order(phone):
    save_sheets()
    page = phone(guide_of("sheets")[1])
    page.select_option("#sheets", "1")
    press(page, "#next", "#laid")
    page.select_option("#order", "growing")
    words = page.inner_text("#words")
    page.reload()
    assert (page.input_value("#order"), page.input_value("#sheets")) == ("growing", "1")
    assert page.inner_text("#words") == words and " of sheet 2" in words


@pytest.mark.parametrize("order", ["sheets", "growing"])
@pytest.mark.slow
def test_pieces_that_were_passed_over_come_last(phone, order):
    save_sheets()
    page, passed = phone(guide_of("sheets")[1]), []
    page.select_option("#order", order)
    for _ in range(3):
        page.tap("#next")
        passed.append(page.evaluate("guide.pieces.indexOf(chosen)"))
    page.reload()
    assert lay_all(page)[-3:] == passed


def test_it_says_when_a_sheet_is_finished_and_which_to_fetch(phone):
    save_sheets()
    page = phone(guide_of("sheets")[1])
    page.tap("#next")
    assert page.inner_text("#news") == "Fetch sheet 1."
    page.evaluate("for (let n = 0; n < 10; n++) byId('laid').click()")
    assert page.inner_text("#news") == "Sheet 1 is finished. Fetch sheet 2."


@pytest.mark.slow
def test_skipped_pieces_are_neither_finished_nor_missing(phone):
    messy_sheet("1.png")
    page = phone(guide_of("1.png")[1])
    lay_all(page)
    assert page.inner_text("#words").startswith("Still to lay: 2 skipped")
    summary = page.inner_text("#summary")
    assert "take sheet 1 again" in summary and "missing" not in summary and ".png" not in summary


@pytest.mark.slow
def test_part_of_a_box_opens_on_its_sure_groups_with_the_largest_first(phone):
    scene = cardboard.scene(720, 480)
    cuts = cardboard.die_cut(scene, 6, 9)
    kept = [it for it in cuts if (it.column < 2 and it.row < 3) or (it.column > 4 and it.row > 1)]
    save_sheets(kept, 11, picture=scene)
    page = phone(guide_of("sheets")[1])
    picture(page, "part")
    assert page.input_value("#order") == "growing" and "this piece" in page.inner_text("#legend")
    assert "group 1, which has 16 sure pieces" in page.inner_text("#words")
    assert page.evaluate("summary.scrollHeight <= summary.clientHeight")
    assert "Add pictures of the rest" in page.inner_text("#summary")
    page.tap("#next")
    _, row, column = page.evaluate("chosen.place")
    assert page.locator("#rulers .chosen").all_text_contents() == [str(row), str(column)]
    assert {*page.locator("#rulers text").all_text_contents()} == {*"1234"}
    page.evaluate("for (let n = 0; n < 16; n++) byId('laid').click()")
    assert page.inner_text("#news").startswith("Group 1 is finished.")
    assert "Group 2, row" in page.inner_text("#words")


@pytest.mark.parametrize("ground", ["#ff2bd6", "#35d6ff"])
@pytest.mark.slow
def test_the_ring_shows_on_pink_and_on_blue(phone, ground):
    save_sheets(ground=ground)
    page = phone(guide_of("sheets")[1])
    page.tap("#next")
    box = page.locator("#sheet .ring").last.bounding_box()
    shot = Image.open(io.BytesIO(page.screenshot(clip=box))).convert("RGB")
    assert (np.asarray(shot).min(2) > 240).sum() > box["width"]  # its white, which no ground has
