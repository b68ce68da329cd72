"""What a plugin's commands may import, so that they behave as ours do.

It imports click, so import it inside the hook `jigsaw_sat_commands`, or in a module that the hook
imports.
"""

from jigsaw_sat.cli.best_so_far import keeping_best
from jigsaw_sat.cli.options import (
    json_option,
    searching,
    seed_option,
    timeout_option,
    verbose_option,
)
from jigsaw_sat.cli.output import note, show, show_json, wants_json
from jigsaw_sat.cli.progress import show_stage

__all__ = [
    "json_option",
    "keeping_best",
    "note",
    "searching",
    "seed_option",
    "show",
    "show_json",
    "show_stage",
    "timeout_option",
    "verbose_option",
    "wants_json",
]
