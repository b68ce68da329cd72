"""Finding one piece: where it goes on the folder's lid, with all that is known of that lid."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from jigsaw_sat_plugins.vision.scan import curves
from jigsaw_sat_plugins.vision.scan.curves import Floats, Points
from jigsaw_sat_plugins.vision.scan.detection.collection import Gathered
from jigsaw_sat_plugins.vision.scan.layout import Laid
from jigsaw_sat_plugins.vision.scan.locating.evidence import Spot
from jigsaw_sat_plugins.vision.scan.locating.lattice import Size
from jigsaw_sat_plugins.vision.scan.locating.patches import Lid
from jigsaw_sat_plugins.vision.scan.output import guide
from jigsaw_sat_plugins.vision.scan.pipeline import Result, read_lid, solved

_FEWEST_CELLS = 8  # pieces with a cell and a place on the lid: fewer don't show where the rest are
_FILLED = 0.15  # the share by which the lid's area may differ from the puzzle's, if that fills it


class Finder:
    """One picture of a lid, with what the folder's sheets and earlier pieces have shown of it."""

    def __init__(self, path: str, size: Size | None) -> None:
        """Read the lid's picture. `size` is the puzzle's rows and columns, if they were given."""
        self.picture, self._size = read_lid(path), size
        self._jpeg = guide.jpeg_of(self.picture.pixels)
        self._known: Lid | None = None
        # From the lid's pixels to column + row * 1j, counted from 0; and the board's size.
        self._board: tuple[Floats, Size] | None = None

    def learn(self, result: Result) -> None:
        """Keep what a solve of the folder shows: the lid's view and colours, and its cells."""
        if not ((lid := result.lid) and lid.witnesses):
            return
        self._known, self._board, assembly = lid, None, result.assembly
        placed = [
            (it.spot.where, complex(it.joined.column, it.joined.row))
            for it in result.pieces
            if it.spot and it.joined and it.group == 1 and it.is_sure and it.is_on_lid
        ]
        if assembly.holes is None or len(placed) < _FEWEST_CELLS:
            return
        places, cells = np.array(placed).T
        pixels = curves.projected(places, lid.homography)
        to_cells = cv2.findHomography(curves.as_pairs(pixels), curves.as_pairs(cells))[0]
        if to_cells is not None and min(np.ptp(cells.real), np.ptp(cells.imag)) > 1:
            self._board = np.asarray(to_cells, float), (assembly.rows or 0, assembly.columns or 0)

    def answer(self, found: Gathered, count: int | None, publish: guide.Publish) -> dict[str, Any]:
        """Locate the pieces of one picture, and return the page's data for their places.

        `count` is the number on the box, if it is known.
        """
        count = self._size[0] * self._size[1] if self._size else count
        picture = self.picture._replace(box_count=count, known=self._known)
        result = solved(found, None, picture, lambda _: None)
        if (lid := result.lid) and lid.witnesses:
            # The light that a few pieces show holds only where they lie.
            self._known = lid._replace(tint=self._known and self._known.tint)
        return {
            "lid": {"size": picture.pixels.shape[1::-1], "picture": publish(self._jpeg)},
            "sheets": [guide.sheet_data(it, publish) for it in result.sheets],
            "found": [self._piece(it, lid, result) for it in result.pieces] if lid else [],
            "fault": result.lid_fault and guide.sentence(result.lid_fault),
        }

    def _piece(self, laid: Laid, lid: Lid, result: Result) -> dict[str, Any]:
        """Return the page's data for one piece: where it was seen, and its likeliest places."""
        cell_at = self._cells(lid)

        def place(spot: Spot) -> dict[str, Any]:
            sides = curves.projected(spot.sides_of(laid.piece), lid.homography)
            at, degrees = sides[:, 0].mean(keepdims=True), laid.piece.degrees_to(sides)
            return {"at": guide.pair(at[0]), "degrees": round(degrees) % 360} | cell_at(at)

        return guide.detection_data(laid.piece.detection) | {
            "sheet": [it.page for it in result.sheets].index(laid.piece.sheet.page),
            "width": round(lid.width),
            "is_sure": laid.is_on_lid,
            "likely": [*map(place, (laid.spot, *laid.spot.others))] if laid.spot else [],
        }

    def _cells(self, lid: Lid) -> Callable[[Points], dict[str, Any]]:
        """Return a function from a pixel of the lid to its `cell`, if that is known.

        If only the size is known, and the puzzle seems to fill the picture, the cell `is_rough`.
        """
        board, (high, wide) = self._board, lid.pixels.shape[:2]
        if not board and self._size and lid.witnesses:
            rows, columns = sorted(self._size, reverse=high > wide)
            if abs(rows * columns * lid.width**2 / (high * wide) - 1) < _FILLED:
                to_cells = [[columns / wide, 0, -0.5], [0, rows / high, -0.5], [0, 0, 1]]
                board = np.array(to_cells), (rows, columns)

        def cell_at(at: Points) -> dict[str, Any]:
            if not board:
                return {}
            column, row = guide.pair(curves.projected(at, board[0])[0] + 1 + 1j)
            is_inside = 0 < row <= board[1][0] and 0 < column <= board[1][1]
            found = {"cell": [row, column], "size": board[1], "is_rough": not self._board}
            return found if is_inside else {}

        return cell_at
