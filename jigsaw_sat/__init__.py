"""Solve, count and design square-piece jigsaws and edge-matching puzzles."""

from typing import TYPE_CHECKING

from jigsaw_sat.lazy import lazy_names
from jigsaw_sat.version import VERSION as __version__

if TYPE_CHECKING:
    from jigsaw_sat.backend import Stats
    from jigsaw_sat.cnf.dimacs import decode, export
    from jigsaw_sat.design.cutting import cut
    from jigsaw_sat.design.generating import generate
    from jigsaw_sat.errors import (
        BackendError,
        Impossible,
        InvalidPuzzle,
        JigsawError,
        JigsawWarning,
        TooLarge,
        Undecided,
        WrongSolution,
    )
    from jigsaw_sat.formats.loading import load, loads
    from jigsaw_sat.formats.puzzle_json import dumps
    from jigsaw_sat.formats.solution_json import load_solution
    from jigsaw_sat.pieces import Edge, Piece, Pin, Shape
    from jigsaw_sat.puzzle import Puzzle
    from jigsaw_sat.registry import backends
    from jigsaw_sat.render.board import to_text
    from jigsaw_sat.render.svg import to_svg
    from jigsaw_sat.search.checking import Verdict, ambiguous_cells, check, suggest_pins
    from jigsaw_sat.search.counting import Counts, count
    from jigsaw_sat.search.estimating import Estimate, estimate
    from jigsaw_sat.search.proving import prove
    from jigsaw_sat.search.session import Progress
    from jigsaw_sat.search.solving import solutions, solve
    from jigsaw_sat.solution import Placement, Solution
    from jigsaw_sat.verifier import verify
else:
    __getattr__ = lazy_names(
        globals(),
        {
            "backend": "Stats",
            "cnf.dimacs": "decode export",
            "design.cutting": "cut",
            "design.generating": "generate",
            "errors": "BackendError Impossible InvalidPuzzle JigsawError JigsawWarning TooLarge "
            "Undecided WrongSolution",
            "formats.loading": "load loads",
            "formats.puzzle_json": "dumps",
            "formats.solution_json": "load_solution",
            "pieces": "Edge Piece Pin Shape",
            "puzzle": "Puzzle",
            "registry": "backends",
            "render.board": "to_text",
            "render.svg": "to_svg",
            "search.checking": "Verdict ambiguous_cells check suggest_pins",
            "search.counting": "Counts count",
            "search.estimating": "Estimate estimate",
            "search.proving": "prove",
            "search.session": "Progress",
            "search.solving": "solutions solve",
            "solution": "Placement Solution",
            "verifier": "verify",
        },
    )

__all__ = [
    "BackendError",
    "Counts",
    "Edge",
    "Estimate",
    "Impossible",
    "InvalidPuzzle",
    "JigsawError",
    "JigsawWarning",
    "Piece",
    "Pin",
    "Placement",
    "Progress",
    "Puzzle",
    "Shape",
    "Solution",
    "Stats",
    "TooLarge",
    "Undecided",
    "Verdict",
    "WrongSolution",
    "__version__",
    "ambiguous_cells",
    "backends",
    "check",
    "count",
    "cut",
    "decode",
    "dumps",
    "estimate",
    "export",
    "generate",
    "load",
    "load_solution",
    "loads",
    "prove",
    "solutions",
    "solve",
    "suggest_pins",
    "to_svg",
    "to_text",
    "verify",
]
