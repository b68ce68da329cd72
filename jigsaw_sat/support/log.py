"""The library's log. It is silent unless the caller, or `-v`, gives it a handler."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("jigsaw_sat")


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Log how long the block took, under this name, even if it raises."""
    began = time.monotonic()
    try:
        yield
    finally:
        log.info("%s: %.3f s", name, time.monotonic() - began)
