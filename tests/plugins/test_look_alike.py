"""`scan` on pieces that look alike, and on pieces that fit but don't belong."""

import csv
from collections import defaultdict
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from tests import cardboard
from tests.benchmarks.scan_cases import coarse
from tests.benchmarks.scan_score import read_answer, score
from tests.helpers import CORPUS, needs_corpus, run_json
from tests.sheets import CUTS, PICTURE, in_a_folder, save_sheets  # noqa: F401


def true_rows(answer, pieces):
    """For each piece of a result, the nearest row of the answer."""

    def gap(piece, row):
        far = row["image"] != Path(piece["image"]).name
        return far, abs(complex(float(row["x"]) - piece["x"], float(row["y"]) - piece["y"]))

    return [min(answer, key=lambda row, it=it: gap(it, row)) for it in pieces]


def sure_boxes(answer, pieces):
    """For each group, the boxes from which its sure pieces come."""
    boxes = defaultdict(set)
    for piece, row in zip(pieces, true_rows(answer, pieces), strict=True):
        if piece["sure"]:
            boxes[piece["group"]].add(row["box"])
    return [*boxes.values()]


def test_two_pictures_from_one_die_are_not_one_puzzle():
    other = ImageOps.invert(cardboard.scene(*PICTURE.size, 2)).point(lambda it: 90 + it // 2)
    left = save_sheets([it for it in CUTS if it.column < 2], 20)
    right = save_sheets([it for it in CUTS if it.column >= 2], 20, "sheets/other.png", other)
    answer = [{**it, "box": 1} for it in left] + [{**it, "box": 2} for it in right]
    result = run_json("scan", "sheets")
    boxes = sure_boxes(answer, result["pieces"])
    assert (result["status"], len(result["pieces"]), {len(it) for it in boxes}) == (
        "partial",
        20,
        {1},
    )


def test_a_blank_piece_that_fits_is_not_sure():
    save_sheets([it for it in CUTS if it[:2] != (1, 2)])
    cardboard_brown = Image.new("RGB", PICTURE.size, "#8f9189")
    save_sheets([it for it in CUTS if it[:2] == (1, 2)], 1, "sheets/back.png", cardboard_brown)
    pieces = run_json("scan", "sheets")["pieces"]
    assert [Path(it["image"]).stem for it in pieces if not it["sure"]] == ["back"]


@needs_corpus
@pytest.mark.slow
@pytest.mark.parametrize("name", ["same-die", "mixed-boxes", "face-down"])
def test_published_traps(name):
    result = run_json("scan", *(CORPUS / "traps" / name).glob("*.jpg"))
    with open(CORPUS / "traps" / name / "truth.tsv", newline="") as file:
        answer = [{"degrees": None, **it} for it in csv.DictReader(file, delimiter="\t")]
    pieces, rows = result["pieces"], true_rows(answer, result["pieces"])
    assert result["status"] == "partial" and {len(it) for it in sure_boxes(answer, pieces)} == {1}
    assert not any(it["sure"] and row["face down"] for it, row in zip(pieces, rows, strict=True))
    assert score(answer, pieces)["sure and wrong"] == 0


@needs_corpus
@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "factor", "least"),
    [("hotel-500", 1, 0.98), ("butterflies-513", 0.25, 0.95), ("owl-300", 0.19, 0.95)],
)
def test_published_boxes_whose_pieces_look_alike(name, factor, least):
    files = [*(CORPUS / "phone" / name).iterdir()]
    for file in files if factor < 1 else ():
        coarse(Image.open(file), factor, f"sheets/{file.name}")
    answer = read_answer(CORPUS / "phone/answers" / f"{name}.tsv", {it.name for it in files})
    answer = [it | {axis: factor * float(it[axis]) for axis in "xy"} for it in answer]
    figures = score(answer, run_json("scan", *(["sheets"] if factor < 1 else files))["pieces"])
    assert (figures["right"], figures["wrong"]) == (figures["seams"], 0)
    assert figures["sure and right"] >= least * figures["seams"]
