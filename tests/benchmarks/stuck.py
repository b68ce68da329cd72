"""The sections on puzzles that are partly laid."""

import json
import random
import sys
from collections import Counter
from functools import cache

from boxes import sheets_of, solved
from harness import HERE, OURS, SCRATCH, public, timed
from scan_score import read_answer, targets

BOXES = ["phone/owl-300/*", "phone/meadow-100/*", "scans/venice-1008/*f.jpg", "phone/dim-48/*"]
BOXES += ["scans/rose-572/*b.jpg", "phone/hero-48/*"]
GROUNDS = ["#6b4a2b", "#f0eee8", "#202226", "#3f7a55", "#8a8f98"]


def laid_parts():
    """The public pictures of puzzles that are partly laid."""
    lid = "--lid", *public("phone/lids/islands.jpg")
    cases = [(it,) for it in (*public("laid/*/"), *public("phone/frame-laid/"))]
    for folder, *flags in [*cases, (*public("laid/islands/"), *lid)]:
        timing = timed([OURS, "scan", folder, *flags, "--json"])
        result = json.loads(timing.output)
        parts = [(len(it["cells"]), len(it["holes"]), it["group"]) for it in result["laid"]]
        print(folder.name, f"{timing.seconds:.1f} s", result["verdict"], parts)
        if (folder / "answer.tsv").exists():
            print(dict(targets(read_answer(folder / "answer.tsv"), result["pieces"])))


def left_out(whole, shape, rng):
    """Return the pieces of a solved box that are not laid: a gap, holes, or all the inside."""
    rows, columns = whole.assembly.rows, whole.assembly.columns
    inner = [
        it
        for it in whole.pieces
        if 0 < it.joined.row < rows - 1 and 0 < it.joined.column < columns - 1
    ]
    count = min(len(whole.pieces) // 4, 80)
    if shape == "holes":
        return rng.sample(whole.pieces, count // 2)
    middle = rng.choice(inner).middle
    return (
        inner if shape == "frame" else sorted(inner, key=lambda it: abs(it.middle - middle))[:count]
    )


def laid_case(box, shape, seed):
    """Draw a public box as if it were laid but for some pieces, on a ground and at a slant.

    Return the picture's file, the sheets with just those pieces, and the answer for them.
    """
    sys.path.append(str(HERE.parent))
    import cardboard
    import cv2
    import numpy as np
    from PIL import Image, ImageFilter

    from jigsaw_sat_plugins.vision.scan.output.picture import finished

    rng, whole = random.Random(f"{box} {shape} {seed}"), whole_of(box)
    loose, zoom, ground = left_out(whole, shape, rng), rng.uniform(0.6, 1), rng.choice(GROUNDS)
    kept = {it.piece.detection for it in loose}
    face = Image.fromarray(finished(whole, zoom))
    mask = np.zeros((3 * face.height, 3 * face.width), np.uint8)
    for it in (it for it in whole.pieces if it.piece.detection not in kept):
        cv2.fillPoly(mask, [np.int32(3 * zoom * np.c_[it.outline.real, it.outline.imag] + 1)], 255)
    mask = Image.fromarray(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((11, 11)))).reduce(3)
    table = Image.new("RGB", face.size, ground)
    table.paste("black", (2, 2), mask.filter(ImageFilter.GaussianBlur(2)).point(lambda it: it // 2))
    table.paste(face, mask=mask)
    degrees = rng.choice([0, 90, 180]) + rng.uniform(-12, 12)
    image, moved = cardboard.at_a_slant(table, degrees, rng.uniform(0.05, 0.45), ground)
    image.save(file := SCRATCH / "laid.jpg", quality=88)
    answer = [
        {"image": it.piece.sheet.page.path.rpartition("/")[2], "degrees": it.degrees + degrees}
        | {"x": it.piece.detection.centre.real, "y": it.piece.detection.centre.imag}
        | {"to_x": (at := moved(zoom * it.middle)).real, "to_y": at.imag}
        for it in loose
    ]
    return file, [it.only(kept) for it in whole.sheets], answer


@cache
def whole_of(box):
    return solved(sheets_of(box))


def drawn_laid():
    """Six other public boxes, drawn as if they were partly laid."""
    from boxes import pieces_of

    from jigsaw_sat_plugins.vision.images import Page
    from jigsaw_sat_plugins.vision.scan.detection.faults import judged
    from jigsaw_sat_plugins.vision.scan.detection.sheets import read_sheet

    for shape in ("gap", "holes", "frame"):
        totals = Counter()
        for box in BOXES:
            file, sheets, answer = laid_case(box, shape, 0)
            result = solved([*sheets, *judged([read_sheet(Page(str(file)))])])
            totals += targets(answer, pieces_of(result), 30) + Counter(
                solved=result.assembly.solved
            )
        print(shape, dict(totals), flush=True)


SECTIONS = [laid_parts, drawn_laid]
