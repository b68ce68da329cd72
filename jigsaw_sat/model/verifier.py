"""The check of a finished board against its Puzzle. It shares no logic with the solvers."""

from jigsaw_sat.errors import WrongSolution
from jigsaw_sat.model.pieces import Label, label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Placement, Solution
from jigsaw_sat.support.deadline import timed


def verify(puzzle: Puzzle, solution: Solution) -> None:
    """Raise WrongSolution, naming the first rule that the board breaks."""
    grid = solution.grid
    if len(grid) != puzzle.rows or any(len(row) != puzzle.columns for row in grid):
        raise WrongSolution(f"the board is not {puzzle.rows} rows of {puzzle.columns} pieces")
    _verify_pieces(puzzle, solution)
    _verify_edges(puzzle, solution)
    for pin in puzzle.pins:
        placed = grid[pin.row - 1][pin.column - 1]
        lies_right = pin.turns is None or (placed.turns, placed.flipped) == (pin.turns, pin.flipped)
        if placed.number != pin.piece or not lies_right:
            raise WrongSolution(f"the board does not keep the pin {pin}")


def _verify_pieces(puzzle: Puzzle, solution: Solution) -> None:
    seen: dict[int, tuple[int, int]] = {}
    for row, placements in enumerate(solution.grid):
        for column, placed in enumerate(placements):
            fault = None
            if not 1 <= placed.number <= len(puzzle.pieces):
                fault = "is not in the puzzle"
            elif placed.number in seen:
                fault = f"is used twice: it is also at {_cell(*seen[placed.number])}"
            elif placed.turns not in (0, 1, 2, 3):
                fault = f"has {placed.turns} turns, not 0 to 3"
            elif placed.flipped and puzzle.moves != "flip":
                fault = "is flipped, which the rules forbid"
            elif placed.turns and puzzle.moves == "fixed":
                fault = "is turned, which the rules forbid"
            elif puzzle.upright and placed.number == 1 and (placed.turns or placed.flipped):
                fault = "must lie upright"
            if fault:
                raise WrongSolution(f"piece {placed.number} at {_cell(row, column)} {fault}")
            seen[placed.number] = (row, column)


def _verify_edges(puzzle: Puzzle, solution: Solution) -> None:
    def seam(row: int, column: int, side: str, mine: Label, theirs: Label) -> None:
        if puzzle.fit.fits(mine, theirs) or (mine == theirs == puzzle.frame):
            return
        other = (row - 1, column) if side == "top" else (row, column - 1)
        raise WrongSolution(
            f"the seam between {named(*other)} and {named(row, column)} is wrong: "
            f"'{label_text(theirs)}' does not fit '{label_text(mine)}'"
        )

    def outline(row: int, column: int, side: str, label: Label) -> None:
        if puzzle.frame is not None and not puzzle.is_frame(label):
            raise WrongSolution(
                f"the {side} edge of {named(row, column)} is '{label_text(label)}', not the frame"
            )

    def named(row: int, column: int) -> str:
        return f"piece {solution.grid[row][column].number} at {_cell(row, column)}"

    above: list[list[Label]] = []
    for row, placements in timed(enumerate(solution.grid), 32):
        shown = [_edges(puzzle, placed) for placed in placements]
        for column, (top, right, bottom, left) in enumerate(shown):
            if row:
                seam(row, column, "top", top, above[column][2])
            else:
                outline(row, column, "top", top)
            if column:
                seam(row, column, "left", left, shown[column - 1][1])
            else:
                outline(row, column, "left", left)
            if row == puzzle.rows - 1:
                outline(row, column, "bottom", bottom)
            if column == puzzle.columns - 1:
                outline(row, column, "right", right)
        above = shown


def _edges(puzzle: Puzzle, placed: Placement) -> list[Label]:
    top, right, bottom, left = puzzle.pieces[placed.number - 1].edges
    if placed.flipped:
        top, right, bottom, left = map(puzzle.fit.mirrored, (top, left, bottom, right))
    for _ in range(placed.turns):
        top, right, bottom, left = left, top, right, bottom
    return [top, right, bottom, left]


def _cell(row: int, column: int) -> str:
    return f"row {row + 1}, column {column + 1}"
