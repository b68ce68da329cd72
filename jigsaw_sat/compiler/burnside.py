"""Burnside's lemma: the number of solutions, from numbers of boards, with no board listed.

The solutions are the mean, over the moves of the whole board, of the boards that a move leaves as
they are. The move that does nothing leaves all of them, and a backend counts those. The others
leave few, since a half or a quarter of such a board decides the rest, and they are counted here.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.compiler.symmetry import Symmetry
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.geometry import facing

_Edge = tuple[int, int]  # a cell, and one of its sides
_Colours = tuple[int, ...]
# The colours on the frontier between laid and empty cells; and the copies used of each kind, as
# the digits of one number.
_State = tuple[_Colours, int]


class _Filling(NamedTuple):
    """One way to fill an orbit: the cells that a move takes round in a cycle."""

    inward: _Colours  # that it shows to the laid cells
    outward: _Colours  # and to the empty ones
    kind: int


class _Step(NamedTuple):
    """The filling of one orbit, and what that does to the frontier."""

    cells: int
    met: list[int]  # the frontier's indices that face the orbit, in the order of `inward`
    kept: list[int]  # the others
    fillings: list[_Filling]


def solutions_among(boards: int, instance: Instance, symmetry: Symmetry) -> int:
    """Return the number of solutions of an instance that has so many boards.

    Its symmetry must not be broken.
    """
    unmoved = (_unmoved(instance, symmetry, *it) for it in symmetry.cell_sources if boards)
    return (boards + sum(unmoved)) // len(symmetry.moves)


def _unmoved(instance: Instance, symmetry: Symmetry, move: int, sources: Sequence[int]) -> int:
    """Return the number of boards that a move leaves as they are, by dynamic programming.

    The move brings the cell `sources[cell]` to each cell. Partial boards with the same frontier
    and the same stock left are counted together.
    """
    orbits = _orbits(sources)
    longest = max(map(len, orbits))
    odd_copies = 0 if instance.spare else sum(it % longest for it in instance.stock)
    if odd_copies > sum(len(it) for it in orbits if len(it) < longest):
        return 0
    steps, later_steps = list[_Step](), _steps(instance, symmetry, move, orbits)
    waiting: list[tuple[int, dict[_State, int]]] = [(0, {((), 0): 1})]
    total = 0
    while waiting:
        depth, states = waiting.pop()
        if depth == len(orbits):
            total += sum(states.values())
            continue
        steps += islice(later_steps, depth == len(steps))
        following = iter(_following(instance, states, steps[depth]).items())
        while some := dict(islice(following, tuning.MERGED_STATES)):  # which bounds the memory
            waiting.append((depth + 1, some))
    return total


def _orbits(sources: Sequence[int]) -> list[list[int]]:
    """Return the cycles of a move, in each of which a cell goes to the next."""
    targets = {source: cell for cell, source in enumerate(sources)}
    orbits = []
    for start in range(len(sources)):
        orbit, cell = [], start
        while cell in targets:
            orbit.append(cell)
            cell = targets.pop(cell)
        orbits += [orbit] if orbit else []
    return orbits


def _steps(
    instance: Instance, symmetry: Symmetry, move: int, orbits: list[list[int]]
) -> Iterator[_Step]:
    """Yield the step that fills each orbit in turn."""
    frontier: list[_Edge] = []  # the edges of empty cells that face laid ones
    laid: set[int] = set()
    for orbit in orbits:
        laid.update(orbit)
        arcs = [(cell, *it) for cell in orbit for it in instance.neighbours(cell)]
        inner = [(cell, side, other) for cell, side, other in arcs if other in orbit]
        outer = [(cell, side, other) for cell, side, other in arcs if other not in laid]
        met = [n for n, (cell, _) in enumerate(frontier) if cell in orbit]
        kept = [n for n, (cell, _) in enumerate(frontier) if cell not in orbit]
        candidates, fillings = [{*instance.candidates(it)} for it in orbit], []
        for first in timed(instance.candidates(orbit[0])):
            tiles, tile = {}, first
            for cell in orbit:
                tiles[cell], tile = tile, symmetry.moved_tile(tile, move)
            if (
                tile == first
                and all(map(set.__contains__, candidates, tiles.values()))
                and all(instance.fits(tiles[one], side, tiles[other]) for one, side, other in inner)
            ):
                edges = map(frontier.__getitem__, met)
                inward = tuple(instance.colours[side][tiles[cell]] for cell, side in edges)
                outward = tuple(instance.colours[side][tiles[cell]] for cell, side, _ in outer)
                fillings.append(_Filling(inward, outward, instance.kind_of[first]))
        yield _Step(len(orbit), met, kept, fillings)
        frontier = [frontier[n] for n in kept] + [(cell, facing(side)) for _, side, cell in outer]


def _following(instance: Instance, states: dict[_State, int], step: _Step) -> Counter[_State]:
    """Return the states after one more step, each with its number of partial boards."""
    bits, following = instance.cells.bit_length(), Counter[_State]()
    by_colours_met = defaultdict(list)
    for (frontier, used), ways in timed(states.items()):
        rest = tuple(map(frontier.__getitem__, step.kept))
        by_colours_met[tuple(map(frontier.__getitem__, step.met))].append((rest, used, ways))
    for colours, alike in timed(by_colours_met.items(), 16):
        mates = [instance.mates[it] for it in colours]
        for inward, outward, kind in step.fillings:
            if not all(map(tuple.__contains__, mates, inward)):
                continue
            most, shift = instance.stock[kind] - step.cells, bits * kind
            # The uses of a kind that can't run out are not counted, so that more states are equal.
            taken = step.cells << shift if instance.stock[kind] < instance.cells else 0
            for rest, used, ways in timed(alike):
                if (used >> shift) % 2**bits <= most:
                    following[rest + outward, used + taken] += ways
    return following
