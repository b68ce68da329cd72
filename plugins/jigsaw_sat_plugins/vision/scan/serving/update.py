"""One solve: from the folder's pictures and the stored progress to a new guide."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jigsaw_sat_plugins.vision.images import Page
from jigsaw_sat_plugins.vision.scan.detection.collection import Gathered, ReadSheet, gathered
from jigsaw_sat_plugins.vision.scan.detection.faults import judged
from jigsaw_sat_plugins.vision.scan.detection.sheets import Sheet
from jigsaw_sat_plugins.vision.scan.output import guide
from jigsaw_sat_plugins.vision.scan.pipeline import NO_FRONTS, solved
from jigsaw_sat_plugins.vision.scan.serving import cards
from jigsaw_sat_plugins.vision.scan.serving.cache import Cache, digest_of
from jigsaw_sat_plugins.vision.scan.serving.cards import Remark
from jigsaw_sat_plugins.vision.scan.serving.folder import BACK, FRONT, Folder, Picture, name_of
from jigsaw_sat_plugins.vision.scan.serving.groups import steadied
from jigsaw_sat_plugins.vision.scan.serving.identity import Tracker
from jigsaw_sat_plugins.vision.scan.serving.lookup import Finder
from jigsaw_sat_plugins.vision.scan.serving.progress import Layout, State

_log = logging.getLogger("jigsaw_sat.scan")


class Update:
    """One solve of the served folder: making it gathers the sheets, and `solve` joins them."""

    def __init__(
        self,
        folder: Folder,
        state: State,
        cache: Cache,
        sheets_of: Callable[[Picture], list[Sheet]],
        read: ReadSheet,
    ) -> None:
        """Gather the folder's sheets, and follow the stored pieces into them, which is quick.

        `sheets_of` returns the sheets of a picture, and `read` reads one again at another scale.
        """
        self._state, self.tracker = state, Tracker(state)
        self.remarks: dict[str, Remark] = {}  # by the picture's path
        self._first_names = dict(state.layout.sheets)
        self._lid = lid if (lid := folder.lid()) and sheets_of(lid) else None
        pictures = folder.pictures(FRONT)
        fronts = self._without_backs([sheet for it in pictures for sheet in sheets_of(it)])
        backs = [sheet for it in folder.pictures(BACK) for sheet in sheets_of(it)]
        if not backs:  # which would show the pieces of fronts that are as dark as the ground
            fronts = [sheet for sheet in fronts if not cards.is_no_sheet(*judged([sheet]))]
        self._digests = state.layout.digests | {
            it.path.name: digest_of(str(it.path)) for it in pictures
        }
        self._follow_changes(fronts, cache)

        wanted = self.tracker.files - {it.path.name for it in pictures}
        replaced = (it for it in folder.pictures(FRONT, replaced=True) if it.path.name in wanted)
        earlier = [sheet for it in replaced for sheet in sheets_of(it)]
        for sheet in fronts + earlier:
            self.tracker.note(*judged([sheet]))
        remnants = self._followed(earlier, fronts)
        self._remnant_pages = {sheet.page for sheet in remnants}
        fronts += remnants
        unmatched = [sheet.page for sheet in backs]
        self._found = gathered(fronts, backs, read) if fronts else Gathered([], {}, unmatched)
        self.tracker.follow_dropped(fronts, self._found.sheets)
        self.tracker.follow_laid(self._found.sheets)
        self._found = self._found._replace(
            sheets=[*map(self.tracker.uncovered, self._found.sheets)]
        )
        self._name_repeats([sheet.page for sheet in fronts])
        self._name_backs(backs)

    @property
    def is_empty(self) -> bool:
        """Whether there is no sheet to solve."""
        return not self._found.sheets

    def solve(
        self,
        size: tuple[int, int] | None,
        finder_for: Callable[[Picture], Finder],
        publish: guide.Publish,
    ) -> tuple[dict[str, Any], Layout]:
        """Assemble the pieces, and return the new guide's data and the layout to store with it.

        `finder_for` returns the Finder of a lid, which learns from the result.
        """
        finder = finder_for(self._lid) if self._lid else None
        lid = finder.picture._replace(box_count=self._state.count) if finder else None
        result = solved(
            self._found, size, lid, _log.info, [*self.tracker.trials(self._found.sheets)]
        )
        if finder:
            finder.learn(result)
        if self._lid and result.lid_fault:
            self.remarks[str(self._lid.path)] = Remark(note=guide.sentence(result.lid_fault))
        by_detection = self.tracker.names(result.sheets)
        names = [by_detection[it.piece.detection] for it in result.pieces]
        lid_digest = digest_of(str(self._lid.path)) if self._lid and result.lid else None
        steady = steadied(result, names, self._state, lid_digest)

        pages = (sheet.page for sheet in result.sheets)
        sheets = {it: "laid from " * (it in self._remnant_pages) + self._name(it) for it in pages}
        firsts = [*map(self.tracker.first_side, names, result.box.pieces)]
        naming = guide.Naming(sheets, names, steady.numbers, firsts)
        tops = {
            name: (-it.joined.turns - steady.lid_turns - first) % 4
            for name, it, first in zip(names, steady.result.pieces, firsts, strict=True)
            if it.joined and it.is_sure
        }
        positions = self.tracker.positions
        places = {name: place for name, place in steady.places.items() if name in positions}
        taken_off = [
            name
            for name, it in zip(names, result.pieces, strict=True)
            if it.piece.sheet.page in self._remnant_pages
        ]
        layout = Layout(
            positions,
            places,
            steady.degrees,
            taken_off,
            self._digests,
            self._first_names,
            lid_digest,
            steady.lid_turns,
            self.tracker.bearings,
            tops,
            self.tracker.covered,
        )
        return guide.data(steady.result, publish, naming) | {"turns": steady.lid_turns}, layout

    def _name(self, page: Page) -> str:
        """Return the name that is written on the sheet: that of its first picture."""
        own = _own_name(page)
        return self._first_names.get(own, own)

    def _without_backs(self, fronts: list[Sheet]) -> list[Sheet]:
        """Return the sheets less those that show another's backs, and remark on each of those."""
        backs = cards.backs_among(judged(fronts))
        for index, other in backs.items():
            note = (
                f"These look like the backs of {self._name(fronts[other].page)}: they are not used."
            )
            self.remarks[fronts[index].page.path] = Remark(note=note, seems=BACK)
        return [sheet for index, sheet in enumerate(fronts) if index not in backs]

    def _follow_changes(self, fronts: list[Sheet], cache: Cache) -> None:
        """Follow the stored pieces into each file whose content is new since the last solve."""
        for sheet in fronts:
            before = self._state.layout.digests.get(file := Path(sheet.page.path).name)
            if before is None or before == self._digests[file]:
                continue
            if old := cache.earlier_sheet(sheet.page, before):
                [old] = judged([old])
                self.tracker.note(old)
                self.tracker.follow_change(old, *judged([sheet]))

    def _followed(self, replaced: list[Sheet], fronts: list[Sheet]) -> list[Sheet]:
        """Follow pieces from replaced sheets into their retakes.

        Return the replaced sheets that still have laid pieces, with only those pieces on them.
        """
        remnants = []
        for old in (judged([sheet])[0] for sheet in replaced):
            for new in (it for it in fronts if _own_name(it.page) == _own_name(old.page)):
                self.tracker.follow(old, judged([new])[0])
            remnants.append(self.tracker.laid_only(old)._replace(parts=()))
        return [sheet for sheet in remnants if sheet.detections]

    def _name_repeats(self, fronts: list[Page]) -> None:
        """Give all pictures of one sheet the name of the first, whichever of them is used."""
        pages = [page for page in fronts if page not in self._remnant_pages]
        present = {*map(_own_name, pages)}
        self._first_names = {a: b for a, b in self._first_names.items() if b not in present}
        for used in pages:
            pictures = [it for it in pages if self._found.repeated.get(it, it) == used]
            first, *later = pictures or [used]
            for page in later:
                self._first_names[_own_name(page)] = self._name(first)
        for page in pages:
            is_unused = page in self._found.repeated
            note = "Another picture of this sheet is used instead." if is_unused else None
            is_later = self._name(page) != _own_name(page)
            title = f"{cards.as_title(self._name(page))} again" if is_later else None
            if (title or note) and not page.number:
                self.remarks[page.path] = Remark(title, note)

    def _name_backs(self, backs: list[Sheet]) -> None:
        """Add a remark for each sheet of backs: whose backs it shows, or why it is not used."""
        fronts = {sheet.back_page: sheet.page for sheet in self._found.sheets}
        for sheet in backs:
            if front := fronts.get(self._found.repeated.get(sheet.page, sheet.page)):
                remark = Remark(f"Backs of {self._name(front)}")
            elif sheet.pieces and not cards.is_plain(*judged([sheet])):
                remark = Remark(note="These look like fronts, and not backs.", seems=FRONT)
            else:
                remark = Remark(note=guide.sentence(NO_FRONTS))
            self.remarks[sheet.page.path] = remark


def _own_name(page: Page) -> str:
    """Return a sheet's name from its own file, such as "sheet 3", with any page's number."""
    return str(page._replace(path=name_of(Path(page.path).name)))
