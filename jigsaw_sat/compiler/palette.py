"""The mapping from a puzzle's labels to an Instance's colours.

A label may be a word, a row of characters or the caller's own object. A backend needs only to know
what fits what, so each label becomes a small number, its colour, with a list of the colours that
fit it, its mates.
"""

from collections.abc import Hashable

from jigsaw_sat.model.pieces import Label
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import REUSE
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import outline_length

NO_MATE = 0
_SEVERAL_PIECES = -1


class Palette:
    """The colour of each of a puzzle's labels, and the mates of each colour.

    Labels with the same mates are one colour, so most relations leave each colour one mate.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        self.counts = puzzle._edge_table.counts
        self.outline = outline_length(puzzle.rows, puzzle.columns)
        self.frame_edges = sum(n for label, n in self.counts.items() if puzzle.is_frame(label))
        # The labels on other pieces that each label may touch.
        self.label_mates = self._find_mates()

        numbers: dict[Hashable, int] = {(False, frozenset()): NO_MATE}
        self.colour_of: dict[Label, int] = {}
        for label, mates in timed(self.label_mates.items()):
            key = (puzzle.is_frame(label), frozenset(mates))
            self.colour_of[label] = numbers.setdefault(key, len(numbers))
        self.mates: list[tuple[int, ...]] = [()] * len(numbers)
        label_of = {colour: label for label, colour in self.colour_of.items()}
        for colour, label in timed(label_of.items()):
            self.mates[colour] = tuple(sorted({self.colour_of[m] for m in self.label_mates[label]}))
        self.frame = self._frame_colour()
        # The colour of a hole's edges, which fits every colour.
        self.wild = len(self.mates)
        if puzzle.holes:
            self.mates = [(*mates, self.wild) for mates in self.mates] + [(*range(self.wild + 1),)]

    def _find_mates(self) -> dict[Label, list[Label]]:
        """Return, for each label, the labels on other pieces that it may touch."""
        puzzle = self._puzzle
        # A label can't meet a mate that is only on its own piece. If every label is on five edges
        # or more, each is on several pieces, and there is no need to find out which.
        are_common = min(self.counts.values()) > 4 and puzzle.moves != "flip"
        owners = dict.fromkeys(self.counts if are_common else (), _SEVERAL_PIECES)
        for index, piece in timed(enumerate(() if are_common else puzzle.pieces)):
            labels = piece.edges
            if puzzle.moves == "flip":
                labels += tuple(map(puzzle.fit.mirrored, labels))
            for label in labels:
                if owners.setdefault(label, index) != index or puzzle.supply == REUSE:
                    owners[label] = _SEVERAL_PIECES
        found = {}
        for label, owner in timed(owners.items()):
            found[label] = [
                mate
                for mate in puzzle.fit.mates(label)
                if mate in owners and (owner == _SEVERAL_PIECES or owners[mate] != owner)
            ]
        framing = [*filter(puzzle.is_frame, found)] if puzzle.frame is not None else []
        for frame in framing:
            if self.frame_edges <= self.outline and not puzzle.supply:  # none can lie inside
                for mate in found[frame]:
                    found[mate] = [label for label in found[mate] if label != frame]
                found[frame] = []
            else:
                found[frame] = list(dict.fromkeys(found[frame] + framing))
        return found

    def _frame_colour(self) -> int | None:
        """Return the colour that the outline must show, or None if any colour may lie there.

        If the puzzle has a frame that no piece shows, a colour without mates is added for it.
        """
        if self._puzzle.frame is not None:
            framing = (c for label, c in self.colour_of.items() if self._puzzle.is_frame(label))
            if (colour := next(framing, None)) is None:
                colour = len(self.mates)
                self.mates.append(())
            return colour
        # Edges without a mate can only lie on the outline. If they fill it, they are a frame.
        unmated = sum(n for label, n in self.counts.items() if self.colour_of[label] == NO_MATE)
        return NO_MATE if unmated == self.outline and not self._puzzle.supply else None
