"""Removing temporary files when this process is killed, and so can't do it itself."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress


@contextmanager
def removed_if_killed(path: str) -> Iterator[list[int]]:
    """Have a shell remove a file or folder if this process dies inside the block.

    The shell waits for a pipe to close. The context's value is a list that holds the pipe's
    descriptor, or is empty on Windows. Pass it to a child process that uses the path, so that the
    shell waits for the child to end too.
    """
    if sys.platform == "win32":
        yield []
        return
    with ExitStack() as stack:
        waiting, holding = os.pipe()
        stack.callback(os.close, waiting)
        stack.callback(os.close, holding)
        with suppress(OSError):  # with no shell, the work still goes on
            shell = subprocess.Popen(
                ["/bin/sh", "-c", 'read _; rm -rf -- "$0"', path],
                stdin=waiting,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            stack.callback(shell.wait)
            stack.callback(shell.kill)
        yield [holding]
