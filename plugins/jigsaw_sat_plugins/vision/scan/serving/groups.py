"""Keeping each group's number and way up from one solve to the next, as the table does not turn."""

from collections import Counter
from itertools import count
from typing import NamedTuple

import jigsaw_sat as js
from jigsaw_sat_plugins.vision.scan.layout import laid_out, largest_first
from jigsaw_sat_plugins.vision.scan.pipeline import Result
from jigsaw_sat_plugins.vision.scan.rotation import with_group_turned
from jigsaw_sat_plugins.vision.scan.serving.progress import Place, State

_LAID, _SURE = 10_000, 10  # votes of a piece, where a doubtful one has 1: the table decides


class Steady(NamedTuple):
    """A result whose groups are numbered and turned as in the last guide, with what to store."""

    result: Result  # with its groups turned as they were
    numbers: list[int]  # of its groups
    lid_turns: int  # the quarter turns that the whole picture needs besides
    places: dict[str, Place]  # these two are what to store
    degrees: dict[str, int]


class _Ancestor(NamedTuple):
    """A group of the last guide, from which a new group has pieces."""

    votes: int
    number: int
    turns: int  # that bring the new group to that one's way up


def steadied(result: Result, names: list[str], state: State, lid: str | None) -> Steady:
    """Return the result with its groups numbered and turned as in the stored state.

    `names` are those of its pieces. Groups that lie on the lid can only turn with it, so a new lid
    is turned to suit them, unless nothing has been laid or turned yet.
    """
    assembly, before = result.assembly, state.layout
    laid = state.laid.union(names[result.box.loose :])
    ancestors = [_ancestors(group, names, before.places, laid) for group in assembly.groups]
    on_lid = {it.group - 1 for it in result.pieces if it.group and it.is_on_lid}
    on_lid_pieces = {
        name: it for name, it in zip(names, result.pieces, strict=True) if it.is_on_lid
    }
    lid_turns = before.lid_turns if lid else 0
    if lid and lid != before.lid:
        strongest = max((it for index in on_lid for it in ancestors[index]), default=None)
        votes = Counter(
            round((before.degrees[name] - piece.degrees) / 90) % 4
            for name, piece in on_lid_pieces.items()
            if name in before.degrees
        )
        turns = max(votes, key=votes.__getitem__, default=strongest.turns if strongest else 0)
        lid_turns = turns if state.laid or state.turns else 0
    for index, own in enumerate(ancestors):
        # A laid part lies as it was first photographed, unless its pieces were laid by the guide.
        least = _LAID * bool(result.box.anchors(assembly.groups[index]))
        if own and index not in on_lid and max(own).votes >= least:
            assembly = with_group_turned(assembly, index, max(own).turns - lid_turns)

    numbers, places = _numbers(assembly, ancestors, state), dict(before.places)
    for name in {*names} - state.laid:
        places.pop(name, None)
    for index, number in enumerate(numbers):
        for it in with_group_turned(assembly, index, lid_turns).groups[index]:
            places[names[it.number - 1]] = number, it.row + 1, it.column + 1
    if assembly != result.assembly:
        pieces = laid_out(result.box, assembly, result.lid, [it.spot for it in result.pieces])
        result = result._replace(assembly=assembly, pieces=pieces)
    degrees = {name: round(it.degrees) + 90 * lid_turns for name, it in on_lid_pieces.items()}
    return Steady(result, numbers, lid_turns, places, degrees)


def _ancestors(
    group: tuple[js.Joined, ...], names: list[str], places: dict[str, Place], laid: frozenset[str]
) -> list[_Ancestor]:
    """Return the last guide's groups that share pieces with `group`, each with its best turn."""
    votes: Counter[tuple[int, int, complex]] = Counter()
    for it in group:
        if place := places.get(name := names[it.number - 1]):
            number, row, column = place
            for turns in range(4):
                shift = complex(column, row) - complex(it.column, it.row) * 1j**turns
                votes[number, turns, shift] += _LAID if name in laid else _SURE if it.sure else 1
    best: dict[int, _Ancestor] = {}
    for (number, turns, _), total in votes.most_common():
        best.setdefault(number, _Ancestor(total, number, turns))
    return [*best.values()]


def _numbers(assembly: js.Assembly, ancestors: list[list[_Ancestor]], state: State) -> list[int]:
    """Return the groups' numbers. An old number goes to the group that has most of its pieces."""
    numbers: dict[int, int] = {}
    claims = ((-it.votes, it.number, index) for index, own in enumerate(ancestors) for it in own)
    for _, number, index in sorted(claims):
        if number not in numbers.values():
            numbers.setdefault(index, number)
    used = {number for number, _, _ in state.layout.places.values()}
    unused = (number for number in count(1) if number not in used)
    for index in largest_first(assembly):
        numbers[index] = numbers.get(index) or next(unused)
    return [numbers[index] for index in range(len(ancestors))]
