"""`jigsaw-sat` and `python -m jigsaw_sat`."""

import gc
import signal
import sys


def main() -> None:
    # A large puzzle is millions of objects and no cycles: frequent collections only rescan them.
    gc.set_threshold(500_000, 20, 100)
    # So that workers and their temporary files are cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from jigsaw_sat.cli.main import cli

        cli(prog_name="jigsaw-sat")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # spares the collection at exit


if __name__ == "__main__":
    main()
