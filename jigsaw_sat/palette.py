"""From a puzzle's labels to an Instance's colours."""

from collections import Counter
from collections.abc import Callable, Hashable
from itertools import chain

from jigsaw_sat.geometry import outline_length
from jigsaw_sat.pieces import Label
from jigsaw_sat.puzzle import Puzzle

NO_MATE = 0
_SEVERAL_PIECES = -1


class Palette:
    """Labels with the same mates are one colour, so most relations leave each colour one mate."""

    def __init__(self, puzzle: Puzzle, poll: Callable[[], None]) -> None:
        self._puzzle = puzzle
        self.counts: Counter[Label] = Counter()
        for start in range(0, len(puzzle.pieces), 50_000):
            poll()
            some = puzzle.pieces[start : start + 50_000]
            self.counts.update(chain.from_iterable(piece.edges for piece in some))
        self.outline = outline_length(puzzle.rows, puzzle.columns)
        self.frame_edges = sum(n for label, n in self.counts.items() if puzzle.is_frame(label))
        # The labels on other pieces that each label may touch.
        self.label_mates = self._find_mates(poll)

        numbers: dict[Hashable, int] = {(False, frozenset()): NO_MATE}
        self.colour_of: dict[Label, int] = {}
        for label, mates in self.label_mates.items():
            poll()
            likeness = (puzzle.is_frame(label), frozenset(mates))
            self.colour_of[label] = numbers.setdefault(likeness, len(numbers))
        self.mates: list[tuple[int, ...]] = [()] * len(numbers)
        for colour, label in {colour: label for label, colour in self.colour_of.items()}.items():
            poll()
            self.mates[colour] = tuple(sorted({self.colour_of[m] for m in self.label_mates[label]}))
        self.frame = self._frame_colour()

    def _find_mates(self, poll: Callable[[], None]) -> dict[Label, list[Label]]:
        puzzle = self._puzzle
        owners: dict[Label, int] = {}
        for index, piece in enumerate(puzzle.pieces):
            if not index % 4096:
                poll()
            labels = piece.edges
            if puzzle.moves == "flip":
                labels += tuple(map(puzzle.fit.mirrored, labels))
            for label in labels:
                if owners.setdefault(label, index) != index:
                    owners[label] = _SEVERAL_PIECES
        found = {}
        for label, owner in owners.items():
            poll()
            found[label] = [
                mate
                for mate in puzzle.fit.mates(label)
                if mate in owners and (owner == _SEVERAL_PIECES or owners[mate] != owner)
            ]
        frame = puzzle.frame
        if frame in found:
            if self.frame_edges <= self.outline:  # none is left over for the inside
                for mate in found[frame]:
                    found[mate] = [label for label in found[mate] if label != frame]
                found[frame] = []
            elif frame not in found[frame]:
                found[frame].append(frame)
        return found

    def _frame_colour(self) -> int | None:
        if self._puzzle.frame is not None:
            framing = (c for label, c in self.colour_of.items() if self._puzzle.is_frame(label))
            if (colour := next(framing, None)) is None:
                colour = len(self.mates)
                self.mates.append(())
            return colour
        # Edges without a mate can only lie on the outline. If they fill it, they are a frame.
        lonely = sum(n for label, n in self.counts.items() if self.colour_of[label] == NO_MATE)
        return NO_MATE if lonely == self.outline else None
