import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, TiffImagePlugin
from pillow_heif import register_heif_opener

from jigsaw_sat.support.deadline import check_time
from jigsaw_sat_plugins.vision import images
from jigsaw_sat_plugins.vision.photo.seams import seam_costs
from tests.benchmarks.photo_cases import CASES, drawing, neighbours_right, shuffled
from tests.helpers import CORPUS, needs_corpus, run, run_json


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
        ("huge.png", "out.png", "limit is 120,000,000 pixels. Save it smaller: 150 pixels across"),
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
        Image.new("1", (11000, 11000)).save(source)
    result = run("photo", "solve", source, "--tile", 24, "-o", output)
    assert result.exit_code == 2 and cause in result.stderr


WIDER = {"wide margin": {"tile": (56, 56), "margin": 130}, "three by two": {"tile": (112, 112)}}


@pytest.mark.parametrize("case", [*CASES, *WIDER])
def test_the_grid_is_found(case):
    how = (CASES | WIDER)[case]
    picture = scene(336, 224) if case != "gap" else scene(448, 336)
    path, origins = shuffled(picture, "in", 1, **how)
    result = run_json("photo", "solve", path, "-o", "out.png")
    assert result["tile"] == list(how.get("tile", (28, 28)))
    assert neighbours_right(result, origins) == 1
    assert Image.open("out.png").size == Image.open(path).size
    given = run_json("photo", "solve", path, "--tile", "{}x{}".format(*result["tile"]))
    assert given["board"] == result["board"]
    if case == "remainder":
        assert Image.open("out.png").tobytes() == picture.tobytes()


@pytest.mark.parametrize(("zoom", "how"), [(1.37, {}), (0.83, {"line": 1}), (1.25, {"gutter": 3})])
def test_a_zoomed_screenshot(zoom, how):
    path, origins = shuffled(scene(84, 56).resize((336, 224)), "in", 1, (56, 56), margin=20, **how)
    image = Image.open(path)
    image.resize([round(n * zoom) for n in image.size], Image.Resampling.BILINEAR).save(path)
    assert neighbours_right(run_json("photo", "solve", path, "-o", "out.png"), origins) == 1


def test_with_no_grid_it_names_the_likeliest_sizes():
    scene().save("in.jpg")
    result = run("photo", "solve", "in.jpg", "-o", "out.png")
    assert result.exit_code == 2 and "no grid is clear, so give --tile" in result.stderr
    assert "The likeliest sizes are " in result.stderr


@pytest.mark.parametrize(
    ("noise", "word"), [(0, "put back"), (25, "put back"), (60, "doubtful"), (300, "doubtful")]
)
@pytest.mark.slow
def test_it_is_never_much_surer_than_it_is_right(noise, word):
    grain = np.random.default_rng(1).normal(0, noise, (120, 160, 3))
    picture = Image.fromarray((np.asarray(scene(160, 120)) + grain).clip(0, 255).astype(np.uint8))
    path, origins = shuffled(picture, "in", 1, (10, 10))
    result = run_json("photo", "solve", path, "--tile", 10)
    right = neighbours_right(result, origins)
    assert right - 0.5 <= result["sure_share"] <= right + 0.1
    said = run("photo", "solve", path, "--tile", 10, "-o", "out.png").stderr
    assert said.startswith(word), right


@pytest.mark.parametrize("side", [2, 3, 4, 5])
@pytest.mark.parametrize("seed", [1, 2])
def test_a_few_large_tiles(side, seed):
    picture = scene(80, 64).resize((600, 480), Image.Resampling.BICUBIC)
    path, _ = shuffled(picture, "in", seed, (600 // side, 480 // side))
    said = run("photo", "solve", path, "-o", "out.png").stderr
    assert said == f"put back {side} rows of {side} tiles\n"
    assert Image.open("out.png").tobytes() == picture.tobytes()


def on_a_plain_ground():
    """A picture whose left and right borders fit each other perfectly."""
    picture = Image.fromarray(np.linspace(90, 200, 224).astype(np.uint8)[:, None].repeat(224, 1))
    picture = picture.convert("RGB")
    picture.paste(scene(184, 208), (20, 16))
    return picture


@pytest.mark.parametrize(("side", "seed"), [(2, 1), (2, 4), (4, 1), (4, 2)])
def test_a_picture_is_not_wrapped_round_its_plain_border(side, seed):
    path, origins = shuffled(on_a_plain_ground(), "in", seed, (224 // side,) * 2, quality=92)
    assert neighbours_right(run_json("photo", "solve", path), origins) == 1


def test_a_picture_that_repeats_is_doubtful_since_any_line_could_be_its_border():
    twice = Image.fromarray(np.tile(np.asarray(scene(224, 224).reduce(8)), (1, 3, 1)))
    path, _ = shuffled(
        twice.resize((672, 224), Image.BICUBIC).crop((224, 0, 448, 224)), "in", 1, (56, 56)
    )
    assert run("photo", "solve", path, "-o", "out.png").stderr.startswith("doubtful")


def test_black_bands_of_half_a_tile_do_not_halve_the_grid():
    picture = Image.new("RGB", (224, 224))
    picture.paste(scene(224, 200).crop((0, 0, 224, 168)), (0, 14))
    results = (
        run_json("photo", "solve", shuffled(picture, "in", n, quality=95)[0]) for n in (1, 2, 3)
    )
    assert [it["tile"] for it in results] == [[28, 28]] * 3


@needs_corpus
@pytest.mark.slow
def test_published_cartoons_are_put_back_rightly_or_called_doubtful():
    outcomes = []
    for file in sorted(CORPUS.glob("cartoons/*.jpg")):
        said = run("photo", "solve", file, "-o", f"{file.stem}.png").stderr.split()[0]
        pair = (
            Image.open(it).convert("RGB")
            for it in (f"{file.stem}.png", file.with_suffix(".answer.png"))
        )
        outcomes.append((said, abs(np.subtract(*map(np.float32, pair))).mean() < 5))
    assert outcomes.count(("put", True)) >= 4 and ("put", False) not in outcomes


@needs_corpus
@pytest.mark.slow
@pytest.mark.parametrize(("name", "least"), [("13", 0.8), ("15", 0.92)])
def test_fine_detail_under_grid_lines(name, least):
    """The rest are tiles of white sky, which are all alike."""
    picture = Image.open(CORPUS / "photos-with-lines" / f"{name}.png")
    path, origins = shuffled(picture, "in", 24, **CASES["lines"])
    assert neighbours_right(run_json("photo", "solve", path), origins) > least


def test_a_flat_drawing_is_put_back_rightly_or_called_doubtful():
    outcomes = set()
    for seed in range(8):
        path, _ = shuffled(drawing(seed), "in", seed, (200, 150))
        said = run("photo", "solve", path, "-o", "out.png").stderr.split()[0]
        outcomes.add((said, Image.open("out.png").tobytes() == drawing(seed).tobytes()))
    assert ("put", True) in outcomes and ("put", False) not in outcomes


@pytest.mark.parametrize("seed", range(4))
def test_a_drawing_that_is_not_shuffled_is_not_cut_apart(seed):
    drawing(seed).save("in.png")
    result = run("photo", "solve", "in.png", "-o", "out.png")
    assert (result.exit_code, "--tile" in result.stderr) == (2, True)


@pytest.mark.parametrize("seed", range(3))
def test_a_given_tile_that_divides_the_picture_uses_all_of_it(seed):
    path, _ = shuffled(drawing(seed, (640, 480)), "in", seed, (80, 80))
    result = run_json("photo", "solve", path, "--tile", 80)
    assert (result["rows"], result["columns"]) == (6, 8)


def test_the_time_limit_covers_reading_the_picture(monkeypatch):
    def endless(_):
        while True:
            check_time()

    monkeypatch.setattr(images, "read", endless)
    assert run("photo", "solve", "in.png", "--timeout", 0.05, "--json").exit_code == 5


@needs_corpus
@pytest.mark.slow
def test_published_photographs_in_few_tiles():
    right = 0
    for seed, file in enumerate(sorted(CORPUS.glob("photos/*"))):
        side, picture = 2 + seed % 4, Image.open(file).convert("RGB").crop((0, 0, 720, 540))
        path, _ = shuffled(picture, "in", seed, (720 // side, 540 // side))
        said = run("photo", "solve", path, "-o", f"{seed}.png")
        is_right = not said.exit_code and Image.open(f"{seed}.png").tobytes() == picture.tobytes()
        assert is_right or not said.stderr.startswith("put back")
        right += is_right
    assert right >= 18


def first_mates_right(pixels, side):
    """The share of the tiles whose cheapest mate to the right is their true one."""
    rows, columns = pixels.shape[0] // side, pixels.shape[1] // side
    tiles = pixels.reshape(rows, side, columns, side, 3).swapaxes(1, 2).reshape(-1, side, side, 3)
    mates = seam_costs(tiles, False)[1::4, 3::4].argmin(1).reshape(rows, columns)
    return (mates[:, :-1] == np.arange(len(tiles)).reshape(rows, columns)[:, 1:]).mean()


def test_a_steady_slope_is_carried_on_across_the_seam():
    """On a slanting wave, other tiles have edges that are nearer in level than the true mate's."""
    down, across = np.indices((96, 96))
    wave = (128 + 120 * np.sin(across / 9 + down / 40)).astype(np.uint8)
    assert first_mates_right(np.dstack([wave] * 3), 8) > 0.8


@needs_corpus
def test_the_cheapest_mate_of_a_clean_tile_is_nearly_always_its_own():
    pictures = (Image.open(it).convert("RGB") for it in sorted(CORPUS.glob("photos/*"))[1::2])
    assert np.mean([first_mates_right(np.asarray(it), 28) for it in pictures]) > 0.945


@needs_corpus
def test_a_published_photograph_as_a_jpeg():
    path, origins = shuffled(Image.open(min(CORPUS.glob("photos/*"))), "in", 1, **CASES["jpeg-56"])
    assert neighbours_right(run_json("photo", "solve", path), origins) > 0.95


@pytest.mark.parametrize(("orientation", "degrees"), [(6, 90), (8, 270)])
def test_a_rotated_uncompressed_tiff(orientation, degrees):
    (exif := Image.Exif())[0x0112] = orientation
    scene().rotate(degrees, expand=True).save("in.tiff", exif=exif)
    assert round_trip("in.tiff", "--tile", 24).tobytes() == scene().tobytes()


@pytest.mark.parametrize("ending", ["webp", "gif", "avif", "jpg", "png", "tiff", "bmp", "heic"])
@pytest.mark.parametrize("kind", ["deep", "lzw", "cmyk"])
def test_any_picture_goes_into_any_format(kind, ending):
    register_heif_opener()
    grey = scene().convert("L")
    source = Image.fromarray(np.asarray(grey, np.uint16) * 257) if kind == "deep" else grey
    source.convert("CMYK" if kind == "cmyk" else source.mode).save(
        "in.tiff", compression="tiff_lzw"
    )
    assert run("photo", "solve", "in.tiff", "--tile", 24, "-o", f"out.{ending}").exit_code == 0
    back = Image.open(f"out.{ending}")
    levels = np.asarray(back) / 257 if back.mode == "I;16" else np.asarray(back.convert("L"), float)
    assert abs(levels - np.asarray(grey)).mean() < 2


@pytest.mark.parametrize("ending", ["jpg", "webp", "png", "heic"])
def test_the_colour_profile_is_kept(ending):
    register_heif_opener()
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    scene().save(f"in.{ending}", icc_profile=profile)
    assert run("photo", "solve", f"in.{ending}", "--tile", 24, "-o", f"out.{ending}").exit_code == 0
    assert Image.open(f"out.{ending}").info["icc_profile"] == profile


def test_an_output_that_can_not_hold_it_is_refused_before_the_search(monkeypatch):
    monkeypatch.setattr("jigsaw_sat_plugins.vision.photo.seams.seam_costs", None)
    scene(24, 24).resize((16400, 8)).save("in.png")
    result = run("photo", "solve", "in.png", "--tile", 8, "-o", "out.webp")
    assert result.exit_code == 2 and ".png can hold it" in result.stderr


def test_a_phones_fifty_megapixels_are_read():
    Image.new("1", (8160, 6144)).save("in.png")
    assert images.read("in.png").size == (8160, 6144)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr("jigsaw_sat_plugins.vision.photo.commands.find_spec", lambda name: None)
    assert 'pip install ".[photo]"' in run("photo", "solve", "a.png", "--tile", 8, "--json").stderr


def deep_scene(channels):
    """16 bits of each channel, whose low 8 are noise."""
    high = np.asarray(scene().convert("RGBA"), np.uint16)[..., :channels]
    return high << 8 | np.random.default_rng(1).integers(0, 256, high.shape, np.uint16)


@pytest.mark.parametrize(("channels", "ending"), [(3, "png"), (4, "png"), (3, "tiff")])
def test_sixteen_bits_of_colour_come_back(channels, ending):
    cv2.imwrite(f"in.{ending}", deep_scene(channels))
    run("photo", "cut", f"in.{ending}", "--tile", 24, "-o", f"mixed.{ending}")
    assert (
        run("photo", "solve", f"mixed.{ending}", "--tile", 24, "-o", f"out.{ending}").exit_code == 0
    )
    mixed, back = (cv2.imread(f"{it}.{ending}", cv2.IMREAD_UNCHANGED) for it in ("mixed", "out"))
    assert np.array_equal(back, deep_scene(channels)) and not np.array_equal(mixed, back)


def test_sixteen_bits_from_a_folder_of_tiles(tmp_path):
    (tmp_path / "tiles").mkdir()
    for number in range(12):
        top, left = 24 * (number // 4), 24 * (number % 4)
        cv2.imwrite(f"tiles/{number * 5 % 12}.png", deep_scene(3)[top : top + 24, left : left + 24])
    run("photo", "solve", "tiles", "--rows", 3, "--columns", 4, "-o", "out.png")
    assert np.array_equal(cv2.imread("out.png", cv2.IMREAD_UNCHANGED), deep_scene(3))


def test_sixteen_bits_keep_their_profile():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    tags = [cv2.IMAGE_METADATA_ICCP], [np.frombuffer(profile, np.uint8)]
    cv2.imwriteWithMetadata("in.png", deep_scene(3), *tags)
    assert round_trip("in.png", "--tile", 24).info["icc_profile"] == profile
    assert ".png can hold it" in run("photo", "cut", "in.png", "--tile", 24, "-o", "a.tiff").stderr


@pytest.mark.parametrize(
    ("name", "tags"),
    [("a.dng", {}), ("a.NEF", {}), ("a.tiff", {254: 1}), ("a", {50706: b"\1\4\0\0"})],
)
def test_a_raw_file_is_not_read_as_its_thumbnail(name, tags):
    scene().save(name, "TIFF", tiffinfo=tags)
    for words in (["photo", "solve", name, "--tile", 24], ["scan", name]):
        result = run(*words, "--json")
        assert (result.exit_code, "a camera's raw file" in result.stderr) == (2, True)


@pytest.mark.parametrize("thumbnail", [0, 1])
def test_a_thumbnail_is_no_page(thumbnail):
    with TiffImagePlugin.AppendingTiffWriter("a.tiff", True) as file:
        for number in range(2):
            is_small = number == thumbnail
            scene().reduce(1 + 3 * is_small).save(file, "TIFF", tiffinfo={254: int(is_small)})
            file.newFrame()
    assert images.pages_of("a.tiff") == [images.Page("a.tiff")]
    assert images.read("a.tiff").tobytes() == scene().tobytes()
