"""What a full count would cost and find, from a few seconds of sampling."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Unpack

from jigsaw_sat.backend import Run, Sample
from jigsaw_sat.errors import Impossible, Undecided
from jigsaw_sat.problem import Problem
from jigsaw_sat.puzzle import Puzzle
from jigsaw_sat.search.inquiry import require_unsplit
from jigsaw_sat.search.session import Options, Session

_FEWEST_SAMPLES = 4
# The speed is measured briefly, and at the start of the search.
_SPEED_ERROR = 1.5


class Range(NamedTuple):
    """An estimate, and the bounds of about 95% confidence."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    placements: Range
    seconds: Range  # on one core
    solutions: Range
    backend: str


def estimate(puzzle: Puzzle, *, seconds: float = 3.0, **options: Unpack[Options]) -> Estimate:
    """Sample the search tree for about `seconds`. Raises Undecided if time runs out too soon."""
    session = Session(**options)
    require_unsplit(session, "an estimate")
    session.keep_backends_that("estimate", "estimate a search")
    backend = session.backends[0]
    problem = Problem(puzzle, session.poll)
    try:
        instance = session.reduce(problem, problem.symmetry)
    except Impossible:
        return Estimate(Range(0, 0, 0), Range(0, 0, 0), Range(0, 0, 0), backend.name)
    session.running = (backend.name,)
    until = time.monotonic() + seconds
    samples: list[Sample] = []
    try:
        for sample in backend.estimate(instance, Run(session.poll, session.stats)):
            samples.append(sample)
            is_exact = not sample.resolution
            if len(samples) >= _FEWEST_SAMPLES and (is_exact or time.monotonic() > until):
                break
    except Undecided:
        if len(samples) < _FEWEST_SAMPLES:
            raise

    placements, took, boards, resolution = (_mean(column) for column in zip(*samples, strict=True))
    if not boards.value:  # by the rule of three
        boards = Range(0, 0, 3 * resolution.value / len(samples))
    if not problem.symmetry.is_free:  # one solution may have been sampled as several boards
        boards = boards._replace(low=boards.low / len(problem.symmetry.moves))
    took = Range(took.value, took.low / _SPEED_ERROR, took.high * _SPEED_ERROR)
    return Estimate(placements, took, boards, backend.name)


def _mean(values: Sequence[float]) -> Range:
    """The bounds are a factor either way, as rare large samples skew these means."""
    mean = sum(values) / len(values)
    if not 0 < mean < math.inf:
        return Range(mean, mean, mean)
    variance = sum((value / mean - 1) ** 2 for value in values) / (len(values) - 1)
    students_t = 2 + 4 / (len(values) - 1)
    factor = math.exp(students_t * math.sqrt(variance / len(values)))
    return Range(mean, mean / factor, mean * factor)
