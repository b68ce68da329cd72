"""Labels that are the two halves of one thing, such as a bee's head and its tail."""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.rules import BY_CASE, clean_label

_MOST_LABELS = 1000


class Halves(NamedTuple):
    rule: str  # the value of --halves under which they fit
    one: str
    other: str


def stem(label: str) -> str:
    """What a label has in common with its mate under `fit opposite`."""
    return (clean_label(label).strip("-+") or label).partition("/")[0]


def other_half(label: str, rule: str) -> str:
    """The label that fits this one given two endings. One with neither ending fits itself."""
    longer, shorter = sorted(rule.split(","), key=len, reverse=True)
    for ending, other in ((longer, shorter), (shorter, longer)):
        if label.endswith(ending):
            return label.removesuffix(ending) + other
    return label


def halves_pairs(labels: Collection[str], rule: str) -> list[tuple[str, str]]:
    """All that fits under `--halves`."""
    if rule == BY_CASE:  # `A` fits `a`, and `Red` fits `red`
        mates = [(a, a.lower()) for a in labels if a != a.lower()]
        mates += [(a, a) for a in labels if a.lower() == a.upper()]
    else:
        mates = [(a, other_half(a, rule)) for a in labels]
    if not any(one != other and other in labels for one, other in mates):
        raise InvalidPuzzle(
            f"no two labels are halves by --halves {rule}: mend that, or leave it out"
        )
    return list(dict.fromkeys((min(pair), max(pair)) for pair in mates))


def apparent_halves(labels: Collection[str]) -> Halves | None:
    """Two labels that look like halves, such as `A` and `a`, or `catH` and `catT`."""
    if len(labels) > _MOST_LABELS:
        return None
    for one, other in pairwise(sorted(labels)):
        length = next((n for n, letter in enumerate(one) if letter != other[n]), len(one))
        shared = re.sub(r"(?<=[\W_])[^\W_]+$", "", one[:length])  # `a/tail` and `a/top` share `a/`
        rule = f"{one[len(shared) :]},{other[len(shared) :]}"
        if shared.strip("-0123456789") and rule.count(",") == 1:
            endings = tuple(rule.split(","))
            whole = sum(other_half(label, rule) in labels for label in labels)
            if all(label.endswith(endings) for label in labels) and 2 * whole > len(labels):
                return Halves(rule, one, other)
    for label in labels:
        if label != label.lower() and label.lower() in labels:
            return Halves(BY_CASE, label, label.lower())
    return None
