"""The stated limits, and what this process may use of the machine."""

import os
import sys
import time
from collections.abc import Callable

from jigsaw_sat.errors import TooLarge, Undecided

MAX_FILE_BYTES = 256 * 2**20
MAX_PIECES = 4_000_000
MAX_PIECE_SIZE = 1_000
MAX_PICTURE_CHARACTERS = 50_000_000
MAX_JSON_DEPTH = 16
MAX_CLAUSES = 100_000_000

TIME_IS_UP = "the time limit was reached"


def require_at_most(amount: int, limit: int, what: str, line: int | None = None) -> None:
    if amount > limit:
        raise TooLarge(f"{what} is {amount:,}, and the limit is {limit:,}", line)


def no_limit() -> None:
    """The poll of work that nothing stops."""


def countdown(seconds: float | None) -> Callable[[], None]:
    """A function that raises Undecided once so many seconds have passed."""
    began = time.monotonic()

    def poll() -> None:
        if seconds is not None and time.monotonic() - began >= seconds:
            raise Undecided(TIME_IS_UP)

    return poll


def usable_cores() -> int:
    """The cores that affinity and a container's quota leave to this process."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    quota = _cgroup_numbers("cpu.max")
    if len(quota) == 2:
        cores = min(cores, -(-quota[0] // quota[1]))
    return max(1, cores)


def usable_memory() -> int:
    """Bytes: the least of physical memory, a container's limit and `ulimit -v`."""
    if sys.platform == "win32":
        return 8 * 2**30
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    limits += _cgroup_numbers("memory.max")
    limits += [resource.getrlimit(which)[0] for which in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min(limit for limit in limits if limit > 0)


def peak_memory() -> int | None:
    """The most bytes that this process has had resident."""
    if sys.platform == "linux":
        # getrusage would report the parent's peak, which survives exec.
        with open("/proc/self/status", "rb") as status:
            peaks = (int(line.split()[1]) * 1024 for line in status if line.startswith(b"VmHWM"))
            return next(peaks, None)
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return None


def _cgroup_numbers(name: str) -> list[int]:
    try:
        with open(f"/sys/fs/cgroup/{name}", "rb") as file:
            return [int(word) for word in file.read().split()]
    except (OSError, ValueError):  # no cgroup, or "max"
        return []
