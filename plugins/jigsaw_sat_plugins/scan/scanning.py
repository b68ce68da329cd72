"""A run of `scan`, from the files that were named to what is printed and written."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import cv2
from PIL import Image

import jigsaw_sat as js
from jigsaw_sat import kit
from jigsaw_sat.plugin import MAX_COST_PIECES, protect, whole_file
from jigsaw_sat_plugins import images
from jigsaw_sat_plugins.scan import guide, picture
from jigsaw_sat_plugins.scan.box import Box, pieces_of
from jigsaw_sat_plugins.scan.laying import Laid, laid_out
from jigsaw_sat_plugins.scan.sheets import Find, Sheet, judged, read_sheet

_THREADS = 2  # each holds a sheet in memory
_LONGEST = 6000  # pixels of the finished picture
_LISTED = 10  # skipped pieces, in the terminal
_ADVICE = (
    "lay them apart on a plain ground of another colour, "
    "clear of the picture's edge, and take the picture from straight above"
)


def run(sources: tuple[str, ...], backs: str | None, given: dict[str, Any]) -> None:
    output, save = given["output"], given["save"]
    pairs = _paired(sources, backs)
    protect([name for pair in pairs for name in pair if name], output, save)
    is_guide = bool(output) and output.lower().endswith((".html", ".htm"))
    writer = images.Writer(output, Image.new("RGB", (8, 8))) if output and not is_guide else None

    with kit.searching(given) as options:
        sheets = _read(pairs)
        _require_pieces(sheets, given["rows"], given["columns"])
        kit.show_stage("comparing the sides")
        box = Box(pieces_of(sheets))
        kit.show_stage(f"joining {len(box.pieces):,} pieces")
        assembly = js.assemble(box.puzzle(given["rows"], given["columns"]), **options)

    pieces = laid_out(box.pieces, assembly)
    summary = _summary(pieces, assembly)
    if writer:
        writer.write(picture.marked(pieces, sheets, _LONGEST))
    elif is_guide:
        page = guide.page(pieces, sheets, f"{summary[0].upper()}{summary[1:]}.", box.is_flat)
        with whole_file(output) as file:
            file.write(page)
    if save:
        text = js.dumps(box.shortlist(assembly))
        with whole_file(save) as file:
            file.write(text)
    _report(pieces, sheets, assembly, summary)
    if not (output or save or kit.wants_json()):
        kit.note("to see where each piece goes, add -o guide.html")


def _paired(sources: tuple[str, ...], backs: str | None) -> list[tuple[str, str | None]]:
    """Each picture once, with its backs. Those may lie in the same folder."""
    behind = images.files_in(backs) if backs else []
    others = {os.path.realpath(name) for name in behind}
    found: dict[str, str] = {}
    for source in sources:
        for name in images.files_in(source):
            if (real := os.path.realpath(name)) not in others:
                found.setdefault(real, name)
    names = sorted(found.values(), key=images.natural)
    if backs and len(names) != len(behind):
        cause = f"it has {len(behind)} pictures of backs, but there are {len(names)} of fronts"
        raise js.InvalidPuzzle(cause, source=backs)
    return [(name, behind[number] if backs else None) for number, name in enumerate(names)]


def _read(pairs: list[tuple[str, str | None]]) -> list[Sheet]:
    if len(pairs) > 1:
        cv2.setNumThreads(1)
    pool, sheets = ThreadPoolExecutor(_THREADS), []
    try:
        for number, sheet in enumerate([pool.submit(read_sheet, *pair) for pair in pairs], 1):
            kit.show_stage(f"finding the pieces on sheet {number} of {len(pairs)}")
            sheets.append(sheet.result())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return judged(sheets)


def _require_pieces(sheets: list[Sheet], rows: int | None, columns: int | None) -> None:
    faults = Counter(find.fault for sheet in sheets for find in sheet.finds)
    if not (count := faults.pop(None, 0)):
        seen = "".join(f" ({n} skipped: {fault})" for fault, n in faults.most_common(1))
        source = sheets[0].image if len(sheets) == 1 else None
        raise js.InvalidPuzzle(f"no piece was found{seen}; {_ADVICE}", source=source)
    if count > MAX_COST_PIECES:
        raise js.InvalidPuzzle(f"{count:,} pieces were found, and the limit is {MAX_COST_PIECES:,}")
    if rows and columns and count > rows * columns:
        cause = f"{count:,} pieces were found, but {rows} rows of {columns} hold {rows * columns:,}"
        raise js.InvalidPuzzle(f"{cause}; if some pictures show backs, name those with --backs")


def _summary(pieces: list[Laid], assembly: js.Assembly) -> str:
    size = f"{assembly.rows} rows of {assembly.columns}" if assembly.rows else ""
    if assembly.solved:
        return f"solved: {len(pieces):,} pieces make {size}"
    sure, loose = sum(it.is_sure for it in pieces), sum(not it.joined for it in pieces)
    counts = {"pieces found": len(pieces), "sure": sure, "joined to nothing": loose}
    words = ", ".join(
        f"{name} {n:,}" for name, n in (counts | {"groups": len(assembly.groups)}).items()
    )
    return f"partial: {words}" + (f"; the puzzle has {size}" if size else "")


def _report(pieces: list[Laid], sheets: list[Sheet], assembly: js.Assembly, summary: str) -> None:
    skipped = [
        {**_spot(sheet, find), "reason": find.fault}
        for sheet in sheets
        for find in sheet.finds
        if find.fault
    ]
    for sheet in sheets:
        if not sheet.finds:
            kit.note(f"warning: {sheet.image}: no piece was found; {_ADVICE}")
    if kit.wants_json():
        kit.show_json(
            "solved" if assembly.solved else "partial",
            rows=assembly.rows,
            columns=assembly.columns,
            pieces=[_piece_data(laid) for laid in pieces],
            skipped=skipped,
        )
        return
    for spot in skipped[:_LISTED]:
        kit.note("skipped: {image} at x {x}, y {y}: {reason}".format(**spot))
    if len(skipped) > _LISTED:
        kit.note(
            f"{len(skipped) - _LISTED:,} more were skipped: the guide and --json have them all"
        )
    kit.show(summary)


def _spot(sheet: Sheet, find: Find) -> dict[str, Any]:
    return {"image": sheet.image, "x": round(find.centre.real), "y": round(find.centre.imag)}


def _piece_data(laid: Laid) -> dict[str, Any]:
    return {
        **_spot(laid.piece.sheet, laid.piece.find),
        "group": laid.group,
        "row": laid.joined and laid.joined.row + 1,
        "column": laid.joined and laid.joined.column + 1,
        "degrees": laid.joined and laid.degrees,
        "sure": laid.is_sure,
    }
