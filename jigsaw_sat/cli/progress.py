"""The live progress line that long work shows on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from jigsaw_sat.running.progress import Progress
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.text import duration, plural, printable

_QUIET_SECONDS = 0.5  # shorter work shows no line
_LINE = "jigsaw_sat.line"


def show_stage(words: str) -> None:
    """Show `words` on the progress line as the present stage. Raise Undecided if time is up."""
    check_time()
    if line := click.get_current_context().meta.get(_LINE):
        line.draw(Progress(0, (words,), 0, None, None))


def show_score(score: str) -> None:
    """Set the score that the progress line shows from now on."""
    if line := click.get_current_context().meta.get(_LINE):
        line.score = score


@contextmanager
def live_progress(wanted: bool = True) -> Iterator[Callable[[Progress], None] | None]:
    """Give the block a function that draws a Progress on the live line on stderr.

    The block gets None if the line is not `wanted`, or stderr is no terminal.
    """
    if not (wanted and sys.stderr and sys.stderr.isatty()):
        yield None
        return
    meta = click.get_current_context().meta
    with ExitStack() as stack:
        line = meta[_LINE] = _Line(stack)
        stack.callback(meta.pop, _LINE)
        yield line.draw


class _Line:
    """The progress line, which appears only once the work has taken half a second."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._began = stack, time.monotonic()
        self._status: Any = None
        self.score = ""

    def draw(self, progress: Progress) -> None:
        if (elapsed := time.monotonic() - self._began) < _QUIET_SECONDS:
            return
        from rich.console import Console
        from rich.text import Text

        parts = [duration(elapsed), ", ".join(progress.running) or "preparing", self.score]
        if progress.solutions:
            parts.append(f"{plural(progress.solutions, 'solution')} so far")
        if progress.share is not None:
            parts.append(f"{progress.share:.1%} done")
        if progress.remaining is not None:
            parts.append(f"about {duration(progress.remaining)} left")
        text = Text(printable(" | ".join(filter(None, parts))), no_wrap=True, overflow="ellipsis")
        if self._status is None:
            self._status = self._stack.enter_context(Console(stderr=True).status(text))
        self._status.update(text)
