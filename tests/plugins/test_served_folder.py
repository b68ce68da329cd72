"""What a served folder keeps, and what it must not do, through the addresses that the page uses."""

import errno
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.images import Page
from jigsaw_sat_plugins.vision.scan.detection import network
from jigsaw_sat_plugins.vision.scan.detection.sheets import read_sheet
from jigsaw_sat_plugins.vision.scan.locating import homography
from jigsaw_sat_plugins.vision.scan.serving import update
from jigsaw_sat_plugins.vision.scan.serving.cache import Cache
from jigsaw_sat_plugins.vision.scan.serving.progress import Progress
from jigsaw_sat_plugins.vision.scan.serving.secret import secret_of, serving_alone
from jigsaw_sat_plugins.vision.scan.serving.storage import Storage
from tests import cardboard
from tests.benchmarks import scan_cases
from tests.helpers import CORPUS, FIXTURES, ROOT, needs_corpus
from tests.served import Served
from tests.sheets import CUTS, PICTURE, in_a_folder, save_sheets  # noqa: F401

OWN = Path("box/.jigsaw-sat")
STORED = ROOT / "tests" / "stored"


def assert_same_poses(before, after):
    assert before
    for name, (group, degrees) in before.items():
        assert (after[name][0], round((after[name][1] - degrees) / 90) % 4) == (group, 0)


def test_a_cached_sheet_is_the_fresh_one_and_a_damaged_one_is_read_again():
    save_sheets()
    page, cache = Page("sheets/1.png"), Cache(Storage("box"), "secret")

    def contents(sheet):
        detections = [
            (it.outline.tolist(), [(at.tolist(), flaw) for at, flaw in it.corners], it.clarity)
            for it in sheet.detections
        ]
        return sheet._replace(detections=detections)

    fresh = contents(read_sheet(page))
    assert contents(cache.sheet(page)) == fresh == contents(cache.sheet(page))
    [entry] = (OWN / "read").iterdir()
    whole = entry.read_bytes()
    for damaged in (b"", whole[:1000], whole[:-900] + bytes(900), whole.replace(b"size", b"sise")):
        entry.write_bytes(damaged)
        assert contents(cache.sheet(page)) == fresh and entry.read_bytes() == whole


def test_groups_keep_their_numbers_and_way_up_through_pictures_added_while_it_is_off():
    scene = cardboard.scene(720, 480)
    cuts, first = cardboard.die_cut(scene, 6, 9), Served()
    parts = [
        [it for it in cuts if it.column < 2 and it.row < 3],
        [it for it in cuts if it.column > 5 and it.row > 2],
        [it for it in cuts if it.column < 4 and it.row < 4 and (it.column > 1 or it.row > 2)],
    ]
    for number, part in enumerate(parts):
        save_sheets(part, 12, f"sheets/part-{number}.png", scene)
    first.send("front", "sheets/part-0.png", "sheets/part-1.png")
    before = first.poses()
    shutil.copy("sheets/part-2.png", "box/0.png")
    after = Served().poses()
    assert len(after) == len(before) + 10 and len({group for group, _ in before.values()}) == 2
    assert_same_poses(before, after)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.slow
def test_the_way_up_is_the_stored_one_whichever_the_solve_gives(turns):
    save_sheets()
    Served().send("front", "sheets/1.png", "sheets/2.png")
    before, stored = Served().poses(), json.loads((OWN / "progress.json").read_text())
    for name, (group, row, column) in stored["places"].items():
        cell = complex(column, row) * 1j**turns
        stored["places"][name] = [group + 6, round(cell.imag), round(cell.real)]
    (OWN / "progress.json").write_text(json.dumps(stored))
    turned = {name: (7, degrees + 90 * turns) for name, (_, degrees) in before.items()}
    assert_same_poses(turned, Served().poses())


@pytest.mark.slow
@pytest.mark.parametrize("degrees", [0, 180])
def test_a_lid_does_not_turn_what_is_laid(degrees):
    save_sheets()
    PICTURE.rotate(degrees).save("lid.png")
    (served := Served()).send("front", "sheets/1.png", "sheets/2.png")
    served.tick(served.pieces[0])
    before = served.poses()
    served.send("lid", "lid.png")
    assert all(piece["is_on_lid"] for piece in served.pieces)
    assert_same_poses(before, served.poses())
    served.send("lid?file=1.png", method="DELETE")
    assert_same_poses(before, served.poses())


def test_ticks_survive_backs_a_retake_and_a_restart():
    save_sheets(name="sheets/{}b.png", back="#b8a890")
    save_sheets()
    scan_cases.retaken(Image.open("sheets/1.png")).save("again.jpg")
    (served := Served()).send("front", "sheets/1.png", "sheets/2.png")
    served.tick(*served.pieces[::2])
    places = {name: piece["place"] for name, piece in served.laid().items()}
    assert len(places) == 10
    served.send("back", "sheets/2b.png", "sheets/1b.png")
    assert {name: piece["place"] for name, piece in served.laid().items()} == places
    assert served.cards()["Backs of sheet 2"]["file"] == "1.png"
    served.send("front?instead-of=1.png", "again.jpg")
    for server in (served, Served()):
        assert {name: piece["place"] for name, piece in server.laid().items()} == places
        assert len(server.pieces) == 20


@needs_corpus
@pytest.mark.slow
def test_ticks_survive_real_backs():
    peach = CORPUS / "scans" / "peach-49"
    (served := Served()).send("front", peach / "1f.jpg", peach / "2f.jpg")
    served.tick(*served.pieces)
    before = served.poses()
    served.send("back", peach / "1b.jpg", peach / "2b.jpg")
    assert len(served.laid()) == 49
    assert_same_poses(before, served.poses())


@pytest.mark.parametrize(
    "name", ["progress-1-of-fixtures.json", "progress-2.json", "progress-3.json"]
)
@pytest.mark.parametrize("shift", [0, 6])
def test_a_stored_folder_opens_with_its_ticks_even_if_the_network_has_changed(
    name, shift, monkeypatch
):
    real = network.logits_of
    monkeypatch.setattr(network, "logits_of", lambda pixels: np.roll(real(pixels), shift, 2))
    shutil.copytree(FIXTURES / "scans", "box")
    OWN.mkdir()
    shutil.copy(STORED / name, OWN / "progress.json")
    laid = (served := Served()).laid()
    assert (len(laid), served.get("state")["turns"]) == (5, 1)
    state, stored = served.get("state"), json.loads((STORED / name).read_text())
    assert state["count"] == (24 if "3" in name else None)
    for key in ("fits", "misfits"):
        assert state[key] == stored.get(key, []) and len(state[key]) == ("3" in name)
    for position, piece in laid.items():
        x, y = map(int, position.rpartition("/")[2].split(","))
        assert abs(complex(*piece["centre"]) - complex(x + shift, y)) < 5


@pytest.mark.slow
def test_a_file_of_the_longest_name_may_get_other_content():
    save_sheets()
    Path("box").mkdir()
    file = shutil.copy("sheets/1.png", f"box/{'x' * 251}.png")
    (served := Served()).tick(served.pieces[0])
    laid = served.get("state")["laid"]
    shutil.copy("sheets/2.png", file)
    Served()
    served = Served()
    assert served.get("state")["laid"] == laid
    assert (len(laid), len(served.pieces), served.laid()) == (1, 10, {})


def test_the_number_on_the_box_is_remembered_and_must_be_one():
    served = Served()
    for count in (0, -5, True, "500", 1.5, 10**9):
        assert served.client.put("/right/count", json={"count": count}).status_code == 400
    assert served.client.put("/right/count", json={"count": 500}).json["count"] == 500
    served.wait()
    assert Served().get("state")["count"] == 500


def looked_up(served, cut):
    cardboard.draw_sheet(PICTURE, [cut], 1)[0].save("one.png")
    [piece] = served.send("piece", "one.png").json["found"]
    return piece


@pytest.mark.slow
def test_a_piece_is_looked_up_with_what_the_sheets_have_shown_of_the_lid(monkeypatch):
    save_sheets(CUTS[1:])
    scan_cases.as_lid(PICTURE, 700).save("lid.jpg")
    (served := Served()).send("lid", "lid.jpg")
    served.send("front", "sheets/1.png", "sheets/2.png")
    monkeypatch.delattr(homography, "views_of")  # so a new search for the scale would fail
    piece = looked_up(served, CUTS[0])
    [place] = piece["likely"]
    assert piece["is_sure"] and not place["is_rough"]
    assert (place["cell"], place["size"]) == ([CUTS[0].row + 1, CUTS[0].column + 1], [4, 5])


@pytest.mark.slow
def test_with_only_the_size_a_cell_is_rough_and_needs_a_lid_that_the_puzzle_fills():
    PICTURE.save("full.png")
    scan_cases.as_lid(PICTURE, 700).save("bordered.png")
    cut = next(it for it in CUTS if (it.row, it.column) == (2, 1))
    (served := Served(size=(5, 4))).send("lid", "full.png")
    [place] = looked_up(served, cut)["likely"]
    assert (place["cell"], place["is_rough"]) == ([3, 2], True)
    served.send("lid", "bordered.png")
    assert "cell" not in looked_up(served, cut)["likely"][0]


@pytest.mark.slow
def test_a_wrong_lid_is_named_on_its_card():
    save_sheets()
    cardboard.scene(400, 320, seed=9).save("lid.png")
    (served := Served()).send("front", "sheets/1.png", "sheets/2.png")
    served.send("lid", "lid.png")
    assert "may be the wrong one" in served.get("cards")["cards"][0]["note"]
    assert served.get("guide")["summary"].startswith("Solved")


def test_ticks_of_pieces_that_are_not_found_are_kept():
    OWN.mkdir(parents=True)
    shutil.copy(STORED / "progress-1.json", OWN / "progress.json")
    save_sheets()
    (served := Served()).send("front", "sheets/1.png")
    assert {"1.jpg/1/212,148", "2-2.jpg/1/640,391"} == {*Served().get("state")["laid"]}
    assert served.get("state")["turns"] == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "damaged"),
        ('{"version": 1, "laid": [], "turns": 1e999}', "damaged"),
        ('{"version": 1, "laid": "abc", "turns": 0}', "damaged"),
        ('{"version": 2, "laid": [], "turns": 0, "places": {"a/1/2,3": [1]}}', "damaged"),
        ("[" * 100_000, "damaged"),
        ('{"version": 3, "laid": [], "turns": 0, "fits": [["a/1/2,3", 1]]}', "damaged"),
        ('{"version": 4}', "newer"),
    ],
    ids=range(7),
)
def test_damaged_progress_is_named_and_left_alone(content, cause):
    (storage := Storage("box")).write("progress.json", content.encode())
    with pytest.raises(js.InvalidPuzzle, match=f"progress.json.*{cause}"):
        Progress(storage)
    assert (OWN / "progress.json").read_text() == content


@pytest.mark.slow
def test_a_sheet_that_is_taken_again_keeps_the_pieces_that_have_left_it():
    save_sheets()
    cardboard.draw_sheet(PICTURE, CUTS[3:10], 5, seed=9)[0].save("rest.png")
    Image.new("RGB", (300, 200), "grey").save("blur.png")
    (served := Served()).send("front", "sheets/1.png", "sheets/2.png")
    served.tick(*served.pieces[:10])
    served.send("front?instead-of=1.png", "blur.png")
    served.send("front?instead-of=1-2.png", "rest.png")
    assert (len(served.pieces), len(served.laid())) == (20, 10)
    assert served.get("guide")["summary"].startswith("Solved")
    unlaid = [piece for piece in served.pieces if piece["name"] not in served.laid()]
    served.send("front?file=2.png", method="DELETE")
    assert len(served.pieces) == len(served.laid()) == 10 and Path("box/replaced/2.png").exists()
    served.tick(unlaid[0])  # from a phone that still shows the old guide
    served.wait()
    assert len(served.pieces) == len(served.laid()) == 11


@pytest.mark.slow
def test_a_second_picture_of_a_sheet_keeps_its_number_and_its_ticks():
    save_sheets()
    Image.open("sheets/1.png").reduce(2).save("far.png")
    (served := Served()).send("front", "far.png", "sheets/2.png")
    served.tick(*served.pieces[:4])
    served.send("front", "sheets/1.png")
    assert "Another picture of this sheet is used" in served.cards()["Sheet 1"]["note"]
    for _ in range(2):
        assert sorted(it["name"] for it in served.guide["sheets"]) == ["sheet 1", "sheet 2"]
        assert (len(served.laid()), served.cards()["Sheet 1 again"]["file"]) == (4, "3.png")
        served.send("front?file=1.png", method="DELETE")


@pytest.mark.slow
def test_a_picture_that_came_by_the_wrong_button_is_named_as_such():
    save_sheets(name="sheets/{}b.png", back="#b8a890")
    save_sheets()
    (served := Served()).send("front", "sheets/1.png", "sheets/1b.png")
    served.send("back", "sheets/2.png")
    served.send("lid", "sheets/2.png")
    cards = served.cards()
    assert [cards[it]["seems"] for it in ("Sheet 2", "Backs", "The lid")] == [
        "back",
        "front",
        "front",
    ]
    assert "the backs of sheet 1" in cards["Sheet 2"]["note"] and len(served.pieces) == 10
    served.send("lid?file=1.png", method="DELETE")
    served.send("front?file=2.png&as=back", method="PUT")
    served.send("back?file=1.png&as=front", method="PUT")
    assert "Backs of sheet 1" in served.cards() and len(served.pieces) == 20
    assert served.cards()["Sheet 2"]["count"] == 10


def test_a_restart_shows_the_cards_and_the_guide_before_it_has_solved(monkeypatch):
    save_sheets()
    (served := Served()).send("front", "sheets/1.png", "sheets/2.png")
    served.tick(served.pieces[3])
    go_on, real = threading.Event(), update.solved
    monkeypatch.setattr(update, "solved", lambda *it: go_on.wait() and real(*it))
    again = Served(is_patient=False)
    assert (again.guide, again.cards(), len(again.laid())) == (served.guide, served.cards(), 1)
    assert again.get("state")["is_busy"]
    assert again.client.get(f"/right/{again.guide['board']['picture']}").status_code == 200
    go_on.set()
    again.wait()


def outside():
    return {it: it.is_file() and it.read_bytes() for it in Path("outside").rglob("*")}


def test_no_file_outside_the_folder_is_written_through_a_link():
    save_sheets()
    Served().send("front", "sheets/1.png")
    Path("outside").mkdir()
    for number, own in enumerate([OWN / "secret", *(OWN / "read").iterdir()]):
        (other := Path(f"outside/{number}")).write_text("precious")
        own.unlink()
        own.symlink_to(other.resolve())
    before, served = outside(), Served()
    (OWN / "progress.json").unlink()
    (OWN / "progress.json").symlink_to(Path("outside/0").resolve())
    assert served.tick(served.pieces[0]).status_code == 200
    assert len(before) == 3 and outside() == before


@pytest.mark.parametrize("name", [".jigsaw-sat", ".jigsaw-sat/read", "backs", "replaced"])
@pytest.mark.slow
def test_no_file_is_put_outside_the_folder_through_a_linked_subfolder(name):
    save_sheets()
    Path("outside").mkdir()
    Path("outside/.hidden").write_text("precious")
    Path("box", name).parent.mkdir(parents=True)
    Path("box", name).symlink_to(Path("outside").resolve())
    before, said = outside(), ""
    try:
        Storage("box").remove_drafts()
        served = Served()
        for address in ("front", "back", "front?instead-of=1.png"):
            said += served.send(address, "sheets/1.png").json.get("error", "")
    except js.InvalidPuzzle as error:
        said = str(error)
    assert outside() == before
    assert ("is a symbolic link" in said) == (name != ".jigsaw-sat/read")  # which is only a cache


def test_the_secret_holds_only_for_this_user_and_this_path(monkeypatch):
    OWN.mkdir(parents=True)
    (OWN / "secret").write_text(sent := "the-senders-own-secret-123")
    secret = secret_of(Storage("box"))
    shutil.copytree("box", "copy")
    assert secret == secret_of(Storage("box")) not in (sent, secret_of(Storage("copy")))
    [key] = Path("home").rglob("key")
    assert key.stat().st_mode & 0o077 == 0
    key.unlink()
    assert secret_of(Storage("box")) != secret


def test_a_folder_is_served_once_at_a_time():
    storage = Storage("box")
    with serving_alone(storage), pytest.raises(js.InvalidPuzzle, match="being served already"):
        serving_alone(storage).__enter__()
    with serving_alone(storage):
        pass


def test_nothing_is_served_or_taken_without_the_secret_or_outside_the_pictures(monkeypatch):
    save_sheets(CUTS[:5])
    monkeypatch.setattr("jigsaw_sat_plugins.vision.scan.serving.app.MOST_BYTES", 10**7)
    served, sheet = Served(), Path("sheets/1.png").read_bytes()
    client, before = served.client, {*Path("box").rglob("*")}
    for rule in served.app.url_map.iter_rules():
        path = rule.rule.replace("<any(front, back, lid):role>", "front").replace("<name>", "a")
        for secret in ("wrong", "righ", "é"):
            for method in rule.methods:
                answer = client.open(path.replace("<secret>", secret), method=method, data=sheet)
                assert answer.status_code == 404
    for path in (
        "/",
        "/wrong",
        "/right/.jigsaw-sat/secret",
        "/right/pictures/..%2F..%2Fsheets%2F1.jpg",
    ):
        assert client.get(path).status_code == 404
    too_large = client.post("/right/pictures/front", data=bytes(10**7 + 1))
    assert "larger than 10 MB" in too_large.json["error"]
    for tick in ({"piece": 1}, {"piece": "a", "laid": True}, {"turns": 1e999}):
        assert client.post("/right/ticks", json=tick).status_code == 400
    assert {*Path("box").rglob("*")} == before
    assert served.send("front?instead-of=../sheets/1.png", "sheets/1.png").status_code == 200
    assert Path("box/1.png").read_bytes() == Path("sheets/1.png").read_bytes()


@pytest.mark.slow
def test_a_full_disk_is_named_and_loses_no_tick(monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    save_sheets()
    (served := Served()).send("front", "sheets/1.png")
    served.tick(served.pieces[0])
    shutil.copy("sheets/2.png", "box")
    monkeypatch.setattr("os.fsync", full)
    for reply in (served.tick(served.pieces[1]), served.send("front", "sheets/2.png")):
        assert reply.status_code == 507 and "No space left" in reply.json["error"]
    again = Served()
    assert (len(again.pieces), len(again.laid())) == (20, 1)
    assert "No space left" in again.get("state")["trouble"] and not [*OWN.glob("*.upload")]


@pytest.mark.slow
def test_all_pictures_are_read_by_one_thread(monkeypatch):
    threads, real = set(), network.logits_of
    monkeypatch.setattr(
        network, "logits_of", lambda it: threads.add(threading.get_ident()) or real(it)
    )
    save_sheets(each=4)
    served = Served()

    def send(path):
        served.app.test_client().post("/right/pictures/front", data=path.read_bytes())

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(send, Path("sheets").iterdir()))
    served.wait()
    assert (len(threads), len(served.pieces)) == (1, 20)


@pytest.mark.slow
def test_a_bad_retake_can_be_undone_and_a_second_one_is_no_new_sheet():
    save_sheets()
    Image.new("RGB", (300, 200), "grey").save("blur.png")
    Path("box").mkdir()
    shutil.copy("sheets/1.png", "box/IMG_7.png")
    (served := Served()).tick(served.pieces[0])
    served.send("front?instead-of=IMG_7.png", "blur.png", "blur.png")
    assert [*served.cards()] == ["IMG_7"] and len(served.pieces) == 1
    for _ in range(2):
        served.send(f"front?file={served.cards()['IMG_7']['earlier']}", method="PUT")
    assert (len(served.pieces), len(served.laid()), len(served.cards())) == (10, 1, 1)


@pytest.mark.slow
def test_a_file_that_is_turned_in_place_keeps_its_ticks_on_the_same_pieces():
    save_sheets()
    (served := Served()).send("front", "sheets/1.png", "sheets/2.png")
    served.tick(*served.pieces[:3])
    places = {piece["name"]: piece["place"] for piece in served.pieces}
    Image.open("sheets/1.png").rotate(180).save("box/1.png")
    again = Served()
    assert {piece["name"]: piece["place"] for piece in again.pieces} == places
    assert again.laid().keys() == served.laid().keys()


@pytest.mark.slow
def test_a_piece_that_has_left_its_sheet_stays_if_its_tick_is_taken_back():
    save_sheets()
    cardboard.draw_sheet(PICTURE, CUTS[3:10], 5, seed=9)[0].save("rest.png")
    (served := Served()).send("front", "sheets/1.png", "sheets/2.png")
    served.tick(*served.pieces[:10])
    served.send("front?instead-of=1.png", "rest.png")
    for name in served.laid():
        served.client.post("/right/ticks", json={"piece": name, "laid": False})
    assert (len((again := Served()).pieces), len(again.laid())) == (20, 0)


@pytest.mark.slow
def test_a_lid_that_is_taken_again_upside_down_turns_no_lone_piece():
    save_sheets([it for it in CUTS if (it.row + it.column) % 2])
    PICTURE.save("lid.png")
    PICTURE.rotate(180).save("again.png")
    (served := Served()).send("front", "sheets/1.png")
    served.send("lid", "lid.png")
    served.tick(*served.pieces)

    def poses():
        guide = served.guide
        return {
            it["name"]: (0, it["degrees"] + 90 * guide["turns"])
            for it in guide["pieces"]
            if it["is_on_lid"]
        }

    before = poses()
    served.send("lid", "again.png")
    assert_same_poses(before, poses())
