"""A run of `scan`, from the files that were named to what is printed and written."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import cv2
from PIL import Image

import jigsaw_sat as js
from jigsaw_sat import kit
from jigsaw_sat.plugin import protect, whole_file
from jigsaw_sat_plugins.vision import images
from jigsaw_sat_plugins.vision.image_writer import Writer
from jigsaw_sat_plugins.vision.images import Page
from jigsaw_sat_plugins.vision.scan.detection.collection import gathered
from jigsaw_sat_plugins.vision.scan.detection.faults import why_no_piece
from jigsaw_sat_plugins.vision.scan.detection.sheets import Sheet, read_sheet
from jigsaw_sat_plugins.vision.scan.output import guide, picture, report, shortlist
from jigsaw_sat_plugins.vision.scan.output.verdict import verdict
from jigsaw_sat_plugins.vision.scan.pipeline import NO_FRONTS, Result, read_lid, solved
from jigsaw_sat_plugins.vision.scan.stale import without_stale

_THREADS = 2  # each holds a sheet in memory
_LONGEST = 6000  # pixels of the finished picture
_LISTED = 10  # skipped pieces, in the terminal


def run(sources: tuple[str, ...], given: dict[str, Any]) -> None:
    """Scan the pictures in `sources`, print the result, and write any files that were asked for.

    `given` has the command's options.
    """
    output, save = given["output"], given["save"]
    backs = _files([given["backs"]], []) if given["backs"] else []
    lids = _files([given["lid"]], []) if given["lid"] else []
    if len(lids) > 1:
        raise js.InvalidPuzzle(
            f"--lid takes one picture, and these are {len(lids)}", source=given["lid"]
        )
    fronts = _files(sources, backs + lids)
    protect(fronts + backs + lids, output, save)
    is_guide = bool(output) and output.lower().endswith((".html", ".htm"))
    writer = Writer(output, Image.new("RGB", (8, 8))) if output and not is_guide else None

    with kit.searching(given) as options:
        lid = read_lid(lids[0], given["pieces"]) if lids else None
        pages = [[page for file in it for page in images.pages_of(file)] for it in (fronts, backs)]
        sheets = _read(pages[0] + pages[1])
        found = gathered(sheets[: len(pages[0])], sheets[len(pages[0]) :])
        if found.unmatched:
            raise js.InvalidPuzzle(NO_FRONTS, source=str(found.unmatched[0]))
        size = given["rows"] and (given["rows"], given["columns"])
        result = solved(without_stale(found, **options), size, lid, kit.show_stage, **options)

    if writer:
        writer.write(picture.marked(result, _LONGEST))
    elif is_guide:
        page = guide.file_page(result)
        with whole_file(output) as file:
            file.write(page)
    if save:
        text = js.dumps(shortlist.shortlist(result))
        with whole_file(save) as file:
            file.write(text)
    _report(result, bool(backs))
    if not (output or save or kit.wants_json()):
        kit.note("to see where each piece goes, add -o guide.html")


def _files(sources: Any, others: list[str]) -> list[str]:
    """Return the picture files that `sources` name, each once and in natural order.

    The files in `others`, which may lie in the same folder, are left out. It raises InvalidPuzzle
    if none is left.
    """
    taken, found = {*map(os.path.realpath, others)}, dict[str, str]()
    for name in (name for source in sources for name in images.files_in(source)):
        if (real := os.path.realpath(name)) not in taken:
            found.setdefault(real, name)
    if not found:
        raise js.InvalidPuzzle(
            "these are all named as backs or the lid too; backs alone need no --backs"
        )
    return sorted(found.values(), key=images.natural)


def _read(pages: list[Page]) -> list[Sheet]:
    """Detect the pieces on each picture, in a pool of threads, and return the sheets in order."""
    if len(pages) > 1:
        cv2.setNumThreads(1)
    pool, sheets = ThreadPoolExecutor(_THREADS), []
    try:
        for number, sheet in enumerate([pool.submit(read_sheet, page) for page in pages], 1):
            kit.show_stage(f"finding the pieces in picture {number} of {len(pages)}")
            sheets.append(sheet.result())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return sheets


def _report(result: Result, has_backs: bool) -> None:
    """Print the warnings, and then the result: as JSON, or as what was skipped and the verdict."""
    for page, used in result.gathered.repeated.items():
        kit.note(f"left out: {page} shows the same pieces as {used}")
    for sheet in result.sheets:
        if sheet.covered:
            kit.note(f"left out: {len(sheet.covered):,} on {sheet.page} that are laid by now")
        elif not (sheet.detections or sheet.parts):
            kit.note(f"warning: {sheet.page}: {why_no_piece([sheet])}")
        elif has_backs and sheet.pieces and not sheet.back_size:
            kit.note(f"warning: {sheet.page}: no backs match it, so it is read from its fronts")
    if kit.wants_json():
        kit.show_json(**report.data(result))
        return
    skipped = [(sheet, it) for sheet in result.sheets for it in sheet.skipped]
    for sheet, detection in skipped[:_LISTED]:
        where = f"x {detection.centre.real:.0f}, y {detection.centre.imag:.0f}"
        kit.note(f"skipped: {sheet.page} at {where}: {detection.fault}")
    if (more := len(skipped) - _LISTED) > 0:
        kit.note(f"{more:,} more were skipped: the guide and --json have them all")
    kit.show(verdict(result))
