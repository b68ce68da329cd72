"""The limits that the manual states. Input past one is refused before memory is taken for it."""

from jigsaw_sat.errors import TooLarge

MAX_FILE_BYTES = 256 * 2**20
MAX_LINES = 20_000_000
MAX_PIECES = 4_000_000
MAX_COST_PIECES = 4_000
MAX_PIECE_SIZE = 1_000
MAX_PICTURE_CHARACTERS = 50_000_000
MAX_JSON_DEPTH = 16
MAX_PAGES = 1_000
MAX_CLAUSES = 100_000_000
MAX_OWN_CLAUSES = 2_000_000
MAX_OWN_LITERALS = 10_000_000


def require_at_most(amount: int, limit: int, what: str, line: int | None = None) -> None:
    """Raise TooLarge if `amount` exceeds `limit`. The message names `what`, and any `line`."""
    if amount > limit:
        raise TooLarge(f"{what} is {amount:,}, and the limit is {limit:,}", line)
