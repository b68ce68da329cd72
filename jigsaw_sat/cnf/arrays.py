"""Clauses as NumPy arrays: literals in a row, with a 0 after each clause, as in DIMACS."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jigsaw_sat.cnf.cardinality import Clause

Literals = NDArray[np.int32]


class Stencil:
    """A template of clauses, whose variables 1, 2, ... stand for any literals."""

    def __init__(self, clauses: list[Clause], fresh: int) -> None:
        """Keep the clauses, whose last `fresh` variables are auxiliary."""
        if not all(clauses):  # not every parser takes an empty clause
            clauses = [[1], [-1]]
        self.fresh, self.count = fresh, len(clauses)
        self.literals = np.fromiter(chain.from_iterable([*it, 0] for it in clauses), np.intp)

    def filled(self, *literals: Sequence[int]) -> "ClauseArray":
        """Return the clauses with these lists of literals, end to end, for variables 1, 2, ..."""
        real = np.concatenate([*map(_array, literals)])
        # Index n holds the literal for variable n, and index -n its negation.
        return ClauseArray(np.concatenate([_array([0]), real, -real[::-1]])[self.literals], self)

    @cached_property
    def slices(self) -> list[slice]:
        """Where each clause lies among the literals."""
        ends = np.flatnonzero(self.literals == 0).tolist()
        return [slice(before + 1, end) for before, end in pairwise([-1, *ends])]


class ClauseArray:
    """The clauses that were made from a stencil. Iterating gives each as a list."""

    def __init__(self, literals: Literals, stencil: Stencil) -> None:
        self.literals, self.stencil = literals, stencil

    def __iter__(self) -> Iterator[Clause]:
        return map(self.literals.tolist().__getitem__, self.stencil.slices)

    def __len__(self) -> int:
        return self.stencil.count

    def dimacs_text(self) -> str:
        """Return the clauses' DIMACS lines."""
        return dimacs_text(self.literals)


def _array(literals: Sequence[int]) -> Literals:
    if isinstance(literals, range):
        return np.arange(literals.start, literals.stop, literals.step, dtype=np.int32)
    return np.array(literals, np.int32)


def dimacs_text(literals: Literals) -> str:
    """Return the DIMACS lines of the clauses.

    Each number is looked up in three words of four bytes: the sign with three digits, four digits,
    and three digits with the space after them. Null bytes pad the words, and are then deleted.
    """
    tables, sizes = _digit_tables(), np.abs(literals)
    upper = sizes // 1000
    top = upper // 10_000
    words = np.empty((len(literals), 3), np.uint32)
    # The second half of each table is for negative numbers, or for those that have earlier digits.
    words[:, 0] = tables.top.take(top + 1000 * (literals < 0))
    words[:, 1] = tables.middle.take(upper - 10_000 * (top - (top > 0)))
    words[:, 2] = tables.last.take(sizes - 1000 * (upper - (upper > 0)))
    return words.tobytes().translate(None, b"\0").decode("ascii")


class _DigitTables(NamedTuple):
    top: NDArray[np.uint32]
    middle: NDArray[np.uint32]
    last: NDArray[np.uint32]


@cache
def _digit_tables() -> _DigitTables:
    """Return the words of `dimacs_text`, by the value of their digits."""
    leading = ["", *map(str, range(1, 10_000))]
    top = [sign + it for sign in ("", "-") for it in leading[:1000]]
    middle = [*leading, *(it.zfill(4) for it in leading)]
    last = ["0\n", *(f"{it} " for it in leading[1:1000]), *(f"{it:03} " for it in range(1000))]
    return _DigitTables(*(np.array(it, "S4").view(np.uint32) for it in (top, middle, last)))
