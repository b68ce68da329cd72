import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pillow_heif import register_heif_opener

import jigsaw_sat as js
from jigsaw_sat_plugins.scan import corners, curves, ground, outlines, sides
from tests import cardboard
from tests.benchmarks.scan_score import read_answer, score
from tests.helpers import CORPUS, FIXTURES, needs_corpus, run, run_json

PICTURE = cardboard.scene(400, 320)
CUTS = cardboard.die_cut(PICTURE, 4, 5)
SEAMS = 31


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sheets").mkdir()


def save_sheets(cuts=CUTS, each=10, name="sheets/{}.png", picture=PICTURE, **how):
    """Gives the answer, as scan_score takes it."""
    answer = []
    for number, start in enumerate(range(0, len(cuts), each), 1):
        some = cuts[start : start + each]
        sheet, places = cardboard.draw_sheet(picture, some, min(each, 5), seed=number, **how)
        sheet.save(path := Path(name.format(number)))
        answer += [{"image": path.name, **place} for place in places]
    return answer


def assert_solved(result, answer):
    assert (result["status"], result["rows"], result["columns"]) == ("solved", 4, 5)
    figures = score(answer, result["pieces"])
    assert (figures["sure and right"], figures["wrong"], figures["turned wrong"]) == (SEAMS, 0, 0)


def test_each_stage_alone():
    sheet, places = cardboard.draw_sheet(PICTURE, CUTS[:10], 5)
    pixels = np.asarray(sheet)
    contrast = ground.contrast(pixels, ground.ground_of(pixels)[1])
    blots = outlines.blots_in(contrast, ground.threshold_of(contrast))
    assert len(blots) == 10
    for blot in blots:
        centre = curves.centre(blot.outline)
        true = min(places, key=lambda it: abs(complex(it["x"], it["y"]) - centre))
        assert curves.area(blot.outline) == pytest.approx(curves.area(true["outline"]), rel=0.05)
        points, _ = sides.side_steps(blot.outline, corners.corners_of(blot.outline).places)
        assert abs(points[:, -1] - points[:, 0]) == pytest.approx([80] * 4, rel=0.15)
        flats = (true["row"] in (0, 3)) + (true["column"] in (0, 4))
        assert (abs(sides.bulge(sides.levelled(points))) < 0.04).sum() == flats


@pytest.mark.parametrize(
    ("colour", "ending"), [("#14161a", "tiff"), ("#f4f2ee", "jpg"), ("#2a62b8", "heic")]
)
def test_any_ground_and_any_format(colour, ending):
    register_heif_opener()
    answer = save_sheets(name="sheets/{}." + ending, ground=colour)
    assert_solved(run_json("scan", "sheets"), answer)


def test_one_piece_to_a_picture():
    answer = save_sheets(each=1)
    assert_solved(run_json("scan", "sheets"), answer)


def test_a_phones_light_and_rotation_with_the_table_showing():
    sheet, places = cardboard.draw_sheet(PICTURE, CUTS, 5, "#f4f2ee")
    (exif := Image.Exif())[0x0112] = 6
    cardboard.as_a_phone_sees(sheet).rotate(90, expand=True).save("a.jpg", exif=exif, quality=90)
    answer = [it | {"image": "a.jpg", "x": it["x"] + 60, "y": it["y"] + 45} for it in places]
    assert_solved(run_json("scan", "a.jpg"), answer)


def test_sheets_taken_from_different_distances():
    answer = save_sheets()
    Image.open("sheets/2.png").resize([n * 3 // 2 for n in Image.open("sheets/2.png").size]).save(
        "sheets/2.png"
    )
    for row in answer[10:]:
        row.update(x=1.5 * row["x"], y=1.5 * row["y"])
    assert_solved(run_json("scan", "sheets"), answer)


def test_backs_give_the_outlines_of_fronts_that_are_as_dark_as_the_ground():
    picture = PICTURE.copy()
    for x in range(30, 400, 80):
        ImageDraw.Draw(picture).rectangle((x, 0, x + 14, 320), "#14161a")
    answer = save_sheets(each=2, name="sheets/{}f.png", picture=picture)
    backs = save_sheets(each=2, name="sheets/{}b.png", back="#b8a890")
    assert_solved(run_json("scan", "sheets", "--backs", "sheets/*b.png"), answer)
    alone = score(
        [it | {"degrees": ""} for it in backs], run_json("scan", "sheets/*b.png")["pieces"]
    )
    assert (alone["right"], alone["wrong"]) == (SEAMS, 0)
    Path("sheets/3b.png").unlink()
    result = run("scan", "sheets/*f.png", "--backs", "sheets/*b.png")
    assert result.exit_code == 2 and "9 pictures of backs, but there are 10" in result.stderr


def test_lost_pieces_leave_holes():
    lost = {(1, 1), (3, 2)}
    answer = save_sheets([cut for cut in CUTS if cut[:2] not in lost])
    result = run_json("scan", "sheets", "--save", "puzzle.json")
    assert (result["status"], result["rows"], result["columns"]) == ("partial", 4, 5)
    figures = score(answer, result["pieces"])
    assert (figures["right"], figures["wrong"]) == (SEAMS - 7, 0)
    assert js.solve(js.load("puzzle.json")).puzzle.holes == 2


@pytest.mark.parametrize("seed", [1, 2])
def test_no_sure_join_is_wrong_in_part_of_a_box(seed):
    picture = cardboard.scene(720, 600, seed)
    answer = save_sheets(cardboard.die_cut(picture, 10, 12, seed)[:70], 35, picture=picture)
    figures = score(answer, run_json("scan", "sheets")["pieces"])
    assert figures["found"] == 70 and figures["sure and wrong"] == 0
    assert figures["sure and right"] > 0.6 * figures["seams"]


def messy_sheet(path):
    sheet, _ = cardboard.draw_sheet(PICTURE, CUTS[:16], 5)
    at = complex(0.5 * sheet.width, 0.84 * sheet.height)
    cardboard.lay(sheet, PICTURE, CUTS[16], at, 10)
    cardboard.lay(sheet, PICTURE, CUTS[17], at + 70, 50)
    cardboard.lay(sheet, PICTURE, CUTS[18], at + 0.48 * sheet.width, 0)
    sheet.save(path, "PNG")
    return at


def test_pieces_that_touch_or_are_cut_are_listed_and_marked():
    at = messy_sheet("a.png")
    result = run_json("scan", "a.png", "-o", "out.png")
    touching, cut = sorted(result["skipped"], key=lambda it: it["x"])
    assert len(result["pieces"]) == 16
    assert "touch" in touching["reason"] and "cut by the edge" in cut["reason"]
    assert abs(complex(touching["x"], touching["y"]) - at - 35) < 25
    assert (np.asarray(Image.open("out.png")) == (255, 60, 60)).all(2).sum() > 500
    assert run("scan", "a.png").stderr.count("skipped: a.png at x ") == 2


def test_the_finished_picture_is_the_picture():
    save_sheets()
    assert run("scan", "sheets", "-o", "out.png").stdout == "solved: 20 pieces make 4 rows of 5\n"
    drawn = Image.open("out.png")
    drawn = drawn.crop((30, 30, drawn.width - 30, drawn.height - 30)).resize((40, 32))
    wanted = np.asarray(PICTURE.resize((40, 32)), float)
    assert min(abs(np.asarray(drawn.rotate(turn)) - wanted).mean() for turn in (0, 180)) < 6


def test_sat_has_the_last_word():
    save_sheets()
    found = run_json("scan", "sheets", "--save", "puzzle.json")["pieces"]
    board = run_json("solve", "puzzle.json", "--backend", "cadical")["board"]
    order = [cell["piece"] for row in board for cell in row]
    wanted = sorted(range(1, 21), key=lambda n: (found[n - 1]["row"], found[n - 1]["column"]))
    assert order in (wanted, wanted[::-1])
    assert js.load("puzzle.json").pieces[10].name == "2.png #1"
    assert run("check", "puzzle.json", "--map").stdout.startswith("unique")
    assert "p cnf" in run("export", "puzzle.json").stdout


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (["blank.png"], 2, "blank.png: no piece was found; lay them apart"),
        (["dot.png"], 2, "no piece was found"),
        (["coins.png"], 2, "2 skipped: it has no four clear corners"),
        (["absent"], 2, "no such file"),
        (["sheets", "-o", "sheets/1.png"], 2, "an input"),
        (["sheets", "-o", "out.pdf2"], 2, "no image format"),
        (["sheets", "--rows", 2, "--columns", 3], 2, "20 pieces were found, but 2 rows of 3"),
        (["sheets", "--rows", 2], 2, "both --rows and --columns"),
        (["sheets/1.png", "--save", "p.json"], 2, "give --rows and --columns"),
        (["sheets", "--timeout", 0.001], 5, "time limit"),
    ],
)
def test_what_can_not_be_done_says_why(words, code, cause):
    save_sheets()
    Image.new("RGB", (1, 1)).save("dot.png")
    (coins := Image.new("RGB", (400, 300), "white")).save("blank.png")
    for x in (50, 220):
        ImageDraw.Draw(coins).ellipse((x, 90, x + 100, 190), "brown")
    coins.save("coins.png")
    result = run("scan", *words)
    assert result.exit_code == code and cause in result.stderr


def test_a_text_puzzle_imports_nothing_for_images():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "jigsaw_sat",
        "solve",
        FIXTURES / "cat.txt",
    ]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imports
    assert not [it for it in ("cv2", "PIL", "scan.command", "assembling") if it in imports]


def test_the_guide_in_a_browser(browser):
    name = "sheets/<b>&'\"<script>alert(1)<!--GUIDE_DATA{}.png"
    save_sheets(name=name)
    messy_sheet("messy.png")
    found = run_json("scan", "sheets", "-o", "guide.html")["pieces"]
    page, trouble = browser.new_page(viewport={"width": 390, "height": 750}, offline=True), []
    for event in ("pageerror", "dialog", "requestfailed"):
        page.on(event, lambda it: trouble.append(it))
    page.goto(Path("guide.html").resolve().as_uri())
    assert page.locator("#sheets option").all_text_contents() == [
        name[7:].format(n) for n in (1, 2)
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    for view, number in (("board", 13), ("sheet", 17), ("board", 2)):
        page.locator(f'#{view} [data-piece="{number}"]').click()
        piece, words = found[number], page.inner_text("#words")
        assert f"Piece {number % 10 + 1} of {piece['image'][7:]}" in words
        assert f"Row {piece['row']}, column {piece['column']}" in words
        assert f" {min(round(piece['degrees']), 360 - round(piece['degrees']))}°" in words
        assert page.locator(f'.chosen[data-piece="{number}"]').count() == 2

    page.click("#turn")
    assert f"Row {piece['column']}, column {5 - piece['row']}" in page.inner_text("#words")
    page.locator('#board [data-piece="7"]').click()
    assert page.inner_text("#words").startswith("Piece 8 ")

    page.goto(page.url.partition("#")[0])
    places = []
    for _ in found:
        page.evaluate("document.getElementById('next').click()")
        piece = found[int(page.get_attribute("#board .chosen", "data-piece"))]
        places.append((piece["row"], piece["column"]))
    assert len(set(places)) == 20 and page.is_disabled("#next")
    assert all(row in (1, 4) or column in (1, 5) for row, column in places[:14])
    assert all(abs(a - c) + abs(b - d) == 1 for (a, b), (c, d) in pairwise(places[:14]))

    found = run_json("scan", "messy.png", "-o", "guide.html")["pieces"]
    page.reload()
    assert page.locator("#board .doubtful").count() == sum(not it["sure"] for it in found)
    page.locator(".skipped").first.click()
    assert page.inner_text("#words").startswith("Skipped: ")
    assert page.locator(".skipped").count() == 2 and not trouble


@needs_corpus
@pytest.mark.parametrize("name", ["toy-48", "crayons-32"])
def test_published_scans(name):
    found = run_json("scan", CORPUS / "scans" / name)["pieces"]
    images = {Path(piece["image"]).name for piece in found}
    figures = score(read_answer(CORPUS / "scans" / name / "answer.tsv", images), found)
    assert figures["sure and right"] == figures["seams"]


def test_the_result_is_plain_json():
    result = json.loads(run("scan", FIXTURES / "scans", "--json").stdout)
    keys = ["image", "x", "y", "group", "row", "column", "degrees", "sure"]
    assert [list(piece) for piece in result["pieces"]] == [keys] * 24
