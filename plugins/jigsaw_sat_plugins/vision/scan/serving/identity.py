"""Recognising the stored pieces in the folder's present pictures.

A piece's name never changes: it is the position at which it was first seen. The piece is found
again near that position, wherever backs or another network put its centre. If another picture takes
over, the piece is recognised there by its shape and colours, and gets a new position. The
pieces of a laid part are named and followed too, and a loose piece may turn up among them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import PurePath

from jigsaw_sat_plugins.vision.scan.comparison.cardboard import Cardboard, Trial
from jigsaw_sat_plugins.vision.scan.detection import descriptors
from jigsaw_sat_plugins.vision.scan.detection.faults import judged
from jigsaw_sat_plugins.vision.scan.detection.registration import Sighting, group_of, recognised
from jigsaw_sat_plugins.vision.scan.detection.sheets import Detection, Sheet
from jigsaw_sat_plugins.vision.scan.names import file_of, piece_at, position_of
from jigsaw_sat_plugins.vision.scan.serving.progress import State


class Tracker:
    """The position of each stored piece, as one solve follows it from picture to picture."""

    def __init__(self, state: State) -> None:
        self._state, layout = state, state.layout
        self._off_sheet = state.laid.union(layout.taken_off, layout.covered)
        # Where two names turn out to be one piece, the first is kept.
        names = [*sorted(state.laid), *layout.positions]
        self._positions = {name: layout.positions.get(name, name) for name in names}
        self.aliases: dict[str, str] = {}
        self.bearings, self.covered = dict(layout.bearings), dict(layout.covered)
        self._earlier: dict[str, Sighting] = {}  # as the last solve saw them

    @property
    def files(self) -> set[str]:
        """The names of the picture files that have stored pieces."""
        return {*map(file_of, self._positions.values())}

    @property
    def positions(self) -> dict[str, str]:
        """The position of each piece that is known, by its first name."""
        return {name: it for name, it in self._positions.items() if name not in self.aliases}

    def follow(self, old: Sheet, new: Sheet, kept: Collection[str] = ()) -> None:
        """Move the stored positions of pieces on `old` to `new`, where that shows them too.

        Both sheets must be `judged`. The names in `kept` stay where they are.
        """
        pairs = descriptors.same_pieces(old, new)
        for name, detection in self._on(old):
            if detection in pairs and name not in kept:
                self._move(name, new, *pairs[detection])

    def follow_change(self, old: Sheet, new: Sheet) -> None:
        """Move the stored positions of pieces from a file's old content to its new content.

        A piece that the new content lacks is marked as lost.
        """
        pairs = descriptors.same_pieces(old, new)
        for name, it in self._on(old):
            if it in pairs:
                self._move(name, new, *pairs[it])
            else:
                self._positions[name] = f"lost {self._positions[name]}"

    def follow_dropped(self, read: Iterable[Sheet], used: list[Sheet]) -> None:
        """Move the positions of pieces dropped as repeats to the used sheet that shows them."""
        by_page = {it.page: it for it in used}
        shapes = [descriptors.shapes_of(it.pieces) for it in used]
        for sheet in judged([*read]):
            kept = dict(self._on(by_page[sheet.page])) if sheet.page in by_page else {}
            if any(name not in kept for name, _ in self._on(sheet)):
                nearest = descriptors.nearest_sheets(descriptors.shapes_of(sheet.pieces), shapes)
                others = [used[number] for number, _ in nearest if used[number].page != sheet.page]
                for other in others[:1]:
                    self.follow(sheet, other, kept)

    def note(self, sheet: Sheet) -> None:
        """Keep how a judged sheet shows the stored pieces, before any is followed away from it."""
        for name, it in self._on(sheet):
            if name in self.bearings and name not in self.covered:
                self._earlier.setdefault(name, Sighting(sheet, it, self.bearings[name]))

    def follow_laid(self, sheets: list[Sheet]) -> None:
        """Recognise the noted pieces in any new laid parts of these sheets.

        A piece of an older part gets its position in the new one. A loose one keeps its own, and is
        `covered` for as long as some picture in use shows it as laid.
        """
        layout, groups = self._state.layout, defaultdict[int, dict[complex, Sighting]](dict)
        name_of = {it.detection: name for name, it in self._earlier.items()}
        for name in self._earlier.keys() & layout.tops.keys() & layout.places.keys():
            number, row, column = layout.places[name]
            groups[number][complex(column, row)] = self._earlier[name].turned(-layout.tops[name])
        for sheet in sheets:
            loose = [it for it in self._earlier.values() if not it.detection.hidden]
            known = {it for name, it in self._on(sheet) if name in layout.tops}
            for part in (it for it in sheet.parts if known.isdisjoint(it.values())):
                for old, new in recognised(group_of(sheet, part), groups.values(), loose):
                    self._follow_into(name_of[old.detection], new, new.bearing - old.bearing)
        shown = {name for sheet in sheets for name, it in self._on(sheet) if it.hidden}
        self.covered = {name: own for name, own in self.covered.items() if own in shown}

    def uncovered(self, sheet: Sheet) -> Sheet:
        """Return the sheet less the pieces that a laid part now shows."""
        return sheet.less({it for name, it in self._on(sheet) if name in self.covered})

    def trials(self, sheets: Sequence[Sheet]) -> Iterator[Trial]:
        """Yield what the user has tried of the pieces on these sheets."""
        named = dict(it for sheet in sheets for it in self._on(sheet))
        for fits, seams in (True, self._state.fits), (False, self._state.misfits):
            for seam in seams:
                sides = []
                for own, side in seam[:2], seam[2:]:
                    if (name := self.covered.get(own, own)) in named and name in self.bearings:
                        sides.append((named[name], self.bearings[name] + 90 * side))
                if len(sides) == 2:
                    yield Trial(sides[0], sides[1], fits)

    def first_side(self, name: str, piece: Cardboard) -> int:
        """Return which of a piece's sides is its first in the stored seams. A new one's is kept."""
        return piece.side_at(self.bearings.setdefault(name, piece.bearing))

    def laid_only(self, sheet: Sheet) -> Sheet:
        """Return a replaced picture with just the pieces that were laid, even if since unticked."""
        return sheet.only({it for name, it in self._on(sheet) if name in self._off_sheet})

    def names(self, sheets: Sequence[Sheet]) -> dict[Detection, str]:
        """Return the name of each piece, and note in `aliases` any further names that it has."""
        found: dict[Detection, list[str]] = defaultdict(list)
        for sheet in sheets:
            for name, detection in self._on(sheet):
                found[detection].append(name)
            for detection in sheet.pieces + sheet.cells:
                if detection not in found:
                    found[detection] = [self._new_name(sheet, detection)]
        self.aliases = {other: first for first, *others in found.values() for other in others}
        return {detection: names[0] for detection, names in found.items()}

    def _new_name(self, sheet: Sheet, detection: Detection) -> str:
        name = position = position_of(sheet, detection)
        while name in self._positions:  # an earlier content of the file had it
            name = f"new {name}"
        self._positions[name] = position
        return name

    def _move(self, name: str, sheet: Sheet, detection: Detection, degrees: float) -> None:
        """Give a piece its position in another picture, where it is turned so far clockwise."""
        self._positions[name] = position_of(sheet, detection)
        if name in self.bearings:
            self.bearings[name] = round(self.bearings[name] + degrees) % 360

    def _follow_into(self, name: str, laid: Sighting, degrees: float) -> None:
        """Note that a laid part shows this piece, turned so far clockwise from its last picture."""
        earlier = self._earlier[name]
        bearing = round(earlier.bearing + degrees) % 360
        if not earlier.detection.hidden:
            if earlier.sheet.page == laid.sheet.page:
                return
            own = self._new_name(laid.sheet, laid.detection)
            self.covered[name], name = own, own
        self._positions[name], self.bearings[name] = (
            position_of(laid.sheet, laid.detection),
            bearing,
        )

    def _on(self, sheet: Sheet) -> list[tuple[str, Detection]]:
        """Return the name and the detection of each stored piece that is found on this sheet."""
        file = PurePath(sheet.page.path).name
        here = (it for it in self._positions.items() if file_of(it[1]) == file)
        return [
            (name, detection) for name, position in here if (detection := piece_at(sheet, position))
        ]
