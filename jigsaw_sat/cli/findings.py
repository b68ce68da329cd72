"""What `check` has found, as text and as JSON."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import jigsaw_sat as js
from jigsaw_sat.model.solution_data import board_data
from jigsaw_sat.render.board import cell_map, legend
from jigsaw_sat.support.geometry import Cell
from jigsaw_sat.support.text import listed, plural


@dataclass
class Findings:
    """All that `check` reports: the verdict, and any repairs, ambiguous cells and pins."""

    puzzle: js.Puzzle
    verdict: js.Verdict
    repairs: Sequence[str] = ()
    # These are None if they were not asked for, or the time was too short.
    unsettled: Collection[Cell] | None = None
    pins: Sequence[js.Pin] | None = None

    def data(self) -> dict[str, Any]:
        """Return the findings as the members of the JSON result."""
        verdict = self.verdict
        if not verdict.solutions:
            return {"reason": verdict.reason, "repairs": list(self.repairs)}
        data = board_data(verdict.solutions[0])
        if verdict.status == "ambiguous":
            data["other"] = board_data(verdict.solutions[1])
            data["differing"] = _from_one(verdict.differing)
            data["trades"] = verdict.trades
        if self.unsettled is not None:
            data["ambiguous_cells"] = _from_one(self.unsettled)
        if self.pins is not None:
            data["pins"] = [*map(self.puzzle.pin_text, self.pins)]
        return data

    def lines(self) -> Iterator[str]:
        """Yield the findings as text for the user."""
        if self.verdict.status == "ambiguous":
            yield from self._two_solutions()
        else:
            yield ": ".join(filter(None, [self.verdict.status, self.verdict.reason]))
        if self.repairs:
            yield "\nIf one label is mistyped, each of these changes gives a solution:"
            yield from (f"  {repair}" for repair in self.repairs)
        if self.unsettled is not None:
            cells = self.puzzle.rows * self.puzzle.columns
            same = cells - len(self.unsettled)
            yield f"\n{same} of {cells} cells (.) are the same in every solution:"
            yield cell_map(self.puzzle, self.unsettled)
        if self.pins:
            flags = " ".join(f"--pin {self.puzzle.pin_text(pin)}" for pin in self.pins)
            yield f"\nThese pins make it unique: {flags}"

    def _two_solutions(self) -> Iterator[str]:
        """Yield the text that shows an ambiguous puzzle's two solutions, and how they differ."""
        puzzle, verdict = self.puzzle, self.verdict
        how = "shown again on the right" if puzzle.borders else "marked *"
        yield f"ambiguous: two solutions differ in {plural(len(verdict.differing), 'cell')}, {how}"
        for solution in verdict.solutions:
            yield "\n" + js.to_text(solution, verdict.differing)
        if not puzzle.borders:
            yield legend(puzzle)
        yield ""
        for ring in verdict.trades:
            names = listed(puzzle.describe(number - 1) for number in ring)
            yield f"{names} {'trade places' if len(ring) > 1 else 'lies two ways in its place'}"


def _from_one(cells: Collection[Cell]) -> list[list[int]]:
    """Return the cells as [row, column] lists that count from 1."""
    return [[row + 1, column + 1] for row, column in cells]
