"""A measure of a puzzle's difficulty that is the same on every machine, and grading by it.

The effort of a puzzle is the number of placements that a plain row scan makes to search all of it:
how often a person who worked row by row, and never looked ahead, would lay a piece that fits.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.errors import Undecided
from jigsaw_sat.formats.loader import loads
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time

EASY, MEDIUM, HARD = LEVELS = ("easy", "medium", "hard")


class _Draw(NamedTuple):
    """A random puzzle's text, with the measures by which it is graded."""

    effort: int
    colours: int
    needs_solving: bool
    text: str


def effort(puzzle: Puzzle, most: float = float("inf")) -> tuple[int, int]:
    """Search the puzzle by plain row-by-row backtracking, and return (placements, solutions).

    The search stops at a second solution, or past `most` placements.
    """
    compiled = CompiledPuzzle(puzzle)
    instance, symmetry = compiled.broken(compiled.symmetry), compiled.symmetry
    north, east, south, west = instance.colours
    columns, kind_of, stock = instance.columns, instance.kind_of, list(instance.stock)
    fitting: dict[tuple[int, bool, bool], dict[tuple[int, int], list[int]]] = {}

    def choices(cell: int) -> Iterator[int]:
        """Return the cell's tiles that are in stock and fit the tiles above and to the left."""
        above, left = cell >= columns, cell % columns > 0
        if (key := (instance.domain_of[cell], above, left)) not in fitting:
            table = fitting[key] = defaultdict(list)
            for tile in instance.candidates(cell):
                for upper in instance.mates[north[tile]] if above else [-1]:
                    for before in instance.mates[west[tile]] if left else [-1]:
                        table[upper, before].append(tile)
        shown = (south[board[cell - columns]] if above else -1, east[board[-1]] if left else -1)
        return iter([tile for tile in fitting[key].get(shown, ()) if stock[kind_of[tile]]])

    board: list[int] = []
    solutions: set[tuple[int, ...]] = set()
    untried, placements = [choices(0)], 0
    while untried and placements <= most and len(solutions) < 2:
        if (tile := next(untried[-1], None)) is None:
            untried.pop()
            if board:
                stock[kind_of[board.pop()]] += 1
            continue
        if not (placements := placements + 1) % 4096:
            check_time()
        if len(board) + 1 < instance.cells:
            board.append(tile)
            stock[kind_of[tile]] -= 1
            untried.append(choices(len(board)))
        elif instance.admits(full := (*board, tile)):
            solutions.add(symmetry.representative(full))
    return placements, len(solutions)


def graded_puzzle(
    level: str, draw: Callable[[int], str], most_colours: int, fewest_colours: int
) -> str:
    """Return the text of a random puzzle with one solution and this level of difficulty.

    `draw` returns the text of a random puzzle with so many colours.

    Fewer colours make a puzzle harder, until it has several solutions. So puzzles are drawn with
    ever fewer, and those that are unique are ranked. The hard one is the hardest of them. The easy
    one is nearly the easiest, and the medium one lies half way between, as a ratio.
    """
    found: list[_Draw] = []
    colours, failures = most_colours, 0
    while colours >= fewest_colours and failures < 2:
        before, spent = len(found), 0
        for _ in range(tuning.DRAWS_PER_COLOUR):
            puzzle = loads(text := draw(colours))
            limit = tuning.MOST_EFFORT + 10 * len(puzzle.pieces)
            placements, solutions = effort(puzzle, limit)
            if solutions == 1 and placements <= limit:
                found.append(_Draw(placements, colours, colours > 1 and _is_varied(puzzle), text))
            spent += placements + 20 * len(puzzle.pieces)
            if len(found) == before + tuning.UNIQUE_PER_COLOUR or spent > 2 * limit:
                break
        failures = failures + 1 if len(found) == before and found else 0
        colours = min(colours - 1, round(colours * tuning.COLOUR_STEP))
    if not found:
        raise Undecided("no random puzzle of this kind was unique: allow more colours")
    # On a board of a few cells, or with few colours asked for, there may be no better choice.
    found = [it for it in found if it.needs_solving] or found
    least, greatest = min(found).effort, max(found).effort
    aim = least * (greatest / least) ** {EASY: 0.1, MEDIUM: 0.5, HARD: 1}[level]

    def misfit(draw: _Draw) -> tuple[bool, float, int]:
        """Return a sort key that is least for the puzzle that best suits the level."""
        ratio = max(draw.effort / aim, aim / draw.effort)
        if level == EASY:  # to the eye, more colours are easier
            return draw.colours < tuning.FEWEST_EASY_COLOURS, ratio, -draw.colours
        return False, ratio, draw.colours

    return min(found, key=misfit).text


def _is_varied(puzzle: Puzzle) -> bool:
    """Return whether most pieces have no twin. Twins make a puzzle unique at no effort."""
    return 2 * list(CompiledPuzzle(puzzle).whole.stock).count(1) > len(puzzle.pieces)
