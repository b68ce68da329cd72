"""Drawn sheets on disk, and what the tests of `scan` ask of a result."""

from pathlib import Path

import pytest

from tests import cardboard
from tests.benchmarks.scan_score import score

PICTURE = cardboard.scene(400, 320)
CUTS = cardboard.die_cut(PICTURE, 4, 5)
SEAMS = 31


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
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
