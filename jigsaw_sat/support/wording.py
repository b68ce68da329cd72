"""Advice in the user's own terms: `--rows 3` on the command line, and `rows=3` in Python."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_command_line = ContextVar("is_command_line", default=False)


@contextmanager
def on_command_line() -> Iterator[None]:
    token = _is_command_line.set(True)
    try:
        yield
    finally:
        _is_command_line.reset(token)


def flag_of(name: str) -> str:
    """The flag for a keyword argument. Those that take a list are given once for each item."""
    return "--" + {"pairs": "pair", "pins": "pin"}.get(name, name.replace("_", "-"))


def option(name: str, value: object = None) -> str:
    """How to give an option, with a value or with none. True and False are for a switch."""
    if not _is_command_line.get():
        return f"{name}=" if value is None else f"{name}={value!r}"
    if value is False:
        return flag_of(f"no_{name}")
    has_value = value is not None and value is not True
    return f"{flag_of(name)} {shlex.quote(str(value))}" if has_value else flag_of(name)


def options(**values: object) -> str:
    """How to give several options at once."""
    separator = " " if _is_command_line.get() else ", "
    return separator.join(option(name, value) for name, value in values.items())


def question(name: str) -> str:
    """How to ask a question, such as `best`."""
    return f"`jigsaw-sat {name}`" if _is_command_line.get() else f"`{name}`"
