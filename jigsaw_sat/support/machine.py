"""This process's resources: its cores, its memory and its garbage collector."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from jigsaw_sat.support.tuning import LONG_VECTOR


@cache
def usable_cores() -> int:
    """Return how many cores this process may use, given its affinity and any container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def usable_memory() -> int:
    """Return the bytes of memory that this process may use.

    That is the least of the physical memory, a container's limit, `ulimit -v` and `ulimit -d`.
    """
    if sys.platform == "win32":
        import psutil

        return psutil.virtual_memory().total
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *cgroup_memory_limits()]
    limits += [resource.getrlimit(which)[0] for which in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min(limit for limit in limits if limit > 0)


def cgroup_memory_limits(root: str = "/") -> Iterator[int]:
    """Yield the memory limits, in bytes, of this process's cgroup and of each group above it.

    Both cgroup v1 and v2 are read. `root` is the folder that holds `proc` and `sys`.
    """
    from pathlib import Path

    with suppress(OSError):
        for line in Path(root, "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            mount, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
            for folder in Path(group.lstrip("/"), name).parents:
                with suppress(OSError, ValueError):  # no such group in a container, or "max"
                    yield int(Path(root, "sys/fs/cgroup", mount, folder, name).read_text())


def peak_memory() -> int | None:
    """Return this process's peak resident memory in bytes, or None if the system doesn't tell."""
    if sys.platform == "linux":
        # getrusage would report the parent's peak, which survives exec.
        with open("/proc/self/status", "rb") as status:
            peaks = (int(line.split()[1]) * 1024 for line in status if line.startswith(b"VmHWM"))
            return next(peaks, None)
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return None


@contextmanager
def collector_paused(objects: int) -> Iterator[None]:
    """Pause Python's cyclic garbage collector, in a block that makes so many lasting objects.

    It would scan a million new pieces again and again, and double the time. For a few, it runs on.
    """
    if objects < LONG_VECTOR or not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # this moves them to the oldest generation, with no scan
            gc.freeze()
            gc.unfreeze()
        gc.enable()
