"""The command group: finding a command, and turning its exceptions into messages and exit codes."""

import errno
import os
import sys
import warnings
from functools import cache
from importlib import import_module
from typing import Any

import click

from jigsaw_sat.cli.output import Exit, note, report_no_answer
from jigsaw_sat.errors import Impossible, InvalidPuzzle, JigsawError, JigsawWarning, Undecided
from jigsaw_sat.extension.registry import provided
from jigsaw_sat.support.text import listed
from jigsaw_sat.support.wording import on_command_line
from jigsaw_sat.version import VERSION

# Each command's module, which is imported only when it is used.
_MODULES = {
    "solve": "solve",
    "check": "check",
    "count": "count",
    "best": "best",
    "hint": "hint",
    "verify": "exchange",
    "export": "exchange",
    "decode": "exchange",
    "convert": "exchange",
    "cut": "design",
    "generate": "design",
    "draw": "design",
    "compare": "compare",
    "backends": "compare",
}
_BAD_PATH = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EACCES, errno.EROFS)


def _plugin_commands() -> dict[str, click.Command]:
    return {command.name: command for command in provided("jigsaw_sat_commands", click.Command)}


class _Commands(click.Group):
    """The click group that imports commands on demand, and turns errors into exit codes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys([*_MODULES, *sorted(_plugin_commands())]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return _plugin_commands().get(cmd_name)
        module = import_module(f"jigsaw_sat.cli.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if self.get_command(ctx, args[0]) is None and not ctx.resilient_parsing:
            ctx.fail(
                f"there is no command {args[0]!r}; there are {listed(self.list_commands(ctx), 50)}"
            )
        return super().resolve_command(ctx, args)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        sys.set_int_max_str_digits(0)  # arrangements have factorials in them
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        with warnings.catch_warnings(), on_command_line():
            warnings.simplefilter("always", JigsawWarning)
            note_once = cache(note)  # one command may read a file or start a search many times
            warnings.showwarning = lambda message, *_, **__: note_once(f"warning: {message}")
            try:
                return super().main(*args, **kwargs)
            except OSError as error:  # from --help or --version
                sys.exit(_complain(error))

    def invoke(self, ctx: click.Context) -> None:
        try:
            try:
                super().invoke(ctx)
            except (Impossible, Undecided) as error:
                report_no_answer(error)
            finally:
                sys.stdout.flush()
        except (KeyboardInterrupt, JigsawError, OSError, MemoryError) as error:
            ctx.exit(_complain(error))


def _complain(error: BaseException) -> Exit:
    """Tell the user about the error on stderr, and return the exit code for it.

    A closed pipe gets no message.
    """
    if isinstance(error, KeyboardInterrupt):
        note("interrupted")
        return Exit.INTERRUPTED
    if isinstance(error, MemoryError):
        note("error: out of memory: the puzzle is too large for what this process may use")
        return Exit.BAD_INPUT
    if not isinstance(error, OSError):
        note(f"error: {error}")
        return Exit.BAD_INPUT if isinstance(error, InvalidPuzzle) else Exit.FAULT
    if error.filename is None:
        # What is still buffered would fail again, noisily, as the interpreter exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    closed_on_windows = (sys.platform, error.errno, error.filename) == ("win32", errno.EINVAL, None)
    if isinstance(error, BrokenPipeError) or closed_on_windows:
        return Exit.PIPE_CLOSED
    note(f"error: can't write {error.filename or 'the output'}: {error.strerror or error}")
    return Exit.BAD_INPUT if error.errno in _BAD_PATH else Exit.FAULT


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="jigsaw-sat")
def cli() -> None:
    """Solve, count and design jigsaws and edge-matching puzzles.

    \b
    Example:
      jigsaw-sat solve fixtures/cat.txt

    \b
    Exit codes: 0 done, 1 our fault or a backend's, 2 bad input, 3 impossible,
    4 ambiguous (check), 5 undecided in the time given, 130 interrupted.
    """
