"""Finding labels that are not spelt as meant: stray capitals, `03` for `3`, and typos."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from jigsaw_sat.formats.inference.halves import with_and_without_plus
from jigsaw_sat.model.fits import Fit
from jigsaw_sat.model.pieces import Piece
from jigsaw_sat.model.rules import plain_label
from jigsaw_sat.model.source import Typo
from jigsaw_sat.support.text import shared_start

_WORD = re.compile(r"[^\W\d_]+")
_TOKEN = re.compile(rf"{_WORD.pattern}|[0-9][0-9.,]*|\+")
_SHORTEST_WORD = 3  # `a` and `A`, or `ab` and `ac`, are more likely two labels than one
_STRAY_SHARE = 0.1  # of the edges. Halves that go by case have about half of them in capitals
_MOST_TYPOS = 3  # with more, it is a set in which labels that are alike and single are normal
_MOST_LABELS = 2000  # to compare with one another


def plain_spellings(labels: Collection[str]) -> dict[str, str]:
    """Return a dict from each label such as `03`, `3.0` or `+a` to its plain spelling.

    A label whose plus marks a half is left out.
    """
    halves = set(with_and_without_plus(labels))
    odd = (it for it in labels if not (it.isalnum() and it[0] != "0") and it not in halves)
    return {label: plain for label in odd if (plain := plain_label(label)) != label}


def deliberate_spellings(pieces: Sequence[Piece], meant: Mapping[str, str]) -> list[str]:
    """Return the keys of `meant` that may be no mistakes but labels of their own.

    `Turkey` beside `turkey` is an example. Such a spelling and its rival are each used more than
    once, and not only to start lines.
    """
    counts = Counter(label for piece in pieces for label in piece.edges)
    uses = Counter(it for label in counts.elements() for it in _TOKEN.findall(label))
    later = {it for piece in pieces for label in piece.edges[1:] for it in _TOKEN.findall(label)}
    if any(label.startswith("-") for label in counts):  # a plus is then only the other sign
        later.discard("+")
    rivals: dict[str, set[str]] = defaultdict(set)
    for label in counts:
        if all(uses[it] > 1 and it in later for it in _TOKEN.findall(label)):
            rivals[meant.get(label, label).lstrip("-")].add(label.lstrip("-"))
    return [
        old
        for old, new in meant.items()
        if len(alike := rivals[new.lstrip("-")]) > 1 and old.lstrip("-") in alike
    ]


def stray_capitals(
    pieces: Sequence[Piece], counts: Counter[str], named: Collection[str]
) -> dict[str, str]:
    """Return a dict from each label with accidental capitals to the label that was meant.

    The spellings in `named` are never changed.
    """
    if not any(map(_WORD.search, counts)):
        return {}
    later = Counter(label for piece in pieces for label in piece.edges[1:])
    respelt = _line_starts(pieces, later) or _rare_spellings(counts, later, named)
    return {old: new for old, new in respelt.items() if old not in named}


def _line_starts(pieces: Sequence[Piece], later: Counter[str]) -> dict[str, str]:
    """Return lower-case spellings for the labels that have a capital only for starting a line.

    A phone gives a capital to the first word of each line, and to no other. `later` counts the
    labels that are not first on their line.
    """
    firsts = {piece.edges[0] for piece in pieces}
    later_starts = [label[:1] for label in later]
    if any(map(str.isupper, later_starts)) or not any(map(str.islower, later_starts)):
        return {}
    # Single letters may be halves by case, unless every line starts with a capital.
    if all(len(label) == 1 for label in firsts) and any(map(str.islower, firsts)):
        return {}
    return {label: label[0].lower() + label[1:] for label in firsts if label[:1].isupper()}


def _rare_spellings(
    counts: Counter[str], later: Counter[str], named: Collection[str]
) -> dict[str, str]:
    """Return the usual spelling of each label in which a word has rare capitalisation.

    Return {} if the capitals seem to mean something. `later` counts the labels that are not first
    on their line, and the spellings in `named` count as the usual ones.
    """
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for label, count in counts.items():
        for word in _WORD.findall(label):
            spellings[word.casefold()][word] += count + counts.total() * (label in named)
    usual = {
        word: max(alike, key=lambda it: (alike[it], it.islower()))
        for alike in spellings.values()
        for word, count in alike.items()
        if count == 1 or len(word) >= _SHORTEST_WORD
    }
    respelt = {old: _WORD.sub(lambda it: usual.get(it[0], it[0]), old) for old in counts}
    respelt = {old: new for old, new in respelt.items() if old != new}
    strays = sum(later[old] for old in respelt)
    # Where other words come in two spellings too, the capitals mean something.
    rivals = sum(len(alike) - 1 for alike in spellings.values())
    is_all = rivals == sum(word != meant for word, meant in usual.items())
    return respelt if is_all and strays <= max(1, _STRAY_SHARE * counts.total()) else {}


def respelt(pieces: Sequence[Piece], meant: Mapping[str, str]) -> list[Piece]:
    """Return the pieces with each label that is a key of `meant` replaced by its value."""
    return [piece.with_edges(meant.get(edge, edge) for edge in piece.edges) for piece in pieces]


def typos(pieces: Sequence[Piece], counts: Counter[str], fit: Fit) -> list[Typo]:
    """Return a Typo for each label that occurs once, has no mate, and is nearly a common label.

    If there are more than a few, such labels are normal in this set, and none is returned.
    """
    words = [label for label in counts if len(label) >= _SHORTEST_WORD and _WORD.search(label)]
    if len(words) > _MOST_LABELS:
        return []

    def mates(label: str) -> int:
        return sum(counts[str(mate)] for mate in fit.mates(label) if mate != label)

    single = [label for label in words if counts[label] == 1 and not mates(label)]
    common = [label for label in words if counts[label] + mates(label) > 1]
    common.sort(key=lambda label: (counts[label] - mates(label), -counts[label]))
    meant = {
        label: found
        for label in single
        if (found := next((other for other in common if is_one_edit_apart(label, other)), None))
    }
    return list(_located(pieces, meant)) if 0 < len(meant) <= _MOST_TYPOS else []


def _located(pieces: Sequence[Piece], meant: Mapping[str, str]) -> Iterator[Typo]:
    """Yield a Typo for each edge whose label is a key of `meant`."""
    for index, piece in enumerate(pieces):
        for side, label in enumerate(piece.edges):
            if label in meant:
                yield Typo(index, side, meant[label])


def is_one_edit_apart(one: str, other: str) -> bool:
    """Return whether two labels are at a Damerau-Levenshtein distance of 1.

    That is, one character was changed, added, dropped or swapped with the next. An edit to digits
    alone does not count.
    """
    if abs(len(one) - len(other)) > 1:
        return False
    start = shared_start(one, other)
    end = shared_start(one[start:][::-1], other[start:][::-1])
    ours, theirs = one[start : len(one) - end], other[start : len(other) - end]
    is_swap = len(ours) == 2 and ours == theirs[::-1]
    is_number = (ours + theirs).isdigit()
    return not is_number and (is_swap or max(len(ours), len(theirs)) == 1)
