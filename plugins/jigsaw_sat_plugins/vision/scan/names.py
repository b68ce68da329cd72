"""The names by which people know sheets, and the positions under which pieces are stored."""

import os
import re
from pathlib import PurePath

from jigsaw_sat_plugins.vision.images import Page
from jigsaw_sat_plugins.vision.scan.detection.sheets import Detection, Sheet

# FILE/PAGE/X,Y. The first part has room for the longest file name, and for words put before it.
POSITION = re.compile(r"([^/]{1,2000})/([0-9]{1,6})/(-?[0-9]{1,9}),(-?[0-9]{1,9})")
_REACH = 0.6  # widths: a piece's back moves its centre by less, and its neighbours are further


def file_names(sheets: list[Sheet]) -> dict[Page, str]:
    """Return each sheet's file, less the folders that all share, which are private."""
    pages = [sheet.page for sheet in sheets]
    folder = os.path.commonpath([os.path.dirname(os.path.abspath(it.path)) for it in pages])
    return {it: str(it._replace(path=os.path.relpath(it.path, folder))) for it in pages}


def sheet_name(file: str) -> str:
    """Return "sheet 3" for 3.jpg and for its retake 3-2.jpg. Any other file is its own name."""
    number = re.fullmatch(r"([0-9]{1,4})(?:-[0-9]+)?\.\w+", file)
    return f"sheet {number[1]}" if number else file


def position_of(sheet: Sheet, detection: Detection) -> str:
    """Return where a piece was photographed, as `FILE/PAGE/X,Y`."""
    file, centre = PurePath(sheet.page.path).name, detection.centre
    return f"{file}/{sheet.page.number or 1}/{round(centre.real)},{round(centre.imag)}"


def file_of(position: str) -> str:
    """Return the file's name in a position of the form `FILE/PAGE/X,Y`."""
    return position.partition("/")[0]


def piece_at(sheet: Sheet, position: str) -> Detection | None:
    """Return the piece, loose or laid, that lies at a position in this sheet's file, or near it."""
    _, page, centre = position.split("/")
    point = complex(*map(int, centre.split(",")))
    nearest = min(sheet.pieces + sheet.cells, key=lambda it: abs(it.centre - point), default=None)
    is_near = nearest and abs(nearest.centre - point) < _REACH * nearest.area**0.5
    return nearest if is_near and sheet.page.number in (None, int(page)) else None
