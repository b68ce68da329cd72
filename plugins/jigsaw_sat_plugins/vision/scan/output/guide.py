"""The guide: its data, and the one page that shows it, as a file or from the server."""

import base64
import hashlib
import heapq
import html
import io
import json
from collections.abc import Callable
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

import cv2
from PIL import Image

from jigsaw_sat_plugins.vision.images import Page
from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Pixels
from jigsaw_sat_plugins.vision.scan.detection.faults import REMEDIES
from jigsaw_sat_plugins.vision.scan.detection.sheets import Detection, Sheet
from jigsaw_sat_plugins.vision.scan.layout import Laid, group_ranks
from jigsaw_sat_plugins.vision.scan.locating.patches import Lid
from jigsaw_sat_plugins.vision.scan.names import file_names, position_of, sheet_name
from jigsaw_sat_plugins.vision.scan.output import picture
from jigsaw_sat_plugins.vision.scan.output.cells import cells_data
from jigsaw_sat_plugins.vision.scan.output.verdict import verdict
from jigsaw_sat_plugins.vision.scan.pipeline import Result

_LONGEST = 3200  # pixels of the finished picture: a phone can hold that
_STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))
_SCRIPTS = ("views.js", "memory.js", "placement.js", "drawing.js", "guide.js")
_QUALITY = 75  # of the JPEGs: Pillow's default

# Gives the address at which the page finds this JPEG.
Publish = Callable[[bytes], str]


class Naming(NamedTuple):
    """The names of a guide's sheets and pieces, and the numbers of its groups.

    Pieces and groups are in the order of the result's.
    """

    sheets: dict[Page, str]
    pieces: list[str]  # what their ticks are stored under
    groups: list[int]
    first_sides: list[int]  # of each piece, from which the stored seams count its sides


def file_page(result: Result) -> str:
    """Return the guide as one HTML page that holds its own pictures."""
    guide = data(result, lambda it: "data:image/jpeg;base64," + base64.b64encode(it).decode())
    image = f'<img id="finished" alt="The finished puzzle" src="{guide["board"].pop("picture")}">'
    return page(guide, guide["summaries"][0], image)


def page(guide: dict[str, Any] | None, summary: str, image: str = "", script: str = "") -> str:
    """Return the guide's HTML, with its styles, its scripts and the data `guide` inside.

    `summary` and the markup `image` are what shows without scripts. `script` is more JavaScript to
    add.
    """

    def read(name: str) -> str:
        return files(__package__).joinpath(name).read_text("utf-8")

    return Template(read("guide.html")).substitute(
        style=read("guide.css"),
        script="".join(map(read, _SCRIPTS)) + script,
        summary=html.escape(summary),
        picture=image,
        # With no "<" in it, no file name can end the script element.
        data=json.dumps(guide, separators=(",", ":")).replace("<", r"\u003c"),
    )


def data(result: Result, publish: Publish, naming: Naming | None = None) -> dict[str, Any]:
    """Return the guide's data for the page's script: its sheets, pieces, groups and cells.

    `publish` is given each JPEG, and returns the address at which the page will find it.
    """
    sheets, size = result.sheets, result.extent
    naming = naming or _own_naming(result)
    numbers = {it.page: n for n, it in enumerate(sheets)}
    shown = [
        _piece(laid, result.lid, first)
        | {"sheet": numbers[laid.piece.sheet.page], "name": name, "step": step}
        for laid, name, first, step in zip(
            result.loose, naming.pieces, naming.first_sides, _steps(result), strict=False
        )
    ]
    board = picture.finished(result, min(1, _LONGEST / max(size)))
    return {
        "name": "jigsaw-sat " + hashlib.sha256(b"".join(it.jpeg for it in sheets)).hexdigest()[:16],
        "summaries": [sentence(verdict(result, turns, naming.sheets)) for turns in range(4)],
        "is_whole": result.assembly.holes == (),
        "has_laid_part": bool(result.box.parts),
        "is_part": result.assembly.holes is None,
        "turns": 0,  # that the whole picture needs, before those that the user gives it
        "board": {"size": size, "picture": publish(jpeg_of(board))},
        "sheets": [
            sheet_data(it, publish, n) | {"name": naming.sheets[it.page]}
            for n, it in enumerate(sheets)
        ],
        "pieces": shown,
        "groups": _groups(result, naming.groups),
        "cells": cells_data(result, naming.pieces, naming.first_sides),
    }


def _own_naming(result: Result) -> Naming:
    """Return the names for a guide that has no earlier one to agree with."""
    files = file_names(result.sheets)
    short = {page: sheet_name(file) for page, file in files.items()}
    ranks = group_ranks(result.assembly)
    return Naming(
        short if len({*short.values()}) == len(files) else files,
        [position_of(it.piece.sheet, it.piece.detection) for it in result.pieces],
        [ranks[number] + 1 for number in sorted(ranks)],
        [0] * len(result.pieces),
    )


def sheet_data(sheet: Sheet, publish: Publish, number: int = 0) -> dict[str, Any]:
    """Return the guide's data for a sheet: its size, its picture, and what is left out of it.

    A skipped thing with `may_be_piece` asks for a retake.
    """
    skipped = [
        detection_data(it)
        | {"sheet": number, "reason": _reason(it.fault), "may_be_piece": it.fault in REMEDIES}
        for it in sheet.detections
        if it.fault
    ]
    covered = [detection_data(it)["outline"] for it in sheet.covered]
    picture = publish(jpeg_of(sheet.pixels()[0]))
    return {"size": sheet.size, "picture": picture, "skipped": skipped, "covered": covered}


def detection_data(detection: Detection) -> dict[str, Any]:
    """Return the guide's data for a detection: its simplified outline, centre and radius."""
    points = cv2.approxPolyDP(
        curves.as_polygon(detection.outline), abs(detection.area) ** 0.5 / 100, True
    )
    return {
        "outline": " ".join(f"{x},{y}" for x, y in points[:, 0]),
        "centre": pair(detection.centre),
        "reach": round(abs(detection.outline - detection.centre).max()),
    }


def _reason(fault: str) -> str:
    """Return a fault as a sentence, followed by its remedy if it has one."""
    if fault not in REMEDIES:
        return sentence(fault)
    return f"{sentence(fault)} {sentence(REMEDIES[fault] + ', and take the sheet again')}"


def sentence(words: str) -> str:
    """Return the words with a capital first letter and one full stop."""
    return f"{words[0].upper()}{words[1:].rstrip('.')}."


def jpeg_of(pixels: Pixels) -> bytes:
    """Return the content of a JPEG file of these RGB pixels."""
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "JPEG", quality=_QUALITY)
    return content.getvalue()


def pair(point: complex) -> list[int]:
    """Return a point as the page takes it: x and y, rounded."""
    return [round(point.real), round(point.imag)]


def _piece(laid: Laid, lid: Lid | None, first_side: int) -> dict[str, Any]:
    """Return the guide's data for a piece: where it was found, where it goes, and how surely.

    Its `bearing` is that of its `first_side`.
    """
    is_on_lid = laid.is_on_lid and not laid.is_on_photo
    is_sure = laid.is_sure or is_on_lid
    joined = laid.joined if laid.is_sure or not is_on_lid else None  # the lid is the surer
    return detection_data(laid.piece.detection) | {
        "number": laid.piece.number,
        "matrix": [round(value, 5) for value in laid.transform[:2].T.ravel()],
        "at": pair(laid.middle),
        "place": joined and [laid.group, joined.row + 1, joined.column + 1],
        "is_on_lid": is_on_lid,
        "bearing": laid.piece.bearing + 90 * first_side,
        "likely": [
            {"at": pair(it[:, 0].mean()), "degrees": round(laid.piece.degrees_to(it)) % 360}
            for it in laid.likely(lid)
        ],
        "degrees": round(laid.degrees) % 360,
        "kind": "sure" if is_sure else "doubtful" if laid.joined else "loose",
    }


def _neighbours(pieces: list[Laid]) -> list[list[int]]:
    """Return, for each piece, the indices of the pieces beside it in its group."""
    cells = [it.joined and (it.group, it.joined.row, it.joined.column) for it in pieces]
    at = {cell: number for number, cell in enumerate(cells)}
    around = ([(it[0], it[1] + r, it[2] + c) for r, c in _STEPS] if it else [] for it in cells)
    return [[at[cell] for cell in near if cell in at] for near in around]


def _steps(result: Result) -> list[int]:
    """Return each piece's position in the order of laying.

    The laid parts come first, and then the group with most sure pieces. A group grows along its
    frame and then by rows, and its doubtful pieces wait.
    """
    pieces, is_on_frame = result.pieces, result.box.sides.is_flat.reshape(-1, 4).sum(1) > 0
    ranks, beside = group_ranks(result.assembly), _neighbours(pieces)

    def key(number: int) -> tuple[Any, ...]:
        laid = pieces[number]
        cell = (laid.joined.row, laid.joined.column) if laid.joined else (0, 0)
        rank = ranks[laid.group] if laid.group else len(pieces)
        return (
            number < result.box.loose,
            not laid.is_sure,
            rank,
            not is_on_frame[number],
            cell,
            number,
        )

    steps: dict[int, int] = {}
    for first in sorted(range(len(pieces)), key=key):
        touching = [key(first)]
        while touching:
            if (number := heapq.heappop(touching)[-1]) not in steps:
                steps[number] = len(steps)
                for other in beside[number]:
                    heapq.heappush(touching, key(other))
    return [steps[number] for number in range(len(pieces))]


def _groups(result: Result, numbers: list[int]) -> list[dict[str, Any]]:
    """Return the guide's data for each group: its number, its size, and if it has a laid part."""
    found, assembly = [], result.assembly
    for group, number in zip(assembly.groups, numbers, strict=True):
        size = [max(it.row for it in group) + 1, max(it.column for it in group) + 1]
        found.append({"number": number, "size": size, "is_laid": bool(result.box.anchors(group))})
    if found and assembly.holes is not None:
        found[0]["size"] = [assembly.rows or 0, assembly.columns or 0]
    return found
