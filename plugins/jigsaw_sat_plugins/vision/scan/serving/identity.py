"""Recognising the stored pieces in the folder's present pictures.

A piece's name never changes: it is the position at which it was first seen. The piece is found
again near that position, wherever backs or another network put its centre. If another picture takes
over, the piece is recognised there by its shape and colours, and gets a new position.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from jigsaw_sat_plugins.vision.scan.detection import descriptors
from jigsaw_sat_plugins.vision.scan.detection.faults import judged
from jigsaw_sat_plugins.vision.scan.detection.sheets import Detection, Sheet
from jigsaw_sat_plugins.vision.scan.names import file_of, piece_at, position_of
from jigsaw_sat_plugins.vision.scan.serving.progress import State


class Tracker:
    """The position of each stored piece, as one solve follows it from picture to picture."""

    def __init__(self, state: State) -> None:
        layout = state.layout
        self._off_sheet = state.laid.union(layout.taken_off)
        # Where two names turn out to be one piece, the first is kept.
        names = [*sorted(state.laid), *layout.positions]
        self._positions = {name: layout.positions.get(name, name) for name in names}
        self.aliases: dict[str, str] = {}

    @property
    def files(self) -> set[str]:
        """The names of the picture files that have stored pieces."""
        return {*map(file_of, self._positions.values())}

    @property
    def positions(self) -> dict[str, str]:
        """The position of each piece that is known, by its first name."""
        return {name: it for name, it in self._positions.items() if name not in self.aliases}

    def follow(self, old: Sheet, new: Sheet) -> None:
        """Move the stored positions of pieces on `old` to `new`, where that shows them too.

        Both sheets must be `judged`.
        """
        pairs = dict(descriptors.same_pieces(old, new))
        for name, detection in self._on(old):
            if detection in pairs:
                self._positions[name] = position_of(new, pairs[detection])

    def follow_change(self, old: Sheet, new: Sheet) -> None:
        """Move the stored positions of pieces from a file's old content to its new content.

        A piece that the new content lacks is marked as lost.
        """
        pairs = dict(descriptors.same_pieces(old, new))
        for name, it in self._on(old):
            lost = f"lost {self._positions[name]}"
            self._positions[name] = position_of(new, pairs[it]) if it in pairs else lost

    def follow_dropped(self, read: Iterable[Sheet], used: list[Sheet]) -> None:
        """Move the positions of pieces dropped as repeats to the used sheet that shows them."""
        by_page = {it.page: it for it in used}
        shapes = [descriptors.shapes_of(it.pieces) for it in used]
        for sheet in judged([*read]):
            kept = dict(self._on(by_page[sheet.page])) if sheet.page in by_page else {}
            if any(name not in kept for name, _ in self._on(sheet)):
                nearest = descriptors.nearest_sheets(descriptors.shapes_of(sheet.pieces), shapes)
                others = [used[number] for number, _ in nearest if used[number].page != sheet.page]
                before = {name: self._positions[name] for name in kept}
                for other in others[:1]:
                    self.follow(sheet, other)
                self._positions |= before

    def laid_only(self, sheet: Sheet) -> Sheet:
        """Return a replaced picture with just the pieces that were laid, even if since unticked."""
        return sheet.only({it for name, it in self._on(sheet) if name in self._off_sheet})

    def names(self, sheets: Sequence[Sheet]) -> dict[Detection, str]:
        """Return the name of each piece, and note in `aliases` any further names that it has."""
        found: dict[Detection, list[str]] = defaultdict(list)
        for sheet in sheets:
            for name, detection in self._on(sheet):
                found[detection].append(name)
            for detection in sheet.pieces:
                if detection not in found:
                    name = position = position_of(sheet, detection)
                    while name in self._positions:  # an earlier content of the file had it
                        name = f"new {name}"
                    found[detection], self._positions[name] = [name], position
        self.aliases = {other: first for first, *others in found.values() for other in others}
        return {detection: names[0] for detection, names in found.items()}

    def _on(self, sheet: Sheet) -> list[tuple[str, Detection]]:
        """Return the name and the detection of each stored piece that is found on this sheet."""
        file = PurePath(sheet.page.path).name
        here = (it for it in self._positions.items() if file_of(it[1]) == file)
        return [
            (name, detection) for name, position in here if (detection := piece_at(sheet, position))
        ]
