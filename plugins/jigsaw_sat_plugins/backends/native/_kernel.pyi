"""The interface of the compiled kernel. Arrays are bytes of native 32-bit words, unless noted."""

from array import array

def engines() -> list[str]:
    """Return the names of the engines that this processor can run, the fastest last."""

def instance(
    *,
    engine: str,
    columns: int,
    colours: array[int],  # four for each tile
    kind_of: bytes,
    stock: bytes,
    mates: tuple[bytes, bytes],  # where each colour's list starts, and the lists
    domains: tuple[bytes, bytes],  # likewise
    domain_of: bytes,
    # A 1 for each tile that uses up one of the spare copies, or nothing; and how many there are.
    spare: tuple[bytes, int],
    # The colour to ration, or -1; and the three rations that kernel.h explains.
    frame: tuple[int, int, int, int],
) -> object:
    """Check the arrays of an Instance, and return a handle to the kernel's copy of them."""

def search(instance: object, order: bytes, seed: int, method: str | None, /) -> tuple[object, str]:
    """Return a handle for searching in this order of cells, and the name of its method.

    The method is "depth_first" if none of those in methods.c can serve.
    """

def start(
    search: object, prefix: bytes, batched: bool, counting: bool, merge_bytes: int, /
) -> None:
    """Begin an exhaustive search, with the first steps held to the tiles of `prefix`."""

def start_beam(
    search: object, prefix: bytes, width: int, bound: int, penalty: float, seed: int, /
) -> None:
    """Begin a beam search for one board with fewer than `bound` mismatches."""

def advance(search: object, placements: int, /) -> tuple[bool, bytes | None, int, int, int]:
    """Run a started search for about this many placements, or to its next board.

    Returns whether it is exhausted, the board or None, the placements so far, and the low and high
    64 bits of the boards so far.
    """

def sample(search: object, population: int, seed: int, /) -> bytes:
    """Return the estimated number of partial boards after each step, as doubles."""

def look_ahead(search: object, widest: int, /) -> bytes:
    """Return a byte for each of the first steps and each tile: 0 if the tile is ruled out there."""

def order(
    instance: object, start: bytes, fixed: int, moves: int, temperature: float, seed: int, /
) -> tuple[bytes, bytes]:
    """Return an order of the cells, and as doubles the forecast partial boards after each step.

    It is `start`, completed greedily, and then annealed except for its first `fixed` steps.
    """

def refill(
    instance: object,
    board: bytes,  # an empty cell holds the number of tiles
    rewards: bytes,  # floats, by kind
    delays: bytes,  # floats, by cell
    width: int,
    gap_penalty: float,
    seed: int,
    /,
) -> tuple[bytes, int]:
    """Return the board with as many empty cells filled as possible, and the placements made."""
