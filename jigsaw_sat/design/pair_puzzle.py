"""Making a puzzle from a list of pairs, such as words and translations, with one on each seam.

A label is just its text. So if two questions share an answer, either copy of it fits both, as it
does on paper. The pairs are dealt onto the seams again and again, until `check` proves it unique.
"""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, count, product
from typing import Unpack

from jigsaw_sat.errors import InvalidPuzzle, Undecided
from jigsaw_sat.formats.pair_list import tidied
from jigsaw_sat.formats.puzzle_json import dumps
from jigsaw_sat.model.fits import PairFit
from jigsaw_sat.model.pieces import Piece
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.questions.check import Verdict, check
from jigsaw_sat.running.settings import UnseededOptions
from jigsaw_sat.support.geometry import EAST, SOUTH, facing, seam_count
from jigsaw_sat.support.limits import MAX_PIECES, require_at_most
from jigsaw_sat.support.text import listed, plural, quoted, undirected

BLANK = ""

_ATTEMPTS = 300
_LONGEST = 200  # characters of a text: a drawing would cut a longer one short

Pair = tuple[str, str]


def least_size(pairs: int, rows: int | None, columns: int | None) -> tuple[int, int]:
    """Return (rows, columns) of the smallest board that has a seam for each of `pairs` pairs.

    A side that is given is kept, and of equal boards the squarest wins. Raise InvalidPuzzle if the
    given size is too small.
    """

    def other_side(side: int) -> int:
        """Return the least other side with which a board of this side has enough seams."""
        return -(-(pairs + side) // (2 * side - 1))

    if min(1 if rows is None else rows, 1 if columns is None else columns) < 1:
        raise InvalidPuzzle("rows and columns must each be 1 or more")
    if rows or columns:
        size = rows or other_side(columns or 1), columns or other_side(rows or 1)
    else:
        sizes = ((side, other_side(side)) for side in range(1, int(pairs**0.5) + 2))
        size = min(sizes, key=lambda size: (size[0] * size[1], sum(size), size[0]))
    if seam_count(*size) < pairs:
        cause = f"a board of {size[0]}x{size[1]} holds {plural(seam_count(*size), 'pair')}"
        raise InvalidPuzzle(
            f"{cause}, and there are {pairs:,}: leave the size out, or give a larger"
        )
    require_at_most(size[0] * size[1], MAX_PIECES, "the number of pieces")
    return size


def from_pairs(
    given: Iterable[Sequence[object]],
    rows: int | None,
    columns: int | None,
    seed: int,
    **options: Unpack[UnseededOptions],
) -> str:
    """Return the JSON of a puzzle with one solution that has each given pair on one seam.

    Raise Undecided if no random attempt is proved unique.
    """
    pairs = [_pair(pair, number) for number, pair in enumerate(given, 1)]
    if not pairs:
        raise InvalidPuzzle("there are no pairs")
    # Texts that differ only in their spaces or isolates look alike, so they must be one label.
    spelling = {_visible(text): text for text in chain(*pairs)}
    pairs = [(spelling[_visible(one)], spelling[_visible(other)]) for one, other in pairs]
    rng = random.Random(repr((seed, pairs)))  # so two lists of one length have different keys
    size, blamed = least_size(len(pairs), rows, columns), Counter[str]()
    for _ in range(_ATTEMPTS):
        verdict = check(puzzle := _random_puzzle(pairs, *size, rng), **options)
        if verdict.status == "unique":
            return dumps(puzzle)
        if verdict.status != "ambiguous":
            raise Undecided(verdict.reason or "no puzzle was proved unique in time")
        blamed.update(_moved_labels(verdict))
    raise Undecided(f"none of {_ATTEMPTS} layouts was unique: {_culprits(pairs, size, blamed)}")


def _pair(pair: Sequence[object], number: int) -> Pair:
    """Return the pair as two tidied texts, or raise an error that names it by its `number`."""
    texts = [] if isinstance(pair, str) else [*map(tidied, pair)]
    if len(texts) != 2 or not all(texts):
        raise InvalidPuzzle(f"pair {number} is {quoted(str(pair))}, and not two texts")
    require_at_most(max(map(len, texts)), _LONGEST, f"the length of a text in pair {number}")
    return texts[0], texts[1]


def _visible(text: str) -> str:
    """Return the text without its bidi marks, and with each run of white space as one space."""
    return " ".join(undirected(text).split())


def _random_puzzle(pairs: list[Pair], rows: int, columns: int, rng: random.Random) -> Puzzle:
    """Return a framed puzzle with the pairs on random seams, and its pieces turned and shuffled.

    The seams that are left over are blank.
    """
    texts = set(chain(*pairs))
    frame = next(mark for length in count(1) if (mark := "#" * length) not in texts)
    edges = {cell: [frame] * 4 for cell in product(range(rows), range(columns))}
    seams = [((r, c), EAST, (r, c + 1)) for r, c in edges if c + 1 < columns]
    seams += [((r, c), SOUTH, (r + 1, c)) for r, c in edges if r + 1 < rows]
    deck = [*pairs, *[(BLANK, BLANK)] * (len(seams) - len(pairs))]
    for (cell, side, other), pair in zip(seams, rng.sample(deck, len(deck)), strict=True):
        edges[cell][side], edges[other][facing(side)] = rng.sample(pair, 2)
    turns = (rng.randrange(4) for _ in edges)
    pieces = [Piece(it[n:] + it[:n]) for it, n in zip(edges.values(), turns, strict=True)]
    rng.shuffle(pieces)
    return Puzzle(
        pieces=tuple(pieces),
        rows=rows,
        columns=columns,
        fit=PairFit(dict.fromkeys(deck)),
        frame=frame,
    )


def _moved_labels(verdict: Verdict) -> set[str]:
    """Return the labels in the cells where an ambiguous puzzle's two solutions differ."""
    return {str(label) for cell in verdict.differing for label in verdict.solutions[0].edges(*cell)}


def _culprits(pairs: list[Pair], size: tuple[int, int], blamed: Counter[str]) -> str:
    """Return a message on what keeps the puzzle ambiguous: shared texts, and blank seams.

    `blamed` counts how often each text was in a cell where two solutions differed.
    """
    uses = Counter(chain(*pairs))
    shared = [text for text, _ in blamed.most_common() if uses[text] > 1]
    causes = [
        f"{quoted(text)} is in {listed([f'{a} = {b}' for a, b in pairs if text in (a, b)], 6)}"
        for text in shared[:3]
    ]
    if blanks := seam_count(*size) - len(pairs):
        causes.append(f"there are blank seams, which {plural(blanks, 'more pair')} would fill")
    return "; ".join(causes) + ". Change or leave out some that share a text" * bool(shared)
