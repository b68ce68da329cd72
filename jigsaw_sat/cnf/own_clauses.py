"""Adding an instance's own clauses to any encoding, through its `fix` alone.

condition[n]   the cell of the nth condition holds one of its tiles

As in Tseitin's transformation, each such variable is defined to be equivalent to what it stands
for, so the formula has the same projected models as there are boards that keep the clauses.
"""

from bisect import bisect_left
from collections.abc import Generator, Iterator, Sequence

from jigsaw_sat.cnf.cardinality import Clause
from jigsaw_sat.cnf.encoding import CnfEncoding
from jigsaw_sat.compiler.instance import Instance


def own_size(instance: Instance) -> int:
    """Estimate how many clauses the instance's own add to a formula."""
    defining = (min(len(it), len(instance.candidates(cell))) for cell, it in instance.conditions)
    return len(instance.clauses) + sum(defining)


def own_clauses(encoding: CnfEncoding) -> Iterator[Clause]:
    """Yield the definitions of the conditions, and then the instance's clauses over those."""
    instance, [true] = encoding.instance, encoding.fresh(1)
    placed: dict[tuple[int, int], int] = {}
    yield [true]

    def any_of(literals: Sequence[int]) -> Generator[Clause, None, int]:
        """Yield the definition of a literal that is true just if one of these is, and return it."""
        if len(literals) < 2:
            return literals[0] if literals else -true
        [variable] = encoding.fresh(1)
        yield [-variable, *literals]
        yield from ([variable, -it] for it in literals)
        return variable

    literal_of = [0]
    for cell, tiles in instance.conditions:
        held = _among(instance.candidates(cell), tiles)
        for tile in (it for it in held if (cell, it) not in placed):
            placed[cell, tile] = -(yield from any_of([-it for it in encoding.fix(cell, tile)]))
        literal_of.append((yield from any_of([placed[cell, it] for it in held])))
    literal_of += [-it for it in literal_of[:0:-1]]  # so that index -n has the negation of index n
    for clause in instance.clauses:
        yield [*dict.fromkeys(map(literal_of.__getitem__, clause))]


def _among(candidates: Sequence[int], tiles: frozenset[int]) -> list[int]:
    """Return the tiles that are among the ascending candidates, by going over the fewer."""
    if len(candidates) <= len(tiles):
        return [it for it in candidates if it in tiles]
    places = ((it, bisect_left(candidates, it)) for it in sorted(tiles))
    return [tile for tile, at in places if tile in candidates[at : at + 1]]
