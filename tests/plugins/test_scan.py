import json
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pillow_heif import register_heif_opener

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.comparison import sides
from jigsaw_sat_plugins.vision.scan.detection import blobs, corners, network
from jigsaw_sat_plugins.vision.scan.detection.scale import piece_width
from tests import cardboard
from tests.benchmarks import scan_cases
from tests.benchmarks.scan_score import read_answer, score
from tests.helpers import CORPUS, FIXTURES, needs_corpus, run, run_json
from tests.sheets import CUTS, PICTURE, SEAMS, assert_solved, in_a_folder, messy_sheet, save_sheets  # noqa: F401


def test_each_stage_alone():
    sheet, places = cardboard.draw_sheet(PICTURE, CUTS[:10], 5)
    pixels = np.asarray(sheet)
    assert piece_width(pixels) == pytest.approx(80, rel=0.1)
    found = blobs.blobs_in(network.logits_of(pixels), 80)
    assert len(found) == 10
    for blob in found:
        centre = curves.centre(blob.outline)
        true = min(places, key=lambda it: abs(complex(it["x"], it["y"]) - centre))
        assert curves.area(blob.outline) == pytest.approx(curves.area(true["outline"]), rel=0.05)
        points, _ = curves.sides_of(blob.outline, corners.corners_of(blob.outline)[0].places, 48)
        assert abs(points[:, -1] - points[:, 0]) == pytest.approx([80] * 4, rel=0.15)
        flats = (true["row"] in (0, 3)) + (true["column"] in (0, 4))
        own = sides.measured(
            points[None], np.zeros((4, 48, 3)), np.zeros(4, bool), np.zeros(1, int)
        )
        assert own.is_flat.sum() == flats


@pytest.mark.parametrize(
    ("colour", "ending"), [("#14161a", "tiff"), ("#f4f2ee", "jpg"), ("#2a62b8", "heic")]
)
def test_any_ground_and_any_format(colour, ending):
    register_heif_opener()
    answer = save_sheets(name="sheets/{}." + ending, ground=colour)
    assert_solved(run_json("scan", "sheets"), answer)


@pytest.mark.slow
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


@pytest.mark.slow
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
    assert "sheets/3f.png: no backs match it" in result.stderr


def save_both_faces(**how):
    save_sheets(name="sheets/{}b.png", back="#b8a890")
    return save_sheets(name="sheets/{}f.png", **how)


@pytest.mark.parametrize("degrees", [0, 90, 180])
@pytest.mark.slow
def test_backs_are_paired_and_turned_by_their_outlines(degrees):
    answer = save_both_faces()
    one, other = (Image.open(f"sheets/{n}b.png").copy() for n in (1, 2))
    one.rotate(degrees, expand=True).save("sheets/2b.png")
    other.save("sheets/1b.png")
    result = run("scan", "sheets", "--backs", "sheets/*b.png", "--json")
    assert not result.stderr
    assert_solved(json.loads(result.stdout), answer)


@pytest.mark.slow
def test_backs_that_match_no_fronts_are_refused():
    save_both_faces()
    save_sheets(cardboard.die_cut(PICTURE, 4, 5, seed=2)[:10], name="sheets/2b.png", back="tan")
    result = run("scan", "sheets", "--backs", "sheets/*b.png")
    assert result.exit_code == 2 and "2b.png: these backs match no sheet" in result.stderr


@pytest.mark.slow
def test_backs_lie_rightly_turned_on_dark_fronts_with_heavy_shadows():
    dark = PICTURE.point(lambda level: level // 3)
    answer = save_both_faces(picture=dark, ground="#f0eef8", shade=6)
    assert_solved(run_json("scan", "sheets", "--backs", "sheets/*b.png"), answer)


@pytest.mark.parametrize("ending", ["heic", "retaken.jpg"])
@pytest.mark.slow
def test_a_second_picture_of_a_sheet_is_left_out(ending):
    register_heif_opener()
    answer, again = save_sheets(), Image.open("sheets/2.png")
    (again if ending == "heic" else scan_cases.retaken(again)).save(f"sheets/2.{ending}")
    result = run_json("scan", "sheets")
    [pair] = result["repeated"]
    assert {pair["image"], pair["same_as"]} == {"sheets/2.png", f"sheets/2.{ending}"}
    assert (result["status"], len(result["pieces"])) == ("solved", len(answer))
    assert f"left out: {pair['image']} shows the same" in run("scan", "sheets").stderr


def test_pieces_in_two_pictures_that_overlap_count_once():
    sheet, _ = cardboard.draw_sheet(PICTURE, CUTS, 5)
    step = sheet.width / 5.3
    sheet.crop((0, 0, 4.15 * step, sheet.height)).save("sheets/1.png")
    sheet.crop((2.15 * step, 0, sheet.width, sheet.height)).save("sheets/2.png")
    assert run("scan", "sheets").stdout.startswith("solved: 20 pieces")


def test_each_page_of_a_tiff_is_a_sheet():
    save_sheets()
    one, other = (Image.open(f"sheets/{n}.png") for n in (1, 2))
    one.save("both.tiff", save_all=True, append_images=[other])
    result = run_json("scan", "both.tiff")
    assert (result["status"], {it["page"] for it in result["pieces"]}) == ("solved", {1, 2})
    assert "it has 2 pages" in run("photo", "solve", "both.tiff", "--json").stderr


def test_exif_that_can_not_be_written_again():
    sheet, places = cardboard.draw_sheet(PICTURE, CUTS, 5)
    # Orientation 6, and a resolution that is text where a fraction belongs.
    tags = struct.pack("<HHHIIHHI4sI", 2, 0x112, 3, 1, 6, 0x11A, 2, 4, b"abc\0", 0)
    sheet.rotate(90, expand=True).save("a.jpg", exif=b"Exif\0\0II*\0\x08\0\0\0" + tags)
    assert_solved(run_json("scan", "a.jpg"), [it | {"image": "a.jpg"} for it in places])


@pytest.mark.slow
def test_a_side_of_over_32767_pixels():
    sheet, strip = cardboard.draw_sheet(PICTURE, CUTS, 20)[0], Image.new("RGB", (33000, 200))
    strip.paste(sheet, (29000, 0))
    strip.save("a.png")
    assert run_json("scan", "a.png", "-o", "out.png")["status"] == "solved"


@pytest.mark.parametrize("degrees", [(15, 0), (8, -8)])
@pytest.mark.slow
def test_sheets_that_are_tilted_against_each_other(degrees):
    save_sheets(ground="#2a62b8")
    for number, tilt in enumerate(degrees, 1):
        scan_cases.tilted(Image.open(path := f"sheets/{number}.png"), tilt).save(path)
    assert run("scan", "sheets").stdout.startswith("solved")


def test_a_pen_and_a_reflection_are_neither_pieces_nor_skipped():
    sheet, _ = cardboard.draw_sheet(PICTURE, CUTS, 5, "#30343a")
    table = Image.new("RGB", (sheet.width + 100, 2 * sheet.height), "#30343a")
    table.paste(sheet)
    mirrored = sheet.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    table.paste(
        Image.blend(mirrored, Image.new("RGB", sheet.size, "#30343a"), 0.5), (0, sheet.height)
    )
    ImageDraw.Draw(table).line((sheet.width + 20, 40, sheet.width + 60, 500), "crimson", 24)
    table.save("a.png")
    result = run_json("scan", "a.png")
    assert (result["status"], result["skipped"]) == ("solved", [])


@pytest.mark.parametrize(
    ("is_kept", "words"),
    [
        (lambda row, column: row < 3 and column < 3, "part of a larger puzzle"),
        (lambda row, column: row < 3, "part of a larger puzzle"),
        (lambda row, column: 0 < row < 3 and 0 < column < 4, "part of a larger puzzle"),
    ],
    ids=["a corner", "less a row", "less the frame"],
)
def test_part_of_a_box_is_called_that(is_kept, words):
    save_sheets([cut for cut in CUTS if is_kept(cut.row, cut.column)])
    result = run_json("scan", "sheets")
    assert (result["status"], result["rows"], result["holes"]) == ("partial", None, None)
    assert words in result["verdict"]


def test_two_puzzles_are_called_that():
    save_sheets()
    other = cardboard.scene(320, 240, 2)
    save_sheets(cardboard.die_cut(other, 3, 4, 2), 12, "sheets/other.png", other)
    assert "more than one puzzle" in run("scan", "sheets").stdout


def test_lost_pieces_leave_holes():
    lost = {(1, 1), (3, 2)}
    answer = save_sheets([cut for cut in CUTS if cut[:2] not in lost])
    result = run_json("scan", "sheets", "--save", "puzzle.json")
    assert (result["status"], result["rows"], result["columns"]) == ("partial", 4, 5)
    figures = score(answer, result["pieces"])
    assert (figures["right"], figures["wrong"]) == (SEAMS - 7, 0)
    assert js.solve(js.load("puzzle.json")).puzzle.holes == 2
    holes = {(it["row"] - 1, it["column"] - 1) for it in result["holes"]}
    assert holes in (lost, {(3 - row, 4 - column) for row, column in lost})
    assert "2 pieces are missing from 4 rows of 5. The holes are at row " in result["verdict"]


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.slow
def test_no_sure_join_is_wrong_in_part_of_a_box(seed):
    picture = cardboard.scene(720, 600, seed)
    answer = save_sheets(cardboard.die_cut(picture, 10, 12, seed)[:70], 35, picture=picture)
    figures = score(answer, run_json("scan", "sheets")["pieces"])
    assert (figures["found"], figures["sure and wrong"], figures["sure and misplaced"]) == (
        70,
        0,
        0,
    )
    assert figures["sure and right"] > 0.6 * figures["seams"]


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
        (["blank.png"], 2, "blank.png: no piece was found; lay the pieces apart"),
        (["dot.png"], 2, "no piece was found"),
        (["coins.png"], 2, "coins.png: no piece was found; "),
        (["papers"], 2, "scan.pdf: can't be read as an image: save it as JPEG"),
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
    shutil.copytree("sheets", "papers")
    coins.save("papers/scan.pdf")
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


@needs_corpus
@pytest.mark.parametrize("name", ["toy-48", "crayons-32"])
@pytest.mark.slow
def test_published_scans(name):
    found = run_json("scan", CORPUS / "scans" / name)["pieces"]
    images = {Path(piece["image"]).name for piece in found}
    figures = score(read_answer(CORPUS / "scans" / name / "answer.tsv", images), found)
    assert figures["sure and right"] == figures["seams"]


def published(name, *words):
    """Scan some pictures of a published set, and return the result and its score."""
    result = run_json("scan", *words)
    images = {Path(piece["image"]).name for piece in result["pieces"]}
    answer = read_answer(CORPUS / "scans" / name / "answer.tsv", images)
    return result, score(answer, result["pieces"])


@needs_corpus
@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "pattern", "numbers", "least"),
    [
        ("rose-572", "{}b.jpg", (1, 4, 7, 8, 13, 16), 1),
        ("rose-572", "{}f.jpg", range(1, 12), 140),
        ("white-1000", "{}.png", (8, 13, 17, 18), 1),
    ],
)
def test_no_sure_seam_is_wrong_in_part_of_a_published_box(name, pattern, numbers, least):
    words = [CORPUS / "scans" / name / pattern.format(n) for n in numbers]
    for front in [it for it in words if it.stem.endswith("f")]:  # fronts come with their backs
        shutil.copy(front.with_stem(front.stem[:-1] + "b"), "sheets")
    _, figures = published(name, *words, *["--backs", "sheets"] * ("f" in pattern))
    assert figures["sure and wrong"] == 0 and figures["sure and right"] >= least


@needs_corpus
@pytest.mark.slow
def test_published_backs_that_are_exchanged_and_upside_down_with_a_sheet_taken_twice():
    peach = CORPUS / "scans" / "peach-49"
    Image.open(peach / "1b.jpg").rotate(180).save("2b.jpg", quality=95)
    shutil.copy(peach / "2b.jpg", "1b.jpg")
    for other in peach.glob("[3-9]b.jpg"):
        shutil.copy(other, other.name)
    shutil.copy(peach / "1f.jpg", "sheets/1f.jpg")
    result, figures = published("peach-49", *peach.glob("*f.jpg"), "sheets", "--backs", "?b.jpg")
    assert (result["status"], figures["sure and right"], len(result["repeated"])) == (
        "solved",
        84,
        1,
    )


def test_a_wavy_outline_is_flat_unless_the_box_has_inner_sides_like_it():
    def flats(*bulges):
        return sides.Sides(None, None, None, np.array(bulges), None, False, None).is_flat.sum()

    assert flats(0.01, -0.02, 0.046, 0.058, 0.082, 0.21, -0.27) == 5
    assert flats(0.002, -0.004, 0.07, 0.08, 0.1, 0.12, 0.15, 0.17, -0.27) == 2


def test_the_result_is_plain_json():
    result = json.loads(run("scan", FIXTURES / "scans", "--json").stdout)
    keys = ["image", "page", "x", "y", "group", "row", "column", "degrees", "sure", "target", "lid"]
    assert [list(piece) for piece in result["pieces"]] == [keys] * 24


@pytest.mark.parametrize("scale", [2, pytest.param(17, marks=pytest.mark.slow)])
def test_a_huge_jpeg_is_read_at_half_size_and_told_in_its_own_pixels(scale, monkeypatch):
    sheet, places = cardboard.draw_sheet(PICTURE, CUTS, 5)
    (exif := Image.Exif())[0x0112] = 6
    large = sheet.rotate(90, expand=True).resize((scale * sheet.height, scale * sheet.width))
    large.save("a.jpg", exif=exif, quality=90)
    if scale == 2:
        monkeypatch.setattr(
            "jigsaw_sat_plugins.vision.images.MAX_PIXELS", 2 * sheet.width * sheet.height
        )
    else:
        assert large.width * large.height > 200_000_000
    answer = [it | {"image": "a.jpg", "x": scale * it["x"], "y": scale * it["y"]} for it in places]
    assert_solved(run_json("scan", "a.jpg", "-o", "out.png"), answer)
    assert "a JPEG may have 250,000,000" in run("photo", "solve", "a.jpg", "--json").stderr


@pytest.mark.slow
def test_single_pieces_that_are_taken_from_different_distances():
    answer = save_sheets(each=1)
    for number, row in enumerate(answer):
        scale, sheet = 1 + number % 3, Image.open(path := f"sheets/{row['image']}")
        sheet.resize((scale * sheet.width, scale * sheet.height)).save(path)
        row.update(x=scale * row["x"], y=scale * row["y"])
    result = run_json("scan", "sheets")
    figures = score(answer, result["pieces"])
    assert (result["skipped"], figures["found"], figures["sure and wrong"]) == ([], 20, 0)
    assert figures["right"] == SEAMS


def test_a_second_picture_of_a_single_piece_is_left_out():
    save_sheets(CUTS[:2], each=1)
    Image.open("sheets/1.png").save("sheets/3.jpg", quality=90)
    result = run_json("scan", "sheets")
    assert (len(result["pieces"]), len(result["repeated"])) == (2, 1)


@needs_corpus
@pytest.mark.parametrize(
    ("names", "pieces"),
    [
        (["traps/look-alike"], 2),
        (["one-piece/5.jpg", "one-piece/7.jpg"], 2),
        (["phone/objects-35"], 35),
    ],
)
def test_each_published_piece_is_found_and_nothing_else(names, pieces):
    result = run_json("scan", *(CORPUS / name for name in names))
    assert (len(result["pieces"]), result["repeated"]) == (pieces, [])


def test_an_object_among_the_pieces_is_none_of_them():
    sheet, _ = cardboard.draw_sheet(PICTURE, CUTS, 6)
    at = complex(0.75 * sheet.width, 0.84 * sheet.height)
    shard = [-55 - 30j, -10 - 18j, 30 - 48j, 38 - 8j, 58 + 25j, 8 + 26j, -25 + 50j, -30 + 10j]
    ImageDraw.Draw(sheet).polygon([((at + z).real, (at + z).imag) for z in shard], "gray")
    sheet.save("a.png")
    result = run_json("scan", "a.png")
    assert (result["status"], len(result["pieces"])) == ("solved", 20)


@pytest.mark.slow
def test_pieces_without_tabs_are_told_that():
    square = np.array([0, 80, 80 + 80j, 80j])
    save_sheets([it._replace(outline=square + 80 * complex(it.column, it.row)) for it in CUTS])
    for source in ("sheets", "sheets/1.png", "sheets/2.png"):
        said = run("scan", source).output
        assert "has no tabs and no blanks" in said and "apart" not in said


def test_a_cut_piece_is_not_blamed_on_touching():
    sheet, _ = cardboard.draw_sheet(PICTURE, CUTS, 5)
    sheet.crop((0, 0, sheet.width, 0.86 * sheet.height)).save("a.png")
    assert "Keep every piece inside the picture, and take a.png" in run("scan", "a.png").stdout


@needs_corpus
@pytest.mark.slow
def test_good_sheets_are_not_blamed_for_those_that_are_missing():
    sheets = sorted((CORPUS / "phone" / "hotel-500").iterdir())
    verdict = run_json("scan", *sheets[1:])["verdict"]
    assert "nearer" not in verdict and "add pictures of" in verdict.lower()
