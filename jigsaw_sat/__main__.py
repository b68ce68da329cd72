"""The entry point of `jigsaw-sat` and `python -m jigsaw_sat`."""

import gc
import os
import signal
import sys
from contextlib import suppress
from typing import Any


class _BestEffortStream:
    """A wrapper for stderr that ignores errors in writing.

    A broken stderr must not cost the user the answer on stdout.
    """

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()


def main() -> None:
    """Set up the process's signals, streams and garbage collector, and run the command line."""
    # A large puzzle is millions of objects and no cycles: frequent collections only rescan them.
    gc.set_threshold(500_000, 20, 100)
    # These end us as Ctrl-C does, so that workers and their temporary files are cleared away.
    for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, signal.default_int_handler)
    # Python gives None for a closed stream. Its stand-in fails when written to, as it should.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = _BestEffortStream(sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w"))
    try:
        from jigsaw_sat.cli.main import cli

        cli(prog_name="jigsaw-sat")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # spares the collection at exit


if __name__ == "__main__":
    main()
