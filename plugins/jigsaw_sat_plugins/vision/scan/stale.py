"""Setting aside the pieces that were photographed loose, and that a later picture shows as laid."""

from typing import Any

from jigsaw_sat_plugins.vision.scan.comparison.box import Box
from jigsaw_sat_plugins.vision.scan.detection.collection import Gathered
from jigsaw_sat_plugins.vision.scan.detection.registration import (
    Sighting,
    group_of,
    look_alikes,
    recognised,
    sighting_of,
)


def without_stale(found: Gathered, **options: Any) -> Gathered:
    """Return the sheets, less the loose pieces that lie in one of the laid parts too.

    If there may be any, the pieces are first joined as they were before, to one another and to the
    earliest picture of each part. `options` go to the assembler. A served folder has its last
    guide for that.
    """
    parts = [(sheet, group_of(sheet, it)) for sheet in found.sheets for it in sheet.parts]
    loose = [sighting_of(sheet, it) for sheet in found.sheets if parts for it in sheet.pieces]
    cells = [it for _, part in parts for it in part.values()]
    if not (loose and (found.outdated or len(look_alikes(loose, cells)) > 1)):
        return found
    earliest = sorted(found.outdated, key=lambda it: len(it.cells))[:1]
    box, groups = Box([*(it._replace(parts=()) for it in found.sheets), *earliest]), []
    for group in box.assembled(None, **options).groups:
        sure = ((it, box.pieces[it.number - 1]) for it in group if it.sure)
        groups.append(
            {
                complex(it.column, it.row): Sighting(own.sheet, own.detection, own.bearing).turned(
                    it.turns
                )
                for it, own in sure
            }
        )
    laid = {
        old.detection
        for sheet, part in parts
        for old, _ in recognised(part, filter(None, groups), loose)
        if old.sheet.page != sheet.page
    }
    return found._replace(sheets=[it.less(laid) for it in found.sheets])
