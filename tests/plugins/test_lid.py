"""`scan --lid`, on drawn pieces whose places on the lid are known."""

import csv

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests import cardboard
from tests.benchmarks import scan_cases
from tests.helpers import CORPUS, FIXTURES, needs_corpus, run, run_json
from tests.sheets import in_a_folder, save_sheets  # noqa: F401

PICTURE = cardboard.scene(640, 480, seed=3)
CUTS = sorted(cardboard.die_cut(PICTURE, 6, 8), key=lambda cut: (cut.row, cut.column))


def scanned(cuts, *words, lid=None, picture=PICTURE, **how):
    """Draw these cuts, scan them with a lid, and return the result and each piece's true place."""
    answer = save_sheets(cuts, 12, picture=picture, **how)
    answer = [it | {"row": it["row"] + 1, "column": it["column"] + 1} for it in answer]
    (lid or scan_cases.as_lid(picture, 900)).save("sheets/lid.png")
    result = run_json("scan", "sheets", "--lid", "sheets/lid.png", *words)

    def truth(piece):
        own = (it for it in answer if piece["image"].endswith(it["image"]))
        return min(own, key=lambda it: abs(it["x"] - piece["x"]) + abs(it["y"] - piece["y"]))

    return result, [truth(piece) for piece in result["pieces"]]


def apart(degrees, others):
    """Return the difference between two angles, from 0 to 180 degrees."""
    return abs((degrees - others + 180) % 360 - 180)


@pytest.mark.parametrize(
    "cuts", [pytest.param(CUTS[19:20], marks=pytest.mark.slow), CUTS[1::10]], ids=["one", "five"]
)
def test_a_few_pieces_get_their_places_and_turns_in_the_pixels_of_the_lid(cuts):
    result, truths = scanned(cuts, lid=PICTURE.resize((3200, 2400)))
    assert f"a sure place for {len(cuts)} of {len(cuts)}" in result["verdict"]
    for piece, truth in zip(result["pieces"], truths, strict=True):
        lid = piece["lid"]
        assert (lid["x"] // 400 + 1, lid["y"] // 400 + 1) == (truth["column"], truth["row"])
        assert apart(lid["degrees"], truth["degrees"]) < 8 and lid["sure"]
        assert lid["others"] == []


@pytest.mark.slow
def test_pieces_that_do_not_touch_get_true_rows_and_columns_and_the_way_up():
    cuts = [cut for n, cut in enumerate(CUTS) if (n // 8 + n % 8) % 2]
    result, truths = scanned(cuts, "-o", "done.png")
    assert (result["rows"], result["columns"]) == (6, 8)
    sure = [(it, truth) for it, truth in zip(result["pieces"], truths, strict=True) if it["sure"]]
    assert len(sure) >= 20
    for piece, truth in sure:
        assert (piece["group"], piece["row"], piece["column"]) == (1, truth["row"], truth["column"])
        assert apart(piece["degrees"], truth["degrees"]) < 8
    assert Image.open("done.png").width > 900  # the lid's border shows too


@pytest.mark.slow
def test_a_plain_piece_is_sure_only_with_its_group():
    pixels = np.array(PICTURE)
    pixels[:190] = (120, 170, 230)
    sky = Image.fromarray(pixels)
    result, truths = scanned(CUTS[3:4] + CUTS[25::5], picture=sky)
    sure = {
        truth["row"]
        for it, truth in zip(result["pieces"], truths, strict=True)
        if (it["lid"] or {}).get("sure")
    }
    assert sure == {4, 5, 6}
    result, truths = scanned(CUTS, picture=sky)
    assert result["status"] == "solved"
    for piece, truth in zip(result["pieces"], truths, strict=True):
        assert (piece["row"], piece["column"], piece["lid"]["sure"]) == (
            truth["row"],
            truth["column"],
            True,
        )


@pytest.mark.slow
def test_a_wrong_lid_is_named_and_spoils_nothing():
    result, _ = scanned(CUTS, lid=Image.open(FIXTURES / "scans" / "1.jpg"))
    assert result["status"] == "solved" and "may be the wrong one" in result["verdict"]
    assert not any(piece["lid"] for piece in result["pieces"])


def test_a_plain_piece_gets_five_numbered_places_and_is_no_back():
    pixels = np.array(PICTURE)
    pixels[:190] = (120, 170, 230)
    sky = Image.fromarray(pixels)
    result, _ = scanned(CUTS[3:4], "--pieces", "48", "-o", "a.png", picture=sky, lid=sky)
    lid = result["pieces"][0]["lid"]
    places = [lid, *lid["others"]]
    assert not lid["sure"] and len({(it["x"], it["y"], it["degrees"]) for it in places}) == 5
    assert all(0 < it["x"] < 640 and 0 < it["y"] < 190 for it in places)
    assert result["verdict"].endswith("0 of 1 piece, and the likeliest places for it")
    is_amber = (np.array(Image.open("a.png")) == (255, 170, 0)).all(2)
    on_sky, _, below = np.array_split(is_amber, [len(is_amber) // 2, len(is_amber) * 3 // 4])
    assert on_sky.sum() > 3 * below.sum() > 0


@pytest.mark.slow
def test_one_piece_blames_no_lid_and_asks_for_the_number_on_the_box():
    result, _ = scanned(CUTS[19:20], lid=Image.open(FIXTURES / "lids" / "cat.jpg"))
    lid = result["pieces"][0]["lid"]
    assert not lid["sure"] and len(lid["others"]) == 4
    assert "--pieces" in result["verdict"] and "wrong" not in result["verdict"]


@pytest.mark.slow
@pytest.mark.parametrize("words", [("--pieces", "520"), ("--rows", "20", "--columns", "25"), ()])
@pytest.mark.parametrize("degrees", [0, 25])
def test_one_piece_is_found_among_500_on_a_lid_that_is_askew(words, degrees):
    picture = cardboard.scene(2000, 1600, seed=4)
    cut = next(it for it in cardboard.die_cut(picture, 20, 25) if (it.row, it.column) == (13, 6))
    lid = ImageOps.expand(picture.reduce(2), 200, "white").rotate(degrees, fillcolor="white")
    result, _ = scanned([cut], *words, picture=picture, lid=lid)
    true = complex(6.5 * 40 - 500, 13.5 * 40 - 400) * 1j ** (-degrees / 90) + 700 + 600j
    found = result["pieces"][0]["lid"]
    assert found["sure"] and abs(complex(found["x"], found["y"]) - true) < 10


@pytest.mark.slow
@pytest.mark.parametrize("cuts", [CUTS[19:20], CUTS[1::10], CUTS], ids=["one", "five", "all"])
def test_a_mirrored_lid_gives_no_sure_place(cuts):
    result, _ = scanned(cuts, "--pieces", "48", lid=ImageOps.mirror(PICTURE))
    assert not any(piece["lid"] and piece["lid"]["sure"] for piece in result["pieces"])
    assert cuts != CUTS or result["status"] == "solved"


@pytest.mark.slow
def test_a_picture_that_repeats_gives_no_sure_place_but_is_not_blamed():
    picture = Image.fromarray(np.tile(np.array(PICTURE)[:160, :160], (3, 4, 1)))
    result, _ = scanned(CUTS[9:39:3], "--pieces", "48", picture=picture, lid=picture)
    assert not any(piece["lid"]["sure"] for piece in result["pieces"])


@needs_corpus
@pytest.mark.slow
def test_real_pieces_of_a_large_puzzle_are_placed_one_by_one():
    folder, right, sure = CORPUS / "one-piece", [], []
    for row in csv.DictReader((folder / "answer.tsv").read_text().splitlines(), delimiter="\t"):
        words = folder / row["image"], "--lid", folder / "lid.png", "--pieces", "1000"
        lid = run_json("scan", *words)["pieces"][0]["lid"]
        right.append(
            (lid["y"] // 45 + 1, lid["x"] // 45 + 1) == (int(row["row"]), int(row["column"]))
        )
        sure += right[-1:] * lid["sure"]
    assert sum(right) >= 13 and len(sure) >= 10 and all(sure)


@needs_corpus
@pytest.mark.slow
def test_a_real_lid_in_a_mirror_is_named(tmp_path):
    ImageOps.mirror(Image.open(CORPUS / "phone/lids/meadow-100.jpg")).save("lid.jpg")
    result = run_json("scan", CORPUS / "phone/meadow-100", "--lid", "lid.jpg")
    assert result["status"] == "solved" and "mirror image" in result["verdict"]


def test_backs_alone_say_that_a_lid_needs_fronts():
    result, _ = scanned(CUTS[:12], back="#b9a98c")
    assert "the lid needs fronts" in result["verdict"]


def test_a_folder_of_lids_is_refused():
    result = run("scan", FIXTURES / "scans" / "1.jpg", "--lid", FIXTURES / "scans")
    assert result.exit_code == 2 and "one picture" in result.stderr
