"""Labels that are the two halves of one thing, such as a bee's head and its tail.

They follow one rule, however they are spelt: each is a name and one of two marks, and most names
come with both. The marks are found by comparing labels that begin alike, or end alike.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.rules import BY_CASE, clean_label, plain_label
from jigsaw_sat.support.text import shared_start
from jigsaw_sat.support.wording import option

_MOST_MARKS = 6  # pairs of marks to try at each end, the commonest first
_NUMBER = re.compile(r"[-+]?[0-9.,]+|#[0-9A-Fa-f]+")  # also a colour in hexadecimal
# Marks that surely mean halves, each pair in alphabetical order.
_FAMILIAR = """head,tail heads,tails h,t body,head feet,head head,legs bottom,top tail,top
    back,front left,right down,up in,out female,male lower,upper minus,plus neg,pos blank,tab
    fuss,kopf ,+"""


class Halves(NamedTuple):
    """One way to read the labels as pairs of halves, with an example of such a pair."""

    rule: str  # the value of --halves that says so
    example: tuple[str, str]
    is_likely: bool  # most names come with both marks. If not, only some do
    in_front: bool = False  # the mark comes before the name
    # There is one name and the marks are numbers, as in `colour1` and `colour2`.
    is_numbering: bool = False

    @property
    def is_familiar(self) -> bool:
        """Whether the two marks are a well-known pair, such as `head` and `tail`."""
        return ",".join(sorted(self.rule.lower().split(","))) in _FAMILIAR.split()

    @property
    def may_be_words(self) -> bool:
        """Whether the marks could as well be part of plain labels, as in `red-star`, `red-moon`."""
        marks = self.rule.split(",") if self.rule != BY_CASE else []
        return not self.is_familiar and any(sum(map(str.isalpha, it)) > 1 for it in marks)


def stem(label: str) -> str:
    """Return the label without its sign or its `/half`: what it shares with its opposite."""
    return (plain_label(clean_label(label)).strip("-+") or label).partition("/")[0]


def halves_pairs(labels: Collection[str], rule: str) -> list[tuple[str, str]]:
    """Return every pair of labels that fits under `rule`, which is a value of `--halves`.

    The marks are taken as suffixes or as prefixes, whichever pairs more labels. A label with
    neither mark fits itself. Raise InvalidPuzzle if the rule pairs no two labels.
    """
    if rule == BY_CASE:  # `A` fits `a`, and `Red` fits `red`
        mates = [(a, a.lower()) for a in labels if a != a.lower()]
        mates += [(a, a) for a in labels if a.lower() == a.upper()]
        candidates = [mates]
    else:
        behind = [(a, _other_half(a, rule)) for a in labels]
        candidates = [behind, [(a, _other_half(a[::-1], rule[::-1])[::-1]) for a in labels]]

    def found(mates: list[tuple[str, str]]) -> int:
        return sum(one != other and other in labels for one, other in mates)

    if not found(mates := max(candidates, key=found)):
        given = option("halves", rule)
        raise InvalidPuzzle(f"no two labels are halves by {given}: correct that, or leave it out")
    return list(dict.fromkeys((min(pair), max(pair)) for pair in mates))


def _other_half(label: str, rule: str) -> str:
    """Return the label with its ending swapped for the other of the two endings in `rule`.

    A label with neither ending is returned as it is, since it fits itself.
    """
    longer, shorter = sorted(rule.split(","), key=len, reverse=True)
    for ending, other in ((longer, shorter), (shorter, longer)):
        if label.endswith(ending):
            return label.removesuffix(ending) + other
    return label


def apparent_halves(counts: Counter[str]) -> list[Halves]:
    """Return each distinct way in which these labels could be read as pairs of halves."""
    if plussed := with_and_without_plus(counts):
        return [Halves(",+", (plussed[0], plussed[0][1:]), True)]
    if all(map(_NUMBER.fullmatch, counts)):
        return []
    found = [*_by_marks(counts, in_front=False), *_by_marks(counts, in_front=True)]
    # Two rules may make the same pairs, as `top,tail` and `op,ail` do. The first is the plainer.
    distinct: dict[frozenset[tuple[str, str]], Halves] = {}
    for halves in [*found, *_by_case(counts)]:
        distinct.setdefault(frozenset(halves_pairs(counts, halves.rule)), halves)
    return list(distinct.values())


def with_and_without_plus(labels: Collection[str]) -> list[str]:
    """Return the labels such as `+a` that also occur without the plus, if a plus marks a half.

    It does if most names come both ways and no label starts with a minus. Otherwise return [].
    """
    found = [label for label in labels if label.startswith("+") and label[1:] in labels]
    if not found or any(label.startswith("-") for label in labels):
        return []
    return found if 2 * len(found) > len({it.lstrip("+") for it in labels} - {"0"}) else []


def _by_case(labels: Collection[str]) -> Iterator[Halves]:
    """Yield the reading in which `A` fits `a`, if some label also occurs in lower case."""
    if whole := [label for label in labels if label != label.lower() and label.lower() in labels]:
        names = {label.lower() for label in labels}
        yield Halves(BY_CASE, (whole[0], whole[0].lower()), 2 * len(whole) > len(names))


def _by_marks(counts: Counter[str], in_front: bool) -> Iterator[Halves]:
    """Yield the readings in which two suffixes, or with `in_front` two prefixes, mark halves.

    Prefixes are found as the suffixes of the labels spelt backwards.
    """
    step = -1 if in_front else 1
    labels = {label[::step]: count for label, count in counts.items()}
    cuttable = sorted(label for label in labels if not _NUMBER.fullmatch(label[::step]))
    marks = Counter(marks for pair in pairwise(cuttable) for marks in _endings(*pair))
    for (one, other), _ in marks.most_common(_MOST_MARKS):
        rule = f"{one},{other}"
        if rule.count(",") > 1 or one.lower() == other.lower():
            continue
        mates = {label: _other_half(label, rule) for label in labels}
        plain = [label for label, mate in mates.items() if label == mate]
        whole = [pair for pair in mates.items() if pair[0] < pair[1] and pair[1] in labels]
        names = [label.removesuffix(min(one, other)) for label, _ in whole]
        # A third mark, as in `a1`, `a2` and `a3`, shows that they are no halves.
        if not whole or any(labels[it] > 1 and it.startswith(tuple(names)) for it in plain):
            continue
        is_set_off = all(_is_break(it, len(names[0])) for it in whole[0] if it != names[0])
        others = len(labels) - 2 * len(whole)  # the names that have only one half, or none
        is_likely = len(whole) > others or (len(whole) == others and not plain)
        if (is_likely and len(whole) > 1) or (is_set_off and (is_likely or not plain)):
            first, second = (label[::step] for label in whole[0])
            rule = ",".join(sorted([one[::step], other[::step]]))
            is_numbering = len(whole) == 1 and (one + other).isdigit()
            yield Halves(rule, (first, second), is_likely, in_front, is_numbering)


def _endings(one: str, other: str) -> Iterator[tuple[str, str]]:
    """Yield the pairs of suffixes in which two labels with a common prefix differ.

    One pair begins at the start of the word in which they differ, and one at the first letter that
    differs. No number is cut in two.
    """
    shared = shared_start(one, other)
    breaks = (at for at in range(shared, 0, -1) if _is_break(other, at))
    for at in dict.fromkeys([next(breaks, shared), shared]):
        is_in_number = one[at - 1 : at].isdigit() and other[at].isdigit()
        if at and not is_in_number:
            yield one[at:], other[at:]


def _is_break(label: str, at: int) -> bool:
    """Return whether a new word begins at index `at`: `fox-|head`, `2|b`, `cat|H` or `B|H`."""
    before, after = label[at - 1], label[at]
    if before.isalpha() and after.isalpha():
        return before.isupper() != after.isupper() or (after.isupper() and at == len(label) - 1)
    return not (before.isdigit() and after.isdigit())
