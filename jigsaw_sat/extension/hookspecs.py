"""The hooks that a plugin may implement.

A plugin is a module in the entry-point group `jigsaw_sat`.
"""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import pluggy

from jigsaw_sat.extension.backend import Backend
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import Rules

if TYPE_CHECKING:
    import click

    from jigsaw_sat.cnf.encoding import CnfEncoding

PROJECT = "jigsaw_sat"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


class Format(NamedTuple):
    """A puzzle file format: its name, and the functions that recognise and read a file.

    Both are given the file's decoded lines, without their line ends.
    """

    name: str
    recognises: Callable[[Any], bool]
    read: Callable[[Any, Rules], Puzzle]
    # Higher priorities are asked first whether they recognise a file.
    priority: int = 0
    # It is given the file's bytes instead, and is asked before any format of text.
    binary: bool = False


@hookspec
def jigsaw_sat_backends() -> Iterable[Backend]:
    """Return the plugin's backends. Import what is slow only when one is used."""
    raise NotImplementedError


@hookspec
def jigsaw_sat_formats() -> Iterable[Format]:
    """Return the plugin's puzzle formats."""
    raise NotImplementedError


@hookspec
def jigsaw_sat_encodings() -> "Iterable[type[CnfEncoding]]":
    """Return the plugin's CNF encodings: the classes, not instances of them."""
    raise NotImplementedError


@hookspec
def jigsaw_sat_commands() -> "Iterable[click.Command]":
    """Return the plugin's subcommands of `jigsaw-sat`."""
    raise NotImplementedError
