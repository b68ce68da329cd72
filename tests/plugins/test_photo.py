import numpy as np
import pytest
from PIL import Image

from tests.helpers import run, run_json


def scene(wide=96, high=72):
    """Smooth, and nowhere the same."""
    coarse = np.random.default_rng(1).integers(0, 256, (high // 8, wide // 8, 3), np.uint8)
    return Image.fromarray(coarse).resize((wide, high), Image.Resampling.BICUBIC)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def round_trip(source, *flags):
    assert run("photo", "cut", source, *flags, "--seed", 3, "-o", "mixed.png").exit_code == 0
    assert run("photo", "solve", "mixed.png", *flags, "-o", "back.png").exit_code == 0
    assert Image.open("mixed.png").tobytes() != Image.open("back.png").tobytes()
    return Image.open("back.png")


@pytest.mark.parametrize("mode", ["RGB", "L", "P", "RGBA", "LA", "I;16"])
def test_each_kind_of_image_comes_back_pixel_for_pixel(mode):
    deep = Image.fromarray(np.asarray(scene().convert("L"), np.uint16) * 200)
    image = deep if mode == "I;16" else scene().quantize() if mode == "P" else scene().convert(mode)
    image.save("in.png")
    back = round_trip("in.png", "--tile", 24)
    assert (back.mode, back.tobytes(), back.getpalette()) == (
        mode,
        image.tobytes(),
        image.getpalette(),
    )


def test_oblong_and_turned_tiles():
    scene().save("in.png")
    assert round_trip("in.png", "--tile", "16x12").tobytes() == scene().tobytes()
    back = round_trip("in.png", "--tile", 12, "--moves", "turn")
    assert scene().tobytes() in (back.tobytes(), back.rotate(180).tobytes())


def test_exif_rotation_is_honoured():
    (exif := Image.Exif())[0x0112] = 6
    scene().rotate(90, expand=True).save("in.png", exif=exif)
    assert round_trip("in.png", "--tile", 24).tobytes() == scene().tobytes()


def test_a_folder_of_tiles(tmp_path):
    (tmp_path / "tiles").mkdir()
    (tmp_path / "tiles" / "._0.png").write_text("no image")
    for cell in range(12):
        x, y = cell % 4 * 24, cell // 4 * 24
        scene().crop((x, y, x + 24, y + 24)).save(f"tiles/{cell * 5 % 12:02}.png")
    board = run_json("photo", "solve", "tiles", "--rows", 3, "--columns", 4)["board"]
    assert [it["piece"] - 1 for row in board for it in row] == [c * 5 % 12 for c in range(12)]
    assert "12 images" in run("photo", "solve", "tiles", "--json").stderr


def test_cut_crops_and_solve_lists_the_sizes():
    scene().save("in.png")
    cropped = run("photo", "cut", "in.png", "--tile", 20, "-o", "out.png")
    assert "cropped from 96x72 to 80x60" in cropped.stderr
    result = run("photo", "solve", "in.png", "--tile", 20, "-o", "out.png")
    assert result.exit_code == 2 and "2, 3, 4, 6, 8, 12, 24 (" in result.stderr


@pytest.mark.parametrize(
    ("source", "output", "cause"),
    [
        ("huge.png", "out.png", "limit is 50,000,000"),
        ("text.png", "out.png", "can't be read as an image"),
        ("absent.png", "out.png", "No such file"),
        ("in.png", "in.png", "an input"),
        ("in.png", "out.svg", "no image format"),
    ],
)
def test_bad_input_is_refused_by_cause(source, output, cause, tmp_path):
    scene().save("in.png")
    (tmp_path / "text.png").write_text("no image")
    if source == "huge.png":
        Image.new("1", (8000, 8000)).save(source)
    result = run("photo", "solve", source, "--tile", 24, "-o", output)
    assert result.exit_code == 2 and cause in result.stderr


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr("jigsaw_sat_plugins.photo.commands.find_spec", lambda name: None)
    assert "jigsaw-sat[photo]" in run("photo", "solve", "a.png", "--tile", 8, "--json").stderr
