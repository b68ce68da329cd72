"""All that a plugin may import, besides the names of `jigsaw_sat` itself."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Unpack

from jigsaw_sat.cnf.encoding import CnfEncoding
from jigsaw_sat.cnf.relaxed import Relaxed
from jigsaw_sat.cnf.seams import Seams
from jigsaw_sat.cnf.selection import encode, encoding_memory
from jigsaw_sat.cnf.solver_output import SolverAnswer, read_solver_output
from jigsaw_sat.compiler.instance import CLAUSES, SEAM_COSTS, STOCK_BOUNDS, Board, Instance
from jigsaw_sat.extension.backend import Abilities, Backend, Run, Sample, Stats
from jigsaw_sat.extension.hookspecs import Format, hookimpl
from jigsaw_sat.extension.registry import plugin_manager
from jigsaw_sat.model.costs import CostFit, ExtraEvidence
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import Rules
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.running.session import start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.support.deadline import polling
from jigsaw_sat.support.files import protect, whole_file
from jigsaw_sat.support.limits import MAX_COST_PIECES
from jigsaw_sat.support.text_input import read_lines

__all__ = [
    "CLAUSES",
    "MAX_COST_PIECES",
    "SEAM_COSTS",
    "STOCK_BOUNDS",
    "Abilities",
    "Backend",
    "Board",
    "CnfEncoding",
    "ExtraEvidence",
    "Format",
    "Instance",
    "Relaxed",
    "Rules",
    "Run",
    "Sample",
    "Seams",
    "SolverAnswer",
    "Stats",
    "assembled_boards",
    "assembled_solutions",
    "encode",
    "encoding_memory",
    "hookimpl",
    "plugin_manager",
    "protect",
    "read_lines",
    "read_solver_output",
    "whole_file",
    "with_evidence",
]


def assembled_boards(instance: Instance, run: Run) -> Iterator[Board]:
    """Yield the assembler's boards for an instance with costs, each cheaper than the last."""
    from jigsaw_sat.assembling.costed import cheaper_boards

    return polling(run.poll, cheaper_boards(instance, run.start, run.seed))


def with_evidence(puzzle: Puzzle, extra: ExtraEvidence) -> Puzzle:
    """Return a puzzle with costs, of which the assembler knows this too."""
    assert isinstance(puzzle.fit, CostFit)
    (fit := copy(puzzle.fit)).extra = extra
    return replace(puzzle, fit=fit)


def assembled_solutions(puzzle: Puzzle, **options: Unpack[Options]) -> Iterator[Solution]:
    """Yield the assembler's ever cheaper solutions of a puzzle with costs.

    The puzzle must have no frame and no pins.
    """
    from jigsaw_sat.assembling.costed import cheaper_solutions

    session = start_session(**options)
    return session.deadline.over(cheaper_solutions(puzzle, session.settings.seed))
