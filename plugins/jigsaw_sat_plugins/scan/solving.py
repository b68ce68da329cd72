"""From the sheets to where their pieces go."""

from collections import Counter
from typing import Any, NamedTuple

import jigsaw_sat as js
from jigsaw_sat import kit
from jigsaw_sat.plugin import MAX_COST_PIECES
from jigsaw_sat_plugins.scan.finding.gathering import Gathered
from jigsaw_sat_plugins.scan.finding.sheets import Sheet
from jigsaw_sat_plugins.scan.measuring.box import Box
from jigsaw_sat_plugins.scan.showing.laying import Laid, laid_out

ADVICE = "lay the pieces apart, clear of the picture's edge, and take the picture from above"


class Result(NamedTuple):
    gathered: Gathered
    box: Box
    assembly: js.Assembly
    pieces: list[Laid]  # in the order of the box's

    @property
    def sheets(self) -> list[Sheet]:
        return self.gathered.sheets


def solved(gathered: Gathered, size: tuple[int, int] | None, **options: Any) -> Result:
    _require_pieces(gathered.sheets, size)
    kit.show_stage("comparing the sides")
    box = Box(gathered.sheets)
    kit.show_stage(f"joining {len(box.pieces):,} pieces")
    assembly = js.assemble(box.puzzle(*size or (None, None)), **options)
    return Result(gathered, box, assembly, laid_out(box.pieces, assembly))


def _require_pieces(sheets: list[Sheet], size: tuple[int, int] | None) -> None:
    faults = Counter(find.fault for sheet in sheets for find in sheet.finds)
    if not (count := faults.pop(None, 0)):
        seen = "".join(f" ({n} skipped: {fault})" for fault, n in faults.most_common(1))
        source = str(sheets[0].page) if len(sheets) == 1 else None
        raise js.InvalidPuzzle(f"no piece was found{seen}; {ADVICE}", source=source)
    if count > MAX_COST_PIECES:
        raise js.InvalidPuzzle(f"{count:,} pieces were found, and the limit is {MAX_COST_PIECES:,}")
    if size and count > (cells := size[0] * size[1]):
        cause = f"{count:,} pieces were found, but {size[0]} rows of {size[1]} hold {cells:,}"
        raise js.InvalidPuzzle(f"{cause}; if some pictures show backs, name those with --backs")
