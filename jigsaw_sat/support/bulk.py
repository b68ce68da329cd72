"""Whole columns of values at a time.

A board may have a million pieces, and a Python statement for each of them costs a tenth of a
second. These helpers leave the loop to the interpreter's own code, which is many times faster.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress, count, repeat
from operator import itemgetter
from typing import Any, TypeVar

T = TypeVar("T")
Record = TypeVar("Record", bound=tuple[Any, ...])


def picked(values: Sequence[T] | Mapping[Any, T], keys: Sequence[Any]) -> tuple[T, ...]:
    """The value of each key."""
    return itemgetter(*keys)(values) if len(keys) > 1 else tuple(values[key] for key in keys)


def places(flags: Iterable[object]) -> Iterator[int]:
    """The index of each flag that is true."""
    return compress(count(), flags)


def records(kind: type[Record], *columns: Iterable[Any]) -> Iterator[Record]:
    """A named tuple for each row of the columns. It ends with the shortest column."""
    return map(tuple.__new__, repeat(kind), zip(*columns, strict=False))


def narrowest(values: int) -> str:
    """The type code of an array of numbers below this one."""
    return "H" if values <= 2**16 else "I"
