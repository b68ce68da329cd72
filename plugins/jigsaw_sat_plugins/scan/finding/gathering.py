"""From the sheets as they were read to those that hold each piece once."""

from typing import NamedTuple

from jigsaw_sat_plugins.images import Page
from jigsaw_sat_plugins.scan.finding.backs import with_backs
from jigsaw_sat_plugins.scan.finding.judging import judged
from jigsaw_sat_plugins.scan.finding.likeness import without_reflections, without_repeats
from jigsaw_sat_plugins.scan.finding.sheets import Sheet


class Gathered(NamedTuple):
    sheets: list[Sheet]
    repeated: dict[Page, Page]  # each picture that is left out, and the one that is used instead
    unmatched: list[Page]  # pictures of backs that match no sheet


def gathered(fronts: list[Sheet], backs: list[Sheet]) -> Gathered:
    sheets, repeated = without_repeats([*map(without_reflections, judged(fronts))])
    backs, repeated_backs = without_repeats([*map(without_reflections, judged(backs))])
    sheets, unmatched = with_backs(sheets, backs) if sheets and backs else (sheets, backs)
    return Gathered(sheets, repeated | repeated_backs, [it.page for it in unmatched])
