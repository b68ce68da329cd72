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
    for name in ("XDG_CONFIG_HOME", "APPDATA", "HOME"):  # where a server keeps the user's key
        monkeypatch.setenv(name, str(tmp_path / "home"))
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


def messy_sheet(path):
    sheet, _ = cardboard.draw_sheet(PICTURE, CUTS[:16], 5)
    at = complex(0.5 * sheet.width, 0.84 * sheet.height)
    cardboard.lay(sheet, PICTURE, CUTS[16], at, 10)
    cardboard.lay(sheet, PICTURE, CUTS[17], at + 70, 50)
    cardboard.lay(sheet, PICTURE, CUTS[18], at + 0.48 * sheet.width, 0)
    sheet.save(path, "PNG")
    return at


def assert_solved(result, answer):
    assert (result["status"], result["rows"], result["columns"]) == ("solved", 4, 5)
    figures = score(answer, result["pieces"])
    assert (figures["sure and right"], figures["wrong"], figures["turned wrong"]) == (SEAMS, 0, 0)
