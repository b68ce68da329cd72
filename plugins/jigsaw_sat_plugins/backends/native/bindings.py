"""The compiled kernel, in Python's terms. Importing this fails where none was built."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, compress, count
from typing import NamedTuple

from jigsaw_sat.plugin import Board, Instance, Run
from jigsaw_sat_plugins.backends.native import _kernel, tuning
from jigsaw_sat_plugins.backends.native.tuning import SLICE


def _words(numbers: Iterable[int]) -> bytes:
    return array("I", numbers).tobytes()


def _lists(lists: Sequence[Sequence[int]]) -> tuple[bytes, bytes]:
    return _words(accumulate(map(len, lists), initial=0)), _words(chain.from_iterable(lists))


class Order(NamedTuple):
    """The cells in the order of their steps, with the model's forecast of the tree."""

    cells: Sequence[int]
    sizes: Sequence[float]  # the partial boards after each step
    placements: float


class KernelInstance:
    """An Instance, copied into the kernel."""

    def __init__(
        self, instance: Instance, run: Run, relaxed: bool = False, engine: str | None = None
    ) -> None:
        """The seams need not fit if it is `relaxed`. The engine is the fastest, unless named."""
        self.instance = instance
        colours = array("I", [0]) * (4 * instance.tiles)
        for side, shown in enumerate(instance.colours):
            colours[side::4] = array("I", shown)
        packed = colours.tobytes()
        del colours  # it may be large
        run.poll()
        self.handle = _kernel.instance(
            engine=engine or _kernel.engines()[-1],
            columns=instance.columns,
            colours=packed,
            kind_of=_words(instance.kind_of),
            stock=_words(instance.stock),
            mates=_lists(instance.mates),
            domains=_lists(instance.domains),
            domain_of=_words(instance.domain_of),
            spare=self._spare_copies(),
            frame=self._frame_rations(relaxed),
        )

    def order(
        self, start: Sequence[int] = (), *, fixed: int = 0, moves: int = 0, seed: int = 0
    ) -> "Order":
        """The order that begins so, completed greedily, and annealed but for its `fixed` steps."""
        annealing = fixed, moves, tuning.HEAT, seed % 2**64
        cells, sizes = _kernel.order(self.handle, _words(start), *annealing)
        return Order(array("I", cells), array("d", sizes), sum(array("d", sizes)))

    def mend(
        self,
        board: "array[int]",
        rewards: "array[float]",
        delays: "array[float]",
        width: int,
        seed: int,
    ) -> "tuple[array[int], int]":
        """Fill the cells that hold `instance.tiles`. Gives the board, and the placements tried."""
        arrays = board.tobytes(), rewards.tobytes(), delays.tobytes()
        filled, placements = _kernel.mend(self.handle, *arrays, width, tuning.GAP_PENALTY, seed)
        return array("I", filled), placements

    def _spare_copies(self) -> tuple[bytes, int]:
        """The kernel's form of `required`: the other tiles of that kind, and how many may be laid.

        If all copies but one may lie as those, then one must lie as a required tile.
        """
        instance = self.instance
        if not instance.required:
            return b"", 0
        kind = instance.kind_of[min(instance.required)]
        spends = (k == kind and t not in instance.required for t, k in enumerate(instance.kind_of))
        return _words(spends), instance.stock[kind] - 1

    def _frame_rations(self, relaxed: bool) -> tuple[int, int, int, int]:
        """For a frame colour that may also lie inside: how much of it the outline does not need.

        It gives the colour, and how many inner seams, rim pieces and corner pieces may use it up.
        """
        instance, frame = self.instance, self.instance.frame
        half_outline = instance.rows + instance.columns
        if frame is None or frame not in instance.mates[frame] or half_outline > instance.cells:
            return -1, 0, 0, 0
        framing = {*instance.mates[frame]}  # a hole's colour is among them, and serves as the frame
        edges = rim_pieces = corner_pieces = 0
        framed_tiles = (
            compress(count(), map(framing.__contains__, shown)) for shown in instance.colours
        )
        for kind, tile in {instance.kind_of[tile]: tile for tile in chain(*framed_tiles)}.items():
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

    def __init__(
        self, loaded: KernelInstance, order: Sequence[int], seed: int = 0, method: str | None = None
    ) -> None:
        """The method is the fastest, unless one is named. If that does not suit, it is "sweep"."""
        self.order, self._instance = order, loaded.instance
        self._handle, self.method = _kernel.search(loaded.handle, _words(order), seed, method)
        self.can_batch = self.method != "dive"
        self.exhausted = False
        self.placements = self.boards = 0
        # The time of a placement, with a plain sweep's as 1: in batches, and as last started.
        self.batch_cost = tuning.COSTS[self.method]
        self.cost: float = tuning.COSTS["dive"]

    def start(
        self,
        prefix: Sequence[int] = (),
        *,
        batched: bool = False,
        counting: bool = False,
        merge_bytes: int = 0,
    ) -> "Search":
        _kernel.start(self._handle, _words(prefix), batched, counting, merge_bytes)
        self.cost = (1 if merge_bytes else self.batch_cost) if batched else tuning.COSTS["dive"]
        self.exhausted = False
        self.placements = self.boards = 0
        return self

    def start_beam(
        self, width: int, bound: int, penalty: float, seed: int, prefix: Sequence[int] = ()
    ) -> "Search":
        """Look for a board with fewer than `bound` mismatches. It finds one at most."""
        _kernel.start_beam(self._handle, _words(prefix), width, bound, penalty, seed)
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

    def narrowed(self, widest: int) -> Instance:
        """The instance with the same boards, less the candidates that the first steps rule out."""
        kept, tiles = _kernel.narrow(self._handle, widest), self._instance.tiles
        smaller = {}
        for cell, first in zip(self.order, range(0, len(kept), tiles), strict=False):
            candidates = self._instance.candidates(cell)
            if 0 < len(left := [it for it in candidates if kept[first + it]]) < len(candidates):
                smaller[cell] = left
        return self._instance.narrowed(smaller)
