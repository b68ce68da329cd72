"""Estimating what a full count would cost and find, from a few seconds of sampling."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Unpack

from jigsaw_sat.compiler.arrangements import Arrangements
from jigsaw_sat.compiler.burnside import solutions_among
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.symmetry import SeenSolutions
from jigsaw_sat.errors import Impossible, InvalidPuzzle, Undecided
from jigsaw_sat.extension.backend import Backend, Run, Sample
from jigsaw_sat.formats.inference.mistakes import with_hint
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.questions.count import Counting, suits_burnside
from jigsaw_sat.questions.enumeration import EXHAUSTED
from jigsaw_sat.questions.preparation import reduced
from jigsaw_sat.running.job import guarded
from jigsaw_sat.running.session import start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.running.task import checked_boards
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import Deadline, TimeUp, check_time


class Range(NamedTuple):
    """An estimated value, with the bounds of its confidence interval of about 95%."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """The estimated work, time and number of solutions of a full count."""

    placements: Range
    seconds: Range  # on one core
    solutions: Range
    backend: str
    reason: str | None = None  # if it is certain that there is no solution: why


def estimate(puzzle: Puzzle, *, seconds: float = 3.0, **options: Unpack[Options]) -> Estimate:
    """Estimate the work, time and solutions of a full count, by sampling for about `seconds`.

    Raise Undecided if the time limit comes before there are enough samples.
    """
    session = start_session(**options)
    session.settings.require_unsplit("an estimate")
    session = session.able_to("estimate", "estimate a search")
    samples: list[Sample] = []
    with session.deadline as deadline:
        compiled = CompiledPuzzle(puzzle)
        try:
            session = session._replace(lineup=session.lineup.taking(compiled.whole))
        except InvalidPuzzle as error:
            raise InvalidPuzzle(f"there can be no estimate, since {error}") from None
        backend = session.lineup.backends[0]
        symmetry, arrangements = compiled.symmetry, Arrangements(compiled.catalogue)
        unbroken = suits_burnside(session, symmetry, arrangements)
        broken = symmetry.ignored() if unbroken else symmetry
        try:
            instance = reduced(session, compiled, broken)
        except Impossible as error:
            nothing, why = Range(0, 0, 0), with_hint(error.reason, puzzle)
            return Estimate(nothing, nothing, nothing, backend.name, why)
        session.meter.set_running(backend.name)
        each = _seconds_to_list(Counting(instance, broken, arrangements), backend)
        until = deadline.elapsed + seconds
        try:
            with guarded(backend, check_time) as poll:
                for sample in backend.estimate(instance, Run(poll, session.meter.stats)):
                    listing = each and each * sample.boards
                    samples.append(sample._replace(seconds=sample.seconds + listing))
                    is_exact = not sample.resolution
                    is_enough = len(samples) >= tuning.FEWEST_SAMPLES
                    if is_enough and (is_exact or deadline.elapsed > until):
                        break
        except Undecided:
            if len(samples) < tuning.FEWEST_SAMPLES:
                raise
        is_exhausted = not any(sample.boards or sample.resolution for sample in samples)
        reason = with_hint(EXHAUSTED, puzzle) if is_exhausted else None
        placements, took, boards, resolution = map(_mean, zip(*samples, strict=True))
        if unbroken:
            # Where only a sample is known, the few boards that are their own turn are left out.
            total, boards = boards.value, Range(*(it / len(symmetry.moves) for it in boards))
            if not resolution.value:
                boards = boards._replace(high=total)
                with suppress(TimeUp), Deadline(seconds):
                    boards = Range(*[float(solutions_among(int(total), instance, symmetry))] * 3)

    if not boards.value:  # by the rule of three
        boards = Range(0, 0, 3 * resolution.value / len(samples))
    if not broken.is_free:  # one solution may have been sampled as several boards
        boards = boards._replace(low=boards.low / len(symmetry.moves))
    took = Range(took.value, took.low / tuning.SPEED_ERROR, took.high * tuning.SPEED_ERROR)
    return Estimate(placements, took, boards, backend.name, reason)


def _seconds_to_list(task: Counting, backend: Backend) -> float:
    """Return the time that the count would take for each board, besides the search for it.

    Unless it need not list them, that is measured by a short trial.
    """
    if task.is_uniform and backend.abilities.count:
        return 0
    listed, seen = 0, SeenSolutions(task.symmetry, 0)
    trial = Deadline(tuning.LISTING_TRIAL_SECONDS)
    with suppress(Undecided), trial, guarded(backend, check_time) as poll:
        for board in checked_boards(backend, task.instance, Run(poll)):
            task.add_listed(board, seen)
            listed += 1
    return trial.elapsed / listed if listed >= tuning.FEWEST_TIMED_BOARDS else 0


def _mean(values: Sequence[float]) -> Range:
    """Return the mean of the samples, with a confidence interval of about 95%.

    The bounds are the mean divided and multiplied by one factor, since rare large samples skew
    these means.
    """
    mean = sum(values) / len(values)
    if not 0 < mean < math.inf:
        return Range(mean, mean, mean)
    variance = sum((value / mean - 1) ** 2 for value in values) / (len(values) - 1)
    students_t = 2 + 4 / (len(values) - 1)
    factor = math.exp(students_t * math.sqrt(variance / len(values)))
    return Range(mean, mean / factor, mean * factor)
