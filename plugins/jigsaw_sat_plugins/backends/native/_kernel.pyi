"""The compiled kernel. Every array is the bytes of native unsigned 32-bit words."""

def engines() -> list[str]:
    """Those that this processor has, the fastest last."""

def instance(
    *,
    engine: str,
    columns: int,
    colours: bytes,  # four for each tile
    kind_of: bytes,
    stock: bytes,
    mates: tuple[bytes, bytes],  # where each colour's list starts, and the lists
    domains: tuple[bytes, bytes],  # likewise
    domain_of: bytes,
    # A 1 for each tile that uses up one of the spare copies, or nothing; and how many there are.
    spare: tuple[bytes, int],
    # The colour to ration, or -1; and the three rations that kernel.h explains.
    frame: tuple[int, int, int, int],
) -> object: ...
def search(instance: object, order: bytes, seed: int, method: str | None, /) -> tuple[object, str]:
    """A search in this order of cells, and its method: "dive" if none of methods.c can serve."""

def start(
    search: object, prefix: bytes, batched: bool, counting: bool, merge_bytes: int, /
) -> None: ...
def start_beam(
    search: object, prefix: bytes, width: int, bound: int, penalty: float, seed: int, /
) -> None: ...
def advance(search: object, placements: int, /) -> tuple[bool, bytes | None, int, int, int]:
    """Exhausted?, a board if one was found, placements so far, and boards so far (low, high)."""

def sample(search: object, population: int, seed: int, /) -> bytes:
    """Doubles: the estimated number of partial boards after each step."""

def narrow(search: object, widest: int, /) -> bytes:
    """For each of the first steps and each tile: 1 if some partial board of them all has it."""

def order(
    instance: object, start: bytes, fixed: int, moves: int, heat: float, seed: int, /
) -> tuple[bytes, bytes]:
    """An order that begins as `start`, annealed but for its `fixed` steps; and its tree's sizes."""

def mend(
    instance: object,
    board: bytes,  # an empty cell holds the number of tiles
    rewards: bytes,  # floats, by kind
    delays: bytes,  # floats, by cell
    width: int,
    gap_penalty: float,
    seed: int,
    /,
) -> tuple[bytes, int]:
    """The board with as many cells filled as it found a way to, and its placements."""
