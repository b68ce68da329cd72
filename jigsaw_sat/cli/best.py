"""The `best` command."""

import time
from dataclasses import replace
from operator import attrgetter
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options, output
from jigsaw_sat.cli.best_so_far import keeping_best
from jigsaw_sat.cli.output import note
from jigsaw_sat.formats.solution_json import own_board
from jigsaw_sat.formats.viewer import is_url, viewer_letters
from jigsaw_sat.support.files import has_content, is_stream, protect
from jigsaw_sat.support.log import log


@click.command()
@options.file_argument
@click.option(
    "-o",
    "--output",
    "saved",
    type=options.OUTPUT_FILE,
    help="Keep the best board here. If it holds a board of this puzzle, go on from that.",
)
@click.option("--from", "start", type=options.INPUT, help="Start from this saved board, or link.")
@options.image_option
@options.url_option
@options.search_options
@options.cluster_option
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
    store, began = _BoardFile(saved), time.monotonic()

    def deliver(board: js.Solution) -> None:
        try:
            store.save(board)
        finally:
            output.show_solution(board, scored=True, image=given["image"], url=given["url"])

    def keep_and_save(board: js.Solution) -> None:
        keep(board)
        log.info("after %.1f s: %s", time.monotonic() - began, output.score(board))
        if saved and not is_stream(saved):
            store.save(board)

    with keeping_best(deliver) as keep, options.searching(given) as chosen:
        puzzle = options.read_puzzle(file, given)
        if given["url"]:
            viewer_letters(puzzle)  # refuses a puzzle that has no link now, not after the search
        starts = [_start(puzzle, start)]
        puzzle = starts[0].puzzle if starts[0] else puzzle
        starts.append(store.earlier_board(puzzle))
        first = min(filter(None, reversed(starts)), key=attrgetter("cost"), default=None)
        puzzle = first.puzzle if first else puzzle
        keep(js.best(puzzle, start=first, improved=keep_and_save, **chosen))


class _BoardFile:
    """The file that `best -o` resumes from and saves the best board to.

    If the search does not go on from what the file held, that is kept under another name.
    """

    def __init__(self, path: str | None) -> None:
        self._path = path
        self._earlier: js.Solution | None = None
        self._is_ours = False

    def earlier_board(self, puzzle: js.Puzzle) -> js.Solution | None:
        """Return the file's board of this puzzle, and tell the user its score; or return None."""
        if self._path and has_content(self._path) and (board := own_board(puzzle, self._path)):
            pins = "".join(
                f" --pin {puzzle.pin_text(it)}" for it in board.puzzle.pins[len(puzzle.pins) :]
            )
            note(f"{self._path} has a board where {output.score(board)}{pins and f', with{pins}'}")
            self._earlier = board
        return self._earlier

    def save(self, board: js.Solution) -> None:
        """Write the board as JSON, first setting aside any content that it does not build on."""
        if self._path is None:
            return
        follows = self._earlier and {*self._earlier.puzzle.pins} <= {*board.puzzle.pins}
        if not (self._is_ours or follows):
            output.keep_earlier(self._path)
        self._is_ours = True
        output.save(self._path, board.to_json() + "\n")


def _start(puzzle: js.Puzzle, path: str | None) -> js.Solution | None:
    """Return the board to start from: the one at `path`, or else that of a viewer link, or None.

    Raise InvalidPuzzle if that board breaks a rule other than the seams'.
    """
    if path is None and not puzzle.source.cells:
        return None
    try:
        board = js.load_solution(puzzle, path) if path else js.as_listed(puzzle)
        board.mismatches  # noqa: B018 - this checks every rule but the seams
        return board
    except js.WrongSolution as error:
        if path is not None:
            cause, source = "this is no board of the puzzle", "<url>" if is_url(path) else path
        elif _is_a_board(replace(puzzle, pins=())):
            cause, source = "it can't start from this link", puzzle.source.name or ""
        else:
            return None  # the link only lists the pieces
        raise js.InvalidPuzzle(f"{cause}: {error}", source=source) from None


def _is_a_board(puzzle: js.Puzzle) -> bool:
    """Return whether the pieces, laid as they are listed, keep every rule but the seams'."""
    try:
        js.as_listed(puzzle).mismatches  # noqa: B018 - this checks every rule but the seams
    except js.WrongSolution:
        return False
    return True
