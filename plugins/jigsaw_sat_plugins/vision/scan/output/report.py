"""The result as JSON. Rows and columns count from 1."""

from collections.abc import Iterable
from typing import Any

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.detection.laid_parts import enclosed_gaps
from jigsaw_sat_plugins.vision.scan.detection.sheets import Sheet
from jigsaw_sat_plugins.vision.scan.layout import Laid, Target
from jigsaw_sat_plugins.vision.scan.locating.evidence import Spot
from jigsaw_sat_plugins.vision.scan.output.verdict import verdict
from jigsaw_sat_plugins.vision.scan.pipeline import Result


def data(result: Result) -> dict[str, Any]:
    """Return the result as the object that `scan --json` prints."""
    assembly, repeated = result.assembly, result.gathered.repeated
    holes = assembly.holes
    return {
        "status": "solved" if assembly.solved else "partial",
        "verdict": verdict(result),
        "rows": assembly.rows,
        "columns": assembly.columns,
        "holes": None if holes is None else _cells(complex(c, r) for r, c in holes),
        "pieces": [_piece(laid) | {"lid": _on_lid(result, laid)} for laid in result.loose],
        "laid": [_part(result, [*part.values()]) for part in result.box.parts],
        "skipped": [
            {**_on_sheet(sheet, detection.centre), "reason": detection.fault}
            for sheet in result.sheets
            for detection in sheet.skipped
        ],
        "repeated": [
            {"image": page.path, "same_as": used.path}
            | ({"page": page.number} if page.number else {})
            for page, used in repeated.items()
        ],
    }


def _on_sheet(sheet: Sheet, point: complex) -> dict[str, Any]:
    """Return the JSON fields that name a point of a sheet."""
    return {"image": sheet.page.path, "page": sheet.page.number, **_point(point)}


def _piece(laid: Laid) -> dict[str, Any]:
    """Return a piece's JSON fields, all but `lid`."""
    return {
        **_on_sheet(laid.piece.sheet, laid.piece.detection.centre),
        "group": laid.group,
        "row": laid.joined and laid.joined.row + 1,
        "column": laid.joined and laid.joined.column + 1,
        "degrees": laid.joined and laid.degrees,
        "sure": laid.is_sure,
        "target": laid.target and _target(laid, laid.target),
    }


def _target(laid: Laid, target: Target) -> dict[str, Any]:
    """Return the JSON for where a piece goes in the picture of a laid part."""
    where = _on_sheet(target.sheet, curves.centre(target.sides.ravel()))
    return where | {"degrees": laid.piece.degrees_to(target.sides)}


def _part(result: Result, indices: list[int]) -> dict[str, Any]:
    """Return the JSON for the laid part of these pieces. The most central one stands for it."""
    own = [result.pieces[it] for it in indices]
    cells = [complex(it.joined.column, it.joined.row) for it in own if it.joined]
    middle = sum(it.middle for it in own) / len(own)
    laid = min(own, key=lambda it: abs(it.middle - middle))
    return _on_sheet(laid.piece.sheet, laid.piece.detection.centre) | {
        "lid": _on_lid(result, laid),
        "group": laid.group,
        "cells": _cells(cells),
        "holes": _cells(it for gap in enclosed_gaps(cells) for it in gap),
    }


def _cells(cells: Iterable[complex]) -> list[dict[str, int]]:
    """Return the JSON for cells, each of which is column + row * 1j from 0, in reading order."""
    pairs = sorted((round(it.imag), round(it.real)) for it in cells)
    return [{"row": row + 1, "column": column + 1} for row, column in pairs]


def _on_lid(result: Result, laid: Laid) -> dict[str, Any] | None:
    """Return a piece's position and turn in the lid's file, and any others that are likely."""
    if not ((lid := result.lid) and (spot := laid.spot)):
        return None

    def pose(it: Spot) -> dict[str, Any]:
        outline = result.lid_zoom * curves.projected(
            it.sides_of(laid.piece).ravel(), lid.homography
        )
        return _point(curves.centre(outline)) | {"degrees": laid.piece.degrees_to(outline)}

    return pose(spot) | {"sure": spot.is_sure, "others": [*map(pose, spot.others)]}


def _point(point: complex) -> dict[str, Any]:
    return {"x": round(point.real), "y": round(point.imag)}
