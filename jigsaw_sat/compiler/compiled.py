"""The compiler's pipeline, from a Puzzle to an Instance, and from its boards to Solutions.

The steps are: ask a `match` function what fits (discovery), number the labels (palette), number
the pieces (catalogue) and any clauses (conditions), look for a quick proof that there is no board
(diagnosis), break the symmetry, and drop candidates that no board uses (presolve).
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from jigsaw_sat.compiler.catalogue import Catalogue
from jigsaw_sat.compiler.conditions import with_clauses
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
from jigsaw_sat.support.log import stage
from jigsaw_sat.support.vectors import computed, nonzero, taken, tally, vector


class CompiledPuzzle:
    """A puzzle with its Instance, and the means to reduce that and to decode its boards.

    `whole` is the instance that has every board. A backend should get the result of `reduced`.
    """

    def __init__(self, puzzle: Puzzle, *, one_board: bool = False) -> None:
        """Compile the puzzle, whose seams must fit exactly and not by cost.

        With `one_board`, `whole` may lack boards, as long as it has one if the puzzle does.
        """
        require_puzzle(puzzle)
        refuse_costs(puzzle.fit)
        self.puzzle = puzzle
        with stage("compile"):
            discover(puzzle, one_board=one_board)
            self._palette = Palette(puzzle)
            self.catalogue = Catalogue(puzzle, self._palette)
            self.whole = with_clauses(self.catalogue.instance(), self.catalogue)

    def with_all_boards(self) -> "CompiledPuzzle":
        """Return a compiled puzzle that has every board, even if this one used `one_board`."""
        return CompiledPuzzle(self.puzzle) if isinstance(self.puzzle.fit, MatchFit) else self

    @cached_property
    def symmetry(self) -> Symmetry:
        return Symmetry(self.catalogue, self.whole)

    @cached_property
    def relaxed(self) -> Instance:
        """The instance whose boards keep every rule but that their seams fit."""
        relaxed = self.catalogue.instance(relaxed=True)
        return replace(relaxed, clauses=self.whole.clauses, conditions=self.whole.conditions)

    @cached_property
    def cheap_reason(self) -> str | None:
        """A message that says why no board exists, if checks without search show it, or None."""
        if () in self.puzzle.clauses:
            return f"clause {self.puzzle.clauses.index(()) + 1} is empty, so no board can keep it"
        if reason := diagnose(self.puzzle, self._palette):
            return reason
        whole, tiles = self.whole, vector()
        for domain in whole.domains:
            tiles.extend(domain)
        places = tally(taken(whole.kind_of, tiles), len(whole.stock))
        is_unplaced = computed(lambda it: it == 0, places[: len(self.catalogue.first_piece)])
        for kind in nonzero(is_unplaced):
            if whole.least(kind):
                return f"{self.puzzle.describe(self.catalogue.first_piece[kind])} fits nowhere"
        return None

    def broken(self, symmetry: Symmetry | None) -> Instance:
        """Return the instance after symmetry breaking and before presolve, or `whole` for None."""
        return symmetry.broken(self.whole) if symmetry else self.whole

    def reduced(
        self, symmetry: Symmetry | None, with_presolve: bool, look_ahead: int = 0
    ) -> Instance:
        """Return the instance to search: after symmetry breaking and, if asked, presolve.

        Raise Impossible if the cheap checks or presolve prove that there is no board.
        """
        if self.cheap_reason:
            raise Impossible(self.cheap_reason)
        instance = self.broken(symmetry)
        try:
            with stage("presolve"):
                return presolve(instance, look_ahead) if with_presolve else instance
        except Contradiction as found:
            raise Impossible(self._explain(found)) from None

    def solution(
        self,
        board: Board,
        backend: str | None,
        settled: Mapping[int, Placement | None] | None = None,
    ) -> Solution:
        """Return the Solution for a board, after verifying it against the puzzle.

        Raise BackendError, naming `backend`, if it is wrong. `settled` maps cells to placements
        that are to be kept.
        """
        solution = self.catalogue.solution(board, backend, settled)
        try:
            with stage("verify"):
                verify(self.puzzle, solution)
        except WrongSolution as error:
            raise BackendError(f"a wrong board from {backend} was stopped: {error}") from error
        return solution.proved_best(is_perfect=True)

    def _explain(self, found: Contradiction) -> str:
        """Return a message for the user that describes a contradiction found by presolve."""
        if found.looked_ahead:
            return "every way of starting from the board's corners comes to a dead end"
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
