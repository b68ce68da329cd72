"""The steps of assembly, in order: join, keep what is sure, join again, and find the size."""

from collections.abc import Iterable
from typing import NamedTuple

from jigsaw_sat.assembling.evidence import Evidence
from jigsaw_sat.assembling.framing import Size, filled, on_board, shown_size
from jigsaw_sat.assembling.joining import joined
from jigsaw_sat.assembling.layout import Layout
from jigsaw_sat.assembling.sureness import sure_parts
from jigsaw_sat.support import tuning
from jigsaw_sat.support.log import stage


class Groups(NamedTuple):
    layouts: list[Layout]  # every piece is in one, and the largest comes first
    sure: list[Layout]  # likewise for the parts of them that are sure
    size: Size | None

    @property
    def core(self) -> Layout:
        """The largest sure part, or with none the largest group."""
        return (self.sure or self.layouts)[0]

    def board(self, evidence: Evidence, size: Size) -> Layout:
        """The core on a board of this size, and around it as many of the other pieces as fit."""
        return filled(evidence, on_board(evidence, self.core, size), size)


def grouped(evidence: Evidence, size: Size | None, start: Iterable[Layout] = ()) -> Groups:
    """One wrong join can keep two large groups apart, so each round undoes the unsure ones."""
    layouts: list[Layout] = []
    sure = list(start)
    with stage("join"):
        for _ in range(tuning.JOINING_ROUNDS):
            before = sum(map(len, sure[:1]))
            layouts = joined(evidence, sure, size)
            sure = sure_parts(evidence, layouts)
            if sum(map(len, sure[:1])) in (before, evidence.pieces):
                break
    groups = Groups(layouts, sure, size)
    return groups._replace(size=size or shown_size(evidence, groups.core))
