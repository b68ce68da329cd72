"""Finding an encoding by name, and refusing a formula that a solver could not hold."""

from typing import overload

from jigsaw_sat.cnf.encoding import CnfEncoding, extended
from jigsaw_sat.cnf.own_clauses import own_clauses, own_size
from jigsaw_sat.cnf.seams import Seams
from jigsaw_sat.compiler.instance import CLAUSES, Instance
from jigsaw_sat.errors import InvalidPuzzle, TooLarge
from jigsaw_sat.extension.registry import provided
from jigsaw_sat.support.limits import MAX_CLAUSES
from jigsaw_sat.support.machine import usable_memory
from jigsaw_sat.support.text import listed, quoted

_BYTES_PER_CLAUSE = 200


def find_encoding(choice: str | type[CnfEncoding] | None) -> type[CnfEncoding]:
    """Return the encoding class that is given or named, or the default for None.

    Raise InvalidPuzzle for a name that no plugin has registered.
    """
    if not isinstance(choice, str):
        return choice or Seams
    found = [it for it in provided("jigsaw_sat_encodings", type) if issubclass(it, CnfEncoding)]
    found.sort(key=lambda it: (it is not Seams, it.name))
    known: dict[str, type[CnfEncoding]] = {it.name.lower(): it for it in found}
    if choice.strip().lower() not in known:
        raise InvalidPuzzle(f"there is no CNF encoding {quoted(choice)}; there are {listed(known)}")
    return known[choice.strip().lower()]


@overload
def encode(instance: Instance) -> Seams: ...
@overload
def encode(instance: Instance, encoding: type[CnfEncoding] | None) -> CnfEncoding: ...
def encode(instance: Instance, encoding: type[CnfEncoding] | None = None) -> CnfEncoding:
    """Return the instance in the given CNF encoding, which is `seams` by default.

    The formula has the instance's own clauses too, of which the encoding need know nothing.
    Raise TooLarge if the formula would pass the limits on clauses or memory.
    """
    encoding_memory(instance, encoding)
    encoding = encoding or Seams
    return (extended(encoding, own_clauses) if instance.clauses else encoding)(instance)


def encoding_memory(instance: Instance, encoding: type[CnfEncoding] | None = None) -> int:
    """Estimate the bytes of memory that a solver needs for the instance's CNF.

    Raise TooLarge if that is past the limits, and InvalidPuzzle if the encoding lacks a feature
    that the instance uses.
    """
    encoding = encoding or Seams
    if unknown := instance.features - encoding.features - {CLAUSES}:
        raise InvalidPuzzle(f"the encoding {encoding.name} can't take {listed(unknown)}")
    clauses = encoding.size(instance) + own_size(instance)
    memory = clauses * _BYTES_PER_CLAUSE
    if clauses > 1e6 and (clauses > MAX_CLAUSES or memory > usable_memory() // 2):
        raise TooLarge(
            f"the CNF would have about {clauses:,} clauses and take {memory / 2**30:,.1f} GiB; "
            f"the limits are {MAX_CLAUSES:,} clauses and half of the "
            f"{usable_memory() / 2**30:,.1f} GiB of memory"
        )
    return memory
