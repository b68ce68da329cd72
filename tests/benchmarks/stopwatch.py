"""Runs a command, and prints its exit code, seconds and peak bytes to stderr.

A child's peak memory starts from its parent's, so the parent has to be as small as this one.
"""

import os
import sys
import time

quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
began = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - began
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(os.waitstatus_to_exitcode(status), seconds, peak, file=sys.stderr)
