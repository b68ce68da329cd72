"""What was read from each picture, and the last guide, so that a restart shows them at once.

Each entry is signed. One that is damaged, or is another release's or another person's, is not used.
"""

import hashlib
import hmac
import io
import json
import zipfile
from contextlib import suppress
from typing import Any

import numpy as np

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.images import Page
from jigsaw_sat_plugins.vision.scan.detection.blobs import POINTS
from jigsaw_sat_plugins.vision.scan.detection.corners import Corners
from jigsaw_sat_plugins.vision.scan.detection.network import weights
from jigsaw_sat_plugins.vision.scan.detection.sheets import Detection, Sheet, laid_piece, read_sheet
from jigsaw_sat_plugins.vision.scan.serving.storage import Storage

_SHOWN = "read/shown.zip"


class Cache:
    """Signed files in the served folder, which keep each picture's Sheet and the last guide."""

    def __init__(self, storage: Storage, secret: str) -> None:
        """Keep the entries in `storage`, signed with the secret, the release and the network."""
        self._storage = storage
        self._key = hashlib.sha256(f"{secret} {js.__version__}".encode() + weights()).digest()

    def sheet(self, page: Page, share: float | None = None) -> Sheet:
        """Return what `read_sheet` would, from the cache if this content was read before."""
        name = _entry_name(page, digest_of(page.path), share)
        if entry := self._load(name):
            return _sheet(page, *entry)
        sheet = read_sheet(page, share)
        detections = [
            (it.clarity, it.fault, [(places.tolist(), flaw) for places, flaw in it.corners])
            for it in sheet.detections
        ]
        laid = [[(*cell, it.hidden) for cell, it in part.items()] for part in sheet.parts]
        outlines = np.array([it.outline for it in sheet.detections + sheet.cells], complex)
        parts = {"jpeg": sheet.jpeg, "mask": sheet.mask_png, "outlines": outlines.tobytes()}
        self._save(name, {"size": sheet.size, "detections": detections, "laid": laid}, parts)
        return sheet

    def earlier_sheet(self, page: Page, digest: str) -> Sheet | None:
        """Return what was read from a file while its content had this digest, if that is kept."""
        entry = self._load(_entry_name(page, digest, None))
        return entry and _sheet(page, *entry)

    def shown(self) -> tuple[Any, dict[str, bytes]] | None:
        """Return the data and the JPEGs that `keep_shown` last stored, or None if they are gone."""
        return self._load(_SHOWN)

    def keep_shown(self, data: Any, jpegs: dict[str, bytes]) -> None:
        """Store the data that the page shows, and those of the JPEGs that it names."""
        text = json.dumps(data)
        self._save(_SHOWN, data, {name: it for name, it in [*jpegs.items()] if name in text})

    def _load(self, name: str) -> tuple[Any, dict[str, bytes]] | None:
        """Return an entry's JSON data and binary parts, or None if it is missing or invalid."""
        with suppress(OSError):
            stored = self._storage.read(name) or b""
            if hmac.compare_digest(stored[:32], self._signature(name, stored[32:])):
                with zipfile.ZipFile(io.BytesIO(stored[32:])) as archive:
                    parts = {it: archive.read(it) for it in archive.namelist()}
                return json.loads(parts.pop("data.json")), parts
        return None

    def _save(self, name: str, data: Any, parts: dict[str, bytes]) -> None:
        """Write JSON data and binary parts as one signed zip file. A failure is ignored."""
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for part, content in {"data.json": json.dumps(data).encode(), **parts}.items():
                archive.writestr(zipfile.ZipInfo(part), content)
        with suppress(OSError, js.InvalidPuzzle):  # without it, a restart only takes longer
            self._storage.write(name, self._signature(name, buffer.getvalue()) + buffer.getvalue())

    def _signature(self, name: str, content: bytes) -> bytes:
        return hmac.digest(self._key + name.encode(), content, "sha256")


def digest_of(path: str) -> str:
    """Return the first 32 hexadecimal digits of the SHA-256 of a file's content."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _entry_name(page: Page, digest: str, share: float | None) -> str:
    return f"read/{digest}-{page.number or 1}{f'-{share}' if share else ''}.zip"


def _sheet(page: Page, data: Any, parts: dict[str, bytes]) -> Sheet:
    """Rebuild a Sheet from the data and the parts of its cache entry."""
    outlines, detections = iter(np.frombuffer(parts["outlines"], complex).reshape(-1, POINTS)), []
    for clarity, fault, choices in data["detections"]:
        corners = tuple(Corners(np.array(at), flaw) for at, flaw in choices)
        detections.append(Detection(next(outlines), corners, clarity, fault))
    laid = tuple(
        {(row, column): laid_piece(next(outlines), tuple(hidden)) for row, column, hidden in cells}
        for cells in data["laid"]
    )
    return Sheet(page, tuple(data["size"]), detections, parts["jpeg"], parts["mask"], laid)
