"""Operations on whole vectors of small numbers, which NumPy does if the vectors are long.

A Python statement for each of a million pieces costs a tenth of a second, and so does importing
NumPy. So the steps from a file to its answer are written once, in these operations, and a small
puzzle never imports it. A vector is an `array`, whose memory NumPy can use without a copy.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate, compress, count
from operator import getitem, itemgetter
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.tuning import LONG_VECTOR

if TYPE_CHECKING:
    from numpy.typing import NDArray

T = TypeVar("T")
Vector: TypeAlias = "array[int]"


def vector(numbers: Iterable[int] = ()) -> Vector:
    """Return a vector of these numbers, which must be from 0 to 2**32 - 1."""
    return array("I", iter(numbers) if isinstance(numbers, bytes | bytearray) else numbers)


def computed(
    formula: Callable[..., Any], *vectors: Sequence[int], tables: Sequence[Sequence[int]] = ()
) -> Vector:
    """Return `formula(*tables, *items)` for the items at each index of the vectors.

    The formula must work on NumPy's arrays as it does on numbers: it may do arithmetic, compare,
    and index the `tables`.
    """
    if len(vectors[0]) < LONG_VECTOR:
        return array("I", map(partial(formula, *tables) if tables else formula, *vectors))
    known, found = [*map(_numpy, tables)], vector([0]) * len(vectors[0])
    for start in range(0, len(vectors[0]), LONG_VECTOR):  # which stays in the processor's cache
        check_time()
        part = slice(start, start + LONG_VECTOR)
        items = (_numpy(it[part]).astype(int) for it in vectors)
        _numpy(found)[part] = formula(*known, *items)
    return found


def taken(values: Sequence[T], indices: Sequence[int]) -> Sequence[T]:
    """Return `values[index]` for each of the indices. From a long vector, that is a vector too."""
    if len(indices) < LONG_VECTOR:
        return itemgetter(*indices)(values) if len(indices) > 1 else [values[it] for it in indices]
    if isinstance(values, array):
        return computed(getitem, indices, tables=[values])  # type: ignore[return-value]
    import numpy as np

    objects = np.fromiter(values, object, len(values))
    return objects[_numpy(indices)].tolist()  # type: ignore[no-any-return]


def low_bytes(numbers: Vector) -> bytes:
    """Return a vector of numbers below 256 as bytes."""
    if len(numbers) < LONG_VECTOR:
        return bytes(numbers.tolist())
    return _numpy(numbers).astype("u1").tobytes()


def nonzero(numbers: Sequence[int]) -> Vector:
    """Return the indices of the numbers that are not 0."""
    if len(numbers) < LONG_VECTOR:
        return vector(compress(count(), numbers))
    return _vector((_numpy(numbers) != 0).nonzero()[0])


def running_sums(numbers: Sequence[int]) -> Vector:
    """Return 0, and then the sum of the numbers up to each one."""
    if len(numbers) < LONG_VECTOR:
        return vector(accumulate(numbers, initial=0))
    sums = vector([0]) * (len(numbers) + 1)
    _numpy(numbers).cumsum(dtype="u4", out=_numpy(sums)[1:])
    return sums


def tally(numbers: Sequence[int], values: int) -> Vector:
    """Return how often each value below `values` is among the numbers."""
    counts = vector([0]) * values
    if len(numbers) < LONG_VECTOR:
        for number in numbers:
            counts[number] += 1
        return counts
    import numpy as np

    np.add.at(_numpy(counts), _numpy(numbers), np.uint32(1))
    return counts


def repeats(numbers: Sequence[int]) -> Vector:
    """Return the indices of the numbers that occur more than once."""
    if len(numbers) < LONG_VECTOR:
        counts = Counter(numbers)
        return nonzero([counts[it] - 1 for it in numbers])
    import numpy as np

    ranked = np.sort(every := _numpy(numbers))
    return _vector(np.isin(every, ranked[1:][ranked[1:] == ranked[:-1]]).nonzero()[0])


def _numpy(numbers: Sequence[int]) -> "NDArray[Any]":
    import numpy as np

    is_buffer = isinstance(numbers, array | bytes | bytearray)
    return np.asarray(memoryview(numbers) if is_buffer else vector(numbers))  # type: ignore[arg-type]


def _vector(numbers: "NDArray[Any]") -> Vector:
    (found := vector()).frombytes(numbers.astype("u4", copy=False).view("u1").data)
    return found
