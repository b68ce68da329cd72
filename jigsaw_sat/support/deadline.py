"""The one time limit.

Work runs inside `with Deadline(seconds):`, and every long loop calls `check_time()`, which raises
Undecided once the time is up. The deadline in force is kept in a context variable, so that it
need not be passed from function to function. A deadline made inside another never ends later.
"""

import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from typing import Self, TypeVar

from jigsaw_sat.errors import Undecided
from jigsaw_sat.support import tuning
from jigsaw_sat.support.text import listed

T = TypeVar("T")

_in_force: "ContextVar[Deadline | None]" = ContextVar("deadline", default=None)


class TimeUp(Undecided):
    """The deadline has passed."""


class Deadline:
    def __init__(
        self,
        seconds: float | None,
        tick: Callable[[], None] | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        """The clock starts now, and `stop` ends it early. `tick` is called at each passed check."""
        outer = _in_force.get()
        self.began = time.monotonic()
        self.ends: float = min(
            outer.ends if outer else math.inf, math.inf if seconds is None else self.began + seconds
        )
        self._tick: Callable[[], None] | None = tick or (outer._tick if outer else None)
        self._stops: list[threading.Event] = [*(outer._stops if outer else ())]
        self._stops += [stop] if stop else []
        # What is at work, for the message.
        self.running: tuple[str, ...] = ()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.began

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.ends - time.monotonic())

    @property
    def may_end(self) -> bool:
        return self.ends < math.inf or bool(self._stops)

    def end_within(self, seconds: float) -> None:
        """Bring the end forward to so many seconds from now, if it is later than that."""
        self.ends = min(self.ends, time.monotonic() + seconds)

    def check(self) -> None:
        if self._stops and any(stop.is_set() for stop in self._stops):
            self.end_within(0)
            raise TimeUp("the search was stopped")
        if time.monotonic() >= self.ends:
            who = f", with {listed(self.running)} still running" if self.running else ""
            raise TimeUp(f"the time limit was reached{who}")
        if self._tick:
            self._tick()

    def __enter__(self) -> Self:
        self._token = _in_force.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _in_force.reset(self._token)

    def over(self, steps: Generator[T, None, None]) -> Generator[T, None, None]:
        """The generator, with this deadline in force only while it runs: not for its caller."""
        with closing(steps):
            while True:
                with self:
                    self.check()
                    step = list(islice(steps, 1))
                if not step:
                    return
                yield step[0]

    @contextmanager
    def backstop(self) -> Iterator[None]:
        """Check the time from an alarm too, for what has no loop of ours: a stalled pipe, say.

        It takes over a signal, so it is for the command line and not for the library.
        """
        on_main_thread = threading.current_thread() is threading.main_thread()
        if sys.platform == "win32" or not on_main_thread or self.seconds_left > 1e8:
            yield
            return
        before = signal.signal(signal.SIGALRM, lambda *_: check_time())
        signal.setitimer(signal.ITIMER_REAL, self.seconds_left + tuning.BACKSTOP_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, before)


def check_time() -> None:
    """Raise Undecided if the deadline in force has passed."""
    if deadline := _in_force.get():
        deadline.check()


@contextmanager
def unlimited() -> Iterator[None]:
    """Lift the deadline, for a short step that must not be left half done."""
    token = _in_force.set(None)
    try:
        yield
    finally:
        _in_force.reset(token)


def polling(poll: Callable[[], None], steps: Generator[T, None, None]) -> Iterator[T]:
    """The generator, with each of its checks of the time calling a backend's `poll` too."""
    outside = copy_context()  # `poll` checks the time itself
    return Deadline(None, lambda: outside.run(poll)).over(steps)


def batches(items: Iterable[T], size: int = 2048) -> Iterator[list[T]]:
    """The items in lists of this size, with a check of the time before each."""
    source = iter(items)
    while batch := list(islice(source, size)):
        check_time()
        yield batch


def timed(items: Iterable[T], every: int = 2048) -> Iterator[T]:
    """The items, with a check of the time before each batch of so many."""
    return chain.from_iterable(batches(items, every))


def no_limit() -> None:
    """The `poll` of a backend that nothing stops."""
