"""Finding an encoding by name, and refusing a formula that a solver could not hold."""

from typing import overload

from jigsaw_sat.cnf.encoding import CnfEncoding
from jigsaw_sat.cnf.seams import Seams
from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.errors import InvalidPuzzle, TooLarge
from jigsaw_sat.extension.registry import provided
from jigsaw_sat.support.limits import MAX_CLAUSES
from jigsaw_sat.support.machine import usable_memory
from jigsaw_sat.support.text import listed, quoted

_BYTES_PER_CLAUSE = 200


def encodings() -> list[type[CnfEncoding]]:
    """The registered encodings, the default first."""
    found = [
        kind for kind in provided("jigsaw_sat_encodings", type) if issubclass(kind, CnfEncoding)
    ]
    return sorted(found, key=lambda kind: (kind is not Seams, kind.name))


def find_encoding(choice: str | type[CnfEncoding] | None) -> type[CnfEncoding]:
    if not isinstance(choice, str):
        return choice or Seams
    known = {kind.name.lower(): kind for kind in encodings()}
    if choice.strip().lower() not in known:
        raise InvalidPuzzle(f"there is no CNF encoding {quoted(choice)}; there are {listed(known)}")
    return known[choice.strip().lower()]


@overload
def encode(instance: Instance) -> Seams: ...
@overload
def encode(instance: Instance, encoding: type[CnfEncoding] | None) -> CnfEncoding: ...
def encode(instance: Instance, encoding: type[CnfEncoding] | None = None) -> CnfEncoding:
    """The instance in an encoding, `seams` by default; or TooLarge."""
    encoding_memory(instance, encoding)
    return (encoding or Seams)(instance)


def encoding_memory(instance: Instance, encoding: type[CnfEncoding] | None = None) -> int:
    """About how many bytes a solver needs for the CNF; TooLarge if that is past the limits."""
    encoding = encoding or Seams
    if unknown := instance.features - encoding.features:
        raise InvalidPuzzle(f"the encoding {encoding.name} can't take {listed(unknown)}")
    clauses = encoding.size(instance)
    memory = clauses * _BYTES_PER_CLAUSE
    if clauses > 1e6 and (clauses > MAX_CLAUSES or memory > usable_memory() // 2):
        raise TooLarge(
            f"the CNF would have about {clauses:,} clauses and take {memory / 2**30:,.1f} GiB; "
            f"the limits are {MAX_CLAUSES:,} clauses and half of the "
            f"{usable_memory() / 2**30:,.1f} GiB of memory"
        )
    return memory
