"""The time limit that all work shares, and helpers that check it inside loops.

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
    """Raised when the deadline has passed, or a stop event has been set."""


class Deadline:
    """A time limit, which `check_time()` enforces inside a `with` block of this object."""

    def __init__(
        self,
        seconds: float | None,
        tick: Callable[[], None] | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        """Start the clock for a limit of `seconds`, or for no limit of its own if that is None.

        Setting `stop` ends it early. `tick` is called at each check that passes. The deadline now
        in force passes on its end, its stop events and, if none is given here, its `tick`.
        """
        outer = _in_force.get()
        self.began = time.monotonic()
        self.ends: float = min(
            outer.ends if outer else math.inf, math.inf if seconds is None else self.began + seconds
        )
        self._tick: Callable[[], None] | None = tick or (outer._tick if outer else None)
        self._stops: list[threading.Event] = [*(outer._stops if outer else ())]
        self._stops += [stop] if stop else []
        # The names of the backends at work, for the message of TimeUp.
        self.running: tuple[str, ...] = ()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.began

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.ends - time.monotonic())

    @property
    def may_end(self) -> bool:
        """Whether there is a time limit or a stop event, so that a check could ever raise."""
        return self.ends < math.inf or bool(self._stops)

    def end_within(self, seconds: float) -> None:
        """Bring the deadline forward to `seconds` from now, unless it is already earlier."""
        self.ends = min(self.ends, time.monotonic() + seconds)

    def check(self) -> None:
        """Raise TimeUp if the time is up or a stop event is set. Otherwise call `tick`."""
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
        """Yield the items of `steps`, with this deadline in force while each is computed.

        The deadline is not in force for the caller's own code between items.
        """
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
        """Inside the block, have SIGALRM check the time once, shortly after the deadline.

        This interrupts code that has no loop of ours, such as a read from a stalled pipe. It takes
        over a signal, so it is for the command line and not for the library.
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
    """Lift the deadline inside the block, for a short step that must not be left half done."""
    token = _in_force.set(None)
    try:
        yield
    finally:
        _in_force.reset(token)


def polling(poll: Callable[[], None], steps: Generator[T, None, None]) -> Iterator[T]:
    """Yield the items of `steps`, making each `check_time()` inside it also call `poll`."""
    outside = copy_context()  # `poll` checks the time itself
    return Deadline(None, lambda: outside.run(poll)).over(steps)


def batches(items: Iterable[T], size: int = 2048) -> Iterator[list[T]]:
    """Yield the items in lists of up to `size`, checking the deadline before each list."""
    source = iter(items)
    while batch := list(islice(source, size)):
        check_time()
        yield batch


def timed(items: Iterable[T], every: int = 2048) -> Iterator[T]:
    """Iterate over the items, checking the deadline once for each batch of `every` items."""
    return chain.from_iterable(batches(items, every))


def no_limit() -> None:
    """Do nothing. This is the `poll` callback for a search that is never to be stopped."""
