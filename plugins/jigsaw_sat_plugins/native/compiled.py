"""The compiled kernel, in Python's terms. Importing this fails where none was built."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

from jigsaw_sat.plugin import Board, Instance, Run
from jigsaw_sat_plugins.native import _kernel
from jigsaw_sat_plugins.native.tuning import SLICE

EMPTY = 2**32 - 1


def _words(numbers: Iterable[int]) -> bytes:
    return array("I", numbers).tobytes()


def _lists(lists: Sequence[Sequence[int]]) -> tuple[bytes, bytes]:
    return _words(accumulate(map(len, lists), initial=0)), _words(chain.from_iterable(lists))


class KernelInstance:
    """An Instance, copied into the kernel."""

    def __init__(self, instance: Instance, run: Run, relaxed: bool = False) -> None:
        """If `relaxed`, its boards may have seams that do not fit."""
        self.instance = instance
        colours = array("I", [0]) * (4 * instance.tiles)
        for side, shown in enumerate(instance.colours):
            colours[side::4] = array("I", shown)
        run.poll()
        self.handle = _kernel.instance(
            instance.columns,
            colours.tobytes(),
            _words(instance.kind_of),
            _words(instance.stock),
            *_lists(instance.mates),
            *_lists(instance.domains),
            _words(instance.domain_of),
            *self._spare_copies(),
            *self._frame_rations(relaxed),
        )

    def _spare_copies(self) -> tuple[bytes, int]:
        """A required tile is on the board if not every copy of its kind lies otherwise."""
        instance = self.instance
        if not instance.required:
            return bytes(4 * instance.tiles), 0
        kind = instance.kind_of[min(instance.required)]
        spends = (k == kind and t not in instance.required for t, k in enumerate(instance.kind_of))
        return _words(spends), instance.stock[kind] - 1

    def _frame_rations(self, relaxed: bool) -> tuple[int, int, int, int]:
        """The frame's colour, and the seams, rim pieces and corner pieces that it can spare."""
        instance, frame = self.instance, self.instance.frame
        half_outline = instance.rows + instance.columns
        if frame is None or frame not in instance.mates[frame] or half_outline > instance.cells:
            return -1, 0, 0, 0
        framing = instance.mates[frame]  # a hole's colour is among them, and serves as the frame
        edges = rim_pieces = corner_pieces = 0
        for kind, tile in dict(zip(instance.kind_of, range(instance.tiles), strict=True)).items():
            framed = [shown[tile] in framing for shown in instance.colours]
            copies = instance.stock[kind]
            edges += copies * sum(framed)
            rim_pieces += copies * any(framed)
            corner_pieces += copies * any(framed[side] and framed[side - 1] for side in range(4))
        # An inner seam takes two frame edges if they can only meet each other.
        seams = (edges - 2 * half_outline) // (1 if relaxed or len(framing) > 1 else 2)
        spare = (seams, rim_pieces - 2 * half_outline + 4, corner_pieces - 4)
        first, second, third = (min(max(number, 0), 2**30) for number in spare)
        return frame, first, second, third


class Search:
    """One order of the cells. A seed other than 0 shuffles the order of the candidates."""

    def __init__(self, loaded: KernelInstance, order: Sequence[int], seed: int = 0) -> None:
        self.order = order
        self._handle, self.can_batch = _kernel.search(loaded.handle, _words(order), seed)
        self.exhausted = False
        self.placements = self.boards = 0

    def start(
        self,
        prefix: Sequence[int] = (),
        *,
        batched: bool = False,
        counting: bool = False,
        merge_bytes: int = 0,
    ) -> "Search":
        _kernel.start(self._handle, _words(prefix), batched, counting, merge_bytes)
        self.exhausted = False
        self.placements = self.boards = 0
        return self

    def start_beam(
        self,
        width: int,
        bound: int,
        penalty: float,
        seed: int,
        prefix: Sequence[int] = (),
        rewards: bytes = b"",
    ) -> "Search":
        """Look for a board with fewer than `bound` mismatches. It finds one at most.

        With `rewards` for laying each kind, it may give a partial board, with EMPTY cells.
        """
        _kernel.start_beam(self._handle, _words(prefix), width, bound, penalty, seed, rewards)
        self.exhausted = False
        self.placements = self.boards = 0
        return self

    def advance(self, run: Run, placements: int = SLICE) -> Board | None:
        """Go on for about this many placements, or to the next board unless counting."""
        run.poll()
        self.exhausted, found, total, low, high = _kernel.advance(self._handle, placements)
        run.stats.placements += total - self.placements
        self.placements, self.boards = total, high << 64 | low
        return None if found is None else tuple(array("I", found))

    def sample(self, population: int, seed: int) -> Sequence[float]:
        """The estimated number of partial boards after each step."""
        return array("d", _kernel.sample(self._handle, population, seed))
