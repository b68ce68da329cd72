"""The guide: one HTML file that holds its pictures, its data and its script."""

import base64
import io
import json
from importlib.resources import files
from typing import Any

import cv2
from PIL import Image

from jigsaw_sat_plugins.scan import curves
from jigsaw_sat_plugins.scan.curves import Points, Values
from jigsaw_sat_plugins.scan.finding.sheets import Sheet, short_names
from jigsaw_sat_plugins.scan.showing import picture
from jigsaw_sat_plugins.scan.showing.laying import Laid
from jigsaw_sat_plugins.scan.showing.verdict import verdict
from jigsaw_sat_plugins.scan.solving import Result

_LONGEST = 3200  # pixels of the finished picture: a phone can hold that


def page(result: Result) -> str:
    pieces, sheets, summary = result.pieces, result.sheets, verdict(result)
    numbers = {sheet.page: number for number, sheet in enumerate(sheets)}
    names, size = short_names(sheets), result.extent
    data = {
        "summary": f"{summary[0].upper()}{summary[1:].rstrip('.')}.",
        "board": {
            "size": size,
            "picture": _inline(picture.finished(result, min(1, _LONGEST / max(size)))),
        },
        "sheets": [_sheet(sheet, names[sheet.page]) for sheet in sheets],
        "pieces": [_piece(laid, numbers[laid.piece.sheet.page]) for laid in pieces],
        "steps": steps(pieces, result.box.sides.is_flat.reshape(-1, 4).any(1)),
    }
    template = files(__package__).joinpath("guide.html").read_text("utf-8")
    # With no "<" in it, no file name can end the script element.
    return template.replace(
        "GUIDE_DATA", json.dumps(data, separators=(",", ":")).replace("<", r"\u003c")
    )


def steps(pieces: list[Laid], is_on_frame: Values) -> list[int]:
    """The order in which to lay the pieces: each group's frame, clockwise, and then its rows.

    Doubtful pieces come after the sure ones of their group, when there are few places left.
    """
    last: dict[int | None, tuple[int, int]] = {}
    for laid in pieces:
        if laid.joined:
            row, column = last.get(laid.group, (0, 0))
            last[laid.group] = max(row, laid.joined.row), max(column, laid.joined.column)

    def key(number: int) -> tuple[float, ...]:
        laid = pieces[number]
        if not (laid.joined and laid.group):
            return (len(pieces), number)
        row, column, right = laid.joined.row, laid.joined.column, last[laid.group][1]
        if not is_on_frame[number]:
            return (laid.group, 1, not laid.is_sure, row, column)
        is_going_back = row > 0 and column < right
        return (laid.group, 0, is_going_back, (row + column) * (-1 if is_going_back else 1))

    return sorted(range(len(pieces)), key=key)


def _sheet(sheet: Sheet, name: str) -> dict[str, Any]:
    pixels = sheet.decoded(sheet.view)[0]
    skipped = [{"outline": _path(it.outline), "reason": it.fault} for it in sheet.finds if it.fault]
    return {"name": name, "size": sheet.size, "picture": _inline(pixels), "skipped": skipped}


def _piece(laid: Laid, sheet: int) -> dict[str, Any]:
    centre, matrix = laid.piece.find.centre, laid.matrix[:2].T.ravel()
    return {
        "sheet": sheet,
        "number": laid.piece.number,
        "outline": _path(laid.piece.find.outline),
        "centre": [round(centre.real), round(centre.imag)],
        "reach": round(abs(laid.piece.find.outline - centre).max()),
        "matrix": [round(value, 5) for value in matrix],
        "place": laid.joined and [laid.group, laid.joined.row + 1, laid.joined.column + 1],
        "degrees": round(laid.degrees),
        "sure": laid.is_sure,
    }


def _path(outline: Points) -> str:
    points = cv2.approxPolyDP(curves.as_polygon(outline), curves.area(outline) ** 0.5 / 100, True)
    return " ".join(f"{x},{y}" for x, y in points[:, 0])


def _inline(pixels: Values) -> str:
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "JPEG", quality=75)
    return "data:image/jpeg;base64," + base64.b64encode(content.getvalue()).decode()
