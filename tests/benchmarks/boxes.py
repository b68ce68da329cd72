"""The sections on cardboard: whole boxes, parts of them, and their lids."""

import csv
import json
import math
import os
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from harness import HERE, OURS, SCRATCH, medians, public, timed
from scan_score import read_answer, score

LIDS = {
    "phone/meadow-100/*": "phone/lids/meadow-100.jpg",
    "phone/hero-48/*": "phone/lids/hero-48.jpg",
    "scans/camera/blue-card.jpg": "scans/camera/blue-card-finished.jpg",
}


def figures(pattern, pieces, factor=1):
    """Score the scanned pieces against a public set's answer, or just count them if it has none."""
    folder = public(pattern)[0].parent
    for answer in (folder / "answer.tsv", folder.parent / "answers" / f"{folder.name}.tsv"):
        if answer.exists():
            rows = read_answer(answer, {Path(it["image"]).name for it in pieces})
            return score([it | {n: factor * float(it[n]) for n in "xy"} for it in rows], pieces)
    return {"found": len(pieces), "sure pieces": sum(piece["sure"] for piece in pieces)}


@cache
def files_of(pattern, factor=1):
    """Return the public pictures that match a pattern, or copies that are scaled by `factor`."""
    from PIL import Image
    from scan_cases import coarse

    if factor == 1:
        return public(pattern)
    (folder := SCRATCH / f"{public(pattern)[0].parent.name}-{factor}").mkdir()
    for file in public(pattern):
        coarse(Image.open(file), factor, folder / file.name)
    return sorted(folder.iterdir())


def scanned(fronts, *flags, factor=1):
    """Scan one public set, print its figures, and return the timing."""
    timing = timed([OURS, "scan", *files_of(fronts, factor), *flags, "--json"])
    result = json.loads(timing.output)
    cost = f"{timing.seconds:.1f} s, {timing.megabytes:.0f} MB"
    print(fronts, result["status"], figures(fronts, result["pieces"], factor), cost, flush=True)
    return timing


def scans():
    """The public scans of cardboard pieces, against Pillow's time to decode Venice's backs."""
    from PIL import Image

    for fronts in ("toy-48/*.tiff", "crayons-32/*.png", "forest-50/*.png", "white-1000/*.png"):
        scanned(f"scans/{fronts}")
    for name in ("peach-49", "rose-572", "venice-1008"):
        scanned(f"scans/{name}/*f.jpg")
        timing = scanned(f"scans/{name}/*f.jpg", "--backs", public(f"scans/{name}")[0] / "*b.jpg")
    began = time.perf_counter()
    for file in public("scans/venice-1008/*b.jpg"):
        Image.open(file).load()
    print(f"{timing.seconds / (time.perf_counter() - began):.0f}x Pillow's time")


def phone():
    """The public sets that were taken with phones."""
    scanned("scans/camera/blue-card.jpg")
    for folder in public("phone/*/"):
        if folder.name not in ("answers", "lids") and folder.is_dir():
            scanned(f"phone/{folder.name}/*")


def coarse_sheets():
    """Two boxes as if from so far that a piece is 47 pixels wide, and then 35 or 37."""
    for box, factors in (("butterflies-513", (0.25, 0.19)), ("owl-300", (0.19, 0.15))):
        for factor in factors:
            scanned(f"phone/{box}/*", factor=factor)


@cache
def sheets_of(pattern, factor=1):
    """Return the gathered sheets of the public pictures that match a pattern."""
    from jigsaw_sat_plugins.vision.images import Page
    from jigsaw_sat_plugins.vision.scan.detection.collection import gathered
    from jigsaw_sat_plugins.vision.scan.detection.sheets import read_sheet

    return gathered([read_sheet(Page(str(file))) for file in files_of(pattern, factor)], []).sheets


def solved(sheets, lid=None, count=None):
    from jigsaw_sat_plugins.vision.scan import pipeline
    from jigsaw_sat_plugins.vision.scan.detection.collection import Gathered

    pixels = lid and pipeline.read_lid(str(lid), count)
    return pipeline.solved(Gathered(sheets, {}, []), None, pixels, lambda _: None)


def pieces_of(result):
    from jigsaw_sat_plugins.vision.scan.output import report

    return report.data(result)["pieces"]


def some(sheets, count, seed):
    """Return the sheets with only a seeded random sample of `count` of their pieces."""
    kept = {*random.Random(seed).sample([it for sheet in sheets for it in sheet.pieces], count)}
    return [sheet.only(kept) for sheet in sheets]


def parts():
    """Sure seams that are wrong, in 100 seeded parts of 10% to 90% of the boxes with answers."""
    boxes = ["scans/rose-572/*b.jpg", "scans/peach-49/*b.jpg", "scans/white-1000/*.png"]
    boxes += ["phone/meadow-100/*", "phone/dim-48/*", "phone/hotel-500/*"]
    cases = [(it, 1) for it in boxes] + [
        ("phone/butterflies-513/*", 0.25),
        ("phone/owl-300/*", 0.19),
    ]
    totals = Counter()
    for seed in range(100):
        box, factor = cases[seed % len(cases)]
        sheets = sheets_of(box, factor)
        count = round((0.1 + 0.8 * seed / 99) * sum(len(it.pieces) for it in sheets))
        totals.update(figures(box, pieces_of(solved(some(sheets, count, seed))), factor))
    print(dict(totals))


def repeating():
    """A drawn box of 3,000 pieces, whose die repeats every eight rows."""
    sys.path.append(str(HERE.parent))
    import cardboard

    picture, answer = cardboard.scene(60 * 64, 50 * 64), []
    cuts = cardboard.die_cut(picture, 50, 60, period=8)
    (folder := SCRATCH / "repeating").mkdir()
    for number in range(30):
        sheet, places = cardboard.draw_sheet(picture, cuts[number::30], 10, seed=number)
        sheet.save(folder / f"{number}.jpg", quality=92)
        answer += [{"image": f"{number}.jpg", **place} for place in places]
    timing = timed([OURS, "scan", folder, "--json"])
    result = json.loads(timing.output)
    largest = sum(piece["group"] == 1 for piece in result["pieces"])
    print(result["verdict"], largest, score(answer, result["pieces"]), timing[:2])


def placed(parts, sheets, lid):
    """Print how many pieces of the parts get a sure place on the lid, and how many a wrong one.

    The whole box on that lid is taken as the truth.
    """
    whole, totals = solved(sheets, lid), Counter()
    truth = {(it["image"], it["x"], it["y"]): it["lid"] for it in pieces_of(whole)}
    for piece in (it for part in parts for it in pieces_of(solved(part, lid, len(truth)))):
        own, true = piece["lid"], truth[piece["image"], piece["x"], piece["y"]]
        totals.update(pieces=1, sure=bool(own and own["sure"]))
        if own and own["sure"]:
            gap = abs(complex(own["x"] - true["x"], own["y"] - true["y"])) / whole.lid_zoom
            turn = abs((own["degrees"] - true["degrees"] + 180) % 360 - 180)
            totals.update(wrong=gap > whole.lid.width / 2 or turn > 30)
    print(lid.name, dict(totals), flush=True)


def lids():
    """Five pieces at a time on real lids, and one sheet at a time on lids that are drawn."""
    from PIL import Image
    from scan_cases import as_lid

    from jigsaw_sat_plugins.vision.scan.output.picture import finished

    for box, lid in LIDS.items():
        sheets = sheets_of(box)
        placed((some(sheets, 5, seed) for seed in range(30)), sheets, *public(lid))
    for box in ("phone/butterflies-513/*", "scans/venice-1008/*f.jpg"):
        lid, sheets = SCRATCH / f"{box.split('/')[1]}.jpg", sheets_of(box)
        as_lid(Image.fromarray(finished(solved(sheets), 0.8))).save(lid, quality=90)
        placed(([it] for it in sheets[:3]), sheets, lid)
    print(f"{scanned(box, '--lid', lid).seconds / scanned(box).seconds:.1f}x the time with a lid")
    frame, lid = "phone/frame-laid/*", public("phone/lids/frame-laid.jpg")[0]
    timing = scanned(frame, "--lid", lid)
    sure = sum(it["lid"]["sure"] for it in json.loads(timing.output)["pieces"])
    print(f"{sure} sure on the lid, in {timing.seconds / scanned(frame).seconds:.1f}x the time")


def one_piece():
    """Fourteen real pieces of 1,000, each alone, on the maker's picture and on a lid."""
    from PIL import Image
    from scan_cases import as_lid

    [picture], rows = public("one-piece/lid.png"), public("one-piece/answer.tsv")[0].read_text()
    as_lid(Image.open(picture)).save(lid := SCRATCH / "one-piece.jpg", quality=90)
    count = ("--pieces", 1000)
    for shown, flags in ((picture, count), (picture, ()), (lid, count)):
        totals, ratios = Counter(), []
        for row in csv.DictReader(rows.splitlines(), delimiter="\t"):
            plain = [OURS, "scan", picture.with_name(row["image"]), "--json"]
            own, base = medians(1, ([*plain, "--lid", shown, *flags],), (plain,))
            found = json.loads(own.output)["pieces"][0]["lid"]
            # The true cell is painted green, and goes wherever the lid's picture goes.
            cell = Image.new("RGB", (1620, 1260), "red")
            left, top = 45 * int(row["column"]) - 45, 45 * int(row["row"]) - 45
            cell.paste("lime", (left, top, left + 45, top + 45))
            red, green, _ = (as_lid(cell) if shown == lid else cell).getpixel(
                (found["x"], found["y"])
            )
            is_right = green > 2 * red
            totals.update(right=is_right, sure=found["sure"], wrong=found["sure"] and not is_right)
            ratios.append(own.seconds / base.seconds)
        print(shown.name, *flags, dict(totals), f"{statistics.median(ratios):.1f}x no lid")
    looked_up(picture, [picture.with_name(f"{number}.jpg") for number in range(1, 15)])


def looked_up(lid, files):
    """Print the time of "Find one piece" on a known lid, over that of reading the picture."""
    from jigsaw_sat_plugins.vision.images import Page
    from jigsaw_sat_plugins.vision.scan.detection.collection import gathered
    from jigsaw_sat_plugins.vision.scan.detection.sheets import read_sheet
    from jigsaw_sat_plugins.vision.scan.serving.lookup import Finder

    finder, times = Finder(str(lid), None), []
    for file in files:
        began = time.perf_counter()
        found = gathered([read_sheet(Page(str(file)))], [])
        read = time.perf_counter()
        finder.answer(found, 1000, lambda _: "")
        times.append((read - began, time.perf_counter() - began))
    reading, whole = map(statistics.median, zip(*times[len(times) // 2 :], strict=True))
    print(f"Find one piece: {whole:.2f} s, {whole / reading:.1f}x reading its picture")


def served():
    """The server's peak memory, over that of `scan` on the same pictures."""
    from PIL import Image

    (large := SCRATCH / "large").mkdir()
    for number, file in enumerate([*public("phone/hotel-500/*"), *public("phone/owl-300/*")][:20]):
        scale = (50e6 / math.prod((image := Image.open(file)).size)) ** 0.5
        image.resize([round(scale * it) for it in image.size]).save(large / f"{number}.jpg")
    for files, at_once in ((public("scans/venice-1008/*f.jpg"), 1), ([*large.iterdir()], 20)):
        peak, plain = served_megabytes(files, at_once), timed([OURS, "scan", *files]).megabytes
        print(f"{len(files)} pictures, {at_once} at once: {peak:.0f} MB, {peak / plain:.1f}x scan")


def served_megabytes(files, at_once):
    """Upload the files to a new server, `at_once` at a time, and return its peak memory in MB."""
    words = [OURS, "scan", SCRATCH / f"served-{at_once}", "--serve", "--host", "127.0.0.1"]
    settings = os.environ | {"XDG_CONFIG_HOME": str(SCRATCH)}
    with subprocess.Popen([*words, "--port", "0"], stdout=subprocess.PIPE, env=settings) as server:
        link, ask = server.stdout.readline().decode().strip(), build_opener(ProxyHandler({})).open
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(lambda it: ask(f"{link}pictures/front", it.read_bytes()), files))
        while json.load(ask(f"{link}state"))["is_busy"]:
            time.sleep(0.3)
        status = Path(f"/proc/{server.pid}/status").read_text()
        server.kill()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


SECTIONS = [scans, phone, coarse_sheets, parts, repeating, lids, one_piece, served]
