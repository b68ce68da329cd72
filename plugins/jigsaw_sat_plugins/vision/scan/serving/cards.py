"""What the page says of each picture: what is on it, and whether it came by the wrong button."""

import re
import time
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from jigsaw_sat_plugins.vision.scan.detection import descriptors
from jigsaw_sat_plugins.vision.scan.detection.faults import REMEDIES, judged
from jigsaw_sat_plugins.vision.scan.detection.sheets import Detection, Sheet
from jigsaw_sat_plugins.vision.scan.output import guide
from jigsaw_sat_plugins.vision.scan.serving.folder import BACK, FRONT, LID, Folder, Picture

Card = dict[str, Any]

_CRISP = 0.75  # clarity: the public sheets' pieces have more, and what is found on lids has less
_PLAIN = 10  # levels between the pieces' colours: the public backs have up to 5
_MOST_IN_PLACE = 0.7  # of a sheet's pieces lie as their mirror images do, if it shows their backs


class Remark(NamedTuple):
    """What a solve adds to a picture's card: another title, a note, or a likelier role."""

    title: str | None = None
    note: str | None = None
    seems: str | None = None  # the role that the picture seems to have, if it was given another


class Cards:
    """The cards of a folder's pictures. `revision` grows whenever one of them changes."""

    def __init__(self, folder: Folder, stored: dict[str, Any]) -> None:
        """Set up the cards of `folder`, from an earlier result of `stored`, or an empty dict."""
        self._folder, self.revision = folder, time.time_ns() // 1000
        # Both go by the picture's path.
        self._read: dict[str, Card] = stored.get("read", {})
        self._remarks = {path: Remark(*it) for path, it in stored.get("remarks", {}).items()}

    def stored(self) -> dict[str, Any]:
        """Return the data from which these cards can be made again."""
        in_use = {str(picture.path) for picture in self._folder.in_use()}
        read = {path: card for path, card in [*self._read.items()] if path in in_use}
        return {"read": read, "remarks": self._remarks}

    def show(self, picture: Picture, sheets: list[Sheet], publish: guide.Publish) -> None:
        """Fill a picture's card with what was detected on its sheets."""
        self._read[str(picture.path)] = _contents(picture, sheets, publish)
        self.revision += 1

    def refuse(self, picture: Picture, cause: str) -> None:
        """Make a picture's card say that its file can't be used, and why."""
        self._read[str(picture.path)] = {"advice": f"This file is no use: {cause}."}
        self.revision += 1

    def forget(self, picture: Picture) -> None:
        """Drop what was read from a picture, so that its card shows it as unread."""
        self._read.pop(str(picture.path), None)

    def remark(self, remarks: dict[str, Remark]) -> None:
        """Replace all the remarks on the cards. They go by their pictures' paths."""
        self._remarks = dict(remarks)
        self.revision += 1

    def listed(self) -> list[Card]:
        """Return the cards, the newest picture's first."""
        left_out = [it for role in (FRONT, BACK, LID) for it in self._folder.left_out(role)]
        dated = []
        for picture in reversed([*self._folder.in_use(), *left_out]):
            with suppress(OSError):  # it has just been moved
                card = self._card(picture, picture in left_out)
                dated.append((picture.path.stat().st_mtime_ns, card))
        return [card for _, card in sorted(dated, key=lambda it: -it[0])]

    def _card(self, picture: Picture, is_left_out: bool) -> Card:
        title = {LID: "The lid", BACK: "Backs"}.get(picture.role, as_title(picture.name))
        card: Card = {"role": picture.role, "file": picture.path.name, "title": title}
        if is_left_out:
            return card | {"is_left_out": True}
        card |= self._read.get(str(picture.path), {"is_unread": True})
        remark = self._remarks.get(str(picture.path), Remark())
        card["earlier"] = (earlier := self._folder.earlier(picture)) and earlier.path.name
        card["is_given"] = picture.role == LID and not self._folder.pictures(LID)
        return card | {key: value for key, value in remark._asdict().items() if value}


def as_title(name: str) -> str:
    """Return a sheet's name as it begins a line. A file's name keeps its case."""
    return re.sub("^sheet ", "Sheet ", name)


def _contents(picture: Picture, sheets: list[Sheet], publish: guide.Publish) -> Card:
    """Return what a card shows of a picture's sheets."""
    [first, *_] = sheets = judged(sheets)
    pieces = [it for sheet in sheets for it in sheet.pieces]
    crisp = sum(map(_is_crisp, pieces))
    card = guide.sheet_data(first, publish)
    if picture.role == LID:
        is_sheet = 2 * crisp > sum(len(sheet.detections) for sheet in sheets)
        advice = "This looks like a sheet of pieces, and not the lid." if is_sheet else None
        return card | {"skipped": [], "advice": advice, "seems": FRONT if is_sheet else None}
    remedies = {REMEDIES[it.fault]: None for it in first.detections if it.fault in REMEDIES}
    advice = f"Some are red: {'; '.join(remedies)}, and take it again." if remedies else None
    laid = [it for sheet in sheets for it in sheet.cells]
    if not (crisp or laid):
        advice = (
            "No piece with tabs is clear. Take it again, sharp and from above. Or is it the lid?"
        )
    card |= {"pieces": [guide.detection_data(it) for it in first.pieces], "count": len(pieces)}
    card |= {"cells": [guide.detection_data(it) for it in first.cells], "laid": len(laid)}
    return card | {"advice": advice, "seems": None if crisp or laid else LID}


def _is_crisp(detection: Detection) -> bool:
    """Return whether a detection has clear corners and a sharp outline, as a real piece has."""
    return detection.is_clear and detection.clarity > _CRISP


def is_no_sheet(sheet: Sheet) -> bool:
    """Return whether what was found on a judged picture is mere pattern, as on a lid."""
    is_mostly_skipped = 0 < len(sheet.pieces) <= len(sheet.skipped)
    return is_mostly_skipped and not (sheet.parts or any(map(_is_crisp, sheet.pieces)))


def is_plain(sheet: Sheet) -> bool:
    """Return whether all the pieces of a judged sheet have one colour, as backs have."""
    if not sheet.pieces:
        return False
    colours = descriptors.colours_of(sheet, sheet.pieces)
    return bool(np.median(colours, 1).std(0).max() < _PLAIN)


def backs_among(sheets: list[Sheet]) -> dict[int, int]:
    """Find the judged sheets that show the backs of another, and map each index to that other's."""
    shapes = [descriptors.shapes_of(sheet.pieces) for sheet in sheets]
    found: dict[int, int] = {}
    for index in reversed(range(len(sheets))):  # of a white puzzle, the later is the backs
        own = shapes[index].mirrored()
        for other, apart in descriptors.nearest_sheets(own, shapes)[:2]:
            in_place = len(descriptors.ransac_matches(own, shapes[other], apart)[0])
            is_mirrored = other != index and in_place > _MOST_IN_PLACE * own.size
            if is_mirrored and other not in found and is_plain(sheets[index]):
                found[index] = other
    return found
