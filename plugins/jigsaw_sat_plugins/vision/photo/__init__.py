"""Shuffled photographs. Nothing heavy is imported until one of its commands runs."""

from typing import TYPE_CHECKING

from jigsaw_sat.plugin import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def jigsaw_sat_commands() -> "list[click.Command]":
    from jigsaw_sat_plugins.vision.photo.commands import photo

    return [photo]
