"""From a Puzzle to the Instance that is searched, and from its boards back to Solutions.

The steps are: ask a `match` function what fits (discovery), number the labels (palette), number
the pieces (catalogue), look for a quick proof that there is no board (diagnosis), break the
symmetry, and follow the forced moves (presolve).
"""

from collections.abc import Mapping
from functools import cached_property

from jigsaw_sat.compiler.catalogue import Catalogue
from jigsaw_sat.compiler.diagnosis import diagnose
from jigsaw_sat.compiler.discovery import discover
from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.compiler.palette import Palette
from jigsaw_sat.compiler.presolve import Contradiction, presolve
from jigsaw_sat.compiler.symmetry import Symmetry
from jigsaw_sat.errors import BackendError, Impossible, WrongSolution
from jigsaw_sat.model.costs import refuse_costs
from jigsaw_sat.model.fits import MatchFit
from jigsaw_sat.model.grid import Placement
from jigsaw_sat.model.puzzle import Puzzle, require_puzzle
from jigsaw_sat.model.solution import Solution, verify
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.log import stage


class CompiledPuzzle:
    """A compiled puzzle. `whole` has every board; `reduced` is what a backend should get."""

    def __init__(self, puzzle: Puzzle, *, one_board: bool = False) -> None:
        """With `one_board`, `whole` may lack boards, as long as it has one if the puzzle does."""
        require_puzzle(puzzle)
        refuse_costs(puzzle.fit)
        self.puzzle = puzzle
        with stage("compile"):
            discover(puzzle, one_board=one_board)
            self._palette = Palette(puzzle)
            self.catalogue = Catalogue(puzzle, self._palette)
            self.whole = self.catalogue.instance()

    def with_all_boards(self) -> "CompiledPuzzle":
        """A compiled puzzle that has all its boards, even if this one was made with `one_board`."""
        return CompiledPuzzle(self.puzzle) if isinstance(self.puzzle.fit, MatchFit) else self

    @cached_property
    def symmetry(self) -> Symmetry:
        return Symmetry(self.catalogue, self.whole)

    @cached_property
    def relaxed(self) -> Instance:
        """The instance with every board that keeps the frame and the pins, whatever its seams."""
        return self.catalogue.instance(relaxed=True)

    @cached_property
    def cheap_reason(self) -> str | None:
        """Why no board exists, if counting alone shows it."""
        if reason := diagnose(self.puzzle, self._palette):
            return reason
        kind_of, placeable = self.whole.kind_of, bytearray(len(self.whole.stock))
        for domain in timed(self.whole.domains, 1):
            for tile in domain:
                placeable[kind_of[tile]] = True
        for kind, piece in enumerate(self.catalogue.first_piece):
            if not placeable[kind] and self.whole.least(kind):
                return f"{self.puzzle.describe(piece)} fits nowhere"
        return None

    def broken(self, symmetry: Symmetry | None) -> Instance:
        """The instance with this symmetry broken, before any presolve."""
        return symmetry.broken(self.whole) if symmetry else self.whole

    def reduced(self, symmetry: Symmetry | None, with_presolve: bool) -> Instance:
        """The `broken` instance, presolved if asked. It raises Impossible if that is plain."""
        if self.cheap_reason:
            raise Impossible(self.cheap_reason)
        instance = self.broken(symmetry)
        try:
            with stage("presolve"):
                return presolve(instance) if with_presolve else instance
        except Contradiction as found:
            raise Impossible(self._explain(found)) from None

    def solution(
        self,
        board: Board,
        backend: str | None,
        settled: Mapping[int, Placement | None] | None = None,
    ) -> Solution:
        """The verified Solution for a board."""
        solution = self.catalogue.solution(board, backend, settled)
        try:
            with stage("verify"):
                verify(self.puzzle, solution)
        except WrongSolution as error:
            raise BackendError(f"a wrong board from {backend} was stopped: {error}") from error
        return solution.proved_best(is_perfect=True)

    def _explain(self, found: Contradiction) -> str:
        if found.cell is not None:
            row, column = divmod(found.cell, self.puzzle.columns)
            return (
                f"following the forced moves leaves no piece for row {row + 1}, column {column + 1}"
            )
        pieces = self.catalogue.first_piece[found.kind or 0 :]
        piece = self.puzzle.describe(pieces[0]) if pieces else "a hole"
        if found.crowded:
            return f"following the forced moves needs {piece} in more cells than it has copies"
        return f"{piece} fits nowhere, once the forced moves are followed"
