"""The result as JSON. Rows and columns count from 1."""

from typing import Any

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.detection.sheets import Detection, Sheet
from jigsaw_sat_plugins.vision.scan.layout import Laid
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
        "holes": None if holes is None else [{"row": r + 1, "column": c + 1} for r, c in holes],
        "pieces": [_piece(laid) | {"lid": _on_lid(result, laid)} for laid in result.pieces],
        "skipped": [
            {**_on_sheet(sheet, detection), "reason": detection.fault}
            for sheet in result.sheets
            for detection in sheet.skipped
        ],
        "repeated": [
            {"image": page.path, "same_as": used.path}
            | ({"page": page.number} if page.number else {})
            for page, used in repeated.items()
        ],
    }


def _on_sheet(sheet: Sheet, detection: Detection) -> dict[str, Any]:
    """Return the JSON fields that say where a detection was photographed."""
    return {"image": sheet.page.path, "page": sheet.page.number, **_point(detection.centre)}


def _piece(laid: Laid) -> dict[str, Any]:
    """Return a piece's JSON fields, all but `lid`."""
    return {
        **_on_sheet(laid.piece.sheet, laid.piece.detection),
        "group": laid.group,
        "row": laid.joined and laid.joined.row + 1,
        "column": laid.joined and laid.joined.column + 1,
        "degrees": laid.joined and laid.degrees,
        "sure": laid.is_sure,
    }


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
