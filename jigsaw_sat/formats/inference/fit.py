"""Inferring which labels fit each other: equal ones, opposite ones, or two halves of one thing."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.inference.halves import Halves, apparent_halves, halves_pairs
from jigsaw_sat.model.fits import EqualFit, Fit, OppositeFit, PairFit
from jigsaw_sat.model.pieces import Piece
from jigsaw_sat.model.rules import BY_CASE, Rules
from jigsaw_sat.model.source import Guess
from jigsaw_sat.support.text import listed, quoted
from jigsaw_sat.support.wording import option

_AS_EQUAL = Guess("The labels were taken as halves", Rules(fit="equal"))


class GuessedFit(NamedTuple):
    """An inferred Fit, with the assumptions to report and the guesses to revisit if it fails."""

    fit: Fit
    assumptions: Sequence[str] = ()
    guesses: Sequence[Guess] = ()
    # The halves that were taken, if the labels' numbers suit equal labels just as well.
    doubted: Halves | None = None


def stated_fit(pieces: Sequence[Piece], rules: Rules) -> Fit:
    """Return the Fit that the rules state by `halves`, `pairs` or `fit`. The default is equal."""
    if sum(map(bool, (rules.pairs, rules.fit, rules.halves))) > 1:
        three = listed(map(option, ("fit", "halves", "pairs")))
        raise InvalidPuzzle(f"{three} each say all that fits: give one of them")
    if rules.halves:
        labels = dict.fromkeys(label for piece in pieces for label in piece.edges)
        return PairFit(halves_pairs(labels, rules.halves))
    if rules.pairs:
        return PairFit(rules.pairs)
    return OppositeFit(pieces) if rules.fit == "opposite" else EqualFit()


def surplus(label: str, counts: Counter[str], fit: Fit) -> int:
    """Return how many more edges have this label than have its mates, which may be negative.

    For a label that fits itself, return 1 if its count is odd, and else 0.
    """
    mates = fit.mates(label)
    if label in mates:
        return counts[label] % 2
    return counts[label] - sum(counts[str(mate)] for mate in mates)


def guessed_fit(
    pieces: Sequence[Piece],
    inner: Counter[str],
    rules: Rules,
    faults: Callable[[Fit], int],
    is_framed: bool,
) -> GuessedFit:
    """Return the fit that the rules state, or else the likeliest one for the pieces' labels.

    `inner` counts the labels other than the frame. `faults` scores a fit: lower is better, and 0
    means that the labels' counts allow it.
    """
    if rules.pairs or rules.halves or rules.fit == "equal":
        return GuessedFit(stated_fit(pieces, rules))
    readings = apparent_halves(inner)
    if rules.fit == "opposite" or _has_signs(inner):
        readings = _beyond_opposite(inner, readings)
        if not readings:
            unsaid = [] if rules.fit else ["fit opposite"]
            return GuessedFit(OppositeFit(pieces), unsaid, [] if rules.fit else [_AS_EQUAL])
    fits = {it: stated_fit(pieces, Rules(halves=it.rule)) for it in readings}
    scores = {it: faults(fit) for it, fit in fits.items()}
    as_equal = faults(EqualFit()) if readings else 0
    chosen = _chosen(scores, as_equal, is_framed, may_be_equal=not rules.fit)
    guesses = [
        Guess(f"{listed(map(quoted, it.example))} were not taken as halves", Rules(halves=it.rule))
        for it in readings
        if it != chosen
    ]
    if chosen is None:
        return GuessedFit(EqualFit(), ["fit equal"], guesses)
    one, other = map(quoted, chosen.example)
    assumed = f"halves {chosen.rule} (so {one} fits {other})"
    is_doubted = chosen.may_be_words and not rules.fit and as_equal == scores[chosen]
    return GuessedFit(
        fits[chosen], [assumed], [_AS_EQUAL, *guesses], chosen if is_doubted else None
    )


def _has_signs(labels: Collection[str]) -> bool:
    """Return whether any label is written as `-3`, as `A-` beside `A+`, or as `bee/head`."""
    signed_behind = {label[:-1] for label in labels if label.endswith("-") and label.strip("-")}
    return any(
        (label.startswith("-") and label.strip("-"))
        or "/" in label.strip("/")
        or label.removesuffix("+") in signed_behind
        for label in labels
    )


def _beyond_opposite(labels: Collection[str], readings: list[Halves]) -> list[Halves]:
    """Return the likely readings as halves that `fit opposite` would get wrong.

    That fit knows `bee/head`, but not `head/bee`.
    """
    likely = [it for it in readings if it.is_likely]
    if not _has_signs(labels):
        return likely
    is_behind = any(not it.in_front for it in likely)
    in_front = (it for it in likely if it.in_front and "/" in it.example[0])
    return [it for it in in_front if it.is_familiar or not is_behind]


def _chosen(
    scores: dict[Halves, int], as_equal: int, is_framed: bool, may_be_equal: bool
) -> Halves | None:
    """Return the reading as halves with the fewest faults, or None if equal labels do better.

    `scores` has the faults of each reading, and `as_equal` those of equal labels. Raise
    InvalidPuzzle for a tie that nothing settles.
    """
    # A reading that only some names bear out counts only if it is the one way to pair the edges.
    scores = {it: n for it, n in scores.items() if it.is_likely or n == 0 < as_equal}
    fewest = min(scores.values(), default=0)
    best = [it for it, score in scores.items() if score == fewest]
    best = [it for it in best if it.is_familiar] or best
    if not best or (may_be_equal and as_equal < fewest):
        return None
    is_tied = may_be_equal and as_equal == fewest and not best[0].is_familiar
    if is_tied and is_framed and [it.rule for it in best] == [BY_CASE]:
        return None  # `a` to `z`, and then `A` to `Z`
    # A search tells the readings of words apart, so those are no error yet.
    is_unclear = is_tied and (is_framed or best[0].is_numbering) and not best[0].may_be_words
    if len(best) > 1 or is_unclear:
        raise several_readings(best, is_tied)
    return best[0]


def several_readings(readings: Sequence[Halves], may_be_equal: bool) -> InvalidPuzzle:
    """Return the error for labels that can be read in several ways, with the option for each."""
    choices = [option("halves", it.rule) for it in readings]
    choices += [option("fit", "equal")] * may_be_equal
    return InvalidPuzzle(
        f"labels such as {listed(map(quoted, readings[0].example))} can be read in more than one "
        f"way: say what fits with {' or '.join(choices)}"
    )
