"""Spelling options in messages: `--rows 3` on the command line, and `rows=3` in Python."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_command_line = ContextVar("is_command_line", default=False)


@contextmanager
def on_command_line() -> Iterator[None]:
    """Inside the block, make messages spell options as flags, not as keyword arguments."""
    token = _is_command_line.set(True)
    try:
        yield
    finally:
        _is_command_line.reset(token)


def flag_of(name: str) -> str:
    """Return the command-line flag for a keyword argument: `--edge-order` for `edge_order`.

    `pairs` and `pins` have singular flags, which are given once for each item.
    """
    return "--" + {"pairs": "pair", "pins": "pin"}.get(name, name.replace("_", "-"))


def option(name: str, value: object = None) -> str:
    """Return an option as the user would type it: `--rows 3`, or `rows=3` in Python.

    With no value only the name is shown. On the command line, True gives `--name` and False gives
    `--no-name`.
    """
    if not _is_command_line.get():
        return f"{name}=" if value is None else f"{name}={value!r}"
    if value is False:
        return flag_of(f"no_{name}")
    has_value = value is not None and value is not True
    return f"{flag_of(name)} {shlex.quote(str(value))}" if has_value else flag_of(name)


def options(**values: object) -> str:
    """Return several options as the user would type them, as flags or as keyword arguments."""
    separator = " " if _is_command_line.get() else ", "
    return separator.join(option(name, value) for name, value in values.items())


def question(name: str) -> str:
    """Return how a message names a question such as `best`: as a command, or as a function."""
    return f"`jigsaw-sat {name}`" if _is_command_line.get() else f"`{name}`"
