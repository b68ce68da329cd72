"""The compiled kernel, in Python's terms. Importing this fails where none was built."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

from jigsaw_sat.plugin import Board, Instance, Run
from jigsaw_sat_plugins.native import _kernel

# The placements between two looks at the clock: a few milliseconds' worth.
SLICE = 300_000


def _words(numbers: Iterable[int]) -> bytes:
    return array("I", numbers).tobytes()


def _lists(lists: Sequence[Sequence[int]]) -> tuple[bytes, bytes]:
    return _words(accumulate(map(len, lists), initial=0)), _words(chain.from_iterable(lists))


class Problem:
    """An Instance, copied into the kernel."""

    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        colours = array("I", [0]) * (4 * instance.tiles)
        for side, shown in enumerate(instance.colours):
            colours[side::4] = array("I", shown)
        self.handle = _kernel.problem(
            instance.columns,
            colours.tobytes(),
            _words(instance.kind_of),
            _words(instance.stock),
            *_lists(instance.mates),
            *_lists(instance.domains),
            _words(instance.domain_of),
            *self._spare_copies(),
            *self._frame_ration(),
        )

    def _spare_copies(self) -> tuple[bytes, int]:
        """A required tile is on the board if not every copy of its kind lies otherwise."""
        instance = self.instance
        if not instance.required:
            return bytes(4 * instance.tiles), 0
        kind = instance.kind_of[min(instance.required)]
        spends = (k == kind and t not in instance.required for t, k in enumerate(instance.kind_of))
        return _words(spends), instance.stock[kind] - 1

    def _frame_ration(self) -> tuple[int, int]:
        """Each inner seam in the frame's colour takes two edges that the outline must not need."""
        instance, frame = self.instance, self.instance.frame
        if frame is None or instance.mates[frame] != (frame,):
            return -1, 0
        shown = zip(*instance.colours, strict=True)
        framed = {k: edges.count(frame) for k, edges in zip(instance.kind_of, shown, strict=True)}
        edges = sum(count * instance.stock[kind] for kind, count in framed.items())
        return frame, max(0, edges // 2 - instance.rows - instance.columns)


class Search:
    """One order of the cells. A seed other than 0 shuffles the order of the candidates."""

    def __init__(self, problem: Problem, order: Sequence[int], seed: int = 0) -> None:
        self.order = order
        self._handle, self.can_batch = _kernel.search(problem.handle, _words(order), seed)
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
