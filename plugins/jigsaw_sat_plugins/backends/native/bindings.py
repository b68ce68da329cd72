"""Python classes around the compiled kernel. Importing this fails where none was built."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, compress, count
from typing import NamedTuple, cast

from jigsaw_sat.plugin import Board, Instance, Run
from jigsaw_sat_plugins.backends.native import _kernel, tuning


def _array(numbers: Iterable[int]) -> "array[int]":
    """Return the numbers as an array of unsigned 32-bit words, with no copy if they are one."""
    is_words = isinstance(numbers, array) and numbers.typecode == "I"
    return cast("array[int]", numbers) if is_words else array("I", numbers)


def _words(numbers: Iterable[int]) -> bytes:
    """Return the numbers as the bytes of unsigned 32-bit words."""
    return _array(numbers).tobytes()


def _lists(lists: Sequence[Sequence[int]]) -> tuple[bytes, bytes]:
    """Return the offset at which each list starts, and all the lists joined, both as words."""
    return _words(accumulate(map(len, lists), initial=0)), b"".join(map(_array, lists))


class Order(NamedTuple):
    """An order in which to fill the cells, with the model's forecast of its search tree."""

    cells: Sequence[int]
    sizes: Sequence[float]  # the partial boards after each step
    placements: float


class KernelInstance:
    """An Instance, copied into the kernel."""

    def __init__(
        self, instance: Instance, run: Run, relaxed: bool = False, engine: str | None = None
    ) -> None:
        """Copy the instance into the kernel, to run on the named engine or else the fastest.

        `relaxed` is for a search that allows mismatches, and so must ration the frame colour less
        tightly.
        """
        self.instance = instance
        colours = array("I", [0]) * (4 * instance.tiles)
        for side, shown in enumerate(instance.colours):
            colours[side::4] = _array(shown)
        run.poll()
        self.handle = _kernel.instance(
            engine=engine or _kernel.engines()[-1],
            columns=instance.columns,
            colours=colours,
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
    ) -> Order:
        """Return an order of the cells that begins with `start`, and the forecast of its tree.

        The order is completed greedily. Then `moves` moves of simulated annealing may change all
        but its first `fixed` steps.
        """
        annealing = fixed, moves, tuning.ANNEALING_TEMPERATURE, seed % 2**64
        cells, sizes = _kernel.order(self.handle, _words(start), *annealing)
        return Order(array("I", cells), array("d", sizes), sum(array("d", sizes)))

    def refill(
        self,
        board: "array[int]",
        rewards: "array[float]",
        delays: "array[float]",
        width: int,
        seed: int,
    ) -> "tuple[array[int], int]":
        """Return the board with its empty cells filled where possible, and the placements made.

        This is one round of LNS: a beam search of this `width`, with no mismatch. An empty cell
        holds `instance.tiles`. `rewards` favours some kinds, and `delays` puts off some cells.
        """
        arrays = board.tobytes(), rewards.tobytes(), delays.tobytes()
        filled, placements = _kernel.refill(self.handle, *arrays, width, tuning.GAP_PENALTY, seed)
        return array("I", filled), placements

    def _spare_copies(self) -> tuple[bytes, int]:
        """Return `instance.required` in the kernel's form: a flag for each tile, and a limit.

        The flags mark the other tiles of the required kind, and the limit is how many of those may
        be laid. If all copies but one may lie as those, then one must lie as a required tile.
        """
        instance = self.instance
        if not instance.required:
            return b"", 0
        kind = instance.kind_of[min(instance.required)]
        spends = (k == kind and t not in instance.required for t, k in enumerate(instance.kind_of))
        return _words(spends), instance.stock[kind] - 1

    def _frame_rations(self, relaxed: bool) -> tuple[int, int, int, int]:
        """Return the frame colour, and how much of it may be used away from the outline.

        The three amounts are inner seams of that colour, rim pieces off the rim, and corner pieces
        off the corners. The colour is -1 if nothing is rationed, as when it can't lie inside.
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
        seams, rim_pieces, corner_pieces = (min(max(it, 0), 2**30) for it in spare)  # C ints
        return frame, seams, rim_pieces, corner_pieces


class Search:
    """A search in the kernel that fills the cells in one fixed order. It can be started again."""

    def __init__(
        self, loaded: KernelInstance, order: Sequence[int], seed: int = 0, method: str | None = None
    ) -> None:
        """Build the tables for this order, and choose the method for searching in batches.

        A seed other than 0 shuffles the candidates. The method is the fastest, unless one is named.
        If that one does not suit, it is "batched". If the instance can't be batched at all, it is
        "depth_first".
        """
        self.order, self._instance = order, loaded.instance
        self._handle, self.method = _kernel.search(loaded.handle, _words(order), seed, method)
        self.can_batch = self.method != "depth_first"
        self.exhausted = False
        self.placements = self.boards = 0
        self.cost = tuning.COSTS["depth_first"]  # of a placement, by the method last started

    def start(
        self,
        prefix: Sequence[int] = (),
        *,
        batched: bool = False,
        counting: bool = False,
        merge_bytes: int = 0,
    ) -> "Search":
        """Begin an exhaustive search with the first cells held to `prefix`, and return self.

        It uses `self.method` if `batched`, and otherwise goes depth first. If `counting`, it only
        counts the boards, and may use `merge_bytes` of memory to merge equal partial boards.
        """
        _kernel.start(self._handle, _words(prefix), batched, counting, merge_bytes)
        method = "batched" if merge_bytes else self.method if batched else "depth_first"
        self.cost = tuning.COSTS[method]
        self.exhausted = False
        self.placements = self.boards = 0
        return self

    def start_beam(
        self, width: int, bound: int, penalty: float, seed: int, prefix: Sequence[int] = ()
    ) -> "Search":
        """Begin a beam search for one board with fewer than `bound` mismatches, and return self.

        It keeps `width` partial boards at each step, and each mismatch lowers a score by `penalty`.
        """
        _kernel.start_beam(self._handle, _words(prefix), width, bound, penalty, seed)
        self.exhausted = False
        self.placements = self.boards = 0
        return self

    def advance(self, run: Run, placements: int = tuning.SLICE) -> Board | None:
        """Search for about this many placements, and return the next board if one is found.

        It stops at that board. A counting search returns None, and only raises `self.boards`.
        """
        run.poll()
        self.exhausted, found, total, low, high = _kernel.advance(self._handle, placements)
        run.stats.placements += total - self.placements
        self.placements, self.boards = total, high << 64 | low
        return None if found is None else tuple(array("I", found))

    def sample(self, population: int, seed: int) -> Sequence[float]:
        """Return the estimated number of partial boards after each step of the order.

        This is Knuth's estimator, run on a `population` of random paths at once.
        """
        return array("d", _kernel.sample(self._handle, population, seed))

    def look_ahead(self, widest: int) -> Instance:
        """Return the instance without the candidates that the order's first steps rule out.

        The steps are searched breadth first, while each has at most `widest` partial boards. The
        result has the same boards.
        """
        kept, tiles = _kernel.look_ahead(self._handle, widest), self._instance.tiles
        smaller = {}
        for cell, first in zip(self.order, range(0, len(kept), tiles), strict=False):
            candidates = self._instance.candidates(cell)
            if 0 < len(left := [it for it in candidates if kept[first + it]]) < len(candidates):
                smaller[cell] = left
        return self._instance.narrowed(smaller)
