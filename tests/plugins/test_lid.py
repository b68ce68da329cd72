"""`scan --lid`, on drawn pieces whose places on the lid are known."""

import numpy as np
import pytest
from PIL import Image

from tests import cardboard
from tests.benchmarks import scan_cases
from tests.helpers import FIXTURES, run, run_json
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


def test_backs_alone_say_that_a_lid_needs_fronts():
    result, _ = scanned(CUTS[:12], back="#b9a98c")
    assert "The lid needs fronts" in result["verdict"]


def test_a_folder_of_lids_is_refused():
    result = run("scan", FIXTURES / "scans" / "1.jpg", "--lid", FIXTURES / "scans")
    assert result.exit_code == 2 and "one picture" in result.stderr
