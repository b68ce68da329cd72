from .cnf.decoder import decode as decode
from .cnf.dimacs import export as export
from .design.cut import cut as cut
from .design.generate import generate as generate
from .design.printout import to_html as to_html, to_sheets as to_sheets
from .errors import (
    BackendError as BackendError,
    Impossible as Impossible,
    InvalidPuzzle as InvalidPuzzle,
    JigsawError as JigsawError,
    JigsawWarning as JigsawWarning,
    TooLarge as TooLarge,
    Undecided as Undecided,
    WrongSolution as WrongSolution,
)
from .extension.backend import Stats as Stats
from .extension.registry import backends as backends
from .formats.loader import _from_labels as _from_labels, load as load, loads as loads
from .formats.puzzle_json import dumps as dumps
from .formats.solution_json import (
    as_listed as as_listed,
    load_solution as load_solution,
    loads_solution as loads_solution,
)
from .formats.viewer import to_url as to_url
from .model.clauses import At as At, Shows as Shows
from .model.grid import Placement as Placement
from .model.pieces import Edge as Edge, Piece as Piece, Pin as Pin, Shape as Shape
from .model.puzzle import Puzzle as Puzzle
from .model.solution import Solution as Solution, verify as verify
from .questions.ambiguity import ambiguous_cells as ambiguous_cells
from .questions.assemble import (
    Assembly as Assembly,
    Joined as Joined,
    assemble as assemble,
    sure_pieces as sure_pieces,
)
from .questions.best import best as best
from .questions.check import Verdict as Verdict, check as check
from .questions.clues import suggest_pins as suggest_pins
from .questions.count import Counts as Counts, count as count
from .questions.estimate import Estimate as Estimate, estimate as estimate
from .questions.hint import Hint as Hint, hint as hint
from .questions.prove import prove as prove, prove_unique as prove_unique
from .questions.solve import solutions as solutions, solve as solve
from .render.board import to_text as to_text
from .render.svg import to_svg as to_svg
from .running.progress import Progress as Progress
from .version import __version__ as __version__
