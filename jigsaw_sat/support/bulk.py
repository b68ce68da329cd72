"""Helpers that process whole sequences at a time, with no loop in Python.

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
    """Return `values[key]` for each of the keys, as a tuple."""
    return itemgetter(*keys)(values) if len(keys) > 1 else tuple(values[key] for key in keys)


def places(flags: Iterable[object]) -> Iterator[int]:
    """Return an iterator over the indices of the flags that are true."""
    return compress(count(), flags)


def records(record_type: type[Record], *columns: Iterable[Any]) -> Iterator[Record]:
    """Zip the columns into named tuples of `record_type`, ending with the shortest column."""
    return map(tuple.__new__, repeat(record_type), zip(*columns, strict=False))


def narrowest(values: int) -> str:
    """Return the `array` type code, of 16 bits or else 32, that holds numbers below `values`."""
    return "H" if values <= 2**16 else "I"
