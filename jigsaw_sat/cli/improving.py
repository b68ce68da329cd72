"""`best`."""

from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options, output
from jigsaw_sat.cli.output import Exit, note
from jigsaw_sat.cli.progress import show_score
from jigsaw_sat.formats import solution_json
from jigsaw_sat.formats.viewer import viewer_letters
from jigsaw_sat.support import tuning
from jigsaw_sat.support.files import protect


@click.command()
@options.file_argument
@click.option("-o", "--output", "saved", type=options.OUTPUT_FILE, help="Keep the best board here.")
@click.option("--from", "start", type=options.INPUT, help="Start from this saved board.")
@options.image_option
@options.url_option
@options.search_options
@options.reading_options
def best(file: str, saved: str | None, start: str | None, **given: Any) -> None:
    """Place every piece, with as few mismatched seams as can be found.

    It searches for 10 seconds unless --timeout says otherwise, and stops sooner if a board is
    perfect or proved best. Ctrl-C prints the best board so far.

    \b
    Example:
      jigsaw-sat best fixtures/mistyped.txt
    """
    protect([file], saved, given["image"])
    protect([start] if start else [], given["image"])
    if given["timeout"] is None:
        given["timeout"] = tuning.BEST_SECONDS
    boards: list[js.Solution] = []

    def keep(solution: js.Solution) -> None:
        boards[:] = [solution]
        show_score(output.score(solution))
        if saved:
            data = solution_json.to_data(solution) | solution_json.score_data(solution)
            output.save(saved, output.json_text(solution.status, **data) + "\n")

    code = Exit.DONE
    try:
        with options.searching(given) as chosen:
            puzzle = options.read_puzzle(file, given)
            if given["url"]:
                viewer_letters(puzzle)  # refuse it now, not after the search
            first = _start(puzzle, start)
            keep(js.best(puzzle, start=first, improved=keep, **chosen))
    except (KeyboardInterrupt, js.Undecided, js.BackendError, OSError) as error:
        if not boards:
            raise
        if isinstance(error, js.BackendError | OSError):
            raise
        keep(boards[0])  # Ctrl-C may have come while this board was being saved
        if isinstance(error, KeyboardInterrupt):
            note("interrupted")
            code = Exit.INTERRUPTED
    finally:
        if boards:
            output.show_solution(boards[0], scored=True, image=given["image"], url=given["url"])
    output.finish(code)


def _start(puzzle: js.Puzzle, path: str | None) -> js.Solution | None:
    """The saved board; or the puzzle's own, if it came from a viewer URL."""
    if path is None and not puzzle.source.cells:
        return None
    try:
        board = js.load_solution(puzzle, path) if path else js.as_listed(puzzle)
        return board if board.cost >= 0 else None  # scoring it checks all the other rules
    except js.WrongSolution as error:
        if path is None:
            return None
        raise js.InvalidPuzzle(f"this is no board of the puzzle: {error}", source=path) from None
