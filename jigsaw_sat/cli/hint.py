"""The `hint` command."""

from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options, output
from jigsaw_sat.cli.output import Exit, show
from jigsaw_sat.model.pieces import label_text

_CERTAINTY = {
    True: "It is forced: every solution has it so.",
    False: "No piece is forced, but this one leads to a solution.",
    None: "It leads to a solution. Whether it is forced is undecided.",
}


@click.command()
@options.file_argument
@options.search_options
@options.reading_options
def hint(file: str, pins: tuple[str, ...], **given: Any) -> None:
    """Give one more piece, or say which to take back.

    Name the pieces that you have laid with --pin. Pins in the file are the puzzle's own clues.

    \b
    Example:
      jigsaw-sat hint fixtures/framed-4x5.txt
    """
    with options.searching(given) as chosen:
        puzzle = options.read_puzzle(file, given | {"pins": ()})
        try:
            found = js.hint(puzzle.with_pins(pins), given=puzzle.pins, **chosen)
        except js.Impossible as error:
            output.report_no_answer(error, take_back=[])
    if output.wants_json():
        data = {"pin": found.pin and puzzle.pin_text(found.pin), "forced": found.forced}
        status = "impossible" if found.take_back else "solvable"
        reason = "these pins lead to no solution" if found.take_back else None
        output.show_json(
            status, **data, take_back=[*map(puzzle.pin_text, found.take_back)], reason=reason
        )
    elif found.take_back:
        show("These pieces lead to no solution. Take back:")
        for pin in found.take_back:
            show(f"  {_placed(puzzle, pin)}: --pin {puzzle.pin_text(pin)}")
    elif found.pin:
        pin = found.pin
        edges = puzzle.fit.shown(puzzle.pieces[pin.piece - 1], pin.move or 0)
        shown = " ".join(f"'{label_text(edge)}'" for edge in edges)
        flag = f"--pin {puzzle.pin_text(pin)}"
        show(f"Lay {_placed(puzzle, pin)}, with {shown} clockwise from the top: {flag}")
        show(_CERTAINTY[found.forced])
    else:
        show("The board is full, and it is a solution.")
    output.finish(Exit.IMPOSSIBLE if found.take_back else Exit.DONE)


def _placed(puzzle: js.Puzzle, pin: js.Pin) -> str:
    """Describe a pin in words: its piece, row and column."""
    return f"{puzzle.describe(pin.piece - 1)} in row {pin.row}, column {pin.column}"
