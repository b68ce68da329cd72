"""Choosing how to run a task: a pure function from what is known to what to do next.

No one method wins on every puzzle, so `auto` is a portfolio. The backend of highest priority, the
leader, first gets a short trial on its own, which is all that most puzzles need. Meanwhile it
forecasts its whole search. A search that is within reach is then split over the cores. Any other
is raced against the next backends, in the hope that another method does better. One that is within
reach but long gets a short race first.

The driver asks `decide` at the start, and again whenever a backend reports.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from jigsaw_sat.support import tuning

# The modes. Each is the name of a module in this package.
ALONE, RACE, SPLIT, ROUNDS = "alone", "race", "split", "rounds"


@dataclass(kw_only=True)
class Situation:
    """All that the strategy knows: the user's choices, the task, and the search so far."""

    # What the user chose.
    backends: int  # how many are left, the leader among them
    auto: bool = True
    must_split: bool = False  # there is a checkpoint or a cluster
    jobs_given: bool = False
    # Counting the cores costs as much as an easy puzzle, so it is done only where it matters.
    cores: Callable[[], int]

    # The task.
    divisible: bool = True
    exhaustive: bool = False
    anytime: bool = False
    tiles: int = 0

    # How it has gone so far.
    mode: str | None = None
    elapsed: float = 0.0
    has_winner: bool = False  # the task says that a backend should go on alone
    forecast: float | None = None  # the leader's: seconds for the whole search on one core
    indivisible: bool = False  # the leader says that a split would waste more than it gains
    rival_ahead: bool = False


class Decision(NamedTuple):
    """A mode to run in, the number of backends that take part, and the reason for the log."""

    mode: str
    backends: int  # how many take part, in order of priority
    reason: str


def decide(now: Situation) -> Decision | None:
    """Return the mode and backends to switch to, or None to carry on in the present mode.

    At the start, when there is no mode yet, the result is never None.
    """
    if now.mode is None:
        if now.anytime and now.must_split:
            return Decision(ROUNDS, 1, "each worker of the cluster improves on the best board")
        if now.anytime and now.backends > 1:
            return Decision(RACE, 2 if now.auto else now.backends, "any may find the next board")
        if now.must_split:
            return Decision(SPLIT, 1, "a checkpoint or a cluster needs cubes")
        if now.backends > 1 and not now.auto:
            return Decision(RACE, now.backends, "several backends were asked for")
        return Decision(ALONE, 1, "it leads" if now.backends > 1 else "it is the only backend")
    if now.anytime:
        return None
    if now.mode == ALONE and _trial_is_over(now):
        return _after_trial(now)
    if now.mode == RACE and now.auto and _contest_is_won(now):
        return Decision(SPLIT, 1, "no rival has found more than the leader")
    return None


def _trial_is_over(now: Situation) -> bool:
    """Return whether the leader has run alone for long enough to consider another mode."""
    if now.has_winner or now.indivisible:
        return False
    trial = tuning.TRIAL_SECONDS + tuning.TRIAL_SECONDS_PER_TILE * now.tiles
    if now.forecast is None:
        return now.elapsed > tuning.TRIALS_TO_FORECAST * trial
    within_reach = now.forecast < tuning.WITHIN_REACH_SECONDS
    # On one core, a race would only halve the speed of a count that is within reach.
    is_lone_count = now.exhaustive and within_reach and now.cores() == 1
    if now.forecast < tuning.SHORT_SECONDS or is_lone_count:
        return now.elapsed > trial + tuning.FORECAST_SLACK * now.forecast
    return (now.exhaustive and within_reach) or now.elapsed > trial


def _after_trial(now: Situation) -> Decision | None:
    """Return the split or race that should follow the leader's trial, or None to stay alone."""
    forecast = math.inf if now.forecast is None else now.forecast
    # A SAT solver is no rival in a count, but it may find one board far sooner than the leader.
    is_contested = now.backends > 1 and not now.exhaustive and forecast > tuning.UNCONTESTED_SECONDS
    if _may_split(now) and forecast < tuning.WITHIN_REACH_SECONDS and not is_contested:
        return Decision(SPLIT, 1, f"its forecast of {forecast:.3g} s is within reach")
    if now.backends > 1:
        racers = min(now.backends, max(2, now.cores()))
        return Decision(RACE, racers, f"the trial is over, with a forecast of {forecast:.3g} s")
    # One board in a vast tree is found by luck, not by dividing the tree among a few cores.
    if _may_split(now) and (now.exhaustive or now.forecast is None):
        return Decision(SPLIT, 1, "the trial is over, and there is no rival to race")
    return None


def _contest_is_won(now: Situation) -> bool:
    """Return whether the race has run long enough, with no rival ahead, to split instead."""
    if now.forecast is None or now.forecast == math.inf or now.rival_ahead:
        return False
    if now.exhaustive:
        contest = min(tuning.CONTEST_SHARE * now.forecast, tuning.LONGEST_CONTEST_SECONDS)
        return now.elapsed > contest and _may_split(now)
    within_reach = now.forecast < tuning.WITHIN_REACH_SECONDS and not now.has_winner
    return within_reach and now.elapsed > tuning.FINDING_SHARE * now.forecast and _may_split(now)


def _may_split(now: Situation) -> bool:
    """Return whether the task may be split into cubes over several cores.

    A named backend that looks for one board keeps to one core, unless `jobs` says otherwise.
    """
    return now.divisible and (now.exhaustive or now.auto or now.jobs_given) and now.cores() > 1
