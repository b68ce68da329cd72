"""The compiled kernel. Every array is the bytes of native unsigned 32-bit words."""

def instance(
    columns: int,
    colours: bytes,  # four for each tile
    kind_of: bytes,
    stock: bytes,
    mate_starts: bytes,
    mates: bytes,
    domain_starts: bytes,
    domain_tiles: bytes,
    domain_of: bytes,
    spends_spare: bytes,  # 1 for each tile that uses up one of the spare copies; or empty
    spare_copies: int,
    frame: int,  # the colour to ration, or -1; kernel.h explains the three rations
    spare_seams: int,
    spare_rim_pieces: int,
    spare_corner_pieces: int,
    portable: bool,  # do without vector instructions
    /,
) -> object: ...
def search(instance: object, order: bytes, seed: int, /) -> tuple[object, bool, bool]:
    """A search in this order of cells, whether it can run in batches, and whether in lanes."""

def start(
    search: object, prefix: bytes, batched: bool, counting: bool, merge_bytes: int, /
) -> None: ...
def start_beam(
    search: object,
    prefix: bytes,
    width: int,
    bound: int,
    penalty: float,
    seed: int,
    /,
) -> None: ...
def advance(search: object, placements: int, /) -> tuple[bool, bytes | None, int, int, int]:
    """Exhausted?, a board if one was found, placements so far, and boards so far (low, high)."""

def sample(search: object, population: int, seed: int, /) -> bytes:
    """Doubles: the estimated number of partial boards after each step."""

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
    """The board with as many cells filled as it found a way to, and its placements."""
