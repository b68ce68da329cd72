"""The live line that long work shows on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from jigsaw_sat.running.progress import Progress
from jigsaw_sat.support.text import duration, plural, printable

_QUIET_SECONDS = 0.5
_SCORE = "jigsaw_sat.score"


def show_score(score: str) -> None:
    """From now on the live line has this in it."""
    click.get_current_context().meta[_SCORE] = score


@contextmanager
def live_progress(wanted: bool = True) -> Iterator[Callable[[Progress], None] | None]:
    """A function that draws, or None if there is no terminal. Short work draws nothing."""
    if not (wanted and sys.stderr and sys.stderr.isatty()):
        yield None
        return
    began = time.monotonic()
    line: Any = None

    def draw(progress: Progress) -> None:
        nonlocal line
        elapsed = time.monotonic() - began
        if elapsed < _QUIET_SECONDS:
            return
        from rich.console import Console
        from rich.text import Text

        text = Text(printable(_describe(progress, elapsed)), no_wrap=True, overflow="ellipsis")
        if line is None:
            line = stack.enter_context(Console(stderr=True).status(text))
        line.update(text)

    with ExitStack() as stack:
        yield draw


def _describe(progress: Progress, elapsed: float) -> str:
    parts = [duration(elapsed), ", ".join(progress.running) or "preparing"]
    if score := click.get_current_context().meta.get(_SCORE):
        parts.append(score)
    if progress.solutions:
        parts.append(f"{plural(progress.solutions, 'solution')} so far")
    if progress.share is not None:
        parts.append(f"{progress.share:.1%} done")
    if progress.remaining is not None:
        parts.append(f"about {duration(progress.remaining)} left")
    return " | ".join(parts)
